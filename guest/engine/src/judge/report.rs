//! From each part's finding to the decision, and its words.

use super::cover::Gap;
use super::{Finding, Judge, Subject};
use crate::decision::{Code, Decision, EffectReport, PartReport, Verdict};
use crate::part::{Actor, Effect, Need, Part};
use crate::text::shorten;
use crate::{Rule, paths};
use toolgate_value::display;

/// How much of a call a decision repeats.
const MOST_PARTS: usize = 256;
const MOST_ITEMS: usize = 32;
const LONGEST_TEXT: usize = 200;

fn show(text: &str) -> String {
    display(&shorten(text, LONGEST_TEXT)).into_owned()
}

impl<'a> Judge<'a> {
    pub(super) fn report(&self, subjects: &[Subject<'a>], findings: &[Finding], extra: &[Rule]) -> Decision {
        // Stages 7 and 8 decide only if no part is stopped, and a check says more than `unmatched`.
        let rank = |finding: &&Finding| {
            (finding.verdict == Verdict::Allow, finding.code.stage(), finding.code == Code::Unmatched)
        };
        let first = findings.iter().min_by_key(rank).expect("a call has a part");
        let mut decision = match (first.code, self.view.failure()) {
            (code, Some(failure)) if code.stage() >= 6 => Decision::failure(&failure),
            (Code::Bypass, ..) => Decision::new(
                Verdict::Allow,
                Code::Bypass,
                "bypassPermissions allows what no rule or safety check stops.",
            ),
            (Code::Covered, ..) => Decision::new(
                Verdict::Allow,
                Code::Covered,
                "The rules and the mode cover everything that this call does.",
            ),
            (code, ..) => Decision::new(first.verdict, code, &first.message),
        };
        let deciding = findings.iter().filter(|finding| {
            finding.code == first.code && (first.verdict == Verdict::Allow || first.code.stage() < 7)
        });
        let mut cited: Vec<&Rule> = Vec::new();
        for rule in deciding.flat_map(|finding| &finding.rules) {
            if cited.len() < MOST_ITEMS && !cited.iter().any(|other| std::ptr::eq(*other, *rule)) {
                cited.push(rule);
            }
        }
        decision.rules = cited.iter().map(|rule| rule.citation()).collect();
        if decision.code.stage() == 9 && !self.request.skips_suggestions {
            decision.suggestions = self.suggestions(subjects, findings, extra);
        }
        // Of a very long call, the parts that are stopped are the ones to show.
        let shown = self
            .call
            .parts
            .iter()
            .zip(findings)
            .enumerate()
            .filter(|(at, (_, finding))| *at < MOST_PARTS || finding.verdict != Verdict::Allow);
        decision.parts = shown.take(2 * MOST_PARTS).map(|(_, (part, finding))| part_report(part, finding)).collect();
        decision
    }

    /// A path as its owner would say it.
    pub(super) fn show_path(&self, path: &str) -> String {
        let places = &self.engine.places;
        let in_project = paths::below(path, &places.project.name).filter(|rest| !rest.is_empty()).map(show);
        let in_home = || {
            Some(
                paths::join("~", &show(paths::below(path, &places.home.as_ref()?.name)?))
                    .trim_end_matches('/')
                    .to_owned(),
            )
        };
        in_project.or_else(in_home).unwrap_or_else(|| show(path))
    }

    /// A part in words, to follow "denies" or "No rule covers".
    pub(super) fn describe(&self, part: &Part) -> String {
        let words = part
            .variables
            .iter()
            .chain(part.args.iter().map(|arg| &arg.value))
            .take(12)
            .map(|word| show(word.as_str()));
        let line = words.collect::<Vec<_>>().join(" ");
        let typed = self
            .call
            .command
            .as_ref()
            .and_then(|command| command.get(part.span.clone()))
            .filter(|typed| !typed.is_empty());
        match (line.as_str(), typed, part.effects.first()) {
            ("", Some(line), _) | (line, Some(_), _) => {
                format!("`{}`", shorten(line.lines().next().unwrap_or_default(), 120))
            }
            (_, _, Some(Effect::Touch(touch))) => {
                format!("{} on `{}`", self.tool(), self.show_path(&paths::normalize(touch.path.as_str())))
            }
            (_, _, Some(Effect::Reach { host: Some(host), .. })) => format!("reaching {}", show(host)),
            _ if self.call.command.is_some() && part.need == Need::Rule => "running outside the sandbox".into(),
            _ => format!("this call of {}", show(self.tool())),
        }
    }

    pub(super) fn explain_gap(&self, gap: &Gap, part: &Part) -> (Code, String) {
        match (self.explain_plainly(gap, part), part.disguise) {
            ((Code::Unmatched, message), Some(disguise)) => (disguise, format!("{message} {}", meaning(disguise))),
            (explained, _) => explained,
        }
    }

    fn explain_plainly(&self, gap: &Gap, part: &Part) -> (Code, String) {
        match gap {
            Gap::Check(code) => {
                (*code, format!("{} Only an exact rule covers {}.", meaning(*code), self.describe(part)))
            }
            Gap::Program if part.need == Need::ExactRule => {
                (Code::Unmatched, format!("Only an exact rule covers {}.", self.describe(part)))
            }
            Gap::Program => (Code::Unmatched, format!("No rule covers {}.", self.describe(part))),
            Gap::Host(host) => (
                Code::Unmatched,
                format!("No rule covers reaching {}.", host.as_deref().map_or("an unclear host".into(), show)),
            ),
            Gap::Path { access, spot, check, .. } => {
                let verb = if access.changes() { "changing" } else { "reading" };
                let message = match spot {
                    Some(spot) if spot.name != spot.real => format!(
                        "No rule covers {verb} `{}`, which leads to `{}`.",
                        self.show_path(&spot.name),
                        self.show_path(&spot.real)
                    ),
                    Some(spot) => format!("No rule covers {verb} `{}`.", self.show_path(&spot.name)),
                    None => format!("It is not clear which path {} is {verb}.", self.describe(part)),
                };
                (check.unwrap_or(Code::Unmatched), message)
            }
        }
    }
}

fn part_report(part: &Part, finding: &Finding) -> PartReport {
    let report = |kind, target: &str| EffectReport { kind, target: show(target) };
    let runs = (!part.args.is_empty()).then(|| report("run", &part.reading.name));
    let effects = part.effects.iter().filter_map(|effect| match effect {
        Effect::Touch(touch) if touch.actor == Actor::Guess => None,
        Effect::Touch(touch) if touch.path.is_open() => Some(report(touch.access.name(), touch.path.as_str())),
        Effect::Touch(touch) => Some(report(touch.access.name(), &paths::normalize(touch.path.as_str()))),
        Effect::Reach { host, .. } => Some(report("reach", host.as_deref().unwrap_or("…"))),
        Effect::Query(service) => Some(report("query", service)),
    });
    let unknown = (part.unfollowed || (part.need >= Need::Rule && !part.changes)).then(|| report("unknown", ""));
    PartReport {
        span: [part.span.start, part.span.end],
        argv: part.args.iter().take(MOST_ITEMS).map(|arg| show(arg.value.as_str())).collect(),
        verdict: finding.verdict,
        code: finding.code,
        effects: runs.into_iter().chain(effects.take(MOST_ITEMS)).chain(unknown).collect(),
        rules: finding.rules.iter().take(MOST_ITEMS).map(|rule| rule.citation()).collect(),
    }
}

/// What a shell check found.
fn meaning(check: Code) -> &'static str {
    match check {
        Code::Incomplete => "This is a fragment of a command.",
        Code::Malformed => "bash would not parse this.",
        Code::ControlCharacter => "A control character can hide part of the command.",
        Code::UnicodeWhitespace => "What looks like a space here does not separate words.",
        Code::Newline => "A carriage return or a line continuation hides how the words are split.",
        Code::HeredocSubstitution => "A heredoc's text becomes the command's name.",
        Code::JqSystem => "The jq filter reads the environment, loads code or runs a command.",
        Code::ObfuscatedFlag => "An option is put together from quotes or escapes.",
        Code::Metacharacter => "A second shell reads text that is not known.",
        Code::DangerousVariable => "A variable here changes what runs, or may hold a secret.",
        Code::Ifs => "`IFS` changes how words are split.",
        Code::CommitSubstitution => "The commit message runs a command.",
        Code::ProcEnviron => "A process's environment may hold secrets.",
        Code::EscapedWhitespace => "The command's name holds escaped whitespace.",
        Code::BraceExpansion => "A brace expansion yields a command or options, or is too large.",
        Code::MidWordHash => "It follows a `#` that does not begin a comment.",
        Code::ZshBuiltin => "This zsh builtin reaches files, sockets or modules directly.",
        Code::EscapedOperator => "An escaped operator comes alive when the text is parsed again.",
        Code::CommentQuote => "A quote in a comment seems to hide it.",
        Code::QuotedNewline => "A quoted newline and a `#` make it look like a comment.",
        _ => "An expansion here cannot be followed.",
    }
}
