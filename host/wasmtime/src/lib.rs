//! Runs the toolgate component in wasmtime.
