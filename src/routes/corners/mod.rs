//! The shortest routes of a level, worked out when it is loaded, so that one is looked up and not searched for.
//!
//! A shortest route turns only at corners of walls. Each rectangle knows which corners see which part of it, and each
//! corner knows its ways to a few hubs. All this is of the bare ground, as if that were all of its cheapest kind and every
//! link were free to take. So no route is cheaper than the one that is looked up, and if that can be walked it is the best.

mod corner;
mod hubs;
mod lists;
mod look_up;
mod view;

pub(super) use look_up::LookUp;

use super::mesh::{Mesh, MeshCell};
use crate::ground::link::{Link, Passage};
use corner::{Corner, find_corners};
use glam::{IVec2, Vec2};
use hubs::{Hubs, Leg};
use lists::Lists;
use view::{Viewer, Wedge};

/// Ground that needs more than any of these has no graph. They bound the time and the memory that a load takes.
const MOST_RECTS: usize = 1 << 16;
const MOST_CORNERS: usize = 1 << 14;
const MOST_WEDGES: usize = 1 << 20;
const MOST_LEGS: usize = 1 << 18;
const MOST_HUB_WORK: usize = 48 << 20;
/// The cells between two ends of links that lie in one cell.
const SHORTEST_LEG: f32 = 0.01;

/// A wedge of a rectangle that a corner sees.
#[derive(Clone, Copy)]
struct Sight {
    corner: u16,
    quadrant: u8,
    /// Bearings, as shares of the greatest `u16`.
    low: u16,
    high: u16,
}

impl Sight {
    const WHOLE: f32 = u16::MAX as f32;

    fn new(corner: usize, quadrant: usize, wedge: &Wedge) -> Self {
        let (low, high) = ((wedge.low * Self::WHOLE) as u16, (wedge.high * Self::WHOLE + 1.0) as u16);
        Self { corner: corner as u16, quadrant: quadrant as u8, low, high }
    }

    /// Whether it has a point of its rectangle.
    #[inline(always)]
    fn holds(self, corner: &Corner, point: Vec2) -> bool {
        let local = corner.quadrant(self.quadrant.into()).local(point - corner.at);
        let (away, sum) = (local.y * Self::WHOLE, local.element_sum());
        (f32::from(self.low) * sum <= away) & (away <= f32::from(self.high) * sum)
    }
}

pub(crate) struct CornerGraph {
    /// The mesh with nothing built on it.
    bare: Mesh,
    corners: Vec<Corner>,
    /// By rectangle of `bare`.
    sights: Lists<Sight>,
    hubs: Hubs,
    pub has_links: bool,
    /// Whether all of it costs the same.
    pub is_uniform: bool,
}

impl CornerGraph {
    /// The graph of a mesh that is as it was first built. `None` if it is too intricate, or if most of its ground is dearer
    /// than some, so that few routes would keep to the cheapest.
    pub fn new(mesh: &Mesh, costs: &[f32; 256], links: &[Link]) -> Option<Self> {
        let area: usize = mesh.rects.iter().map(|rect| rect.area()).sum();
        let dear = mesh.rects.iter().filter(|rect| costs[usize::from(rect.kind)] != mesh.cheapest);
        let dear_area: usize = dear.map(|rect| rect.area()).sum();
        if mesh.rects.len() > MOST_RECTS || 2 * dear_area > area {
            return None;
        }
        let mut found = find_corners(mesh);
        let first_end = found.len();
        for spot in mesh.link_ends.iter().flatten().flatten() {
            let cell = MeshCell { rect: spot.rect, at: spot.at.as_ivec2().into() };
            found.push((spot.rect, Corner::new(mesh, cell, IVec2::ZERO)));
        }
        if found.len() > MOST_CORNERS {
            return None;
        }
        let (rects, mut corners): (Vec<u32>, Vec<Corner>) = found.into_iter().unzip();
        let (sights, mut legs) = look_round(mesh, &rects, &corners)?;
        let attached = links.iter().enumerate().filter(|&(index, _)| mesh.link_ends[index].is_some());
        for ((index, link), first) in attached.zip((first_end..).step_by(2)) {
            let length = SHORTEST_LEG + link.toll(0) / (mesh.cell * mesh.cheapest);
            for start in 0..if link.one_way { 1 } else { 2 } {
                let (from, to) = (first + start, (first + 1 - start) as u16);
                if !legs[from].iter().any(|leg| leg.to == to && leg.length <= length) {
                    legs[from].push(Leg { to, length });
                    corners[from].link = Some((Passage::new(index, start), to));
                }
            }
        }
        let hubs = Hubs::new(&legs, links.iter().any(|link| link.one_way), MOST_HUB_WORK)?;
        let sights = Lists::new(&sights);
        Some(Self {
            bare: mesh.clone(),
            corners,
            sights,
            hubs,
            has_links: !links.is_empty(),
            is_uniform: dear_area == 0,
        })
    }
}

/// By rectangle, and by corner.
type SightsAndLegs = (Vec<Vec<Sight>>, Vec<Vec<Leg>>);

/// What all corners see, and the straight walks between them. `rects` are those that they are in.
fn look_round(mesh: &Mesh, rects: &[u32], corners: &[Corner]) -> Option<SightsAndLegs> {
    let mut within = vec![Vec::new(); mesh.rects.len()];
    for (number, &rect) in rects.iter().enumerate() {
        within[rect as usize].push(number);
    }
    let mut viewer = Viewer::new(mesh);
    let mut sights = vec![Vec::new(); mesh.rects.len()];
    let mut legs = vec![Vec::new(); corners.len()];
    let mut leg_count = 0;
    for (number, corner) in corners.iter().enumerate() {
        for quadrant in 0..corner.quadrants() {
            for wedge in viewer.look(rects[number], corner, quadrant) {
                let sight = Sight::new(number, quadrant, wedge);
                sights[wedge.rect as usize].push(sight);
                for &other in &within[wedge.rect as usize] {
                    let at = corners[other].at;
                    let is_another = at != corner.at || (corner.is_link_end() && other != number);
                    if is_another && sight.holds(corner, at) && corners[other].is_tangent_to(corner.at) {
                        let length = crate::math::max(at.distance(corner.at), SHORTEST_LEG);
                        legs[number].push(Leg { to: other as u16, length });
                        legs[other].push(Leg { to: number as u16, length });
                        leg_count += 1;
                    }
                }
            }
        }
        if viewer.work > MOST_WEDGES || leg_count > MOST_LEGS {
            return None;
        }
    }
    for legs in &mut legs {
        legs.sort_unstable_by_key(|leg| leg.to);
        legs.dedup_by_key(|leg| leg.to);
    }
    Some((sights, legs))
}
