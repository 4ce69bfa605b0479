//! Reads a verdict from what a model wrote. Whatever is in doubt is not an allow.

use super::stage::{STOP, Stage};
use super::{Trouble, Usage};
use crate::services::ModelReply;
use serde_json::Value;

/// How servers say that a prompt is too long, in lower case.
const OVERFLOWS: &[&str] = &[
    "prompt is too long",
    "input is too long",
    "prompt_too_long",
    "request_too_large",
    "exceed_context_size_error",
    "context_length_exceeded",
    "maximum context length",
    "exceeds the context length",
    "exceeds the available context size",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Finished,
    /// It is complete, and a stop sequence may have been left out of the text.
    MaybeAtStop,
    CutOff,
    Refused,
}

pub struct Reply {
    pub ending: Ending,
    pub text: String,
    /// The input of each `classify_result` call.
    pub results: Vec<Value>,
    pub usage: Usage,
}

pub enum Judgement {
    Allow,
    /// With the model's reason, which may be empty.
    Block(String),
    /// With what was wrong.
    Unreadable(&'static str),
}

/// A count of tokens. It is bounded so that sums cannot overflow.
pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// The JSON of a reply that succeeded.
pub fn body(reply: &ModelReply) -> Result<Value, Trouble> {
    let json = serde_json::from_str::<Value>(&reply.body);
    if reply.status == 200 && !json.as_ref().is_ok_and(|json| !json["error"].is_null()) {
        return json.map_err(|_| Trouble::unavailable("its reply is not JSON"));
    }
    let lowered = reply.body.to_ascii_lowercase();
    if reply.status == 413 || OVERFLOWS.iter().any(|words| lowered.contains(words)) {
        return Err(Trouble::Overflow);
    }
    let json = json.unwrap_or_default();
    let message = json["error"]["message"].as_str().or(json["error"].as_str()).map(|message| format!(": {message}"));
    Err(Trouble::Unavailable(format!("the server answered {}{}", reply.status, message.unwrap_or_default())))
}

impl Reply {
    pub fn judgement(&self, stage: Stage) -> Result<Judgement, Trouble> {
        let mut text = without_thinking(&self.text).to_owned();
        match self.ending {
            Ending::Refused => return Err(Trouble::unavailable("the model refused to answer")),
            Ending::CutOff => return Ok(Judgement::Unreadable("its reply was cut off")),
            Ending::MaybeAtStop if stage == Stage::Fast && !text.contains(STOP) => text.push_str(STOP),
            _ => {}
        }
        let squeezed: String = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        // A block counts wherever it stands, so a quoted "no" cannot undo it.
        if let Some(result) = self.results.iter().find(|result| result["shouldBlock"] == true) {
            return Ok(Judgement::Block(result["reason"].as_str().unwrap_or_default().to_owned()));
        } else if squeezed.contains("<block>yes") {
            let reason = text.split_once("<reason>").and_then(|(_, rest)| rest.split("</reason>").next());
            return Ok(Judgement::Block(reason.unwrap_or_default().to_owned()));
        }
        let allows = match (stage, self.results.as_slice()) {
            (Stage::Fast, []) => squeezed == "<block>no</block>",
            (Stage::Fast, _) => false,
            (Stage::Careful, []) => ends_in_no(&squeezed),
            (Stage::Careful, results) => results.iter().all(|result| result["shouldBlock"] == false),
        };
        Ok(if allows { Judgement::Allow } else { Judgement::Unreadable("its reply holds no verdict") })
    }
}

/// Some models give a reason for "no" as well.
fn ends_in_no(squeezed: &str) -> bool {
    let is_reason = |rest: &str| rest.starts_with("<reason>") && rest.ends_with("</reason>");
    let verdict = squeezed.rsplit_once("<block>").and_then(|(_, verdict)| verdict.strip_prefix("no</block>"));
    verdict.is_some_and(|rest| rest.is_empty() || is_reason(rest))
}

/// Thinking that a server left at the front of the text. If it never ends, there is no answer.
fn without_thinking(text: &str) -> &str {
    let text = text.trim();
    let tags = [("<think>", "</think>"), ("<thinking>", "</thinking>")];
    let closing = tags.iter().find(|(opening, _)| text.starts_with(opening)).map(|(_, closing)| closing);
    closing.map_or(text, |closing| text.split_once(closing).map_or("", |(_, answer)| answer))
}
