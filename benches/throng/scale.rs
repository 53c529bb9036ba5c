//! The tick against itself: with more agents, more threads, and in the worst cases.

use crate::crowd::{builtin, world, world_with};
use crate::{median, memcpy, time, typical};
use throng::ticket::{Priority, Request};
use throng::{Content, EntityId, Placement, World};

/// All worlds take turns, a few ticks at a time, so that the machine's noise falls on all.
pub fn scaling() {
    let sizes = [1_000, 10_000, 100_000, 1_000_000];
    let mut runs = sizes.map(|agents| {
        let content = builtin("clash", Some(agents));
        [1, 2].map(|threads| (world_with(&content, |options| options.threads = threads), Vec::new()))
    });
    for _ in 0..12 {
        runs.iter_mut().flatten().for_each(|(world, times)| times.extend((0..10).map(|_| time(|| world.step()))));
    }
    let (mut before, mut points) = (None, Vec::new());
    for (agents, run) in sizes.into_iter().zip(runs) {
        let [(one, bytes), (two, _)] = run.map(|(world, times)| (median(times), world.memory()));
        let growth =
            before.replace(one).map_or(String::new(), |before| format!(", {:.1} times a tenth as many", one / before));
        println!(
            "{agents} agents: {one:.2} ms{growth}; two threads {two:.2} ms, {:.2} times as fast; {} bytes an agent; {:.1} times a memcpy of those",
            one / two,
            bytes / agents,
            one / memcpy(bytes)
        );
        points.push((agents, [one, two]));
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/scaling.svg");
    std::fs::write(path, crate::plot::svg(&points)).unwrap();
    println!("plotted in {path}");
}

const CASES: &str = "include = 'builtin:soldiers.toml'
units.sleeper = { tree = 'sleeper', machine = 'figure' }
trees.sleeper.states = [{ name = 'sleep', tasks = [{ task = 'sleep' }] }]
";
const GROUND: &str = "ground = { size = [1024, 1024], shapes = [{ at = [512, 900], size = [1024, 4] }, { at = [400, 600], size = [800, 4] }] }";

type Case = (&'static str, &'static str, fn(f32, f32) -> [f32; 3], fn(&mut World, &[EntityId]));

fn send(world: &mut World, agents: &[EntityId], points: &[[f32; 3]]) {
    world.move_to(agents, points, Default::default()).unwrap();
}

fn goal(at: usize) -> [f32; 3] {
    [(at * 7 % 1000) as f32 + 9.0, 0.0, (at * 13 % 251) as f32 + 620.0]
}

pub fn worst_cases() {
    let block = |x: f32, z: f32| [9.0 + 1.2 * x, 0.0, 9.0 + 1.2 * z];
    let cases: [Case; 8] = [
        ("asleep", "sleeper", block, |_, _| {}),
        ("all but 1,000 asleep", "sleeper", block, |world, agents| {
            send(world, &agents[99_000..], &[[300.0, 0.0, 590.0]])
        }),
        ("on one spot", "swordsman", |_, _| [200.0; 3], |_, _| {}),
        ("chasing one target", "swordsman", block, |world, agents| {
            _ = world.chase(agents, agents[0], Default::default()).unwrap()
        }),
        ("each with its own goal", "swordsman", block, |world, agents| {
            send(world, agents, &Vec::from_iter((0..agents.len()).map(goal)))
        }),
        ("each with its own task", "swordsman", block, |world, agents| {
            agents.chunks(1).enumerate().for_each(|(at, agent)| send(world, agent, &[goal(at)]))
        }),
        (
            "spread over 100 km",
            "swordsman",
            |x, z| [316.0 * x, 0.0, 316.0 * z],
            |world, agents| send(world, agents, &[[0.0; 3]]),
        ),
        ("sent out of reach", "swordsman", block, |world, agents| send(world, agents, &[[500.0, 0.0, 1000.0]])),
    ];
    let mut clash = world(&builtin("clash", Some(100_000)));
    let fighting = typical(61, || clash.step());
    println!("100,000 agents, as a multiple of their tick in the clash ({fighting:.1} ms):");
    for (name, unit, place, give_orders) in cases {
        let text = format!("{CASES}{}", if name.contains("km") { "" } else { GROUND });
        let mut world = world(&Content::from_text("worst.toml", &text).unwrap());
        let (ticket, placement) = (
            world.create_ticket(unit).unwrap(),
            Placement::each((0..100_000).map(|at| place((at % 316) as f32, (at / 316) as f32)).collect(), 0),
        );
        ticket
            .request(
                Request::SpawnIndices { indices: vec![0; 100_000], fresh_map: false, placement },
                Priority::Regular,
            )
            .unwrap();
        world.step();
        let agents = Vec::from_iter(world.agents());
        give_orders(&mut world, &agents);
        let ticks = Vec::from_iter((0..61).map(|_| time(|| world.step()) / fighting));
        println!(
            "  {name:<23} {:.2}, and at worst {:.2}",
            median(ticks.clone()),
            ticks.into_iter().max_by(f64::total_cmp).unwrap()
        );
    }
}
