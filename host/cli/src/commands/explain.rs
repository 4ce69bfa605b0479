use crate::options::GateOptions;
use crate::{explanation, terminal};
use anyhow::Context;
use std::io::{self, Write};
use std::process::ExitCode;
use toolgate_wasmtime::Request;

const EXAMPLES: &str = r#"Examples:
  toolgate explain 'git status && npm test'
  toolgate explain --deny 'Bash(git push:*)' 'git -C . push'
  toolgate explain --mode acceptEdits 'rm -rf build'
  toolgate explain --tool Read '{"file_path": "/etc/passwd"}'"#;

/// Show the verdict on a call, and why
///
/// Each part is underlined with its effects, followed by the deciding rules and what to add.
/// Nothing is run: not the command, a hook or the classifier.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A shell command, in quotes; for a tool that is not a shell, its input in JSON
    #[arg(value_name = "COMMAND")]
    input: String,
    /// The tool that is called
    #[arg(long, value_name = "NAME", default_value = "Bash")]
    tool: String,
    /// Print the decision as `toolgate check` would
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: GateOptions,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let request = self.request()?;
        let decision = self.options.gate()?.decide(&request.to_json());
        if self.json {
            writeln!(io::stdout(), "{}", decision.json)?;
        } else {
            terminal::print(&explanation::render(&request, &decision.parse()?))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn request(&self) -> anyhow::Result<Request> {
        if matches!(self.tool.as_str(), "Bash" | "PowerShell") {
            return Ok(Request { tool_name: self.tool.clone(), ..Request::bash(&self.input) });
        }
        let input = serde_json::from_str(&self.input).with_context(|| {
            format!(r#"the input of {} must be JSON, such as '{{"file_path": "README.md"}}'"#, self.tool)
        })?;
        Ok(Request::new(&self.tool, input))
    }
}
