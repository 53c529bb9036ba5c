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
        self.reader()(slot)
    }

    /// `has`, for many slots.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(usize) -> bool {
        let words = &self.0[..];
        move |slot| words.get(slot / 64).is_none_or(|word| word.load(Relaxed) >> (slot % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn add(&self, slot: usize) {
        if !self.has(slot) {
            self.0[slot / 64].fetch_or(1 << (slot % 64), Relaxed);
        }
    }

    /// `add`, without the cost of an atomic operation.
    #[inline(always)]
    pub fn add_mut(&mut self, slot: usize) {
        if let Some(word) = self.0.get_mut(slot / 64) {
            *word.get_mut() |= 1 << (slot % 64);
        }
    }

    /// Adds a slot for which there is room, or takes it out.
    #[inline]
    pub fn set(&mut self, slot: usize, is_in: bool) {
        let word = self.0[slot / 64].get_mut();
        *word = *word & !(1 << (slot % 64)) | u64::from(is_in) << (slot % 64);
    }

    /// Makes room for so many slots.
    pub fn cover(&mut self, slots: usize) {
        self.0.resize_with(slots.div_ceil(64), || u64::MAX.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| word.load(Relaxed) == 0)
    }

    pub fn add_all(&mut self) {
        self.0.iter_mut().for_each(|word| *word.get_mut() = u64::MAX);
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.0)
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|word| *word.get_mut() = 0);
    }

    /// Adds those of the 64 slots from `first` whose bits are set.
    #[inline(always)]
    pub fn add_word(&self, first: usize, bits: u64) {
        if bits != 0 {
            self.0[first / 64].fetch_or(bits, Relaxed);
        }
    }

    /// Replaces the bits of the 64 slots from `first`. No other thread may be changing those.
    #[inline(always)]
    pub fn set_word(&self, first: usize, bits: u64) {
        self.0[first / 64].store(bits, Relaxed);
    }

    /// The bits of the 64 slots from `first`, which is a multiple of 64, that are before `end`.
    #[inline(always)]
    pub fn word(&self, first: usize, end: usize) -> u64 {
        self.0[first / 64].load(Relaxed) & u64::MAX >> 64usize.saturating_sub(end - first)
    }

    /// The bits of any 64 slots from a multiple of 64.
    #[inline(always)]
    pub fn whole_word(&self, first: usize) -> u64 {
        self.0.get(first / 64).map_or(u64::MAX, |word| word.load(Relaxed))
    }

    /// `word`, which it clears.
    #[inline(always)]
    pub fn take_word(&self, first: usize, end: usize) -> u64 {
        let word = self.word(first, end);
        self.set_word(first, 0);
        word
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
}

#[derive(Default)]
pub(crate) struct Activity {
    /// Those who have been woken since their trees last ran.
    pub surprised: Slots,
    /// Those whom their tasks must look at in the next tick, and in this one.
    pub unsettled: Slots,
    pub task_news: Slots,
    /// Those who may have a timer of an attack that runs, and those who may have lost or gained cause to attack.
    pub fighting: Slots,
    pub distracted: Slots,
    /// Those for whom something may have changed that their machines read.
    pub animated: Slots,
    /// Those whose speeds may have changed, and those whose stacks or parameters may have been written to.
    pub paced: Slots,
    pub replayed: Slots,
    /// Those who may have a lock mark.
    pub relocked: Slots,
    /// Those who may have come, gone or been moved since the ground last took in its buildings.
    pub unmapped: Slots,
    /// By chunk, and not by slot: all but those that [sleep](super::sleep).
    awake: Slots,
    /// Whether anyone may have ceased to stand since targeting last ran.
    pub has_fallen: bool,
}

impl Activity {
    /// One who moves at more than this many times its full speed is woken, so that forecasts can count on less.
    pub const FLUNG: f32 = 1.5;

    fn sets(&mut self) -> [&mut Slots; 4] {
        [&mut self.surprised, &mut self.unsettled, &mut self.distracted, &mut self.animated]
    }

    pub(super) fn begin_tick(&mut self, slots: usize) {
        self.has_fallen |= self.surprised.0.len() < slots.div_ceil(64);
        self.sets().into_iter().for_each(|set| set.cover(slots));
        self.fighting.cover(slots);
        self.paced.cover(slots);
        self.replayed.cover(slots);
        self.awake.cover(slots.div_ceil(CHUNK));
    }

    pub(super) fn hand_news_to_tasks(&mut self) {
        self.task_news.0.clear();
        self.task_news.0.resize_with(self.unsettled.0.len(), AtomicU64::default);
        std::mem::swap(&mut self.task_news, &mut self.unsettled);
    }

    #[inline(always)]
    pub fn wake(&self, slot: usize) {
        [&self.surprised, &self.unsettled, &self.distracted, &self.animated].into_iter().for_each(|set| set.add(slot));
        self.wake_chunk_of(slot);
    }

    /// For any change that gives a stage work to do for an agent.
    #[inline(always)]
    pub fn wake_chunk_of(&self, slot: usize) {
        self.awake.add(slot / CHUNK);
    }

    /// Whether the chunk of a slot is.
    #[inline(always)]
    pub fn is_awake(&self, slot: usize) -> bool {
        self.awake.has(slot / CHUNK)
    }

    /// The slots of each chunk that is, of so many.
    pub fn awake_chunks(&self, slots: usize) -> impl Iterator<Item = Range<usize>> {
        (0..slots)
            .step_by(CHUNK)
            .filter(|&first| self.is_awake(first))
            .map(move |first| first..slots.min(first + CHUNK))
    }

    /// A chunk with an agent whom a stage has yet to see to stays awake.
    pub(super) fn let_sleep_unless_stirred(&self, chunk: usize) {
        let Self { surprised, fighting, distracted, animated, paced, replayed, relocked, .. } = self;
        let has_none = |set: &Slots| set.runs(chunk * CHUNK..(chunk + 1) * CHUNK).next().is_none();
        if [surprised, fighting, distracted, animated, paced, replayed, relocked].into_iter().all(has_none) {
            self.awake.0[chunk / 64].fetch_and(!(1 << (chunk % 64)), Relaxed);
        }
    }

    /// `wake`, without the cost of atomic operations.
    #[inline(always)]
    pub(super) fn wake_mut(&mut self, slot: usize) {
        self.sets().into_iter().for_each(|set| set.add_mut(slot));
        self.awake.add_mut(slot / CHUNK);
    }

    pub(super) fn wake_all(&mut self) {
        self.has_fallen = true;
        self.sets().into_iter().for_each(Slots::add_all);
        self.awake.add_all();
    }

    pub fn bytes(&self) -> usize {
        10 * self.surprised.bytes()
    }
}
