//! What a step did to each entry, from which drawing replays any part of that step.

use super::advance::walk;
use super::graph::{Machine, State};
use super::stack::{Base, DEPTH, Entry, Fade, Stack, Upper};
use crate::lanes::{GROUP, gather};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trace {
    pub(super) state: u16,
    flags: u8,
    /// For a bottom entry, how many lay on it.
    pub uppers: u8,
    /// The normalised time at which the step began, and how far it went.
    time: f32,
    distance: f32,
    /// The state's blend coordinates before the step, and during it.
    from: [f32; 2],
    to: [f32; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct UpperTrace {
    pub(super) trace: Trace,
    pub(super) fade: Fade,
}

impl Trace {
    #[inline(always)]
    pub(crate) fn state(&self) -> usize {
        self.state.into()
    }

    /// Of an entry that has not moved yet, and whose blend stays as it is.
    #[inline(always)]
    pub(super) fn steady(entry: &Entry, distance: f32, blend_values: [f32; 2]) -> Self {
        Self {
            state: entry.state,
            flags: 0,
            uppers: 0,
            time: entry.time,
            distance,
            from: blend_values,
            to: blend_values,
        }
    }

    /// `entry` has been refreshed, and has not moved yet.
    #[inline(always)]
    pub(super) fn new(state: &State, from: [f32; 2], entry: &Entry, distance: f32) -> Self {
        let to = state.blend_values(entry);
        Self { state: entry.state, flags: entry.flags, uppers: 0, time: entry.time, distance, from, to }
    }
}

/// Eight traces, with only the first coordinate of their blends.
#[derive(Clone, Copy)]
pub(super) struct Traces<S: Simd> {
    /// The state in the low half. The high half is 0 for an entry that is alone and goes forward.
    pub words: u32x8<S>,
    pub time: f32x8<S>,
    pub distance: f32x8<S>,
    pub from: f32x8<S>,
    pub to: f32x8<S>,
}

impl<S: Simd> Traces<S> {
    #[inline(always)]
    pub fn gather(simd: S, traces: [&Trace; GROUP]) -> Self {
        let ([words, time, distance, from], [_, _, to, _]) = (gather(simd, traces, 0), gather(simd, traces, 3));
        Self { words: words.to_bits() & !(u32::from(Entry::FRESH) << 16), time, distance, from, to }
    }
}

impl Machine {
    /// A step of no length that ends at `base`.
    pub(crate) fn still_trace(&self, layer: usize, base: &Base) -> Trace {
        let state = &self.layers[layer].states[usize::from(base.bottom.state)];
        Trace { uppers: base.uppers, ..Trace::new(state, state.blend_values(&base.bottom), &base.bottom, 0.0) }
    }

    /// As much of an entry as a pose needs, a share `alpha` of the way through its step.
    #[inline(always)]
    pub(super) fn replay_entry(&self, layer: usize, trace: &Trace, alpha: f32) -> Entry {
        let state = &self.layers[layer].states[usize::from(trace.state)];
        let mut entry = Entry { state: trace.state, flags: trace.flags, time: trace.time, ..Entry::zeroed() };
        walk(&mut entry, state.mode, trace.distance * alpha, |_| {});
        state
            .set_blend_values(&mut entry, [0, 1].map(|axis| trace.from[axis] * (1.0 - alpha) + trace.to[axis] * alpha));
        entry
    }

    /// As much of a stack as a pose needs, a share `alpha` of the way through a step of `seconds`.
    pub(crate) fn replay(
        &self,
        layer: usize,
        weight: f32,
        (bottom, uppers): (&Trace, &[UpperTrace]),
        seconds: f32,
        alpha: f32,
    ) -> Stack {
        let entry = |trace: &Trace| self.replay_entry(layer, trace, alpha);
        let mut room = [Upper::zeroed(); DEPTH - 1];
        for (upper, traced) in room.iter_mut().zip(uppers) {
            *upper = Upper { entry: entry(&traced.trace), fade: traced.fade };
        }
        let mut stack = Stack::new(Base { uppers: bottom.uppers, ..Base::alone(entry(bottom), weight) }, &room);
        stack.advance_fades(seconds * alpha);
        stack
    }
}
