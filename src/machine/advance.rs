//! Moves a machine's stacks on in time: fades, then times and their events, then at most one transition a layer.

use super::blend::Blend;
use super::def::{Interrupt, Mode};
use super::graph::{Layer, Machine, Parameters, State, Tempo, Transition};
use super::stack::{DEPTH, Entry, Stack, Trail};
use crate::math;
use bytemuck::Zeroable;
use std::convert::identity;

/// A step that spans more loops than this plays only this many.
const MOST_LOOPS: f32 = 1024.0;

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
        let mut stack = Stack { weight: self.layers[layer].weight, ..Stack::zeroed() };
        stack.push(self.graph_entry(layer, self.layers[layer].default, 0.0, parameters), 0.0, 0, self.overflow);
        stack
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
        stack.push(entry, crossfade, Stack::PLAYED, self.overflow);
    }

    /// Takes each entry's latent snapshot. Those that are fading out are frozen.
    #[inline(always)]
    pub(crate) fn refresh(&self, layer: usize, stack: &mut Stack, parameters: &[u32]) {
        let (states, scope) = (&self.layers[layer].states, Parameters { words: parameters, layer });
        let top = usize::from(stack.len) - 1;
        for (index, entry) in stack.entries_mut().iter_mut().enumerate() {
            states[usize::from(entry.state)].properties.snapshot(entry.data_mut(), index != top, &scope);
        }
    }

    /// Like `refresh`, and records in `trail` all that is needed to draw the step that follows.
    #[inline(always)]
    pub(crate) fn refresh_with_trail(&self, layer: usize, stack: &mut Stack, parameters: &[u32], trail: &mut Trail) {
        let (states, scope, top) =
            (&self.layers[layer].states, Parameters { words: parameters, layer }, usize::from(stack.len) - 1);
        trail.record(stack, |index, entry| {
            states[usize::from(entry.state)].properties.snapshot(entry.data_mut(), index != top, &scope)
        });
    }

    /// The stack a share `alpha` of the way through the step of `seconds` that began at `trail`.
    pub(crate) fn replay(&self, layer: usize, trail: &Trail, seconds: f32, alpha: f32) -> Stack {
        let (mut stack, values) = trail.recorded();
        for (entry, values) in stack.entries_mut().iter_mut().zip(values) {
            let state = &self.layers[layer].states[usize::from(entry.state)];
            let before = std::mem::replace(&mut entry.values, values);
            let distance = self.rate(state, entry) * seconds * alpha;
            walk(entry, state.mode, distance, |_| {});
            entry.values = std::array::from_fn(|at| before[at] * (1.0 - alpha) + values[at] * alpha);
        }
        stack.advance_fades(seconds * alpha);
        stack
    }

    /// Advances one layer, whose stack has been refreshed.
    #[inline(always)]
    pub(crate) fn advance(
        &self,
        index: usize,
        stack: &mut Stack,
        parameters: &mut [u32],
        seconds: f32,
        mut fire: impl FnMut(Fired),
    ) {
        let layer = &self.layers[index];
        stack.advance_fades(seconds);
        let mut progress = [Progress::default(); DEPTH];
        for (at, progress) in progress.iter_mut().enumerate().take(stack.len.into()) {
            let state = &layer.states[usize::from(stack.slots[at].state)];
            let distance = self.rate(state, &stack.slots[at]) * seconds;
            let ended = if state.has_events {
                self.walk_with_events(index, stack, at, distance, &mut fire)
            } else {
                walk(&mut stack.slots[at], state.mode, distance, |_| {})
            };
            *progress = Progress { time: stack.slots[at].time, backward: distance < 0.0, ended };
        }
        if let Some(taken) = layer.choose(stack, &progress, &Parameters { words: parameters, layer: index }) {
            let entry = self.graph_entry(index, taken.to, taken.offset, parameters);
            stack.push(entry, taken.duration, taken.interrupt as u8, self.overflow);
        }
        for &trigger in &self.triggers {
            parameters[trigger] &= !(1 << index);
        }
    }

    /// In a blend only the heaviest motion fires, so that two clips in step give one footfall and not two.
    fn walk_with_events(
        &self,
        layer: usize,
        stack: &mut Stack,
        at: usize,
        distance: f32,
        fire: &mut impl FnMut(Fired),
    ) -> bool {
        let weight = stack.weight * stack.weights()[at];
        let entry = &mut stack.slots[at];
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
                    fire((label, layer, state_index, weight));
                }
            }
        })
    }
}

/// Where an entry's step left it, for exit times.
#[derive(Clone, Copy, Default)]
struct Progress {
    time: f32,
    backward: bool,
    ended: bool,
}

impl Progress {
    #[inline(always)]
    fn has_reached(self, exit: f32) -> bool {
        self.ended || if self.backward { self.time <= exit } else { self.time >= exit }
    }
}

impl Layer {
    #[inline(always)]
    fn choose(&self, stack: &Stack, progress: &[Progress; DEPTH], scope: &Parameters) -> Option<&Transition> {
        let (top, current) = (usize::from(stack.len) - 1, stack.top().state);
        let open = identity(
            #[inline(always)]
            |transition: &Transition, from: Progress| {
                (transition.to != current || transition.to_self)
                    && transition.exit_time.is_none_or(|exit| from.has_reached(exit))
                    && transition.when.as_ref().is_none_or(
                        #[inline(always)]
                        |when| when.holds(scope),
                    )
            },
        );
        let rule = if top == 0 { Interrupt::Destination as u8 } else { stack.interrupt };
        if rule == Stack::PLAYED {
            return None;
        }
        let asleep =
            self.any_state_guards.as_ref().is_some_and(|guards| guards.iter().all(|&guard| scope.words[guard] == 0));
        for transition in if asleep { &[][..] } else { &self.any_state } {
            if (top == 0 || transition.always) && open(transition, progress[top]) {
                return Some(transition);
            }
        }
        if rule & Interrupt::Source as u8 != 0 {
            // The source's entry may have been pushed off the stack, and then no exit time of its can be reached.
            let from = Some(progress[top - 1]).filter(|_| stack.slots[top - 1].state == stack.source);
            let mut transitions = self.states[usize::from(stack.source)].transitions.iter();
            let found = transitions
                .find(|found| (from.is_some() || found.exit_time.is_none()) && open(found, from.unwrap_or_default()));
            if found.is_some() {
                return found;
            }
        }
        if rule & Interrupt::Destination as u8 != 0 {
            for transition in &self.states[usize::from(current)].transitions {
                if open(transition, progress[top]) {
                    return Some(transition);
                }
            }
        }
        None
    }
}
