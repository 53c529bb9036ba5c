//! The stage that moves agents: in each of a tick's steps, avoidance and then walking.

use super::walking::{Block, Walking};
use super::{Cadence, Plan, Presence, Reversals, SQUAD, avoidance};
use crate::agents::activity::Slots;
use crate::agents::{Activity, Agents, Body, Context, Crowd, System};
use crate::column::{BLOCK, CHUNK, Wait, wait};
use crate::lanes;
use crate::parallel::Spares;
use crate::simd::dispatch;
use crate::spatial::Moves;
use crate::storage;
use itertools::izip;
use parking_lot::Mutex;
use std::sync::atomic::AtomicBool;

#[derive(Default)]
pub(crate) struct Scratch {
    /// By slot. All are false between steps.
    disturbed: Vec<AtomicBool>,
    avoidance: Spares<avoidance::Scratch>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        storage::bytes(&self.disturbed) + self.avoidance.bytes(avoidance::Scratch::bytes)
    }
}

/// What walking writes for one chunk of slots.
struct Chunk<'a> {
    first: usize,
    bodies: &'a mut [Body],
    presences: &'a mut [Presence],
    reversals: &'a mut [Reversals],
    steer_waits: &'a mut [Wait],
    avoid_waits: &'a mut [Wait],
    walk_waits: &'a mut [Wait],
    disturbed: &'a mut [AtomicBool],
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, scratch: &mut Scratch) {
    let steps = super::steps_in(cx.seconds);
    storage::make_room(&mut scratch.disturbed, crowd.agents.slots());
    scratch.disturbed.resize_with(crowd.agents.slots(), AtomicBool::default);
    for step in 0..steps {
        let cadence = Cadence::of_step(cx.tick, cx.seconds, step);
        if step > 0 {
            crowd.build_index(cx.units, &cadence, cx.workers);
        }
        if let Some(moves) = take_step(cx, crowd, scratch, cadence, step + 1 == steps) {
            crowd.note_moves(moves);
        }
    }
}

/// `None` if no body has changed.
fn take_step(
    cx: &Context,
    crowd: &mut Crowd,
    scratch: &mut Scratch,
    cadence: Cadence,
    ends_tick: bool,
) -> Option<Moves> {
    let System { agents, activity, index, presences, moved, .. } = crowd.for_system();
    let Agents { vitals, bodies, courses, plans, reversals, maneuvers, steer_waits, avoid_waits, walk_waits, .. } =
        agents;
    let Scratch { disturbed, avoidance: spares } = scratch;
    let blocks = activity.awake_chunks(vitals.len()).flat_map(|slots| slots.step_by(BLOCK));
    let (mut anyone_plans, mut loose_ones_plan) = (false, false);
    for first in blocks {
        let due = wait::due(&avoid_waits[first..vitals.len().min(first + BLOCK)]);
        anyone_plans |= due != 0;
        loose_ones_plan |= due & index.loose_among(first) != 0;
    }
    if anyone_plans {
        let stage = avoidance::Stage {
            cx,
            cadence,
            index,
            presences,
            vitals,
            bodies,
            maneuvers,
            waits: avoid_waits,
            disturbed,
        };
        stage.run(loose_ones_plan, plans, spares);
    }

    let walking = Walking::new(cx, activity, cadence, ends_tick, vitals, courses, plans);
    let all_moves = Mutex::new(None::<Moves>);
    let chunks = izip!(
        (0..).step_by(CHUNK),
        bodies.chunks_mut(CHUNK),
        presences.chunks_mut(CHUNK),
        reversals.chunks_mut(CHUNK),
        steer_waits.chunks_mut(CHUNK),
        avoid_waits.chunks_mut(CHUNK),
        walk_waits.chunks_mut(CHUNK),
        disturbed.chunks_mut(CHUNK),
    );
    let chunks = chunks.filter(|chunk| activity.is_awake(chunk.0));
    cx.workers.for_each(
        chunks,
        |(first, bodies, presences, reversals, steer_waits, avoid_waits, walk_waits, disturbed)| {
            let mut chunk =
                Chunk { first, bodies, presences, reversals, steer_waits, avoid_waits, walk_waits, disturbed };
            chunk.schedule_plans(&cadence, plans);
            if anyone_plans {
                chunk.hasten_the_disturbed(&cadence);
            }
            if let Some(moves) = chunk.walk(cx, activity, moved, &walking) {
                let all = &mut *all_moves.lock();
                *all = Some(moves.with(all.unwrap_or(Moves::NONE)));
            }
        },
    );
    all_moves.into_inner()
}

impl Chunk<'_> {
    /// Those who have just planned begin to wait for their next turn, and to walk if they now have cause to.
    fn schedule_plans(&mut self, cadence: &Cadence, plans: &[Plan]) {
        for (block, waits) in self.avoid_waits.chunks_mut(BLOCK).enumerate() {
            for lane in lanes::each(wait::count_down(waits)) {
                let at = block * BLOCK + lane;
                let plan = &plans[self.first + at];
                if plan.period > 0 {
                    waits[lane] = cadence.wait(self.first + at, plan.period);
                }
                if self.walk_waits[at] == Wait::NEVER {
                    self.walk_waits[at] = Wait::NOW;
                }
            }
        }
    }

    fn hasten_the_disturbed(&mut self, cadence: &Cadence) {
        for (at, (waits, disturbed)) in
            self.avoid_waits.chunks_mut(SQUAD).zip(self.disturbed.chunks_mut(SQUAD)).enumerate()
        {
            let soon = cadence.wait(self.first + SQUAD * at, cadence.short);
            for (wait, disturbed) in waits.iter_mut().zip(disturbed) {
                wait.shorten(if std::mem::take(disturbed.get_mut()) { soon } else { Wait::NEVER });
            }
        }
    }

    /// `None` if no body has changed.
    fn walk(&mut self, cx: &Context, activity: &Activity, moved: &Slots, walking: &Walking) -> Option<Moves> {
        // A body that has changed stays on the list into the next tick, when drawing notes where it is.
        let listed = Wait::of(super::steps_in(cx.seconds));
        let steered = Wait::of(Cadence::new(cx.tick, cx.seconds).long);
        let waits = izip!(
            self.walk_waits.chunks_mut(BLOCK),
            self.steer_waits.chunks_mut(BLOCK),
            self.avoid_waits.chunks_mut(BLOCK)
        );
        let blocks = izip!(
            (self.first..).step_by(BLOCK),
            waits,
            self.bodies.chunks_mut(BLOCK),
            self.presences.chunks_mut(BLOCK),
            self.reversals.chunks_mut(BLOCK)
        );
        let mut all_moves = None;
        for (first, (walk_waits, steer_waits, avoid_waits), bodies, presences, reversals) in blocks {
            let lanes = wait::running(walk_waits);
            if lanes == 0 {
                continue;
            }
            wait::count_down(walk_waits);
            let block = Block { first, bodies, presences, reversals };
            let changes = dispatch!(widest cx.level, simd => walking.walk_block(simd, block, lanes));
            activity.paced.add_word(first, changes.speeds);
            moved.add_word(first, changes.bodies);
            wait::restart(walk_waits, changes.bodies, listed);
            wait::restart(avoid_waits, changes.deflected, Wait::NOW);
            wait::start(steer_waits, changes.bodies, steered);
            if changes.bodies != 0 {
                all_moves = Some(changes.moves.with(all_moves.unwrap_or(Moves::NONE)));
            }
        }
        all_moves
    }
}
