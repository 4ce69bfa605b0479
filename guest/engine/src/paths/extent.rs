//! From a path with holes to the places on disk that it may mean.

use super::aliases::{AliasKind, Aliases};
use super::{Kind, Next, View, below, join, names, normalize, parent};
use crate::disk::Entry;
use crate::part::{Access, Touch};
use std::collections::HashSet;
use toolgate_programs::Walk;
use toolgate_value::{Value, hole, wildcard};

/// How many aliases one path is followed through.
const MOST_HOPS: usize = 8;

/// The aliases that bear on a path, and how many it has passed through already.
#[derive(Clone, Copy)]
struct Seen<'a> {
    aliases: &'a Aliases,
    count: usize,
    depth: usize,
}

/// A path by its name, and by where that leads.
#[derive(Clone, Debug)]
pub(crate) struct Spot {
    pub name: String,
    pub real: String,
    pub is_folder: bool,
}

impl Spot {
    /// Its name and, if that differs, its real path.
    pub fn forms(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str(), &self.real].into_iter().take(1 + usize::from(self.name != self.real))
    }

    fn locate(path: &str, view: &View) -> Option<Self> {
        let (real, entry) = view.locate(path)?;
        Some(Self { name: normalize(path), real, is_folder: entry == Entry::Folder })
    }
}

/// Everything that one [`Touch`] may reach, short of what lies below a folder.
#[derive(Debug, Default)]
pub(crate) struct Extent {
    /// The path as it is spelled, holes and all.
    pub spelled: Option<Spot>,
    /// What a pattern matches on disk, what links lead to, and what a copy creates.
    pub found: Vec<Spot>,
    /// It could lead anywhere, and is known only to end in this.
    pub open_tail: Option<String>,
    /// The disk could not be searched to the end.
    pub cut_short: bool,
}

impl Extent {
    pub fn spots(&self) -> impl Iterator<Item = &Spot> {
        self.spelled.iter().chain(&self.found)
    }

    /// For a touch that comes after the first `count` of `aliases`.
    pub fn of(touch: &Touch, aliases: &Aliases, count: usize, view: &View) -> Self {
        Self::through(touch, Seen { aliases, count, depth: 0 }, view)
    }

    fn through(touch: &Touch, seen: Seen, view: &View) -> Self {
        let mut extent = Self::default();
        let path = touch.path.as_str();
        let holes_at = hole::first(path).unwrap_or(path.len());
        let (fixed, pattern) = path.split_at(if holes_at == path.len() {
            holes_at
        } else {
            path[..holes_at].rfind('/').map_or(0, |slash| slash + 1)
        });
        let open_at = path.rfind(hole::is_open).or_else(|| {
            let climbs = names(pattern).any(|name| name == "..") && !touch.path.has_glob();
            (climbs || leads_through_a_process(path)).then_some(0)
        });
        if let Some(at) = open_at {
            let tail = path[at..].trim_start_matches(hole::is_open);
            let tail = if at == 0 && tail.len() == path.len() { &path[parent(path).len()..] } else { tail };
            let is_descriptor = path.contains("/fd/") && tail.trim_start_matches('/').parse::<u32>().is_ok();
            extent.open_tail =
                Some(tail.rsplit("/..").next().filter(|_| !is_descriptor).unwrap_or_default().to_owned());
        }
        // Removing a link leaves alone what it leads to.
        let keeps_link = touch.access == Access::Delete && !path.ends_with(['/', '.']);
        if fixed.is_empty() {
            return extent;
        }
        let Some(start) =
            (if pattern.is_empty() && keeps_link { unfollowed(fixed, view) } else { Spot::locate(fixed, view) })
        else {
            extent.cut_short = true;
            return extent;
        };
        if pattern.is_empty() {
            extent.spelled = Some(start);
        } else {
            let extend = |folder: &str| normalize(&join(folder, pattern));
            extent.spelled = Some(Spot { name: extend(&start.name), real: extend(&start.real), is_folder: false });
            if extent.open_tail.is_none() {
                extent.cut_short |= !expand(start, pattern, touch.access, keeps_link, view, &mut extent.found);
                // A glob that matches nothing stays as it was typed, as in `app/[id]`.
                extent
                    .found
                    .extend(path.contains(hole::SET).then(|| Spot::locate(&touch.path.display(), view)).flatten());
            }
        }
        extent.pass_through(touch, seen, view);
        extent.add_copies(touch, view);
        if touch.follow && touch.walk != Walk::None {
            extent.follow_links(touch, view);
        }
        extent
    }

