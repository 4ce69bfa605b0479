//! Builtins that change the shell, or make it read text again.

use super::Analyzer;
use super::declarations::is_declaration;
use super::functions::Trap;
use super::simple::Invocation;
use super::state::{ARGUMENTS, Choices, Exit, State, Variable};
use super::streams::Stream;
use crate::decision::Code;
use crate::part::Outer;
use toolgate_programs::{Does, Role};
use toolgate_syntax::ast::Span;
use toolgate_syntax::is_name;
use toolgate_value::{Arg, Value, hole};

/// They reach files, sockets and modules directly.
const ZSH_BUILTINS: &str = "zmodload emulate sysopen sysread syswrite sysseek zpty ztcp zsocket mapfile fc";

/// They change how later commands are read, found or expanded, or evaluate their arguments.
const UNFOLLOWED: &str =
    "alias shopt setopt unsetopt enable disable autoload hash compgen complete bind print integer float getln
    zparseopts zformat zstyle zregexparse vared sched functions unfunction unhash foreach repeat readarray r";

/// The options of `set` that change only when the shell stops, or what it logs.
const SET_OPTIONS: [&str; 7] = ["pipefail", "errexit", "nounset", "xtrace", "verbose", "noclobber", "errtrace"];

impl Analyzer<'_> {
    /// Follows the part at `at` if it is such a builtin.
    pub(super) fn run_builtin(&mut self, at: usize, invocation: &Invocation, state: &State) -> Option<Exit> {
        let (name, args, span) = (invocation.args[0].value.as_str(), &invocation.args[1..], invocation.span);
        let is_among = |names: &str| names.contains(name) && names.split_ascii_whitespace().any(|other| other == name);
        let mut state = state.clone();
        let exit = match name {
            "cd" | "chdir" | "pushd" | "popd" => {
                self.with_environment(invocation, state, |analyzer, state| analyzer.change_directory(name, args, state))
            }
            "eval" => self.with_environment(invocation, state, |analyzer, state| analyzer.eval(at, args, span, state)),
            "command" | "builtin"
                if self.parts[at].reading.does == Does::Wrap && self.parts[at].reading.opaque.is_none() =>
            {
                let start = self.parts[at].reading.uses_of(Role::Command).next()?.index;
                let inner = invocation.with_args(invocation.args[start..].to_vec());
                let exit = self.inside_part(Outer { part: at, at: Some(start), vouches: false }, |analyzer| {
                    analyzer.invoke(inner, state.clone())
                });
                // In zsh, `command` runs a program even where there is a builtin.
                exit.or(Exit::either(state))
            }
            "read" => self.with_environment(invocation, state, |analyzer, state| analyzer.read(at, span, state)),
            "exit" | "return" | "break" | "continue" | "logout" | "bye" => {
                args.iter().for_each(|arg| self.expect_number(&arg.value, span, &mut state));
                self.escape(&state, true);
                // With bad arguments, or outside a loop or a function, some of these only fail.
                let is_in_function = self.frames.iter().any(|frame| frame.function.is_some());
                let is_in_loop = self.frames.last().is_some_and(|frame| frame.function.is_none());
                let leaves = match name {
                    "exit" => true,
                    "return" => is_in_function,
                    _ => is_in_loop && matches!(name, "break" | "continue") && args.is_empty(),
                };
                Exit::either(
                    if leaves && args.len() <= 1 && args.iter().all(|arg| !arg.many && arg.value.is_number()) {
                        state.dead()
                    } else {
                        state
                    },
                )
            }
            _ if is_declaration(name) => self.with_environment(invocation, state, |analyzer, state| {
                Exit::either(analyzer.declare(at, name, args, span, state))
            }),
            "unset" | "set" | "shift" | "let" | "getopts" | "trap" => {
                self.with_environment(invocation, state, |analyzer, state| {
                    Exit::either(analyzer.change_shell(at, name, args, span, state))
                })
            }
            "printf"
                if args
                    .first()
                    .is_some_and(|first| first.value.as_str().starts_with("-v") || first.value.may_hide_option()) =>
            {
                match args {
                    [option, name, rest @ ..] if option.value.as_str() == "-v" && is_name(name.value.as_str()) => {
                        self.format(rest, span, &mut state);
                        let values = Choices::of(rest.iter().map(|arg| arg.value.clone())).scrambled();
                        self.assign(name.value.as_str(), Variable::scalar(values), span, &mut state);
                    }
                    [only] if !only.many => return None,
                    _ => self.lose_track(Code::Substitution),
                }
                Exit::either(state)
            }
            ":" => self.with_environment(invocation, state, |_, state| Exit::either(state)),
            _ if is_among(ZSH_BUILTINS) || name.starts_with("zf_") => {
                self.lose_track(Code::ZshBuiltin);
                return None;
            }
            _ if is_among(UNFOLLOWED) || (name == "wait" && self.parts[at].reading.has("-p")) => {
                self.hazards.unfollowed = !args.is_empty() || name == "r";
                let definitions =
                    args.iter().filter(|_| name == "alias").filter_map(|arg| arg.value.as_str().split_once('='));
                definitions.for_each(|(_, text)| {
                    drop(self.follow_text(&Value::with_holes(text), span, state.clone(), Code::Substitution))
                });
                return None;
            }
            _ => return None,
        };
        // Whatever the arguments mean, it is not that they are commands.
        self.parts[at].reading.does = self.parts[at].reading.does.min(Does::Wrap);
        Some(exit)
    }

    fn eval(&mut self, at: usize, args: &[Arg], span: &Span, state: State) -> Exit {
        let args = &args[usize::from(args.first().is_some_and(|first| first.value.as_str() == "--"))..];
        if ["\\;", "\\|", "\\&", "\\>", "\\<"]
            .iter()
            .any(|operator| self.context.script.text[span.clone()].contains(operator))
        {
            self.check(Code::EscapedOperator);
        }
        let text = super::inner::joined(args);
        let (exit, hazards) = self.inside_part(Outer { part: at, at: None, vouches: false }, |analyzer| {
            (analyzer.follow_text(&text, span, state, Code::Substitution), analyzer.hazards.clone())
        });
        hazards.checks.into_iter().for_each(|check| self.lose_track(check));
        exit
    }

    fn change_shell(&mut self, at: usize, builtin: &str, args: &[Arg], span: &Span, mut state: State) -> State {
        let texts: Vec<&str> = args.iter().map(|arg| arg.value.as_str()).collect();
        match (builtin, texts.as_slice()) {
            ("set", []) => self.check(Code::DangerousVariable),
            ("set", _) => {
                let is_harmless = |text: &str| {
                    SET_OPTIONS.contains(&text)
                        || (text.len() > 1
                            && text.starts_with(['-', '+'])
                            && text[1..].chars().all(|c| "euxvoEC".contains(c)))
                };
                let options = texts.iter().take_while(|text| is_harmless(text)).count();
                match &texts[options..] {
                    [] => {}
                    ["--", ..] => state.set(ARGUMENTS, Variable::array(args[options + 1..].to_vec())),
                    _ => self.lose_track(Code::Substitution),
                }
                self.is_tracing |= texts[..options]
                    .iter()
                    .any(|text| text.starts_with('-') && text.contains('x') || *text == "xtrace");
            }
            ("shift", [] | [_]) => {
                args.iter().for_each(|arg| self.expect_number(&arg.value, span, &mut state));
                let elements = self.elements(ARGUMENTS, &state);
                let count = texts
                    .first()
                    .map_or(Ok(1), |count| count.parse::<usize>())
                    .ok()
                    .filter(|count| elements.iter().take(*count).all(|element| !element.many));
                let unsure = || Variable { elements: None, ..Variable::array(elements.clone()) };
                state.set(
                    ARGUMENTS,
                    count.map_or_else(unsure, |count| {
                        Variable::array(elements.get(count..).unwrap_or(&elements).to_vec())
                    }),
                );
            }
            ("let", _) => args.iter().for_each(|arg| self.evaluate(&Choices::one(arg.value.clone()), span, &mut state)),
            ("getopts", [_, name, ..]) => self.assign(name, Variable::scalar(Choices::unknown()), span, &mut state),
            ("unset", ["-f", names @ ..]) => {
                names.iter().for_each(|name| self.hazards.unfollowed |= !is_name(name) || !state.define(name, None))
            }
            ("unset", names) => {
                for name in names.iter().filter(|name| **name != "-v") {
                    // In a function this may uncover an outer variable, and with no variable it removes a function.
                    let empty = if self.frames.iter().any(|frame| frame.function.is_some()) {
                        Choices::hole(hole::SECRET)
                    } else {
                        Choices::one(Value::default())
                    };
                    self.hazards.unfollowed |= state.function(name).is_some();
                    self.assign(name, Variable::scalar(empty), span, &mut state);
                }
            }
            ("trap", _) => {
                let args = &args[usize::from(texts.first() == Some(&"--"))..];
                if let [text, signals @ ..] = args
                    && (text.many || (!signals.is_empty() && !matches!(text.value.as_str(), "-" | "-p" | "-l")))
                {
                    let context = super::Context {
                        outer: Some(Outer { part: at, at: None, vouches: false }),
                        ..self.context.clone()
                    };
                    let returns = signals.iter().any(|signal| !matches!(signal.value.as_str(), "EXIT" | "0"));
                    self.print(Stream::Unknown);
                    self.deferred.traps.push(Trap { text: text.value.clone(), span: span.clone(), context, returns });
                }
            }
            _ => self.lose_track(Code::Substitution),
        }
        state
    }
}
