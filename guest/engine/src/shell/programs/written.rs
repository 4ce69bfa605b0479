//! Scripts that a call writes and then runs. They are followed so that the deny rules see what is in them.

use crate::part::{Access, Effect};
use crate::paths;
use crate::shell::Analyzer;
use crate::shell::invocation::Invocation;
use crate::shell::state::{ARGUMENTS, State, Variable};
use crate::shell::streams::Stream;
use crate::shell::touches::absolute;
use toolgate_programs::{Does, Reading, Role};
use toolgate_value::Value;

/// How many of a file's texts are kept.
const MOST_TEXTS: usize = 8;

impl Analyzer<'_> {
    /// Notes that `output` goes to the files that `effects` write.
    pub fn remember_written(&mut self, effects: &[Effect], output: &Stream, appends: bool) {
        let Stream::Text(texts) = output else { return };
        let files = effects.iter().filter_map(|effect| match effect {
            Effect::Touch(touch) if touch.access == Access::Write => Some(&touch.path),
            _ => None,
        });
        for (file, text) in files.take(4).flat_map(|file| texts.only().map(|text| (file, text))) {
            if !self.spend(text.as_str().len()) {
                return;
            }
            let texts = self.written.entry(paths::normalize(file.as_str())).or_default();
            match texts.last_mut() {
                Some(last) if appends => last.push(text.as_str()),
                // The command may not be reached, so an earlier text may still be there.
                _ => {
                    texts.retain(|earlier| earlier != text);
                    texts.drain(..texts.len().saturating_sub(MOST_TEXTS - 1));
                    texts.push(text.clone());
                }
            }
        }
    }

    /// Notes that `path` becomes such a script, or another name for an installed program.
    pub fn remember_copied(&mut self, source: &Value, path: &Value) {
        let Some(source) = source.exact() else { return };
        let texts = match self.written.get(&paths::normalize(source)) {
            Some(texts) => texts.clone(),
            None if paths::parent(source).ends_with("bin") && !source.contains('\'') => {
                vec![Value::text(&format!("'{source}' \"$@\"\n"))]
            }
            None => return,
        };
        if self.spend(texts.iter().map(|text| text.as_str().len()).sum()) {
            self.written.insert(paths::normalize(path.as_str()), texts);
        }
    }

    pub fn follow_written_script(&mut self, at: usize, reading: &Reading, invocation: &Invocation, state: &State) {
        if self.written.is_empty() {
            return;
        }
        let is_shell = matches!(reading.name.as_str(), "bash" | "source") && reading.does == Does::Run;
        let (file, index) = match (reading.uses_of(Role::Read).next(), &invocation.args[0].value) {
            (Some(script), _) if is_shell => (&script.value, script.index),
            (_, name) if name.as_str().contains('/') => (name, 0),
            _ => return,
        };
        let mut child = state.for_child();
        // With no arguments, `source` leaves the shell's own.
        if let Some(arguments) =
            invocation.args.get(index + 1..).filter(|rest| reading.name != "source" || !rest.is_empty())
        {
            child.set(ARGUMENTS, Variable::array(arguments.to_vec()));
        }
        for path in absolute(file, &state.cwd) {
            // While it is taken out, a script that runs itself is not followed for ever.
            let Some((path, texts)) = self.written.remove_entry(&paths::normalize(path.as_str())) else { continue };
            for text in &texts {
                let first_line = text.as_str().lines().next().filter(|line| line.starts_with("#!"));
                if is_shell || first_line.is_none_or(|line| line.split(' ').any(|word| word.ends_with("sh"))) {
                    self.follow_child_shell(at, text, invocation.span, child.clone(), true);
                }
            }
            self.written.entry(path).or_insert(texts);
        }
    }
}
