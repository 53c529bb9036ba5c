//! Routes beside Detour's, and what one order to a scattered army costs.

use crate::crowd::{maze, world, world_on};
use crate::ground::{UNITS, build};
use crate::{asset, median, peers, time};
use glam::{Vec3, Vec3Swizzles};
use std::fmt::Write;
use throng::files::MemoryFiles;
use throng::nav::Link;
use throng::{Command, Content, Placement, World};

/// A route to find, and its length on the ground plane by an outside reference.
#[derive(Clone, Copy)]
struct Trip {
    from: Vec3,
    to: Vec3,
    length: f32,
}

fn least(count: usize, mut work: impl FnMut()) -> f64 {
    (0..count).map(|_| time(&mut work)).min_by(f64::total_cmp).unwrap()
}

fn numbers(text: &str) -> Vec<f32> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

/// The microseconds of a route, and the length of each.
fn measure(world: &World, trips: &[Trip]) -> (f64, Vec<Option<f32>>) {
    let route = |trip: &Trip| world.route(0, trip.from.into(), trip.to.into()).unwrap();
    let took = least(20, || trips.iter().for_each(|trip| _ = std::hint::black_box(route(trip))));
    let leg = |ends: &[[f32; 3]]| Vec3::from(ends[0]).xz().distance(Vec3::from(ends[1]).xz());
    let lengths = trips.iter().map(|trip| Some(route(trip)?.windows(2).map(leg).sum()));
    (1e3 * took / trips.len() as f64, lengths.collect())
}

/// The mean and the greatest of the ratios between routes of over 5 m and others.
fn ratios(lengths: &[Option<f32>], others: impl Iterator<Item = Option<f32>>) -> String {
    let pairs = lengths.iter().zip(others).filter_map(|(own, other)| own.zip(other.filter(|&other| other > 5.0)));
    let ratios = Vec::from_iter(pairs.map(|(own, other)| own / other));
    let greatest = ratios.iter().copied().max_by(f32::total_cmp).unwrap_or(f32::NAN);
    format!("{:.3}, at most {greatest:.3}", ratios.iter().sum::<f32>() / ratios.len() as f32)
}

/// `ground` is the content's line that names the file.
fn compare(program: &str, path: &str, ground: &str, trips: &[Trip]) {
    let name = path.rsplit('/').next().unwrap();
    let list = format!("{}/trips", env!("CARGO_TARGET_TMPDIR"));
    let line = |Trip { from, to, length }: &Trip| {
        format!("{} {} {} {} {} {} {length}", from.x, from.y, from.z, to.x, to.y, to.z)
    };
    std::fs::write(&list, Vec::from_iter(trips.iter().map(line)).join("\n")).unwrap();
    let output = std::process::Command::new(program).args([path, &list, "20"]).output().unwrap();
    let [_, detour, _] = numbers(str::from_utf8(&output.stdout).unwrap())[..] else { panic!("the peer failed") };

    let load = |more: &str| {
        let mut files = MemoryFiles::default();
        files.insert("a.toml", format!("{UNITS}\n{}\n{more}", ground.replace("FILE", name)));
        files.insert(name, std::fs::read(path).unwrap());
        world(&Content::load_from(&files, "a.toml", &Default::default()).unwrap())
    };
    let (bare, lengths) = measure(&load(""), trips);
    println!("{name}: loads in {:.0} ms; Detour takes {detour:.2} µs a route", least(3, || _ = load("")));
    let against = ratios(&lengths, trips.iter().map(|trip| Some(trip.length)));
    println!(
        "  bare: {bare:.2} µs, {:.2} times Detour's; length against the file's {against}",
        bare / f64::from(detour)
    );
    let report = |what: &str, world: &World| {
        let (took, own) = measure(world, trips);
        let against = ratios(&own, lengths.iter().copied());
        println!(
            "  {what}: {:.2} times Detour's; length against the bare ground's {against}",
            took / f64::from(detour)
        );
    };
    let some = |count: usize| trips.iter().step_by(trips.len() / count).take(count);
    let (mut links, mut swamps) = (String::new(), String::new());
    for (at, Trip { from, to, .. }) in some(8).enumerate() {
        write!(links, "{{ from = {from}, to = {to}, one_way = {} }},", at % 2 == 0).unwrap();
        write!(swamps, "{{ at = {}, radius = 1.5, cost = 3 }},", from.xz() + 2.0).unwrap();
    }
    report("8 links", &load(&format!("ground.links = [{links}]")));
    report("8 swamps", &load(&format!("ground.shapes = [{swamps}]")));
    let mut built = load("");
    build(&mut built, some(8).map(|trip| (trip.from + Vec3::new(3.0, 0.0, 3.0)).into()).collect());
    report("8 buildings", &built);
    let (mut changed, mut link) = (load(""), Link::new(trips[0].from.into(), trips[0].to.into()));
    link.open = false;
    changed.execute(Command::AddLink { link }).unwrap();
    report("changed by a command, and so searched", &changed);
}

