//! The disk, the rules and the services that inputs are judged with. Nothing here runs or sends anything.

use serde_json::{Value, json};
use toolgate_engine::{Config, Engine, Failure, Mode, Request, VirtualDisk};
use toolgate_escalation::{HookCall, HookOutput, ModelCall, ModelReply, Services, Tally};

pub const SETTINGS: &str = "/home/dev/.claude/settings.json";
pub const TRANSCRIPT: &str = "/home/dev/transcript.jsonl";

pub fn disk() -> VirtualDisk {
    serde_json::from_str(include_str!("../world.json")).unwrap()
}

pub fn disk_with(path: &str, text: impl Into<String>) -> VirtualDisk {
    let mut disk = disk();
    disk.files.insert(path.into(), text.into());
    disk
}

pub fn config() -> Config {
    Config { cwd: "/srv/project".into(), home: Some("/home/dev".into()), trusted: Some(true), ..Config::default() }
}

/// An engine with rules of every form.
pub fn engine(config: Config) -> Engine {
    let settings = concat!(r#"{"permissions": "#, include_str!("../rules.json"), "}");
    Engine::load(config, &disk_with(SETTINGS, settings))
}

pub fn classifying(provider: &str) -> Engine {
    engine(Config { classify: true, classifier: Some(json!({"provider": provider, "model": "m"})), ..config() })
}

pub fn request(tool: &str, input: Value, mode: Mode) -> Request {
    Request { tool_name: tool.into(), tool_input: input, permission_mode: Some(mode), ..Request::default() }
}

pub fn bash(command: &str, mode: Mode) -> Request {
    request("Bash", json!({"command": command}), mode)
}

/// Gives this text as every model's reply and every hook's output.
pub struct Says<'a>(pub &'a str);

impl Services for Says<'_> {
    fn run_hook(&self, _: &HookCall) -> Result<HookOutput, Failure> {
        Ok(HookOutput { exit_code: 0, stdout: self.0.into() })
    }

    fn classify(&self, _: &ModelCall) -> Result<ModelReply, Failure> {
        Ok(ModelReply { status: 200, body: self.0.into() })
    }

    fn denials(&self, _: &str) -> Result<Tally, Failure> {
        Ok(Tally::default())
    }
}