    /// Adds what the path reaches through links that the call itself makes or moves.
    fn pass_through(&mut self, touch: &Touch, seen: Seen, view: &View) {
        let climbs = touch.path.as_str().contains("..");
        let aliases = seen.aliases.on_the_way(&touch.path, seen.count);
        self.cut_short |= !view.spend(aliases.len()) && !aliases.is_empty();
        for (at, alias) in aliases.into_iter().filter(|(_, alias)| climbs || alias.kind != AliasKind::Gone) {
            if !view.spend(1 + touch.path.as_str().len() / 32) {
                self.cut_short = true;
                return;
            }
            let Some(rest) = alias.rest_of(touch.path.as_str()) else { continue };
            if alias.kind == AliasKind::Gone {
                self.open_tail = rest.rsplit_once("..").map(|(_, tail)| tail.to_owned()).or(self.open_tail.take());
                continue;
            } else if seen.depth == MOST_HOPS || !view.spend(64) {
                self.open_tail = Some(String::new());
                return;
            }
            // A link leads to whatever is there when it is used, and a copy holds what was there when it was made.
            let is_link = alias.kind == AliasKind::Link;
            let onward = Seen { count: if is_link { seen.count } else { at }, depth: seen.depth + 1, ..seen };
            let path = Value::with_holes(format!("{}/{rest}", alias.source.as_str().trim_end_matches('/')));
            let other = Self::through(&Touch { path, copy_of: None, ..touch.clone() }, onward, view);
            let origin = view.resolve(parent(&normalize(alias.source.prefix()))).unwrap_or_default();
            let origin_name = normalize(alias.source.prefix());
            // A link that has moved may lead somewhere new.
            let meets_link = |spot: &Spot| {
                below(&spot.name, parent(&origin_name)).is_none_or(|rest| normalize(&join(&origin, rest)) != spot.real)
            };
            if other.open_tail.is_some() || other.cut_short || (!is_link && other.spots().any(meets_link)) {
                self.open_tail = Some(other.open_tail.unwrap_or_default());
            } else if is_link {
                self.found.extend(other.spelled.into_iter().chain(other.found));
            }
        }
    }

    /// Adds each file that a copy puts in the folder.
    fn add_copies(&mut self, touch: &Touch, view: &View) {
        let (Some(copy), Some(into)) = (&touch.copy_of, self.spelled.clone()) else { return };
        let sources = Self::of(&Touch::new(Access::Read, copy.source.clone()), &Aliases::default(), 0, view);
        let mut arrivals = Vec::new();
        for source in sources.spots().filter(|source| hole::first(&source.name).is_none()) {
            let top = if copy.keeps_name { super::file_name(&source.name) } else { "" };
            arrivals.push(top.to_owned());
            if source.is_folder && copy.recursive {
                self.cut_short |= !view.walk(&source.real, (), |(), folder, name, _| {
                    arrivals.push(format!("{top}/{}/{name}", below(folder, &source.real).unwrap_or_default()));
                    Next::Enter(())
                });
            }
        }
        for arrival in arrivals {
            match view.locate_from(&into.real, &arrival) {
                Some((real, _)) => self.found.push(Spot {
                    name: normalize(&format!("{}/{arrival}", into.name)),
                    real,
                    is_folder: false,
                }),
                None => self.cut_short = true,
            }
        }
    }

