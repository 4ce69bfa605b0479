//! Builtins that change the shell, or make it read text again.

use super::flow::Trap;
use super::simple::Invocation;
use super::state::{ARGUMENTS, Choices, Exit, State, Variable};
use super::streams::Stream;
use super::{Analyzer, variables};
use crate::decision::Code;
use crate::part::{Need, Outer};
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

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "declare" | "typeset" | "local" | "readonly")
}

impl Analyzer<'_> {
    /// Follows the part at `at` if it is such a builtin.
    pub(super) fn run_builtin(&mut self, at: usize, invocation: &Invocation, state: &State) -> Option<Exit> {
        let (name, args, span) = (invocation.args[0].value.as_str(), &invocation.args[1..], invocation.span);
        let is_among = |names: &str| names.split_ascii_whitespace().any(|other| other == name);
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

    fn read(&mut self, at: usize, span: &Span, mut state: State) -> Exit {
        let (reading, args) = (self.parts[at].reading.clone(), self.parts[at].args.clone());
        let stdin = self.context.stdin.clone();
        let is_whole_line = reading.operands.len() == 1
            && reading
                .options
                .iter()
                .all(|given| given.name == "-r" || (given.name == "-d" && given.value == Some(Value::default())));
        let lines = self.line_values(&stdin);
        let is_kept = |line: &Value| {
            (reading.has("-r") || !line.as_str().contains('\\')) && line.as_str().trim() == line.as_str()
        };
        let splits_as_usual = state
            .get("IFS")
            .is_none_or(|separators| separators.values.iter().all(|value| value.as_str().trim().is_empty()));
        let is_cut_alike = !reading.has("-d") || matches!(stdin, Stream::Paths { .. });
        let values = if is_whole_line && splits_as_usual && is_cut_alike && lines.iter().all(is_kept) {
            lines
        } else {
            lines.scrambled()
        };
        if reading.opaque.is_some()
            || (stdin == Stream::Borrowed && (reading.has("-n") || reading.has("-N") || reading.has("-d")))
        {
            self.lose_track(Code::Substitution);
        }
        // Of several names, the first takes the first field.
        let separators = state.get("IFS").map_or(Some(" "), |separators| separators.values.only().map(Value::as_str));
        let separator = separators.filter(|separator| {
            matches!(*separator, " " | ":")
                && reading.operands.len() > 1
                && reading.options.iter().all(|given| given.name == "-r")
        });
        let mut first =
            separator.and_then(|separator| super::streams::first_fields(&self.line_values(&stdin), separator));
        let mut failed = state.clone();
        for name in reading.operands.iter().map(|at| &args[*at].value).chain(reading.values("-a")) {
            let values = first.take().unwrap_or_else(|| values.clone());
            let variable = Variable { is_array: reading.has("-a"), ..Variable::scalar(values.clone()) };
            // At the end of the input the variable is empty, and `read` fails.
            self.assign(name.as_str(), Variable { values: values.or_empty(), ..variable.clone() }, span, &mut failed);
            self.assign(name.as_str(), variable, span, &mut state);
        }
        if reading.operands.is_empty() && stdin.has_secret() {
            self.check(Code::DangerousVariable);
        }
        Exit { ok: state, failed }
    }

    fn declare(&mut self, at: usize, builtin: &str, args: &[Arg], span: &Span, mut state: State) -> State {
        let (options, names): (Vec<&Arg>, Vec<&Arg>) =
            args.iter().partition(|arg| arg.value.as_str().starts_with(['-', '+']));
        let has = |letter: char| options.iter().any(|option| option.value.as_str().contains(letter));
        if names.is_empty() || has('p') {
            self.check(Code::DangerousVariable);
            self.print(Stream::Unknown);
            return state;
        }
        // Other attributes make a variable a reference, a number, or of one letter case.
        if options.iter().any(|option| {
            option.value.as_str().starts_with('+') || option.value.as_str()[1..].contains(|c| !"xrga-".contains(c))
        }) {
            self.lose_track(Code::Substitution);
        }
        let frame = self.frames.iter().rposition(|frame| frame.function.is_some());
        for arg in names {
            let (name, value) = arg
                .value
                .as_str()
                .split_once('=')
                .map_or((arg.value.as_str(), None), |(name, value)| (name, Some(Value::with_holes(value))));
            let old = self.variable(name, &state);
            let is_list = self.context.script.text[span.clone()].contains("=(");
            // bash reads a quoted `(...)` for an array as words, and expands them.
            if arg.many
                || ((has('a') || old.is_array)
                    && !is_list
                    && value.as_ref().is_some_and(|value| value.has_unknown() || value.as_str().starts_with('(')))
            {
                self.lose_track(Code::Substitution);
            }
            if let Some(frame) = frame.filter(|_| !matches!(builtin, "export")) {
                self.frames[frame].shadowed.push((name.to_owned(), old.clone()));
            } else if value.is_none() && old.values.iter().any(Value::has_secret) && builtin != "export" {
                // zsh prints the variable.
                self.check(Code::DangerousVariable);
            }
            let values = value.map_or_else(
                || if builtin == "export" { old.values.clone() } else { old.values.or_empty() },
                Choices::one,
            );
            let may_fail = builtin == "local" && frame.is_none();
            if (builtin == "export" || has('x')) && !values.iter().all(|value| variables::is_harmless(name, value)) {
                self.parts[at].require(Need::Rule);
            }
            let variable = Variable {
                is_array: has('a') || is_list,
                is_frozen: builtin == "readonly" || has('r'),
                ..Variable::scalar(values)
            };
            self.assign(name, if may_fail { variable.or(&old) } else { variable }, span, &mut state);
        }
        state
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
                    && (text.many || (!signals.is_empty() && !text.value.as_str().starts_with('-')))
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

    /// What `printf` prints. zsh evaluates the argument of `%d`, and `%n` assigns.
    pub(super) fn format(&mut self, args: &[Arg], span: &Span, state: &mut State) -> Stream {
        let args = &args[usize::from(args.first().is_some_and(|first| first.value.as_str() == "--"))..];
        let Some((format, values)) = args.split_first() else { return Stream::Unknown };
        let pieces: Vec<&str> = format.value.as_str().split("%%").flat_map(|piece| piece.split('%').skip(1)).collect();
        let letters: Vec<Option<char>> = pieces
            .iter()
            .map(|piece| {
                piece
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c) || c == hole::NUMBER)
                    .chars()
                    .next()
            })
            .collect();
        let is_text = |letter: &Option<char>| matches!(letter, Some('s' | 'b' | 'q' | 'c'));
        let is_unclear = format.value.has_unknown()
            || values.iter().any(|value| value.many)
            || letters.iter().any(|letter| matches!(letter, Some('*' | '$')));
        if letters.contains(&Some('n')) {
            self.lose_track(Code::Substitution);
        }
        if format.value.has_unknown() || !letters.iter().all(is_text) {
            let numeric =
                values.iter().enumerate().filter(|(at, _)| is_unclear || !is_text(&letters[at % letters.len()]));
            numeric.for_each(|(_, value)| self.expect_number(&value.value, span, state));
        }
        let is_simple = pieces.iter().all(|piece| piece.starts_with('s'))
            && !is_unclear
            && !format.value.as_str().contains("%%")
            && values.len() <= 64;
        let Some(format) = format
            .value
            .exact()
            .filter(|format| is_simple && !format.contains("\\0") && !format.contains(['"', '\'', '?']))
            .and_then(toolgate_syntax::decode_escapes)
        else {
            return Stream::Unknown;
        };
        if format.matches('%').count() != pieces.len() || !self.spend(format.len() * values.len()) {
            return Stream::Unknown;
        }
        let mut text = String::new();
        let mut values = values.iter().peekable();
        loop {
            for (at, literal) in format.split("%s").enumerate() {
                text.extend([
                    if at == 0 { "" } else { values.next().map_or("", |value| value.value.as_str()) },
                    literal,
                ]);
            }
            if values.peek().is_none() || pieces.is_empty() {
                return Stream::Text(Choices::one(Value::with_holes(text)));
            }
        }
    }
}
