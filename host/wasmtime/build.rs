//! Compiles the component to machine code for the target, so that nothing is compiled at run time.

use std::{env, fs, path::PathBuf};
use wasmparser::{DataKind, Operator, Parser, Payload};
use wasmtime::{bail, ensure};

#[path = "src/compilation.rs"]
mod compilation;

const COMPONENT: &str = "../../guest/toolgate.wasm";
const WASM_PAGE: usize = 64 << 10;

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let mut component = fs::read(COMPONENT)?;
    let memory = take_data(&mut component)?;
    // The stack comes first, and is all zeros.
    let start = memory.iter().position(|&byte| byte != 0).unwrap_or(0) / WASM_PAGE * WASM_PAGE;

    let mut config = compilation::config();
    // Naming the target keeps this machine's CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    let code = wasmtime::Engine::new(&config)?.precompile_component(&component)?;

    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("code.bin"), code)?;
    fs::write(folder.join("data.bin"), &memory[start..])?;
    Ok(fs::write(folder.join("data-start.rs"), start.to_string())?)
}

/// The guest's initial memory. Its data is taken out of `component`, since wasmtime would copy it
/// into each instance, and `src/memory.rs` can map it instead.
fn take_data(component: &mut [u8]) -> wasmtime::Result<Vec<u8>> {
    let (mut memory, mut memories) = (Vec::new(), 0);
    let (mut header, mut taken) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        let Some((_, content)) = payload.as_section() else { continue };
        match payload {
            Payload::MemorySection(section) => memories += section.count(),
            Payload::DataCountSection { .. } => taken.extend([header, content.start]),
            Payload::DataSection(segments) => {
                taken.extend([header, content.start]);
                for segment in segments {
                    place(&segment?, &mut memory)?;
                }
            }
            _ => {}
        }
        header = content.end;
    }
    ensure!(memories == 1, "the component must have one memory, not {memories}");
    // With an id of 0 and an empty name, a section is a custom one, which is ignored.
    taken.into_iter().for_each(|offset| component[offset] = 0);
    memory.resize(memory.len().next_multiple_of(4096), 0);
    Ok(memory)
}

fn place(segment: &wasmparser::Data, memory: &mut Vec<u8>) -> wasmtime::Result<()> {
    let DataKind::Active { offset_expr, .. } = &segment.kind else { bail!("a data segment is passive") };
    let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
        bail!("a data segment has no fixed place")
    };
    let range = value as usize..value as usize + segment.data.len();
    memory.resize(memory.len().max(range.end), 0);
    memory[range].copy_from_slice(segment.data);
    Ok(())
}
