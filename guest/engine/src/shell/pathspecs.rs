//! The paths that git's revisions and pathspecs stand for.

use super::Analyzer;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::disk::Entry;
use crate::part::{Access, Actor, Touch};
use crate::paths::{self, tree::Filters};
use std::rc::Rc;
use toolgate_programs::{Reading, Role, Use, Walk};
use toolgate_value::{Value, hole};

impl Analyzer<'_> {
    /// Adds the effects of revisions and pathspecs, and gives the reading with the plain paths that are left.
    pub(super) fn touch_pathspecs(&mut self, reading: &Reading, walk: Walk, top: &Choices, state: &State) -> Reading {
        let shows_content = matches!(reading.walk, Walk::Tracked);
        let changes_files = matches!(reading.name.as_str(), "git checkout");
        // git itself keeps these inside the repository, so they need no cover.
        let implied = |access, path: Value| Touch { actor: Actor::Implied, walk, ..Touch::new(access, path) };
        let mut rest = Reading { uses: Vec::new(), walk, ..reading.clone() };
        let (mut is_narrowed, mut shows_commit) = (false, reading.uses_of(Role::Revision).next().is_none());
        for used in &reading.uses {
            let text = used.value.as_str();
            let is_pathspec = used.operand
                && matches!(
                    used.role,
                    Role::Read | Role::List | Role::Revision | Role::Write | Role::Edit | Role::Delete
                )
                && reading.walk < Walk::Visible;
            let access = match used.role {
                Role::Write | Role::Edit | Role::Delete => Access::Write,
                Role::Revision if changes_files => Access::Write,
                _ if shows_content || used.role == Role::Read => Access::Read,
                _ => Access::List,
            };
            if let Some(path) = blob_path(text).filter(|_| used.role == Role::Revision) {
                let start = if path.starts_with("./") || path.starts_with("../") { &state.cwd } else { top };
                self.touch(
                    Touch { walk: Walk::None, ..implied(Access::Read, Value::with_holes(format!("./{path}"))) },
                    start,
                );
            } else if !is_pathspec {
                rest.uses.push(used.clone());
            } else if text.starts_with(':') || text.contains(['*', '?', '[', '\\']) {
                let is_exclusion = text.starts_with(":!") || text.starts_with(":^") || text.starts_with(":(exclude");
                let (folder, filters) = pathspec_scope(text);
                let touch = Touch {
                    filters: Rc::new(filters),
                    walk: walk.max(Walk::Tracked),
                    ..implied(access, Value::with_holes(folder))
                };
                (!is_exclusion && (shows_content || access.changes()))
                    .then(|| self.touch(touch, if text.starts_with(':') { top } else { &state.cwd }));
                is_narrowed |= !is_exclusion;
            } else if used.role != Role::Revision {
                is_narrowed = true;
                if used.value.is_open() && reading.name != "git diff" {
                    self.touch(implied(access, used.value.clone()), &state.cwd);
                } else {
                    rest.uses.push(used.clone());
                }
            } else if self.may_be_a_path(&used.value, reading, state) {
                is_narrowed |= used.value.exact().is_some()
                    && !self.disturbed.removed
                    && !reading.uses.iter().any(|other| other.operand && other.role != Role::Revision);
                rest.uses.push(Use {
                    role: [Role::List, Role::Read, Role::Create, Role::Write][access as usize],
                    ..used.clone()
                });
            } else {
                shows_commit = true;
            }
        }
        if shows_content
            && !is_narrowed
            && (shows_commit
                || reading.name == "git diff"
                || !matches!(reading.name.as_str(), "git show" | "git cat-file"))
        {
            self.touch(
                implied(Access::Read, Value::text(".")),
                if reading.name == "git grep" { &state.cwd } else { top },
            );
        }
        rest
    }

    /// Without `--`, git takes a revision for a path only if that is on disk.
    fn may_be_a_path(&self, revision: &Value, reading: &Reading, state: &State) -> bool {
        if revision.has_unknown() {
            // Only `git diff` reads outside the repository.
            return reading.name == "git diff" && reading.operands.len() > 1;
        }
        let exists = |path: &Value| {
            path.exact().is_some_and(|path| self.view.locate(path).is_none_or(|(_, entry)| entry != Entry::Missing))
        };
        let is_usual = revision.as_str().starts_with("HEAD") && !revision.as_str().contains('/');
        revision.has_glob() || (!is_usual && super::files::absolute(revision, &state.cwd).iter().any(exists))
    }

    /// The output of `git ls-files`.
    pub(super) fn tracked_paths(&self, reading: &Reading, state: &State) -> Stream {
        let mut lines = Vec::new();
        let mut specs: Vec<&str> = reading
            .uses
            .iter()
            .filter(|used| used.operand && used.role != Role::Text && used.role != Role::Revision)
            .map(|used| used.value.as_str())
            .collect();
        specs.extend(specs.is_empty().then_some("."));
        for spec in specs {
            let (folder, name) = match spec.split_once('*') {
                _ if spec.starts_with(':') || spec.contains(['?', '[', '\\']) || spec.contains("..") => {
                    return Stream::Unknown;
                }
                Some((start, end)) => (
                    &start[..start.rfind('/').map_or(0, |slash| slash + 1)],
                    end.rsplit(['*', '/']).next().unwrap_or_default(),
                ),
                None => (spec, ""),
            };
            lines.extend(Some(Value::with_holes(spec)).filter(|_| !spec.contains('*') && spec != "."));
            let folder = if matches!(folder, "" | ".") { String::new() } else { paths::join(folder, "") };
            lines.push(Value::with_holes(format!("{folder}{}/{}{name}", hole::DEEP, hole::NAME)));
        }
        Stream::Paths { lines: Choices::of(lines), cwd: state.cwd.clone() }
    }
}

/// The path in `REV:path`, `:path` or `:2:path`.
fn blob_path(revision: &str) -> Option<&str> {
    let after_braces = revision
        .find('{')
        .filter(|open| revision.find(':') > Some(*open))
        .and_then(|open| Some(open + revision[open..].find('}')?))
        .unwrap_or(0);
    let (before, path) = revision[after_braces..].split_once(':')?;
    let is_staged = before.is_empty() && after_braces == 0;
    let path = path
        .strip_prefix(['0', '1', '2', '3'])
        .and_then(|rest| rest.strip_prefix(':'))
        .filter(|_| is_staged)
        .unwrap_or(path);
    (!(is_staged && path.starts_with(['/', '(', '!', '^']))).then_some(path)
}

/// The folder that a pathspec with wildcards or magic stays in, and the names that it takes there.
fn pathspec_scope(spec: &str) -> (String, Filters) {
    let mut filters = Filters::default();
    let wild = spec.find(['*', '?', '[', '\\']).filter(|_| !spec.starts_with(':')).unwrap_or(0);
    // Here `*` also matches `/`, so only the text after the last one is sure to be in the name.
    if let Some((_, end)) = spec
        .rsplit_once('*')
        .filter(|(_, end)| !end.contains(['/', '?', '[', ']', '\\', '{']) && !spec.starts_with(':'))
    {
        filters.include(&format!("*{end}"));
    }
    (format!("./{}", &spec[..spec[..wild].rfind('/').unwrap_or(0)]).replace(".//", "/"), filters)
}
