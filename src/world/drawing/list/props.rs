//! Records and looks of agents that the host draws by itself, such as buildings.

use super::{DrawList, DrawLook, DrawRecord};
use crate::{EntityId, Result, World};
use std::slice::from_mut;

impl DrawList {
    /// An agent's record, with no frames, and its look, whether or not it has a machine or is in view. So a building
    /// can have the bars, rings and tints that a crowd has.
    pub fn prop(&self, world: &World, agent: EntityId, alpha: f32) -> Result<(DrawRecord, DrawLook)> {
        let view = world.drawing.view(&world.simulation);
        view.check_agents(&[agent], alpha)?;
        let vitals = &view.crowd.agents.vitals[agent.slot()];
        let unit = &view.units[vitals.unit_index()];
        let stance = view.stance(agent.slot(), alpha);
        let mut record = DrawRecord {
            position: stance.position.into(),
            scale: stance.scale,
            facing: stance.facing.into(),
            team: vitals.team.into(),
            health: vitals.health / unit.max_health,
            ..DrawRecord::default()
        };
        let mut look = DrawLook { height: unit.height, ..view.look(agent, alpha) };
        view.apply_styles(&self.styles, &[agent], from_mut(&mut record), from_mut(&mut look));
        view.add_effects(&[agent], from_mut(&mut look));
        Ok((record, look))
    }
}
