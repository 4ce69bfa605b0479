//! The commands and settings to judge, and projects of a chosen size.

use crate::support::World;
use anyhow::Context;
use serde_json::{Value, json};

/// The home folder that recorded commands name. Their project is `project` in it.
const RECORDED_HOME: &str = "/home/dev";

pub struct Workload {
    rows: Vec<Value>,
    pub settings: Value,
}

impl Workload {
    pub fn new(commands: &str, settings: &str) -> anyhow::Result<Self> {
        let rows: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(commands).into_iter().collect();
        let mut rows = rows.context("the commands are not JSON lines")?;
        let is_usable = !rows.is_empty() && rows.iter().all(|row| row["command"].is_string());
        anyhow::ensure!(is_usable, "each line needs a `command`");
        fastrand::Rng::with_seed(1).shuffle(&mut rows);
        Ok(Self { rows, settings: serde_json::from_str(settings).context("the settings are not JSON")? })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A trusted project with these settings.
    pub fn world(&self) -> World {
        let world = World::with_project("home/dev/project");
        world.write(".claude/settings.json", format!("{:#}", self.settings));
        world
    }

    /// Hook events for the commands, moved into `world`, over and over.
    pub fn events<'a>(&'a self, world: &'a World) -> impl Iterator<Item = String> + 'a {
        self.rows.iter().cycle().map(move |row| {
            let moved = |text: &str| text.replace(RECORDED_HOME, world.home.to_str().unwrap());
            let mut event = world.hook_event(&moved(row["command"].as_str().unwrap()));
            event["permission_mode"] = json!("acceptEdits");
            if let Some(cwd) =
                row["cwd"].as_str().map(moved).filter(|cwd| cwd.starts_with(world.home.to_str().unwrap()))
            {
                std::fs::create_dir_all(&cwd).unwrap();
                event["cwd"] = json!(cwd);
            }
            event.to_string()
        })
    }
}

/// `settings` with `count` more rules, of the kinds that pile up in real files.
pub fn with_rules(mut settings: Value, count: usize) -> Value {
    for n in 0..count {
        let (list, rule) = match n % 20 {
            0 => ("deny", format!("Read(./private-{n}/**)")),
            1 => ("deny", format!("Bash(admin-{n}:*)")),
            2 => ("ask", format!("Bash(git deploy-{n} *)")),
            3 => ("allow", format!("Edit(//srv/shared-{n}/**)")),
            4 | 5 => ("allow", format!("WebFetch(domain:docs-{n}.example.com)")),
            6..=11 => ("allow", format!("Bash(tool-{n} run:*)")),
            _ => ("allow", format!("Bash(npm run task-{n} -- --filter web)")),
        };
        match &mut settings["permissions"][list] {
            Value::Array(rules) => rules.push(json!(rule)),
            absent => *absent = json!([rule]),
        }
    }
    settings
}

/// Gives the client's record about `bytes` of other projects' history, ahead of this project's entry.
pub fn add_history(world: &World, bytes: usize) {
    let history =
        vec![json!({"display": "Fix the \"flaky\" test in src/parser.rs, then run it", "pastedContents": {}}); 50];
    let other = format!("{:#}", json!({"hasTrustDialogAccepted": true, "history": history}));
    let home = world.home.display();
    let others: String = (0..bytes / other.len()).map(|n| format!("\"{home}/other-{n}\": {other},\n")).collect();
    let own = format!("{}: {{\"hasTrustDialogAccepted\": true}}", json!(world.project));
    world.write(world.home.join(".claude.json"), format!("{{\"projects\": {{{others}{own}}}}}"));
}

/// A project with `count` files, twenty to a folder, and a deny rule that could match in any folder.
pub fn project_of_files(count: usize) -> World {
    let world = World::with_permissions(json!({"deny": ["Read(**/*.pem)", "Read(.env)"]}));
    for n in 0..count {
        world.write(format!("src/package-{}/module-{}/file-{n}.ts", n / 1000, n / 20), "");
    }
    world
}

/// Reads every file of such a project, none of which is denied.
pub const SEARCH: &str = "grep -rn TODO .";
