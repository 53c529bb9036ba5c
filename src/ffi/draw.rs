//! Drawing: transforms, exact poses and records for a vertex shader, at any moment between the last two ticks.
//! `alpha` says which: 0 is the start of the last tick, and 1 is now. Every agent that is asked for must exist.

use super::character::throng_plan;
use super::content::throng_content;
use super::evaluator::{read_constraints, throng_constraint};
use super::library::throng_bytes;
use super::machine::{throng_machine, throng_machine_entry};
use super::prelude::*;
use super::value::THRONG_NONE;
use super::world::throng_world;
use crate::anim::MatrixLayout;
use crate::machine::BakedClips;
use crate::{Space, TransformLayout};

/// The clips of a machine's base layer, as a texture of skinning matrices. It never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_bake {
    id: u64,
}

handles!(throng_bake => BakedClips);

/// How an agent's transform is written.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_transform_layout {
    /// Four floats: x, y, z and the yaw.
    THRONG_TRANSFORM_POSITION_YAW,
    /// Seven floats: x, y, z and a quaternion.
    THRONG_TRANSFORM_POSITION_ROTATION,
    /// Sixteen floats, column by column, with the character's scale.
    THRONG_TRANSFORM_4X4,
    /// Twelve floats: the upper three rows of that, row by row.
    THRONG_TRANSFORM_3X4,
}

/// The space of a pose's matrices, and of its constraints' points.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_space {
    Model,
    /// With the agent's transform applied.
    World,
}

/// An RGBA32F texture. A frame is three texels for each binding: the upper rows of its skinning matrix. Frame f starts
/// at x = (f % frames_per_row) * 3 * bindings, y = f / frames_per_row. The texels last as long as the bake.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_bake_info {
    pub texels: *const f32,
    pub width: u32,
    pub height: u32,
    pub bindings: u32,
    pub frames: u32,
    pub frames_per_row: u32,
}

/// What a vertex shader needs of an agent: four RGBA32F texels. It never grows.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_record {
    position: throng_vec3,
    /// Metres for each unit of the character.
    scale: f32,
    /// The (x, z) direction that it faces. Normalise it in the shader.
    facing: [f32; 2],
    team: f32,
    /// Its share of its unit's full health.
    health: f32,
    /// Frames of the bake. The fraction blends toward the next frame.
    frames: [f32; 4],
    /// Each frame's weight. They sum to 1, and unused ones are 0.
    weights: [f32; 4],
}

/// A projectile in flight.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_projectile {
    pub attacker: throng_entity,
    pub target: throng_entity,
    /// The attacker's unit type.
    pub unit: u32,
    /// On the ground: where it left, and where it will land if its target stands still.
    pub from: throng_vec3,
    pub to: throng_vec3,
    /// From 0 to 1.
    pub progress: f32,
    /// In the air. One that homes is given a low arc.
    pub position: throng_vec3,
    pub velocity: throng_vec3,
    /// Among that unit type's `attacks`. Its `attack` comes after those.
    pub attack: u32,
    pub team: u32,
}

/// Writes each agent's transform, `stride` floats apart. What lies between them is left as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_transforms(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    alpha: f32,
    layout: MaybeUninit<throng_transform_layout>,
    stride: usize,
    floats: *mut f32,
    capacity: usize,
) -> throng_status {
    call(|| {
        use TransformLayout::*;
        let layout = pick(
            "the transform layout",
            layout,
            &[PositionYaw, PositionRotation, Matrix(MatrixLayout::Columns4x4), Matrix(MatrixLayout::Rows3x4)],
        )?;
        world.world()?.transforms(cast!(agents, count => EntityId), alpha, layout, stride, slice_mut!(floats, capacity))
    })
}

/// Writes each agent's exact pose, one after another, in parallel. All must have the plan's skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_poses(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    alpha: f32,
    plan: throng_plan,
    space: MaybeUninit<throng_space>,
    constraints: *const throng_constraint,
    constraint_count: usize,
    constraint_stride: usize,
    floats: *mut f32,
    capacity: usize,
) -> throng_status {
    call(|| {
        let (space, mut converted) = (pick("the space", space, &[Space::Model, Space::World])?, Vec::new());
        read_constraints(constraints, constraint_count, constraint_stride, &mut converted)?;
        world.world()?.poses(
            cast!(agents, count => EntityId),
            alpha,
            &*plan.read()?,
            space,
            &converted,
            slice_mut!(floats, capacity),
        )
    })
}

