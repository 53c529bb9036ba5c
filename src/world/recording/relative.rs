//! Stores the game's own state as its difference from what the world has, which is mostly zeros and so compresses well.

use crate::Command;
use crate::world::simulation::State;

/// Whether [`toggle`] may change it.
pub(super) fn applies_to(command: &Command) -> bool {
    matches!(command, Command::SetGameState { .. } | Command::SetAgentState { .. })
}

/// Turns the bytes of a command that is about to run into their difference from the state, or turns them back.
pub(in crate::world) fn toggle(state: &State, command: &mut Command) {
    if let Command::SetGameState { name, bytes } = command {
        exclusive_or(bytes, state.game.0.get(name).map_or(&[], Vec::as_slice));
    }
    if let Command::SetAgentState { agents, name, size: size @ 1.., bytes } = command
        && let Some(column) = state.crowd.game.get(name)
        && let Ok(agents) = agents.resolve(&state.tickets)
    {
        for (agent, own) in agents.into_iter().zip(bytes.chunks_mut(*size as usize)) {
            exclusive_or(own, state.crowd.agents.slot(agent).map_or(&[], |slot| column.rows.row_or_empty(slot)));
        }
    }
}

fn exclusive_or(bytes: &mut [u8], with: &[u8]) {
    bytes.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
}
