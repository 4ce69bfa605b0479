//! What a program does besides filtering its input.

use std::collections::BTreeSet;

use crate::cursor::has_stand_in;

/// The default value says that the program only filters its input.
#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    /// Literal files that the program reads.
    pub reads: Vec<String>,
    /// Literal files that it writes, `/dev/stdout` and `/dev/stderr` among them.
    pub writes: Vec<String>,
    /// Literal shell text that it runs. The program may feed such a command any input.
    pub commands: Vec<String>,
    /// It may run a command that is not literal, or the text is not understood.
    pub runs_unknown: bool,
    /// It may read a file that is not literal.
    pub reads_unknown: bool,
    /// It may write a file that is not literal.
    pub writes_unknown: bool,
    /// It can print environment variables.
    pub environment: bool,
}

impl Findings {
    pub(crate) fn read(&mut self, file: Option<&str>) {
        record(file, &mut self.reads, &mut self.reads_unknown);
    }

    pub(crate) fn write(&mut self, file: Option<&str>) {
        record(file, &mut self.writes, &mut self.writes_unknown);
    }

    pub(crate) fn run(&mut self, command: Option<&str>) {
        record(command, &mut self.commands, &mut self.runs_unknown);
    }

    pub(crate) fn without_repeats(mut self) -> Self {
        for list in [&mut self.reads, &mut self.writes, &mut self.commands] {
            let mut seen = BTreeSet::new();
            list.retain(|text| seen.insert(text.clone()));
        }
        self
    }
}

fn record(text: Option<&str>, literals: &mut Vec<String>, unknown: &mut bool) {
    match text {
        Some(text) if !has_stand_in(text) => literals.push(text.to_owned()),
        _ => *unknown = true,
    }
}
