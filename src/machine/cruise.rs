//! The step that nearly every character of a crowd makes: one entry plays on, and nothing else happens.
//!
//! It is made for eight characters at a time. It gives the same bits as the general step, or else declines to.

use super::blend::{Blend, between};
use super::choice::Stay;
use super::def::Mode;
use super::graph::{Layer, State, Tempo};
use super::motion::Motion;
use super::stack::{Base, Entry};
use crate::expr::Property;
use crate::lanes::{GROUP, Quads, gather, max, min};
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
    pub stay: Stay,
    /// The parameter behind each of an entry's values.
    pub values: Vec<u32>,
    tempo: Source,
    /// The time to reach, if the tempo is the seconds in which to do so.
    reach: Option<f32>,
    x: Source,
    /// Each motion's place, and what the tempo is divided by there.
    line: Vec<(f32, [f32; 1])>,
    /// The times of all its motions' events.
    pub events: Vec<f32>,
    /// A step that reaches this time needs a closer look.
    pub until: f32,
    /// What passing the end takes off the time.
    pub wrap: f32,
    /// The same as `until`, for an entry that is fading out. That takes no transition, and may have ended.
    pub fading_until: f32,
    /// Whether all its values freeze as it fades out.
    pub freezes: bool,
}

/// Where eight entries are after a step, if they cruised.
pub(crate) struct Cruised<S: Simd> {
    /// A bit for each that did.
    pub lanes: u64,
    /// Their values and time.
    pub(super) entries: [f32x8<S>; 4],
    /// The normalised time that the step has added.
    pub(super) distances: f32x8<S>,
}

impl Cruise {
    pub fn new(state: &State, motions: &[Motion]) -> Option<Self> {
        let (stay, points) = (state.stay.clone()?, state.blend.line()?);
        let source = |property: &Property| match property.offset() {
            Some(offset) => Source::Value(Entry::place(offset)),
            None => Source::Constant(property.get(&[]).float()),
        };
        let per = |&(x, motion): &(f32, usize)| match state.tempo {
            Tempo::Speed => (x, [motions[motion].duration]),
            Tempo::Pace => (x, [motions[motion].stride]),
            Tempo::Reach(_) => (x, [1.0]),
        };
        let events: Vec<f32> = points.iter().flat_map(|point| &motions[point.1].events).map(|event| event.0).collect();
        let free_end = events.is_empty() && state.mode != Mode::PingPong;
        Some(Self {
            values: state.properties.inputs().collect::<Option<_>>()?,
            tempo: source(&state.tempo_value),
            reach: if let Tempo::Reach(time) = state.tempo { Some(time) } else { None },
            x: if let Blend::Line(x, _) = &state.blend { source(x) } else { Source::Constant(0.0) },
            line: points
                .iter()
                .map(|point| Some(per(point)).filter(|point| point.1[0] > 1e-5))
                .collect::<Option<_>>()?,
            until: stay.until.map_or(if free_end { f32::INFINITY } else { 1.0 }, |exit| math::min(exit, 1.0)),
            fading_until: if free_end || state.mode == Mode::Clamp { f32::INFINITY } else { 1.0 },
            freezes: state.properties.live().next().is_none(),
            wrap: f32::from(state.mode == Mode::Loop),
            events,
            stay,
        })
    }

    /// Whether it goes round and round, with no event and no exit time.
    #[inline(always)]
    pub fn loops_freely(&self) -> bool {
        self.wrap == 1.0 && self.until == f32::INFINITY && self.stay.gates.is_empty()
    }

    /// Whether a step plainly passes none of its state's events.
    #[inline(always)]
    pub fn is_uneventful(&self, entry: &Entry, distance: f32) -> bool {
        let passed = entry.time..=entry.time + distance;
        let goes_on = entry.flags & Entry::RETURNING == 0 && distance >= 0.0 && *passed.end() < 1.0;
        goes_on && !self.events.iter().any(|event| passed.contains(event))
    }

