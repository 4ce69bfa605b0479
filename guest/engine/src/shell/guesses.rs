//! Paths that a program may use, though no description says so. They meet the deny rules, and need no cover.

use super::Analyzer;
use super::state::Choices;
use crate::decision::{Code, Verdict};
use crate::part::{Access, Actor, Touch};
use crate::paths;
use toolgate_programs::{Reading, Role, Use};
use toolgate_value::{Arg, Value};

const MOST_GUESSES: usize = 512;

impl Analyzer<'_> {
    /// Notes the paths that arguments of unknown meaning, and strings in code, may name.
    pub(super) fn guess_paths(&mut self, reading: &Reading, args: &[Arg], stdin_code: Option<&Value>, cwd: &Choices) {
        if reading
            .uses_of(Role::Any)
            .any(|used| used.value.as_str().contains("/proc/") && used.value.as_str().ends_with("/environ"))
        {
            self.check(Code::ProcEnviron);
        }
        if [Verdict::Deny, Verdict::Ask].iter().all(|kind| self.engine.rules(*kind).paths().next().is_none()) {
            return;
        }
        let is_unclear = |used: &&Use| {
            used.role == Role::Any
                || (used.role == Role::Text
                    && used.operand
                    && reading.opaque.is_some_and(|at| at > 0)
                    && reading.does < toolgate_programs::Does::Query)
        };
        let unlisted = reading.options.iter().filter(|given| !given.listed).filter_map(|given| given.value.as_ref());
        let arguments = reading
            .uses
            .iter()
            .filter(is_unclear)
            .map(|used| &used.value)
            .chain(unlisted)
            .map(Value::as_str)
            .filter(|text| text.len() < 4096);
        // `-f.env` may be an option with its value.
        let mut bundles: Vec<usize> = reading
            .options
            .iter()
            .filter(|given| !given.listed && given.name.len() == 2)
            .map(|given| given.index)
            .collect();
        bundles.dedup();
        let attached = bundles
            .into_iter()
            .filter_map(|at| args[at].value.as_str().get(2..))
            .filter(|rest| rest.contains(['/', '.']));
        let in_arguments = arguments.chain(attached).flat_map(|text| {
            let inner = text
                .split(['=', ':', ',', '@', ' ', '<', '>'])
                .filter(move |piece| piece.len() < text.len() && piece.contains(['/', '.']) && !text.contains('\n'));
            [text].into_iter().chain(inner)
        });
        let code = reading.uses_of(Role::Code).map(|used| &used.value).chain(stdin_code);
        let strings = code.flat_map(|code| code.as_str().split(['"', '\'', '`']).skip(1));
        let in_code = strings.filter(|text| {
            text.len() < 256
                && text.contains(['/', '.'])
                && !text.contains(|c: char| c.is_whitespace() || "(){};,".contains(c))
        });
        let home = self.engine.places.home.as_ref().map_or("~", |home| &home.name);
        let mut guesses: Vec<String> = in_arguments
            .chain(in_code.take(MOST_GUESSES))
            .map(|path| path.strip_prefix("~/").map_or_else(|| path.to_owned(), |rest| paths::join(home, rest)))
            .collect();
        guesses.dedup();
        for path in guesses {
            self.touch(Touch { actor: Actor::Guess, ..Touch::new(Access::Read, Value::with_holes(path)) }, cwd);
        }
    }
}
