//! End-to-end tests of the `toolgate` binary, one module a topic.

mod cases;
mod check;
mod component;
mod explain;
mod faults;
mod hook;
mod limits;
mod support;
mod usage;
