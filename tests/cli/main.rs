//! End-to-end tests of the `toolgate` binary, one module a topic.

mod cases;
mod check;
mod component;
mod doctor;
mod explain;
mod faults;
mod hook;
mod install;
mod limits;
mod support;
mod trust;
mod usage;
