//! What a glob matches on disk, where a file's name could change how a command is read.

use super::Analyzer;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::part::{Access, Touch};
use crate::paths;
use crate::paths::extent::{Extent, Spot};
use toolgate_programs::{Reading, Role, Walk};
use toolgate_value::{Arg, Value, hole};

/// Whether a shell or `xargs` would split, unquote or expand this name.
pub(super) fn is_fragile(name: &str) -> bool {
    name.bytes().any(|byte| byte <= b' ' || b"'\"\\*?[".contains(&byte))
}

impl Analyzer<'_> {
    /// The places that `path` may mean, or `None` if they cannot be listed.
    pub(super) fn spots(&self, path: &Value, cwd: &Choices) -> Option<Vec<Spot>> {
        let mut spots = Vec::new();
        for path in super::files::absolute(path, cwd) {
            let is_exact = path.exact().is_some();
            let extent = Extent::of(&Touch::new(Access::List, path), &self.aliases, self.aliases.len(), self.view);
            Some(()).filter(|()| extent.open_tail.is_none() && !extent.cut_short && !self.context.is_remote)?;
            spots.extend(extent.spelled.into_iter().filter(|_| is_exact).chain(extent.found));
        }
        Some(spots)
    }

    /// The text that `pattern` expands to for each match, or `None` if that is not known.
    fn matched_texts(&self, pattern: &Value, cwd: &Choices) -> Option<Vec<String>> {
        let fixed = &pattern.prefix()[..pattern.prefix().rfind('/').map_or(0, |slash| slash + 1)];
        let mut texts = Vec::new();
        for start in super::files::absolute(&Value::with_holes(if fixed.is_empty() { "." } else { fixed }), cwd) {
            let folders = self.spots(&start, cwd).filter(|_| !self.disturbed.odd_name)?;
            let rest = Value::with_holes(paths::join(start.as_str(), &pattern.as_str()[fixed.len()..]));
            for spot in self.spots(&rest, cwd)? {
                let rest = folders.iter().find_map(|folder| paths::below(&spot.name, &folder.name));
                texts.push(format!("{fixed}{}", rest.unwrap_or("..")));
            }
        }
        Some(texts)
    }

    /// Whether a match of `pattern` could be taken for an option.
    pub(super) fn may_match_option(&self, pattern: &Value, cwd: &Choices) -> bool {
        if !pattern.as_str().starts_with(hole::is_glob) || self.context.is_remote {
            return false;
        }
        let first = pattern
            .as_str()
            .split('/')
            .next()
            .unwrap_or_default()
            .replace(hole::DEEP, hole::NAME.encode_utf8(&mut [0; 4]));
        self.matched_texts(&Value::with_holes(first), cwd)
            .is_none_or(|texts| texts.iter().any(|text| text.starts_with('-')))
    }

    /// Whether a match of `pattern`, printed on a line, could be read back as something else.
    pub(super) fn has_misleading_match(&self, pattern: &Value, cwd: &Choices) -> bool {
        let misleads = |text: &String| {
            text.contains(['\n', '\r', '\\']) || text.starts_with([' ', '\t']) || text.ends_with([' ', '\t'])
        };
        pattern.has_glob()
            && (self.may_match_option(pattern, cwd)
                || self.matched_texts(pattern, cwd).is_none_or(|texts| texts.iter().any(misleads)))
    }

    /// The further words that the matches of `pattern` fall into when they are split and expanded again.
    pub(super) fn fragments(&self, pattern: &Value, cwd: &Choices) -> Vec<Arg> {
        let Some(texts) = self.matched_texts(pattern, cwd) else { return vec![Arg::anything()] };
        let mut fragments = Vec::new();
        for text in texts.iter().filter(|text| is_fragile(text)) {
            if text.contains(['\'', '"', '\\'])
                || fragments.len() > 256
                || text.split_ascii_whitespace().any(|word| word.starts_with('-') && word != "-")
            {
                return vec![Arg::anything()];
            }
            let words = text
                .split_ascii_whitespace()
                .map(|word| toolgate_value::wildcard::from_glob(Value::text(word).as_str(), hole::STAR));
            fragments.extend(words.map(|word| Arg { value: Value::with_holes(word), many: true }));
        }
        fragments
    }

    /// The values that a loop variable takes from one word of its list.
    pub(super) fn item_values(&self, item: &Arg, state: &State) -> Vec<Value> {
        let is_unclear = item.may_spill() || (item.many && self.may_match_option(&item.value, &state.cwd));
        let unclear = is_unclear.then(|| Choices::one(item.value.clone()).scrambled());
        unclear.iter().flat_map(Choices::iter).chain([&item.value]).cloned().collect()
    }

    /// The output of a program that prints paths at or below `roots`.
    pub(super) fn paths_below<'v>(
        &self,
        roots: impl Iterator<Item = &'v Value>,
        reading: &Reading,
        state: &State,
    ) -> Stream {
        let includes: Vec<_> = reading.uses_of(Role::Include).map(|used| used.value.display()).collect();
        let is_filtered = !includes.is_empty()
            && reading.uses_of(Role::Exclude).next().is_none()
            && !includes.iter().any(|glob| glob.contains(['/', '{', '…']));
        let names: Vec<String> = match is_filtered {
            true => includes.iter().map(|glob| toolgate_value::wildcard::from_glob(glob, hole::NAME)).collect(),
            false => vec![hole::NAME.to_string()],
        };
        let walks = reading.walk != Walk::None || reading.program() == "git";
        let mut lines = Vec::new();
        for root in roots {
            // Below the default root, paths are printed with no `./`.
            let folder = if root.as_str() == "." { String::new() } else { paths::join(root.as_str(), "") };
            lines.extend(
                names.iter().filter(|_| walks).map(|name| Value::with_holes(format!("{folder}{}/{name}", hole::DEEP))),
            );
            lines.extend(Some(root.clone()).filter(|root| root.as_str() != "."));
        }
        if reading.follow || lines.is_empty() {
            Stream::Unknown
        } else {
            Stream::Paths { lines: Choices::of(lines), cwd: state.cwd.clone() }
        }
    }

    /// The output of `ls`.
    pub(super) fn names_in<'v>(
        &self,
        operands: impl Iterator<Item = &'v Value>,
        reading: &Reading,
        state: &State,
    ) -> Stream {
        let operands: Vec<_> = operands.collect();
        let has_folder = |operand: &&Value| {
            self.disturbed.created
                || self.spots(operand, &state.cwd).is_none_or(|spots| spots.iter().any(|spot| spot.is_folder))
        };
        if reading.has("-d") || !operands.iter().any(has_folder) {
            return Stream::Paths { lines: Choices::of(operands.into_iter().cloned()), cwd: state.cwd.clone() };
        }
        let name = if reading.has("-A") { hole::NAME } else { hole::STAR };
        match operands.as_slice() {
            [folder] if folder.exact().is_some() && !reading.has("-a") => {
                let inside = Choices::of(super::files::absolute(folder, &state.cwd));
                let is_plain = self
                    .matched_texts(&Value::with_holes(name), &inside)
                    .is_some_and(|names| !names.iter().any(|name| is_fragile(name)));
                let lines = Choices::of(
                    [Value::with_holes(name)].into_iter().chain(self.disturbed.created.then(|| (*folder).clone())),
                );
                if is_plain || inside == state.cwd { Stream::Paths { lines, cwd: inside } } else { Stream::Unknown }
            }
            _ => Stream::Unknown,
        }
    }
}
