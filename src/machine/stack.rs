//! One layer's playback: up to four entries, each fading in over all that is below it.
//!
//! It is plain data in two parts. Most of a crowd plays one entry, so a world keeps only the [`Base`] in a column.

use super::def::Overflow;
use crate::Result;
use crate::column::record;
use crate::error::ensure;
use bytemuck::{Pod, Zeroable};

pub(super) const DEPTH: usize = 4;

/// The first 16 bytes are also the entry's latent instance data, in which a state's three floats get offsets 4 to 12.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub(super) snapshot_taken: u8,
    pub(super) flags: u8,
    pub state: u16,
    pub(super) values: [f32; 3],
    /// Normalised.
    pub time: f32,
}

impl Entry {
    /// It has not advanced yet, so an event exactly at its time is still due.
    pub(super) const FRESH: u8 = 1;
    /// It is on the return leg of a ping-pong.
    pub(super) const RETURNING: u8 = 2;

    /// Which of its values lies at an offset of its latent data.
    pub(super) fn place(offset: usize) -> usize {
        offset / 4 - 1
    }

    #[inline(always)]
    pub(super) fn data(&self) -> &[u8] {
        &bytemuck::bytes_of(self)[..16]
    }

    #[inline(always)]
    pub(super) fn data_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::bytes_of_mut(self)[..16]
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fade {
    /// From 0 to 1.
    pub amount: f32,
    /// What it gains in a second.
    pub rate: f32,
}

impl Fade {
    #[inline(always)]
    pub fn after(self, seconds: f32) -> f32 {
        let amount = self.amount + self.rate * seconds;
        // Six steps of a thirtieth end a fade of 0.2 s, although they sum to slightly less.
        if amount > 1.0 - 1e-5 { 1.0 } else { amount }
    }
}

/// An entry above the bottom one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Upper {
    pub entry: Entry,
    pub(super) fade: Fade,
}

/// What every stack has.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Base {
    /// How many entries lie on the bottom one.
    pub uppers: u8,
    /// Whose transitions may interrupt the top fade: an `Interrupt`, or `PLAYED`.
    pub(super) interrupt: u8,
    /// The state that the top fade left.
    pub(super) source: u16,
    /// The layer's weight.
    pub weight: f32,
    pub(super) bottom: Entry,
}

record!(Entry { snapshot_taken, flags, state, values, time });
record!(Fade { amount, rate });
record!(Upper { entry, fade });
record!(Base { uppers, interrupt, source, weight, bottom });

impl Base {
    /// The top fade was started by `play`, and nothing in the graph interrupts it.
    pub(super) const PLAYED: u8 = 4;

    /// The number of the float at which its entry's values start. The time follows them.
    pub(super) const VALUES: usize = std::mem::offset_of!(Self, bottom.values) / 4;

    #[inline(always)]
    pub(super) fn alone(bottom: Entry, weight: f32) -> Self {
        Self { uppers: 0, interrupt: 0, source: 0, weight, bottom }
    }

    /// Returns the uppers that are left, which is none once the top has faded in.
    #[inline(always)]
    pub(super) fn advance_fades<'a>(&mut self, uppers: &'a mut [Upper], seconds: f32) -> &'a mut [Upper] {
        uppers.iter_mut().for_each(|upper| upper.fade.amount = upper.fade.after(seconds));
        match uppers.last() {
            Some(top) if top.fade.amount == 1.0 => {
                *self = Self::alone(top.entry, self.weight);
                &mut []
            }
            _ => uppers,
        }
    }
}

/// From the top, each entry takes its fade's share of what is left. The bottom takes the rest.
#[inline(always)]
pub(super) fn weights(fades: impl DoubleEndedIterator<Item = f32> + ExactSizeIterator) -> [f32; DEPTH] {
    let (mut weights, mut left) = ([0.0; DEPTH], 1.0);
    for (upper, fade) in fades.enumerate().rev() {
        weights[upper + 1] = left * fade;
        left -= weights[upper + 1];
    }
    weights[0] = left;
    weights
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stack {
    pub base: Base,
    /// Lowest first. Only the first `base.uppers` mean anything.
    room: [Upper; DEPTH - 1],
}

const _: () = assert!(size_of::<Stack>() < 128);

impl Stack {
    #[inline(always)]
    pub fn new(base: Base, uppers: &[Upper]) -> Self {
        let mut stack = Self { base, ..Self::zeroed() };
        for (place, upper) in stack.room.iter_mut().zip(uppers) {
            *place = *upper;
        }
        stack
    }

    #[inline(always)]
    pub fn uppers(&self) -> &[Upper] {
        &self.room[..self.base.uppers.into()]
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> (&mut Base, &mut [Upper]) {
        let uppers = &mut self.room[..self.base.uppers.into()];
        (&mut self.base, uppers)
    }

    /// Each entry with its fade, bottom first.
    #[inline(always)]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&Entry, f32)> + DoubleEndedIterator {
        (0..self.uppers().len() + 1).map(|at| match at.checked_sub(1) {
            Some(upper) => (&self.room[upper].entry, self.room[upper].fade.amount),
            None => (&self.base.bottom, 1.0),
        })
    }

    #[inline(always)]
    pub fn top(&self) -> &Entry {
        self.uppers().last().map_or(&self.base.bottom, |upper| &upper.entry)
    }

    #[inline]
    pub fn weights(&self) -> [f32; DEPTH] {
        weights(self.uppers().iter().map(|upper| upper.fade.amount))
    }

    pub(super) fn advance_fades(&mut self, seconds: f32) {
        let (base, uppers) = self.parts();
        base.advance_fades(uppers, seconds);
    }

    fn remove(&mut self, index: usize) {
        if index == 0 {
            self.base.bottom = self.room[0].entry;
        }
        self.room.copy_within(index.max(1).., index.max(1) - 1);
        self.base.uppers -= 1;
    }

    pub(super) fn push(&mut self, entry: Entry, crossfade: f32, interrupt: u8, overflow: Overflow) {
        if crossfade < 1e-6 {
            self.base = Base::alone(entry, self.base.weight);
            return;
        }
        (self.base.source, self.base.interrupt) = (self.top().state, interrupt);
        if self.uppers().len() == DEPTH - 1 {
            self.make_room(overflow);
        }
        self.room[usize::from(self.base.uppers)] = Upper { entry, fade: Fade { amount: 0.0, rate: 1.0 / crossfade } };
        self.base.uppers += 1;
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
            if index > 0 && so_far > 0.0 {
                self.room[index - 1].fade.amount = weights[index] / so_far;
            }
        }
        self.remove(lightest);
    }

    /// Checks a stack that came from outside against a layer of `states` states.
    pub fn validate(&self, states: usize) -> Result<()> {
        let unit = |x: f32| (0.0..=1.0).contains(&x);
        let sound = |(entry, fade): (&Entry, f32)| {
            usize::from(entry.state) < states
                && unit(entry.time)
                && unit(fade)
                && entry.values.iter().all(|value| value.is_finite())
        };
        let Base { uppers, source, weight, .. } = self.base;
        ensure!(
            usize::from(uppers) < DEPTH
                && usize::from(source) < states
                && unit(weight)
                && self.entries().all(sound)
                && self.uppers().iter().all(|upper| (0.0..=1e7).contains(&upper.fade.rate)),
            Format,
            "an animation stack holds values that its machine cannot have"
        );
        Ok(())
    }
}
