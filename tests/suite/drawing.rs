//! Transforms, exact poses and baked records, at any moment between two ticks.

use crate::crowd::{builtin, largest, world};
use crate::support::*;
use glam::{Mat4, Vec2, Vec3, Vec4};
use throng::anim::{MatrixLayout, PoseFormat, PosePlan};
use throng::machine::BakedClips;
use throng::{Content, DrawRecord, EntityId, Space, TransformLayout, World};

const MODEL: PoseFormat = PoseFormat::Model(MatrixLayout::Columns4x4);
const SKINNING: PoseFormat = PoseFormat::Skinning(MatrixLayout::Columns4x4);

fn poses(world: &World, agents: &[EntityId], alpha: f32, plan: &PosePlan, space: Space) -> Vec<Mat4> {
    let mut floats = vec![0.0; agents.len() * plan.floats()];
    world.poses(agents, alpha, plan, space, &[], &mut floats).unwrap();
    floats.chunks(16).map(Mat4::from_cols_slice).collect()
}

/// What the vertex shader does.
fn shade(baked: &BakedClips, record: &DrawRecord, binding: usize, vertex: Vec3) -> Vec3 {
    let skin = |frame: usize| {
        let texel = frame / baked.frames_per_row() * baked.width()
            + (frame % baked.frames_per_row() * baked.bindings() + binding) * 3;
        Vec3::from([0, 1, 2].map(|row| Vec4::from_slice(&baked.texels()[4 * (texel + row)..]).dot(vertex.extend(1.0))))
    };
    let blended = record
        .frames
        .iter()
        .zip(record.weights)
        .map(|(&frame, weight)| skin(frame as usize).lerp(skin(frame as usize + 1), frame.fract()) * weight);
    let (local, facing) = (blended.sum::<Vec3>() * record.scale, Vec2::from(record.facing).normalize());
    Vec3::from(record.position)
        + Vec3::new(local.x * facing.y + local.z * facing.x, local.y, local.z * facing.y - local.x * facing.x)
}

fn shader_agrees(mut world: World) {
    let machine = world.content().machine("figure").unwrap().clone();
    let (baked, plan) = (BakedClips::new(&machine, 60.0).unwrap(), PosePlan::new(machine.skeleton(), SKINNING));
    let (mut still, mut fading) = (Vec::new(), Vec::new());
    for tick in 0..90 {
        world.step();
        let (agents, alpha) = (Vec::from_iter(world.agents()), (tick % 5) as f32 / 4.0);
        let mut records = vec![DrawRecord::default(); agents.len()];
        world.draw_records(&baked, &agents, alpha, &mut records).unwrap();
        for (record, exact) in
            records.iter().zip(poses(&world, &agents, alpha, &plan, Space::World).chunks(baked.bindings()))
        {
            let errors = machine.skeleton().bindings().iter().zip(exact).enumerate().map(|(at, (binding, exact))| {
                let vertex = Mat4::from_cols_array(&binding.inverse_bind).inverse().transform_point3(Vec3::splat(0.05));
                shade(&baked, record, at, vertex).distance(exact.transform_point3(vertex))
            });
            if largest(record.weights) > 0.999 { &mut still } else { &mut fading }.extend(errors);
        }
    }
    let mean = |errors: &[f32]| errors.iter().sum::<f32>() / errors.len() as f32;
    // A shader blends matrices where the exact pose blends rotations, so a fade cuts its corners.
    assert!(
        mean(&still) < 0.002 && mean(&fading) < 0.03 && largest(still.clone()) < 0.1,
        "{} {} {}",
        mean(&still),
        mean(&fading),
        largest(still)
    );
}

#[test]
fn the_shaders_arithmetic_agrees_with_the_exact_pose() {
    shader_agrees(world(&builtin("clash", Some(40))));
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn the_shaders_arithmetic_agrees_with_the_knights_exact_pose() {
    let mut options = throng::LoadOptions::default();
    (options.character_file, options.agents) = (Some(asset("characters/Knight.glb")), Some(40));
    shader_agrees(world(&Content::load_from(&throng::files::Disk, "builtin:clash.toml", &options).unwrap()));
}

#[test]
fn each_tick_starts_where_the_last_ended_and_moves_in_small_steps() {
    let mut world = world(&builtin("clash", Some(40)));
    let plan = PosePlan::new(world.content().machine("figure").unwrap().skeleton(), MODEL);
    world.step();
    let agents = Vec::from_iter(world.agents());
    let mut before = poses(&world, &agents, 1.0, &plan, Space::World);
    for _ in 0..90 {
        world.step();
        for frame in 0..=5 {
            let now = poses(&world, &agents, frame as f32 / 5.0, &plan, Space::World);
            let moved = largest(before.iter().zip(&now).map(|(a, b)| a.w_axis.distance(b.w_axis)));
            assert!(moved < if frame == 0 { 1e-3 } else { 0.2 }, "{moved} in frame {frame} of tick {}", world.tick());
            before = now;
        }
    }
}

#[test]
fn attachments_subsets_and_layouts_agree_with_the_whole_pose() {
    let mut world = world(&builtin("clash", Some(300)));
    run(&mut world, 50);
    let (skeleton, agents) =
        (world.content().machine("figure").unwrap().skeleton().clone(), Vec::from_iter(world.agents()));
    let (hand, joints) = (skeleton.find("hand.r").unwrap(), skeleton.joint_count());
    let whole = poses(&world, &agents, 0.3, &PosePlan::new(&skeleton, MODEL), Space::Model);
    let weapons = poses(&world, &agents, 0.3, &PosePlan::subset(&skeleton, MODEL, &[hand]).unwrap(), Space::World);
    let [matrices, rigid] =
        [TransformLayout::Matrix(MatrixLayout::Columns4x4), TransformLayout::PositionRotation].map(|layout| {
            let mut floats = vec![7.0; 17 * agents.len()];
            world.transforms(&agents, 0.3, layout, 17, &mut floats).unwrap();
            floats
        });
    for (at, (matrix, rigid)) in matrices.chunks(17).zip(rigid.chunks(17)).enumerate() {
        assert!(
            matrix[16] == 7.0
                && (Mat4::from_cols_slice(matrix) * whole[at * joints + hand]).abs_diff_eq(weapons[at], 1e-4)
        );
        assert!(
            Mat4::from_rotation_translation(glam::Quat::from_slice(&rigid[3..]), Vec3::from_slice(rigid))
                .abs_diff_eq(Mat4::from_cols_slice(matrix), 1e-3)
        );
    }
    let arm = skeleton.parents()[hand].unwrap();
    let distant =
        poses(&world, &agents[..1], 0.3, &PosePlan::subset(&skeleton, SKINNING, &[arm]).unwrap(), Space::Model);
    let of = |joint: usize| distant[skeleton.bindings().iter().position(|binding| binding.joint == joint).unwrap()];
    assert!(of(hand).abs_diff_eq(of(arm), 1e-4));
}
