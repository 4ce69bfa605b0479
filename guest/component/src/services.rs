//! The `services` import, as the escalation's [`Services`].

use crate::bindings::{gate, services};
use toolgate_engine::Failure;
use toolgate_escalation::{HookCall, HookOutput, ModelCall, ModelReply, Outcome, Provider, Services, Tally};

pub struct HostServices;

impl Services for HostServices {
    fn run_hook(&self, call: &HookCall) -> Result<HookOutput, Failure> {
        let HookCall { argv, cwd, env, input, timeout_ms } = call.clone();
        let output = services::run_hook(&services::HookCall { argv, cwd, env, input, timeout_ms })?;
        Ok(HookOutput { exit_code: output.exit_code, stdout: output.stdout })
    }

    fn classify(&self, call: &ModelCall) -> Result<ModelReply, Failure> {
        let ModelCall { provider, url, headers, body } = call.clone();
        let provider = match provider {
            Provider::Anthropic => services::Provider::Anthropic,
            Provider::Openai => services::Provider::Openai,
        };
        let reply = services::classify(&services::ModelCall { provider, url, headers, body })?;
        Ok(ModelReply { status: reply.status, body: reply.body })
    }

    fn denials(&self, session: &str) -> Result<Tally, Failure> {
        Ok(services::denials(session)?.into())
    }
}

impl From<services::Tally> for Tally {
    fn from(services::Tally { in_a_row, total }: services::Tally) -> Self {
        Self { in_a_row, total }
    }
}

impl From<Tally> for services::Tally {
    fn from(Tally { in_a_row, total }: Tally) -> Self {
        Self { in_a_row, total }
    }
}

impl From<gate::Outcome> for Outcome {
    fn from(outcome: gate::Outcome) -> Self {
        match outcome {
            gate::Outcome::Allowed => Self::Allowed,
            gate::Outcome::Blocked => Self::Blocked,
        }
    }
}

impl From<Outcome> for gate::Outcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Allowed => Self::Allowed,
            Outcome::Blocked => Self::Blocked,
        }
    }
}
