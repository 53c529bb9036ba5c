//! Numbers the cells of a square grid that covers some agents.
//!
//! A cell's key is `row * stride + column`, so a run of cells along x has a run of keys. When the agents are spread too
//! thinly for a key for each cell, the keys wrap around a smaller table, and far cells share one.

use crate::lanes::{Wide, WidePoints};
use crate::math;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use std::ops::Range;

/// Adding this rounds a float to a whole number, which is then in its low bits.
const WHOLE: f32 = (3 << 22) as f32;
/// Far enough for any query, and near enough for that rounding.
const FARTHEST: f32 = 4.0 * crate::limits::COORDINATE;

#[derive(Clone, Copy, Default)]
pub(in crate::spatial) struct Table {
    per_metre: f32,
    /// The first and the last occupied cell.
    low: IVec2,
    high: IVec2,
    stride: u32,
    /// All ones, unless the keys wrap.
    mask: u32,
    /// Its keys, among those of other tables.
    pub first_key: u32,
    pub keys: u32,
}

/// The first and the last cell of a rectangle.
#[derive(Clone, Copy)]
pub(in crate::spatial) struct Cells {
    pub low: IVec2,
    pub high: IVec2,
}

impl Cells {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    #[inline(always)]
    pub fn size(self) -> IVec2 {
        self.high - self.low + 1
    }

    #[inline(always)]
    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.low).all() && cell.cmple(self.high).all()
    }
}

/// A vector of [`Cells`], each by its first cell and its size. An empty one has no rows.
pub(in crate::spatial) struct Squares<S: Wide> {
    x: S::Ints,
    y: S::Ints,
    columns: S::Ints,
    rows: S::Ints,
}

impl<S: Wide> Squares<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Cells {
        let low = IVec2::new(self.x[lane], self.y[lane]);
        Cells { low, high: low + IVec2::new(self.columns[lane], self.rows[lane]) - 1 }
    }

    #[inline(always)]
    pub fn most_rows(&self) -> i32 {
        self.rows.reduce_max()
    }
}

impl Table {
    /// Covers the points from `low` to `high` with at most `room` keys, which is a power of two.
    pub fn new(cell_size: f32, low: Vec2, high: Vec2, first_key: u32, room: u32) -> Self {
        let mut table = Self { per_metre: 1.0 / cell_size, first_key, ..Self::default() };
        table.low = table.cell(low);
        table.high = table.cell(high);
        let size = (table.high - table.low + 1).as_u64vec2();
        if size.element_product() <= room.into() {
            return Self { stride: size.x as u32, mask: u32::MAX, keys: size.element_product() as u32, ..table };
        }
        // The golden ratio spreads the rows evenly, whatever the crowd's shape.
        let stride = ((u64::from(room) * 0x9e37_79b9) >> 32) as u32 | 1;
        Self { stride, mask: room - 1, keys: room, ..table }
    }

    #[inline(always)]
    pub fn all_keys(&self) -> Range<usize> {
        self.first_key as usize..(self.first_key + self.keys) as usize
    }

    #[inline(always)]
    pub fn wraps(&self) -> bool {
        self.mask != u32::MAX
    }

    /// The cell whose centre is nearest.
    #[inline(always)]
    pub fn cell(&self, point: Vec2) -> IVec2 {
        self.agent_cell(Vec2::from(point.to_array().map(|x| math::min(math::max(x, -FARTHEST), FARTHEST))))
    }

    /// `cell`, for a point within the coordinate limit.
    #[inline(always)]
    pub fn agent_cell(&self, point: Vec2) -> IVec2 {
        let round = |x: f32| (x * self.per_metre + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()) as i32;
        IVec2::new(round(point.x), round(point.y))
    }

    /// The occupied cells that a rectangle touches.
    #[inline(always)]
    pub fn cells_over(&self, low: Vec2, high: Vec2) -> Cells {
        Cells { low: self.cell(low).max(self.low), high: self.cell(high).min(self.high) }
    }

    /// `cells_over` for a vector of squares, which are near the coordinate limit at most. Only those of `lanes` have any.
    #[inline(always)]
    pub fn cells_over_each<S: Wide>(&self, centres: WidePoints<S>, reach: S::Floats, lanes: u64) -> Squares<S> {
        let round = |x: S::Floats| (x * self.per_metre + WHOLE).to_bits().cast_signed() - WHOLE.to_bits() as i32;
        let (x, y) = (round(centres.x - reach).max(self.low.x), round(centres.y - reach).max(self.low.y));
        let columns = round(centres.x + reach).min(self.high.x) - x + 1;
        let rows = round(centres.y + reach).min(self.high.y) - y + 1;
        let has_any = S::Mask::from_bitmask(reach.token(), lanes) & columns.simd_gt(0) & rows.simd_gt(0);
        Squares { x, y, columns, rows: has_any.select(rows, S::Ints::splat(reach.token(), 0)) }
    }

    /// For one row of each square, its first key and the one after its last. They are equal if it has no such row.
    #[inline(always)]
    pub fn row_each<S: Wide>(&self, squares: &Squares<S>, row: i32) -> [S::Ints; 2] {
        let [first, end] = self.keys_of_row(squares, row);
        [first + self.first_key as i32, end + self.first_key as i32]
    }

    /// The same, counted from its own first key.
    #[inline(always)]
    fn keys_of_row<S: Wide>(&self, squares: &Squares<S>, row: i32) -> [S::Ints; 2] {
        let (has_row, zero) = (squares.rows.simd_gt(row), S::Ints::splat(squares.x.token(), 0));
        let first =
            ((squares.y + (row - self.low.y)) * self.stride as i32 + (squares.x - self.low.x)) & self.mask as i32;
        [has_row.select(first, zero), has_row.select(first + squares.columns, zero)]
    }

    /// Whether it wraps within a row of some square, or may do so since that is more than so many cells wide.
    #[inline(always)]
    pub fn has_seam_in<S: Wide>(&self, squares: &Squares<S>, widest: i32) -> bool {
        if !self.wraps() {
            return false;
        }
        let mut has_seam = squares.rows.max(squares.columns).simd_gt(widest);
        for row in 0..squares.most_rows().min(widest) {
            has_seam |= self.keys_of_row(squares, row)[1].simd_gt(self.keys as i32);
        }
        has_seam.any_true()
    }

    /// The key of an occupied cell.
    #[inline(always)]
    pub fn key(&self, cell: IVec2) -> u32 {
        let offset = (cell - self.low).as_uvec2();
        self.first_key + (offset.y.wrapping_mul(self.stride).wrapping_add(offset.x) & self.mask)
    }

    /// The keys of the occupied cells of a row from one column to another: one run, or two where the table wraps.
    #[inline(always)]
    pub fn row(&self, y: i32, low: i32, high: i32) -> [Range<usize>; 2] {
        if low > high {
            return [0..0, 0..0];
        }
        let start = self.key(IVec2::new(low, y)) as usize;
        let end = start + ((high - low + 1) as usize).min(self.keys as usize);
        let (first, last) = (self.first_key as usize, (self.first_key + self.keys) as usize);
        [start..end.min(last), first..first + end.saturating_sub(last)]
    }
}
