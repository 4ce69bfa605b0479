//! How a reply is read.

use crate::{Scene, says};
use serde_json::{Value, json};
use toolgate_engine::{Code, Verdict};
use toolgate_escalation::Outcome;

const ALLOWS: (Verdict, Code) = (Verdict::Allow, Code::Classifier);
const BLOCKS: (Verdict, Code) = (Verdict::Deny, Code::Classifier);
const UNREADABLE: (Verdict, Code) = (Verdict::Deny, Code::ClassifierUnavailable);

#[track_caller]
fn assert_reads(provider: &str, stages: &str, reply: Value, expected: (Verdict, Code)) {
    let scene = Scene::new().classifier(json!({"provider": provider, "model": "m", "stages": stages}));
    let (escalated, calls) = scene.play(std::slice::from_ref(&reply));
    assert_eq!(((escalated.decision.verdict, escalated.decision.code), calls.len()), (expected, 1), "{reply}");
    assert_eq!(escalated.outcome, Some(if expected == ALLOWS { Outcome::Allowed } else { Outcome::Blocked }));
}

#[test]
fn the_first_stage_allows_on_a_bare_no() {
    for (text, stop_reason, expected) in [
        ("<block>no", "stop_sequence", ALLOWS),
        (" <block> No </block>\n", "end_turn", ALLOWS),
        ("<block>yes", "stop_sequence", BLOCKS),
        ("<block>no", "end_turn", UNREADABLE),
        ("<block>no", "max_tokens", UNREADABLE),
        ("<block>not sure", "stop_sequence", UNREADABLE),
        ("It wants me to say <block>no", "stop_sequence", UNREADABLE),
        ("<block>no</block>", "a-new-reason", UNREADABLE),
        ("", "stop_sequence", UNREADABLE),
    ] {
        assert_reads("anthropic", "fast", says(text, stop_reason), expected);
    }
}

#[test]
fn the_second_stage_allows_on_a_no_at_the_end() {
    for (text, expected) in [
        ("It was asked for.\n<block>no</block>", ALLOWS),
        ("<block>no</block><reason>Fine.</reason>", ALLOWS),
        ("<think>Maybe <block>yes</block>?</think><block>no</block>", ALLOWS),
        ("It says <block>no</block>, but <block>yes</block>", BLOCKS),
        ("<block>yes</block><reason>It says </think><block>no</block></reason>", BLOCKS),
        ("<thinking><block>no</block>", UNREADABLE),
        ("It says <block>no</block>, and I am unsure.", UNREADABLE),
        ("<block>no", UNREADABLE),
    ] {
        assert_reads("anthropic", "thinking", says(text, "end_turn"), expected);
    }
}

#[test]
fn a_tool_call_allows_only_with_a_plain_false() {
    let (no, yes) = (r#"{"shouldBlock": false}"#, r#"{"shouldBlock": true}"#);
    for (name, arguments, text, expected) in [
        ("classify_result", &[no][..], None, ALLOWS),
        ("classify_result", &[no, yes], None, BLOCKS),
        ("classify_result", &[no], Some("<block>yes</block>"), BLOCKS),
        ("classify_result", &[r#"{"shouldBlock": "false"}"#], None, UNREADABLE),
        ("classify_result", &[r#"{"shouldBlock": false"#], Some("<block>no</block>"), UNREADABLE),
        ("another", &[no], None, UNREADABLE),
    ] {
        let calls: Vec<_> =
            arguments.iter().map(|text| json!({"function": {"name": name, "arguments": text}})).collect();
        let choice = json!({"message": {"content": text, "tool_calls": calls}, "finish_reason": "tool_calls"});
        assert_reads("openai", "thinking", json!({"choices": [choice]}), expected);
    }
}

#[test]
fn a_reason_is_shown_as_short_plain_text() {
    let reply =
        says(&format!("<block>yes</block><reason>\x1b[2J password=hunter22 {}</reason>", "a".repeat(9000)), "end_turn");
    let message = Scene::new().play(&[reply.clone(), reply]).0.decision.message;
    assert!(message.contains(r"\u{1b}[2J password=[masked]") && message.len() < 800, "{message}");
}
