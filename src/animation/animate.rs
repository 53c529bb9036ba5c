//! Advances each agent's animation machine. No pose is made here.

use super::animator::{Animator, animator_of, bind};
use super::playback::Stored;
use super::{Playback, Traced, Trail};
use crate::agents::{Context, Crowd, Outbox, Report, System, VitalFlags, Vitals};
use crate::behaviour::scope::{Surroundings, surroundings};
use crate::column::{CHUNK, Rows};
use crate::event::Item;
use crate::lanes::{self, GROUP};
use crate::machine::{Fired, Listener, Machine, Trace, Upper, UpperTrace};
use crate::motion::root_motion;
use crate::parallel::Spares;
use crate::simd::dispatch;
use crate::{limits, storage};
use fearless_simd::Simd;
use itertools::izip;
use std::sync::Arc;

/// Takes down what the steps of one chunk do.
struct Recorder<'a> {
    around: &'a Surroundings<'a>,
    outbox: &'a mut Outbox,
    /// `None` if nothing is drawn.
    trail: Option<&'a mut Trail>,
    /// Who is being stepped: its slot, its machine's names, and its layer's place in the trail.
    slot: usize,
    names: &'a [u16],
    place: usize,
}

impl Listener for Recorder<'_> {
    fn fire(&mut self, (label, layer, state, value): Fired) {
        let agent = self.around.vitals[self.slot].id(self.slot);
        let item = Item { agent, detail: (layer << 16 | state) as u32, value, ..Item::default() };
        self.outbox.reports.add(Report::Animation, self.names[label], item);
    }

    #[inline(always)]
    fn trace_bottom(&mut self, trace: Trace) {
        if let Some(trail) = &mut self.trail {
            trail.layers.values_mut()[self.place] = Traced { bottom: trace, first: trail.uppers.len() as u32 };
        }
    }

    #[inline(always)]
    fn trace_upper(&mut self, trace: UpperTrace) {
        if let Some(trail) = &mut self.trail {
            storage::push(&mut trail.uppers, trace);
        }
    }
}

/// `animators` are by unit type. `trails` has one for each chunk, or none if nothing is drawn.
pub(crate) fn run(
    cx: &Context,
    animators: &[Option<Animator>],
    crowd: &mut Crowd,
    world_variables: &[u8],
    trails: &mut [Trail],
    outboxes: &mut [Outbox],
    spares: &Spares<Vec<Upper>>,
) {
    let System { agents, playback, activity, index, .. } = crowd.for_system();
    let around = &surroundings!(cx, agents, &agents.variables, Some(index), world_variables);
    let fights = &mut agents.fights;
    let Playback { stacks, parameters, uppers } = playback;
    uppers.resize(outboxes.len(), Vec::new());
    let trails = trails.iter_mut().map(Some).chain(std::iter::repeat_with(|| None));
    let chunks =
        izip!(fights.chunks_mut(CHUNK), &mut *outboxes, uppers, trails, stacks.chunks_mut(), parameters.chunks_mut());
    cx.workers.for_each(chunks.enumerate(), |(chunk, (fights, outbox, uppers, mut trail, stacks, parameters))| {
        let first = chunk * CHUNK;
        let vitals = &around.vitals[first..][..fights.len()];
        bind(around, activity, animators, chunk, fights, parameters);

        // There is room for all to start a fade at once, as they do after an order.
        let room = stacks.values().len();
        storage::make_room(uppers, room);
        if let Some(trail) = &mut trail {
            trail.layers.copy_shape(stacks);
            trail.uppers.clear();
            storage::make_room(&mut trail.uppers, room);
        }
        let recorder = Recorder { around, outbox, trail, slot: 0, names: &[], place: 0 };
        spares.with(|before| {
            before.clear();
            before.append(uppers);
            let mut chunk = Chunk { stacks, parameters, before, uppers, recorder };
            dispatch!(cx.level, simd => chunk.advance(simd, animators, first, vitals));
        });
    });
    root_motion::apply(cx, crowd, outboxes);
}

/// One chunk's stacks. Their uppers move from the last tick's list to the end of this one's.
struct Chunk<'a> {
    stacks: &'a mut Rows<Stored>,
    parameters: &'a mut Rows<u32>,
    before: &'a [Upper],
    uppers: &'a mut Vec<Upper>,
    recorder: Recorder<'a>,
}

