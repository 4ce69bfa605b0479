//! Changes a JSON settings file that belongs to someone else, and keeps the rest of it as it is.

use anyhow::{Context, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde::de::IgnoredAny;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{self, Path, PathBuf};

const BOM: &str = "\u{FEFF}";
/// Little-endian, which is the only UTF-16 that Claude Code reads.
const UTF_16_BOM: [u8; 2] = [0xFF, 0xFE];
/// The engine reads no larger file.
const MOST_BYTES: u64 = 4 << 20;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A file's text before and after an edit. `None` means that there is no file.
pub struct Change {
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// A unified diff, safe to print.
    pub fn diff(&self, path: &Path) -> String {
        let [(old_name, old), (new_name, new)] = [&self.before, &self.after].map(|text| match text {
            Some(text) => (path.to_string_lossy(), text.trim_start_matches(BOM)),
            None => ("/dev/null".into(), ""),
        });
        let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(&old_name, &new_name).to_string();
        let escape = |line: &str| line.split('\t').map(crate::terminal::escape).collect::<Vec<_>>().join("\t");
        diff.lines().map(escape).collect::<Vec<_>>().join("\n")
    }
}

/// Adds those of `rules` that `permissions.allow` lacks.
pub fn add_allow_rules(path: &Path, rules: &[impl AsRef<str>]) -> anyhow::Result<Change> {
    edit(path, false, |top| {
        let allowed = list(&object(top, "permissions")?, "allow")?;
        rules.iter().for_each(|rule| add_once(&allowed, rule.as_ref()));
        Ok(())
    })
}

/// Applies `change` to the file's top object, creating the file if need be. See [`rewrite`].
pub fn edit(
    path: &Path,
    dry_run: bool,
    mut change: impl FnMut(&CstObject) -> anyhow::Result<()>,
) -> anyhow::Result<Change> {
    rewrite(path, dry_run, |text| edited(text.unwrap_or_default(), &mut change).map(Some))
}

/// Replaces the file's text, all at once or not at all, while no other toolgate process can.
///
/// `change` runs once to learn whether there is anything to write, and then again under the lock.
pub fn rewrite(
    path: &Path,
    dry_run: bool,
    mut change: impl FnMut(Option<&str>) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<Change> {
    let mut attempt = || {
        let file = follow_links(path)?;
        let mut plan = || {
            let before = read(&file)?;
            let after = change(before.as_deref())?;
            ensure!(after.as_ref().is_none_or(|text| text.len() as u64 <= MOST_BYTES), "it would grow past 4 MiB");
            Ok(Change { before, after })
        };
        let planned = plan()?;
        if dry_run || planned.is_empty() {
            return Ok(planned);
        }
        let folder = file.parent().context("it is not a file")?;
        fs::create_dir_all(folder)?;
        // On the folder, since the file itself is replaced, and a lock file would be left behind.
        let lock = File::open(folder)?;
        lock.lock()?;
        let planned = plan()?;
        match &planned.after {
            _ if planned.is_empty() => {}
            Some(text) => replace(&file, folder, text)?,
            None => fs::remove_file(&file)?,
        }
        lock.sync_all()?;
        anyhow::Ok(planned)
    };
    attempt().with_context(|| format!("cannot change {}", path.display()))
}

/// The text of a settings file, if there is one.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= MOST_BYTES, "it is larger than 4 MiB");
    let bytes = fs::read(path)?;
    // Strictly, since the text is written back.
    let text = match bytes.as_chunks() {
        (units @ [UTF_16_BOM, ..], []) => {
            String::from_utf16(&units.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>()).ok()
        }
        _ => String::from_utf8(bytes).ok(),
    };
    text.map(Some).context("it is not UTF-8 text; save it as UTF-8")
}

/// `text` after `change` to its top object. A blank text counts as `{}`.
pub fn edited(text: &str, change: impl FnOnce(&CstObject) -> anyhow::Result<()>) -> anyhow::Result<String> {
    let (bom, json) = text.strip_prefix(BOM).map_or(("", text), |json| (BOM, json));
    let json = if json.trim_ascii().is_empty() { "{}\n" } else { json };
    // The other parser forgives things that a harness does not, whatever its options.
    serde_json::from_str::<IgnoredAny>(json).context("it is not strict JSON (no comments, no trailing commas)")?;
    let root = CstRootNode::parse(json, &ParseOptions::default())?;
    change(&root.object_value().context("it is not a JSON object")?)?;
    Ok(format!("{bom}{root}"))
}

/// Of a key that is written twice, the last counts.
pub fn property(parent: &CstObject, key: &str) -> Option<CstObjectProp> {
    parent.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

/// The object at `key`, which is added if it is missing or null.
pub fn object(parent: &CstObject, key: &str) -> anyhow::Result<CstObject> {
    let property = property_or(parent, key, CstInputValue::Object(Vec::new()));
    property.object_value().with_context(|| format!("`{key}` is not an object"))
}

/// The list at `key`, which is added if it is missing or null.
pub fn list(parent: &CstObject, key: &str) -> anyhow::Result<CstArray> {
    let property = property_or(parent, key, CstInputValue::Array(Vec::new()));
    property.array_value().with_context(|| format!("`{key}` is not a list"))
}

/// Appends `text`, unless the list has it.
pub fn add_once(list: &CstArray, text: &str) {
    if !list.elements().iter().filter_map(|element| element.to_serde_value()).any(|value| value == text) {
        list.append(text.into());
    }
}

fn property_or(parent: &CstObject, key: &str, empty: CstInputValue) -> CstObjectProp {
    let Some(property) = property(parent, key) else { return parent.append(key, empty) };
    if property.value().is_some_and(|value| value.as_null_keyword().is_some()) {
        property.set_value(empty);
    }
    property
}

/// Where `path` leads, even when nothing is there yet.
fn follow_links(path: &Path) -> anyhow::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("its links form a loop")
}

/// A new file is private to the user. One that exists keeps its owner, permissions and encoding.
fn replace(file: &Path, folder: &Path, text: &str) -> anyhow::Result<()> {
    let mut draft = tempfile::Builder::new().prefix(".toolgate-").tempfile_in(folder)?;
    let mut bytes = text.as_bytes().to_vec();
    if let Ok(old) = fs::metadata(file) {
        ensure!(!old.permissions().readonly(), "it is read-only");
        fchown(&draft, Some(old.uid()), Some(old.gid())).context("its owner cannot be kept")?;
        draft.as_file().set_permissions(old.permissions())?;
        if text.starts_with(BOM) && fs::read(file)?.starts_with(&UTF_16_BOM) {
            bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
    }
    draft.as_file_mut().write_all(&bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file).map_err(|failure| failure.error)?;
    Ok(())
}
