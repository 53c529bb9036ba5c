//! Columns of surfaces, with a wall all round, so that a neighbour of an open cell always exists.
//!
//! Floor 0 is the lowest surface of a column, and all below it is solid. The surfaces above it are slabs, and are stored
//! after the last column, so ground with one level is a plain array.

use super::stacks::Stacks;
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

/// The bits of a surface's marks that say that a wall too thin for a cell stands on one of its [`SIDES`].
pub(super) const FENCES: u8 = 0b1111;
/// The mark of a surface that is part of a floor or of a mesh, and so ends in a cliff. Bare terrain has none.
pub(super) const BUILT: u8 = 1 << 4;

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
    pub(super) stacks: Stacks,
    /// By surface: the height of the top of its wall. Empty if no wall has a height.
    pub(super) tops: Vec<f32>,
    /// By surface: its [`FENCES`], and [`BUILT`]. Empty if the ground has no floors.
    pub(super) marks: Vec<u8>,
    /// A built surface is joined to its neighbours if they differ by no more than this.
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
            stacks: Stacks::default(),
            tops: Vec::new(),
            marks: Vec::new(),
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

    /// The indices of a column's surfaces above the lowest.
    #[inline(always)]
    pub(crate) fn uppers(&self, column: usize) -> Range<usize> {
        self.stacks.of(column)
    }

    /// Whether a run of columns has nothing but one surface each, with no thin wall between.
    #[inline(always)]
    pub(crate) fn is_one_sheet(&self, columns: Range<usize>) -> bool {
        let has_no_fence = |marks: &[u8]| marks.iter().fold(0, |all, marks| all | marks) & FENCES == 0;
        self.stacks.are_empty(columns.clone()) && self.marks.get(columns).is_none_or(has_no_fence)
    }

    #[inline(always)]
    pub(super) fn marks(&self, site: Site) -> u8 {
        self.marks.get(site.index).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn is_built(&self, site: Site) -> bool {
        self.marks(site) & BUILT != 0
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
        self.uppers(column).nth(usize::from(floor) - 1).map(|index| Site { cell, floor, index })
    }

    /// The surfaces of a column, from the lowest up.
    #[inline]
    pub(crate) fn sites(&self, cell: IVec2) -> impl Iterator<Item = Site> + use<> {
        let column = self.column(cell);
        let indices = std::iter::once(column).chain(self.uppers(column));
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
        let uppers = self.uppers(lowest.index);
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
        if rise == ENDLESS && !self.has_floors() {
            return Some(self.lowest(cell));
        }
        let height = self.height(site);
        let next = self.nearest_site(cell, height);
        let (there, own_marks, their_marks) = (self.height(next), self.marks(site), self.marks(next));
        let most = if (own_marks | their_marks) & BUILT != 0 { math::min(rise, self.step) } else { rise };
        let is_fenced = (own_marks | their_marks) & FENCES != 0
            && (own_marks & fence_on(side)) | (their_marks & fence_on(-side)) != 0;
        // A join must be the same from both sides.
        let is_joined = (there - height).abs() <= most && self.nearest_site(site.cell, there).floor == site.floor;
        (is_joined && !is_fenced).then_some(next)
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
            if alike && !self.has_cliff_between(site, other) {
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
            self.height(other) == own || self.cells[other.index] == WALL || self.has_cliff_between(site, other)
        })
    }

    /// For two surfaces that lie beside each other, or diagonally across.
    #[inline(always)]
    fn has_cliff_between(&self, site: Site, other: Site) -> bool {
        let offset = other.cell - site.cell;
        let most = if offset.x != 0 && offset.y != 0 { self.step } else { 0.5 * self.step };
        0.5 * (self.height(other) - self.height(site)).abs() > most && (self.is_built(site) || self.is_built(other))
    }

    /// The height up to which a surface is solid: its own, or that of its wall.
    #[inline(always)]
    pub(super) fn solid_top(&self, index: usize) -> f32 {
        if self.cells[index] == WALL {
            self.tops.get(index).copied().unwrap_or(ENDLESS)
        } else {
            self.heights.get(index).copied().unwrap_or(0.0)
        }
    }
}

/// The bit of [`FENCES`] for one of the [`SIDES`].
#[inline(always)]
pub(super) fn fence_on(side: IVec2) -> u8 {
    1 << (side.y.abs() + 2 * i32::from(side.element_sum() < 0))
}

/// The cells from `low` to `high`, both included, row by row.
pub(crate) fn cells_in(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    // A `flat_map` of two ranges is several times slower in a `for` loop.
    let after = move |cell: &IVec2| match cell.x < high.x {
        true => Some(cell + IVec2::X),
        false => (cell.y < high.y).then(|| IVec2::new(low.x, cell.y + 1)),
    };
    std::iter::successors(low.cmple(high).all().then_some(low), after)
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
