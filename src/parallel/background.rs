//! One piece of work that goes on beside the host's frames.

use super::thread::Thread;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

enum Progress<T> {
    Waiting(Box<dyn FnOnce() -> T + Send>),
    Done(std::thread::Result<T>),
    Taken,
}

impl<T> Progress<T> {
    /// Does the work, unless that has been done.
    fn finish(&mut self) -> Option<std::thread::Result<T>> {
        match std::mem::replace(self, Self::Taken) {
            Self::Waiting(work) => Some(catch_unwind(AssertUnwindSafe(work))),
            Self::Done(result) => Some(result),
            Self::Taken => None,
        }
    }
}

/// Its thread is joined when it is dropped, so that the library can be unloaded.
pub(crate) struct Background<T> {
    progress: Arc<Mutex<Progress<T>>>,
    thread: Option<Thread>,
}

impl<T: Send + 'static> Background<T> {
    /// If no thread can be started, the work waits for [`Background::finish`].
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let progress = Arc::new(Mutex::new(Progress::Waiting(Box::new(work))));
        let shared = progress.clone();
        let thread = Thread::start(Box::new(move || {
            let mut progress = shared.lock();
            if let Some(result) = progress.finish() {
                *progress = Progress::Done(result);
            }
        }));
        Self { progress, thread: thread.ok() }
    }

    /// Waits for the result. A panic of the work goes on here.
    pub fn finish(mut self) -> T {
        // Waiting on the lock instead would leave this thread a thread-local destructor.
        self.join();
        let result = self.progress.lock().finish().expect("only this call takes the result");
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl<T> Background<T> {
    fn join(&mut self) {
        if let Some(thread) = self.thread.take() {
            thread.join();
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.join();
    }
}
