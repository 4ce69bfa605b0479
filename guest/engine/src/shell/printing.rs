//! `echo` and `printf`.

use super::Analyzer;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::decision::Code;
use toolgate_syntax::ast::Span;
use toolgate_value::{Arg, Value, hole};

impl Analyzer<'_> {
    /// What `printf` prints. zsh evaluates the argument of `%d`, and `%n` assigns.
    pub(super) fn format(&mut self, args: &[Arg], span: &Span, state: &mut State) -> Stream {
        let args = &args[usize::from(args.first().is_some_and(|first| first.value.as_str() == "--"))..];
        let Some((format, values)) = args.split_first() else { return Stream::Unknown };
        let pieces: Vec<&str> = format.value.as_str().split("%%").flat_map(|piece| piece.split('%').skip(1)).collect();
        let letters: Vec<Option<char>> = pieces
            .iter()
            .map(|piece| {
                piece
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c) || c == hole::NUMBER)
                    .chars()
                    .next()
            })
            .collect();
        let is_text = |letter: &Option<char>| matches!(letter, Some('s' | 'b' | 'q' | 'c'));
        let is_unclear = format.value.has_unknown()
            || values.iter().any(|value| value.many)
            || letters.iter().any(|letter| matches!(letter, Some('*' | '$')));
        if letters.contains(&Some('n')) {
            self.lose_track(Code::Substitution);
        }
        if format.value.has_unknown() || !letters.iter().all(is_text) {
            let numeric =
                values.iter().enumerate().filter(|(at, _)| is_unclear || !is_text(&letters[at % letters.len()]));
            numeric.for_each(|(_, value)| self.expect_number(&value.value, span, state));
        }
        let is_simple = pieces.iter().all(|piece| piece.starts_with('s'))
            && !is_unclear
            && !format.value.as_str().contains("%%")
            && values.len() <= 64;
        let Some(format) = format
            .value
            .exact()
            .filter(|format| is_simple && !format.contains("\\0") && !format.contains(['"', '\'', '?']))
            .and_then(toolgate_syntax::decode_escapes)
        else {
            return Stream::Unknown;
        };
        if format.matches('%').count() != pieces.len() || !self.spend(format.len() * values.len()) {
            return Stream::Unknown;
        }
        let mut text = String::new();
        let mut values = values.iter().peekable();
        loop {
            for (at, literal) in format.split("%s").enumerate() {
                text.extend([
                    if at == 0 { "" } else { values.next().map_or("", |value| value.value.as_str()) },
                    literal,
                ]);
            }
            if values.peek().is_none() || pieces.is_empty() {
                return Stream::Text(Choices::one(Value::with_holes(text)));
            }
        }
    }
}

/// What `echo` prints. Shells differ on its options and on backslashes.
pub(super) fn echoed(args: &[Arg], cwd: &Choices) -> Stream {
    let is_unclear = |arg: &Arg| arg.value.as_str().contains('\\') || arg.many;
    match args {
        [only] if only.value.has_glob() && !only.many && !only.value.has_unknown() => {
            Stream::Paths { lines: Choices::one(only.value.clone()), cwd: cwd.clone() }
        }
        _ if args.iter().any(is_unclear)
            || args.first().is_some_and(|first| {
                matches!(first.value.as_str(), "-" | "-n" | "-e" | "-E")
                    || first
                        .value
                        .prefix()
                        .strip_prefix('-')
                        .is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
            }) =>
        {
            Stream::Unknown
        }
        _ => Stream::line(&Choices::one(super::inner::joined(args))),
    }
}
