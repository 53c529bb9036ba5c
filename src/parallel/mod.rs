//! Spreads work over threads. Workers pull items from one shared iterator, and each item owns all that it writes, so no
//! result depends on who ran what.

mod background;
mod pool;
mod share;
mod thread;

pub(crate) use background::Background;
pub(crate) use share::{Scattered, Spares};

use crate::error::ensure;
use crate::{Result, float_env, limits};
use itertools::Either;
use pool::Pool;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A host's job system, lent to a world in place of its own threads.
pub trait ParallelFor: Send + Sync {
    /// Calls `job` once with each index below `count`, on any threads, and returns when all calls have returned.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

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
            Self::Pool(pool) => pool.helpers() + 1,
            Self::Host(_, threads) => *threads,
        }
    }

    pub fn for_each<I: Iterator + Send>(&self, items: I, work: impl Fn(I::Item) + Sync) {
        self.share_out(items, &work);
    }

    /// Also runs a job that cannot be split. That goes first, so that the others have the items to do meanwhile.
    pub fn for_each_beside<I: Iterator + Send>(
        &self,
        job: Option<impl FnOnce() + Send>,
        items: I,
        work: impl Fn(I::Item) + Sync,
    ) {
        let all = job.into_iter().map(Either::Left).chain(items.map(Either::Right));
        self.for_each(all, |next| next.either(|job| job(), &work));
    }

    /// `work` is dynamic so that it is compiled once, and not for each place here that calls it. It may be a large kernel.
    fn share_out<I: Iterator + Send>(&self, items: I, work: &(dyn Fn(I::Item) + Sync)) {
        if matches!(self, Self::Serial) || items.size_hint().1.is_some_and(|count| count <= 1) {
            return items.for_each(work);
        }
        let items = Mutex::new(items);
        let panic = Mutex::new(None);
        let next = || lock(&items).next();
        let drain = || {
            let all = || float_env::standard(|| std::iter::from_fn(next).for_each(work));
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
