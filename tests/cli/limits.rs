//! Each stated limit from both sides, and inputs that are built to be costly.

use crate::support::{Conversation, World, bash, outcome};
use serde_json::{Value, json};

const MIB: usize = 1 << 20;
const ALLOWED: (&str, &str) = ("allow", "covered");
const REFUSED: (&str, &str) = ("deny", "limit");

/// Also makes sure that memory stayed capped, and that the next call is served.
#[track_caller]
fn decide(world: &World, request: impl ToString) -> Value {
    let mut check = Conversation::start(&mut world.toolgate(&["check"]));
    let decision = check.ask(request);
    assert_eq!(outcome(&check.ask(bash("ls"))), ALLOWED);
    let peak = check.peak_memory();
    assert!(peak.is_none_or(|peak| peak <= 256), "{peak:?} MiB");
    decision
}

/// `before` and `after`, with filler between them to make `length` bytes.
fn padded(before: &str, after: &str, length: usize) -> String {
    [before, &"x".repeat(length - before.len() - after.len()), after].concat()
}

#[test]
fn a_command_may_have_one_mebibyte() {
    let world = World::new();
    for (before, after) in [("echo ", ""), ("cat <<'END'\n", "\nEND"), ("cat <<END\n", "\nEND")] {
        assert_eq!(outcome(&decide(&world, bash(&padded(before, after, MIB)))), ALLOWED);
        assert_eq!(outcome(&decide(&world, bash(&padded(before, after, MIB + 1)))), REFUSED);
    }
}

#[test]
fn nesting_may_have_two_hundred_levels() {
    let world = World::with_permissions(json!({"deny": ["Bash(rm:*)"]}));
    for (open, close) in [("( ", " )"), ("{ ", "; }"), ("echo $(", ")"), ("echo \"$(", ")\""), ("if ls; then ", "; fi")]
    {
        let nested = |levels| bash(&format!("{}rm a{}", open.repeat(levels), close.repeat(levels)));
        assert_eq!(outcome(&decide(&world, nested(199))), ("deny", "deny-rule"), "{open}");
        for levels in [201, 50_000] {
            assert_eq!(outcome(&decide(&world, nested(levels))), REFUSED, "{open}");
        }
    }
}

#[test]
fn a_request_may_have_64_mebibytes() {
    let world = World::with_permissions(json!({"allow": ["Edit"]}));
    let write = |length| padded(r#"{"tool_name":"Write","tool_input":{"file_path":"a","content":""#, "\"}}", length);
    assert_eq!(outcome(&decide(&world, write(64 * MIB) + "\r")), ALLOWED);
    assert_eq!(outcome(&decide(&world, write(64 * MIB + 1))), REFUSED);
    assert_eq!(outcome(&decide(&world, write(64 * MIB) + "\rx")), REFUSED);
}

#[test]
fn an_endless_line_is_refused_without_being_kept() {
    let world = World::new();
    let mut check = Conversation::start(&mut world.toolgate(&["check"]));
    let spaces = vec![b' '; MIB];
    (0..400).for_each(|_| check.send(&spaces));
    assert_eq!(outcome(&check.ask(bash("ls"))), REFUSED);
    assert_eq!(outcome(&check.ask(bash("ls"))), ALLOWED);
    assert!(check.peak_memory().is_none_or(|peak| peak <= 256));
}

#[test]
fn a_settings_file_may_have_four_mebibytes() {
    let world = World::new();
    let settings = |length| padded(r#"{"note": ""#, r#"", "permissions": {"allow": ["Bash(make)"]}}"#, length);
    world.write(world.user_settings(), settings(4 * MIB));
    assert_eq!(outcome(&decide(&world, bash("make"))), ALLOWED);
    world.write(world.user_settings(), settings(4 * MIB + 1));
    assert_eq!(outcome(&world.check(&[], &bash("ls"))), ("ask", "broken-settings"));
}

#[test]
fn the_clients_record_may_have_64_mebibytes() {
    let world = World::new();
    world.write(".claude/settings.json", json!({"permissions": {"allow": ["Bash(make)"]}}).to_string());
    let trust = format!(r#"", "projects": {{{}: {{"hasTrustDialogAccepted": true}}}}}}"#, json!(world.project));
    let record = world.write(world.home.join(".claude.json"), padded(r#"{"history": ""#, &trust, 64 * MIB));
    assert_eq!(outcome(&decide(&world, bash("make"))), ALLOWED);
    world.write(record, padded(r#"{"history": ""#, &trust, 64 * MIB + 1));
    assert_eq!(world.check(&[], &bash("make"))["verdict"], "ask");
}

#[test]
fn the_last_of_twenty_thousand_parts_is_judged() {
    let world = World::with_permissions(json!({"deny": ["Bash(rm:*)"]}));
    for joint in ["; ", " && ", " | ", "\n"] {
        let parts: String = (1..20_000).map(|number| format!("cat f{number}{joint}")).collect();
        assert_eq!(outcome(&decide(&world, bash(&format!("{parts}ls")))), ALLOWED, "{joint:?}");
        assert_eq!(outcome(&decide(&world, bash(&format!("{parts}rm a")))), ("deny", "deny-rule"), "{joint:?}");
    }
}

#[test]
fn a_bomb_hides_no_denied_command() {
    let stars = format!("Bash(echo {}b)", "*a".repeat(30));
    let folders = format!("Read({}b)", "**/a/".repeat(12));
    let world = World::with_permissions(json!({"allow": ["Bash"], "deny": ["Bash(rm:*)", stars, folders]}));
    let numbered = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    for bomb in [
        format!("echo {}", "{a,b}".repeat(200)),
        "echo {1..99999999999}{1..99999999999}".to_owned(),
        format!("a=xxxxxxxx; {}echo $a", "a=$a$a; ".repeat(200)),
        numbered(60, |n| format!("for v{n} in a b c d; do ")) + "echo $v1$v2$v3" + &"; done".repeat(60),
        numbered(60, |n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1)) + "f60",
        numbered(500, |n| format!("cd a{n} || cd b{n}; ")) + "cat x",
        format!("echo {}", "a".repeat(100_000)),
        format!("cat {}c", "a/".repeat(1000)),
        format!("{}ls", "eval ".repeat(5000)),
        format!("echo $(({}1{}))", "(".repeat(50_000), ")".repeat(50_000)),
    ] {
        let decision = decide(&world, bash(&format!("{bomb}; rm a")));
        assert_eq!(decision["verdict"], "deny", "{bomb:.60}: {:.300}", decision["message"].to_string());
    }
}

#[test]
fn an_endless_chain_of_wrappers_is_not_allowed() {
    let world = World::with_permissions(json!({"allow": ["Bash"], "deny": ["Bash(rm:*)"]}));
    assert_ne!(decide(&world, bash(&format!("{}rm a", "env ".repeat(50_000))))["verdict"], "allow");
}
