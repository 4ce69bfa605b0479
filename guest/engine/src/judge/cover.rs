//! Stages 8 and 9: an allow must cover everything that may happen.

use super::restrict::is_service;
use super::{Finding, Judge, Subject};
use crate::decision::{Code, Verdict};
use crate::part::{Access, Actor, Effect, Need, Part, Touch};
use crate::paths::extent::{Extent, Spot};
use crate::paths::{self, below};
use crate::rules::command::{CommandPattern, Step};
use crate::rules::{Form, danger, domain};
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

/// How much an allow rule says about a part. Ordered from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grant {
    /// A prefix or wildcard rule: the program, and its writes in the working directories.
    Program,
    /// An exact rule: also the checks, and the paths that it spells.
    Exact,
    /// The bare name of the tool.
    Everything,
}

/// The allow rules, as they bear on one call.
pub(super) struct Allows<'a, 'j> {
    judge: &'a Judge<'j>,
    extra: Vec<&'a Rule>,
    /// In auto mode, rules that would route around the classifier are set aside.
    is_auto: bool,
    /// A rule about the call as a whole.
    whole: Option<(Grant, &'a Rule)>,
}

impl<'a, 'j> Allows<'a, 'j> {
    pub fn new(judge: &'a Judge<'j>, extra: Vec<&'a Rule>) -> Self {
        let mut allows = Self { judge, extra, is_auto: judge.engine.auto_is_active(judge.mode), whole: None };
        allows.whole = allows.for_the_tool().or_else(|| allows.for_the_command());
        allows
    }

    fn others(&self) -> impl Iterator<Item = &'a Rule> {
        self.judge.engine.rules(Verdict::Allow).others().chain(self.extra.iter().copied())
    }

    fn commands(&self, head: &str) -> impl Iterator<Item = (&'a Rule, &'a CommandPattern)> {
        let engine = self.judge.engine;
        let suspended =
            self.is_auto && engine.settings.locks(&["autoMode", "classifyAllShell"], |source| !source.is_repository());
        let rules = engine.rules(Verdict::Allow).commands(head).chain(self.extra.iter().copied());
        let rules = rules.filter(move |rule| !suspended && rule.governs(self.judge.tool()));
        rules.filter_map(|rule| if let Form::Command(pattern) = &rule.form { Some((rule, pattern)) } else { None })
    }

    fn for_the_tool(&self) -> Option<(Grant, &'a Rule)> {
        let tool = self.judge.tool();
        let is_set_aside = self.is_auto && matches!(tool, "Bash" | "PowerShell" | "Monitor" | "Agent" | "Task");
        let matches = |rule: &&Rule| match &rule.form {
            Form::Tool => rule.governs(tool),
            Form::Named(pattern) => rule.governs(tool) && self.judge.names_match(pattern, str::to_owned),
            _ => false,
        };
        self.others().filter(|_| !is_set_aside).find(matches).map(|rule| (Grant::Everything, rule))
    }

    /// An exact rule for the whole text, or one whose operators join the same commands.
    fn for_the_command(&self) -> Option<(Grant, &'a Rule)> {
        let (command, parts) = (self.judge.call.command.as_ref()?.trim(), &self.judge.call.parts);
        self.commands(command.split(' ').next()?).find_map(|(rule, pattern)| {
            let same_steps = || {
                let steps = pattern.steps(&self.judge.engine.places);
                steps.len() > 1
                    && steps.len() == parts.len()
                    && steps.iter().zip(parts).all(|(step, part)| self.step_covers(step, part))
            };
            if pattern.is_exact() && pattern.matches_source(command) {
                Some((Grant::Exact, rule))
            } else {
                (pattern.has_operators() && same_steps()).then_some((Grant::Program, rule))
            }
        })
    }

    fn step_covers(&self, step: &Step, part: &Part) -> bool {
        let spells_variables = step
            .words
            .first()
            .is_some_and(|word| word.split(hole::STAR).next().is_some_and(|start| start.contains('=')));
        if part.args.is_empty() || (!part.variables.is_empty() && !spells_variables) {
            return false;
        }
        if self.is_auto && !step.is_exact() && step.literal_words() <= part.variables.len() + self.code_picked_at(part)
        {
            return false;
        }
        let line = |skipped: &[usize]| {
            let args = part
                .args
                .iter()
                .enumerate()
                .filter(|(at, _)| !skipped.contains(at))
                .map(|(at, arg)| if at == 0 { system_name(arg.value.as_str()) } else { arg.value.as_str() });
            part.variables
                .iter()
                .map(|variable| variable.as_str())
                .chain(args)
                .collect::<Vec<_>>()
                .join(hole::GAP.encode_utf8(&mut [0; 4]))
        };
        step.matches(&line(&[])) || (!part.skippable.is_empty() && step.matches(&line(&part.skippable)))
    }

