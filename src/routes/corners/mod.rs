//! The shortest routes of a level, worked out when it is loaded, so that one is looked up and not searched for.
//!
//! A shortest route turns only at corners of walls. Each rectangle knows which corners see which part of it, and each
//! corner knows its ways to a few hubs. All this is of the bare ground, and never changes: what is built later can only
//! block a route, and one that it does not block is still the shortest.

mod corner;
mod hubs;
mod lists;
mod look_up;
mod view;

pub(super) use look_up::LookUp;

use super::mesh::Mesh;
use corner::{Corner, find_corners};
use glam::Vec2;
use hubs::{HubWay, Leg, find_hubs};
use lists::Lists;
use view::{Viewer, Wedge};

/// Ground that needs more than any of these has no graph. They bound the time and the memory that a load takes.
const MOST_RECTS: usize = 1 << 15;
const MOST_CORNERS: usize = 1 << 14;
const MOST_WEDGES: usize = 1 << 20;
const MOST_LEGS: usize = 1 << 18;
const MOST_HUB_WORK: usize = 48 << 20;

/// A wedge of a rectangle that a corner sees.
#[derive(Clone, Copy)]
struct Sight {
    corner: u16,
    /// That of the corner's quadrant.
    axis: u8,
    /// Bearings, as shares of the greatest `u16`.
    low: u16,
    high: u16,
}

impl Sight {
    const WHOLE: f32 = u16::MAX as f32;

    fn new(corner: usize, axis: usize, wedge: &Wedge) -> Self {
        let (low, high) = ((wedge.low * Self::WHOLE) as u16, (wedge.high * Self::WHOLE + 1.0) as u16);
        Self { corner: corner as u16, axis: axis as u8, low, high }
    }

    /// Whether it has a point of its rectangle.
    #[inline(always)]
    fn holds(self, corner: &Corner, point: Vec2) -> bool {
        let local = corner.quadrant(self.axis.into()).local(point - corner.at);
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
    /// By corner.
    ways: Lists<HubWay>,
}

impl CornerGraph {
    /// The graph of a mesh that is as it was first built. `None` if its ground differs in cost, or is too intricate.
    pub fn new(mesh: &Mesh, costs: &[f32; 256]) -> Option<Self> {
        if mesh.rects.len() > MOST_RECTS || mesh.rects.iter().any(|rect| costs[usize::from(rect.kind)] != mesh.cheapest)
        {
            return None;
        }
        let (rects, corners): (Vec<u32>, Vec<Corner>) = find_corners(mesh).into_iter().unzip();
        if corners.len() > MOST_CORNERS {
            return None;
        }
        let first_corners =
            Vec::from_iter((0..=mesh.rects.len() as u32).map(|of| rects.partition_point(|&rect| rect < of)));
        let mut viewer = Viewer::new(mesh);
        let mut sights = vec![Vec::new(); mesh.rects.len()];
        let mut legs = vec![Vec::new(); corners.len()];
        let mut leg_count = 0;
        for (number, corner) in corners.iter().enumerate() {
            for axis in 0..2 {
                for wedge in viewer.look(rects[number], corner, axis) {
                    let (rect, sight) = (wedge.rect as usize, Sight::new(number, axis, wedge));
                    sights[rect].push(sight);
                    for other in first_corners[rect]..first_corners[rect + 1] {
                        let at = corners[other].at;
                        if at != corner.at && sight.holds(corner, at) && corners[other].is_tangent_to(corner.at) {
                            let length = at.distance(corner.at);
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
        let ways = find_hubs(&Lists::new(&legs), MOST_HUB_WORK)?;
        Some(Self { bare: mesh.clone(), corners, sights: Lists::new(&sights), ways })
    }
}
