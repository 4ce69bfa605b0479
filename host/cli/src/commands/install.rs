use crate::options::GateOptions;
use crate::registration::{self, Harness};
use crate::terminal::print;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  toolgate install --dry-run          See what would change
  toolgate install                    Put toolgate in front of Claude Code
  toolgate install --harness codex    Give Codex the same policy";

/// Register the hook in a coding agent's user settings
///
/// The rest of the file stays as it is. Run it again after moving toolgate or configuring a classifier.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The coding agent
    #[arg(long, value_name = "NAME", default_value = "claude")]
    pub harness: Harness,
    /// Print the change as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Target { harness, dry_run } = self.target;
        let has_classifier = !GateOptions::default().gate()?.status()?.config["classifier"].is_null();
        let change = registration::install(harness, has_classifier, dry_run)?;
        let done = format!("Registered the hook for {} in", harness.title());
        change.report(&harness.file()?, dry_run, &done, "The hook is already registered in")?;
        if let Some(advice) = harness.advice().filter(|_| !dry_run) {
            print(advice)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
