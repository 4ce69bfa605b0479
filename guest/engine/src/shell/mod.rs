//! Follows a shell command, without running it, to find its parts and their effects.
//!
//! This is an abstract interpreter. Each word gets the most precise [`Value`] that is sound, and a
//! command whose words have several possible values becomes one part for each. What cannot be
//! followed becomes a part that says so, and such a part is never allowed by a prefix rule.

mod arithmetic;
mod braces;
mod builtins;
mod conditions;
mod declarations;
mod directories;
mod files;
mod find;
mod flow;
mod functions;
mod git;
mod guesses;
mod inner;
mod languages;
mod matches;
mod parameters;
mod pathspecs;
mod printing;
mod program;
mod redirects;
mod services;
mod simple;
mod state;
mod streams;
mod variables;
mod words;
mod xargs;

use crate::decision::{Code, Decision};
use crate::part::{Call, Effect, Outer, Part};
use crate::paths::aliases::Aliases;
use crate::paths::{self, View};
use crate::{Engine, text};
use flow::Frame;
use functions::Deferred;
use state::{Exit, State};
use std::rc::Rc;
use streams::Stream;
use toolgate_syntax::ast::Span;
use toolgate_syntax::{ErrorKind, NESTING_LIMIT, Note, Parsed};
use toolgate_value::{Value, hole};

/// The work that one call may take: each byte of an expanded word costs 1, and each part [`PART_COST`].
const FUEL: usize = 48 << 20;
const PART_COST: usize = 1024;

/// A text that is being followed: the call's command, or one that it hands to a shell.
#[derive(Clone)]
struct Script {
    text: Rc<str>,
    /// Where it is in the call's command.
    span: Span,
    /// It stands there byte for byte.
    is_verbatim: bool,
}

/// What expanding a command's words has turned up so far.
#[derive(Clone, Default)]
struct Hazards {
    checks: Vec<Code>,
    unfollowed: bool,
    effects: Vec<Effect>,
}

/// Where the analysis is. It is saved and restored around nested commands.
#[derive(Clone)]
struct Context {
    script: Script,
    depth: usize,
    outer: Option<Outer>,
    pipe: Option<(usize, usize)>,
    stdin: Stream,
    /// The shell may be a plain POSIX one.
    is_posix: bool,
    /// The command runs on another file system.
    is_remote: bool,
}

/// What earlier parts may have done to the disk, so that a look at it now may mislead.
#[derive(Clone, Copy, Default, PartialEq)]
struct Disturbance {
    created: bool,
    removed: bool,
    /// A name that looks like an option, or that a shell would split.
    odd_name: bool,
    /// A folder that git could take for a repository.
    repository: bool,
    /// More files in git's index.
    staged: bool,
}

struct Analyzer<'a> {
    engine: &'a Engine,
    view: &'a View<'a>,
    parts: Vec<Part>,
    aliases: Aliases,
    context: Context,
    hazards: Hazards,
    /// What the commands of the current substitution or pipeline stage have printed.
    printed: Option<Stream>,
    frames: Vec<Frame>,
    deferred: Deferred,
    /// The text of files that the call has written, by path.
    written: std::collections::HashMap<String, Value>,
    disturbed: Disturbance,
    /// A file is open on a descriptor other than 0, so `/dev/stdout` could be that file.
    outputs_rebound: bool,
    /// `set -x` prints every command's words.
    is_tracing: bool,
    has_seen_secret: std::cell::Cell<bool>,
    pipelines: usize,
    fuel: usize,
    too_deep: bool,
}

