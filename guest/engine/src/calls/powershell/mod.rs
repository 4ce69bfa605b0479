//! PowerShell, as far as rules can be matched: plain commands, split at `;` and `|`.

mod cmdlets;
mod commands;

pub(crate) use cmdlets::{cmdlet, runs_any_code};

use super::PATHS_LIMIT;
use crate::decision::{Code, Decision};
use crate::part::{Access, Actor, Call, Effect, Need, Part, Touch, program_name};
use crate::paths::{self, View};
use crate::rules::domain::host_of;
use crate::{Engine, Refusal, shell};
use commands::Command;
use std::rc::Rc;
use toolgate_programs::{Does, Walk};
use toolgate_syntax::COMMANDS_LIMIT;
use toolgate_value::{Arg, Value, hole, wildcard};

/// Past this many, the working directory is not known.
const MOST_FOLDERS: usize = 8;

struct Follower<'a> {
    engine: &'a Engine,
    view: &'a View<'a>,
    /// Each folder that the next command may run in.
    folders: Vec<String>,
}

pub(crate) fn analyze(engine: &Engine, command: &str, cwd: &str, view: &View) -> Result<Call, Refusal> {
    let script: Rc<str> = command.into();
    let (commands, is_plain) = commands::split(command, COMMANDS_LIMIT);
    let words: usize = commands.iter().map(|command| command.words.len()).sum();
    if commands.len() > COMMANDS_LIMIT || words > PATHS_LIMIT {
        return Err(Decision::deny(Code::Limit, "The text holds more than 50,000 commands or 60,000 words.").into());
    }
    let mut follower = Follower { engine, view, folders: vec![cwd.to_owned()] };
    let mut parts = Vec::new();
    for command in commands {
        let (typed, span, pipe) =
            (Some((script.clone(), command.span.clone())), command.span.clone(), Some(command.pipe));
        parts.push(Part { typed, span, pipe, ..follower.part(command)? });
    }
    if !is_plain {
        parts.push(Part {
            span: 0..command.len(),
            unfollowed: true,
            checks: vec![Code::Substitution],
            ..Part::default()
        });
    }
    Ok(Call { parts, command: Some(script), ..Call::default() })
}

