//! Reads a file of descriptions.
//!
//! Each table goes through JSON, which is also the form of the built-in ones. So the component needs
//! only one reader of descriptions.

use crate::{Description, Role};
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

pub struct Table {
    pub name: String,
    pub description: Description,
    /// The keys that were written.
    pub json: Value,
}

/// The tables, in the order of their names.
pub fn parse(text: &str) -> Result<Vec<Table>, String> {
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    let file = DeTable::parse(text)
        .map_err(|error| format!("line {}: {}", error.span().map_or(1, |span| line_at(span.start)), error.message()))?;
    let mut tables = Vec::new();
    for (key, table) in file.get_ref() {
        let (name, json) = (key.get_ref().to_string(), to_json(table.get_ref()));
        let description = Description::from_json(&json.to_string())
            .map_err(|cause| format!("line {}: in `{name}`, {cause}", line_at(key.span().start)))?;
        if let Some(role) = unknown_role(&description) {
            return Err(format!("`{name}` has an unknown role `{role}`"));
        }
        tables.push(Table { name, description, json });
    }
    Ok(tables)
}

fn to_json(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(truth) => (*truth).into(),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).unwrap_or(-1).into(),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Table(table) => {
            let mut fields = Map::new();
            for (key, field) in table {
                fields.insert(key.get_ref().to_string(), to_json(field.get_ref()));
            }
            fields.into()
        }
        // No key takes one of these, nor a negative number.
        DeValue::Float(_) | DeValue::Datetime(_) => (-1).into(),
    }
}

fn unknown_role(description: &Description) -> Option<&str> {
    let operands = description.when.iter().map(|when| &when.operands).chain([&description.operands]).flatten();
    let mut roles = operands.chain(description.options.keys()).flat_map(|roles| roles.split_whitespace());
    roles.find(|role| *role != "--" && Role::named(role.trim_end_matches('*')).is_none())
}
