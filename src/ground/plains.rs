//! Where the ground is plain: level, of one kind, with no floor above it and nothing standing on it.
//!
//! Most steps are taken there, and need no look at single cells. It is known for blocks of cells, and for the usual class
//! also for each cell, as crowds press close to walls.

use super::grid::{Grid, WALL, cells_in};
use crate::lanes::{MOST_LANES, Wide, WidePoints};
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

/// A block is 2 to this power cells wide. It is plain if all is so to `MARGIN` cells beyond it.
const SHIFT: i32 = 2;
const MARGIN: i32 = 2;
/// Cells from a point of a plain block within which all is surely plain.
pub(super) const REACH: f32 = MARGIN as f32 - 0.1;
/// The same from a point of a cell that is plain to one cell beyond it.
const CELL_REACH: f32 = 0.95;
const SIDE: i32 = 1 << SHIFT;
/// The bit of a block's `footholds` that says that it is plain as a whole.
const WHOLE: u32 = 1 << (SIDE * SIDE);

#[derive(Clone)]
pub(super) struct Plains {
    /// By block: its kind of ground if it is plain, or else `WALL`.
    kinds: Vec<u8>,
    /// By block: a bit for each cell around which the usual class can walk on level ground, and [`WHOLE`].
    footholds: Vec<u32>,
    across: i32,
}

impl Plains {
    /// `costs` are those of the usual class.
    pub fn new(grid: &Grid, costs: &[f32; 256]) -> Self {
        let blocks = grid.size >> SHIFT;
        let count = blocks.element_product() as usize;
        let mut plains = Self { kinds: vec![WALL; count], footholds: vec![0; count], across: blocks.x };
        plains.refresh(grid, &[], costs, IVec2::ZERO, grid.size - 1);
        plains
    }

    /// Takes in a change to the cells from one to another. `cover` is the terrain's.
    pub fn refresh(&mut self, grid: &Grid, cover: &[u8], costs: &[f32; 256], low: IVec2, high: IVec2) {
        // The blocks at the rim have the wall in them.
        let (first, last) = ((low - MARGIN) >> SHIFT, (high + MARGIN) >> SHIFT);
        for block in cells_in(first.max(IVec2::ONE), last.min((grid.size >> SHIFT) - 2)) {
            let (at, kind) = ((block.y * self.across + block.x) as usize, kind_of(grid, cover, block));
            self.kinds[at] = kind;
            self.footholds[at] =
                if costs[usize::from(kind)] > 0.0 { WHOLE } else { footholds_of(grid, cover, costs, block) };
        }
    }

    /// The kind and the height of the ground at a point, if it is plain there.
    #[inline(always)]
    pub fn at(&self, grid: &Grid, point: Vec2) -> Option<(u8, f32)> {
        let cell = grid.cell_at(point);
        let kind = self.kinds[((cell.y >> SHIFT) * self.across + (cell.x >> SHIFT)) as usize];
        (kind != WALL).then(|| (kind, grid.height(grid.lowest(cell))))
    }

    /// For a vector of points: a bit for each within whose reach the usual class can walk on level ground, and the heights.
    #[inline(always)]
    pub fn at_each<S: Wide>(&self, grid: &Grid, points: WidePoints<S>, reach: S::Floats) -> (u64, S::Floats) {
        let ([x, y], simd) = (grid.cells_at::<S>(points), reach.token());
        let blocks = (y >> SHIFT as u32) * self.across + (x >> SHIFT as u32);
        let (mut footholds, mut heights) = ([0; MOST_LANES], [0.0; MOST_LANES]);
        for lane in 0..S::LANES {
            footholds[lane] = self.footholds[blocks[lane] as usize];
        }
        let (footholds, within) = (simd.words(&footholds), (y & (SIDE - 1)) * SIDE + (x & (SIDE - 1)));
        let in_block = (footholds & WHOLE).simd_ne(0) & reach.simd_le(REACH * grid.cell);
        let in_cell = ((footholds >> within.cast_unsigned()) & 1).simd_ne(0) & reach.simd_le(CELL_REACH * grid.cell);
        if !grid.is_flat() {
            for (height, column) in heights.iter_mut().zip((y * grid.size.x + x).to_array()) {
                *height = grid.heights[column as usize];
            }
        }
        ((in_block | in_cell).to_bitmask(), simd.floats(&heights))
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

    /// As `at`, if it is plain all over a square that reaches so far from a point.
    #[inline]
    pub fn around(&self, grid: &Grid, point: Vec2, reach: f32) -> Option<(u8, f32)> {
        let (first, last) = (grid.cell_at(point - reach) >> SHIFT, grid.cell_at(point + reach) >> SHIFT);
        self.at(grid, point).filter(|&(kind, _)| self.are_all(first, last, kind))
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
        self.kinds.len() + size_of_val(&*self.footholds)
    }
}

fn kind_of(grid: &Grid, cover: &[u8], block: IVec2) -> u8 {
    const WIDTH: usize = (SIDE + 2 * MARGIN) as usize;
    let corner = grid.column((block << SHIFT) - MARGIN);
    let kind = grid.cells[corner];
    for row in 0..WIDTH {
        let first = corner + row * grid.size.x as usize;
        let columns = first..first + WIDTH;
        let is_plain = grid.cells[columns.clone()] == [kind; WIDTH]
            && grid.is_one_sheet(columns.clone())
            && cover.get(columns.clone()).is_none_or(|cover| cover == [0; WIDTH])
            && grid.heights.get(columns).is_none_or(|heights| heights == [grid.heights[corner]; WIDTH]);
        if !is_plain {
            return WALL;
        }
    }
    kind
}

/// Only ground that is as high as the middle of the block counts.
fn footholds_of(grid: &Grid, cover: &[u8], costs: &[f32; 256], block: IVec2) -> u32 {
    let corner = (block << SHIFT) - 1;
    let level = grid.height(grid.lowest(corner + SIDE / 2));
    // For each row, a bit for each cell that is good with those on its left and right.
    let rows: [u32; SIDE as usize + 2] = std::array::from_fn(|y| {
        let good = (0..SIDE + 2).fold(0, |good, x| {
            let site = grid.lowest(corner + IVec2::new(x, y as i32));
            let is_good = grid.height(site) == level
                && costs[usize::from(grid.cells[site.index])] > 0.0
                && cover.get(site.index).is_none_or(|&cover| cover == 0)
                && grid.is_one_sheet(site.index..site.index + 1);
            good | u32::from(is_good) << x
        });
        good & good >> 1 & good >> 2
    });
    rows.windows(3).rev().fold(0, |footholds, rows| footholds << SIDE | rows[0] & rows[1] & rows[2])
}
