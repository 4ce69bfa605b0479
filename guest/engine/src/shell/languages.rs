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

impl Analyzer<'_> {
    pub(super) fn follow_languages(&mut self, at: usize, reading: &Reading, span: &Span, state: &State) {
        let scanners: [(Role, fn(&str) -> Findings); 3] = [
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
