//! Advances each agent's animation machine. No pose is made here.

use super::animator::{Animator, animator_of, bind};
use super::playback::Stored;
use super::scope::Surroundings;
use super::{Agents, Context, Effect, Outbox, Playback, Report, Trail, Vitals};
use crate::anim::Rigid;
use crate::column::{AnyColumn, CHUNK, Rows};
use crate::event::Item;
use crate::lanes::{self, GROUP};
use crate::machine::{Fired, Listener, Machine, Trace, Upper, UpperTrace};
use crate::parallel::Spares;
use crate::simd::dispatch;
use crate::{limits, math, storage};
use bytemuck::Zeroable;
use fearless_simd::Simd;
use glam::{DVec3, Vec2, Vec3Swizzles};
use itertools::izip;
use std::sync::Arc;

/// Takes down what the steps of one chunk do.
struct Recorder<'a> {
    around: &'a Surroundings<'a>,
    outbox: &'a mut Outbox,
    /// Empty if nothing is drawn.
    trail: &'a mut Trail,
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
        if let Some(bottom) = self.trail.bottoms.get_mut(self.place) {
            *bottom = (trace, self.trail.uppers.len() as u32);
        }
    }

    #[inline(always)]
    fn trace_upper(&mut self, trace: UpperTrace) {
        if !self.trail.bottoms.is_empty() {
            storage::push(&mut self.trail.uppers, trace);
        }
    }
}

/// `animators` are by unit type. There is a trail for each chunk, which is filled if `traced`.
pub(crate) fn run(
    cx: &Context,
    animators: &[Option<Animator>],
    (agents, world_variables): (&mut Agents, &[u8]),
    playback: &mut Playback,
    (trails, traced): (&mut Vec<Trail>, bool),
    (outboxes, spares): (&mut [Outbox], &Spares<Vec<Upper>>),
) {
    let Agents { vitals, bodies, homes, fights, locks, variables, .. } = agents;
    let around = &Surroundings { cx, vitals, bodies, homes, locks, world_variables };
    let Playback { stacks, parameters, uppers } = playback;
    let layers = stacks.stride();
    uppers.resize(outboxes.len(), Vec::new());
    trails.resize_with(outboxes.len(), Trail::default);
    let chunks =
        izip!(fights.chunks_mut(CHUNK), outboxes, uppers, trails, stacks.row_chunks(), parameters.row_chunks());
    cx.workers.for_each(chunks.enumerate(), |(chunk, (fights, outbox, uppers, trail, stacks, mut parameters))| {
        let vitals = &around.vitals[chunk * CHUNK..][..fights.len()];
        bind(around, animators, chunk, (fights, variables), &mut parameters);

        // There is room for all to start a fade at once, as they do after an order.
        let (room, drawn) = (vitals.len() * layers, usize::from(traced));
        storage::make_room(uppers, room);
        storage::resize(&mut trail.bottoms, drawn * room, (Trace::zeroed(), 0));
        trail.uppers.clear();
        storage::make_room(&mut trail.uppers, drawn * room);
        let (first, recorder) = (chunk * CHUNK, Recorder { around, outbox, trail, slot: 0, names: &[], place: 0 });
        spares.with(|before| {
            before.clear();
            before.append(uppers);
            let mut chunk = Chunk { stacks, parameters, before, uppers, recorder };
            dispatch!(cx.level, simd => chunk.advance(simd, animators, first, vitals));
        });
    });
}

/// One chunk's stacks. Their uppers move from the last tick's list to the end of this one's.
struct Chunk<'a> {
    stacks: Rows<'a, Stored>,
    parameters: Rows<'a, u32>,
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
                (other.unit == own.unit && other.has(Vitals::PRESENT))
                    || animator_of(animators, other)
                        .is_some_and(|its| Arc::ptr_eq(&its.machine, &animator.machine) && driven(other) == driven(own))
            };
            let count = vitals[at..].iter().take_while(alike).count();
            self.recorder.names = &animator.names;
            for start in (at..at + count).step_by(GROUP) {
                let (machine, group) = (&*animator.machine, start..(start + GROUP).min(at + count));
                let (mut done, mut left) = ([0; limits::LAYERS], if driven(own) { u64::MAX } else { 0 });
                for (layer, done) in
                    done.iter_mut().enumerate().take(if driven(own) { 0 } else { machine.layers.len() })
                {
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
        let (layers, width) = (self.stacks.stride(), self.parameters.stride());
        let (stacks, rows) = (self.stacks.rows(start, count), &*self.parameters.rows(start, count));
        let (mut bases, mut parameters) = ([&stacks[layer].base; GROUP], [&rows[..width]; GROUP]);
        for lane in 1..count {
            (bases[lane], parameters[lane]) = (&stacks[lane * layers + layer].base, &rows[lane * width..][..width]);
        }
        let cruised = machine.layers[layer].cruise(simd, bases, &parameters, self.recorder.around.cx.seconds);
        let traces = self.recorder.trail.bottoms.get_mut(start * layers..(start + count) * layers);
        if layers == 1 {
            cruised.store(stacks[..count].iter_mut().map(|stored| &mut stored.base));
            if let Some(traces) = traces {
                cruised.trace(traces[..count].iter_mut().map(|bottom| &mut bottom.0));
            }
        } else {
            cruised.store(stacks.iter_mut().skip(layer).step_by(layers).map(|stored| &mut stored.base));
            cruised
                .trace(traces.unwrap_or_default().iter_mut().skip(layer).step_by(layers).map(|bottom| &mut bottom.0));
        }
        cruised.lanes
    }

    /// Steps each of an agent's layers for which its lane is not `done`.
    #[inline(never)]
    fn step(&mut self, machine: &Machine, driven: bool, slot: usize, done: &[u64], lane: usize) {
        let (Self { stacks, parameters, before, uppers, recorder }, at) = (self, slot % CHUNK);
        let (around, first_place) = (recorder.around, at * stacks.stride());
        let (stacks, parameters) = (&mut stacks.row(at)[..machine.layers.len()], parameters.row(at));
        if driven && !around.vitals[slot].has(Vitals::HOST_MOVED | Vitals::INACTIVE) {
            recorder.outbox.effects.push(drive(around, slot, machine, (stacks, before), parameters));
        }
        for (layer, stored) in stacks.iter_mut().enumerate().filter(|(layer, _)| done[*layer] >> lane & 1 == 0) {
            (recorder.slot, recorder.place) = (slot, first_place + layer);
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

/// The root motion of the step that an agent is about to make.
#[inline(never)]
fn drive(
    around: &Surroundings,
    slot: usize,
    machine: &Machine,
    (stacks, list): (&[Stored], &[Upper]),
    parameters: &[u32],
) -> Effect {
    let (cx, layers) = (around.cx, stacks.iter().map(|stored| stored.stack(list)).enumerate());
    let moved = layers.fold(Rigid::default(), |below, (layer, stack)| {
        machine.root_motion(layer, stack, parameters, cx.seconds, below)
    });
    let step = (moved.translation.xz() * f64::from(cx.unit(&around.vitals[slot]).scale)).as_vec2();
    let step = math::turn(step, around.bodies[slot].facing);
    let turn = (moved.rotation * DVec3::Z).xz().as_vec2().normalize_or(Vec2::Y);
    Effect::Drive { slot, step: if step.is_finite() { step } else { Vec2::ZERO }, turn }
}
