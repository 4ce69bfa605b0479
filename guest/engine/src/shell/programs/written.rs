//! Scripts that a call writes and then runs. They are followed so that the deny rules see what is in them.

use crate::part::{Access, Effect};
use crate::paths;
use crate::shell::Analyzer;
use crate::shell::invocation::Invocation;
use crate::shell::state::State;
use crate::shell::streams::Stream;
use crate::shell::touches::absolute;
use toolgate_programs::{Does, Reading, Role};
use toolgate_value::Value;

impl Analyzer<'_> {
    /// Notes that `output` goes to the files that `effects` write.
    pub fn remember_written(&mut self, effects: &[Effect], output: &Stream) {
        let Stream::Text(texts) = output else { return };
        let files = effects.iter().filter_map(|effect| match effect {
            Effect::Touch(touch) if touch.access == Access::Write => Some(&touch.path),
            _ => None,
        });
        for (file, text) in files.take(4).flat_map(|file| texts.only().map(|text| (file, text))) {
            // It may be appended, so what was there stays.
            if self.spend(text.as_str().len()) {
                self.written.entry(paths::normalize(file.as_str())).or_default().push(text.as_str());
            }
        }
    }

    /// Notes that `path` becomes such a script, or another name for an installed program.
    pub fn remember_copied(&mut self, source: &Value, path: &Value) {
        let Some(source) = source.exact() else { return };
        let text = match self.written.get(&paths::normalize(source)) {
            Some(text) => text.clone(),
            None if paths::parent(source).ends_with("bin") && !source.contains('\'') => {
                Value::text(&format!("'{source}' \"$@\"\n"))
            }
            None => return,
        };
        if self.spend(text.as_str().len()) {
            self.written.insert(paths::normalize(path.as_str()), text);
        }
    }

    pub fn follow_written_script(&mut self, at: usize, reading: &Reading, invocation: &Invocation, state: &State) {
        if self.written.is_empty() {
            return;
        }
        let is_shell = matches!(reading.name.as_str(), "bash" | "source") && reading.does == Does::Run;
        let file = match (reading.uses_of(Role::Read).next(), &invocation.args[0].value) {
            (Some(script), _) if is_shell => &script.value,
            (_, name) if name.as_str().contains('/') => name,
            _ => return,
        };
        for path in absolute(file, &state.cwd) {
            // Taking it out keeps a script that runs itself from being followed for ever.
            let Some(text) = self.written.remove(&paths::normalize(path.as_str())) else { continue };
            let first_line = text.as_str().lines().next().filter(|line| line.starts_with("#!"));
            if is_shell || first_line.is_none_or(|line| line.split(' ').any(|word| word.ends_with("sh"))) {
                self.follow_child_shell(at, &text, invocation.span, state.for_child(), true);
            }
        }
    }
}
