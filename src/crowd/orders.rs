//! The crowd as batch tasks see it.

use super::{Context, Crowd, Destination, FightFlags, IntentFlags, ManeuverFlags, VitalFlags, Vitals, Walk};
use crate::EntityId;
use crate::task::{self, FailReason, Lock, Subject};
use glam::{Vec2, Vec3};

pub(crate) struct Ordered<'a> {
    pub cx: &'a Context<'a>,
    pub crowd: &'a mut Crowd,
}

impl task::Crowd for Ordered<'_> {
    #[inline(always)]
    fn subject(&self, agent: EntityId) -> Result<Subject, FailReason> {
        let vitals = Vitals::present(&self.crowd.agents.vitals, agent)
            .filter(|vitals| !vitals.has(VitalFlags::DYING))
            .ok_or(FailReason::Dead)?;
        if !vitals.is_standing() {
            return Err(FailReason::CannotTarget);
        }
        let (unit, fight) = (self.cx.unit(vitals), &self.crowd.agents.fights[agent.slot()]);
        Ok(Subject {
            lock: self.crowd.agents.locks[agent.slot()],
            position: self.crowd.agents.bodies[agent.slot()].position,
            radius: unit.radius,
            target: fight.target,
            last_known: fight.last_known,
            can_target: !vitals.has(VitalFlags::NO_TARGETING),
            can_attack: unit.combatant.is_armed(),
            in_range: fight.has(FightFlags::IN_RANGE) || fight.windup > 0,
            max_chase_distance: unit.max_chase_distance,
            acceptance_radius: unit.acceptance_radius,
        })
    }

    fn locate(&self, target: EntityId) -> Option<Vec2> {
        self.crowd.agents.locate(target)
    }

    #[inline(always)]
    fn has_no_path(&self, agent: EntityId) -> bool {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        let (lock, route) = (&agents.locks[slot], agents.routes.row(slot));
        if route.is_empty() {
            return false;
        }
        let point = match agents.slot(lock.target).filter(|_| lock.is_chasing()) {
            Some(target) => self.cx.feet(agents.figure(target)),
            None => Vec3::new(lock.destination.x, lock.height, lock.destination.y),
        };
        self.cx.has_no_path(agents.figure(slot), route, Destination { point, unreachable: lock.unreachable() })
    }

    #[inline(always)]
    fn has_arrived(&self, agent: EntityId, point: Vec3, radius: f32) -> bool {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        let goal = Destination { point, unreachable: agents.locks[slot].unreachable() };
        agents.maneuvers[slot].has(ManeuverFlags::GATHERED)
            || self.cx.has_arrived(agents.figure(slot), agents.routes.row(slot), goal, radius)
    }

    #[inline(always)]
    fn is_opposed(&self, agent: EntityId) -> bool {
        self.crowd.agents.maneuvers[agent.slot()].has(ManeuverFlags::OPPOSED)
    }

    fn lock_mut(&mut self, agent: EntityId) -> Option<&mut Lock> {
        let slot = self.crowd.agents.slot(agent)?;
        Some(self.crowd.edit(slot).into_lock())
    }

    fn aim(&mut self, agent: EntityId, target: EntityId, position: Vec2) {
        let mut agent = self.crowd.edit(agent.slot());
        let fight = agent.fight();
        if fight.target != target {
            fight.retarget(target);
        }
        fight.last_known = position;
    }

    fn begin_order(&mut self, agent: EntityId) {
        let mut agent = self.crowd.edit(agent.slot());
        let intent = agent.intent();
        intent.goal = Walk::STAND;
        intent.flags.remove(IntentFlags::ASLEEP);
        intent.flags.insert(IntentFlags::ORDERED);
        agent.fight().flags.insert(FightFlags::SEARCH);
        agent.maneuver().flags.remove(ManeuverFlags::GATHERED | ManeuverFlags::OPPOSED);
    }
}
