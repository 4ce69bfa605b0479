//! awk programs: finds the redirections, pipes and special names among the tokens.

mod tokens;

use crate::Findings;
use tokens::Token::{self, End, HeadEnd, Name, Number, Sign, Text};
use tokens::{starts_expression, tokens};

/// What an awk program can do.
pub fn awk(program: &str) -> Findings {
    let mut findings = Findings::default();
    let understood = tokens(program).and_then(|tokens| scan(&tokens, &mut findings)).is_some();
    // gawk opens a network connection for these names.
    let connects = findings.reads.iter().chain(&findings.writes).any(|file| file.starts_with("/inet"));
    // gawk passes changes to ENVIRON, such as a new PATH, on to the commands that it runs.
    let may_steer_commands = findings.environment && !findings.commands.is_empty();
    findings.runs_unknown |= !understood || connects || may_steer_commands;
    findings.without_repeats()
}

/// What `>` and `<` mean inside one pair of parentheses or brackets.
#[derive(Default)]
struct Level {
    in_print: bool,
    in_getline: bool,
}

fn scan(tokens: &[Token], findings: &mut Findings) -> Option<()> {
    let mut level = Level::default();
    let mut outer = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens.get(..index)?, tokens.get(index + 1..)?);
        match token {
            Sign("(" | "[") => outer.push(std::mem::take(&mut level)),
            Sign(")" | "]") | HeadEnd => level = outer.pop()?,
            End | Sign("{" | "}") => level = Level::default(),
            Name("print" | "printf") => level.in_print = true,
            Name("getline") => level.in_getline = true,
            Sign(">" | ">>") if level.in_print => findings.write(output_target(after).as_deref()),
            Sign("<") if level.in_getline => findings.read(input_source(after).as_deref()),
            Sign("&&" | "||" | ",") => level.in_getline = false,
            Sign("|") => findings.run(piped_command(before, after).as_deref()),
            Sign("|&") => findings.run(None),
            Name("extension") if after.first() == Some(&Sign("(")) => findings.run(None),
            Name("system") => findings.run(sole_argument(after).as_deref()),
            Name("ENVIRON") => findings.environment = true,
            // awk reads the files that ARGV names, and SYMTAB reaches any variable.
            Name("ARGV") if !is_only_compared(before, after) => findings.read(None),
            Name("SYMTAB") => {
                findings.environment = true;
                findings.read(None);
            }
            Name("bindtextdomain") => findings.read(None),
            _ => {}
        }
    }
    Some(())
}

fn output_target(after: &[Token]) -> Option<String> {
    match after {
        [Text(text)] | [Text(text), End | Sign("}"), ..] => decode(text),
        _ => None,
    }
}

fn input_source(after: &[Token]) -> Option<String> {
    match after {
        [Text(text), HeadEnd | Sign(")" | ">" | "==" | "&&" | "||"), ..] => decode(text),
        _ => output_target(after),
    }
}

fn piped_command(before: &[Token], after: &[Token]) -> Option<String> {
    match (before, after) {
        ([earlier @ .., Text(text)], [Name("getline"), ..]) if starts_expression(earlier) => decode(text),
        _ => output_target(after),
    }
}

fn sole_argument(after: &[Token]) -> Option<String> {
    match after {
        [Sign("("), Text(text), Sign(")"), ..] => decode(text),
        _ => None,
    }
}

/// Recognises `FILENAME == ARGV[1]`, either way round.
fn is_only_compared(before: &[Token], after: &[Token]) -> bool {
    let [Sign("["), Name(_) | Number, Sign("]"), rest @ ..] = after else { return false };
    match rest.first() {
        Some(Sign("==" | "!=")) => starts_expression(before),
        None | Some(End | HeadEnd | Sign("{" | ")" | "&&" | "||")) => matches!(before.last(), Some(Sign("==" | "!="))),
        _ => false,
    }
}

/// The value of a string, if it has only escapes that every awk reads alike.
fn decode(text: &str) -> Option<String> {
    let mut chars = text.chars();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        value.push(if c == '\\' { chars.next().filter(|c| matches!(c, '"' | '\\'))? } else { c });
    }
    Some(value)
}
