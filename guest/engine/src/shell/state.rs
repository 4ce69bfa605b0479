//! What a shell knows at one point: its variables, functions and working directory.

use super::Script;
use std::collections::BTreeMap;
use std::rc::Rc;
use toolgate_syntax::ast::Command;
use toolgate_value::{Arg, Value, hole};

/// Past these, a value is unknown, and a variable is no longer followed.
pub(super) const MOST_CHOICES: usize = 32;
const MOST_NAMES: usize = 64;
const MOST_ELEMENTS: usize = 256;
const LONGEST_VALUE: usize = 1 << 20;

/// One of a few values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Choices(Rc<[Value]>);

impl Choices {
    pub fn one(value: Value) -> Self {
        Self::of([value])
    }

    pub fn unknown() -> Self {
        Self::one(Value::unknown())
    }

    pub fn hole(hole: char) -> Self {
        Self::one(Value::with_holes(hole))
    }

    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut values: Vec<Value> = values.into_iter().collect();
        values.sort_unstable();
        values.dedup();
        if values.len() > MOST_CHOICES || values.iter().map(|value| value.as_str().len()).sum::<usize>() > LONGEST_VALUE
        {
            values = vec![widest(&values)];
        }
        Self(values.into())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Value> {
        self.0.iter()
    }

    pub fn only(&self) -> Option<&Value> {
        if let [only] = &*self.0 { Some(only) } else { None }
    }

    pub fn map(&self, change: impl FnMut(&Value) -> Value) -> Self {
        Self::of(self.iter().map(change))
    }

    pub fn or(&self, other: &Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) || other.iter().all(|value| self.0.binary_search(value).is_ok()) {
            self.clone()
        } else {
            Self::of(self.iter().chain(other.iter()).cloned())
        }
    }

    pub fn or_empty(&self) -> Self {
        self.or(&Self::one(Value::default()))
    }

    /// One value that stands for all of these, and any like them.
    pub fn widened(&self) -> Self {
        Self::one(widest(&self.0))
    }

    /// Unknown text that is still a secret if one of these may be.
    pub fn scrambled(&self) -> Self {
        Self::hole(if self.iter().any(Value::has_secret) { hole::SECRET } else { hole::ANY })
    }
}

fn widest(values: &[Value]) -> Value {
    Value::with_holes(match values {
        _ if values.iter().all(Value::is_number) => hole::NUMBER,
        _ if values.iter().any(Value::has_secret) => hole::SECRET,
        _ => hole::ANY,
    })
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    /// Its value, or that of any element.
    pub values: Choices,
    /// For an array, the elements in order where that is known.
    pub elements: Option<Rc<[Arg]>>,
    pub is_array: bool,
    /// It may be read-only, so that an assignment may not take.
    pub is_frozen: bool,
}

impl Variable {
    pub fn scalar(values: Choices) -> Self {
        Self { values, elements: None, is_array: false, is_frozen: false }
    }

    pub fn array(elements: Vec<Arg>) -> Self {
        let values = Choices::of(
            elements.iter().map(|element| element.value.clone()).chain(elements.is_empty().then(Value::default)),
        );
        Self {
            values,
            elements: (elements.len() <= MOST_ELEMENTS).then(|| elements.into()),
            is_array: true,
            is_frozen: false,
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        Self {
            values: self.values.or(&other.values),
            elements: self.elements.clone().filter(|_| self.elements == other.elements),
            is_array: self.is_array || other.is_array,
            is_frozen: self.is_frozen || other.is_frozen,
        }
    }
}

/// A function's body, and the script that it was written in.
#[derive(Clone)]
pub(super) struct Function {
    pub body: Rc<Command>,
    pub script: Script,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.body.span == other.body.span && self.script.text == other.script.text
    }
}

/// The positional parameters are kept as this array.
pub(super) const ARGUMENTS: &str = "@";

#[derive(Clone, PartialEq)]
pub(super) struct State {
    /// Those that the call has set. Any other is inherited.
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
    /// What each name may be defined as. `None` means that it may not be a function.
    functions: Rc<BTreeMap<String, Vec<Option<Function>>>>,
    pub cwd: Choices,
    /// What `popd` would return to, while that is known.
    pub pushed: Vec<Choices>,
    /// No run gets here. What follows is still judged, but does not blur the runs that go on.
    pub is_dead: bool,
}

