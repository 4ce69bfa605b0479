use crate::Mode;
use serde::Serialize;
use serde_json::{Value, json};

/// One tool call, with the field names of Claude Code's hook payload.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Request {
    /// Such as `Bash`, `Read` or `mcp__github__get_issue`.
    pub tool_name: String,
    /// The tool's arguments.
    pub tool_input: Value,
    /// Returned in the decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// Where the call runs. Default: the gate's working directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Default: the gate's mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_mode: Option<Mode>,
    /// The session whose denials are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The transcript that the classifier reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript_path: Option<String>,
    /// A folder of the harness's that the agent may edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratchpad_dir: Option<String>,
}

impl Request {
    /// A call of any tool.
    pub fn new(tool_name: impl Into<String>, tool_input: Value) -> Self {
        Self { tool_name: tool_name.into(), tool_input, ..Self::default() }
    }

    /// A shell command.
    pub fn bash(command: &str) -> Self {
        Self::new("Bash", json!({"command": command}))
    }

    /// The request as [`Gate::decide`](crate::Gate::decide) takes it.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("strings and JSON values always serialize")
    }
}
