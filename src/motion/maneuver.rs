//! What an agent does when walking straight on is not enough: it goes round what it cannot push, backs out of a narrow
//! way, stops at the edge of a crowd that has its goal, and goes back to its place after making way.
//!
//! Steering notes who is held up or out of place. Every few ticks each of those looks around, and decides.

use super::presence::STOREY;
use super::solid::{Approach, Solids, unyielding_teams};
use super::{Cadence, PlanFlags, Presence};
use crate::agents::{Agents, Context, Crowd, Outbox, System, Unit};
use crate::column::{BLOCK, CHUNK, Wait, record};
use crate::ground::Terrain;
use crate::math;
use crate::spatial::Index;
use crate::task::Duty;
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Seconds for which an agent is held up before it looks for the cause.
const PATIENCE: f32 = 0.3;
/// Seconds after which it tries the other side of a solid, or gives up going back to its place.
const STUCK: f32 = 3.0;
/// Under this share of its speed, an agent is not getting anywhere.
const STANDSTILL: f32 = 0.1;
/// Ground that rises by this share of a distance may be of one floor, though it is level where that starts.
const GENTLE_SLOPE: f32 = 0.02;
/// Two head against each other when the cosine between their directions is under this.
const OPPOSED: f32 = -0.3;
/// An agent that is this many of its radii from any wall is not in the way of those who leave a narrow way.
const NARROWS_RADII: f32 = 6.0;
/// One who passes through ranks turns sideways for those within so many of its radii.
const SIDLES_RADII: f32 = 2.0;
/// Metres for which an agent looks when it chooses a side, and then as it goes round.
const CHOOSING_LOOK: f32 = 16.0;
pub(super) const ROUNDING_LOOK: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Maneuver {
    /// Where it belongs, or where it can attack from: see the flags.
    pub place: Vec2,
    pub height: f32,
    /// For how long it has been well under the speed that it wants.
    pub held_ticks: u16,
    pub flags: ManeuverFlags,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct ManeuverFlags: u16 {
        /// It is idle, and `place` is where it came to rest.
        const POSTED = 1;
        /// It has been pushed away from there, and perhaps is on its way back.
        const DISPLACED = 2;
        const RETURNING = 4;
        /// It cannot get to its target or has no line to that, and `place` is in range of that.
        const FIRING = 8;
        /// It is going round solids, on the side of `perp` or on the other.
        const ROUND_PERP = 16;
        const ROUND_OTHER = 32;
        /// It gives way to someone who comes the other way.
        const BACKING = 64;
        /// A crowd fills the ground between it and its order's point, so it has arrived.
        const GATHERED = 128;
        /// It is held up by someone who comes the other way.
        const OPPOSED = 256;
        /// It is behind its place in a formation.
        const HURRYING = 512;
        /// It slips through ranks that belong behind it, or through friends who come the other way.
        const SIDLING = 1024;
        /// It has found no place from which its attack would arrive.
        const THWARTED = 2048;
        /// Solids have turned it back at `place`, so it follows a route that leads round them.
        const TRAPPED = 4096;
        /// It has a turning circle, and backs up to make a turn.
        const REVERSING = 8192;
        /// Keeping to one side of solids has turned it far from its way, so it takes the shortest way through them to `place`.
        const WEAVING = 16384;
    }
}

record!(Maneuver { place, height, held_ticks, flags });
record!(ManeuverFlags as u16);

use ManeuverFlags as Flags;

impl Flags {
    /// One who has any of these looks round, though it is not held up.
    const REVIEWED: Self =
        Self::DISPLACED.union(Self::BACKING).union(Self::OPPOSED).union(Self::HURRYING).union(Self::SIDLING);
}

impl Maneuver {
    /// That of an agent which has come to rest.
    #[inline(always)]
    pub fn posted(feet: Vec3) -> Self {
        Self { place: feet.xz(), height: feet.y, held_ticks: 0, flags: Flags::POSTED }
    }

    pub fn place(&self) -> Vec3 {
        Vec3::new(self.place.x, self.height, self.place.y)
    }

    pub fn set_place(&mut self, point: Vec3) {
        self.place = point.xz();
        self.height = point.y;
    }

