//! The name that rules know an MCP tool by: `mcp__SERVER__TOOL`.

use toolgate_engine::Engine;

/// No model API takes a tool with a longer name.
const LONGEST_NAME: usize = 128;

pub(super) fn name(server: &str, tool: &str) -> String {
    let plain = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    format!("mcp__{}__{}", plain(server), plain(tool))
}

/// Each way to read `joined` as a server, the separator and a tool.
pub(super) fn readings(joined: &str, separator: char) -> Vec<String> {
    let splits = joined.match_indices(separator).take_while(|(at, _)| *at < LONGEST_NAME);
    splits.map(|(at, _)| name(&joined[..at], &joined[at + 1..])).collect()
}

/// For a tool whose server is not given: that tool of each server for which a deny or ask rule names it.
pub(super) fn on_any_server(tool: &str, engine: &Engine) -> Vec<String> {
    let unknown = name("unknown", tool);
    let ending = &unknown["mcp__unknown".len()..];
    let named = engine
        .settings
        .restrictions()
        .map(|rule| rule.tool())
        .filter(|name| name.starts_with("mcp__") && name.ends_with(ending));
    named.map(str::to_owned).chain([unknown.clone()]).collect()
}
