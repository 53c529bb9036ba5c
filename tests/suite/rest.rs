//! A world without quick paths does all the work in the plain way, and is the reference for one that has them.

use crate::crowd::{builtin, world, world_with};
use crate::support::*;
use throng::machine::BakedClips;
use throng::nav::{Obstacle, Shape};
use throng::{AgentFlag, Command, Content, DrawRecord, EntityId, Snapshot, TransformLayout, Value, World};

const CONTENT: &str = r#"
include = "builtin:soldiers.toml"
variables = { alarm = false }
units.sleeper = { tree = "sleeper", machine = "figure", sight = 3, attack = { damage = 9, area = 1, knockback = 2 } }
units.statue = { machine = "figure", sight = 0, mass = 5 }
units.clerk = { tree = "clerk", machine = "figure", sight = 2 }
units.courier = { tree = "courier", machine = "figure", sight = 2 }
units.page = { tree = "page", machine = "figure", sight = 2 }
prefabs.suite.members = [
  { unit = "courier", name = "leader" },
  { unit = "page", count = 6, columns = 3, at = [0, -2], refers = { leader = "leader" } },
]
trees.page.variables = { leader = "none" }
trees.page.states = [
  { name = "ranks", when = "leader.alive", tasks = [{ task = "follow", entity = { freeze = "leader" }, formation = true }, { task = "wait", seconds = 7 }], transitions = [{ on = "success", to = "heel" }] },
  { name = "heel", when = "leader.alive", tasks = [{ task = "follow", entity = { freeze = "leader" }, distance = 2 }], transitions = [{ when = "health < 40", to = "ranks" }] },
  { name = "lost", tasks = [{ task = "wait" }] },
]
trees.courier.states = [
  { name = "out", tasks = [{ task = "move", to = "home + vec(9, 0, 14)", within = 1.5 }], transitions = [{ on = "done", to = "round" }] },
  { name = "round", tasks = [{ task = "patrol", points = [[-8, 22], [8, 30]], within = 3, once = true }], transitions = [{ on = "done", to = "roam" }] },
  { name = "roam", tasks = [{ task = "wander", radius = 8 }, { task = "wait", seconds = 6 }], transitions = [{ on = "done", to = "out" }] },
]
trees.sleeper.states = [
  { name = "sleep", tasks = [{ task = "sleep" }], transitions = [{ on = "done", to = "fight" }] },
  { name = "fight", tasks = [{ task = "send", event = "help", radius = 3 }, { task = "engage", pace = "health / 100" }] },
]
[trees.clerk]
variables = { busy = false }
transitions = [{ event = "help", to = "stroll" }]
states = [
  { name = "idle", tasks = [{ task = "wait" }], transitions = [{ when = "busy", to = "work" }, { when = "was_hit", to = "flinch" }, { when = "health < 40", to = "hurt" }, { when = "ordered and state_time > 1", to = "work" }] },
  { name = "flinch", tasks = [{ task = "wait" }], transitions = [{ when = "not was_hit", to = "idle" }] },
  { name = "work", tasks = [{ task = "host", name = "work" }], transitions = [{ on = "done", to = "stroll" }] },
  { name = "hurt", tasks = [{ task = "wait" }], transitions = [{ when = "health > 60", to = "watch" }] },
  { name = "watch", tasks = [{ task = "wait" }], transitions = [{ when = "world.alarm", to = "idle" }] },
  { name = "stroll", tasks = [{ task = "wander", radius = 1 }, { task = "wait", seconds = 1 }] },
]
[scenario]
armies = [
  { name = "a", prefab = "sleeper", team = "red", count = 150, at = [-15, 10], spacing = 1.1 },
  { name = "b", prefab = "statue", team = "red", count = 100, at = [15, 10], spacing = 0.79 },
  { name = "c", prefab = "clerk", team = "red", count = 150, at = [0, -8], spacing = 1.5 },
  { name = "d", prefab = "courier", team = "red", count = 40, at = [0, 14], spacing = 1.5 },
  { name = "e", prefab = "suite", team = "red", count = 28, at = [-6, 20], spacing = 5 },
]
"#;

