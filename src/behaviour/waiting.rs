//! Tells an agent that waits with good cause from one that is stuck.

use crate::agents::{Context, Crowd, FightFlags, VitalFlags};
use crate::task::{Delay, Duty};
use glam::Vec3;

/// Its neighbours are within so many of its radii, and so many metres more.
const NEAR_RADII: f32 = 4.0;
const NEAR_METRES: f32 = 1.5;
/// With so many under way within three times that distance, it is in a crowd, which may stand still for good reasons.
/// One at the very fringe of `crowds/door.toml` has about 90.
const CROWD: usize = 48;
/// The share of its speed at which one has got through.
const STRIDE: f32 = 0.9;
/// Ground that leaves it under this share of its speed is cause enough.
const BOG: f32 = 0.4;
/// Metres for which a single file may reach back from a link, or from a target that others are at.
const FILE_METRES: f32 = 16.0;

impl Crowd {
    /// It is asked only of one who has got nowhere for a long time, so it need not be fast.
    #[inline(never)]
    pub(super) fn delay(&self, cx: &Context, slot: usize) -> Delay {
        let (own, lock) = (&self.agents.vitals[slot], &self.agents.locks[slot]);
        let unit = cx.unit(own);
        let near = NEAR_RADII * unit.radius + NEAR_METRES;
        let is_behind_fighters = self.count_around(cx, slot, near, |other| self.is_fighting(other)) > 0;
        if is_behind_fighters || self.waits_for_target(cx, slot) || self.waits_for_link(cx, slot) {
            return Delay::Turn;
        }
        // One that has no attack only follows, and a building waits for its target to come in range.
        let attends = lock.is_chasing() && (!unit.combatant.is_armed() || unit.footprint.is_some());
        let is_under_way =
            |other: usize| self.agents.locks[other].is_held() || self.agents.maneuvers[other].held_ticks > 0;
        let feet = self.agents.bodies[slot].feet();
        let is_bogged = cx
            .terrain_under(unit)
            .is_some_and(|terrain| terrain.changes_speeds && terrain.footing(unit.mobility).speed_at(feet) < BOG);
        let stands = attends || is_bogged || lock.duty == Duty::GUARD || own.has(VitalFlags::HOST_MOVED);
        let has_company = self.count_around(cx, slot, near, is_under_way) > 0;
        let is_in_crowd = self.count_around(cx, slot, 3.0 * near, is_under_way) >= CROWD;
        if has_company && self.has_fellow_in_stride(cx, slot) {
            return Delay::Turn;
        }
        if stands || is_in_crowd { Delay::Standstill } else { Delay::Unexplained }
    }

    /// Whether its queue still moves, however far ahead.
    fn has_fellow_in_stride(&self, cx: &Context, slot: usize) -> bool {
        let own = self.agents.locks[slot];
        (0..self.agents.slots()).any(|other| {
            let theirs = self.agents.locks[other];
            let has_same_task = ({ theirs.move_to }, { theirs.chase }) == ({ own.move_to }, { own.chase });
            let has_same_goal = theirs.is_moving() && { theirs.destination } == { own.destination };
            (has_same_task || has_same_goal)
                && self.agents.maneuvers[other].held_ticks == 0
                && self.agents.bodies[other].speed > STRIDE * cx.unit(&self.agents.vitals[other]).gait.speed
        })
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
        fight.target.is_some() && (fight.has(FightFlags::IN_RANGE) || fight.windup > 0)
    }

    fn waits_for_target(&self, cx: &Context, slot: usize) -> bool {
        let target = self.agents.fights[slot].target;
        let is_at_it = |other: usize| self.is_fighting(other) && self.agents.fights[other].target == target;
        target.is_some() && self.count_around(cx, slot, FILE_METRES, is_at_it) > 0
    }

    fn waits_for_link(&self, cx: &Context, slot: usize) -> bool {
        if self.agents.vitals[slot].has(VitalFlags::ON_LINK) {
            return true;
        }
        let feet = self.agents.bodies[slot].feet();
        let links = cx.terrain.map_or(&[][..], |terrain| terrain.ground.links());
        links.iter().flat_map(|link| link.ends).any(|end| Vec3::from(end).distance(feet) < FILE_METRES)
            && self.agents.vitals.iter().any(|other| other.has(VitalFlags::ON_LINK))
    }
}
