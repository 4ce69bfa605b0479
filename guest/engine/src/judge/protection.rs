//! Stage 6: a change to a protected path.

use super::{Finding, Judge, Subject};
use crate::Mode;
use crate::decision::Code;
use crate::disk::Entry;
use crate::part::{Access, Touch};
use crate::paths::extent::Extent;
use crate::paths::{self, below, protected};
use crate::text::fold;
use toolgate_value::hole;

/// Protected names that are often links, by which their targets are protected too.
const LINKED_IN_PROJECT: [&str; 3] = [".claude/settings.json", ".mcp.json", ".git/hooks"];
const LINKED_IN_HOME: [&str; 6] = [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".gitconfig"];

impl<'a> Judge<'a> {
    pub(super) fn protected_path(&self, subject: &Subject) -> Option<Finding<'a>> {
        let mut changes = subject.touches.iter().filter(|(touch, _)| touch.access.changes());
        let path = changes.find_map(|(touch, extent)| self.protected_among(touch, extent))?;
        let message =
            format!("`{}` is protected: a change there can run code later, or loosen the rules.", self.show_path(path));
        Some(Finding::ask(Code::ProtectedPath, message))
    }

    fn protected_among<'t>(&self, touch: &'t Touch, extent: &'t Extent) -> Option<&'t str> {
        let is_known = extent.open_tail.is_none();
        let mut spots = extent.spots().filter(|spot| spot.forms().any(|path| self.is_protected(path, touch)));
        if let Some(spot) = spots.find(|spot| !(is_known && self.is_harness_editable(spot, touch.access))) {
            return Some(&spot.name);
        }
        let by_ending = !is_known && self.is_protected(&touch.path.as_str().replace(hole::is_open, "/"), touch);
        (by_ending || (extent.cut_short && touch.path.has_glob())).then(|| touch.path.as_str())
    }

    fn is_protected(&self, path: &str, touch: &Touch) -> bool {
        let removes = touch.access == Access::Delete;
        let arrives_whole = touch.copy_of.as_ref().is_some_and(|copy| copy.recursive && !copy.keeps_name);
        let is_there = |rest: &str| {
            hole::first(path).is_some()
                || self.view.locate(&paths::join(path, rest)).is_none_or(|(_, entry)| entry != Entry::Missing)
        };
        let holds = |rest: &str| arrives_whole || (removes && is_there(rest));
        if protected::is_protected(path, self.mode == Mode::BypassPermissions, holds) {
            return true;
        }
        // Removing the project or a vital folder has a check of its own.
        let takes_along = |place: &str| {
            removes
                && below(place, path).is_some()
                && below(&self.engine.places.project.real, path).is_none()
                && !self.is_vital(path)
        };
        let folded = fold(path);
        self.protected_places().iter().any(|place| below(&folded, &fold(place)).is_some() || takes_along(place))
    }

    /// Where settings are read from under any name, and where protected links lead.
    fn protected_places(&self) -> &[String] {
        self.protected_places.get_or_init(|| {
            let (places, settings) = (&self.engine.places, &self.engine.settings);
            let mut names: Vec<String> =
                settings.files.iter().map(|file| file.name.to_string()).filter(|name| name.starts_with('/')).collect();
            names.extend(places.client.clone().filter(|client| !client.ends_with("/.claude")));
            let mut found: Vec<String> = names.iter().filter_map(|name| self.view.resolve(name)).collect();
            let in_project = LINKED_IN_PROJECT.iter().map(|name| paths::join(&places.project.real, name));
            let in_home = places.home.iter().flat_map(|home| LINKED_IN_HOME.map(|name| paths::join(&home.real, name)));
            for name in in_project.chain(in_home) {
                found.extend(self.view.resolve(&name).filter(|real| *real != name && real != "/dev/null"));
            }
            found
        })
    }
}
