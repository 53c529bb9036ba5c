//! Reading agents. A function that takes many gives zeros, empty text or an empty list for one that is gone, or that has
//! no such tree, variable or layer. If none of them has it, that is an error.

use super::*;
use crate::AgentInfo;

/// An agent as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_agent {
    /// 0 if the agent that was asked for is gone. All else is then 0 too.
    pub id: throng_entity,
    pub target: throng_entity,
    pub unit: UnitIndex,
    pub team: TeamIndex,
    pub position: throng_vec3,
    /// Radians about +Y. 0 faces +Z.
    pub yaw: Yaw,
    /// For an agent that the host moves, the velocity that it wants: toward its goal, round others and clear of walls.
    pub velocity: throng_vec3,
    pub health: Number,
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

const NO_TRANSITION: throng_tree_transition =
    throng_tree_transition { from: c"".as_ptr(), to: c"".as_ptr(), cause: throng_cause::None, tick: 0 };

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
pub fn world_agents(world: &World) -> Result<impl List<EntityId>> {
    Ok(counted(world.agents().count(), world.agents()))
}

/// Lists how many agents of each team are not dying.
pub fn world_living(world: &World) -> Result<impl List<usize>> {
    Ok(world.living())
}

/// Writes each agent as it stands.
/// Output: infos.
pub fn world_read_agents(world: &World, agents: &[EntityId]) -> Result<impl Each<throng_agent>> {
    let info = |agent| if world.contains(agent) { world.agent(agent).ok() } else { None };
    Ok(agents.iter().map(move |&agent| info(agent).map_or(zeros(), throng_agent::from)))
}

/// Lists an agent's active states, from the root to the leaf.
pub fn world_tree_states(world: &World, agent: EntityId) -> Result<impl List<throng_tree_state>> {
    let found = world.tree_status(agent)?.states.into_iter().map(|state| throng_tree_state {
        name: state.c_name.as_ptr(),
        status: state.status.into(),
        task_count: state.tasks.len() as u32,
        task_kinds: std::array::from_fn(|at| state.c_task_kinds.get(at).map_or(null(), |kind| kind.as_ptr())),
        task_statuses: std::array::from_fn(|at| {
            state.tasks.get(at).map_or(throng_mask_status::Running, |task| task.1.into())
        }),
    });
    Ok(found)
}

/// The last transition of an agent's tree.
pub fn world_tree_transition(world: &World, agent: EntityId) -> Result<throng_tree_transition> {
    use throng_cause::{Condition, Event, Failure, Restart, Success};
    Ok(match world.tree_status(agent)?.last_transition {
        Some(last) => throng_tree_transition {
            from: last.c_from.as_ptr(),
            to: last.c_to.as_ptr(),
            cause: [Success, Failure, Condition, Event, Restart][last.cause as usize - 1],
            tick: last.tick,
        },
        None => NO_TRANSITION,
    })
}

/// What a layer of an agent's machine is playing.
pub fn world_layer_status(world: &World, agent: EntityId, layer: u32) -> Result<throng_layer_status> {
    Ok(world.layer_status(agent, layer as usize)?.into())
}

/// A variable of an agent's tree.
pub fn world_get_variable(world: &World, agent: EntityId, name: &str) -> Result<Value> {
    world.variable(agent, name)
}

/// A variable of the world.
pub fn world_get_world_variable(world: &World, name: &str) -> Result<Value> {
    world.world_variable(name)
}

/// Lists each agent's active states, from the root to the leaf.
pub fn world_read_tree_states(world: &World, agents: &[EntityId]) -> Result<Rows<throng_tree_state>> {
    rows(world, agents, |agent| world_tree_states(world, agent))
}

/// Writes the last transition of each agent's tree.
pub fn world_read_tree_transitions(world: &World, agents: &[EntityId]) -> Result<impl Each<throng_tree_transition>> {
    each(world, agents, NO_TRANSITION, |agent| world_tree_transition(world, agent))
}

/// Writes what a layer of each agent's machine is playing.
pub fn world_read_layer_statuses(
    world: &World,
    agents: &[EntityId],
    layer: u32,
) -> Result<impl Each<throng_layer_status>> {
    let nothing = throng_layer_status { name: c"".as_ptr(), ..zeros() };
    each(world, agents, nothing, |agent| world_layer_status(world, agent, layer))
}

/// Lists the entries of a layer of each agent's machine, bottom first.
pub fn world_read_layer_entries(world: &World, agents: &[EntityId], layer: u32) -> Result<Rows<throng_machine_entry>> {
    rows(world, agents, |agent| world_layer_entries(world, agent, layer))
}

/// Writes a variable of each agent's tree. One that has none gets a bool that is false.
/// Output: values.
pub fn world_read_variables(world: &World, agents: &[EntityId], name: &str) -> Result<impl Each<Value>> {
    each(world, agents, Value::Bool(false), |agent| world.variable(agent, name))
}
