//! Applies a description's `when` clauses, and gives each operand its role.

use crate::description::{Does, Prints, Role, When};
use crate::reading::{Given, Reader, Use};
use toolgate_value::{Value, hole, wildcard};

/// Whether a condition holds. Unknown text can leave it open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    No,
    Perhaps,
    Yes,
}

impl Holds {
    fn when(fact: bool) -> Self {
        if fact { Self::Yes } else { Self::No }
    }

    /// Whether `value` matches `pattern`, in any letter case.
    fn for_value(pattern: &str, value: &Value) -> Self {
        let pattern = wildcard::from_glob(&pattern.to_ascii_lowercase(), hole::STAR);
        let text = value.as_str().to_ascii_lowercase();
        match wildcard::matches(&pattern, &text) {
            true => Self::Yes,
            false if value.exact().is_none() && wildcard::overlap(&pattern, &text) => Self::Perhaps,
            false => Self::No,
        }
    }
}

impl Reader<'_> {
    /// The options given that are spelled `spelling`, or are the same option.
    fn given<'a>(&'a self, spelling: &'a str) -> impl Iterator<Item = &'a Given> {
        self.reading.options.iter().filter(move |given| given.is(spelling))
    }

    /// One answer for each of `-x` and `-x=pattern` in `tests`.
    fn option_tests<'a>(&'a self, tests: &'a str) -> impl Iterator<Item = Holds> + 'a {
        tests.split_ascii_whitespace().map(|test| match test.split_once('=') {
            None => Holds::when(self.given(test).next().is_some()),
            Some((spelling, pattern)) => {
                let values = self.given(spelling).filter_map(|given| given.value.as_ref());
                values.map(|value| Holds::for_value(pattern, value)).max().unwrap_or(Holds::No)
            }
        })
    }

    /// Whether the option `spelling`, or any for `*`, follows an operand.
    fn is_late(&self, spelling: &str) -> bool {
        let late = |given: &Given| self.reading.operands.first().is_some_and(|&first| first < given.index);
        if spelling == "*" { self.reading.options.iter().any(late) } else { self.given(spelling).any(late) }
    }

    fn holds(&self, when: &When) -> Holds {
        if self.reading.options.is_empty() && !(when.any.is_empty() && when.all.is_empty()) {
            return Holds::No;
        }
        let operands = || self.reading.operands.iter().map(|&index| &self.args[index]);
        let (count, varies) = (operands().count(), operands().any(|arg| arg.many));
        let open = if varies { Holds::Perhaps } else { Holds::No };
        let patterns = when.operand.split_ascii_whitespace();
        [
            self.option_tests(&when.any).max(),
            self.option_tests(&when.all).min(),
            self.option_tests(&when.none).max().map(|given| [Holds::Yes, Holds::Perhaps, Holds::No][given as usize]),
            when.late.split_ascii_whitespace().map(|spelling| Holds::when(self.is_late(spelling))).max(),
            patterns
                .map(|pattern| operands().map(|arg| Holds::for_value(pattern, &arg.value)).max().unwrap_or(Holds::No))
                .max(),
            (when.first_operand.split_ascii_whitespace())
                .map(|word| Holds::when(operands().next().is_some_and(|first| first.value.as_str() == word)))
                .max(),
            (count < when.min_operands).then_some(open),
            when.max_operands.map(|most| {
                if count > most {
                    Holds::No
                } else if varies {
                    open
                } else {
                    Holds::Yes
                }
            }),
        ]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(Holds::Yes)
    }

    /// What the options given so far make of any subcommand that follows.
    pub fn raised_by_options(&self) -> Option<Does> {
        self.raised(&self.entry.description.when)
    }

    /// The strictest that `clauses` make of the call by its options alone, if worse than a query.
    fn raised(&self, clauses: &[When]) -> Option<Does> {
        let by_options = clauses.iter().filter(|when| !when.any.is_empty() && when.does > Some(Does::Query));
        by_options.filter(|when| self.holds(when) != Holds::No).filter_map(|when| when.does).max()
    }

    pub fn assign_roles(&mut self) {
        let entry = self.entry.clone();
        let description = &entry.description;
        self.reading.name = entry.name.clone();
        self.reading.danger = description.danger;
        self.reading.piped = description.piped;
        (self.reading.walk, self.reading.follow) = (description.walk, description.follow);
        let after_name = &self.args[self.reading.subcommands.last().map_or(1, |last| last + 1).min(self.args.len())..];
        if let [only] = after_name
            && self.args.len() == self.reading.subcommands.len() + 2
            && description.info.split(' ').any(|info| !info.is_empty() && info == only.value.as_str())
        {
            (self.reading.does, self.reading.opaque) = (Does::Look, None);
            self.reading.unknown_subcommand = false;
            self.reading.uses.clear();
            return;
        }

        let mut roles = description.operands.as_deref();
        let mut default = description.default.as_deref();
        let mut prints = (description.prints, &description.prints_with);
        let (mut does, mut perhaps, mut walk) = (None, None, None);
        for when in &description.when {
            match self.holds(when) {
                Holds::No => {}
                Holds::Perhaps if when.operands.is_some() || when.walk.is_some() => self.give_up(0),
                Holds::Perhaps => perhaps = perhaps.max(when.does),
                Holds::Yes => {
                    (does, walk) = (does.max(when.does), walk.max(when.walk));
                    roles = when.operands.as_deref().or(roles);
                    default = when.default.as_deref().or(default);
                    self.reading.follow |= when.follow;
                    for used in &mut self.reading.uses {
                        used.role = *when.roles.get(&used.role).unwrap_or(&used.role);
                    }
                    prints = when.prints.map_or(prints, |kind| (kind, &when.prints_with));
                }
            }
        }
        let from_scope = self.scope.outer_clauses().filter_map(|clauses| self.raised(clauses)).max();
        self.reading.does =
            does.or(Some(description.does)).max(perhaps).max(self.inherited).max(from_scope).unwrap_or_default();
        self.reading.walk = walk.unwrap_or(description.walk);
        if self.reading.operands.is_empty()
            || self.reading.does > Does::Run
            || self.args[self.reading.operands[0]].value.as_str() == "-"
        {
            self.reading.stdin = description.stdin;
        }
        self.give_roles(roles.unwrap_or(if self.reading.does < Does::Secret { "" } else { "any*" }), default);

        let own_options =
            self.reading.options.iter().filter(|given| Some(&given.index) > self.reading.subcommands.last());
        let keeps_shape = |given: &Given| prints.1.split_ascii_whitespace().any(|spelling| given.is(spelling));
        let shaped = prints.0 != Prints::Anything
            && self.reading.opaque.is_none()
            && own_options.take(65).enumerate().all(|(count, given)| count < 64 && keeps_shape(given));
        self.reading.prints = if shaped { prints.0 } else { Prints::Anything };
    }

    fn give_roles(&mut self, roles: &str, default: Option<&str>) {
        let operands = self.reading.operands.clone();
        let start = self.reading.uses.len();
        let last_section = match (roles.split_once("--"), self.separator) {
            (Some((before, after)), Some(count)) => {
                self.fill(before, &operands[..count]);
                self.fill(after, &operands[count..]);
                after
            }
            (sections, _) => {
                self.fill(sections.map_or(roles, |(before, _)| before), &operands);
                sections.map_or(roles, |(_, after)| after)
            }
        };
        let repeated = last_section.split(' ').find_map(|role| role.strip_suffix('*')).and_then(Role::named);
        if let (Some(default), Some(role)) = (default, repeated)
            && !self.reading.uses[start..].iter().any(|used| used.role == role)
        {
            self.reading.uses.push(Use { role, value: Value::text(default), index: self.args.len(), operand: true });
        }
    }

    /// Deals `roles`, such as `text read*`, out to `operands`.
    fn fill(&mut self, roles: &str, operands: &[usize]) {
        let roles: Vec<(Role, bool)> = roles
            .split_ascii_whitespace()
            .filter_map(|role| Some((Role::named(role.trim_end_matches('*'))?, role.ends_with('*'))))
            .collect();
        let mut slot = 0;
        // An argument that stands for several shifts the later ones into any later role.
        let mut shifted_from = None;
        for (position, &index) in operands.iter().enumerate() {
            let arg = &self.args[index];
            let left = operands.len() - position;
            while let Some(&(role, true)) = roles.get(slot) {
                let ended = match role {
                    Role::Assign => !arg.value.prefix().contains('='),
                    _ => left < roles.len() - slot,
                };
                if !ended {
                    break;
                }
                slot += 1;
            }
            let Some(&(role, repeats)) = roles.get(slot) else {
                self.give_up(index);
                self.push(Role::Any, index);
                continue;
            };
            if matches!(role, Role::Command | Role::Joined) {
                if shifted_from.is_some() {
                    self.give_up(index);
                }
                return self.push(role, index);
            }
            if arg.many && !repeats {
                shifted_from.get_or_insert(slot);
            }
            self.push(role, index);
            // The last of many may also fill the role before, as in `cp *.txt`.
            let earlier = roles[..slot].last().filter(|(_, repeats)| *repeats && arg.many);
            let later = if shifted_from.is_some() { &roles[slot + 1..] } else { &[] };
            for (other, _) in
                earlier.into_iter().chain(later).filter(|(other, _)| !matches!(other, Role::Command | Role::Joined))
            {
                self.push(*other, index);
            }
            slot += usize::from(!repeats);
        }
    }

    fn push(&mut self, role: Role, index: usize) {
        self.reading.uses.push(Use { role, value: self.args[index].value.clone(), index, operand: true });
    }
}