    /// Only one who is on its way somewhere has a place to spare for that.
    pub fn note_trap(&mut self, feet: Vec3) {
        if !self.has(Flags::POSTED | Flags::FIRING | Flags::TRAPPED) {
            self.flags.insert(Flags::TRAPPED);
            self.set_place(feet);
        }
    }

    #[inline(always)]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    #[inline(always)]
    pub fn is_held_for(&self, cx: &Context, seconds: f32) -> bool {
        f32::from(self.held_ticks) * cx.seconds >= seconds
    }

    /// The side on which it is going round solids, as a multiple of `perp`.
    #[inline(always)]
    pub fn side(&self) -> Option<f32> {
        self.has(Flags::ROUND_PERP | Flags::ROUND_OTHER).then(|| if self.has(Flags::ROUND_PERP) { 1.0 } else { -1.0 })
    }
}

pub(crate) fn review(cx: &Context, crowd: &mut Crowd, outboxes: &mut [Outbox]) {
    let System { agents, activity, index, presences, .. } = crowd.for_system();
    let period = Cadence::new(cx.tick, cx.seconds).long;
    let scene = Scene { cx, agents, index, presences };
    let chunks = outboxes.iter_mut().enumerate().filter(|(chunk, _)| activity.is_awake(chunk * CHUNK));
    cx.workers.for_each(chunks, |(chunk, outbox)| {
        let end = scene.agents.slots().min((chunk + 1) * CHUNK);
        for first in (chunk * CHUNK..end).step_by(BLOCK) {
            let turn = cx.tick.wrapping_add((first / BLOCK) as u32);
            if !turn.is_multiple_of(period) {
                continue;
            }
            for (slot, own) in (first..).zip(&scene.agents.maneuvers[first..end.min(first + BLOCK)]) {
                // One who has been held up for long has looked round several times already.
                let is_stale = own.is_held_for(cx, STUCK) && !turn.is_multiple_of(4 * period);
                let is_held_up = own.is_held_for(cx, PATIENCE) && !is_stale;
                let is_due = is_held_up || own.has(Flags::REVIEWED);
                if is_due && scene.agents.vitals[slot].is_standing() {
                    let decided = scene.decide(slot);
                    if decided != *own {
                        outbox.maneuvers.push((slot, decided));
                    }
                }
            }
        }
    });
    for (slot, maneuver) in outboxes.iter_mut().flat_map(|outbox| outbox.maneuvers.drain(..)) {
        agents.maneuvers[slot] = maneuver;
        agents.steer_waits[slot] = Wait::NOW;
        activity.unsettled.add(slot);
    }
}

struct Scene<'a> {
    cx: &'a Context<'a>,
    agents: &'a Agents,
    index: &'a Index,
    presences: &'a [Presence],
}

