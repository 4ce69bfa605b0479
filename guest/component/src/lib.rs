//! The toolgate WebAssembly component.
