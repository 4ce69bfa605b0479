//! Adds up the component's reports, in bounded memory.

use super::source::{Batch, Reading};
use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use toolgate_wasmtime::Gate;

/// How many different things of one kind are kept. Beyond it, the rarest are forgotten.
const MOST_KEPT: usize = 20_000;
/// How many of each are in the summary.
const MOST_LISTED: usize = 100;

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

/// Calls that have `what` in common.
#[derive(Serialize, Deserialize)]
pub struct Group<What> {
    #[serde(flatten)]
    pub what: What,
    pub calls: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub example: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Rules {
    rules: Vec<Vec<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Obstacle {
    pub reason: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Risk {
    pub level: u8,
    pub reason: String,
    pub call: String,
    pub project: String,
}

#[derive(Deserialize)]
struct RiskyCall {
    id: Value,
    #[serde(flatten)]
    risk: Risk,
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

/// Counts by key, each with its shortest example.
struct Counter<What>(BTreeMap<What, (u64, String)>);

impl<What> Default for Counter<What> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<What: Ord> Counter<What> {
    fn add(&mut self, Group { what, calls, example }: Group<What>) {
        let (count, shortest) = self.0.entry(what).or_insert_with(|| (0, example.clone()));
        *count += calls;
        if (example.len(), &example) < (shortest.len(), shortest) {
            *shortest = example;
        }
        if self.0.len() >= 2 * MOST_KEPT {
            let kept = std::mem::take(self).commonest(MOST_KEPT);
            self.0.extend(kept.into_iter().map(|group| (group.what, (group.calls, group.example))));
        }
    }

    fn commonest(self, limit: usize) -> Vec<Group<What>> {
        let mut groups: Vec<_> =
            self.0.into_iter().map(|(what, (calls, example))| Group { what, calls, example }).collect();
        groups.sort_by_key(|group| Reverse(group.calls));
        groups.truncate(limit);
        groups
    }
}

/// Risky calls, kept by id until it is known which were refused.
#[derive(Default)]
struct Risks {
    ids: BTreeMap<Risk, Vec<u64>>,
    /// The ids of those that were too mild to keep.
    unlisted: Vec<u64>,
    refused: HashSet<u64>,
}

impl Risks {
    fn key(file: usize, id: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        (file, id).hash(&mut hasher);
        hasher.finish()
    }

    fn add(&mut self, file: usize, call: RiskyCall) {
        self.ids.entry(call.risk).or_default().push(Self::key(file, call.id.as_str().unwrap_or_default()));
        if self.ids.len() > MOST_KEPT {
            self.unlisted.extend(self.ids.pop_first().into_iter().flat_map(|(_, ids)| ids));
        }
    }

    /// How many ran, and the gravest of them.
    fn that_ran(self) -> (u64, Vec<Group<Risk>>) {
        let ran = |ids: &[u64]| ids.iter().filter(|id| !self.refused.contains(id)).count() as u64;
        let groups = self.ids.into_iter().map(|(what, ids)| Group { what, calls: ran(&ids), example: String::new() });
        let mut groups: Vec<_> = groups.filter(|group| group.calls > 0).collect();
        let total = ran(&self.unlisted) + groups.iter().map(|group| group.calls).sum::<u64>();
        groups.sort_by_key(|group| (Reverse(group.what.level), Reverse(group.calls), group.what.call.len()));
        groups.truncate(MOST_LISTED);
        (total, groups)
    }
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
    flips: BTreeMap<(String, String), Counter<Flip>>,
    flipped: BTreeMap<(String, String), u64>,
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
        self.risks
            .refused
            .extend(batch.refused.iter().filter(|id| !id.is_empty()).map(|id| Risks::key(batch.file, id)));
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
                let direction = (flip.from.clone(), flip.to.clone());
                *self.flipped.entry(direction.clone()).or_default() += 1;
                self.flips.entry(direction).or_default().add(Group { what: flip, calls: 1, example: String::new() });
            }
        }
    }

    /// The totals, with the `top` rules that would save most.
    pub fn summarise(self, gate: &mut Gate, top: u32, has_compared: bool) -> anyhow::Result<Summary> {
        let needs = json!(self.needs.commonest(MOST_KEPT)).to_string();
        let ranked = gate.call(|guest, store| guest.toolgate_engine_tools().call_rank(store, &needs, top))?;
        let (risky_calls, risky) = self.risks.that_ran();
        let flips = self.flips.into_iter().zip(self.flipped.into_values());
        let flips = flips.map(|(((from, to), flips), calls)| Direction {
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
