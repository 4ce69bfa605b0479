//! Redirections: the files that the shell itself opens, and where a command's input comes from.

use super::Analyzer;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::decision::Code;
use crate::part::{Access, Actor, Effect, Touch};
use toolgate_syntax::ast::{Descriptor, Redirect, RedirectKind, Span, Word};
use toolgate_value::{Value, hole};

/// What redirections do to a command.
#[derive(Default)]
pub(super) struct Redirected {
    /// A file may not open, and then the command does not run.
    pub may_fail: bool,
    /// Its output may be mixed with something else, or go somewhere else as well.
    blurs_output: bool,
}

impl Analyzer<'_> {
    /// Adds the effects of `redirects` to the hazards, and sets the context's input.
    pub(super) fn redirect(&mut self, redirects: &[Redirect], state: &mut State) -> Redirected {
        let mut redirected = Redirected::default();
        let mut inputs = 0;
        for Redirect { span, descriptor, kind } in redirects {
            let is_output = matches!(kind, RedirectKind::Write(_) | RedirectKind::CopyOutput(_));
            let number = match descriptor {
                Descriptor::Default => u32::from(is_output),
                Descriptor::Number(number) => *number,
                Descriptor::Variable(name) => {
                    self.assign(name, super::state::Variable::scalar(Choices::hole(hole::NUMBER)), span, state);
                    10
                }
            };
            let mut input = Stream::Unknown;
            match kind {
                RedirectKind::Read(word) | RedirectKind::Write(word) | RedirectKind::ReadWrite(word) => {
                    let accesses: &[Access] = match kind {
                        RedirectKind::Read(_) => &[Access::Read],
                        RedirectKind::Write(_) => &[Access::Write],
                        _ => &[Access::Read, Access::Write],
                    };
                    let targets = self.targets(word, state);
                    let is_null = targets.iter().all(|target| target.as_str() == "/dev/null");
                    targets
                        .iter()
                        .for_each(|target| accesses.iter().for_each(|access| self.open(target, *access, state)));
                    self.outputs_rebound |= !is_output && number != 0;
                    redirected.may_fail |= !is_null;
                    redirected.blurs_output |= number == 1 || (is_output && !is_null);
                }
                RedirectKind::CopyInput(word) | RedirectKind::CopyOutput(word) => {
                    for target in self.targets(word, state) {
                        let is_descriptor = target
                            .as_str()
                            .trim_end_matches('-')
                            .chars()
                            .all(|c| c.is_ascii_digit() || c == hole::NUMBER);
                        if !is_descriptor {
                            // bash expands this word a second time.
                            if target.exact().is_none_or(|text| {
                                text.contains(['$', '`', '*', '?', '[', '~', '{', '\\', '"', '\'', '('])
                            }) {
                                self.lose_track(Code::Substitution);
                            }
                            self.open(&target, if is_output { Access::Write } else { Access::Read }, state);
                        }
                        let is_usual = matches!(target.as_str(), "1" | "2");
                        self.outputs_rebound |= is_descriptor && !is_usual && number != 0;
                        redirected.may_fail |= !is_usual;
                    }
                    redirected.blurs_output = true;
                }
                RedirectKind::HereString(word) => input = Stream::line(&self.expand_text(word, state)),
                RedirectKind::Heredoc(body) => {
                    input = Stream::Text(match body.get() {
                        Some(body) if body.expands && body.text.contains(['$', '`', '\\']) => {
                            self.expand_as_heredoc(&body.text, &body.span, state)
                        }
                        body => Choices::one(Value::with_holes(body.map_or("", |body| &body.text))),
                    });
                }
            }
            // zsh joins several inputs, and a pipe too.
            if number == 0 {
                inputs += 1 + usize::from(self.context.pipe.is_some_and(|(_, stage)| stage > 0));
            }
            if input.has_secret() && (number != 0 || inputs > 1) {
                self.check(Code::DangerousVariable);
            }
            if number == 0 {
                self.context.stdin = if inputs > 1 { Stream::Unknown } else { input };
            }
        }
        redirected
    }

    /// zsh writes to every word that a target expands to.
    fn targets(&mut self, word: &Word, state: &mut State) -> Vec<Value> {
        let mut targets: Vec<Value> =
            self.expand_word(word, state).into_iter().flatten().map(|arg| arg.value).collect();
        if word.literal().is_none() && targets.len() > 1 {
            targets.extend(self.nested(|analyzer| {
                let parts = analyzer.parts.len();
                let unsplit = analyzer.expand_text(word, &mut state.clone());
                analyzer.parts.truncate(parts);
                unsplit.iter().filter(|value| value.as_str().contains(' ')).cloned().collect::<Vec<_>>()
            }));
        }
        targets
    }

    fn open(&mut self, target: &Value, access: Access, state: &State) {
        if let Some(address) = ["/dev/tcp/", "/dev/udp/"].iter().find_map(|device| target.as_str().strip_prefix(device))
        {
            let host = crate::rules::domain::host_of(&Value::with_holes(address));
            self.hazards.effects.push(Effect::Reach { host, needs_rule: false });
            return self.check(if access == Access::Read { Code::InputRedirect } else { Code::OutputRedirect });
        }
        let check = Some(if access == Access::Read { Code::InputRedirect } else { Code::OutputRedirect });
        self.touch(Touch { actor: Actor::Shell, check, ..Touch::new(access, target.clone()) }, &state.cwd);
    }

    /// The values of `text`, in which only `$`, backquotes and backslashes are special.
    pub(super) fn expand_as_heredoc(&mut self, text: &str, span: &Span, state: &mut State) -> Choices {
        let outer = (self.context.script.clone(), self.context.depth);
        self.enter_text(text, span);
        self.context.depth += 1;
        let parsed = toolgate_syntax::parse_heredoc(text, outer.1);
        self.report_syntax(&parsed);
        let values = self.expand_text(&parsed.tree, state);
        (self.context.script, self.context.depth) = outer;
        values
    }

    /// Runs `follow`, and blurs what it prints if the redirections do.
    pub(super) fn with_output<T>(&mut self, redirected: &Redirected, follow: impl FnOnce(&mut Self) -> T) -> T {
        let result = follow(self);
        if redirected.blurs_output {
            self.print(Stream::Unknown);
        } else if let (true, Some(Stream::Text(texts))) = (redirected.may_fail, &self.printed) {
            self.printed = Some(Stream::Text(texts.or_empty()));
        }
        result
    }
}
