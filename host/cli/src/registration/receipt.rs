//! What `uninstall` cannot tell from a file: that `install` created it, or had to spread its lines.

use super::home;
use crate::settings_edit;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// What removing the handlers leaves, if nobody has changed the file since.
    pub remainder: String,
    /// What was there instead.
    pub original: Option<String>,
    /// The folders that were made for the file and for this receipt, innermost first.
    folders: Vec<PathBuf>,
}

type Receipts = BTreeMap<PathBuf, Receipt>;

fn store() -> anyhow::Result<PathBuf> {
    Ok(home()?.join(".local/state/toolgate/installed.json"))
}

fn parse(text: Option<&str>) -> anyhow::Result<Receipts> {
    Ok(text.map(serde_json::from_str).transpose()?.unwrap_or_default())
}

fn update(change: impl Fn(&mut Receipts)) -> anyhow::Result<()> {
    let rewrite = |text: Option<&str>| {
        let mut receipts = parse(text)?;
        change(&mut receipts);
        Ok((!receipts.is_empty()).then(|| serde_json::to_string(&receipts)).transpose()?)
    };
    settings_edit::rewrite(&store()?, false, rewrite).map(drop)
}

impl Receipt {
    /// Call it before `file` is written.
    pub fn save(file: &Path, remainder: String, original: Option<String>) -> anyhow::Result<()> {
        let store = store()?;
        let missing =
            [file, &store].into_iter().flat_map(|path| path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let receipt = Self { remainder, original, folders: missing.map(Path::to_owned).collect() };
        update(|receipts| _ = receipts.insert(file.to_owned(), receipt.clone()))
    }

    pub fn find(file: &Path) -> anyhow::Result<Option<Self>> {
        Ok(parse(settings_edit::read(&store()?)?.as_deref())?.remove(file))
    }

    /// Forgets the receipt, and removes those of its folders that are empty.
    pub fn discard(file: &Path) -> anyhow::Result<()> {
        let Some(receipt) = Self::find(file)? else { return Ok(()) };
        update(|receipts| _ = receipts.remove(file))?;
        receipt.folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }
}
