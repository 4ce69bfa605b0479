//! Risky calls that really ran.

use super::counter::{Group, MOST_KEPT, MOST_LISTED};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Risk {
    pub level: u8,
    pub reason: String,
    pub call: String,
    pub project: String,
}

#[derive(Deserialize)]
pub struct RiskyCall {
    id: Value,
    #[serde(flatten)]
    risk: Risk,
}

/// Risky calls, kept by id until it is known which were refused.
#[derive(Default)]
pub struct Risks {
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

    pub fn add(&mut self, file: usize, call: RiskyCall) {
        self.ids.entry(call.risk).or_default().push(Self::key(file, call.id.as_str().unwrap_or_default()));
        if self.ids.len() > MOST_KEPT {
            self.unlisted.extend(self.ids.pop_first().into_iter().flat_map(|(_, ids)| ids));
        }
    }

    pub fn note_refused(&mut self, file: usize, ids: &[String]) {
        self.refused.extend(ids.iter().filter(|id| !id.is_empty()).map(|id| Self::key(file, id)));
    }

    /// How many ran, and the gravest of them.
    pub fn that_ran(self) -> (u64, Vec<Group<Risk>>) {
        let ran = |ids: &[u64]| ids.iter().filter(|id| !self.refused.contains(id)).count() as u64;
        let groups = self.ids.into_iter().map(|(what, ids)| Group { what, calls: ran(&ids), example: String::new() });
        let mut groups: Vec<_> = groups.filter(|group| group.calls > 0).collect();
        let total = ran(&self.unlisted) + groups.iter().map(|group| group.calls).sum::<u64>();
        groups.sort_by_key(|group| (Reverse(group.what.level), Reverse(group.calls), group.what.call.len()));
        groups.truncate(MOST_LISTED);
        (total, groups)
    }
}
