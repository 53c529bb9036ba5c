//! The game's own commands and state, which the simulation carries and never reads.

use super::Simulation;
use crate::error::ensure;
use crate::event::{EventKind, Heading, Item};
use crate::{Result, Selection, limits};

impl Simulation {
    pub(super) fn deliver_custom(&mut self, player: u32, tag: u32, agents: &Selection, bytes: &[u8]) -> Result<()> {
        check_game_bytes("a custom command", bytes)?;
        let slots = self.slots(agents)?;
        let items = slots.into_iter().map(|slot| Item { agent: self.state.crowd.agents.id(slot), ..Item::default() });
        let heading = Heading { kind: EventKind::Custom, id: tag, request: player, name: "" };
        self.state.pending.add_with_data(heading, items, bytes);
        Ok(())
    }

    pub(super) fn set_game_state(&mut self, name: String, bytes: Vec<u8>) -> Result<()> {
        limits::check_game_name(&name)?;
        check_game_bytes(format_args!("{name:?}"), &bytes)?;
        let game = &self.state.game.0;
        let before = game.get(&name).map_or(0, Vec::len);
        if bytes.len() > before {
            let fits = before > 0 || game.len() < limits::GAME_NAMES;
            ensure!(fits, Limit, "a world may have at most {} kinds of the game's own state", limits::GAME_NAMES);
            self.state.check_room(&self.setting.content, format_args!("{name:?}"), bytes.len() - before)?;
        }
        if bytes.is_empty() {
            self.state.game.0.remove(&name);
        } else {
            self.state.game.0.insert(name, bytes);
        }
        Ok(())
    }

    pub(super) fn set_agent_state(&mut self, agents: &Selection, name: &str, size: usize, bytes: &[u8]) -> Result<()> {
        ensure!(
            bytes.len().is_multiple_of(size),
            Argument,
            "{} bytes are no whole number of states of {size} bytes",
            bytes.len()
        );
        let states: Vec<&[u8]> = if size == 0 { vec![&[]] } else { bytes.chunks(size).collect() };
        let pairs = self.pair(agents, "states", &states)?;
        let column = self.state.crowd.game.get(name);
        let lacks = |slot: usize| column.is_none_or(|column| column.rows.row_or_empty(slot).is_empty());
        let more = pairs.iter().filter(|pair| lacks(pair.0)).count() * size;
        if more > 0 {
            self.state.check_room(&self.setting.content, format_args!("{name:?}"), more)?;
        }
        self.state.crowd.game_mut().write(name, size, pairs.into_iter())
    }
}

fn check_game_bytes(what: impl std::fmt::Display, bytes: &[u8]) -> Result<()> {
    let (size, limit) = (bytes.len(), limits::GAME_BYTES);
    ensure!(size <= limit, Limit, "{what} has {size} bytes; the limit is {limit}");
    Ok(())
}
