//! Stages 3, 5 and 6: what no allow rule lifts.

use super::{Finding, Judge, Subject};
use crate::decision::{Code, Verdict};
use crate::part::{Access, Actor, Touch};
use crate::paths::extent::{Extent, Spot};
use crate::paths::{self, below, protected};
use crate::rules::Form;
use crate::text::fold;
use crate::{Mode, Source};
use toolgate_programs::Walk;
use toolgate_value::hole;

impl<'a> Subject<'a> {
    fn changes(&self) -> impl Iterator<Item = &(&'a Touch, Extent)> {
        self.touches.iter().filter(|(touch, _)| touch.access.changes() && touch.actor != Actor::Guess)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn change_in_plan_mode(&self, subject: &Subject) -> Option<Finding<'a>> {
        let is_plan =
            |extent: &Extent| extent.open_tail.is_none() && extent.spots().all(|spot| self.is_plan_file(spot));
        let changes_only_plan = || subject.part.need <= crate::part::Need::Edits && subject.changes().next().is_some();
        let changes = self.mode == Mode::Plan
            && (subject.changes().any(|(_, extent)| !is_plan(extent))
                || (subject.part.changes && !changes_only_plan()));
        changes.then(|| {
            Finding::new(
                Verdict::Deny,
                Code::PlanMode,
                format!("Plan mode allows no change but to the plan, so it denies {}.", self.describe(subject.part)),
            )
        })
    }

