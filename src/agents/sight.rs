//! Who sees whom, and whom a blast reaches.

use super::{Body, Context, Figure, Unit};
use crate::ground::{Hit, Media, Ray, Terrain, Viewpoint};
use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The share of its height at which an agent sees and is seen.
const EYES: f32 = 0.75;

#[inline(always)]
fn eyes(unit: &Unit, body: &Body) -> Vec3 {
    body.feet() + Vec3::Y * (body.lift + EYES * unit.height)
}

/// An agent that looks at many others.
pub(crate) struct Viewer<'a> {
    cx: &'a Context<'a>,
    own: Figure<'a>,
    /// `None` if it flies, or nothing can hide anyone from it.
    view: Option<Viewpoint<'a>>,
}

impl Viewer<'_> {
    #[inline]
    pub fn sees(&mut self, other: Figure) -> bool {
        let unit = self.cx.unit(other.vitals);
        match &mut self.view {
            Some(view) if unit.walks() => view.sees(eyes(unit, other.body)),
            _ => self.cx.sees(self.own, other),
        }
    }
}

/// Where a blast spreads from. Within `clear` metres of that along either axis, nothing rises over `peak`.
#[derive(Clone, Copy)]
pub(crate) struct Blast {
    from: Vec3,
    clear: f32,
    peak: f32,
}

/// Whether what has stopped a line is an agent itself, as a building.
#[inline]
pub(crate) fn is_hit(terrain: &Terrain, hit: Hit, agent: Figure) -> bool {
    terrain.building_hit(hit).is_some_and(|building| building.shape.centre() == agent.body.position)
}

impl<'a> Context<'a> {
    pub fn viewer(&'a self, own: Figure<'a>) -> Viewer<'a> {
        let unit = self.unit(own.vitals);
        let terrain = self.terrain.filter(|_| !unit.flies());
        Viewer { cx: self, own, view: terrain.map(|terrain| Viewpoint::new(terrain, eyes(unit, own.body))) }
    }

    /// Whether nothing that stops sight lies between two agents.
    #[inline]
    pub fn sees(&self, viewer: Figure, other: Figure) -> bool {
        let unit = self.unit(viewer.vitals);
        self.reaches(Ray { medium: Media::SIGHT, is_aloft: unit.flies() }, eyes(unit, viewer.body), other)
    }

    /// Whether an agent would see another of its own height who stood at a point.
    pub fn sees_point(&self, viewer: Figure, point: Vec3) -> bool {
        let unit = self.unit(viewer.vitals);
        let (ray, to) = (Ray { medium: Media::SIGHT, is_aloft: unit.flies() }, point + Vec3::Y * (EYES * unit.height));
        // A building that stands on the point does not hide it.
        let is_there = |terrain: &Terrain, hit: Hit| terrain.building_hit(hit).is_some_and(|own| own.holds(to.xz()));
        self.terrain.is_none_or(|own| own.cast(ray, eyes(unit, viewer.body), to).is_none_or(|hit| is_there(own, hit)))
    }

    /// A blast or an aura at a point in the air, which is felt within about `radius`.
    pub fn blast(&self, point: Vec3, radius: f32) -> Blast {
        /// A blast on a floor reaches over bumps of this many metres.
        const RISE: f32 = 0.5;
        /// Metres by which the centres of most who feel it are further away.
        const BEYOND: f32 = 1.0;
        let Some(terrain) = self.terrain else { return Blast { from: point, clear: f32::MAX, peak: f32::MIN } };
        let (from, clear) = (point.with_y(math::max(point.y, terrain.floor_under(point) + RISE)), radius + BEYOND);
        Blast { from, clear, peak: terrain.peak(from.xz() - clear, from.xz() + clear) }
    }

    /// Whether a blast reaches an agent.
    #[inline]
    pub fn is_exposed(&self, agent: Figure, blast: &Blast) -> bool {
        let (unit, Blast { from, clear, peak }) = (self.unit(agent.vitals), *blast);
        let is_in_the_open = unit.footprint.is_none()
            && (agent.body.position - from.xz()).abs().max_element() < clear
            && peak <= math::min(from.y, eyes(unit, agent.body).y);
        (is_in_the_open && self.quick_paths)
            || self.reaches(Ray { medium: Media::BLASTS, is_aloft: false }, from, agent)
    }

    /// Whether any part of an agent is within a sphere.
    #[inline]
    pub fn touches_sphere(&self, agent: Figure, centre: Vec3, radius: f32) -> bool {
        !self.is_plainly_beyond(agent, centre.xz(), radius)
            && (self.feet(agent).distance_squared(centre) <= radius * radius
                || self.nearest_point(agent, centre).distance_squared(centre) <= radius * radius)
    }

    /// True only if no part of an agent is within `radius` of a point, as seen from above.
    #[inline(always)]
    pub fn is_plainly_beyond(&self, agent: Figure, centre: Vec2, radius: f32) -> bool {
        let unit = self.unit(agent.vitals);
        let outer = radius + unit.radius;
        unit.footprint.is_none() && agent.body.position.distance_squared(centre) > outer * outer
    }

    #[inline]
    fn reaches(&self, ray: Ray, from: Vec3, other: Figure) -> bool {
        let (Some(terrain), theirs) = (self.terrain, self.unit(other.vitals)) else { return true };
        let (ray, eyes) = (Ray { is_aloft: ray.is_aloft || theirs.flies(), ..ray }, eyes(theirs, other.body));
        if theirs.footprint.is_none() {
            return terrain.cast(ray, from, eyes).is_none();
        }
        let face = self.face_toward(other, from);
        let gets_there = |to: Vec3| terrain.cast(ray, from, to).is_none_or(|hit| is_hit(terrain, hit, other));
        [face, face.with_y(eyes.y), eyes].into_iter().any(gets_there)
    }

    /// A point just inside a building, where that is nearest to another. It is off its corners, its roof and its foot.
    pub fn face_toward(&self, building: Figure, from: Vec3) -> Vec3 {
        /// Metres.
        const INSIDE: f32 = 1.0;
        let (edge, height) = (self.nearest_point(building, from).xz(), self.unit(building.vitals).height);
        let place = edge + math::limit(building.body.position - edge, INSIDE);
        let (lowest, highest) = (building.body.height + (1.0 - EYES) * height, building.body.height + EYES * height);
        Vec3::new(place.x, math::min(math::max(from.y, lowest), highest), place.y)
    }
}
