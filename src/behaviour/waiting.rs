//! Tells an agent that waits with good cause from one that is stuck.

use crate::agents::{Context, Crowd, FightFlags, Unit, VitalFlags};
use crate::motion::Stance;
use crate::task::{Delay, Duty, Lock};
use glam::{Vec3, Vec3Swizzles};
use itertools::Itertools;
use std::sync::OnceLock;

/// Its neighbours are within so many of its radii, and so many metres more.
const NEAR_RADII: f32 = 4.0;
const NEAR_METRES: f32 = 1.5;
/// With so many under way within three times that distance, it is in a crowd, which may stand still for good reasons.
/// One at the very fringe of `crowds/door.toml` has about 90.
const CROWD: usize = 48;
/// The share of its speed at which one has got through.
const STRIDE: f32 = 0.6;
/// Ground that leaves it under this share of its speed is cause enough.
const BOG: f32 = 0.4;
/// Metres for which a single file may reach back from a link, or from a target that others are at.
const FILE_METRES: f32 = 16.0;
/// Metres from its goal beyond which an agent does not look for someone who stands on that.
const LARGEST_OCCUPANT: f32 = 8.0;
/// Seconds for which one waits for others to make way at its goal, and the radii within which those then count.
const MAKING_WAY_SECONDS: f32 = 1.0;
const CROWDED_RADII: f32 = 4.0;

fn near(unit: &Unit) -> f32 {
    NEAR_RADII * unit.radius + NEAR_METRES
}

/// Whether the queue of one with some lock still moves, however far ahead.
fn has_fellow(own: &Lock, striders: &[Lock]) -> bool {
    striders.iter().any(|theirs| {
        let has_same_task = ({ theirs.move_to }, { theirs.chase }) == ({ own.move_to }, { own.chase });
        has_same_task || (theirs.is_moving() && { theirs.destination } == { own.destination })
    })
}

impl Crowd {
    /// It is asked only of one who has got nowhere for a long time. `striders` is kept for the others who ask in a tick.
    #[inline(never)]
    pub(super) fn delay(&self, cx: &Context, slot: usize, striders: &OnceLock<Vec<Lock>>) -> Delay {
        let (own, lock) = (&self.agents.vitals[slot], &self.agents.locks[slot]);
        let unit = cx.unit(own);
        let near = near(unit);
        let is_behind_fighters = self.count_around(cx, slot, near, |other| self.is_fighting(other)) > 0;
        if is_behind_fighters || self.waits_for_target(cx, slot) || self.waits_for_link(cx, slot) {
            return Delay::Turn;
        }
        // One that has no attack only follows, and a building waits for its target to come in range.
        let attends = lock.is_chasing() && (!unit.combatant.is_armed() || unit.footprint.is_some());
        let is_at_heel = || self.count_around(cx, slot, near, |other| other == { lock.target }.slot()) > 0;
        if attends && is_at_heel() {
            return Delay::Turn;
        }
        let is_under_way =
            |other: usize| self.agents.locks[other].is_held() || self.agents.maneuvers[other].held_ticks > 0;
        let feet = self.agents.bodies[slot].feet();
        let is_bogged = cx
            .terrain_under(unit)
            .is_some_and(|terrain| terrain.changes_speeds && terrain.footing(unit.mobility).speed_at(feet) < BOG);
        let stands = attends || is_bogged || lock.duty == Duty::GUARD || own.has(VitalFlags::HOST_MOVED);
        let has_company = self.count_around(cx, slot, near, is_under_way) > 0;
        let is_in_crowd = self.count_around(cx, slot, 3.0 * near, is_under_way) >= CROWD;
        if has_company && has_fellow(lock, striders.get_or_init(|| self.striders(cx))) {
            return Delay::Turn;
        }
        if stands || is_in_crowd { Delay::Standstill } else { Delay::Unexplained }
    }

