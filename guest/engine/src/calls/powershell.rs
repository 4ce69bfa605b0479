//! PowerShell, as far as rules can be matched: plain commands, split at `;` and `|`.

use crate::Engine;
use crate::decision::Code;
use crate::part::{Access, Actor, Call, Effect, Need, Part, Touch, program_name};
use crate::rules::domain::host_of;
use std::rc::Rc;
use toolgate_value::{Arg, Value};

/// Each cmdlet with its default aliases, in lower case.
const ALIASES: &[(&str, &str)] = &[
    ("add-content", "ac"),
    ("clear-content", "clc"),
    ("copy-item", "copy cp cpi"),
    ("foreach-object", "% foreach"),
    ("get-childitem", "dir gci ls"),
    ("get-command", "gcm"),
    ("get-content", "cat gc type"),
    ("get-item", "gi"),
    ("get-location", "gl pwd"),
    ("get-process", "gps ps"),
    ("invoke-command", "icm"),
    ("invoke-expression", "iex"),
    ("invoke-item", "ii"),
    ("invoke-restmethod", "irm"),
    ("invoke-webrequest", "iwr"),
    ("measure-object", "measure"),
    ("move-item", "mi move mv"),
    ("new-item", "ni"),
    ("new-alias", "nal"),
    ("remove-item", "del erase rd ri rm rmdir"),
    ("rename-item", "ren rni"),
    ("select-object", "select"),
    ("select-string", "sls"),
    ("set-alias", "sal"),
    ("set-item", "si"),
    ("set-location", "cd chdir sl"),
    ("sort-object", "sort"),
    ("start-job", "sajb"),
    ("start-process", "saps start"),
    ("stop-process", "kill spps"),
    ("tee-object", "tee"),
    ("where-object", "? where"),
    ("write-output", "echo write"),
];

const WRITERS: &[&str] = &[
    "add-content",
    "clear-content",
    "copy-item",
    "move-item",
    "new-item",
    "out-file",
    "rename-item",
    "set-content",
    "tee-object",
];

/// `name` in lower case, without its module, and with an alias resolved.
pub(crate) fn cmdlet(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name
        .strip_prefix("microsoft.powershell.")
        .and_then(|rest| rest.split_once('\\'))
        .map_or(name.as_str(), |(_, name)| name);
    ALIASES
        .iter()
        .find(|(_, aliases)| aliases.split(' ').any(|alias| alias == name))
        .map_or(name, |(cmdlet, _)| cmdlet)
        .to_owned()
}

pub(crate) fn runs_any_code(name: &str) -> bool {
    let runners = [
        "invoke-expression",
        "invoke-command",
        "invoke-item",
        "start-process",
        "start-job",
        "set-alias",
        "new-alias",
        "powershell",
        "cmd",
    ];
    runners.contains(&cmdlet(name).trim_end_matches(".exe"))
}

