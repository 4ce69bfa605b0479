//! Lists, pipelines, branches and loops.

use super::Analyzer;
use super::state::{ARGUMENTS, Choices, Exit, Function, State, Variable};
use crate::decision::Code;
use toolgate_syntax::ast::{Arm, Chain, Command, Join, Kind, List, Pipeline, Span, Word};
use toolgate_value::{Arg, Value};

/// A loop over at most this many words is followed once for each.
const MOST_UNROLLED: usize = 200;

/// A loop or a function call that is under way.
#[derive(Default)]
pub(super) struct Frame {
    pub function: Option<Function>,
    /// The states in which `break`, `continue` or `return` left it.
    pub escaped: Option<State>,
    /// Variables that it made local, with their values outside.
    pub shadowed: Vec<(String, Variable)>,
}

impl Analyzer<'_> {
    pub(super) fn follow_list(&mut self, list: &List, state: State) -> Exit {
        // Only a lone command is sure to get all of the input.
        let stdin = self.context.stdin.clone();
        if list.len() > 1 || list.first().is_some_and(|chain| !chain.rest.is_empty()) {
            self.context.stdin = stdin.shared();
        }
        let exit = list.iter().fold(Exit::either(state), |exit, chain| self.follow_chain(chain, exit.merged()));
        self.context.stdin = stdin;
        exit
    }

    fn follow_chain(&mut self, chain: &Chain, state: State) -> Exit {
        let before = chain.background.then(|| state.clone());
        let frames = if chain.background { std::mem::take(&mut self.frames) } else { Vec::new() };
        let mut exit = self.follow_pipeline(&chain.first, state);
        for (join, pipeline) in &chain.rest {
            exit = match join {
                Join::And => {
                    let next = self.follow_pipeline(pipeline, exit.ok);
                    Exit { ok: next.ok, failed: next.failed.or(exit.failed) }
                }
                Join::Or => {
                    let next = self.follow_pipeline(pipeline, exit.failed);
                    Exit { ok: next.ok.or(exit.ok), failed: next.failed }
                }
            };
        }
        let Some(before) = before else { return exit };
        self.frames = frames;
        // zsh puts only the last pipeline in the background.
        Exit::either(if chain.rest.is_empty() { before } else { before.or(exit.merged()) })
    }

    fn follow_pipeline(&mut self, pipeline: &Pipeline, state: State) -> Exit {
        let exit = match pipeline.commands.as_slice() {
            [] => Exit::either(state),
            [only] => self.follow_command(only, state),
            [stages @ .., last] => {
                let (stdin, pipe) = (self.context.stdin.clone(), self.context.pipe);
                self.pipelines += 1;
                let id = self.pipelines;
                for (at, stage) in stages.iter().enumerate() {
                    self.context.pipe = Some((id, at));
                    self.context.stdin = self.capture(
                        |analyzer| analyzer.follow_command(stage, state.clone()),
                        matches!(stage.kind, Kind::Simple { .. }),
                    );
                }
                self.context.pipe = Some((id, stages.len()));
                // zsh runs the last stage in the shell itself, and bash does not.
                let after = self.follow_command(last, state.clone()).merged();
                (self.context.stdin, self.context.pipe) = (stdin, pipe);
                Exit::either(state.or(after))
            }
        };
        if pipeline.negated { Exit { ok: exit.failed, failed: exit.ok } } else { exit }
    }

    pub(super) fn follow_command(&mut self, command: &Command, mut state: State) -> Exit {
        if !self.spend(32) {
            return Exit::either(state);
        }
        let exit = if let Kind::Simple { assignments, words } = &command.kind {
            self.follow_simple(command, assignments, words, state)
        } else {
            self.nested(|analyzer| {
                let redirected = analyzer.redirect(&command.redirects, &mut state);
                analyzer.flush(&command.span);
                let before = state.clone();
                let exit = analyzer.with_output(&redirected, |analyzer| analyzer.follow_compound(command, state));
                if redirected.may_fail { Exit { failed: exit.failed.or(before), ..exit } } else { exit }
            })
        };
        if !self.deferred.functions.is_empty() || !self.deferred.traps.is_empty() {
            let mut now = exit.clone().merged();
            now.is_dead = false;
            self.deferred.history = Some(self.deferred.history.take().into_iter().fold(now, State::or));
        }
        exit
    }

    fn follow_compound(&mut self, command: &Command, mut state: State) -> Exit {
        let span = &command.span;
        if !matches!(command.kind, Kind::Group(_) | Kind::Subshell(_) | Kind::While { .. }) {
            self.context.stdin = self.context.stdin.shared();
        }
        match &command.kind {
            Kind::Simple { .. } => Exit::either(state),
            Kind::Group(list) => self.follow_list(list, state),
            Kind::Subshell(list) => {
                self.follow_list(list, state.clone());
                Exit::either(state)
            }
            Kind::Coprocess(inner) => {
                self.lose_track(Code::Substitution);
                self.flush(span);
                self.follow_command(inner, state.clone());
                Exit::either(state)
            }
            Kind::If { branches, otherwise } => {
                let mut exits = Vec::new();
                for (condition, body) in branches {
                    let tested = self.follow_list(condition, state);
                    exits.push(self.follow_list(body, tested.ok));
                    state = tested.failed;
                }
                exits.into_iter().fold(self.follow_list(otherwise, state), Exit::or)
            }
            Kind::While { until, condition, body } => {
                let lines = self.context.stdin.lines();
                self.follow_loop(state, |analyzer, state| {
                    analyzer.context.stdin = lines.clone();
                    let tested = analyzer.follow_condition(condition, state);
                    analyzer.escape(&tested.clone().merged(), false);
                    analyzer.context.stdin = lines.shared();
                    analyzer.follow_list(body, if *until { tested.failed } else { tested.ok }).merged()
                })
            }
            Kind::For { name, items, body, select } => {
                self.follow_for(name, items.as_deref(), body, *select, span, state)
            }
            Kind::Count { header, body } => {
                let header = self.expand_text(header, &mut state);
                self.evaluate(&header, span, &mut state);
                self.flush(span);
                let repeated = header
                    .map(|header| Value::with_holes(header.as_str().split_once(';').map_or("", |(_, rest)| rest)));
                self.follow_loop(state, |analyzer, state| {
                    let mut state = analyzer.follow_list(body, state).merged();
                    state = analyzer.with_escapes(state);
                    analyzer.evaluate(&repeated, span, &mut state);
                    analyzer.flush(span);
                    state
                })
            }
            Kind::Case { subject, arms } => self.follow_case(subject, arms, span, state),
            Kind::Test(tests) => {
                tests.iter().for_each(|test| self.follow_test(test, span, &mut state));
                self.flush(span);
                Exit::either(state)
            }
            Kind::Arithmetic(expression) => {
                let text = self.expand_text(expression, &mut state);
                self.evaluate(&text, span, &mut state);
                self.flush(span);
                Exit::either(state)
            }
            Kind::Function { name, body } => {
                let function = Function { body: body.clone(), script: self.context.script.clone() };
                let name = name.bare().filter(|name| !is_hook(name) && !name.contains(['*', '?', '[', '{']));
                if !name.is_some_and(|name| state.define(name, Some(function.clone()))) {
                    self.lose_track(Code::Substitution);
                    self.flush(span);
                }
                if self.spend(16 * self.deferred.functions.len())
                    && !self.deferred.functions.iter().any(|(other, _)| *other == function)
                {
                    self.deferred.functions.push((function, self.context.clone()));
                }
                Exit::either(state)
            }
        }
    }

    /// In `while read x && ...` or `while read x || ...`, the `read` takes whole lines.
    fn follow_condition(&mut self, condition: &List, state: State) -> Exit {
        let [chain] = condition.as_slice() else { return self.follow_list(condition, state) };
        self.follow_chain(chain, state)
    }

    fn follow_case(&mut self, subject: &Word, arms: &[Arm], span: &Span, mut state: State) -> Exit {
        self.expand_text(subject, &mut state);
        let mut exits = Vec::new();
        for arm in arms {
            arm.patterns.iter().for_each(|pattern| drop(self.expand_text(pattern, &mut state)));
            self.flush(span);
            let exit = self.follow_list(&arm.body, state.clone());
            if arm.falls_through {
                state = state.or(exit.clone().merged());
            }
            exits.push(exit);
        }
        self.flush(span);
        let has_default = arms.iter().any(|arm| arm.patterns.iter().any(|pattern| pattern.bare() == Some("*")));
        exits.into_iter().fold(Exit::either(if has_default { state.dead() } else { state }), Exit::or)
    }

    fn follow_for(
        &mut self,
        name: &str,
        items: Option<&[Word]>,
        body: &List,
        select: bool,
        span: &Span,
        mut state: State,
    ) -> Exit {
        let lists = match items {
            Some(words) => self.expand_words(words, &mut state),
            None => vec![self.elements(ARGUMENTS, &state)],
        };
        let is_counted = !select
            && matches!(lists.as_slice(), [items] if items.len() <= MOST_UNROLLED && items.iter().all(|item| !item.many));
        let mut items: Vec<Arg> = lists.into_iter().flatten().collect();
        items.extend(select.then(|| Arg::one(Value::default())));
        let mut values: Vec<Value> = items.iter().flat_map(|item| self.item_values(item, &state)).collect();
        let turn = |analyzer: &mut Self, values: Choices, mut state: State| {
            analyzer.assign(name, Variable::scalar(values), span, &mut state);
            analyzer.flush(span);
            analyzer.follow_list(body, state).merged()
        };
        if is_counted && !values.is_empty() {
            self.frames.push(Frame::default());
            for value in values {
                state = turn(self, Choices::one(value), state);
                state = self.with_escapes(state);
            }
            self.frames.pop();
            return Exit::either(state);
        }
        values.sort_unstable();
        values.dedup();
        if values.is_empty() || values.len() > MOST_UNROLLED {
            values = Choices::of(values).widened().iter().cloned().collect();
        }
        // Each turn has one value, so that `cp $f $f.bak` pairs each file with its own backup.
        self.follow_loop(state, |analyzer, state| {
            let turns: Vec<State> =
                values.iter().map(|value| turn(analyzer, Choices::one(value.clone()), state.clone())).collect();
            turns.into_iter().fold(state, State::or)
        })
    }

    /// Follows `turn` until another turn could add nothing. Only the last pass keeps its parts.
    fn follow_loop(&mut self, mut state: State, mut turn: impl FnMut(&mut Self, State) -> State) -> Exit {
        let (first_part, traps) = (self.parts.len(), self.deferred.traps.len());
        self.frames.push(Frame::default());
        for pass in 0.. {
            let (disturbed, aliases) = (self.disturbed, self.aliases.len());
            self.parts.truncate(first_part);
            self.aliases.reveal_from(first_part);
            self.deferred.traps.truncate(traps);
            let after = turn(self, state.clone());
            let after = self.with_escapes(after);
            let is_settled =
                state.covers(&after) && disturbed == self.disturbed && (aliases == self.aliases.len() || pass > 4);
            let mut next = state.clone().or(after);
            if pass > 1 {
                next.widen(&state);
            }
            state = next;
            if is_settled || !self.spend(4096) {
                break;
            }
        }
        self.frames.pop();
        // What a loop prints, it may print many times.
        self.printed = self.printed.take().map(|printed| printed.clone().then(printed));
        Exit::either(state)
    }

    /// `state`, or any in which the innermost loop was left early.
    fn with_escapes(&self, state: State) -> State {
        self.frames.last().and_then(|frame| frame.escaped.clone()).into_iter().fold(state, State::or)
    }

    /// Records that a run may leave the innermost loop here or, with `far`, any loop or function around it.
    pub(super) fn escape(&mut self, state: &State, far: bool) {
        for frame in self.frames.iter_mut().rev().take(if far { usize::MAX } else { 1 }) {
            frame.escaped = Some(frame.escaped.take().into_iter().fold(state.clone(), State::or));
        }
    }
}

/// Whether a shell calls a function of this name by itself.
fn is_hook(name: &str) -> bool {
    ["TRAP", "command_not_found_handle", "chpwd", "zsh", "precmd", "preexec", "periodic"]
        .iter()
        .any(|start| name.starts_with(start))
}
