//! The way out for an agent on whom something has been put. It leads through that, and through nothing else that is solid.

use super::footing::Footing;
use super::grid::{ENDLESS, SIDES, Site, WALL};
use glam::{IVec2, Vec3, Vec3Swizzles};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Cells, along each axis, within which a way out is looked for.
const FARTHEST: i32 = 96;
const SIDE: usize = 2 * FARTHEST as usize + 1;

/// A flood that takes the cells nearest to its start first.
struct Escape<'a> {
    footing: Footing<'a>,
    from: Vec3,
    start: Site,
    /// The bits of a squared distance, a cell and a floor.
    open: BinaryHeap<Reverse<(u32, [i32; 2], u8)>>,
    /// A bit for each cell around the start.
    reached: Vec<u64>,
}

impl<'a> Footing<'a> {
    /// The centres of the open cells that can be got to from a point on blocked ground, the nearest first.
    #[inline(never)]
    pub fn ways_out(&self, from: Vec3) -> impl Iterator<Item = Vec3> + use<'a> {
        let (start, reached) = (self.site_at(from), vec![0; (SIDE * SIDE).div_ceil(64)]);
        let mut escape = Escape { footing: *self, from, start, open: BinaryHeap::new(), reached };
        escape.reach(start);
        escape
    }
}

impl Escape<'_> {
    fn reach(&mut self, site: Site) {
        let offset = site.cell - self.start.cell;
        if offset.abs().max_element() > FARTHEST {
            return;
        }
        let bit = (offset.y + FARTHEST) as usize * SIDE + (offset.x + FARTHEST) as usize;
        if self.reached[bit / 64] >> (bit % 64) & 1 == 0 {
            self.reached[bit / 64] |= 1 << (bit % 64);
            let squared = self.footing.grid.centre(site.cell).distance_squared(self.from.xz());
            self.open.push(Reverse((squared.to_bits(), site.cell.into(), site.floor)));
        }
    }

    /// Whether nothing blocks a surface but what blocks the start.
    fn is_like_start(&self, site: Site) -> bool {
        let Footing { grid, blockers, .. } = self.footing;
        let is_in_wall = |site: Site| grid.cells[site.index] == WALL;
        let is_same_ground = !self.footing.admits(self.start) && is_in_wall(site) == is_in_wall(self.start);
        (self.footing.admits(site) || is_same_ground)
            && blockers.on(grid, site).all(|stamp| blockers.on(grid, self.start).any(|own| own.id == stamp.id))
    }

    /// One who is where it cannot stand, such as in a moat, may climb out.
    fn neighbour(&self, site: Site, side: IVec2) -> Option<Site> {
        let grid = self.footing.grid;
        if !grid.contains(site.cell + side) {
            return None;
        }
        if self.footing.admits(site) {
            return self.footing.neighbour(site, side);
        }
        grid.neighbour(site, side, ENDLESS).or(Some(grid.nearest_site(site.cell + side, self.from.y)))
    }
}

impl Iterator for Escape<'_> {
    type Item = Vec3;

    fn next(&mut self) -> Option<Vec3> {
        loop {
            let Reverse((_, cell, floor)) = self.open.pop()?;
            let site = self.footing.grid.site(cell.into(), floor)?;
            let is_out = self.footing.is_open(site);
            for side in SIDES {
                let leads_on = |&next: &Site| self.footing.is_open(next) || (!is_out && self.is_like_start(next));
                if let Some(next) = self.neighbour(site, side).filter(leads_on) {
                    self.reach(next);
                }
            }
            if is_out {
                return Some(self.footing.point_on(site, self.footing.grid.centre(site.cell)));
            }
        }
    }
}
