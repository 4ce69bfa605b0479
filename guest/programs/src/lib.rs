//! Descriptions of what programs do with their arguments, and the reader that applies them.
//!
//! The descriptions are in `data/`; `docs/programs.md` gives their format.

mod catalog;
pub mod description;
mod options;
mod reading;
mod roles;

pub use catalog::Catalog;
pub use description::{Danger, Does, Prints, Role, Walk};
pub use reading::{Given, Reading, Use};
