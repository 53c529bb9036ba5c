//! Lets agents onto links, as far as there is room, and carries them across.

use super::Stance;
use super::presence::STOREY;
use crate::agents::{Context, Crowd, Figure, System, Unit, VitalFlags, Vitals};
use crate::animation::Animator;
use crate::event::{EventKind, Events, Heading, Item};
use crate::ground::{Crossing, Link, LinkMotion, Passage, Terrain};
use crate::routes::Navigation;
use crate::{EntityId, combat, math, storage};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::f32::consts::TAU;

/// Seconds over which a link's animation state fades in and out.
const CROSSFADE: f32 = 0.15;
/// Those who get on a link within so many seconds of each other are given different places to land.
const HEADWAY: f32 = 0.3;
/// Such places lie on rings about its end, with so many on each. The rings are an agent's width apart.
const LANDINGS: [u32; 3] = [1, 6, 12];
/// One who waits to come off nudges those who can make way, by so many metres a second.
const NUDGE: f32 = 2.0;
/// Those whom others push back are nudged only once in so many seconds.
const NUDGE_SECONDS: f32 = 0.7;

#[derive(Default)]
pub(crate) struct Scratch {
    /// By link: how many are on it.
    riders: Vec<u32>,
    /// Who has got on or off in this tick.
    changes: Vec<(Passage, EntityId)>,
    /// The slots of those who have come off, and whom the index may still have far away.
    landed: Vec<usize>,
}

/// What links work on.
pub(crate) struct Links<'a> {
    pub cx: &'a Context<'a>,
    pub terrain: &'a Terrain,
    /// By unit type.
    pub animators: &'a [Option<Animator>],
    pub crowd: &'a mut Crowd,
    pub navigation: &'a mut Navigation,
    pub events: &'a mut Events,
    pub scratch: &'a mut Scratch,
}

impl<'a> Links<'a> {
    /// `arrivals` are the slots of those who stand at the start of a link.
    pub fn run(&mut self, arrivals: &mut Vec<(u32, Passage)>) {
        self.keep(Self::carry);
        self.scratch.riders.clear();
        self.scratch.riders.resize(self.terrain.ground.links().len(), 0);
        for crossing in &self.navigation.crossings {
            self.scratch.riders[{ crossing.passage }.link()] += 1;
        }
        for (slot, passage) in arrivals.drain(..) {
            self.admit(slot as usize, passage);
        }
        self.report(EventKind::LinkStart);
    }

    /// Puts those of some slots, which are in order, at the far ends of their links.
    pub fn finish(&mut self, slots: &[usize]) {
        self.keep(|links, crossing| {
            let is_meant = slots.binary_search(&{ crossing.agent }.slot()).is_ok() && links.is_on_link(crossing.agent);
            if is_meant {
                links.put(crossing.agent.slot(), crossing.to.into());
            }
            !is_meant
        });
    }

