//! From the paths in a program's arguments to effects on files.

use super::Analyzer;
use super::state::Choices;
use crate::decision::Code;
use crate::disk::Entry;
use crate::part::{Access, Actor, Copy, Effect, Touch};
use crate::paths::aliases::AliasKind;
use crate::paths::{self, tree::Filters};
use std::rc::Rc;
use toolgate_programs::{Reading, Role, Use, Walk};
use toolgate_value::{Value, hole, wildcard};

/// The name that a process substitution expands to.
pub(super) const PIPE: &str = "/dev/fd/pipe";
/// Stands for the random name that `mktemp` picks.
pub(super) const TEMPORARY_NAME: &str = "tmp.XXXXXXXXXX";

/// `path` from each of the working directories. An empty path names nothing.
pub(super) fn absolute(path: &Value, cwd: &Choices) -> Vec<Value> {
    match path.as_str() {
        "" => Vec::new(),
        text if text.starts_with(|c| c == '/' || hole::is_unknown(c)) => vec![path.clone()],
        text => cwd.iter().map(|folder| Value::with_holes(paths::join(folder.as_str(), text))).collect(),
    }
}

/// Whether `path` is one of the command's own streams, which it can use freely.
fn is_free(path: &str, access: Access) -> bool {
    let is_descriptor =
        path.strip_prefix("/dev/fd/").is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
    (matches!(path, "/dev/null" | PIPE) && access != Access::Delete)
        || (!access.changes() && (is_descriptor || path == "/dev/stdin"))
}

