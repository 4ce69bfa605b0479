//! Which of the suggested rules a person wants.

use super::Suggestion;
use crate::wording::counted;
use anyhow::Context;
use std::collections::BTreeSet;
use std::io::{self, Write};

/// Asks on the terminal until the answer makes sense.
pub fn ask<'s>(suggestions: &'s [Suggestion], file: &str) -> anyhow::Result<Vec<&'s str>> {
    loop {
        write!(io::stdout(), "\nAdd which rules to {file}? Type numbers, or all; Enter adds none: ")?;
        io::stdout().flush()?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        match pick(&[answer], suggestions) {
            Ok(picked) => return Ok(picked),
            Err(error) => crate::complain(&error),
        }
    }
}

/// The suggested rules that `choices` name, in the order of the list.
pub fn pick<'s>(choices: &[String], suggestions: &'s [Suggestion]) -> anyhow::Result<Vec<&'s str>> {
    let rules: Vec<&str> = suggestions.iter().map(|suggestion| suggestion.rule.as_str()).collect();
    let mut picked = BTreeSet::new();
    for word in choices.iter().flat_map(|choice| words(choice.trim(), &rules)) {
        if word == "all" {
            picked.extend(0..rules.len());
            continue;
        }
        let is_named = |index: &usize| word == rules[*index] || word.parse() == Ok(index + 1);
        let index = (0..rules.len()).find(is_named);
        picked.insert(
            index.with_context(|| format!("`{word}` is not among the {}", counted(rules.len(), "suggested rule")))?,
        );
    }
    Ok(picked.into_iter().map(|index| rules[index]).collect())
}

/// A rule is one word, whatever commas and spaces it holds.
fn words<'c>(choice: &'c str, rules: &[&str]) -> Vec<&'c str> {
    if rules.contains(&choice) || choice.contains('(') {
        return vec![choice];
    }
    choice.split([',', ' ']).filter(|word| !matches!(*word, "" | "none")).collect()
}
