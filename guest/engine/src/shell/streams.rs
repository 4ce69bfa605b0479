//! What flows through a pipe or comes out of a substitution.

use super::Analyzer;
use super::state::{Choices, State};
use toolgate_programs::{Prints, Reading, Role};
use toolgate_value::{Arg, Value, hole};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stream {
    /// The call's own input, which is no pipe.
    Inherited,
    Unknown,
    /// Input that a `while read` around this command relies on.
    Borrowed,
    /// All of it is one of these.
    Text(Choices),
    /// Any number of lines, each one of these.
    Lines(Choices),
    /// As `Lines`, for paths that start from `cwd`. The disk is searched for odd names only if they are used.
    Paths {
        lines: Choices,
        cwd: Choices,
    },
}

impl Stream {
    pub fn line(values: &Choices) -> Self {
        Self::Text(values.map(|value| Value::with_holes(format!("{}\n", value.as_str()))))
    }

    /// What a command gets when others may have read some of it.
    pub fn shared(&self) -> Self {
        match self {
            Self::Inherited | Self::Unknown => self.clone(),
            _ => Self::Borrowed,
        }
    }

    /// Some of its lines, in any order.
    pub fn lines(&self) -> Self {
        match self {
            Self::Text(texts) => Self::Lines(Choices::of(
                texts.iter().flat_map(|text| text.as_str().split_terminator('\n')).map(Value::with_holes),
            )),
            Self::Borrowed | Self::Inherited => Self::Unknown,
            other => other.clone(),
        }
    }

    /// This, and then `next`.
    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Paths { lines, cwd }, Self::Paths { lines: more, cwd: other }) => {
                Self::Paths { lines: lines.or(&more), cwd: cwd.or(&other) }
            }
            _ => Self::Unknown,
        }
    }

    pub fn has_secret(&self) -> bool {
        matches!(self, Self::Text(values) | Self::Lines(values) if values.iter().any(Value::has_secret))
    }
}

impl Analyzer<'_> {
    pub(super) fn print(&mut self, stream: Stream) {
        self.printed = Some(match self.printed.take() {
            Some(earlier) => earlier.then(stream),
            None => stream,
        });
    }

    /// What `follow` prints, in a subshell. Unless it is `sure` to run, it may print nothing.
    pub(super) fn capture<T>(&mut self, follow: impl FnOnce(&mut Self) -> T, sure: bool) -> Stream {
        let outer = self.printed.take();
        follow(self);
        match std::mem::replace(&mut self.printed, outer) {
            None => Stream::Text(Choices::one(Value::default())),
            Some(Stream::Text(texts)) if !sure => Stream::Text(texts.or_empty()),
            Some(stream) => stream,
        }
    }

    /// The values that one line of `stream` may have.
    pub(super) fn line_values(&mut self, stream: &Stream) -> Choices {
        match stream.lines() {
            Stream::Lines(lines) => lines,
            Stream::Paths { lines, cwd } if !lines.iter().any(|line| self.has_misleading_match(line, &cwd)) => lines,
            _ => Choices::unknown(),
        }
    }

    /// What a described program prints.
    pub(super) fn output_of(&mut self, reading: &Reading, args: &[Arg], state: &State) -> Stream {
        let paths = || {
            reading
                .uses
                .iter()
                .filter(|used| used.operand && matches!(used.role, Role::Read | Role::List))
                .map(|used| &used.value)
        };
        let has_files = paths().any(|path| path.as_str() != "-");
        let operand = match reading.operands.as_slice() {
            [only] if reading.options.is_empty() && !args[*only].many => Some(&args[*only].value),
            _ => None,
        };
        match (reading.name.as_str(), reading.prints) {
            _ if reading.opaque.is_some() => Stream::Unknown,
            ("sed", _) if !has_files && picks_lines(reading) => self.context.stdin.lines(),
            ("cat", _) if args.len() == 1 => self.context.stdin.clone(),
            ("pwd", _) if !reading.has("-P") => Stream::line(&state.cwd),
            ("realpath", _) => {
                match operand.filter(|path| path.exact().is_some()).and_then(|path| self.spots(path, &state.cwd)) {
                    Some(spots) => {
                        let real = Choices::of(spots.iter().map(|spot| Value::text(&spot.real)));
                        Stream::line(&if spots.iter().all(|spot| spot.is_folder) && !self.disturbed.removed {
                            real
                        } else {
                            real.or_empty()
                        })
                    }
                    None => Stream::Unknown,
                }
            }
            ("basename", _) => {
                let suffix = reading
                    .operands
                    .get(1)
                    .and_then(|at| args[*at].value.exact())
                    .filter(|_| reading.options.is_empty() && args.len() == 3);
                let name = operand
                    .or(suffix.map(|_| &args[1].value))
                    .filter(|path| !path.is_open())
                    .map(|path| crate::paths::file_name(path.as_str()));
                let stem = name
                    .filter(|name| !name.is_empty())
                    .and_then(|name| suffix.map_or(Some(name), |suffix| name.strip_suffix(suffix)));
                stem.filter(|stem| !stem.is_empty())
                    .map_or(Stream::Unknown, |stem| Stream::line(&Choices::one(Value::with_holes(stem))))
            }
            ("dirname", _) => {
                operand.filter(|path| !path.is_open()).map_or(Stream::Unknown, |path| {
                    let folder = path
                        .as_str()
                        .trim_end_matches('/')
                        .rsplit_once('/')
                        .map(|(folder, _)| if folder.is_empty() { "/" } else { folder });
                    Stream::line(&Choices::one(Value::with_holes(
                        folder.unwrap_or(if path.as_str().starts_with('/') { "/" } else { "." }),
                    )))
                })
            }
            ("seq", _) if args[1..].iter().all(|arg| arg.value.is_number()) => {
                Stream::Lines(Choices::hole(hole::NUMBER))
            }
            ("date", _) => {
                match operand.and_then(Value::exact).and_then(|format| format.strip_prefix('+')).and_then(date_shape) {
                    Some(shape) => Stream::line(&Choices::one(shape)),
                    None => Stream::Unknown,
                }
            }
            ("cut" | "awk", _) if !has_files => match (first_field_separator(reading), self.context.stdin.lines()) {
                (Some(separator), Stream::Lines(lines)) => {
                    first_fields(&lines, separator).map_or(Stream::Unknown, Stream::Lines)
                }
                _ => Stream::Unknown,
            },
            ("stat", _) if prints_size_or_time(args) => Stream::line(&Choices::hole(hole::NUMBER).or_empty()),
            (_, Prints::Numbered) if paths().count() <= 1 && operand_is_single(reading, args) => {
                Stream::Lines(Choices::one(Value::with_holes(format!("{}:{}", hole::NUMBER, hole::ANY))))
            }
            (_, Prints::Lines) if !has_files => self.context.stdin.lines(),
            (_, Prints::Number)
                if !has_files
                    || (reading.name == "grep" && paths().count() == 1 && operand_is_single(reading, args)) =>
            {
                let number = Choices::hole(hole::NUMBER);
                Stream::line(&if has_files { number.or_empty() } else { number })
            }
            (_, Prints::Word) => Stream::Lines(Choices::hole(hole::WORD)),
            (_, Prints::Ref) => Stream::Lines(Choices::hole(hole::REF)),
            (_, Prints::Paths) => self.paths_below(paths(), reading, state),
            (_, Prints::Names) => self.names_in(paths(), reading, state),
            _ => Stream::Unknown,
        }
    }
}