impl Scene<'_> {
    fn unit(&self, slot: usize) -> &Unit {
        self.cx.unit(&self.agents.vitals[slot])
    }

    /// Whether `test` holds for another agent that is within `reach` of a point.
    fn any_near(&self, slot: usize, point: Vec2, reach: f32, test: impl Fn(usize) -> bool) -> bool {
        let own = &self.presences[slot];
        self.index.any_touching(self.cx.level, point, reach, &|other| {
            other != slot && own.can_meet(&self.presences[other]) && test(other)
        })
    }

    fn decide(&self, slot: usize) -> Maneuver {
        let mut own = self.agents.maneuvers[slot];
        if own.has(Flags::DISPLACED) {
            if self.has_lost_its_place(slot) {
                return Maneuver::zeroed();
            }
            own.flags.insert(Flags::RETURNING);
        }
        if self.presences[slot].speed > 0.0 {
            let met = self.agents.plans[slot].flags;
            let meets_oncoming = met.contains(PlanFlags::MEETS_ONCOMING) || own.has(Flags::BACKING);
            own.flags.set(Flags::BACKING, meets_oncoming && self.must_give_way(slot));
            let lock = &self.agents.locks[slot];
            let has_turned_aside = self.agents.fights[slot].target.is_some() && lock.interruptible != 0;
            let is_late = lock.is_moving() && !has_turned_aside && own.is_held_for(self.cx, PATIENCE);
            own.flags.set(Flags::OPPOSED, is_late && meets_oncoming && self.is_opposed(slot));
            let is_gridlocked = meets_oncoming && own.is_held_for(self.cx, STUCK) && self.is_at_a_standstill(slot);
            let squeezes = (is_gridlocked || own.has(Flags::SIDLING))
                && self.is_among_oncoming_friends(slot)
                && !self.is_inside_a_fellow(slot);
            own.flags.set(Flags::SIDLING, squeezes || (own.has(Flags::HURRYING) && self.is_among_rear_ranks(slot)));
            own.flags.set(Flags::GATHERED, is_late && self.has_gathered(slot));
            let may_meet_solid = met.contains(PlanFlags::MEETS_SOLID) || (is_late && own.is_held_for(self.cx, STUCK));
            if (may_meet_solid || own.side().is_some()) && !own.has(Flags::BACKING) {
                self.choose_side(slot, &mut own);
            }
        }
        own
    }

    /// Whether another has settled on its place, or it has been pushed or shut out by others who are not going anywhere.
    /// One who has been swept onto stairs first comes back to its floor.
    fn has_lost_its_place(&self, slot: usize) -> bool {
        let (own, presence) = (&self.agents.maneuvers[slot], &self.presences[slot]);
        let is_settled =
            |other: usize| self.presences[other].speed <= 0.0 && !self.agents.maneuvers[other].has(Flags::DISPLACED);
        let (is_returning, is_stuck) = (own.has(Flags::RETURNING), own.is_held_for(self.cx, STUCK));
        // Others who go back to their places will not get out of the way of one who is stuck.
        let is_passing = |other: usize| {
            self.presences[other].speed > 0.0 && !(is_stuck && self.agents.maneuvers[other].has(Flags::DISPLACED))
        };
        let needs_a_passer = !is_returning || is_stuck;
        let is_lost = self.any_near(slot, own.place, 0.0, is_settled)
            || (needs_a_passer && !self.any_near(slot, presence.position, 4.0 * presence.radius, is_passing));
        is_lost && self.is_on_floor_of(slot, own.place())
    }

    /// Whether walls leave no room for two abreast.
    fn is_in_narrows(&self, slot: usize, direction: Vec2) -> bool {
        let Presence { position, radius, .. } = self.presences[slot];
        // In a door, it may head for a jamb, and then the door's own axis tells.
        [direction.perp(), Vec2::X, Vec2::Y]
            .into_iter()
            .map(|axis| axis * (3.0 * radius))
            .any(|aside| !self.can_walk_to(slot, position + aside) && !self.can_walk_to(slot, position - aside))
    }

    fn can_walk_to(&self, slot: usize, place: Vec2) -> bool {
        self.cx.straight_walk(self.unit(slot), self.agents.bodies[slot].feet(), place).is_some()
    }

    /// Where an agent is going, as a key that is the same for all of one stream.
    fn stream(&self, slot: usize) -> Option<[u32; 3]> {
        Some(self.agents.routes.row(slot).first()?.goal().to_array().map(f32::to_bits))
    }

    /// Of two who meet in a narrow way, one who is not yet in it gives way. If both are, their goals decide.
    fn must_give_way(&self, slot: usize) -> bool {
        let (unit, feet, reach) =
            (self.unit(slot), self.agents.bodies[slot].feet(), NARROWS_RADII * self.presences[slot].radius);
        if self.cx.terrain_under(unit).is_none_or(|terrain| terrain.is_open_around(unit.mobility, feet, reach)) {
            return false;
        }
        let heading = |slot: usize| {
            let backing = self.agents.maneuvers[slot].has(Flags::BACKING);
            if backing { -self.presences[slot].direction } else { self.presences[slot].direction }
        };
        let (own, ahead) = (&self.presences[slot], heading(slot));
        self.any_near(slot, own.position + ahead * (1.5 * own.radius), 1.5 * own.radius, |other| {
            let theirs = &self.presences[other];
            let toward = theirs.position - own.position;
            if theirs.speed <= 0.0
                || toward.dot(ahead) <= 0.0
                || theirs.direction.dot(toward) >= OPPOSED * toward.length()
            {
                return false;
            }
            if self.agents.maneuvers[other].has(Flags::BACKING) {
                return true;
            }
            (theirs.direction.dot(ahead) < OPPOSED
                || (theirs.direction.dot(ahead) < -OPPOSED && self.stream(slot) != self.stream(other)))
                && self.is_in_narrows(other, theirs.direction)
                && (!self.is_in_narrows(slot, ahead) || (self.stream(slot), slot) > (self.stream(other), other))
        })
    }

    /// Those who share its destination do not count, though they head against it at the posts of a door.
    fn is_opposed(&self, slot: usize) -> bool {
        let (own, locks) = (&self.presences[slot], &self.agents.locks);
        self.any_near(slot, own.position + own.direction * own.radius, own.radius, |other| {
            let is_fellow = locks[other].is_moving() && { locks[other].destination } == { locks[slot].destination };
            !is_fellow
                && self.presences[other].speed > 0.0
                && self.presences[other].direction.dot(own.direction) < OPPOSED
        })
    }

    fn is_at_a_standstill(&self, slot: usize) -> bool {
        self.agents.bodies[slot].speed < STANDSTILL * self.unit(slot).gait.speed
    }

    /// Whether a friend is just ahead of it, who is of another stream and comes the other way.
    fn is_among_oncoming_friends(&self, slot: usize) -> bool {
        let (own, radius) = (&self.presences[slot], self.unit(slot).radius);
        let enemies = self.cx.enemies(&self.agents.vitals[slot]);
        let is_travelling = |slot: usize| {
            !self.agents.fights[slot].target.is_some()
                && { self.agents.locks[slot].duty } != Duty::MARCH
                && self.unit(slot).turn_radius == 0.0
        };
        is_travelling(slot)
            && self.any_near(slot, own.position + own.direction * radius, SIDLES_RADII * radius, |other| {
                let theirs = &self.presences[other];
                theirs.direction.dot(own.direction) < OPPOSED
                    && theirs.team_bit & enemies == 0
                    && is_travelling(other)
                    && self.are_bound_apart(slot, other)
            })
    }

    /// Whether it has slipped into one who goes its way, and so is not getting past anybody.
    fn is_inside_a_fellow(&self, slot: usize) -> bool {
        let (own, radius) = (&self.presences[slot], self.unit(slot).radius);
        self.any_near(slot, own.position, radius, |other| {
            let theirs = &self.presences[other];
            theirs.direction.dot(own.direction) > OPPOSED && theirs.position.distance(own.position) < radius
        })
    }

    /// Those who crowd round one door or one point head against each other too, but their goals lie together.
    fn are_bound_apart(&self, slot: usize, other: usize) -> bool {
        let goal = |slot: usize| Some(self.agents.routes.row(slot).first()?.goal());
        let Some((own, theirs)) = goal(slot).zip(goal(other)) else { return false };
        let here = self.presences[slot].position;
        (own.y - theirs.y).abs() > STOREY || (own.xz() - here).dot(theirs.xz() - here) < 0.0
    }

    /// Whether one of its formation is just ahead of it, whose unit type stands further back.
    fn is_among_rear_ranks(&self, slot: usize) -> bool {
        let (own, locks) = (&self.presences[slot], &self.agents.locks);
        let rank = |slot: usize| self.cx.rank(&self.agents.vitals[slot]);
        let radius = self.unit(slot).radius;
        self.any_near(slot, own.position + own.direction * radius, SIDLES_RADII * radius, |other| {
            let is_ahead = (self.presences[other].position - own.position).dot(own.direction) > 0.0;
            is_ahead && rank(other) > rank(slot) && { locks[other].move_to } == { locks[slot].move_to }
        })
    }

    /// Whether its neighbours have been sent to its point too, and agents stand all the way from it to there. They must be
    /// slow, unless some are on their way back from the point, and so keep the rest from it.
    fn has_gathered(&self, slot: usize) -> bool {
        let (lock, own) = (self.agents.locks[slot], &self.presences[slot]);
        let (feet, goal) =
            (self.agents.bodies[slot].feet(), Vec3::new(lock.destination.x, lock.height, lock.destination.y));
        let end = self.agents.routes.row(slot).first().and_then(|route| route.nearest_to(goal, feet)).unwrap_or(goal);
        let (point, unit) = (end.xz(), self.unit(slot));
        let is_on_another_floor = |terrain: &Terrain| {
            terrain.grid().has_floors()
                && (self.cx.settle(unit, end).y - feet.y).abs() > STOREY + 0.5 * own.position.distance(point)
        };
        if self.cx.terrain_under(unit).is_some_and(is_on_another_floor) {
            return false;
        }
        let is_rival = |other: usize| {
            let theirs = self.agents.locks[other];
            let same_point = goal.xz().distance_squared(theirs.destination) < own.radius * own.radius;
            theirs.is_moving() && same_point && (theirs.height - goal.y).abs() < STOREY
        };
        let is_slow = |other: usize| self.agents.bodies[other].speed <= 0.5 * self.unit(other).gait.speed;
        let steps = (own.position.distance(point) / (3.0 * own.radius)) as usize;
        let is_leaving = |other: usize| {
            let theirs = &self.presences[other];
            let is_sent_on = self.agents.locks[other].is_moving() && !is_rival(other);
            is_sent_on && theirs.speed > 0.0 && theirs.direction.dot(own.direction) < 0.5
        };
        let waits_for_stairs = |other: usize| {
            let theirs = self.agents.locks[other];
            theirs.is_moving() && { theirs.move_to } != { lock.move_to } && (theirs.height - goal.y).abs() >= STOREY
        };
        let has = |step: usize, test: &dyn Fn(usize) -> bool| {
            let place = point.lerp(own.position, step as f32 / steps as f32);
            self.any_near(slot, place, 1.5 * own.radius, |other| test(other) && !waits_for_stairs(other))
        };
        let is_filled = |test: &dyn Fn(usize) -> bool| (0..steps).all(|step| has(step, test));
        // Mostly nobody is at the point yet, which is the quickest to tell.
        (steps == 0 || has(0, &|_| true))
            && self.is_on_floor_of(slot, end)
            && self.any_near(slot, own.position, 3.0 * own.radius, is_rival)
            && !self.any_near(slot, own.position, NARROWS_RADII * own.radius, waits_for_stairs)
            && is_filled(&|_| true)
            && (is_filled(&is_slow) || (0..steps).any(|step| has(step, &is_leaving)))
            && self
                .cx
                .terrain_under(self.unit(slot))
                .is_none_or(|terrain| terrain.leads_straight(self.unit(slot).mobility, feet, end))
    }

    /// Whether the ground runs evenly from an agent to a point, and so it is not on the stairs that lead to that.
    fn is_on_floor_of(&self, slot: usize, point: Vec3) -> bool {
        let Some(terrain) = self.cx.terrain.filter(|terrain| terrain.grid().has_floors()) else { return true };
        let (feet, end) = (self.agents.bodies[slot].feet(), terrain.on_floor(point));
        let beside = terrain.on_floor(end + (feet - end).clamp_length_max(1.0));
        let slope = (beside.y - end.y).abs() + GENTLE_SLOPE;
        (feet.y - end.y).abs() <= slope * feet.distance(end)
    }

    fn choose_side(&self, slot: usize, own: &mut Maneuver) {
        if own.side().is_some() {
            if own.is_held_for(self.cx, STUCK) {
                own.flags.toggle(Flags::ROUND_PERP | Flags::ROUND_OTHER);
                if !own.has(Flags::WEAVING) {
                    own.note_trap(self.agents.bodies[slot].feet());
                }
                own.held_ticks = 0;
            }
            return;
        }
        let (presence, lock, fight) = (&self.presences[slot], self.agents.locks[slot], &self.agents.fights[slot]);
        let goal = match () {
            () if lock.is_moving() => lock.destination,
            () if fight.target.is_some() => fight.last_known,
            () => presence.position + presence.direction * CHOOSING_LOOK,
        };
        let unyielding = unyielding_teams(self.cx.enemies(&self.agents.vitals[slot]), &lock, fight);
        let solids = Solids { index: self.index, presences: self.presences, unyielding };
        let approach =
            Approach { slot, from: presence.position, direction: presence.direction, goal, look: presence.radius };
        if solids.way_round(approach, 1.0).is_none() {
            return;
        }
        // From a step back, it sees where the row of solids ends, and not only the nearest of them.
        let back = presence.direction * math::max(ROUNDING_LOOK, 4.0 * presence.radius);
        let approach = Approach { from: presence.position - back, look: CHOOSING_LOOK, ..approach };
        let [perp, other] = [1.0, -1.0].map(|side| solids.way_round(approach, side).map_or(0.0, |way| way.1));
        own.flags.insert(if perp <= other { Flags::ROUND_PERP } else { Flags::ROUND_OTHER });
        own.held_ticks = 0;
    }
}
