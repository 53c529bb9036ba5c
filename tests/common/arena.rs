//! The game of `fixtures/v2/arena.toml`, at a moment when every part of its state is in use.

use crate::crowd::world;
use crate::support::*;
use std::sync::{Arc, LazyLock};
use throng::nav::{Obstacle, Shape};
use throng::task::Formation;
use throng::{Command, Content, EntityId, EventKind, Placement, TaskOptions, World};

pub const TEXT: &str = include_str!("../fixtures/v2/arena.toml");

const BLUE: u32 = 0;
const GREEN: u32 = 1;
const RED: u32 = 2;

pub fn content() -> &'static Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Content::from_text("arena.toml", TEXT).unwrap());
    &CONTENT
}

/// The arena after a patch that drops a unit type and an effect, moves the bridge, and changes a tree and some numbers.
pub fn patched() -> &'static Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| {
        let changes = [
            ("cart = ", "barrow = "),
            ("chilled", "frozen"),
            ("at = [0, 0], size = [6, 10]", "at = [2, 0], size = [6, 10]"),
            ("state_time > 2", "state_time > 3"),
            ("health = 400", "health = 250"),
            ("{ name = \"ferry\", from = [-18, 0, -3], to = [-18, 0, 3], motion = \"host\" },", ""),
            ("green = ", "amber = {}, green = "),
        ];
        let mut text = TEXT.to_string();
        for (from, to) in changes {
            assert!(text.contains(from), "{from}");
            text = text.replace(from, to);
        }
        Content::from_text("arena.toml", &text).unwrap()
    });
    &CONTENT
}

fn put(world: &mut World, prefab: &str, count: u32, team: u32, [x, z]: [f32; 2]) -> Vec<EntityId> {
    world.spawn(prefab, count, Placement::at([x, 0.0, z], team as usize)).unwrap()
}

/// Someone is on a ladder and someone in the air, missiles of each kind fly, and orders of each kind run or wait.
pub fn busy() -> World {
    let mut world = world(content());
    let file = put(&mut world, "soldier", 6, BLUE, [-6.0, -18.0]);
    let archers = put(&mut world, "archer", 2, BLUE, [10.0, -8.0]);
    let cart = put(&mut world, "cart", 1, BLUE, [8.0, -20.0]);
    let bat = put(&mut world, "bat", 1, BLUE, [-20.0, -20.0]);
    let climbers = put(&mut world, "soldier", 3, RED, [14.0, 8.0]);
    let ogre = put(&mut world, "ogre", 1, RED, [-8.0, 20.0]);
    let squad = put(&mut world, "squad", 0, RED, [-12.0, 19.0]);
    let gate = put(&mut world, "gate", 1, RED, [0.0, 17.0]);
    let clerk = put(&mut world, "clerk", 1, GREEN, [-20.0, 10.0]);

    let options = TaskOptions::default;
    let mut queued = options();
    queued.queued = true;
    let rock = Shape::Circle { centre: [-10.0, -6.0], radius: 1.0 };
    let commands = [
        Command::FormUp {
            agents: (&file).into(),
            point: [0.0, 0.0, 15.5],
            yaw: 0.0,
            shape: Formation::Wedge,
            width: 0.0,
            spacing: 0.0,
            slots: vec![],
            stay: false,
            options: options(),
        },
        Command::Chase { agents: (&file).into(), target: gate[0], options: queued.clone() },
        Command::Bombard {
            agents: archers[0].into(),
            points: vec![[10.0, 0.0, 4.0]],
            attack: "fireball".into(),
            once: false,
            options: options(),
        },
        Command::Hold { agents: archers[1].into(), options: options() },
        Command::Patrol {
            agents: (&cart).into(),
            points: vec![[14.0, 0.0, -21.0], [6.0, 0.0, -21.0]],
            options: options(),
        },
        Command::MoveTo { agents: (&bat).into(), points: vec![[20.0, 0.0, 20.0]], options: options() },
        Command::MoveTo { agents: (&climbers).into(), points: vec![[14.0, 5.0, 15.0]], options: options() },
        Command::Halt { agents: (&climbers).into(), options: queued },
        Command::Guard { agents: (&squad).into(), ward: ogre[0], distance: 3.0, options: options() },
        Command::AddObstacle(Obstacle { shape: rock, blocks_sight: true }),
        Command::AddZones { zone: "flames".into(), points: vec![[-8.0, 0.0, 20.0]], team: BLUE, source: archers[0] },
        Command::ApplyEffect { agents: (&file).into(), effect: "chilled".into(), source: ogre[0] },
        Command::ApplyEffect { agents: file[0].into(), effect: "chilled".into(), source: ogre[0] },
        Command::SetStat { agents: archers[1].into(), stat: "mana".into(), values: vec![12.0] },
        Command::ModifyStat { agents: (&ogre).into(), stat: "size".into(), add: 0.0, scale: 1.25 },
        Command::ModifyTeamStat {
            teams: 1 << BLUE,
            unit: "soldier".into(),
            stat: "armour".into(),
            add: 3.0,
            scale: 1.0,
        },
        Command::SetAllied { team: BLUE, other: GREEN, allied: true },
        Command::SetLinks { name: "leap".into(), open: true },
        Command::SetLinks { name: "ferry".into(), open: false },
        Command::SetGameState { name: "gold".into(), bytes: vec![200, 1] },
        Command::SetAgentState { agents: (&archers).into(), name: "rank".into(), size: 1, bytes: vec![3, 4] },
    ];
    for command in commands {
        order(&mut world, command);
    }
    until(&mut world, 90, |world| !named(world, EventKind::LinkStart).is_empty());
    run(&mut world, 30);

    order(&mut world, Command::Toss { agents: (&clerk).into(), velocities: vec![[1.0, 9.0, 0.0]] });
    for attack in ["", "fireball"] {
        let (muzzles, aims) = (vec![[-4.0, 6.0, -4.0]], vec![[-12.0, 0.0, 8.0]]);
        let source = archers[1];
        order(
            &mut world,
            Command::Fire { unit: "archer".into(), attack: attack.into(), muzzles, aims, team: BLUE, source },
        );
    }
    run(&mut world, 3);
    world
}
