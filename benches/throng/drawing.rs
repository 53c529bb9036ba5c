//! Poses and records.

use crate::crowd::{builtin, world};
use crate::{asset, median, memcpy, time, typical};
use throng::anim::{Character, MatrixLayout, PoseFormat, PosePlan};
use throng::machine::{BakedClips, Evaluator, Instance, Machine, Step};
use throng::{Camera, DrawList, DrawListOptions, DrawRecord, World};

const CHARACTERS: usize = 10_000;

pub fn poses() {
    let Some(file) = asset("characters/Knight.glb") else { return };
    let knight = Character::load(&file).unwrap();
    let bytes = |name: &str| knight.clips()[knight.find_clip(name).unwrap()].bytes();
    println!("the Knight's run takes {} bytes, and its chop {}", bytes("Running_A"), bytes("1H_Melee_Attack_Chop"));
    let plan = PosePlan::new(knight.skeleton(), PoseFormat::Model(MatrixLayout::Columns4x4));
    let (mut out, mut evaluator) = (vec![0.0; CHARACTERS * plan.floats()], Evaluator::default());
    let two =
        "blend = { x = 0.5, motions = [{ clip = 'Running_A', x = 0 }, { clip = '1H_Melee_Attack_Chop', x = 1 }] }";
    for (name, state) in [("one clip", "clip = 'Running_A'"), ("two clips", two)] {
        let machine =
            Machine::new(&knight, "bench.toml", format!("states = [{{ name = 'a', {state} }}]").as_bytes()).unwrap();
        let mut instances = vec![Instance::new(&machine); CHARACTERS];
        instances
            .iter_mut()
            .zip(0..)
            .for_each(|(instance, at)| instance.play(0, 0, 0.0, (at as f32 * 0.618_034).fract()).unwrap());
        let cost =
            typical(61, || evaluator.evaluate(&mut instances, Step::new(1.0 / 60.0), &plan, &[], &mut out).unwrap());
        println!(
            "the Knight, {name}: {:.2} us a character, {:.1} times a memcpy of the matrices",
            cost * 1e3 / CHARACTERS as f64,
            cost / memcpy(4 * out.len())
        );
    }
}

pub fn records() {
    let mut world = world(&builtin("clash", Some(100_000)));
    (0..60).for_each(|_| world.step());
    let (baked, agents) =
        (BakedClips::new(world.content().machine("figure").unwrap(), 30.0).unwrap(), Vec::from_iter(world.agents()));
    let mut out = vec![DrawRecord::default(); agents.len()];
    let source = vec![DrawRecord { scale: 1.0, ..Default::default() }; out.len()];
    // A frame's records follow a tick, which has pushed both them and a copy's source out of the cache.
    let mut after_a_tick = |work: &mut dyn FnMut(&World)| {
        median(Vec::from_iter((0..31).map(|_| {
            world.step();
            time(|| work(&world))
        })))
    };
    let cost = after_a_tick(&mut |world| world.draw_records(&baked, &agents, 0.5, &mut out).unwrap());
    let copy = after_a_tick(&mut |_| std::hint::black_box(&mut out).copy_from_slice(&source));
    println!(
        "100,000 records after a tick: {cost:.2} ms, {:.1} times a memcpy of them after a tick, and {:.1} times one that stays in the cache",
        cost / copy,
        cost / memcpy(size_of_val(&out[..]))
    );
}

pub fn draw_list() {
    for agents in [10_000, 100_000] {
        let mut world = world(&builtin("clash", Some(agents)));
        (0..60).for_each(|_| world.step());
        let baked = BakedClips::new(world.content().machine("figure").unwrap(), 30.0).unwrap();
        let mut options = DrawListOptions::default();
        options.shadow_distance = 60.0;
        options.skeletons = 16;
        let mut list = DrawList::new(options).unwrap();
        // It looks straight down, with 90 degrees of view, from high enough to see everyone.
        let height = 2.0 * (agents as f32).sqrt();
        let looking_down = [1., 0., 0., 0., 0., 0., 0., -1., 0., -1., 0., 0., 0., 0., 0.1, height];
        let camera = Camera::new([0.0, height, 0.0], &looking_down).unwrap();
        let cost = median(Vec::from_iter((0..31).map(|_| {
            world.step();
            time(|| world.update_draw_list(&mut list, &camera, &[&baked], 0.5).unwrap())
        })));
        println!("a draw list of {agents} after a tick, {} of them in view: {cost:.2} ms", list.records().len());
    }
}
