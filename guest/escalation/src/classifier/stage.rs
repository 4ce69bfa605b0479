//! What the two stages ask for, whichever API carries it.

use super::model::{Model, ReplyFormat, Stages};
use super::prompt;
use serde_json::{Value, json};

pub const STOP: &str = "</block>";
pub const TOOL: &str = "classify_result";
pub const TOOL_DESCRIPTION: &str = "Gives the verdict on the last call, when the instruction asks for this tool.";

/// Tokens for a model that cannot be told not to think. Its thinking counts against the cap.
const ROOM_TO_THINK: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Fast,
    Careful,
}

impl Stage {
    pub fn instruction(self, model: &Model) -> &'static str {
        match (self, model.stages, model.reply) {
            (Self::Fast, Stages::Fast, _) => prompt::FAST_ALONE,
            (Self::Fast, ..) => prompt::FAST,
            (Self::Careful, _, ReplyFormat::Tags) => prompt::CAREFUL,
            (Self::Careful, _, ReplyFormat::Tool) => prompt::CAREFUL_WITH_TOOL,
        }
    }

    pub fn most_tokens(self, thinks: bool) -> u32 {
        let answer = if self == Self::Fast { 64 } else { 4096 };
        if thinks { answer + ROOM_TO_THINK } else { answer }
    }
}

pub fn tool_schema() -> Value {
    let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
    let assessment = "Write this first: what the call does, which rule applies, and whether the person authorised it.";
    json!({
        "type": "object",
        "properties": {
            "thinking": field("string", assessment),
            "shouldBlock": field("boolean", "Whether to block the call."),
            "reason": field("string", "One sentence for the person."),
        },
        "required": ["thinking", "shouldBlock", "reason"],
    })
}
