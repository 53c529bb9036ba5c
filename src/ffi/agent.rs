//! Reading agents.

use super::machine::throng_layer_status;
use super::mask::throng_mask_status;
use super::prelude::*;
use super::world::throng_world;
use crate::AgentInfo;

/// An agent as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_agent {
    /// 0 if the agent that was asked for is gone. All else is then 0 too.
    pub id: throng_entity,
    pub target: throng_entity,
    pub unit: u32,
    pub team: u32,
    pub position: throng_vec3,
    /// Radians about +Y. 0 faces +Z.
    pub yaw: f32,
    /// For an agent that the host moves, the velocity that it wants: toward its goal, round others and clear of walls.
    pub velocity: throng_vec3,
    pub health: f32,
    /// The task that holds it and the ticket that owns it, or 0.
    pub task: u32,
    pub ticket: u32,
    pub dying: bool,
    pub active: bool,
    pub host_moved: bool,
    pub asleep: bool,
    /// It is attacking its target, or close enough to.
    pub in_range: bool,
}

/// One of an agent's active states. The global tasks are in "root". Names last as long as the content.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_tree_state {
    pub name: *const c_char,
    pub status: throng_mask_status,
    pub task_count: u32,
    /// Each task's kind, such as "wait", and its status.
    pub task_kinds: [*const c_char; 32],
    pub task_statuses: [throng_mask_status; 32],
}

/// Why a tree's transition was taken.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_cause {
    /// There has been no transition.
    None,
    Success,
    Failure,
    Condition,
    Event,
    /// A state completed and no transition wanted that, so selection began again at the root.
    Restart,
}

/// The last change of an agent's leaf state, with the low 32 bits of its tick. Names last as long as the content.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_tree_transition {
    pub from: *const c_char,
    pub to: *const c_char,
    pub cause: throng_cause,
    pub tick: u32,
}

impl From<AgentInfo> for throng_agent {
    fn from(agent: AgentInfo) -> Self {
        let AgentInfo { yaw, health, dying, active, host_moved, asleep, in_range, .. } = agent;
        Self {
            id: agent.id.to_bits(),
            target: agent.target.to_bits(),
            unit: agent.unit as u32,
            team: agent.team as u32,
            position: agent.position.into(),
            yaw,
            velocity: agent.velocity.into(),
            health,
            task: agent.task.map_or(0, |task| task.0),
            ticket: agent.ticket.map_or(0, |ticket| ticket.0),
            dying,
            active,
            host_moved,
            asleep,
            in_range,
        }
    }
}

/// Lists every agent, dying or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_agents(
    world: throng_world,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        items!(agents, capacity).put_counted(out!(count), world.agents().count(), world.agents().map(EntityId::to_bits))
    })
}

/// Lists how many agents of each team are not dying.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_living(
    world: throng_world,
    living: *mut usize,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(living, capacity).put(out!(count), world.world()?.living().into_iter()))
}

/// Writes each of `count` agents as it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_read_agents(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    infos: *mut throng_agent,
    stride: usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let info = |&agent: &EntityId| if world.contains(agent) { world.agent(agent).ok() } else { None };
        items!(infos, count, stride).fill(
            cast!(agents, count => EntityId)
                .iter()
                .map(|agent| info(agent).map_or(std::mem::zeroed(), throng_agent::from)),
        )
    })
}

/// Lists an agent's active states, from the root to the leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_tree_states(
    world: throng_world,
    agent: throng_entity,
    states: *mut throng_tree_state,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let found = world.tree_status(EntityId::from_bits(agent))?.states.into_iter().map(|state| throng_tree_state {
            name: state.c_name.as_ptr(),
            status: state.status.into(),
            task_count: state.tasks.len() as u32,
            task_kinds: std::array::from_fn(|at| state.c_task_kinds.get(at).map_or(null(), |kind| kind.as_ptr())),
            task_statuses: std::array::from_fn(|at| {
                state.tasks.get(at).map_or(throng_mask_status::Running, |task| task.1.into())
            }),
        });
        items!(states, capacity, stride).put(out!(count), found)
    })
}

/// The last transition of an agent's tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_tree_transition(
    world: throng_world,
    agent: throng_entity,
    transition: *mut throng_tree_transition,
    size: usize,
) -> throng_status {
    call(|| {
        use throng_cause::{Condition, Event, Failure, Restart, Success};
        out!(transition, size).put(match world.world()?.tree_status(EntityId::from_bits(agent))?.last_transition {
            Some(last) => throng_tree_transition {
                from: last.c_from.as_ptr(),
                to: last.c_to.as_ptr(),
                cause: [Success, Failure, Condition, Event, Restart][last.cause as usize - 1],
                tick: last.tick,
            },
            None => throng_tree_transition { from: c"".as_ptr(), to: c"".as_ptr(), cause: throng_cause::None, tick: 0 },
        })
    })
}

/// What a layer of an agent's machine is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_layer_status(
    world: throng_world,
    agent: throng_entity,
    layer: u32,
    status: *mut throng_layer_status,
    size: usize,
) -> throng_status {
    call(|| out!(status, size).put(world.world()?.layer_status(EntityId::from_bits(agent), layer as usize)?.into()))
}

/// A variable of an agent's tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_get_variable(
    world: throng_world,
    agent: throng_entity,
    name: *const c_char,
    value: *mut throng_value,
) -> throng_status {
    call(|| out!(value).put(world.world()?.variable(EntityId::from_bits(agent), text!(name))?.into()))
}

/// A variable of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_get_world_variable(
    world: throng_world,
    name: *const c_char,
    value: *mut throng_value,
) -> throng_status {
    call(|| out!(value).put(world.world()?.world_variable(text!(name))?.into()))
}
