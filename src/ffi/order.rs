//! Orders: every change to a world. A world carries one out at once, and an outbox keeps it for later.
//! Agents that are gone are left out. A list beside the agents has one item for each, or one for all.

use super::ground::throng_shape;
use super::prelude::*;
use super::world::{Recipient, throng_world};
use crate::nav::{Obstacle, ObstacleId};
use crate::{AgentFlag, Command, Selection};

/// Something about an agent that is on or off.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_flag {
    /// An inactive agent keeps its state, but does not think, move, collide or count as a target.
    Active,
    /// The host writes its position, and reads back the velocity that it wants.
    HostMoved,
    CanTarget,
}

/// Gives an order, and returns the id of whatever it made. An outbox makes nothing yet.
pub(super) fn order(world: throng_world, command: Command) -> Result<u32> {
    match &mut *world.write()? {
        Recipient::World(world) => world.execute(command).map(crate::Reply::id),
        Recipient::Outbox(commands) => {
            ensure!(commands.len() < crate::limits::COMMANDS, Limit, "the outbox is full");
            commands.push(command);
            Ok(0)
        }
    }
}

pub(super) unsafe fn selection(agents: *const throng_entity, count: usize) -> Result<Selection> {
    Ok(cast!(agents, count => EntityId).into())
}

/// Takes health. `source` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_damage(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    amounts: *const f32,
    amount_count: usize,
    source: throng_entity,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::Damage {
                agents: selection(agents, count)?,
                amounts: slice!(amounts, amount_count).into(),
                source: EntityId::from_bits(source),
            },
        )
        .map(drop)
    })
}

/// Gives health, up to each unit's maximum. `source` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_heal(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    amounts: *const f32,
    amount_count: usize,
    source: throng_entity,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::Heal {
                agents: selection(agents, count)?,
                amounts: slice!(amounts, amount_count).into(),
                source: EntityId::from_bits(source),
            },
        )
        .map(drop)
    })
}

/// Damages or heals each agent to a health.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_health(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    health: *const f32,
    health_count: usize,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::SetHealth { agents: selection(agents, count)?, health: slice!(health, health_count).into() },
        )
        .map(drop)
    })
}

/// Adds a velocity, which then wears off: knock-back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_shove(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    velocities: *const throng_vec3,
    velocity_count: usize,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::Shove {
                agents: selection(agents, count)?,
                velocities: cast!(velocities, velocity_count => [f32; 3]).into(),
            },
        )
        .map(drop)
    })
}

/// Removes agents at once, without their dying.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_remove(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
) -> throng_status {
    call(|| order(world, Command::Remove(selection(agents, count)?)).map(drop))
}

/// Moves agents, and turns them if there are yaws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_positions(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    positions: *const throng_vec3,
    position_count: usize,
    yaws: *const f32,
    yaw_count: usize,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::SetPositions {
                agents: selection(agents, count)?,
                positions: cast!(positions, position_count => [f32; 3]).into(),
                yaws: slice!(yaws, yaw_count).into(),
            },
        )
        .map(drop)
    })
}

/// Turns a flag on or off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_flag(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    flag: MaybeUninit<throng_flag>,
    on: bool,
) -> throng_status {
    call(|| {
        let flag = pick("the flag", flag, &[AgentFlag::Active, AgentFlag::HostMoved, AgentFlag::CanTarget])?;
        order(world, Command::SetFlag { agents: selection(agents, count)?, flag, on }).map(drop)
    })
}

/// Moves agents to a team.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_team(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    team: u32,
) -> throng_status {
    call(|| order(world, Command::SetTeam { agents: selection(agents, count)?, team }).map(drop))
}

/// Sets a variable of the agents' trees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_variable(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    name: *const c_char,
    value: throng_value,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::SetVariable { agents: selection(agents, count)?, name: text!(name).into(), value: value.get()? },
        )
        .map(drop)
    })
}

/// Sets a variable of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_world_variable(
    world: throng_world,
    name: *const c_char,
    value: throng_value,
) -> throng_status {
    call(|| order(world, Command::SetWorldVariable { name: text!(name).into(), value: value.get()? }).map(drop))
}

/// Sends an event to the agents' trees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_send_event(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    name: *const c_char,
) -> throng_status {
    call(|| order(world, Command::SendEvent { agents: selection(agents, count)?, name: text!(name).into() }).map(drop))
}

/// Finishes host tasks, with a token from their event for each agent. One that has left its task is not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_finish_host_task(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    tokens: *const u32,
    success: bool,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::FinishHostTask {
                agents: selection(agents, count)?,
                tokens: slice!(tokens, count).into(),
                success,
            },
        )
        .map(drop)
    })
}

/// Plays a state of the agents' machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_play(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    layer: u32,
    state: *const c_char,
    crossfade: f32,
    offset: f32,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::Play { agents: selection(agents, count)?, layer, state: text!(state).into(), crossfade, offset },
        )
        .map(drop)
    })
}

/// Sets a parameter of the agents' machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_parameter(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    name: *const c_char,
    value: throng_value,
) -> throng_status {
    call(|| {
        order(
            world,
            Command::SetParameter { agents: selection(agents, count)?, name: text!(name).into(), value: value.get()? },
        )
        .map(drop)
    })
}

/// Sets the weight of a layer of the agents' machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_layer_weight(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    layer: u32,
    weight: f32,
) -> throng_status {
    call(|| order(world, Command::SetLayerWeight { agents: selection(agents, count)?, layer, weight }).map(drop))
}

/// Blocks part of the ground. `obstacle` gets its id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_add_obstacle(
    world: throng_world,
    shape: throng_shape,
    blocks_sight: bool,
    obstacle: *mut u32,
) -> throng_status {
    call(|| {
        optional!(obstacle).put(order(world, Command::AddObstacle(Obstacle { shape: shape.into(), blocks_sight }))?)
    })
}

/// Frees that ground again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_remove_obstacle(world: throng_world, obstacle: u32) -> throng_status {
    call(|| order(world, Command::RemoveObstacle(ObstacleId(obstacle))).map(drop))
}

/// Says whether `team` attacks `other`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_hostile(
    world: throng_world,
    team: u32,
    other: u32,
    hostile: bool,
) -> throng_status {
    call(|| order(world, Command::SetHostile { team, other, hostile }).map(drop))
}

/// Ties a player to the teams whose bits are set. Orders that it submits to other agents are then refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_tie_player(world: throng_world, player: u32, teams: u32) -> throng_status {
    call(|| order(world, Command::TiePlayer { player, teams: Some(teams) }).map(drop))
}

/// Lets a player give any order again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_untie_player(world: throng_world, player: u32) -> throng_status {
    call(|| order(world, Command::TiePlayer { player, teams: None }).map(drop))
}

/// Changes the budgets that throng_world_options set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_budgets(
    world: throng_world,
    spawn_budget: u32,
    route_budget: u32,
) -> throng_status {
    call(|| order(world, Command::SetBudgets { spawn: spawn_budget, route: route_budget }).map(drop))
}
