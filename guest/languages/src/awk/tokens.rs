//! Splits an awk program into tokens, and gives up where gawk, mawk and BSD awk could split it differently.

use crate::cursor::{Cursor, continues_name, is_digit, starts_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number,
    /// The text between the quotes, escapes not decoded.
    Text(&'a str),
    Regex,
    Sign(&'a str),
    /// The `)` that closes the head of an `if`, `while` or `for`.
    HeadEnd,
    /// A `;`, or a newline that ends a statement.
    End,
}

use Token::{End, HeadEnd, Name, Number, Regex, Sign, Text};

const TWO_CHARACTER_SIGNS: [&str; 10] = ["||", "&&", "|&", ">>", ">=", "<=", "==", "!=", "++", "--"];

pub fn tokens(program: &str) -> Option<Vec<Token<'_>>> {
    let mut text = Cursor::new(program);
    let mut tokens = Vec::new();
    let mut closers = Vec::new();
    loop {
        let start = text.rest();
        let Some(first) = text.bump() else { return closers.is_empty().then_some(tokens) };
        let token = match first {
            ' ' | '\t' | '\r' => continue,
            '\\' if text.eat("\n") || text.eat("\r\n") => continue,
            '#' => {
                text.take_line();
                continue;
            }
            '\n' if matches!(tokens.last(), Some(Sign("," | "&&" | "||" | "?" | ":"))) => continue,
            '\n' | ';' => End,
            '"' => Text(text.take_escaped('"')?),
            '/' if starts_regex(&tokens, text.peek())? => regex(&mut text)?,
            '(' => {
                let is_head = matches!(tokens.last(), Some(Name("if" | "while" | "for")));
                closers.push(if is_head { HeadEnd } else { Sign(")") });
                Sign("(")
            }
            ')' => closers.pop()?,
            c if is_digit(c) || c == '.' => number(&mut text)?,
            c if starts_name(c) => {
                text.take_while(continues_name);
                Name(text.since(start))
            }
            c if "{}[]<>=!~+-*/%^?:,$|&".contains(c) => {
                if TWO_CHARACTER_SIGNS.iter().any(|sign| start.starts_with(sign)) {
                    text.bump();
                }
                Sign(text.since(start))
            }
            // `@` is here: gawk's `@load`, `@include` and indirect calls can do anything.
            _ => return None,
        };
        tokens.push(token);
    }
}

/// Whether the token after `before` is the first of a statement or of a whole expression.
pub fn starts_expression(before: &[Token]) -> bool {
    matches!(before.last(), None | Some(End | HeadEnd | Name("else" | "do") | Sign("{" | "}" | "(" | "&&" | "||")))
}

/// Whether a `/` starts a regex or divides. `None` where that depends on the implementation.
fn starts_regex(before: &[Token], next: Option<char>) -> Option<bool> {
    match before.last() {
        Some(Name("print" | "printf" | "return" | "exit" | "else" | "do")) => Some(true),
        Some(Name("length" | "getline" | "case") | Regex) => None,
        Some(Name(_) | Number | Text(_) | Sign(")" | "]" | "++" | "--")) if next == Some('=') => {
            // Where nothing can be assigned, gawk reads `/=` as the start of a regex.
            let earlier = match before {
                [earlier @ .., Sign("$"), Name(_) | Number] | [earlier @ .., Name(_)] => earlier,
                [earlier @ .., Name(_), Sign("["), Name(_) | Number | Text(_), Sign("]")] => earlier,
                _ => return None,
            };
            starts_expression(earlier).then_some(false)
        }
        Some(Name(_) | Number | Text(_) | Sign(")" | "]" | "++" | "--")) => Some(false),
        _ => Some(true),
    }
}

fn regex<'a>(text: &mut Cursor) -> Option<Token<'a>> {
    loop {
        match text.bump()? {
            '/' => return Some(Regex),
            '\n' => return None,
            '\\' => _ = text.bump()?,
            '[' => bracket_expression(text)?,
            _ => {}
        }
    }
}

/// Some implementations end the regex at a `/` in here. That is harmless while they are sure to find the brackets
/// open, and so refuse the program: that is, until a `]` has gone by.
fn bracket_expression(text: &mut Cursor) -> Option<()> {
    text.eat("^");
    let mut may_look_closed = text.eat("]");
    loop {
        match text.bump()? {
            ']' => return Some(()),
            '\n' => return None,
            '/' if may_look_closed => return None,
            '\\' => may_look_closed |= text.bump()? == ']',
            '[' if text.eat(":") => {
                text.take_while(|c| c.is_ascii_alphabetic());
                text.eat(":]").then_some(())?;
                may_look_closed = true;
            }
            '[' if matches!(text.peek(), Some('.' | '=')) => return None,
            _ => {}
        }
    }
}

/// A name may follow with no space between, as in `$1FS$2`, unless it could be taken for more of the number.
fn number<'a>(text: &mut Cursor) -> Option<Token<'a>> {
    text.take_while(|c| is_digit(c) || c == '.');
    if text.eat("x") || text.eat("X") {
        text.take_while(continues_name).chars().all(|c| c.is_ascii_hexdigit()).then_some(())?;
    } else if text.eat("e") || text.eat("E") {
        _ = text.eat("+") || text.eat("-");
        text.take_while(is_digit).chars().next()?;
    }
    Some(Number)
}
