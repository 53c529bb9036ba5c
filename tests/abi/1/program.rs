//! A program of the first release. It is never changed, and must always build and run.
//!
//! It writes out every struct and matches every enum that the release let a user spell in full, so none can grow unseen.

use std::sync::Arc;
use throng::anim::{
    Binding, Channel, Character, Constraint, Ik, Interpolation, Joint, MatrixLayout, PoseFormat, PosePlan, Skeleton,
    Track, Transform,
};
use throng::files::{Files, MemoryFiles};
use throng::latent::{HandleState, LatentInstance, LatentLayout, PropertyDef, PropertyType};
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::machine::{BakedClips, Evaluator, Instance, Machine, RootMotion, Step};
use throng::mask::{GroupDef, Mask, MaskLayout, Rule, Status};
use throng::nav::{Cell, Ground, Obstacle, ObstacleId, Shape};
use throng::task::{FailConditions, LockKind, TaskId, TaskKind, TaskSettings};
use throng::ticket::{Outcome, Prefab, Priority, Prototype, Reference, Request, RequestKind, Spawner, TicketId};
use throng::tree::TransitionCause;
use throng::{
    AgentFlag, Area, Checksums, Command, Content, DrawRecord, EntityId, Error, ErrorKind, EventKind, Filter,
    LoadOptions, ParallelFor, Placement, RayHit, Replay, ReplayStep, Reply, Result, Selection, Snapshot, Space, Stage,
    TaskOptions, TransformLayout, Value, ValueType, VectorWidth, World, WorldOptions, WorldTicket,
};

const GAME: &str = r#"
include = "builtin:figure.toml"
teams = { blue = {}, red = {} }
variables.alert = 0.0
templates.hunt = { lock = "soft" }
units.guard = { tree = "guard", machine = "guard", health = 100, radius = 0.5, sight = 0 }
scenario.armies = [{ name = "watch", prefab = "guard", at = [5, 5] }]

[trees.guard]
variables.morale = 1.0
states = [
  { name = "calm", tasks = [{ task = "wait" }], transitions = [{ event = "alarm", to = "work" }] },
  { name = "work", tasks = [{ task = "host", name = "lift" }], transitions = [{ on = "success", to = "calm" }] },
]

[machines.guard]
character = "figure"
parameters.mood.type = "float"
states = [{ name = "idle", clip = "idle" }, { name = "run", clip = "run" }]
"#;

/// These need only compile.
#[allow(dead_code)]
mod shapes {
    use super::*;

    fn crosses_threads<T: Send + Sync>() {}

    fn objects_cross_threads() {
        crosses_threads::<(World, Content, Snapshot, Replay, Session, WorldTicket, Spawner, Command, Error)>();
        crosses_threads::<(Mask, LatentInstance, Character, Machine, Instance, Evaluator, BakedClips, Ground)>();
    }

    fn closed_enums(status: Status, rule: Rule, state: HandleState, kind: PropertyType, channel: Channel) {
        let (Status::Running | Status::Stopped | Status::Succeeded | Status::Failed) = status;
        let (Rule::Any | Rule::All) = rule;
        let (HandleState::Invalid | HandleState::LatentAndCached | HandleState::CachedOnly) = state;
        let (PropertyType::Value(_) | PropertyType::Bytes { size: _, align: _ }) = kind;
        let (Channel::Translation | Channel::Rotation | Channel::Scale) = channel;
    }

    fn more_closed_enums(lock: LockKind, priority: Priority, reference: Reference, space: Space) {
        let (LockKind::Hard | LockKind::Soft) = lock;
        let (Priority::High | Priority::Regular) = priority;
        let (Reference::Prototype(_) | Reference::Outside(_)) = reference;
        let (Space::Model | Space::World) = space;
    }

    fn session_events(event: SessionEvent) -> bool {
        matches!(
            event,
            SessionEvent::Joined { player: _, tick: _ }
                | SessionEvent::Left { player: _, tick: _ }
                | SessionEvent::Disconnected { player: _, reason: _ }
                | SessionEvent::Diverged { player: _, tick: _, parts: _ }
                | SessionEvent::Resynced { player: _, tick: _ }
                | SessionEvent::Ended { reason: _ }
        )
    }

