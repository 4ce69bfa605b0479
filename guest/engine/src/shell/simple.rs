//! A simple command: its assignments, words and redirections, and then what its name calls.

use super::state::{Choices, Exit, State, Variable};
use super::streams::Stream;
use super::{Analyzer, variables};
use crate::decision::Code;
use crate::part::{Access, Effect, Need, Part, program_name, system_name};
use toolgate_syntax::ast::{Assignment, Command, Expansion, Kind, Piece, RedirectKind, Span, Word};
use toolgate_value::{Arg, Value};

/// One way in which a command may be called.
#[derive(Clone)]
pub(super) struct Invocation<'s> {
    pub span: &'s Span,
    pub args: Vec<Arg>,
    /// The variables that are set for it alone.
    pub environment: Vec<(String, Choices)>,
    /// The shell looks the name up itself, so a builtin changes the shell.
    pub in_shell: bool,
}

impl Invocation<'_> {
    /// The same call, with other arguments.
    pub fn with_args(&self, args: Vec<Arg>) -> Self {
        Self { span: self.span, args, environment: self.environment.clone(), in_shell: self.in_shell }
    }
}

impl Analyzer<'_> {
    pub(super) fn follow_simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[Word],
        mut state: State,
    ) -> Exit {
        let (span, stdin, first_part) = (&command.span, self.context.stdin.clone(), self.parts.len());
        let is_declaration = words
            .first()
            .and_then(Word::bare)
            .is_some_and(|name| super::declarations::is_declaration(name) && state.function(name).is_none());
        let lists = self.expand_arguments(words, is_declaration, &mut state);
        self.check_name(words.first(), &lists);
        let inner_parts = first_part..self.parts.len();
        let before = state.clone();

        let mut inside = state.clone();
        let mut environment = Vec::new();
        for assignment in assignments {
            let unexpanded = inside.clone();
            let variable = self.assigned(assignment, span, &mut inside);
            // Expanding the value may itself assign, as `${x:=a}` does.
            if !words.is_empty() && inside != unexpanded {
                state = state.or(inside.clone());
            }
            environment.push((assignment.name.clone(), variable.values.clone()));
            if lists.iter().any(Vec::is_empty) {
                self.assign(&assignment.name, variable, span, &mut inside);
            } else {
                inside.set(&assignment.name, variable);
            }
        }
        // With no command, the assignments come first. Otherwise the redirections do not see them.
        if words.is_empty() {
            state = inside.clone();
        }
        let redirected = self.redirect(&command.redirects, &mut state);
        let hazards = std::mem::take(&mut self.hazards);

        let (earlier, mut outputs, mut exits) = (self.printed.take(), Vec::new(), Vec::new());
        for args in lists {
            self.hazards = hazards.clone();
            let first_own = self.parts.len();
            exits.push(if args.is_empty() {
                // `$(<file)` prints the file, and so does a lone `<file` in zsh.
                self.printed = (!command.redirects.is_empty()).then_some(Stream::Unknown);
                if !command.redirects.is_empty() && self.context.stdin.has_secret() {
                    self.check(Code::DangerousVariable);
                }
                self.flush(span);
                Exit::either(if words.is_empty() { state.clone() } else { state.clone().or(inside.clone()) })
            } else {
                let invocation = Invocation { span, args, environment: environment.clone(), in_shell: true };
                self.call_by_name(invocation, state.clone())
            });
            if let Some(own) = self.parts.get(first_own) {
                let is_commit = own.reading.name == "git commit";
                let is_obfuscated = self.parts[first_own..].iter().any(|part| part.need > Need::Nothing)
                    && words
                        .iter()
                        .filter(|word| word.bare().is_none())
                        .take(256)
                        .any(|word| self.is_obfuscated_option(word, own));
                self.parts[first_own].checks.extend(is_obfuscated.then_some(Code::ObfuscatedFlag));
                self.parts[inner_parts.clone()]
                    .iter_mut()
                    .filter(|_| is_commit)
                    .for_each(|part| part.disguise = Some(Code::CommitSubstitution));
            }
            outputs.push(self.printed.take());
        }
        self.printed = earlier;
        let output = outputs.into_iter().reduce(|a, b| match (a, b) {
            (Some(Stream::Text(a)), Some(Stream::Text(b))) => Some(Stream::Text(a.or(&b))),
            (a, b) if a == b => a,
            (a, b) => a.zip(b).map(|(a, b)| a.then(b)).or(Some(Stream::Unknown)),
        });
        if let Some(Some(Stream::Text(texts))) = &output {
            let files = hazards
                .effects
                .iter()
                .filter_map(|effect| if let Effect::Touch(touch) = effect { Some(touch) } else { None });
            for (file, text) in
                files.filter(|touch| touch.access == Access::Write).take(4).zip(texts.only().into_iter().cycle())
            {
                self.written.insert(crate::paths::normalize(file.path.as_str()), text.clone());
            }
        }
        self.with_output(&redirected, |analyzer| {
            output.flatten().into_iter().for_each(|output| analyzer.print(output))
        });
        self.context.stdin = stdin;
        let exit = exits.into_iter().reduce(Exit::or).unwrap_or_else(|| Exit::either(state));
        if redirected.may_fail { Exit { failed: exit.failed.or(before), ..exit } } else { exit }
    }

    /// The checks on how a command's name is written.
    fn check_name(&mut self, word: Option<&Word>, lists: &[Vec<Arg>]) {
        let Some(word) = word else { return };
        let source = &self.context.script.text[word.span.clone()];
        let (has_escaped_blank, has_braces) = (
            source.contains("\\ ") || source.contains("\\\t"),
            source.starts_with('{') || (source.contains('{') && !source.contains('$') && source.contains(',')),
        );
        let is_heredoc = |piece: &Piece| {
            let Piece::Expansion { expansion, .. } = piece else { return false };
            let Expansion::Command(list) = &**expansion else { return false };
            let mut commands = list
                .iter()
                .flat_map(|chain| &chain.first.commands)
                .filter(|command| matches!(command.kind, Kind::Simple { .. }));
            commands.any(|command| {
                command.redirects.iter().any(|redirect| matches!(redirect.kind, RedirectKind::Heredoc(_)))
            })
        };
        if has_escaped_blank {
            self.check(Code::EscapedWhitespace);
        }
        if word.pieces.iter().any(is_heredoc) {
            self.check(Code::HeredocSubstitution);
        }
        if has_braces {
            self.check(Code::BraceExpansion);
        }
        let names = || lists.iter().filter_map(|args| args.first()).map(|name| name.value.as_str());
        // zsh needs no space after the `{` of a group.
        if names().any(|name| name.starts_with('{')) {
            self.lose_track(Code::BraceExpansion);
        } else if names().any(|name| {
            name.split_once('=').is_some_and(|(number, _)| number.trim_end_matches('+').parse::<u32>().is_ok())
        }) {
            // To zsh, `1=a` sets `$1`.
            self.lose_track(Code::Substitution);
        } else if names().any(|name| name.len() > 1 && name.starts_with('-')) {
            self.check(Code::Incomplete);
        }
    }

    /// Whether `word` is an option of `part` whose name is put together from quotes or escapes.
    fn is_obfuscated_option(&self, word: &Word, part: &Part) -> bool {
        let source = &self.context.script.text[word.span.clone()];
        let name = source.split('=').next().unwrap_or_default();
        let is_assembled = name.contains(['\'', '"', '\\'])
            && (word.pieces.len() > 1 || name.starts_with('$') || name.matches(['\'', '"']).count() > 2);
        let Some(text) = is_assembled
            .then(|| word.literal())
            .flatten()
            .filter(|text| text.starts_with('-') && !text.contains(char::is_whitespace))
        else {
            return false;
        };
        let mut options = part
            .reading
            .options
            .iter()
            .filter(|given| part.args.get(given.index).is_some_and(|arg| arg.value.as_str() == text));
        let begins_plainly = name.starts_with('-')
            && !name.starts_with("--")
            && name[1..].starts_with(|c: char| c.is_ascii_alphabetic());
        part.reading.name == "find"
            || options.next_back().is_some_and(|given| !begins_plainly || (given.listed && given.value.is_none()))
    }

    /// Calls the function of that name, if there may be one, and otherwise the builtin or the program.
    fn call_by_name(&mut self, invocation: Invocation, state: State) -> Exit {
        let Some(bodies) = state.function(invocation.args[0].value.as_str()).map(<[_]>::to_vec) else {
            return self.invoke(invocation, state);
        };
        let hazards = self.hazards.clone();
        let exits = bodies.iter().map(|body| {
            self.hazards = hazards.clone();
            let Some(function) = body else { return self.invoke(invocation.clone(), state.clone()) };
            let exit = self.with_environment(&invocation, state.clone(), |analyzer, state| {
                analyzer.call_function(function, invocation.args[1..].to_vec(), state)
            });
            let variables = self.check_environment(&invocation, &state);
            if !variables.is_empty() {
                self.check(Code::DangerousVariable);
            }
            self.flush(invocation.span);
            exit
        });
        let exits: Vec<Exit> = exits.collect();
        exits.into_iter().reduce(Exit::or).unwrap_or_else(|| Exit::either(state))
    }

    /// Runs `follow` with the invocation's variables set. In some shells they outlast it.
    pub(super) fn with_environment(
        &mut self,
        invocation: &Invocation,
        mut state: State,
        follow: impl FnOnce(&mut Self, State) -> Exit,
    ) -> Exit {
        let outside: Vec<_> = invocation
            .environment
            .iter()
            .map(|(name, _)| (name, state.get(name).cloned(), self.variable(name, &state)))
            .collect();
        for (name, values) in &invocation.environment {
            state.set(name, Variable::scalar(values.clone()));
        }
        let exit = follow(self, state);
        exit.map(|mut state| {
            for (name, kept, old) in &outside {
                match (name.as_str(), kept) {
                    ("IFS", None) if invocation.args[0].value.as_str() == "read" => state.forget(name),
                    _ => state.set(name, old.or(&self.variable(name, &state))),
                }
            }
            state
        })
    }

    /// Fires the checks on the invocation's variables, and gives those that a rule must spell.
    pub(super) fn check_environment(&mut self, invocation: &Invocation, state: &State) -> Vec<Value> {
        let mut variables = Vec::new();
        for (name, values) in &invocation.environment {
            if name == "IFS" && invocation.args[0].value.as_str() == "read" {
                continue;
            }
            self.check_variable(name, values, invocation.span, state);
            if !values.iter().all(|value| variables::is_harmless(name, value)) {
                variables
                    .push(Value::with_holes(format!("{name}={}", values.only().unwrap_or(&Value::unknown()).as_str())));
            }
        }
        variables
    }

    /// Adds the part for a builtin or a program, and follows what it does.
    pub(super) fn invoke(&mut self, mut invocation: Invocation, state: State) -> Exit {
        // Behind a wrapper, the arguments are held once more.
        let overhead = if self.context.outer.is_some() { 160 } else { 16 };
        if !self.spend(invocation.args.iter().map(|arg| arg.value.as_str().len() + overhead).sum()) {
            return Exit::either(state);
        }
        let name = invocation.args[0].value.clone();
        let program = program_name(name.as_str(), &self.engine.catalog);
        let plain_name = system_name(name.as_str());
        // `./git` may be anything, and where case is ignored, so may `GIT`.
        let is_foreign = name.exact().is_none()
            || plain_name.contains(|c: char| c == '/' || c.is_ascii_uppercase())
            || plain_name.ends_with(".exe");
        self.respell(&program, &mut invocation.args, &state);
        let reading = self.engine.catalog.read(&program, &invocation.args);
        let at = self.push_part(invocation.span, Part { args: invocation.args.clone(), reading, ..Part::default() });
        self.parts[at].variables = self.check_environment(&invocation, &state);
        self.hazards.unfollowed |= toolgate_value::hole::first(&program).is_some() || invocation.args[0].may_spill();

        let builtin = (invocation.in_shell && !is_foreign && plain_name == name.as_str())
            .then(|| self.run_builtin(at, &invocation, &state))
            .flatten();
        let exit = builtin.unwrap_or_else(|| {
            self.run_program(at, &invocation, &state);
            Exit::either(state)
        });
        self.settle(at);
        let part = &mut self.parts[at];
        if is_foreign {
            part.require(Need::Rule);
        }
        if part.unfollowed && part.checks.is_empty() {
            part.require(Need::ExactRule);
        }
        if part.need >= Need::Rule {
            (self.disturbed.created, self.disturbed.removed) =
                (true, self.disturbed.removed || part.need > Need::Rule || !part.reading.name.starts_with("git "));
        }
        exit
    }
}
