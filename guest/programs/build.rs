//! Compiles `data/*.toml` into one blob and a sorted index, so that a call decodes only what it uses.

#[allow(dead_code)]
#[path = "src/description.rs"]
mod description;

use std::collections::BTreeMap;
use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-changed=data");
    let mut files: Vec<_> = fs::read_dir("data").unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();

    let mut blob = Vec::new();
    let mut offsets = BTreeMap::new();
    for file in files {
        let descriptions = description::parse(&fs::read_to_string(&file).unwrap());
        for (name, mut description) in descriptions.unwrap_or_else(|error| panic!("{}: {error}", file.display())) {
            for full_name in description::names(&name, &description) {
                assert!(offsets.insert(full_name.clone(), blob.len()).is_none(), "`{full_name}` is described twice");
            }
            description.examples.clear();
            for spellings in description.options.values_mut() {
                *spellings = spellings.split_whitespace().collect::<Vec<_>>().join(" ");
            }
            blob.extend(postcard::to_allocvec(&(name, description)).unwrap());
        }
    }

    let mut names = String::new();
    let mut rows = Vec::new();
    for (name, offset) in offsets {
        rows.push([names.len(), names.len() + name.len(), offset]);
        names += &name;
    }
    let out = env::var("OUT_DIR").unwrap();
    let index = format!("static NAMES: &str = {names:?};\nstatic INDEX: &[[u32; 3]] = &{rows:?};\n");
    fs::write(Path::new(&out).join("index.rs"), index).unwrap();
    fs::write(Path::new(&out).join("descriptions.bin"), blob).unwrap();
}
