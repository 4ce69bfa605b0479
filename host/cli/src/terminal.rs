//! Text for a person's terminal.

use annotate_snippets::Renderer;
use std::io::{self, Write};

/// Whether a terminal would obey the character, hide it, or let it pass for a space.
pub fn is_deceptive(character: char) -> bool {
    // Debug formatting escapes what Unicode says is unprintable. After a first character it
    // spares combining marks, which are part of ordinary writing.
    character.is_control() || !character.is_ascii() && format!(" {character}").escape_debug().nth(1) == Some('\\')
}

/// Text from a call or a file, made safe to print on one line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_deceptive(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Draws reports to the width of the terminal. Print the result with [`print`].
pub fn renderer() -> Renderer {
    let columns = dialoguer::console::Term::stdout().size_checked().map(|(_, columns)| columns.into());
    Renderer::styled().term_width(columns.unwrap_or(140))
}

/// Prints a line, without its colours when `NO_COLOR` is set or the output is no terminal.
pub fn print(styled: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{styled}")
}
