//! What the systems ask of the ground about agents: who sees, reaches and can get to what.

use super::{Body, Context, Unit, VitalFlags, Vitals};
use crate::ground::{Terrain, Traveller, Viewpoint};
use crate::routes::Route;
use crate::task::Unreachable;
use crate::{EntityId, math};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The share of its height at which an agent sees and is seen.
const EYES: f32 = 0.75;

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

/// An agent that looks at many others.
pub(crate) struct Viewer<'a> {
    units: &'a [Unit],
    /// `None` if nothing can hide anyone from it.
    view: Option<Viewpoint<'a>>,
    sees_all_flyers: bool,
}

impl Viewer<'_> {
    #[inline]
    pub fn sees(&mut self, other: Figure) -> bool {
        let Some(view) = &mut self.view else { return true };
        let unit = &self.units[other.vitals.unit_index()];
        (self.sees_all_flyers && unit.flies()) || view.sees(eyes(unit, other.body))
    }
}

#[inline(always)]
fn eyes(unit: &Unit, body: &Body) -> Vec3 {
    body.feet() + Vec3::Y * (body.lift + EYES * unit.height)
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
            Some(_) if unit.footprint.is_some() || vitals.has(VitalFlags::ON_LINK) => return from,
            Some(terrain) if unit.flies() => terrain.confine(from.xz() + step),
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
                Vec3::new(place.x, terrain.skyline(place).0 + unit.altitude, place.y)
            }
            Some(terrain) if unit.footprint.is_some() => terrain.on_floor(point),
            Some(terrain) => {
                let on_plain = terrain.spawn_place_on_plain(unit.mobility, point).filter(|_| self.quick_paths);
                on_plain.unwrap_or_else(|| terrain.spawn_place(unit.mobility, point))
            }
        }
    }

    /// The point on the floor that is nearest to it in height.
    pub fn on_floor(&self, point: Vec3) -> Vec3 {
        self.terrain.map_or(point, |terrain| terrain.on_floor(point))
    }

    /// The height of the surface that something at this point would fall onto, if there is any ground.
    pub fn floor_under(&self, point: Vec3) -> Option<f32> {
        self.terrain.map(|terrain| terrain.floor_under(point))
    }

    /// How high the ground, its floors and its walls rise at a place, and whether what stands there hides all behind it.
    pub fn skyline(&self, place: Vec2) -> (f32, bool) {
        self.terrain.map_or((0.0, false), |terrain| terrain.skyline(place))
    }

    /// Where walls have no heights, flyers are taken to be above them all.
    #[inline]
    fn sees_all_flyers(&self) -> bool {
        self.terrain.is_none_or(|terrain| !terrain.has_heights_in_sight())
    }

    /// Whether no wall or floor lies between two agents.
    #[inline]
    pub fn sees(&self, viewer: Figure, other: Figure) -> bool {
        self.sees_from(self.unit(viewer.vitals), viewer.body, other)
    }

    #[inline]
    fn sees_from(&self, unit: &Unit, body: &Body, other: Figure) -> bool {
        let (Some(terrain), theirs) = (self.terrain, self.unit(other.vitals)) else { return true };
        ((unit.flies() || theirs.flies()) && self.sees_all_flyers())
            || terrain.can_see(eyes(unit, body), eyes(theirs, other.body))
    }

    /// The same, from a point in the air, such as a blast.
    pub fn is_exposed(&self, agent: Figure, to: Vec3) -> bool {
        /// A blast on a floor reaches over bumps of this many metres.
        const RISE: f32 = 0.5;
        let eyes = eyes(self.unit(agent.vitals), agent.body);
        self.terrain.is_none_or(|terrain| {
            let floor = if terrain.grid().has_floors() { terrain.floor_under(to) + RISE } else { to.y };
            terrain.can_see(to.with_y(math::max(to.y, floor)), eyes)
        })
    }

    pub fn viewer(&self, agent: Figure) -> Viewer<'a> {
        let (unit, sees_all_flyers) = (self.unit(agent.vitals), self.sees_all_flyers());
        let terrain = self.terrain.filter(|_| !(unit.flies() && sees_all_flyers));
        Viewer {
            units: self.units,
            view: terrain.map(|terrain| Viewpoint::new(terrain, eyes(unit, agent.body))),
            sees_all_flyers,
        }
    }

    /// The share of a segment at which a wall or a floor stops it. Buildings are agents, and do not count.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.terrain?.cast(from, to)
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
        let edge = self.nearest_point(building, self.feet(visitor)).xz();
        let near = self.nearest_point(visitor, Vec3::new(edge.x, 0.0, edge.y)).xz();
        let slack = self.terrain.map_or(0.0, Terrain::slack);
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

    /// Whether an agent can get to a place that is within `range` of another and, if it needs to, sees it.
    pub fn can_close_in(&self, agent: Figure, other: Figure, range: f32) -> bool {
        let (unit, theirs) = (self.unit(agent.vitals), self.unit(other.vitals));
        if unit.footprint.is_some() {
            return self.is_within(agent, other, range);
        }
        let beside = match self.terrain {
            // The host may take it to any height.
            _ if agent.vitals.has(VitalFlags::HOST_MOVED) => other.body.height,
            Some(terrain) if unit.flies() => terrain.skyline(other.body.position).0 + unit.altitude,
            Some(terrain) => terrain.on_floor(other.body.feet()).y,
            None => agent.body.height,
        };
        let reaches = unit.height_gap(beside, theirs, self.feet(other).y) <= range;
        let Some(terrain) = self.terrain_under(unit) else { return reaches };
        (reaches && terrain.has_path(self.traveller(agent.vitals), agent.body.feet(), other.body.feet()))
            || self.firing_place(terrain, agent, other, range).is_some()
    }

    /// The place nearest to another that an agent can walk to, and attack it from.
    pub fn firing_place(&self, terrain: &Terrain, agent: Figure, other: Figure, range: f32) -> Option<Vec3> {
        let unit = self.unit(agent.vitals);
        let serves = |place: Vec3| {
            let body = &Body { position: place.xz(), height: place.y, ..*agent.body };
            self.is_within(Figure { body, ..agent }, other, range)
                && (!unit.line_of_sight || self.sees_from(unit, body, other))
        };
        let reach = unit.radius + self.unit(other.vitals).radius + range;
        terrain.firing_place(self.traveller(agent.vitals), (agent.body.feet(), other.body.feet()), reach, serves)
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
            && !agent.vitals.has(VitalFlags::ON_LINK)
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
