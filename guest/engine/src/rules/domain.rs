//! Hosts: in `WebFetch(domain:...)` rules, and in addresses.

use super::{Form, stars};
use std::net::{Ipv4Addr, Ipv6Addr};
use toolgate_value::{Value, hole, wildcard};

pub(super) fn parse(specifier: &str, restricts: bool) -> Form {
    let pattern = match specifier.strip_prefix("domain:") {
        Some(pattern) => pattern.trim(),
        None if restricts => specifier,
        None => return Form::Inert("a host is allowed with `domain:` before it"),
    };
    if !restricts && pattern.contains(['/', ' ']) {
        return Form::Inert("`domain:` takes a host, not an address");
    }
    let authority = pattern.split_once("://").map_or(pattern, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let host = if restricts { without_port(authority) } else { authority };
    match host.trim_end_matches('.') {
        "" => Form::Malformed("it names no host"),
        host => Form::Domain(stars(&host.to_lowercase())),
    }
}

/// Whether `host` matches: `*` alone is any host, `*.` any depth below, and another `*` stays in its label.
pub fn matches(pattern: &str, host: &str) -> bool {
    let mut labels = host.rsplit('.');
    let mut wanted = pattern.rsplit('.').peekable();
    while let Some(label) = wanted.next() {
        if wanted.peek().is_none() && label.chars().eq([hole::STAR]) {
            return labels.next().is_some();
        }
        if !labels.next().is_some_and(|found| wildcard::matches(label, found)) {
            return false;
        }
    }
    labels.next().is_none()
}

fn without_port(authority: &str) -> &str {
    authority
        .rsplit_once(':')
        .filter(|(_, port)| port.chars().all(|c| c.is_ascii_digit() || c == hole::NUMBER))
        .map_or(authority, |(host, _)| host)
}

/// The host that `url` reaches, in lower case.
///
/// Browsers, curl and wget read odd addresses differently (backslashes, escapes, numbers in other
/// bases, look-alike letters), so any host but a plain one is `None`.
pub fn host_of(url: &Value) -> Option<String> {
    let text = url.as_str().trim();
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    let rest = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(text, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next()?;
    // curl reads `https:/host` as an address.
    if authority.ends_with(':') {
        return None;
    }
    if authority.contains(|c: char| c == '\\' || c.is_whitespace() || (hole::is_reserved(c) && c != hole::NUMBER))
        || authority.matches('@').count() > 1
    {
        return None;
    }
    let host = without_port(authority.rsplit('@').next()?).trim_end_matches('.').to_ascii_lowercase();
    if let Some(address) = host.strip_prefix('[') {
        let address: Ipv6Addr = address.strip_suffix(']')?.parse().ok()?;
        return Some(address.to_ipv4_mapped().map_or_else(|| format!("[{address}]"), |address| address.to_string()));
    }
    let is_plain = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'));
    let last = host.rsplit('.').next()?;
    let is_numeric = last.starts_with("0x") || last.chars().all(|c| c.is_ascii_digit());
    (is_plain && (!is_numeric || host.parse::<Ipv4Addr>().is_ok())).then_some(host)
}

pub fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "[::1]") || host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_loopback())
}
