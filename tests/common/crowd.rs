//! Loading built-in scenarios and measuring crowds, for the tests and the benchmarks.

use glam::Vec2;
use std::collections::HashMap;
use std::sync::Arc;
use throng::files::{Disk, MemoryFiles};
use throng::nav::{Cell, Ground};
use throng::{Content, LoadOptions, World, WorldOptions};

pub fn builtin(name: &str, agents: Option<usize>) -> Arc<Content> {
    let mut options = LoadOptions::default();
    options.agents = agents;
    Content::load_from(&Disk, &format!("builtin:{name}.toml"), &options).unwrap()
}

/// One of the crowd scenarios, with a walker that gives up this share of its radius.
pub fn squeezed(scenario: &str, squeeze: f32) -> Arc<Content> {
    let mut files = MemoryFiles::default();
    let walker = include_str!("../../content/crowds/walker.toml");
    files.insert("builtin:crowds/walker.toml", format!("{walker}squeeze = {squeeze}"));
    Content::load_from(&files, &format!("builtin:crowds/{scenario}.toml"), &LoadOptions::default()).unwrap()
}

pub fn world_with(content: &Arc<Content>, change: impl FnOnce(&mut WorldOptions)) -> World {
    let mut options = WorldOptions::default();
    options.threads = 1;
    change(&mut options);
    World::new(content, &options).unwrap()
}

pub fn world(content: &Arc<Content>) -> World {
    world_with(content, |_| {})
}

pub fn position(world: &World, agent: throng::EntityId) -> Vec2 {
    let [x, _, z] = world.agent(agent).unwrap().position;
    Vec2::new(x, z)
}

pub fn positions(world: &World) -> Vec<Vec2> {
    world.agents().map(|agent| position(world, agent)).collect()
}

/// For each disc, the metres by which it overlaps its nearest neighbour, or 0.
pub fn overlaps(points: &[Vec2], radius: f32) -> Vec<f32> {
    let cell = |point: Vec2| (point / (2.0 * radius)).floor().as_ivec2();
    let mut cells = HashMap::<_, Vec<usize>>::new();
    points.iter().enumerate().for_each(|(index, &point)| cells.entry(cell(point)).or_default().push(index));
    let deepest = |(index, &point): (usize, &Vec2)| {
        let near =
            (0..9).filter_map(|at| cells.get(&(cell(point) + glam::IVec2::new(at % 3 - 1, at / 3 - 1)))).flatten();
        largest(near.filter(|&&other| other != index).map(|&other| 2.0 * radius - points[other].distance(point)))
    };
    points.iter().enumerate().map(deepest).collect()
}

/// The largest of some numbers, and at least 0.
pub fn largest(numbers: impl IntoIterator<Item = f32>) -> f32 {
    numbers.into_iter().fold(0.0, |best, number| if number > best || number.is_nan() { number } else { best })
}

pub fn world_on(ground: Ground, text: &str) -> World {
    let (mut files, mut options) = (MemoryFiles::default(), LoadOptions::default());
    files.insert("a.toml", text);
    options.ground = Some(ground.into());
    world(&Content::load_from(&files, "a.toml", &options).unwrap())
}

/// A maze with one way between any two places, and the x and z of its corner that is furthest from the origin.
pub fn maze(side: usize, corridor: usize) -> (Ground, f32) {
    let (pitch, rooms) = (corridor + 1, side / (corridor + 1));
    let (mut cells, mut seen) = (vec![Cell::WALL.to_byte(); side * side], vec![false; rooms * rooms]);
    let (mut way, mut dice) = (vec![[0usize; 2]], 1u64);
    while let Some(&[x, z]) = way.last() {
        seen[z * rooms + x] = true;
        let beside = [[x + 1, z], [x, z + 1], [x.wrapping_sub(1), z], [x, z.wrapping_sub(1)]];
        let new = Vec::from_iter(beside.into_iter().filter(|&[x, z]| x < rooms && z < rooms && !seen[z * rooms + x]));
        dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let Some(&next) = new.get((dice >> 33) as usize % new.len().max(1)) else {
            way.pop();
            continue;
        };
        for row in z.min(next[1]) * pitch..z.max(next[1]) * pitch + corridor {
            cells[row * side..][x.min(next[0]) * pitch..x.max(next[0]) * pitch + corridor].fill(1);
        }
        way.push(next);
    }
    let mut ground = Ground::new([0.0; 2], 1.0, [side; 2], Cell::WALL).unwrap();
    ground.set_cells(&cells).unwrap();
    (ground, ((rooms - 1) * pitch) as f32 + 0.5)
}
