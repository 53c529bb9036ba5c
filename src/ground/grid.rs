//! Columns of surfaces, with a wall all round, so that a neighbour of an open cell always exists.
//!
//! Floor 0 is the lowest surface of a column, and all below it is solid. The surfaces above it are slabs, and are stored
//! after the last column, so ground with one level is a plain array.

use crate::lanes::{self, Pairs, Wide, WidePoints};
use crate::math;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use std::ops::Range;

/// The highest cost of a cell that can be walked on.
pub(super) const COSTLIEST: u8 = 253;
/// Blocks walking but not sight, as water does.
pub(super) const LOW: u8 = 254;
pub(super) const WALL: u8 = 255;
/// The side of a tile. A grid is a whole number of them.
pub(crate) const TILE: i32 = 32;
/// The top of a wall that has no height, and a step or a slope that has no limit.
pub(crate) const ENDLESS: f32 = f32::MAX;
/// The most surfaces in a column.
pub(super) const FLOORS: usize = 255;
/// The steps to a cell's four neighbours. Each is opposite the one that is two further on.
pub(crate) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// One surface of one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Site {
    pub cell: IVec2,
    pub floor: u8,
    /// Into the grid's `cells` and `heights`.
    pub index: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// The low corner of cell (0, 0).
    pub origin: Vec2,
    pub cell: f32,
    per_metre: f32,
    pub size: IVec2,
    /// By surface.
    pub(crate) cells: Vec<u8>,
    /// By surface. Empty if the ground is flat at 0.
    pub(crate) heights: Vec<f32>,
    /// By column, and one more: where its upper surfaces start. Empty if no column has any.
    stacks: Vec<u32>,
    /// By column: the height of the top of its wall. Empty if all walls are endless.
    pub(super) tops: Vec<f32>,
    /// Neighbouring surfaces are joined if they differ by no more than this.
    pub(crate) step: f32,
}

impl Grid {
    /// All wall, with room for `inner` cells from (1, 1), whose low corner is `origin`.
    pub(super) fn walled(origin: Vec2, cell: f32, inner: IVec2) -> Self {
        let size = (inner + 1 + TILE) / TILE * TILE;
        Self {
            origin: origin - cell,
            cell,
            per_metre: 1.0 / cell,
            size,
            cells: vec![WALL; (size.x * size.y) as usize],
            heights: Vec::new(),
            stacks: Vec::new(),
            tops: Vec::new(),
            step: ENDLESS,
        }
    }

