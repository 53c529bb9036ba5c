//! One layer's playback: up to four entries, each fading in over all that is below it. It is plain data, so that a
//! world keeps its agents' stacks in a column.

use super::def::Overflow;
use crate::Result;
use crate::error::ensure;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub(super) const DEPTH: usize = 4;

/// The first 16 bytes are also the entry's latent instance data, in which a state's three floats get offsets 4 to 12.
#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Entry {
    pub(super) snapshot_taken: u8,
    pub(super) flags: u8,
    pub state: u16,
    pub(super) values: [f32; 3],
    /// Normalised.
    pub time: f32,
    pub fade: f32,
    /// Fade gained in a second.
    pub(super) fade_rate: f32,
}

impl Entry {
    /// It has not advanced yet, so an event exactly at its time is still due.
    pub(super) const FRESH: u8 = 1;
    /// It is on the return leg of a ping-pong.
    pub(super) const RETURNING: u8 = 2;

    #[inline(always)]
    pub(super) fn data(&self) -> &[u8] {
        &bytemuck::bytes_of(self)[..16]
    }

    #[inline(always)]
    pub(super) fn data_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::bytes_of_mut(self)[..16]
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Stack {
    pub(super) len: u8,
    /// Whose transitions may interrupt the top fade: an `Interrupt`, or `PLAYED`.
    pub(super) interrupt: u8,
    /// The state that the top fade left.
    pub(super) source: u16,
    /// The layer's weight.
    pub weight: f32,
    /// Bottom first. Those past `len` are zero, so that equal stacks have equal bytes.
    pub(super) slots: [Entry; DEPTH],
}

const _: () = assert!(size_of::<Stack>() < 128);

impl Stack {
    /// The top fade was started by `play`, and nothing in the graph interrupts it.
    pub(super) const PLAYED: u8 = 4;

    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        &self.slots[..self.len.into()]
    }

    #[inline(always)]
    pub(super) fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.slots[..self.len.into()]
    }

    #[inline(always)]
    pub fn top(&self) -> &Entry {
        &self.slots[usize::from(self.len - 1)]
    }

    /// From the top, each entry takes its fade's share of what is left. The bottom takes the rest.
    #[inline]
    pub fn weights(&self) -> [f32; DEPTH] {
        let (mut weights, mut left) = ([0.0; DEPTH], 1.0);
        for index in (1..self.len.into()).rev() {
            weights[index] = left * self.slots[index].fade;
            left -= weights[index];
        }
        weights[0] = left;
        weights
    }

    fn remove(&mut self, index: usize) {
        self.slots.copy_within(index + 1.., index);
        self.slots[DEPTH - 1] = Entry::zeroed();
        self.len -= 1;
    }

    fn keep_top_only(&mut self) {
        let top = Entry { fade: 1.0, fade_rate: 0.0, ..*self.top() };
        *self = Self { len: 1, weight: self.weight, ..Self::zeroed() };
        self.slots[0] = top;
    }

    pub(super) fn push(&mut self, entry: Entry, crossfade: f32, interrupt: u8, overflow: Overflow) {
        self.source = if self.len > 0 { self.top().state } else { 0 };
        self.interrupt = interrupt;
        if usize::from(self.len) == DEPTH {
            self.make_room(overflow);
        }
        self.slots[usize::from(self.len)] = Entry { fade: 0.0, fade_rate: 1.0 / crossfade, ..entry };
        self.len += 1;
        if self.len == 1 || crossfade < 1e-6 {
            self.keep_top_only();
        }
    }

    fn make_room(&mut self, overflow: Overflow) {
        if overflow == Overflow::Oldest {
            return self.remove(0);
        }
        let weights = self.weights();
        let lightest = (1..DEPTH).fold(0, |best, index| if weights[index] < weights[best] { index } else { best });
        let mut so_far = 0.0;
        for index in (0..DEPTH).filter(|&index| index != lightest) {
            so_far += weights[index];
            if so_far > 0.0 {
                self.slots[index].fade = weights[index] / so_far;
            }
        }
        self.remove(lightest);
    }

    #[inline(always)]
    pub(super) fn advance_fades(&mut self, seconds: f32) {
        if self.len == 1 {
            return;
        }
        for entry in &mut self.entries_mut()[1..] {
            let fade = entry.fade + entry.fade_rate * seconds;
            // Six steps of a thirtieth end a fade of 0.2 s, although they sum to slightly less.
            entry.fade = if fade > 1.0 - 1e-5 { 1.0 } else { fade };
        }
        if self.top().fade == 1.0 {
            self.keep_top_only();
        }
    }

    /// Checks a stack that came from outside against a layer of `states` states.
    pub fn validate(&self, states: usize) -> Result<()> {
        let unit = |x: f32| (0.0..=1.0).contains(&x);
        let sound = |entry: &Entry| {
            usize::from(entry.state) < states
                && unit(entry.time)
                && unit(entry.fade)
                && (0.0..=1e7).contains(&entry.fade_rate)
                && entry.values.iter().all(|value| value.is_finite())
        };
        let header = (1..=DEPTH).contains(&self.len.into()) && usize::from(self.source) < states && unit(self.weight);
        ensure!(
            header && self.entries().iter().all(sound),
            Format,
            "an animation stack holds values that its machine cannot have"
        );
        Ok(())
    }
}

/// A stack as it was when a tick began, from which drawing replays any part of that tick.
#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct Trail {
    /// The stack's fields before its entries.
    header: [u8; 8],
    /// Each entry, and its latent values during the tick. Only those in use are written, which is mostly one.
    entries: [Traced; DEPTH],
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
struct Traced {
    entry: Entry,
    values: [f32; 3],
}

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.header[0] == 0
    }

    /// Records `stack`, and the latent values that `refresh` gives each of its entries.
    #[inline(always)]
    pub(super) fn record(&mut self, stack: &mut Stack, mut refresh: impl FnMut(usize, &mut Entry)) {
        self.header.copy_from_slice(&bytemuck::bytes_of(stack)[..8]);
        for (index, (traced, entry)) in self.entries.iter_mut().zip(stack.entries_mut()).enumerate() {
            traced.entry = *entry;
            refresh(index, entry);
            // One at a time, as they were just stored: a wider load would wait for those stores to land.
            (0..3).for_each(|at| traced.values[at] = std::hint::black_box(entry.values[at]));
        }
    }

    /// The one entry at a moment of the tick that led to `now`, if that tick neither faded nor came round a loop.
    #[inline(always)]
    pub fn steady(&self, now: &Stack, alpha: f32) -> Option<Entry> {
        let (from, to) = (&self.entries[0].entry, &now.slots[0]);
        let between = |from: f32, to: f32| from + (to - from) * alpha;
        let same = (self.header[0], now.len, from.state, to.flags) == (1, 1, to.state, 0)
            && (to.time - from.time).abs() < 0.25;
        same.then(|| Entry {
            time: between(from.time, to.time),
            values: std::array::from_fn(|at| between(from.values[at], to.values[at])),
            ..*to
        })
    }

    /// The stack, and its entries' latent values during the tick.
    pub(super) fn recorded(&self) -> (Stack, [[f32; 3]; DEPTH]) {
        let mut stack = Stack::zeroed();
        bytemuck::bytes_of_mut(&mut stack)[..8].copy_from_slice(&self.header);
        stack.entries_mut().iter_mut().zip(&self.entries).for_each(|(entry, traced)| *entry = traced.entry);
        (stack, self.entries.map(|traced| traced.values))
    }
}
