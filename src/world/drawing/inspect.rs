//! What a debugger shows of an agent's animation.

use crate::machine::EntryStatus;
use crate::{EntityId, Result, World};

impl World {
    /// The entries of a layer of an agent's machine, bottom first.
    pub fn layer_entries(&self, agent: EntityId, layer: usize) -> Result<Vec<EntryStatus>> {
        let crowd = &self.simulation.state.crowd;
        let slot = crowd.agents.find(agent)?;
        self.content().unit_machine(crowd.agents.vitals[slot].unit.into())?.layer(layer)?;
        let stack = crowd.playback.stack(slot, layer);
        let entries = stack.entries().zip(stack.weights());
        Ok(entries
            .map(|((entry, _), weight)| EntryStatus { state: entry.state.into(), time: entry.time, weight })
            .collect())
    }
}
