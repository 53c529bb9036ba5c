//! Draw lists: one call takes the camera, culls, and gives records in batches by bake and level of detail.
//! An agent's size is the share of the view's height that its unit type's height takes.

use super::*;
use crate::{Camera, DrawList, DrawListOptions, StyleField};
use smallvec::SmallVec;

/// How a draw list chooses levels of detail.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_list_options {
    pub size: usize,
    /// The least size for each level, from the finest. An agent that is smaller than the last is not drawn.
    /// They are copied. By default they are 0.1, 0.04, 0.015 and 0.
    pub level_sizes: *const Number,
    pub level_count: usize,
    /// The share by which an agent's size must pass a limit for its level to change, so that none flickers.
    pub hysteresis: Number,
    /// Metres from the camera within which agents cast shadows. With 0, the default, there are no batches for shadows.
    pub shadow_distance: Metres,
    /// The longest shadow, in metres. An agent that is so near to the view casts one into it.
    pub shadow_length: Metres,
    /// The finest level that shadows are drawn with.
    pub shadow_level: u32,
    /// How many of the largest agents of level 0 are left to the host's own skeletons.
    pub skeletons: usize,
    /// How many of the dead are still drawn after the world has removed them. The oldest go first.
    pub corpses: usize,
    /// Whether it writes a throng_look beside each record.
    pub looks: bool,
    /// Whether it keeps each agent's record of the last frame.
    pub previous_records: bool,
    /// Takes only the agents that this team sees through the fog of war, unless it is THRONG_NONE.
    pub seen_by: TeamIndex,
}

/// What a game shows of an agent beside its pose: four RGBA32F texels. It never grows.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_look {
    /// From 0 to 1, and the same all its life. It is the `variation` of expressions.
    pub variety: Number,
    /// Seconds since it last lost health, or a million.
    pub since_hit: Seconds,
    /// Seconds since it died, or -1 while it lives.
    pub since_died: Seconds,
    /// Its radius in metres if it is selected, and otherwise 0.
    pub selection: Metres,
    /// 0xRRGGBB, as a whole number.
    pub tint: Number,
    /// A bit for each of the content's first 24 effects that it has, as a whole number.
    pub effects: Number,
    /// A bit for each of 24 parts that are not to be drawn, as a whole number.
    pub hidden_parts: Number,
    /// Metres to the top of its head.
    pub height: Metres,
    /// Frames of the bake's upper layer, and weights that sum to the layer's.
    pub layer_frames: [Number; 2],
    pub layer_weights: [Number; 2],
    /// The host's own.
    pub custom: [Number; 4],
}

/// An agent that the host draws by itself, such as a building. It never grows.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_prop {
    pub record: throng_record,
    pub look: throng_look,
}

/// Something that the host sets for an agent in one draw list. It is no part of the simulation.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_style {
    /// Multiplies the size at which it is drawn. With 0 it is left out.
    Scale,
    /// Three floats: red, green and blue, from 0 to 1.
    Tint,
    /// 0 or 1.
    Selected,
    /// Up to 24 bits as a whole number, or -1 for those of its unit type.
    HiddenParts,
    /// Four floats of the host's own.
    Custom,
}

/// All of a draw list's records, for a single upload: one for each skeleton, and then one batch after another. That of
/// a free skeleton is all zeros. The arrays last until the list is updated or destroyed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_list_info {
    pub records: *const throng_record,
    /// One for each record, or null if the options do not ask for them.
    pub looks: *const throng_look,
    /// The same agents' records in the last frame, for motion vectors, or null. One that was not drawn has its present one.
    pub previous_records: *const throng_record,
    pub count: usize,
}

