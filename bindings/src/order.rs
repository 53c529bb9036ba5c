//! How a world takes orders, and those orders that are not generated.

use crate::common::*;
use crate::world::World;
use throng::ticket::{self, Priority, TicketId};
use throng::{Command, EntityId, Result};

/// Whether orders wait in the outbox.
fn keeps_orders(world: &throng::World) -> bool {
    world.is_lockstep() && !world.is_in_rules()
}

/// Gives an order, and returns the id of whatever it made. One that is kept has made nothing yet.
fn give(world: &mut throng::World, outbox: &mut Vec<Command>, command: Command) -> Result<u32> {
    if keeps_orders(world) {
        outbox.push(command);
        return Ok(0);
    }
    Ok(world.execute(command)?.id())
}

impl World {
    pub(crate) fn make(&mut self, command: impl FnOnce(&throng::World) -> Result<Command>) -> Result<u32> {
        self.inner.write(|world| {
            let command = command(world)?;
            give(world, &mut self.outbox, command)
        })
    }

    pub(crate) fn order(&mut self, command: impl FnOnce(&throng::World) -> Result<Command>) -> Result<()> {
        self.make(command).map(drop)
    }

    /// Asks a ticket to spawn these prototypes as a block, or with none the whole prefab.
    pub fn spawn(&mut self, ticket: u32, prototypes: &[u32], at: Vec3, team: &str) -> Result<u32> {
        self.make(|world| {
            let placement = throng::Placement::at(at.into(), world.content().find_team(team)?);
            let request = if prototypes.is_empty() {
                ticket::Request::SpawnAll(placement)
            } else {
                ticket::Request::SpawnIndices { indices: prototypes.into(), fresh_map: false, placement }
            };
            Ok(Command::Request { ticket: TicketId(ticket), request, priority: Priority::Regular })
        })
    }

    /// Spawns agents at once, with no ticket, and gives their ids. A count of 0 spawns each of the prefab's members.
    pub fn spawn_now(&mut self, prefab: &str, count: u32, placement: &Placement) -> Result<Vec<u64>> {
        self.inner.write(|world| {
            let placement = convert(|scope| placement.to_c(scope))?;
            if keeps_orders(world) {
                self.outbox.push(Command::Spawn { prefab: prefab.into(), count, placement });
                return Ok(Vec::new());
            }
            Ok(bytemuck::cast_slice(&world.spawn(prefab, count, placement)?).into())
        })
    }

    /// Takes the same health from each.
    pub fn damage_simply(&mut self, agents: &[u64], amount: f32, source: u64) -> Result<()> {
        self.order(|_| {
            Ok(Command::Damage {
                agents: ids(agents).into(),
                amounts: vec![amount],
                source: EntityId::from_bits(source),
            })
        })
    }

    /// Moves agents, and leaves them facing as they do.
    pub fn set_positions_simply(&mut self, agents: &[u64], positions: &[Vec3]) -> Result<()> {
        self.order(|_| {
            Ok(Command::SetPositions { agents: ids(agents).into(), positions: triples(positions), yaws: Vec::new() })
        })
    }

    /// Finishes host tasks, by the tokens that their event gave. An agent that has left its task is not affected.
    pub fn finish_host_task(&mut self, agents: &[u64], tokens: &[u32], success: bool) -> Result<()> {
        self.order(|_| Ok(Command::FinishHostTask { agents: ids(agents).into(), tokens: tokens.into(), success }))
    }

    /// The orders that it has kept in lockstep, as bytes for `submit` on every peer. A `Session` takes them itself.
    pub fn take_orders(&mut self) -> Result<Vec<u8>> {
        self.inner.write(|_| {
            let bytes = Command::encode(&self.outbox)?;
            self.outbox.clear();
            Ok(bytes)
        })
    }
}
