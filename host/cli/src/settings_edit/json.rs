//! Edits of JSON text that keep its layout.

use super::BOM;
use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde::de::IgnoredAny;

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
