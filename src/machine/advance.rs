//! Moves a machine's stacks on in time: fades, then times and their events, then at most one transition a layer.

use super::blend::Blend;
use super::choice::Progress;
use super::def::Mode;
use super::graph::{Layer, Machine, Parameters, State, Tempo, Transition};
use super::stack::{Base, DEPTH, Entry, Stack, Upper, weights};
use super::trace::{Trace, UpperTrace};
use crate::math;
use bytemuck::Zeroable;

/// A step that spans more loops than this plays only this many.
const MOST_LOOPS: f32 = 1024.0;

/// Normalised time by which an entry's last step is lengthened. Where a fade ends as the clip under it does, rounding may
/// end the fade first, and the event at the clip's end would be lost.
pub(super) const LAST_STEP_SLACK: f32 = 1e-4;

/// A stretch of a clip that a step passed over in one direction.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub from: f32,
    pub to: f32,
    /// Whether `from` itself is passed. `to` always is.
    inclusive: bool,
    backward: bool,
}

/// An event: its label, layer, state and weight.
pub(crate) type Fired = (usize, usize, usize, f32);

/// Hears what a step does.
pub(crate) trait Listener {
    fn fire(&mut self, event: Fired);

    fn trace_bottom(&mut self, _trace: Trace) {}

    fn trace_upper(&mut self, _trace: UpperTrace) {}
}

impl<F: FnMut(Fired)> Listener for F {
    fn fire(&mut self, event: Fired) {
        self(event);
    }
}

/// Moves `entry` by `distance` in normalised time, and returns whether it reached an end of its clip.
#[inline(always)]
pub(super) fn walk(entry: &mut Entry, mode: Mode, distance: f32, mut pass: impl FnMut(Pass)) -> bool {
    let mut inclusive = entry.flags & Entry::FRESH != 0;
    entry.flags &= !Entry::FRESH;
    let mut left = math::min(distance.abs(), MOST_LOOPS);
    let mut ended = false;
    loop {
        let backward = (distance < 0.0) != (entry.flags & Entry::RETURNING != 0);
        let (from, end) = (entry.time, if backward { 0.0 } else { 1.0 });
        let to = if backward { from - left } else { from + left };
        let arrives = left > 0.0 && if backward { to <= 0.0 } else { to >= 1.0 };
        entry.time = if arrives { end } else { to };
        pass(Pass { from, to: entry.time, inclusive, backward });
        ended |= arrives;
        if !arrives || mode == Mode::Clamp {
            return ended;
        }
        left = (to - end).abs();
        inclusive = mode == Mode::Loop;
        if inclusive { entry.time = 1.0 - end } else { entry.flags ^= Entry::RETURNING }
    }
}

impl Machine {
    /// Normalised time per second.
    #[inline(always)]
    pub(super) fn rate(&self, state: &State, entry: &Entry) -> f32 {
        let value = state.tempo_value.get(entry.data()).float();
        let (mut duration, mut stride) = (0.0, 0.0);
        match &state.blend {
            Blend::Single(motion) => {
                (duration, stride) = (self.motions[*motion].duration, self.motions[*motion].stride)
            }
            blend => blend.shares(entry.data(), |motion, weight| {
                duration += weight * self.motions[motion].duration;
                stride += weight * self.motions[motion].stride;
            }),
        }
        let (amount, per) = match state.tempo {
            Tempo::Speed => (value, duration),
            Tempo::Pace if stride > 1e-6 => (value, stride),
            Tempo::Pace => (1.0, duration),
            Tempo::Reach(time) => (time, math::max(value, 1e-3)),
        };
        // A still pose is over at once, unless it shares a loop with clips that move.
        let still = if state.mode == Mode::Clamp { 1e9 } else { 0.0 };
        math::min(math::max(if per > 0.0 { amount / per } else { amount * still }, -1e9), 1e9)
    }

    fn entry(&self, layer: usize, state: u16, time: f32, parameters: &[u32]) -> Entry {
        let mut entry = Entry { flags: Entry::FRESH, state, time, ..Entry::zeroed() };
        let scope = Parameters { words: parameters, layer };
        self.layers[layer].states[usize::from(state)].properties.snapshot(entry.data_mut(), false, &scope);
        entry
    }

    /// An entry as the graph starts it, with the state's own start added to `offset`.
    fn graph_entry(&self, layer: usize, state: u16, offset: f32, parameters: &[u32]) -> Entry {
        let start = &self.layers[layer].states[usize::from(state)].start;
        let time =
            offset + start.as_ref().map_or(0.0, |start| start.eval(&Parameters { words: parameters, layer }).float());
        self.entry(layer, state, if (0.0..=1.0).contains(&time) { time } else { time - libm::floorf(time) }, parameters)
    }

    pub(crate) fn default_parameters(&self, parameters: &mut [u32]) {
        parameters.iter_mut().zip(&self.parameters).for_each(|(word, parameter)| *word = parameter.default);
    }

    /// A layer's stack in its default state.
    pub(crate) fn start(&self, layer: usize, parameters: &[u32]) -> Stack {
        let Layer { default, weight, .. } = self.layers[layer];
        Stack::new(Base::alone(self.graph_entry(layer, default, 0.0, parameters), weight), &[])
    }

    /// The caller has checked the layer and the state.
    pub(crate) fn play(
        &self,
        layer: usize,
        stack: &mut Stack,
        parameters: &[u32],
        state: usize,
        crossfade: f32,
        offset: f32,
    ) {
        let entry = self.entry(layer, state as u16, math::min(math::max(offset, 0.0), 1.0), parameters);
        stack.push(entry, crossfade, Base::PLAYED, self.overflow);
    }

