//! The options of every command that decides.

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::env;
use std::path::{self, Path, PathBuf};
use toolgate_wasmtime::{Classifier, Config, Gate, Mode, Rules, Runtime, Source};

const MODES: [&str; 6] = ["default", "acceptEdits", "plan", "bypassPermissions", "dontAsk", "auto"];

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct GateOptions {
    /// The project's root [default: the repository around the working directory]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The mode of requests that give none [default: the settings' defaultMode]
    #[arg(long, value_parser = PossibleValuesParser::new(MODES).try_map(|name| name.parse::<Mode>()))]
    pub mode: Option<Mode>,
    /// A further settings file; repeatable
    #[arg(long, value_name = "FILE")]
    pub settings: Vec<PathBuf>,
    /// A managed settings file, beside the system's own; repeatable
    #[arg(long, value_name = "FILE")]
    pub managed_settings: Vec<PathBuf>,
    /// An allow rule, such as 'Bash(npm test:*)'; repeatable
    #[arg(long, value_name = "RULE")]
    pub allow: Vec<String>,
    /// An ask rule; repeatable
    #[arg(long, value_name = "RULE")]
    pub ask: Vec<String>,
    /// A deny rule; repeatable
    #[arg(long, value_name = "RULE")]
    pub deny: Vec<String>,
    /// The API of auto mode's model. Its key comes from ANTHROPIC_API_KEY or OPENAI_API_KEY
    #[arg(long, value_name = "API", value_parser = ["anthropic", "openai"])]
    pub classifier: Option<String>,
    /// That server's root, without /v1
    #[arg(long, value_name = "URL")]
    pub classifier_url: Option<String>,
    /// The model's name
    #[arg(long, value_name = "NAME")]
    pub classifier_model: Option<String>,
}

impl GateOptions {
    /// A gate that runs no hook and calls no classifier.
    pub fn gate(&self) -> anyhow::Result<Gate> {
        Ok(Runtime::new()?.gate(self.config()?)?)
    }

    /// The configuration of such a gate.
    pub fn config(&self) -> anyhow::Result<Config> {
        let project = self.project.as_deref().map(absolute).transpose()?;
        let rules = Rules { allow: self.allow.clone(), ask: self.ask.clone(), deny: self.deny.clone() };
        let mut config = Config::new(working_directory(project.as_deref())?).rules(Source::Cli, rules);
        if let Some(project) = project {
            config = config.project(project);
        }
        if let Some(mode) = self.mode {
            config = config.mode(mode);
        }
        for (source, files) in [(Source::Policy, &self.managed_settings), (Source::Flag, &self.settings)] {
            for file in files {
                config = config.settings_file(source, absolute(file)?);
            }
        }
        let classifier = Classifier {
            provider: self.classifier.clone(),
            url: self.classifier_url.clone(),
            model: self.classifier_model.clone(),
            stages: None,
        };
        Ok(if classifier == Classifier::default() { config } else { config.classifier(classifier) })
    }

    /// For the commands whose decisions are acted on.
    pub fn config_with_classifier(&self) -> anyhow::Result<Config> {
        Ok(self.config()?.classify(true))
    }
}

fn absolute(path: &Path) -> anyhow::Result<PathBuf> {
    path::absolute(path).with_context(|| format!("cannot locate '{}'", path.display()))
}

/// A deleted working directory still has a name in `PWD`, which places it in its project.
fn working_directory(project: Option<&Path>) -> anyhow::Result<PathBuf> {
    env::current_dir().or_else(|error| {
        let deleted = env::var_os("PWD").map(PathBuf::from).filter(|folder| folder.is_absolute() && !folder.exists());
        deleted.or(project.map(Path::to_owned)).ok_or(error).context("the working directory is gone")
    })
}
