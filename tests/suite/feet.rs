//! Planted feet stay where they are on the ground, whoever the character is and however fast it goes.

use crate::crowd::world;
use crate::glb::Glb;
use crate::support::*;
use glam::Vec3;
use throng::anim::{
    Channel, Character, Interpolation, Joint, MatrixLayout, PoseFormat, PosePlan, Skeleton, Track, Transform,
};
use throng::files::MemoryFiles;
use throng::machine::{Evaluator, Instance, Machine, Step};
use throng::{Content, Space};

/// The share of an agent's speed at which a planted foot may slide.
const MOST_SLIDE: f32 = 0.15;
/// Metres a second: walks, a blend, and runs.
const SPEEDS: [f32; 5] = [0.6, 1.3, 1.9, 3.0, 6.0];
const WALK: usize = 1;
const RUN: usize = 2;

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values[values.len() / 2]
}

/// The median speed of a planted foot along the way of a unit of the built-in machine, as a share of the unit's own. A
/// foot counts as planted in the fifth of the time in which it is lowest.
fn slide(file: &[u8], feet: &[&str], speed: f32, scale: f32) -> f32 {
    const TICKS: usize = 300;
    let (mut options, mut files) = (throng::LoadOptions::default(), MemoryFiles::default());
    options.character_file = Some("a.glb".into());
    files.insert("a.glb", file);
    let unit = format!("units.u = {{ machine = 'figure', speed = {speed}, scale = {scale} }}");
    files.insert("a.toml", format!("include = 'builtin:figure.toml'\n{unit}"));
    let mut world = world(&Content::load_from(&files, "a.toml", &options).unwrap());
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    let skeleton = world.content().character("figure").unwrap().skeleton().clone();
    let joints = Vec::from_iter(feet.iter().map(|foot| skeleton.find(foot).unwrap()));
    let plan = PosePlan::subset(&skeleton, PoseFormat::Model(MatrixLayout::Columns4x4), &joints).unwrap();
    world.move_to(agent, &[[0.0, 0.0, 999.0]], Default::default()).unwrap();
    run(&mut world, 60);
    // For each foot, its height and its speed at each tick.
    let mut samples = vec![Vec::new(); feet.len()];
    for _ in 0..TICKS {
        world.step();
        let [from, to] = [0.4, 0.6].map(|alpha| {
            let mut floats = vec![0.0; plan.floats()];
            world.poses(&[agent], alpha, &plan, Space::World, &[], &mut floats).unwrap();
            Vec::from_iter(floats.chunks(16).map(|matrix| Vec3::from_slice(&matrix[12..])))
        });
        for (foot, samples) in samples.iter_mut().enumerate() {
            samples.push((from[foot].y, (to[foot].z - from[foot].z) / (0.2 / 30.0) / speed));
        }
    }
    let mut planted = Vec::new();
    for mut samples in samples {
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        planted.extend(samples[..TICKS / 5].iter().map(|sample| sample.1.abs()));
    }
    median(planted)
}

#[track_caller]
fn assert_planted(glb: &Glb, prefix: &str, scale: f32) {
    let feet = ["foot.l", "foot.r"].map(|foot| format!("{prefix}{foot}"));
    for speed in SPEEDS {
        let slide = slide(&glb.to_vec(), &[&feet[0], &feet[1]], speed, scale);
        assert!(slide < MOST_SLIDE, "{slide} at {speed} m/s");
    }
}

#[test]
fn the_figures_feet_do_not_slide_at_any_speed_or_scale() {
    assert_planted(&Glb::figure(), "", 1.0);
    assert_planted(&Glb::figure(), "", 2.5);
}

#[test]
fn a_mixamo_rig_walks_forward_on_planted_feet() {
    assert_planted(&Glb::mixamo(), "mixamorig:", 1.0);
}

#[test]
fn feet_that_move_unevenly_are_evened_out() {
    let mut glb = Glb::figure();
    glb.change_times(WALK, |share| share + 0.02 * libm::sinf(8.0 * std::f32::consts::PI * share));
    assert_planted(&glb, "", 1.0);
}

#[test]
fn a_walk_and_a_run_that_start_on_different_feet_are_brought_into_step() {
    let mut glb = Glb::figure();
    glb.shift_keys(RUN, 10);
    assert_planted(&glb, "", 1.0);
}

#[test]
fn a_walk_that_travels_is_played_on_the_spot() {
    let mut glb = Glb::figure();
    glb.change_hips(WALK, |share, hips| hips[2] += 1.3 * share);
    glb.change_hips(RUN, |share, hips| hips[2] += 2.1 * share);
    assert_planted(&glb, "", 1.0);
}