    fn link(&self, passage: Passage) -> &'a Link {
        &self.terrain.ground.links()[passage.link()]
    }

    fn is_on_link(&self, agent: EntityId) -> bool {
        Vitals::present(&self.crowd.agents.vitals, agent).is_some_and(|vitals| vitals.has(VitalFlags::ON_LINK))
    }

    /// Ends the crossings that `goes_on` does not keep.
    fn keep(&mut self, goes_on: impl Fn(&mut Self, &mut Crossing) -> bool) {
        self.scratch.landed.clear();
        let mut crossings = std::mem::take(&mut self.navigation.crossings);
        crossings.retain_mut(|crossing| {
            let (goes_on, agent) = (goes_on(self, crossing), crossing.agent);
            if !goes_on {
                storage::push(&mut self.scratch.changes, (crossing.passage, agent));
                if let Some(slot) = self.crowd.agents.slot(agent) {
                    self.crowd.edit(slot).vitals().flags.remove(VitalFlags::ON_LINK);
                    self.animate(slot, crossing.passage, false);
                    storage::push(&mut self.scratch.landed, slot);
                }
            }
            goes_on
        });
        self.navigation.crossings = crossings;
        self.report(EventKind::LinkEnd);
    }

    fn carry(&mut self, crossing: &mut Crossing) -> bool {
        if !self.is_on_link(crossing.agent) {
            return false;
        }
        let (slot, link) = (crossing.agent.slot(), self.link(crossing.passage));
        let Figure { vitals, body } = self.crowd.agents.figure(slot);
        if vitals.has(VitalFlags::DYING) || link.is_gone {
            let feet = body.feet();
            self.put(slot, feet.with_y(self.terrain.floor_under(feet)));
            return false;
        }
        let hangs_on = self.cx.unit(vitals).combatant.stunned && link.motion != LinkMotion::Jump;
        if hangs_on || link.motion == LinkMotion::Host || vitals.has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE) {
            return true;
        }
        let ticks = crossing.ticks.saturating_add(1);
        let share = (ticks as f32 + 0.001) * self.cx.seconds / link.seconds;
        let (from, to) = (Vec3::from(crossing.from), Vec3::from(crossing.to));
        let next = link.carry(from, to, share);
        let width = 2.0 * self.cx.unit(vitals).radius;
        let is_landing = (next.y - to.y).abs() < STOREY && next.xz().distance(to.xz()) < 2.0 * width;
        if is_landing && let Some(other) = self.one_in_the_way(slot, next, share >= 1.0) {
            self.nudge(slot, other, (to - from).xz().normalize_or_zero());
            return true;
        }
        crossing.ticks = ticks;
        self.put(slot, next);
        share < 1.0
    }

    /// Someone into whom an agent would move at a point. Unless it `comes_off` there, it may move away from one it touches.
    fn one_in_the_way(&mut self, slot: usize, point: Vec3, comes_off: bool) -> Option<usize> {
        /// Metres that anyone may have moved since the index was built, and the share of their radii by which two may overlap.
        const STRIDE: f32 = 1.0;
        const OVERLAP: f32 = 0.1;
        let (cx, System { agents, index, .. }) = (self.cx, self.crowd.for_system());
        let (own, here) = (cx.unit(&agents.vitals[slot]), agents.bodies[slot].position);
        let is_in_the_way = |other: usize| {
            let (vitals, body) = (&agents.vitals[other], &agents.bodies[other]);
            let apart = body.position.distance(point.xz());
            other != slot
                && vitals.is_standing()
                && !vitals.has(VitalFlags::ON_LINK)
                && cx.unit(vitals).walks()
                && (body.height - point.y).abs() < STOREY
                && apart < (1.0 - OVERLAP) * (own.squeezed_radius + cx.unit(vitals).squeezed_radius)
                && (comes_off || apart <= body.position.distance(here))
        };
        let mut found = self.scratch.landed.iter().copied().filter(|&other| is_in_the_way(other)).min();
        let reach = own.radius + STRIDE;
        index.visit_touching(point.xz() - reach, point.xz() + reach, |other| {
            if found.is_none_or(|found| other < found) && is_in_the_way(other) {
                found = Some(other);
            }
        });
        found
    }

    /// Whether someone stands at a point, and so will probably still be there.
    fn is_taken(&mut self, slot: usize, point: Vec3) -> bool {
        self.one_in_the_way(slot, point, true).is_some_and(|other| self.crowd.agents.bodies[other].speed < 0.5 * NUDGE)
    }

    /// Those who fight, hold their ground or are too heavy stay where they are.
    fn nudge(&mut self, slot: usize, other: usize, onward: Vec2) {
        let agents = &self.crowd.agents;
        let [own, theirs] = [slot, other].map(|slot| self.cx.unit(&agents.vitals[slot]));
        let makes_way = matches!(agents.courses[other].stance, Stance::YIELDING | Stance::UPRIGHT)
            && theirs.mass < Unit::SOLID_RATIO * own.mass
            && theirs.gait.speed > 0.0
            && !agents.vitals[other].has(VitalFlags::HOST_MOVED);
        let (body, is_free) = (&agents.bodies[other], agents.plans[other].push == Vec2::ZERO);
        let away = (body.position - agents.bodies[slot].position).normalize_or_zero();
        let direction = (away + onward).normalize_or(Vec2::X);
        // One who is hemmed in would only rattle.
        let is_due = is_free || self.cx.tick.is_multiple_of(self.cx.ticks(NUDGE_SECONDS));
        if makes_way && is_due && body.velocity.length() < 0.5 * NUDGE {
            combat::jostle(self.crowd, other, direction * NUDGE);
        }
    }

    /// The places at or beside the end of a link, which nobody who has just got on is heading for. The nearest comes first.
    fn landings(&self, slot: usize, passage: Passage, end: Vec3) -> SmallVec<[Vec3; 19]> {
        let (unit, crossings) = (self.cx.unit(&self.crowd.agents.vitals[slot]), &self.navigation.crossings);
        let width = 2.0 * unit.squeezed_radius;
        let recent = crossings.iter().rev().take_while(|other| other.ticks as f32 * self.cx.seconds < HEADWAY);
        let recent = recent.filter(|other| passage == { other.passage });
        let ring = |(ring, count): (usize, u32)| {
            (0..count).map(move |at| math::heading(TAU * at as f32 / count as f32) * (ring as f32 * width))
        };
        let places = LANDINGS.into_iter().enumerate().flat_map(ring).map(|offset| end.xz() + offset);
        let is_free = |place: &Vec2| recent.clone().all(|other| math::flat(other.to).distance(*place) > 0.9 * width);
        let on_ground =
            |place: Vec2| if place == end.xz() { Some(end) } else { self.cx.straight_walk(unit, end, place) };
        places.filter(is_free).filter_map(on_ground).collect()
    }

    fn put(&mut self, slot: usize, point: Vec3) {
        self.crowd.edit(slot).body().put(point);
    }

    fn admit(&mut self, slot: usize, passage: Passage) {
        let (link, figure) = (self.link(passage), self.crowd.agents.figure(slot));
        let has_room = link.capacity == 0 || self.scratch.riders[passage.link()] < link.capacity;
        let may_start = has_room && !self.cx.unit(figure.vitals).combatant.stunned;
        let landing = self.terrain.landing(self.cx.traveller(figure.vitals), passage);
        let Some(end) = landing.filter(|_| may_start) else { return };
        let (id, from, places) = (figure.vitals.id(slot), figure.body.feet(), self.landings(slot, passage, end));
        let Some(&nearest) = places.first() else { return };
        let to = places.into_iter().find(|&place| !self.is_taken(slot, place)).unwrap_or(nearest);
        self.scratch.riders[passage.link()] += 1;
        storage::push(&mut self.scratch.changes, (passage, id));
        let crossing = Crossing { agent: id, passage, ticks: 0, from: from.into(), to: to.into() };
        storage::push(&mut self.navigation.crossings, crossing);

        let mut agent = self.crowd.edit(slot);
        agent.vitals().flags.insert(VitalFlags::ON_LINK);
        agent.forget_maneuver();
        agent.route().iter_mut().for_each(|route| route.take_link(self.navigation));
        let body = agent.body();
        let [start, finish] = [passage.start(), passage.finish()].map(|end| Vec3::from(link.ends[end]));
        // One who climbs down faces the ladder too.
        let climbs_down = link.climbs() && finish.y < start.y;
        let heading = if climbs_down { start - finish } else { finish - start };
        body.facing = heading.xz().try_normalize().unwrap_or(body.facing);
        body.velocity = Vec2::ZERO;
        self.animate(slot, passage, true);
    }

    /// Plays the link's state, or goes back from it to the machine's first.
    fn animate(&mut self, slot: usize, passage: Passage, begins: bool) {
        let vitals = self.crowd.agents.vitals[slot];
        let Some((name, animator)) =
            self.link(passage).state.as_ref().zip(self.animators[usize::from(vitals.unit)].as_ref())
        else {
            return;
        };
        let machine = &animator.machine;
        if let Some(state) = machine.find_state(0, name).ok().filter(|_| !vitals.has(VitalFlags::DYING)) {
            let state = if begins { state } else { machine.layers[0].default.into() };
            self.crowd
                .edit(slot)
                .change_stack(0, |stack, parameters| machine.play(0, stack, parameters, state, CROSSFADE, 0.0));
        }
    }

    /// Makes an event for each link.
    fn report(&mut self, kind: EventKind) {
        let changes = &mut self.scratch.changes;
        changes.sort_unstable_by_key(|(passage, agent)| (passage.link(), agent.slot()));
        for batch in changes.chunk_by(|a, b| a.0.link() == b.0.link()) {
            let index = batch[0].0.link();
            let link = &self.terrain.ground.links()[index];
            let item = |&(passage, agent): &(Passage, EntityId)| Item {
                agent,
                detail: passage.start() as u32,
                value: link.seconds,
                ..Item::default()
            };
            self.events.add(Heading { id: index as u32, ..kind.named(&link.name) }, batch.iter().map(item));
        }
        changes.clear();
    }
}
