//! `cd`, `pushd` and `popd`.

use super::Analyzer;
use super::files::absolute;
use super::state::{Choices, Exit, State, Variable};
use super::streams::Stream;
use crate::disk::Entry;
use crate::part::{Access, Touch};
use crate::paths;
use toolgate_value::{Arg, Value};

impl Analyzer<'_> {
    pub(super) fn change_directory(&mut self, builtin: &str, args: &[Arg], state: State) -> Exit {
        let options = args.iter().take_while(|arg| matches!(arg.value.as_str(), "-L" | "-P" | "--")).count();
        let is_physical = args[..options].iter().any(|arg| arg.value.as_str() == "-P");
        let mut moved = state.clone();
        let (targets, is_listed) = match (builtin, &args[options..]) {
            ("popd", []) => (moved.pushed.pop().unwrap_or_else(Choices::unknown), false),
            ("cd" | "chdir", []) => (self.variable("HOME", &state).values, true),
            ("cd" | "chdir", [only]) if only.value.as_str() == "-" => {
                (self.variable("OLDPWD", &state).values, state.get("OLDPWD").is_none())
            }
            ("cd" | "chdir" | "pushd", [only]) if !only.value.as_str().starts_with(['-', '+']) && !only.may_spill() => {
                (self.searched(&only.value), true)
            }
            _ => {
                moved.pushed.clear();
                (Choices::unknown(), true)
            }
        };
        if builtin == "pushd" && moved.pushed.len() < 32 {
            moved.pushed.push(state.cwd.clone());
        } else if builtin == "pushd" {
            moved.pushed.clear();
        }
        if builtin != "cd" || args.iter().any(|arg| arg.value.as_str() == "-") {
            self.print(Stream::Unknown);
        }

        let mut folders = Vec::new();
        let mut is_sure = builtin != "chdir" && !self.context.is_remote;
        for path in targets.iter().flat_map(|target| {
            if target.as_str().is_empty() { state.cwd.iter().cloned().collect() } else { absolute(target, &state.cwd) }
        }) {
            let Some(exact) = path.exact().filter(|_| !self.context.is_remote) else {
                is_sure = false;
                folders.push(path);
                continue;
            };
            // The shell resolves `..` by name, and falls back on the kernel's way.
            let logical = paths::normalize(exact);
            let (real, entry) = self.view.locate(exact).unwrap_or((logical.clone(), Entry::Missing));
            let agrees = !exact.contains("..") || self.view.resolve(&logical).as_ref() == Some(&real);
            let is_permanent =
                !self.disturbed.removed || paths::below(&self.engine.places.project.real, &real).is_some();
            let is_direct = !exact.contains("..") || self.passes_only_folders(exact);
            is_sure &= entry == Entry::Folder && agrees && is_permanent && is_direct;
            folders.extend((!is_physical).then(|| Value::text(&logical)));
            folders.extend((is_physical || !agrees).then(|| Value::text(&real)));
            // A link that the call itself makes is resolved only later.
            folders
                .extend((exact.contains("..") || is_physical).then(|| path.clone()).filter(|_| self.aliases.len() > 0));
        }
        moved.cwd = Choices::of(folders);
        if is_listed || targets.iter().any(Value::has_unknown) {
            moved.cwd.iter().for_each(|folder| self.touch(Touch::new(Access::List, folder.clone()), &state.cwd));
        }
        moved.set("OLDPWD", Variable::scalar(state.cwd.clone()));
        moved.forget("PWD");
        Exit { ok: moved, failed: if is_sure { state.dead() } else { state } }
    }

    /// With `CDPATH` set, a relative folder may be found anywhere.
    fn searched(&self, folder: &Value) -> Choices {
        let is_anchored =
            folder.as_str().starts_with('/') || matches!(folder.as_str().split('/').next(), Some("." | ".."));
        let is_searched = self.engine.config.variable("CDPATH").is_some() && !is_anchored;
        Choices::one(if is_searched {
            Value::with_holes(format!("{}/{}", toolgate_value::hole::ANY, folder.as_str()))
        } else {
            folder.clone()
        })
    }

    /// `cd missing/..` fails, though it names a folder that is there.
    fn passes_only_folders(&self, path: &str) -> bool {
        path.match_indices("/..")
            .take(64)
            .all(|(at, _)| self.view.locate(&path[..=at]).is_some_and(|(_, entry)| entry == Entry::Folder))
    }
}
