//! One tick, stage by stage.

use super::{World, context};
use crate::column::CHUNK;
use crate::crowd::{self, Effect, Ordered, Outbox, Report};
use crate::event::Item;
use crate::{EntityId, float_env, math, nav, tree};
use std::time::{Duration, Instant};

/// A part of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Commands,
    Tickets,
    Index,
    Targeting,
    Trees,
    Tasks,
    Steering,
    Routes,
    Movement,
    Combat,
    Animation,
    Events,
}

impl Stage {
    /// Every stage, in the order in which they run.
    pub const ALL: &[Self] = &[
        Self::Commands,
        Self::Tickets,
        Self::Index,
        Self::Targeting,
        Self::Trees,
        Self::Tasks,
        Self::Steering,
        Self::Routes,
        Self::Movement,
        Self::Combat,
        Self::Animation,
        Self::Events,
    ];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        self.c_name().to_str().unwrap_or_default()
    }

    pub(crate) fn c_name(self) -> &'static std::ffi::CStr {
        [
            c"commands",
            c"tickets",
            c"index",
            c"targeting",
            c"trees",
            c"tasks",
            c"steering",
            c"routes",
            c"movement",
            c"combat",
            c"animation",
            c"events",
        ][self as usize]
    }
}

/// The least route budget that is picked for a world, in cells.
const ROUTE_BUDGET: usize = 12_000;

impl World {
    /// Runs one tick.
    pub fn step(&mut self) {
        float_env::standard(|| {
            let mut start = Instant::now();
            for &stage in Stage::ALL {
                self.run(stage);
                let now = Instant::now();
                self.stage_times[stage as usize] = now - std::mem::replace(&mut start, now);
            }
        });
    }

    /// How long a stage took in the last step.
    pub fn stage_time(&self, stage: Stage) -> Duration {
        self.stage_times[stage as usize]
    }

    fn run(&mut self, stage: Stage) {
        let (cx, scratch) = (&context!(self), &mut self.scratch);
        let super::State {
            ref mut agents,
            ref mut minds,
            ref mut playback,
            ref globals,
            ref mut tasks,
            ref mut fields,
            ref mut pending,
            ref mut blows,
            ..
        } = self.state;
        let index = &mut self.lookup.get_mut().index;
        match stage {
            Stage::Commands => {
                self.run_queued_commands();
                self.collect_requests();
                self.spawn_armies();
            }
            Stage::Tickets => {
                self.run_tickets();
                self.give_scenario_orders();
                self.scratch.outboxes.resize_with(self.state.agents.slots().div_ceil(CHUNK), Outbox::default);
                self.activity.begin_tick(self.state.tick as u32, self.state.agents.slots());
            }
            Stage::Index => {
                self.drawing.begin_tick(agents, cx);
                if agents.slots() == 0 || cx.activity.awake.among(0..agents.slots()).next().is_some() {
                    index.rebuild(agents, cx.units, cx.workers);
                }
            }
            Stage::Targeting => crowd::targeting::run(cx, agents, index),
            Stage::Trees => {
                tree::run(
                    cx,
                    &self.content.brains,
                    (agents, &globals.variables),
                    minds,
                    playback,
                    &mut scratch.outboxes,
                );
                self.apply_effects();
            }
            Stage::Tasks => tasks.tick(&mut Ordered { cx, agents }, cx.workers, cx.seconds, pending),
            Stage::Steering => {
                crowd::steering::run(cx, agents, fields, &mut scratch.movement.movers, &mut scratch.outboxes)
            }
            Stage::Routes => {
                let Some(terrain) = cx.terrain else { return };
                scratch.outboxes.iter_mut().for_each(|outbox| scratch.demand.absorb(&mut outbox.demand));
                let budget = if globals.route_budget == 0 {
                    ROUTE_BUDGET.max(agents.slots() / 2)
                } else {
                    globals.route_budget as usize
                };
                let locate = |agent: EntityId| {
                    crowd::Vitals::standing(&agents.vitals, agent).map(|_| agents.bodies[agent.slot()].position)
                };
                nav::serve(
                    terrain,
                    fields,
                    self.planner.get_mut(),
                    &mut scratch.demand,
                    &mut agents.routes,
                    budget,
                    locate,
                );
            }
            Stage::Movement => crowd::movement::run(cx, agents, index, &mut scratch.movement),
            Stage::Combat => {
                crowd::combat::attack(cx, agents, &mut scratch.outboxes);
                scratch.outboxes.iter_mut().for_each(|outbox| blows.append(&mut outbox.blows));
                crowd::combat::land(cx, agents, index, blows, &mut scratch.reports, &mut scratch.killed);
                self.stop_the_killed();
                self.remove_the_expired();
            }
            Stage::Animation => {
                crowd::animate::run(
                    cx,
                    &self.content.animators,
                    (agents, &globals.variables),
                    playback,
                    (&mut self.drawing.trails, self.drawing.interpolate),
                    (&mut scratch.outboxes, &scratch.uppers),
                );
                self.apply_effects();
            }
            Stage::Events => self.finish_tick(),
        }
    }

