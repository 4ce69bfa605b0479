//! What a pattern matches on disk.

use super::extent::Spot;
use super::{Kind, Next, View, below, join, names, normalize};
use crate::disk::Entry;
use crate::part::{Access, Touch};
use toolgate_value::{hole, wildcard};

/// Removing a link leaves alone what it leads to.
pub(super) fn keeps_link(touch: &Touch) -> bool {
    touch.access == Access::Delete && !touch.path.as_str().ends_with(['/', '.'])
}

/// What `pattern`, the end of the path of `touch`, matches below `start`, and whether that is all.
pub(super) fn expand(start: Spot, pattern: &str, touch: &Touch, view: &View) -> (Vec<Spot>, bool) {
    let mut expansion = Expansion { touch, view, next: vec![start], missing: Vec::new(), is_complete: true };
    let mut segments = names(pattern).peekable();
    while let Some(segment) = segments.next() {
        for folder in std::mem::take(&mut expansion.next).into_iter().filter(|spot| spot.is_folder) {
            if !view.spend(2 + folder.name.len() / 4) {
                return (expansion.missing, false);
            }
            if hole::first(segment).is_none() {
                expansion.step(&folder, segment);
            } else if segment.starts_with(hole::DEEP) {
                expansion.descend(folder);
            } else {
                expansion.match_names(&folder, segment, segments.peek().is_none());
            }
        }
    }
    expansion.missing.append(&mut expansion.next);
    (expansion.missing, expansion.is_complete && view.spend(0))
}

struct Expansion<'a> {
    touch: &'a Touch,
    view: &'a View<'a>,
    /// What the segments so far match.
    next: Vec<Spot>,
    /// What is not there yet cannot be read, but it can be made.
    missing: Vec<Spot>,
    is_complete: bool,
}

fn child(folder: &Spot, rest: &str, real: String, is_folder: bool) -> Spot {
    Spot { name: normalize(&join(&folder.name, rest)), real, is_folder }
}

impl Expansion<'_> {
    /// A segment with no hole.
    fn step(&mut self, folder: &Spot, name: &str) {
        match self.view.locate_from(&folder.real, name) {
            Some((real, Entry::Missing)) if matches!(self.touch.access, Access::Create | Access::Write) => {
                self.missing.push(child(folder, name, real, false))
            }
            None | Some((_, Entry::Missing)) => {}
            Some((real, entry)) => self.next.push(child(folder, name, real, entry == Entry::Folder)),
        }
    }

    /// A `**`.
    fn descend(&mut self, folder: Spot) {
        self.is_complete &= self.view.walk(&folder.real, (), |(), parent, name, kind| {
            if kind == Kind::Folder {
                let real = join(parent, name);
                self.next.push(child(&folder, below(&real, &folder.real).unwrap_or_default(), real.clone(), true));
            }
            Next::Enter(())
        });
        self.next.push(folder);
    }

    fn match_names(&mut self, folder: &Spot, segment: &str, is_last: bool) {
        let (view, keeps_link) = (self.view, is_last && keeps_link(self.touch));
        let followed = |name: &str| {
            view.locate_from(&folder.real, name).map(|(real, entry)| child(folder, name, real, entry == Entry::Folder))
        };
        // Before bash 5.2, `.*` also matches `..`.
        if segment.starts_with('.') && !keeps_link && wildcard::matches(segment, "..") {
            self.next.extend(followed(".."));
        }
        self.is_complete &= view.walk(&folder.real, (), |(), _, name, kind| {
            if wildcard::matches_name(segment, name) && view.spend(4) {
                self.next.extend(match kind {
                    Kind::Link if !keeps_link => followed(name),
                    _ => Some(child(folder, name, join(&folder.real, name), kind == Kind::Folder)),
                });
            }
            Next::Skip
        });
    }
}
