//! Whether a `Read` or `Edit` deny or ask rule matches what a touch may reach.

use super::Judge;
use super::commands::Certainty::{self, Certain, Possible};
use super::restrict::Hit;
use crate::Rule;
use crate::decision::Verdict;
use crate::disk::Entry;
use crate::part::{Access, Actor, Touch};
use crate::paths::extent::{Extent, Spot};
use crate::paths::tree::{self, Quarry, Search};
use crate::paths::{self, below, parent};
use crate::rules::Form;
use crate::rules::path::PathPattern;
use crate::text::fold;
use toolgate_programs::Walk;
use toolgate_value::{hole, wildcard};

/// One path rule, under one spelling of its base.
struct Zone<'a> {
    rule: &'a Rule,
    pattern: &'a PathPattern,
    base: String,
    /// Where the base is on disk. Only one zone of each rule has it.
    real_base: Option<(String, Entry)>,
}

/// The path rules of one kind, in the order in which they were written.
pub(super) struct Forbidden<'a> {
    zones: Vec<Zone<'a>>,
}

impl Zone<'_> {
    fn matches(&self, folded: &str) -> bool {
        below(folded, &self.base).is_some_and(|rest| self.pattern.matches_rest(rest))
    }

    /// A `Read` deny also stops changes; an `Edit` rule stops only those.
    fn binds(&self, touch: &Touch) -> bool {
        let is_read_rule = matches!(self.rule.form, Form::Read(_));
        let binds =
            if touch.access.changes() { !is_read_rule || self.rule.kind == Verdict::Deny } else { is_read_rule };
        !self.pattern.negated && !touch.is_probe && (binds || touch.actor == Actor::Guess)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn forbidden(&self, kind: Verdict) -> &Forbidden<'a> {
        self.forbidden[usize::from(kind == Verdict::Deny)].get_or_init(|| {
            let mut zones = Vec::new();
            for rule in self.engine.rules(kind).paths() {
                let (Form::Read(pattern) | Form::Edit(pattern)) = &rule.form else { continue };
                let real_base = self.view.locate(&pattern.base);
                let elsewhere = real_base.as_ref().map(|(real, _)| real).filter(|real| **real != pattern.base);
                zones.extend(elsewhere.map(|real| Zone {
                    rule,
                    pattern,
                    base: fold(real).into_owned(),
                    real_base: None,
                }));
                zones.push(Zone { rule, pattern, base: fold(&pattern.base).into_owned(), real_base });
            }
            Forbidden { zones }
        })
    }
}

impl<'a> Forbidden<'a> {
    pub fn hit(&self, touch: &Touch, extent: &Extent, judge: &Judge) -> Option<Hit<'a>> {
        let binding: Vec<usize> = (0..self.zones.len()).filter(|at| self.zones[*at].binds(touch)).collect();
        let first = *binding.first()?;
        let hit = |at: usize, certainty: Certainty, path: &str| {
            let verb = if touch.actor == Actor::Guess {
                "the argument"
            } else {
                ["listing", "reading", "creating", "writing", "deleting"][touch.access as usize]
            };
            Some(Hit { rule: self.zones[at].rule, certainty, what: format!("{verb} `{}`", judge.show_path(path)) })
        };
        let matching = |spot: &Spot| {
            judge.view.spend(binding.len() / 16);
            spot.forms().map(fold).find_map(|form| binding.iter().copied().find(|at| self.forbids(*at, &form)))
        };

