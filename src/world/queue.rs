//! Commands that wait for their tick. They run by player and then by sequence number, whatever order they arrived in.

use super::Command;
use crate::error::ensure;
use crate::{Result, limits};
use std::collections::BTreeMap;

pub(crate) fn check_player(player: u32) -> Result<()> {
    ensure!(
        (player as usize) < limits::PLAYERS,
        Argument,
        "player {player} is out of range: there may be {}",
        limits::PLAYERS
    );
    Ok(())
}

/// Batches by tick, player and sequence number. They are input, and no part of a snapshot.
#[derive(Default)]
pub(super) struct Queue(BTreeMap<(u64, u32, u32), Vec<Command>>);

impl Queue {
    pub fn insert(&mut self, tick: u64, player: u32, sequence: u32, commands: Vec<Command>) {
        self.0.insert((tick, player, sequence), commands);
    }

    /// The next batch that is due by `tick`, with its player.
    pub fn take_due(&mut self, tick: u64) -> Option<(u32, Vec<Command>)> {
        let entry = self.0.first_entry().filter(|entry| entry.key().0 <= tick)?;
        let ((_, player, _), commands) = entry.remove_entry();
        Some((player, commands))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
