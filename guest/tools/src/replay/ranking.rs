//! Orders rules by the prompts that each saves on top of those before it.

use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Calls that one rule from each list would allow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Need {
    pub rules: Vec<Vec<String>>,
    pub calls: u32,
    pub example: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub rule: String,
    pub saves: u32,
    pub example: String,
}

/// Calls that are still asked about, and the lists from which they still need a rule.
struct Open<'n> {
    lists: Vec<&'n [String]>,
    need: &'n Need,
}

#[derive(Default)]
struct Worth<'n> {
    saves: u32,
    /// The calls that it brings one rule closer.
    helps: u32,
    /// The calls that would then need just one more rule, by that rule.
    with: BTreeMap<&'n str, u32>,
    /// Its furthest place in a list, which runs from narrow to wide.
    width: Option<usize>,
    example: Option<&'n str>,
}

/// The best `limit` rules.
pub fn rank(needs: &[Need], limit: usize) -> Vec<Suggestion> {
    let mut open: Vec<_> =
        needs.iter().map(|need| Open { lists: need.rules.iter().map(Vec::as_slice).collect(), need }).collect();
    let mut chosen = Vec::new();
    while chosen.len() < limit
        && let Some(best) = best(&open, limit - chosen.len() > 1)
    {
        open.iter_mut().for_each(|calls| calls.lists.retain(|list| !list.contains(&best.rule)));
        open.retain(|calls| !calls.lists.is_empty());
        chosen.push(best);
    }
    while chosen.pop_if(|last| last.saves == 0).is_some() {}
    chosen
}

fn best(open: &[Open], may_pair: bool) -> Option<Suggestion> {
    let mut worths: BTreeMap<&str, Worth> = BTreeMap::new();
    for Open { lists, need } in open {
        for rule in lists.iter().copied().flatten().collect::<BTreeSet<_>>() {
            let worth = worths.entry(rule).or_default();
            let unmet: Vec<_> = lists.iter().filter(|list| !list.contains(rule)).collect();
            let places = lists.iter().filter_map(|list| list.iter().position(|other| other == rule));
            worth.width = worth.width.max(places.max());
            worth.helps = worth.helps.saturating_add(need.calls);
            match unmet[..] {
                [] => worth.saves = worth.saves.saturating_add(need.calls),
                [last] => last.iter().for_each(|other| {
                    let calls = worth.with.entry(other).or_default();
                    *calls = calls.saturating_add(need.calls);
                }),
                _ => continue,
            }
            let example = need.example.as_str();
            worth.example = worth.example.into_iter().chain([example]).min_by_key(|example| (example.len(), *example));
        }
    }
    // Two rules that are always needed together save nothing apart, so a pair counts for half.
    let score = |worth: &Worth| {
        let paired = worth
            .with
            .values()
            .max()
            .filter(|_| may_pair)
            .map_or(0, |calls| u64::from(*calls) + u64::from(worth.saves));
        paired.max(2 * u64::from(worth.saves))
    };
    let (rule, worth) = worths
        .iter()
        .max_by_key(|(rule, worth)| (score(worth), worth.saves, worth.helps, Reverse(worth.width), Reverse(**rule)))?;
    let example = worth.example.unwrap_or_default().to_owned();
    (score(worth) > 0).then(|| Suggestion { rule: (*rule).to_owned(), saves: worth.saves, example })
}