pub fn routes() {
    let program = peers::compile("detour_routes");
    for level in ["house", "nav_test", "pandora"].iter().map_while(|name| asset(&format!("levels/{name}"))) {
        let rows = Vec::from_iter(std::fs::read_to_string(format!("{level}.routes")).unwrap().lines().map(numbers));
        let trip =
            |row: &Vec<f32>| Trip { from: Vec3::from_slice(row), to: Vec3::from_slice(&row[3..]), length: row[6] };
        let trips = Vec::from_iter(rows.iter().map(trip).filter(|trip| trip.length >= 0.0));
        compare(&program, &format!("{level}.obj"), "ground.navmesh = { file = 'FILE', baked_radius = 0.5 }", &trips);
    }
    for map in ["den520d", "16room_000", "BigGameHunters"].iter().map_while(|name| asset(&format!("maps/{name}.map"))) {
        let rows = Vec::from_iter(std::fs::read_to_string(format!("{map}.scen")).unwrap().lines().skip(1).map(numbers));
        let centre = |cell: &[f32]| Vec3::new(cell[0] + 0.5, 0.0, cell[1] + 0.5);
        let trip = |row: &Vec<f32>| Trip { from: centre(&row[3..]), to: centre(&row[5..]), length: row[7] };
        compare(&program, &map, "ground.map = 'FILE'", &Vec::from_iter(rows.iter().step_by(5).map(trip)));
    }
    for corridor in [1, 3, 7] {
        let (ground, far) = maze(1024, corridor);
        let world = world_on(ground, UNITS);
        let took = least(5, || _ = world.route(0, [0.5, 0.0, 0.5], [far, 0.0, far]).unwrap().unwrap());
        println!("across a 1024 maze with corridors of {corridor}: {took:.1} ms");
    }
}

/// The ticks of three seconds after 10,000 agents at some points are sent to one.
fn ticks_after_order(text: &str, point: impl Fn(usize) -> [f32; 3], goal: [f32; 3]) -> Vec<f64> {
    let mut world = world(&Content::from_text("a.toml", &format!("{UNITS}\n{text}")).unwrap());
    let army = world.spawn("man", 10_000, Placement::each((0..10_000).map(point).collect(), 0)).unwrap();
    world.step();
    world.move_to(&army, &[goal], Default::default()).unwrap();
    (0..90).map(|_| time(|| world.step())).collect()
}

pub fn scattered() {
    let in_block = |at: usize| [1.2 * (at % 100) as f32, 0.0, 1.2 * (at / 100) as f32];
    let march = median(ticks_after_order("", in_block, [2000.0, 0.0, 0.0]));
    for side in [512, 4096] {
        let anywhere = |at: usize, salt: u64| {
            let dice = (at as u64 + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let dice = (dice ^ dice >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            [(dice >> 20) % side, 0, (dice >> 42) % side].map(|at| at as f32)
        };
        let rock =
            |at: usize| format!("{{ at = {}, radius = {} }}", Vec3::from(anywhere(at, 1 << 20)).xz(), 1 + at % 4);
        let rocks = Vec::from_iter((0..(side * side / 1100) as usize).map(rock)).join(",");
        let text = format!("ground = {{ size = [{side}, {side}], shapes = [{rocks}] }}");
        let ticks = ticks_after_order(&text, |at| anywhere(at, 0), anywhere(0, 0));
        let worst = ticks.iter().copied().max_by(f64::total_cmp).unwrap();
        println!(
            "10,000 among rocks on a {side} map: the worst tick takes {worst:.1} ms, or {:.0} of a march's, and the median {:.1} ms",
            worst / march,
            median(ticks)
        );
    }
}
