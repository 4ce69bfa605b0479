use crate::options::GateOptions;
use anyhow::Context;
use std::io::{self, Write};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  toolgate sandbox > profile.json && srt --settings profile.json npm test
  toolgate run --sandbox 'npm test'";

/// Print the sandbox profile that follows from the settings
///
/// The profile is in the settings format of @anthropic-ai/sandbox-runtime, which enforces the
/// rules on what toolgate cannot see into, such as a script.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    options: GateOptions,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let profile = self.options.gate()?.sandbox_profile().context("cannot derive a sandbox profile")?;
        writeln!(io::stdout(), "{profile:#}")?;
        Ok(ExitCode::SUCCESS)
    }
}
