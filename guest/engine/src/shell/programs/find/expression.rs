//! Reads the arguments of `find`: where it looks, which names get past its tests, and its actions.

use crate::paths;
use crate::shell::choices::Choices;
use crate::text::is_among;
use toolgate_value::{Arg, Value, hole, wildcard};

const PLAIN: &str =
    "-true -false -empty -readable -writable -executable -nouser -nogroup -prune -quit -depth -d -xdev -mount -daystart
    -noleaf -nowarn -warn -ignore_readdir_race -noignore_readdir_race -xattr -acl -sparse";
const WITH_TEXT: &str = "-path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm -user -group -uid
    -gid -links -inum -fstype -used -amin -atime -cmin -ctime -mmin -mtime -Bmin -Btime -flags -newermt -newerat -newerct -newerBt -xattrname";
const WITH_FILE: &str = "-newer -anewer -cnewer -Bnewer -mnewer -samefile";

/// The patterns that a name must match one of, or `None` for any name.
pub type Names = Option<Vec<String>>;

pub enum Action<'a> {
    Print,
    /// It prints something other than paths.
    Report,
    Delete,
    Write(&'a Value),
    Run(Exec<'a>),
}

pub struct Exec<'a> {
    pub command: &'a [Arg],
    /// It runs in the folder of each file.
    pub in_folder: bool,
    /// It gets many files at a time.
    pub at_once: bool,
}

/// Reads an expression, and collects each action with the names that reach it.
#[derive(Default)]
pub struct Expression<'a> {
    pub roots: Vec<Value>,
    /// The names for which the whole is true.
    pub names: Names,
    rest: &'a [Arg],
    pub actions: Vec<(Action<'a>, Names)>,
    pub files: Vec<&'a Value>,
    depth_limit: Option<usize>,
    skips_roots: bool,
    pub follows: bool,
    pub is_unclear: bool,
    nesting: usize,
}

impl<'a> Expression<'a> {
    pub fn parse(args: &'a [Arg]) -> Self {
        let mut expression = Self { rest: args, ..Self::default() };
        while let Some(option @ ("-H" | "-L" | "-P" | "-E" | "-X" | "-d" | "-s" | "-x" | "--")) = expression.peek() {
            expression.follows |= option == "-L";
            expression.take();
        }
        while expression.peek().is_some_and(|word| !word.starts_with('-') && !matches!(word, "(" | "!")) {
            let root = expression.take().filter(|root| !root.as_str().is_empty());
            expression.roots.extend(root.cloned());
        }
        expression.is_unclear |= expression.roots.iter().any(Value::may_hide_option);
        if expression.roots.is_empty() {
            expression.roots.push(Value::text("."));
        }
        expression.names = expression.alternatives(&None);
        // What follows a stray `)` may still hold actions.
        while expression.take().is_some() {
            expression.alternatives(&None);
            (expression.is_unclear, expression.names) = (true, None);
        }
        expression
    }

