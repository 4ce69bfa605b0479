//! Turns a request into parts, whatever its tool.

pub(crate) mod powershell;

use crate::decision::{Code, Decision};
use crate::part::{Access, Actor, Call, Effect, Need, Part, Touch};
use crate::paths::tree::Filters;
use crate::paths::{self, View};
use crate::rules::domain::host_of;
use crate::{Engine, Request, shell};
use serde_json::Value as Json;
use toolgate_programs::Walk;
use toolgate_value::Value;

/// The longest shell command, in bytes.
pub const COMMAND_LIMIT: usize = 1 << 20;

/// Tools that only look at the conversation or keep notes.
const HARMLESS: &[&str] = &[
    "ToolSearch",
    "TodoWrite",
    "TodoRead",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TaskOutput",
    "EnterPlanMode",
    "SendMessage",
    "Sleep",
    "CronList",
    "ListAgents",
    "ListMcpResourcesTool",
    "ReadNotifications",
    "WaitForMcpServers",
    "EndConversation",
];

/// Fields that decide nothing here, but must be text if they are given.
const TEXT_FIELDS: [(&str, &str); 7] = [
    ("Write", "content"),
    ("Edit", "old_string new_string"),
    ("NotebookEdit", "new_source"),
    ("WebFetch", "prompt"),
    ("WebSearch", "query"),
    ("Skill", "skill args"),
    ("Agent", "prompt subagent_type"),
];

type Refusal = Box<Decision>;

pub(crate) fn analyze(engine: &Engine, request: &Request, view: &View) -> Result<Call, Refusal> {
    let cwd = request
        .cwd
        .as_deref()
        .filter(|cwd| !cwd.is_empty())
        .map_or_else(|| engine.config.cwd.clone(), |cwd| paths::join(&engine.config.cwd, cwd));
    let input = Input { engine, request, cwd: &cwd };
    if !request.tool_input.is_object() {
        return Err(input.invalid("`tool_input` must be an object"));
    }
    for (_, fields) in TEXT_FIELDS.iter().filter(|(tool, _)| *tool == request.tool_name) {
        fields.split(' ').try_for_each(|field| input.optional(field).map(drop))?;
    }
    let mut call = match request.tool_name.as_str() {
        "" => return Err(input.invalid("`tool_name` is empty")),
        "Bash" => shell::analyze(engine, input.command()?, &cwd, view)?,
        "Monitor" if request.tool_input.get("command").is_some() => {
            shell::analyze(engine, input.command()?, &cwd, view)?
        }
        "PowerShell" => powershell::analyze(engine, input.command()?, &cwd),
        _ => Call { parts: vec![input.part()?], ..Call::default() },
    };
    if call.command.is_some() {
        call.parts.extend(input.widening()?);
    }
    if call.parts.is_empty() {
        call.parts.push(Part::default());
    }
    Ok(call)
}

/// The path in a `file:` address.
pub(crate) fn local_file(url: &str) -> Option<Value> {
    let path = url.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &url[5..])?;
    let path = Value::text(&format!("/{}", path.trim_start_matches("//localhost").trim_start_matches('/')));
    Some(if path.as_str().contains(['%', '{', '[']) { Value::unknown() } else { path })
}

struct Input<'a> {
    engine: &'a Engine,
    request: &'a Request,
    cwd: &'a str,
}

