//! The agents of one chunk whose turn it is, listed so that their rows can be fetched before they are needed.
//!
//! A row that is read only now and then is seldom in the cache, and waiting for it would take longer than the work on it.

use super::{BLOCK, CHUNK, Wait, wait};
use crate::lanes;

/// So many agents ahead, rows are asked for.
pub(crate) const AHEAD: usize = 8;

pub(crate) struct Turns {
    /// Counted from the start of the chunk, in order.
    ats: [u16; CHUNK],
    count: usize,
}

impl Turns {
    /// `lanes_of` gives a bit for each agent of the block that starts so far into a chunk of `length` slots.
    #[inline(always)]
    pub fn new(length: usize, mut lanes_of: impl FnMut(std::ops::Range<usize>) -> u64) -> Self {
        let mut turns = Self { ats: [0; CHUNK], count: 0 };
        for start in (0..length).step_by(BLOCK) {
            for lane in lanes::each(lanes_of(start..length.min(start + BLOCK))) {
                turns.ats[turns.count % CHUNK] = (start + lane) as u16;
                turns.count += 1;
            }
        }
        turns
    }

    /// Lets a turn pass for a chunk's waits, and lists those that end.
    #[inline(always)]
    pub fn count_down(waits: &mut [Wait]) -> Self {
        Self::new(waits.len(), |block| wait::count_down(&mut waits[block]))
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u16] {
        &self.ats[..self.count]
    }

    /// Calls `work` for each in order, and `fetch` for each some time before that. Both get `shared`.
    #[inline(always)]
    pub fn for_each<T>(&self, shared: &mut T, fetch: impl Fn(&T, usize), mut work: impl FnMut(&mut T, usize)) {
        let ats = self.as_slice();
        ats.iter().take(AHEAD).for_each(|&at| fetch(shared, at.into()));
        for (number, &at) in ats.iter().enumerate() {
            if let Some(&later) = ats.get(number + AHEAD) {
                fetch(shared, later.into());
            }
            work(shared, at.into());
        }
    }
}

/// Asks for one row of each of some columns.
macro_rules! fetch {
    ($at:expr; $($column:expr),+ $(,)?) => {{
        $($crate::simd::prefetch($column.as_ptr().wrapping_add($at));)+
    }};
}

pub(crate) use fetch;