impl Follower<'_> {
    fn part(&mut self, Command { mut words, pipe: (_, stage), .. }: Command) -> Result<Part, Refusal> {
        words[0] = cmdlet(&words[0]);
        let name = words[0].as_str();
        let args: Vec<Arg> = words.iter().map(|word| Arg::one(Value::text(&word.to_lowercase()))).collect();
        let (catalog, access) = (&self.engine.catalog, cmdlets::access(name));
        let program = program_name(&name.replace('\\', "/"), catalog);
        let mut reading = catalog.read(&program, &if name.contains('-') { spelled_out(&args) } else { args.clone() });
        if name.starts_with("write-") || name == "select-string" {
            // Their arguments are text, not commands.
            reading.does = Does::Look;
        }
        let unfollowed = runs_any_code(name) || name == ".";
        let mut part = Part {
            unfollowed,
            changes: access.is_some_and(Access::changes),
            need: Need::Rule,
            args,
            reading,
            ..Part::default()
        };
        if part.reading.described && !unfollowed {
            self.follow_program(&program, &words[1..], &mut part)?;
        }
        self.touch_operands(&words, &mut part);
        if let Some(access) = access
            && stage > 0
            && cmdlets::takes_piped_paths(name)
        {
            part.effects.push(Effect::Touch(Touch::new(access, Value::unknown())));
        }
        let hosts = words.iter().filter(|word| word.contains("://")).filter_map(|url| host_of(&Value::text(url)));
        part.effects.extend(hosts.map(|host| Effect::Reach { host: Some(host), actor: Actor::Implied }));
        for file in written_files(&words).flat_map(|file| self.paths(file)) {
            part.effects.push(Effect::Touch(Touch { actor: Actor::Shell, ..Touch::new(Access::Write, file) }));
        }
        if matches!(name, "set-location" | "push-location") {
            self.change_directory(&words);
        }
        Ok(part)
    }

    /// A described program does with its arguments what it would do under bash.
    fn follow_program(&self, program: &str, arguments: &[String], part: &mut Part) -> Result<(), Refusal> {
        let quoted = arguments.iter().map(|word| format!(" '{}'", word.replace('\\', "/").replace('\'', "'\\''")));
        let line: String = [program.to_owned()].into_iter().chain(quoted).collect();
        for folder in &self.folders {
            let inner = shell::analyze(self.engine, &line, folder, self.view)?.parts;
            part.unfollowed |= inner.len() > 1 || inner.iter().any(|inner| inner.unfollowed);
            for inner in inner {
                part.require(inner.need);
                part.changes |= inner.changes;
                part.effects.extend(inner.effects);
            }
        }
        Ok(())
    }

    fn touch_operands(&self, words: &[String], part: &mut Part) {
        let access = cmdlets::access(&words[0]);
        let recurses = part.args.iter().any(|arg| abbreviates(arg.value.as_str(), "-recurse"));
        let walk = if recurses { Walk::All } else { Walk::None };
        let mut operands: Vec<&str> = operands(words).collect();
        // The first operand of this one is a pattern, unless a parameter's name says otherwise.
        let has_pattern = words[0] == "select-string" && words.get(1).is_some_and(|first| !first.starts_with('-'));
        if has_pattern {
            operands.remove(0);
        }
        for path in operands
            .iter()
            .flat_map(|word| word.split(','))
            .filter(|path| !path.is_empty())
            .flat_map(|path| self.paths(path))
        {
            // What is copied or moved is read too.
            if matches!(words[0].as_str(), "copy-item" | "move-item") {
                part.effects.push(Effect::Touch(Touch { walk, ..Touch::new(Access::Read, path.clone()) }));
            }
            match access {
                Some(access) => part.effects.push(Effect::Touch(Touch { walk, ..Touch::new(access, path) })),
                None if path.has_unknown() => {}
                None => {
                    part.effects.push(Effect::Touch(Touch { actor: Actor::Guess, ..Touch::new(Access::Read, path) }))
                }
            }
        }
    }

    /// `word` as a path, from each folder.
    fn paths(&self, word: &str) -> Vec<Value> {
        let word = word.replace('\\', "/");
        let in_home = ["$HOME", "$home", "$env:USERPROFILE"].iter().find_map(|home| word.strip_prefix(home));
        let word = in_home.map_or(word.clone(), |rest| format!("~{rest}"));
        if matches!(word.as_bytes(), [_, b':', b'/']) {
            return vec![Value::text("/")];
        }
        if word.contains([':', '$']) {
            return vec![Value::unknown()];
        }
        let glob = wildcard::from_glob(&Value::text(&word).as_str().replace('[', "\\["), hole::NAME);
        let from =
            |folder: &String| self.engine.places.absolute(&glob, folder).map_or_else(Value::unknown, Value::with_holes);
        self.folders.iter().map(from).collect()
    }

    /// It may fail, so the earlier folders stay possible.
    fn change_directory(&mut self, words: &[String]) {
        let entered = self.paths(operands(words).last().unwrap_or("~"));
        self.folders.extend(
            entered.iter().map(|folder| {
                if folder.exact().is_some() { paths::normalize(folder.as_str()) } else { hole::ANY.into() }
            }),
        );
        self.folders.sort_unstable();
        self.folders.dedup();
        if self.folders.len() > MOST_FOLDERS {
            self.folders = vec![hole::ANY.into()];
        }
    }
}

/// The words that are not the names of parameters, and the values in `-Name:value`.
fn operands(words: &[String]) -> impl Iterator<Item = &str> {
    words[1..].iter().filter_map(|word| {
        if word.starts_with('-') { word.split_once(':').map(|(_, value)| value) } else { Some(word.as_str()) }
    })
}

/// The targets of `>` and of `-OutFile`.
fn written_files(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().enumerate().filter_map(|(at, word)| {
        let attached =
            if word.len() > 4 && abbreviates(&word.to_lowercase(), "-outfile") { "" } else { word.rsplit_once('>')?.1 };
        let file = if attached.is_empty() { words.get(at + 1)? } else { attached };
        (!file.eq_ignore_ascii_case("$null")).then_some(file)
    })
}

fn abbreviates(word: &str, parameter: &str) -> bool {
    word.len() > 1 && parameter.starts_with(word)
}

/// `args`, with the parameters that rules most often name written in full.
fn spelled_out(args: &[Arg]) -> Vec<Arg> {
    let in_full = |arg: &Arg| ["-force", "-recurse"].into_iter().find(|full| abbreviates(arg.value.as_str(), full));
    args.iter().map(|arg| in_full(arg).map_or_else(|| arg.clone(), |full| Arg::one(Value::text(full)))).collect()
}
