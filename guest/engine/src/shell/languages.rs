//! Programs in `sed`, `awk` and `jq`.

use super::Analyzer;
use super::state::State;
use super::streams::Stream;
use crate::decision::Code;
use crate::part::{Access, Need, Touch};
use toolgate_languages::Findings;
use toolgate_programs::{Reading, Role};
use toolgate_syntax::ast::Span;
use toolgate_value::Value;

type Scanner = fn(&str) -> Findings;

impl Analyzer<'_> {
    /// `jq -f FILE` is as harmless as the filter in that file.
    fn follow_filter_files(&mut self, reading: &Reading, state: &State) {
        for file in reading.values("-f").filter(|_| reading.name == "jq") {
            let spots = self
                .spots(file, &state.cwd)
                .filter(|_| !self.disturbed.created && !file.as_str().starts_with("/dev/") && file.as_str() != "-");
            let is_harmless = |real: &str| match self.view.read(real) {
                Some(filter) => toolgate_languages::jq(&filter) == Findings::default(),
                None => self.view.inspect(real) == crate::Entry::Missing,
            };
            // A file outside the working directories is not ours to open, and needs a rule anyway.
            let mut inside =
                spots.iter().flatten().filter(|spot| self.engine.is_working_directory(&spot.real, self.view));
            if spots.is_none() || !inside.all(|spot| is_harmless(&spot.real)) {
                self.check(Code::JqSystem);
            }
        }
    }

    pub(super) fn follow_languages(&mut self, at: usize, reading: &Reading, span: &Span, state: &State) {
        self.follow_filter_files(reading, state);
        let scanners: [(Role, Scanner); 3] = [
            (Role::Sed, toolgate_languages::sed),
            (Role::Awk, toolgate_languages::awk),
            (Role::Jq, toolgate_languages::jq),
        ];
        for (role, scan) in scanners {
            let texts: Vec<&str> = reading.uses_of(role).map(|used| used.value.as_str()).collect();
            if texts.is_empty() {
                continue;
            }
            let program = Value::with_holes(texts.join("\n"));
            if program.is_open() || program.has_glob() {
                // As with a script in a file, there is nothing to look into.
                self.parts[at].require(Need::ExactRule);
                continue;
            }
            // As `sed -n "$(...),+9p"` becomes when the substitution prints nothing. Every sed refuses it.
            if role == Role::Sed && program.as_str().starts_with(',') {
                continue;
            }
            let findings = scan(program.as_str());
            if role == Role::Jq {
                if findings != Findings::default() {
                    self.check(Code::JqSystem);
                }
                continue;
            }
            if findings.environment {
                self.check(Code::DangerousVariable);
            }
            self.hazards.unfollowed |= findings.runs_unknown;
            for (access, paths, unknown) in [
                (Access::Read, &findings.reads, findings.reads_unknown),
                (Access::Write, &findings.writes, findings.writes_unknown),
            ] {
                let paths = paths
                    .iter()
                    .filter(|path| *path != "-" || access == Access::Write)
                    .map(|path| Value::text(path))
                    .chain(unknown.then(Value::unknown));
                paths.for_each(|path| self.touch(Touch::new(access, path), &state.cwd));
            }
            for command in &findings.commands {
                self.parts[at].require(Need::Rule);
                let stdin = std::mem::replace(&mut self.context.stdin, Stream::Unknown);
                self.follow_child_shell(at, &Value::text(command), span, state.for_child(), false);
                self.context.stdin = stdin;
            }
        }
    }
}
