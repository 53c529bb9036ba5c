//! The steps of a stack in which only time passes: one entry plays on, or one fades in over another.
//!
//! The first such step works out a [`Coast`]. For as long as no parameter changes, each of the next is then an addition
//! and a comparison. Both give the same bits as the general step, or else decline to make it.

use super::advance::LAST_STEP_SLACK;
use super::cruise::{Cruise, Cruised};
use super::def::{Interrupt, Mode};
use super::graph::{Layer, State};
use super::stack::{Base, Entry, Upper};
use super::trace::{Trace, UpperTrace};
use crate::math;
use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;

/// How a stack goes on. All zeros is one that does not.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Coast {
    bottom: Leg,
    /// Only while it fades.
    top: Leg,
}

/// How one entry does.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Leg {
    /// The normalised time that a step adds, and that which it must not reach.
    distance: f32,
    until: f32,
    blend_values: [f32; 2],
}

impl Leg {
    /// For an entry that has just made a step of `distance`, and may go on until some time.
    #[inline(always)]
    fn after(state: &State, cruise: &Cruise, entry: &Entry, distance: f32, until: f32) -> Self {
        let events = cruise.events.iter().copied().filter(|&event| event >= entry.time);
        let until = events.fold(until, math::min);
        let blend_values = state.blend_values(entry);
        if entry.time == 1.0 && cruise.wrap == 0.0 && until == f32::INFINITY {
            return Self { distance: 0.0, until, blend_values };
        }
        let loops_freely = cruise.wrap == 1.0 && cruise.events.is_empty() && until == f32::INFINITY;
        Self { distance, until: if loops_freely { until } else { math::min(until, 1.0) }, blend_values }
    }

    #[inline(always)]
    fn goes_on(&self, entry: &Entry) -> bool {
        entry.time + self.distance < self.until
    }

    #[inline(always)]
    fn step(&self, entry: &mut Entry) -> Trace {
        let trace = Trace::steady(entry, self.distance, self.blend_values);
        let time = entry.time + self.distance;
        // Only one that loops gets to its end.
        entry.time = if (time >= 1.0) & (self.distance > 0.0) { time - 1.0 } else { time };
        trace
    }
}

impl Coast {
    #[inline(always)]
    pub fn has_begun(&self) -> bool {
        self.bottom.until != 0.0
    }

    /// Steps a stack of one entry, unless more would happen than that time passes.
    #[inline(always)]
    pub fn step(&self, base: &mut Base) -> Option<Trace> {
        self.bottom.goes_on(&base.bottom).then(|| self.bottom.step(&mut base.bottom))
    }

    /// Takes on one lane's step of a stack that has coasted so far, if nothing can end its loop while its parameters stay
    /// as they now are.
    #[inline(always)]
    pub fn change_pace<S: Simd>(
        &mut self,
        layer: &Layer,
        base: &mut Base,
        cruised: &Cruised<S>,
        lane: usize,
    ) -> Option<Trace> {
        let entry = &mut base.bottom;
        let state = &layer.states[usize::from(entry.state)];
        if !state.cruise.as_ref().is_some_and(Cruise::loops_freely) {
            return None;
        }
        let [a, b, c, time] = &cruised.entries;
        let from = state.blend_values(entry);
        entry.values = [a[lane], b[lane], c[lane]];
        let trace = Trace::new(state, from, entry, cruised.distances[lane]);
        entry.time = time[lane];
        let blend_values = state.blend_values(entry);
        self.bottom = Leg { distance: cruised.distances[lane], until: f32::INFINITY, blend_values };
        Some(trace)
    }

    /// [`Coast::step`] for a stack of two, whose fade goes on or ends.
    #[inline(always)]
    pub fn step_fading(&mut self, base: &mut Base, upper: &mut Upper, seconds: f32) -> Option<(Trace, UpperTrace)> {
        let (fade, amount) = (upper.fade, upper.fade.after(seconds));
        // An entry's last step is a little longer, for the sake of its events.
        let lower_goes_on = base.bottom.time + self.bottom.distance + 2.0 * LAST_STEP_SLACK < self.bottom.until;
        if !(lower_goes_on && self.top.goes_on(&upper.entry)) {
            return None;
        }
        upper.fade.amount = amount;
        let mut bottom = self.bottom.step(&mut base.bottom);
        bottom.uppers = 1;
        let top = UpperTrace { trace: self.top.step(&mut upper.entry), fade };
        if amount == 1.0 {
            *base = Base::alone(upper.entry, base.weight);
            *self = Self { bottom: self.top, top: Leg::zeroed() };
        }
        Some((bottom, top))
    }
}

