//! `find`: where it looks, which names get past its tests, and what it does with them.

use super::Analyzer;
use super::files::absolute;
use super::simple::Invocation;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::part::{Access, Need, Outer, Touch};
use crate::paths;
use toolgate_programs::Walk;
use toolgate_value::{Arg, Value, hole, wildcard};

const PLAIN: &str =
    "-true -false -empty -readable -writable -executable -nouser -nogroup -prune -quit -depth -d -xdev -mount -daystart
    -noleaf -nowarn -warn -ignore_readdir_race";
const WITH_TEXT: &str = "-path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm -user -group -uid
    -gid -links -inum -fstype -used -amin -atime -cmin -ctime -mmin -mtime -Bmin -Btime -flags -newermt -newerat -newerct -newerBt";
const WITH_FILE: &str = "-newer -anewer -cnewer -Bnewer -mnewer -samefile";

/// The patterns that a name must match one of, or `None` for any name.
type Names = Option<Vec<String>>;

enum Action<'a> {
    Print,
    /// It prints something other than paths.
    Report,
    Delete,
    Write(&'a Value),
    Run {
        command: &'a [Arg],
        in_folder: bool,
        at_once: bool,
    },
}

/// Reads an expression, and collects each action with the names that reach it.
#[derive(Default)]
struct Expression<'a> {
    rest: &'a [Arg],
    actions: Vec<(Action<'a>, Names)>,
    files: Vec<&'a Value>,
    depth_limit: Option<usize>,
    skips_roots: bool,
    follows: bool,
    is_unclear: bool,
    nesting: usize,
}

impl<'a> Expression<'a> {
    fn eat(&mut self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|arg| words.contains(&arg.value.as_str())) && self.take().is_some()
    }

    fn take(&mut self) -> Option<&'a Value> {
        let arg = self.rest.split_off_first()?;
        self.is_unclear |= arg.may_spill();
        Some(&arg.value)
    }

    /// The names for which the alternatives are true, among `given`.
    fn alternatives(&mut self, given: &Names) -> Names {
        let mut names = self.conjunction(given.clone());
        while self.eat(&["-o", "-or", ","]) {
            names = names
                .zip(self.conjunction(given.clone()))
                .map(|(a, b)| [a, b].concat())
                .filter(|names| names.len() <= 16);
        }
        names
    }

    fn conjunction(&mut self, mut names: Names) -> Names {
        while self.rest.first().is_some_and(|arg| !matches!(arg.value.as_str(), "-o" | "-or" | "," | ")")) {
            self.eat(&["-a", "-and"]);
            let mut is_negated = false;
            while self.eat(&["!", "-not"]) {
                is_negated = true;
            }
            let passed = self.primary(&names);
            names = if is_negated { names } else { passed.or(names) };
        }
        names
    }

    fn primary(&mut self, names: &Names) -> Names {
        let primary = self.take()?.as_str();
        let is_in = |list: &str| list.split_ascii_whitespace().any(|other| other == primary);
        let action = match primary {
            "(" if self.nesting < 64 => {
                self.nesting += 1;
                let inside = self.alternatives(names);
                self.nesting -= 1;
                self.is_unclear |= !self.eat(&[")"]);
                return inside;
            }
            "-name" | "-iname" => {
                let glob = self.take().filter(|glob| !glob.is_open())?.display();
                let any_case = |c: char| {
                    if c.is_ascii_alphabetic() {
                        format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase())
                    } else {
                        c.into()
                    }
                };
                let glob = if primary == "-name" {
                    glob.into_owned()
                } else {
                    Some(glob)
                        .filter(|glob| glob.is_ascii() && !glob.contains(['[', '\\']))?
                        .chars()
                        .map(any_case)
                        .collect()
                };
                // A leading `?` or set matches a dot here, as it does not in a shell.
                let pattern = wildcard::from_glob(&glob.replace('…', "*"), hole::NAME);
                return Some(vec![if pattern.starts_with([hole::ONE, hole::SET]) {
                    format!("{}{pattern}", hole::NAME)
                } else {
                    pattern
                }])
                .filter(|_| !glob.contains('/') && !glob.is_empty() && glob != "..");
            }
            "-maxdepth" => {
                self.depth_limit = self.take()?.as_str().parse().ok();
                return None;
            }
            "-mindepth" => {
                self.skips_roots = self.take()?.as_str().parse::<usize>().is_ok_and(|depth| depth > 0);
                return None;
            }
            "-print" | "-print0" => Action::Print,
            "-ls" => Action::Report,
            "-printf" => self.take().map(|_| Action::Report)?,
            "-delete" => Action::Delete,
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                let file = self.take()?;
                (primary == "-fprintf").then(|| self.take());
                Action::Write(file)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |at: &usize| {
                    self.rest[*at].value.as_str() == ";"
                        || (self.rest[*at].value.as_str() == "+"
                            && *at > 0
                            && self.rest[at - 1].value.as_str().contains("{}"))
                };
                let (command, rest) = self.rest.split_at((0..self.rest.len()).find(ends).unwrap_or(self.rest.len()));
                // Unknown text could be the `;`, and what follows it more actions.
                self.is_unclear |= command.iter().any(|arg| {
                    arg.may_spill() || arg.value.as_str().chars().all(hole::is_unknown) && arg.value.has_unknown()
                });
                self.rest = rest;
                Action::Run {
                    command,
                    in_folder: primary.ends_with("dir"),
                    at_once: self.take().is_some_and(|end| end.as_str() == "+"),
                }
            }
            _ => {
                if is_in(WITH_TEXT) {
                    self.take();
                } else if is_in(WITH_FILE) {
                    let file = self.take();
                    self.files.extend(file);
                } else {
                    self.follows |= primary == "-follow";
                    self.is_unclear |= !is_in(PLAIN) && primary != "-follow";
                }
                return None;
            }
        };
        self.actions.push((action, names.clone()));
        None
    }

    /// Patterns for the paths below `roots` that have one of `names`.
    fn found(&self, roots: &[Value], names: &Names) -> Choices {
        if self.follows || self.is_unclear {
            return Choices::one(Value::with_holes(format!("./{}", hole::REF)));
        }
        let any = [hole::NAME.to_string()];
        let middle = match self.depth_limit {
            Some(1) => String::new(),
            _ => format!("{}/", hole::DEEP),
        };
        Choices::of(roots.iter().flat_map(|root| {
            let patterns = names.as_deref().unwrap_or(&any);
            let is_found = !self.skips_roots
                && patterns.iter().any(|name| wildcard::overlap(name, paths::file_name(root.as_str())));
            let below = patterns
                .iter()
                .filter(|_| self.depth_limit != Some(0))
                .map(|name| Value::with_holes(format!("{}{middle}{name}", paths::join(root.as_str(), ""))));
            below.chain(is_found.then(|| root.clone())).collect::<Vec<_>>()
        }))
    }
}

