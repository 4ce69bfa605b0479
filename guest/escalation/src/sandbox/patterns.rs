//! Turns path rules into the runtime's globs, and into the literal paths that it needs on Linux.

use toolgate_engine::rules::path::PathPattern;
use toolgate_engine::{Disk, paths, text};
use toolgate_value::{hole, wildcard};

/// The runtime reads a path that holds one of these as a glob, and has no way to escape them.
pub const SPECIAL: [char; 4] = ['*', '?', '[', ']'];

/// The most names that the searches for one profile look at.
pub const MOST_NAMES: usize = 500_000;

/// A literal folder or file, and a glob below it, which may be empty.
#[derive(Clone)]
pub struct Glob {
    pub base: String,
    pub below: String,
}

impl Glob {
    pub fn literal(path: &str) -> Self {
        Self { base: path.to_owned(), below: String::new() }
    }

    /// An absolute path that may hold wildcards.
    pub fn written(path: &str) -> Self {
        let path = paths::normalize(path);
        let path = path.strip_suffix("/**").filter(|folder| !folder.is_empty()).unwrap_or(&path);
        match path.find(SPECIAL).and_then(|special| path[..special].rfind('/')) {
            Some(slash) => Self { base: path[..slash.max(1)].to_owned(), below: path[slash + 1..].to_owned() },
            None => Self::literal(path),
        }
    }

    /// What a deny or ask rule names.
    pub fn of_rule(pattern: &PathPattern) -> Vec<Self> {
        let below = |below| Self { base: pattern.base.clone(), below };
        match &pattern.written[..] {
            _ if pattern.is_whole_folder() => vec![Self::literal(&pattern.base)],
            // A bare name matches at any depth. Only as a literal path is it covered before it exists.
            [name] if pattern.floats => {
                let literal = Some(segment(name)).filter(|name| hole::first(name).is_none());
                let at_top = literal.map(|name| Self::literal(&paths::join(&pattern.base, &name)));
                at_top.into_iter().chain([below(format!("**/{name}"))]).collect()
            }
            names => vec![below(names.join("/"))],
        }
    }

    pub fn text(&self) -> String {
        if self.below.is_empty() { self.base.clone() } else { paths::join(&self.base, &self.below) }
    }

    /// For a deny: a character that the runtime would misread becomes `?`, which matches it.
    pub fn loose_text(&self) -> String {
        let mut below = String::new();
        let mut written = self.below.chars();
        while let Some(c) = written.next() {
            let escaped = (c == '\\').then(|| written.next()).flatten();
            below.push(escaped.map_or(c, |c| if SPECIAL.contains(&c) { '?' } else { c }));
        }
        Self { base: self.base.replace(SPECIAL, "?"), below: below.replace("[!", "[^") }.text()
    }

    /// The paths on disk that match, within `folder`. Links are not followed.
    pub fn find(&self, folder: &str, disk: &dyn Disk, budget: &mut usize) -> Result<Vec<String>, String> {
        let segments: Vec<_> = self.below.split('/').map(|name| segment(&text::fold(name))).collect();
        let mut found = Vec::new();
        let mut pending = vec![(self.base.clone(), 0)];
        while let Some((path, at)) = pending.pop() {
            if paths::below(&path, folder).is_none() && paths::below(folder, &path).is_none() {
                continue;
            }
            let listing = disk.entries(&path).map_err(|failure| format!("cannot list {path}: {failure}"))?;
            let is_deep = |at: &usize| self.below.split('/').nth(*at) == Some("**");
            let next = (at..segments.len()).find(|at| !is_deep(at)).unwrap_or(segments.len() - 1);
            for (names, is_folder) in [(&listing.files, false), (&listing.links, false), (&listing.folders, true)] {
                for name in names.split('/').filter(|name| !name.is_empty()) {
                    *budget =
                        budget.checked_sub(1).ok_or_else(|| format!("too many files to search for {}", self.text()))?;
                    let matches = wildcard::matches(&segments[next], &text::fold(name));
                    if matches && next + 1 == segments.len() {
                        found.push(paths::join(&path, name));
                    } else if is_folder {
                        let onward =
                            [(matches, next + 1), (is_deep(&at), at)].into_iter().filter(|(goes_on, _)| *goes_on);
                        pending.extend(onward.map(|(_, at)| (paths::join(&path, name), at)));
                    }
                }
            }
        }
        Ok(found)
    }
}

fn segment(name: &str) -> String {
    wildcard::from_glob(name, hole::NAME)
}
