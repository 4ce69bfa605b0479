//! Compiles the component to machine code for the target, so that nothing is compiled at run time.

use std::{env, fs, path::Path};

#[path = "src/compilation.rs"]
mod compilation;

const COMPONENT: &str = "../../guest/toolgate.wasm";

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let mut config = compilation::config();
    // Naming the target keeps this machine's CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    let code = wasmtime::Engine::new(&config)?.precompile_component(&fs::read(COMPONENT)?)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("toolgate.cwasm"), code)?)
}