/// The speed that `pace` takes a clip to have, from how far it plays in a moment at 1 m/s.
fn measured_speed(character: &Character, clip: &str) -> f32 {
    let definition = format!("states = [{{ name = 'a', clip = '{clip}', pace = 1 }}]");
    let mut instance = [Instance::new(&Machine::new(character, "m.toml", definition.as_bytes()).unwrap())];
    Evaluator::default().advance(&mut instance, Step::new(0.01)).unwrap();
    0.01 / (instance[0].status(0).unwrap().time * character.clips()[character.find_clip(clip).unwrap()].duration())
}

#[test]
fn pace_measures_the_speeds_that_the_figures_clips_were_made_with() {
    let figure = Glb::figure().character();
    for (clip, speed) in [("walk", 1.3), ("run", 3.0)] {
        let found = measured_speed(&figure, clip);
        assert!((found / speed - 1.0).abs() < 0.02, "{clip}: {found}");
    }
}

#[test]
fn events_and_tags_stay_with_their_poses_when_a_clip_is_retimed() {
    let mut glb = Glb::figure();
    glb.shift_keys(RUN, 10);
    let character = glb.character();
    let definition = "clips.run.events = [{ name = 'step', at = 0.3 }]
        clips.run.tags = [{ name = 'after', from = 0.3, to = 0.9 }, { name = 'always', from = 0, to = 1 }]
        default = 'b'
        states = [{ name = 'a', clip = 'walk', pace = 1, plant = true }, { name = 'b', clip = 'run', pace = 1, plant = true }]";
    let mut instance = [Instance::new(&Machine::new(&character, "m.toml", definition.as_bytes()).unwrap())];
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Model(MatrixLayout::Columns4x4));
    let (mut evaluator, mut found) = (Evaluator::default(), vec![0.0; plan.floats()]);
    let mut tags = Vec::new();
    while evaluator.events().is_empty() {
        tags.push(instance[0].tags().len());
        evaluator.evaluate(&mut instance, Step::new(0.002), &plan, &[], &mut found).unwrap();
    }
    assert_eq!((tags.last(), instance[0].tags().len()), (Some(&1), 2));
    let mut wanted = found.clone();
    character.sample(RUN, 0.3 * character.clips()[RUN].duration(), &plan, &mut wanted).unwrap();
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.02));
    fails(Machine::new(&character, "m.toml", b"states = [{ name = 'a', clip = 'run', plant = true }]"), "has `pace`");
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn a_run_with_long_flights_is_measured_by_its_planted_foot() {
    let found = measured_speed(&Character::load(&asset("characters/Mannequiny.glb")).unwrap(), "run_root.001");
    assert!((found / 6.7 - 1.0).abs() < 0.05, "{found}");
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn the_feet_of_public_characters_do_not_slide() {
    let paws = ["b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022"];
    for (name, feet, scale) in [
        ("Knight", &["toes.l", "toes.r"][..], 1.0),
        ("Rogue", &["toes.l", "toes.r"], 1.0),
        ("Mannequiny", &["ball.l", "ball.r"], 1.0),
        ("RobotExpressive", &["Foot.L_end", "Foot.R_end"], 1.0),
        ("Alpaca", &["FF.L", "FF.R", "FFB.L", "FFB.R"], 0.3),
        ("Fox", &paws, 0.01),
        ("Fox-meshopt", &paws, 0.01),
    ] {
        let file = std::fs::read(asset(&format!("characters/{name}.glb"))).unwrap();
        for speed in SPEEDS {
            let slide = slide(&file, feet, speed, scale);
            assert!(slide < MOST_SLIDE, "{name}: {slide} at {speed} m/s");
        }
    }
}

#[test]
fn legs_of_one_joint_each_are_measured_at_their_soles() {
    let joint = |parent, translation| Joint {
        name: String::new(),
        parent,
        rest: Transform { translation, ..Transform::default() },
    };
    let joints = [joint(None, [0.0; 3]), joint(Some(0), [0.1, 0.5, 0.0]), joint(Some(0), [0.0, 1.0, 0.0])];
    let mut doll = Character::new(Skeleton::new(&joints, &[]).unwrap());
    // A leg of half a metre swings through 0.8 radians and back in a second.
    let values = [0.4, -0.4, 0.4].into_iter().flat_map(|angle| glam::Quat::from_rotation_x(angle).to_array()).collect();
    let (channel, interpolation) = (Channel::Rotation, Interpolation::Linear);
    doll.add_clip("walk", &[Track { joint: 1, channel, interpolation, times: vec![0.0, 0.5, 1.0], values }]).unwrap();
    let found = measured_speed(&doll, "walk");
    assert!((found / (0.5 * 1.6) - 1.0).abs() < 0.05, "{found}");
    assert_eq!(doll.facing(), None);
}
