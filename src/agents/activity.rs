//! Which agents a tick must work on. It is a cache: an agent that is passed over would not have changed.
//!
//! An agent that is changed from outside its own routine is woken. [`Crowd`](super::Crowd) sees to that.

use crate::column::CHUNK;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A bit for each slot. Slots past the end count as set.
#[derive(Default)]
pub(crate) struct Slots(Vec<AtomicU64>);

impl Slots {
    #[inline(always)]
    pub fn has(&self, slot: usize) -> bool {
        self.0.get(slot / 64).is_none_or(|word| word.load(Relaxed) >> (slot % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn add(&self, slot: usize) {
        if !self.has(slot) {
            self.0[slot / 64].fetch_or(1 << (slot % 64), Relaxed);
        }
    }

    #[inline(always)]
    pub fn remove(&self, slot: usize) {
        self.0[slot / 64].fetch_and(!(1 << (slot % 64)), Relaxed);
    }

    /// The bits of the 64 slots from `first`, which is a multiple of 64, that are before `end`.
    #[inline(always)]
    pub fn word(&self, first: usize, end: usize) -> u64 {
        self.0[first / 64].load(Relaxed) & u64::MAX >> 64usize.saturating_sub(end - first)
    }

    /// The runs of set slots among `slots`, in order. The range starts at a multiple of 64.
    #[inline(always)]
    pub fn runs(&self, slots: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (mut next, mut bits) = (slots.start, 0);
        std::iter::from_fn(move || {
            while bits == 0 {
                if next >= slots.end {
                    return None;
                }
                (bits, next) = (self.word(next, slots.end), next + 64);
            }
            let start = bits.trailing_zeros() as usize;
            let length = (bits >> start).trailing_ones() as usize;
            bits &= bits.wrapping_add(1 << start);
            Some(next - 64 + start..next - 64 + start + length)
        })
    }

    #[inline(always)]
    pub fn among(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        self.runs(slots).flatten()
    }

    /// How many of the first `slots` are set.
    pub fn count(&self, slots: usize) -> usize {
        (0..slots).step_by(64).map(|first| self.word(first, slots).count_ones() as usize).sum()
    }
}

/// Agents come to rest only once in this many ticks, when the ground under them is checked too.
pub(crate) const REST_TICKS: u32 = 8;

#[derive(Default)]
pub(crate) struct Activity {
    /// Those whose tree may do something new.
    pub thinking: Slots,
    /// Those who have been woken since their trees last ran.
    pub surprised: Slots,
    /// Those who are not at rest. One at rest stands still, touches nobody, and has no order, target or timer.
    pub awake: Slots,
    /// Those who have been woken since agents last came to rest.
    recent: Slots,
}

impl Activity {
    fn sets(&mut self) -> [&mut Vec<AtomicU64>; 4] {
        [&mut self.thinking.0, &mut self.surprised.0, &mut self.awake.0, &mut self.recent.0]
    }

    pub(super) fn begin_tick(&mut self, tick: u32, slots: usize) {
        if tick % REST_TICKS == 1 {
            self.recent.0.iter_mut().for_each(|word| *word.get_mut() = 0);
        }
        self.sets().into_iter().for_each(|set| set.resize_with(slots.div_ceil(64), || u64::MAX.into()));
    }

    #[inline(always)]
    pub(crate) fn wake(&self, slot: usize) {
        [&self.thinking, &self.surprised, &self.awake, &self.recent].into_iter().for_each(|set| set.add(slot));
    }

    pub(super) fn wake_all(&mut self) {
        for word in self.sets().into_iter().flatten() {
            *word.get_mut() = u64::MAX;
        }
    }

    /// The runs of those who are awake among the `count` slots of a chunk, counted from its start.
    #[inline(always)]
    pub fn awake_runs(&self, chunk: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
        let first = chunk * CHUNK;
        self.awake.runs(first..first + count).map(move |run| run.start - first..run.end - first)
    }

    /// Whether nothing has woken an agent for long enough that all its stages have settled.
    #[inline(always)]
    pub fn may_rest(&self, tick: u32, slot: usize) -> bool {
        tick.is_multiple_of(REST_TICKS) && !self.recent.has(slot) && !self.thinking.has(slot)
    }

    pub fn bytes(&self) -> usize {
        4 * crate::storage::bytes(&self.awake.0)
    }
}