    fn parts(sums: Checksums) -> [(&'static str, u64); 8] {
        sums.parts()
    }

    fn fields(sums: Checksums) -> [u64; 8] {
        [sums.world, sums.movement, sums.combat, sums.trees, sums.animation, sums.tickets, sums.tasks, sums.navigation]
    }
}

struct Backwards;

impl ParallelFor for Backwards {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).rev().for_each(job);
    }
}

struct Pack(MemoryFiles);

impl Files for Pack {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        self.0.read(path, limit)
    }
}

fn blocks() -> Result<()> {
    let mut mask = Mask::new(&MaskLayout::chain(&[GroupDef::new(0, Rule::Any), GroupDef::new(2, Rule::Any)])?);
    mask.set_task(1, 0, Status::Failed)?;
    assert_eq!(mask.group_status(1)?, Status::Failed);

    let mut latent = LatentInstance::new(&LatentLayout::new(&[PropertyDef::latent(ValueType::Float, 0).freezable()])?);
    let expressions = throng::expr::Expressions::new(&[("speed", ValueType::Float)], &["2 * speed"])?;
    expressions.snapshot(&mut latent, false, &[Value::Float(3.0)])?;
    assert_eq!(latent.value(0)?, Value::Float(6.0));

    let soldier = Prototype { payload: b"soldier".to_vec(), references: vec![Reference::Prototype(1)] };
    let captain = Prototype { payload: b"captain".to_vec(), references: Vec::new() };
    let mut spawner = Spawner::default();
    let ticket = spawner.create_ticket(&Prefab::new(vec![soldier, captain])?)?;
    ticket.request(Request::SpawnAll(()), Priority::Regular)?;
    spawner.process(None);
    let spawned = &spawner.events()[0].entities;
    assert_eq!(spawner.entity(spawned[0])?.references, [spawned[1]]);
    Ok(())
}

fn machines() -> Result<()> {
    let rest = Transform { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };
    let inverse_bind = std::array::from_fn(|at| if at % 5 == 0 { 1.0 } else { 0.0 });
    let joints = [Joint { name: "root".into(), parent: None, rest }];
    let mut character = Character::new(Skeleton::new(&joints, &[Binding { joint: 0, inverse_bind }])?);
    let rise = Track {
        joint: 0,
        channel: Channel::Translation,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 1.0],
        values: vec![0.0, 0.0, 0.0, 0.0, 2.0, 0.0],
    };
    character.add_clip("rise", &[rise])?;
    let machine = Machine::new(&character, "lift.toml", b"states = [{ name = 'up', clip = 'rise' }]")?;
    let mut lifts = [Instance::new(&machine)];
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Model(MatrixLayout::Columns4x4));
    let ik = Ik::LookAt { joint: 0, forward: [0.0, 0.0, 1.0], target: [9.0, 0.0, 0.0] };
    let constraint = Constraint { pose: 0, ik, weight: 1.0, tag: None };
    let mut evaluator = Evaluator::new(VectorWidth::Portable);
    let mut pose = [0.0; 16];
    evaluator.evaluate(&mut lifts, Step::new(0.25).with_root_motion(), &plan, &[constraint], &mut pose)?;
    assert!((pose[13] - 0.5).abs() < 1e-3);
    let RootMotion { translation, rotation: _ } = evaluator.root_motion()[0];
    assert_eq!(translation, [0.0; 3]);
    let captured = lifts[0].capture();
    lifts[0].apply(&captured)?;
    assert_eq!(lifts[0].status(0)?.name, "up");
    Ok(())
}

fn load() -> Result<Arc<Content>> {
    let mut files = MemoryFiles::default();
    files.insert("game.toml", GAME);
    let mut options = LoadOptions::default();
    options.ground = Some(Arc::new(Ground::new([0.0, 0.0], 1.0, [60, 60], Cell::from_byte(1))?));
    let content = Content::load_from(&Pack(files), "game.toml", &options)?;
    assert_eq!(content.units().collect::<Vec<_>>(), ["guard"]);
    assert_eq!(content.find_unit("gard").unwrap_err().kind(), ErrorKind::NotFound);
    Ok(content)
}

