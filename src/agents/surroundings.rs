//! What the systems ask of the ground about agents: who reaches and can get to what.

use super::{Body, Context, Unit, VitalFlags, Vitals};
use crate::ground::{Footprint, Terrain, Traveller};
use crate::routes::Route;
use crate::task::Unreachable;
use crate::{EntityId, math};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// An agent's place in the world.
#[derive(Clone, Copy)]
pub(crate) struct Figure<'a> {
    pub vitals: &'a Vitals,
    pub body: &'a Body,
}

impl Figure<'_> {
    /// That with which it really moves. Of one whom the host moves, only the speed is known.
    #[inline(always)]
    pub fn velocity(&self) -> Vec2 {
        if self.vitals.has(VitalFlags::HOST_MOVED) { self.body.facing * self.body.speed } else { self.body.moved }
    }
}

/// A point to go to. Its height picks the floor.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub point: Vec3,
    pub unreachable: Unreachable,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn feet(&self, agent: Figure) -> Vec3 {
        agent.body.point()
    }

    #[inline]
    pub fn flies(&self, unit: &Unit) -> bool {
        unit.flies()
    }

    #[inline(always)]
    pub fn traveller(&self, vitals: &Vitals) -> Traveller {
        Traveller { mobility: self.unit(vitals).mobility, team: vitals.team }
    }

    /// The terrain, for an agent that walks on it.
    #[inline(always)]
    pub fn terrain_under(&self, unit: &Unit) -> Option<&'a Terrain> {
        self.terrain.filter(|_| unit.walks())
    }

    /// Where an agent ends up that tries to move by `step`.
    #[inline(always)]
    pub fn walk(&self, vitals: &Vitals, from: Vec3, step: Vec2) -> Vec3 {
        let unit = self.unit(vitals);
        let place = match self.terrain {
            None => math::confine(from.xz() + step),
            Some(_) if unit.footprint.is_some() || vitals.has(VitalFlags::CARRIED) => return from,
            Some(terrain) if unit.flies() => crate::motion::flight::fly(terrain, unit, from, step),
            Some(terrain) if !self.quick_paths => {
                return terrain.footing(unit.mobility).walk(from, step, unit.mobility.radius);
            }
            Some(terrain) => {
                let on_plain = terrain.walk_on_plain(unit.mobility, from.xz(), step);
                return on_plain.unwrap_or_else(|| terrain.walk(unit.mobility, from, step));
            }
        };
        Vec3::new(place.x, from.y, place.y)
    }

    /// Where an agent of a unit type comes to be when it is put at a point.
    pub fn settle(&self, unit: &Unit, point: Vec3) -> Vec3 {
        match self.terrain {
            None => point,
            Some(terrain) if unit.flies() => {
                let place = terrain.confine(point.xz());
                Vec3::new(place.x, terrain.skyline(place) + unit.altitude, place.y)
            }
            Some(terrain) if unit.footprint.is_some() => terrain.on_floor(point),
            Some(terrain) => {
                let on_plain = terrain.spawn_place_on_plain(unit.mobility, point).filter(|_| self.quick_paths);
                on_plain.unwrap_or_else(|| terrain.spawn_place(unit.mobility, point))
            }
        }
    }

    /// The same, but only if it can stand right there.
    pub fn standing_place(&self, unit: &Unit, point: Vec3) -> Option<Vec3> {
        let is_open = |terrain: &Terrain| terrain.footing(unit.mobility).holds(terrain.on_floor(point));
        let place = self.terrain_under(unit).is_none_or(is_open).then(|| self.settle(unit, point));
        place.filter(|place| place.xz() == math::confine(place.xz()) && place.xz().distance(point.xz()) <= unit.radius)
    }

    /// The point on the floor that is nearest to it in height.
    pub fn on_floor(&self, point: Vec3) -> Vec3 {
        self.terrain.map_or(point, |terrain| terrain.on_floor(point))
    }

    /// The height of the surface that something at this point would fall onto, if there is any ground.
    pub fn floor_under(&self, point: Vec3) -> Option<f32> {
        self.terrain.map(|terrain| terrain.floor_under(point))
    }

    /// Whether the edges of two agents are at most `range` apart.
    #[inline(always)]
    pub fn is_within(&self, agent: Figure, other: Figure, range: f32) -> bool {
        let (unit, theirs) = (self.unit(agent.vitals), self.unit(other.vitals));
        if unit.footprint.is_some() || theirs.footprint.is_some() {
            return self.is_within_of_building(agent, other, range);
        }
        let apart = agent.body.position.distance_squared(other.body.position);
        let gap = unit.height_gap(self.feet(agent).y, theirs, self.feet(other).y);
        unit.reach(theirs, range, gap).is_some_and(|reach| apart <= reach * reach)
    }

    /// The cells that a building blocks may reach beyond it, and what they take counts as part of it.
    #[inline(never)]
    fn is_within_of_building(&self, agent: Figure, other: Figure, range: f32) -> bool {
        let (building, visitor) =
            if self.unit(other.vitals).footprint.is_some() { (other, agent) } else { (agent, other) };
        let slack = self.terrain.map_or(0.0, Terrain::slack);
        let extent =
            |own: Figure| self.unit(own.vitals).footprint.map_or(self.unit(own.vitals).radius, Footprint::radius);
        let farthest = extent(agent) + extent(other) + slack + range;
        if agent.body.position.distance_squared(other.body.position) > farthest * farthest {
            return false;
        }
        let edge = self.nearest_point(building, self.feet(visitor)).xz();
        let near = self.nearest_point(visitor, Vec3::new(edge.x, 0.0, edge.y)).xz();
        let up = self.unit(agent.vitals).height_gap(self.feet(agent).y, self.unit(other.vitals), self.feet(other).y);
        Vec2::new(math::max(edge.distance(near) - slack, 0.0), up).length() <= range
    }

    /// The point of an agent's body that is nearest to a point. One inside it is its own nearest.
    #[inline]
    pub fn nearest_point(&self, agent: Figure, to: Vec3) -> Vec3 {
        let (unit, feet) = (self.unit(agent.vitals), self.feet(agent));
        let offset = to.xz() - feet.xz();
        let within = match unit.footprint {
            Some(footprint) => footprint.nearest(offset, agent.body.facing),
            None => math::limit(offset, unit.radius),
        };
        let level = if within.distance_squared(offset) < 1e-8 { to.xz() } else { feet.xz() + within };
        Vec3::new(level.x, to.y.clamp(feet.y, feet.y + unit.height), level.y)
    }

    /// Where an agent of this type would end, if it could walk straight from a point to a place.
    pub fn straight_walk(&self, unit: &Unit, from: Vec3, to: Vec2) -> Option<Vec3> {
        match self.terrain.filter(|_| !unit.flies()) {
            Some(terrain) => terrain.walk_straight(unit.mobility, from, to),
            None => Some(Vec3::new(to.x, from.y, to.y)),
        }
    }

    /// Whether an agent could stand at a point, and get there.
    pub fn can_go_to(&self, agent: Figure, point: Vec3) -> bool {
        let unit = self.unit(agent.vitals);
        match self.terrain {
            None => true,
            Some(terrain) if unit.flies() => terrain.confine(point.xz()) == point.xz(),
            Some(terrain) => {
                terrain.footing(unit.mobility).holds(point)
                    && terrain.has_path(self.traveller(agent.vitals), agent.body.feet(), point)
            }
        }
    }

    /// Whether an agent is within `radius` of where it would rest if sent somewhere, with no wall between.
    #[inline(always)]
    pub fn has_arrived(&self, agent: Figure, route: &[Route], goal: Destination, radius: f32) -> bool {
        let (unit, feet) = (self.unit(agent.vitals), agent.body.feet());
        let within = |point: Vec2| feet.xz().distance_squared(point) <= radius * radius;
        let Some(terrain) = self.terrain else { return within(goal.point.xz()) };
        if !unit.walks() {
            return within(terrain.confine(goal.point.xz()));
        }
        let point = route.first().and_then(|route| route.nearest_to(goal.point, feet)).unwrap_or(goal.point);
        !terrain.is_far_from(unit.mobility, feet.xz(), point.xz(), radius)
            && !agent.vitals.has(VitalFlags::CARRIED)
            && terrain.is_at(unit.mobility, feet, point, radius)
    }

    /// Metres from a point beyond which `has_arrived` is false, unless the agent's route falls short.
    pub fn arrival_reach(&self, unit: &Unit, point: Vec2, radius: f32) -> f32 {
        match self.terrain {
            None => radius,
            Some(terrain) if unit.walks() => terrain.arrival_reach(unit.mobility, point, radius),
            Some(terrain) => radius + terrain.confine(point).distance(point),
        }
    }

    /// The same, but as small as a closer look at the ground makes it.
    pub fn least_arrival_reach(&self, unit: &Unit, point: Vec3, radius: f32) -> f32 {
        match self.terrain_under(unit) {
            Some(terrain) => terrain.least_arrival_reach(unit.mobility, point, radius),
            None => self.arrival_reach(unit, point.xz(), radius),
        }
    }

    /// Steering has already looked at the agent's last goal, so only a route that has failed needs another look.
    #[inline]
    pub fn has_no_path(&self, agent: Figure, route: &[Route], goal: Destination) -> bool {
        let has_path =
            |terrain: &Terrain| terrain.has_path(self.traveller(agent.vitals), agent.body.feet(), goal.point);
        goal.unreachable == Unreachable::Fail
            && route.iter().any(Route::is_unreachable)
            && self.terrain.is_some_and(|terrain| !has_path(terrain))
    }

    /// The hostile building that an agent must now attack to break through to its goal, or nobody.
    #[inline]
    pub fn obstruction(&self, route: &[Route]) -> EntityId {
        let building = || self.terrain?.building(route.first()?.obstruction()?);
        building().map_or(EntityId::NONE, |building| building.agent)
    }
}