/// Bakes a machine's clips, with at least this many frames a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bake_create(
    machine: throng_machine,
    frames_per_second: f32,
    bake: *mut throng_bake,
) -> throng_status {
    call(|| out!(bake).create(BakedClips::new(&*machine.read()?, frames_per_second)?))
}

/// Also bakes the first layer over the base that is not additive, if there is one. A throng_look has its frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bake_create_layered(
    machine: throng_machine,
    frames_per_second: f32,
    bake: *mut throng_bake,
) -> throng_status {
    call(|| out!(bake).create(BakedClips::layered(&*machine.read()?, frames_per_second)?))
}

/// The frame that holds its layer's mask, or THRONG_NONE. Each binding's first texel there has its weight in the layer,
/// and then its anchor: the binding that its matrices in the layer's frames are relative to, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bake_mask_frame(bake: throng_bake, frame: *mut u32) -> throng_status {
    call(|| out!(frame).put(bake.read()?.mask_frame().map_or(THRONG_NONE, |frame| frame as u32)))
}

/// The first unit type that has the same machine as this one, so that one bake serves both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit_sharing_machine(
    content: throng_content,
    unit: u32,
    first: *mut u32,
) -> throng_status {
    call(|| out!(first).put(content.read()?.unit_sharing_machine(unit as usize)? as u32))
}

/// The name of the character that a unit type is animated as. It is UTF-8 with no closing NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit_character(
    content: throng_content,
    unit: u32,
    name: *mut throng_bytes,
) -> throng_status {
    call(|| out!(name).create(content.read()?.unit_character(unit as usize)?.into()))
}

/// Lists the entries of a layer of an agent's machine, bottom first. There are at most 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_layer_entries(
    world: throng_world,
    agent: throng_entity,
    layer: u32,
    entries: *mut throng_machine_entry,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let found = world.world()?.layer_entries(EntityId::from_bits(agent), layer as usize)?;
        let found = found.iter().map(|entry| throng_machine_entry {
            state: entry.state as u32,
            time: entry.time,
            weight: entry.weight,
        });
        items!(entries, capacity, stride).put(out!(count), found)
    })
}

/// Destroys a bake.
#[unsafe(no_mangle)]
pub extern "C" fn throng_bake_destroy(bake: throng_bake) -> throng_status {
    call(|| bake.destroy())
}

/// Its texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bake_get_info(
    bake: throng_bake,
    info: *mut throng_bake_info,
    size: usize,
) -> throng_status {
    call(|| {
        let bake = bake.read()?;
        out!(info, size).put(throng_bake_info {
            texels: bake.texels().as_ptr(),
            width: bake.width() as u32,
            height: bake.height() as u32,
            bindings: bake.bindings() as u32,
            frames: bake.frame_count() as u32,
            frames_per_row: bake.frames_per_row() as u32,
        })
    })
}

/// Writes each agent's record. All must be animated by the machine that was baked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_records(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    alpha: f32,
    bake: throng_bake,
    records: *mut throng_record,
    capacity: usize,
) -> throng_status {
    call(|| {
        world.world()?.draw_records(
            &*bake.read()?,
            cast!(agents, count => EntityId),
            alpha,
            bytemuck::cast_slice_mut(slice_mut!(records, capacity)),
        )
    })
}

/// Lists the projectiles in flight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_projectiles(
    world: throng_world,
    alpha: f32,
    projectiles: *mut throng_projectile,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let found = world.projectiles(alpha)?.map(|own| throng_projectile {
            attacker: own.attacker.to_bits(),
            target: own.target.to_bits(),
            unit: own.unit as u32,
            from: own.from.into(),
            to: own.to.into(),
            progress: own.progress,
            position: own.position.into(),
            velocity: own.velocity.into(),
            attack: own.attack as u32,
            team: own.team as u32,
        });
        items!(projectiles, capacity, stride).put(out!(count), found)
    })
}
