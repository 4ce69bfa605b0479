//! Words and their quotes.

use crate::Note;
use crate::ast::{Expansion, Word};
use crate::cursor::{Parser, Result, ends_word};

impl Parser<'_> {
    /// The word after any blanks, if one comes next.
    pub fn next_word(&mut self) -> Result<Option<Word>> {
        self.blanks();
        let mut word = Word { span: self.at..self.at, pieces: Vec::new() };
        self.continue_word(&mut word)?;
        Ok((!word.pieces.is_empty()).then_some(word))
    }

    pub fn required_word(&mut self) -> Result<Word> {
        self.next_word()?.ok_or_else(|| self.unexpected())
    }

    pub fn continue_word(&mut self, word: &mut Word) -> Result<()> {
        loop {
            word.span.end = self.at;
            let Some(byte) = self.peek() else { return Ok(()) };
            if self.process_substitution(word)? {
                continue;
            }
            if ends_word(byte) {
                self.at = word.span.end;
                return Ok(());
            }
            if self.at > word.span.end {
                self.note(Note::SplitWord);
            }
            if !self.quote_or_expansion(word)? {
                let text = self.take_until(|byte| ends_word(byte) || is_special(byte));
                if text.contains('#') {
                    self.note(Note::MidWordHash);
                }
                if !text.is_ascii()
                    && text.contains(|c: char| {
                        (c.is_whitespace() && !c.is_ascii())
                            || matches!(c, '\u{180E}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}')
                    })
                {
                    self.note(Note::UnicodeSpace);
                }
                word.push_text(text, false);
            }
        }
    }

    pub fn process_substitution(&mut self, word: &mut Word) -> Result<bool> {
        let first = self.peek();
        let opens = matches!(first, Some(b'<' | b'>')) && (self.eat("<(") || self.eat(">("));
        if opens {
            word.push_expansion(Expansion::Process { list: self.substitution()?, is_read: first == Some(b'<') }, true);
        }
        Ok(opens)
    }

    /// Adds what a quote, a backslash, a `$` or a backquote begins, outside double quotes.
    pub fn quote_or_expansion(&mut self, word: &mut Word) -> Result<bool> {
        match self.peek() {
            Some(b'\\') => {
                self.at += 1;
                word.push_text(self.take_char().unwrap_or("\\"), true);
            }
            Some(b'\'') => word.push_text(self.single_quoted()?, true),
            Some(b'"') => {
                self.at += 1;
                self.double_quoted(word, Some(b'"'))?;
            }
            Some(b'$') => self.dollar(word, false)?,
            Some(b'`') => self.backquoted(word, false)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn single_quoted(&mut self) -> Result<&str> {
        self.at += 1;
        let text = self.take_until(|byte| byte == b'\'');
        self.note_quoted_hash(text);
        self.expect("'")?;
        Ok(text)
    }

    fn note_quoted_hash(&mut self, text: &str) {
        if text.split('\n').skip(1).any(|line| line.trim_start().starts_with('#')) {
            self.note(Note::QuotedHash);
        }
    }

    /// The inside of double quotes up to `closer`, or a heredoc's body up to the end.
    pub fn double_quoted(&mut self, word: &mut Word, closer: Option<u8>) -> Result<()> {
        let pieces = word.pieces.len();
        while self.peek() != closer {
            match self.peek() {
                None => return Err(self.unexpected()),
                Some(b'\\') => self.quoted_backslash(word, closer),
                Some(b'$') => self.dollar(word, true)?,
                Some(b'`') => self.backquoted(word, closer.is_some())?,
                Some(_) => {
                    let text = self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == closer);
                    self.note_quoted_hash(text);
                    word.push_text(text, true);
                }
            }
        }
        self.at += usize::from(closer.is_some());
        if word.pieces.len() == pieces {
            word.push_text("", true);
        }
        Ok(())
    }

    /// Between double quotes a backslash escapes only a few characters, and otherwise stays.
    pub fn quoted_backslash(&mut self, word: &mut Word, closer: Option<u8>) {
        self.at += 1;
        let escapes =
            self.rest().bytes().next().is_some_and(|next| matches!(next, b'\\' | b'$' | b'`') || Some(next) == closer);
        word.push_text(if escapes { self.take_char().unwrap_or_default() } else { "\\" }, true);
    }

    pub fn backquoted(&mut self, word: &mut Word, in_quotes: bool) -> Result<()> {
        self.at += 1;
        let start = self.at;
        let mut inside = Word::default();
        while !self.eat("`") {
            match self.peek() {
                None => return Err(self.unexpected()),
                Some(b'\\') => self.quoted_backslash(&mut inside, in_quotes.then_some(b'"')),
                Some(_) => inside.push_text(self.take_until(|byte| matches!(byte, b'\\' | b'`')), true),
            }
        }
        let text = inside.literal().unwrap_or_default();
        word.push_expansion(Expansion::Backquoted { text, span: start..self.at - 1 }, in_quotes);
        Ok(())
    }
}

pub(crate) fn is_special(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}
