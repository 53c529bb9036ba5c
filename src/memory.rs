//! Refuses work that there is no memory for, before any of it is done. Rust aborts when an allocation fails.

use crate::Result;
use crate::error::ensure;
use std::fmt::Display;

/// Fewer bytes than this are not asked about. A host that cannot spare them cannot go on either.
const SMALL: usize = 4 << 20;

/// Whether the allocator would give `bytes` more just now. They are asked for and given back untouched.
pub(crate) fn allocator_has(bytes: usize) -> bool {
    if bytes < SMALL {
        return true;
    }
    let mut trial = Vec::<u8>::new();
    let given = trial.try_reserve_exact(bytes).is_ok();
    // An allocation that is never used may be optimised away, and then always succeeds.
    std::hint::black_box(&trial);
    given
}

pub(crate) fn check_allocator(what: impl Display, bytes: usize) -> Result<()> {
    ensure!(allocator_has(bytes), Limit, "{what} needs {} of memory, and the system has not that much", Size(bytes));
    Ok(())
}

pub(crate) fn check_limit(what: impl Display, bytes: usize, limit: usize) -> Result<()> {
    ensure!(
        bytes <= limit,
        Limit,
        "{what} would take the world to {}, and its memory limit is {}",
        Size(bytes),
        Size(limit)
    );
    Ok(())
}

/// Bytes, as a message gives them.
struct Size(usize);

impl Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            bytes @ ..1_000_000 => write!(f, "{bytes} bytes"),
            bytes => write!(f, "{:.1} MB", bytes as f64 / 1e6),
        }
    }
}
