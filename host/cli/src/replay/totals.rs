//! Adds up the component's reports, in bounded memory.

use super::counter::{Counter, Group, MOST_KEPT, MOST_LISTED};
use super::risks::{Risk, Risks, RiskyCall};
use super::source::{Batch, Reading};
use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use toolgate_wasmtime::Gate;

/// The result of the component's `replay`, which `wit/tools.wit` documents.
#[derive(Default, Deserialize)]
pub struct Report {
    allow: u64,
    ask: u64,
    deny: u64,
    edits: u64,
    projects: Vec<String>,
    problems: Vec<String>,
    needs: Vec<Group<Rules>>,
    remaining: Vec<Group<Obstacle>>,
    risky: Vec<RiskyCall>,
    flips: Vec<Flip>,
    compared: bool,
}

impl Report {
    pub fn one_ask() -> Self {
        Self { ask: 1, ..Self::default() }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Rules {
    rules: Vec<Vec<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Obstacle {
    pub reason: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Flip {
    pub from: String,
    pub to: String,
    pub call: String,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct Suggestion {
    pub rule: String,
    pub saves: u64,
    pub example: String,
}

#[derive(Default)]
pub struct Totals {
    pub reading: Reading,
    counts: Report,
    projects: BTreeSet<String>,
    problems: BTreeSet<String>,
    needs: Counter<Rules>,
    remaining: Counter<Obstacle>,
    risks: Risks,
    /// For each pair of verdicts, how many calls went from one to the other, and which.
    flips: BTreeMap<(String, String), (u64, Counter<Flip>)>,
}

/// What `replay --json` prints.
#[derive(Serialize)]
pub struct Summary {
    pub calls: u64,
    pub allow: u64,
    pub ask: u64,
    pub deny: u64,
    pub suggestions: Vec<Suggestion>,
    pub accept_edits_saves: u64,
    pub remaining: Vec<Group<Obstacle>>,
    pub risky_calls: u64,
    pub risky: Vec<Group<Risk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flips: Option<Vec<Direction>>,
    pub projects: BTreeSet<String>,
    pub problems: BTreeSet<String>,
    #[serde(flatten)]
    pub reading: Reading,
}

/// The calls that go from one verdict to another.
#[derive(Serialize)]
pub struct Direction {
    pub from: String,
    pub to: String,
    pub calls: u64,
    pub examples: Vec<Group<Flip>>,
}

impl Totals {
    pub fn add(&mut self, batch: Batch, reports: Vec<Report>) {
        self.risks.note_refused(batch.file, &batch.refused);
        for report in reports {
            self.counts.allow += report.allow;
            self.counts.ask += report.ask;
            self.counts.deny += report.deny;
            self.counts.edits += report.edits;
            self.counts.compared |= report.compared;
            self.projects.extend(report.projects);
            self.problems.extend(report.problems);
            report.needs.into_iter().for_each(|group| self.needs.add(group));
            report.remaining.into_iter().for_each(|group| self.remaining.add(group));
            report.risky.into_iter().for_each(|call| self.risks.add(batch.file, call));
            for flip in report.flips {
                let (calls, examples) = self.flips.entry((flip.from.clone(), flip.to.clone())).or_default();
                *calls += 1;
                examples.add(Group { what: flip, calls: 1, example: String::new() });
            }
        }
    }

    /// The totals, with the `top` rules that would save most.
    pub fn summarise(self, gate: &mut Gate, top: u32, has_compared: bool) -> anyhow::Result<Summary> {
        let needs = json!(self.needs.commonest(MOST_KEPT)).to_string();
        let ranked = gate.call(|guest, store| guest.toolgate_engine_tools().call_rank(store, &needs, top))?;
        let (risky_calls, risky) = self.risks.that_ran();
        let flips = self.flips.into_iter().map(|((from, to), (calls, flips))| Direction {
            from,
            to,
            calls,
            examples: flips.commonest(MOST_LISTED),
        });
        let Report { allow, ask, deny, edits, .. } = self.counts;
        let is_void = has_compared && !self.counts.compared && !self.projects.is_empty();
        ensure!(!is_void, "the file to be replaced is not among the settings of any replayed call");
        Ok(Summary {
            calls: allow + ask + deny,
            allow,
            ask,
            deny,
            suggestions: serde_json::from_str(&ranked.map_err(anyhow::Error::msg)?)?,
            accept_edits_saves: edits,
            remaining: self.remaining.commonest(MOST_LISTED),
            risky_calls,
            risky,
            flips: has_compared.then(|| flips.collect()),
            projects: self.projects,
            problems: self.problems,
            reading: self.reading,
        })
    }
}
