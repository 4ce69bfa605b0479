//! Lint, replay and case files.
