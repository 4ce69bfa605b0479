//! The `harness` export.

use crate::Component;
use crate::bindings::harness::{Answer, Guest};
use crate::services::HostServices;
use crate::state::State;
use crate::tools::log_entry;
use toolgate_harness::{Context, Harness};

impl Guest for Component {
    fn hook(name: String, event: Vec<u8>) -> Result<Answer, String> {
        let (harness, state) = (Harness::parse(&name)?, State::current()?);
        let engine = &|root: &_| state.hook_engine(root);
        let context = Context { config: &state.config, disk: state.disk(), services: &HostServices, engine };
        Ok(lower(toolgate_harness::answer(harness, &event, &context)))
    }

    fn hook_failed(name: String, event: Vec<u8>, cause: String) -> Result<Answer, String> {
        let mode = State::current().ok().and_then(|state| state.config.mode);
        Ok(lower(toolgate_harness::answer_failure(Harness::parse(&name)?, &event, &cause, mode)))
    }
}

fn lower(answer: toolgate_harness::Answer) -> Answer {
    let log = answer.judged.and_then(|judged| log_entry(&judged.engine, &judged.request, &judged.decision));
    Answer { log, stdout: answer.stdout, session: answer.session, outcome: answer.outcome.map(Into::into) }
}