    /// Takes an entry's latent snapshot, and traces the step that it is about to make. One that is fading out is frozen.
    #[inline(always)]
    pub(super) fn prepare(&self, entry: &mut Entry, frozen: bool, scope: &Parameters, seconds: f32) -> (f32, Trace) {
        let state = &self.layers[scope.layer].states[usize::from(entry.state)];
        let from = state.blend_values(entry);
        state.properties.snapshot(entry.data_mut(), frozen, scope);
        let distance = self.rate(state, entry) * seconds;
        (distance, Trace::new(state, from, entry, distance))
    }

    /// Advances one layer, and returns the transition to [`take`](Self::take). After that, [`end_step`](Self::end_step).
    #[inline(always)]
    pub(crate) fn advance(
        &self,
        layer: usize,
        (base, uppers): (&mut Base, &mut [Upper]),
        parameters: &[u32],
        seconds: f32,
        listener: &mut impl Listener,
    ) -> Option<&Transition> {
        if let [upper] = uppers
            && let Some((bottom, top, _)) = self.layers[layer].begin_fading_coast(base, upper, parameters, seconds)
        {
            listener.trace_bottom(bottom);
            listener.trace_upper(top);
            return None;
        }
        let scope = &Parameters { words: parameters, layer };
        let (mut distance, mut trace) = self.prepare(&mut base.bottom, !uppers.is_empty(), scope, seconds);
        trace.uppers = uppers.len() as u8;
        listener.trace_bottom(trace);
        if let Some(top) = uppers.len().checked_sub(1) {
            let mut distances = [distance; DEPTH];
            for (at, upper) in uppers.iter_mut().enumerate() {
                (distance, trace) = self.prepare(&mut upper.entry, at != top, scope, seconds);
                listener.trace_upper(UpperTrace { trace, fade: upper.fade });
                distances[at + 1] = distance;
            }
            let mut bottom = base.bottom;
            if base.advance_fades(uppers, seconds).is_empty() {
                let dropped = uppers[..top].iter_mut().map(|upper| &mut upper.entry);
                for (entry, distance) in [&mut bottom].into_iter().chain(dropped).zip(distances) {
                    self.fire_last_events(layer, entry, distance, listener);
                }
            } else {
                let weights = weights(uppers.iter().map(|upper| upper.fade.amount));
                let mut progress = self.run(layer, &mut base.bottom, distances[0], base.weight * weights[0], listener);
                let mut below = progress;
                for (at, upper) in (1..).zip(uppers) {
                    below = progress;
                    progress = self.run(layer, &mut upper.entry, distances[at], base.weight * weights[at], listener);
                }
                return self.layers[layer].choose(base, progress, Some(below), scope);
            }
        }
        let progress = self.run(layer, &mut base.bottom, distance, base.weight, listener);
        self.layers[layer].choose(base, progress, None, scope)
    }

    pub(crate) fn take(&self, layer: usize, stack: &mut Stack, parameters: &[u32], transition: &Transition) {
        let entry = self.graph_entry(layer, transition.to, transition.offset, parameters);
        stack.push(entry, transition.duration, transition.interrupt as u8, self.overflow);
    }

    /// Clears the triggers for a layer that has seen them.
    #[inline(always)]
    pub(crate) fn end_step(&self, layer: usize, parameters: &mut [u32]) {
        self.triggers.iter().for_each(|&trigger| parameters[trigger] &= !(1 << layer));
    }

    #[inline(always)]
    fn run(
        &self,
        layer: usize,
        entry: &mut Entry,
        distance: f32,
        weight: f32,
        listener: &mut impl Listener,
    ) -> Progress {
        let state = &self.layers[layer].states[usize::from(entry.state)];
        let is_uneventful = || state.cruise.as_ref().is_some_and(|cruise| cruise.is_uneventful(entry, distance));
        let ended = if state.has_events && !is_uneventful() {
            self.walk_with_events(layer, entry, distance, weight, listener)
        } else {
            walk(entry, state.mode, distance, |_| {})
        };
        Progress { state: entry.state, time: entry.time, backward: distance < 0.0, ended }
    }

    /// Fires the events of an entry in the step that drops it. By then it has no weight.
    fn fire_last_events(&self, layer: usize, entry: &mut Entry, distance: f32, listener: &mut impl Listener) {
        if self.layers[layer].states[usize::from(entry.state)].has_events {
            let slack = if distance == 0.0 { 0.0 } else { LAST_STEP_SLACK.copysign(distance) };
            self.walk_with_events(layer, entry, distance + slack, 0.0, listener);
        }
    }

    /// In a blend only the heaviest motion fires, so that two clips in step give one footfall and not two.
    #[inline(never)]
    fn walk_with_events(
        &self,
        layer: usize,
        entry: &mut Entry,
        distance: f32,
        weight: f32,
        listener: &mut impl Listener,
    ) -> bool {
        let state_index = usize::from(entry.state);
        let state = &self.layers[layer].states[state_index];
        let mut heaviest = (0, 0.0);
        state.blend.shares(entry.data(), |motion, weight| {
            if weight > heaviest.1 {
                heaviest = (motion, weight)
            }
        });
        let events = &self.motions[heaviest.0].events;
        walk(entry, state.mode, distance, |pass| {
            let (low, high) = if pass.backward { (pass.to, pass.from) } else { (pass.from, pass.to) };
            for index in 0..events.len() {
                let (time, label) = events[if pass.backward { events.len() - 1 - index } else { index }];
                if low <= time && time <= high && (pass.inclusive || time != pass.from) {
                    listener.fire((label, layer, state_index, weight));
                }
            }
        })
    }
}
