//! A program, by its description: what it needs, what it touches and what it prints.

use super::Analyzer;
use super::files::{absolute, is_output_stream};
use super::simple::Invocation;
use super::state::{Choices, State};
use super::streams::Stream;
use crate::decision::Code;
use crate::part::{Access, Actor, Effect, Need, Touch};
use crate::paths;
use toolgate_programs::{Does, Reading, Role};
use toolgate_value::{Arg, Value, hole};

impl Analyzer<'_> {
    /// Rewrites spellings that no description can give, and marks globs that could be options.
    pub(super) fn respell(&mut self, program: &str, args: &mut Vec<Arg>, state: &State) {
        let text = |args: &[Arg], at: usize| args.get(at).and_then(|arg| arg.value.exact()).map(str::to_owned);
        match program {
            // BSD's `-i ''` and `-i .bak`.
            "sed" => {
                let is_in_place = |option: String| {
                    option.starts_with('-')
                        && option.ends_with('i')
                        && option[1..option.len() - 1].chars().all(|c| "Enr".contains(c))
                };
                let is_suffix = |suffix: &String| {
                    suffix.is_empty()
                        || suffix
                            .strip_prefix('.')
                            .is_some_and(|rest| rest.chars().all(char::is_alphanumeric) && !rest.is_empty())
                };
                let is_first =
                    |at: usize| args[1..at].iter().all(|arg| matches!(arg.value.as_str(), "-E" | "-n" | "-r"));
                if let Some(at) =
                    (1..args.len().min(5)).find(|at| is_first(*at) && text(args, *at).is_some_and(is_in_place))
                    && let Some(suffix) = text(args, at + 1).filter(is_suffix).filter(|suffix| {
                        suffix.is_empty()
                            || !args.iter().any(|arg| {
                                arg.value.as_str().starts_with("-e")
                                    || arg.value.as_str().starts_with("--e")
                                    || arg.value.as_str().starts_with("-f")
                            })
                    })
                {
                    args.remove(at + 1);
                    args[at].value.push(&suffix);
                }
            }
            "env" if text(args, 1).as_deref() == Some("-") => args[1].value.push("i"),
            "cargo" if text(args, 1).is_some_and(|first| first.starts_with('+') && !first.contains('/')) => {
                drop(args.remove(1))
            }
            _ => {}
        }
        let before_separator = args.iter().position(|arg| arg.value.as_str() == "--").unwrap_or(args.len());
        let option =
            (1..before_separator).find(|at| program != "echo" && self.may_match_option(&args[*at].value, &state.cwd));
        if let Some(at) = option {
            args.insert(at, Arg { value: Value::with_holes(format!("-{}", hole::ANY)), many: true });
        }
    }

    pub(super) fn run_program(&mut self, at: usize, invocation: &Invocation, state: &State) {
        let mut reading = std::mem::take(&mut self.parts[at].reading);
        // Under `-n`, zsh and ksh still evaluate some words, and `+n` switches it off again.
        let only_parses = matches!(invocation.args[0].value.as_str(), "bash" | "sh" | "dash")
            && !invocation.args.iter().any(|arg| arg.value.as_str().starts_with('+'));
        if reading.name == "bash" && reading.has("-n") && !only_parses {
            reading.does = reading.does.max(Does::Run);
        }
        let first_effect = self.hazards.effects.len();
        let mut inside = state.clone();
        inside.cwd = self.follow_chdir(&reading, &state.cwd);
        let output = match reading.program() {
            "find" if !reading.uses.is_empty() || invocation.args.len() == 1 => self.follow_find(at, invocation, state),
            "git" => self.follow_git(at, &mut reading, invocation, &inside),
            "mktemp" if reading.opaque.is_none() && reading.uses.iter().all(|used| used.role == Role::Text) => {
                self.make_temporary(&mut reading, state)
            }
            _ => {
                self.touch_arguments(&reading, &inside.cwd, &state.cwd);
                self.follow_small_programs(&reading, invocation, &mut inside)
            }
        };
        self.follow_languages(at, &reading, invocation.span, &inside);
        self.follow_services(&mut reading, &invocation.args, &inside.cwd);
        let is_wrapped = self.follow_inner(at, &mut reading, invocation, &inside);
        self.follow_written_script(at, &reading, invocation, state);
        let code = self.parts[at].code.clone();
        self.guess_paths(&reading, &invocation.args, code.as_ref(), &inside.cwd);
        if !is_wrapped {
            self.print(output);
        }

        let is_change = |effect: &Effect| matches!(effect, Effect::Touch(touch) if touch.access.changes() && touch.actor == Actor::Program && !is_output_stream(touch));
        let writes = self.hazards.effects[first_effect..].iter().any(is_change);
        let has_secret = self.context.stdin.has_secret() || invocation.args.iter().any(|arg| arg.value.has_secret());
        let need = match (reading.does, reading.opaque) {
            // An option that is not known could write or run anything, and no rule for the program says so.
            (Does::Look | Does::Edit, _) if reading.hidden_options => Need::ExactRule,
            (Does::Wrap, Some(_)) | (Does::Unsafe, _) => Need::ExactRule,
            // An unlisted option may take the word that looks like the subcommand.
            (_, Some(opaque))
                if opaque > 0
                    && reading.subcommands.len() > 1
                    && reading.subcommands[0] < opaque
                    && reading.subcommands.last() > Some(&opaque) =>
            {
                Need::ExactRule
            }
            (_, Some(_)) => Need::Rule,
            (Does::Look, None) if writes => Need::Rule,
            (Does::Edit, None) if writes => Need::Edits,
            (Does::Look | Does::Wrap | Does::Edit, None) => Need::Nothing,
            (Does::Query, None) if !has_secret => Need::Query,
            _ => Need::Rule,
        };
        let may_print_secret = has_secret
            && matches!(reading.does, Does::Look | Does::Edit)
            && !matches!(reading.name.as_str(), "test" | "true" | "false");
        if may_print_secret || reading.does == Does::Environment {
            self.check(Code::DangerousVariable);
        }
        // A program that takes a few bytes of a loop's input shifts every line that the loop reads after it.
        if self.context.stdin == Stream::Borrowed
            && matches!(
                reading.name.as_str(),
                "head" | "dd" | "od" | "xxd" | "hexdump" | "sed" | "awk" | "grep" | "cmp"
            )
            && reading.uses.iter().all(|used| {
                !matches!(used.role, Role::Read | Role::Edit) || matches!(used.value.as_str(), "-" | "/dev/stdin")
            })
            && self.frames.last().is_some_and(|frame| frame.function.is_none())
        {
            self.hazards.unfollowed = true;
        }
        let part = &mut self.parts[at];
        part.require(need);
        part.changes |= reading.does == Does::Change || (writes && reading.does <= Does::Edit);
        part.reading = reading;
    }

    /// The folders that the program's relative paths start from.
    fn follow_chdir(&mut self, reading: &Reading, first: &Choices) -> Choices {
        let mut cwd = first.clone();
        let mut passed = Vec::new();
        for (count, used) in reading.uses_of(Role::Chdir).filter(|used| !used.value.as_str().is_empty()).enumerate() {
            // For git and make each folder starts from the one before; for others it may not.
            let is_chained = count == 0 || matches!(reading.program(), "git" | "make");
            if !is_chained {
                passed.extend(cwd.iter().cloned().chain(absolute(&used.value, first)));
            }
            cwd = Choices::of(absolute(&used.value, &cwd));
            cwd.iter().for_each(|folder| self.touch(Touch::new(Access::List, folder.clone()), first));
        }
        if passed.is_empty() { cwd } else { cwd.or(&Choices::of(passed)) }
    }

    fn follow_small_programs(&mut self, reading: &Reading, invocation: &Invocation, state: &mut State) -> Stream {
        let args = &invocation.args[1..];
        match reading.name.as_str() {
            "test" => self.follow_test_command(args, invocation.span, state),
            "printf" => return self.format(args, invocation.span, state),
            "echo" => return super::printing::echoed(args, &state.cwd),
            "true" | "false" => return Stream::Text(Choices::one(Value::default())),
            _ => return self.output_of(reading, &invocation.args, state),
        }
        Stream::Text(Choices::one(Value::default()))
    }

    /// A plain `mktemp` makes a new file in the temporary folder, like `touch` there.
    fn make_temporary(&mut self, reading: &mut Reading, state: &State) -> Stream {
        let folder =
            if state.get("TMPDIR").is_some() { hole::ANY.into() } else { self.engine.places.temporary.clone() };
        let suffix = reading.values("--suffix").last().map_or("", Value::as_str);
        let path = Value::with_holes(paths::join(&folder, super::files::TEMPORARY_NAME) + suffix);
        self.touch(Touch::new(Access::Create, path.clone()), &state.cwd);
        reading.does = Does::Edit;
        Stream::line(&Choices::one(path))
    }
}
