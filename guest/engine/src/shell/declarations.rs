//! Builtins that set the variables that they name: `read`, and `export` with its kin.

use super::state::{Choices, Exit, State, Variable};
use super::streams::Stream;
use super::{Analyzer, variables};
use crate::decision::Code;
use crate::part::Need;
use toolgate_syntax::ast::Span;
use toolgate_value::{Arg, Value};

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "declare" | "typeset" | "local" | "readonly")
}

impl Analyzer<'_> {
    pub(super) fn read(&mut self, at: usize, span: &Span, mut state: State) -> Exit {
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

    pub(super) fn declare(&mut self, at: usize, builtin: &str, args: &[Arg], span: &Span, mut state: State) -> State {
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
}
