//! The guest's linear memory, with its initial data mapped from the program's own file.
//!
//! A call reads little of that data, and copying it all would be a large share of a hook's time.
//! wasmtime maps data only from a file that holds nothing but the component, so this takes its place.

use crate::image::{DATA, DATA_START};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType, ensure};

/// A usual gate stays below this. Above it, huge pages save a large input most of its page faults.
const SMALL_MEMORY: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct WithData;

// SAFETY: each memory has its own reservation, with inaccessible guards of the size that was asked
// for on both sides, and never moves. It is zero but for the data that the build script took over.
unsafe impl MemoryCreator for WithData {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        match Memory::new(minimum, reserved.unwrap_or(minimum), guard) {
            Ok(memory) => Ok(Box::new(memory)),
            Err(error) => Err(format!("the guest's memory cannot be mapped: {error}")),
        }
    }
}

/// A mapping of `guard + capacity + guard` bytes, in which the guest has `size` bytes from `base`.
struct Memory {
    base: *mut u8,
    size: usize,
    capacity: usize,
    guard: usize,
}

// SAFETY: it owns its mapping, and changes it only through `&mut self`.
unsafe impl Send for Memory {}
unsafe impl Sync for Memory {}

impl Memory {
    fn new(size: usize, capacity: usize, guard: usize) -> wasmtime::Result<Self> {
        ensure!(DATA_START + DATA.0.len() <= size && size <= capacity, "its data does not fit");
        // SAFETY: a new mapping, at an address that the system chooses. All offsets are within it.
        unsafe {
            let length = guard + capacity + guard;
            let start = mm::mmap_anonymous(std::ptr::null_mut(), length, ProtFlags::empty(), MapFlags::PRIVATE)?;
            let mut memory = Self { base: start.cast::<u8>().add(guard), size: 0, capacity, guard };
            let data = memory.base.add(DATA_START);
            let is_mapped = map_data(data)?;
            memory.open(size)?;
            if !is_mapped {
                data.copy_from_nonoverlapping(DATA.0.as_ptr(), DATA.0.len());
            }
            Ok(memory)
        }
    }

    /// How much is accessible at a size. It may be a little more, so that a huge page fits whole.
    fn accessible(&self, size: usize) -> usize {
        if size <= SMALL_MEMORY { size } else { size.next_multiple_of(HUGE_PAGE).min(self.capacity) }
    }

    fn open(&mut self, size: usize) -> wasmtime::Result<()> {
        ensure!(self.size <= size && size <= self.capacity, "the guest's memory cannot grow to {size} bytes");
        let (start, end) = (self.accessible(self.size), self.accessible(size));
        // SAFETY: both ranges are within the capacity, and the advice changes no content.
        unsafe {
            #[cfg(target_os = "linux")]
            if start <= SMALL_MEMORY && SMALL_MEMORY < end {
                let large = self.base.add(SMALL_MEMORY).cast();
                _ = mm::madvise(large, self.capacity - SMALL_MEMORY, mm::Advice::LinuxHugepage);
            }
            if start < end {
                mm::mprotect(self.base.add(start).cast(), end - start, MprotectFlags::READ | MprotectFlags::WRITE)?;
            }
        }
        self.size = size;
        Ok(())
    }
}

/// Puts a second copy-on-write mapping of [`DATA`] at `target`, if the system can: Linux since 5.13.
///
/// # Safety
///
/// The caller must own the pages at `target`, which are replaced.
#[cfg(target_os = "linux")]
unsafe fn map_data(target: *mut u8) -> rustix::io::Result<bool> {
    let (source, length) = (DATA.0.as_ptr().cast_mut().cast(), DATA.0.len());
    if rustix::param::page_size() != align_of_val(&DATA) {
        return Ok(false);
    }
    // In two steps, because an older kernel would unmap `target` before it refused.
    // SAFETY: the source stays mapped, and being part of a file, reads the same afterwards.
    unsafe {
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_DONTUNMAP;
        let twin = libc::mremap(source, length, length, flags, std::ptr::null_mut::<u8>());
        if twin == libc::MAP_FAILED {
            return Ok(false);
        }
        mm::mremap_fixed(twin, length, length, mm::MremapFlags::MAYMOVE, target.cast())?;
    }
    Ok(true)
}

#[cfg(not(target_os = "linux"))]
unsafe fn map_data(_: *mut u8) -> rustix::io::Result<bool> {
    Ok(false)
}

// SAFETY: see `WithData`.
unsafe impl LinearMemory for Memory {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        self.open(size)
    }

    fn as_ptr(&self) -> *mut u8 {
        self.base
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and the instance that used it is gone.
        _ = unsafe { mm::munmap(self.base.sub(self.guard).cast(), self.guard + self.capacity + self.guard) };
    }
}
