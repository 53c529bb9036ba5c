//! Finds agents by where they are, for selection, weapons and culling.

use super::volume::{Cone, Volume};
use crate::agents::{Body, Context, Crowd, System, VitalFlags, Vitals, is_hit};
use crate::error::ensure;
use crate::ground::{Media, Terrain};
use crate::motion::solid::{self, Disc};
use crate::{EntityId, Result, math};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Which agents a query takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Filter {
    /// A bit for each team.
    pub teams: u32,
    /// Only this unit type.
    pub unit: Option<usize>,
    /// Whether to take agents that are dying too. Drawing wants them, and weapons do not.
    pub dying: bool,
    /// Whether to take agents that are inactive, or hidden inside another, too.
    pub inactive: bool,
    /// Only what this team sees through the fog of war.
    pub seen_by: Option<usize>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { teams: u32::MAX, unit: None, dying: false, inactive: false, seen_by: None }
    }
}

impl Filter {
    /// All that a renderer shows: the living and the dying.
    pub fn visible() -> Self {
        Self { dying: true, ..Self::default() }
    }

    /// Whether it takes only agents that stand.
    fn is_indexed(&self) -> bool {
        !self.dying && !self.inactive
    }

    #[inline]
    pub(crate) fn takes(&self, vitals: &Vitals) -> bool {
        vitals.has(VitalFlags::PRESENT)
            && vitals.team_bit() & self.teams != 0
            && (self.dying || !vitals.has(VitalFlags::DYING))
            && (self.inactive || !vitals.has(VitalFlags::INACTIVE))
            && self.unit.is_none_or(|unit| unit == usize::from(vitals.unit))
    }
}

/// Where a query looks. An agent is found if any of it is there.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Area<'a> {
    Everywhere,
    /// On the ground plane, and so on every floor.
    Circle {
        centre: [f32; 3],
        radius: f32,
    },
    /// The part of a circle that lies on the floor at its centre, be that level or not.
    Floor {
        centre: [f32; 3],
        radius: f32,
    },
    Box {
        low: [f32; 3],
        high: [f32; 3],
    },
    /// The space where `a*x + b*y + c*z + d >= 0` for every plane, such as a view frustum. An agent counts as a sphere
    /// about its middle, with its height as radius, so that limbs and weapons are inside.
    Planes(&'a [[f32; 4]]),
    /// What lies within `range` of the apex, and within `angle` radians of the direction.
    Cone {
        apex: [f32; 3],
        direction: [f32; 3],
        angle: f32,
        range: f32,
    },
    /// What a sphere touches on its way from one point to another. The two may be the same.
    Capsule {
        from: [f32; 3],
        to: [f32; 3],
        radius: f32,
    },
}

/// Where a ray meets an agent, which counts as an upright cylinder, or a building as its footprint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct RayHit {
    pub agent: EntityId,
    pub distance: f32,
    pub point: [f32; 3],
}

impl Area<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Everywhere => Ok(()),
            Self::Circle { centre, radius } | Self::Floor { centre, radius } => {
                math::check_point("the centre", centre).and(math::check_range("the radius", *radius, 0.0, 1e9))
            }
            Self::Box { low, high } => math::check_finite("a corner", [*low, *high].as_flattened()),
            Self::Cone { apex, direction, angle, range } => {
                math::check_point("the apex", apex)?;
                math::check_finite("the direction", direction)?;
                ensure!(
                    Vec3::from(*direction).try_normalize().is_some(),
                    Argument,
                    "a cone's direction cannot be zero"
                );
                math::check_range("the angle", *angle, 0.0, 3.15)?;
                math::check_range("the range", *range, 0.0, 1e9)
            }
            Self::Capsule { from, to, radius } => {
                math::check_point("an end of the capsule", [*from, *to].as_flattened())?;
                math::check_range("the radius", *radius, 0.0, 1e9)
            }
            Self::Planes(planes) => {
                ensure!(planes.len() <= 32, Limit, "a query may have at most 32 planes");
                math::check_finite("a plane", planes.as_flattened())
            }
        }
    }
}

impl Crowd {
    #[inline]
    fn passes(&self, cx: &Context, filter: &Filter, slot: usize) -> bool {
        let figure = self.agents.figure(slot);
        filter.takes(figure.vitals)
            && (filter.inactive || !cx.unit(figure.vitals).is_hidden)
            && filter.seen_by.is_none_or(|team| self.fog.shows(cx, team as u8, figure))
    }

