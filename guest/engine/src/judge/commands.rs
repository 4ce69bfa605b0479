//! Whether a deny or ask rule matches a command, however that is spelled.

use crate::part::{Call, Part, program_name};
use crate::rules::Form;
use crate::rules::command::Step;
use crate::{Engine, Rule, paths};
use std::collections::HashSet;
use toolgate_programs::{Does, Given, Reading, Role};
use toolgate_value::{Arg, hole, wildcard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Possible,
    Certain,
}

use Certainty::{Certain, Possible};

pub(super) fn restricts(rule: &Rule, part: &Part, engine: &Engine) -> Option<Certainty> {
    let Form::Command(pattern) = &rule.form else { return None };
    // Redirects and expansions are gone from the arguments, so a rule about them is held against the text.
    if pattern.text.contains(['>', '<', '$', '`', '='])
        && part.typed().is_some_and(|typed| pattern.matches_source(typed))
        && !pattern.text.starts_with('*')
    {
        return Some(Certain);
    }
    match pattern.steps(&engine.places) {
        [step] => step_matches(step, part, engine),
        _ => None,
    }
}

/// For a rule that holds operators, the part that completes its sequence.
pub(super) fn sequence_end(rule: &Rule, call: &Call, engine: &Engine) -> Option<usize> {
    let Form::Command(pattern) = &rule.form else { return None };
    if pattern.has_operators() && call.command.as_ref().is_some_and(|command| command.trim() == pattern.text) {
        return Some(0);
    }
    let steps = Some(pattern.steps(&engine.places)).filter(|steps| steps.len() > 1)?;
    // For each step, the pipelines in which the steps up to it have matched.
    let mut reached = vec![HashSet::new(); steps.len()];
    call.parts.iter().position(|part| {
        let pipeline = part.pipe.map(|(pipeline, _)| pipeline);
        for (at, step) in steps.iter().enumerate().rev() {
            let follows = at == 0
                || if step.piped {
                    pipeline.is_some() && reached[at - 1].contains(&pipeline)
                } else {
                    !reached[at - 1].is_empty()
                };
            // `| sh` is meant for `| sh -s` too.
            let is_named = step.piped
                && step.words.len() == 1
                && program_name(&step.words[0], &engine.catalog) == part.reading.name;
            if follows && (is_named || step_matches(step, part, engine) == Some(Certain)) {
                reached[at].insert(pipeline);
            }
        }
        !reached[steps.len() - 1].is_empty()
    })
}

fn step_matches(step: &Step, part: &Part, engine: &Engine) -> Option<Certainty> {
    let name = part.args.first()?;
    let (rule_args, rule) = step.reading(&engine.catalog);
    let (program, wanted) = (part.reading.program(), rule.program());
    if hole::first(program).is_some() || name.may_spill() {
        return (name.may_spill() || wildcard::overlap(wanted, program)).then_some(Possible);
    }
    let shown = without_data(step, rule, part);
    let after_subcommands = &shown[part.reading.subcommands.last().map_or(1, |last| last + 1).min(shown.len())..];
    let own_name = hole::join(part.reading.name.split(' '));
    let lines = [(shown[0], &shown[1..]), (paths::file_name(shown[0]), &shown[1..]), (&own_name, after_subcommands)];
    let is_wild = step.words.iter().any(|word| word.contains(hole::STAR));
    for (head, rest) in lines {
        let line = hole::join([head].into_iter().chain(rest.iter().copied()));
        // `Bash(*DROP TABLE*)` is meant for words inside one argument too.
        if step.matches(&line) || (is_wild && line.contains(' ') && step.matches(&hole::join(line.split(' ')))) {
            return Some(Certain);
        }
    }
    if !wildcard::matches(wanted, program) {
        return None;
    }
    let by_meaning =
        (!step.words[0].starts_with(hole::STAR)).then(|| means_the_same(step, rule_args, rule, part)).flatten();
    by_meaning.or((is_wild && wanted.contains(hole::STAR) && shown.iter().any(|arg| arg.contains(hole::is_unknown)))
        .then_some(Possible))
}

/// The arguments, with messages, patterns and separately judged scripts blanked unless the rule is about them.
fn without_data<'p>(step: &Step, rule: &Reading, part: &'p Part) -> Vec<&'p str> {
    let mut shown: Vec<&str> = part.args.iter().map(|arg| arg.value.as_str()).collect();
    let reading = &part.reading;
    let spells_name = step.literal_words() > reading.subcommands.len();
    for used in reading.uses.iter().filter(|used| used.index < part.args.len()) {
        let is_data = match used.role {
            Role::Text => reading.does == Does::Look || used.value.as_str().contains(char::is_whitespace),
            role => matches!(role, Role::Script | Role::Sed | Role::Awk | Role::Jq),
        };
        let option =
            || reading.options.get(reading.options.partition_point(|given| given.index <= used.index).checked_sub(1)?);
        if is_data && !(spells_name && (used.operand || option().is_some_and(|given| rule.has(&given.name)))) {
            shown[used.index] = "\u{FFFD}";
        }
    }
    if let Some(inner) =
        reading.uses.iter().find(|used| matches!(used.role, Role::Command | Role::Joined)).filter(|_| !spells_name)
    {
        shown.truncate(inner.index.max(1));
    }
    shown
}

