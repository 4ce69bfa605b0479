//! The precompiled component, which is linked into the program and runs where it lies.

use crate::Error;
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};
use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

/// Native stack for the guest: half of what Rust gives a new thread.
const STACK_BYTES: usize = 1 << 20;

#[repr(C, align(4096))]
pub(crate) struct PageAligned<Bytes>(pub Bytes);

macro_rules! built {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

// Among the program's own code, so the system maps it executable and nothing is ever made so later.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__TEXT,__toolgate"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".text.toolgate"))]
static CODE: PageAligned<[u8; built!("code.bin").len()]> = PageAligned(*built!("code.bin"));

/// What the guest's memory holds at first from [`DATA_START`] on, in whole pages.
pub(crate) static DATA: PageAligned<[u8; built!("data.bin").len()]> = PageAligned(*built!("data.bin"));
pub(crate) const DATA_START: usize = include!(concat!(env!("OUT_DIR"), "/data-start.rs"));

struct AlreadyExecutable;

impl CustomCodeMemory for AlreadyExecutable {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}

/// Loaded once, since wasmtime registers code by its address and refuses the same address twice.
pub(crate) fn component() -> Result<&'static Component, Error> {
    static COMPONENT: OnceLock<wasmtime::Result<Component>> = OnceLock::new();
    COMPONENT.get_or_init(load).as_ref().map_err(|error| Error::Fault(format!("{error:#}")))
}

fn load() -> wasmtime::Result<Component> {
    let mut config = crate::compilation::config();
    config.max_wasm_stack(STACK_BYTES).with_custom_code_memory(Some(Arc::new(AlreadyExecutable)));
    config.with_host_memory(Arc::new(crate::memory::WithData));
    let engine = Engine::new(&config)?;
    // SAFETY: the build script made these bytes with this version of wasmtime, and they are
    // immutable for the life of the process.
    unsafe { Component::deserialize_raw(&engine, NonNull::from(&CODE.0[..])) }
}
