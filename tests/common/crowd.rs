//! Loading built-in scenarios and measuring crowds, for the tests and the benchmarks.

use glam::Vec2;
use std::collections::HashMap;
use std::sync::Arc;
use throng::files::{Disk, MemoryFiles};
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