pub(crate) fn analyze(engine: &Engine, command: &str, cwd: &str, view: &View) -> Result<Call, Box<Decision>> {
    let text: Rc<str> = Value::text(command).as_str().into();
    let script = Script { text: text.clone(), span: 0..text.len(), is_verbatim: true };
    let mut analyzer = Analyzer {
        engine,
        view,
        parts: Vec::new(),
        aliases: Aliases::default(),
        context: Context {
            script,
            depth: 0,
            outer: None,
            pipe: None,
            stdin: Stream::Inherited,
            is_posix: false,
            is_remote: false,
        },
        hazards: Hazards::default(),
        printed: None,
        frames: Vec::new(),
        deferred: Deferred::default(),
        written: Default::default(),
        disturbed: Disturbance::default(),
        outputs_rebound: false,
        is_tracing: false,
        has_seen_secret: false.into(),
        pipelines: 0,
        fuel: FUEL,
        too_deep: false,
    };
    analyzer.check_characters(command);
    analyzer.follow_script(State::new(Value::text(&paths::normalize(cwd))));
    analyzer.follow_deferred();
    if analyzer.is_tracing && analyzer.has_seen_secret.get() {
        analyzer.check(Code::DangerousVariable);
        analyzer.flush(&(0..0));
    }
    if analyzer.too_deep {
        return Err(
            Decision::deny(Code::Limit, format!("The command nests deeper than {NESTING_LIMIT} levels.")).into()
        );
    } else if analyzer.fuel == 0 {
        return Err(Decision::deny(
            Code::Limit,
            "The command expands to more than toolgate follows: about 40,000 parts or 48 MiB.",
        )
        .into());
    }
    analyzer.drop_free_streams();
    Ok(Call { parts: analyzer.parts, aliases: analyzer.aliases, command: Some(text) })
}