    fn apply_effects(&mut self) {
        let super::State { agents, minds, playback, globals, .. } = &mut self.state;
        for effect in self.scratch.outboxes.iter_mut().flat_map(|outbox| outbox.effects.drain(..)) {
            match effect {
                Effect::Signal { from, to, radius, event } => {
                    let mut deliver = |slot: usize| {
                        if let Some(brain) = &self.content.brains[usize::from(agents.vitals[slot].unit)] {
                            self.activity.stir(slot);
                            brain.tree.deliver(&mut minds.minds[slot], Some(event));
                        }
                    };
                    agents.slot(to).into_iter().for_each(&mut deliver);
                    if radius > 0.0 {
                        let (centre, team) = (agents.bodies[from].position, agents.vitals[from].team);
                        self.lookup.get_mut().index.friends(agents, centre, radius, team, |slot| {
                            if slot != from {
                                deliver(slot)
                            }
                        });
                    }
                }
                Effect::SetWorldVariable { variable, value } => variable.set(&mut globals.variables, value),
                Effect::Play { slot, layer, state, crossfade } => {
                    if let Some(animator) = &self.content.animators[usize::from(agents.vitals[slot].unit)] {
                        playback.change(slot, layer, |stack, parameters| {
                            animator.machine.play(layer, stack, parameters, state, crossfade, 0.0)
                        });
                    }
                }
                Effect::Drive { slot, step, turn } => {
                    let (body, radius) =
                        (&mut agents.bodies[slot], self.content.units[usize::from(agents.vitals[slot].unit)].radius);
                    self.activity.stir(slot);
                    let step = math::confine(step);
                    body.position = self.terrain.as_ref().map_or(math::confine(body.position + step), |terrain| {
                        terrain.grid.walk(body.position, step, radius)
                    });
                    body.facing = math::turn(turn, body.facing).normalize_or(body.facing);
                }
            }
        }
    }

    /// Takes those who have just begun to die out of their trees.
    pub(super) fn stop_the_killed(&mut self) {
        while let Some(slot) = self.scratch.killed.pop() {
            self.stop_tree(slot);
        }
    }

    pub(super) fn stop_tree(&mut self, slot: usize) {
        let super::State { agents, minds, .. } = &mut self.state;
        if let Some(brain) = &self.content.brains[usize::from(agents.vitals[slot].unit)] {
            brain.tree.cancel_host_tasks(
                agents.id(slot),
                &minds.minds[slot],
                0,
                (minds.masks.row(slot), minds.memory.row(slot)),
                &mut self.scratch.reports,
            );
        }
        minds.columns_mut().for_each(|column| column.zero(slot));
    }

    fn remove_the_expired(&mut self) {
        for chunk in 0..self.scratch.outboxes.len() {
            while let Some(agent) = self.scratch.outboxes[chunk].expired.pop() {
                self.remove(agent);
            }
        }
    }

    /// Removes an agent that exists, other than by a ticket's request.
    pub(super) fn remove(&mut self, agent: EntityId) {
        self.scratch.reports.add(Report::Removed, 0, Item { agent, ..Item::default() });
        self.state.tickets.remove(agent);
        self.clear_slot(agent.slot());
    }

    fn finish_tick(&mut self) {
        let scratch = &mut self.scratch;
        scratch.outboxes.iter_mut().for_each(|outbox| scratch.reports.absorb(&mut outbox.reports));
        scratch.reports.flush(&self.content.names, &mut self.state.pending);
        std::mem::swap(&mut self.events, &mut self.state.pending);
        self.state.pending.clear();
        self.state.tick += 1;
        (self.repeated, self.horizon) = (self.state.tick <= self.horizon, self.horizon.max(self.state.tick));
        self.touch();
        self.record_tick();
    }
}
