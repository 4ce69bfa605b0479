//! Whose settings judge an event.

use crate::{And, World, shell};
use serde_json::json;

/// The hook starts outside any project. `/srv/app` denies `make`, and `/srv/lib` denies `cmake`.
fn two_projects() -> World {
    let denying = |rule: &str| json!({"permissions": {"deny": [rule]}});
    let mut world = World::new()
        .with("/srv/app/.claude/settings.json", denying("Bash(make:*)"))
        .with("/srv/lib/.claude/settings.json", denying("Bash(cmake:*)"))
        .with("/srv/lib/.git/HEAD", "ref: refs/heads/main");
    world.config.cwd = "/home/dev/.cursor".into();
    world
}

fn verdicts(world: &World, harness: &str, more: serde_json::Value) -> String {
    ["make", "cmake"].map(|command| world.verdict(harness, &shell(harness, command).and(more.clone()))).join(" ")
}

#[test]
fn the_configuration_comes_before_the_harness_and_that_before_the_working_directory() {
    let mut world = two_projects();
    assert_eq!(verdicts(&world, "claude", json!({"cwd": "/srv/app/src"})), "deny none");
    world.config.env.insert("CLAUDE_PROJECT_DIR".into(), "/srv/lib".into());
    assert_eq!(verdicts(&world, "claude", json!({})), "none deny");
    world.config.project = Some("/srv/app".into());
    assert_eq!(verdicts(&world, "claude", json!({})), "deny none");
}

#[test]
fn every_root_of_a_workspace_can_restrict() {
    let world = two_projects();
    assert_eq!(verdicts(&world, "cursor", json!({"cwd": ""})), "deny none");
    assert_eq!(verdicts(&world, "cursor", json!({"workspace_roots": ["/srv/lib", "/srv/app"]})), "deny deny");
}

#[test]
fn a_session_in_a_subfolder_keeps_the_repositorys_denies() {
    let mut world = two_projects();
    world.config.env.insert("CLAUDE_PROJECT_DIR".into(), "/srv/app/src".into());
    assert_eq!(verdicts(&world, "gemini", json!({"cwd": "/srv/app/src"})), "deny none");
}

#[test]
fn a_codex_command_cannot_choose_its_project_by_its_working_directory() {
    let mut world = two_projects().with("/etc/shadow", "");
    world.config.cwd = "/srv/app".into();
    assert_eq!(verdicts(&world, "codex", json!({"cwd": "/srv/lib"})), "deny deny");
    let prompt =
        |cwd: &str| shell("codex", "cat shadow").and(json!({"cwd": cwd, "hook_event_name": "PermissionRequest"}));
    assert_eq!(world.verdict("codex", &prompt("/srv/app")), "allow");
    assert_eq!(world.verdict("codex", &prompt("/etc")), "none");
}