impl State {
    pub fn new(cwd: Value) -> Self {
        Self {
            variables: Rc::default(),
            functions: Rc::default(),
            cwd: Choices::one(cwd),
            pushed: Vec::new(),
            is_dead: false,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn set(&mut self, name: &str, variable: Variable) {
        // A variable that is not kept reads as inherited, which is unknown unless its name says more.
        if self.variables.len() < MOST_NAMES
            || self.variables.contains_key(name)
            || super::variables::is_known_when_inherited(name)
        {
            Rc::make_mut(&mut self.variables).insert(name.into(), variable);
        }
    }

    pub fn forget(&mut self, name: &str) {
        if self.variables.contains_key(name) {
            Rc::make_mut(&mut self.variables).remove(name);
        }
    }

    pub fn function(&self, name: &str) -> Option<&[Option<Function>]> {
        self.functions.get(name).map(Vec::as_slice)
    }

    /// False if there are too many functions to follow.
    pub fn define(&mut self, name: &str, function: Option<Function>) -> bool {
        self.functions.len() < MOST_NAMES && {
            Rc::make_mut(&mut self.functions).insert(name.to_owned(), vec![function]);
            true
        }
    }

    /// The state of a new shell that this one starts. It may or may not inherit each variable.
    pub fn for_child(&self) -> Self {
        let inherited = self.variables.iter().filter(|(name, _)| !matches!(&***name, ARGUMENTS | "0" | "IFS" | "PWD"));
        let variables = inherited.map(|(name, variable)| (name.clone(), Variable::scalar(variable.values.or_empty())));
        Self {
            variables: Rc::new(variables.collect()),
            functions: Rc::default(),
            cwd: self.cwd.clone(),
            pushed: Vec::new(),
            is_dead: self.is_dead,
        }
    }

    pub fn dead(self) -> Self {
        Self { is_dead: true, ..self }
    }

    /// A state that stands for both.
    pub fn or(mut self, other: Self) -> Self {
        if self.is_dead != other.is_dead {
            return if self.is_dead { other } else { self };
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let inherited = |name: &str| {
                Variable::scalar(Choices::hole(if super::variables::may_be_secret(name) {
                    hole::SECRET
                } else {
                    hole::ANY
                }))
            };
            let variables = Rc::make_mut(&mut self.variables);
            for (name, variable) in variables.iter_mut() {
                *variable = variable.or(&other.variables.get(name).cloned().unwrap_or_else(|| inherited(name)));
            }
            for (name, variable) in other.variables.iter() {
                variables.entry(name.clone()).or_insert_with(|| variable.or(&inherited(name)));
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            let functions = Rc::make_mut(&mut self.functions);
            for name in other.functions.keys() {
                functions.entry(name.clone()).or_insert_with(|| vec![None]);
            }
            for (name, bodies) in functions.iter_mut() {
                let others = other.functions.get(name).map_or(&[None][..], Vec::as_slice);
                bodies.extend(others.iter().filter(|body| !bodies.contains(body)).cloned().collect::<Vec<_>>());
            }
        }
        self.cwd = self.cwd.or(&other.cwd);
        if self.pushed != other.pushed {
            self.pushed.clear();
        }
        self
    }

    /// Gives up on whatever has changed since `before`, so that following a loop comes to an end.
    pub fn widen(&mut self, before: &Self) {
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if before.get(name).is_some_and(|old| old != variable) {
                variable.values = variable.values.widened();
            }
        }
        if self.cwd != before.cwd {
            self.cwd = Choices::unknown();
        }
    }

    /// Whether every run that `other` stands for is one that this stands for.
    pub fn covers(&self, other: &Self) -> bool {
        let includes = |wide: &Choices, narrow: &Choices| {
            let is_wider = |wide: &Value, value: &Value| match wide.as_str().chars().collect::<Vec<_>>()[..] {
                [hole::SECRET] => true,
                [hole::ANY] => !value.has_secret(),
                [hole::NUMBER] => value.is_number(),
                _ => false,
            };
            narrow.iter().all(|value| {
                wide.iter().any(|wide| wide == value || (wide.as_str().len() == 3 && is_wider(wide, value)))
            })
        };
        let joined = self.clone().or(other.clone());
        let keeps = |(name, new): (&Rc<str>, &Variable)| match self.get(name) {
            Some(old) => {
                includes(&old.values, &new.values)
                    && (&old.elements, old.is_array, old.is_frozen) == (&new.elements, new.is_array, new.is_frozen)
            }
            None => false,
        };
        joined.variables.iter().all(keeps)
            && includes(&self.cwd, &joined.cwd)
            && joined.functions == self.functions
            && joined.pushed == self.pushed
    }
}

/// The states after a command, by its exit status.
#[derive(Clone)]
pub(super) struct Exit {
    pub ok: State,
    pub failed: State,
}

impl Exit {
    pub fn either(state: State) -> Self {
        Self { ok: state.clone(), failed: state }
    }

    pub fn or(self, other: Self) -> Self {
        Self { ok: self.ok.or(other.ok), failed: self.failed.or(other.failed) }
    }

    pub fn merged(self) -> State {
        self.ok.or(self.failed)
    }

    pub fn map(self, change: impl Fn(State) -> State) -> Self {
        Self { ok: change(self.ok), failed: change(self.failed) }
    }
}
