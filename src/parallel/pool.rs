//! A world's own threads. A general pool allocates as jobs are queued, leaves the calling thread idle, and keeps global
//! state that outlives an unloaded library.
#![allow(unsafe_code)]

use super::lock;
use super::thread::Thread;
use crate::Result;
use crate::error::error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

type Job<'a> = &'a (dyn Fn() + Sync);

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

    /// Runs `job`, which must not panic, on this thread and on each helper that is free before it ends.
    pub fn share(&self, job: Job<'_>) {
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
        self.helpers.drain(..).for_each(Thread::join);
    }
}
