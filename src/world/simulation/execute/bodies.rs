//! Commands that change agents' health, places and sides.

use super::Simulation;
use crate::agents::VitalFlags;
use crate::error::item;
use crate::places::{Carriage, Claim};
use crate::{AgentFlag, EntityId, Result, Selection, combat, math};
use glam::Vec2;

/// The most that a host's move in one tick counts for in an agent's speed, in metres.
const LONGEST_STRIDE: f32 = 1e3;

impl Simulation {
    /// `change` gives the gain from an agent's health and its value.
    pub(super) fn change_health(
        &mut self,
        agents: &Selection,
        values: &[f32],
        source: EntityId,
        change: impl Fn(f32, f32) -> f32,
    ) -> Result<()> {
        for &value in values {
            math::check_range("an amount of health", value, 0.0, f32::MAX)?;
        }
        let pairs = self.pair(agents, "amounts", values)?;
        self.resolve_now(|resolver| {
            for (slot, value) in pairs {
                let vitals = resolver.crowd.agents.vitals[slot];
                if vitals.has(VitalFlags::DYING) {
                    continue;
                }
                let gain = change(vitals.health, value);
                if gain >= 0.0 {
                    resolver.heal(slot, gain, source.into());
                } else {
                    resolver.hurt(slot, -gain, source.into(), 0);
                }
            }
        });
        Ok(())
    }

    pub(super) fn shove(&mut self, agents: &Selection, velocities: &[[f32; 3]]) -> Result<()> {
        math::check_point("a velocity", velocities.as_flattened())?;
        for (slot, velocity) in self.pair(agents, "velocities", velocities)? {
            combat::shove(&mut self.state.crowd, slot, math::flat(velocity));
        }
        Ok(())
    }

    pub(super) fn set_positions(
        &mut self,
        agents: &Selection,
        positions: &[[f32; 3]],
        yaws: &[f32],
    ) -> Result<Vec<usize>> {
        math::check_point("a position", positions.as_flattened())?;
        math::check_finite("a yaw", yaws)?;
        let turns = if yaws.is_empty() { Vec::new() } else { self.pair(agents, "yaws", yaws)? };
        let mut moves = self.pair(agents, "positions", positions)?;
        let cx = self.setting.context(&self.state);
        let is_fixed = |claim: &Claim| claim.carriage.contains(Carriage::FIXED);
        moves.retain(|&(slot, _)| !self.state.crowd.agents.claim(slot).is_some_and(is_fixed));
        for &(slot, point) in &moves {
            if self.state.crowd.agents.vitals[slot].has(VitalFlags::ABOARD) {
                self.state.crowd.unseat(slot);
                self.scratch.casualties.outdated.push(slot);
            }
            let vitals = self.state.crowd.agents.vitals[slot];
            let (unit, position) = (cx.unit(&vitals), math::flat(point));
            let is_carried = vitals.has(VitalFlags::ON_LINK) && self.is_carried_by_host(vitals.id(slot));
            let mut agent = self.state.crowd.edit(slot);
            let body = agent.body();
            body.height = point[1];
            if vitals.has(VitalFlags::HOST_MOVED) || is_carried {
                body.facing = (position - body.position).try_normalize().unwrap_or(body.facing);
                body.travelled = math::min(body.travelled + position.distance(body.position), LONGEST_STRIDE);
                body.position = position;
            } else {
                body.put(cx.settle(unit, point.into()));
                agent.vitals().flags.remove(VitalFlags::ON_LINK);
                agent.forget_route();
            }
        }
        for (slot, yaw) in turns {
            self.state.crowd.edit(slot).face(math::heading(yaw));
        }
        let mut placed = Vec::from_iter(moves.iter().map(|&(slot, _)| slot));
        for (slot, _) in moves {
            if cx.unit(&self.state.crowd.agents.vitals[slot]).carries {
                // A load is drawn as its carrier is: on its way if the host moves that, and else at its new place.
                let jumps = !self.state.crowd.agents.vitals[slot].has(VitalFlags::HOST_MOVED);
                self.state.crowd.carry_load(&cx, slot, |rider| placed.extend(jumps.then_some(rider)));
            }
        }
        Ok(placed)
    }

    fn is_carried_by_host(&self, agent: EntityId) -> bool {
        let crossing = self.state.navigation.crossings.iter().find(|crossing| agent == { crossing.agent });
        let link = crossing
            .zip(self.setting.terrain.as_ref())
            .map(|(own, terrain)| &terrain.ground.links()[{ own.passage }.link()]);
        link.is_some_and(|link| link.motion == crate::ground::LinkMotion::Host)
    }

    pub(super) fn set_flag(&mut self, agents: &Selection, flag: AgentFlag, on: bool) -> Result<()> {
        let (bit, set) = match flag {
            AgentFlag::Active => (VitalFlags::INACTIVE, !on),
            AgentFlag::HostMoved => (VitalFlags::HOST_MOVED, on),
            AgentFlag::CanTarget => (VitalFlags::NO_TARGETING, !on),
        };
        for slot in self.slots(agents)? {
            let mut agent = self.state.crowd.edit(slot);
            agent.forget_maneuver();
            agent.vitals().flags.set(bit, set);
            let inactive = agent.vitals().has(VitalFlags::INACTIVE);
            let body = agent.body();
            if bit == VitalFlags::HOST_MOVED && !set {
                body.height =
                    self.setting.terrain.as_ref().map_or(body.height, |terrain| terrain.on_floor(body.feet()).y);
            }
            if inactive {
                body.velocity = Vec2::ZERO;
                body.speed = 0.0;
                agent.halt();
            }
        }
        Ok(())
    }

    pub(super) fn set_team(&mut self, agents: &Selection, team: u32) -> Result<()> {
        item("team", &self.setting.content.teams, team as usize)?;
        for slot in self.slots(agents)? {
            self.state.crowd.edit(slot).set_team(team as u8);
            self.scratch.casualties.outdated.push(slot);
        }
        Ok(())
    }

    pub(super) fn set_hostile(&mut self, team: usize, other: usize, hostile: bool) -> Result<()> {
        item("team", &self.setting.content.teams, team)?;
        item("team", &self.setting.content.teams, other)?;
        let others = self.state.crowd.hostile[team] & !(1 << other);
        self.state.crowd.set_hostile(team, others | u32::from(hostile) << other);
        Ok(())
    }
}
