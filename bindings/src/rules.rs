//! The rules window and the game's own state. `world.rs` declares them to C++.

use crate::common::ids;
use crate::world::{CustomCommand, World};
use throng::{EntityId, EventKind, Result, TickEnd};

impl World {
    pub fn begin_tick(&mut self) -> Result<()> {
        self.inner.write(|world| world.begin_tick())
    }

    pub fn end_tick(&mut self) -> Result<bool> {
        self.inner.write(|world| Ok(world.end_tick()? == TickEnd::Again))
    }

    pub fn custom_commands(&self) -> Result<Vec<CustomCommand>> {
        self.inner.read(|world| {
            let command = |own: throng::Event| CustomCommand {
                player: own.request,
                tag: own.id,
                agents: bytemuck::cast_slice(own.agents).into(),
                bytes: own.data.into(),
            };
            Ok(world.events().filter(|event| event.kind == EventKind::Custom).map(command).collect())
        })
    }

    pub fn set_sync_test(&mut self, on: bool) -> Result<()> {
        self.inner.write(|world| {
            world.set_sync_test(on);
            Ok(())
        })
    }

    pub fn random(&self, key: u64) -> Result<u64> {
        self.inner.read(|world| Ok(world.random(key)))
    }

    pub fn game_state(&self, name: &str) -> Result<Vec<u8>> {
        self.inner.read(|world| Ok(world.game_state(name).into()))
    }

    pub fn agent_state(&self, agent: u64, name: &str) -> Result<Vec<u8>> {
        self.inner.read(|world| Ok(world.agent_state(EntityId::from_bits(agent), name)?.into()))
    }

    pub fn agent_states(&self, agents: &[u64], name: &str, size: usize, out: &mut [u8]) -> Result<()> {
        self.inner.read(|world| world.agent_states(ids(agents), name, size, out))
    }
}