    /// The argument that a rule must spell in auto mode, since it says what code runs.
    fn code_picked_at(&self, part: &Part) -> usize {
        if crate::calls::powershell::runs_any_code(part.reading.program()) && self.judge.tool() == "PowerShell" {
            return usize::MAX / 2;
        }
        let at = danger::picks_code_at(&part.reading, part.args.len()).unwrap_or(0);
        // What a part runs comes right after it.
        let parts = &self.judge.call.parts;
        let next = parts.element_offset(part).and_then(|own| {
            parts.get(own + 1).filter(|next| next.outer.is_some_and(|outer| outer.part == own && outer.at == Some(at)))
        });
        at + next.map_or(0, |inner| self.code_picked_at(inner))
    }

    /// The rules that match the part itself, each with how many of its arguments it spells.
    fn matching(&self, part: &Part) -> impl Iterator<Item = (Grant, &'a Rule, usize)> {
        let head = part.args.first().map_or("", |name| system_name(name.value.as_str()));
        self.commands(head).filter_map(move |(rule, pattern)| {
            let [step] = pattern.steps(&self.judge.engine.places) else { return None };
            let grant = if step.is_exact() { Grant::Exact } else { Grant::Program };
            if self.step_covers(step, part) {
                return Some((grant, rule, step.literal_words().saturating_sub(part.variables.len())));
            }
            // A rule may also spell quotes, harmless variables or redirects as they are typed.
            let is_literal = !self.is_auto
                && pattern.text.contains(['"', '\'', '=', '$', '>', '/'])
                && !pattern.text.starts_with('*');
            let typed = part.typed().filter(|typed| {
                is_literal
                    && pattern.matches_source(typed)
                    && part.variables.iter().all(|variable| {
                        variable
                            .as_str()
                            .split_once('=')
                            .is_some_and(|(name, _)| pattern.text.contains(&format!("{name}=")) && typed.contains(name))
                    })
            });
            let is_fixed = part.args.iter().all(|arg| arg.value.exact().is_some()) && !pattern.text.contains('$');
            typed.filter(|_| !part.args.is_empty()).map(|_| (if is_fixed { grant } else { Grant::Program }, rule, 1))
        })
    }

    /// The best rule for a part: its own, or one for a part that runs it.
    fn grant(&self, part: &Part) -> Option<(Grant, &'a Rule)> {
        let own = self.matching(part).map(|(grant, rule, _)| (grant, rule));
        let mut best = own.chain(self.whole).max_by_key(|(grant, _)| *grant);
        let (mut inner, mut offset) = (part, Some(0));
        while let Some(outer) = inner.outer.filter(|_| best.is_none()) {
            inner = &self.judge.call.parts[outer.part];
            offset = offset.zip(outer.at).map(|(offset, at)| offset + at);
            // A wrapper's rule counts only if it goes on to spell this program.
            let reaches = |grant, spelled| {
                grant == Grant::Exact
                    || outer.vouches
                    || (part.variables.is_empty() && offset.is_some_and(|offset| spelled > offset))
            };
            best = self
                .matching(inner)
                .find(|(grant, _, spelled)| reaches(*grant, *spelled))
                .map(|(grant, rule, _)| (grant, rule));
        }
        best
    }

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
        let grant = self.grant(part).filter(|_| !is_plan || part.need <= Need::Query);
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
        let (top, rest) = path.split_at(path[1..].find('/').map_or(path.len(), |slash| slash + 1));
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

/// A command's name without a folder that only the system can write. `./git` is not `git`.
pub(crate) fn system_name(command: &str) -> &str {
    let name = ["/usr/bin/", "/bin/", "/usr/sbin/", "/sbin/"].iter().find_map(|folder| command.strip_prefix(folder));
    name.filter(|name| !name.contains('/')).unwrap_or(command)
}
