//! The ticks of whole games, beside the steps of RVO2 and DetourCrowd for as many agents.

use crate::crowd::{builtin, positions, world, world_with};
use crate::peers::{PLAIN, Peer};
use crate::{asset, median, time};
use glam::Vec2;
use std::sync::{Arc, Mutex};
use throng::{Content, EventKind, LoadOptions, ParallelFor, Stage, World};

const AGENTS: usize = 10_000;
const MANY: usize = 100_000;
/// A game is judged by its busiest so many ticks in a row.
const BUSIEST: usize = 300;

/// One whole game, played once.
pub struct Game {
    /// Milliseconds for each tick, and for each stage of it.
    ticks: Vec<f64>,
    stages: Vec<Vec<f64>>,
    most_agents: usize,
    blows: usize,
}

impl Game {
    pub fn play(content: &Arc<Content>, ticks: usize) -> Self {
        let mut world = world(content);
        let mut game = Self { ticks: Vec::new(), stages: Vec::new(), most_agents: 0, blows: 0 };
        for _ in 0..ticks {
            game.ticks.push(time(|| world.step()));
            game.stages.push(Stage::ALL.iter().map(|&stage| 1e3 * world.stage_time(stage).as_secs_f64()).collect());
            game.most_agents = game.most_agents.max(world.agents().count());
            game.blows += blows(&world);
        }
        game
    }

    /// Where its busiest ticks start, and their mean.
    pub fn busiest(&self) -> (usize, f64) {
        let mean = |start: usize| self.ticks[start..][..BUSIEST].iter().sum::<f64>() / BUSIEST as f64;
        (1..=self.ticks.len() - BUSIEST).map(|start| (start, mean(start))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    }

    /// Prints it against the peers' milliseconds. The first tick spawns everyone, and is given by itself.
    pub fn report(&self, name: &str, peers: &[(&str, f64)]) {
        let (start, busiest) = self.busiest();
        let worst = self.ticks[1..].iter().copied().fold(0.0, libm::fmax);
        let ratios = Vec::from_iter(peers.iter().map(|(peer, step)| format!(", {:.1} times {peer}", step / busiest)));
        println!(
            "{name:<15} {busiest:.2} ms{}. The worst tick takes {:.1} times that, and the first {:.0} ms. {} agents, {} blows.",
            ratios.concat(),
            worst / busiest,
            self.ticks[0],
            self.most_agents,
            self.blows
        );
        let share = |stage: usize| {
            self.stages[start..][..BUSIEST].iter().map(|tick| tick[stage]).sum::<f64>() / (BUSIEST as f64 * busiest)
        };
        let large = Stage::ALL.iter().enumerate().filter(|&(at, _)| share(at) > 0.015);
        let shares = Vec::from_iter(large.map(|(at, stage)| format!("{} {:.0}%", stage.name(), 100.0 * share(at))));
        println!("{:<15} {}", "", shares.join(", "));
    }
}

fn blows(world: &World) -> usize {
    world.events().filter(|event| event.kind == EventKind::Damage).map(|event| event.agents.len()).sum()
}

/// The median steps of the peers, which only steer the two blocks of `clash` through each other.
fn peer_steps() -> Vec<(&'static str, f64)> {
    let mut clash = world(&builtin("clash", Some(AGENTS)));
    clash.step();
    let starts = positions(&clash);
    let across = |start: Vec2| start - Vec2::Y * 300.0 * start.y.signum();
    let rvo2 = Peer::rvo2(&starts, across).map(|peer| ("RVO2", peer));
    if rvo2.is_none() {
        println!("RVO2 is skipped: it needs `pip install pyrvo`");
    }
    let peers = rvo2.into_iter().chain([("DetourCrowd", Peer::detour("fastest", &PLAIN, &starts, across))]);
    peers.map(|(name, mut peer)| (name, median((0..BUSIEST).map(|_| peer.step().0).collect()))).collect()
}

pub fn scenes() {
    let peers = peer_steps();
    peers.iter().for_each(|(name, step)| println!("{name}'s step for {AGENTS} agents takes {step:.1} ms."));
    // A game with fighting must land a blow for every fourth agent, or it has not been played.
    let games = [
        ("battle", "battle", 2400, true),
        ("BigGameHunters", "battle", 3600, true),
        ("siege", "siege", 6000, true),
        ("outbreak", "outbreak", 6000, true),
        ("town", "town", 2700, false),
        ("melee", "melee", BUSIEST + 1, true),
        ("clash", "clash", BUSIEST + 1, true),
    ];
    for (name, scenario, ticks, has_fighting) in games {
        let mut options = LoadOptions::default();
        options.agents = Some(AGENTS);
        if name != scenario {
            let Some(map) = asset(&format!("maps/{name}.map")) else { continue };
            options.map = Some(map);
        }
        let content = Content::load_from(&throng::files::Disk, &format!("builtin:{scenario}.toml"), &options).unwrap();
        let game = Game::play(&content, ticks);
        game.report(name, &peers);
        assert!(game.most_agents.abs_diff(AGENTS) <= AGENTS / 50, "{name} has {} agents", game.most_agents);
        assert!(!has_fighting || game.blows >= AGENTS / 4, "{name} has only {} blows", game.blows);
    }

    let game = Game::play(&great_melee(), BUSIEST + 1);
    game.report("great melee", &[]);
    assert!(game.most_agents == MANY && game.blows >= 9 * MANY, "the great melee has only {} blows", game.blows);
}

/// `melee`, with ten times its agents on ten times its ground. Each strikes once a second.
fn great_melee() -> Arc<Content> {
    let army = |team: &str| {
        format!(
            "{{ name = '{team}', prefab = 'brawler', team = '{team}', count = {}, formation = 'scatter', radius = 237 }}",
            MANY / 2
        )
    };
    let text = format!(
        "include = 'builtin:soldiers.toml'
        ground = {{ size = [512, 512], origin = [-256, -256] }}
        scenario.armies = [{}, {}]
        [units.brawler]
        tree = 'soldier'
        machine = 'figure'
        sight = 8
        health = 1e9
        attack = {{ range = 0.7, damage = 1, windup = 0.4, cooldown = 1 }}",
        army("red"),
        army("blue")
    );
    Content::from_text("great.toml", &text).unwrap()
}

/// A job system with one thread, which adds up the time that could have been shared out.
#[derive(Default)]
struct Stopwatch(Mutex<f64>);

impl ParallelFor for Stopwatch {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        *self.0.lock().unwrap() += time(|| (0..count).for_each(job));
    }
}