impl Analyzer<'_> {
    pub(super) fn follow_find(&mut self, at: usize, invocation: &Invocation, state: &State) -> Stream {
        let mut expression = Expression { rest: &invocation.args[1..], ..Expression::default() };
        while let Some(option) = expression
            .rest
            .first()
            .map(|arg| arg.value.as_str())
            .filter(|option| matches!(*option, "-H" | "-L" | "-P" | "-E" | "-s" | "-x" | "--"))
        {
            expression.follows |= option == "-L";
            expression.take();
        }
        let mut roots = Vec::new();
        while expression
            .rest
            .first()
            .is_some_and(|arg| !arg.value.as_str().starts_with('-') && !matches!(arg.value.as_str(), "(" | "!"))
        {
            roots.extend(expression.take().filter(|root| !root.as_str().is_empty()).cloned());
        }
        expression.is_unclear |= roots.iter().any(Value::may_hide_option);
        roots.extend(roots.is_empty().then(|| Value::text(".")));
        let mut names = expression.alternatives(&None);
        while expression.take().is_some() {
            (expression.is_unclear, names) = (true, expression.alternatives(&None).and(None));
        }
        self.hazards.unfollowed |= invocation.args.iter().any(Arg::may_spill);
        if expression.is_unclear {
            self.parts[at].require(Need::ExactRule);
        }
        for root in &roots {
            self.touch(
                Touch { walk: Walk::All, follow: expression.follows, ..Touch::new(Access::List, root.clone()) },
                &state.cwd,
            );
        }
        expression.files.iter().for_each(|file| self.touch(Touch::new(Access::List, (*file).clone()), &state.cwd));

        let paths = |names: &Names| Stream::Paths { lines: expression.found(&roots, names), cwd: state.cwd.clone() };
        let mut outputs = Vec::new();
        for (action, names) in &expression.actions {
            outputs.push(if matches!(action, Action::Print) { paths(names) } else { Stream::Unknown });
            match action {
                Action::Print | Action::Report => {}
                Action::Write(file) => self.touch(Touch::new(Access::Write, (*file).clone()), &state.cwd),
                Action::Delete => {
                    self.parts[at].require(Need::ExactRule);
                    expression
                        .found(&roots, names)
                        .iter()
                        .for_each(|path| self.touch(Touch::new(Access::Delete, path.clone()), &state.cwd));
                }
                Action::Run { command, in_folder, at_once } => self.follow_exec(
                    at,
                    invocation,
                    command,
                    &expression.found(&roots, names),
                    (*in_folder, *at_once),
                    state,
                ),
            }
        }
        outputs.into_iter().reduce(Stream::then).unwrap_or_else(|| paths(&names))
    }

    fn follow_exec(
        &mut self,
        at: usize,
        invocation: &Invocation,
        command: &[Arg],
        found: &Choices,
        (in_folder, at_once): (bool, bool),
        state: &State,
    ) {
        let start = command.first().and_then(|first| invocation.args.element_offset(first));
        let found = if found.iter().next().is_none() { Choices::one(Value::text(".")) } else { found.clone() };
        for path in found.iter().filter(|_| start.is_some()) {
            let mut state = state.clone();
            let mut path = path.clone();
            if in_folder {
                let (folder, name) =
                    path.as_str().trim_end_matches('/').rsplit_once('/').unwrap_or((".", path.as_str()));
                state.cwd = Choices::of(absolute(&Value::with_holes(format!("{folder}/")), &state.cwd));
                path = Value::with_holes(format!("./{name}"));
            }
            let filled = |arg: &Arg| Arg {
                value: Value::with_holes(arg.value.as_str().replace("{}", path.as_str())),
                many: arg.many || (at_once && arg.value.as_str().contains("{}")),
            };
            if self
                .spend(command.iter().map(|arg| arg.value.as_str().matches("{}").count() * path.as_str().len()).sum())
            {
                let inner =
                    Invocation { in_shell: false, ..invocation.with_args(command.iter().map(filled).collect()) };
                self.inside_part(Outer { part: at, at: start, vouches: false }, |analyzer| {
                    analyzer.context.stdin = analyzer.context.stdin.shared();
                    analyzer.invoke(inner, state)
                });
            }
        }
    }
}
