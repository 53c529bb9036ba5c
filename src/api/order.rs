//! Orders: every change to a world. A world carries one out at once, and an outbox keeps it for later.
//! Agents that are gone are left out. A list beside the agents has one item for each, or one for all.

use super::*;
use crate::ground::{Obstacle, ObstacleId, Shape};
use crate::{AgentFlag, Command};

/// Something about an agent that is on or off.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_flag {
    /// An inactive agent keeps its state, but does not think, move, collide or count as a target.
    Active,
    /// The host writes its position, and reads back the velocity that it wants.
    HostMoved,
    CanTarget,
}

impl Recipient {
    /// Takes an order, and returns the id of whatever it made. An outbox makes nothing yet.
    pub fn take(&mut self, command: Command) -> Result<u32> {
        match self {
            Self::World(world) => world.execute(command).map(crate::Reply::id),
            Self::Outbox(commands) => {
                ensure!(commands.len() < crate::limits::COMMANDS, Limit, "the outbox is full");
                commands.push(command);
                Ok(0)
            }
        }
    }
}

impl FromC<throng_flag> for AgentFlag {
    unsafe fn from_c(flag: throng_flag) -> Result<Self> {
        Ok([Self::Active, Self::HostMoved, Self::CanTarget][flag as usize])
    }
}

/// Finishes host tasks, with a token from their event for each agent. One that has left its task is not affected.
pub unsafe fn world_finish_host_task(agents: &[EntityId], tokens: *const u32, success: bool) -> Result<Order> {
    order(Command::FinishHostTask { agents: agents.into(), tokens: slice!(tokens, agents.len()).into(), success })
}

/// Blocks part of the ground, on every floor. With `blocks_sight`, it is a wall without a height.
pub fn world_add_obstacle(shape: Shape, blocks_sight: bool) -> Result<Order<ObstacleId>> {
    order(Command::AddObstacle(Obstacle { shape, blocks_sight }))
}

/// The bits of what an obstacle lets through.
pub const THRONG_LETS_SIGHT: u32 = 1;
pub const THRONG_LETS_MISSILES: u32 = 2;
pub const THRONG_LETS_BLASTS: u32 = 4;
pub const THRONG_LETS_FLYERS: u32 = 8;

/// Adds an obstacle that is solid from `bottom` up to `top`, and so can stand on one floor. `lets_through` has the bits of
/// what it does not stop, such as THRONG_LETS_SIGHT.
pub fn world_place_obstacle(shape: Shape, bottom: Metres, top: Metres, lets_through: u32) -> Result<Order<ObstacleId>> {
    order(Command::PlaceObstacle { shape, bottom, top, lets_through })
}

/// Ties a player to the teams whose bits are set. It may then submit only orders to their agents, and custom commands.
/// Once any player is tied, one who is not is a spectator, unless it is the leader.
pub fn world_tie_player(player: u32, teams: Teams) -> Result<Order> {
    order(Command::TiePlayer { player, teams: Some(teams) })
}

/// Unties a player. It may give any order again if it is the leader, or if nobody else is tied.
pub fn world_untie_player(player: u32) -> Result<Order> {
    order(Command::TiePlayer { player, teams: None })
}

/// Changes the budgets that throng_world_options set.
pub fn world_set_budgets(spawn_budget: u32, route_budget: u32) -> Result<Order> {
    order(Command::SetBudgets { spawn: spawn_budget, route: route_budget })
}
