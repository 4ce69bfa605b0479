//! Findings, drawn for a person in the manner of a compiler's messages.

use crate::terminal::{self, escape};
use crate::wording::{counted, short_path};
use annotate_snippets::{AnnotationKind, Level, Origin, Snippet};
use std::io;
use toolgate_wasmtime::Finding;

/// More would scroll the first ones away. `--json` has them all.
const MOST_SHOWN: usize = 200;

pub fn print(findings: &mut [Finding], fixed: usize) -> io::Result<()> {
    const SEVERITIES: [&str; 3] = ["error", "warning", "note"];
    findings.sort_by_key(|finding| SEVERITIES.iter().position(|severity| finding.severity == *severity));
    // The gravest come last, where they are still on the screen.
    let shown = findings[..findings.len().min(MOST_SHOWN)].chunk_by(|a, b| a.severity == b.severity).rev().flatten();
    for finding in shown {
        terminal::print(&format!("{}\n", render(finding)))?;
    }
    if fixed > 0 {
        terminal::print(&format!("Fixed {}.", counted(fixed, "rule")))?;
    }
    let counts =
        findings.chunk_by(|a, b| a.severity == b.severity).map(|alike| counted(alike.len(), &alike[0].severity));
    let mut summary =
        if findings.is_empty() { "No findings.".to_owned() } else { counts.collect::<Vec<_>>().join(", ") + "." };
    if findings.len() > MOST_SHOWN {
        summary += &format!(" The gravest {MOST_SHOWN} are shown; --json has them all.");
    }
    if let fixable @ 1.. = findings.iter().filter(|finding| finding.edit.is_some()).count() {
        summary += &format!(" --fix can mend {fixable} without changing a verdict.");
    }
    terminal::print(&summary)
}

fn render(finding: &Finding) -> String {
    let level = match finding.severity.as_str() {
        "error" => Level::ERROR,
        "warning" => Level::WARNING,
        _ => Level::NOTE,
    };
    let title = level.primary_title(escape(&finding.message)).id(&finding.code);
    let (file, line) = (short_path(finding.file.as_deref().unwrap_or_default()), finding.line.unwrap_or(1));
    let group = match &finding.excerpt {
        Some(excerpt) => {
            let (text, (start, end)) = (&excerpt.text, excerpt.span);
            let [before, marked, after] = [&text[..start], &text[start..end], &text[end..]].map(escape);
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            title.element(Snippet::source(before + &marked + &after).path(file).line_start(line).annotation(mark))
        }
        None => title.element(Origin::path(file).line(line)),
    };
    terminal::renderer().render(&[group.element(Level::HELP.with_name("fix").message(escape(&finding.fix)))])
}
