//! One file for each command. A command is a `clap::Args` with a `run`, and a line in each list here.

mod check;
mod completions;
mod explain;
pub mod hook;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Explain(explain::Args),
    Check(check::Args),
    Hook(hook::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Explain(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Hook(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