impl Analyzer<'_> {
    fn check_characters(&mut self, command: &str) {
        let is_hidden = |c: char| (text::is_control(c) && !matches!(c, '\n' | '\t' | '\r')) || hole::is_reserved(c);
        let is_plain = command.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
        if !is_plain && command.contains(is_hidden) {
            // A harness may drop a NUL, or cut the command there.
            self.hazards.unfollowed = command.contains('\0');
            self.check(Code::ControlCharacter);
        }
        if !is_plain && command.contains('\r') {
            self.check(Code::Newline);
        }
        self.flush(&(0..command.len()));
    }

    /// Takes `work` from the fuel, and says whether to go on.
    fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        self.fuel > 0 && !self.too_deep
    }

    fn check(&mut self, code: Code) {
        if !self.hazards.checks.contains(&code) {
            self.hazards.checks.push(code);
        }
    }

    /// Notes that anything at all may run here.
    fn lose_track(&mut self, code: Code) {
        self.hazards.unfollowed = true;
        self.check(code);
    }

    /// Where `span` of the current script is in the call's command.
    fn locate(&self, span: &Span) -> Span {
        let script = &self.context.script;
        if script.is_verbatim {
            script.span.start + span.start..script.span.start + span.end
        } else {
            script.span.clone()
        }
    }

    /// Adds a part for `span`, and gives its position.
    fn push_part(&mut self, span: &Span, part: Part) -> usize {
        self.spend(PART_COST);
        let typed = Some((self.context.script.text.clone(), span.clone()));
        self.parts.push(Part {
            span: self.locate(span),
            typed,
            outer: self.context.outer,
            pipe: self.context.pipe,
            ..part
        });
        self.parts.len() - 1
    }

    /// Moves the hazards found so far to the part at `at`.
    fn settle(&mut self, at: usize) {
        let Hazards { checks, unfollowed, effects } = std::mem::take(&mut self.hazards);
        let part = &mut self.parts[at];
        checks.into_iter().for_each(|check| part.check(check));
        part.unfollowed |= unfollowed;
        part.effects.extend(effects);
    }

    /// Gives hazards that belong to no command a part of their own.
    fn flush(&mut self, span: &Span) {
        if !self.hazards.checks.is_empty() || !self.hazards.effects.is_empty() {
            let at = self.push_part(span, Part::default());
            self.settle(at);
        }
    }

    /// Runs `follow` one level deeper, with its own hazards and a context that it may change.
    fn nested<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let (context, hazards) = (self.context.clone(), std::mem::take(&mut self.hazards));
        self.context.depth += 1;
        self.too_deep |= self.context.depth > NESTING_LIMIT;
        let result = follow(self);
        (self.context, self.hazards) = (context, hazards);
        result
    }

    /// Makes `text`, which comes from `span` of the current script, the current script.
    fn enter_text(&mut self, text: &str, span: &Span) {
        let around = &self.context.script.text[span.clone()];
        self.spend(text.len() + around.len() / 8);
        let around = &self.context.script.text[span.clone()];
        let found = around
            .find(text)
            .filter(|_| self.context.script.is_verbatim)
            .map(|at| span.start + at..span.start + at + text.len());
        self.context.script = Script {
            text: text.into(),
            is_verbatim: found.is_some(),
            span: self.locate(found.as_ref().unwrap_or(span)),
        };
    }

    /// Follows shell text that `span` hands to a shell. `code` names the check for text that is not known.
    fn follow_text(&mut self, text: &Value, span: &Span, state: State, code: Code) -> Exit {
        if text.has_unknown() || text.is_open() || text.has_glob() {
            self.lose_track(code);
        }
        self.nested(|analyzer| {
            analyzer.enter_text(text.as_str(), span);
            analyzer.follow_script(state)
        })
    }

    fn follow_script(&mut self, state: State) -> Exit {
        if !self.spend(0) {
            return Exit::either(state);
        }
        let text = self.context.script.text.clone();
        let parsed = toolgate_syntax::parse(&text, self.context.depth);
        let first_part = self.parts.len();
        self.report_syntax(&parsed);
        self.flush(&(0..text.len()));
        let exit = self.follow_list(&parsed.tree, state);
        if self.context.depth == 0 {
            self.mark_disguises(&parsed.notes, first_part);
        }
        exit
    }

    fn report_syntax<T>(&mut self, parsed: &Parsed<T>) {
        match parsed.error.map(|error| error.kind) {
            Some(ErrorKind::TooDeep) => self.too_deep = true,
            Some(ErrorKind::Incomplete) => self.lose_track(Code::Incomplete),
            Some(ErrorKind::Malformed) => self.lose_track(Code::Malformed),
            Some(ErrorKind::ZshOnly) => self.lose_track(Code::Substitution),
            None => {}
        }
        for (note, _) in &parsed.notes {
            match note {
                Note::Ambiguous => self.lose_track(Code::Substitution),
                Note::NotPosix if self.context.is_posix => self.lose_track(Code::Substitution),
                Note::SplitWord => self.check(Code::Newline),
                Note::UnicodeSpace => self.check(Code::UnicodeWhitespace),
                _ => {}
            }
        }
    }

    /// Marks the parts that a reader could take for a comment or for quoted text.
    fn mark_disguises(&mut self, notes: &[(Note, usize)], first_part: usize) {
        let text = &self.context.script.text;
        let last_quote = text.rfind(['\'', '"']).unwrap_or(0);
        let mut notes: Vec<_> = notes
            .iter()
            .filter(|(note, _)| matches!(note, Note::MidWordHash | Note::CommentQuote | Note::QuotedHash))
            .collect();
        notes.sort_by_key(|(_, at)| *at);
        for part in &mut self.parts[first_part..] {
            let Some(&&(note, at)) = notes[..notes.partition_point(|(_, at)| *at < part.span.end)].last() else {
                continue;
            };
            let is_on_same_line = || part.span.start - at < 200 && !text[at..part.span.start].contains('\n');
            let is_after_quote =
                || text[at..part.span.end].starts_with(['\'', '"']) && text[at + 1..part.span.end].starts_with(' ');
            part.disguise = part.disguise.or(match note {
                Note::MidWordHash if at <= part.span.start && is_on_same_line() => Some(Code::MidWordHash),
                Note::CommentQuote if at <= part.span.start && last_quote >= part.span.end => Some(Code::CommentQuote),
                Note::QuotedHash
                    if at > part.span.start && is_after_quote() && part.need == crate::part::Need::Nothing =>
                {
                    Some(Code::QuotedNewline)
                }
                _ => None,
            });
        }
    }
}
