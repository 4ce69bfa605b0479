//! What each harness calls its tools and their fields.

use crate::event::Harness;

/// What a tool does.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Runs a command, as this tool of the engine's.
    Shell(&'static str),
    Read,
    ReadMany,
    Write,
    Edit,
    Delete,
    Patch,
    Grep,
    Glob,
    Fetch,
    Search,
    Agent,
    Skill,
    Todo,
    /// The same as this tool of the engine's, whose input does not matter.
    Same(&'static str),
}

/// Arguments come from the model, which can add a field that the harness ignores. So a field that
/// moves or narrows a call counts only under the name that this harness obeys.
pub(super) struct Dialect {
    pub tools: &'static [(&'static str, Kind)],
    /// A command's working directory.
    pub shell_folder: Option<&'static str>,
    /// Where a search starts.
    pub search_roots: &'static [&'static str],
    /// The glob that limits a search.
    pub search_filter: &'static str,
    /// What comes before an MCP server's name, and between it and the tool's.
    pub mcp_spelling: Option<(&'static str, char)>,
}

/// The file that a tool cannot do without. A call that has several is judged by each.
pub(super) const FILE_FIELDS: &[&str] =
    &["file_path", "filePath", "path", "target_file", "target_notebook", "absolute_path"];

const PLAIN: Dialect =
    Dialect { tools: &[], shell_folder: None, search_roots: &["path"], search_filter: "glob", mcp_spelling: None };

const CODEX: Dialect = Dialect {
    tools: &[
        ("Bash", Kind::Shell("Bash")),
        ("apply_patch", Kind::Patch),
        ("view_image", Kind::Read),
        ("spawn_agent", Kind::Agent),
        ("update_plan", Kind::Todo),
        ("request_user_input", Kind::Same("AskUserQuestion")),
        ("tool_search", Kind::Same("ToolSearch")),
    ],
    ..PLAIN
};

const GEMINI: Dialect = Dialect {
    tools: &[
        ("run_shell_command", Kind::Shell("Bash")),
        ("read_file", Kind::Read),
        ("read_many_files", Kind::ReadMany),
        ("write_file", Kind::Write),
        ("replace", Kind::Edit),
        ("grep_search", Kind::Grep),
        ("search_file_content", Kind::Grep),
        ("glob", Kind::Glob),
        ("list_directory", Kind::Glob),
        ("web_fetch", Kind::Fetch),
        ("google_web_search", Kind::Search),
        ("invoke_agent", Kind::Agent),
        ("activate_skill", Kind::Skill),
        ("write_todos", Kind::Todo),
        ("update_topic", Kind::Todo),
        ("ask_user", Kind::Same("AskUserQuestion")),
        ("enter_plan_mode", Kind::Same("EnterPlanMode")),
        ("exit_plan_mode", Kind::Same("ExitPlanMode")),
    ],
    shell_folder: Some("dir_path"),
    search_roots: &["dir_path"],
    search_filter: "include_pattern",
    mcp_spelling: Some(("mcp_", '_')),
};

const CURSOR: Dialect = Dialect {
    tools: &[
        ("Shell", Kind::Shell("Bash")),
        ("Bash", Kind::Shell("Bash")),
        ("Read", Kind::Read),
        ("ReadFile", Kind::Read),
        ("Write", Kind::Write),
        ("Edit", Kind::Edit),
        ("StrReplace", Kind::Edit),
        ("EditNotebook", Kind::Edit),
        ("Delete", Kind::Delete),
        ("ApplyPatch", Kind::Patch),
        ("Grep", Kind::Grep),
        ("Glob", Kind::Glob),
        ("WebFetch", Kind::Fetch),
        ("WebSearch", Kind::Search),
        ("Task", Kind::Agent),
    ],
    shell_folder: Some("working_directory"),
    search_roots: &["path", "file_path", "target_directory"],
    ..PLAIN
};

/// To a hook from Claude Code's settings, Copilot sends Claude Code's tool names with its own fields.
const COPILOT: Dialect = Dialect {
    tools: &[
        ("bash", Kind::Shell("Bash")),
        ("Bash", Kind::Shell("Bash")),
        ("powershell", Kind::Shell("PowerShell")),
        ("view", Kind::Read),
        ("Read", Kind::Read),
        ("create", Kind::Write),
        ("Write", Kind::Write),
        ("edit", Kind::Edit),
        ("str_replace_editor", Kind::Edit),
        ("Edit", Kind::Edit),
        ("apply_patch", Kind::Patch),
        ("grep", Kind::Grep),
        ("rg", Kind::Grep),
        ("Grep", Kind::Grep),
        ("glob", Kind::Glob),
        ("Glob", Kind::Glob),
        ("web_fetch", Kind::Fetch),
        ("WebFetch", Kind::Fetch),
        ("web_search", Kind::Search),
        ("WebSearch", Kind::Search),
        ("task", Kind::Agent),
        ("Agent", Kind::Agent),
        ("skill", Kind::Skill),
        ("update_todo", Kind::Todo),
        ("ask_user", Kind::Same("AskUserQuestion")),
    ],
    search_roots: &["paths", "path"],
    mcp_spelling: Some(("", '-')),
    ..PLAIN
};

const OPENCODE: Dialect = Dialect {
    tools: &[
        ("bash", Kind::Shell("Bash")),
        ("read", Kind::Read),
        ("lsp", Kind::Read),
        ("write", Kind::Write),
        ("edit", Kind::Edit),
        ("multiedit", Kind::Edit),
        ("apply_patch", Kind::Patch),
        ("patch", Kind::Patch),
        ("grep", Kind::Grep),
        ("glob", Kind::Glob),
        ("list", Kind::Glob),
        ("webfetch", Kind::Fetch),
        ("websearch", Kind::Search),
        ("task", Kind::Agent),
        ("skill", Kind::Skill),
        ("todowrite", Kind::Todo),
        ("todoread", Kind::Todo),
        ("question", Kind::Same("AskUserQuestion")),
    ],
    shell_folder: Some("workdir"),
    search_filter: "include",
    mcp_spelling: Some(("", '_')),
    ..PLAIN
};

impl Dialect {
    pub fn of(harness: Harness) -> &'static Self {
        match harness {
            Harness::Claude => &PLAIN,
            Harness::Codex => &CODEX,
            Harness::Gemini => &GEMINI,
            Harness::Cursor => &CURSOR,
            Harness::Copilot => &COPILOT,
            Harness::Opencode => &OPENCODE,
        }
    }

    pub fn kind(&self, tool: &str) -> Option<Kind> {
        self.tools.iter().find_map(|(name, kind)| (*name == tool).then_some(*kind))
    }
}
