//! Short ways to set a world up and to watch it.

use crate::crowd::world;
use throng::ticket::{Priority, Request, TicketId};
use throng::{Command, Content, EntityId, EventKind, Placement, Replay, ReplayStep, TaskOptions, World};

/// A file under `THRONG_TEST_ASSETS`. Tests that call this are ignored without that.
pub fn asset(path: &str) -> String {
    format!("{}/{path}", std::env::var("THRONG_TEST_ASSETS").unwrap())
}

pub fn world_of(text: &str) -> World {
    world(&Content::from_text("test.toml", text).unwrap_or_else(|error| panic!("{error}")))
}

pub fn order(world: &mut World, command: Command) -> u32 {
    world.execute(command).unwrap().id()
}

/// The options of an order that its agents break off to fight.
pub fn fighting() -> TaskOptions {
    let mut options = TaskOptions::default();
    options.settings.interruptible = true;
    options
}

/// Spawns a unit at each point, which takes a tick.
pub fn spawn_each(world: &mut World, unit: &str, team: usize, points: &[[f32; 2]]) -> Vec<EntityId> {
    let ticket = TicketId(order(world, Command::CreateTicket { prefab: unit.into() }));
    let placement = Placement::each(points.iter().map(|&[x, z]| [x, 0.0, z]).collect(), team);
    let request = Request::SpawnIndices { indices: vec![0; points.len()], fresh_map: false, placement };
    order(world, Command::Request { ticket, request, priority: Priority::Regular });
    world.step();
    world.ticket_agents(ticket).unwrap().collect()
}

pub fn spawn(world: &mut World, unit: &str, team: usize, x: f32, z: f32) -> EntityId {
    spawn_each(world, unit, team, &[[x, z]])[0]
}

pub fn run(world: &mut World, ticks: usize) {
    (0..ticks).for_each(|_| world.step());
}

/// Steps until `done`, which must happen within `most` ticks, and returns how many it took.
#[track_caller]
pub fn until(world: &mut World, most: usize, mut done: impl FnMut(&World) -> bool) -> usize {
    (1..=most)
        .find(|_| {
            world.step();
            done(world)
        })
        .expect("it did not happen in time")
}

/// The agents in the last step's events of a kind.
pub fn named(world: &World, kind: EventKind) -> Vec<EntityId> {
    world.events().filter(|event| event.kind == kind).flat_map(|event| event.agents.to_vec()).collect()
}

/// What the referee has found in the last step.
pub fn findings(world: &World) -> Vec<(throng::Fault, String)> {
    world.events().filter_map(|event| Some((throng::Fault::of(&event)?, event.name.into()))).collect()
}

#[track_caller]
pub fn fails<T>(result: throng::Result<T>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("expected an error with {words:?}")).to_string();
    assert!(message.contains(words), "expected {words:?} in: {message}");
}

/// Seeded numbers, for tests that play a long story.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn within(&mut self, reach: f32) -> f32 {
        (self.below(2001) as f32 / 1000.0 - 1.0) * reach
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// Any order that a player of the battle might give. Some are refused.
    pub fn command(&mut self, world: &World) -> Command {
        let all: Vec<EntityId> = world.agents().chain([EntityId::NONE]).collect();
        let agents = (0..self.below(30)).map(|_| self.pick(&all)).collect();
        let (point, target) = ([self.within(25.0), 0.0, self.within(25.0)], self.pick(&all));
        let (ticket, task) = (
            TicketId(1 + self.below(14) as u32),
            throng::task::TaskId(world.task_counter().saturating_sub(self.below(3) as u32)),
        );
        let mut options = throng::TaskOptions::default();
        (options.template, options.deferred) =
            (self.pick(&[None, Some("hunt".into()), Some("advance".into())]), self.below(4) == 0);
        let shape = throng::nav::Shape::Circle { centre: [point[0], point[2]], radius: 2.0 };
        let spawn = Request::SpawnAll(Placement::at(point, self.below(2)));
        let request = self.pick(&[
            spawn.clone(),
            spawn,
            Request::Despawn(target),
            Request::Reload("squad".into()),
            Request::Claim,
            Request::SpawnIndices { indices: vec![1], fresh_map: true, placement: Placement::at(point, 0) },
        ]);
        match self.below(19) {
            0 | 1 => Command::Chase { agents, target, options },
            2 | 3 => Command::MoveTo { agents, points: vec![point], options },
            4 => Command::ActivateTask(task),
            5 => Command::CancelTask(task),
            6 => Command::Damage { agents, amounts: vec![45.0], source: target },
            7 => Command::CreateTicket { prefab: "squad".into() },
            8 | 9 => Command::Request { ticket, request, priority: self.pick(&[Priority::High, Priority::Regular]) },
            10 => Command::AddObstacle(throng::nav::Obstacle { shape, blocks_sight: true }),
            11 => Command::RemoveObstacle(throng::nav::ObstacleId(self.below(8) as u32)),
            12 => Command::Play { agents, layer: 0, state: "wave".into(), crossfade: 0.7, offset: 0.1 },
            13 => Command::SetBudgets { spawn: 3 + self.below(20) as u32, route: 300 + self.below(2000) as u32 },
            14 => Command::Shove { agents, velocities: vec![point] },
            15 => {
                let prefab = self.pick(&["archer", "squad"]).into();
                Command::Spawn { prefab, count: self.below(4) as u32, placement: Placement::at(point, self.below(2)) }
            }
            16 => Command::SetGameState { name: self.pick(&["gold", "wood"]).into(), bytes: vec![7; self.below(3)] },
            17 => {
                let size = self.below(3);
                Command::SetAgentState { agents, name: "rank".into(), size: size as u32, bytes: vec![9; size] }
            }
            _ => Command::SetPositions { agents, positions: vec![point], yaws: vec![1.0] },
        }
    }
}

