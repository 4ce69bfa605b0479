//! The expressions inside `[[ ... ]]`.

use crate::Note;
use crate::ast::{Test, Word};
use crate::cursor::{Parser, Result};

const UNARY: &str = "abcdefghknoprstuvwxzGLNORS";
const BINARY: [&str; 15] =
    ["==", "=~", "=", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

impl Parser<'_> {
    /// The tests that follow `[[`, up to and with `]]`.
    pub fn tests(&mut self) -> Result<Vec<Test>> {
        let start = self.at;
        let mut tests = Vec::new();
        self.disjunction(&mut tests)?;
        if self.text[start..self.at].contains(['&', '|', '<', '>', '(', '\n']) {
            self.note(Note::NotPosix);
        }
        self.expect_keyword("]]")?;
        Ok(tests)
    }

    fn disjunction(&mut self, tests: &mut Vec<Test>) -> Result<()> {
        loop {
            self.newlines();
            if self.eat_keyword("!") {
                continue;
            }
            if self.eat("(") {
                self.nested(|parser| parser.disjunction(tests))?;
                self.expect(")")?;
            } else {
                tests.push(self.test()?);
            }
            self.newlines();
            if !(self.eat("&&") || self.eat("||")) {
                return Ok(());
            }
        }
    }

    fn test(&mut self) -> Result<Test> {
        let first = self.operand()?;
        if let Some(operator) = first
            .bare()
            .filter(|text| text.len() == 2 && text.strip_prefix('-').is_some_and(|letter| UNARY.contains(letter)))
        {
            return Ok(Test { operator: operator.to_owned(), operands: vec![self.operand()?] });
        }
        self.blanks();
        let is_next = |operator: &&str| {
            if matches!(*operator, "<" | ">") { self.eat(operator) } else { self.eat_keyword(operator) }
        };
        let Some(operator) = BINARY.into_iter().find(is_next) else {
            return Ok(Test { operator: String::new(), operands: vec![first] });
        };
        let second = if operator.contains('=') { self.pattern(operator == "=~")? } else { self.operand()? };
        Ok(Test { operator: operator.to_owned(), operands: vec![first, second] })
    }

    fn operand(&mut self) -> Result<Word> {
        self.blanks();
        if self.sees_keyword("]]") { Err(self.unexpected()) } else { self.required_word() }
    }

    /// A word in which parentheses group, as in an extended glob or a regular expression.
    fn pattern(&mut self, is_regex: bool) -> Result<Word> {
        self.blanks();
        let mut word = Word { span: self.at..self.at, pieces: Vec::new() };
        let mut open = 0_usize;
        while !(word.pieces.is_empty() && self.sees_keyword("]]")) {
            self.continue_word(&mut word)?;
            let opens_group = is_regex || open > 0 || self.text[..self.at].ends_with(['@', '*', '+', '?', '!']);
            match self.peek() {
                Some(b'(') if opens_group => open += 1,
                Some(b')') if open > 0 => open -= 1,
                Some(b'|') if is_regex => {}
                Some(_) if open > 0 => {}
                _ => break,
            }
            word.push_text(self.take_char().unwrap_or_default(), false);
        }
        if word.pieces.is_empty() { Err(self.unexpected()) } else { Ok(word) }
    }
}
