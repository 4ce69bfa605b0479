use crate::options::GateOptions;
use crate::settings_edit;
use crate::terminal::{self, escape};
use crate::wording::{counted, short_path};
use annotate_snippets::{AnnotationKind, Level, Origin, Snippet};
use anyhow::{Context, ensure};
use jsonc_parser::cst::{CstArray, CstNode};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use toolgate_wasmtime::{Finding, Limits, RuleEdit, Runtime};

const EXAMPLES: &str = "\
Examples:
  toolgate lint                          Every settings file that applies here
  toolgate lint --fix                    Also make the changes that alter no verdict
  toolgate lint --strict policy.json     One file, failing on warnings too";

/// More would scroll the first ones away. `--json` has them all.
const MOST_SHOWN: usize = 200;

/// Find broken, dead, shadowed and dangerous rules
///
/// Each finding has its file, its line and a fix. The exit code is 1 if any is an error.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Report only on these files, which are loaded as by --settings
    files: Vec<PathBuf>,
    /// Apply the fixes that change no verdict, and report what is left
    #[arg(long)]
    fix: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Print an array of {code, severity, message, file, line, fix}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: GateOptions,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        self.options.settings.extend(self.files.clone());
        let (mut findings, mut fixed) = (self.findings()?, 0);
        // One fix can uncover another, as when a mended rule turns out to repeat its neighbour.
        while self.fix
            && let applied @ 1.. = apply(&findings)
        {
            fixed += applied;
            findings = self.findings()?;
        }
        if self.json {
            writeln!(io::stdout(), "{}", serde_json::to_string(&findings)?)?;
        } else {
            print(&mut findings, fixed)?;
        }
        let fails = |finding: &Finding| finding.severity == "error" || (self.strict && finding.severity == "warning");
        Ok(ExitCode::from(u8::from(findings.iter().any(fails))))
    }

    fn findings(&self) -> anyhow::Result<Vec<Finding>> {
        // The largest settings file holds some hundred thousand rules.
        let limits = Limits { time: Duration::from_secs(120), memory: 1 << 30 };
        let mut findings = Runtime::new()?.gate(self.options.config()?.limits(limits).watch(false))?.lint()?;
        if !self.files.is_empty() {
            let wanted: Vec<_> = self.files.iter().map(|file| identity(file)).collect();
            findings
                .retain(|finding| finding.file.as_ref().is_some_and(|file| wanted.contains(&identity(file.as_ref()))));
        }
        Ok(findings)
    }
}

/// The same for every name of one file.
fn identity(file: &Path) -> PathBuf {
    file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_else(|_| file.to_owned())
}

/// Makes the edits, and counts them. A file that cannot be changed is reported, and the rest go on.
fn apply(findings: &[Finding]) -> usize {
    let mut by_file: BTreeMap<PathBuf, BTreeMap<_, &RuleEdit>> = BTreeMap::new();
    for finding in findings {
        // Rules from the command line have a label in place of a path.
        if let (Some(edit), Some(file)) = (&finding.edit, finding.file.as_deref().filter(|file| file.starts_with('/')))
        {
            // From the end, so that each index still holds when its turn comes.
            by_file.entry(identity(file.as_ref())).or_default().insert((&edit.list, Reverse(edit.index)), edit);
        }
    }
    let results = by_file.iter().map(|(file, edits)| apply_to(file, &edits.values().copied().collect::<Vec<_>>()));
    results.filter_map(|result| result.inspect_err(crate::complain).ok()).sum()
}

fn apply_to(file: &Path, edits: &[&RuleEdit]) -> anyhow::Result<usize> {
    let change = settings_edit::edit(file, false, |top| {
        for edits in edits.chunk_by(|a, b| a.list == b.list) {
            let list = settings_edit::list(&settings_edit::object(top, "permissions")?, &edits[0].list)?;
            let (elements, was_padded) = (list.elements(), padding(&list).is_some());
            for edit in edits {
                let rule = elements.get(edit.index).and_then(|element| element.as_string_lit());
                let rule = rule.context("it changed while it was being linted")?;
                ensure!(
                    rule.decoded_value().is_ok_and(|text| text == edit.rule),
                    "it changed while it was being linted"
                );
                match &edit.replacement {
                    Some(replacement) => rule.set_raw_value(serde_json::to_string(replacement)?),
                    None => rule.remove(),
                }
            }
            // Removing the first rule of a one-line list leaves the blank that followed it.
            padding(&list).into_iter().filter(|_| !was_padded).for_each(CstNode::remove);
        }
        Ok(())
    })?;
    Ok(if change.is_empty() { 0 } else { edits.len() })
}

/// The blank after a list's opening bracket.
fn padding(list: &CstArray) -> Option<CstNode> {
    list.children().into_iter().nth(1).filter(CstNode::is_whitespace)
}

fn print(findings: &mut [Finding], fixed: usize) -> io::Result<()> {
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
