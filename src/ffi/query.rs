//! Queries: where agents are, and where they could go. The answers are the same on every peer.

use super::prelude::*;
use super::value::{THRONG_NONE, index_if_set};
use super::world::throng_world;
use crate::{Area, Filter, RayHit};

/// Which agents a query takes. The default takes all that are active and not dying.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_filter {
    pub size: usize,
    /// A bit for each team.
    pub teams: u32,
    /// Only this unit type, or THRONG_NONE.
    pub unit: u32,
    /// Whether to take these too. Drawing wants the dying, and weapons do not.
    pub dying: bool,
    pub inactive: bool,
    /// `1 << team`, to take only what that team sees through the fog of war. With no bit or all, fog hides nothing.
    pub seen_by_bit: usize,
}

/// The space where `x * normal.x + y * normal.y + z * normal.z + offset >= 0`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_plane {
    normal: throng_vec3,
    offset: f32,
}

/// Where a ray meets an agent, which counts as an upright cylinder. `agent` is 0 if it meets none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_ray_hit {
    pub agent: throng_entity,
    pub distance: f32,
    pub point: throng_vec3,
}

impl Options for throng_filter {
    fn defaults() -> Self {
        Self { size: 0, teams: u32::MAX, unit: THRONG_NONE, dying: false, inactive: false, seen_by_bit: 0 }
    }
}

unsafe fn from_c(filter: *const throng_filter) -> Result<Filter> {
    let throng_filter { teams, unit, dying, inactive, seen_by_bit, .. } = Options::from_c(filter)?;
    // All teams together see everyone.
    let bit = if seen_by_bit as u32 == u32::MAX { 0 } else { seen_by_bit };
    ensure!(bit.count_ones() <= 1, Argument, "seen_by_bit must be the bit of one team or 0, not {bit}");
    Ok(Filter {
        teams,
        unit: index_if_set(unit),
        dying,
        inactive,
        seen_by: (bit != 0).then_some(bit.trailing_zeros() as usize),
    })
}

fn to_c(hit: Option<RayHit>) -> throng_ray_hit {
    let RayHit { agent, distance, point } =
        hit.unwrap_or(RayHit { agent: EntityId::NONE, distance: 0.0, point: [0.0; 3] });
    throng_ray_hit { agent: agent.to_bits(), distance, point: point.into() }
}

fn select(
    world: throng_world,
    area: Area,
    filter: Filter,
    agents: Items<throng_entity>,
    count: Out<usize>,
) -> Result<()> {
    let mut found = Vec::new();
    world.world()?.select(area, filter, &mut found)?;
    agents.put(count, found.into_iter().map(EntityId::to_bits))
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_filter_defaults(options: *mut throng_filter, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Lists the agents that touch a circle on the ground plane.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_select_circle(
    world: throng_world,
    centre: throng_vec3,
    radius: f32,
    filter: *const throng_filter,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        select(
            world,
            Area::Circle { centre: centre.into(), radius },
            from_c(filter)?,
            items!(agents, capacity),
            out!(count),
        )
    })
}

/// Lists the agents that touch a box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_select_box(
    world: throng_world,
    low: throng_vec3,
    high: throng_vec3,
    filter: *const throng_filter,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        select(
            world,
            Area::Box { low: low.into(), high: high.into() },
            from_c(filter)?,
            items!(agents, capacity),
            out!(count),
        )
    })
}

/// Lists the agents that touch a cone with a round end: those within `range` of its apex, and within `angle` radians of
/// its direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_select_cone(
    world: throng_world,
    apex: throng_vec3,
    direction: throng_vec3,
    angle: f32,
    range: f32,
    filter: *const throng_filter,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let area = Area::Cone { apex: apex.into(), direction: direction.into(), angle, range };
        select(world, area, from_c(filter)?, items!(agents, capacity), out!(count))
    })
}

/// Lists the agents that a sphere touches on its way from one point to another. The two may be the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_select_capsule(
    world: throng_world,
    from: throng_vec3,
    to: throng_vec3,
    radius: f32,
    filter: *const throng_filter,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let area = Area::Capsule { from: from.into(), to: to.into(), radius };
        select(world, area, from_c(filter)?, items!(agents, capacity), out!(count))
    })
}

