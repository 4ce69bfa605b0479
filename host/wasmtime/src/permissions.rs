//! The terms that settings are written in: modes, sources and lists of rules.

use crate::Error;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// How much runs without a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// Reads in the working directories.
    #[serde(alias = "manual")]
    Default,
    /// Edits in the working directories too.
    AcceptEdits,
    /// Nothing may change but the plan.
    Plan,
    /// All that no deny rule, ask rule or safety check stops.
    BypassPermissions,
    /// As `Default`, with each ask turned into a deny.
    DontAsk,
    /// As `AcceptEdits`, and a classifier judges the rest.
    Auto,
}

impl std::str::FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::deserialize(json!(name)).map_err(|error| Error::Invalid(error.to_string()))
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Where settings come from. Rules from all sources are pooled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// An administrator's managed settings.
    Policy,
    /// Settings given at start.
    Flag,
    /// The user's own.
    User,
    /// The repository's shared file.
    Project,
    /// The repository's personal file.
    Local,
    /// Rules given at start.
    Cli,
    /// The running command's or skill's `allowed-tools`.
    Command,
    /// What the person approved for this session.
    Session,
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Rules such as `Bash(npm test:*)`, by what they do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rules {
    /// What may run.
    pub allow: Vec<String>,
    /// What always needs a person.
    pub ask: Vec<String>,
    /// What never runs.
    pub deny: Vec<String>,
}
