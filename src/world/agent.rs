//! Reading one agent.

use super::World;
use crate::crowd::scope::Variable;
use crate::crowd::{Fight, Intent, Vitals};
use crate::error::{bail, error};
use crate::machine::LayerStatus;
use crate::task::TaskId;
use crate::ticket::TicketId;
use crate::tree::TreeStatus;
use crate::{EntityId, Result, Value, float_env, math};

/// An agent as it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct AgentInfo {
    pub id: EntityId,
    pub unit: usize,
    pub team: usize,
    pub position: [f32; 3],
    /// Radians about +Y. 0 faces +Z.
    pub yaw: f32,
    /// For an agent that the host moves, the velocity that it wants: toward its goal, round others and clear of walls.
    pub velocity: [f32; 3],
    pub health: f32,
    pub target: EntityId,
    /// The task that holds it.
    pub task: Option<TaskId>,
    /// The ticket that owns it, unless it was claimed.
    pub ticket: Option<TicketId>,
    pub dying: bool,
    pub active: bool,
    pub host_moved: bool,
    pub asleep: bool,
    /// It is attacking its target, or close enough to.
    pub in_range: bool,
}

impl World {
    #[inline]
    pub(super) fn slot(&self, agent: EntityId) -> Result<usize> {
        self.state.agents.slot(agent).ok_or_else(|| error!(NotFound, "agent {agent} does not exist"))
    }

    /// Whether an agent exists, dying or not.
    pub fn contains(&self, agent: EntityId) -> bool {
        self.state.agents.slot(agent).is_some()
    }

    /// Every agent, in slot order.
    pub fn agents(&self) -> impl Iterator<Item = EntityId> {
        self.state.agents.present().map(|(slot, vitals)| vitals.id(slot))
    }

    /// For each team, how many of its agents are not dying.
    pub fn living(&self) -> Vec<usize> {
        let mut counts = vec![0; self.content.teams.len()];
        self.state
            .agents
            .present()
            .filter(|(_, vitals)| !vitals.has(Vitals::DYING))
            .for_each(|(_, vitals)| counts[usize::from(vitals.team)] += 1);
        counts
    }

    /// An agent as it stands.
    pub fn agent(&self, id: EntityId) -> Result<AgentInfo> {
        let (slot, agents) = (self.slot(id)?, &self.state.agents);
        let (vitals, body, fight, lock) =
            (&agents.vitals[slot], &agents.bodies[slot], &agents.fights[slot], agents.locks[slot]);
        let (position, yaw) =
            float_env::standard(|| (body.point(vitals, self.terrain.as_deref()).into(), math::yaw(body.facing)));
        Ok(AgentInfo {
            id,
            position,
            yaw,
            unit: vitals.unit.into(),
            team: vitals.team.into(),
            velocity: [body.velocity.x, 0.0, body.velocity.y],
            health: vitals.health,
            target: fight.target,
            task: [lock.move_to, lock.chase].into_iter().find(|&task| task != TaskId::NONE),
            ticket: self.state.tickets.owner(id),
            dying: vitals.has(Vitals::DYING),
            active: !vitals.has(Vitals::INACTIVE),
            host_moved: vitals.has(Vitals::HOST_MOVED),
            asleep: agents.intents[slot].has(Intent::ASLEEP),
            in_range: fight.has(Fight::IN_RANGE),
        })
    }

    /// An agent's active states, their tasks' statuses, and its last transition.
    pub fn tree_status(&self, agent: EntityId) -> Result<TreeStatus<'_>> {
        let (slot, minds) = (self.slot(agent)?, &self.state.minds);
        let brain = self.content.brains[usize::from(self.state.agents.vitals[slot].unit)].as_ref();
        Ok(brain.map(|brain| brain.tree.status(&minds.minds[slot], minds.masks.row(slot))).unwrap_or_default())
    }

    /// What a layer of an agent's machine is playing.
    pub fn layer_status(&self, agent: EntityId, layer: usize) -> Result<LayerStatus<'_>> {
        let slot = self.slot(agent)?;
        self.content
            .unit_machine(self.state.agents.vitals[slot].unit.into())?
            .status(layer, || self.state.playback.stack(slot, layer))
    }

    pub(super) fn find_variable(&self, unit: usize, name: &str) -> Result<Variable> {
        let Some(brain) = &self.content.brains[unit] else {
            bail!(NotFound, "unit {:?} has no tree, so it has no variables", self.content.species[unit].name)
        };
        brain.tree.variables.find(name)
    }

    /// A variable of an agent's tree.
    pub fn variable(&self, agent: EntityId, name: &str) -> Result<Value> {
        let slot = self.slot(agent)?;
        let variable = self.find_variable(self.state.agents.vitals[slot].unit.into(), name)?;
        Ok(variable.get(self.state.agents.variables.row(slot)).typed(variable.value_type))
    }

    /// A variable of the world.
    pub fn world_variable(&self, name: &str) -> Result<Value> {
        let variable = self.content.variables.find(name)?;
        Ok(variable.get(&self.state.globals.variables).typed(variable.value_type))
    }
}