const GROUND: &str = "ground = { size = [80, 80], origin = [-40, -40], shapes = [{ at = [2, 25], size = [9, 1] }] }";

const FLOORS: &str =
    "ground = { size = [80, 80], origin = [-40, -40], shapes = [{ at = [2, 25], size = [9, 1] }], floors = [
  { at = [0, 2], size = [20, 8], height = [0, 3], solid = true },
  { at = [0, 12], size = [20, 12], height = 3 },
] }";

fn disturbance(dice: &mut Dice, world: &World) -> Command {
    let all: Vec<EntityId> = world.agents().collect();
    let (agents, on) = ((0..6).map(|_| dice.pick(&all)).collect(), dice.below(2) == 0);
    match dice.below(18) {
        0 => Command::Heal { agents, amounts: vec![50.0], source: EntityId::NONE },
        1 => Command::SetHealth { agents, health: vec![30.0] },
        2 => Command::SetVariable { agents, name: "busy".into(), value: Value::Bool(on) },
        3 => Command::SetWorldVariable { name: "alarm".into(), value: Value::Bool(on) },
        4 => Command::SendEvent { agents, name: "help".into() },
        5 => Command::FinishHostTask { agents: (&all).into(), tokens: vec![1], success: true },
        6 => Command::SetFlag {
            agents,
            flag: dice.pick(&[AgentFlag::Active, AgentFlag::HostMoved, AgentFlag::CanTarget]),
            on,
        },
        7 => Command::SetTeam { agents: (0..1).map(|_| dice.pick(&all)).collect(), team: 1 },
        8 => Command::SetHostile { team: 0, other: 1, hostile: on },
        9 => Command::SetParameter { agents, name: "speed".into(), value: Value::Float(2.0) },
        10 => Command::Remove(agents),
        _ => dice.command(world),
    }
}

#[test]
fn passing_over_those_at_rest_changes_nothing() {
    for (seed, ground) in ["", GROUND, FLOORS].into_iter().cycle().take(6).enumerate() {
        let content = Content::from_text("test.toml", &format!("{ground}{CONTENT}")).unwrap();
        let (mut worlds, mut dice, mut snapshot) = (
            [world(&content), world_with(&content, |options| options.quick_paths = false)],
            Dice(seed as u64),
            Snapshot::default(),
        );
        for tick in 0..1500 {
            worlds[1].snapshot(&mut snapshot);
            worlds[1].restore(&snapshot).unwrap();
            let command = (tick > 30 && dice.below(20) == 0).then(|| disturbance(&mut dice, &worlds[0]));
            let [quick, plain] = worlds.each_mut().map(|world| {
                command.clone().into_iter().for_each(|command| _ = world.execute(command));
                world.step();
                let agents = Vec::from_iter(world.agents());
                let mut places = vec![0.0; 4 * agents.len()];
                world.transforms(&agents, 0.5, TransformLayout::PositionYaw, 4, &mut places).unwrap();
                (world.checksums(), places)
            });
            assert_eq!(quick.0, plain.0, "seed {seed}, tick {tick}, after {command:?}");
            assert!(quick.1 == plain.1, "seed {seed}, tick {tick}: they are drawn in different places");
        }
    }
}

