//! A byte for each cell, with a wall all round, so that a neighbour of an open cell always exists.

use crate::math;
use glam::{IVec2, Vec2};

/// The highest cost of a cell that can be walked on.
pub(super) const COSTLIEST: u8 = 253;
/// Blocks walking but not sight, as water does.
pub(super) const LOW: u8 = 254;
pub(super) const WALL: u8 = 255;
/// The side of a sector. A grid is a whole number of them.
pub(super) const SECTOR: i32 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// The low corner of cell (0, 0).
    pub origin: Vec2,
    pub cell: f32,
    per_metre: f32,
    pub size: IVec2,
    pub cells: Vec<u8>,
}

impl Grid {
    /// All wall, with room for `inner` cells from (1, 1), whose low corner is `origin`.
    pub fn walled(origin: Vec2, cell: f32, inner: IVec2) -> Self {
        let size = (inner + 1 + SECTOR) / SECTOR * SECTOR;
        Self { origin: origin - cell, cell, per_metre: 1.0 / cell, size, cells: vec![WALL; (size.x * size.y) as usize] }
    }

    /// A point in units of cells.
    #[inline(always)]
    pub fn local(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.per_metre
    }

    /// The cell of a point in units of cells. Outside the grid, it is a cell of the wall.
    #[inline(always)]
    pub fn clamped(&self, local: Vec2) -> IVec2 {
        IVec2::new((local.x as i32).clamp(0, self.size.x - 1), (local.y as i32).clamp(0, self.size.y - 1))
    }

    #[inline(always)]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        self.clamped(self.local(point))
    }

    #[inline(always)]
    pub fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    #[inline(always)]
    pub fn cell_of(&self, index: u32) -> IVec2 {
        IVec2::new((index % self.size.x as u32) as i32, (index / self.size.x as u32) as i32)
    }

    #[inline(always)]
    pub fn centre(&self, cell: IVec2) -> Vec2 {
        self.origin + (cell.as_vec2() + 0.5) * self.cell
    }

    #[inline(always)]
    pub fn cost(&self, cell: IVec2) -> u8 {
        self.cells[self.index(cell)]
    }

    #[inline(always)]
    pub fn is_open(&self, cell: IVec2) -> bool {
        self.cost(cell) <= COSTLIEST
    }

    /// Whether an index could be that of an open cell, whatever obstacles there are.
    pub fn is_inner(&self, index: u32) -> bool {
        let cell = self.cell_of(index);
        cell.cmpgt(IVec2::ZERO).all() && cell.cmplt(self.size - 1).all()
    }

    /// Whether every cell of a row, from `low` to `high`, costs at most `most`.
    #[inline(always)]
    pub fn row_within(&self, y: i32, low: i32, high: i32, most: u8) -> bool {
        self.cells[self.index(IVec2::new(low, y))..=self.index(IVec2::new(high, y))].iter().all(|&cost| cost <= most)
    }

    /// Whether a square of half-side `half` cells can slide from `from` to `to` over cells that cost at most `most`.
    pub fn is_clear(&self, from: Vec2, to: Vec2, half: f32, most: u8) -> bool {
        self.blocked_row(from, to, half, most).is_none()
    }

    /// A cell that stops such a square.
    pub fn blocker(&self, from: Vec2, to: Vec2, half: f32, most: u8) -> Option<IVec2> {
        let (y, mut columns) = self.blocked_row(from, to, half, most)?;
        Some(IVec2::new(columns.find(|&x| self.cost(IVec2::new(x, y)) > most)?, y))
    }

    /// A row that has such a cell, and the columns of it that the square passes over.
    #[inline(always)]
    fn blocked_row(&self, from: Vec2, to: Vec2, half: f32, most: u8) -> Option<(i32, std::ops::Range<i32>)> {
        let (from, to) = (self.local(from), self.local(to));
        let (low, high) = if from.y < to.y { (from, to) } else { (to, from) };
        // Even a ray is a little thick, so that it cannot slip between two cells that meet at a corner.
        let half = math::max(half, 0.01);
        let level = high.y - low.y < 1e-3;
        let slope = if level { 0.0 } else { (high.x - low.x) / (high.y - low.y) };
        for y in self.clamped(low - half).y..self.clamped(high + half).y + 1 {
            let enter = low.x + slope * math::max(y as f32 - half - low.y, 0.0);
            let leave = high.x - slope * math::max(high.y - (y as f32 + 1.0 + half), 0.0);
            let span = self.clamped(Vec2::new(math::min(enter, leave) - half, 0.0)).x
                ..self.clamped(Vec2::new(math::max(enter, leave) + half, 0.0)).x;
            if !self.row_within(y, span.start, span.end, most) {
                return Some((y, span.start..span.end + 1));
            }
        }
        None
    }

    /// The cell of `point` if `accept` takes it, or else the nearest that it takes within `reach` cells.
    #[inline]
    pub fn nearest(&self, point: Vec2, reach: i32, accept: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let middle = self.cell_at(point);
        if accept(middle) { Some(middle) } else { self.search_rings(point, middle, reach, &accept) }
    }

    fn search_rings(&self, point: Vec2, middle: IVec2, reach: i32, accept: &dyn Fn(IVec2) -> bool) -> Option<IVec2> {
        let mut best: Option<(f32, IVec2)> = None;
        for ring in 1..=reach.min(self.size.max_element()) {
            if best.is_some_and(|(distance, _)| distance < (ring as f32 - 0.5) * self.cell) {
                break;
            }
            let sides =
                (-ring..ring).flat_map(|along| [(along, -ring), (ring, along), (-along, ring), (-ring, -along)]);
            for cell in sides.map(|offset| middle + IVec2::from(offset)) {
                if cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all() && accept(cell) {
                    let distance = self.centre(cell).distance(point);
                    best = best.filter(|best| best.0 <= distance).or(Some((distance, cell)));
                }
            }
        }
        best.map(|best| best.1)
    }
}

/// The cells from `low` to `high`, both included, row by row.
pub(super) fn cells_in(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}
