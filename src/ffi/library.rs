//! The library itself.

use super::call::{LOG, last_message, throng_log_fn};
use libc::{c_char, c_void};

/// Goes up with each release that adds to this header. A library serves every program built with its number or less.
pub const THRONG_ABI_VERSION: u32 = 3;

/// The library's THRONG_ABI_VERSION. It must be at least the header's.
#[unsafe(no_mangle)]
pub extern "C" fn throng_abi_version() -> u32 {
    THRONG_ABI_VERSION
}

/// The release, such as "0.1.0". The text lasts as long as the library is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn throng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The revision of the simulation's rules. Two builds give the same results exactly when they have the same one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_rules_revision() -> u32 {
    crate::RULES_REVISION
}

/// Why the last failed call on this thread failed, or "". The text lasts until this thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn throng_last_error() -> *const c_char {
    last_message()
}

/// Sets the one callback of the process that is told of every failed call. Null turns it off.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_log(log: throng_log_fn, user: *mut c_void) {
    *LOG.lock().unwrap_or_else(std::sync::PoisonError::into_inner) = (log, user.expose_provenance());
}
