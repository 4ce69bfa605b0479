//! Hosts that a program reaches, and whether its call is a plain query.

use super::Analyzer;
use super::state::Choices;
use crate::part::{Access, Effect, Touch};
use crate::rules::domain::host_of;
use toolgate_programs::{Does, Reading, Role};
use toolgate_value::{Arg, Value, hole};

impl Analyzer<'_> {
    /// Adds the hosts and the queries, and makes `reading.does` stricter if the call is more than a query.
    pub(super) fn follow_services(&mut self, reading: &mut Reading, args: &[Arg], cwd: &Choices) {
        let mut does = reading.does;
        let mut services = Vec::new();
        for used in &reading.uses {
            let text = used.value.as_str();
            let is_usual = |host: &Option<String>| {
                host.as_ref().is_some_and(|host| reading.hosts.split(' ').any(|usual| usual == host))
            };
            match used.role {
                Role::Url if let Some(path) = crate::calls::local_file(text) => {
                    self.touch(Touch::new(Access::Read, path), cwd);
                    does = does.max(Does::Run);
                }
                Role::Url => {
                    let host = host_of(&used.value);
                    let is_web = text.split_once("://").is_none_or(|(scheme, _)| matches!(scheme, "http" | "https"));
                    // A service without a dot in its name would be taken for a program.
                    match host.clone().filter(|host| is_web && (host.contains(['.', ':']) || host == "localhost")) {
                        Some(host) => services.push(host),
                        None => does = does.max(Does::Run),
                    }
                    self.hazards.effects.push(Effect::Reach { host, needs_rule: false });
                    self.touch_download(reading, &used.value, cwd);
                }
                Role::Any | Role::Text
                    if reading.does >= Does::Run
                        && used.operand
                        && ["https://", "http://", "ssh://", "git@"].iter().any(|start| text.starts_with(start)) =>
                {
                    self.hazards
                        .effects
                        .extend(host_in(text).map(|host| Effect::Reach { host: Some(host), needs_rule: false }));
                }
                Role::Host | Role::Target if used.role == Role::Host || names_a_host(text) => {
                    let host = host_in(text);
                    if !is_usual(&host) {
                        does = does.max(Does::Run);
                    }
                    // A target that is not known is more likely a number than an address.
                    self.hazards.effects.extend(
                        (host.is_some() || used.role == Role::Host)
                            .then_some(Effect::Reach { host, needs_rule: false }),
                    );
                }
                Role::Method
                    if !["GET", "HEAD"].iter().any(|method| text.eq_ignore_ascii_case(method))
                        && !is_graphql(reading, args) =>
                {
                    does = does.max(Does::Change)
                }
                Role::Body => {
                    let value =
                        text.split_once('=').filter(|(name, _)| !name.contains('@')).map_or(text, |(_, value)| value);
                    let sent = value.strip_prefix(['@', '<']).or_else(|| {
                        text.split_once('@')
                            .filter(|(name, _)| {
                                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                            })
                            .map(|(_, file)| file)
                    });
                    if let Some(file) = sent.or(value.starts_with(hole::is_unknown).then_some(value)) {
                        does = does.max(Does::Run);
                        let file = file.split(';').next().unwrap_or_default().trim_matches('"');
                        // Unknown text is seldom `@file`, so it is held only against the names in deny rules.
                        let actor =
                            if sent.is_some() { crate::part::Actor::Program } else { crate::part::Actor::Guess };
                        self.touch(
                            Touch {
                                actor,
                                ..Touch::new(Access::Read, Value::with_holes(if file == "-" { "" } else { file }))
                            },
                            cwd,
                        );
                    }
                }
                Role::Read if does == Does::Query && reading.uses_of(Role::Url).next().is_some() => does = Does::Run,
                _ => {}
            }
        }
        if reading.name == "gh api" && !is_gh_query(reading, args) {
            does = does.max(Does::Change);
        }
        if does == Does::Query {
            services.extend(services.is_empty().then(|| reading.program().to_owned()));
            self.hazards.effects.extend(services.into_iter().map(Effect::Query));
        }
        // A runner stays one, whatever host it reaches.
        if reading.does <= Does::Run {
            reading.does = does;
        }
    }

    /// `curl -O` and `wget` name the file after the address.
    fn touch_download(&mut self, reading: &Reading, url: &Value, cwd: &Choices) {
        if reading.has("-O") == (reading.name == "curl") && matches!(reading.name.as_str(), "curl" | "wget") {
            let name = crate::paths::file_name(url.as_str().split(['?', '#']).next().unwrap_or_default());
            for folder in reading
                .uses
                .iter()
                .filter(|used| matches!(used.role, Role::Write | Role::Create))
                .filter(|used| used.value.as_str() == ".")
            {
                self.touch(
                    Touch::new(Access::Write, Value::with_holes(crate::paths::join(folder.value.as_str(), name))),
                    cwd,
                );
            }
        }
    }
}

/// The host in an address, or in `user@host:path`.
fn host_in(text: &str) -> Option<String> {
    host_of(&Value::with_holes(if text.contains("://") { text } else { text.split(':').next().unwrap_or(text) }))
}

/// Whether a name at a service is an address, `user@host:path`, or `host.tld/owner/repo`.
fn names_a_host(target: &str) -> bool {
    let first = target.split(['/', '?']).next().unwrap_or_default();
    first.contains(|c| c == ':' || hole::is_open(c)) || (first.contains('.') && target.contains('/'))
}

fn is_graphql(reading: &Reading, args: &[Arg]) -> bool {
    reading.name == "gh api"
        && reading.operands.iter().any(|at| args[*at].value.as_str() == "graphql")
        && reading.values("-X").all(|method| method.as_str() == "POST")
}

/// Fields make `gh api` a POST, unless the method says otherwise or they hold a GraphQL query.
fn is_gh_query(reading: &Reading, args: &[Arg]) -> bool {
    let fields = || reading.values("-f").chain(reading.values("-F"));
    if !is_graphql(reading, args) {
        return fields().next().is_none() || reading.has("-X");
    }
    fields().all(|field| match field.prefix().split_once('=') {
        Some(("query", _)) => {
            !field.is_open()
                && !field.has_glob()
                && toolgate_languages::graphql_is_query(
                    &field.as_str()["query=".len()..].replace(hole::is_reserved, "0"),
                )
        }
        other => other.is_some(),
    })
}
