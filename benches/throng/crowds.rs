//! How well crowds move, beside DetourCrowd and RVO2, and what mixing sizes costs.

use crate::crowd::{largest, overlaps, positions, squeezed, world};
use crate::peers::{Floor, PLAIN, Peer};
use crate::{median, time};
use glam::Vec2;

const RADIUS: f32 = 0.4;
const MOST_TICKS: usize = 30 * 600;

/// Steps until all have arrived once. Overlap counts only among those who have not.
fn measure(name: &str, count: usize, arrived: impl Fn(usize, Vec2) -> bool, mut step: impl FnMut() -> Vec<Vec2>) {
    let (mut waiting, mut arrivals) = (Vec::from_iter(0..count), Vec::new());
    let (mut sum, mut samples, mut deepest) = (0.0, 0, 0.0);
    for tick in 1..=MOST_TICKS {
        let points = step();
        waiting.retain(|&agent| !arrived(agent, points[agent]));
        arrivals.resize(count - waiting.len(), tick as f64 / 30.0);
        if waiting.is_empty() {
            break;
        }
        if tick % 5 == 0 {
            let found = overlaps(&waiting.iter().map(|&agent| points[agent]).collect::<Vec<_>>(), RADIUS);
            (sum, samples) = (sum + f64::from(found.iter().sum::<f32>()), samples + found.len());
            deepest = largest(found.into_iter().chain([deepest]));
        }
    }
    let (last, mean) = (arrivals.last().copied().unwrap_or(0.0), arrivals.iter().sum::<f64>() / arrivals.len() as f64);
    println!(
        "  {name:<23} {} of {count} arrive, on average after {mean:.1} s and the last after {last:.1} s; overlap {:.1} cm on average, {:.0} cm at worst",
        arrivals.len(),
        100.0 * sum / samples as f64,
        100.0 * deepest
    );
}

fn compare(
    scenario: &str,
    squeezes: &[f32],
    floor: &Floor,
    goal: impl Fn(Vec2) -> Vec2,
    arrived: impl Fn(Vec2, Vec2) -> bool,
) {
    println!("{scenario}");
    let start = |squeeze: f32| {
        let mut world = world(&squeezed(scenario, squeeze));
        world.step();
        world
    };
    let starts = positions(&start(0.0));
    let arrived = |agent: usize, now: Vec2| arrived(goal(starts[agent]), now);
    for &squeeze in squeezes {
        let mut world = start(squeeze);
        measure(&format!("Throng, squeeze {squeeze}"), starts.len(), arrived, || {
            world.step();
            positions(&world)
        });
    }
    for setting in ["default", "separated"] {
        let mut peer = Peer::detour(setting, floor, &starts, &goal);
        measure(&format!("DetourCrowd, {setting}"), starts.len(), arrived, || peer.step().1);
    }
    if floor.open.len() == 1 {
        match Peer::rvo2(&starts, &goal) {
            Some(mut peer) => measure("RVO2", starts.len(), arrived, || peer.step().1),
            None => println!("  RVO2 skipped: needs `pip install pyrvo`"),
        }
    }
}

pub fn quality() {
    compare("circle", &[0.0], &PLAIN, |start| -start, |goal, now| goal.distance(now) < 0.5);
    let door = Floor {
        xs: &[-49.6, -0.6, 1.6, 49.6],
        zs: &[-69.6, -1.4, 1.4, 79.6],
        open: &[1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0],
    };
    compare("door", &[0.0, 0.7], &door, |_| Vec2::new(0.5, 45.0), |_, now| now.y > 5.0);
    let corner = Floor {
        xs: &[-49.6, -20.4, 20.4, 49.6],
        zs: &[-79.6, -3.6, 13.6, 69.6],
        open: &[1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0],
    };
    compare("corner", &[0.0], &corner, |_| Vec2::new(30.0, 45.0), |_, now| now.y > 18.0);
}

/// Two blocks of walkers pass through each other, with others beside and among them.
pub fn sizes() {
    let army = |name: &str, unit: &str, count: usize, place: &str| {
        format!("{{ name = '{name}', prefab = '{unit}', count = {count}, {place} }},")
    };
    let walkers =
        army("a", "walker", 5000, "at = [0, -2]") + &army("b", "walker", 5000, "at = [0, 2], facing = [0, -1]");
    let among = |unit: &str, count: usize| army(unit, unit, count, "formation = 'scatter', radius = 80");
    let apart = army("titan", "titan", 1, "at = [120, 0]") + &army("giant", "giant", 4, "at = [-80, 0]");
    let cases = [
        ("10,000 of 0.4 m", String::new()),
        ("and 5 of 10 to 50 m beside them", apart.clone()),
        (
            "and also 500 of 0.2 m, 100 of 1 m and 10 of 4 m among them",
            apart + &among("rat", 500) + &among("ogre", 100) + &among("hut", 10),
        ),
        ("and 1,000 of 1 m among them", among("ogre", 1000)),
    ];
    let mut runs = cases.each_ref().map(|(_, more)| {
        let text = format!(
            "units = {{ walker = {{}}, rat.radius = 0.2, ogre.radius = 1, hut.radius = 4, giant.radius = 10, titan.radius = 50 }}
            scenario.armies = [{walkers}{more}]
            scenario.orders = [{{ army = 'a', move_by = [0, 300] }}, {{ army = 'b', move_by = [0, -300] }}]"
        );
        (world(&throng::Content::from_text("sizes.toml", &text).unwrap()), Vec::new())
    });
    for _ in 0..30 {
        runs.iter_mut().for_each(|(world, times)| times.extend((0..10).map(|_| time(|| world.step()))));
    }
    let mut uniform = None;
    for ((name, _), (world, times)) in cases.iter().zip(runs) {
        let each = median(times) / world.agents().count() as f64;
        println!("{name}: {:.0} ns an agent, {:.2} times the first", 1e6 * each, each / *uniform.get_or_insert(each));
    }
}
