//! Commands that wait for their tick. They run by player and then by sequence number, whatever order they arrived in.

use super::{Command, Reply, World};
use crate::error::ensure;
use crate::event::{EventKind, Heading};
use crate::{Result, limits};
use std::collections::BTreeMap;

/// Batches by tick, player and sequence number. They are input, and no part of a snapshot.
pub(super) type Queue = BTreeMap<(u64, u32, u32), Vec<Command>>;

pub(crate) fn check_player(player: u32) -> Result<()> {
    ensure!(
        (player as usize) < limits::PLAYERS,
        Argument,
        "player {player} is out of range: there may be {}",
        limits::PLAYERS
    );
    Ok(())
}

impl World {
    /// Queues a player's batch to run at the start of `tick`. A batch with the same three numbers is replaced.
    ///
    /// A command that fails is skipped, the same way on every peer, with an [`EventKind::Refused`].
    pub fn submit(&mut self, tick: u64, player: u32, sequence: u32, commands: Vec<Command>) -> Result<()> {
        check_player(player)?;
        ensure!(tick >= self.tick(), Refused, "tick {tick} has already run; the next is {}", self.tick());
        self.queue.insert((tick, player, sequence), commands);
        Ok(())
    }

    pub(super) fn run_queued_commands(&mut self) {
        while let Some(entry) = self.queue.first_entry().filter(|entry| entry.key().0 <= self.state.tick) {
            let ((_, player, _), commands) = entry.remove_entry();
            for command in commands {
                let report = |world: &mut Self, kind, id, name: &str| {
                    world.state.pending.add(Heading { kind, id, request: player, name }, [])
                };
                let about = match &command {
                    Command::Chase { options, .. } | Command::MoveTo { options, .. } => options.tag,
                    Command::CreateTicket { .. } => u32::MAX,
                    _ => 0,
                };
                match self.permit(player, &command).and_then(|()| self.apply(command)) {
                    Ok(Reply::Ticket(id)) => report(self, EventKind::Created, id.0, "ticket"),
                    Ok(Reply::Task(id)) => report(self, EventKind::Created, id.0, "task"),
                    Ok(Reply::Obstacle(id)) => report(self, EventKind::Created, id.0, "obstacle"),
                    Ok(Reply::None | Reply::Request(_)) => {}
                    Err(error) => report(self, EventKind::Refused, about, &error.to_string()),
                }
            }
        }
    }
}
