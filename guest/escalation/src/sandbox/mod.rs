//! Derives a profile for `@anthropic-ai/sandbox-runtime` from the same settings as the decisions.
//!
//! Nobody can be asked from inside a sandbox, so an ask rule closes what it names, as a deny does.
//! Where the format cannot say what a rule says, the profile is stricter or is refused.

mod filesystem;
mod network;
mod patterns;

use serde_json::{Value, json};
use toolgate_engine::rules::Form;
use toolgate_engine::settings::SettingsFile;
use toolgate_engine::{Disk, Engine, Source};

/// The profile, as JSON. The error says why no profile would be safe.
pub fn sandbox_profile(engine: &Engine, disk: &dyn Disk) -> Result<String, String> {
    let settings = &engine.settings;
    if let Some(problem) = settings.problems.first() {
        return Err(format!("{} cannot be read, and may deny something: {}", problem.file, problem.cause));
    }
    for rule in settings.restrictions().filter(|rule| !rule.tool().eq_ignore_ascii_case("Bash")) {
        if let Form::Malformed(cause) = rule.form {
            return Err(format!("{}:{}: `{}` is not a rule: {cause}", rule.origin.file, rule.origin.line, rule.text));
        }
    }
    let mut profile = json!({"network": network::derive(engine), "filesystem": filesystem::derive(engine, disk)?});
    let hidden = entries(engine, &["credentials", "envVars"]).filter_map(|(_, variable)| variable["name"].as_str());
    let hidden: Vec<_> = hidden.map(|name| json!({"name": name, "mode": "deny"})).collect();
    if !hidden.is_empty() {
        profile["credentials"] = json!({"envVars": hidden});
    }
    if is_switched_on(engine, &["sandbox", "enableWeakerNestedSandbox"]) {
        profile["enableWeakerNestedSandbox"] = true.into();
    }
    Ok(format!("{profile:#}"))
}

/// The entries of a list under `sandbox`, from every file.
fn entries<'a>(engine: &'a Engine, keys: &[&str; 2]) -> impl Iterator<Item = (&'a SettingsFile, &'a Value)> {
    let lists = engine.settings.files.iter().filter_map(|file| Some((file, file.get(&["sandbox", keys[0], keys[1]])?)));
    lists.flat_map(|(file, list)| one_or_many(list).iter().map(move |entry| (file, entry)))
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// What an entry names: itself, or the one or several in its `field`.
fn named<'a>(entry: &'a Value, field: &str) -> impl Iterator<Item = &'a str> {
    one_or_many(entry.get(field).unwrap_or(entry)).iter().filter_map(Value::as_str).filter(|name| !name.is_empty())
}

/// Whether `source` may open the sandbox further. A repository may not once an administrator has closed it.
fn may_open(engine: &Engine, source: Source) -> bool {
    let settings = &engine.settings;
    let mut escapes = settings.values(&["sandbox", "allowUnsandboxedCommands"]);
    let is_closed = escapes
        .any(|(file, value)| matches!(file.source, Source::Policy | Source::Flag) && *value == false)
        || is_locked(engine, "network", "allowManagedDomainsOnly");
    !source.is_repository() || (settings.trusted == Some(true) && !is_closed)
}

fn is_locked(engine: &Engine, section: &str, key: &str) -> bool {
    engine.settings.locks(&["sandbox", section, key], |source| source == Source::Policy)
}

fn is_switched_on(engine: &Engine, keys: &[&str]) -> bool {
    let mut values = engine.settings.values(keys);
    values
        .find(|(file, value)| **value == false || may_open(engine, file.source))
        .is_some_and(|(_, value)| *value == true)
}

/// Without repeats, in a fixed order.
fn tidy(mut list: Vec<String>) -> Vec<String> {
    list.sort_unstable();
    list.dedup();
    list
}
