//! What a description cannot say about git: its configuration and its repository.

use super::Analyzer;
use super::simple::Invocation;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::part::{Access, Actor, Need, Outer, Touch};
use crate::paths;
use crate::paths::extent::Spot;
use crate::paths::git::{self, Discovery};
use toolgate_programs::{Does, Given, Prints, Reading, Role, Use, Walk};
use toolgate_value::{Arg, Value, hole};

/// Settings that name no program and no file. An entry that ends in a dot is a whole section.
const HARMLESS_SETTINGS: &str = "color. advice. column. i18n. user.name user.email init.defaultbranch core.quotepath core.autocrlf core.safecrlf
    core.eol core.abbrev core.filemode core.ignorecase core.longpaths core.whitespace core.commentchar diff.renames diff.renamelimit
    diff.algorithm diff.context diff.noprefix diff.mnemonicprefix diff.colormoved log.date log.decorate log.abbrevcommit log.follow
    merge.conflictstyle merge.ff pull.rebase pull.ff rebase.autostash rebase.autosquash gc.auto maintenance.auto grep.linenumber
    status.short status.branch status.showuntrackedfiles";

/// Settings that are harmless with these values.
const HARMLESS_VALUES: [&str; 9] = [
    "core.pager=cat",
    "core.pager=",
    "core.editor=true",
    "core.editor=:",
    "sequence.editor=true",
    "sequence.editor=:",
    "core.fsmonitor=false",
    "commit.gpgsign=false",
    "tag.gpgsign=false",
];

/// The last part of a setting whose value is a command.
const COMMAND_SETTINGS: &str = "pager editor fsmonitor sshcommand askpass gitproxy external command cmd textconv clean smudge process driver helper program
    uploadpack receivepack";

