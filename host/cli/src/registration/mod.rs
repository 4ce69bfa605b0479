//! Registers the hook in a harness's user settings, and takes it out again.

pub mod handlers;
mod harness;
mod receipt;

pub use harness::Harness;

use crate::settings_edit::{self, Change};
use anyhow::Context;
use receipt::Receipt;
use std::env;
use std::path::{Path, PathBuf};

pub fn home() -> anyhow::Result<PathBuf> {
    env::var_os("HOME")
        .map(PathBuf::from)
        .filter(|home| home.is_absolute())
        .context("HOME is not set to an absolute path")
}

/// This program's absolute path. A link on `PATH` is preferred, since it outlives an upgrade.
fn program() -> anyhow::Result<String> {
    let own = env::current_exe()?.canonicalize()?;
    let linked = which::which("toolgate")
        .ok()
        .filter(|link| link.is_absolute() && link.canonicalize().is_ok_and(|real| real == own));
    linked.unwrap_or(own).into_os_string().into_string().ok().context("toolgate's own path is not UTF-8")
}

pub fn install(harness: Harness, has_classifier: bool, dry_run: bool) -> anyhow::Result<Change> {
    let (file, program) = (harness.file()?, program()?);
    let add = |text: Option<&str>| {
        handlers::add(text.unwrap_or_default(), harness, harness.events(has_classifier), &program).map(Some)
    };
    let planned = settings_edit::rewrite(&file, true, add)?;
    if dry_run || planned.is_empty() {
        return Ok(planned);
    }
    let is_first = handlers::find(planned.before.as_deref().unwrap_or_default())?.is_empty();
    if is_first {
        or_warn(keep_receipt(&file, planned));
    }
    settings_edit::rewrite(&file, false, add).inspect_err(|_| {
        if is_first {
            or_warn(Receipt::discard(&file));
        }
    })
}

fn keep_receipt(file: &Path, change: Change) -> anyhow::Result<()> {
    let remainder = handlers::remove(change.after.as_deref().unwrap_or_default())?;
    if change.before.as_ref() == Some(&remainder) {
        Receipt::discard(file)
    } else {
        Receipt::save(file, remainder, change.before)
    }
}

pub fn uninstall(harness: Harness, dry_run: bool) -> anyhow::Result<Change> {
    let file = harness.file()?;
    let receipt = or_warn(Receipt::find(&file));
    let change = settings_edit::rewrite(&file, dry_run, |text| {
        let Some(text) = text else { return Ok(None) };
        if handlers::find(text)?.is_empty() {
            return Ok(Some(text.to_owned()));
        }
        let remainder = handlers::remove(text)?;
        Ok(match &receipt {
            Some(receipt) if receipt.remainder == remainder => receipt.original.clone(),
            _ => Some(remainder),
        })
    })?;
    if !dry_run && receipt.is_some() {
        or_warn(Receipt::discard(&file));
    }
    Ok(change)
}

/// Without a receipt the hook still comes and goes.
fn or_warn<T: Default>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        crate::complain(&error.context("uninstall may not restore the file's exact layout"));
        T::default()
    })
}
