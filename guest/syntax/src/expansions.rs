//! What a `$` begins.

use crate::ast::{Expansion, List, Operation, Parameter, Word};
use crate::cursor::{Parser, Result, is_name_byte};
use crate::words::is_special;
use crate::{Note, decode_escapes};

const SPECIAL_PARAMETERS: &[u8] = b"@*#?-$!";

impl Parser<'_> {
    pub fn dollar(&mut self, word: &mut Word, quoted: bool) -> Result<()> {
        self.at += 1;
        let expansion = match self.peek() {
            Some(b'(') => {
                self.at += 1;
                match self.nested(Self::double_parentheses)? {
                    Some(expression) => Expansion::Arithmetic(expression),
                    None => Expansion::Command(self.substitution()?),
                }
            }
            Some(b'{') => self.nested(|parser| parser.braced(quoted))?,
            Some(b'[') => {
                self.at += 1;
                Expansion::Opaque(self.nested(|parser| parser.arithmetic(b'[', b']'))?)
            }
            Some(b'\'') if !quoted => return self.ansi_quoted(word),
            // bash drops this `$`, and zsh keeps it.
            Some(b'"') if !quoted => return Ok(()),
            // zsh splits, globs or distributes the value: `$=x`, `$~x`, `$^x`.
            Some(b'=' | b'~' | b'^')
                if self.rest().trim_start_matches(['=', '~', '^']).bytes().next().is_some_and(is_name_byte) =>
            {
                Expansion::Opaque(Word::default())
            }
            _ => match self.parameter_name(false) {
                Some(name) => Expansion::Parameter(Parameter {
                    name,
                    is_braced: false,
                    subscript: None,
                    operation: self.zsh_suffix(),
                }),
                None => {
                    word.push_text("$", quoted);
                    return Ok(());
                }
            },
        };
        word.push_expansion(expansion, quoted);
        Ok(())
    }

    fn parameter_name(&mut self, braced: bool) -> Option<String> {
        let first = self.peek()?;
        if SPECIAL_PARAMETERS.contains(&first) || (first.is_ascii_digit() && !braced) {
            return self.take_char().map(str::to_owned);
        }
        is_name_byte(first).then(|| self.take_name())
    }

    fn zsh_suffix(&mut self) -> Operation {
        self.peek();
        match self.rest().as_bytes() {
            [
                b':',
                b'a' | b'A' | b'c' | b'e' | b'f' | b'F' | b'g' | b'h' | b'l' | b'P' | b'q' | b'Q' | b'r' | b's' | b't'
                | b'u' | b'w' | b'W' | b'&',
                ..,
            ] => Operation::ZshModified { subscript: false },
            [b'0'..=b'9', ..] => Operation::ZshModified { subscript: false },
            [b'[', ..] => Operation::ZshModified { subscript: true },
            _ => Operation::Value,
        }
    }

    /// The commands after `$(`, `<(` or `>(`, and the `)`.
    pub fn substitution(&mut self) -> Result<List> {
        let heredocs = std::mem::take(&mut self.heredocs);
        let outer = (std::mem::replace(&mut self.in_substitution, true), std::mem::take(&mut self.in_group));
        let mut list = List::new();
        self.nested(|parser| parser.chains(&mut list))?;
        self.expect(")")?;
        (self.in_substitution, self.in_group) = outer;
        self.follows_heredoc &= self.in_substitution;
        let unread = std::mem::replace(&mut self.heredocs, heredocs);
        if !unread.is_empty() {
            self.note(Note::Ambiguous);
            self.heredocs.extend(unread);
        }
        Ok(list)
    }

    /// After one `(`: the expression in `( ... ))`, unless this turns out to be a subshell.
    pub fn double_parentheses(&mut self) -> Result<Option<Word>> {
        self.attempt(|parser| {
            let expression = if parser.eat("(") { Some(parser.arithmetic(b'(', b')')?) } else { None };
            Ok(expression.filter(|_| parser.eat(")")))
        })
    }

    /// Arithmetic text, up to and with the `close` that matches.
    pub fn arithmetic(&mut self, open: u8, close: u8) -> Result<Word> {
        let mut word = Word { span: self.at..self.at, pieces: Vec::new() };
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                None => return Err(self.unexpected()),
                Some(byte) if byte == close && depth == 0 => {
                    word.span.end = self.at;
                    self.at += 1;
                    return Ok(word);
                }
                Some(byte) if byte == open || byte == close => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    word.push_text(self.take_char().unwrap_or_default(), true);
                }
                Some(b'$') => self.dollar(&mut word, true)?,
                Some(byte) if is_special(byte) => drop(self.quote_or_expansion(&mut word)?),
                Some(_) => {
                    word.push_text(self.take_until(|byte| is_special(byte) || byte == open || byte == close), true)
                }
            }
        }
    }

    fn ansi_quoted(&mut self, word: &mut Word) -> Result<()> {
        self.at += 1;
        let start = self.at;
        loop {
            self.take_until(|byte| matches!(byte, b'\\' | b'\''));
            match self.take_char() {
                None => return Err(self.unexpected()),
                Some("'") => break,
                Some(_) => drop(self.take_char()),
            }
        }
        self.note(Note::NotPosix);
        match decode_escapes(&self.text[start..self.at - 1]) {
            Some(text) => word.push_text(&text, true),
            None => word.push_expansion(Expansion::Undecodable, true),
        }
        Ok(())
    }

    /// `${ ... }`.
    fn braced(&mut self, quoted: bool) -> Result<Expansion> {
        self.at += 1;
        let is_length = !self.sees("#}") && self.eat("#");
        let lists_keys = !self.sees("!}") && self.eat("!");
        let Some(name) = self.parameter_name(true) else { return self.opaque(Word::default(), quoted) };
        let subscript = if self.eat("[") { Some(self.arithmetic(b'[', b']')?) } else { None };
        let is_whole_array = subscript.as_ref().and_then(Word::literal).is_some_and(|text| text == "@" || text == "*");
        let operation = match (is_length, lists_keys) {
            (false, false) => self.operation(quoted)?,
            (true, false) => self.eat("}").then_some(Operation::Length),
            _ => (is_whole_array && self.eat("}")).then(|| Operation::Transform(Word::default())),
        };
        match operation {
            Some(operation) => Ok(Expansion::Parameter(Parameter { name, is_braced: true, subscript, operation })),
            None => self.opaque(subscript.unwrap_or_default(), quoted),
        }
    }

    fn opaque(&mut self, mut inside: Word, quoted: bool) -> Result<Expansion> {
        inside.pieces.extend(self.braced_word(quoted)?.pieces);
        Ok(Expansion::Opaque(inside))
    }

    fn operation(&mut self, quoted: bool) -> Result<Option<Operation>> {
        if self.eat("}") {
            return Ok(Some(Operation::Value));
        }
        let has_colon = self.eat(":");
        let Some(operator) = self.peek() else { return Ok(None) };
        Ok(Some(match operator {
            b'-' | b'=' | b'?' | b'+' => {
                self.at += 1;
                // Without its colon, `?` lets an empty value through, as `-` does.
                let operator = if operator == b'?' && !has_colon { '-' } else { operator.into() };
                Operation::Fallback { operator, word: self.braced_word(quoted)? }
            }
            _ if has_colon => Operation::Slice(self.braced_word(quoted)?),
            b'#' | b'%' => {
                self.at += 1;
                let longest = self.eat(if operator == b'#' { "#" } else { "%" });
                Operation::Trim { from_end: operator == b'%', longest, pattern: self.braced_word(quoted)? }
            }
            b'^' | b',' if ["^}", "^^}", ",}", ",,}"].iter().any(|form| self.eat(form)) => Operation::Case,
            b'/' | b'^' | b',' => Operation::Transform(self.braced_word(quoted)?),
            b'@' if ["@Q}", "@U}", "@L}", "@u}", "@E}"].iter().any(|form| self.eat(form)) => {
                Operation::Transform(Word::default())
            }
            _ => return Ok(None),
        }))
    }

    /// The word after an operator, up to and with the `}`.
    fn braced_word(&mut self, quoted: bool) -> Result<Word> {
        let mut word = Word { span: self.at..self.at, pieces: Vec::new() };
        while !self.eat("}") {
            match self.peek() {
                None => return Err(self.unexpected()),
                // Here single quotes pair up for bash's parser, yet do not always stop an expansion.
                Some(b'\'') if quoted => {
                    let text = self.single_quoted()?.to_owned();
                    if text.contains(['}', '"', '$', '`', '\\']) {
                        self.note(Note::Ambiguous);
                    }
                    word.push_expansion(Expansion::Undecodable, true);
                }
                Some(b'$') if quoted && self.sees("$'") => {
                    let start = self.at;
                    self.dollar(&mut word, false)?;
                    let decoded = decode_escapes(&self.text[start + 1..self.at]);
                    if decoded.is_none_or(|text| text.contains(['}', '"', '$', '`', '\\'])) {
                        self.note(Note::Ambiguous);
                    }
                }
                Some(b'$') => self.dollar(&mut word, quoted)?,
                Some(byte) if is_special(byte) => drop(self.quote_or_expansion(&mut word)?),
                Some(_) if !quoted && self.process_substitution(&mut word)? => {}
                Some(byte) => {
                    // zsh counts braces here, and reads a last `(...)` as a glob qualifier.
                    if !quoted && matches!(byte, b'{' | b'(') {
                        self.note(Note::Ambiguous);
                    }
                    word.push_text(self.take_char().unwrap_or_default(), false);
                }
            }
        }
        word.span.end = self.at - 1;
        Ok(word)
    }
}
