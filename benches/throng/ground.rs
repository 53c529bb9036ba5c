//! Routes beside Detour's, and what the size of a map costs.

use crate::crowd::{maze, world, world_on};
use crate::{asset, median, peers, time, typical};
use std::fmt::Write;
use throng::files::{Disk, MemoryFiles};
use throng::{Command, Content, LoadOptions, Placement, World};

const UNITS: &str = "units = { man.sight = 0, wall = { footprint.size = [3, 3], sight = 0 } }";

fn least(count: usize, mut work: impl FnMut()) -> f64 {
    (0..count).map(|_| time(&mut work)).min_by(f64::total_cmp).unwrap()
}

pub fn routes() {
    let program = peers::compile("detour_routes");
    for name in ["house", "nav_test", "pandora"] {
        let Some([mesh, routes]) =
            asset(&format!("levels/{name}")).map(|path| [".obj", ".routes"].map(|end| path.clone() + end))
        else {
            break;
        };
        let mut files = MemoryFiles::default();
        files.insert("a.toml", "units.man = {}\nground.navmesh = { file = 'level.obj', baked_radius = 0.5 }");
        files.insert("level.obj", std::fs::read(&mesh).unwrap());
        let load = || Content::load_from(&files, "a.toml", &Default::default()).unwrap();
        let world = world(&load());
        println!("{name} loads in {:.0} ms", least(3, || _ = load()));
        let numbers = |text: &str| Vec::from_iter(text.split_whitespace().map(|word| word.parse::<f32>().unwrap()));
        let rows =
            Vec::from_iter(std::fs::read_to_string(&routes).unwrap().lines().map(numbers).filter(|row| row[6] >= 0.0));
        let route = |row: &[f32]| world.route(0, [row[0], row[1], row[2]], [row[3], row[4], row[5]]).unwrap().unwrap();
        let ours =
            1e3 * least(50, || rows.iter().for_each(|row| _ = std::hint::black_box(route(row)))) / rows.len() as f64;
        let leg = |ends: &[[f32; 3]]| glam::Vec2::new(ends[1][0] - ends[0][0], ends[1][2] - ends[0][2]).length();
        let lengths: f32 = rows.iter().map(|row| route(row).windows(2).map(leg).sum::<f32>() / row[6]).sum();
        let output = std::process::Command::new(&program).args([&mesh, &routes, "50"]).output().unwrap();
        let [whole, search, alike] = numbers(str::from_utf8(&output.stdout).unwrap())[..] else {
            panic!("the peer failed")
        };
        println!(
            "{name}: {ours:.2} µs a route, {:.2} times Detour's findPath and findStraightPath ({search:.2} µs), {:.2} times those with findNearestPoly; {:.3} times as long; {alike} of Detour's are as the file says",
            ours / f64::from(search),
            ours / f64::from(whole),
            lengths / rows.len() as f32
        );
    }
    for corridor in [1, 3, 7] {
        let (ground, far) = maze(1024, corridor);
        let world = world_on(ground, UNITS);
        let took = least(5, || _ = world.route(0, [0.5, 0.0, 0.5], [far, 0.0, far]).unwrap().unwrap());
        println!("across a 1024 maze with corridors of {corridor}: {took:.1} ms");
    }
}

fn build(world: &mut World, points: Vec<[f32; 3]>) {
    let count = points.len() as u32;
    world.execute(Command::Spawn { prefab: "wall".into(), count, placement: Placement::each(points, 0) }).unwrap();
}

pub fn maps() {
    let mut first = None;
    for side in [256, 1024, 4096] {
        let mut world = world_on(maze(side, 15).0, UNITS);
        let mut round = 0;
        let took = typical(101, || {
            round += 1;
            build(&mut world, vec![[(round % 15 * 16 + 8) as f32, 0.0, (round / 15 * 16 + 8) as f32]]);
            world.execute(Command::Remove(world.agents().collect())).unwrap();
        });
        println!(
            "adding and removing a building on a {side} map: {took:.3} ms, {:.2} times the smallest's",
            took / *first.get_or_insert(took)
        );
    }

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
