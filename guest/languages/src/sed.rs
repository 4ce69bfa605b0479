//! sed scripts, read once for each dialect.

use crate::Findings;
use crate::cursor::{Cursor, continues_name, has_stand_in, is_digit};

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Gnu,
    /// A label runs to the end of its line.
    Bsd,
    /// The first `]` closes a bracket expression, even that of `[:alpha:]`. `}` does not end a label, and a carriage
    /// return ends a comment.
    Busybox,
}

/// What a sed script can do. Several `-e` scripts are joined by newlines.
pub fn sed(script: &str) -> Findings {
    let mut findings = Findings::default();
    for dialect in [Dialect::Gnu, Dialect::Bsd, Dialect::Busybox] {
        let mut reader = Reader { text: Cursor::new(script), dialect, findings: &mut findings };
        // What came before an error stands, since sed creates `w` files while it parses. GNU's syntax is the widest,
        // so an error in another dialect only means that the script does not run there.
        if reader.script().is_none() && dialect == Dialect::Gnu {
            findings.runs_unknown = true;
        }
    }
    findings.without_repeats()
}

/// Each method gives `None` at text that is not understood.
struct Reader<'a> {
    text: Cursor<'a>,
    dialect: Dialect,
    findings: &'a mut Findings,
}

impl<'a> Reader<'a> {
    fn script(&mut self) -> Option<()> {
        loop {
            self.text.take_while(|c| c.is_ascii_whitespace() || c == ';');
            if self.text.peek().is_none() {
                return Some(());
            }
            self.address()?;
            if self.text.eat(",") {
                self.address()?;
            }
            self.text.take_while(|c| is_blank(c) || c == '!');
            self.command()?;
        }
    }

    fn address(&mut self) -> Option<()> {
        self.text.take_while(is_blank);
        if self.text.eat("\\") || self.text.peek() == Some('/') {
            let delimiter = self.delimiter()?;
            self.regex(delimiter)?;
            self.text.take_while(|c| is_blank(c) || matches!(c, 'I' | 'M'));
        } else {
            self.text.take_while(|c| is_blank(c) || is_digit(c) || matches!(c, '$' | '~' | '+'));
        }
        Some(())
    }

    fn command(&mut self) -> Option<()> {
        match self.text.bump()? {
            '{' => {}
            '#' if self.dialect == Dialect::Busybox => _ = self.text.take_while(|c| !matches!(c, '\n' | '\r')),
            '#' => _ = self.text.take_line(),
            '}' | '=' | 'd' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => self.end()?,
            'l' | 'L' | 'q' | 'Q' => {
                self.text.take_while(|c| is_blank(c) || is_digit(c));
                self.end()?;
            }
            ':' | 'b' | 't' | 'T' | 'v' => self.label()?,
            'a' | 'i' | 'c' => _ = self.continued_line(),
            'r' | 'R' => self.file(Findings::read)?,
            'w' | 'W' => self.file(Findings::write)?,
            'e' => {
                // With no text, `e` runs the input line. sed decodes escapes before the shell sees the text.
                let command = self.continued_line().trim_start_matches(is_blank);
                self.findings.run(Some(command).filter(|text| !text.is_empty() && !text.contains('\\')));
            }
            's' => self.substitution()?,
            'y' => {
                let delimiter = self.delimiter()?;
                self.text.take_escaped(delimiter)?;
                self.text.take_escaped(delimiter)?;
                self.end()?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Only GNU is held to a separator, so that no other reading stops sooner than the real program would.
    fn end(&mut self) -> Option<()> {
        self.text.take_while(|c| is_blank(c) || c == '\r');
        let separated = matches!(self.text.peek(), None | Some('\n' | ';' | '}' | '#'));
        (separated || self.dialect != Dialect::Gnu).then_some(())
    }

    fn label(&mut self) -> Option<()> {
        self.text.take_while(is_blank);
        match self.dialect {
            Dialect::Bsd => _ = self.text.take_line(),
            Dialect::Busybox => _ = self.text.take_while(|c| !c.is_ascii_whitespace() && c != ';'),
            Dialect::Gnu => {
                // Versions differ on whether other characters, `#` for one, end a label.
                self.text.take_while(|c| continues_name(c) || matches!(c, '-' | '.' | '$' | '!'));
                let rest = self.text.rest();
                let ends = rest.is_empty() || rest.starts_with([' ', '\t', '\n', ';', '}']) || rest.starts_with("\r\n");
                ends.then_some(())?;
            }
        }
        Some(())
    }

    fn continued_line(&mut self) -> &'a str {
        let start = self.text.rest();
        self.text.take_escaped('\n').unwrap_or(start)
    }

    fn file(&mut self, record: fn(&mut Findings, Option<&str>)) -> Option<()> {
        self.text.take_while(is_blank);
        let name = self.text.take_line();
        let is_certain = !name.ends_with('\\') && !name.starts_with(char::is_whitespace);
        let name = if self.dialect == Dialect::Gnu { name } else { name.trim_ascii_end() };
        (!name.is_empty()).then(|| record(self.findings, is_certain.then_some(name)))
    }

    fn substitution(&mut self) -> Option<()> {
        let delimiter = self.delimiter()?;
        self.regex(delimiter)?;
        self.text.take_escaped(delimiter)?;
        let flags = self.text.take_while(|c| is_blank(c) || is_digit(c) || "gpiImMe".contains(c));
        if flags.contains('e') && self.dialect == Dialect::Gnu {
            self.findings.run(None);
        }
        if self.text.eat("w") { self.file(Findings::write) } else { self.end() }
    }

    fn delimiter(&mut self) -> Option<char> {
        let delimiter = self.text.bump().filter(|c| c.is_ascii() && !matches!(c, '\n' | '\\' | '[' | ']'))?;
        // A stand-in could hold a letter or a digit. The scan stops at the delimiter, so that it stays linear.
        let may_hide = delimiter.is_ascii_alphanumeric() && {
            let mut ahead = Cursor::new(self.text.rest());
            [ahead.take_escaped(delimiter)?, ahead.take_escaped(delimiter).unwrap_or_default()]
                .iter()
                .any(|part| has_stand_in(part) || part.contains('['))
        };
        (!may_hide).then_some(delimiter)
    }

    fn regex(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.text.bump()? {
                c if c == delimiter => return Some(()),
                '\n' => return None,
                '\\' => _ = self.text.bump()?,
                '[' => self.bracket_expression()?,
                _ => {}
            }
        }
    }

    /// In here the delimiter and the backslash are ordinary characters.
    fn bracket_expression(&mut self) -> Option<()> {
        self.text.eat("^");
        self.text.eat("]");
        loop {
            match self.text.bump()? {
                ']' => return Some(()),
                '\n' => return None,
                '[' if self.dialect != Dialect::Busybox && matches!(self.text.peek(), Some(':' | '.' | '=')) => {
                    let mark = self.text.bump()?;
                    self.text.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '<' | '>' | '-'));
                    (self.text.bump()? == mark && self.text.eat("]")).then_some(())?;
                }
                _ => {}
            }
        }
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t')
}