pub(crate) fn analyze(engine: &Engine, command: &str, cwd: &str) -> Call {
    let script: Rc<str> = command.into();
    let mut call = Call { command: Some(script.clone()), ..Call::default() };
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let (mut start, mut is_plain, mut pipe) = (0, true, (0, 0));
    for (at, c) in command.char_indices().chain([(command.len(), '\n')]) {
        let is_end = at == command.len();
        // PowerShell also takes typographic quotes and dashes, so only ASCII is plain.
        is_plain &= if quote == Some('\'') {
            c.is_ascii() && !is_end
        } else {
            c.is_ascii() && !"$`".contains(c) && !(is_end && quote.is_some())
        };
        match (quote.filter(|_| !is_end), c) {
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => word.get_or_insert_default().push(c),
            (None, '\'' | '"') => (quote, word) = (Some(c), word.or(Some(String::new()))),
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, ';' | '|' | '\n' | '\r' | '&' | '(' | ')' | '{' | '}') => {
                is_plain &= !"(){}".contains(c)
                    && (c != '&' || command[at + 1..].starts_with('&') || command[..at].ends_with('&'));
                words.extend(word.take());
                if !words.is_empty() {
                    // Only what parts words is trimmed, since a word may consist of other white space.
                    let typed = command[start..at].trim_start_matches([' ', '\t']);
                    let begin = at - typed.len();
                    let span = begin..begin + typed.trim_end_matches([' ', '\t']).len();
                    let part = plain_part(engine, std::mem::take(&mut words), cwd);
                    call.parts.push(Part {
                        typed: Some((script.clone(), span.clone())),
                        span,
                        pipe: Some(pipe),
                        ..part
                    });
                }
                pipe = if c == '|' { (pipe.0, pipe.1 + 1) } else { (pipe.0 + 1, 0) };
                start = at + 1;
            }
            (None, _) => {
                is_plain &= !"<>@#[".contains(c) && !c.is_control();
                word.get_or_insert_default().push(c);
            }
        }
    }
    if !is_plain || command.contains("--%") {
        call.parts.push(Part {
            span: 0..command.len(),
            unfollowed: true,
            checks: vec![Code::Substitution],
            ..Part::default()
        });
    }
    call
}

fn plain_part(engine: &Engine, mut words: Vec<String>, cwd: &str) -> Part {
    words[0] = cmdlet(&words[0]);
    let name = words[0].as_str();
    let args: Vec<Arg> = words.iter().map(|word| Arg::one(Value::text(&word.to_lowercase()))).collect();
    let mut reading = engine.catalog.read(&program_name(&name.replace('\\', "/"), &engine.catalog), &args);
    if name.starts_with("write-") || name == "select-string" {
        // Their arguments are text, not commands.
        reading.does = toolgate_programs::Does::Look;
    }
    let (access, actor) = match name {
        "remove-item" => (Access::Delete, Actor::Program),
        "get-content" => (Access::Read, Actor::Program),
        "get-childitem" | "get-item" | "set-location" | "test-path" => (Access::List, Actor::Program),
        _ if WRITERS.contains(&name) => (Access::Write, Actor::Program),
        _ => (Access::Read, Actor::Guess),
    };
    let operands = words[1..].iter().filter_map(|word| {
        if word.starts_with('-') { word.split_once(':').map(|(_, value)| value) } else { Some(word.as_str()) }
    });
    let hosts = words.iter().filter(|word| word.contains("://")).filter_map(|url| host_of(&Value::text(url)));
    let reached = hosts.map(|host| Effect::Reach { host: Some(host), needs_rule: false });
    let redirects = words.iter().enumerate().filter_map(|(at, word)| match word.rsplit_once('>')?.1 {
        "" => words.get(at + 1).map(String::as_str),
        attached => Some(attached),
    });
    let redirects = redirects.filter_map(|file| engine.places.absolute(&file.replace('\\', "/"), cwd));
    let written = redirects
        .map(|file| Effect::Touch(Touch { actor: Actor::Shell, ..Touch::new(Access::Write, Value::text(&file)) }));
    let paths = operands.flat_map(|word| word.split(',')).filter(|path| !path.is_empty()).map(|path| {
        let path = engine.places.absolute(&path.replace('\\', "/"), cwd).filter(|_| !path.contains(':'));
        path.map_or_else(Value::unknown, |path| {
            Value::with_holes(Value::text(&path).as_str().replace('*', &toolgate_value::hole::NAME.to_string()))
        })
    });
    let known = paths.filter(|path| actor != Actor::Guess || !path.has_unknown());
    let effects = known
        .map(|path| Effect::Touch(Touch { actor, ..Touch::new(access, path) }))
        .chain(reached)
        .chain(written)
        .collect();
    Part {
        unfollowed: runs_any_code(name) || name == ".",
        changes: access.changes(),
        need: Need::Rule,
        args,
        reading,
        effects,
        ..Part::default()
    }
}