/// Lists the agents that may be seen inside every plane, such as a view frustum's. With no planes, that is all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_select_planes(
    world: throng_world,
    planes: *const throng_plane,
    plane_count: usize,
    filter: *const throng_filter,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let area =
            if plane_count == 0 { Area::Everywhere } else { Area::Planes(cast!(planes, plane_count => [f32; 4])) };
        select(world, area, from_c(filter)?, items!(agents, capacity), out!(count))
    })
}

/// The first agent between two points. With `walls`, one behind a wall is not hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_raycast(
    world: throng_world,
    from: throng_vec3,
    to: throng_vec3,
    filter: *const throng_filter,
    walls: bool,
    hit: *mut throng_ray_hit,
    size: usize,
) -> throng_status {
    call(|| {
        let found = world.world()?.raycast(from.into(), to.into(), from_c(filter)?, walls)?;
        out!(hit, size).put(to_c(found))
    })
}

/// The first agent that a sphere touches on its way from one point to another, leaving out any that it starts in. The
/// hit's point is where its centre then is. With `walls`, one behind a wall is not hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_sweep_sphere(
    world: throng_world,
    from: throng_vec3,
    to: throng_vec3,
    radius: f32,
    filter: *const throng_filter,
    walls: bool,
    hit: *mut throng_ray_hit,
    size: usize,
) -> throng_status {
    call(|| {
        out!(hit, size).put(to_c(world.world()?.sweep_sphere(
            from.into(),
            to.into(),
            radius,
            from_c(filter)?,
            walls,
        )?))
    })
}

/// Lists the corners of the route that an agent of a unit type would walk alone. There are none if there is no path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_route(
    world: throng_world,
    unit: u32,
    from: throng_vec3,
    to: throng_vec3,
    corners: *mut throng_vec3,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let found = world.world()?.route(unit as usize, from.into(), to.into())?.unwrap_or_default();
        items!(corners, capacity).put(out!(count), found.into_iter().map(throng_vec3::from))
    })
}

/// Whether a point is on open ground, with no obstacle or building on it. Its height picks the floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_is_walkable(
    world: throng_world,
    point: throng_vec3,
    walkable: *mut bool,
) -> throng_status {
    call(|| {
        crate::math::check_finite("the point", &<[f32; 3]>::from(point))?;
        out!(walkable).put(world.world()?.is_walkable(point.into()))
    })
}

/// The point on the floor that is nearest to it in height. On an open plain, that is the point itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_floor_at(
    world: throng_world,
    point: throng_vec3,
    floor: *mut throng_vec3,
) -> throng_status {
    call(|| out!(floor).put(world.world()?.floor_at(point.into())?.into()))
}

/// The share of the way between two points at which a wall, a floor or the ground stops a line, or 1 if none does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_cast_ground(
    world: throng_world,
    from: throng_vec3,
    to: throng_vec3,
    share: *mut f32,
) -> throng_status {
    call(|| out!(share).put(world.world()?.cast_ground(from.into(), to.into())?.unwrap_or(1.0)))
}

/// Where an agent ends up that tries to move straight to a point, if walls and other agents block it. It slides along them,
/// and nothing changes. Move a host-moved player by this for the crowd to hold it up. Only agents that the filter takes block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_slide(
    world: throng_world,
    agent: throng_entity,
    to: throng_vec3,
    filter: *const throng_filter,
    end: *mut throng_vec3,
) -> throng_status {
    call(|| out!(end).put(world.world()?.slide(EntityId::from_bits(agent), to.into(), from_c(filter)?)?.into()))
}

/// Whether the footprint of a unit type would lie on one floor that its movement can enter, clear of all walls, obstacles
/// and buildings. A unit type without a footprint counts as a circle. Agents do not count, as they are moved out of the way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_footprint_fits(
    world: throng_world,
    unit: u32,
    position: throng_vec3,
    yaw: f32,
    fits: *mut bool,
) -> throng_status {
    call(|| out!(fits).put(world.world()?.footprint_fits(unit as usize, position.into(), yaw)?))
}

/// Whether any link with a name is open now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_is_link_open(
    world: throng_world,
    name: *const c_char,
    open: *mut bool,
) -> throng_status {
    call(|| out!(open).put(world.world()?.is_link_open(text!(name))?))
}