/// Agents that are drawn with one mesh and one bake. Its arrays last until the list is updated or destroyed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_batch {
    /// Corpses come last, and the world no longer knows their ids.
    pub agents: *const throng_entity,
    /// Those of the next batch follow them in memory.
    pub records: *const throng_record,
    pub count: usize,
    /// Where they start in the arrays of throng_draw_list_info.
    pub first: usize,
    /// The index of their bake, among those that the list was updated with.
    pub bake: u32,
    /// 0 is the finest.
    pub level: u32,
    /// The corners of a box around them.
    pub low: throng_vec3,
    pub high: throng_vec3,
    /// Whether it is drawn into shadow maps and not into the view.
    pub shadow: bool,
}

impl Options for throng_draw_list_options {
    fn defaults() -> Self {
        let usual = DrawListOptions::default();
        Self {
            size: 0,
            level_sizes: DrawListOptions::LEVEL_SIZES.as_ptr(),
            level_count: DrawListOptions::LEVEL_SIZES.len(),
            hysteresis: usual.hysteresis,
            shadow_distance: usual.shadow_distance,
            shadow_length: usual.shadow_length,
            shadow_level: usual.shadow_level as u32,
            skeletons: usual.skeletons,
            corpses: usual.corpses,
            looks: usual.looks,
            previous_records: usual.previous_records,
            seen_by: THRONG_NONE,
        }
    }
}

fn start<T, C>(items: &[T]) -> *const C {
    if items.is_empty() { null() } else { items.as_ptr().cast() }
}

impl FromC<throng_draw_list_options> for DrawListOptions {
    unsafe fn from_c(given: throng_draw_list_options) -> Result<Self> {
        let level_sizes = given.level_sizes;
        Ok(DrawListOptions {
            level_sizes: slice!(level_sizes, given.level_count).into(),
            hysteresis: given.hysteresis,
            shadow_distance: given.shadow_distance,
            shadow_length: given.shadow_length,
            shadow_level: given.shadow_level as usize,
            skeletons: given.skeletons,
            corpses: given.corpses,
            looks: given.looks,
            previous_records: given.previous_records,
            seen_by: (given.seen_by != THRONG_NONE).then_some(given.seen_by as usize),
        })
    }
}

/// Creates an empty draw list.
pub fn draw_list_create(options: DrawListOptions) -> Result<DrawList> {
    DrawList::new(options)
}

/// Gives it other options from the next update on. It keeps its styles and its corpses.
pub fn draw_list_set_options(list: &mut DrawList, options: DrawListOptions) -> Result<()> {
    list.set_options(options)
}

/// Fills it with what a camera at `eye` sees. Agents whose machine has no bake among `bakes` are left out.
/// `view_projection` is sixteen floats, column by column, that take a point of the world to clip space. Its depth is
/// not read, so it may follow any convention.
pub unsafe fn draw_list_update(
    list: &mut DrawList,
    world: &World,
    eye: Point,
    view_projection: *const f32,
    bakes: &[throng_bake],
    alpha: Alpha,
) -> Result<()> {
    let camera = Camera::new(eye, &slice!(view_projection, 16).as_chunks().0[0])?;
    let held = bakes.iter().map(|bake| bake.read()).collect::<Result<SmallVec<[_; 16]>>>()?;
    let bakes: SmallVec<[_; 16]> = held.iter().map(|bake| &**bake).collect();
    world.update_draw_list(list, &camera, &bakes, alpha)
}

/// As throng_draw_list_update, but it saves a copy by writing straight into `records` and `looks`, which each have room for
/// `capacity`. The records and looks of the list's info, and the records of its batches, are then null. If there is too
/// little room the arrays are left alone, and the list has them all. They must not overlap.
#[expect(clippy::too_many_arguments)]
pub unsafe fn draw_list_update_into(
    list: &mut DrawList,
    world: &World,
    eye: Point,
    view_projection: *const f32,
    bakes: &[throng_bake],
    alpha: Alpha,
    records: *mut throng_record,
    looks: *mut throng_look,
    capacity: usize,
) -> Result<()> {
    let camera = Camera::new(eye, &slice!(view_projection, 16).as_chunks().0[0])?;
    let held = bakes.iter().map(|bake| bake.read()).collect::<Result<SmallVec<[_; 16]>>>()?;
    let bakes: SmallVec<[_; 16]> = held.iter().map(|bake| &**bake).collect();
    let records = bytemuck::cast_slice_mut(slice_mut!(records, capacity));
    let looks = bytemuck::cast_slice_mut(slice_mut!(looks, capacity));
    world.update_draw_list_into(list, &camera, &bakes, alpha, records, looks)
}