    /// Replaces `out` with the agents in an area, in slot order.
    pub fn select(&self, cx: &Context, area: Area, filter: &Filter, out: &mut Vec<EntityId>) {
        let agents = &self.agents;
        let corners = |a: [f32; 3], b: [f32; 3]| (Vec3::from(a).min(b.into()), Vec3::from(a).max(b.into()));
        let bounds = match area {
            Area::Circle { centre, radius } | Area::Floor { centre, radius } => {
                Some((math::flat(centre) - radius, math::flat(centre) + radius))
            }
            Area::Box { low, high } => Some((corners(low, high).0.xz(), corners(low, high).1.xz())),
            Area::Cone { apex, range, .. } => Some((math::flat(apex) - range, math::flat(apex) + range)),
            Area::Capsule { from, to, radius } => {
                Some((corners(from, to).0.xz() - radius, corners(from, to).1.xz() + radius))
            }
            Area::Everywhere | Area::Planes(_) => None,
        };
        let planes = if let Area::Planes(planes) = area { planes } else { &[] };
        let lengths: smallvec::SmallVec<[f32; 8]> =
            planes.iter().map(|plane| Vec3::from_slice(plane).length()).collect();
        let cone = match area {
            Area::Cone { apex, direction, angle, range } => {
                Some(Cone::new(apex.into(), direction.into(), angle, range))
            }
            _ => None,
        };
        out.clear();
        let mut consider = |slot: usize| {
            let (vitals, body) = (&agents.vitals[slot], &agents.bodies[slot]);
            if !self.passes(cx, filter, slot) {
                return;
            }
            let unit = cx.unit(vitals);
            let volume = || Volume::new(unit, body);
            let inside = match area {
                Area::Everywhere => true,
                Area::Circle { centre, radius } => volume().level_distance(math::flat(centre)) <= radius,
                Area::Floor { centre, radius } => {
                    let is_on_it = |terrain: &Terrain| terrain.is_one_floor(centre.into(), body.feet());
                    volume().level_distance(math::flat(centre)) <= radius
                        && !unit.flies()
                        && cx.terrain.is_none_or(is_on_it)
                }
                Area::Box { low, high } => volume().touches_box(corners(low, high)),
                Area::Cone { .. } => cone.is_some_and(|cone| cone.touches(&volume())),
                Area::Capsule { from, to, radius } => volume().approach(from.into(), to.into()).distance <= radius,
                Area::Planes(_) => {
                    let middle = body.point() + Vec3::Y * (0.5 * unit.height);
                    let radius = unit.culling_radius();
                    planes
                        .iter()
                        .zip(&lengths)
                        .all(|(plane, length)| Vec3::from_slice(plane).dot(middle) + plane[3] >= -radius * length)
                }
            };
            if inside {
                out.push(vitals.id(slot));
            }
        };
        let Some((low, high)) = bounds else {
            return (0..agents.slots()).for_each(consider);
        };
        let lookup = self.lookup(cx.units);
        lookup.displaced().for_each(&mut consider);
        lookup.visit_indexed(low, high, !filter.is_indexed(), consider);
        out.sort_unstable_by_key(|agent| agent.slot());
    }

    /// Replaces `out` with the `most` nearest agents within `range`. The circle grows until it holds that many.
    pub fn select_nearest(
        &self,
        cx: &Context,
        centre: [f32; 3],
        range: f32,
        most: usize,
        filter: &Filter,
        out: &mut Vec<EntityId>,
    ) {
        /// Metres that hold a few dozen of a close crowd.
        const FIRST_RADIUS: f32 = 2.0;
        let mut radius = math::min(FIRST_RADIUS, range);
        self.select(cx, Area::Circle { centre, radius }, filter, out);
        while out.len() < most && radius < range {
            radius = math::min(2.0 * radius, range);
            self.select(cx, Area::Circle { centre, radius }, filter, out);
        }
        let distance = |agent: &EntityId| {
            let volume = Volume::new(cx.unit(&self.agents.vitals[agent.slot()]), &self.agents.bodies[agent.slot()]);
            // The bits of a number that is not negative rise with it.
            math::max(volume.level_distance(math::flat(centre)), 0.0).abs().to_bits()
        };
        out.sort_by_cached_key(distance);
        out.truncate(most);
    }

    /// The first agent that a sphere touches along a segment. With `walls`, one behind a wall is not hit.
    pub fn sweep(
        &self,
        cx: &Context,
        (from, to): (Vec3, Vec3),
        radius: f32,
        filter: &Filter,
        walls: bool,
    ) -> Option<RayHit> {
        /// Metres.
        const PIECE: f32 = 6.0;
        let (agents, along) = (&self.agents, to - from);
        // The share of the segment before the nearest hit so far, and that hit's slot.
        let mut best: Option<(f32, usize)> = None;
        let consider = |best: &mut Option<(f32, usize)>, slot: usize| {
            let vitals = &agents.vitals[slot];
            if !self.passes(cx, filter, slot) {
                return;
            }
            if let Some(t) = Volume::new(cx.unit(vitals), &agents.bodies[slot]).entry(from, along, radius)
                && best.is_none_or(|best| (t, slot) < best)
            {
                *best = Some((t, slot));
            }
        };
        let lookup = self.lookup(cx.units);
        lookup.displaced().for_each(|slot| consider(&mut best, slot));
        // Short pieces keep each rectangle near the ray, and let the search stop early.
        let pieces = ((along.xz().length() / (PIECE + 2.0 * radius)) as usize).clamp(1, 256);
        for piece in 0..pieces {
            let [start, end] = [piece, piece + 1].map(|at| at as f32 / pieces as f32);
            if best.is_some_and(|best| best.0 < start) {
                break;
            }
            let [a, b] = [start, end].map(|t| (from + along * t).xz());
            lookup.visit_indexed(a.min(b) - radius, a.max(b) + radius, !filter.is_indexed(), |slot| {
                consider(&mut best, slot)
            });
        }
        self.hit(cx, best?, from, along, walls)
    }

