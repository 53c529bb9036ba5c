//! Commands, and the types that state shares with them.

use super::{Entity, Vec2};
use crate::Result;
use serde::{Deserialize, Serialize};

/// A batch of commands, both without their version byte.
pub(crate) fn commands(body: &[u8]) -> Result<Vec<u8>> {
    let count = postcard::take_from_bytes::<usize>(body).map_or(0, |(count, _)| count);
    crate::error::ensure!(count <= MOST_COMMANDS, Limit, "a batch may have at most {MOST_COMMANDS} commands");
    crate::persistence::encode_compact(&super::decode::<Vec<Command>>("batch of commands", body)?)
}

const MOST_COMMANDS: usize = 1 << 17;

#[derive(Serialize, Deserialize)]
pub(super) enum Command {
    CreateTicket { prefab: String },
    Request { ticket: u32, request: Request, priority: Priority },
    CloseTicket(u32),
    Chase { agents: Selection, target: Entity, options: TaskOptions },
    MoveTo { agents: Selection, points: Vec<[f32; 3]>, options: TaskOptions },
    ActivateTask(u32),
    CancelTask(u32),
    TerminateTask { task: u32, report_end: bool },
    RebuildTask(Vec<u8>),
    SetTaskCounter(u32),
    Damage { agents: Selection, amounts: Vec<f32>, source: Entity },
    Heal { agents: Selection, amounts: Vec<f32>, source: Entity },
    SetHealth { agents: Selection, health: Vec<f32> },
    Shove { agents: Selection, velocities: Vec<[f32; 3]> },
    Remove(Selection),
    SetPositions { agents: Selection, positions: Vec<[f32; 3]>, yaws: Vec<f32> },
    SetFlag { agents: Selection, flag: AgentFlag, on: bool },
    SetTeam { agents: Selection, team: u32 },
    SetVariable { agents: Selection, name: String, value: Value },
    SetWorldVariable { name: String, value: Value },
    SendEvent { agents: Selection, name: String },
    FinishHostTask { agents: Selection, tokens: Vec<u32>, success: bool },
    Play { agents: Selection, layer: u32, state: String, crossfade: f32, offset: f32 },
    SetParameter { agents: Selection, name: String, value: Value },
    SetLayerWeight { agents: Selection, layer: u32, weight: f32 },
    AddObstacle(Obstacle),
    RemoveObstacle(u32),
    SetHostile { team: u32, other: u32, hostile: bool },
    TiePlayer { player: u32, teams: Option<u32> },
    SetBudgets { spawn: u32, route: u32 },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Selection {
    Runs(Vec<(i32, i32, u32)>),
    Ticket(u32),
}

#[derive(Serialize, Deserialize)]
pub(super) enum AgentFlag {
    Active,
    HostMoved,
    CanTarget,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Value {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vector([f32; 3]),
    Entity(Entity),
}

#[derive(Serialize, Deserialize)]
pub(super) struct TaskOptions {
    settings: TaskSettings,
    template: Option<String>,
    tag: u32,
    deferred: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TaskSettings {
    lock: LockKind,
    interruptible: bool,
    fail: FailConditions,
    draw_seconds: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LockKind {
    Hard,
    Soft,
}

#[derive(Serialize, Deserialize)]
struct FailConditions {
    stuck_speed: f32,
    stuck_seconds: f32,
    fail_radius: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    SpawnAll(Placement),
    SpawnIndices { indices: Vec<u32>, fresh_map: bool, placement: Placement },
    Despawn(Entity),
    DespawnAll,
    Reload(String),
    List,
    Claim,
    Barrier,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Priority {
    High,
    Regular,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Placement {
    position: [f32; 3],
    yaw: f32,
    team: u32,
    spacing: f32,
    columns: u32,
    positions: Vec<[f32; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Obstacle {
    shape: Shape,
    blocks_sight: bool,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Box { centre: Vec2, size: Vec2, yaw: f32 },
    Circle { centre: Vec2, radius: f32 },
}
