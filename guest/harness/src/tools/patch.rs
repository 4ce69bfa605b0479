//! The files that a patch in the `*** Begin Patch` format touches.

use serde_json::{Value, json};

/// The input of the engine's `Patch` tool.
///
/// The harnesses' parsers forgive spaces around a header, and differ in where. So every line that
/// any of them could take for a header counts as one.
pub(super) fn effects(patch: &str) -> Result<Value, String> {
    let (mut write, mut delete, mut updated) = (Vec::new(), Vec::new(), None);
    for line in patch.lines() {
        let Some((action, path)) = line.trim_start().strip_prefix("***").and_then(|header| header.split_once(':'))
        else {
            continue;
        };
        let paths = match action.trim() {
            "Add File" => &mut write,
            "Delete File" => &mut delete,
            "Update File" => {
                updated = Some(path.trim());
                &mut write
            }
            "Move to" => {
                delete.extend(updated.take());
                &mut write
            }
            _ => continue,
        };
        paths.push(path.trim());
        // Codex keeps all but the first space of the name.
        paths.extend(path.trim_end().strip_prefix(' ').filter(|name| *name != path.trim()));
    }
    if write.is_empty() && delete.is_empty() {
        return Err("the patch names no file".into());
    }
    Ok(json!({"write": write, "delete": delete}))
}