    /// The first agent on a segment, among some who are taken to stand elsewhere: each with a point and a facing.
    pub fn cast_among(
        &self,
        cx: &Context,
        agents: impl Iterator<Item = (EntityId, Vec3, Vec2)>,
        from: Vec3,
        to: Vec3,
        filter: &Filter,
        walls: bool,
    ) -> Option<RayHit> {
        let entries = agents.filter_map(|(agent, point, facing)| {
            let slot = self.agents.slot(agent).filter(|&slot| self.passes(cx, filter, slot))?;
            let body = Body { position: point.xz(), height: point.y, lift: 0.0, facing, ..self.agents.bodies[slot] };
            Some((Volume::new(cx.unit(&self.agents.vitals[slot]), &body).entry(from, to - from, 0.0)?, slot))
        });
        self.hit(cx, entries.min_by(|a, b| a.0.total_cmp(&b.0))?, from, to - from, walls)
    }

    /// Where a segment meets the agent in a slot, at a share `t` of it. With `walls`, it does not if one is in the way.
    fn hit(&self, cx: &Context, (t, slot): (f32, usize), from: Vec3, along: Vec3, walls: bool) -> Option<RayHit> {
        let (agents, point) = (&self.agents, from + along * t);
        let is_open = |terrain: &Terrain| {
            let mut ray = terrain.ray_of_host(Media::MISSILES, from, point);
            ray.is_aloft |= cx.unit(&agents.vitals[slot]).flies();
            terrain.cast(ray, from, point).is_none_or(|hit| is_hit(terrain, hit, agents.figure(slot)))
        };
        let seen = !walls || cx.terrain.is_none_or(is_open);
        seen.then(|| RayHit { agent: agents.id(slot), distance: t * along.length(), point: point.into() })
    }

    /// Where an agent ends up that tries to move to a point, if walls and those whom `filter` takes block it.
    pub fn slide(&self, cx: &Context, own: usize, to: Vec3, filter: &Filter) -> Vec3 {
        /// Metres of one call that are tried. Beyond them, the agent stops.
        const FARTHEST: f32 = 100.0;
        let (vitals, mut at) = (&self.agents.vitals[own], self.agents.bodies[own].feet());
        let (unit, step) = (cx.unit(vitals), math::limit(to.xz() - at.xz(), FARTHEST));
        let mut near = Vec::new();
        self.select(cx, Area::Circle { centre: at.into(), radius: step.length() + unit.radius }, filter, &mut near);
        let blocker = |agent: &EntityId| {
            let (theirs, body) = (cx.unit(&self.agents.vitals[agent.slot()]), &self.agents.bodies[agent.slot()]);
            let is_level = unit.height_gap(to.y, theirs, body.height) == 0.0;
            let disc = Disc { centre: body.position, radius: unit.radius + theirs.radius };
            (agent.slot() != own && is_level && theirs.footprint.is_none() && theirs.is_solid && unit.is_solid)
                .then_some(disc)
        };
        let discs: Vec<Disc> = near.iter().filter_map(blocker).collect();
        let parts = (step.length() / unit.radius) as usize + 1;
        for _ in 0..parts {
            let wanted = cx.walk(vitals, at, solid::slide_among(&discs, at.xz(), step / parts as f32, 1.0));
            // A wall may have turned it toward someone.
            let moved: Vec2 = wanted.xz() - at.xz();
            if solid::slide_among(&discs, at.xz(), moved, 0.95) == moved {
                at = wanted;
            }
        }
        if cx.terrain_under(unit).is_some() { at } else { at.with_y(to.y) }
    }

    /// Within a tick: visits the other standing agents of an agent's team within `radius` of it.
    pub fn visit_friends(&mut self, own: usize, radius: f32, mut found: impl FnMut(usize)) {
        let System { agents, index, .. } = self.for_system();
        let (centre, team) = (agents.bodies[own].position, agents.vitals[own].team);
        index.visit(centre - radius, centre + radius, |slot| {
            if slot != own
                && agents.vitals[slot].team == team
                && agents.bodies[slot].position.distance(centre) <= radius
            {
                found(slot);
            }
        });
    }
}
