//! The addresses that belong to one guest's memory.
//!
//! The compiled code checks no bounds. Instead, every address that it can form, a little over 4 GiB
//! of them, is either the guest's own or faults.

use rustix::io::{Errno, Result};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};
use std::ptr;

/// The system places mappings near the ends of the address space, so a process whose total is
/// limited never gets one here, from 2 to 10 TiB, unless it asks for the address.
const FIRST_REMOTE: usize = 2 << 40;
const REMOTE_STRIDE: usize = 8 << 30;
const REMOTE_RANGES: usize = 1024;

/// Inaccessible but for what has been [opened](Self::open).
pub(crate) struct Range {
    pub start: *mut u8,
    length: usize,
    /// Without a reservation, only the first page and what has been opened are mapped.
    is_reserved: bool,
}

impl Range {
    /// `ulimit -v` counts a reservation as if it were memory. Where that forbids one, the range is
    /// kept free by its distance from everything else.
    pub fn new(length: usize) -> Result<Self> {
        // SAFETY: a new mapping, at an address that the system chooses.
        match unsafe { mm::mmap_anonymous(ptr::null_mut(), length, ProtFlags::empty(), MapFlags::PRIVATE) } {
            Ok(start) => Ok(Self { start: start.cast(), length, is_reserved: true }),
            Err(Errno::NOMEM) if getrlimit(Resource::As).current.is_some() && length <= REMOTE_STRIDE => {
                let mut starts = (0..REMOTE_RANGES).map(|index| (FIRST_REMOTE + index * REMOTE_STRIDE) as *mut u8);
                // Whoever maps the first page has the range.
                let start = starts.find(|&start| map_if_free(start, 1, ProtFlags::empty()).is_ok());
                Ok(Self { start: start.ok_or(Errno::NOMEM)?, length, is_reserved: false })
            }
            Err(error) => Err(error),
        }
    }

    /// Makes whole pages readable and writable, once. They hold zeros.
    pub fn open(&mut self, offset: usize, length: usize) -> Result<()> {
        assert!(offset + length <= self.length);
        let pages = self.start.wrapping_add(offset);
        if self.is_reserved {
            // SAFETY: the pages are part of this range's own mapping.
            unsafe { mm::mprotect(pages.cast(), length, MprotectFlags::READ | MprotectFlags::WRITE) }
        } else {
            map_if_free(pages, length, ProtFlags::READ | ProtFlags::WRITE)
        }
    }
}

fn map_if_free(address: *mut u8, length: usize, access: ProtFlags) -> Result<()> {
    // SAFETY: the address is only a hint, so nothing is replaced, and only the new mapping is removed.
    unsafe {
        let mapped = mm::mmap_anonymous(address.cast(), length, access, MapFlags::PRIVATE)?;
        if mapped == address.cast() { Ok(()) } else { mm::munmap(mapped, length).and(Err(Errno::EXIST)) }
    }
}

// SAFETY: it owns its addresses, and changes them only through `&mut self`.
unsafe impl Send for Range {}
unsafe impl Sync for Range {}

impl Drop for Range {
    fn drop(&mut self) {
        // SAFETY: all that is mapped in the range is its own, and the instance that used it is gone.
        _ = unsafe { mm::munmap(self.start.cast(), self.length) };
    }
}
