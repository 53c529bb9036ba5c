//! Finds a place to attack from, for one who cannot simply go up to its mark.

use super::{Stage, Steered};
use crate::EntityId;
use crate::agents::{Figure, Vitals};
use crate::column::Wait;
use crate::combat::Mark;
use crate::ground::Terrain;
use crate::motion::{Maneuver, ManeuverFlags};
use crate::task::Duty;
use bytemuck::Zeroable;
use glam::Vec3;

impl Stage<'_> {
    /// With no path to its mark or no line to that, an agent goes to where it can attack from. With no path to its place,
    /// it forgets that.
    #[inline(never)]
    pub(super) fn find_firing_place(&self, agent: &mut Steered, follows: EntityId, is_due: bool) {
        let Steered { own, unit, fight, body, slot, .. } = *agent;
        let (cx, figure, lock) = (self.cx, Figure { vitals: own, body }, &self.locks[slot]);
        let target = Vitals::standing(self.vitals, fight.target).filter(|_| follows == fight.target);
        let mark = match target {
            Some(vitals) => Some(Mark::of(Figure { vitals, body: &self.bodies[fight.target.slot()] })),
            None => (lock.duty == Duty::BOMBARD).then(|| Mark::at(lock.point())),
        };
        let (Some(mark), Some(attack)) = (mark, unit.attack(fight)) else {
            *agent.maneuver = Maneuver::zeroed();
            return;
        };
        if !is_due {
            return;
        }
        let has_path = |terrain: &Terrain| terrain.has_path(cx.traveller(figure.vitals), figure.body.feet(), mark.feet);
        let cut_off = cx.terrain_under(unit).filter(|terrain| !has_path(terrain));
        let last = agent.maneuver.has(ManeuverFlags::FIRING).then(|| agent.maneuver.place());
        let needs_vantage = (unit.flies() || attack.min_range > 0.0) && (agent.seeks_vantage() || last.is_some());
        let still_serves =
            |&place: &Vec3| cx.can_go_to(figure, place) && cx.can_attack_from(place, figure, attack, mark);
        let vantage = needs_vantage.then(|| last.filter(still_serves).or_else(|| cx.vantage(figure, attack, mark)));
        let place = vantage.flatten().or_else(|| cx.firing_place(cut_off?, figure, attack, mark));
        let is_thwarted = needs_vantage && place.is_none();
        if is_thwarted {
            self.activity.wake(slot);
        }
        agent.maneuver.flags.remove(ManeuverFlags::TRAPPED);
        agent.maneuver.flags.set(ManeuverFlags::THWARTED, is_thwarted);
        agent.maneuver.flags.set(ManeuverFlags::FIRING, place.is_some());
        agent.maneuver.set_place(place.unwrap_or_default());
        if let Some(route) = agent.route.as_mut().filter(|route| place.is_some() && route.is_unreachable()) {
            route.clear();
            agent.wait = Wait::NOW;
        }
    }
}
