//! One tick, stage by stage.

use super::{Scratch, Simulation, State, spawn};
use crate::agents::Outbox;
use crate::animation::{Trail, animate};
use crate::behaviour::{Ordered, tree};
use crate::column::CHUNK;
use crate::combat::targeting::Knowledge;
use crate::combat::{fog, missile, targeting};
use crate::motion::routing::Routing;
use crate::motion::{Cadence, flight, maneuver, movement, routing, steering};
use crate::places;
use crate::routes::Budget;
use crate::task::Clock;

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

/// The least route budget that is picked for a world, in cells a second.
const ROUTE_BUDGET: usize = 360_000;
/// With that budget, so many searches a second are made for agents without routes, whatever they cost.
const OWED_SEARCHES: usize = 450;
/// The longest that a crowd waits for its flow field to be solved.
const FIELD_SECONDS: f32 = 0.15;

impl Simulation {
    /// Runs one stage. The caller carries out the players' commands, and gives a trail for each chunk if it draws.
    pub fn run(&mut self, stage: Stage, trails: &mut [Trail]) {
        let cx = &self.setting.context(&self.state);
        let content = &*self.setting.content;
        let State { crowd, globals, tasks, blows, combat, pending, .. } = &mut self.state;
        let Scratch {
            movement,
            actions,
            targeting,
            incoming,
            strikes,
            fog: fog_scratch,
            animation,
            outboxes,
            casualties,
            ..
        } = &mut self.scratch;
        match stage {
            Stage::Commands => {}
            Stage::Tickets => {
                self.run_tickets();
                self.run_pending_spawns();
                self.settle();
                self.update_buildings();
                self.give_scenario_orders();
                self.ready_crowd();
            }
            Stage::Index => crowd.build_index(cx.units, &Cadence::of_step(cx.tick, cx.seconds, 0), cx.workers),
            Stage::Targeting => {
                crowd.notice_new_orders();
                fog::run(cx, crowd, fog_scratch);
                incoming.count(cx, crowd, blows, &combat.missiles);
                targeting::run(cx, crowd, Knowledge { world_variables: &globals.variables, incoming }, targeting);
                crowd.forget_the_fallen();
            }
            Stage::Trees => {
                tree::run(cx, &content.trees, crowd, &globals.variables, tasks, outboxes, actions);
                let (trees, animators) = (&content.trees, &content.animators);
                tree::actions::apply(cx, trees, animators, crowd, &mut globals.variables, outboxes, actions);
            }
            Stage::Tasks => {
                crowd.hand_news_to_tasks();
                let clock = Clock { tick: cx.tick, seconds: cx.seconds };
                tasks.tick(&mut Ordered::new(cx, crowd, &self.planner), cx.workers, clock, pending)
            }
            Stage::Steering => self.steer(),
            Stage::Routes => self.find_routes(),
            Stage::Movement => {
                missile::fly(cx, crowd, &mut combat.missiles, strikes);
                movement::run(cx, crowd, movement);
                if content.has_flyers {
                    flight::run(cx, crowd);
                }
                self.with_links(|links, demand| links.run(&mut demand.arrivals));
                self.carry_loads();
            }
            Stage::Combat => {
                self.fight();
                self.do_deeds();
                self.see_to_places();
                self.remove_the_expired();
            }
            Stage::Animation => {
                animate::run(cx, &content.animators, crowd, &globals.variables, trails, outboxes, animation)
            }
            Stage::Events => {
                outboxes.iter_mut().for_each(|outbox| casualties.reports.absorb(&mut outbox.reports));
                casualties.reports.flush(&content.names, &crowd.agents, pending);
                crowd.put_chunks_to_sleep(cx, |chunk| actions.has_work_in(chunk) || animation.has_work_in(chunk));
                self.update_buildings();
                self.shrink();
                self.state.tick += 1;
            }
        }
    }

    fn ready_crowd(&mut self) {
        let crowd = &mut self.state.crowd;
        self.scratch.outboxes.resize_with(crowd.agents.slots().div_ceil(CHUNK), Outbox::default);
        crowd.begin_tick();
        if !self.setting.quick_paths {
            crowd.edit_all();
        }
    }

    /// Gives back the room of a crowd that has gone, so that those who are left cost no more than if it had never been.
    fn shrink(&mut self) {
        if self.state.tickets.drop_free_slots(CHUNK) {
            self.state.crowd.set_slots(self.state.tickets.slots());
            self.state.crowd = self.state.crowd.clone();
            self.state.tickets = self.state.tickets.clone();
            self.scratch = Scratch::default();
        }
    }

    fn route_budget(&self) -> Budget {
        let rate = self.setting.content.tick_rate as usize;
        let mut agents = self.state.crowd.agents.slots();
        self.state.crowd.with_index(|index| agents -= index.inert_count());
        let field_ticks = (FIELD_SECONDS * rate as f32) as u32;
        match self.state.globals.route_budget {
            0 => Budget {
                work: ROUTE_BUDGET.max(15 * agents) / rate,
                searches: OWED_SEARCHES.div_ceil(rate),
                field_ticks,
                tick_rate: rate as u32,
            },
            work => Budget { work: work as usize, searches: 1, field_ticks, tick_rate: rate as u32 },
        }
    }

    fn steer(&mut self) {
        let route_work = self.route_budget().work;
        let cx = &self.setting.context(&self.state);
        let State { crowd, navigation, .. } = &mut self.state;
        let Scratch { routes, outboxes, .. } = &mut self.scratch;
        crowd.notice_new_orders();
        steering::run(cx, crowd, navigation, routes, route_work, outboxes);
        maneuver::review(cx, crowd, outboxes);
    }

    fn find_routes(&mut self) {
        let budget = self.route_budget();
        let Self { setting, state, planner, scratch } = self;
        let cx = &setting.context(state);
        let Scratch { routes, outboxes, .. } = scratch;
        let routing =
            Routing { navigation: &mut state.navigation, planner: planner.get_mut(), service: routes, budget };
        routing::run(cx, &mut state.crowd, routing, outboxes);
    }

    fn carry_loads(&mut self) {
        if self.setting.content.rulebook.has_carriers {
            places::carry(&self.setting.context(&self.state), &mut self.state.crowd);
        }
    }

    fn see_to_places(&mut self) {
        let cx = &self.setting.context(&self.state);
        let Scratch { casualties, places, .. } = &mut self.scratch;
        places::run(cx, &mut self.state.crowd, &self.state.globals.variables, casualties, places);
        while let Some(slot) = self.scratch.places.doomed.pop() {
            self.resolve_now(|resolver| resolver.kill(slot));
        }
        self.settle();
    }

    fn remove_the_expired(&mut self) {
        let Scratch { outboxes, places, casualties, .. } = &mut self.scratch;
        let expired = outboxes.iter_mut().flat_map(|outbox| outbox.expired.drain(..).rev());
        for agent in expired.chain(places.vanished.drain(..)) {
            if self.state.crowd.agents.slot(agent).is_some() {
                spawn::remove(&self.setting, &mut self.state, agent, &mut casualties.reports);
            }
        }
    }
}
