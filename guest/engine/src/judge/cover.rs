//! Stages 8 and 9: an allow must cover everything that may happen.

use super::grants::{Allows, Grant};
use super::restrict::is_service;
use super::{Finding, Subject};
use crate::decision::{Code, Verdict};
use crate::part::{Access, Actor, Effect, Need, Part, Touch};
use crate::paths::extent::{Extent, Spot};
use crate::paths::{self, below};
use crate::rules::{Form, domain};
use crate::{Mode, Rule};
use toolgate_value::{hole, wildcard};

/// Something about a part that nothing covers.
#[derive(Debug)]
pub(super) enum Gap {
    Check(Code),
    Program,
    /// The path is `None` when it is not known where it leads.
    Path {
        access: Access,
        spot: Option<Spot>,
        whole: bool,
        check: Option<Code>,
    },
    Host(Option<String>),
}

impl<'a> Allows<'a, '_> {
    pub fn covered_or_unmatched(&self, subject: &Subject) -> Finding<'a> {
        let mut finding = Finding::new(Verdict::Allow, Code::Covered, "");
        let part = subject.part;
        let is_plan = self.judge.mode == Mode::Plan;
        let is_free = part.need == Need::Nothing
            && part.checks.is_empty()
            && part.effects.is_empty()
            && part.variables.is_empty();
        if is_free || (!is_plan && self.is_sandboxed()) {
            return finding;
        }
        let grant = self.grant(subject.at).filter(|_| !is_plan || part.need <= Need::Query);
        let level = grant.map(|(grant, _)| grant);
        finding.rules.extend(grant.map(|(_, rule)| rule));
        if level == Some(Grant::Everything) {
            return finding;
        }
        let is_exact = level == Some(Grant::Exact);
        finding.gaps.extend(part.checks.iter().filter(|_| !is_exact).map(|check| Gap::Check(*check)));
        let is_program_covered = match part.need {
            Need::ExactRule => is_exact,
            _ if level.is_some() => true,
            _ if !part.variables.is_empty() => false,
            Need::Nothing => true,
            Need::Edits => self.judge.mode.accepts_edits() || is_plan,
            Need::Query => self.queries_are_covered(part, &mut finding.rules),
            Need::Rule => false,
        };
        finding.gaps.extend((!is_program_covered).then_some(Gap::Program));
        for (touch, extent) in
            subject.touches.iter().filter(|(touch, _)| matches!(touch.actor, Actor::Program | Actor::Shell))
        {
            self.cover_touch(touch, extent, level, &mut finding);
        }
        for effect in &part.effects {
            let Effect::Reach { host, needs_rule: true } = effect else { continue };
            let covers = |rule: &&Rule| matches!((&rule.form, host), (Form::Domain(pattern), Some(host)) if domain::matches(pattern, host));
            match self.others().find(covers) {
                Some(rule) => finding.rules.push(rule),
                None => finding.gaps.push(Gap::Host(host.clone())),
            }
        }
        if let Some(gap) = finding.gaps.first() {
            (finding.code, finding.message) = self.judge.explain_gap(gap, part);
            finding.verdict = Verdict::Ask;
        }
        finding
    }

    fn queries_are_covered(&self, part: &Part, cited: &mut Vec<&'a Rule>) -> bool {
        let asked = part
            .effects
            .iter()
            .filter_map(|effect| if let Effect::Query(service) = effect { Some(service) } else { None });
        let rules: Option<Vec<_>> = asked
            .map(|asked| {
                self.others().find(|rule| matches!(&rule.form, Form::Query(service) if is_service(service, asked)))
            })
            .collect();
        rules.filter(|rules| !rules.is_empty()).map(|rules| cited.extend(rules)).is_some()
    }

    fn is_sandboxed(&self) -> bool {
        let (engine, call) = (self.judge.engine, self.judge.call);
        let is_excluded = || {
            let patterns = engine.settings.files.iter().flat_map(|file| file.strings(&["sandbox", "excludedCommands"]));
            patterns
                .map(|pattern| {
                    pattern
                        .split([' ', ':'])
                        .next()
                        .unwrap_or_default()
                        .replace('*', hole::STAR.encode_utf8(&mut [0; 4]))
                })
                .any(|program| {
                    call.parts.iter().any(|part| part.unfollowed || wildcard::matches(&program, part.reading.program()))
                })
        };
        engine.config.sandboxed
            && call.command.is_some()
            && !self.is_auto
            && engine.settings.switch(&["sandbox", "autoAllowBashIfSandboxed"], false) == Some(true)
            && call.parts.last().is_some_and(|last| !last.span.is_empty())
            && !is_excluded()
    }

    fn cover_touch(&self, touch: &Touch, extent: &Extent, level: Option<Grant>, finding: &mut Finding<'a>) {
        let is_exact = level == Some(Grant::Exact);
        let gap = |spot: Option<&Spot>, check| Gap::Path {
            access: touch.access,
            spot: spot.cloned(),
            whole: touch.walk != toolgate_programs::Walk::None,
            check,
        };
        let is_environment = |path: &str| {
            !touch.access.changes()
                && touch.access != Access::List
                && path.starts_with("/proc/")
                && wildcard::overlap(paths::file_name(path), "environ")
        };
        if !is_exact
            && (extent.spots().flat_map(Spot::forms).any(is_environment)
                || (touch.walk != toolgate_programs::Walk::None
                    && extent.spots().any(|spot| touch.access == Access::Read && below(&spot.real, "/proc").is_some())))
        {
            return finding.gaps.insert(0, Gap::Check(Code::ProcEnviron));
        }
        // An exact rule for a program does not spell its redirects, unless it is for the whole text.
        let is_whole = self.whole.is_some_and(|(grant, _)| grant == Grant::Exact);
        let is_spelled = is_whole || (is_exact && touch.actor == Actor::Program);
        if extent.open_tail.is_some() || extent.cut_short || self.is_deceptive(touch) {
            let check = if touch.actor == Actor::Shell && touch.path.has_unknown() {
                Some(Code::DangerousVariable)
            } else {
                touch.check
            };
            return finding.gaps.extend((!is_whole).then(|| gap(None, check)));
        }
        let may_write = self.judge.mode.accepts_edits() || (level.is_some() && touch.actor == Actor::Program);
        for spot in extent.spots().filter(|spot| !self.judge.is_harness_editable(spot)) {
            let is_named = |path: &str| is_spelled && (path == spot.name || self.is_same_by_system_link(spot));
            if !spot.forms().all(|path| {
                is_named(path) || self.covers_path(path, touch.access.changes(), may_write, &mut finding.rules)
            }) {
                return finding.gaps.push(gap(Some(spot), touch.check));
            }
        }
    }

    /// The project's own path may hold anything; what the call adds to it may not.
    fn is_deceptive(&self, touch: &Touch) -> bool {
        let path = touch.path.as_str();
        paths::is_deceptive(self.judge.engine.places.project.below(path).unwrap_or(path))
    }

    /// Whether the only link on the way is directly under `/`, as `/tmp` and `/etc` are on macOS.
    fn is_same_by_system_link(&self, spot: &Spot) -> bool {
        self.through_system_link(&spot.name).is_some_and(|real| real == spot.real)
    }

    fn through_system_link(&self, path: &str) -> Option<String> {
        let places = &self.judge.engine.places;
        if let Some((place, rest)) =
            [&places.project].into_iter().chain(&places.home).find_map(|place| Some((place, below(path, &place.name)?)))
        {
            return (place.real != place.name).then(|| paths::normalize(&paths::join(&place.real, rest)));
        }
        let (top, rest) = path.split_at(path.strip_prefix('/')?.find('/').map_or(path.len(), |slash| slash + 1));
        Some(self.judge.view.resolve(top)? + rest)
    }

    fn covers_path(&self, path: &str, changes: bool, may_write: bool, cited: &mut Vec<&'a Rule>) -> bool {
        let judge = self.judge;
        if (may_write || !changes) && judge.is_in_working_directories(path) {
            return true;
        }
        let covers = |rule: &&Rule| {
            let pattern = match &rule.form {
                Form::Edit(pattern) => pattern,
                Form::Read(pattern) if !changes => pattern,
                form => {
                    return matches!(form, Form::Tool)
                        && (rule.tool() == "Edit" || (rule.tool() == "Read" && !changes));
                }
            };
            let ends_alike = || path.contains(paths::file_name(&pattern.base));
            let rest = below(path, &pattern.base).or_else(|| {
                below(
                    path,
                    &self.through_system_link(
                        Some(&pattern.base).filter(|_| ends_alike() || !pattern.is_whole_folder())?,
                    )?,
                )
            });
            rest.is_some_and(|rest| pattern.matches_rest(rest))
        };
        if let Some(rule) = judge.engine.rules(Verdict::Allow).paths().chain(self.others()).find(covers) {
            cited.extend(Some(rule).filter(|rule| !cited.iter().any(|other| std::ptr::eq(*other, *rule))));
            return true;
        }
        if changes { may_write && judge.is_sandbox_writable(path) } else { judge.is_harness_readable(path) }
    }
}
