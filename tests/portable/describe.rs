//! A world as text, through the API of the first release. That release wrote the `.txt` fixtures with this very code.

use std::fmt::{Result, Write};
use throng::ticket::TicketId;
use throng::{EntityId, World};

/// The variables that the fixtures' content has.
const VARIABLES: [&str; 6] = ["advanced", "captain", "busy", "coins", "desk", "wage"];
const WORLD_VARIABLES: [&str; 3] = ["alarm", "gold", "rally"];

pub fn describe(world: &World) -> String {
    let mut text = String::new();
    write_world(&mut text, world).unwrap();
    text
}

fn write_world(text: &mut String, world: &World) -> Result {
    writeln!(text, "tick {}, seed {}, task counter {}", world.tick(), world.seed(), world.task_counter())?;
    for name in WORLD_VARIABLES {
        if let Ok(value) = world.world_variable(name) {
            writeln!(text, "world.{name} = {value:?}")?;
        }
    }
    for agent in world.agents() {
        write_agent(text, world, agent)?;
    }
    for id in world.tasks() {
        let task = world.task_status(id).unwrap();
        write!(text, "task {}: {:?} {:?}, tag {}, target {}", id.0, task.kind, task.template, task.tag, task.target)?;
        write!(text, ", {:?}, interruptible {}", task.settings.lock, task.settings.interruptible)?;
        writeln!(text, ", stuck after {}, active {}", task.settings.fail.stuck_seconds, task.active)?;
        writeln!(text, "  {} failed, tracks {:?}", task.failed, Vec::from_iter(world.task_agents(id).unwrap()))?;
    }
    for id in (1..10).map(TicketId) {
        if let Ok(ticket) = world.ticket_status(id) {
            let agents = Vec::from_iter(world.ticket_agents(id).unwrap());
            writeln!(text, "ticket {}: request {}, owns {agents:?}", id.0, ticket.current_request.0)?;
        }
    }
    for shot in world.projectiles(1.0).unwrap() {
        writeln!(text, "projectile of {} at {}, from {:?}, {}", shot.attacker, shot.target, shot.from, shot.progress)?;
    }
    writeln!(text, "walkable at the gate: {}", world.is_walkable([-10.0, 0.0, 10.0]))
}

fn write_agent(text: &mut String, world: &World, id: EntityId) -> Result {
    let agent = world.agent(id).unwrap();
    let unit = world.content().units().nth(agent.unit).unwrap();
    write!(text, "{id} {unit}, team {}, health {}, at {:?}", agent.team, agent.health, agent.position)?;
    writeln!(text, ", yaw {}, velocity {:?}", agent.yaw, agent.velocity)?;
    write!(text, "  target {}, {:?}, {:?}", agent.target, agent.task, agent.ticket)?;
    writeln!(text, ", dying {}, active {}, in range {}", agent.dying, agent.active, agent.in_range)?;
    let tree = world.tree_status(id).unwrap();
    if let Some(leaf) = tree.states.last() {
        let last = tree.last_transition.map(|last| (last.from, last.cause, last.tick));
        writeln!(text, "  state {}, tasks {:?}, after {last:?}", leaf.name, leaf.tasks)?;
    }
    for name in VARIABLES {
        if let Ok(value) = world.variable(id, name) {
            writeln!(text, "  {name} = {value:?}")?;
        }
    }
    for layer in (0..).map_while(|layer| world.layer_status(id, layer).ok()) {
        write!(text, "  plays {} at {}, weight {}", layer.name, layer.time, layer.weight)?;
        writeln!(text, ", {} entries, fade {}", layer.entries, layer.progress)?;
    }
    Ok(())
}