impl Input<'_> {
    fn invalid(&self, cause: &str) -> Refusal {
        Decision::deny(
            Code::InvalidInput,
            format!("The input does not fit {}: {cause}.", crate::text::shorten(&self.request.tool_name, 80)),
        )
        .into()
    }

    fn get(&self, name: &str) -> Option<&Json> {
        self.request.tool_input.get(name).filter(|value| !value.is_null())
    }

    fn optional(&self, name: &str) -> Result<Option<&str>, Refusal> {
        self.get(name)
            .map(|value| value.as_str().ok_or_else(|| self.invalid(&format!("`{name}` must be a string"))))
            .transpose()
    }

    fn required(&self, name: &str) -> Result<&str, Refusal> {
        self.optional(name)?.ok_or_else(|| self.invalid(&format!("`{name}` is missing")))
    }

    fn list(&self, name: &str) -> Result<Vec<&str>, Refusal> {
        let strings =
            self.get(name).map_or(Some(Vec::new()), |list| list.as_array()?.iter().map(Json::as_str).collect());
        strings.ok_or_else(|| self.invalid(&format!("`{name}` must be a list of strings")))
    }

    fn command(&self) -> Result<&str, Refusal> {
        let command = self.required("command")?;
        if command.len() > COMMAND_LIMIT {
            Err(Decision::deny(Code::Limit, "The command is longer than 1 MiB.").into())
        } else {
            Ok(command)
        }
    }

    /// A client trims a path and resolves its `..` by name, and the kernel does neither, so each reading counts.
    fn touches(&self, access: Access, path: &str) -> Result<Vec<Touch>, Refusal> {
        if path.trim().is_empty() || path.contains('\0') {
            return Err(self.invalid("a path is empty or holds a NUL"));
        }
        let absolute =
            |path| self.engine.places.absolute(path, self.cwd).map_or_else(Value::unknown, |path| Value::text(&path));
        let mut readings = vec![absolute(path), absolute(path.trim())];
        if path.contains("..") {
            readings.push(Value::with_holes(paths::normalize(readings[1].as_str())));
        }
        readings.dedup();
        Ok(readings.into_iter().map(|path| Touch::new(access, path)).collect())
    }

    fn folder(&self) -> Result<&str, Refusal> {
        Ok(self.optional("path")?.filter(|path| !path.is_empty()).unwrap_or("."))
    }

    fn part(&self) -> Result<Part, Refusal> {
        let mut part = Part::default();
        let touches = match self.request.tool_name.as_str() {
            "Read" => self.touches(Access::Read, self.required("file_path")?)?,
            "LSP" => {
                self.touches(Access::Read, self.optional("filePath")?.or(self.optional("file_path")?).unwrap_or("."))?
            }
            "Write" | "Edit" | "MultiEdit" => self.touches(Access::Write, self.required("file_path")?)?,
            "NotebookEdit" => self.touches(Access::Write, self.required("notebook_path")?)?,
            "Delete" => self
                .touches(Access::Delete, self.required("file_path")?)?
                .into_iter()
                .map(|touch| Touch { walk: Walk::All, ..touch })
                .collect(),
            "Patch" => self.patch()?,
            "Glob" => self.glob()?,
            "Grep" => self.grep()?,
            "WebFetch" => {
                let url = self.required("url")?;
                let is_web = ["http://", "https://"]
                    .iter()
                    .any(|scheme| url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)));
                part.effects.push(Effect::Reach {
                    host: host_of(&Value::text(url)).filter(|_| is_web || !url.contains(':')),
                    needs_rule: true,
                });
                local_file(url).map(|path| Touch::new(Access::Read, path)).into_iter().collect()
            }
            "WebSearch" | "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => {
                part.need = Need::Query;
                self.guesses()
            }
            tool => {
                part.need = if HARMLESS.contains(&tool) { Need::Nothing } else { Need::Rule };
                let socket = self.get("ws").map(|ws| ws["url"].as_str().and_then(|url| host_of(&Value::text(url))));
                part.effects.extend(socket.map(|host| Effect::Reach { host, needs_rule: false }));
                if HARMLESS.contains(&tool) { Vec::new() } else { self.guesses() }
            }
        };
        part.effects.extend(touches.into_iter().map(Effect::Touch));
        Ok(part)
    }

    /// Fields of a tool that we do not know may name a denied path.
    fn guesses(&self) -> Vec<Touch> {
        let fields = self.request.tool_input.as_object().into_iter().flat_map(|fields| fields.values());
        let texts = fields
            .flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice))
            .filter_map(Json::as_str);
        let paths =
            texts.filter(|text| text.len() < 4096 && text.contains(['/', '.']) && !text.contains('\n')).take(256);
        let paths = paths.filter_map(|path| {
            local_file(path).or_else(|| Some(Value::text(&self.engine.places.absolute(path, self.cwd)?)))
        });
        paths.map(|path| Touch { actor: Actor::Guess, ..Touch::new(Access::Read, path) }).collect()
    }

    fn patch(&self) -> Result<Vec<Touch>, Refusal> {
        let mut touches = Vec::new();
        for (field, access) in [("write", Access::Write), ("delete", Access::Delete)] {
            for path in self.list(field)? {
                touches.extend(self.touches(access, path)?);
            }
        }
        if touches.is_empty() { Err(self.invalid("it names no file")) } else { Ok(touches) }
    }

    /// Glob lists the folder before the pattern's first wildcard.
    fn glob(&self) -> Result<Vec<Touch>, Refusal> {
        let pattern = self.required("pattern")?;
        let fixed = pattern
            .find(['*', '?', '[', '{'])
            .map_or(pattern.len(), |wild| pattern[..wild].rfind('/').map_or(0, |slash| slash + 1));
        let (fixed, wild) = pattern.split_at(fixed);
        if wild.contains("..") && wild.split(['/', '{', '}', ',']).any(|name| name == "..")
            || wild.contains("{/")
            || [",/", "{~", ",~"].iter().any(|start| wild.contains(start))
        {
            return Ok(vec![Touch::new(Access::List, Value::unknown())]);
        }
        self.touches(
            Access::List,
            &if fixed.starts_with("~/") { fixed.to_owned() } else { paths::join(self.folder()?, fixed) },
        )
    }

    /// Grep is ripgrep with hidden files.
    fn grep(&self) -> Result<Vec<Touch>, Refusal> {
        self.required("pattern")?;
        let mut filters = Filters::default();
        for globs in self.optional("glob")?.unwrap_or_default().split_whitespace() {
            let globs = if globs.contains('{') { vec![globs] } else { globs.split(',').collect() };
            for glob in globs {
                match glob.strip_prefix('!') {
                    Some(glob) => filters.exclude(glob, true, false),
                    None => filters.include(glob),
                }
            }
        }
        self.optional("type")?.into_iter().for_each(|kind| filters.include_type(kind));
        let filters = std::rc::Rc::new(filters);
        let touches = self.touches(Access::Read, self.folder()?)?.into_iter();
        // Other harnesses' search tools can be told to look at ignored files too.
        let walk = if self.get("no_ignore") == Some(&Json::Bool(true)) { Walk::All } else { Walk::Unignored };
        Ok(touches.map(|touch| Touch { walk, filters: filters.clone(), ..touch }).collect())
    }

    /// The fields beside a shell command that let it do more.
    fn widening(&self) -> Result<Option<Part>, Refusal> {
        let mut part = Part::default();
        let sockets = self.get("ws").map(|ws| ws["url"].as_str().unwrap_or_default());
        for domain in self.list("allowed_domains")?.into_iter().chain(sockets) {
            part.effects.push(Effect::Reach { host: host_of(&Value::text(domain)), needs_rule: true });
        }
        if self.get("dangerouslyDisableSandbox").is_some_and(|value| *value != Json::Bool(false)) {
            part.need = Need::Rule;
        }
        Ok(Some(part).filter(|part| part.need != Need::Nothing || !part.effects.is_empty()))
    }
}
