//! A tool call to judge.

use crate::decision::{Code, Decision};
use crate::mode::Mode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The largest request, in bytes.
pub const REQUEST_LIMIT: usize = 64 << 20;

/// The fields have the names of Claude Code's hook payload.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub tool_name: String,
    pub tool_input: Value,
    pub id: Option<Value>,
    pub cwd: Option<String>,
    pub permission_mode: Option<Mode>,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub transcript_path: Option<String>,
    pub scratchpad_dir: Option<String>,
    /// Nobody would see suggestions, as in a hook, so none are worked out.
    #[serde(skip)]
    pub skips_suggestions: bool,
}

impl Request {
    /// Reads one request. The error is the deny that answers it.
    pub fn parse(json: &[u8]) -> Result<Self, Box<Decision>> {
        if json.len() > REQUEST_LIMIT {
            return Err(Decision::deny(Code::Limit, "The request is larger than 64 MiB.").into());
        }
        let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
        let invalid = |cause: String| Decision::deny(Code::InvalidInput, format!("The request is not valid: {cause}."));
        if !json.trim_ascii_start().starts_with(b"{") {
            return Err(invalid("it is not a JSON object".into()).into());
        }
        serde_json::from_slice(json).map_err(|error| {
            #[derive(Deserialize)]
            struct Id {
                id: Option<Value>,
            }
            let id = serde_json::from_slice::<Id>(json).ok().and_then(|request| request.id);
            Decision { id, ..invalid(error.to_string()) }.into()
        })
    }

    /// A text field of the tool's input.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.tool_input.get(name)?.as_str()
    }
}
