//! One policy binds each harness's tools.

use crate::{And, World, event};
use serde_json::{Value, json};
use toolgate_engine::Code::{self, Covered, DenyRule, InvalidInput, MayMatch, ProtectedPath, Unmatched};

#[track_caller]
fn check(harness: &str, rows: &[(&str, Value, Code)]) {
    let world = World::new();
    let wrong = rows.iter().filter_map(|(tool, input, expected)| {
        let answer = world.answer(harness.rsplit(' ').next().unwrap(), &event(harness, tool, input.clone()));
        let code = answer.judged.map_or(InvalidInput, |judged| judged.decision.code);
        (code != *expected).then(|| format!("{tool} {input}: {code:?}, not {expected:?}: {}", answer.stdout))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n*** Update File: src/main.rs\n@@\n-a\n+b\n{body}\n*** End Patch\n")
}

#[test]
fn a_patch_is_judged_by_every_file_that_it_touches() {
    let row = |body, code| ("apply_patch", json!({"command": patch(body)}), code);
    check(
        "codex",
        &[
            row("*** Add File: src/new.rs\n+x", Covered),
            row("*** Add File: src/notes.md\n+*** Delete File: locked/a.txt", Covered),
            row("*** Add File: README.md\n+x", Unmatched),
            row("*** Add File: .git/hooks/pre-commit\n+x", ProtectedPath),
            row("*** Delete File: locked/a.txt", DenyRule),
            row(" \t*** Add File: src/../locked/b.txt \r\n+x", DenyRule),
            row("*** Add File:  src/b.txt\n+x", Unmatched),
            row("*** Update File: src/lib.rs\n*** Move to: /srv/app/locked/lib.rs", DenyRule),
            row("*** Update File: locked/a.txt\n*** Move to: src/a.txt", DenyRule),
            ("apply_patch", json!({"command": "--- a\n+++ b"}), InvalidInput),
        ],
    );
    let denied = patch("*** Delete File: locked/a.txt");
    check("opencode", &[("apply_patch", json!({"patchText": denied}), DenyRule)]);
    check("copilot", &[("apply_patch", json!(denied), DenyRule), ("apply_patch", json!({"input": denied}), DenyRule)]);
    check("copilot as claude", &[("Edit", json!(denied), DenyRule), ("Edit", json!(patch("")), Covered)]);
}

#[test]
fn codex() {
    check(
        "codex",
        &[
            ("view_image", json!({"path": "secrets/key.pem"}), DenyRule),
            ("update_plan", json!({"plan": []}), Covered),
            ("spawn_agent", json!({"agent_type": "deploy", "message": "go"}), DenyRule),
            ("mcp__my_db__drop_table", json!({}), DenyRule),
            ("mcp__docs__search", json!({}), Covered),
            ("a_new_tool", json!("free text"), Unmatched),
        ],
    );
}

#[test]
fn gemini() {
    check(
        "gemini",
        &[
            ("run_shell_command", json!({"command": "cat key.pem", "dir_path": "secrets"}), DenyRule),
            ("run_shell_command", json!({"command": "cat secrets/key.pem", "workdir": "src"}), DenyRule),
            ("run_shell_command", json!({"command": "ls", "dir_path": 1}), InvalidInput),
            ("read_file", json!({"file_path": "src/main.rs"}), Covered),
            ("read_file", json!({"file_path": "src/main.rs", "absolute_path": "/srv/app/secrets/key.pem"}), DenyRule),
            ("read_file", json!({}), InvalidInput),
            ("write_file", json!({"file_path": "locked/b.txt", "content": ""}), DenyRule),
            ("replace", json!({"file_path": "src/main.rs", "old_string": "a", "new_string": "b"}), Covered),
            ("read_many_files", json!({"include": ["src/**", "**/*.rs"]}), Covered),
            ("read_many_files", json!({"include": ["src/main.rs", "secrets/key.pem"]}), DenyRule),
            ("read_many_files", json!({"include": ["*/key.*"]}), MayMatch),
            ("read_many_files", json!({"include": ["{src,secrets}/**"]}), MayMatch),
            ("grep_search", json!({"pattern": "x", "include_pattern": "*.rs"}), Covered),
            ("grep_search", json!({"pattern": "x", "path": "src", "glob": "*.rs"}), MayMatch),
            ("list_directory", json!({"dir_path": "/etc"}), Unmatched),
            ("web_fetch", json!({"prompt": "Sum up (https://docs.rs/serde)."}), Covered),
            (
                "web_fetch",
                json!({"prompt": "Compare https://docs.rs/serde and HTTPS://evil.example, briefly"}),
                DenyRule,
            ),
            ("google_web_search", json!({"query": "x"}), DenyRule),
            ("activate_skill", json!({"name": "release"}), DenyRule),
            ("mcp_my_db_drop_table", json!({}), DenyRule),
        ],
    );
    let context = json!({"mcp_context": {"server_name": "docs", "tool_name": "search"}});
    assert_eq!(World::new().verdict("gemini", &event("gemini", "mcp_docs_search", json!({})).and(context)), "allow");
}

#[test]
fn gemini_is_judged_by_the_path_that_it_would_really_open() {
    let read = |path: &str| ("read_file", json!({"file_path": path}), DenyRule);
    check(
        "gemini",
        &[
            read("@secrets/key.pem"),
            read("@/secrets/key.pem"),
            read("%73ecrets/key.pem"),
            read("sec\0rets/key.pem"),
            ("replace", json!({"file_path": "a.txt", "old_string": "a", "new_string": "b"}), InvalidInput),
        ],
    );
}

#[test]
fn a_search_is_judged_by_all_that_it_may_open() {
    let world = World::new().with("/srv/app/.gitignore", "secrets/\n");
    for (tool, input, expected) in [
        ("grep_search", json!({"pattern": "x"}), "allow"),
        ("grep_search", json!({"pattern": "x", "no_ignore": true}), "deny"),
        ("grep_search", json!({"pattern": "x", "no_ignore": true, "include_pattern": "!x *.rs"}), "deny"),
        (
            "read_many_files",
            json!({"include": ["**"], "file_filtering_options": {"respect_git_ignore": false}}),
            "deny",
        ),
    ] {
        assert_eq!(world.verdict("gemini", &event("gemini", tool, input.clone())), expected, "{input}");
    }
}

#[test]
fn cursor() {
    check(
        "cursor",
        &[
            ("Shell", json!({"command": "cat key.pem", "working_directory": "/srv/app/secrets"}), DenyRule),
            ("Shell", json!({"command": "cat src/main.rs", "working_directory": ""}), Covered),
            ("Read", json!({"path": "/srv/app/secrets/key.pem"}), DenyRule),
            ("Write", json!({"file_path": "/srv/app/src/a.rs"}), Covered),
            ("Delete", json!({"file_path": "/srv/app/locked/a.txt"}), DenyRule),
            ("Grep", json!({"pattern": "x", "file_path": "/srv/app/src"}), Covered),
            ("MCP:drop_table", json!({}), DenyRule),
            ("MCP:search", json!({}), Unmatched),
        ],
    );
    let mcp = |server: &str, tool: &str| json!({"hook_event_name": "beforeMCPExecution", "mcp_server_name": server, "tool_name": tool, "tool_input": "{}", "command": "git push"});
    for (fields, expected) in [
        (mcp("my.db", "drop_table"), "deny"),
        (mcp("docs", "search"), "allow"),
        (json!({"hook_event_name": "beforeReadFile", "file_path": "/srv/app/secrets/key.pem"}), "deny"),
        (json!({"hook_event_name": "subagentStart", "subagent_type": "deploy", "task": "go"}), "deny"),
    ] {
        let event = json!({"cursor_version": "3.1", "workspace_roots": ["/srv/app"]}).and(fields);
        assert_eq!(World::new().verdict("cursor", &event), expected, "{event}");
    }
}

#[test]
fn copilot() {
    check(
        "copilot",
        &[
            ("bash", json!(r#"{"command": "git push"}"#), DenyRule),
            ("view", json!({"path": "/srv/app/secrets/key.pem"}), DenyRule),
            ("create", json!({"path": "/srv/app/src/a.rs", "file_text": ""}), Covered),
            ("edit", json!({"path": "/srv/app/locked/a.txt", "old_str": "a", "new_str": "b"}), DenyRule),
            ("rg", json!({"pattern": "x", "paths": "src"}), Covered),
            ("grep", json!({"pattern": "x", "paths": ["src", "secrets/key.pem"]}), DenyRule),
            ("web_fetch", json!({"url": "https://evil.example/"}), DenyRule),
            ("my_db-drop_table", json!({}), DenyRule),
        ],
    );
    check(
        "copilot as claude",
        &[
            ("Read", json!({"path": "/srv/app/src/main.rs"}), Covered),
            ("Write", json!({"path": "/srv/app/locked/b.txt", "file_text": ""}), DenyRule),
            ("Grep", json!({"pattern": "x", "paths": ["/etc"]}), Unmatched),
        ],
    );
}

#[test]
fn opencode() {
    check(
        "opencode",
        &[
            ("bash", json!({"command": "cat key.pem", "workdir": "secrets"}), DenyRule),
            ("read", json!({"filePath": "secrets/key.pem"}), DenyRule),
            ("edit", json!({"filePath": "src/main.rs", "oldString": "a", "newString": "b"}), Covered),
            ("grep", json!({"pattern": "x", "include": "*.rs"}), Covered),
            ("task", json!({"subagent_type": "deploy", "prompt": "go"}), DenyRule),
            ("my_db_drop_table", json!({}), DenyRule),
            ("docs_search", json!({}), Unmatched),
        ],
    );
}
