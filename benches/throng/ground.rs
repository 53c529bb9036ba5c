//! What the size of a map costs, and what changing it does.

use crate::crowd::{maze, world, world_on};
use crate::{asset, median, time, typical};
use std::fmt::Write;
use throng::files::Disk;
use throng::nav::{Obstacle, Shape};
use throng::{Command, Content, LoadOptions, Placement, World};

pub const UNITS: &str = "units = { man.sight = 0, wall = { footprint.size = [3, 3], sight = 0 } }";

pub fn build(world: &mut World, points: Vec<[f32; 3]>) {
    let count = points.len() as u32;
    world.execute(Command::Spawn { prefab: "wall".into(), count, placement: Placement::each(points, 0) }).unwrap();
}

/// Routes take a change in only when the next is asked for.
fn update_routes(world: &World) {
    world.route(0, [1.5, 0.0, 1.5], [2.5, 0.0, 2.5]).unwrap();
}

pub fn maps() {
    let mut first = None;
    for side in [256, 1024, 4096] {
        let mut world = world_on(maze(side, 15).0, UNITS);
        let mut round = 0;
        let took = typical(101, || {
            round += 1;
            build(&mut world, vec![[(round % 15 * 16 + 8) as f32, 0.0, (round / 15 * 16 + 8) as f32]]);
            update_routes(&world);
            world.execute(Command::Remove(world.agents().collect())).unwrap();
            update_routes(&world);
        });
        println!(
            "adding and removing a building on a {side} map: {took:.3} ms, {:.2} times the smallest's",
            took / *first.get_or_insert(took)
        );
    }

    let mut first = None;
    for side in [256, 1024, 4096] {
        let mut world = world_on(maze(side, 15).0, UNITS);
        let mut round = 0;
        let mut change = || {
            round += 1;
            let centre = [(round % 15 * 16 + 8) as f32, (round / 15 * 16 + 8) as f32];
            let shape = Shape::Circle { centre, radius: 3.0 };
            world.execute(Command::PaintGround { shape, floor: 0.0, kind: "water".into() }).unwrap();
            world.execute(Command::RaiseGround { shape, metres: -1.0, rim: 2.0 }).unwrap();
            update_routes(&world);
        };
        let (at_first, took) = (time(&mut change), typical(101, &mut change));
        println!(
            "digging a pond on a {side} map: {took:.3} ms, {:.2} times the smallest's; the first takes {at_first:.1} ms",
            took / *first.get_or_insert(took)
        );
    }

    let mut rocky = world_on(maze(1024, 63).0, UNITS);
    let took = time(|| {
        for at in 0..10_000 {
            let shape = Shape::Circle { centre: [(at % 100 * 10 + 9) as f32, (at / 100 * 10 + 9) as f32], radius: 1.0 };
            rocky.execute(Command::AddObstacle(Obstacle { shape, blocks_sight: true })).unwrap();
        }
        update_routes(&rocky);
    });
    println!("10,000 obstacles, one by one, and then a route: {took:.0} ms");

    let ground = maze(1024, 15).0;
    let mut saved = world_on(ground.clone(), UNITS);
    build(&mut saved, Vec::from_iter((0..1000).map(|at| [(at % 32 * 32 + 8) as f32, 0.0, (at / 32 * 32 + 8) as f32])));
    let save = saved.save().unwrap();
    let building = typical(9, || world_on(ground.clone(), UNITS));
    let loading = median(Vec::from_iter((0..9).map(|_| {
        let mut fresh = world(saved.content());
        time(|| fresh.load(&save).unwrap())
    })));
    println!(
        "loading 1,000 buildings onto a 1024 map: {loading:.1} ms, {:.2} times building the map",
        loading / building
    );

    for side in [1024, 4096] {
        let mut world = world_on(maze(side, 31).0, UNITS);
        let place =
            |squad: usize, salt: usize| [7, 13].map(|step| ((squad * step * salt + squad / 9) * 32 % side + 12) as f32);
        for squad in 0..100 {
            let ([x, z], [goal_x, goal_z]) = (place(squad, 3), place(squad + 50, 11));
            world
                .execute(Command::Spawn { prefab: "man".into(), count: 20, placement: Placement::at([x, 0.0, z], 0) })
                .unwrap();
            let agents = Vec::from_iter(world.agents().skip(20 * squad));
            world.move_to(&agents, &[[goal_x, 0.0, goal_z]], Default::default()).unwrap();
        }
        let ticks = Vec::from_iter((0..150).map(|_| time(|| world.step())));
        println!(
            "100 squads with 100 goals in a {side} maze: the first half second takes {:.0} ms, and a tick after it {:.2} ms; the save has {} KB",
            ticks[..15].iter().sum::<f64>(),
            median(ticks[15..].to_vec()),
            world.save().unwrap().len() / 1000
        );
    }

    let Some(map) = asset("maps/BigGameHunters.map") else { return };
    let mut options = LoadOptions::default();
    options.map = Some(map);
    let mut world = world(&Content::load_from(&Disk, "builtin:battle.toml", &options).unwrap());
    let mut most = 0;
    while !world.scenario_status().unwrap().over {
        world.step();
        most = most.max(world.memory());
    }
    println!(
        "the battle on BigGameHunters: {:.1} MB at most, and over after {} s",
        most as f64 / 1e6,
        world.tick() / 30
    );
}