pub(super) fn is_output_stream(touch: &Touch) -> bool {
    touch.access == Access::Write
        && touch.copy_of.is_none()
        && matches!(touch.path.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/fd/1" | "/dev/fd/2")
}

impl Analyzer<'_> {
    /// Adds `touch`, whose path may be relative to `cwd`, to the hazards.
    pub(super) fn touch(&mut self, touch: Touch, cwd: &Choices) {
        if self.context.is_remote || (is_free(touch.path.as_str(), touch.access) && touch.copy_of.is_none()) {
            return;
        }
        if touch.access.changes() && touch.actor != Actor::Guess && !is_output_stream(&touch) {
            let name = paths::file_name(touch.path.as_str());
            let is_tree = touch.copy_of.as_ref().is_some_and(|copy| {
                copy.recursive || wildcard::overlap(paths::file_name(copy.source.as_str()), "HEAD")
            });
            let is_removal = touch.access == Access::Delete;
            self.disturbed.removed |= is_removal;
            self.disturbed.created |= !is_removal;
            self.disturbed.odd_name |= !is_removal
                && (touch.path.is_open()
                    || paths::names(touch.path.as_str())
                        .any(|name| name.starts_with('-') || super::matches::is_fragile(name)));
            self.disturbed.repository |= !is_removal
                && (is_tree || touch.walk != Walk::None || wildcard::overlap(&name.to_ascii_uppercase(), "HEAD"));
        }
        for path in absolute(&touch.path, cwd) {
            self.spend(path.as_str().len() + 128);
            if touch.access == Access::Delete && !path.is_open() {
                self.aliases.add(&path, &path, AliasKind::Gone, self.parts.len());
            }
            self.hazards.effects.push(Effect::Touch(Touch { path, ..touch.clone() }));
        }
    }

    /// `/dev/stdout` is free, unless the call may have pointed it at a file that it only opened to read.
    pub(super) fn drop_free_streams(&mut self) {
        for part in &mut self.parts {
            part.effects.retain_mut(|effect| match effect {
                Effect::Touch(touch)
                    if is_output_stream(touch) || (touch.access.changes() && touch.path.as_str() == "/dev/stdin") =>
                {
                    let is_free = is_output_stream(touch) && !self.outputs_rebound;
                    touch.path = Value::unknown();
                    !is_free
                }
                _ => true,
            });
        }
    }

    /// Adds the effects of every argument that has a path's role.
    pub(super) fn touch_arguments(&mut self, reading: &Reading, cwd: &Choices, first_cwd: &Choices) {
        let filters = Rc::new(filters_of(reading));
        let takes_dash_as_name =
            matches!(reading.name.as_str(), "tee" | "touch" | "mkdir" | "rm" | "rmdir" | "cp" | "mv" | "ln");
        // With no path and a pipe, some programs search the pipe.
        let is_piped = reading.piped
            && !matches!(self.context.stdin, super::Stream::Inherited | super::Stream::Borrowed)
            && self.context.pipe.is_some_and(|(_, stage)| stage > 0);
        for used in &reading.uses {
            let accesses: &[Access] = match used.role {
                Role::Read | Role::Names => &[Access::Read],
                Role::List => &[Access::List],
                Role::Create => &[Access::Create],
                Role::Write => &[Access::Write],
                Role::Edit => &[Access::Read, Access::Write],
                Role::Delete => &[Access::Delete],
                Role::Move => &[Access::Read, Access::Delete],
                _ => continue,
            };
            if used.role == Role::Names {
                self.touch(Touch::new(Access::Read, Value::unknown()), cwd);
            }
            let is_default = used.operand && reading.operands.binary_search(&used.index).is_err();
            if (used.value.as_str() == "-" && !takes_dash_as_name && used.role != Role::Edit)
                || (is_default && is_piped)
            {
                continue;
            }
            // tar opens its archive before it changes folder, and changes folder in the order given.
            let has_moved =
                used.operand && reading.uses_of(Role::Chdir).next().is_some_and(|first| first.index < used.index);
            let cwd = if reading.program() != "tar" || is_default || has_moved { cwd } else { first_cwd };
            let walk = if used.operand { reading.walk } else { Walk::None };
            let check = (reading.name == "jq" && !used.operand).then_some(Code::JqFile);
            for access in accesses {
                let touch = Touch {
                    is_probe: *access == Access::List
                        && matches!(reading.name.as_str(), "git check-ignore" | "git ls-files" | "git status"),
                    walk,
                    follow: reading.follow,
                    filters: filters.clone(),
                    check,
                    ..Touch::new(*access, used.value.clone())
                };
                self.touch(touch, cwd);
            }
            // `mkdir -p new/../a` makes `new` too.
            for (end, _) in used.value.as_str().match_indices("/..").take(16).filter(|_| used.role == Role::Create) {
                let passed = Value::with_holes(&used.value.as_str()[..end]);
                if self.spots(&passed, cwd).is_none_or(|spots| spots.iter().any(|spot| !spot.is_folder)) {
                    self.touch(Touch::new(Access::Create, passed), cwd);
                }
            }
            if matches!(used.role, Role::Edit | Role::Write) {
                self.touch_derived(reading, &used.value, cwd);
            }
        }
        for into in reading.uses_of(Role::Into) {
            if reading.name == "rsync" && reading.options.iter().any(|given| given.name.starts_with("--del")) {
                let contents = Value::with_holes(paths::join(into.value.as_str(), &hole::STAR.to_string()));
                self.touch(Touch { walk: Walk::All, ..Touch::new(Access::Delete, contents) }, cwd);
            }
            self.touch_destination(reading, into, cwd);
            self.touch_derived(reading, &into.value, cwd);
        }
    }

    /// Files that are named after one that is changed: its backup, or what it unpacks to.
    fn touch_derived(&mut self, reading: &Reading, path: &Value, cwd: &Choices) {
        let backups = reading.uses_of(Role::Suffix).map(|used| used.value.as_str()).filter(|suffix| !suffix.is_empty());
        // In GNU sed's suffix, `*` stands for the file's name.
        let backups = backups.map(|suffix| {
            if suffix.contains(['*', '/']) { hole::ANY.into() } else { format!("{}{suffix}", path.as_str()) }
        });
        let is_compressor = matches!(reading.program(), "gzip" | "bzip2" | "xz" | "zstd" | "lz4" | "compress");
        let unpacked = path
            .as_str()
            .rsplit_once('.')
            .filter(|(stem, _)| is_compressor && !paths::file_name(stem).is_empty() && !stem.ends_with('/'));
        for path in backups.chain(unpacked.map(|(stem, _)| stem.to_owned())).collect::<Vec<_>>() {
            self.touch(Touch::new(Access::Write, Value::with_holes(path)), cwd);
        }
    }

    /// Where `cp`, `mv` and `ln` put their operands.
    fn touch_destination(&mut self, reading: &Reading, into: &Use, cwd: &Choices) {
        let sources: Vec<&Use> = reading
            .uses
            .iter()
            .filter(|used| used.operand && matches!(used.role, Role::Read | Role::Move | Role::Link))
            .collect();
        if is_free(into.value.as_str(), Access::Write) && sources.iter().all(|source| source.role == Role::Read) {
            return;
        }
        let (recursive, was_disturbed) = (reading.walk != Walk::None, self.disturbed.created);
        for target in absolute(&into.value, cwd) {
            let entry = target.exact().and_then(|target| self.view.locate(target)).map(|(_, entry)| entry);
            let must_be_folder = !into.operand || sources.len() > 1 || target.as_str().ends_with("/.");
            let may_be_folder = must_be_folder
                || entry.is_none()
                || entry == Some(Entry::Folder)
                || (self.disturbed.created && entry == Some(Entry::Missing))
                || self.disturbed.removed;
            let may_be_replaced = !must_be_folder
                && (entry != Some(Entry::Folder)
                    || self.disturbed.removed
                    || reading.has("-T")
                    || (reading.name == "ln" && reading.has("-n")));
            if sources.is_empty() {
                self.touch(Touch::new(Access::Write, target.clone()), cwd);
            }
            for used in &sources {
                let merges = recursive && used.value.as_str().ends_with(['/', '.']);
                for keeps_name in [(may_be_folder, true), (may_be_replaced || merges, false)]
                    .into_iter()
                    .filter_map(|(may, keeps_name)| may.then_some(keeps_name))
                {
                    let name = paths::file_name(used.value.as_str());
                    let path = Value::with_holes(if keeps_name {
                        paths::join(target.as_str(), name)
                    } else {
                        target.as_str().to_owned()
                    });
                    let is_link = used.role == Role::Link;
                    // A symbolic link's target starts from the link's own folder.
                    let beside = Choices::one(Value::with_holes(paths::parent(path.as_str().trim_end_matches('/'))));
                    let is_symbolic = is_link && reading.has("-s") && !(reading.name == "ln" && reading.has("-r"));
                    for source in absolute(&used.value, if is_symbolic { &beside } else { cwd }) {
                        for access in [Access::Read, Access::Write].into_iter().filter(|_| is_link) {
                            self.touch(Touch { walk: reading.walk, ..Touch::new(access, source.clone()) }, cwd);
                        }
                        // The source may hold files that are not on disk yet, and they would go through any link there.
                        if used.role == Role::Read && recursive && was_disturbed {
                            self.touch(
                                Touch { walk: Walk::All, follow: true, ..Touch::new(Access::Write, path.clone()) },
                                cwd,
                            );
                        }
                        if is_link || recursive {
                            let kind = if is_link { AliasKind::Link } else { AliasKind::Copy };
                            self.aliases.add(&path, &source, kind, self.parts.len());
                        }
                        self.touch(
                            Touch {
                                copy_of: Some(Copy { source, keeps_name, recursive }),
                                ..Touch::new(Access::Write, target.clone())
                            },
                            cwd,
                        );
                    }
                }
            }
        }
    }
}

fn filters_of(reading: &Reading) -> Filters {
    let mut filters = Filters::default();
    if reading.name == "rg" && !reading.has("--type-add") {
        reading.values("-t").for_each(|kind| filters.include_type(kind.as_str()));
    }
    let last_include = reading.uses_of(Role::Glob).filter(|used| !used.value.as_str().starts_with('!')).last();
    let is_mixed = reading.uses_of(Role::Include).next().is_some() && reading.uses_of(Role::Exclude).next().is_some();
    for used in &reading.uses {
        match (used.role, used.value.as_str()) {
            // With both kinds, GNU grep may search a file that matches neither.
            (Role::Include | Role::Exclude, _) if is_mixed => {}
            (Role::Exclude, glob) => filters.exclude(glob, true, false),
            (Role::ExcludeDir, glob) => filters.exclude(glob, false, true),
            (Role::Glob, glob) if glob.starts_with('!') => {
                let is_last_word = last_include.is_none_or(|include| include.index < used.index);
                filters.exclude(&glob[1..], is_last_word, is_last_word);
            }
            (Role::Include | Role::Glob, glob) => filters.include(glob),
            _ => {}
        }
    }
    filters
}
