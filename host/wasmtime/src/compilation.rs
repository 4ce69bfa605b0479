//! The settings on which the build script, which compiles, and the runtime, which loads, must agree.

pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config
        .epoch_interruption(true)
        // A trap is reported by its cause alone, so the tables for backtraces would be dead weight.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        // `memory.rs` does this instead.
        .memory_init_cow(false);
    config
}
