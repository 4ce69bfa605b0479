//! The places where an agent is at home: the working directories, and the harness's own.

use super::Judge;
use crate::Places;
use crate::paths::extent::Spot;
use crate::paths::{self, below, join};

impl Judge<'_> {
    pub(super) fn is_in_working_directories(&self, path: &str) -> bool {
        self.engine.is_working_directory(path, self.view)
    }

    /// What follows the client's folder in `path`.
    fn below_client<'p>(&self, path: &'p str) -> Option<&'p str> {
        let client = self.engine.places.client.as_ref()?;
        below(path, client).or_else(|| below(path, &self.view.resolve(client)?))
    }

    /// What follows this project's name in `path`, which begins with the name of some project.
    fn below_own_slug<'p>(&self, path: &'p str) -> Option<&'p str> {
        let places = &self.engine.places;
        [&places.project.name, &places.project.real, places.checkout()]
            .into_iter()
            .find_map(|folder| below(path, &Places::slug(folder)))
    }

    pub(super) fn is_plan_file(&self, spot: &Spot) -> bool {
        spot.forms()
            .all(|path| is_markdown(path) && self.below_client(path).is_some_and(|rest| rest.starts_with("plans/")))
    }

    /// Plans, memory and the scratchpad.
    pub(super) fn is_harness_editable(&self, spot: &Spot) -> bool {
        let is_memory = |path: &str| {
            let own = self.below_client(path).and_then(|rest| self.below_own_slug(rest.strip_prefix("projects/")?));
            own.is_some_and(|rest| rest.starts_with("memory/"))
                || self.engine.places.project.below(path).is_some_and(|rest| rest.starts_with(".claude/agent-memory/"))
        };
        self.is_plan_file(spot)
            || spot.forms().all(|path| (is_markdown(path) && is_memory(path)) || self.is_in_scratchpad(path))
    }

    fn is_in_scratchpad(&self, path: &str) -> bool {
        let Some(scratchpad) =
            self.request.scratchpad_dir.as_deref().filter(|folder| folder.starts_with('/')).map(paths::normalize)
        else {
            return false;
        };
        // A scratchpad around the project or the home folder is a mistake, and would open them.
        let places = &self.engine.places;
        let is_too_wide =
            [&places.project].into_iter().chain(&places.home).any(|place| below(&place.name, &scratchpad).is_some());
        !is_too_wide
            && (below(path, &scratchpad).is_some()
                || self.view.resolve(&scratchpad).is_some_and(|real| below(path, &real).is_some()))
    }

    /// This project's transcripts and tool output.
    pub(super) fn is_harness_readable(&self, path: &str) -> bool {
        let among_projects = self.below_client(path).and_then(|rest| rest.strip_prefix("projects/"));
        let temporary = [self.engine.places.temporary.as_str(), "/tmp", "/private/tmp"]
            .into_iter()
            .find_map(|folder| below(path, folder));
        let is_clients = |name: &str| {
            name.strip_prefix("claude")
                .is_some_and(|user| user.trim_start_matches('-').chars().all(|c| c.is_ascii_digit()))
        };
        let among_tasks =
            temporary.and_then(|rest| rest.split_once('/')).filter(|(name, _)| is_clients(name)).map(|(_, rest)| rest);
        among_projects.or(among_tasks).is_some_and(|rest| self.below_own_slug(rest).is_some())
    }

    /// Whether the sandbox's `allowWrite` lists a folder around `path`.
    pub(super) fn is_sandbox_writable(&self, path: &str) -> bool {
        let (settings, places) = (&self.engine.settings, &self.engine.places);
        let listed = |key: &'static str, widens: bool| {
            settings.files.iter().filter(|file| file.may_widen || !widens).any(|file| {
                let base = places
                    .client
                    .as_ref()
                    .filter(|_| file.source == crate::Source::User)
                    .unwrap_or(&places.project.name);
                let folders = file
                    .strings(&["sandbox", "filesystem", key])
                    .filter(|folder| !folder.is_empty())
                    .filter_map(|folder| places.absolute(folder, base));
                folders.into_iter().any(|folder| below(path, &paths::normalize(&join(base, &folder))).is_some())
            })
        };
        settings.switch(&["sandbox", "enabled"], false) == Some(true)
            && listed("allowWrite", true)
            && !listed("denyWrite", false)
    }
}

fn is_markdown(path: &str) -> bool {
    path.ends_with(".md")
}