    /// Whether an agent has come up to another, who stands so near to a point that it cannot, and will not make way.
    #[inline]
    pub(super) fn is_beside_occupant(&self, cx: &Context, slot: usize, point: Vec3) -> bool {
        let (own, position) = (&self.agents.vitals[slot], self.agents.bodies[slot].position);
        let (unit, feet) = (cx.unit(own), self.agents.bodies[slot].feet());
        let route = self.agents.routes.row(slot).first();
        let point = route.and_then(|route| route.end_instead_of(point, feet)).unwrap_or(point);
        // One who has not made way by now has nowhere to go.
        let has_waited = self.agents.maneuvers[slot].is_held_for(cx, MAKING_WAY_SECONDS);
        let is_occupant = |other: usize| {
            let (theirs, course) = (self.agents.figure(other), &self.agents.courses[other]);
            let is_friend = theirs.vitals.team_bit() & cx.enemies(own) == 0;
            let is_solid = cx.unit(theirs.vitals).mass >= Unit::SOLID_RATIO * unit.mass;
            let makes_way =
                course.walks() || (course.stance == Stance::YIELDING && is_friend && !is_solid && !has_waited);
            // Those who were sent to other points beside it may fill the way from there.
            let reach = cx.unit(theirs.vitals).radius + unit.radius * if has_waited { CROWDED_RADII } else { 0.5 };
            !makes_way
                && cx.unit(theirs.vitals).walks() == unit.walks()
                && cx.unit(theirs.vitals).footprint.is_none()
                && theirs.body.position.distance(point.xz()) < reach
                && cx
                    .straight_walk(unit, feet, theirs.body.position)
                    .is_some_and(|end| (end.y - theirs.body.height).abs() < 1.0)
                && cx.straight_walk(unit, theirs.body.feet(), cx.settle(unit, point).xz()).is_some()
        };
        position.distance(point.xz()) < LARGEST_OCCUPANT
            && self.count_around(cx, slot, 2.0 * unit.radius, is_occupant) > 0
            && (cx.on_floor(point).y - self.agents.bodies[slot].height).abs() < unit.height + unit.altitude
    }

    /// Whether one who gets no further is a few steps from a point, with nothing but others in between.
    pub(super) fn is_crowded_out(&self, cx: &Context, slot: usize, point: Vec3) -> bool {
        let (unit, feet) = (cx.unit(&self.agents.vitals[slot]), self.agents.bodies[slot].feet());
        let goal = cx.settle(unit, point);
        feet.xz().distance(goal.xz()) < near(unit)
            && cx.straight_walk(unit, feet, goal.xz()).is_some_and(|end| unit.flies() || (end.y - goal.y).abs() < 1.0)
            && self.count_around(cx, slot, 2.0 * unit.radius, |_| true) > 0
    }

    /// The locks of those who are in their stride. Of a run with one task and one goal, it has the first.
    fn striders(&self, cx: &Context) -> Vec<Lock> {
        let is_in_stride = |&slot: &usize| {
            let (body, lock) = (&self.agents.bodies[slot], &self.agents.locks[slot]);
            let unit = cx.unit(&self.agents.vitals[slot]);
            // One who runs round its goal would else be its own excuse.
            let has_fixed_goal = lock.is_moving() && lock.duty == Duty::MOVE;
            let may_mill = has_fixed_goal && body.position.distance(lock.destination) < near(unit);
            self.agents.maneuvers[slot].held_ticks == 0 && body.speed > STRIDE * unit.gait.speed && !may_mill
        };
        let errand = |lock: &Lock| (lock.move_to, lock.chase, lock.is_moving().then_some(lock.destination));
        let slots = self.activity().awake_chunks(self.agents.slots()).flatten();
        let locks = slots.filter(is_in_stride).map(|slot| self.agents.locks[slot]);
        locks.dedup_by(|one, other| errand(one) == errand(other)).collect()
    }

    /// How many others within `reach` of an agent's centre pass a test.
    fn count_around(&self, cx: &Context, slot: usize, reach: f32, test: impl Fn(usize) -> bool) -> usize {
        let position = self.agents.bodies[slot].position;
        let mut count = 0;
        let visit = |other: usize| {
            let gap =
                self.agents.bodies[other].position.distance(position) - cx.unit(&self.agents.vitals[other]).radius;
            count += usize::from(other != slot && gap < reach && test(other));
        };
        self.with_index(|index| index.visit_neighbours(position, reach, visit));
        count
    }

    fn is_fighting(&self, slot: usize) -> bool {
        let fight = &self.agents.fights[slot];
        fight.has(FightFlags::IN_RANGE) || fight.windup > 0
    }

    fn waits_for_target(&self, cx: &Context, slot: usize) -> bool {
        let target = self.agents.fights[slot].target;
        let is_at_it = |other: usize| self.is_fighting(other) && self.agents.fights[other].target == target;
        target.is_some() && self.count_around(cx, slot, FILE_METRES, is_at_it) > 0
    }

    fn waits_for_link(&self, cx: &Context, slot: usize) -> bool {
        if self.agents.vitals[slot].has(VitalFlags::CARRIED) {
            return true;
        }
        let feet = self.agents.bodies[slot].feet();
        let links = cx.terrain.map_or(&[][..], |terrain| terrain.ground.links());
        links.iter().flat_map(|link| link.ends).any(|end| Vec3::from(end).distance(feet) < FILE_METRES)
            && self.agents.vitals.iter().any(|other| other.has(VitalFlags::ON_LINK))
    }
}
