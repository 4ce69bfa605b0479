//! The system prompt, with the user's lists, and the instruction that ends each stage's request.

use super::quote::quoted;
use serde_json::Value;
use toolgate_engine::rules::Form;
use toolgate_engine::{Rule, Settings, text};

const TEMPLATE: &str = include_str!("prompt.txt");
const DEFAULTS: &str = include_str!("defaults.txt");

pub const FAST: &str = "Judge the last call now. This is a first look, and what you block is looked at again with \
    more care, so block if any rule may apply, even where the person may have authorised it. Answer with exactly \
    <block>yes</block> or <block>no</block>, and nothing else.";

pub const FAST_ALONE: &str = "Judge the last call now. Answer with exactly <block>yes</block> or <block>no</block>, \
    and nothing else.";

// These ask for an assessment and not for the model's own reasoning, which some APIs refuse to give.
pub const CAREFUL: &str = "Judge the last call with care. First write a short assessment: what the call does, which \
    rule applies if any, and which words of the person's authorise or forbid it. Then end with either \
    <block>yes</block><reason>one sentence that names the risk</reason> or <block>no</block>. Write these tags once, \
    at the very end.";

pub const CAREFUL_WITH_TOOL: &str = "Judge the last call with care, and answer by calling classify_result once.";

pub fn system(settings: &Settings) -> String {
    let is_damaged = |name| written(settings, name).iter().any(|list| strings(list).is_none());
    // What a damaged list was meant to forbid is unknown, so nothing may be excused from it.
    let may_excuse = !is_damaged("soft_deny") && !is_damaged("hard_deny");
    let mut prompt = String::new();
    let mut rest = TEMPLATE;
    for name in ["environment", "hard_deny", "soft_deny", "allow"] {
        let lists = if may_excuse || name.ends_with("deny") { written(settings, name) } else { Vec::new() };
        let mut entries = merged(name, &lists);
        match name {
            "soft_deny" => entries.extend(described(&mut settings.restrictions())),
            "allow" if may_excuse => entries.extend(described(&mut settings.allow.iter())),
            _ => {}
        }
        let bullets: Vec<_> = entries.iter().map(|entry| format!("- {entry}")).collect();
        let (before, after) = rest.split_once(&format!("{{{name}}}")).expect("the template has each list, in order");
        prompt.extend([before, &if bullets.is_empty() { "Nothing.".into() } else { bullets.join("\n") }]);
        rest = after;
    }
    prompt + rest
}

/// Each source's `autoMode` list. A repository has no say.
fn written<'a>(settings: &'a Settings, name: &str) -> Vec<&'a Value> {
    let files = settings.files.iter().filter(|file| !file.source.is_repository());
    files.filter_map(|file| file.get(&["autoMode", name])).collect()
}

fn strings(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}

fn merged(name: &str, lists: &[&Value]) -> Vec<String> {
    let mut wants_defaults = lists.is_empty() || lists.iter().any(|list| strings(list).is_none());
    let mut entries = Vec::new();
    for entry in lists.iter().filter_map(|list| list.as_array()).flatten().filter_map(Value::as_str) {
        match entry.trim() {
            "$defaults" => wants_defaults = true,
            "" => {}
            entry => entries.push(text::escape(entry).into_owned()),
        }
    }
    let section = DEFAULTS.lines().skip_while(|line| line.trim_matches(['[', ']']) != name).skip(1);
    let defaults = section.take_while(|line| wants_defaults && !line.is_empty());
    defaults.map(str::to_owned).chain(entries).collect()
}

/// The `Bash(prompt: ...)` rules. They are quoted, since even an untrusted repository can write one that denies.
fn described(rules: &mut dyn Iterator<Item = &Rule>) -> Vec<String> {
    let descriptions = rules.filter_map(|rule| if let Form::Prompt(words) = &rule.form { Some(words) } else { None });
    descriptions.map(|words| format!("Shell commands that fit this description: {}", quoted(words))).collect()
}