/// A step of the entry that is on top, which is yet to be made.
struct TopStep<'a> {
    state: &'a State,
    cruise: &'a Cruise,
    /// With its values brought up to date.
    entry: Entry,
    distance: f32,
    time: f32,
    until: f32,
}

impl TopStep<'_> {
    #[inline(always)]
    fn make(&self, entry: &mut Entry) -> (Trace, Leg) {
        let trace = Trace::new(self.state, self.state.blend_values(entry), &self.entry, self.distance);
        // A copy of the whole entry would have to wait for the writes to its parts.
        for (value, &new) in entry.values.iter_mut().zip(&self.entry.values).take(self.cruise.values.len()) {
            *value = new;
        }
        entry.snapshot_taken |= u8::from(!self.cruise.values.is_empty());
        entry.flags = 0;
        entry.time = self.time;
        (trace, Leg::after(self.state, self.cruise, entry, self.distance, self.until))
    }
}

impl Layer {
    /// `None` if the entry would pass an event, or a transition might be taken.
    #[inline(always)]
    fn top_step(&self, mut entry: Entry, parameters: &[u32], seconds: f32) -> Option<TopStep<'_>> {
        let state = &self.states[usize::from(entry.state)];
        let cruise = state.cruise.as_ref().filter(|cruise| cruise.stay.allows(parameters))?;
        for (value, &parameter) in entry.values.iter_mut().zip(&cruise.values) {
            *value = f32::from_bits(parameters[parameter as usize]);
        }
        let until = cruise.stay.gate_exits(parameters).map(|exit| math::min(exit, 1.0)).fold(cruise.until, math::min);
        let (distance, time) = cruise.step_one(&entry, until, seconds)?;
        Some(TopStep { state, cruise, entry, distance, time, until })
    }

    /// Steps a stack of one entry, if nothing happens but that time passes. Otherwise it changes nothing.
    #[inline(always)]
    pub(crate) fn begin_coast(&self, base: &mut Base, parameters: &[u32], seconds: f32) -> Option<(Trace, Coast)> {
        let (trace, bottom) = self.top_step(base.bottom, parameters, seconds)?.make(&mut base.bottom);
        Some((trace, Coast { bottom, top: Leg::zeroed() }))
    }

    /// The same for a stack of two, whose fade goes on or ends.
    #[inline(always)]
    pub(crate) fn begin_fading_coast(
        &self,
        base: &mut Base,
        upper: &mut Upper,
        parameters: &[u32],
        seconds: f32,
    ) -> Option<(Trace, UpperTrace, Coast)> {
        let bottom = &mut base.bottom;
        let state = &self.states[usize::from(bottom.state)];
        let lower = state.cruise.as_ref()?;
        let is_frozen = lower.values.is_empty() || (lower.freezes && bottom.snapshot_taken != 0);
        if !is_frozen || base.interrupt & Interrupt::Source as u8 != 0 {
            return None;
        }
        let top_step = self.top_step(upper.entry, parameters, seconds)?;
        let (distance, time) = lower.step_one(bottom, lower.fading_until, seconds)?;
        let (fade, amount) = (upper.fade, upper.fade.after(seconds));
        // An entry's last step is a little longer, for the sake of its events.
        if amount == 1.0 && !lower.events.iter().all(|&event| event < bottom.time && state.mode == Mode::Clamp) {
            return None;
        }

        let mut lower_trace = Trace::new(state, state.blend_values(bottom), bottom, distance);
        lower_trace.uppers = 1;
        bottom.flags = 0;
        bottom.time = time;
        let (trace, top) = top_step.make(&mut upper.entry);
        upper.fade.amount = amount;
        let coast = if amount == 1.0 {
            *base = Base::alone(upper.entry, base.weight);
            Coast { bottom: top, top: Leg::zeroed() }
        } else {
            Coast { bottom: Leg::after(state, lower, bottom, distance, lower.fading_until), top }
        };
        Some((lower_trace, UpperTrace { trace, fade }, coast))
    }
}
