//! Code that runs away from where it is written: functions and traps.

use super::flow::Frame;
use super::state::{ARGUMENTS, Exit, Function, State, Variable};
use super::streams::Stream;
use super::{Analyzer, Context};
use crate::decision::Code;
use toolgate_syntax::ast::Span;
use toolgate_value::{Arg, Value};

/// Code that runs at a time that is not known: traps, and functions that the call never calls.
#[derive(Default)]
pub(super) struct Deferred {
    pub functions: Vec<(Function, Context)>,
    pub traps: Vec<Trap>,
    /// Stands for every state since the first was set.
    pub history: Option<State>,
}

pub(super) struct Trap {
    pub text: Value,
    pub span: Span,
    pub context: Context,
    /// The script goes on afterwards.
    pub returns: bool,
}

impl Analyzer<'_> {
    pub(super) fn call_function(&mut self, function: &Function, args: Vec<Arg>, mut state: State) -> Exit {
        if self.frames.iter().any(|frame| frame.function.as_ref() == Some(function)) {
            self.lose_track(Code::Substitution);
            return Exit::either(state);
        }
        self.deferred.functions.retain(|(other, _)| other != function);
        let outside = Variable::array(self.elements(ARGUMENTS, &state));
        state.set(ARGUMENTS, Variable::array(args));
        self.frames.push(Frame { function: Some(function.clone()), ..Frame::default() });
        let exit = self.nested(|analyzer| {
            analyzer.context.script = function.script.clone();
            analyzer.follow_command(&function.body, state)
        });
        let frame = self.frames.pop().unwrap_or_default();
        let exit = frame.escaped.into_iter().map(Exit::either).fold(exit, Exit::or);
        exit.map(|mut state| {
            state.set(ARGUMENTS, outside.clone());
            // The `local` may not have been reached, so the inner value may last too.
            for (name, outer) in &frame.shadowed {
                state.set(name, outer.or(&self.variable(name, &state)));
            }
            state
        })
    }

    pub(super) fn follow_deferred(&mut self) {
        while let Some(state) = self.deferred.history.clone().filter(|_| self.spend(0)) {
            let Some(Trap { text, span, context, returns }) = self.deferred.traps.pop() else {
                let Some((function, context)) = self.deferred.functions.pop() else { return };
                self.context = Context { stdin: Stream::Unknown, ..context };
                self.call_function(&function, vec![Arg::anything()], state);
                continue;
            };
            self.context = Context { stdin: Stream::Unknown, ..context };
            let after = self.follow_text(&text, &span, state.clone(), Code::Substitution).merged();
            if returns && !after.is_dead && after != state {
                self.lose_track(Code::Substitution);
            }
            self.flush(&span);
        }
    }
}
