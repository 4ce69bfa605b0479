//! What `.gitignore` files keep out of a search. When in doubt, a file is not ignored.

use super::{View, ancestors, below, join, parent};
use crate::disk::Entry;
use crate::rules::path::PathPattern;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

struct Line {
    pattern: PathPattern,
    negated: bool,
    folders_only: bool,
}

pub(super) struct Ignores<'a> {
    root: &'a str,
    repository: &'a str,
    view: &'a View<'a>,
    files: RefCell<HashMap<String, Rc<Vec<Line>>>>,
}

impl<'a> Ignores<'a> {
    /// For a search from the real folder `root`. Outside a repository nothing is ignored.
    pub fn below(root: &'a str, view: &'a View<'a>) -> Option<Self> {
        let repository = ancestors(root).find(|folder| view.inspect(&join(folder, ".git")) != Entry::Missing)?;
        Some(Self { root, repository, view, files: RefCell::default() })
    }

    /// Whether the search never reaches `path`, because it or a folder on the way is ignored.
    pub fn hides(&self, path: &str, is_folder: bool) -> bool {
        let mut on_the_way = ancestors(path).take_while(|step| step.len() > self.root.len());
        on_the_way.any(|step| self.ignores(step, is_folder || step != path))
    }

    fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let exists = |folder: &str, name| self.view.inspect(&join(folder, name)) != Entry::Missing;
        // These files outrank `.gitignore`, and can bring a file back.
        let brings_back =
            |folder: &str, name| self.view.read(&join(folder, name)).is_some_and(|text| text.contains('!'));
        if ancestors(parent(path)).any(|folder| brings_back(folder, ".ignore") || brings_back(folder, ".rgignore")) {
            return false;
        }
        for folder in ancestors(parent(path)).take_while(|folder| below(folder, self.repository).is_some()) {
            let decides = |line: &&Line| {
                line.pattern.matches(path)
                    && (line.negated || (!line.pattern.matches(parent(path)) && (is_folder || !line.folders_only)))
            };
            if let Some(line) = self.lines(folder).iter().rfind(decides) {
                return !line.negated;
            }
            if exists(folder, ".git") {
                break;
            }
        }
        false
    }

    fn lines(&self, folder: &str) -> Rc<Vec<Line>> {
        let read = || {
            let text = self.view.read(&join(folder, ".gitignore")).unwrap_or_default();
            Rc::new(text.lines().filter_map(|line| Line::parse(line.trim_end(), folder)).collect())
        };
        self.files.borrow_mut().entry(folder.to_owned()).or_insert_with(read).clone()
    }
}

impl Line {
    fn parse(line: &str, folder: &str) -> Option<Self> {
        let (negated, glob) = line.strip_prefix('!').map_or((false, line), |glob| (true, glob));
        // git gives `./` no meaning, and ripgrep reads braces and classes in its own way.
        let is_unclear = glob.contains(['{', '[']) || glob.split('/').any(|name| name == "." || name == "..");
        if line.starts_with('#') || glob.trim_matches('/').is_empty() || (is_unclear && !negated) {
            return None;
        }
        let name = if is_unclear { "*" } else { glob.trim_end_matches('/') };
        let inside = name.strip_suffix("/**").map(|folder| format!("{folder}/*"));
        let pattern = PathPattern::below(folder, inside.as_deref().unwrap_or(name), !name.contains('/'), false)?;
        Some(Self { pattern, negated, folders_only: glob.ends_with('/') })
    }
}
