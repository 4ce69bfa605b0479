//! One thing that is wrong in a settings file. Its JSON form is documented in `wit/tools.wit`.

use crate::shown;
use serde::Serialize;
use std::ops::Range;
use toolgate_engine::settings::SettingsFile;
use toolgate_engine::{Verdict, text};
use toolgate_escalation::mask_secrets;

/// The most of a line that is shown on either side of a finding, and of the finding itself.
const CONTEXT_BYTES: usize = 80;
const SPAN_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    pub file: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
}

#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub text: String,
    pub span: [usize; 2],
}

/// A change to one rule that changes no verdict.
#[derive(Debug, Serialize)]
pub struct Edit {
    pub list: Verdict,
    pub index: usize,
    pub rule: String,
    pub replacement: Option<String>,
}

impl Finding {
    /// A finding that has no place yet.
    pub(super) fn new(severity: Severity, code: &'static str, message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        let [message, fix] = [message.as_ref(), fix.as_ref()].map(|text| text::escape(text).into_owned());
        Self { code, severity, message, fix, file: String::new(), line: 1, excerpt: None, edit: None }
    }
}

/// A settings file, with the offsets of its lines.
pub(super) struct Page<'f> {
    pub file: &'f SettingsFile,
    starts: Vec<usize>,
}

impl<'f> Page<'f> {
    pub fn new(file: &'f SettingsFile) -> Self {
        let later = file.text.match_indices('\n').map(|(at, _)| at + 1);
        Self { file, starts: [0].into_iter().chain(later).collect() }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32
    }

    /// `finding`, placed at `span` of this file.
    pub fn place(&self, finding: Finding, span: Range<usize>) -> Finding {
        let line = self.line_at(span.start);
        Finding { file: self.file.name.to_string(), line, excerpt: Some(self.excerpt(line, span)), ..finding }
    }

    fn excerpt(&self, line: u32, span: Range<usize>) -> Excerpt {
        let whole = &*self.file.text;
        let (start, end) = (self.starts[line as usize - 1], self.starts.get(line as usize).copied());
        let end = start + whole[start..end.unwrap_or(whole.len())].trim_end().len();
        let span = span.start.min(end)..span.end.min(end);
        let context = |text: &str| match text.len() <= CONTEXT_BYTES && mask_secrets(text) == text {
            true => text::escape(&text.replace('\t', "    ")).into_owned(),
            false => String::new(),
        };
        let marked = &whole[span.clone()];
        // JSON's escapes could hide a secret's outline, so a string is masked by its value.
        let marked = match serde_json::from_str::<String>(marked) {
            Ok(value) => serde_json::Value::from(mask_secrets(&value).as_ref()).to_string(),
            Err(_) => marked.to_owned(),
        };
        let (before, marked) = (context(&whole[start..span.start]), shown(&marked, SPAN_BYTES));
        let marks = [before.len(), before.len() + marked.len()];
        Excerpt { text: format!("{before}{marked}{}", context(&whole[span.end..end])), span: marks }
    }
}