        if let Some((spot, at)) = extent.spelled.as_ref().and_then(|spot| Some((spot, matching(spot)?))) {
            let is_sure = touch.actor != Actor::Guess
                && (extent.open_tail.is_none() || below(&fold(touch.path.prefix()), &self.zones[at].base).is_some());
            return hit(at, if is_sure { Certain } else { Possible }, &spot.name);
        }
        // To list what a glob matches opens nothing, and `ls *` should not trip on a denied name.
        let only_names = touch.access == Access::List && touch.path.has_glob();
        let reached =
            extent.found.iter().filter(|spot| !only_names || spot.is_folder).take_while(|_| judge.view.spend(0));
        if let Some((spot, at)) = reached.into_iter().find_map(|spot| Some((spot, matching(spot)?))) {
            return hit(
                at,
                if touch.copy_of.is_some() && !touch.path.has_glob() && extent.found.len() == 1 {
                    Certain
                } else {
                    Possible
                },
                &spot.name,
            );
        }
        if touch.actor == Actor::Guess {
            return None;
        }
        if let Some(at) = extent
            .open_tail
            .as_ref()
            .and_then(|tail| binding.iter().copied().find(|at| self.may_end_in(*at, tail, touch, judge)))
        {
            return hit(at, Possible, touch.path.as_str());
        }
        if touch.access == Access::List {
            return None;
        }
        if extent.cut_short || !judge.view.spend(0) {
            return hit(first, Possible, touch.path.as_str());
        }
        // Removing a folder shows nothing of what is in it.
        let inside = binding
            .iter()
            .filter(|at| touch.access != Access::Delete || matches!(self.zones[**at].rule.form, Form::Edit(_)));
        let quarries: Vec<_> = inside.filter(|_| touch.walk != Walk::None).map(|at| self.quarry(*at)).collect();
        extent.spots().filter(|spot| spot.is_folder && !quarries.is_empty()).find_map(|root| {
            match tree::search(root, touch, &quarries, judge.view, |at, path| !self.is_carved_out(at, &fold(path))) {
                Search::Nothing => None,
                Search::Found(at, path) => hit(at, Possible, &path),
                Search::CannotTell(at) => hit(at, Possible, &paths::join(&root.name, "**")),
            }
        })
    }

    fn quarry(&self, id: usize) -> Quarry<'_> {
        Quarry { id, pattern: self.zones[id].pattern, base: &self.zones[id].base }
    }

    fn forbids(&self, at: usize, folded: &str) -> bool {
        self.zones[at].matches(folded) && !self.is_carved_out(at, folded)
    }

    /// Whether a later `!` rule of the same source takes the path back. It cannot reopen a blocked folder.
    fn is_carved_out(&self, at: usize, folded: &str) -> bool {
        let zone = &self.zones[at];
        let is_about_contents = |zone: &Zone| zone.rule.text.ends_with("/**)");
        let folder = if is_about_contents(zone) { parent(parent(folded)) } else { parent(folded) };
        let is_alike = |later: &&Zone| {
            later.rule.origin.source == zone.rule.origin.source && later.rule.tool() == zone.rule.tool()
        };
        let mut negations = self.zones[at + 1..].iter().filter(|later| later.pattern.negated).filter(is_alike);
        zone.pattern.relative
            && !zone.matches(folder)
            && negations
                .any(|later| later.matches(folded) && (is_about_contents(later) || !later.matches(parent(folded))))
    }

    /// Whether a path that could begin anywhere, and ends in `tail`, could be in the zone.
    fn may_end_in(&self, at: usize, tail: &str, touch: &Touch, judge: &Judge) -> bool {
        let zone = &self.zones[at];
        let tail = fold(tail);
        let (start, whole_names) = tail.split_once('/').unwrap_or((&tail, ""));
        let whole_names: Vec<&str> = paths::names(whole_names).collect();
        let last_name = fold(zone.pattern.last_name());
        if whole_names.iter().any(|name| wildcard::matches(&last_name, name))
            || (!start.is_empty() && last_name.ends_with(start))
        {
            return true;
        }
        if touch.access == Access::List {
            return false;
        }
        if start.is_empty() && whole_names.is_empty() {
            return true;
        }
        // Otherwise only a file that is there can match.
        let Some((real, entry)) = zone.real_base.as_ref().filter(|(_, entry)| *entry != Entry::Missing) else {
            return false;
        };
        let ending = format!(
            "{}{}",
            hole::ANY,
            [&[start], whole_names.as_slice()]
                .concat()
                .join("/")
                .replace(&format!("{}/", hole::DEEP), hole::ANY.encode_utf8(&mut [0; 4]))
        );
        let fits = |path: &str| {
            paths::ancestors(&fold(path))
                .take(if touch.walk == Walk::None { 1 } else { usize::MAX })
                .any(|path| wildcard::matches(&ending, path))
        };
        let root = Spot { name: zone.pattern.base.clone(), real: real.clone(), is_folder: *entry == Entry::Folder };
        let every_file = Touch { walk: Walk::All, follow: true, ..touch.clone() };
        (zone.pattern.is_whole_folder() && root.forms().any(fits))
            || (root.is_folder
                && !matches!(
                    tree::search(&root, &every_file, &[self.quarry(at)], judge.view, |_, path| fits(path)),
                    Search::Nothing
                ))
    }
}
