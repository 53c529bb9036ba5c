//! Draw lists: one call takes the camera, culls, and gives records in batches by bake and level of detail.
//! An agent's size is the share of the view's height that its unit type's height takes.

use super::draw::{throng_bake, throng_record};
use super::prelude::*;
use super::value::THRONG_NONE;
use super::world::throng_world;
use crate::{Camera, DrawList, DrawListOptions, StyleField};
use smallvec::SmallVec;

/// What a renderer draws of a crowd. Keep one for each camera, because it remembers the last frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_list {
    id: u64,
}

handles!(throng_draw_list => DrawList);

/// How a draw list chooses levels of detail.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_list_options {
    pub size: usize,
    /// The least size for each level, from the finest. An agent that is smaller than the last is not drawn.
    /// They are copied. By default they are 0.1, 0.04, 0.015 and 0.
    pub level_sizes: *const f32,
    pub level_count: usize,
    /// The share by which an agent's size must pass a limit for its level to change, so that none flickers.
    pub hysteresis: f32,
    /// Metres from the camera within which agents cast shadows. With 0, the default, there are no batches for shadows.
    pub shadow_distance: f32,
    /// The longest shadow, in metres. An agent that is so near to the view casts one into it.
    pub shadow_length: f32,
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
    pub seen_by: u32,
}

/// What a game shows of an agent beside its pose: four RGBA32F texels. It never grows.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_look {
    /// From 0 to 1, and the same all its life. It is the `variation` of expressions.
    variety: f32,
    /// Seconds since it last lost health, or a million.
    since_hit: f32,
    /// Seconds since it died, or -1 while it lives.
    since_died: f32,
    /// Its radius in metres if it is selected, and otherwise 0.
    selection: f32,
    /// 0xRRGGBB, as a whole number.
    tint: f32,
    /// A bit for each of the content's first 24 effects that it has, as a whole number.
    effects: f32,
    /// A bit for each of 24 parts that are not to be drawn, as a whole number.
    hidden_parts: f32,
    /// Metres to the top of its head.
    height: f32,
    /// Frames of the bake's upper layer, and weights that sum to the layer's.
    layer_frames: [f32; 2],
    layer_weights: [f32; 2],
    /// The host's own.
    custom: [f32; 4],
}

/// Something that the host sets for an agent in one draw list. It is no part of the simulation.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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

unsafe fn read_options(options: *const throng_draw_list_options) -> Result<DrawListOptions> {
    let given = Options::from_c(options)?;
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

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_options_defaults(
    options: *mut throng_draw_list_options,
    size: usize,
) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Creates an empty draw list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_create(
    options: *const throng_draw_list_options,
    list: *mut throng_draw_list,
) -> throng_status {
    call(|| out!(list).create(DrawList::new(read_options(options)?)?))
}

/// Gives it other options from the next update on. It keeps its styles and its corpses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_set_options(
    list: throng_draw_list,
    options: *const throng_draw_list_options,
) -> throng_status {
    call(|| list.write()?.set_options(read_options(options)?))
}

/// Destroys a draw list.
#[unsafe(no_mangle)]
pub extern "C" fn throng_draw_list_destroy(list: throng_draw_list) -> throng_status {
    call(|| list.destroy())
}

/// Fills it with what a camera at `eye` sees. Agents whose machine has no bake among `bakes` are left out.
/// `view_projection` is sixteen floats, column by column, that take a point of the world to clip space. Its depth is
/// not read, so it may follow any convention.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_update(
    list: throng_draw_list,
    world: throng_world,
    eye: throng_vec3,
    view_projection: *const f32,
    bakes: *const throng_bake,
    count: usize,
    alpha: f32,
) -> throng_status {
    call(|| {
        let camera = Camera::new(eye.into(), &slice!(view_projection, 16).as_chunks().0[0])?;
        let held = slice!(bakes, count).iter().map(|bake| bake.read()).collect::<Result<SmallVec<[_; 16]>>>()?;
        let bakes: SmallVec<[_; 16]> = held.iter().map(|bake| &**bake).collect();
        world.world()?.update_draw_list(&mut *list.write()?, &camera, &bakes, alpha)
    })
}

/// As throng_draw_list_update, but it saves a copy by writing straight into `records` and `looks`, which each have room for
/// `capacity`. The records and looks of the list's info, and the records of its batches, are then null. If there is too
/// little room the arrays are left alone, and the list has them all. They must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_update_into(
    list: throng_draw_list,
    world: throng_world,
    eye: throng_vec3,
    view_projection: *const f32,
    bakes: *const throng_bake,
    count: usize,
    alpha: f32,
    records: *mut throng_record,
    looks: *mut throng_look,
    capacity: usize,
) -> throng_status {
    call(|| {
        let camera = Camera::new(eye.into(), &slice!(view_projection, 16).as_chunks().0[0])?;
        let held = slice!(bakes, count).iter().map(|bake| bake.read()).collect::<Result<SmallVec<[_; 16]>>>()?;
        let bakes: SmallVec<[_; 16]> = held.iter().map(|bake| &**bake).collect();
        let records = bytemuck::cast_slice_mut(slice_mut!(records, capacity));
        let looks = bytemuck::cast_slice_mut(slice_mut!(looks, capacity));
        world.world()?.update_draw_list_into(&mut *list.write()?, &camera, &bakes, alpha, records, looks)
    })
}

/// Lists its batches: the view's and then the shadows', each in order of bake and then of level. None is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_batches(
    list: throng_draw_list,
    batches: *mut throng_draw_batch,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let list = list.read()?;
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
        items!(batches, capacity, stride).put_counted(out!(count), list.batches().count(), found)
    })
}

/// Lists the agent that each of the host's skeletons shows, or 0. Those agents are in no batch, and each keeps its
/// skeleton for as long as it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_skeletons(
    list: throng_draw_list,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(agents, capacity).put(out!(count), list.read()?.skeletons().iter().map(|agent| agent.to_bits())))
}

/// Its records and looks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_get_info(
    list: throng_draw_list,
    info: *mut throng_draw_list_info,
    size: usize,
) -> throng_status {
    call(|| {
        let list = list.read()?;
        out!(info, size).put(throng_draw_list_info {
            records: start(list.records()),
            looks: start(list.looks()),
            previous_records: start(list.previous_records()),
            count: list.record_count(),
        })
    })
}

/// Sets one field of some agents' styles, to one value for all or one for each. Agents that are gone are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw_list_set_style(
    list: throng_draw_list,
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    field: MaybeUninit<throng_style>,
    floats: *const f32,
    float_count: usize,
) -> throng_status {
    call(|| {
        use StyleField::*;
        let field = pick("the style", field, &[Scale, Tint, Selected, HiddenParts, Custom])?;
        let agents = cast!(agents, count => EntityId);
        list.write()?.set_style(&*world.world()?, agents, field, slice!(floats, float_count))
    })
}

/// Sets whether a unit type is drawn, and the parts that its agents hide unless their own styles say otherwise.
/// There is a bit for each of 24.
#[unsafe(no_mangle)]
pub extern "C" fn throng_draw_list_set_unit(
    list: throng_draw_list,
    unit: u32,
    is_drawn: bool,
    hidden_parts: u32,
) -> throng_status {
    call(|| list.write()?.set_unit(unit as usize, is_drawn, hidden_parts))
}

/// Forgets its corpses and the last frame. Call it after loading a save or other content.
#[unsafe(no_mangle)]
pub extern "C" fn throng_draw_list_forget(list: throng_draw_list) -> throng_status {
    call(|| {
        list.write()?.forget();
        Ok(())
    })
}
