//! The boundary: turns errors and panics into a status and a message.

use crate::{Error, ErrorKind, Result, float_env};
use libc::{c_char, c_void};
use std::cell::UnsafeCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

/// How a call went. After anything but THRONG_OK, throng_last_error() says why.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_status {
    THRONG_OK = 0,
    /// A value is null, out of range, not finite or not UTF-8.
    THRONG_ERROR_ARGUMENT = 1,
    /// A handle is null, destroyed or of another type.
    THRONG_ERROR_HANDLE = 2,
    /// A name or an id refers to nothing.
    THRONG_ERROR_NOT_FOUND = 3,
    /// An output buffer is too short.
    THRONG_ERROR_BUFFER = 4,
    /// A stated limit would be passed.
    THRONG_ERROR_LIMIT = 5,
    /// A file could not be read.
    THRONG_ERROR_IO = 6,
    /// A file or a message is malformed.
    THRONG_ERROR_FORMAT = 7,
    /// The call is not allowed in the object's present state.
    THRONG_ERROR_REFUSED = 8,
    /// Stored state belongs to other content.
    THRONG_ERROR_MISMATCH = 9,
    /// Another call is using the object.
    THRONG_ERROR_BUSY = 10,
    /// A bug in Throng stopped this call, or an earlier one on the same object.
    THRONG_ERROR_INTERNAL = 11,
}

/// Is told of each failed call, on the thread that made it. `message` lasts until it returns.
pub type throng_log_fn = Option<unsafe extern "C" fn(user: *mut c_void, status: throng_status, message: *const c_char)>;

/// The callback, and the address of its user data.
pub static LOG: Mutex<(throng_log_fn, usize)> = Mutex::new((None, 0));

const MESSAGE_BYTES: usize = 8192;

thread_local! {
    // A fixed size needs no destructor, which would keep the library from being unloaded.
    static MESSAGE: UnsafeCell<[u8; MESSAGE_BYTES]> = const { UnsafeCell::new([0; MESSAGE_BYTES]) };
}

pub fn last_message() -> *const c_char {
    MESSAGE.with(|message| message.get().cast_const().cast())
}

#[cold]
fn report(error: &Error) -> throng_status {
    use throng_status::*;
    let status = match error.kind() {
        ErrorKind::Argument => THRONG_ERROR_ARGUMENT,
        ErrorKind::Handle => THRONG_ERROR_HANDLE,
        ErrorKind::NotFound => THRONG_ERROR_NOT_FOUND,
        ErrorKind::Buffer => THRONG_ERROR_BUFFER,
        ErrorKind::Limit => THRONG_ERROR_LIMIT,
        ErrorKind::Io => THRONG_ERROR_IO,
        ErrorKind::Format => THRONG_ERROR_FORMAT,
        ErrorKind::Refused => THRONG_ERROR_REFUSED,
        ErrorKind::Mismatch => THRONG_ERROR_MISMATCH,
        ErrorKind::Busy => THRONG_ERROR_BUSY,
        ErrorKind::Internal => THRONG_ERROR_INTERNAL,
    };
    let mut text = error.to_string().replace('\0', "\\0");
    if text.len() >= MESSAGE_BYTES {
        text.truncate(text.floor_char_boundary(MESSAGE_BYTES - 4));
        text.push_str("...");
    }
    text.push('\0');
    // SAFETY: the text fits, and only this thread writes its buffer.
    MESSAGE.with(|message| unsafe { text.as_ptr().copy_to_nonoverlapping(message.get().cast(), text.len()) });
    let (log, user) = *LOG.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(log) = log {
        // SAFETY: the host gave this callback for this purpose.
        unsafe { log(std::ptr::with_exposed_provenance_mut(user), status, text.as_ptr().cast()) };
    }
    status
}

pub fn call(work: impl FnOnce() -> Result<()>) -> throng_status {
    match catch_unwind(AssertUnwindSafe(|| float_env::standard(work))) {
        Ok(Ok(())) => throng_status::THRONG_OK,
        Ok(Err(error)) => report(&error),
        Err(panic) => report(&bug(&*panic)),
    }
}

#[cold]
fn bug(panic: &(dyn std::any::Any + Send)) -> Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::new(ErrorKind::Internal, format!("a bug in Throng stopped this call: {}", cause.unwrap_or("no message")))
}
