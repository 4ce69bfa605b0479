//! Expands words into arguments.
//!
//! A word is first built as a *draft*: glob syntax, with quoted characters escaped and a few marks.
//! Braces, tildes, splitting and globs then work on that one string, in the shell's order.

use super::state::{Choices, MOST_CHOICES, State};
use super::streams::Stream;
use super::{Analyzer, braces};
use crate::decision::Code;
use toolgate_syntax::ast::{Expansion, Kind, List, Operation, Parameter, Piece, Span, Word};
use toolgate_value::{Arg, Value, hole, wildcard};

/// Marks in a draft. They are reserved like holes, so no text can hold one.
pub(super) mod mark {
    /// One field ends and the next begins.
    pub const BREAK: char = '\u{FDE0}';
    /// The field stays even if it is empty, because it has quotes.
    pub const KEEP: char = '\u{FDE1}';
    /// The field stands for any number of fields.
    pub const MANY: char = '\u{FDE2}';
    pub const TILDE: char = '\u{FDE3}';
    pub const OPEN: char = '\u{FDE4}';
    pub const COMMA: char = '\u{FDE5}';
    pub const CLOSE: char = '\u{FDE6}';
}

/// What an expansion gives.
pub(super) enum Expanded {
    One(Choices),
    /// Separate words, as `"$@"` gives.
    Words(Vec<Arg>),
    /// Any number of lines, each one of these.
    Lines(Choices),
}

impl Expanded {
    /// As one text.
    pub fn joined(self) -> Choices {
        match self {
            Self::One(values) => values,
            Self::Words(words) if words.iter().any(|word| word.many) && words.len() > 1 => {
                Choices::of(words.into_iter().map(|word| word.value)).scrambled()
            }
            Self::Words(words) => Choices::one(Value::with_holes(
                words.iter().map(|word| word.value.as_str()).collect::<Vec<_>>().join(" "),
            )),
            // Several known lines could come in any order, and mean anything together.
            Self::Lines(lines)
                if lines.only().is_none() && lines.iter().filter(|line| line.exact().is_some()).count() > 1 =>
            {
                lines.scrambled()
            }
            Self::Lines(lines) => lines.or_empty(),
        }
    }
}

fn looks_like_assignment(word: &Word) -> bool {
    let Some(Piece::Bare(text)) = word.pieces.first() else { return false };
    text.split_once('=').is_some_and(|(name, _)| toolgate_syntax::is_name(name))
}

/// bash expands braces first, so in `$a{b,c}` the variables are `ab` and `ac`.
fn is_named_by_braces(expansion: &Expansion, next: Option<&Piece>) -> bool {
    matches!(expansion, Expansion::Parameter(Parameter { is_braced: false, .. }))
        && matches!(next, Some(Piece::Bare(text)) if text.starts_with(['{', '}', ',']) && text.contains('}'))
}