    #[inline(always)]
    pub(super) fn columns(&self) -> usize {
        (self.size.x * self.size.y) as usize
    }

    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        self.heights.is_empty()
    }

    /// Whether it is made of floors, which have edges and may lie above each other, and is not one sheet.
    #[inline(always)]
    pub fn has_floors(&self) -> bool {
        self.step != ENDLESS
    }

    /// A point in units of cells.
    #[inline(always)]
    pub(crate) fn local(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.per_metre
    }

    /// The cell of a point in units of cells. Outside the grid, it is a cell of the wall.
    #[inline(always)]
    pub(crate) fn clamped(&self, local: Vec2) -> IVec2 {
        #[allow(unsafe_code)]
        let whole = |at: f32, size: i32| {
            let inside = math::min(math::max(at, 0.0), (size - 1) as f32);
            // SAFETY: it lies between 0 and the size, even if `at` is not a number. A checked cast is four times as long.
            unsafe { inside.to_int_unchecked() }
        };
        IVec2::new(whole(local.x, self.size.x), whole(local.y, self.size.y))
    }

    /// `clamped`, for a vector of points.
    #[inline(always)]
    pub(crate) fn clamped_each<S: Wide>(&self, Pairs { x, y }: WidePoints<S>) -> [S::Ints; 2] {
        let last = (self.size - 1).as_vec2();
        [lanes::min(lanes::max(x, 0.0), last.x).to_int(), lanes::min(lanes::max(y, 0.0), last.y).to_int()]
    }

    /// `cell_at`, for a vector of points.
    #[inline(always)]
    pub(super) fn cells_at<S: Wide>(&self, points: WidePoints<S>) -> [S::Ints; 2] {
        self.clamped_each::<S>(Pairs { x: points.x - self.origin.x, y: points.y - self.origin.y } * self.per_metre)
    }

    #[inline(always)]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        self.clamped(self.local(point))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, cell: IVec2) -> bool {
        (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32
    }

    #[inline(always)]
    pub(crate) fn column(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    #[inline(always)]
    pub(super) fn cell_of(&self, column: usize) -> IVec2 {
        IVec2::new((column % self.size.x as usize) as i32, (column / self.size.x as usize) as i32)
    }

    #[inline(always)]
    pub fn centre(&self, cell: IVec2) -> Vec2 {
        self.origin + (cell.as_vec2() + 0.5) * self.cell
    }

    /// The indices of the surfaces above the lowest, for a run of columns.
    #[inline(always)]
    pub(crate) fn uppers(&self, columns: Range<usize>) -> Range<usize> {
        if self.stacks.is_empty() {
            return 0..0;
        }
        self.stacks[columns.start] as usize..self.stacks[columns.end] as usize
    }

    #[inline(always)]
    pub(crate) fn lowest(&self, cell: IVec2) -> Site {
        Site { cell, floor: 0, index: self.column(cell) }
    }

    #[inline(always)]
    pub(crate) fn site(&self, cell: IVec2, floor: u8) -> Option<Site> {
        let column = self.column(cell);
        if floor == 0 {
            return Some(Site { cell, floor, index: column });
        }
        self.uppers(column..column + 1).nth(usize::from(floor) - 1).map(|index| Site { cell, floor, index })
    }

    /// The surfaces of a column, from the lowest up.
    #[inline]
    pub(crate) fn sites(&self, cell: IVec2) -> impl Iterator<Item = Site> + use<> {
        let column = self.column(cell);
        let indices = std::iter::once(column).chain(self.uppers(column..column + 1));
        indices.zip(0..=u8::MAX).map(move |(index, floor)| Site { cell, floor, index })
    }

    #[inline(always)]
    pub(crate) fn height(&self, site: Site) -> f32 {
        self.heights.get(site.index).copied().unwrap_or(0.0)
    }

    /// The surface of a column that is nearest to a height.
    #[inline(always)]
    pub(crate) fn nearest_site(&self, cell: IVec2, height: f32) -> Site {
        let lowest = self.lowest(cell);
        let uppers = self.uppers(lowest.index..lowest.index + 1);
        if uppers.is_empty() {
            return lowest;
        }
        let heights = &self.heights[uppers.clone()];
        let below = heights.partition_point(|&upper| upper <= height);
        let under = if below > 0 { heights[below - 1] } else { self.heights[lowest.index] };
        let is_void = below == 0 && self.cells[lowest.index] == WALL;
        let floor =
            below + usize::from(heights.get(below).is_some_and(|over| is_void || over - height < height - under));
        if floor == 0 { lowest } else { Site { cell, floor: floor as u8, index: uppers.start + floor - 1 } }
    }

    /// The surface of a neighbouring column that a surface is joined to, if that is at most `rise` above or below it.
    #[inline(always)]
    pub(crate) fn neighbour(&self, site: Site, side: IVec2, rise: f32) -> Option<Site> {
        let cell = site.cell + side;
        if rise == ENDLESS {
            return Some(self.lowest(cell));
        }
        let height = self.height(site);
        let next = self.nearest_site(cell, height);
        let there = self.height(next);
        // A join must be the same from both sides.
        ((there - height).abs() <= rise && self.nearest_site(site.cell, there).floor == site.floor).then_some(next)
    }

    /// The height of a surface at a point of its cell, interpolated between the centres of the surfaces around it.
    pub(crate) fn height_on(&self, site: Site, point: Vec2) -> f32 {
        if self.is_flat() {
            return 0.0;
        }
        let own = self.heights[site.index];
        let local = self.local(point) - 0.5;
        let low = self.clamped(local).min(self.size - 2);
        let (mut sum, mut total) = (0.0, 0.0);
        for offset in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let other = self.nearest_site(low + offset, own);
            let (kind, height) = (self.cells[other.index], self.heights[other.index]);
            // Water is level with water, and land with land.
            let alike = if self.cells[site.index] == LOW { kind == LOW } else { kind <= COSTLIEST };
            if alike && 0.5 * (height - own).abs() <= self.step_around(other.cell - site.cell) {
                let nearness = Vec2::ONE - (local - other.cell.as_vec2()).abs();
                let weight = math::max(nearness.x, 0.0) * math::max(nearness.y, 0.0);
                sum += weight * (height - own);
                total += weight;
            }
        }
        if total > 1e-6 { own + sum / total } else { own }
    }

    /// Whether [`Grid::height_on`] is the same all over a surface that is not at the rim.
    pub(super) fn is_level_at(&self, site: Site) -> bool {
        let own = self.height(site);
        cells_in(site.cell - 1, site.cell + 1).map(|cell| self.nearest_site(cell, own)).all(|other| {
            let apart = (self.height(other) - own).abs();
            apart == 0.0 || self.cells[other.index] == WALL || 0.5 * apart > self.step_around(other.cell - site.cell)
        })
    }

    /// Half of what a surface may differ by from one beside it or diagonally across from it.
    #[inline(always)]
    fn step_around(&self, offset: IVec2) -> f32 {
        if offset.x != 0 && offset.y != 0 { self.step } else { 0.5 * self.step }
    }

    /// The height up to which a column is solid.
    #[inline(always)]
    pub(super) fn solid_top(&self, column: usize) -> f32 {
        if self.cells[column] == WALL {
            self.tops.get(column).copied().unwrap_or(ENDLESS)
        } else {
            self.heights.get(column).copied().unwrap_or(0.0)
        }
    }

    /// Replaces all upper surfaces. Each is a column, a height and a cell, and they come by column and then upward.
    pub(super) fn set_uppers(&mut self, uppers: &[(u32, f32, u8)]) {
        let columns = self.columns();
        self.cells.truncate(columns);
        self.cells.extend(uppers.iter().map(|upper| upper.2));
        self.heights.resize(columns, 0.0);
        self.heights.extend(uppers.iter().map(|upper| upper.1));
        self.stacks = Vec::new();
        if uppers.is_empty() {
            return;
        }
        self.stacks.reserve_exact(columns + 1);
        for (at, upper) in uppers.iter().enumerate() {
            self.stacks.resize(upper.0 as usize + 1, (columns + at) as u32);
        }
        self.stacks.resize(columns + 1, (columns + uppers.len()) as u32);
    }

    /// What [`Grid::set_uppers`] takes.
    pub(super) fn list_uppers(&self) -> Vec<(u32, f32, u8)> {
        let mut uppers = Vec::new();
        for column in 0..self.stacks.len().saturating_sub(1) {
            uppers.extend(self.uppers(column..column + 1).map(|at| (column as u32, self.heights[at], self.cells[at])));
        }
        uppers
    }
}