/// Whether this is `stat -c %s FILE`, or the like.
fn prints_size_or_time(args: &[Arg]) -> bool {
    let [_, options @ .., file] = args else { return false };
    let format: String = options.iter().map(|option| option.value.as_str()).collect();
    // Given BSD's `-f`, GNU stat prints a few fixed words and the name, and a plain name can do no harm.
    let is_plain = file.value.as_str().chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    !file.many && (matches!(&*format, "-c%s" | "-c%Y") || (is_plain && matches!(&*format, "-f%z" | "-f%m" | "-f%B")))
}

/// Whether this is `sed -n 3p` or `sed -n 3,5p`.
fn picks_lines(reading: &Reading) -> bool {
    let is_range = |range: &str| range.chars().all(|c| c.is_ascii_digit() || c == ',' || c == hole::NUMBER);
    reading.options.iter().all(|given| given.name == "-n")
        && reading.uses_of(Role::Sed).all(|script| script.value.as_str().strip_suffix('p').is_some_and(is_range))
}

/// The separator, if this `cut` or `awk` prints only the first field of each line.
fn first_field_separator(reading: &Reading) -> Option<&str> {
    let separator = reading.values(if reading.name == "cut" { "-d" } else { "-F" }).next().map(Value::as_str);
    let is_first = match reading.name.as_str() {
        "cut" => {
            reading.options.len() == 2 && reading.values("-f").any(|field| field.as_str() == "1") && separator.is_some()
        }
        _ => {
            let program: String =
                reading.uses_of(Role::Awk).flat_map(|used| used.value.as_str().split_whitespace()).collect();
            reading.options.len() == usize::from(separator.is_some()) && program == "{print$1}"
        }
    };
    Some(separator.unwrap_or(" ")).filter(|separator| is_first && matches!(*separator, " " | ":"))
}

/// What comes before `separator` in each line, if that is a number or a hash.
pub(super) fn first_fields(lines: &Choices, separator: &str) -> Option<Choices> {
    let is_plain = |field: &&str| {
        !field.is_empty() && field.chars().all(|c| matches!(c, hole::NUMBER | hole::WORD) || c.is_ascii_digit())
    };
    let fields = lines.iter().map(|line| line.as_str().split(separator).next().filter(is_plain).map(Value::with_holes));
    fields.collect::<Option<Vec<_>>>().map(Choices::of)
}

fn operand_is_single(reading: &Reading, args: &[Arg]) -> bool {
    reading.walk == toolgate_programs::Walk::None && reading.operands.iter().all(|at| !args[*at].many)
}

/// What `date +FORMAT` prints, if all its fields are numbers.
fn date_shape(format: &str) -> Option<Value> {
    let format = format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S");
    let mut fields = format.split('%');
    let mut shape = Value::text(fields.next()?);
    for field in fields {
        shape.push(hole::NUMBER.encode_utf8(&mut [0; 4]));
        shape.push(field.strip_prefix(['Y', 'y', 'm', 'd', 'H', 'M', 'S', 's', 'j', 'N'])?);
    }
    Some(shape)
}