/// A command's subcommands and operands, each with whether it is a path.
fn positionals<'r>(args: &'r [Arg], reading: &'r Reading) -> Vec<(&'r str, bool)> {
    let is_path = |role| {
        matches!(
            role,
            Role::Read | Role::List | Role::Create | Role::Write | Role::Edit | Role::Delete | Role::Move | Role::Into
        )
    };
    let paths: HashSet<usize> = reading.uses.iter().filter(|used| is_path(used.role)).map(|used| used.index).collect();
    let subcommands = reading.name.split(' ').skip(1).map(|name| (name, false));
    subcommands.chain(reading.operands.iter().map(|at| (args[*at].value.as_str(), paths.contains(at)))).collect()
}

/// Compares the rule and the part as the program would read them: options in any order and spelling.
fn means_the_same(step: &Step, rule_args: &[Arg], rule: &Reading, part: &Part) -> Option<Certainty> {
    let reading = &part.reading;
    let (wanted, given) = (positionals(rule_args, rule), positionals(&part.args, reading));
    // An unlisted option may have taken the next word, so the first operand may not be the first.
    let shifted = reading.opaque.is_some_and(|opaque| {
        reading.operands.first().is_some_and(|first| opaque < *first) || reading.subcommands.last() > Some(&opaque)
    }) || (reading.unknown_subcommand && !reading.options.is_empty());
    let spills = part.args.iter().skip(reading.subcommands.last().map_or(1, |last| last + 1)).any(Arg::may_spill);
    let may_be_alias = reading.name == "git" && reading.unknown_subcommand;

    let mut certainty = Certain;
    let mut rest = given.as_slice();
    for (at, (word, _)) in wanted.iter().enumerate() {
        let follows_wildcard =
            step.literal_words() <= at + 1 && step.words.iter().any(|word| word.chars().eq([hole::STAR]));
        let is_anchored =
            !follows_wildcard && at <= rule.subcommands.len() && !rest.first().is_some_and(|(_, is_path)| *is_path);
        let fits = rest.iter().enumerate().filter_map(|(skipped, (found, is_path))| {
            let fit = same_word(word, found, *is_path)?;
            if skipped == 0 || !is_anchored {
                Some((fit, skipped))
            } else {
                (shifted
                    && (at >= reading.subcommands.len()
                        || reading.opaque < Some(reading.subcommands[at]) && reading.opaque > Some(0)))
                .then_some((Possible, skipped))
            }
        });
        match fits.min_by_key(|(fit, skipped)| (std::cmp::Reverse(*fit), *skipped)) {
            Some((fit, skipped)) => (certainty, rest) = (certainty.min(fit), &rest[skipped + 1..]),
            // Unknown words can add operands, but cannot change a subcommand that is already there.
            None if may_be_alias || (spills && at >= reading.subcommands.len()) => return Some(Possible),
            None => return None,
        }
    }
    for option in &rule.options {
        // `--force*` is also about `--force-with-lease`.
        let open_ended = format!("{}{}", rule_args[option.index].value.as_str(), hole::STAR);
        let begins_alike = |given: &Given| {
            step.words.contains(&open_ended)
                && part.args.get(given.index).is_some_and(|arg| wildcard::matches(&open_ended, arg.value.as_str()))
        };
        let fit = reading
            .options
            .iter()
            .filter_map(|given| same_option(option, given).or(begins_alike(given).then_some(Certain)))
            .max();
        certainty = certainty.min(fit.or(reading.hidden_options.then_some(Possible))?);
    }
    let is_closed = !step.open && !step.words.iter().any(|word| word.contains(hole::STAR));
    let own_options = reading.options.iter().filter(|given| Some(&given.index) > reading.subcommands.last());
    let has_more = given.len() > wanted.len()
        || (rule.operands.is_empty() && own_options.into_iter().any(|given| !rule.has(&given.name)));
    if is_closed && has_more { spills.then_some(Possible) } else { Some(certainty) }
}

fn same_word(wanted: &str, found: &str, is_path: bool) -> Option<Certainty> {
    let tidy = |path: &str| {
        format!("{}{}", if path.starts_with('/') { "/" } else { "" }, paths::names(path).collect::<Vec<_>>().join("/"))
    };
    // `0777` is `777`.
    let is_same_number = wanted.parse::<u32>().is_ok_and(|number| found.parse() == Ok(number));
    if wildcard::matches(wanted, found) || is_same_number || (is_path && wildcard::matches(&tidy(wanted), &tidy(found)))
    {
        return Some(Certain);
    }
    (hole::first(found).is_some() && wildcard::overlap(wanted, found)).then_some(Possible)
}

fn same_option(wanted: &Given, given: &Given) -> Option<Certainty> {
    // An unlisted long option may be an abbreviation.
    let by_name = same_word(&wanted.name, &given.name, false)
        .or((!given.listed && given.name.len() > 3 && wanted.name.starts_with(&given.name)).then_some(Possible))?;
    let by_value = match (&wanted.value, &given.value) {
        (Some(wanted), _) if wanted.as_str().is_empty() => Certain,
        (Some(wanted), Some(given)) => {
            same_word(&wanted.as_str().to_lowercase(), &given.as_str().to_lowercase(), false)?
        }
        (Some(_), None) => Possible,
        (None, _) => Certain,
    };
    Some(by_name.min(by_value))
}
