//! Checks state that came from outside for all that the tick relies on.

use super::{State, spawn};
use crate::agents::VitalFlags;
use crate::error::ensure;
use crate::{Content, EntityId, Result, limits, math};

/// Far past any game, and far enough from overflow.
const LAST_TICK: u64 = 1 << 62;

impl State {
    /// What must hold whatever the content.
    pub fn validate_structure(&self) -> Result<()> {
        let agents = &self.crowd.agents;
        ensure!(self.tick < LAST_TICK, Format, "its tick is out of range");
        ensure!(agents.slots() == self.tickets.slots(), Format, "its agents and its ids differ in number");
        for (slot, vitals) in agents.present() {
            let (effects, modifiers) = (agents.effects.row(slot).len(), agents.modifiers.row(slot).len());
            let few = effects <= limits::AGENT_EFFECTS + limits::EFFECTS
                && modifiers <= limits::STATS
                && agents.queues.row(slot).len() <= limits::QUEUED_ORDERS;
            ensure!(few, Format, "slot {slot} has too many effects, modifiers or orders");
            let check = || {
                ensure!(vitals.generation != 0, Format, "its agent has no id");
                agents.validate(slot)
            };
            check().map_err(|error| error.at(format_args!("slot {slot}")))?;
        }
        let living = |slot: usize| {
            if agents.vitals[slot].has(VitalFlags::PRESENT) { agents.id(slot) } else { EntityId::NONE }
        };
        self.tickets.validate(living)?;
        self.tasks.validate()?;
        self.pending.validate()?;
        self.combat.validate_structure()?;
        for obstacle in self.globals.obstacles.values() {
            obstacle.check()?;
        }
        self.globals.edits.validate()?;
        for (&slot, building) in &self.globals.buildings {
            building.shape.check()?;
            ensure!(
                building.agent.slot() == slot as usize && (building.foot + building.height).is_finite(),
                Format,
                "a building is corrupt"
            );
        }
        self.navigation.validate()?;
        for blow in &self.blows {
            math::check_point("a projectile", bytemuck::cast_slice(&[blow.from, blow.to, blow.heights.into()]))?;
            math::check_range("the damage of a projectile", blow.extra_damage, -f32::MAX, f32::MAX)?;
        }
        Ok(())
    }

    /// What must hold between it and its content, once its rows have been fitted to that.
    pub fn validate(&self, content: &Content) -> Result<()> {
        let variables = &self.globals.variables;
        ensure!(variables.len() == content.variables.initial.len(), Format, "its variables do not fit the content");
        content.variables.validate(variables)?;
        self.combat.validate(&content.rulebook, content.units.len(), content.teams.len())?;
        self.crowd.fog.validate(content.rulebook.fog.as_ref(), content.teams.len())?;
        for (slot, _) in self.crowd.agents.present() {
            self.validate_agent(slot, content).map_err(|error| error.at(format_args!("slot {slot}")))?;
        }
        self.tickets.check_requests(|request| spawn::check_request(content, request))?;
        let links = self.validate_edits(content)?;
        let suits = self.navigation.suits(content.terrain.as_deref(), self.globals.edits.meshes.len());
        ensure!(suits, Format, "a flow field does not fit the ground");
        let crossings_fit = self.navigation.crossings.iter().all(|crossing| { crossing.passage }.link() < links);
        ensure!(crossings_fit, Format, "an agent is on a link that does not exist");
        for blow in &self.blows {
            let known = usize::from(blow.unit) < content.units.len() && usize::from(blow.team) < limits::TEAMS;
            ensure!(known, Format, "a projectile has no unit type or team");
        }
        if let Some(progress) = &self.globals.scenario {
            let fits = content.scenario.as_ref().is_some_and(|scenario| progress.fits(scenario));
            ensure!(fits, Format, "its scenario is not that of the content");
        }
        Ok(())
    }

    /// Returns how many links its ground has.
    pub(super) fn validate_edits(&self, content: &Content) -> Result<usize> {
        let edits = &self.globals.edits;
        let Some(terrain) = &content.terrain else { return Ok(0) };
        let fits = edits.suits(&terrain.ground) && terrain.has_room_for_meshes(&edits.meshes);
        ensure!(fits, Format, "its changes to the ground do not fit the content's ground");
        if edits.links.is_empty() {
            return Ok(terrain.ground.links().len());
        }
        Ok(content.rights_to(&edits.links_of(&terrain.ground))?.users.len())
    }

    fn validate_agent(&self, slot: usize, content: &Content) -> Result<()> {
        let vitals = &self.crowd.agents.vitals[slot];
        let known = usize::from(vitals.unit) < content.units.len() && usize::from(vitals.team) < content.teams.len();
        ensure!(known, Format, "its unit type or team does not exist");
        let counts = [content.units.len(), content.teams.len()];
        self.combat.validate_agent(&content.rulebook, counts, &self.crowd.agents, slot)?;
        self.validate_tree(slot, content)?;
        self.validate_machine(slot, content)
    }

    pub(super) fn validate_tree(&self, slot: usize, content: &Content) -> Result<()> {
        let agents = &self.crowd.agents;
        let Some(own) = &content.trees[usize::from(agents.vitals[slot].unit)] else { return Ok(()) };
        own.tree.validate(&agents.tree_states[slot])?;
        own.tree.variables.validate(agents.variables.row(slot))
    }

    pub(super) fn validate_machine(&self, slot: usize, content: &Content) -> Result<()> {
        let playback = &self.crowd.playback;
        let Some(animator) = &content.animators[usize::from(self.crowd.agents.vitals[slot].unit)] else {
            return Ok(());
        };
        playback.validate(slot)?;
        let stacks = (0..animator.machine.layers.len()).map(|layer| playback.stack(slot, layer));
        animator.machine.validate(stacks, playback.parameters.row(slot))
    }
}
