//! The step that nearly every character of a crowd makes: one entry plays on, and nothing else happens.
//!
//! It is made for eight characters at a time. It gives the same bits as the general step, or else declines to.

use super::blend::{Blend, between};
use super::choice::Stay;
use super::def::Mode;
use super::graph::{Layer, State, Tempo};
use super::motion::Motion;
use super::stack::{Base, Entry};
use super::trace::{Trace, Traces};
use crate::expr::Property;
use crate::lanes::{GROUP, Quads, gather, min};
use crate::math;
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

#[derive(Clone, Copy, Debug)]
enum Source {
    Constant(f32),
    /// One of an entry's values.
    Value(usize),
}

/// A state, flattened into a few numbers.
#[derive(Debug)]
pub(super) struct Cruise {
    stay: Stay,
    /// The parameter behind each of an entry's values.
    values: Vec<u32>,
    tempo: Source,
    x: Source,
    /// Each motion's place, and what the tempo is divided by there.
    line: Vec<(f32, [f32; 1])>,
    /// The times of all its motions' events.
    events: Vec<f32>,
    /// A step that reaches this time needs a closer look.
    until: f32,
    /// What passing the end takes off the time.
    wrap: f32,
}

/// Where eight entries are after a step, if they cruised.
pub(crate) struct Cruised<S: Simd> {
    /// A bit for each that did.
    pub lanes: u64,
    /// Their values and time.
    entries: [f32x8<S>; 4],
    traces: Traces<S>,
}

impl Cruise {
    pub fn new(state: &State, motions: &[Motion]) -> Option<Self> {
        let (stay, points) = (state.stay.clone()?, state.blend.line()?);
        let source = |property: &Property| match property.offset() {
            Some(offset) => Source::Value(Entry::place(offset)),
            None => Source::Constant(property.get(&[]).float()),
        };
        let per = |&(x, motion): &(f32, usize)| match state.tempo {
            Tempo::Speed => Some((x, [motions[motion].duration])),
            Tempo::Pace => Some((x, [motions[motion].stride])),
            Tempo::Reach(_) => None,
        };
        let events: Vec<f32> = points.iter().flat_map(|point| &motions[point.1].events).map(|event| event.0).collect();
        let free_end = events.is_empty() && state.mode != Mode::PingPong;
        Some(Self {
            values: state.properties.inputs().collect::<Option<_>>()?,
            tempo: source(&state.tempo_value),
            x: if let Blend::Line(x, _) = &state.blend { source(x) } else { Source::Constant(0.0) },
            line: points.iter().map(|point| per(point).filter(|point| point.1[0] > 1e-5)).collect::<Option<_>>()?,
            until: stay.until.map_or(if free_end { f32::INFINITY } else { 1.0 }, |exit| math::min(exit, 1.0)),
            wrap: f32::from(state.mode == Mode::Loop),
            events,
            stay,
        })
    }

    /// Steps those of `chosen` that it can.
    #[inline(always)]
    fn step<S: Simd>(&self, chosen: mask32x8<S>, parameters: &[&[u32]; GROUP], seconds: f32, out: &mut Cruised<S>) {
        let (simd, before) = (out.entries[0].simd, out.entries);
        let mut plain = chosen;
        for &(parameter, bits) in &self.stay.clear {
            plain &= (column(simd, parameters, parameter) & bits).simd_eq(0);
        }
        for &(parameter, low, high) in &self.stay.ranges {
            let value = f32x8::from_bits(column(simd, parameters, parameter));
            plain &= value.simd_ge(low) & value.simd_le(high);
        }
        let mut after = before;
        for (value, &parameter) in after.iter_mut().zip(&self.values) {
            *value = f32x8::from_bits(column(simd, parameters, parameter));
        }
        let x = self.x.read(&after);
        let ([[low], [high]], t) = between(&self.line, x);
        let per = (f32x8::splat(simd, 1.0) - t) * low + t * high;
        let (from, distance) = (before[3], min(f32x8::splat(simd, 1e9), self.tempo.read(&after) / per) * seconds);
        let to = from + distance;
        plain &= distance.simd_ge(0.0) & distance.simd_lt(0.5) & to.simd_lt(self.until);
        for &event in &self.events {
            plain &= !(from.simd_lt(event) & to.simd_ge(event));
        }
        after[3] = (to.simd_ge(1.0) & distance.simd_gt(0.0)).select(min(to - self.wrap, 1.0), to);
        for at in 0..4 {
            out.entries[at] = plain.select(after[at], before[at]);
        }
        let traces = &mut out.traces;
        traces.distance = plain.select(distance, traces.distance);
        (traces.from, traces.to) = (plain.select(self.x.read(&before), traces.from), plain.select(x, traces.to));
        out.lanes |= plain.to_bitmask();
    }
}

impl Source {
    #[inline(always)]
    fn read<S: Simd>(self, values: &[f32x8<S>; 4]) -> f32x8<S> {
        match self {
            Self::Constant(value) => f32x8::splat(values[0].simd, value),
            Self::Value(place) => values[place],
        }
    }
}

/// One parameter of each of eight characters.
#[inline(always)]
fn column<S: Simd>(simd: S, parameters: &[&[u32]; GROUP], parameter: u32) -> u32x8<S> {
    let mut column = [0; GROUP];
    for lane in 0..GROUP {
        column[lane] = parameters[lane][parameter as usize];
    }
    u32x8::load_array(simd, column)
}

