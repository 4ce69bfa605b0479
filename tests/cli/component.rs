//! The committed component.

use crate::support::{repository, run};
use std::process::Command;

#[test]
fn is_as_new_as_its_sources() {
    run(Command::new(repository("scripts/build-component")).arg("--check-sources"), "").success();
}

#[test]
fn names_no_folder_of_the_machine_that_built_it() {
    let component = std::fs::read(repository("guest/toolgate.wasm")).unwrap();
    let checkout = repository("").canonicalize().unwrap().join("target");
    for folder in ["/registry/src/", "/rustlib/", checkout.to_str().unwrap()] {
        assert_eq!(memchr::memmem::find(&component, folder.as_bytes()), None, "{folder}");
    }
}
