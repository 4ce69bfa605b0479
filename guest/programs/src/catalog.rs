//! Finds a description by name, among the built-in ones and those that a user added.

use crate::description::{self, Danger, Description, Does};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

// `NAMES`, and `INDEX`: each name's start and end there, and its offset in `DESCRIPTIONS`, sorted by name.
include!(concat!(env!("OUT_DIR"), "/index.rs"));
static DESCRIPTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptions.bin"));

/// A description with the name that it was written under.
pub(crate) struct Entry {
    pub name: String,
    pub description: Description,
    pub has_subcommands: bool,
}

/// Every program that toolgate knows.
#[derive(Default)]
pub struct Catalog {
    /// What users added, and the built-in descriptions that have been decoded so far.
    entries: RefCell<BTreeMap<String, Rc<Entry>>>,
}

fn name_of(row: &[u32; 3]) -> &'static str {
    &NAMES[row[0] as usize..row[1] as usize]
}

fn built_in_subcommands(name: &str) -> impl Iterator<Item = &'static str> {
    let prefix = format!("{name} ");
    let first = INDEX.partition_point(|row| name_of(row) < prefix.as_str());
    INDEX[first..].iter().map(name_of).take_while(move |name| name.starts_with(&prefix))
}

impl Catalog {
    /// Adds a file of descriptions. Each replaces an earlier one of the same name.
    pub fn add(&mut self, toml: &str) -> Result<(), String> {
        let file = description::parse(toml)?;
        for (name, description) in &file {
            let mut parent = name.as_str();
            while let Some((above, _)) = parent.rsplit_once(' ') {
                parent = above;
                let description = self.get(parent).map(|entry| entry.description.clone()).unwrap_or_default();
                self.insert(parent, description, true);
            }
            self.insert(name, description.clone(), self.get(name).is_some_and(|entry| entry.has_subcommands));
        }
        Ok(())
    }

    fn insert(&self, name: &str, description: Description, has_subcommands: bool) {
        let entry = Rc::new(Entry { name: name.to_owned(), description, has_subcommands });
        let names = description::names(name, &entry.description);
        self.entries.borrow_mut().extend(names.map(|name| (name, entry.clone())));
    }

    pub(crate) fn get(&self, name: &str) -> Option<Rc<Entry>> {
        if let Some(entry) = self.entries.borrow().get(name) {
            return Some(entry.clone());
        }
        let row = INDEX[INDEX.binary_search_by(|row| name_of(row).cmp(name)).ok()?];
        let (own_name, description): (String, _) = postcard::from_bytes(&DESCRIPTIONS[row[2] as usize..]).ok()?;
        let has_subcommands = built_in_subcommands(&own_name).next().is_some();
        let entry = Rc::new(Entry { name: own_name, description, has_subcommands });
        self.entries.borrow_mut().insert(name.to_owned(), entry.clone());
        Some(entry)
    }

    /// The name that `program` is described under, which differs for an alias.
    pub fn own_name(&self, program: &str) -> Option<String> {
        self.get(program).map(|entry| entry.name.clone())
    }

    /// What `program` does before its options are considered.
    pub fn does(&self, program: &str) -> Option<Does> {
        self.get(program).map(|entry| entry.description.does)
    }

    /// Whether `name` has subcommands with descriptions of their own.
    pub fn has_subcommands(&self, name: &str) -> bool {
        self.get(name).is_some_and(|entry| entry.has_subcommands)
    }

    /// The dangers of the built-in subcommands of `name`.
    pub fn dangers_below(&self, name: &str) -> impl Iterator<Item = Danger> {
        built_in_subcommands(name).filter_map(|name| self.get(name)?.description.danger)
    }
}
