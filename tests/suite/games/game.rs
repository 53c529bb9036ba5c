//! A game as plain data, so that it can be made at random, changed, shrunk and kept.

use super::level::{Frame, Level};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use throng::nav::{Obstacle, Shape};
use throng::task::{Formation, LockKind, Unreachable};
use throng::{Command, Content, EntityId, Fault, Placement, TaskOptions, World, WorldOptions};

pub const UNITS: &[&str] = &[
    "man", "scout", "ogre", "archer", "gunner", "mortar", "lancer", "bat", "cart", "sentry", "kiter", "ranger",
    "medic", "wagon", "gate", "tower",
];

const RULES: &str = "teams = { a = {}, b = {} }
[effects]
daze = { seconds = 3, stun = true }
slow = { seconds = 4, modifiers.speed.scale = 0.3 }
grow = { seconds = 8, modifiers.size.scale = 1.8 }
[units]
man = { tree = 'fight', attack.damage = 15 }
scout = { radius = 0.25, speed = 5, sight = 6, health = 60, attack = { damage = 12, lift = 3, knockback = 3 } }
ogre = { tree = 'fight', radius = 0.9, height = 2.6, mass = 8, speed = 2, health = 300, attack = { damage = 30, area = 1.2 } }
archer = { sight = 14, health = 60, attack = { range = 12, projectile_speed = 25 } }
gunner = { tree = 'fight', sight = 14, attack = { range = 11, projectile_speed = 40, flight = 'straight', scatter = 0.02 } }
mortar = { radius = 0.7, speed = 2, sight = 18, line_of_sight = false, attack = { range = 16, min_range = 4, area = 1.5, projectile_speed = 12, flight = 'ballistic' } }
lancer = { speed = 4, squeeze = 0.3, attacks = [{ name = 'dart', range = 8, projectile_speed = 20, flight = 'straight', cooldown = 4, effects = 'slow' }], attack.range = 1.2 }
bat = { tree = 'fight', altitude = 4, speed = 4, health = 40, attack = { range = 6, projectile_speed = 20, flight = 'straight' } }
cart = { radius = 0.8, mass = 6, speed = 5, turn_radius = 3, sight = 0 }
sentry = { tree = 'fight', attack = {}, targeting = { leash = 10, help = 5 } }
kiter = { tree = 'kite', speed = 4, sight = 14, health = 60, attack = { range = 10, projectile_speed = 30 } }
ranger = { tree = 'fight', sight = 8, targeting = { fog = FOG, answer = true }, attack = { range = 13, projectile_speed = 18, flight = 'ballistic' } }
medic = { attack = { targets = 'friends', heal = 5, range = 3 } }
wagon = { radius = 1, mass = 1000, speed = 0, sight = 0 }
gate = { footprint.size = [4, 1], health = 200, sight = 0 }
tower = { footprint.radius = 1.2, height = 5, sight = 12, attack = { range = 10, projectile_speed = 25, flight = 'straight' } }
[trees]
fight.states = [
  { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },
  { name = 'stand', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'fight' }] },
]
kite.states = [
  { name = 'run', when = 'has_target and target.distance < 3', tasks = [{ task = 'flee', distance = 7 }] },
  { name = 'shoot', when = 'has_target', tasks = [{ task = 'engage' }], transitions = [{ when = 'target.distance < 3', to = 'run' }] },
  { name = 'stand', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'root' }] },
]
";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Squad {
    pub unit: String,
    pub team: usize,
    pub count: u32,
    pub at: [f32; 3],
}

/// Something that the player or the game does. Numbers without a name are those of squads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Act {
    Move([f32; 3]),
    /// Each keeps its place in the group.
    MoveInRanks([f32; 3]),
    FormUp {
        point: [f32; 3],
        yaw: f32,
        shape: Formation,
        stay: bool,
    },
    Patrol([[f32; 3]; 2]),
    Chase(usize),
    Hunt(usize),
    Guard(usize),
    Bombard([f32; 3]),
    Hold,

    ChangeSides,
    Truce(bool),
    Apply(String),
    Shove([f32; 3]),
    Kill,
    Build([f32; 3]),
    Obstruct([f32; 3]),
    Flood([f32; 3]),
    Dig([f32; 3]),
    ShutLadders,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deed {
    pub tick: u64,
    pub squads: Vec<usize>,
    pub act: Act,
    pub fights: bool,
    pub queued: bool,
    pub unreachable: Unreachable,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Game {
    pub level: Level,
    pub fog: bool,
    pub squads: Vec<Squad>,
    pub deeds: Vec<Deed>,
    pub ticks: u64,
}

/// A game that is under way.
pub struct Play<'a> {
    game: &'a Game,
    frame: Frame,
    pub world: World,
    /// The agents of each squad.
    pub squads: Vec<Vec<EntityId>>,
}

impl Game {
    /// `None` if its level does not load, as when a ladder ends in a wall.
    pub fn start(&self, frame: Frame, change: impl FnOnce(&mut WorldOptions)) -> Option<Play<'_>> {
        let fog = if self.fog { frame.fog() } else { String::new() };
        let text = format!("{fog}\n{}\n{}", self.level.text(frame), RULES.replace("FOG", &self.fog.to_string()));
        let content = Content::from_text("game.toml", &text).ok()?;
        let mut world = crate::crowd::world_with(&content, change);
        let mut squads = vec![Vec::new(); self.squads.len()];
        let mut order = Vec::from_iter(self.squads.iter().enumerate());
        if frame.spawns_backward {
            order.reverse();
        }
        for (number, squad) in order.into_iter().filter(|(_, squad)| squad.count > 0) {
            squads[number] = spawn(&mut world, squad, frame);
        }
        Some(Play { game: self, frame, world, squads })
    }

    /// The first thing that the referee finds, of the faults that count.
    pub fn finding(&self, counts: impl Fn(Fault) -> bool) -> Option<(Fault, String)> {
        let mut play = self.start(Frame::default(), |options| options.referee = true)?;
        let all = std::iter::from_fn(|| play.step().then(|| crate::support::findings(&play.world)));
        all.flatten().find(|found| counts(found.0))
    }
}

