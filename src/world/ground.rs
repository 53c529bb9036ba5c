//! What a host can ask of the ground as it now is, and of the ways across it.

use super::World;
use crate::error::item;
use crate::ground::{Building, Footprint, Ground, Media, Terrain, Traveller};
use crate::{EntityId, Result, float_env, math};
use glam::Vec3;
use std::sync::Arc;

/// The ground, and the ways across it.
impl World {
    /// The ground with all that commands have done to it. While it is kept, the next such command must copy it.
    pub fn ground(&self) -> Option<&Arc<Ground>> {
        self.simulation.setting.terrain.as_ref().map(|terrain| &terrain.ground)
    }

    /// The share of the way between two points at which a wall, a floor or the ground stops a line.
    pub fn cast_ground(&self, from: [f32; 3], to: [f32; 3]) -> Result<Option<f32>> {
        math::check_point("an end of the ray", [from, to].as_flattened())?;
        let (terrain, from, to) = (self.simulation.setting.terrain.as_ref(), Vec3::from(from), Vec3::from(to));
        let cast = |terrain: &Terrain| terrain.cast(terrain.ray_of_host(Media::PICKING, from, to), from, to);
        Ok(float_env::standard(|| cast(terrain?)).map(|hit| hit.share))
    }

    /// The metres that an agent has yet to go by its route. One who is going nowhere has 0.
    pub fn route_left(&self, agent: EntityId) -> Result<f32> {
        let agents = &self.simulation.state.crowd.agents;
        let slot = agents.find(agent)?;
        Ok(float_env::standard(|| agents.courses[slot].left(agents.bodies[slot].position)))
    }

    /// Those of some agents who can walk to `goal` now, and could not if a building of a unit type stood at `position`.
    /// Agents that are gone are left out.
    pub fn cut_off_agents(
        &self,
        unit: usize,
        position: [f32; 3],
        yaw: f32,
        agents: &[EntityId],
        goal: [f32; 3],
    ) -> Result<Vec<EntityId>> {
        math::check_point("the goal", &goal)?;
        let Some((terrain, building)) = self.suppose(unit, position, yaw)? else { return Ok(Vec::new()) };
        let (cx, columns) = (self.simulation.context(), &self.simulation.state.crowd.agents);
        let walkers = agents.iter().filter_map(|&agent| Some((agent, columns.figure(columns.slot(agent)?))));
        let walkers = walkers.filter(|(_, figure)| cx.unit(figure.vitals).walks());
        let walkers = walkers.map(|(agent, figure)| (agent, cx.traveller(figure.vitals), figure.body.feet()));
        Ok(float_env::standard(|| terrain.cut_off(&building, walkers, goal.into())))
    }

    /// The same for places from which agents of the unit type `walker` would set out, such as those where they spawn.
    pub fn cut_off_places(
        &self,
        unit: usize,
        position: [f32; 3],
        yaw: f32,
        walker: usize,
        places: &[[f32; 3]],
        goal: [f32; 3],
    ) -> Result<Vec<[f32; 3]>> {
        math::check_point("a place", places.as_flattened())?;
        math::check_point("the goal", &goal)?;
        item("unit", &self.content().units, walker)?;
        let walker = &self.simulation.setting.units.units[walker];
        let supposed = self.suppose(unit, position, yaw)?.filter(|_| walker.walks());
        let Some((terrain, building)) = supposed else { return Ok(Vec::new()) };
        let traveller = Traveller { mobility: walker.mobility, team: Traveller::ANY_TEAM };
        let walkers = places.iter().map(|&place| (place, traveller, place.into()));
        Ok(float_env::standard(|| terrain.cut_off(&building, walkers, goal.into())))
    }

    /// The building that a unit type would be at a position, if there is any ground. One without a footprint is a circle.
    fn suppose(&self, unit: usize, position: [f32; 3], yaw: f32) -> Result<Option<(&Terrain, Building)>> {
        let unit = item("unit", &self.content().units, unit)?;
        math::check_point("the position", &position)?;
        math::check_finite("the yaw", &[yaw])?;
        let Some(terrain) = &self.simulation.setting.terrain else { return Ok(None) };
        let footprint = unit.footprint.unwrap_or(Footprint::Circle(unit.radius));
        let building = float_env::standard(|| {
            footprint.building(terrain.grid(), EntityId::NONE, terrain.on_floor(position.into()), math::heading(yaw))
        });
        Ok(Some((terrain, building)))
    }

    /// The corners of the route that an agent of a unit type would walk if it were alone, or `None` if there is no path.
    pub fn route(&self, unit: usize, from: [f32; 3], to: [f32; 3]) -> Result<Option<Vec<[f32; 3]>>> {
        item("unit", &self.content().units, unit)?;
        let unit = &self.simulation.setting.units.units[unit];
        math::check_point("an end of the route", [from, to].as_flattened())?;
        let cx = self.simulation.context();
        Ok(float_env::standard(|| {
            let Some(terrain) = cx.terrain.filter(|_| !unit.flies()) else {
                return Some([from, to].map(|point| cx.settle(unit, point.into()).into()).into());
            };
            let traveller = Traveller { mobility: unit.mobility, team: Traveller::ANY_TEAM };
            let points = self.simulation.planner.lock().route(terrain, traveller, from.into(), to.into())?;
            Some(points.into_iter().map(Into::into).collect())
        }))
    }

    /// Whether a point is on open ground, with no obstacle or building on it. Its height picks the floor.
    pub fn is_walkable(&self, point: [f32; 3]) -> bool {
        let terrain = self.simulation.setting.terrain.as_ref();
        float_env::standard(|| terrain.is_none_or(|terrain| terrain.is_walkable(point.into())))
    }

    /// The point on the floor that is nearest to it in height. On an open plain, that is the point itself.
    pub fn floor_at(&self, point: [f32; 3]) -> Result<[f32; 3]> {
        math::check_point("the point", &point)?;
        Ok(float_env::standard(|| self.simulation.context().on_floor(point.into()).into()))
    }

    /// Whether the footprint of a unit type would lie on one floor that its `movement` can enter, clear of all walls,
    /// obstacles and buildings. A unit type without one counts as a circle. Agents do not count, as they are moved away.
    pub fn footprint_fits(&self, unit: usize, position: [f32; 3], yaw: f32) -> Result<bool> {
        let Some((terrain, building)) = self.suppose(unit, position, yaw)? else { return Ok(true) };
        Ok(float_env::standard(|| terrain.has_room_for(self.content().units[unit].mobility, &building)))
    }

    /// Whether any link with a name is open now.
    pub fn is_link_open(&self, name: &str) -> Result<bool> {
        let terrain = self.simulation.setting.terrain.as_ref();
        Ok(self
            .simulation
            .setting
            .links_named(name)?
            .into_iter()
            .any(|link| terrain.is_some_and(|terrain| terrain.is_link_open(link))))
    }
}
