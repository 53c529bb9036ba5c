//! What each mechanism of combat adds to the battle's tick, and the cases that must not cost far more than their like.

use crate::crowd::{builtin, world};
use crate::{median, time, typical};
use throng::task::Formation;
use throng::{Area, Command, Content, EntityId, Filter, Placement, World};

const TICKS: usize = 240;

fn battle_with(more: &str) -> World {
    let mut world =
        world(&Content::from_text("bench.toml", &format!("include = 'builtin:battle.toml'\n{more}")).unwrap());
    world.step();
    world
}

/// Keeps 10,000 harmless arrows in the air, which fall on the enemy.
fn keep_firing(world: &mut World) {
    let lacking = 10_000usize.saturating_sub(world.projectiles(1.0).unwrap().len()).min(200);
    let spot = |at: usize, z: f32| [(world.random(at as u64) % 160) as f32 - 80.0, 1.5, z + (at % 20) as f32];
    let (muzzles, aims) = (0..lacking).map(|at| (spot(at, -30.0), spot(at, 35.0))).unzip();
    let team = world.content().find_team("red").unwrap() as u32;
    world
        .execute(Command::Fire {
            unit: "bow".into(),
            attack: String::new(),
            muzzles,
            aims,
            team,
            source: EntityId::NONE,
        })
        .unwrap();
}

/// The worlds take turns tick by tick, so that the machine's noise falls on all.
pub fn mechanisms() {
    type Case = (&'static str, &'static str, fn(&mut World));
    let cases: [Case; 5] = [
        ("the battle", "", |_| {}),
        (
            "10,000 missiles in flight",
            "units.bow.attack = { range = 99, damage = 0, projectile_speed = 28, flight = 'ballistic' }",
            keep_firing,
        ),
        (
            "an effect on each of 10,000",
            "effects.ache = { seconds = 99, every = 0.5, damage = 0.001, modifiers.armour.add = 1 }",
            |world| {
                let some = world.agents().filter(|agent| agent.slot() as u64 % 15 + 1 == world.tick()).collect();
                world
                    .execute(Command::ApplyEffect { agents: some, effect: "ache".into(), source: EntityId::NONE })
                    .unwrap();
            },
        ),
        ("fog for 10,000 viewers", "fog = {}", |_| {}),
        ("the referee", "", |world| world.set_referee(true)),
    ];
    let mut runs = cases.map(|(_, more, _)| (battle_with(more), Vec::new()));
    for tick in 0..TICKS + 80 {
        for ((world, times), (.., prepare)) in runs.iter_mut().zip(cases) {
            prepare(world);
            times.extend(Some(time(|| world.step())).filter(|_| tick >= 80));
        }
    }
    let battle = median(runs[0].1.clone());
    println!("as a share of the battle's tick ({battle:.2} ms):");
    for ((_, times), (name, ..)) in runs.iter().zip(cases).skip(1) {
        let more = times.iter().zip(&runs[0].1).map(|(with, without)| with - without);
        println!("  {name:<44} {:.2}", median(more.collect()) / battle);
    }
    let world = &mut runs[0].0;
    let regiment = Vec::from_iter(world.agents().take(1000));
    for shape in [Formation::Line, Formation::Column, Formation::Ring] {
        let order = typical(15, || {
            let (agents, point, options) = (regiment[..].into(), [-60.0, 0.0, 100.0], Default::default());
            let (width, spacing, slots) = (0.0, 0.0, Vec::new());
            world
                .execute(Command::FormUp {
                    agents,
                    point,
                    yaw: 1.0,
                    shape,
                    width,
                    spacing,
                    slots,
                    stay: false,
                    options,
                })
                .unwrap()
        });
        println!("  {:<44} {:.2}", format!("ordering 1,000 across the field as a {shape:?}"), order / battle);
    }
}

fn crowd_of(text: &str, armies: &[(&str, u32, usize)]) -> World {
    let mut world =
        world(&Content::from_text("bench.toml", &format!("teams = {{ a = {{}}, b = {{}} }}\n{text}")).unwrap());
    for &(unit, count, team) in armies {
        world.spawn(unit, count, Placement::at([0.0, 0.0, 60.0 * team as f32], team)).unwrap();
    }
    world
}

pub fn cliffs() {
    let mut battle = world(&builtin("battle", None));
    let tick = typical(61, || battle.step());
    let dying = battle.agents().step_by(3).collect();
    battle.execute(Command::Damage { agents: dying, amounts: vec![1e6], source: EntityId::NONE }).unwrap();
    let [standing, all] = [Filter::default(), Filter::visible()].map(|filter| {
        let (area, mut found) = (Area::Circle { centre: [0.0, 0.0, -45.0], radius: 3.0 }, Vec::new());
        typical(31, || (0..100).for_each(|_| battle.select(area, filter, &mut found).unwrap()))
    });
    println!("a small query that takes the dying too: {:.1} times one that does not", all / standing);

    let shouting = "units.u.tree = 't'
        trees.t.states = [{ name = 'a', tasks = [{ task = 'send', event = 'hey', radius = RADIUS }], transitions = [{ event = 'hey', to = 'a' }] }]
        trees.t.max_transitions = 1";
    for radius in ["30", "1000"] {
        let mut world = crowd_of(&shouting.replace("RADIUS", radius), &[("u", 10_000, 0)]);
        println!(
            "10,000 who each send an event within {radius} m in every tick: {:.1} ticks of the battle",
            typical(9, || world.step()) / tick
        );
    }

    let guns =
        "units.gun = { sight = 200, attack = { range = 200, area = 100, damage = 0.001 } }\nunits.dummy.sight = 0";
    let mut world = crowd_of(guns, &[("gun", 1000, 0), ("dummy", 1000, 1)]);
    let before = world.memory();
    (0..30).for_each(|_| world.step());
    println!(
        "1,000 guns with an area of 100 m: {} bytes more for each of 2,000 agents",
        (world.memory() - before) / 2000
    );
}