/// Gives the orders about agents, and leaves `first` on team 1 at (20, 0, 20).
fn agent_orders(world: &mut World, first: EntityId, second: EntityId) -> Result<()> {
    let agents = || Selection::from(first);
    for command in [
        Command::SetHealth { agents: agents(), health: vec![50.0] },
        Command::Damage { agents: agents(), amounts: vec![20.0], source: second },
        Command::Heal { agents: agents(), amounts: vec![5.0], source: EntityId::NONE },
        Command::Shove { agents: second.into(), velocities: vec![[1.0, 0.0, 0.0]] },
        Command::SetPositions { agents: agents(), positions: vec![[20.0, 0.0, 20.0]], yaws: Vec::new() },
        Command::SetFlag { agents: agents(), flag: AgentFlag::HostMoved, on: true },
        Command::SetTeam { agents: agents(), team: 1 },
        Command::SetVariable { agents: agents(), name: "morale".into(), value: Value::Float(0.5) },
        Command::SetWorldVariable { name: "alert".into(), value: Value::Float(2.0) },
        Command::SendEvent { agents: agents(), name: "alarm".into() },
        Command::Play { agents: agents(), layer: 0, state: "run".into(), crossfade: 0.0, offset: 0.0 },
        Command::SetParameter { agents: agents(), name: "mood".into(), value: Value::Float(1.0) },
        Command::SetLayerWeight { agents: agents(), layer: 0, weight: 1.0 },
        Command::SetHostile { team: 0, other: 1, hostile: true },
        Command::TiePlayer { player: 1, teams: Some(2) },
        Command::SetBudgets { spawn: 0, route: 0 },
    ] {
        assert_eq!(world.execute(command)?, Reply::None);
    }
    world.step();
    let info = world.agent(first)?;
    assert_eq!((info.health, info.team, info.position, info.host_moved), (35.0, 1, [20.0, 0.0, 20.0], true));
    assert_eq!(world.variable(first, "morale")?, Value::Float(0.5));
    assert_eq!(world.world_variable("alert")?, Value::Float(2.0));
    assert_eq!(world.layer_status(first, 0)?.name, "run");

    let lift = world.events().find(|event| event.kind == EventKind::HostTask).expect("a host task");
    assert_eq!((lift.name, lift.agents), ("lift", &[first][..]));
    let tokens = lift.details.to_vec();
    world.execute(Command::FinishHostTask { agents: agents(), tokens, success: true })?;
    world.step();
    let tree = world.tree_status(first)?;
    assert_eq!(tree.states[1].tasks, [("wait", Status::Running)]);
    assert_eq!(tree.last_transition.map(|last| (last.to, last.cause)), Some(("calm", TransitionCause::Success)));
    Ok(())
}

fn task_orders(world: &mut World, first: EntityId, second: EntityId) -> Result<()> {
    let mut settings = TaskSettings::default();
    settings.fail = FailConditions { stuck_speed: 0.1, stuck_seconds: 5.0, fail_radius: 1.0 };
    let mut options = TaskOptions::from(settings);
    options.deferred = true;
    let walk = Command::MoveTo { agents: second.into(), points: vec![[50.0, 0.0, 50.0]], options };
    let Reply::Task(task) = world.execute(walk)? else { panic!("a move makes a task") };
    world.execute(Command::ActivateTask(task))?;
    let record = world.capture_task(task)?;
    world.execute(Command::TerminateTask { task, report_end: false })?;
    world.execute(Command::RebuildTask(record))?;
    assert_eq!(world.task_status(task)?.kind, TaskKind::MoveTo);
    world.execute(Command::CancelTask(task))?;
    world.execute(Command::SetTaskCounter(40))?;
    let chase = Command::Chase { agents: second.into(), target: first, options: TaskOptions::default() };
    assert_eq!(world.execute(chase)?, Reply::Task(TaskId(41)));

    let shape = Shape::Box { centre: [40.0, 40.0], size: [4.0, 4.0], yaw: 0.0 };
    let obstacle = ObstacleId(world.execute(Command::AddObstacle(Obstacle { shape, blocks_sight: true }))?.id());
    assert!(!world.is_walkable([40.0, 0.0, 40.0]));
    world.execute(Command::RemoveObstacle(obstacle))?;
    assert!(world.route(0, [30.0, 0.0, 30.0], [40.0, 0.0, 40.0])?.is_some());
    Ok(())
}

