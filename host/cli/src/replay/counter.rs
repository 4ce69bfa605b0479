//! Counts calls by what they have in common, in bounded memory.

use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many different things of one kind are kept. Beyond it, the rarest are forgotten.
pub const MOST_KEPT: usize = 20_000;
/// How many of each are in the summary.
pub const MOST_LISTED: usize = 100;

/// Calls that have `what` in common.
#[derive(Serialize, Deserialize)]
pub struct Group<What> {
    #[serde(flatten)]
    pub what: What,
    pub calls: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub example: String,
}

/// Counts by key, each with its shortest example.
pub struct Counter<What>(BTreeMap<What, (u64, String)>);

impl<What> Default for Counter<What> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<What: Ord> Counter<What> {
    pub fn add(&mut self, Group { what, calls, example }: Group<What>) {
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

    pub fn commonest(self, limit: usize) -> Vec<Group<What>> {
        let mut groups: Vec<_> =
            self.0.into_iter().map(|(what, (calls, example))| Group { what, calls, example }).collect();
        groups.sort_by_key(|group| Reverse(group.calls));
        groups.truncate(limit);
        groups
    }
}
