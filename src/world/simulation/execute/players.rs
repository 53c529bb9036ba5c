//! Commands that say what each player may do. `permit` holds them to it.

use super::Simulation;
use crate::Result;
use crate::error::ensure;
use crate::units::Teams;
use crate::world::{check_player, rights};

impl Simulation {
    pub(super) fn tie_player(&mut self, player: u32, teams: Option<Teams>) -> Result<()> {
        check_player(player)?;
        match teams {
            Some(teams) => self.state.globals.players.insert(player, teams),
            None => self.state.globals.players.remove(&player),
        };
        Ok(())
    }

    pub(super) fn allow_player(&mut self, player: u32, allowed: u32) -> Result<()> {
        check_player(player)?;
        ensure!(allowed & !rights::ALL == 0, Argument, "the rights must be bits of {}, unlike {allowed}", rights::ALL);
        if allowed == 0 {
            self.state.globals.rights.remove(&player);
        } else {
            self.state.globals.rights.insert(player, allowed);
        }
        Ok(())
    }
}
