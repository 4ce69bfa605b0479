//! The standard allocator, behind lists of freed small blocks.
//!
//! A decision makes and drops thousands of short strings and lists. Reusing their blocks as they
//! are saves the splitting and merging that is most of what a general allocator does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// Small blocks come in multiples of this size.
const STEP: usize = 16;
const ALIGN: usize = 8;
const SIZES: usize = 32;

#[global_allocator]
static ALLOCATOR: Reusing = Reusing([const { Cell::new(ptr::null_mut()) }; SIZES]);

/// For each size, the last block that was freed. A free block starts with the address of the next.
struct Reusing([Cell<*mut u8>; SIZES]);

// SAFETY: without atomics, WebAssembly has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Reusing {}

impl Reusing {
    /// The list for a small block, and the layout that all of its blocks have.
    fn list(&self, layout: Layout) -> Option<(&Cell<*mut u8>, Layout)> {
        let index = layout.size().wrapping_sub(1) / STEP;
        let list = self.0.get(index).filter(|_| layout.align() <= ALIGN)?;
        Some((list, Layout::from_size_align((index + 1) * STEP, ALIGN).ok()?))
    }
}

// SAFETY: a small block is from `System`, at least as large and as aligned as any layout of its list
// and as an address, and is on that list only while it is free. Other blocks are `System`'s affair.
unsafe impl GlobalAlloc for Reusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.list(layout) {
            Some((list, _)) if !list.get().is_null() => list.replace(unsafe { list.get().cast::<*mut u8>().read() }),
            Some((_, rounded)) => unsafe { System.alloc(rounded) },
            None => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.list(layout) {
            Some((list, _)) => unsafe { block.cast::<*mut u8>().write(list.replace(block)) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (self.list(layout), self.list(wanted)) {
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (Some((_, old)), Some((_, new))) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
