//! Where the agents of a group stand.

use crate::crowd::Unit;
use crate::math;
use crate::nav::{Footprint, Terrain};
use glam::{IVec2, Vec2};
use std::collections::{BTreeMap, HashSet};

/// The columns that make a block of `count` about `aspect` times as wide as it is deep.
pub(crate) fn columns(count: usize, aspect: f32) -> usize {
    (libm::ceilf((count as f32 * aspect).sqrt() - 1e-3) as usize).clamp(1, count.max(1))
}

/// A place in a block that faces +z, from the middle of its front rank.
pub(crate) fn block(index: usize, columns: usize, spacing: Vec2) -> Vec2 {
    Vec2::new((index % columns) as f32 - 0.5 * (columns - 1) as f32, -((index / columns) as f32)) * spacing
}

/// Lattice points in square rings around the origin, out to `rings`.
fn spiral(rings: i32) -> impl Iterator<Item = Vec2> + Clone {
    let ring = |ring: i32| {
        (0..4).flat_map(move |side| {
            (-ring..ring).map(move |along| [(along, -ring), (ring, along), (-along, ring), (-ring, -along)][side])
        })
    };
    std::iter::once((0, 0)).chain((1..=rings).flat_map(ring)).map(|point| IVec2::from(point).as_vec2())
}

/// Radii between neighbours who have been moved to free places.
const SETTLED_SPACING: f32 = 2.6;

/// Keeps an army together on one island: it moves agents that would stand in walls, or be cut off from the others.
pub(super) struct Settler<'a> {
    terrain: &'a Terrain,
    footprint: Footprint,
    radius: f32,
    island: u32,
    /// The corners of a rectangle that holds the island.
    bounds: (Vec2, Vec2),
}

impl<'a> Settler<'a> {
    /// Chooses the island of `anchor`, or else the one on which most were put, unless that is too small for the army.
    /// Failing those, it is the largest. `None` if there is no open ground.
    pub fn new(terrain: &'a Terrain, unit: &Unit, anchor: Option<Vec2>, positions: &[Vec2]) -> Option<Self> {
        let (footprint, radius) = (unit.footprint, unit.radius);
        let areas = terrain.island_areas(footprint);
        let has_room = |island: &u32| areas[island] >= positions.len() as f32 * 4.0 * radius * radius;
        let mut counts = BTreeMap::<u32, usize>::new();
        for island in positions.iter().filter_map(|&point| terrain.island_at(footprint, point)).filter(has_room) {
            *counts.entry(island).or_default() += 1;
        }
        let island = anchor
            .and_then(|point| terrain.island_at(footprint, point))
            .filter(has_room)
            .or_else(|| Some(*counts.iter().max_by_key(|count| count.1)?.0))
            .or_else(|| Some(*areas.iter().max_by(|a, b| a.1.total_cmp(b.1))?.0))?;
        Some(Self { terrain, footprint, radius, island, bounds: terrain.island_bounds(footprint, island)? })
    }

    fn holds(&self, point: Vec2) -> bool {
        self.terrain.island_at(self.footprint, point) == Some(self.island)
    }

    /// The point, nudged clear of walls, if an agent can stand there.
    pub fn fit(&self, point: Vec2) -> Option<Vec2> {
        self.holds(point).then(|| self.terrain.grid.walk(point, Vec2::ZERO, self.radius))
    }

    fn around(&self, centre: Vec2, step: f32) -> impl Iterator<Item = Vec2> {
        let (grid, (low, high)) = (&self.terrain.grid, self.bounds);
        let centre = grid.centre(grid.cell_at(centre.clamp(low, high)));
        let side = (high - centre).max(centre - low).max_element();
        spiral((side / step) as i32 + 1).filter_map(move |offset| self.fit(centre + offset * step))
    }

    /// A place to stand at or near a point.
    pub fn near(&self, point: Vec2) -> Option<Vec2> {
        if self.holds(point) { Some(point) } else { self.around(point, self.terrain.grid.cell).next() }
    }

    /// Those who cannot stand where they are take the free places nearest to `centre`. If there are too few of those,
    /// they share places, and separate once the world runs.
    pub fn settle(&self, positions: &mut [Vec2], centre: Vec2, taken: &mut HashSet<IVec2>) {
        let step = math::max(SETTLED_SPACING * self.radius, 0.5 * self.terrain.grid.cell);
        let square = |point: Vec2| IVec2::new(math::floor(point.x / step), math::floor(point.y / step));
        let mut displaced = Vec::new();
        for position in positions {
            match self.fit(*position) {
                Some(fitted) => {
                    *position = fitted;
                    taken.insert(square(fitted));
                }
                None => displaced.push(position),
            }
        }
        if displaced.is_empty() {
            return;
        }
        let centre = self.near(centre).unwrap_or(centre);
        let count = displaced.len();
        let mut places =
            Vec::from_iter(self.around(centre, step).filter(|&point| taken.insert(square(point))).take(count));
        if places.len() < count {
            let shared = Vec::from_iter(self.around(centre, step).chain([centre]).take(count));
            places.extend(shared.iter().cycle().take(count - places.len()));
        }
        for (position, place) in displaced.into_iter().zip(places) {
            *position = place;
        }
    }
}
