//! The ground as boxes, for a host to draw.

use super::grid::{ENDLESS, WALL};
use super::{Cell, Ground};
use glam::IVec2;
use std::collections::BTreeMap;

/// Cells of one kind at one height, as a rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// Its corners in (x, z).
    pub low: [f32; 2],
    #[allow(missing_docs)]
    pub high: [f32; 2],
    /// That of its surface. For a wall it is that of its top, or infinity.
    pub height: f32,
    /// What it is.
    pub cell: Cell,
    /// Whether it is a deck with room under it. Otherwise all below it is solid.
    pub is_upper: bool,
}

impl Ground {
    /// All its surfaces, merged into rectangles. A slope is a flight of small steps.
    pub fn blocks(&self) -> Vec<Block> {
        let (grid, mut blocks) = (&self.grid, Vec::<Block>::new());
        let corner = |x: i32, y: i32| (grid.centre(IVec2::new(x, y)) - 0.5 * grid.cell).to_array();
        let mut above = BTreeMap::<_, usize>::new();
        for y in 1..=self.inner.y {
            let mut here = BTreeMap::new();
            let floors = (1..=self.inner.x).map(|x| grid.sites(IVec2::new(x, y)).count()).max().unwrap_or(1);
            for floor in (0..floors).map(|floor| floor as u8) {
                let surface = |x: i32| {
                    let site = grid.site(IVec2::new(x, y), floor)?;
                    let is_wall = floor == 0 && grid.cells[site.index] == WALL;
                    let height = if is_wall { grid.solid_top(site.index) } else { grid.height(site) };
                    Some((grid.cells[site.index], if height == ENDLESS { f32::INFINITY } else { height }))
                };
                let mut start = 1;
                for end in (2..=self.inner.x + 1).filter(|&end| end > self.inner.x || surface(end) != surface(end - 1))
                {
                    if let Some((cell, height)) = surface(start) {
                        let key = (floor, start, end, cell, height.to_bits());
                        let index = above.get(&key).copied().unwrap_or(blocks.len());
                        if index == blocks.len() {
                            let (low, cell) = (corner(start, y), Cell::from_byte(cell));
                            blocks.push(Block { low, high: low, height, cell, is_upper: floor > 0 });
                        }
                        blocks[index].high = corner(end, y + 1);
                        here.insert(key, index);
                    }
                    start = end;
                }
            }
            above = here;
        }
        blocks
    }
}
