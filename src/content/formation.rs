//! Where the agents of a group stand.

use crate::math;
use crate::nav::{Footprint, Terrain};
use glam::{IVec2, Vec2};
use std::collections::HashSet;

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

/// Moves agents that would stand in walls, or be cut off, onto the largest connected part of the ground.
pub(super) struct Settler<'a> {
    terrain: &'a Terrain,
    is_mainland: Box<dyn Fn(Vec2) -> bool + 'a>,
    radius: f32,
}

impl<'a> Settler<'a> {
    pub fn new(terrain: &'a Terrain, footprint: Footprint, radius: f32) -> Self {
        Self { terrain, is_mainland: Box::new(terrain.mainland(footprint)), radius }
    }

    /// The point, nudged clear of walls, if an agent can stand there.
    pub fn fit(&self, point: Vec2) -> Option<Vec2> {
        (self.is_mainland)(point).then(|| self.terrain.grid.walk(point, Vec2::ZERO, self.radius))
    }

    fn around(&self, centre: Vec2, step: f32) -> impl Iterator<Item = Vec2> + Clone {
        let grid = &self.terrain.grid;
        let (centre, side) = (grid.centre(grid.cell_at(centre)), grid.size.max_element() as f32 * grid.cell);
        spiral((side / step) as i32 + 1).filter_map(move |offset| self.fit(centre + offset * step))
    }

    /// A place to stand at or near a point.
    pub fn near(&self, point: Vec2) -> Option<Vec2> {
        if (self.is_mainland)(point) { Some(point) } else { self.around(point, self.terrain.grid.cell).next() }
    }

    /// Those who cannot stand where they are take the free places nearest to `centre`. If there are too few of those,
    /// they share places, and separate once the world runs. Returns whether there was any place at all.
    pub fn settle(&self, positions: &mut [Vec2], centre: Vec2, taken: &mut HashSet<IVec2>) -> bool {
        let step = math::max(2.6 * self.radius, 0.5 * self.terrain.grid.cell);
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
        let Some(centre) = self.near(centre) else { return displaced.is_empty() };
        let free = self.around(centre, step).filter(|&point| taken.insert(square(point)));
        let places = free.chain(self.around(centre, step).cycle()).chain(std::iter::repeat(centre));
        displaced.into_iter().zip(places).for_each(|(position, place)| *position = place);
        true
    }
}
