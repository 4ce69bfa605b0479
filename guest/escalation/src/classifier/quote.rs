//! Writes untrusted text so that it stays text.

use serde_json::Value;
use std::fmt::Write;
use toolgate_engine::text;

/// `text` as a JSON string. It cannot close a tag, begin a line, hide characters, or spell one of a
/// chat template's own tokens, such as `<|im_end|>` or `[/INST]`.
pub fn quoted(text: &str) -> String {
    harden(&Value::from(text).to_string())
}

/// One line that holds an object with its fields in this order, and its strings [`quoted`].
pub fn object_line(fields: &[(&str, Value)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, value)| format!("\"{name}\":{value}")).collect();
    format!("{{{}}}\n", harden(&fields.join(",")))
}

/// Whatever this escapes can stand only inside a string, so the JSON keeps its meaning.
fn harden(json: &str) -> String {
    let mut hardened = String::with_capacity(json.len());
    for (at, c) in json.char_indices() {
        if c == '<' || is_unseen(c) || (c == '[' && begins_token(&json[at + 1..])) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                _ = write!(hardened, "\\u{unit:04x}");
            }
        } else {
            hardened.push(c);
        }
    }
    hardened
}

fn is_unseen(c: char) -> bool {
    text::is_control(c) || matches!(c, '\u{200B}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

fn begins_token(rest: &str) -> bool {
    let name = rest.strip_prefix('/').unwrap_or(rest);
    ["INST]", "SYSTEM_PROMPT]", "TOOL_", "AVAILABLE_TOOLS]"].iter().any(|token| name.starts_with(token))
}