    fn peek(&self) -> Option<&'a str> {
        self.rest.first().map(|arg| arg.value.as_str())
    }

    fn eat(&mut self, words: &[&str]) -> bool {
        self.peek().is_some_and(|word| words.contains(&word)) && self.take().is_some()
    }

    fn take(&mut self) -> Option<&'a Value> {
        let arg = self.rest.split_off_first()?;
        self.is_unclear |= arg.may_spill();
        Some(&arg.value)
    }

    /// The names for which the alternatives are true, among `given`.
    fn alternatives(&mut self, given: &Names) -> Names {
        let mut names = self.conjunction(given.clone());
        while self.eat(&["-o", "-or", ","]) {
            names = names
                .zip(self.conjunction(given.clone()))
                .map(|(a, b)| [a, b].concat())
                .filter(|names| names.len() <= 16);
        }
        names
    }

    fn conjunction(&mut self, mut names: Names) -> Names {
        while self.peek().is_some_and(|word| !matches!(word, "-o" | "-or" | "," | ")")) {
            self.eat(&["-a", "-and"]);
            let mut is_negated = false;
            while self.eat(&["!", "-not"]) {
                is_negated = true;
            }
            let passed = self.primary(&names);
            names = if is_negated { names } else { passed.or(names) };
        }
        names
    }

    /// The names for which the next test or action is true, among `names`.
    fn primary(&mut self, names: &Names) -> Names {
        match self.take()?.as_str() {
            "(" if self.nesting < 64 => {
                self.nesting += 1;
                let inside = self.alternatives(names);
                self.nesting -= 1;
                self.is_unclear |= !self.eat(&[")"]);
                return inside;
            }
            test @ ("-name" | "-iname") => return Some(vec![name_pattern(self.take()?, test == "-iname")?]),
            "-maxdepth" => self.depth_limit = self.take()?.as_str().parse().ok(),
            "-mindepth" => self.skips_roots = self.take()?.as_str().parse::<usize>().is_ok_and(|depth| depth > 0),
            "-follow" => self.follows = true,
            test if is_among(test, PLAIN) => {}
            test if is_among(test, WITH_TEXT) => drop(self.take()),
            test if is_among(test, WITH_FILE) => {
                let file = self.take()?;
                self.files.push(file);
            }
            other => {
                let action = self.action(other)?;
                self.actions.push((action, names.clone()));
            }
        }
        None
    }

    fn action(&mut self, name: &str) -> Option<Action<'a>> {
        Some(match name {
            "-print" | "-print0" => Action::Print,
            "-ls" => Action::Report,
            "-printf" => self.take().map(|_| Action::Report)?,
            "-delete" => Action::Delete,
            "-fprint" | "-fprint0" | "-fls" => Action::Write(self.take()?),
            "-fprintf" => {
                let (file, _format) = (self.take()?, self.take());
                Action::Write(file)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => Action::Run(self.exec(name.ends_with("dir"))),
            _ => {
                self.is_unclear = true;
                return None;
            }
        })
    }

    fn exec(&mut self, in_folder: bool) -> Exec<'a> {
        let word = |at: usize| self.rest[at].value.as_str();
        let ends = |at: &usize| word(*at) == ";" || (word(*at) == "+" && *at > 0 && word(at - 1).contains("{}"));
        let (command, rest) = self.rest.split_at((0..self.rest.len()).find(ends).unwrap_or(self.rest.len()));
        // Unknown text could be the `;`, and what follows it more actions.
        let may_end_it = |arg: &Arg| {
            arg.may_spill() || (arg.value.has_unknown() && arg.value.as_str().chars().all(hole::is_unknown))
        };
        self.is_unclear |= command.iter().any(may_end_it);
        self.rest = rest;
        Exec { command, in_folder, at_once: self.take().is_some_and(|end| end.as_str() == "+") }
    }

    /// Patterns for the paths below the roots that have one of `names`.
    pub fn found(&self, names: &Names) -> Choices {
        if self.follows || self.is_unclear {
            return Choices::one(Value::with_holes(format!("./{}", hole::REF)));
        }
        let any = [hole::NAME.to_string()];
        let middle = match self.depth_limit {
            Some(1) => String::new(),
            _ => format!("{}/", hole::DEEP),
        };
        Choices::of(self.roots.iter().flat_map(|root| {
            let patterns = names.as_deref().unwrap_or(&any);
            let is_found = !self.skips_roots
                && patterns.iter().any(|name| wildcard::overlap(name, paths::file_name(root.as_str())));
            let below = patterns
                .iter()
                .filter(|_| self.depth_limit != Some(0))
                .map(|name| Value::with_holes(format!("{}{middle}{name}", paths::join(root.as_str(), ""))));
            below.chain(is_found.then(|| root.clone())).collect::<Vec<_>>()
        }))
    }
}

/// The glob of `-name` as a pattern, unless that cannot say the same.
fn name_pattern(glob: &Value, ignores_case: bool) -> Option<String> {
    let mut text = glob.display().replace('…', "*");
    if glob.is_open() || text.contains('/') || matches!(text.as_str(), "" | "..") {
        return None;
    }
    if ignores_case {
        if !text.is_ascii() || text.contains(['[', '\\']) {
            return None;
        }
        let any_case = |c: char| {
            if c.is_ascii_alphabetic() {
                format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase())
            } else {
                c.into()
            }
        };
        text = text.chars().map(any_case).collect();
    }
    let pattern = wildcard::from_glob(&text, hole::NAME);
    // A leading `?` or set matches a dot here, as it does not in a shell.
    Some(if pattern.starts_with([hole::ONE, hole::SET]) { format!("{}{pattern}", hole::NAME) } else { pattern })
}