impl Analyzer<'_> {
    pub(super) fn follow_git(
        &mut self,
        at: usize,
        reading: &mut Reading,
        invocation: &Invocation,
        state: &State,
    ) -> Stream {
        let subcommand =
            reading.subcommands.first().or(reading.operands.first()).copied().unwrap_or(invocation.args.len());
        self.follow_git_options(at, reading, subcommand, invocation, state);
        // git takes some options out in a first pass, so one that looks like a value may not be one.
        let is_detached =
            |used: &Use| !used.operand && invocation.args[used.index].value == used.value && used.index > subcommand;
        if reading.does == Does::Look
            && reading.uses.iter().any(|used| {
                is_detached(used)
                    && used.value.as_str().len() > 1
                    && used.value.as_str().starts_with('-')
                    && !used.value.as_str()[1..].starts_with(|c: char| c.is_ascii_digit() || c == ' ')
            })
        {
            self.parts[at].require(Need::ExactRule);
            reading.walk = reading.walk.max(Walk::Tracked);
        }
        if reading.name == "git push"
            && reading.operands.iter().any(|at| invocation.args[*at].value.as_str().starts_with('+'))
        {
            reading.options.push(Given::bare("-f", None, invocation.args.len(), true));
        }

        if reading.name == "git branch" && reading.has("-D") != (reading.has("-d") && reading.has("-f")) {
            reading.options.extend(["-D", "-d", "-f"].map(|name| Given::bare(name, None, invocation.args.len(), true)));
        }
        // A setting that names a program, or that holds for every repository, is a change to a protected file.
        let is_everywhere = reading.has("--global") || reading.has("--system");
        if reading.name.starts_with("git config")
            && !reading.has("-f")
            && (reading.does == Does::Unsafe || (reading.does == Does::Change && is_everywhere))
        {
            let file =
                self.engine.places.in_home(".gitconfig").filter(|_| is_everywhere).unwrap_or(".git/config".into());
            self.touch(Touch::new(Access::Write, Value::text(&file)), &state.cwd);
        }

        let roots = self.own_roots(&state.cwd);
        if roots.is_none() && !reading.subcommands.is_empty() {
            self.parts[at].require(Need::Rule);
        }
        // Outside a repository, or given a path outside it, `git diff` compares any two paths.
        let may_leave = |at: &usize| {
            let path = invocation.args[*at].value.as_str();
            let is_inside =
                || roots.iter().flat_map(Choices::iter).any(|root| paths::below(path, root.as_str()).is_some());
            paths::names(path).any(|name| name == "..") || (path.starts_with('/') && !is_inside())
        };
        let is_in_project = self.engine.places.repository.is_some()
            && roots.as_ref().is_some_and(|roots| {
                roots.iter().all(|root| self.engine.is_working_directory(root.as_str(), self.view))
            });
        let may_be_two = reading.operands.len() == 2 || reading.operands.iter().any(|at| invocation.args[*at].many);
        if reading.name == "git diff" && may_be_two && (!is_in_project || reading.operands.iter().any(may_leave)) {
            (reading.walk, reading.prints) = (Walk::All, Prints::Anything);
            reading
                .uses
                .iter_mut()
                .filter(|used| {
                    used.role == Role::Revision && used.operand && (is_in_project || used.value.as_str().contains('/'))
                })
                .for_each(|used| used.role = Role::Read);
            self.touch(
                Touch { actor: Actor::Implied, walk: Walk::Tracked, ..Touch::new(Access::Read, Value::text(".")) },
                &state.cwd,
            );
        }
        let walk = if self.disturbed.staged && reading.walk == Walk::Tracked { Walk::Unignored } else { reading.walk };
        self.disturbed.staged |= matches!(reading.name.as_str(), "git add" | "git update-index");
        let top = roots.clone().unwrap_or_else(|| self.any_roots(&state.cwd));
        let rest = self.touch_pathspecs(reading, walk, &top, state);
        self.touch_arguments(&rest, &state.cwd, &state.cwd);

        let echoes_operands = reading.name == "git rev-parse"
            && reading.operands.iter().any(|at| !is_plain_revision(invocation.args[*at].value.as_str()));
        match (reading.prints, roots) {
            _ if echoes_operands => Stream::Unknown,
            (Prints::RepositoryRoot, Some(roots)) if reading.operands.is_empty() => {
                let is_checkout = |spot: &Spot| {
                    spot.is_folder
                        && !spot.real.contains("/.git")
                        && self.engine.places.project.below(&spot.real).is_some()
                };
                let is_sure = self.engine.places.repository.is_some()
                    && self.spots(&Value::text("."), &state.cwd).is_some_and(|spots| spots.iter().all(is_checkout));
                Stream::line(&if is_sure { roots } else { roots.or_empty() })
            }
            (Prints::RepositoryPaths, Some(roots)) => Stream::Paths {
                lines: Choices::one(Value::with_holes(format!("{}/{}", hole::DEEP, hole::NAME))),
                cwd: roots,
            },
            _ if let Some(line) = log_line(reading) => Stream::Lines(Choices::one(line)),
            (Prints::Paths, _) => self.tracked_paths(reading, state),
            // What it cannot resolve, it prints back.
            (Prints::Word, _) if reading.name == "git rev-parse" => Stream::Lines(Choices::hole(hole::REF)),
            _ => self.output_of(reading, &invocation.args, state),
        }
    }

    /// The options before the subcommand.
    fn follow_git_options(
        &mut self,
        at: usize,
        reading: &Reading,
        subcommand: usize,
        invocation: &Invocation,
        state: &State,
    ) {
        let mut is_skippable = reading.opaque.is_none_or(|opaque| opaque == 0 || opaque >= subcommand);
        for given in reading.options.iter().filter(|given| given.index < subcommand) {
            let Some(value) = &given.value else { continue };
            let setting = value.as_str().to_ascii_lowercase();
            let key = setting.split('=').next().unwrap_or_default();
            let is_listed = |entry: &str| {
                entry == key || (entry.ends_with('.') && key.starts_with(entry) && hole::first(key).is_none())
            };
            match given.name.as_str() {
                "-C" => {
                    is_skippable &= self.spots(&Value::text("."), &state.cwd).is_some_and(|spots| {
                        spots.iter().all(|spot| self.engine.is_working_directory(&spot.real, self.view))
                    })
                }
                "-c" if HARMLESS_SETTINGS.split_ascii_whitespace().any(is_listed)
                    || HARMLESS_VALUES.contains(&setting.as_str()) => {}
                name => {
                    self.parts[at].require(Need::ExactRule);
                    self.hazards.unfollowed |= name == "--config-env"
                        || (name == "-c" && (hole::first(key).is_some() || key.starts_with("include")));
                    if name == "-c" {
                        self.follow_git_setting(at, key, value, invocation, subcommand, state);
                    }
                }
            }
        }
        if is_skippable {
            self.parts[at].skippable = (1..subcommand).collect();
        }
    }

    fn follow_git_setting(
        &mut self,
        at: usize,
        key: &str,
        setting: &Value,
        invocation: &Invocation,
        subcommand: usize,
        state: &State,
    ) {
        let value = setting.as_str().split_once('=').map_or("", |(_, value)| value);
        let is_alias = key.starts_with("alias.");
        if is_alias && !value.starts_with('!') {
            let words = ["git"]
                .into_iter()
                .chain(value.split_ascii_whitespace())
                .map(|word| Arg::one(Value::with_holes(word.replace(['"', '\'', '\\'], ""))));
            let args = words.chain(invocation.args.iter().skip(subcommand + 1).cloned()).collect();
            self.inside_part(Outer { part: at, at: None, vouches: false }, |analyzer| {
                analyzer.invoke(invocation.with_args(args), state.clone())
            });
        } else if is_alias
            || key.starts_with("pager.")
            || COMMAND_SETTINGS.split_ascii_whitespace().any(|last| key.rsplit('.').next() == Some(last))
        {
            let command = Value::with_holes(format!("{} \"$@\"", value.trim_start_matches('!')));
            self.follow_child_shell(at, &command, invocation.span, state.for_child(), false);
        }
    }

    /// The roots of the checkouts that git may find from `cwd`, if each is the project's own.
    fn own_roots(&self, cwd: &Choices) -> Option<Choices> {
        let own = self.engine.places.repository.as_ref();
        let roots = self.spots(&Value::text("."), cwd)?.into_iter().map(|spot| {
            // The call itself may have laid out a repository below the root.
            let is_settled = !self.disturbed.repository || own.is_some_and(|own| own.root == spot.real);
            match git::discover(&spot.real, own, self.view) {
                Discovery::Checkout(found) if is_settled && own.is_some_and(|own| own.owns(&found)) => {
                    Some(Value::text(&found.root))
                }
                // With no repository there is no configuration to run, and git only complains.
                Discovery::None if !self.disturbed.created => Some(Value::text(&spot.real)),
                _ => None,
            }
        });
        roots.collect::<Option<Vec<_>>>().map(Choices::of)
    }

    /// Where paths from the top start, in a repository that is not the project's own.
    fn any_roots(&self, cwd: &Choices) -> Choices {
        cwd.map(|folder| {
            match folder
                .exact()
                .and_then(|folder| self.view.resolve(folder))
                .map(|folder| git::discover(&folder, None, self.view))
            {
                Some(Discovery::Checkout(found)) => Value::text(&found.root),
                _ => folder.clone(),
            }
        })
    }
}

