//! Spreads work over threads. Workers pull items from one shared iterator, and each item owns all that it writes, so no
//! result depends on who ran what.
//!
//! The pool is our own because a general one allocates as jobs are queued, leaves the calling thread idle, and keeps
//! global state that outlives an unloaded library.
#![allow(unsafe_code)]

use crate::error::{ensure, error};
use crate::{Result, float_env, limits};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// A host's job system, lent to a world in place of its own threads.
pub trait ParallelFor: Send + Sync {
    /// Calls `job` once with each index below `count`, on any threads, and returns when all calls have returned.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

type Job<'a> = &'a (dyn Fn() + Sync);

pub(crate) enum Workers {
    Serial,
    Pool(Pool),
    Host(Arc<dyn ParallelFor>, usize),
}

impl Workers {
    /// `threads` counts the caller's own. 0 means one for each core.
    pub fn new(threads: usize, host: Option<Arc<dyn ParallelFor>>) -> Result<Self> {
        ensure!(threads <= limits::THREADS, Limit, "{threads} threads is more than the limit of {}", limits::THREADS);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(limits::THREADS);
        Ok(match (if threads == 0 { cores() } else { threads }, host) {
            (1, _) => Self::Serial,
            (threads, Some(host)) => Self::Host(host, threads),
            (threads, None) => Self::Pool(Pool::new(threads - 1)?),
        })
    }

    pub fn threads(&self) -> usize {
        match self {
            Self::Serial => 1,
            Self::Pool(pool) => pool.helpers.len() + 1,
            Self::Host(_, threads) => *threads,
        }
    }

    pub fn for_each<I: Iterator + Send>(&self, items: I, work: impl Fn(I::Item) + Sync) {
        if matches!(self, Self::Serial) || items.size_hint().1.is_some_and(|count| count <= 1) {
            return items.for_each(work);
        }
        let items = Mutex::new(items);
        let panic = Mutex::new(None);
        let next = || lock(&items).next();
        let drain = || {
            let all = || float_env::standard(|| std::iter::from_fn(next).for_each(&work));
            if let Err(payload) = catch_unwind(AssertUnwindSafe(all)) {
                *lock(&panic) = Some(payload);
            }
        };
        match self {
            Self::Serial => {}
            Self::Pool(pool) => pool.share(&drain),
            Self::Host(host, threads) => {
                host.run(*threads, &|_| drain());
                // A job system that drops jobs must not be able to change a result.
                drain();
            }
        }
        if let Some(payload) = lock(&panic).take() {
            resume_unwind(payload);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Pool {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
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
    fn new(helpers: usize) -> Result<Self> {
        let mut pool = Self { shared: Arc::default(), helpers: Vec::new(), in_use: Mutex::new(()) };
        for index in 0..helpers {
            let shared = pool.shared.clone();
            let thread = std::thread::Builder::new().name(format!("throng-{index}")).spawn(move || shared.help());
            pool.helpers.push(thread.map_err(|cause| error!(Limit, "cannot start a worker thread: {cause}"))?);
        }
        Ok(pool)
    }

    /// Runs `job`, which must not panic, on this thread and on each helper that is free before it ends.
    fn share(&self, job: Job<'_>) {
        let Ok(_only_user) = self.in_use.try_lock() else { return job() };
        // SAFETY: the job is taken off the board, and every helper that took it has left it, before this returns.
        let erased = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        self.shared.post(|board| board.job = Some(erased));
        job();
        lock(&self.shared.board).job = None;
        let mut spins = 0;
        while self.shared.working.load(Ordering::Acquire) != 0 {
            spins += 1;
            if spins < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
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
                job();
                self.working.fetch_sub(1, Ordering::Release);
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.post(|board| board.closed = true);
        for helper in self.helpers.drain(..) {
            // Jobs catch their own panics, so a helper always ends normally.
            let _ = helper.join();
        }
    }
}
