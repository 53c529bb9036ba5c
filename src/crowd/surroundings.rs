//! What the systems ask of the ground about agents: who sees, reaches and can get to what.

use super::{Body, Context, Unit, VitalFlags, Vitals};
use crate::EntityId;
use crate::nav::{Route, Terrain, Viewpoint};
use crate::task::Unreachable;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// An agent's place in the world.
#[derive(Clone, Copy)]
pub(crate) struct Figure<'a> {
    pub vitals: &'a Vitals,
    pub body: &'a Body,
}

/// A point to go to. Its height picks the floor.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub point: Vec3,
    pub unreachable: Unreachable,
}

/// An agent that looks at many others.
pub(crate) struct Viewer<'a>(Option<Viewpoint<'a>>);

impl Viewer<'_> {
    #[inline]
    pub fn sees(&mut self, other: Figure) -> bool {
        self.0.as_mut().is_none_or(|view| view.sees(other.body.position))
    }
}

impl<'a> Context<'a> {
    #[inline]
    pub fn feet(&self, agent: Figure) -> Vec3 {
        agent.body.point(agent.vitals, self.terrain)
    }

    #[inline]
    pub fn flies(&self, _unit: &Unit) -> bool {
        false
    }

    /// The height of the surface that something at this point would fall onto, if there is any ground.
    pub fn floor_under(&self, point: Vec3) -> Option<f32> {
        self.terrain.map(|terrain| terrain.ground.height_at(point.xz().into()))
    }

    /// How high the ground is at a place, and whether what stands on it hides all that lies behind.
    pub fn skyline(&self, place: Vec2) -> (f32, bool) {
        let at = |terrain: &Terrain| (terrain.ground.height_at(place.into()), !terrain.can_see(place, place));
        self.terrain.map_or((0.0, false), at)
    }

    /// Whether no wall or floor lies between two agents.
    #[inline]
    pub fn sees(&self, viewer: Figure, other: Figure) -> bool {
        self.terrain.is_none_or(|terrain| terrain.can_see(viewer.body.position, other.body.position))
    }

    /// The same, from a point in the air, such as a blast.
    pub fn is_exposed(&self, agent: Figure, to: Vec3) -> bool {
        self.terrain.is_none_or(|terrain| terrain.can_see(to.xz(), agent.body.position))
    }

    pub fn viewer(&self, agent: Figure) -> Viewer<'a> {
        Viewer(self.terrain.map(|terrain| Viewpoint::new(terrain, agent.body.position)))
    }

    /// The share of a segment at which a wall or a floor stops it. Buildings are agents, and do not count.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        if self.terrain.is_some_and(|terrain| !terrain.can_see(from.xz(), to.xz())) {
            return Some(0.0);
        }
        let floor = self.floor_under(to).filter(|&floor| to.y < floor)?;
        Some(if from.y > floor { (from.y - floor) / (from.y - to.y) } else { 0.0 })
    }

    /// Whether the edges of two agents are at most `range` apart.
    #[inline(always)]
    pub fn is_within(&self, agent: Figure, other: Figure, range: f32) -> bool {
        let (unit, theirs) = (self.unit(agent.vitals), self.unit(other.vitals));
        let apart = agent.body.position.distance_squared(other.body.position);
        let reaches = |gap: f32| unit.reach(theirs, range, gap).is_some_and(|reach| apart <= reach * reach);
        reaches(0.0) && reaches(unit.height_gap(self.feet(agent).y, theirs, self.feet(other).y))
    }

    /// The point of an agent's body that is nearest to a point. One inside it is its own nearest.
    #[inline]
    pub fn nearest_point(&self, agent: Figure, to: Vec3) -> Vec3 {
        let (unit, feet) = (self.unit(agent.vitals), self.feet(agent));
        let level = feet.xz() + crate::math::limit(to.xz() - feet.xz(), unit.radius);
        Vec3::new(level.x, to.y.clamp(feet.y, feet.y + unit.height), level.y)
    }

    /// Whether an agent can get to a place that is within `range` of another and, if it needs to, sees it.
    pub fn can_close_in(&self, agent: Figure, other: Figure, range: f32) -> bool {
        let (unit, theirs) = (self.unit(agent.vitals), self.unit(other.vitals));
        let (from, to) = (agent.body.position, other.body.position);
        // The height that its feet would have beside the other.
        let beside = Body { position: to, ..*agent.body }.point(agent.vitals, self.terrain).y;
        let host_moved = agent.vitals.has(VitalFlags::HOST_MOVED);
        let gap = if host_moved { 0.0 } else { unit.height_gap(beside, theirs, self.feet(other).y) };
        let Some(reach) = unit.reach(theirs, range, gap) else { return false };
        self.terrain
            .is_none_or(|terrain| terrain.firing_place(unit.footprint, from, to, reach, unit.line_of_sight).is_some())
    }

    /// Where an agent of this type would end, if it could walk straight from a point to a place.
    pub fn straight_walk(&self, _unit: &Unit, from: Vec3, to: Vec2) -> Option<Vec3> {
        let end = Vec3::new(to.x, from.y, to.y);
        let clear = self.terrain.is_none_or(|terrain| terrain.can_walk(from.xz(), to));
        clear.then(|| end.with_y(self.floor_under(end).unwrap_or(end.y)))
    }

    /// Whether an agent is within `radius` of where it would rest if sent somewhere, with no wall between.
    #[inline]
    pub fn has_arrived(&self, agent: Figure, _route: &[Route], goal: Destination, radius: f32) -> bool {
        let (unit, position, point) = (self.unit(agent.vitals), agent.body.position, goal.point.xz());
        let within = |point: Vec2, radius: f32| position.distance_squared(point) <= radius * radius;
        let Some(terrain) = self.terrain else { return within(point, radius) };
        within(point, radius + terrain.snap_distance(unit.radius))
            && terrain
                .resting_place(unit.footprint, point, unit.radius)
                .is_some_and(|rest| within(rest, radius) && terrain.can_walk(position, rest))
    }

    /// Steering has already looked at the agent's last goal, so only a route that has failed needs another look.
    #[inline]
    pub fn has_no_path(&self, agent: Figure, route: &[Route], goal: Destination) -> bool {
        let footprint = self.unit(agent.vitals).footprint;
        goal.unreachable == Unreachable::Fail
            && route.iter().any(Route::is_unreachable)
            && self.terrain.is_some_and(|terrain| !terrain.has_path(footprint, agent.body.position, goal.point.xz()))
    }

    /// The hostile building that an agent must now attack to break through to its goal, or nobody.
    #[inline]
    pub fn obstruction(&self, _route: &[Route]) -> EntityId {
        EntityId::NONE
    }
}
