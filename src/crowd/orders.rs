//! The crowd as batch tasks see it.

use super::{Context, Crowd, FightFlags, IntentFlags, ManeuverFlags, VitalFlags, Vitals, Walk};
use crate::EntityId;
use crate::task::{self, FailReason, Lock, Subject};
use glam::Vec2;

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
            can_attack: unit.attack.is_some(),
            in_range: fight.has(FightFlags::IN_RANGE) || fight.windup > 0,
            max_chase_distance: unit.max_chase_distance,
            acceptance_radius: unit.acceptance_radius,
        })
    }

    fn locate(&self, target: EntityId) -> Option<Vec2> {
        self.crowd.agents.locate(target)
    }

    /// Steering has already looked at the agent's last goal, so only a route that has failed needs another look.
    #[inline(always)]
    fn has_no_path(&self, agent: EntityId, goal: Vec2) -> bool {
        let slot = agent.slot();
        self.cx.terrain.is_some_and(|terrain| {
            self.crowd.agents.routes.row(slot)[0].is_unreachable()
                && !terrain.has_path(
                    self.cx.unit(&self.crowd.agents.vitals[slot]).footprint,
                    self.crowd.agents.bodies[slot].position,
                    goal,
                )
        })
    }

    #[inline(always)]
    fn has_arrived(&self, agent: EntityId, point: Vec2, radius: f32) -> bool {
        self.crowd.agents.maneuvers[agent.slot()].has(ManeuverFlags::GATHERED)
            || self.cx.has_arrived(
                self.cx.unit(&self.crowd.agents.vitals[agent.slot()]),
                self.crowd.agents.bodies[agent.slot()].position,
                point,
                radius,
            )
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