impl Layer {
    /// Works out the step of each of eight stacks in which nothing happens but that time passes.
    #[inline(always)]
    pub(crate) fn cruise<S: Simd>(
        &self,
        simd: S,
        bases: [&Base; GROUP],
        parameters: &[&[u32]; GROUP],
        seconds: f32,
    ) -> Cruised<S> {
        let ([header, _, entry, _], entries) = (gather(simd, bases, 0), gather(simd, bases, Base::VALUES));
        let (states, zero) = (entry.to_bits() >> 16, f32x8::splat(simd, 0.0));
        let traces = Traces { words: states, time: entries[3], distance: zero, from: zero, to: zero };
        let mut cruised = Cruised { lanes: 0, entries, traces };
        // The first byte counts the uppers, and the entry's second holds its flags.
        let alone = (header.to_bits() & 0xff | entry.to_bits() & 0xff00).simd_eq(0);
        let mut left = alone.to_bitmask();
        while left != 0 {
            let state = bases[left.trailing_zeros() as usize % GROUP].bottom.state;
            let chosen = alone & states.simd_eq(u32::from(state));
            left &= !chosen.to_bitmask();
            if let Some(cruise) = &self.states[usize::from(state)].cruise {
                cruise.step(chosen, parameters, seconds, &mut cruised);
            }
        }
        cruised
    }
}

impl<S: Simd> Cruised<S> {
    /// Those that did not cruise stay as they were.
    #[inline(always)]
    pub fn store<'a>(&self, bases: impl Iterator<Item = &'a mut Base>) {
        let entries = Quads::new(self.entries);
        for (lane, base) in (0..GROUP).zip(bases) {
            entries.store(lane, base, Base::VALUES);
        }
    }

    /// The traces of those that did not cruise mean nothing.
    #[inline(always)]
    pub fn trace<'a>(&self, traces: impl Iterator<Item = &'a mut Trace>) {
        self.traces.store(traces);
    }
}

#[cfg(test)]
mod tests {
    use crate::anim::Character;
    use crate::machine::{Evaluator, Instance, Machine, Step};
    use crate::{Value, math};
    use std::sync::Arc;

    const MACHINE: &str = r#"
        parameters = { jump = { type = "trigger" }, speed = { type = "float" }, x = { type = "float" } }
        clips.run = { events = [{ name = "step", at = 0 }, { name = "step", at = 0.4 }] }
        states = [
          { name = "idle", clip = "idle" },
          { name = "move", pace = "speed", blend = { x = "x", motions = [{ clip = "walk", x = 1 }, { clip = "run", x = 2 }] } },
          { name = "walk", speed = { freeze = "speed" }, clip = "walk" },
          { name = "sway", clip = "wave", mode = "ping_pong", speed = 3 },
          { name = "fall", clip = "death", mode = "clamp", speed = "x" },
          { name = "hit", clip = "hit" },
        ]
        transitions = [
          { to = "hit", when = "jump and x > 1" },
          { from = "idle", to = "move", when = "speed >= 2" },
          { from = "move", to = "walk", when = "speed < 0" },
          { from = "walk", to = "sway", when = "x <= 0", duration = 0 },
          { from = ["sway", "fall"], to = "idle", when = "x > 2.5" },
          { from = "hit", to = "fall", exit_time = 0.7 },
        ]"#;

    #[test]
    fn cruising_gives_the_bits_of_the_general_step() {
        let figure = Character::load("builtin:figure.glb").unwrap();
        let [quick, mut plain] = [(); 2].map(|()| Machine::new(&figure, "test.toml", MACHINE.as_bytes()).unwrap());
        assert!(quick.layers[0].states.iter().all(|state| state.cruise.is_some()));
        for state in &mut Arc::get_mut(&mut plain).unwrap().layers[0].states {
            (state.cruise, state.stay) = (None, None);
        }
        let mut twins = [&quick, &plain].map(|machine| (vec![Instance::new(machine); 11], Evaluator::default()));
        let mut visited = std::collections::BTreeSet::new();
        for step in 0..6000 {
            for (instances, evaluator) in &mut twins {
                for (instance, dice) in instances.iter_mut().zip((0..).map(|at| math::mix(at << 32, step))) {
                    let value = Value::Float((dice >> 8 & 15) as f32 * 0.25 - 0.5);
                    match dice % 100 {
                        0 => instance.set_parameter(0, Value::Bool(true)).unwrap(),
                        1..=6 => instance.set_parameter(1 + (dice % 2) as usize, value).unwrap(),
                        _ => {}
                    }
                }
                evaluator
                    .advance(instances, Step::new([0.0, 0.004, 0.033, 0.3][math::mix(1, step) as usize % 4]))
                    .unwrap();
            }
            let [quick, plain] = twins.each_ref().map(|(instances, evaluator)| {
                (Vec::from_iter(instances.iter().map(Instance::capture)), evaluator.events())
            });
            assert_eq!(quick, plain, "step {step}");
            visited.insert(twins[0].0[0].status(0).unwrap().state);
        }
        assert_eq!(visited.len(), 6);
    }
}
