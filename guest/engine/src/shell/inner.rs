//! Commands that a program runs: behind a wrapper or a runner, in an option, or on its input.

use super::Analyzer;
use super::simple::Invocation;
use super::state::{ARGUMENTS, Choices, State, Variable};
use super::streams::Stream;
use crate::decision::Code;
use crate::part::Outer;
use toolgate_programs::{Does, Reading, Role, Use};
use toolgate_syntax::ast::Span;
use toolgate_value::{Arg, Value};

/// Arguments as one text, as `eval` and `ssh` join them.
pub(super) fn joined(args: &[Arg]) -> Value {
    Value::with_holes(args.iter().map(|arg| arg.value.as_str()).collect::<Vec<_>>().join(" "))
}

impl Analyzer<'_> {
    /// Runs `follow` for commands that the part `outer` runs.
    pub(super) fn inside_part<T>(&mut self, outer: Outer, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|analyzer| {
            analyzer.context.outer = Some(outer);
            follow(analyzer)
        })
    }

    /// Follows `text` in a new shell that the part at `at` starts.
    pub(super) fn follow_child_shell(&mut self, at: usize, text: &Value, span: &Span, state: State, vouches: bool) {
        let outer = self.context.outer.replace(Outer { part: at, at: None, vouches });
        let name = self.parts[at].args[0].value.as_str();
        let is_posix =
            !matches!(crate::paths::file_name(name), "bash" | "zsh" | "ssh" | "source" | ".") && !name.ends_with(".sh");
        let (was_posix, frames) =
            (std::mem::replace(&mut self.context.is_posix, is_posix), std::mem::take(&mut self.frames));
        self.follow_text(text, span, state, Code::Metacharacter);
        (self.context.outer, self.context.is_posix, self.frames) = (outer, was_posix, frames);
    }

    /// True if the program's output is that of what it runs.
    pub(super) fn follow_inner(
        &mut self,
        at: usize,
        reading: &mut Reading,
        invocation: &Invocation,
        state: &State,
    ) -> bool {
        let is_inner = |used: &&Use| matches!(used.role, Role::Command | Role::Joined | Role::Script | Role::Program);
        let uses: Vec<Use> = reading.uses.iter().filter(is_inner).cloned().collect();
        let reads_script = self.takes_script(reading, uses.is_empty());
        if uses.is_empty() && reads_script.is_none() {
            reading.does =
                if reading.name == "env" && reading.does == Does::Wrap { Does::Environment } else { reading.does };
            return false;
        }
        let mut environment = invocation.environment.clone();
        let assigned = reading.uses_of(Role::Assign).filter_map(|used| used.value.as_str().split_once('='));
        environment.extend(assigned.map(|(name, value)| (name.to_owned(), Choices::one(Value::with_holes(value)))));
        let vouches = matches!(reading.does, Does::Runner | Does::Remote);
        let mut child = if reading.does == Does::Remote { State::new(Value::unknown()) } else { state.for_child() };
        environment.iter().for_each(|(name, values)| child.set(name, Variable::scalar(values.clone())));

        let context = self.context.clone();
        self.context.is_remote |= reading.does == Does::Remote;
        if reading.name == "bash"
            && reading
                .values("-o")
                .any(|option| !matches!(option.as_str(), "pipefail" | "errexit" | "nounset" | "xtrace"))
        {
            self.hazards.unfollowed = true;
        }
        self.is_tracing |= reading.name == "bash" && reading.has("-x");
        if let Some(role) = reads_script {
            self.follow_stdin(at, role, reading, invocation.span, &child, vouches);
        }
        for used in &uses {
            let rest = || {
                [Arg { value: used.value.clone(), ..invocation.args[used.index].clone() }]
                    .into_iter()
                    .chain(invocation.args[used.index + 1..].iter().cloned())
                    .collect::<Vec<_>>()
            };
            if !used.operand && !vouches && reading.does != Does::Wrap {
                self.context.stdin = Stream::Unknown;
            }
            let text = match used.role {
                Role::Command => {
                    // The variables that the wrapper was given are judged with it.
                    let inner = Invocation {
                        span: invocation.span,
                        args: rest(),
                        environment: environment.clone(),
                        in_shell: matches!(reading.name.as_str(), "noglob" | "exec"),
                    };
                    self.run_wrapped(Outer { part: at, at: Some(used.index), vouches }, reading, inner, state);
                    continue;
                }
                Role::Joined => joined(&rest()),
                Role::Program => Value::with_holes(format!("{} \"$@\"", used.value.as_str())),
                _ => used.value.clone(),
            };
            // `env -S` has escapes of its own, and its text may begin with more of its options.
            self.hazards.unfollowed |= reading.name == "env"
                && (text.as_str().contains(['\\', '$', '#']) || text.as_str().trim_start().starts_with('-'));
            let mut child = child.clone();
            if reading.name == "bash" {
                self.hazards.unfollowed |= reading.opaque.is_some() || used.value.as_str().starts_with('+');
                let rest = &invocation.args[used.index + 1..];
                child.set(
                    "0",
                    Variable::scalar(
                        rest.first().map_or_else(Choices::unknown, |name| Choices::one(name.value.clone())),
                    ),
                );
                child.set(
                    ARGUMENTS,
                    Variable::array(rest[usize::from(rest.first().is_some_and(|name| !name.many))..].to_vec()),
                );
            }
            if reading.uses_of(Role::Assign).next().is_some() {
                let variables = self
                    .check_environment(&Invocation { environment: environment.clone(), ..invocation.clone() }, state);
                self.parts[at].variables = variables;
            }
            self.follow_child_shell(at, &text, invocation.span, child, vouches);
        }
        self.context = context;
        // A wrapper's own errors and reports go to standard error.
        reading.does == Does::Wrap && !matches!(reading.name.as_str(), "xargs" | "time" | "strace" | "rtk")
    }

    /// Follows a script that the call wrote a moment ago, so that the deny rules see what is in it.
    pub(super) fn follow_written_script(
        &mut self,
        at: usize,
        reading: &Reading,
        invocation: &Invocation,
        state: &State,
    ) {
        let is_shell = matches!(reading.name.as_str(), "bash" | "source") && reading.does == Does::Run;
        let by_path = Some(&invocation.args[0].value).filter(|name| name.as_str().contains('/'));
        let file = reading.uses_of(Role::Read).next().map(|used| &used.value).filter(|_| is_shell).or(by_path);
        let paths = file
            .filter(|_| !self.written.is_empty())
            .map(|file| super::files::absolute(file, &state.cwd))
            .unwrap_or_default();
        for path in paths {
            // Taking it out keeps a script that runs itself from being followed for ever.
            let Some(text) = self.written.remove(&crate::paths::normalize(path.as_str())) else { continue };
            let interpreter = text.as_str().lines().next().filter(|line| line.starts_with("#!"));
            if is_shell || interpreter.is_none_or(|line| line.ends_with("sh")) {
                self.follow_child_shell(at, &text, invocation.span, state.for_child(), true);
            }
        }
    }

    /// Whether the program runs what comes on its input, and as what.
    fn takes_script(&self, reading: &Reading, has_no_command: bool) -> Option<Role> {
        let is_stream = |used: &Use| {
            used.value.as_str().starts_with("/dev/")
                || used.value.as_str().starts_with("/proc/")
                || used.value.as_str() == "-"
        };
        let is_shell = matches!(reading.name.as_str(), "bash" | "source" | "fish");
        if is_shell
            && has_no_command
            && (reading.has("-s")
                || reading.uses_of(Role::Read).any(|used| is_stream(used) || used.value.as_str().starts_with('+')))
        {
            return Some(Role::Script);
        }
        let has_own_code = reading.uses_of(Role::Code).next().is_some();
        reading.stdin.filter(|_| has_no_command && !has_own_code && !(reading.name == "bash" && reading.has("-n")))
    }

    fn follow_stdin(
        &mut self,
        at: usize,
        role: Role,
        reading: &mut Reading,
        span: &Span,
        child: &State,
        vouches: bool,
    ) {
        let is_piped_in = reading.uses_of(Role::Read).all(|used| matches!(used.value.as_str(), "-" | "/dev/stdin"));
        let texts = match std::mem::replace(&mut self.context.stdin, Stream::Unknown) {
            Stream::Inherited if is_piped_in && !self.outputs_rebound => return,
            Stream::Text(texts) if is_piped_in => texts,
            _ => Choices::unknown(),
        };
        if role == Role::Code {
            self.parts[at].code = Some(Value::with_holes(texts.iter().map(Value::as_str).collect::<String>()));
            return;
        }
        // What `source` reads changes this shell, and a command in the text can swallow some of the rest.
        self.hazards.unfollowed |= reading.name == "source"
            || texts.iter().any(|text| {
                ["read", "head", "dd"].iter().any(|reader| {
                    text.as_str()
                        .lines()
                        .any(|line| line.split([' ', ';']).next() == Some(reader) && !line.contains(['/', '.', '<']))
                })
            });
        texts.iter().for_each(|text| self.follow_child_shell(at, text, span, child.clone(), vouches));
        if reading.name == "bash" && reading.opaque.is_none() {
            reading.does = Does::Wrap;
        }
    }

    fn run_wrapped(&mut self, outer: Outer, reading: &Reading, inner: Invocation, state: &State) {
        let lists = if reading.name == "xargs" {
            self.xargs_lists(reading, inner.args.clone(), state)
        } else {
            vec![inner.args.clone()]
        };
        self.hazards.unfollowed |= inner.in_shell
            && reading.name == "noglob"
            && matches!(
                inner.args[0].value.as_str(),
                "cd" | "pushd" | "popd" | "eval" | "read" | "export" | "builtin" | "command"
            );
        let is_own = |(name, _): &(String, Choices)| {
            reading
                .uses_of(Role::Assign)
                .any(|used| used.value.as_str().strip_prefix(name.as_str()).is_some_and(|rest| rest.starts_with('=')))
        };
        if reading.does == Does::Wrap {
            // The inner part carries them, so that `FOO=1 timeout 5 make` needs the same rule as `FOO=1 make`.
            self.parts[outer.part].variables.clear();
        }
        let environment: Vec<_> = inner
            .environment
            .iter()
            .filter(|variable| reading.does == Does::Wrap || is_own(variable))
            .cloned()
            .collect();
        for args in lists {
            self.inside_part(outer, |analyzer| {
                if reading.name == "xargs" {
                    analyzer.context.stdin = Stream::Unknown;
                }
                analyzer.invoke(Invocation { environment: environment.clone(), ..inner.with_args(args) }, state.clone())
            });
        }
    }
}