/// The battle with 100,000, on one thread and on two, from when the armies have met.
pub fn threads() {
    let (content, stopwatch) = (builtin("battle", Some(MANY)), Arc::new(Stopwatch::default()));
    let mut worlds = [1, 2, 16].map(|threads| {
        world_with(&content, |options| {
            options.threads = threads;
            options.parallel_for = (threads == 16).then(|| stopwatch.clone() as Arc<dyn ParallelFor>);
        })
    });
    let mut landed = 0;
    while landed < MANY / 100 {
        assert!(worlds[0].tick() < 9000, "the armies have not met");
        worlds.iter_mut().for_each(World::step);
        landed += blows(&worlds[0]);
    }
    *stopwatch.0.lock().unwrap() = 0.0;
    // They take turns, so that the machine's noise falls on all.
    let mut totals = [0.0; 3];
    for _ in 0..BUSIEST / 10 {
        for (total, world) in totals.iter_mut().zip(&mut worlds) {
            *total += time(|| (0..10).for_each(|_| world.step()));
        }
    }
    let [one, two, _] = totals.map(|total| total / BUSIEST as f64);
    println!(
        "Up to tick {}, with {} agents, a tick takes {one:.1} ms. On two threads it takes {two:.1}: {:.2} times as fast. {:.0}% of it is serial.",
        worlds[0].tick(),
        worlds[0].agents().count(),
        one / two,
        100.0 * (1.0 - *stopwatch.0.lock().unwrap() / totals[2])
    );
}
