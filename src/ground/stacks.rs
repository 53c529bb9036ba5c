//! The surfaces of one column, read and replaced as a whole. Replacing them costs the same on any size of ground.

use super::grid::{BUILT, ENDLESS, Grid, WALL};
use crate::column::record;
use crate::{math, storage};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::Range;

/// Metres by which joined surfaces may differ, unless a cell is wider than this.
pub(super) const USUAL_STEP: f32 = 0.75;

/// All that there is to one surface.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, packed(2))]
pub(super) struct Layer {
    pub height: f32,
    /// That of its wall.
    pub top: f32,
    pub cell: u8,
    pub marks: u8,
}

record!(Layer { height, top, cell, marks });

impl Layer {
    pub fn built(height: f32, cell: u8) -> Self {
        Self { height, top: ENDLESS, cell, marks: BUILT }
    }

    pub fn is_wall(self) -> bool {
        self.cell == WALL
    }
}

/// A column's surfaces, from the lowest up. There is at least one.
pub(super) type Stack = SmallVec<[Layer; 4]>;

/// What a grid has room to store. Each has all that those before it have.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
pub(crate) enum Relief {
    #[default]
    Flat,
    Hills,
    Floors,
}

/// Where the upper surfaces of each column are stored. A column has room for the next power of two of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Stacks {
    /// By column. Both are empty until there is an upper surface.
    counts: Vec<u8>,
    starts: Vec<u32>,
    /// The starts of rooms that are not in use, by the logarithm of their size.
    free: [Vec<u32>; 9],
    /// Of all columns.
    pub total: usize,
}

impl Stacks {
    #[inline(always)]
    pub fn of(&self, column: usize) -> Range<usize> {
        match self.counts.get(column) {
            None | Some(0) => 0..0,
            Some(&count) => self.starts[column] as usize..self.starts[column] as usize + usize::from(count),
        }
    }

    #[inline(always)]
    pub fn are_empty(&self, columns: Range<usize>) -> bool {
        self.counts.get(columns).is_none_or(|counts| counts.iter().fold(0, |any, count| any | count) == 0)
    }
}

impl Grid {
    pub(crate) fn relief(&self) -> Relief {
        match (self.has_floors(), self.is_flat()) {
            (true, _) => Relief::Floors,
            (false, false) => Relief::Hills,
            (false, true) => Relief::Flat,
        }
    }

    /// Makes room for a relief, unless it has that.
    pub(super) fn raise_relief(&mut self, relief: Relief) {
        if relief >= Relief::Hills && self.heights.is_empty() {
            self.heights = vec![0.0; self.cells.len()];
        }
        if relief >= Relief::Floors && self.marks.is_empty() {
            self.marks = vec![0; self.cells.len()];
            self.step = math::max(USUAL_STEP, self.cell);
        }
    }

    pub(super) fn stack(&self, column: usize) -> Stack {
        let layer = |index: usize| Layer {
            height: self.heights.get(index).copied().unwrap_or(0.0),
            top: if self.cells[index] == WALL { self.solid_top(index) } else { ENDLESS },
            cell: self.cells[index],
            marks: self.marks.get(index).copied().unwrap_or(0),
        };
        std::iter::once(column).chain(self.uppers(column)).map(layer).collect()
    }

    /// The grid must have the relief that the layers need.
    pub(super) fn set_stack(&mut self, column: usize, layers: &[Layer]) {
        self.resize_stack(column, layers.len() - 1);
        for (index, layer) in std::iter::once(column).chain(self.uppers(column)).zip(layers) {
            if self.tops.is_empty() && layer.top != ENDLESS {
                self.tops = vec![ENDLESS; self.cells.len()];
            }
            self.cells[index] = layer.cell;
            self.heights.get_mut(index).into_iter().for_each(|height| *height = layer.height);
            self.tops.get_mut(index).into_iter().for_each(|top| *top = layer.top);
            self.marks.get_mut(index).into_iter().for_each(|marks| *marks = layer.marks);
        }
    }

    fn resize_stack(&mut self, column: usize, uppers: usize) {
        let (old, columns) = (self.uppers(column), self.columns());
        if old.len() == uppers {
            return;
        }
        let stacks = &mut self.stacks;
        if stacks.counts.is_empty() {
            stacks.counts = vec![0; columns];
            stacks.starts = vec![0; columns];
        }
        stacks.counts[column] = uppers as u8;
        stacks.total = stacks.total + uppers - old.len();
        let size_class = |count: usize| count.next_power_of_two().ilog2() as usize;
        if !old.is_empty() {
            stacks.free[size_class(old.len())].push(old.start as u32);
        }
        if uppers == 0 {
            return;
        }
        if let Some(start) = stacks.free[size_class(uppers)].pop() {
            stacks.starts[column] = start;
            return;
        }
        stacks.starts[column] = self.cells.len() as u32;
        let surfaces = self.cells.len() + uppers.next_power_of_two();
        storage::resize(&mut self.cells, surfaces, WALL);
        storage::resize(&mut self.heights, surfaces, 0.0);
        storage::resize(&mut self.marks, surfaces, 0);
        if !self.tops.is_empty() {
            storage::resize(&mut self.tops, surfaces, ENDLESS);
        }
    }
}
