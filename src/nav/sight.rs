//! What can be seen from one point, for a viewer who asks about many others.
//!
//! A wall that has hidden one of them is remembered. It hides most of an army at the cost of a few products each.

use super::grid::{Grid, LOW};
use super::terrain::Terrain;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

/// Walls that are remembered, and the cells for which each is followed either way.
const WALLS: usize = 8;
const FOLLOWED_CELLS: i32 = 24;

/// A straight run of cells that block sight.
struct Wall {
    /// From the viewer.
    centre: Vec2,
    half: Vec2,
}

impl Wall {
    /// Whether the segment from the viewer to `offset` passes through it.
    fn hides(&self, offset: Vec2) -> bool {
        let (middle, span) = (offset * 0.5, offset.abs() * 0.5);
        (self.centre - middle).abs().cmplt(self.half + span).all()
            && offset.perp_dot(self.centre).abs() < offset.x.abs() * self.half.y + offset.y.abs() * self.half.x
    }
}

pub(crate) struct Viewpoint<'a> {
    grid: &'a Grid,
    from: Vec2,
    walls: SmallVec<[Wall; WALLS]>,
}

impl<'a> Viewpoint<'a> {
    pub fn new(terrain: &'a Terrain, from: Vec2) -> Self {
        Self { grid: &terrain.grid, from, walls: SmallVec::new() }
    }

    /// The same as [`Terrain::can_see`].
    pub fn sees(&mut self, to: Vec2) -> bool {
        if self.walls.iter().any(|wall| wall.hides(to - self.from)) {
            return false;
        }
        let Some(cell) = self.grid.blocker(self.from, to, 0.0, LOW) else { return true };
        self.walls.truncate(WALLS - 1);
        self.walls.insert(0, self.wall_through(cell));
        false
    }

    fn wall_through(&self, cell: IVec2) -> Wall {
        let grid = self.grid;
        let end = |step: IVec2| {
            let blocks = |at: &IVec2| at.cmpge(IVec2::ZERO).all() && at.cmplt(grid.size).all() && grid.cost(*at) > LOW;
            (1..=FOLLOWED_CELLS).map(|count| cell + step * count).take_while(blocks).last().unwrap_or(cell)
        };
        let [row, column] = [IVec2::X, IVec2::Y].map(|step| (end(-step), end(step)));
        let (first, last) = if row.1.x - row.0.x > column.1.y - column.0.y { row } else { column };
        let (first, last) = (grid.centre(first), grid.centre(last));
        Wall { centre: (first + last) * 0.5 - self.from, half: (last - first + grid.cell) * 0.5 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math;
    use crate::nav::{Cell, Ground, Shape};

    #[test]
    fn remembering_walls_changes_no_answer() {
        let mut ground = Ground::new([-30.0; 2], 1.0, [60; 2], Cell::OPEN).unwrap();
        let point = |seed: u64| math::in_disc(math::mix(seed, 1)) * 29.0;
        for wall in 0..12 {
            let shape = Shape::Box { centre: point(wall).into(), size: [9.0, 1.5], yaw: wall as f32 * 0.785 };
            ground.paint(shape, Cell::WALL).unwrap();
        }
        let terrain = Terrain::new(ground.into());
        for from in (100..130).map(point) {
            let mut viewpoint = Viewpoint::new(&terrain, from);
            for to in (200..500).map(point) {
                assert_eq!(viewpoint.sees(to), terrain.can_see(from, to), "{from} to {to}");
            }
        }
    }
}