impl<'a> Chunk<'a> {
    /// Takes up to eight neighbouring agents at a time, so long as they have one machine.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, animators: &'a [Option<Animator>], first: usize, vitals: &[Vitals]) {
        let (cx, mut at) = (self.recorder.around.cx, 0);
        while let Some(own) = vitals.get(at) {
            let Some(animator) = animator_of(animators, own) else {
                at += 1;
                continue;
            };
            let driven = |own: &Vitals| animator.machine.has_root_motion && cx.unit(own).root_motion;
            let alike = |other: &&Vitals| {
                (other.unit == own.unit && other.has(VitalFlags::PRESENT))
                    || animator_of(animators, other)
                        .is_some_and(|its| Arc::ptr_eq(&its.machine, &animator.machine) && driven(other) == driven(own))
            };
            let count = vitals[at..].iter().take_while(alike).count();
            self.recorder.names = &animator.names;
            for start in (at..at + count).step_by(GROUP) {
                let (machine, group) = (&*animator.machine, start..(start + GROUP).min(at + count));
                let mut done = [0; limits::LAYERS];
                let mut left = if driven(own) { u64::MAX } else { 0 };
                let vector_layers = if driven(own) { 0 } else { machine.layers.len() };
                for (layer, done) in done[..vector_layers].iter_mut().enumerate() {
                    // A count that is known lets the loops over lanes unroll.
                    *done = if group.len() == GROUP {
                        self.cruise(simd, machine, layer, start, GROUP)
                    } else {
                        self.cruise(simd, machine, layer, start, group.len())
                    };
                    left |= !*done;
                }
                for lane in lanes::each(left & ((1 << group.len()) - 1)) {
                    self.step(machine, driven(own), first + start + lane, &done, lane);
                }
            }
            at += count;
        }
    }

    #[inline(always)]
    fn cruise<S: Simd>(&mut self, simd: S, machine: &Machine, layer: usize, start: usize, count: usize) -> u64 {
        let (layers, width) = (machine.layers.len(), machine.parameters.len());
        let places = self.stacks.range(start).start..self.stacks.range(start).start + count * layers;
        let stacks = &mut self.stacks.values_mut()[places.clone()];
        let rows = &self.parameters.values()[self.parameters.range(start).start..][..count * width];
        let (mut bases, mut parameters) = ([&stacks[layer].base; GROUP], [&rows[..width]; GROUP]);
        for lane in 1..count {
            (bases[lane], parameters[lane]) = (&stacks[lane * layers + layer].base, &rows[lane * width..][..width]);
        }
        let cruised = machine.layers[layer].cruise(simd, bases, &parameters, self.recorder.around.cx.seconds);
        let traces = self.recorder.trail.as_mut().map(|trail| &mut trail.layers.values_mut()[places]);
        if layers == 1 {
            cruised.store(stacks[..count].iter_mut().map(|stored| &mut stored.base));
            if let Some(traces) = traces {
                cruised.trace(traces[..count].iter_mut().map(|traced| &mut traced.bottom));
            }
        } else {
            cruised.store(stacks.iter_mut().skip(layer).step_by(layers).map(|stored| &mut stored.base));
            cruised.trace(
                traces.unwrap_or_default().iter_mut().skip(layer).step_by(layers).map(|traced| &mut traced.bottom),
            );
        }
        cruised.lanes
    }

    /// Steps each of an agent's layers for which its lane is not `done`.
    #[inline(never)]
    fn step(&mut self, machine: &Machine, driven: bool, slot: usize, done: &[u64], lane: usize) {
        let (Self { stacks, parameters, before, uppers, recorder }, at) = (self, slot % CHUNK);
        let (around, first_place) = (recorder.around, stacks.range(at).start);
        let (stacks, parameters) = (stacks.row_mut(at), parameters.row_mut(at));
        if driven && !around.vitals[slot].has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE) {
            recorder.outbox.drives.push(root_motion::measure(around, slot, machine, stacks, before, parameters));
        }
        for (layer, stored) in stacks.iter_mut().enumerate().filter(|(layer, _)| done[*layer] >> lane & 1 == 0) {
            recorder.slot = slot;
            recorder.place = first_place + layer;
            let first = uppers.len();
            stored.uppers(before).iter().for_each(|upper| storage::push(uppers, *upper));
            let taken = machine.advance(
                layer,
                (&mut stored.base, &mut uppers[first..]),
                parameters,
                around.cx.seconds,
                recorder,
            );
            uppers.truncate(first + usize::from(stored.base.uppers));
            stored.first = if stored.base.uppers == 0 { 0 } else { first as u32 };
            if let Some(transition) = taken {
                let mut stack = stored.stack(uppers);
                uppers.truncate(first);
                machine.take(layer, &mut stack, parameters, transition);
                *stored = Stored::append(&stack, uppers);
            }
            machine.end_step(layer, parameters);
        }
    }
}