/// Nobody is put inside another, which would be the host's mistake.
fn spawn(world: &mut World, squad: &Squad, frame: Frame) -> Vec<EntityId> {
    let unit = world.content().find_unit(&squad.unit).unwrap();
    let (radius, columns) = (world.content().unit_radius(unit).unwrap(), squad.count.isqrt());
    let mut agents = Vec::new();
    for at in 0..squad.count {
        let offset = Vec3::new((at % columns) as f32, 0.0, (at / columns) as f32) * (3.0 * radius);
        let point = frame.point((Vec3::from(squad.at) + offset).into());
        let floor = world.floor_at(point).unwrap_or(point);
        let mut near = Vec::new();
        world.select(throng::Area::Circle { centre: floor, radius }, Default::default(), &mut near).unwrap();
        if near.is_empty() && world.is_walkable(floor) {
            agents.extend(world.spawn(&squad.unit, 1, Placement::at(floor, squad.team)).unwrap());
        }
    }
    agents
}

impl Play<'_> {
    /// Returns false once the game is over.
    pub fn step(&mut self) -> bool {
        let tick = self.world.tick();
        for deed in self.game.deeds.iter().filter(|deed| deed.tick == tick) {
            // Some are refused, as a player's would be.
            _ = self.command(deed).map(|command| self.world.execute(command));
        }
        self.world.step();
        tick < self.game.ticks
    }

    fn command(&self, deed: &Deed) -> Option<Command> {
        let (world, frame) = (&self.world, self.frame);
        let living = |squad: usize| self.squads[squad].iter().filter_map(|&agent| world.agent(agent).ok());
        let members = Vec::from_iter(deed.squads.iter().flat_map(|&squad| living(squad)));
        let agents = members.iter().map(|own| own.id).collect();
        let first = |squad: usize| living(squad).next().map(|own| own.id);
        let mut options = TaskOptions::default();
        options.queued = deed.queued;
        options.settings.interruptible = deed.fights;
        options.settings.unreachable = deed.unreachable;
        let shape = |point: [f32; 3], size: [f32; 2]| Shape::Box { centre: frame.place(point), size, yaw: 0.0 };
        let (source, attack) = (EntityId::NONE, String::new());
        Some(match deed.act.clone() {
            Act::Move(point) => Command::MoveTo { agents, points: vec![frame.point(point)], options },
            Act::MoveInRanks(point) => {
                let (point, leader) = (Vec3::from(frame.point(point)), Vec3::from(members.first()?.position));
                let place = |own: &throng::AgentInfo| (point + (Vec3::from(own.position) - leader).with_y(0.0)).into();
                Command::MoveTo { agents, points: members.iter().map(place).collect(), options }
            }
            Act::FormUp { point, yaw, shape, stay } => {
                let (point, yaw) = (frame.point(point), frame.yaw(yaw));
                Command::FormUp { agents, point, yaw, shape, width: 0.0, spacing: 0.0, slots: vec![], stay, options }
            }
            Act::Patrol(points) => {
                Command::Patrol { agents, points: points.map(|own| frame.point(own)).into(), options }
            }
            Act::Chase(squad) => Command::Chase { agents, target: first(squad)?, options },
            Act::Hunt(squad) => {
                options.settings.lock = LockKind::Soft;
                Command::Chase { agents, target: first(squad)?, options }
            }
            Act::Guard(squad) => Command::Guard { agents, ward: first(squad)?, distance: 2.0, options },
            Act::Bombard(point) => {
                Command::Bombard { agents, points: vec![frame.point(point)], attack, once: false, options }
            }
            Act::Hold => Command::Hold { agents, options },
            Act::ChangeSides => Command::SetTeam { agents, team: 1 - members.first()?.team as u32 },
            Act::Truce(holds) => {
                let team = members.first()?.team as u32;
                Command::SetHostile { team, other: 1 - team, hostile: !holds }
            }
            Act::Apply(effect) => Command::ApplyEffect { agents, effect, source },
            Act::Shove(velocity) => Command::Toss { agents, velocities: vec![frame.direction(velocity)] },
            Act::Kill => Command::Damage { agents: members.first()?.id.into(), amounts: vec![1e4], source },
            Act::Build(point) => {
                Command::Spawn { prefab: "gate".into(), count: 1, placement: Placement::at(frame.point(point), 1) }
            }
            Act::Obstruct(point) => {
                Command::AddObstacle(Obstacle { shape: shape(point, [2.0, 8.0]), blocks_sight: true })
            }
            Act::Flood(point) => {
                Command::PaintGround { shape: shape(point, [10.0, 2.0]), floor: 0.0, kind: "water".into() }
            }
            Act::Dig(point) => Command::RaiseGround { shape: shape(point, [4.0, 4.0]), metres: -1.5, rim: 2.0 },
            Act::ShutLadders => Command::SetLinks { name: "ladder".into(), open: false },
        })
    }
}
