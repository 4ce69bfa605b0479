//! GraphQL documents: tells queries from operations that may change something.

use crate::cursor::{Cursor, continues_name, is_digit, starts_name};

/// True only if the document has an operation, and every one is certainly a query.
pub fn graphql_is_query(document: &str) -> bool {
    has_only_queries(document).unwrap_or(false)
}

fn has_only_queries(document: &str) -> Option<bool> {
    let mut text = Cursor::new(document);
    let mut closers = Vec::new();
    let mut between_definitions = true;
    let mut has_query = false;
    loop {
        text.take_while(|c| c.is_ascii_whitespace() || c == ',');
        let start = text.rest();
        let Some(first) = text.bump() else { return Some(has_query && between_definitions) };
        match first {
            '#' => {
                // Servers differ on which other characters end a comment.
                let comment = text.take_line().trim_end_matches('\r');
                (!comment.contains(['\r', '\u{2028}', '\u{2029}'])).then_some(())?;
                continue;
            }
            '"' if text.eat("\"\"") => block_string(&mut text)?,
            '"' => _ = text.take_escaped('"')?,
            '{' => closers.push('}'),
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '}' | ')' | ']' => (closers.pop()? == first).then_some(())?,
            c if starts_name(c) => _ = text.take_while(continues_name),
            c if is_digit(c) || "!$&.:=@|+-".contains(c) => {}
            _ => return None,
        }
        match text.since(start) {
            "query" | "{" if between_definitions => has_query = true,
            "fragment" => {}
            _ if between_definitions => return None,
            "mutation" | "subscription" if closers.is_empty() => return None,
            _ => {}
        }
        between_definitions = first == '}' && closers.is_empty();
    }
}

/// Servers differ on what a backslash escapes in a block string, so none may come before a quote.
fn block_string(text: &mut Cursor) -> Option<()> {
    while !text.eat("\"\"\"") {
        if text.bump()? == '\\' && text.peek() == Some('"') {
            return None;
        }
    }
    (text.peek() != Some('"')).then_some(())
}
