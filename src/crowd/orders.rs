//! The crowd as batch tasks see it.

use super::{Agents, Context, Fight, Intent, Vitals};
use crate::EntityId;
use crate::task::{Crowd, FailReason, Lock, Subject};
use glam::Vec2;

pub(crate) struct Ordered<'a> {
    pub cx: &'a Context<'a>,
    pub agents: &'a mut Agents,
}

impl Crowd for Ordered<'_> {
    #[inline(always)]
    fn subject(&self, agent: EntityId) -> Result<Subject, FailReason> {
        let vitals = Vitals::present(&self.agents.vitals, agent)
            .filter(|vitals| !vitals.has(Vitals::DYING))
            .ok_or(FailReason::Dead)?;
        if !vitals.is_standing() {
            return Err(FailReason::CannotTarget);
        }
        let (unit, fight) = (self.cx.unit(vitals), &self.agents.fights[agent.slot()]);
        Ok(Subject {
            lock: self.agents.locks[agent.slot()],
            position: self.agents.bodies[agent.slot()].position,
            radius: unit.radius,
            target: fight.target,
            last_known: fight.last_known,
            can_target: !vitals.has(Vitals::NO_TARGETING),
            can_attack: unit.attack.is_some(),
            in_range: fight.has(Fight::IN_RANGE) || fight.windup > 0,
            max_chase_distance: unit.max_chase_distance,
            acceptance_radius: unit.acceptance_radius,
        })
    }

    fn locate(&self, target: EntityId) -> Option<Vec2> {
        self.agents.locate(target)
    }

    /// Steering has already looked at the agent's last goal, so only a route that has failed needs another look.
    #[inline(always)]
    fn has_no_path(&self, agent: EntityId, goal: Vec2) -> bool {
        let slot = agent.slot();
        self.cx.terrain.is_some_and(|terrain| {
            self.agents.routes[slot].is_unreachable()
                && !terrain.has_path(
                    self.cx.unit(&self.agents.vitals[slot]).footprint,
                    self.agents.bodies[slot].position,
                    goal,
                )
        })
    }

    #[inline(always)]
    fn has_arrived(&self, agent: EntityId, point: Vec2, radius: f32) -> bool {
        self.cx.has_arrived(
            self.cx.unit(&self.agents.vitals[agent.slot()]),
            self.agents.bodies[agent.slot()].position,
            point,
            radius,
        )
    }

    fn lock_mut(&mut self, agent: EntityId) -> Option<&mut Lock> {
        self.agents.slot(agent).inspect(|&slot| self.cx.activity.stir(slot)).map(|slot| &mut self.agents.locks[slot])
    }

    fn aim(&mut self, agent: EntityId, target: EntityId, position: Vec2) {
        self.cx.activity.stir(agent.slot());
        let fight = &mut self.agents.fights[agent.slot()];
        if fight.target != target {
            (fight.flags, fight.windup) = (fight.flags & !Fight::IN_RANGE, 0);
        }
        (fight.target, fight.last_known) = (target, position);
    }

    fn rouse(&mut self, agent: EntityId) {
        self.cx.activity.stir(agent.slot());
        let intent = &mut self.agents.intents[agent.slot()];
        (intent.goal, intent.flags) = (Intent::STAND, intent.flags & !Intent::ASLEEP | Intent::ROUSED);
        self.agents.fights[agent.slot()].flags |= Fight::SEARCH;
    }
}