    fn follow_links(&mut self, touch: &Touch, view: &View) {
        let mut folders: Vec<Spot> = self.spots().filter(|spot| spot.is_folder).cloned().collect();
        let mut seen: HashSet<String> = folders.iter().map(|spot| spot.real.clone()).collect();
        while let Some(root) = folders.pop() {
            let mut complete = true;
            complete &= view.walk(&root.real, (), |(), folder, name, kind| {
                if touch.filters.skips_folder(name) {
                    return Next::Skip;
                }
                if kind == Kind::Link
                    && let Some((real, entry)) = view.locate_from(folder, name)
                    && (entry == Entry::Folder || touch.filters.admits(name))
                    && seen.insert(real.clone())
                {
                    let rest = below(folder, &root.real).unwrap_or_default();
                    let spot = Spot {
                        name: normalize(&format!("{}/{rest}/{name}", root.name)),
                        real,
                        is_folder: entry == Entry::Folder,
                    };
                    folders.extend(
                        Some(spot.clone()).filter(|spot| spot.is_folder && below(&spot.real, &root.real).is_none()),
                    );
                    self.found.push(spot);
                }
                Next::Enter(())
            });
            self.cut_short |= !complete;
        }
    }
}

/// Whether `path` goes through a link that depends on which process opens it.
fn leads_through_a_process(path: &str) -> bool {
    path.contains("/proc/")
        && names(path).any(|name| matches!(name, "cwd" | "fd"))
        && normalize(path).starts_with("/proc/")
        || ["/dev/fd/", "/dev/stdin/"].iter().any(|start| path.starts_with(start))
}

fn unfollowed(path: &str, view: &View) -> Option<Spot> {
    let (folder, name) = path.rsplit_once('/')?;
    let (folder, entry) = view.locate(folder)?;
    let real = join(&folder, name);
    Some(Spot {
        name: normalize(path),
        is_folder: entry == Entry::Folder && view.inspect(&real) == Entry::Folder,
        real,
    })
}

/// Adds what `pattern` matches below `start` to `found`. False if it could not see everything.
fn expand(start: Spot, pattern: &str, access: Access, keeps_link: bool, view: &View, found: &mut Vec<Spot>) -> bool {
    let mut frontier = vec![start];
    let mut complete = true;
    let mut segments = names(pattern).peekable();
    while let Some(segment) = segments.next() {
        let is_last = segments.peek().is_none();
        let mut next = Vec::new();
        for folder in frontier.into_iter().filter(|spot| spot.is_folder) {
            let child = |rest: &str, real: String, is_folder| Spot {
                name: normalize(&join(&folder.name, rest)),
                real,
                is_folder,
            };
            let located = |name: &str| {
                view.locate_from(&folder.real, name)
                    .filter(|(_, entry)| *entry != Entry::Missing || hole::first(segment).is_some())
            };
            let followed = |name: &str| located(name).map(|(real, entry)| child(name, real, entry == Entry::Folder));
            if hole::first(segment).is_none() {
                // What is not there yet cannot be read, but it can be made.
                let made = matches!(access, Access::Create | Access::Write)
                    .then(|| view.locate_from(&folder.real, segment))
                    .flatten();
                found.extend(
                    made.filter(|(_, entry)| *entry == Entry::Missing).map(|(real, _)| child(segment, real, false)),
                );
                next.extend(followed(segment));
            } else if segment.starts_with(hole::DEEP) {
                complete &= view.walk(&folder.real, (), |(), parent, name, kind| {
                    if kind == Kind::Folder {
                        let real = join(parent, name);
                        next.push(child(below(&real, &folder.real).unwrap_or_default(), real.clone(), true));
                    }
                    Next::Enter(())
                });
                next.push(folder);
            } else {
                // Before bash 5.2, `.*` also matches `..`.
                next.extend(
                    (segment.starts_with('.') && !keeps_link && wildcard::matches(segment, ".."))
                        .then(|| followed(".."))
                        .flatten(),
                );
                complete &= view.walk(&folder.real, (), |(), _, name, kind| {
                    if wildcard::matches_name(segment, name) && view.spend(4) {
                        next.extend(match kind {
                            Kind::Link if !(is_last && keeps_link) => followed(name),
                            _ => Some(child(name, join(&folder.real, name), kind == Kind::Folder)),
                        });
                    }
                    Next::Skip
                });
            }
        }
        frontier = next;
    }
    found.extend(frontier);
    complete && view.spend(0)
}
