//! Draw lists: one call takes the camera, culls, and gives records in batches by bake and level of detail.
//! An agent's size is the share of the view's height that its unit type's height takes.

use super::draw::{throng_bake, throng_record};
use super::prelude::*;
use super::world::throng_world;
use crate::{Camera, DrawList, DrawListOptions};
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
}

/// Agents that are drawn with one mesh and one bake. Its arrays last until the list is updated or destroyed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_draw_batch {
    pub agents: *const throng_entity,
    /// Those of the next batch follow them in memory.
    pub records: *const throng_record,
    pub count: usize,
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
        }
    }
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
    call(|| {
        let given = Options::from_c(options)?;
        let level_sizes = given.level_sizes;
        let options = DrawListOptions {
            level_sizes: slice!(level_sizes, given.level_count).into(),
            hysteresis: given.hysteresis,
            shadow_distance: given.shadow_distance,
            shadow_length: given.shadow_length,
            shadow_level: given.shadow_level as usize,
            skeletons: given.skeletons,
        };
        out!(list).create(DrawList::new(options)?)
    })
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

/// Lists its batches: in order of bake, then the view's before the shadows', and then by level. None is empty.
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
            records: batch.records.as_ptr().cast(),
            count: batch.agents.len(),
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