    pub(super) fn interactive(&self) -> Option<Finding<'a>> {
        matches!(self.tool(), "AskUserQuestion" | "ExitPlanMode")
            .then(|| Finding::ask(Code::Interactive, format!("{} is there to ask you.", self.tool())))
    }

    pub(super) fn protected_path(&self, subject: &Subject) -> Option<Finding<'a>> {
        let bypassed = self.mode == Mode::BypassPermissions;
        subject.changes().find_map(|(touch, extent)| {
            let whole = touch.access == Access::Delete;
            let arrives_whole = touch.copy_of.as_ref().is_some_and(|copy| copy.recursive && !copy.keeps_name);
            let is_protected = |path: &str| {
                protected::is_protected(path, bypassed, whole || arrives_whole) || self.holds_settings(path, whole)
            };
            let spot = extent.spots().find(|spot| {
                spot.forms().any(is_protected) && !(extent.open_tail.is_none() && self.is_harness_editable(spot))
            });
            let by_ending = extent
                .open_tail
                .as_ref()
                .is_some_and(|_| is_protected(&touch.path.as_str().replace(hole::is_open, "/")));
            let path = spot
                .map(|spot| spot.name.as_str())
                .or((by_ending || (extent.cut_short && touch.path.has_glob())).then(|| touch.path.as_str()))?;
            Some(Finding::ask(
                Code::ProtectedPath,
                format!(
                    "`{}` is protected: a change there can run code later, or loosen the rules.",
                    self.show_path(path)
                ),
            ))
        })
    }

    /// Whether `path` is where settings are read from, under any name. With `whole`, or a folder around that.
    fn holds_settings(&self, path: &str, whole: bool) -> bool {
        let (places, settings) = (&self.engine.places, &self.engine.settings);
        let moved_client = places.client.as_deref().filter(|client| !client.ends_with("/.claude"));
        let files = settings.files.iter().map(|file| &*file.name).filter(|name| name.starts_with('/'));
        moved_client.into_iter().chain(files).filter_map(|place| self.view.resolve(place)).any(|place| {
            let is_around_project = || below(&places.project.real, path).is_some();
            below(&fold(path), &fold(&place)).is_some()
                || (whole && below(&place, path).is_some() && !is_around_project() && !self.is_vital(path))
        })
    }

    pub(super) fn dangerous_removal(&self, subject: &Subject) -> Option<Finding<'a>> {
        subject.changes().filter(|(touch, _)| touch.access == Access::Delete).find_map(|(touch, extent)| {
            let is_vital = |spot: &Spot| spot.forms().any(|path| self.is_vital(without_catch_all(path)));
            let removed = extent
                .spots()
                .find(|spot| !spot.name.contains(hole::is_open) && is_vital(spot))
                .map(|spot| spot.name.clone());
            let emptied = || {
                let path = touch.path.as_str().replace([hole::ANY, hole::SECRET, hole::REF], "");
                // With nothing before it, what is left starts from the working directory.
                let path = if path.is_empty() { path } else { paths::join(&self.engine.places.project.name, &path) };
                let is_dangerous = touch.walk != Walk::None && path.starts_with('/') && path != touch.path.as_str();
                Some(paths::normalize(&path))
                    .filter(|path| is_dangerous && !path.contains(hole::SOME) && self.is_vital(without_catch_all(path)))
            };
            let message = match removed {
                Some(path) => format!("This would remove `{}`.", self.show_path(&path)),
                None => format!("If a variable is empty, this would remove `{}`.", self.show_path(&emptied()?)),
            };
            Some(Finding::ask(Code::DangerousRemoval, message))
        })
    }

    /// `/`, a folder directly under it, the home folder, a working directory, or a folder around one.
    fn is_vital(&self, path: &str) -> bool {
        let path = fold(path);
        let home = self.engine.places.home.iter().flat_map(|home| [home.name.as_str(), &home.real]);
        let is_around = |folder: &str| below(&fold(folder), &path).is_some();
        paths::parent(&path) == "/" || home.chain(self.engine.declared_directories()).any(is_around)
    }

    pub(super) fn broken_settings(&self, subject: &Subject) -> Option<Finding<'a>> {
        if let Some(problem) = self.engine.settings.problems.first() {
            let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
            let message = format!("Nothing is allowed until {}{line} can be read: {}.", problem.file, problem.cause);
            return Some(Finding::ask(Code::BrokenSettings, message));
        }
        let part = subject.part;
        [Verdict::Deny, Verdict::Ask].into_iter().flat_map(|kind| self.engine.rules(kind).others()).find_map(|rule| {
            let Form::Malformed(cause) = rule.form else { return None };
            let binds_effect = |effect: &crate::part::Effect| match effect {
                crate::part::Effect::Touch(touch) => {
                    rule.governs("Read") || (touch.access.changes() && rule.governs("Edit"))
                }
                crate::part::Effect::Reach { .. } => rule.governs("WebFetch"),
                crate::part::Effect::Query(_) => rule.governs("Query"),
            };
            let message = || {
                format!(
                    "The {} rule `{}` in {}, line {} cannot be read: {cause}.",
                    rule.kind.name(),
                    rule.text,
                    rule.origin.file,
                    rule.origin.line
                )
            };
            (rule.governs(self.tool()) || rule.text.starts_with('(') || part.effects.iter().any(binds_effect))
                .then(|| Finding::ask(Code::BrokenSettings, message()).citing(rule))
        })
    }

    /// `blockReadsOutsideWorkingDirectories` and its twin for writes deny a file tool, and ask about a command.
    pub(super) fn blocked_by_settings(&self, subject: &Subject, verdict: Verdict) -> Option<Finding<'a>> {
        let is_shell = self.call.command.is_some();
        let mut touches = subject
            .touches
            .iter()
            .filter(|(touch, _)| is_shell == (verdict == Verdict::Ask) && touch.actor != Actor::Guess);
        touches.find_map(|(touch, extent)| {
            let changes = touch.access.changes();
            let key = if changes && !is_shell {
                "blockWritesOutsideWorkingDirectories"
            } else {
                "blockReadsOutsideWorkingDirectories"
            };
            let is_inside = |spot: &Spot| {
                self.is_harness_editable(spot)
                    || spot.forms().all(|path| {
                        self.is_in_working_directories(path) || (!changes && self.is_harness_readable(path))
                    })
            };
            let is_blocked = self.engine.settings.locks(&["permissions", key], |_: Source| true)
                && (extent.open_tail.is_some() || !extent.spots().all(is_inside));
            let message = || {
                format!(
                    "`{}` is outside the working directories, and `{key}` is set.",
                    self.show_path(touch.path.as_str())
                )
            };
            is_blocked.then(|| {
                Finding::new(
                    verdict,
                    if is_shell { Code::OutsideWorkingDirectories } else { Code::DenyRule },
                    message(),
                )
            })
        })
    }
}

/// `path` without last segments that match everything in a folder, as `*` does.
fn without_catch_all(mut path: &str) -> &str {
    let is_catch_all = |name: &str| {
        name.contains(hole::is_run)
            && name.chars().all(|c| matches!(c, hole::STAR | hole::NAME | hole::DEEP | hole::ONE))
    };
    while path.starts_with('/') && is_catch_all(paths::file_name(path)) {
        path = paths::parent(path);
    }
    path
}
