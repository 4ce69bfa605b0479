//! The hook protocols of coding agents.
