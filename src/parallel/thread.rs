//! Starts and joins a thread without leaving anything behind on the thread that asked.
//!
//! `std::thread` gives its caller a thread-local destructor, and glibc and macOS will not unload a library that has one
//! pending. A host's main thread never ends, so it could never reload us.
#![allow(unsafe_code)]

use std::io;

/// It must not panic.
type Work = Box<dyn FnOnce() + Send>;

const STACK_BYTES: usize = 2 << 20;

#[cfg(unix)]
pub(super) struct Thread(libc::pthread_t);

#[cfg(unix)]
// SAFETY: the id of a thread, which on some systems is a pointer, may be used from any other.
unsafe impl Send for Thread {}

#[cfg(unix)]
// SAFETY: a shared reference can do nothing.
unsafe impl Sync for Thread {}

#[cfg(unix)]
impl Thread {
    pub fn start(work: Work) -> io::Result<Self> {
        extern "C" fn run(work: *mut libc::c_void) -> *mut libc::c_void {
            #[cfg(target_os = "linux")]
            // SAFETY: the name ends in a zero, and is shorter than 16 bytes.
            unsafe {
                libc::pthread_setname_np(libc::pthread_self(), c"throng".as_ptr());
            }
            // SAFETY: `start` gave this box to this thread.
            let work = unsafe { Box::from_raw(work.cast::<Work>()) };
            work();
            std::ptr::null_mut()
        }
        let work = Box::into_raw(Box::new(work));
        // SAFETY: both values are plain C data that is initialised before it is read. If no thread starts, the box is
        // still ours.
        unsafe {
            let (mut id, mut attributes) = std::mem::zeroed();
            let mut status = libc::pthread_attr_init(&mut attributes);
            if status == 0 {
                libc::pthread_attr_setstacksize(&mut attributes, STACK_BYTES);
                status = libc::pthread_create(&mut id, &attributes, run, work.cast());
                libc::pthread_attr_destroy(&mut attributes);
            }
            if status != 0 {
                drop(Box::from_raw(work));
                return Err(io::Error::from_raw_os_error(status));
            }
            Ok(Self(id))
        }
    }

    pub fn join(self) {
        // SAFETY: the thread was started, and this is the only join.
        unsafe { libc::pthread_join(self.0, std::ptr::null_mut()) };
    }
}

#[cfg(not(unix))]
pub(super) struct Thread(std::thread::JoinHandle<()>);

#[cfg(not(unix))]
impl Thread {
    pub fn start(work: Work) -> io::Result<Self> {
        std::thread::Builder::new().name("throng".into()).stack_size(STACK_BYTES).spawn(work).map(Self)
    }

    pub fn join(self) {
        _ = self.0.join();
    }
}
