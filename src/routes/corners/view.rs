//! What an agent can walk straight to from a corner: a wedge of each rectangle, found by following wedges through portals.

use super::corner::{Corner, Quadrant, bearing, portal_ends};
use crate::ground::grid::{SIDES, TILE};
use crate::math;
use crate::routes::mesh::{Mesh, MeshCell, Portal};
use glam::{IVec2, Vec2};

/// Half the side of the square that must fit past walls, in cells. No mobility's is larger.
const CLEARANCE: f32 = 0.35;
/// Bearings that differ by less are the same.
const ROUNDING: f32 = 1e-4;

/// The part of a rectangle between two bearings.
#[derive(Clone, Copy)]
pub(super) struct Wedge {
    pub rect: u32,
    pub low: f32,
    pub high: f32,
}

/// A portal as a view meets it.
struct Opening {
    portal: Portal,
    ends: [Vec2; 2],
    /// Beyond each end: the first point of its line that touches a wall.
    walls: [Option<Vec2>; 2],
}

pub(super) struct Viewer {
    /// By rectangle.
    openings: Vec<Vec<Opening>>,
    unvisited: Vec<Wedge>,
    wedges: Vec<Wedge>,
    /// How many wedges it has followed.
    pub work: usize,
}

impl Viewer {
    pub fn new(mesh: &Mesh) -> Self {
        let opening = |rect: u32, portal: Portal| {
            let (edge, outward) = (mesh.rect(rect).edge(portal), SIDES[usize::from(portal.side)]);
            let walls = portal_ends(mesh, rect, portal).map(|(cell, along)| first_wall(mesh, cell, along, outward));
            Opening { portal, ends: [edge.point(edge.start), edge.point(edge.end)], walls }
        };
        let of_rect = |rect: u32| mesh.rect(rect).portals.iter().map(|&portal| opening(rect, portal)).collect();
        let openings = (0..mesh.rects.len() as u32).map(of_rect).collect();
        Self { openings, unvisited: Vec::new(), wedges: Vec::new(), work: 0 }
    }

    /// All that a corner, which is in `rect`, sees of one of its quadrants.
    pub fn look(&mut self, rect: u32, corner: &Corner, quadrant: usize) -> &[Wedge] {
        let quadrant = corner.quadrant(quadrant);
        self.wedges.clear();
        self.unvisited.push(Wedge { rect, low: -ROUNDING, high: corner.widest[quadrant.axis] + ROUNDING });
        while let Some(wedge) = self.unvisited.pop() {
            self.wedges.push(wedge);
            for opening in &self.openings[wedge.rect as usize] {
                self.unvisited.extend(opening.narrow(wedge, corner, quadrant));
            }
        }
        self.work += self.wedges.len();
        self.wedges.sort_unstable_by(|a, b| a.rect.cmp(&b.rect).then(a.low.total_cmp(&b.low)));
        self.wedges.dedup_by(|next, kept| {
            let touches = next.rect == kept.rect && next.low <= kept.high + ROUNDING;
            if touches {
                kept.high = math::max(kept.high, next.high);
            }
            touches
        });
        &self.wedges
    }
}

impl Opening {
    /// The part of a wedge that goes through it.
    #[inline]
    fn narrow(&self, wedge: Wedge, corner: &Corner, quadrant: Quadrant) -> Option<Wedge> {
        if quadrant.local(SIDES[usize::from(self.portal.side)].as_vec2()).element_sum() < 0.0 {
            return None;
        }
        let local = |point: Vec2| quadrant.local(point - corner.at);
        let ends = self.ends.map(local);
        let nearest = math::min(ends[0].element_sum(), ends[1].element_sum());
        if ends[0].max(ends[1]).min_element() < 0.0 || nearest > corner.reach[quadrant.axis] {
            return None;
        }
        let lower = usize::from(ends[0].perp_dot(ends[1]) < 0.0);
        let mut low = math::max(wedge.low, clamped_bearing(ends[lower]));
        let mut high = math::min(wedge.high, clamped_bearing(ends[1 - lower]));
        // The corner of the square that passes a wall nearest.
        let outline = Vec2::new(-CLEARANCE, CLEARANCE);
        if let Some(wall) = self.walls[lower] {
            low = math::max(low, clamped_bearing(local(wall) + outline));
        }
        if let Some(wall) = self.walls[1 - lower] {
            high = math::min(high, clamped_bearing(local(wall) - outline));
        }
        (low < high).then_some(Wedge { rect: self.portal.to, low, high })
    }
}

/// What is outside the quadrant comes just past its edge.
#[inline]
fn clamped_bearing(local: Vec2) -> f32 {
    if local.y < 0.0 {
        -ROUNDING
    } else if local.x < 0.0 {
        1.0 + ROUNDING
    } else {
        bearing(local)
    }
}

/// Goes along the `outward` side of a cell to the first point that touches a wall, unless that is too far to matter.
fn first_wall(mesh: &Mesh, mut cell: MeshCell, along: IVec2, outward: IVec2) -> Option<Vec2> {
    for _ in 0..TILE {
        if !mesh.is_open_around(cell, along + outward) {
            return Some(IVec2::from(cell.at).as_vec2() + 0.5 + 0.5 * (along + outward).as_vec2());
        }
        cell = mesh.step(cell, along)?;
    }
    None
}
