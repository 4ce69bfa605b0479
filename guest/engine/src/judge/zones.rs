//! The places on disk where a `Read` or `Edit` deny or ask rule holds.

use super::Judge;
use crate::Rule;
use crate::decision::Verdict;
use crate::disk::Entry;
use crate::part::{Actor, Touch};
use crate::paths::{self, below};
use crate::rules::Form;
use crate::rules::path::PathPattern;
use crate::text::fold;

/// One path rule, starting from one folder.
pub(super) struct Zone<'a> {
    pub rule: &'a Rule,
    pub pattern: &'a PathPattern,
    /// That folder, and the same folded.
    pub name: String,
    pub base: String,
    /// Where the folder is on disk. A zone for where a link leads leaves that to the link's.
    pub real_base: Option<(String, Entry)>,
    /// The rule does not say this, but may have been meant to.
    pub is_doubtful: bool,
}

impl Zone<'_> {
    pub fn matches(&self, folded: &str) -> bool {
        below(folded, &self.base).is_some_and(|rest| self.pattern.matches_rest(rest))
    }

    /// A `Read` deny also stops changes; an `Edit` rule stops only those.
    pub fn binds(&self, touch: &Touch) -> bool {
        let is_read_rule = matches!(self.rule.form, Form::Read(_));
        let binds =
            if touch.access.changes() { !is_read_rule || self.rule.kind == Verdict::Deny } else { is_read_rule };
        !self.pattern.negated && !touch.is_probe && (binds || touch.actor == Actor::Guess)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn zones_of(&self, rule: &'a Rule) -> Vec<Zone<'a>> {
        let (Form::Read(pattern) | Form::Edit(pattern)) = &rule.form else { return Vec::new() };
        let mut starts = vec![(pattern.base.clone(), false)];
        starts.extend(self.in_other_checkouts(&pattern.base).into_iter().map(|base| (base, false)));
        starts.extend(self.as_absolute(rule, pattern).map(|base| (base.to_owned(), true)));
        let mut zones = Vec::new();
        for (name, is_doubtful) in starts {
            let zone = |name: String, real_base| Zone {
                rule,
                pattern,
                base: fold(&name).into_owned(),
                name,
                real_base,
                is_doubtful,
            };
            let real_base = self.view.locate(&name);
            if let Some((real, _)) = real_base.as_ref().filter(|(real, _)| *real != name) {
                zones.push(zone(real.clone(), None));
            }
            zones.push(zone(name, real_base));
        }
        zones
    }

    /// The repository's worktrees are working directories, so the project's restrictions hold there too.
    fn in_other_checkouts(&self, base: &str) -> Vec<String> {
        let places = &self.engine.places;
        let in_checkout = || {
            let real = paths::join(&places.project.real, places.project.below(base).filter(|_| self.leaves_project)?);
            below(&real, &places.repository.as_ref()?.root).map(str::to_owned)
        };
        let Some(rest) = in_checkout() else { return Vec::new() };
        self.engine.worktrees(self.view).iter().map(|root| paths::normalize(&paths::join(root, &rest))).collect()
    }

    /// One `/` starts at the rule's anchor, yet whoever writes `/home/me/x` or `/etc/x` means the root.
    fn as_absolute(&self, rule: &Rule, pattern: &'a PathPattern) -> Option<&'a str> {
        let places = &self.engine.places;
        let written = pattern.base.strip_prefix(&*rule.origin.anchor).filter(|_| !pattern.relative)?;
        let is_known = [&places.project].into_iter().chain(&places.home).any(|place| place.below(written).is_some());
        (is_known || below(written, "/etc").is_some()).then_some(written)
    }
}
