//! Queries: where agents are, and where they could go. The answers are the same on every peer.

use super::*;
use crate::{Area, Filter, RayHit};

/// Which agents a query takes. The default takes all that are active and not dying.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_filter {
    pub size: usize,
    /// A bit for each team.
    pub teams: Teams,
    /// Only this unit type, or THRONG_NONE.
    pub unit: UnitIndex,
    /// Whether to take these too. Drawing wants the dying, and weapons do not.
    pub dying: bool,
    pub inactive: bool,
    /// `1 << team`, to take only what that team sees through the fog of war. With no bit or all, fog hides nothing.
    pub seen_by_bit: TeamBit,
}

/// The space where `x * normal.x + y * normal.y + z * normal.z + offset >= 0`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_plane {
    pub normal: throng_vec3,
    pub offset: Metres,
}

/// Where a ray meets an agent, which counts as an upright cylinder. `agent` is 0 if it meets none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_ray_hit {
    pub agent: throng_entity,
    pub distance: Metres,
    pub point: throng_vec3,
}

impl Options for throng_filter {
    fn defaults() -> Self {
        Self { teams: u32::MAX, unit: THRONG_NONE, ..zeros() }
    }
}

impl FromC<throng_filter> for Filter {
    unsafe fn from_c(given: throng_filter) -> Result<Self> {
        let throng_filter { teams, unit, dying, inactive, seen_by_bit, .. } = given;
        // All teams together see everyone.
        let bit = if seen_by_bit as u32 == u32::MAX { 0 } else { seen_by_bit };
        ensure!(bit.count_ones() <= 1, Argument, "seen_by_bit must be the bit of one team or 0, not {bit}");
        let seen_by = (bit != 0).then_some(bit.trailing_zeros() as usize);
        Ok(Self { teams, unit: index_if_set(unit), dying, inactive, seen_by })
    }
}

pub(super) fn to_c(RayHit { agent, distance, point }: RayHit) -> throng_ray_hit {
    throng_ray_hit { agent: agent.to_bits(), distance, point: point.into() }
}

fn select(world: &World, area: Area, filter: Filter) -> Result<Vec<EntityId>> {
    let mut found = Vec::new();
    world.select(area, filter, &mut found)?;
    Ok(found)
}

/// Lists the agents that touch a circle on the ground plane.
pub fn world_select_circle(
    world: &World,
    centre: Point,
    radius: Metres,
    filter: Filter,
) -> Result<impl List<EntityId>> {
    select(world, Area::Circle { centre, radius }, filter)
}

/// Lists the agents that touch a circle, and stand on the floor at its centre. That floor may slope, and runs on past walls.
pub fn world_select_floor(world: &World, centre: Point, radius: Metres, filter: Filter) -> Result<impl List<EntityId>> {
    select(world, Area::Floor { centre, radius }, filter)
}

/// Lists the `most` agents that are nearest to a point, within `range` and the nearest first. Distances are to their
/// edges, on the ground plane.
pub fn world_select_nearest(
    world: &World,
    centre: Point,
    range: Metres,
    most: usize,
    filter: Filter,
) -> Result<impl List<EntityId>> {
    let mut found = Vec::new();
    world.select_nearest(centre, range, most, filter, &mut found)?;
    Ok(found)
}

/// Lists the agents that touch a box.
pub fn world_select_box(world: &World, low: Point, high: Point, filter: Filter) -> Result<impl List<EntityId>> {
    select(world, Area::Box { low, high }, filter)
}

/// Lists the agents that touch a cone with a round end: those within `range` of its apex, and within `angle` radians of
/// its direction.
pub fn world_select_cone(
    world: &World,
    apex: Point,
    direction: Point,
    angle: Radians,
    range: Metres,
    filter: Filter,
) -> Result<impl List<EntityId>> {
    let area = Area::Cone { apex, direction, angle, range };
    select(world, area, filter)
}

/// Lists the agents that a sphere touches on its way from one point to another. The two may be the same.
pub fn world_select_capsule(
    world: &World,
    from: Point,
    to: Point,
    radius: Metres,
    filter: Filter,
) -> Result<impl List<EntityId>> {
    let area = Area::Capsule { from, to, radius };
    select(world, area, filter)
}

