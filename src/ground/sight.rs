//! What stops a line through the air: walls up to their tops, the ground, and the slabs of upper floors.
//!
//! For a viewer who asks about many others, a wall that has hidden one of them is remembered. It hides most of an army at
//! the cost of a few products each.

use super::blockers::HIDES;
use super::grid::{ENDLESS, WALL};
use super::terrain::Terrain;
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Walls that are remembered, and the cells for which each is followed either way.
const WALLS: usize = 8;
const FOLLOWED_CELLS: i32 = 24;
/// Metres from the surface of an upper floor to its underside.
const SLAB: f32 = 0.3;

/// Whether the ground itself stops a line.
#[derive(Clone, Copy, PartialEq)]
enum Hills {
    Stop,
    Pass,
}

impl Terrain {
    /// On ground with one level, a hill hides nothing.
    #[inline(always)]
    fn hills_in_sight(&self) -> Hills {
        if self.grid().has_floors() { Hills::Stop } else { Hills::Pass }
    }

    /// Whether how high a line is can decide if it is seen along.
    #[inline]
    pub fn has_heights_in_sight(&self) -> bool {
        self.grid().has_floors() || !self.grid().tops.is_empty()
    }

    /// The height up to which a column stops a line.
    #[inline(always)]
    fn top(&self, column: usize, hills: Hills) -> f32 {
        let grid = self.grid();
        if self.cover.get(column).is_some_and(|cover| cover & HIDES != 0) {
            ENDLESS
        } else if hills == Hills::Stop || grid.cells[column] == WALL {
            grid.solid_top(column)
        } else {
            -ENDLESS
        }
    }

    /// The share of a segment at which it is stopped, and the cell.
    #[inline(always)]
    fn first_hit(&self, from: Vec3, to: Vec3, hills: Hills) -> Option<(f32, IVec2)> {
        let grid = self.grid();
        let (mut cell, mut entered) = (grid.cell_at(from.xz()), 0.0);
        let (mut borders, climb) = (grid.trace(from.xz(), to.xz()), to.y - from.y);
        loop {
            let border = borders.next();
            let left = border.map_or(1.0, |border| math::min(border.1, 1.0));
            let (first, last) = (from.y + climb * entered, from.y + climb * left);
            let (low, high) = (math::min(first, last), math::max(first, last));
            let column = grid.column(cell);
            let share_at = |height: f32| (height - from.y) / climb;
            let mut hit = None;
            let top = self.top(column, hills);
            if low < top {
                hit = Some(if first < top { entered } else { share_at(top) });
            }
            for upper in grid.uppers(column..column + 1) {
                let surface = grid.heights[upper];
                if low < surface && high > surface - SLAB {
                    let met = first.clamp(surface - SLAB, surface);
                    let share = if met == first { entered } else { share_at(met) };
                    hit = Some(hit.map_or(share, |hit| math::min(hit, share)));
                }
            }
            if let Some(share) = hit {
                return Some((share, cell));
            }
            cell += border?.0;
            entered = left;
        }
    }

    /// The share of a segment at which something solid stops it. Buildings do not count.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        if self.is_over_plain(from, to) {
            return None;
        }
        self.first_hit(from, to, Hills::Stop).map(|hit| hit.0)
    }

    #[inline]
    pub fn can_see(&self, from: Vec3, to: Vec3) -> bool {
        self.is_over_plain(from, to) || self.first_hit(from, to, self.hills_in_sight()).is_none()
    }

    /// Whether a segment passes over plain ground alone, where nothing can stop it.
    #[inline]
    fn is_over_plain(&self, from: Vec3, to: Vec3) -> bool {
        let ground = self.plains.along(self.grid(), from.xz(), to.xz());
        ground.is_some_and(|(_, height)| math::min(from.y, to.y) > height)
    }

    /// The highest that anything rises at a place, leaving out a wall without a top, and whether there is one of those.
    #[inline]
    pub fn skyline(&self, place: Vec2) -> (f32, bool) {
        let grid = self.grid();
        let site = grid.nearest_site(grid.cell_at(place), 4.0 * crate::limits::COORDINATE);
        let (column, surface) = (grid.column(site.cell), grid.height_on(site, place));
        let top = if grid.cells[column] == WALL { grid.solid_top(column) } else { surface };
        let endless = self.top(column, Hills::Pass) == ENDLESS;
        (if top == ENDLESS { surface } else { math::max(top, surface) }, endless)
    }

    /// The height of the surface that something would fall onto. Under the ground, it is that of the ground.
    pub fn floor_under(&self, point: Vec3) -> f32 {
        /// Something that has sunk this many metres into a floor is still on it.
        const SUNK: f32 = 0.5;
        let (grid, cell) = (self.grid(), self.grid().cell_at(point.xz()));
        let under = grid.sites(cell).skip(1).take_while(|&site| grid.height(site) <= point.y + SUNK).last();
        let top = grid.solid_top(grid.column(cell));
        match under {
            None if grid.cells[grid.column(cell)] == WALL && top <= point.y + SUNK => top,
            _ => grid.height_on(under.unwrap_or(grid.lowest(cell)), point.xz()),
        }
    }
}

