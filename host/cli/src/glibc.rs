//! Settings for the C library, when the build script linked it statically.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
}

/// Keeps name lookups to the built-in sources. The others are shared libraries, which stop matching
/// a static program when the system's C library is upgraded.
pub fn use_built_in_name_lookup() {
    // SAFETY: both are C strings, and no other thread is running yet.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}
