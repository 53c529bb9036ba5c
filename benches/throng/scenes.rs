//! The ticks of whole scenes, beside DetourCrowd's step for as many agents.

use crate::crowd::{builtin, positions, world, world_with};
use crate::peers::{PLAIN, Peer};
use crate::{asset, median, time};
use glam::Vec2;
use std::sync::{Arc, Mutex};
use throng::{Content, LoadOptions, ParallelFor, Stage, World};

/// A scene is the same game each time, so the least of so many times for each tick leaves the machine's noise out.
const RUNS: usize = 3;

struct Scene {
    name: &'static str,
    content: Arc<Content>,
    /// For each tick after the first, the least milliseconds so far.
    ticks: Vec<f64>,
    stages: Vec<f64>,
}

impl Scene {
    fn new(name: &'static str, content: Arc<Content>, ticks: usize) -> Self {
        Self { name, content, ticks: vec![f64::MAX; ticks], stages: vec![0.0; Stage::ALL.len()] }
    }

    fn play(&mut self) {
        let mut world = world(&self.content);
        world.step();
        for least in &mut self.ticks {
            *least = libm::fmin(*least, time(|| world.step()));
            for (total, &stage) in self.stages.iter_mut().zip(Stage::ALL) {
                *total += world.stage_time(stage).as_secs_f64();
            }
        }
    }

    fn mean(&self) -> f64 {
        self.ticks.iter().sum::<f64>() / self.ticks.len() as f64
    }

    fn report(&self, peer: f64, battle: f64) {
        let (tick, worst) = (self.mean(), self.ticks.iter().copied().fold(0.0, libm::fmax));
        let typical = median(self.ticks.clone());
        println!(
            "{:<15} {tick:.2} ms: {:.1} times as fast as the peer, {:.2} times the battle; the worst of {} ticks takes {:.1} times the median of {typical:.2}",
            self.name,
            peer / tick,
            tick / battle,
            self.ticks.len(),
            worst / typical
        );
        let total: f64 = self.stages.iter().sum();
        let shares = Stage::ALL.iter().zip(&self.stages).filter(|(_, own)| **own > 0.015 * total);
        let shares = shares.map(|(stage, own)| format!("{} {:.0}%", stage.name(), 100.0 * own / total));
        println!("{:<15} {}", "", Vec::from_iter(shares).join(", "));
    }
}

pub fn scenes() {
    let built_in = [("battle", 900), ("clash", 300), ("melee", 300), ("town", 300), ("siege", 900), ("outbreak", 900)];
    let mut scenes = Vec::from(built_in.map(|(name, ticks)| Scene::new(name, builtin(name, None), ticks)));
    if let Some(map) = asset("maps/BigGameHunters.map") {
        let mut options = LoadOptions::default();
        options.map = Some(map);
        let content = Content::load_from(&throng::files::Disk, "builtin:battle.toml", &options).unwrap();
        scenes.push(Scene::new("BigGameHunters", content, 900));
    }
    let mut clash = world(&builtin("clash", None));
    clash.step();
    let across = |start: Vec2| start - Vec2::Y * 300.0 * start.y.signum();
    let mut steps = vec![f64::MAX; 300];
    for _ in 0..RUNS {
        let mut peer = Peer::detour("fastest", &PLAIN, &positions(&clash), across);
        for least in &mut steps {
            *least = libm::fmin(*least, peer.step().0);
        }
        scenes.iter_mut().for_each(Scene::play);
    }
    let (peer, battle) = (median(steps), scenes[0].mean());
    println!("10,000 agents on one thread. DetourCrowd's step at its lowest avoidance takes {peer:.1} ms.");
    scenes.iter().for_each(|scene| scene.report(peer, battle));
    large_battle(peer);
}

/// A job system with one thread, which adds up the time that could have been shared out.
#[derive(Default)]
struct Stopwatch(Mutex<f64>);

impl ParallelFor for Stopwatch {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        *self.0.lock().unwrap() += time(|| (0..count).for_each(job));
    }
}

fn large_battle(peer: f64) {
    const TICKS: usize = 300;
    let (content, stopwatch) = (builtin("battle", Some(100_000)), Arc::new(Stopwatch::default()));
    let mut worlds = [1, 2].map(|threads| world_with(&content, |options| options.threads = threads));
    let mut watched = world_with(&content, |options| {
        options.threads = 16;
        options.parallel_for = Some(stopwatch.clone());
    });
    worlds.iter_mut().chain([&mut watched]).for_each(World::step);
    *stopwatch.0.lock().unwrap() = 0.0;
    // They take turns, so that the machine's noise falls on all.
    let mut totals = [0.0; 3];
    for _ in 0..TICKS / 10 {
        for (total, world) in totals.iter_mut().zip(worlds.iter_mut().chain([&mut watched])) {
            *total += time(|| (0..10).for_each(|_| world.step()));
        }
    }
    let [one, two, _] = totals.map(|total| total / TICKS as f64);
    println!(
        "The battle with 100,000 takes {one:.1} ms. On two threads it takes {two:.1}: {:.2} times as fast, and {:.2} of the peer's step for 10,000. {:.0}% of it is serial.",
        one / two,
        two / peer,
        100.0 * (1.0 - *stopwatch.0.lock().unwrap() / totals[2])
    );
}
