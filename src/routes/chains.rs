//! Stores paths as chains of waypoints. What the chains of one party have in common is kept once.

use super::mesh::{Mesh, Spot};
use super::navigation::{Navigation, Waypoint};
use super::path::{Planner, Turn};
use crate::{math, storage};

/// So many of a party's waypoints are remembered.
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(super) struct Chains {
    /// The numbers of the party's waypoints, by their hashes.
    known: Vec<u32>,
}

impl Chains {
    pub fn begin(&mut self, party: usize) {
        self.known.clear();
        self.known.resize(if party > 1 { REMEMBERED } else { 1 }, 0);
    }

    /// Stores the first `count` points of the planner's path, and returns the number of the first.
    pub fn store(&mut self, mesh: &Mesh, planner: &Planner, count: usize, navigation: &mut Navigation) -> u32 {
        let (mut next, mut cells, mut after) = (0, planner.beyond, None::<Spot>);
        for (at, &(spot, turn)) in planner.path.iter().enumerate().rev() {
            let landing = match turn {
                Turn::Link(passage) => mesh.link_ends[passage.link()].map_or(spot, |ends| ends[passage.finish()]),
                Turn::Corner | Turn::Breach(_) | Turn::End => spot,
            };
            cells +=
                after.replace(spot).map_or(0.0, |after| spot.at.distance(landing.at) + landing.at.distance(after.at));
            if at >= count {
                continue;
            }
            let mut waypoint = Waypoint::new(mesh, spot, turn, next);
            waypoint.left = cells * mesh.cell;
            let place = math::mix(waypoint.key()[0].into(), u64::from(next) << 32) as u32 as usize % self.known.len();
            let known = &mut self.known[place];
            if navigation.waypoint(*known).is_none_or(|known| known.key() != waypoint.key()) {
                storage::push(&mut navigation.waypoints, waypoint);
                *known = navigation.waypoints.len() as u32;
            }
            next = *known;
        }
        next
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.known)
    }
}
