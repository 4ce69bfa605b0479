//! The `tools` export.

use crate::Component;
use crate::bindings::tools::{Calls, Guest};

const MISSING: &str = "this build has no tools";

impl Guest for Component {
    fn lint() -> String {
        unimplemented!("{MISSING}")
    }

    fn run_case(_: Vec<u8>) -> Result<String, String> {
        Err(MISSING.into())
    }

    fn history() -> Result<String, String> {
        Err(MISSING.into())
    }

    fn read_calls(_: Vec<u8>, _: String) -> Result<Calls, String> {
        Err(MISSING.into())
    }

    fn replay(_: String, _: String) -> Result<String, String> {
        Err(MISSING.into())
    }

    fn rank(_: String, _: u32) -> Result<String, String> {
        Err(MISSING.into())
    }
}