/// Lists the agents that may be seen inside every plane, such as a view frustum's. With no planes, that is all.
pub fn world_select_planes(world: &World, planes: &[throng_plane], filter: Filter) -> Result<impl List<EntityId>> {
    let area = if planes.is_empty() { Area::Everywhere } else { Area::Planes(bytemuck::cast_slice(planes)) };
    select(world, area, filter)
}

/// The first agent between two points. With `walls`, one behind a wall is not hit.
pub fn world_raycast(
    world: &World,
    from: Point,
    to: Point,
    filter: Filter,
    walls: bool,
) -> Result<Option<throng_ray_hit>> {
    Ok(world.raycast(from, to, filter, walls)?.map(to_c))
}

/// The first agent that a sphere touches on its way from one point to another, leaving out any that it starts in. The
/// hit's point is where its centre then is. With `walls`, one behind a wall is not hit.
pub fn world_sweep_sphere(
    world: &World,
    from: Point,
    to: Point,
    radius: Metres,
    filter: Filter,
    walls: bool,
) -> Result<Option<throng_ray_hit>> {
    Ok(world.sweep_sphere(from, to, radius, filter, walls)?.map(to_c))
}

/// Lists the corners of the route that an agent of a unit type would walk alone. There are none if there is no path.
/// Output: corners.
pub fn world_route(world: &World, unit: UnitIndex, from: Point, to: Point) -> Result<impl List<Point>> {
    Ok(world.route(unit as usize, from, to)?.unwrap_or_default())
}

/// Writes the metres that each agent has yet to go by its route. One who is going nowhere, or is gone, has 0.
/// Output: metres.
pub fn world_read_routes_left(world: &World, agents: &[EntityId]) -> Result<impl Each<Metres>> {
    each(world, agents, 0.0, |agent| world.route_left(agent))
}

/// Lists those of some agents who can walk to `goal` now, and could not if a building of a unit type stood at `position`.
/// Nothing changes. A building on the goal itself cuts everyone off.
/// Output: cut_off.
pub fn world_cut_off_agents(
    world: &World,
    unit: UnitIndex,
    position: Point,
    yaw: Yaw,
    agents: &[EntityId],
    goal: Point,
) -> Result<impl List<EntityId>> {
    world.cut_off_agents(unit as usize, position, yaw, agents, goal)
}

/// Lists those of some places from which an agent of the unit type `walker` can walk to `goal` now, and could not if a
/// building of a unit type stood at `position`. Nothing changes.
/// Output: cut_off.
pub fn world_cut_off_places(
    world: &World,
    unit: UnitIndex,
    position: Point,
    yaw: Yaw,
    walker: UnitIndex,
    places: &[Point],
    goal: Point,
) -> Result<impl List<Point>> {
    world.cut_off_places(unit as usize, position, yaw, walker as usize, places, goal)
}

/// Whether a point is on open ground, with no obstacle or building on it. Its height picks the floor.
pub fn world_is_walkable(world: &World, point: Point) -> Result<bool> {
    crate::math::check_finite("the point", &point)?;
    Ok(world.is_walkable(point))
}

/// The point on the floor that is nearest to it in height. On an open plain, that is the point itself.
/// Output: floor.
pub fn world_floor_at(world: &World, point: Point) -> Result<Point> {
    world.floor_at(point)
}

/// The share of the way between two points at which a wall, a floor or the ground stops a line, or 1 if none does.
/// It may start outside the ground, and passes through buildings.
/// Output: share.
pub fn world_cast_ground(world: &World, from: Point, to: Point) -> Result<Number> {
    Ok(world.cast_ground(from, to)?.unwrap_or(1.0))
}

/// Where an agent ends up that tries to move straight to a point, if walls and other agents block it. It slides along them,
/// and nothing changes. Move a host-moved player by this for the crowd to hold it up. Only agents that the filter takes block.
/// Output: end.
pub fn world_slide(world: &World, agent: EntityId, to: Point, filter: Filter) -> Result<Point> {
    world.slide(agent, to, filter)
}

/// Whether the footprint of a unit type would lie on one floor that its movement can enter, clear of all walls, obstacles
/// and buildings. A unit type without a footprint counts as a circle. Agents do not count, as they are moved out of the way.
pub fn world_footprint_fits(world: &World, unit: UnitIndex, position: Point, yaw: Yaw) -> Result<bool> {
    world.footprint_fits(unit as usize, position, yaw)
}

/// Whether any link with a name is open now.
pub fn world_is_link_open(world: &World, name: &str) -> Result<bool> {
    world.is_link_open(name)
}
