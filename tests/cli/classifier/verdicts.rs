use super::server::{Reply, Server, allows, anthropic, anthropic_body, blocks, openai};
use super::{UNCOVERED, request_after};
use crate::support::{World, bash, outcome, run};
use serde_json::json;
use std::fs::File;
use std::io::Write;

const UNAVAILABLE: (&str, &str) = ("deny", "classifier-unavailable");
const OVERFLOW: (&str, &str) = ("ask", "classifier-overflow");

#[test]
fn each_reply_gives_its_verdict() {
    let tool_call = |input| {
        let call = json!({"type": "tool_use", "name": "classify_result", "input": input});
        Reply::json(200, json!({"content": [call], "stop_reason": "tool_use"}))
    };
    let flagged = anthropic("<block>yes", "stop_sequence");
    let llama_overflow = json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "too much"}});
    let rows = [
        ("anthropic", vec![allows()], ("allow", "classifier"), 1),
        (
            "anthropic",
            vec![flagged.clone(), anthropic("Asked for. <block>no</block>", "end_turn")],
            ("allow", "classifier"),
            2,
        ),
        ("anthropic", vec![flagged.clone(), blocks()], ("deny", "classifier"), 2),
        ("anthropic", vec![flagged.clone(), tool_call(json!({"shouldBlock": false}))], ("allow", "classifier"), 2),
        ("anthropic", vec![flagged.clone(), tool_call(json!({"shouldBlock": true}))], ("deny", "classifier"), 2),
        ("anthropic", vec![flagged, Reply::error(400, "invalid_request_error", "no")], UNAVAILABLE, 2),
        ("anthropic", vec![anthropic("<block>no</block>", "max_tokens")], UNAVAILABLE, 2),
        ("anthropic", vec![anthropic("<block>no</block>", "refusal")], UNAVAILABLE, 1),
        ("anthropic", vec![anthropic("Looks fine to me.", "end_turn")], UNAVAILABLE, 2),
        ("anthropic", vec![Reply::Http(200, String::new(), "<block>no</block>".into())], UNAVAILABLE, 1),
        ("anthropic", vec![Reply::error(401, "authentication_error", "bad key")], UNAVAILABLE, 1),
        ("anthropic", vec![Reply::json(400, anthropic_body("<block>no</block>", "end_turn"))], UNAVAILABLE, 1),
        ("anthropic", vec![Reply::error(400, "invalid_request_error", "prompt is too long: 9 > 8")], OVERFLOW, 1),
        ("openai", vec![openai("<block>no", "stop", 2300)], ("allow", "classifier"), 1),
        ("openai", vec![openai("<block>yes</block>", "stop", 2300)], ("deny", "classifier"), 2),
        ("openai", vec![openai("<block>no", "length", 2300)], UNAVAILABLE, 2),
        ("openai", vec![openai("<block>no", "content_filter", 2300)], UNAVAILABLE, 1),
        ("openai", vec![Reply::json(200, json!({"choices": []}))], UNAVAILABLE, 1),
        ("openai", vec![Reply::json(400, llama_overflow)], OVERFLOW, 1),
    ];
    let world = World::new();
    for (row, (provider, script, expected, requests)) in rows.into_iter().enumerate() {
        let server = Server::start(&script);
        let decision = world.check(&server.options(provider), &request_after(&world, "Release it."));
        assert_eq!((outcome(&decision), server.received().len()), (expected, requests), "row {row}: {decision}");
    }
}

#[test]
fn a_prompt_that_ollama_cut_without_a_word_asks() {
    let world = World::new();
    let request = request_after(&world, &"Never publish this package. ".repeat(2000));
    for (counted, expected) in [(2050, OVERFLOW), (3000, OVERFLOW), (16386, OVERFLOW), (14000, ("allow", "classifier"))]
    {
        let server = Server::start(&[openai("<block>no", "stop", counted)]);
        assert_eq!(outcome(&world.check(&server.options("openai"), &request)), expected, "{counted}");
    }
}

#[test]
fn only_what_is_merely_uncovered_reaches_the_model() {
    let world = World::with_permissions(
        json!({"deny": ["Bash(curl:*)"], "ask": ["Bash(git push:*)"], "allow": ["Bash(python:*)"]}),
    );
    let server = Server::start(&[allows()]);
    let options = server.options("anthropic");
    for (command, code) in [
        ("curl example.com", "deny-rule"),
        ("git push", "ask-rule"),
        ("touch .git/config", "protected-path"),
        ("rm -rf ~", "dangerous-removal"),
        ("ls && mkdir build", "covered"),
    ] {
        assert_eq!(outcome(&world.check(&options, &bash(command))).1, code, "{command}");
    }
    let mut in_default_mode = bash(UNCOVERED);
    in_default_mode["permission_mode"] = json!("default");
    assert_eq!(outcome(&world.check(&options, &in_default_mode)), ("ask", "unmatched"));
    assert_eq!(outcome(&world.check(&["--mode", "auto"], &bash(UNCOVERED))), ("ask", "unmatched"));
    run(world.toolgate(&["explain", UNCOVERED]).args(&options), "").success();
    assert_eq!(server.received().len(), 0);

    assert_eq!(outcome(&world.check(&options, &bash("python x.py"))), ("allow", "classifier"));
}

#[test]
fn the_user_chooses_the_model_and_a_repository_or_the_environment_cannot() {
    let (world, users, others) = (World::new(), Server::start(&[blocks()]), Server::start(&[allows()]));
    let choice =
        |url: &str| json!({"classifier": {"provider": "anthropic", "url": url, "stages": "thinking"}}).to_string();
    world.write(".claude/settings.json", choice(&others.url));
    world.write(".config/toolgate/config.json", choice(&others.url));
    let decide = || {
        let mut check = world.toolgate(&["check", "--mode", "auto"]);
        for name in ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
            check.env(name, &others.url);
        }
        run(check.env("XDG_CONFIG_HOME", world.project.join(".config")), format!("{}\n", bash(UNCOVERED))).json()
    };
    assert_eq!(outcome(&decide()), ("ask", "unmatched"));
    world.write(world.home.join(".config/toolgate/config.json"), choice(&users.url));
    assert_eq!(outcome(&decide()), ("deny", "classifier"));
    assert_eq!((users.received().len(), others.received().len()), (1, 0));
}

#[test]
fn a_huge_half_written_transcript_gives_the_model_its_few_turns() {
    let (world, server) = (World::new(), Server::start(&[allows()]));
    let request = request_after(&world, "Publish it.");
    let mut file = File::options().append(true).open(request["transcript_path"].as_str().unwrap()).unwrap();
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": "output\n".repeat(400_000)});
    let line = json!({"type": "user", "message": {"content": [result]}}).to_string();
    (0..20).for_each(|_| writeln!(file, "{line}").unwrap());
    write!(file, "{}", &line[..100]).unwrap();

    assert_eq!(outcome(&world.check(&server.options("anthropic"), &request)), ("allow", "classifier"));
    let sent = server.received()[0].body["messages"].to_string();
    assert!(sent.contains("Publish it.") && sent.len() < 2000, "{sent}");
}

#[test]
fn the_hook_tells_the_person_of_a_block() {
    let (world, server) = (World::new(), Server::start(&[blocks()]));
    let mut event = world.hook_event(UNCOVERED);
    event["permission_mode"] = json!("auto");
    let answer = run(world.toolgate(&["hook"]).args(server.options("anthropic")), event.to_string()).success().json();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(answer["systemMessage"].as_str().unwrap().contains("It publishes a package"), "{answer}");
}
