//! Commands that a part may amount to without being them: in arguments of unknown meaning, in code,
//! or under another name. A rule that matches one of these may match the part.

use crate::part::{Part, program_name};
use crate::{Engine, paths};
use toolgate_programs::{Does, Role};
use toolgate_value::{Arg, Value};

/// How many commands are tried for one part, and how many arguments each gets.
const MOST_MENTIONS: usize = 256;

/// Two ways to begin the same command.
const SYNONYMS: [(&str, &str); 6] = [
    ("docker container", "docker"),
    ("docker image rm", "docker rmi"),
    ("docker image", "docker"),
    ("docker-compose", "docker compose"),
    ("podman container", "podman"),
    ("uv pip", "pip"),
];

/// Programs that run each of their operands, not only the first.
const TASK_RUNNERS: [&str; 6] = ["make", "just", "gradle", "gradlew", "mvn", "rake"];

/// What may stand before a command's name.
const RESERVED: [&str; 10] = ["if", "then", "elif", "else", "do", "while", "until", "time", "!", "{"];

/// Calls with which other languages start a program.
const STARTERS: [&str; 7] = ["system", "exec", "spawn", "popen", "Popen", "subprocess", "shell script"];

struct Search<'a, F> {
    engine: &'a Engine,
    is_ruled: F,
    found: Vec<Part>,
}

/// The commands that `part` mentions, if `is_ruled` says that a rule is about their program.
pub(super) fn mentioned(part: &Part, engine: &Engine, is_ruled: impl Fn(&str) -> bool) -> Vec<Part> {
    let mut search = Search { engine, is_ruled, found: Vec::new() };
    if !part.args.is_empty() && part.reading.does != Does::Look {
        search.other_names(part);
        search.arguments(part);
        search.code(part);
    }
    search.found
}

fn words(args: &[Arg]) -> impl Iterator<Item = &str> + Clone {
    args.iter().map(|arg| arg.value.as_str())
}

impl<F: Fn(&str) -> bool> Search<'_, F> {
    fn consider<'w>(&mut self, mut words: impl Iterator<Item = &'w str>) {
        let Some(name) = words.next().filter(|name| name.len() < 256 && self.found.len() < MOST_MENTIONS) else {
            return;
        };
        let program = program_name(name, &self.engine.catalog);
        // `internal/sudo` is more likely a package than a program.
        let is_command = !name.contains('/') || name.contains("bin/");
        if is_command && Value::with_holes(name).exact().is_some() && (self.is_ruled)(&program) {
            let args: Vec<Arg> = [name]
                .into_iter()
                .chain(words.take(MOST_MENTIONS))
                .map(|word| Arg::one(Value::with_holes(word)))
                .collect();
            self.found.push(Part { reading: self.engine.catalog.read(&program, &args), args, ..Part::default() });
        }
    }

    fn other_names(&mut self, part: &Part) {
        let (reading, program) = (&part.reading, part.reading.program());
        let rest = words(&part.args[reading.subcommands.last().map_or(1, |last| last + 1)..]);
        for (from, to) in SYNONYMS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            if let Some(after) =
                reading.name.strip_prefix(from).filter(|after| after.is_empty() || after.starts_with(' '))
            {
                self.consider(to.split(' ').chain(after.split_whitespace()).chain(rest.clone()));
            }
        }
        // `git-push` is `git push`, and `npx npm@10` runs `npm`.
        if let Some(subcommand) = program.strip_prefix("git-") {
            self.consider(["git", subcommand].into_iter().chain(rest.clone()));
        } else if let Some((name, _)) = program.rsplit_once('@') {
            self.consider([name].into_iter().chain(rest.clone()));
        } else if reading.name == "git push"
            && rest.clone().any(|word| word.contains(':') || word.contains("refs/heads/"))
        {
            let branches = rest.map(|word| word.rsplit(':').next().unwrap_or(word).trim_start_matches("refs/heads/"));
            self.consider(["git", "push"].into_iter().chain(branches));
        } else if TASK_RUNNERS.contains(&program) {
            reading
                .operands
                .iter()
                .skip(1)
                .for_each(|at| self.consider([program, part.args[*at].value.as_str()].into_iter()));
        } else if reading.danger == Some(toolgate_programs::Danger::Interpreter)
            && let Some(script) = reading.uses_of(Role::Read).find(|used| used.operand)
        {
            self.consider(
                [paths::file_name(script.value.as_str())]
                    .into_iter()
                    .chain(words(part.args.get(script.index + 1..).unwrap_or_default())),
            );
        }
    }

    fn arguments(&mut self, part: &Part) {
        let reading = &part.reading;
        let is_unclear_wrapper = reading.does == Does::Wrap && reading.opaque.is_some();
        if !is_unclear_wrapper && !matches!(reading.does, Does::Run | Does::Runner | Does::Remote | Does::Unsafe) {
            return;
        }
        let unclear: Vec<usize> = match reading.opaque {
            _ if reading.name == "parallel" => (1..part.args.len()).collect(),
            Some(first) if reading.does != Does::Run => (first + 1..part.args.len()).collect(),
            _ => reading.uses_of(Role::Any).map(|used| used.index).collect(),
        };
        for value in reading.options.iter().filter(|given| !given.listed).filter_map(|given| given.value.as_ref()) {
            self.shell_text(value.as_str());
        }
        for at in unclear {
            self.consider(words(&part.args[at..]).filter(|word| *word != ":::"));
            let text = part.args[at].value.as_str();
            let values = text.match_indices('=').take(4).map(|(equals, _)| &text[equals + 1..]);
            values.chain(text.contains(char::is_whitespace).then_some(text)).for_each(|text| self.shell_text(text));
        }
    }

    fn code(&mut self, part: &Part) {
        let language = part.reading.name.as_str();
        for code in part.reading.uses_of(Role::Code).map(|used| &used.value).chain(&part.code).map(Value::as_str) {
            if language == "pwsh" {
                self.shell_text(code);
            } else if STARTERS.iter().any(|call| code.contains(call)) {
                let calls = code.split(['(', '[', '\n']).filter(|call| call.trim_start().starts_with(['"', '\'', '`']));
                calls.for_each(|call| self.shell_text(call));
            }
            if matches!(language, "perl" | "ruby" | "php") {
                code.split('`').skip(1).step_by(2).for_each(|command| self.shell_text(command));
            }
        }
    }

    /// Text that may be a command line. It is split roughly, since it may as well be prose.
    fn shell_text(&mut self, text: &str) {
        for command in text.split([';', '|', '&', '\n', '(', ')', ']']) {
            let words = command.split([' ', '\t', ',', '"', '\'', '`', '\\']).filter(|word| !word.is_empty());
            let mut words = words.skip_while(|word| RESERVED.contains(word) || word.contains('='));
            let name = words.clone().next().filter(|name| name.len() < 32).unwrap_or_default();
            let runs_others = matches!(self.engine.catalog.does(name), Some(Does::Wrap | Does::Runner | Does::Remote));
            for _ in 0..if runs_others { 16 } else { 1 } {
                self.consider(words.clone());
                words.next();
            }
        }
    }
}
