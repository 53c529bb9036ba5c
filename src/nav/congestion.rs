//! How much a crowd slows those who would cross each cell, as in Treuille, Cooper and Popović's "Continuum Crowds".
//!
//! It is worked out afresh from where agents are, in each tick in which a flow field spreads, so it is no part of the state.

use super::grid::Grid;
use crate::storage;
use glam::{IVec2, Vec2};

/// What a cell holds when the ground around it is wholly covered by agents who cannot move.
const FULL: f32 = 8192.0;
/// Crossing such a cell counts as this many times more. Tuned on a horde that rounds the end of a wall.
const JAM_COST: f32 = 8.0;
/// An agent is spread over the cells within about this many metres.
const BLUR: f32 = 1.0;

#[derive(Default)]
pub(crate) struct Congestion {
    cells: Vec<u16>,
    /// The middle of each patch that has been added to.
    marked: Vec<IVec2>,
}

fn patch(grid: &Grid, middle: IVec2) -> impl Iterator<Item = std::ops::Range<usize>> {
    let reach = reach(grid);
    let (low, high) = ((middle - reach).max(IVec2::ZERO), (middle + reach).min(grid.size - 1));
    (low.y..high.y + 1).map(move |y| grid.index(low.with_y(y))..grid.index(high.with_y(y)) + 1)
}

fn reach(grid: &Grid) -> i32 {
    ((BLUR / grid.cell + 0.5) as i32).min(4)
}

impl Congestion {
    /// Sizes it for a grid. It is all clear between ticks.
    pub(super) fn fit(&mut self, grid: &Grid) {
        if self.cells.len() != grid.cells.len() {
            self.cells = vec![0; grid.cells.len()];
            self.marked.clear();
        }
    }

    /// Takes away all that has been added.
    pub(super) fn clear(&mut self, grid: &Grid) {
        for middle in self.marked.drain(..) {
            patch(grid, middle).for_each(|row| self.cells[row].fill(0));
        }
    }

    /// Adds an agent, of whose area `share` counts.
    #[inline]
    pub fn add(&mut self, grid: &Grid, position: Vec2, radius: f32, share: f32) {
        let side = (2 * reach(grid) + 1) as f32 * grid.cell;
        let amount = (FULL * share * std::f32::consts::PI * radius * radius / (side * side) + 0.5) as u16;
        let middle = grid.cell_at(position);
        for row in patch(grid, middle) {
            self.cells[row].iter_mut().for_each(|cell| *cell = cell.saturating_add(amount));
        }
        storage::push(&mut self.marked, middle);
    }

    /// What the cost of a cell is multiplied by.
    #[inline(always)]
    pub(super) fn factor(&self, index: usize) -> f32 {
        1.0 + f32::from(self.cells[index]) * (JAM_COST / FULL)
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.cells) + storage::bytes(&self.marked)
    }
}
