//! Paths that may not be changed unasked, because a change there runs code later or loosens the rules.

use crate::text::fold;

/// Protected in every mode, at any depth, with all below them.
pub const ALWAYS: &[&str] = &[
    ".git",
    ".claude",
    ".vscode",
    ".idea",
    ".gitconfig",
    ".config/git",
    ".mcp.json",
    ".claude.json",
    // Shell start-up files.
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_aliases",
    ".bash_logout",
    ".zshrc",
    ".zprofile",
    ".zshenv",
    ".zlogin",
    ".zlogout",
    ".profile",
    ".kshrc",
    ".cshrc",
    ".tcshrc",
    ".config/fish",
    // Other harnesses' hooks.
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cursor/hooks.json",
    ".copilot/hooks",
    ".copilot/settings.json",
    ".github/hooks",
    ".github/copilot",
    ".opencode/plugins",
    ".opencode/plugin",
    ".config/opencode",
    "opencode.json",
    "opencode.jsonc",
    // toolgate itself.
    ".config/toolgate",
    ".local/state/toolgate",
    "bin/toolgate",
];

/// Protected in every mode, from the root.
pub const SYSTEM: &[&str] = &[
    "/etc/toolgate",
    "/etc/claude-code",
    "/etc/codex",
    "/etc/cursor",
    "/etc/gemini-cli",
    "/etc/github-copilot",
    "/etc/profile",
    "/etc/profile.d",
    "/etc/bash.bashrc",
    "/etc/bashrc",
    "/etc/zsh",
    "/etc/zshrc",
    "/etc/zshenv",
    "/etc/zprofile",
    "/etc/gitconfig",
    "/library/application support/claudecode",
    "/library/application support/cursor",
];

/// Protected in every mode but `bypassPermissions`.
pub const UNLESS_BYPASSED: &[&str] = &[
    ".husky",
    ".cargo",
    ".devcontainer",
    ".yarn",
    ".mvn",
    ".gitmodules",
    ".envrc",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".pnpmfile.cjs",
    "bunfig.toml",
    ".bunfig.toml",
    ".bazelrc",
    ".bazelversion",
    ".bazeliskrc",
    ".pre-commit-config.yaml",
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
    ".lefthook.yaml",
    "gradle-wrapper.properties",
    "maven-wrapper.properties",
    ".devcontainer.json",
    ".ripgreprc",
    "pyrightconfig.json",
];

/// Whether `path` is protected by its name. With `whole`, also if it is a folder that holds such a name's start.
pub(crate) fn is_protected(path: &str, bypassed: bool, whole: bool) -> bool {
    let path = fold(path);
    let from_root = path.strip_prefix("/private").unwrap_or(&path);
    if SYSTEM.iter().any(|place| super::below(from_root, place).is_some()) {
        return true;
    }
    // Windows drops a name's last dots and spaces.
    let names: Vec<&str> = super::names(&path).map(|name| name.trim_end_matches(['.', ' '])).collect();
    let listed = || ALWAYS.iter().chain(UNLESS_BYPASSED.iter().filter(|_| !bypassed));
    (0..names.len()).any(|at| {
        let here = &names[at..];
        let is_worktree = here.starts_with(&[".claude", "worktrees"]);
        let matches = |entry: &&str| {
            let reaches = || here.len() >= entry.split('/').count() || (whole && entry.starts_with('.'));
            entry.starts_with(here[0]) && reaches() && entry.split('/').zip(here).all(|(wanted, name)| wanted == *name)
        };
        !is_worktree && listed().any(matches)
    })
}