/// Lists its batches: the view's and then the shadows', each in order of bake and then of level. None is empty.
pub fn draw_list_batches(list: &DrawList) -> Result<impl List<throng_draw_batch>> {
    let found = list.batches().map(|batch| throng_draw_batch {
        agents: batch.agents.as_ptr().cast(),
        records: start(batch.records),
        count: batch.agents.len(),
        first: batch.first,
        bake: batch.bake as u32,
        level: batch.level as u32,
        low: batch.bounds[0].into(),
        high: batch.bounds[1].into(),
        shadow: batch.shadow,
    });
    Ok(counted(list.batches().count(), found))
}

/// Lists the agent that each of the host's skeletons shows, or 0. Those agents are in no batch, and each keeps its
/// skeleton for as long as it has one.
pub fn draw_list_skeletons(list: &DrawList) -> Result<impl List<EntityId>> {
    Ok(list.skeletons().iter().copied())
}

/// Its records and looks.
pub fn draw_list_get_info(list: &DrawList) -> Result<throng_draw_list_info> {
    Ok(throng_draw_list_info {
        records: start(list.records()),
        looks: start(list.looks()),
        previous_records: start(list.previous_records()),
        count: list.record_count(),
    })
}

/// Sets one field of some agents' styles, to one value for all or one for each. Agents that are gone are left out.
pub fn draw_list_set_style(
    list: &mut DrawList,
    world: &World,
    agents: &[EntityId],
    field: throng_style,
    floats: &[Number],
) -> Result<()> {
    use StyleField::*;
    let field = [Scale, Tint, Selected, HiddenParts, Custom][field as usize];
    list.set_style(world, agents, field, floats)
}

/// Sets whether a unit type is drawn, and the parts that its agents hide unless their own styles say otherwise.
/// There is a bit for each of 24.
pub fn draw_list_set_unit(list: &mut DrawList, unit: UnitIndex, is_drawn: bool, hidden_parts: u32) -> Result<()> {
    list.set_unit(unit as usize, is_drawn, hidden_parts)
}

/// Writes each agent's record, with no frames, and its look, whether or not it has a machine or is in view. So a
/// building can have the bars, rings and tints that a crowd has.
pub fn draw_list_props(
    list: &DrawList,
    world: &World,
    agents: &[EntityId],
    alpha: Alpha,
    props: &mut [throng_prop],
) -> Result<()> {
    let (count, room) = (agents.len(), props.len());
    ensure!(room >= count, Buffer, "{count} agents need as many props, but the buffer has {room}");
    crate::math::check_range("alpha", alpha, 0.0, 1.0)?;
    agents.iter().try_for_each(|&agent| world.agent(agent).map(drop))?;
    for (&agent, prop) in agents.iter().zip(props) {
        let (record, look) = list.prop(world, agent, alpha)?;
        *prop = throng_prop { record: bytemuck::cast(record), look: bytemuck::cast(look) };
    }
    Ok(())
}

/// Forgets its styles, its corpses and the last frame. Call it after loading a save, in which an id may be another
/// agent's.
pub fn draw_list_forget(list: &mut DrawList) -> Result<()> {
    list.forget();
    Ok(())
}

/// Forgets its corpses and the last frame, and keeps its styles. Call it after reloading content.
pub fn draw_list_forget_frames(list: &mut DrawList) -> Result<()> {
    list.forget_frames();
    Ok(())
}
