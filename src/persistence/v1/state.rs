//! Snapshots and task records. A struct that version 2 stores with the same names is read and written as it stands.

use super::agents::{Agents, Blow, Owner, TaskRow};
use super::commands::{Obstacle, Placement, Priority, Request, TaskSettings};
use super::{Entity, Vec2};
use crate::Result;
use crate::error::ensure;
use crate::persistence::table::{self, Table};
use crate::persistence::{Section, Sections};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

fn section(name: &'static str) -> Section {
    Section { name, version: 1 }
}

pub(crate) fn snapshot(body: &[u8]) -> Result<Sections> {
    let (rules, fingerprint, state): (u32, BTreeMap<String, u64>, State) = super::decode("snapshot", body)?;
    let mut sections = Sections::default();
    sections.put(section("header"), &NewHeader { rules, tick: state.tick, seed: state.seed, fingerprint })?;
    sections.put(section("world"), &state.globals)?;
    sections.put(section("agents"), &state.agents.upgrade(state.hostile)?)?;
    ensure!(state.tickets.ids.is_sound(), Format, "the snapshot is inconsistent: a free slot does not exist");
    sections.put(section("tickets"), &state.tickets)?;
    sections.put(section("tasks"), &state.tasks)?;
    sections.put(section("projectiles"), &Table::of(&state.blows))?;
    sections.put(section("events"), &state.pending)?;
    Ok(sections)
}

pub(crate) fn task_record(body: &[u8]) -> Result<Sections> {
    let mut sections = Sections::default();
    sections.put(section("task"), &super::decode::<Task>("task record", body)?)?;
    Ok(sections)
}

#[derive(Deserialize)]
struct State {
    tick: u64,
    seed: u64,
    hostile: [u32; 32],
    globals: Globals,
    agents: Agents,
    tickets: Pool,
    tasks: Board,
    blows: Vec<Blow>,
    /// Routes are found again.
    _fields: Fields,
    pending: Events,
}

#[derive(Serialize)]
struct NewHeader {
    rules: u32,
    tick: u64,
    seed: u64,
    fingerprint: BTreeMap<String, u64>,
}

#[derive(Serialize, Deserialize)]
struct Globals {
    variables: Vec<u8>,
    obstacles: BTreeMap<u32, Obstacle>,
    last_obstacle: u32,
    players: BTreeMap<u32, u32>,
    spawn_budget: u32,
    route_budget: u32,
    scenario: Option<Progress>,
}

#[derive(Serialize, Deserialize)]
struct Progress {
    tickets: Vec<Option<u32>>,
    tasks: Vec<Option<u32>>,
}

#[derive(Serialize, Deserialize)]
struct Pool {
    ids: Ids,
    #[serde(serialize_with = "table::serialize")]
    owners: Vec<Owner>,
    tickets: BTreeMap<u32, Ticket>,
    ready: Vec<(Priority, u64, u32)>,
    last_ticket: u32,
    arrivals: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "NewIds")]
struct Ids {
    generations: Vec<u32>,
    free: Vec<u32>,
}

#[derive(Serialize)]
struct NewIds {
    generations: Table,
    /// A bit for each slot.
    free: Table,
}

impl Ids {
    fn is_sound(&self) -> bool {
        self.free.iter().all(|&slot| (slot as usize) < self.generations.len())
    }
}

impl From<Ids> for NewIds {
    fn from(ids: Ids) -> Self {
        let mut free = vec![0u64; ids.generations.len().div_ceil(64)];
        for slot in ids.free {
            free[slot as usize / 64] |= 1 << (slot % 64);
        }
        Self { generations: Table::of(&ids.generations), free: Table::of(&free) }
    }
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    prefab: String,
    placement: Placement,
    queue: Vec<Queued>,
    next_request: u32,
    current_request: u32,
    job: Option<Job>,
    members: Members,
    map: ReferenceMap,
    load_all: bool,
    closing: bool,
    held: bool,
}

#[derive(Serialize, Deserialize)]
struct Queued {
    request: Option<Request>,
    priority: Priority,
    arrival: u64,
}

#[derive(Serialize, Deserialize)]
struct Job {
    event: TicketEvent,
    clearing: bool,
    plan: Vec<u32>,
    spawned: usize,
    whole: bool,
}

#[derive(Serialize, Deserialize)]
struct TicketEvent {
    ticket: u32,
    request: u32,
    kind: RequestKind,
    outcome: Outcome,
    entities: Vec<Entity>,
    prototypes: Vec<u32>,
    despawned: usize,
}

#[derive(Serialize, Deserialize)]
enum RequestKind {
    SpawnAll,
    SpawnIndices,
    Despawn,
    DespawnAll,
    Reload,
    List,
    Claim,
    Barrier,
    Teardown,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Done,
    BadIndex,
    NotOwned,
    Full,
}

#[derive(Serialize, Deserialize)]
struct Members {
    #[serde(serialize_with = "table::serialize")]
    entities: Vec<Entity>,
    #[serde(serialize_with = "table::serialize")]
    prototypes: Vec<u32>,
    count: usize,
    first: usize,
}

#[derive(Serialize, Deserialize)]
struct ReferenceMap {
    instances: Vec<(Entity, bool)>,
}

#[derive(Serialize, Deserialize)]
struct Board {
    tasks: BTreeMap<u32, Task>,
    counter: u32,
}

#[derive(Serialize, Deserialize)]
struct Task {
    order: Order,
    #[serde(serialize_with = "table::serialize")]
    rows: Vec<TaskRow>,
}

#[derive(Serialize, Deserialize)]
struct Order {
    id: u32,
    template: String,
    tag: u32,
    aim: Aim,
    settings: TaskSettings,
    phase: Phase,
    target_position: Vec2,
    arrived_area: f32,
    success_sent: bool,
}

#[derive(Serialize, Deserialize)]
enum Aim {
    Target(Entity),
    Points(#[serde(serialize_with = "table::serialize")] Vec<Vec2>),
}

#[derive(Serialize, Deserialize)]
enum Phase {
    Created,
    Rebuilt,
    Active,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only read past")]
struct Fields {
    fields: Vec<Field>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only read past")]
struct Field {
    key: u64,
    layer: u8,
    idle_ticks: u32,
    outdated: bool,
    fresh: Wave,
    stale: Wave,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only read past")]
struct Wave {
    costs: Vec<f32>,
    front: Vec<u32>,
    level: f32,
    goal: u32,
}

#[derive(Serialize, Deserialize)]
struct Events {
    batches: Vec<Batch>,
    names: String,
    agents: Vec<Entity>,
    others: Vec<Entity>,
    details: Vec<u32>,
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Batch {
    kind: EventKind,
    id: u32,
    request: u32,
    name: (usize, usize),
    items: (usize, usize),
}

#[derive(Serialize, Deserialize)]
enum EventKind {
    Ticket { kind: RequestKind, outcome: Outcome, despawned: u32 },
    TaskStart,
    TaskFail,
    TaskInterrupt,
    TaskTransfer,
    TaskSuccess,
    TaskEnd,
    Attack,
    Launch,
    Damage,
    Heal,
    Death,
    Removed,
    Tree,
    HostTask,
    HostTaskCancelled,
    Animation,
    Created,
    Refused,
}