#[test]
fn whole_chunks_of_things_that_lie_still_answer_all_that_happens_to_them() {
    let things = r#"
        units.coin = { solid = false, radius = 0.1, sight = 0 }
        units.gem = { solid = false, radius = 0.1, sight = 0, tree = "gem" }
        units.man = { sight = 6, attack = { damage = 30, area = 1, knockback = 2 } }
        teams = { red = {}, blue = {} }
        variables.alarm = false
        trees.gem.states = [
          { name = "roll", when = "world.alarm", tasks = [{ task = "wander", radius = 1 }], transitions = [{ when = "not world.alarm", to = "lie" }] },
          { name = "lie", tasks = [{ task = "wait" }], transitions = [{ when = "world.alarm", to = "roll" }] },
        ]"#;
    let content = Content::from_text("test.toml", &format!("{GROUND}{things}")).unwrap();
    let mut worlds = [true, false].map(|quick| world_with(&content, |options| options.quick_paths = quick));
    for world in &mut worlds {
        block(world, "coin", 0, [64, 32], [-32.0, -36.0], 1.0);
        block(world, "gem", 0, [32, 32], [-16.0, -4.0], 0.8);
        block(world, "man", 1, [3, 1], [30.0, 30.0], 2.0);
    }
    let mut dice = Dice(1);
    for tick in 0..2400 {
        let command = match tick % 600 {
            100 | 110 => {
                Some(Command::SetWorldVariable { name: "alarm".into(), value: Value::Bool(tick % 600 == 100) })
            }
            200.. if tick % 40 == 0 => Some(disturbance(&mut dice, &worlds[0])),
            _ => None,
        };
        let [quick, plain] = worlds.each_mut().map(|world| {
            command.clone().into_iter().for_each(|command| _ = world.execute(command));
            world.step();
            let agents = Vec::from_iter(world.agents());
            let mut places = vec![0.0; 4 * agents.len()];
            world.transforms(&agents, 0.5, TransformLayout::PositionYaw, 4, &mut places).unwrap();
            (world.checksums(), places)
        });
        assert_eq!(quick.0, plain.0, "tick {tick}, after {command:?}");
        assert!(quick.1 == plain.1, "tick {tick}: they are drawn in different places");
    }
}

#[test]
fn whole_games_are_the_same_without_quick_paths() {
    for (scenario, ticks) in [("battle", 900), ("siege", 900), ("outbreak", 600), ("town", 300), ("melee", 100)] {
        let content = builtin(scenario, Some(1200));
        let mut worlds = [true, false].map(|quick| world_with(&content, |options| options.quick_paths = quick));
        for tick in 0..ticks {
            worlds.iter_mut().for_each(World::step);
            assert_eq!(worlds[0].checksums(), worlds[1].checksums(), "{scenario}, tick {tick}");
        }
    }
}

#[test]
fn a_battle_is_animated_the_same_between_ticks_without_quick_paths() {
    let content = builtin("battle", Some(600));
    let baked = BakedClips::new(content.machine("figure").unwrap(), 30.0).unwrap();
    let mut worlds = [true, false].map(|quick| world_with(&content, |options| options.quick_paths = quick));
    for tick in 0..700 {
        let [quick, plain] = worlds.each_mut().map(|world| {
            world.step();
            let agents = Vec::from_iter(world.agents());
            let mut records = vec![DrawRecord::default(); agents.len()];
            world.draw_records(&baked, &agents, 0.5, &mut records).unwrap();
            records
        });
        assert!(quick == plain, "tick {tick}");
    }
}

/// Its cells are so small that its crowd's fields take several ticks each.
#[test]
fn a_field_that_takes_several_ticks_is_the_same_after_a_rollback_a_load_and_a_change_of_ground() {
    let text = "units.man.sight = 0
        ground = { size = [160, 200], origin = [-80, -80], cell_size = 0.5, shapes = [{ at = [0, 20], size = [90, 2] }] }";
    let content = Content::from_text("test.toml", text).unwrap();
    let mut worlds = [true, false, true, true].map(|quick| world_with(&content, |options| options.quick_paths = quick));
    for world in &mut worlds {
        let crowd = block(world, "man", 0, [50, 40], [-37.0, -50.0], 1.5);
        send(world, &crowd, 0.0, 100.0);
    }
    let mut before = Snapshot::default();
    for tick in 0..70 {
        let [_, _, rolled_back, loaded] = &mut worlds;
        rolled_back.snapshot(&mut before);
        run(rolled_back, 2);
        rolled_back.restore(&before).unwrap();
        let save = loaded.save().unwrap();
        loaded.load(&save).unwrap();
        let [first, others @ ..] = worlds.each_mut().map(|world| {
            if tick % 7 == 2 {
                let shape = Shape::Box { centre: [tick as f32 - 35.0, 13.0], size: [3.0, 3.0], yaw: 0.0 };
                order(world, Command::AddObstacle(Obstacle { shape, blocks_sight: false }));
            }
            world.step();
            world.checksums()
        });
        assert_eq!(others, [first; 3], "tick {tick}");
    }
}
