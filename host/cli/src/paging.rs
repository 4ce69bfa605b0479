//! How the program's own file is read into memory, when the build script linked it statically.
//!
//! Mapping and unmapping its pages one by one is up to two fifths of a hook's time. The kernel does
//! both in bulk for pages that it read as one large block, and it reads that way only on advice.

use rustix::mm::{Advice, madvise};

unsafe extern "C" {
    /// Where the linker put the first byte of the program, and the end of its code.
    static __executable_start: u8;
    static etext: u8;
}

/// Changes nothing on a kernel or file system that has no such blocks.
pub fn ask_for_large_blocks() {
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // SAFETY: the range is mapped, and the advice changes no content.
    _ = unsafe { madvise(start.cast_mut().cast(), end.addr() - start.addr(), Advice::LinuxHugepage) };
}