    /// `step`, for one entry whose values are up to date. It gives the step's length, and the time at its end.
    #[inline(always)]
    pub fn step_one(&self, entry: &Entry, until: f32, seconds: f32) -> Option<(f32, f32)> {
        let read = |source: Source| match source {
            Source::Constant(value) => value,
            Source::Value(place) => entry.values[place],
        };
        let rate = match (self.reach, &self.line[..]) {
            (Some(time), _) => time / math::max(read(self.tempo), 1e-3),
            (None, [(_, [per])]) => read(self.tempo) / per,
            (None, line) => {
                let x = read(self.x);
                let next = line.iter().filter(|point| point.0 <= x).count();
                let (low, high) = (line[next.saturating_sub(1)], line[next.min(line.len() - 1)]);
                let t = if high.0 > low.0 { (x - low.0) / (high.0 - low.0) } else { 0.0 };
                read(self.tempo) / ((1.0 - t) * low.1[0] + t * high.1[0])
            }
        };
        let distance = math::min(1e9, rate) * seconds;
        let to = entry.time + distance;
        let is_plain = entry.flags & Entry::RETURNING == 0
            && (0.0..0.5).contains(&distance)
            && to < until
            && !self.events.iter().any(|event| (entry.time..=to).contains(event));
        is_plain.then(|| (distance, if to >= 1.0 && distance > 0.0 { math::min(to - self.wrap, 1.0) } else { to }))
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
            let value = column(simd, parameters, parameter).bitcast::<f32x8<S>>();
            plain &= value.simd_ge(low) & value.simd_le(high);
        }
        let mut after = before;
        for (value, &parameter) in after.iter_mut().zip(&self.values) {
            *value = column(simd, parameters, parameter).bitcast::<f32x8<S>>();
        }
        let x = self.x.read(&after);
        let rate = if let Some(time) = self.reach {
            f32x8::splat(simd, time) / max(self.tempo.read(&after), 1e-3)
        } else {
            let ([[low], [high]], t) = between(&self.line, x);
            self.tempo.read(&after) / ((f32x8::splat(simd, 1.0) - t) * low + t * high)
        };
        let (from, distance) = (before[3], min(f32x8::splat(simd, 1e9), rate) * seconds);
        let to = from + distance;
        plain &= distance.simd_ge(0.0) & distance.simd_lt(0.5) & to.simd_lt(self.until);
        for gate in &self.stay.gates {
            let value = column(simd, parameters, gate.parameter).bitcast::<f32x8<S>>();
            plain &= to.simd_lt(math::min(gate.exit, 1.0)) | (value.simd_ge(gate.low) & value.simd_le(gate.high));
        }
        for &event in &self.events {
            plain &= !(from.simd_lt(event) & to.simd_ge(event));
        }
        after[3] = (to.simd_ge(1.0) & distance.simd_gt(0.0)).select(min(to - self.wrap, 1.0), to);
        for at in 0..4 {
            out.entries[at] = plain.select(after[at], before[at]);
        }
        out.distances = plain.select(distance, out.distances);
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
        let states = entry.to_bits() >> 16;
        let mut cruised = Cruised { lanes: 0, entries, distances: f32x8::splat(simd, 0.0) };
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
        clips.hit = { events = [{ name = "flinch", at = 0.3 }] }
        states = [
          { name = "idle", clip = "idle" },
          { name = "move", pace = "speed", blend = { x = "x", motions = [{ clip = "walk", x = 1 }, { clip = "run", x = 2 }] } },
          { name = "walk", speed = { freeze = "speed" }, clip = "walk" },
          { name = "sway", clip = "wave", mode = "ping_pong", speed = 3 },
          { name = "fall", clip = "death", mode = "clamp", speed = "x" },
          { name = "hit", clip = "hit", reach = { event = "flinch", after = "x" } },
        ]
        transitions = [
          { to = "hit", when = "jump and x > 1" },
          { from = "idle", to = "move", when = "speed >= 2" },
          { from = "move", to = "walk", when = "speed < 0" },
          { from = "walk", to = "sway", when = "x <= 0", duration = 0 },
          { from = ["sway", "fall"], to = "idle", when = "x > 2.5" },
          { from = ["hit", "move"], to = "idle", when = "speed > 2.9", exit_time = 0.4 },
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