/// A straight run of cells that block sight.
struct Wall {
    /// From the viewer.
    centre: Vec2,
    half: Vec2,
    /// It is at least this high all along.
    top: f32,
}

impl Wall {
    /// Whether the segment from `eye` to a point passes through it.
    fn hides(&self, eye: Vec3, point: Vec3) -> bool {
        let offset = point.xz() - eye.xz();
        let (middle, span) = (offset * 0.5, offset.abs() * 0.5);
        math::max(eye.y, point.y) < self.top
            && (self.centre - middle).abs().cmplt(self.half + span).all()
            && offset.perp_dot(self.centre).abs() < offset.x.abs() * self.half.y + offset.y.abs() * self.half.x
    }
}

pub(crate) struct Viewpoint<'a> {
    terrain: &'a Terrain,
    eye: Vec3,
    walls: SmallVec<[Wall; WALLS]>,
}

impl<'a> Viewpoint<'a> {
    pub fn new(terrain: &'a Terrain, eye: Vec3) -> Self {
        Self { terrain, eye, walls: SmallVec::new() }
    }

    /// The same as [`Terrain::can_see`].
    pub fn sees(&mut self, point: Vec3) -> bool {
        if self.walls.iter().any(|wall| wall.hides(self.eye, point)) {
            return false;
        }
        if self.terrain.is_over_plain(self.eye, point) {
            return true;
        }
        let hills = self.terrain.hills_in_sight();
        let Some((_, cell)) = self.terrain.first_hit(self.eye, point, hills) else { return true };
        let top = self.terrain.top(self.terrain.grid().column(cell), hills);
        if top > math::max(self.eye.y, point.y) {
            self.walls.truncate(WALLS - 1);
            self.walls.insert(0, self.wall_through(cell, top));
        }
        false
    }

    fn wall_through(&self, cell: IVec2, top: f32) -> Wall {
        let (grid, hills) = (self.terrain.grid(), self.terrain.hills_in_sight());
        let end = |step: IVec2| {
            let blocks = |at: &IVec2| grid.contains(*at) && self.terrain.top(grid.column(*at), hills) >= top;
            (1..=FOLLOWED_CELLS).map(|count| cell + step * count).take_while(blocks).last().unwrap_or(cell)
        };
        let [row, column] = [IVec2::X, IVec2::Y].map(|step| (end(-step), end(step)));
        let (first, last) = if row.1.x - row.0.x > column.1.y - column.0.y { row } else { column };
        let (first, last) = (grid.centre(first), grid.centre(last));
        // A little is left off, so that rounding never hides what a line would just pass.
        let half = (last - first + 0.98 * grid.cell) * 0.5;
        Wall { centre: (first + last) * 0.5 - self.eye.xz(), half, top }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ground::{Cell, Class, Ground, Shape};

    #[test]
    fn remembering_walls_changes_no_answer() {
        let mut ground = Ground::new([-30.0; 2], 1.0, [60; 2], Cell::OPEN).unwrap();
        let place = |seed: u64| math::in_disc(math::mix(seed, 1)) * 29.0;
        for wall in 0..12 {
            let shape = Shape::Box { centre: place(wall).into(), size: [9.0, 1.5], yaw: wall as f32 * 0.785 };
            if wall % 2 == 0 { ground.paint(shape, Cell::WALL) } else { ground.paint_wall(shape, 3.0) }.unwrap();
        }
        let terrain = Terrain::new(ground.into(), vec![Class::default()], Vec::new());
        let point = |seed: u64| Vec3::new(place(seed).x, (seed % 5) as f32 + 0.5, place(seed).y);
        for from in (100..130).map(point) {
            let mut viewpoint = Viewpoint::new(&terrain, from);
            for to in (200..500).map(point) {
                assert_eq!(viewpoint.sees(to), terrain.can_see(from, to), "{from} to {to}");
            }
        }
    }
}
