use super::UNCOVERED;
use super::server::{Reply, Server, allows, anthropic_body, openai};
use crate::support::{Output, World, bash, outcome, run};
use std::time::Duration;

const KEY: &str = "plain-words-as-a-key";

fn check(server: &Server, provider: &str, options: &[&str]) -> Output {
    let world = World::new();
    let mut check = world.toolgate(&["check"]);
    check.args(server.options(provider)).args(options);
    check.env("ANTHROPIC_API_KEY", KEY).env("OPENAI_API_KEY", format!("other-{KEY}\n"));
    run(&mut check, format!("{}\n", bash(UNCOVERED))).success()
}

#[track_caller]
fn assert_unavailable(output: &Output, cause: &str) {
    assert_eq!(outcome(&output.json()), ("deny", "classifier-unavailable"));
    assert!(output.stdout.contains(cause), "{output:?}");
}

fn rate_limit(seconds: u32) -> Reply {
    Reply::error(429, "rate_limit_error", "slow down").with_header(&format!("retry-after: {seconds}"))
}

#[test]
fn each_provider_gets_its_own_key_and_path() {
    let server = Server::start(&[allows(), openai("<block>no", "stop", 2300)]);
    check(&server, "anthropic", &[]);
    check(&server, "openai", &[]);
    let [anthropic, openai] = &server.received()[..] else { panic!("two requests") };
    assert_eq!((&*anthropic.path, &*anthropic.headers["x-api-key"]), ("/v1/messages", KEY));
    assert_eq!(anthropic.headers["anthropic-version"], "2026-10-21");
    assert_eq!(
        (&*openai.path, &openai.headers["authorization"]),
        ("/v1/chat/completions", &format!("Bearer other-{KEY}"))
    );
    assert!(!anthropic.headers.contains_key("authorization") && !openai.headers.contains_key("x-api-key"));
}

#[test]
fn a_key_that_the_server_repeats_is_not_shown() {
    let server = Server::start(&[Reply::error(401, "authentication_error", &format!("{KEY} is wrong"))]);
    let output = check(&server, "anthropic", &[]);
    assert_unavailable(&output, "401: [masked] is wrong");
    assert!(!format!("{output:?}").contains(KEY));
}

#[test]
fn a_rate_limit_is_waited_out() {
    let server = Server::start(&[rate_limit(2), allows()]);
    assert_eq!(outcome(&check(&server, "anthropic", &[]).json()), ("allow", "classifier"));
    let received = server.received();
    assert!(received[1].at - received[0].at >= Duration::from_secs(2));
    assert_eq!(received[0].body, received[1].body);
}

#[test]
fn retries_end() {
    let overloaded = Reply::error(529, "overloaded_error", "busy");
    for (reply, cause, requests) in [
        (rate_limit(0), "429", 3),
        (rate_limit(3600), "429", 1),
        (overloaded.clone().with_header("retry-after-ms: 1"), "529", 3),
        (overloaded.clone().with_header("retry-after: Fri, 31 Dec 2100 23:59:59 GMT"), "529", 1),
        (overloaded.with_header("x-should-retry: false"), "529", 1),
    ] {
        let server = Server::start(&[reply]);
        assert_unavailable(&check(&server, "anthropic", &[]), cause);
        assert_eq!(server.received().len(), requests);
    }
}

#[test]
fn a_slow_or_unfinished_reply_denies_at_the_deadline() {
    for reply in [Reply::Never, Reply::Short(anthropic_body("<block>no</block>", "end_turn").to_string())] {
        let server = Server::start(&[reply]);
        assert_unavailable(&check(&server, "anthropic", &["--classifier-timeout", "1"]), "did not answer within 1s");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let other = Server::start(&[allows()]);
    let moved = Reply::Http(307, format!("location: {}/v1/messages\r\n", other.url), String::new());
    assert_unavailable(&check(&Server::start(&[moved]), "anthropic", &[]), "307");
    assert_eq!(other.received().len(), 0);
}

#[test]
fn a_server_can_be_named_by_host_name() {
    let mut server = Server::start(&[allows()]);
    server.url = server.url.replace("127.0.0.1", "localhost") + "/v1/";
    assert_eq!(outcome(&check(&server, "anthropic", &[]).json()), ("allow", "classifier"));
    assert_eq!(server.received()[0].path, "/v1/messages");
}