/// Small files that ask for a great deal.
pub fn loads() {
    let repeat = |count: usize, item: &dyn Fn(usize) -> String| {
        (0..count).fold(String::new(), |mut text, at| write!(text, "{},", item(at)).map(|()| text).unwrap())
    };
    let large = |more: String| format!("units.u = {{}}\n[ground]\nsize = [4096, 4096]\n{more}");
    let radii = repeat(32, &|at| format!("u{at}.radius = {}", 0.5 * (at + 1) as f32));
    let stripes = repeat(128, &|at| format!("{{ at = [{}, 2048], size = [1, 4000] }}", 32 * at + 9));
    let rocks =
        repeat(15_000, &|at| format!("{{ at = [{}, {}], radius = {} }}", at * at % 4093, at * 2731 % 4091, 1 + at % 4));
    let island = "ground = { size = [4096, 4096], shapes = [{ at = [2048, 2048], size = [4096, 4096] }";
    let army =
        |at: usize, count: usize| format!("{{ name = 'a{at}', prefab = 'u', count = {count}, at = [2000, 2000] }}");
    let cases = [
        (
            "5,000 agents on a tiny island",
            format!(
                "units.u = {{}}\n{island}, {{ at = [9, 9], radius = 2, kind = 'open' }}] }}\nscenario.armies = [{}]",
                army(0, 5000)
            ),
        ),
        (
            "4,000 armies on a thin frame",
            format!(
                "units.u = {{}}\nground = {{ size = [4096, 4096], shapes = [{{ at = [2048, 2048], size = [4094, 4094] }}] }}\nscenario.armies = [{}]",
                repeat(4000, &|at| army(at, 900))
            ),
        ),
        ("32 radii on an open 4096 map", format!("units = {{ {radii} }}\nground.size = [4096, 4096]")),
        (
            "32 radii on a striped one",
            format!("units = {{ {radii} }}\nground = {{ size = [4096, 4096], shapes = [{stripes}] }}"),
        ),
        (
            "32 radii among 15,000 rocks",
            format!("units = {{ {radii} }}\nground = {{ size = [4096, 4096], shapes = [{rocks}] }}"),
        ),
        (
            "400 shapes that cover it",
            large(format!(
                "shapes = [{}]",
                repeat(400, &|at| format!("{{ at = [2048, 2048], radius = 4000, cost = {} }}", at % 9 + 1))
            )),
        ),
        (
            "16,000 thin walls across it",
            large(format!(
                "shapes = [{}]",
                repeat(16000, &|at| format!("{{ at = [2048, 2048], size = [6000, 0], yaw = {at} }}"))
            )),
        ),
        (
            "3,000 walls across it",
            large(format!(
                "shapes = [{}]",
                repeat(3000, &|at| format!("{{ at = [{at}, 2048], size = [6000, 1.1], yaw = {at} }}"))
            )),
        ),
        (
            "400 decks over it",
            large(format!(
                "floors = [{}]",
                repeat(400, &|at| format!("{{ at = [2048, 2048], size = [2000, 2000], height = {} }}", 3 * at + 3))
            )),
        ),
        (
            "250 small decks above each other",
            large(format!(
                "floors = [{}]",
                repeat(250, &|at| format!("{{ at = [2048, 2048], size = [130, 130], height = {} }}", 3 * at + 3))
            )),
        ),
        (
            "16,000 links",
            large(format!(
                "links = [{}]",
                repeat(16000, &|at| format!("{{ from = [{}, 0, 9], to = [9, 0, {}] }}", at % 4000, at / 4))
            )),
        ),
        (
            "60,000 named members",
            format!(
                "units.u = {{}}\nprefabs.p.members = [{}]",
                repeat(60000, &|at| format!("{{ unit = 'u', name = 'm{at}' }}"))
            ),
        ),
    ];
    for (name, text) in cases {
        let mut outcome = String::new();
        let took = time(|| {
            outcome = Content::from_text("a.toml", &text)
                .map_or_else(|error| format!("refused ({:.90})", error.to_string()), |_| "loads".into())
        });
        println!("{name}: {outcome} in {:.2} s", took / 1e3);
    }
}
