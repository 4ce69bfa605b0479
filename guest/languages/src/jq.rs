//! jq filters: finds the few names that reach past the input, wherever they are code.

use crate::Findings;
use crate::cursor::{Cursor, continues_name, is_digit, starts_name};

#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// Parentheses or square brackets.
    Plain,
    /// `\(...)` in a string.
    Interpolation,
    /// Braces. After an `if` or a `def` in a value, a comma no longer shows that a key comes next.
    Object { commas_start_keys: bool },
}

/// What a jq filter can do.
pub fn jq(filter: &str) -> Findings {
    let mut findings = Findings::default();
    findings.runs_unknown |= scan(filter, &mut findings).is_none();
    findings
}

fn scan(filter: &str, findings: &mut Findings) -> Option<()> {
    let mut text = Cursor::new(filter);
    let mut groups = Vec::new();
    let mut previous = ' ';
    loop {
        let start = text.rest();
        let Some(first) = text.bump() else { return groups.is_empty().then_some(()) };
        match first {
            c if c.is_ascii_whitespace() => continue,
            '#' => {
                // Versions differ on whether a backslash continues a comment, and a carriage return ends it.
                let comment = text.take_line().trim_end_matches('\r');
                (!comment.ends_with('\\') && !comment.contains('\r')).then_some(())?;
                continue;
            }
            '"' => string(&mut text, &mut groups)?,
            '(' | '[' => groups.push(Group::Plain),
            '{' => groups.push(Group::Object { commas_start_keys: true }),
            ')' | ']' | '}' => {
                if groups.pop()? == Group::Interpolation {
                    string(&mut text, &mut groups)?;
                }
            }
            '.' if text.eat(".") => {}
            '.' if text.peek().is_some_and(starts_name) => _ = text.take_while(continues_name),
            c if is_digit(c) => _ = text.take_while(|c| is_digit(c) || c == '.'),
            c if starts_name(c) => {
                text.take_while(continues_name);
                let name = text.since(start);
                let next = text.rest().trim_ascii_start().chars().next();
                match (previous, groups.last_mut(), next) {
                    ('$', ..) => findings.environment |= name == "ENV",
                    ('{' | ',', Some(Group::Object { .. }), Some(':')) => {}
                    ('{' | ',', Some(Group::Object { commas_start_keys: true }), Some(',' | '}')) => {}
                    (_, Some(Group::Object { commas_start_keys }), _) if KEYWORDS_WITH_A_BODY.contains(&name) => {
                        *commas_start_keys = false;
                    }
                    _ => call(name, findings),
                }
            }
            c if c.is_ascii_punctuation() => {}
            _ => return None,
        }
        previous = first;
    }
}

const KEYWORDS_WITH_A_BODY: [&str; 3] = ["if", "def", "label"];

/// yq shares the syntax, so its names for the same things are here too. jq would refuse them.
fn call(name: &str, findings: &mut Findings) {
    match name {
        "env" | "strenv" | "envsubst" => findings.environment = true,
        "import" | "include" | "modulemeta" => findings.read(None),
        "load" | "load_str" | "strload" | "load_xml" | "load_props" | "load_base64" => findings.read(None),
        "system" | "eval" => findings.run(None),
        _ => {}
    }
}

/// Reads on in a string, to its end or to the start of an interpolation.
fn string(text: &mut Cursor, groups: &mut Vec<Group>) -> Option<()> {
    loop {
        match text.bump()? {
            '"' => return Some(()),
            '\\' if text.bump()? == '(' => {
                groups.push(Group::Interpolation);
                return Some(());
            }
            _ => {}
        }
    }
}
