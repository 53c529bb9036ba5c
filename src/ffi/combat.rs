//! Combat: agents' stats and effects, zones on the ground, and the fog of war. The orders that change them are among the others.

use super::content::throng_content;
use super::prelude::*;
use super::world::throng_world;
use crate::error::item;

/// An effect that an agent has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_effect {
    /// It lasts as long as the world's content.
    pub name: *const c_char,
    /// Who gave it, or 0.
    pub source: throng_entity,
    /// Its index among the content's effects.
    pub effect: u32,
    pub stacks: u32,
    /// -1 if it lasts.
    pub seconds_left: f32,
}

/// A zone on the ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_zone {
    /// It lasts as long as the world's content.
    pub name: *const c_char,
    pub centre: throng_vec3,
    pub radius: f32,
    pub team: u32,
    /// -1 if it lasts.
    pub seconds_left: f32,
}

/// Where the cells of the fog of war lie. Without fog, all is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_fog_grid {
    /// The low corner.
    pub origin_x: f32,
    pub origin_z: f32,
    pub cell_size: f32,
    /// Cells along x, and along z.
    pub columns: u32,
    pub rows: u32,
}

/// Lists the names of the effects, by index. They last as long as the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_effects(
    content: throng_content,
    names: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let content = content.read()?;
        items!(names, capacity).put(out!(count), content.rulebook.effects.iter().map(|effect| effect.name.as_ptr()))
    })
}

/// Lists the names of the stats. The built-in ones come first. They last as long as the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_stats(
    content: throng_content,
    names: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let content = content.read()?;
        items!(names, capacity).put(out!(count), content.rulebook.stats.iter().map(|stat| stat.name.as_ptr()))
    })
}

/// Lists the names of a unit type's attacks, with its basic one last. They last as long as the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_attacks(
    content: throng_content,
    unit: u32,
    names: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let content = content.read()?;
        let attacks = &item("unit", &content.units, unit as usize)?.combatant.attacks;
        items!(names, capacity).put(out!(count), attacks.iter().map(|attack| attack.name.as_ptr()))
    })
}

/// Writes one stat of each agent, with all that modifies it. "damage" and "range" are those of its basic attack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_read_stat(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    stat: *const c_char,
    values: *mut f32,
) -> throng_status {
    call(|| world.world()?.stats(cast!(agents, count => EntityId), text!(stat), slice_mut!(values, count)))
}

/// Lists an agent's effects, the oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_effects(
    world: throng_world,
    agent: throng_entity,
    effects: *mut throng_effect,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let found = world.effects(EntityId::from_bits(agent))?.map(|own| throng_effect {
            name: world.content().rulebook.effects[own.effect].name.as_ptr(),
            source: own.source.to_bits(),
            effect: own.effect as u32,
            stacks: own.stacks,
            seconds_left: own.seconds_left.unwrap_or(-1.0),
        });
        items!(effects, capacity, stride).put(out!(count), found)
    })
}

/// Lists the zones on the ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_zones(
    world: throng_world,
    zones: *mut throng_zone,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let found = world.zones().map(|own| throng_zone {
            name: own.c_name.as_ptr(),
            centre: own.centre.into(),
            radius: own.radius,
            team: own.team as u32,
            seconds_left: own.seconds_left.unwrap_or(-1.0),
        });
        items!(zones, capacity, stride).put(out!(count), found)
    })
}

/// Says where the cells of the fog of war lie.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_fog_grid(
    world: throng_world,
    grid: *mut throng_fog_grid,
    size: usize,
) -> throng_status {
    call(|| {
        out!(grid, size).put(world.world()?.content().fog().map_or(std::mem::zeroed(), |own| throng_fog_grid {
            origin_x: own.origin[0],
            origin_z: own.origin[1],
            cell_size: own.cell_size,
            columns: own.size[0] as u32,
            rows: own.size[1] as u32,
        }))
    })
}

/// Writes what a team and its allies know as a texture, a byte for each cell, row by row: 255 for what they see, 128 for
/// what they have seen, and 0 for the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_fog(
    world: throng_world,
    team: u32,
    cells: *mut u8,
    capacity: usize,
) -> throng_status {
    call(|| world.world()?.fog(team as usize, slice_mut!(cells, capacity)))
}
