//! Counts what became of a call, for auto mode's limits on denials.

use toolgate_wasmtime::{Gate, Outcome};

/// The decision stands whether or not it is counted, so a failure is only reported.
pub fn record(gate: &mut Gate, session: &str, outcome: Option<Outcome>) {
    if let Some(Err(error)) = outcome.map(|outcome| gate.record(session, outcome)) {
        crate::complain(&anyhow::Error::new(error).context("the outcome was not recorded"));
    }
}