/// The cells from `low` to `high`, both included, row by row.
pub(crate) fn cells_in(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}

/// The borders that a segment crosses: the step into the next cell, and the share of the segment before it.
pub(crate) struct Trace {
    left: IVec2,
    sign: IVec2,
    /// For each axis, the share at which the next border comes, and the share from one border to the next.
    next: Vec2,
    stride: Vec2,
}

impl Grid {
    /// It leads from the cell of one point to that of another, never diagonally.
    #[inline]
    pub(crate) fn trace(&self, from: Vec2, to: Vec2) -> Trace {
        let (from, to) = (self.local(from), self.local(to));
        let (first, along) = (self.clamped(from), to - from);
        let offset = self.clamped(to) - first;
        let border = (first + offset.signum().max(IVec2::ZERO)).as_vec2();
        let stride = Vec2::ONE / along.abs().max(Vec2::splat(1e-9));
        Trace { left: offset.abs(), sign: offset.signum(), next: (border - from).abs() * stride, stride }
    }
}

impl Iterator for Trace {
    type Item = (IVec2, f32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left.x > 0 && (self.left.y == 0 || self.next.x < self.next.y) {
            let share = self.next.x;
            self.left.x -= 1;
            self.next.x += self.stride.x;
            Some((self.sign.with_y(0), share))
        } else if self.left.y > 0 {
            let share = self.next.y;
            self.left.y -= 1;
            self.next.y += self.stride.y;
            Some((self.sign.with_x(0), share))
        } else {
            None
        }
    }
}
