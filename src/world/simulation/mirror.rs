//! The changes that a client makes to its world on a server's word. They keep the state as sound as commands do.

use super::Simulation;
use super::memory::SLOT_BYTES;
use super::state::Globals;
use crate::agents::{Body, Intent, VitalFlags, Vitals};
use crate::animation::playback::Stored;
use crate::{EntityId, Result};
use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};

impl Simulation {
    /// A client's agents have the server's slots.
    pub(in crate::world) fn check_room_for_slot(&self, slot: usize) -> Result<()> {
        match (slot + 1).saturating_sub(self.state.tickets.slots()) {
            0 => Ok(()),
            more => self.state.check_room(&self.setting.content, "the server's agents", more * SLOT_BYTES),
        }
    }

    /// Puts an agent that no ticket owns in its slot, in place of whoever is there.
    pub(in crate::world) fn add_mirrored(&mut self, id: EntityId, unit: u16, point: Vec3, facing: Vec2) {
        let (content, slot, kind) = (&self.setting.content, id.slot(), usize::from(unit));
        self.state.tickets.adopt(id);
        self.state.crowd.set_slots(self.state.tickets.slots());
        self.state.crowd.edit(slot).clear();
        let mut agent = self.state.crowd.edit(slot);
        agent.claim_rows(&content.widths[kind]);
        *agent.vitals() = Vitals { generation: id.generation(), unit, flags: VitalFlags::PRESENT, ..Vitals::zeroed() };
        *agent.body() = Body { position: point.xz(), height: point.y, facing, ..Body::zeroed() };
        *agent.home() = point.xz();
        *agent.intent() = Intent::initial();
        agent.variables().copy_from_slice(&content.species[kind].variables);
        if let Some(animator) = &content.animators[kind] {
            animator.machine.default_parameters(agent.parameters());
            for layer in 0..animator.machine.layers.len() {
                let base = animator.machine.start(layer, agent.parameters()).base;
                agent.stacks()[layer] = Stored { base, first: 0 };
            }
        }
    }

    pub(in crate::world) fn drop_mirrored(&mut self, id: EntityId) {
        if let Some(slot) = self.state.crowd.agents.slot(id) {
            self.state.tickets.remove(id);
            self.state.crowd.edit(slot).clear();
        }
    }

    /// Brings unit types and the ground into line with the agents.
    pub(in crate::world) fn follow_mirrored_agents(&mut self) {
        self.setting.units.sweep(&mut self.state.crowd, &mut self.state.combat);
        self.fit_units();
        self.update_buildings();
    }

    /// Takes them on, unless their ground does not fit the content.
    pub(in crate::world) fn take_globals(&mut self, globals: Globals, has_other_ground: bool) -> Result<()> {
        let before = std::mem::replace(&mut self.state.globals, globals);
        if has_other_ground {
            let content = &self.setting.content;
            let fits = self.state.validate_edits(content).and_then(|_| self.state.check_room(content, "the ground", 0));
            if fits.is_err() {
                self.state.globals = before;
                return fits;
            }
            self.replace_state(|_| {});
        }
        Ok(())
    }
}
