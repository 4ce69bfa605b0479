//! Hook events of coding agents, answered in their own protocols.

use crate::bindings::harness::Answer;
use crate::{Error, Gate};
use std::time::Instant;

impl Gate {
    /// Answers one event of `claude`, `codex`, `gemini`, `cursor`, `copilot` or `opencode`. On an
    /// error, give the harness [`hook_failed`](Self::hook_failed).
    pub fn hook(&mut self, harness: &str, event: &[u8]) -> Result<Answer, Error> {
        let answer = self.call_on(event, Instant::now(), |guest, store| {
            guest.toolgate_engine_harness().call_hook(store, harness, event)
        });
        // The event may have named a project whose files are not among those that are watched.
        if self.config().watch {
            self.reload();
        }
        answer?.map_err(Error::Invalid)
    }

    /// The answer to an event that could not be judged. It never lets the call through unasked.
    pub fn hook_failed(&self, harness: &str, event: &[u8], cause: &str) -> Result<Answer, Error> {
        let answer = self.call_after_fault(event, |guest, store, event| {
            guest.toolgate_engine_harness().call_hook_failed(store, harness, event, cause)
        });
        answer?.map_err(Error::Invalid)
    }
}
