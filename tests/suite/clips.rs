//! Packed clips and the pose kernels, held to plain arithmetic on the keys.

use crate::support::Dice;
use glam::{Mat4, Quat, Vec3};
use throng::VectorWidth;
use throng::anim::{
    Channel, Character, Interpolation, Joint, MatrixLayout, PoseFormat, PosePlan, Skeleton, Track, Transform,
};
use throng::machine::{Evaluator, Instance, Machine};

const JOINTS: usize = 37;
const KEYS: usize = 9;

fn vector(dice: &mut Dice, reach: f32) -> Vec3 {
    Vec3::new(dice.within(reach), dice.within(reach), dice.within(reach))
}

/// A branching skeleton whose parents come after their children.
fn skeleton(dice: &mut Dice) -> Skeleton {
    let joint = |index: usize| Joint {
        name: format!("j{index}"),
        parent: Some(index + 1 + dice.below(6)).filter(|&parent| parent < JOINTS),
        rest: Transform {
            translation: vector(dice, 0.3).into(),
            rotation: Quat::from_scaled_axis(vector(dice, 1.0)).into(),
            scale: [1.0; 3],
        },
    };
    Skeleton::new(&Vec::from_iter((0..JOINTS).map(joint)), &[]).unwrap()
}

/// A second of keys for about half of all channels. Their ranges suit each size of key, and some hold still.
fn tracks(dice: &mut Dice) -> Vec<Track> {
    let mut tracks = Vec::new();
    for joint in 0..JOINTS {
        for channel in [Channel::Translation, Channel::Rotation, Channel::Scale] {
            let (middle, reach) = (vector(dice, 0.2), dice.pick(&[0.0, 0.005, 0.3]));
            let mut values = Vec::new();
            for _ in 0..KEYS {
                let value = middle + vector(dice, reach);
                match channel {
                    Channel::Translation if joint == 0 => values.extend((100.0 * vector(dice, 1.0)).to_array()),
                    Channel::Translation => values.extend(value.to_array()),
                    Channel::Rotation => values.extend(Quat::from_scaled_axis(value).to_array()),
                    Channel::Scale => values.extend((1.0 + 0.3 * value).to_array()),
                }
            }
            let times = Vec::from_iter((0..KEYS).map(|key| key as f32 / (KEYS - 1) as f32));
            if dice.below(2) == 0 || joint == 0 {
                tracks.push(Track { joint, channel, interpolation: Interpolation::Linear, times, values });
            }
        }
    }
    tracks
}

/// The local transforms that glTF specifies.
fn plain_locals(skeleton: &Skeleton, tracks: &[Track], time: f32) -> Vec<Transform> {
    let mut locals = skeleton.rest().to_vec();
    let place = time * (KEYS - 1) as f32;
    let (key, t) = (place as usize, place.fract());
    for track in tracks {
        let vector = |key: usize| Vec3::from_slice(&track.values[3 * key..]);
        let rotation = |key: usize| Quat::from_slice(&track.values[4 * key..]);
        let local = &mut locals[track.joint];
        match track.channel {
            Channel::Translation => local.translation = vector(key).lerp(vector(key + 1), t).into(),
            Channel::Rotation => local.rotation = rotation(key).slerp(rotation(key + 1), t).into(),
            Channel::Scale => local.scale = vector(key).lerp(vector(key + 1), t).into(),
        }
    }
    locals
}

fn plain_model(skeleton: &Skeleton, locals: &[Transform], joint: usize) -> Mat4 {
    let Transform { translation, rotation, scale } = locals[joint];
    let own = Mat4::from_scale_rotation_translation(scale.into(), Quat::from_array(rotation), translation.into());
    skeleton.parents()[joint].map_or(own, |parent| plain_model(skeleton, locals, parent) * own)
}

#[test]
fn clips_in_any_order_give_the_poses_of_their_keys_at_every_vector_width() {
    let mut dice = Dice(5);
    let mut character = Character::new(skeleton(&mut dice));
    let clips = [tracks(&mut dice), tracks(&mut dice)];
    character.add_clip("a", &clips[0]).unwrap();
    character.add_clip("b", &clips[1]).unwrap();
    let states = "states = [{ name = 'a', clip = 'a' }, { name = 'b', clip = 'b' }]";
    let machine = Machine::new(&character, "a.toml", states.as_bytes()).unwrap();
    let plays = Vec::from_iter((0..40).map(|_| (dice.below(2), dice.below(1000) as f32 / 1000.0)));
    let mut instances = vec![Instance::new(&machine); plays.len()];
    for (instance, &(state, time)) in instances.iter_mut().zip(&plays) {
        instance.play(0, state, 0.0, time).unwrap();
    }
    let skeleton = character.skeleton();
    for width in [VectorWidth::Widest, VectorWidth::Bits256, VectorWidth::Bits128, VectorWidth::Portable] {
        let [locals, models] = [PoseFormat::Local, PoseFormat::Model(MatrixLayout::Columns4x4)].map(|format| {
            let plan = PosePlan::new(skeleton, format);
            let mut floats = vec![0.0; plays.len() * plan.floats()];
            Evaluator::new(width).pose(&instances, &plan, &[], &mut floats).unwrap();
            floats
        });
        let poses = bytemuck::cast_slice::<f32, Transform>(&locals).chunks(JOINTS).zip(models.chunks(16 * JOINTS));
        for (&(clip, time), (locals, models)) in plays.iter().zip(poses) {
            for (joint, wanted) in plain_locals(skeleton, &clips[clip], time).iter().enumerate() {
                let found = locals[joint];
                // The documented precision, and for a rotation what straight interpolation may add to it.
                assert!(Vec3::from(found.translation).abs_diff_eq(wanted.translation.into(), 1e-4));
                assert!(Vec3::from(found.scale).abs_diff_eq(wanted.scale.into(), 2e-4));
                assert!(Quat::from_array(found.rotation).abs_diff_eq(Quat::from_array(wanted.rotation), 2.5e-4));
                let model = Mat4::from_cols_slice(&models[16 * joint..]);
                assert!(model.abs_diff_eq(plain_model(skeleton, locals, joint), 2e-4), "{width:?}, joint {joint}");
            }
        }
    }
}
