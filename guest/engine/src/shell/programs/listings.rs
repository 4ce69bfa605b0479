//! The lines of a program that prints the paths of files.

use super::outputs::path_operands;
use crate::paths::{self, tree};
use crate::rules::Form;
use crate::shell::Analyzer;
use crate::shell::choices::{Choices, MOST_CHOICES};
use crate::shell::state::State;
use crate::shell::streams::Stream;
use crate::text::fold;
use std::borrow::Cow;
use toolgate_programs::{Reading, Role, Walk};
use toolgate_value::{Value, hole, wildcard};

/// The pattern for every path below a folder.
pub fn everything() -> Vec<String> {
    vec![format!("{}/{}", hole::DEEP, hole::NAME)]
}

impl Analyzer<'_> {
    /// The output of a program that prints paths at or below its operands.
    pub fn paths_below(&self, reading: &Reading, state: &State) -> Option<Stream> {
        let includes: Vec<_> = reading.uses_of(Role::Include).map(|used| used.value.display()).collect();
        // BSD's grep also holds a glob against the whole path, so only its end is sure to be in the name.
        let is_ending =
            |glob: &Cow<str>| glob.strip_prefix('*').is_some_and(|end| !end.contains(['/', '{', '…', '*', '?', '[']));
        let is_filtered =
            !includes.is_empty() && reading.uses_of(Role::Exclude).next().is_none() && includes.iter().all(is_ending);
        // A glob, a type or another ignore file can bring hidden names back.
        let skips_hidden = reading.walk == Walk::Visible
            && reading
                .options
                .iter()
                .all(|given| given.value.is_none() || (reading.name == "fd" && !given.name.contains("ignore")));
        let mut lines = Vec::new();
        for root in path_operands(reading) {
            let ends = match reading.walk {
                _ if is_filtered => includes
                    .iter()
                    .map(|glob| format!("{}/{}", hole::DEEP, wildcard::from_glob(glob, hole::NAME)))
                    .collect(),
                Walk::None => Vec::new(),
                _ => skips_hidden.then(|| self.unhidden_patterns(root, state)).flatten().unwrap_or_else(everything),
            };
            // Below the default root, paths are printed with no `./`.
            let folder = if root.as_str() == "." { String::new() } else { paths::join(root.as_str(), "") };
            lines.extend(ends.iter().map(|end| Value::with_holes(format!("{folder}{end}"))));
            if !folder.is_empty() {
                lines.push(root.clone());
            }
        }
        (!reading.follow && !lines.is_empty())
            .then(|| Stream::Paths { lines: Choices::of(lines), cwd: state.cwd.clone() })
    }

    fn unhidden_patterns(&self, root: &Value, state: &State) -> Option<Vec<String>> {
        let [folder] = &self.spots(root, &state.cwd)?[..] else { return None };
        let unhidden = if folder.is_folder { tree::unhidden(&folder.real, self.view)? } else { Vec::new() };
        self.patterns_for(&folder.name, &unhidden)
    }

    /// Patterns for the visible paths below `folder`, and for the hidden ones among `files`. They leave out `.git`.
    pub fn patterns_for(&self, folder: &str, files: &[String]) -> Option<Vec<String>> {
        self.view.spend(files.len());
        let mut patterns = vec![hole::STAR.to_string(), format!("{}/{}/{}", hole::STAR, hole::DEEP, hole::STAR)];
        for file in files {
            let pattern = match (file.split_once('/'), paths::file_name(file)) {
                _ if hole::first(file).is_some() => return None,
                (Some((top, _)), _) if top.starts_with('.') => format!("{top}/{}/{}", hole::DEEP, hole::NAME),
                // As a pattern, so that it is not taken for a line that is sure to come.
                (_, name) if name.starts_with('.') => format!("{}/{name}", hole::DEEP),
                _ => continue,
            };
            if patterns.contains(&pattern) {
                continue;
            }
            if patterns.len() == MOST_CHOICES || self.spells_restricted(&paths::join(folder, &pattern)) {
                return None;
            }
            patterns.push(pattern);
        }
        Some(patterns)
    }

    /// A rule is certain to match a path that spells its name, though the list only may hold that name.
    fn spells_restricted(&self, path: &str) -> bool {
        let path = fold(path);
        let matches = |form: &Form| {
            let (Form::Read(pattern) | Form::Edit(pattern)) = form else { return false };
            paths::below(&path, &fold(&pattern.base)).is_some_and(|rest| pattern.matches_rest(rest))
        };
        self.engine.path_restrictions().any(|rule| !self.view.spend(1) || matches(&rule.form))
    }
}
