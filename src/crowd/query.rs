//! Finds agents by where they are, for selection, weapons and culling.

use super::{Context, Crowd, System, VitalFlags, Vitals};
use crate::error::ensure;
use crate::{EntityId, Result, math};
use glam::{Vec3, Vec3Swizzles};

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
    /// Whether to take agents that are inactive too.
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
    /// On the ground plane.
    Circle {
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
}

/// Where a ray meets an agent, which counts as an upright cylinder.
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
            Self::Circle { centre, radius } => {
                math::check_point("the centre", centre).and(math::check_range("the radius", *radius, 0.0, 1e9))
            }
            Self::Box { low, high } => math::check_finite("a corner", [*low, *high].as_flattened()),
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
        filter.takes(figure.vitals) && filter.seen_by.is_none_or(|team| self.fog.shows(cx, team as u8, figure))
    }

    /// Replaces `out` with the agents in an area, in slot order.
    pub fn select(&self, cx: &Context, area: Area, filter: &Filter, out: &mut Vec<EntityId>) {
        let agents = &self.agents;
        let corners = |a: [f32; 3], b: [f32; 3]| (Vec3::from(a).min(b.into()), Vec3::from(a).max(b.into()));
        let bounds = match area {
            Area::Circle { centre, radius } => Some((math::flat(centre) - radius, math::flat(centre) + radius)),
            Area::Box { low, high } => Some((corners(low, high).0.xz(), corners(low, high).1.xz())),
            Area::Everywhere | Area::Planes(_) => None,
        };
        let planes = if let Area::Planes(planes) = area { planes } else { &[] };
        let lengths: smallvec::SmallVec<[f32; 8]> =
            planes.iter().map(|plane| Vec3::from_slice(plane).length()).collect();
        out.clear();
        let mut consider = |slot: usize| {
            let (vitals, body) = (&agents.vitals[slot], &agents.bodies[slot]);
            if !self.passes(cx, filter, slot) {
                return;
            }
            let unit = cx.unit(vitals);
            let inside = match area {
                Area::Everywhere => true,
                Area::Circle { centre, radius } => body.position.distance(math::flat(centre)) <= radius + unit.radius,
                Area::Box { low, high } => {
                    let ((low, high), foot) = (corners(low, high), body.point(vitals, cx.terrain).y);
                    body.position.distance(body.position.clamp(low.xz(), high.xz())) <= unit.radius
                        && foot <= high.y
                        && foot + unit.height >= low.y
                }
                Area::Planes(_) => {
                    let middle = body.point(vitals, cx.terrain) + Vec3::Y * (0.5 * unit.height);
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

    /// The first agent on a segment. With `walls`, one behind a wall is not hit.
    pub fn raycast(&self, cx: &Context, from: Vec3, to: Vec3, filter: &Filter, walls: bool) -> Option<RayHit> {
        let (agents, along) = (&self.agents, to - from);
        // The share of the segment before the nearest hit so far, and that hit's slot.
        let mut best: Option<(f32, usize)> = None;
        let consider = |best: &mut Option<(f32, usize)>, slot: usize| {
            let vitals = &agents.vitals[slot];
            if !self.passes(cx, filter, slot) {
                return;
            }
            let (unit, foot) = (cx.unit(vitals), agents.bodies[slot].point(vitals, cx.terrain));
            if let Some(t) = cylinder(from - foot, along, unit.radius, unit.height)
                && best.is_none_or(|best| (t, slot) < best)
            {
                *best = Some((t, slot));
            }
        };
        let lookup = self.lookup(cx.units);
        lookup.displaced().for_each(|slot| consider(&mut best, slot));
        // Short pieces keep each rectangle near the ray, and let the search stop early.
        let pieces = ((along.xz().length() / (4.0 * lookup.index.range)) as usize).clamp(1, 256);
        for piece in 0..pieces {
            let [start, end] = [piece, piece + 1].map(|at| at as f32 / pieces as f32);
            if best.is_some_and(|best| best.0 < start) {
                break;
            }
            let [a, b] = [start, end].map(|t| (from + along * t).xz());
            lookup.visit_indexed(a.min(b), a.max(b), !filter.is_indexed(), |slot| consider(&mut best, slot));
        }
        let (t, slot) = best?;
        let point = from + along * t;
        let seen = !walls || cx.terrain.is_none_or(|terrain| terrain.can_see(from.xz(), point.xz()));
        seen.then(|| RayHit { agent: agents.id(slot), distance: t * along.length(), point: point.into() })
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

/// The share of `along` at which a segment enters a cylinder that stands on the origin. A segment that starts inside
/// does not hit it, so a shot does not hit its shooter.
fn cylinder(from: Vec3, along: Vec3, radius: f32, height: f32) -> Option<f32> {
    let (from, along, radius, height) = (from.as_dvec3(), along.as_dvec3(), f64::from(radius), f64::from(height));
    let (a, b, c) =
        (along.xz().length_squared(), from.xz().dot(along.xz()), from.xz().length_squared() - radius * radius);
    let always = |inside: bool| inside.then_some((f64::MIN, f64::MAX));
    let root = Some(b * b - a * c).filter(|&square| square >= 0.0)?.sqrt();
    let side = if a > 0.0 { ((-b - root) / a, (-b + root) / a) } else { always(c <= 0.0)? };
    let (floor, roof) = (-from.y / along.y, (height - from.y) / along.y);
    let slab =
        if along.y != 0.0 { (floor.min(roof), floor.max(roof)) } else { always((0.0..=height).contains(&from.y))? };
    let enter = side.0.max(slab.0);
    (enter <= side.1.min(slab.1) && (0.0..=1.0).contains(&enter)).then_some(enter as f32)
}
