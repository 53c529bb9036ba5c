//! Drawing: transforms, exact poses and records for a vertex shader, at any moment between the last two ticks.
//! `alpha` says which: 0 is the start of the last tick, and 1 is now. Every agent that is asked for must exist.

use super::*;
use crate::anim::{Constraint, MatrixLayout, PosePlan};
use crate::machine::{BakedClips, Machine};
use crate::{Space, TransformLayout};

/// How an agent's transform is written.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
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
    pub texels: *const Number,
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
    pub position: throng_vec3,
    /// Metres for each unit of the character.
    pub scale: Number,
    /// The (x, z) direction that it faces. Normalise it in the shader.
    pub facing: [Number; 2],
    pub team: Number,
    /// Its share of its unit's full health.
    pub health: Number,
    /// Frames of the bake. The fraction blends toward the next frame.
    pub frames: [Number; 4],
    /// Each frame's weight. They sum to 1, and unused ones are 0.
    pub weights: [Number; 4],
}

/// A projectile in flight.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_projectile {
    pub attacker: throng_entity,
    pub target: throng_entity,
    /// The attacker's unit type.
    pub unit: UnitIndex,
    /// On the ground: where it left, and where it will land if its target stands still.
    pub from: throng_vec3,
    pub to: throng_vec3,
    /// From 0 to 1.
    pub progress: Number,
    /// In the air. One that homes is given a low arc.
    pub position: throng_vec3,
    pub velocity: throng_vec3,
    /// Among that unit type's `attacks`. Its `attack` comes after those.
    pub attack: u32,
    pub team: TeamIndex,
}

/// Writes each agent's transform, `stride` floats apart. What lies between them is left as it is.
pub fn world_transforms(
    world: &World,
    agents: &[EntityId],
    alpha: Alpha,
    layout: throng_transform_layout,
    stride: usize,
    floats: &mut [Number],
) -> Result<()> {
    use TransformLayout::*;
    let layout = [PositionYaw, PositionRotation, Matrix(MatrixLayout::Columns4x4), Matrix(MatrixLayout::Rows3x4)]
        [layout as usize];
    world.transforms(agents, alpha, layout, stride, floats)
}

/// Writes each agent's exact pose, one after another, in parallel. All must have the plan's skeleton.
pub fn world_poses(
    world: &World,
    agents: &[EntityId],
    alpha: Alpha,
    plan: &PosePlan,
    space: throng_space,
    constraints: &[Constraint],
    floats: &mut [Number],
) -> Result<()> {
    world.poses(agents, alpha, plan, [Space::Model, Space::World][space as usize], constraints, floats)
}

/// Bakes a machine's clips, with at least this many frames a second.
pub fn bake_create(machine: &Arc<Machine>, frames_per_second: Number) -> Result<BakedClips> {
    BakedClips::new(machine, frames_per_second)
}

/// Also bakes the first layer over the base that is not additive, if there is one. A throng_look has its frames.
pub fn bake_create_layered(machine: &Arc<Machine>, frames_per_second: Number) -> Result<BakedClips> {
    BakedClips::layered(machine, frames_per_second)
}

/// The frame that holds its layer's mask, or THRONG_NONE. Each binding's first texel there has its weight in the layer,
/// and then its anchor: the binding that its matrices in the layer's frames are relative to, or -1.
pub fn bake_mask_frame(bake: &BakedClips) -> Result<u32> {
    Ok(bake.mask_frame().map_or(THRONG_NONE, |frame| frame as u32))
}

/// The first unit type that has the same machine as this one, so that one bake serves both.
/// Output: first.
pub fn content_unit_sharing_machine(content: &Content, unit: UnitIndex) -> Result<UnitIndex> {
    Ok(content.unit_sharing_machine(unit as usize)? as u32)
}

/// The name of the character that a unit type is animated as. It is UTF-8 with no closing NUL.
/// Output: name.
pub fn content_unit_character(content: &Content, unit: UnitIndex) -> Result<String> {
    Ok(content.unit_character(unit as usize)?.into())
}

/// Lists the entries of a layer of an agent's machine, bottom first. There are at most 4.
pub fn world_layer_entries(world: &World, agent: EntityId, layer: u32) -> Result<impl List<throng_machine_entry>> {
    Ok(world.layer_entries(agent, layer as usize)?.into_iter().map(throng_machine_entry::from))
}

/// Its texture.
pub fn bake_get_info(bake: &BakedClips) -> Result<throng_bake_info> {
    Ok(throng_bake_info {
        texels: bake.texels().as_ptr(),
        width: bake.width() as u32,
        height: bake.height() as u32,
        bindings: bake.bindings() as u32,
        frames: bake.frame_count() as u32,
        frames_per_row: bake.frames_per_row() as u32,
    })
}

/// Writes each agent's record. All must be animated by the machine that was baked.
pub fn world_records(
    world: &World,
    agents: &[EntityId],
    alpha: Alpha,
    bake: &BakedClips,
    records: &mut [throng_record],
) -> Result<()> {
    world.draw_records(bake, agents, alpha, bytemuck::cast_slice_mut(records))
}

/// Lists the projectiles in flight.
pub fn world_projectiles(world: &World, alpha: Alpha) -> Result<impl List<throng_projectile>> {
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
    Ok(found)
}