/// The lines of a `git log` that prints one for each commit, beginning with its hash.
fn log_line(reading: &Reading) -> Option<Value> {
    let is_format = |given: &&Given| matches!(given.name.as_str(), "--format" | "--pretty" | "--oneline");
    let selects = "-# -n -C -i --all --grep --author --since --until --reverse --merges --no-merges --first-parent";
    let mut others = reading.options.iter().filter(|given| !is_format(given));
    Some(()).filter(|()| {
        reading.name == "git log" && others.all(|given| selects.split(' ').any(|name| name == given.name))
    })?;
    let format = reading.options.iter().rfind(is_format)?.value.as_ref().map_or("%h %s", Value::as_str);
    let (hash, rest) = format.split_once(' ').map_or((format, None), |(hash, rest)| (hash, Some(rest)));
    let stays_on_one_line = rest
        .is_none_or(|rest| rest.split(' ').all(|field| matches!(field, "%s" | "%an" | "%ae" | "%ad" | "%ai" | "%ci")));
    let line = if rest.is_some() { format!("{} {}", hole::WORD, hole::ANY) } else { hole::WORD.into() };
    (matches!(hash, "%H" | "%h") && stays_on_one_line).then(|| Value::with_holes(line))
}

fn is_plain_revision(text: &str) -> bool {
    !text.starts_with(['/', '.', '-', '~'])
        && !text.contains("/.")
        && text.chars().all(|c| {
            c.is_alphanumeric() || "/._-~^@{}".contains(c) || matches!(c, hole::WORD | hole::REF | hole::NUMBER)
        })
}