/// The ticks that were verified, and how it ended.
pub fn replay(bytes: &[u8]) -> (usize, ReplayStep, World) {
    let (mut replay, mut world) = Replay::open(bytes.into(), None, &Default::default()).unwrap();
    let (ticks, end) =
        (0..).map(|tick| (tick, replay.step(&mut world).unwrap())).find(|step| step.1 != ReplayStep::Verified).unwrap();
    (ticks, end, world)
}

/// Spawns a block whose low corner is at a point, with `gap` metres between neighbours.
pub fn block(
    world: &mut World,
    unit: &str,
    team: usize,
    size: [usize; 2],
    corner: [f32; 2],
    gap: f32,
) -> Vec<EntityId> {
    let point = |at: usize| [corner[0] + gap * (at % size[0]) as f32, corner[1] + gap * (at / size[0]) as f32];
    spawn_each(world, unit, team, &Vec::from_iter((0..size[0] * size[1]).map(point)))
}

pub fn send(world: &mut World, agents: &[EntityId], x: f32, z: f32) {
    world.move_to(agents, &[[x, 0.0, z]], Default::default()).unwrap();
}

/// Plays for some seconds, and counts the agents in events of a kind.
pub fn count_in(world: &mut World, seconds: usize, kind: EventKind) -> usize {
    let step = |_| {
        world.step();
        named(world, kind).len()
    };
    (0..30 * seconds).map(step).sum()
}

pub fn health(world: &World, agent: EntityId) -> f32 {
    world.agent(agent).unwrap().health
}

pub fn target(world: &World, agent: EntityId) -> EntityId {
    world.agent(agent).unwrap().target
}

/// A world with the hostile teams 0 and 1, a unit `dummy` that only stands, and more content.
pub fn duel(text: &str) -> World {
    world_of(&format!("teams.a = {{}}\nteams.b = {{}}\nunits.dummy = {{ sight = 0 }}\n{text}"))
}

pub fn apply(world: &mut World, agent: EntityId, effect: &str) {
    order(world, Command::ApplyEffect { agents: agent.into(), effect: effect.into(), source: EntityId::NONE });
}

/// Plays for some seconds, and lists the name of an event of a kind once for each of its agents.
pub fn names_in(world: &mut World, seconds: usize, kind: EventKind) -> Vec<String> {
    let mut names = Vec::new();
    for _ in 0..30 * seconds {
        world.step();
        for event in world.events().filter(|event| event.kind == kind) {
            names.extend(event.agents.iter().map(|_| event.name.to_owned()));
        }
    }
    names
}

#[track_caller]
pub fn assert_near(found: f32, wanted: f32, margin: f32) {
    assert!((found - wanted).abs() <= margin, "{found} is not within {margin} of {wanted}");
}

/// The agents of a unit type.
pub fn all_of(world: &World, unit: &str) -> Vec<EntityId> {
    let index = world.content().units().position(|name| name == unit).unwrap();
    world.agents().filter(|&agent| world.agent(agent).unwrap().unit == index).collect()
}

/// Orders agents to a place of `owner`, or with nobody to anyone's.
pub fn claim(world: &mut World, agents: &[EntityId], place: &str, owner: EntityId) {
    order(world, Command::Claim { agents: agents.into(), place: place.into(), owner, options: Default::default() });
}

pub fn place_status(world: &World, agent: EntityId) -> Option<throng::PlaceStatus> {
    world.place(agent).unwrap().map(|place| place.status)
}

pub fn kill(world: &mut World, agent: EntityId) {
    order(world, Command::SetHealth { agents: agent.into(), health: vec![0.0] });
}

/// Checks that content is refused with some words, at a line.
#[track_caller]
pub fn refused_at(text: &str, line: usize, words: &str) {
    let message = Content::from_text("test.toml", text).expect_err("it was accepted").to_string();
    assert!(message.contains(&format!("test.toml:{line}:")) && message.contains(words), "{message}");
}
