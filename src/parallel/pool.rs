//! A world's own threads. A general pool allocates as jobs are queued, leaves the calling thread idle, and keeps global
//! state that outlives an unloaded library.
#![allow(unsafe_code)]

use super::lock;
use super::thread::Thread;
use crate::Result;
use crate::error::error;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

type Job<'a> = &'a (dyn Fn() + Sync);
type Panic = Box<dyn Any + Send>;

pub(crate) struct Pool {
    shared: Arc<Shared>,
    helpers: Vec<Thread>,
    in_use: Mutex<()>,
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    wake: Condvar,
    /// Counts postings. Changed only while the board is locked.
    posted: AtomicUsize,
    /// Helpers inside the job. Raised only while the board is locked.
    working: AtomicUsize,
    /// What the job panicked with on a helper.
    panic: Mutex<Option<Panic>>,
}

#[derive(Default)]
struct Board {
    job: Option<Job<'static>>,
    sleepers: usize,
    closed: bool,
}

/// Long enough to bridge the serial work between two stages of a tick, and far shorter than a frame.
const SPINS: usize = 4000;

impl Pool {
    pub fn new(helpers: usize) -> Result<Self> {
        let mut pool = Self { shared: Arc::default(), helpers: Vec::new(), in_use: Mutex::new(()) };
        for _ in 0..helpers {
            let shared = pool.shared.clone();
            let thread = Thread::start(Box::new(move || shared.help()));
            pool.helpers.push(thread.map_err(|cause| error!(Limit, "cannot start a worker thread: {cause}"))?);
        }
        Ok(pool)
    }

    pub fn helpers(&self) -> usize {
        self.helpers.len()
    }

    /// Runs `job` on this thread and on each helper that is free before it ends. If it panics on any of them, this
    /// panics too, once all have left it.
    pub fn share(&self, job: Job<'_>) {
        let Ok(only_user) = self.in_use.try_lock() else { return job() };
        // SAFETY: `withdraw` takes the job off the board, and waits for every helper that took it. Nothing between here
        // and there can unwind.
        let erased = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        self.shared.post(|board| board.job = Some(erased));
        let own_result = catch_unwind(AssertUnwindSafe(job));
        let helper_panic = self.shared.withdraw();
        // Unwinding through the guard would poison it, and leave all later jobs to one thread.
        drop(only_user);
        if let Some(panic) = own_result.err().or(helper_panic) {
            resume_unwind(panic);
        }
    }
}

impl Shared {
    fn post(&self, change: impl FnOnce(&mut Board)) {
        let mut board = lock(&self.board);
        change(&mut board);
        self.posted.fetch_add(1, Ordering::Relaxed);
        if board.sleepers > 0 {
            self.wake.notify_all();
        }
    }

    /// Takes the job off the board and waits until no helper is inside it. Returns what a helper panicked with.
    fn withdraw(&self) -> Option<Panic> {
        lock(&self.board).job = None;
        let mut spins = 0;
        while self.working.load(Ordering::Acquire) != 0 {
            spins += 1;
            if spins < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        lock(&self.panic).take()
    }

    fn help(&self) {
        let mut seen = 0;
        loop {
            let idle = || self.posted.load(Ordering::Relaxed) == seen;
            (0..SPINS).take_while(|_| idle()).for_each(|_| std::hint::spin_loop());
            let mut board = lock(&self.board);
            board.sleepers += 1;
            board = self.wake.wait_while(board, |_| idle()).unwrap_or_else(PoisonError::into_inner);
            board.sleepers -= 1;
            seen = self.posted.load(Ordering::Relaxed);
            if board.closed {
                return;
            }
            if let Some(job) = board.job {
                self.working.fetch_add(1, Ordering::Relaxed);
                drop(board);
                if let Err(panic) = catch_unwind(AssertUnwindSafe(job)) {
                    *lock(&self.panic) = Some(panic);
                }
                self.working.fetch_sub(1, Ordering::Release);
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.post(|board| board.closed = true);
        self.helpers.drain(..).for_each(Thread::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicBool;
    use std::time::{Duration, Instant};

    /// Shares a job that runs `on_helper` on the pool's helper, and `on_caller` here once the helper has begun.
    fn share_between(pool: &Pool, on_caller: impl Fn() + Sync, on_helper: impl Fn() + Sync) -> std::thread::Result<()> {
        let caller = std::thread::current().id();
        let helper_began = AtomicBool::new(false);
        let job = || {
            if std::thread::current().id() != caller {
                helper_began.store(true, Ordering::SeqCst);
                return on_helper();
            }
            let started = Instant::now();
            while !helper_began.load(Ordering::SeqCst) {
                assert!(started.elapsed() < Duration::from_secs(30), "no helper took the job");
                std::thread::yield_now();
            }
            on_caller();
        };
        catch_unwind(AssertUnwindSafe(|| pool.share(&job)))
    }

    #[test]
    fn a_job_that_panics_on_its_caller_does_not_unwind_while_a_helper_is_inside_it() {
        let pool = Pool::new(1).unwrap();
        let helper_left = AtomicBool::new(false);
        let linger = || {
            std::thread::sleep(Duration::from_millis(100));
            helper_left.store(true, Ordering::SeqCst);
        };
        let result = share_between(&pool, || resume_unwind(Box::new("caller")), linger);
        assert!(helper_left.load(Ordering::SeqCst));
        assert_eq!(result.unwrap_err().downcast_ref(), Some(&"caller"));
        assert!(share_between(&pool, || {}, || {}).is_ok(), "the helper takes the next job");
    }

    #[test]
    fn a_panic_on_a_helper_reaches_the_caller_and_the_helper_works_on() {
        let pool = Pool::new(1).unwrap();
        let result = share_between(&pool, || {}, || resume_unwind(Box::new("helper")));
        assert_eq!(result.unwrap_err().downcast_ref(), Some(&"helper"));
        assert!(share_between(&pool, || {}, || {}).is_ok(), "the helper takes the next job");
    }
}
