//! The `harness` export.

use crate::Component;
use crate::bindings::harness::{Answer, Guest};

impl Guest for Component {
    fn hook(name: String, _event: Vec<u8>) -> Result<Answer, String> {
        Err(format!("this build does not speak the protocol of {name}"))
    }

    fn hook_failed(name: String, event: Vec<u8>, _cause: String) -> Result<Answer, String> {
        Self::hook(name, event)
    }
}
