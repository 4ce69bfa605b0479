//! `xargs`: from its input to the commands that it runs.

use super::Analyzer;
use super::state::{Choices, State};
use super::streams::Stream;
use super::words::arrangements;
use toolgate_programs::Reading;
use toolgate_value::{Arg, Value, hole};

impl Analyzer<'_> {
    /// The commands that `xargs` may build from `args` and its input.
    pub(super) fn xargs_lists(&mut self, reading: &Reading, args: Vec<Arg>, state: &State) -> Vec<Vec<Arg>> {
        let stdin = self.context.stdin.clone();
        let is_paths = matches!(stdin, Stream::Paths { .. });
        let is_split_oddly = reading.has("-a")
            || reading.has("-E")
            || reading.has("-e")
            || (reading.has("-0") && !is_paths)
            || reading.values("-d").any(|delimiter| !matches!(delimiter.as_str(), "\n" | "\\n"));
        let mut lines = if is_split_oddly { Choices::unknown() } else { self.line_values(&stdin) };
        if stdin.has_secret() || lines.iter().any(|line| line.as_str().contains(['\'', '"', '\\'])) {
            lines = lines.or(&Choices::hole(if stdin.has_secret() { hole::SECRET } else { hole::ANY })).scrambled();
        }
        let keeps_blanks = reading.has("-0") || reading.has("-d");
        let replaced = reading.options.iter().rfind(|given| matches!(given.name.as_str(), "-I" | "-i" | "-J"));
        let mut lists = Vec::new();
        if let Some(given) = replaced {
            let placeholder = given.value.as_ref().map_or("{}", Value::as_str);
            let is_unquoted = !keeps_blanks
                && lines
                    .iter()
                    .any(|line| line.has_glob() && self.fragments(line, &state.cwd).iter().any(Arg::may_spill));
            let lines = if is_unquoted || hole::first(placeholder).is_some() || placeholder.is_empty() {
                lines.scrambled()
            } else {
                lines
            };
            let filled = |line: &Value| {
                args.iter()
                    .map(|arg| Arg {
                        value: Value::with_holes(arg.value.as_str().replace(placeholder, line.as_str().trim_start())),
                        many: arg.many || (given.name == "-J" && arg.value.as_str() == placeholder),
                    })
                    .collect::<Vec<_>>()
            };
            if self.spend(
                lines.iter().map(|line| line.as_str().len()).sum::<usize>()
                    * args.iter().map(|arg| arg.value.as_str().len()).sum::<usize>(),
            ) {
                lists.extend(lines.iter().map(filled));
            }
            // GNU xargs leaves the name alone, and a later `-n` or `-L` switches the replacing off.
            let named_as_written: Vec<_> =
                lists.iter().filter(|list| list[0] != args[0]).map(|list| [&args[..1], &list[1..]].concat()).collect();
            lists.extend(named_as_written);
            if !reading
                .options
                .iter()
                .any(|later| later.index >= given.index && matches!(later.name.as_str(), "-n" | "-L" | "-l"))
            {
                return lists;
            }
            return [lists, vec![[args, vec![Arg::anything()]].concat()]].concat();
        }
        let is_batched = ["-n", "-L", "-l", "-s"].iter().any(|option| reading.has(option));
        let words = |text: &Value| {
            if keeps_blanks {
                text.as_str().lines().map(Value::with_holes).collect::<Vec<_>>()
            } else {
                text.as_str().split_ascii_whitespace().map(Value::with_holes).collect()
            }
        };
        let inputs = match &stdin {
            Stream::Text(texts) if !is_batched && !lines.iter().any(|line| line.has_unknown() || line.has_glob()) => {
                texts.iter().map(|text| words(text).into_iter().map(Arg::one).collect()).collect()
            }
            _ => {
                let fragments = lines
                    .iter()
                    .filter(|line| line.has_glob() && !keeps_blanks)
                    .flat_map(|line| self.fragments(line, &state.cwd));
                let fragments: Vec<Arg> = fragments.collect();
                let mut inputs = arrangements(&Choices::of(lines.iter().flat_map(words)));
                inputs[1].extend(fragments);
                // With no input, GNU xargs still runs the command once.
                inputs.split_off(usize::from(reading.has("-r")))
            }
        };
        inputs.into_iter().map(|input: Vec<Arg>| [args.clone(), input].concat()).collect()
    }
}
