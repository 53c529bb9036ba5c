//! Where the ground is plain: level, of one kind, with no floor above it and nothing standing on it.
//!
//! Most steps are taken there, and need no look at single cells.

use super::grid::{Grid, WALL, cells_in};
use crate::lanes::{GROUP, Points};
use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{IVec2, Vec2};

/// A block is 2 to this power cells wide. It is plain if all is so to `MARGIN` cells beyond it.
const SHIFT: i32 = 2;
const MARGIN: i32 = 2;
/// Cells from a point of a plain block within which all is surely plain.
pub(super) const REACH: f32 = MARGIN as f32 - 0.1;

#[derive(Clone)]
pub(super) struct Plains {
    /// By block: its kind of ground if it is plain, or else `WALL`.
    kinds: Vec<u8>,
    across: i32,
}

impl Plains {
    pub fn new(grid: &Grid) -> Self {
        let blocks = grid.size >> SHIFT;
        let mut plains = Self { kinds: vec![WALL; blocks.element_product() as usize], across: blocks.x };
        plains.refresh(grid, &[], IVec2::ZERO, grid.size - 1);
        plains
    }

    /// Takes in a change to the cells from one to another. `cover` is the terrain's.
    pub fn refresh(&mut self, grid: &Grid, cover: &[u8], low: IVec2, high: IVec2) {
        // The blocks at the rim have the wall in them.
        let (first, last) = ((low - MARGIN) >> SHIFT, (high + MARGIN) >> SHIFT);
        for block in cells_in(first.max(IVec2::ONE), last.min((grid.size >> SHIFT) - 2)) {
            self.kinds[(block.y * self.across + block.x) as usize] = kind_of(grid, cover, block);
        }
    }

    /// The kind and the height of the ground at a point, if it is plain there.
    #[inline(always)]
    pub fn at(&self, grid: &Grid, point: Vec2) -> Option<(u8, f32)> {
        let cell = grid.cell_at(point);
        let kind = self.kinds[((cell.y >> SHIFT) * self.across + (cell.x >> SHIFT)) as usize];
        (kind != WALL).then(|| (kind, grid.height(grid.lowest(cell))))
    }

    /// For eight points: a bit for each where it is plain and `costs` allow walking, and the heights.
    #[inline(always)]
    pub fn at_each<S: Simd>(&self, grid: &Grid, points: Points<S>, costs: &[f32; 256]) -> (u64, f32x8<S>) {
        let [x, y] = grid.cells_at(points);
        let blocks = ((y >> SHIFT as u32) * self.across + (x >> SHIFT as u32)).to_array();
        let (mut open, mut heights) = (0, [0.0; GROUP]);
        for lane in 0..GROUP {
            open |= u64::from(costs[usize::from(self.kinds[blocks[lane] as usize])] > 0.0) << lane;
        }
        if !grid.is_flat() {
            for (height, column) in heights.iter_mut().zip((y * grid.size.x + x).to_array()) {
                *height = grid.heights[column as usize];
            }
        }
        (open, f32x8::load_array(points.x.simd, heights))
    }

    /// As `at`, if it is plain all along a line.
    #[inline]
    pub fn along(&self, grid: &Grid, from: Vec2, to: Vec2) -> Option<(u8, f32)> {
        let ground = self.at(grid, to)?;
        let (one, other) = (grid.cell_at(from) >> SHIFT, grid.cell_at(to) >> SHIFT);
        if one == other || self.are_all(one.min(other), one.max(other), ground.0) {
            return Some(ground);
        }
        // What is plain around two points so near each other overlaps, so it is all of one kind and height.
        let steps = ((to - from).abs().max_element() / (1.5 * REACH * grid.cell)) as i32 + 1;
        let step = (to - from) / steps as f32;
        (0..steps).all(|at| self.at(grid, from + step * at as f32).is_some()).then_some(ground)
    }

    /// Whether all of a few blocks are plain ground of one kind. It reads a row of up to eight at a time.
    #[inline(always)]
    fn are_all(&self, first: IVec2, last: IVec2, kind: u8) -> bool {
        let extent = last - first;
        if extent.max_element() >= 8 {
            return false;
        }
        let (wanted, counted) = (u64::from_le_bytes([kind; 8]), u64::MAX >> (56 - 8 * extent.x));
        (first.y..last.y + 1).all(|y| {
            let row = self.kinds[(y * self.across + first.x) as usize..].first_chunk();
            row.is_some_and(|&row| (u64::from_le_bytes(row) ^ wanted) & counted == 0)
        })
    }

    pub fn bytes(&self) -> usize {
        self.kinds.len()
    }
}

fn kind_of(grid: &Grid, cover: &[u8], block: IVec2) -> u8 {
    const SIDE: usize = (1 << SHIFT) + 2 * MARGIN as usize;
    let corner = grid.column((block << SHIFT) - MARGIN);
    let kind = grid.cells[corner];
    for row in 0..SIDE {
        let first = corner + row * grid.size.x as usize;
        let columns = first..first + SIDE;
        let is_plain = grid.cells[columns.clone()] == [kind; SIDE]
            && grid.uppers(columns.clone()).is_empty()
            && cover.get(columns.clone()).is_none_or(|cover| cover == [0; SIDE])
            && grid.heights.get(columns).is_none_or(|heights| heights == [grid.heights[corner]; SIDE]);
        if !is_plain {
            return WALL;
        }
    }
    kind
}