fn queries(world: &World, first: EntityId) -> Result<()> {
    let mut found = Vec::new();
    world.select(Area::Circle { centre: [20.0, 0.0, 20.0], radius: 1.0 }, Filter::default(), &mut found)?;
    assert_eq!(found, [first]);
    let hit = world.raycast([20.0, 1.0, 30.0], [20.0, 1.0, 15.0], Filter::default(), true)?;
    let RayHit { agent, distance: _, point: _ } = hit.expect("a hit");
    assert_eq!(agent, first);

    let mut floats = [0.0; 4];
    world.transforms(&found, 1.0, TransformLayout::PositionYaw, 4, &mut floats)?;
    assert_eq!(floats[..3], [20.0, 0.0, 20.0]);
    let plan = PosePlan::subset(world.content().character("figure")?.skeleton(), PoseFormat::Local, &[0])?;
    world.poses(&found, 1.0, &plan, Space::Model, &[], &mut vec![0.0; plan.floats()])?;
    let mut records = [DrawRecord {
        position: [0.0; 3],
        scale: 0.0,
        facing: [0.0; 2],
        team: 0.0,
        health: 0.0,
        frames: [0.0; 4],
        weights: [0.0; 4],
    }];
    world.draw_records(&BakedClips::new(world.content().unit_machine(0)?, 5.0)?, &found, 1.0, &mut records)?;
    assert_eq!(records[0].team, 1.0);
    assert!(Stage::ALL.contains(&Stage::Movement) && world.stage_time(Stage::Movement).as_secs() < 60);
    Ok(())
}

fn stored_state(world: &mut World) -> Result<()> {
    let mut snapshot = Snapshot::default();
    world.snapshot(&mut snapshot);
    let saved = world.save()?;
    let before = world.save_with_content()?;
    world.start_recording();
    world.step();
    let later = world.checksum();
    let (mut replay, mut again) = Replay::open(world.finish_recording()?, None, &WorldOptions::default())?;
    assert_eq!(replay.step(&mut again)?, ReplayStep::Verified);
    assert!(throng::diff(&before, &world.save_with_content()?)?.is_some());

    world.restore(&snapshot)?;
    world.step();
    assert_eq!(world.checksum(), later);
    world.load(&saved)?;
    world.step();
    assert_eq!(world.checksum(), later);
    Ok(())
}

fn lockstep(content: &Arc<Content>) -> Result<()> {
    let mut peers = Vec::new();
    for player in 0..2 {
        let mut world = World::new(content, &WorldOptions::default())?;
        peers.push((Session::new(&mut world, SessionOptions::new(player, 2))?, world));
    }
    let orders = Command::encode(&[Command::CreateTicket { prefab: "guard".into() }])?;
    peers[1].0.submit(Command::decode(&orders)?)?;
    for frame in 0..40 {
        for player in 0..2 {
            let (session, world) = &mut peers[player];
            session.update(world, f64::from(frame) / 30.0)?;
            if world.tick() < 20 {
                session.step(world)?;
            }
            while let Some((to, packet)) = peers[player].0.next_packet() {
                peers[to as usize].0.receive(player as u32, &packet)?;
            }
        }
    }
    assert_eq!(peers[0].1.checksum(), peers[1].1.checksum());
    assert!(peers[0].1.ticket_status(TicketId(2)).is_ok());
    assert_eq!(peers[0].1.execute(Command::SetTaskCounter(9)).unwrap_err().kind(), ErrorKind::Refused);
    Ok(())
}

pub fn main() -> Result<()> {
    blocks()?;
    machines()?;

    let content = load()?;
    let mut options = WorldOptions::default();
    options.threads = 2;
    options.parallel_for = Some(Arc::new(Backwards));
    let mut world = World::new(&content, &options)?;
    let ticket = TicketId(world.execute(Command::CreateTicket { prefab: "guard".into() })?.id());
    let placement = Placement::each(vec![[10.0, 0.0, 5.0], [15.0, 0.0, 5.0]], 0);
    let request = Request::SpawnIndices { indices: vec![0; 2], fresh_map: false, placement };
    world.execute(Command::Request { ticket, request, priority: Priority::High })?;
    world.step();
    let spawned = EventKind::Ticket { kind: RequestKind::SpawnIndices, outcome: Outcome::Done, despawned: 0 };
    assert!(world.events().any(|event| event.kind == spawned && event.id == ticket.0));
    let guards: Vec<EntityId> = world.ticket_agents(ticket)?.collect();

    agent_orders(&mut world, guards[0], guards[1])?;
    task_orders(&mut world, guards[0], guards[1])?;
    queries(&world, guards[0])?;
    stored_state(&mut world)?;
    world.execute(Command::Remove(Selection::ticket(world.army("watch")?)))?;
    world.execute(Command::CloseTicket(ticket))?;
    world.step();
    assert_eq!(world.living(), [0, 0]);
    lockstep(&content)
}
