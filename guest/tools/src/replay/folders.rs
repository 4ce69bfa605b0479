//! Which folders are safe to open with a `Read` or an `Edit` rule.

use crate::{credentials, is_among};
use toolgate_engine::{Disk, Engine, Entry, Places, paths};

/// Where toolchains and package managers keep published code, below the home folder.
const PUBLISHED_IN_HOME: &str = "go/pkg/mod go/bin sdk .cargo/registry .cargo/git .cargo/bin .rustup .nvm .volta .bun/install \
    .deno/bin .pyenv .rbenv .asdf .sdkman .m2/repository .gradle/caches .nuget/packages .pub-cache/hosted .local/bin .local/lib \
    .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/pnpm Library/pnpm .cache/uv .npm/_npx \
    .claude/skills .claude/commands .claude/agents .claude/plugins/cache .claude/plugins/marketplaces .agents/skills";
/// The same, elsewhere.
const PUBLISHED: &str = "/usr/include /usr/share /usr/lib /usr/bin /usr/local/go /usr/local/include /usr/local/lib \
    /usr/local/bin /usr/local/share /usr/local/Cellar /opt/homebrew/Cellar /opt/homebrew/include /opt/homebrew/lib \
    /opt/homebrew/bin /opt/homebrew/opt /opt/homebrew/share /nix/store /Library/Developer /Applications";
/// Folders in the home folder that are about the person, not about code.
const PERSONAL: &str =
    "Documents Desktop Downloads Library Pictures Movies Music Videos Mail Dropbox OneDrive AppData snap";

/// The `Read` rules to offer for `path`, from narrow to wide.
pub(super) fn to_read(path: &str, engine: &Engine, disk: &dyn Disk) -> Vec<String> {
    let places = &engine.places;
    let published = PUBLISHED_IN_HOME.split_whitespace().filter_map(|name| places.in_home(name));
    let mut known = published.chain(PUBLISHED.split_whitespace().map(str::to_owned));
    let known = known.find(|folder| paths::below(path, folder).is_some()).or_else(|| temporary(path, places));
    let folder = known.or_else(|| checkout(path, places, disk).filter(|folder| !credentials::are_in(folder, places)));
    Vec::from_iter(folder.and_then(|folder| rule("Read", &folder, places)))
}

/// The `Edit` rules to offer for `path`. Only scratch space is safe to write unasked.
pub(super) fn to_edit(path: &str, engine: &Engine) -> Vec<String> {
    Vec::from_iter(temporary(path, &engine.places).and_then(|folder| rule("Edit", &folder, &engine.places)))
}

fn temporary(path: &str, places: &Places) -> Option<String> {
    let holds_project = |folder: &str| paths::below(&places.project.name, folder).is_some();
    let folders = [places.temporary.as_str(), "/tmp", "/private/tmp"];
    folders.into_iter().find(|folder| paths::below(path, folder).is_some() && !holds_project(folder)).map(str::to_owned)
}

/// The other checkout that `path` is in: a repository, or else a folder beside the project.
fn checkout(path: &str, places: &Places, disk: &dyn Disk) -> Option<String> {
    let home = &places.home.as_ref()?.name;
    let is_too_high = |folder: &&str| paths::below(home, folder).is_some() || paths::parent(folder) == "/";
    let mut folders = paths::ancestors(path).take_while(|folder| !is_too_high(folder));
    let is_repository =
        |folder: &str| disk.inspect(&paths::join(folder, ".git")).is_ok_and(|entry| entry != Entry::Missing);
    let is_sibling = |folder: &str| {
        paths::parent(folder) == paths::parent(places.checkout())
            && !is_among(paths::file_name(folder), PERSONAL)
            && disk.inspect(folder) != Ok(Entry::File)
    };
    let folder = folders.find(|folder| is_repository(folder) || is_sibling(folder))?;
    // A hidden folder holds settings, and often secrets, even when it is kept in git.
    let is_private = folder.contains("/.") || super::commands::sounds_drastic(paths::file_name(folder));
    (!is_private).then(|| folder.to_owned())
}

fn rule(tool: &str, folder: &str, places: &Places) -> Option<String> {
    let in_home = places.home.as_ref().and_then(|home| home.below(folder));
    let spelled = in_home.map_or_else(|| format!("/{folder}"), |rest| format!("~/{}", rest.trim_start_matches('/')));
    (!folder.contains(['*', '?', '[', '\\', '…'])).then(|| format!("{tool}({spelled}/**)"))
}