fn escaped(text: &str, special: &[char]) -> String {
    if !text.contains(special) {
        return text.to_owned();
    }
    text.chars().flat_map(|c| special.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

fn quoted(text: &str) -> String {
    escaped(text, &['*', '?', '[', ']', '\\'])
}

/// Every way to append one of `endings` to one of `drafts`.
fn append(drafts: &mut Vec<String>, endings: &[String], unknown: impl Fn(bool) -> String) {
    if let [ending] = endings {
        drafts.iter_mut().for_each(|draft| draft.push_str(ending));
    } else if drafts.len() * endings.len() > MOST_CHOICES || endings.is_empty() {
        append(drafts, &[unknown(endings.iter().any(|ending| ending.contains(hole::SECRET)))], unknown);
    } else {
        *drafts =
            drafts.iter().flat_map(|draft| endings.iter().map(move |ending| format!("{draft}{ending}"))).collect();
    }
}

/// The lists of arguments that any number of `lines` may give: none, all, or one known line first.
pub(super) fn arrangements(lines: &Choices) -> Vec<Vec<Arg>> {
    let many = |line: &Value| Arg { value: line.clone(), many: true };
    let alone =
        lines.iter().filter(|line| line.exact().is_some() && lines.only().is_none()).map(|line| vec![many(line)]);
    [Vec::new(), lines.iter().map(many).collect()].into_iter().chain(alone).collect()
}

impl Analyzer<'_> {
    /// Each list of arguments that `words` may give.
    pub(super) fn expand_words(&mut self, words: &[Word], state: &mut State) -> Vec<Vec<Arg>> {
        self.expand_arguments(words, false, state)
    }

    /// As [`Analyzer::expand_words`]. After `export` and its kin, an assignment is not split.
    pub(super) fn expand_arguments(&mut self, words: &[Word], declares: bool, state: &mut State) -> Vec<Vec<Arg>> {
        let mut lists = vec![Vec::with_capacity(words.len())];
        for word in words {
            let mut options = match declares && looks_like_assignment(word) {
                true => self.expand_text(word, state).iter().map(|value| vec![Arg::one(value.clone())]).collect(),
                false => self.expand_word(word, state),
            };
            if lists.len() * options.len() > MOST_CHOICES {
                // Each option may be what it is, or not be there, so no position is certain.
                let mut all: Vec<Arg> = options.concat().into_iter().map(|arg| Arg { many: true, ..arg }).collect();
                all.extend(all.iter().any(|arg| arg.value.as_str().starts_with('-')).then(Arg::anything));
                options = vec![all];
            }
            self.spend(lists.len() * options.iter().flatten().map(|arg| arg.value.as_str().len() + 32).sum::<usize>());
            if let ([list], [option]) = (lists.as_mut_slice(), options.as_mut_slice()) {
                list.append(option);
            } else if let [option] = options.as_slice() {
                lists.iter_mut().for_each(|list| list.extend_from_slice(option));
            } else {
                lists = lists
                    .iter()
                    .flat_map(|list| options.iter().map(move |option| [list.as_slice(), option].concat()))
                    .collect();
            }
            if !self.spend(0) {
                break;
            }
        }
        lists
    }

    pub(super) fn expand_word(&mut self, word: &Word, state: &mut State) -> Vec<Vec<Arg>> {
        let plain = match word.pieces.as_slice() {
            [Piece::Quoted(text)] => Some(text),
            [Piece::Bare(text)] => Some(text).filter(|text| {
                !text.starts_with('=') && !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~'))
            }),
            _ => None,
        };
        if let Some(text) = plain {
            return vec![vec![Arg::one(Value::with_holes(text.as_str()))]];
        }
        let mut lists: Vec<Vec<Arg>> = Vec::new();
        for draft in self.drafts(word, state, true) {
            let expanded = braces::expand(&draft).unwrap_or_else(|| {
                self.check(Code::BraceExpansion);
                vec![format!("{}{}", hole::ANY, mark::MANY)]
            });
            if expanded.len() > 1
                && expanded.iter().any(|draft| draft.starts_with('-'))
                && !draft.split(mark::OPEN).next().is_some_and(|start| start.contains('='))
            {
                self.check(Code::BraceExpansion);
            }
            self.spend(expanded.iter().map(String::len).sum());
            let mut list = Vec::new();
            for draft in expanded {
                self.with_tildes(&draft, state, true).split(mark::BREAK).for_each(|field| push_field(field, &mut list));
            }
            if !lists.contains(&list) {
                lists.push(list);
            }
        }
        lists
    }

    /// The values of a word that is neither split nor globbed, as in an assignment.
    pub(super) fn expand_text(&mut self, word: &Word, state: &mut State) -> Choices {
        let drafts = self.drafts(word, state, false);
        Choices::of(
            drafts.iter().map(|draft| Value::with_holes(self.with_tildes(draft, state, false))).collect::<Vec<_>>(),
        )
    }

    fn drafts(&mut self, word: &Word, state: &mut State, splits: bool) -> Vec<String> {
        let mut drafts = vec![String::new()];
        let unknown = |secret| {
            [if secret { hole::SECRET } else { hole::ANY }]
                .into_iter()
                .chain(splits.then_some(mark::MANY))
                .collect::<String>()
        };
        let is_assignment = !splits || looks_like_assignment(word);
        for (at, piece) in word.pieces.iter().enumerate() {
            let endings = match piece {
                Piece::Bare(text) => vec![self.bare_draft(text, at == 0, splits, is_assignment)],
                Piece::Quoted(text) if splits => vec![format!("{}{}", quoted(text), mark::KEEP)],
                Piece::Quoted(text) => vec![text.clone()],
                Piece::Array(elements) => {
                    let elements = self.expand_words(elements, state).concat();
                    vec![unknown(elements.iter().any(|element| element.value.has_secret()))]
                }
                Piece::Expansion { expansion, quoted } => {
                    let mut expanded = self.expand(expansion, &word.span, state);
                    if splits && !quoted && is_named_by_braces(expansion, word.pieces.get(at + 1)) {
                        expanded = Expanded::One(Choices::hole(hole::SECRET));
                    }
                    match splits {
                        true => self.field_drafts(expanded, *quoted, state),
                        false => expanded.joined().iter().map(|value| value.as_str().to_owned()).collect(),
                    }
                }
            };
            if !self.spend(
                drafts.len() * endings.iter().map(String::len).sum::<usize>()
                    + if endings.len() > 1 { drafts[0].len() * MOST_CHOICES } else { 0 },
            ) {
                break;
            }
            append(&mut drafts, &endings, unknown);
        }
        // What zsh makes of `$f:h` takes in the text after it, and can be anything.
        let is_modified = |piece: &Piece| {
            let Piece::Expansion { expansion, .. } = piece else { return false };
            matches!(&**expansion, Expansion::Parameter(Parameter { operation: Operation::ZshModified { .. }, .. }))
        };
        if word.pieces.iter().any(is_modified) {
            drafts.push(
                if drafts.iter().any(|draft| draft.contains(hole::SECRET)) { hole::SECRET } else { hole::ANY }.into(),
            );
        }
        drafts
    }

    fn bare_draft(&mut self, text: &str, is_first: bool, splits: bool, is_assignment: bool) -> String {
        // To zsh, `=name` is the path of that program.
        if is_first
            && text
                .strip_prefix('=')
                .is_some_and(|name| name.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '/')))
        {
            self.check(Code::Substitution);
            return hole::ANY.into();
        }
        let mut previous = if is_first { None } else { Some(' ') };
        let marked = text.chars().map(|c| match (c, previous.replace(c)) {
            ('~', None) => mark::TILDE,
            ('~', Some('=' | ':')) if is_assignment => mark::TILDE,
            ('~', Some('{' | ',' | '}')) if splits && text.contains(',') => mark::TILDE,
            ('{', _) if splits => mark::OPEN,
            (',', _) if splits => mark::COMMA,
            ('}', _) if splits => mark::CLOSE,
            _ => c,
        });
        marked.collect()
    }

    fn with_tildes(&mut self, draft: &str, state: &State, splits: bool) -> String {
        let mut pieces = draft.split(mark::TILDE);
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (user, rest) = piece.split_at(piece.find(['/', ':']).unwrap_or(piece.len()));
            let folder = match user {
                _ if !expanded.is_empty() && !expanded.ends_with(['=', ':']) => {
                    Choices::one(Value::text(&format!("~{user}")))
                }
                "" => self.variable("HOME", state).values,
                "+" => self.variable("PWD", state).values,
                // Somebody's home folder, which is as bad to remove as what an empty variable leaves.
                _ if toolgate_syntax::is_name(user) => Choices::one(Value::with_holes(format!("/{}", hole::ANY))),
                _ => Choices::unknown(),
            };
            if user.starts_with('[') {
                self.lose_track(Code::Substitution);
            }
            let folder = folder.only().cloned().unwrap_or_else(Value::unknown);
            expanded.extend([if splits { quoted(folder.as_str()) } else { folder.as_str().to_owned() }.as_str(), rest]);
        }
        expanded
    }

    fn field_drafts(&mut self, expanded: Expanded, is_quoted: bool, state: &State) -> Vec<String> {
        let lists = match expanded {
            Expanded::Words(words) => vec![words],
            Expanded::Lines(lines) if !is_quoted => arrangements(&lines),
            other => other.joined().iter().map(|value| vec![Arg::one(value.clone())]).collect(),
        };
        let mut drafts = Vec::new();
        for list in lists {
            let fields = list.iter().map(|arg| {
                let draft = if is_quoted {
                    format!("{}{}", quoted(arg.value.as_str()), mark::KEEP)
                } else {
                    self.split_draft(&arg.value, state)
                };
                if arg.many { format!("{draft}{}", mark::MANY) } else { draft }
            });
            drafts.push(fields.collect::<Vec<_>>().join(mark::BREAK.encode_utf8(&mut [0; 4])));
            // zsh does not split a variable, so a path with a space in it stays one path.
            if let [Arg { value, many: false }] = list.as_slice()
                && !is_quoted
                && value.as_str().contains(' ')
                && self.spots(value, &state.cwd).is_some_and(|spots| {
                    value.as_str().contains("..")
                        || spots.iter().any(|spot| self.view.inspect(&spot.real) != crate::Entry::Missing)
                })
            {
                drafts.push(quoted(value.as_str()));
            }
        }
        drafts
    }

    /// A value outside quotes, which is split at blanks and then globbed.
    fn split_draft(&mut self, value: &Value, state: &State) -> String {
        let text = value.as_str();
        if state.get("IFS").is_some() || (text.contains('\\') && text.contains(['*', '?', '['])) {
            return format!(
                "{}{}",
                Choices::one(value.clone()).scrambled().iter().map(Value::as_str).collect::<String>(),
                mark::MANY
            );
        }
        let mut draft = escaped(text, &['\\']).replace([' ', '\t', '\n'], mark::BREAK.encode_utf8(&mut [0; 4]));
        if value.has_unknown() {
            draft.push(mark::MANY);
        } else if value.has_glob() {
            let fragments = self
                .fragments(value, &state.cwd)
                .into_iter()
                .map(|fragment| format!("{}{}{}", mark::BREAK, fragment.value.as_str(), mark::MANY))
                .collect::<String>();
            // The pattern comes last again, to take what follows it in the word.
            if !fragments.is_empty() {
                draft = format!("{draft}{}{fragments}{}{draft}{}", mark::MANY, mark::BREAK, mark::MANY);
            }
        }
        draft
    }

    fn expand(&mut self, expansion: &Expansion, span: &Span, state: &mut State) -> Expanded {
        match expansion {
            Expansion::Parameter(parameter) => {
                self.nested_expansion(|analyzer| analyzer.expand_parameter(parameter, span, state))
            }
            Expansion::Command(list) => {
                let stream = self.substitute(list, state);
                self.captured(stream)
            }
            Expansion::Backquoted { text, span } => {
                let stream = self.capture(
                    |analyzer| {
                        analyzer.follow_text(&Value::with_holes(text.as_str()), span, state.clone(), Code::Substitution)
                    },
                    !text.contains(['&', '|', ';', '\n']),
                );
                self.captured(stream)
            }
            Expansion::Process(list) => {
                let stdin = std::mem::replace(&mut self.context.stdin, Stream::Unknown);
                self.substitute(list, state);
                self.context.stdin = stdin;
                // What `>(...)` prints goes to our own output.
                self.print(Stream::Unknown);
                Expanded::One(Choices::one(Value::text(super::files::PIPE)))
            }
            Expansion::Arithmetic(expression) => {
                let text = self.expand_text(expression, state);
                self.evaluate(&text, span, state);
                Expanded::One(Choices::hole(hole::NUMBER))
            }
            Expansion::Undecodable => Expanded::One(Choices::unknown()),
            Expansion::Opaque(inside) => {
                self.expand_text(inside, state);
                self.lose_track(Code::Substitution);
                Expanded::Words(vec![Arg::anything()])
            }
        }
    }

    /// Unlike [`Analyzer::nested`], keeps the hazards for the command that the word belongs to.
    fn nested_expansion(&mut self, expand: impl FnOnce(&mut Self) -> Expanded) -> Expanded {
        self.context.depth += 1;
        let expanded = expand(self);
        self.context.depth -= 1;
        expanded
    }

    fn substitute(&mut self, list: &List, state: &State) -> Stream {
        let is_sure = matches!(list.as_slice(), [chain] if chain.rest.is_empty() && chain.first.commands.iter().all(|command| matches!(command.kind, Kind::Simple { .. })));
        self.nested(|analyzer| {
            analyzer.context.stdin = analyzer.context.stdin.shared();
            analyzer.capture(|analyzer| analyzer.follow_list(list, state.clone()), is_sure)
        })
    }

    fn captured(&mut self, stream: Stream) -> Expanded {
        match stream {
            Stream::Text(texts) => {
                Expanded::One(texts.map(|text| Value::with_holes(text.as_str().trim_end_matches('\n'))))
            }
            Stream::Lines(_) | Stream::Paths { .. } => match self.line_values(&stream) {
                lines if lines.iter().any(Value::has_unknown) => Expanded::One(lines.scrambled()),
                lines => Expanded::Lines(lines),
            },
            _ => Expanded::One(Choices::unknown()),
        }
    }
}

fn push_field(field: &str, list: &mut Vec<Arg>) {
    if field.is_empty() {
        return;
    }
    let glob = field.replace([mark::KEEP, mark::MANY], "");
    let pattern = |glob: &str| wildcard::from_glob(glob, hole::STAR);
    let value = Value::with_holes(pattern(&glob));
    let is_live_glob = value.as_str().matches(hole::is_glob).count() > glob.matches(hole::is_glob).count();
    list.push(Arg { value, many: is_live_glob || field.contains(mark::MANY) });
    // zsh goes down through `**/`, and through links too with `***/`.
    if glob.contains("***/") {
        list.push(Arg { value: Value::with_holes(format!("./{}", hole::REF)), many: true });
    } else if glob.starts_with("**/") || glob.contains("/**/") {
        let segments =
            glob.split('/').map(|segment| if segment == "**" { hole::DEEP.to_string() } else { pattern(segment) });
        list.push(Arg { value: Value::with_holes(segments.collect::<Vec<_>>().join("/")), many: true });
    }
}
