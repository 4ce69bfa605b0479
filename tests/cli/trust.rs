//! `toolgate trust`.

use crate::support::{World, bash, run};
use std::fs;

#[test]
fn a_projects_allow_rules_count_only_while_it_is_trusted() {
    let world = World::new();
    fs::remove_file(world.home.join(".claude.json")).unwrap();
    world.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(make:*)"]}}"#);
    let verdict = || world.check(&[], &bash("make"))["verdict"].clone();
    assert_eq!(verdict(), "ask");
    world.run(&["trust", "--dry-run"], "").success();
    assert_eq!(verdict(), "ask");
    run(world.toolgate(&["trust"]).current_dir(world.project.join(".claude")), "").success();
    assert_eq!(verdict(), "allow");
    assert!(world.run(&["trust", "."], "").success().stdout.contains("already"));
    world.run(&["trust", "--remove"], "").success();
    assert_eq!(verdict(), "ask");
}

#[test]
fn only_a_projects_folder_can_be_trusted() {
    let world = World::new();
    world.write("a.txt", "");
    let home = world.home.to_str().unwrap();
    for (folder, cause) in
        [(home, "home folder"), ("/", "home folder"), ("a.txt", "not a folder"), ("gone", "cannot find")]
    {
        let output = world.run(&["trust", folder], "");
        assert!(output.code == Some(2) && output.stderr.contains(cause), "{output:?}");
    }
    assert!(!world.home.join(".config").exists());
}
