//! What users of other engines keep reporting about animation, and how a world drives its agents' machines.

use crate::crowd::{builtin, largest, position, world};
use crate::support::*;
use glam::{Mat4, Quat, Vec3};
use std::sync::Arc;
use throng::anim::{
    Channel, Character, Constraint, Ik, Interpolation, Joint, MatrixLayout, PoseFormat, PosePlan, Skeleton, Track,
    Transform,
};
use throng::machine::{Evaluator, Instance, Machine, Step};
use throng::{Command, Content, EventKind};

const MODEL: PoseFormat = PoseFormat::Model(MatrixLayout::Columns4x4);

fn places(floats: &[f32]) -> Vec<Vec3> {
    floats.chunks(16).map(|matrix| Vec3::from_slice(&matrix[12..])).collect()
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    largest(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

fn evaluate(instance: &mut Instance, seconds: f32, constraints: &[Constraint]) -> Vec<f32> {
    let plan = PosePlan::new(instance.machine().skeleton(), MODEL);
    let mut floats = vec![0.0; plan.floats()];
    Evaluator::default().evaluate(&mut [instance], Step::new(seconds), &plan, constraints, &mut floats).unwrap();
    floats
}

/// A leg of two 1 m bones. In "stride" its root walks 2 m round a quarter turn in a second. "stand" lifts it by 3 m.
fn leg() -> Character {
    let joint = |name: &str, parent, y| Joint {
        name: name.into(),
        parent,
        rest: Transform { translation: [0.0, y, 0.0], ..Transform::default() },
    };
    let joints = [
        joint("root", None, 0.0),
        joint("hip", Some(0), 2.0),
        joint("knee", Some(1), -1.0),
        joint("foot", Some(2), -1.0),
    ];
    let mut character = Character::new(Skeleton::new(&joints, &[]).unwrap());
    let track = |joint, channel, values: &[f32]| Track {
        joint,
        channel,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 1.0],
        values: values.into(),
    };
    let ahead = track(0, Channel::Translation, &[0.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
    character
        .add_clip("stride", &[ahead.clone(), track(0, Channel::Rotation, &[0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0])])
        .unwrap();
    character.add_clip("march", &[ahead]).unwrap();
    character.add_clip("stand", &[track(1, Channel::Translation, &[0.0, 5.0, 0.0, 0.0, 5.0, 0.0])]).unwrap();
    character
}

fn machine(character: &Character, definition: &str) -> Arc<Machine> {
    Machine::new(character, "m.toml", definition.as_bytes()).unwrap()
}

#[test]
fn an_interrupted_fade_never_jumps() {
    let machine = builtin("clash", Some(2)).machine("figure").unwrap().clone();
    let (mut hero, mut dice) = (Instance::new(&machine), Dice(5));
    let mut before = places(&evaluate(&mut hero, 0.0, &[]));
    // The sword hand moves at up to 22 m/s in its own clip.
    for frame in 0..4000 {
        if frame % 20 == 0 && dice.below(2) == 0 && hero.status(0).unwrap().entries < 4 {
            // Starting a fade, into the same state too, changes nothing by itself.
            hero.play(0, dice.below(7), 0.3, dice.within(1.0)).unwrap();
            assert!(farthest(&before, &places(&evaluate(&mut hero, 0.0, &[]))) < 1e-5);
        }
        let now = places(&evaluate(&mut hero, 1.0 / 240.0, &[]));
        assert!(
            farthest(&before, &now) < 25.0 / 240.0,
            "{} in {:?}",
            farthest(&before, &now),
            Vec::from_iter(hero.entries(0).unwrap())
        );
        before = now;
    }
}

#[test]
fn no_frame_shows_the_rest_pose_not_even_the_first_or_across_a_cut() {
    let machine = machine(
        &leg(),
        "states = [{ name = 'a', clip = 'stand' }, { name = 'b', clip = 'stand', mode = 'clamp' }]\ntransitions = [{ from = 'b', to = 'a', exit_time = 1, duration = 0 }]",
    );
    let (mut hero, mut dice) = (Instance::new(&machine), Dice(1));
    for frame in 0..500 {
        assert!((places(&evaluate(&mut hero, (frame % 5) as f32 * 0.3, &[]))[1].y - 5.0).abs() < 1e-5);
        hero.play(0, dice.below(2), dice.pick(&[0.0, 0.1, 9.0, 9.0]), 0.0).unwrap();
    }
}

#[test]
fn root_motion_is_the_same_at_30_and_at_240_steps_a_second() {
    let machine = machine(
        &leg(),
        "root_motion.joint = 'root'\nstates = [{ name = 'a', clip = 'stride' }, { name = 'b', clip = 'march' }]",
    );
    let travel = |rate: usize, fade: bool| {
        let (mut hero, mut evaluator, mut total) = ([Instance::new(&machine)], Evaluator::default(), Mat4::IDENTITY);
        if fade {
            hero[0].play(0, 1, 0.5, 0.0).unwrap();
        }
        for _ in 0..2 * rate {
            evaluator.advance(&mut hero, Step::new(1.0 / rate as f32).with_root_motion()).unwrap();
            let moved = evaluator.root_motion()[0];
            total *= Mat4::from_rotation_translation(Quat::from_array(moved.rotation), moved.translation.into());
        }
        total.w_axis.truncate()
    };
    for rate in [1, 30, 240] {
        assert!(travel(rate, false).distance(Vec3::new(2.0, 0.0, 2.0)) < 1e-3);
    }
    assert!(travel(30, true).distance(travel(240, true)) < 5e-3);
}

#[test]
fn root_motion_can_drive_an_agent() {
    let (mut options, mut files) = (throng::LoadOptions::default(), throng::files::MemoryFiles::default());
    options.characters.insert("leg".into(), leg());
    files.insert("a.toml", "characters.leg = {}\nmachines.m = { character = 'leg', root_motion.joint = 'root', states = [{ name = 'a', clip = 'march' }] }\nunits.u = { machine = 'm', root_motion = true }");
    let mut world = world(&Content::load_from(&files, "a.toml", &options).unwrap());
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    run(&mut world, 89);
    assert!((position(&world, agent).y - 6.0).abs() < 1e-3);
}

#[test]
fn ik_reaches_and_looks_as_far_as_its_tag_allows() {
    let machine = machine(
        &leg(),
        "states = [{ name = 'a', clip = 'stand' }]\nclips.stand.tags = [{ name = 'planted', from = 0, to = 0.5 }]",
    );
    let (mut hero, target) = (Instance::new(&machine), Vec3::new(0.5, 3.8, 0.0));
    let ik = Ik::TwoBone { upper: 1, middle: 2, end: 3, target: target.into(), pole: Some([0.0, 4.0, 9.0]) };
    let reach = [Constraint { pose: 0, ik, weight: 1.0, tag: Some(machine.find_label("planted").unwrap()) }];
    let bent = places(&evaluate(&mut hero, 0.25, &reach));
    assert!(bent[3].distance(target) < 1e-3 && bent[2].z > 0.5 && (bent[2].distance(bent[1]) - 1.0).abs() < 1e-4);
    assert!(places(&evaluate(&mut hero, 0.5, &reach))[3].distance(Vec3::Y * 3.0) < 1e-5);
    let look = Constraint {
        pose: 0,
        ik: Ik::LookAt { joint: 1, forward: [0.0, 0.0, 1.0], target: [7.0, 5.0, 0.0] },
        weight: 1.0,
        tag: None,
    };
    assert!(Vec3::from_slice(&evaluate(&mut hero, 0.0, &[look])[16 + 8..]).distance(Vec3::X) < 1e-4);
}

#[test]
fn an_agents_machine_shows_its_speed_its_blows_its_hurts_and_its_death() {
    let mut world = world_of("include = 'builtin:soldiers.toml'\nunits.dummy = { machine = 'figure', sight = 0 }");
    let (victim, attacker) = (spawn(&mut world, "dummy", 1, 0.0, 6.0), spawn(&mut world, "swordsman", 0, 0.0, 0.0));
    let (mut seen, mut blows) = (std::collections::BTreeSet::new(), [Vec::new(), Vec::new()]);
    until(&mut world, 400, |world| {
        seen.extend(
            [(0, attacker), (1, victim)]
                .map(|(who, agent)| format!("{who} {}", world.layer_status(agent, 0).unwrap().name)),
        );
        blows[0].extend(named(world, EventKind::Damage).first().map(|_| world.tick()));
        blows[1].extend(world.events().find(|event| event.name == "blow").map(|_| world.tick()));
        world.agent(victim).unwrap().dying
    });
    assert!(["0 move", "0 attack", "1 idle", "1 hit", "1 death"].iter().all(|&state| seen.contains(state)), "{seen:?}");
    assert!(
        blows[0].len() >= 3 && blows[0].iter().zip(&blows[1]).all(|(landed, shown)| landed.abs_diff(*shown) <= 1),
        "{blows:?}"
    );
}

#[test]
fn an_event_at_the_end_of_a_clip_fires_once_when_the_fade_out_of_it_ends_with_it() {
    for (rate, fade) in itertools::iproduct!([10u8, 24, 30, 50, 60, 144, 240], [0.1, 0.2, 0.25, 0.3, 0.5]) {
        // The clip lasts a second, and is played forward, backward and in a loop.
        for (playing, exit, end) in [
            ("mode = 'clamp'", 1.0 - fade, 1),
            ("mode = 'clamp', speed = -1, start = 1", fade, 0),
            ("speed = 1", 1.0 - fade, 1),
        ] {
            let definition = format!(
                "states = [{{ name = 'a', clip = 'march', {playing} }}, {{ name = 'b', clip = 'stand' }}]
                transitions = [{{ from = 'a', to = 'b', exit_time = {exit}, duration = {fade} }}]
                clips.march.events = [{{ name = 'end', at = {end} }}]"
            );
            let mut instance = [Instance::new(&Machine::new(&leg(), "m.toml", definition.as_bytes()).unwrap())];
            let (mut evaluator, mut fired) = (Evaluator::default(), 0);
            for _ in 0..3 * usize::from(rate) {
                evaluator.advance(&mut instance, Step::new(1.0 / f32::from(rate))).unwrap();
                fired += evaluator.events().len();
            }
            assert_eq!(fired, 1, "{playing}, with a fade of {fade} s at {rate} Hz");
        }
    }
}

#[test]
fn every_entry_that_a_step_drops_fires_its_events_with_no_weight() {
    let definition =
        "states = [{ name = 'a', clip = 'march' }, { name = 'b', clip = 'march' }, { name = 'c', clip = 'march' }]
        clips.march.events = [{ name = 'step', at = 0.25 }]";
    let mut instance = [Instance::new(&Machine::new(&leg(), "m.toml", definition.as_bytes()).unwrap())];
    instance[0].play(0, 1, 5.0, 0.0).unwrap();
    instance[0].play(0, 2, 0.1, 0.0).unwrap();
    let mut evaluator = Evaluator::default();
    evaluator.advance(&mut instance, Step::new(0.5)).unwrap();
    let fired = Vec::from_iter(evaluator.events().iter().map(|event| (event.state, event.weight)));
    assert_eq!(fired, [(0, 0.0), (1, 0.0), (2, 1.0)]);
}

#[test]
fn neighbours_are_not_in_step() {
    let mut world = world(&builtin("clash", Some(400)));
    order(&mut world, Command::SetHostile { team: 0, other: 1, hostile: false });
    run(&mut world, 10);
    let mut quarters = [0; 4];
    world
        .agents()
        .map(|agent| world.layer_status(agent, 0).unwrap())
        .filter(|status| status.name == "move")
        .for_each(|status| quarters[(status.time * 3.999) as usize] += 1);
    assert!(quarters.iter().all(|&count| count > 50), "{quarters:?}");
}
