//! Which command rules are safe to propose.

use crate::is_among;
use toolgate_engine::rules::command::CommandPattern;
use toolgate_engine::{Engine, paths};
use toolgate_programs::{Does, Reading, Role};
use toolgate_value::{Arg, Value};

/// Words that tell of publishing, destroying, credentials or running anything, in a name that may
/// have no description: a script, a task, a subcommand.
const DRASTIC: &str = "publish deploy release push upload send post ship submit apply migrate rollback delete \
    destroy remove rm drop reset purge prune wipe nuke clean erase truncate kill pkill killall shutdown reboot \
    uninstall login logout auth token secret secrets password credential credentials keychain exec eval shell \
    prod production";

pub(super) fn read(words: &[String], engine: &Engine) -> Option<Reading> {
    let words = &words[words.iter().position(|word| !word.contains('='))?..];
    let args: Vec<_> = words.iter().map(|word| Arg::one(Value::text(word))).collect();
    Some(engine.catalog.read(paths::file_name(&words[0]), &args))
}

/// The words of a name such as `db:reset`, `deploy-site.sh` or `deleteIssue`, in lower case.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub(super) fn sounds_drastic(name: &str) -> bool {
    words_of(name).iter().any(|word| is_among(word, DRASTIC))
}

/// The rules to offer for a suggested pattern, from narrow to wide.
pub(super) fn safe_rules(pattern: &CommandPattern, engine: &Engine) -> Vec<String> {
    let [step] = pattern.steps(&engine.places) else { return Vec::new() };
    let is_safe = step.open && is_safe_prefix(&step.words, engine);
    Vec::from_iter(is_safe.then(|| format!("Bash({})", pattern.text)))
}

fn is_safe_prefix(words: &[String], engine: &Engine) -> bool {
    let Some(reading) = read(words, engine) else { return false };
    // Whatever lies outside the project, or in a temporary folder, may be anything tomorrow.
    let is_elsewhere = |word: &String| word.starts_with(['/', '~', '$']) || word.contains("..");
    if words.iter().any(|word| sounds_drastic(word) || is_elsewhere(word) || word.contains('=')) {
        return false;
    }
    match reading.does {
        Does::Look | Does::Query | Does::Run => true,
        Does::Change => reading.program() == "git",
        Does::Runner | Does::Wrap => {
            let inner = reading.uses_of(Role::Command).next();
            inner.is_some_and(|inner| words.get(inner.index..).is_some_and(|inner| is_safe_prefix(inner, engine)))
        }
        Does::Edit | Does::Secret | Does::Environment | Does::Remote | Does::Unsafe => false,
    }
}
