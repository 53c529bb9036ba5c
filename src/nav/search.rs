//! A* over the cells of a small window, in eight directions and without cutting corners. Costs are integers.

use super::grid::{COSTLIEST, Grid};
use glam::IVec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A step costs one of these times the sum of its two cells' costs.
pub(super) const STRAIGHT: u32 = 70;
const DIAGONAL: u32 = 99;
pub(super) const UNREACHED: u32 = u32::MAX;
/// How far a window may reach from its middle.
pub(super) const REACH: i32 = 80;
const SIDE: i32 = 2 * REACH + 1;

const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The cost of the shortest way between two cells, if all cells between cost `cost`.
#[inline]
pub(super) fn octile(from: IVec2, to: IVec2, cost: u8) -> u32 {
    let offset = (to - from).abs().as_uvec2();
    2 * u32::from(cost) * (STRAIGHT * offset.max_element() + (DIAGONAL - STRAIGHT) * offset.min_element())
}

#[derive(Clone, Copy, Default)]
struct Visit {
    cost: u32,
    run: u16,
    step: u8,
    closed: bool,
}

#[derive(Default)]
pub(super) struct Search {
    visits: Vec<Visit>,
    open: BinaryHeap<Reverse<u64>>,
    run: u16,
    low: IVec2,
    /// Cells expanded, for the caller to charge and reset.
    pub work: usize,
}

impl Search {
    #[inline(always)]
    fn place(&self, cell: IVec2) -> usize {
        ((cell.y - self.low.y) * SIDE + cell.x - self.low.x) as usize
    }

    /// Searches from an open cell, between `low` and `high`. With a goal and the cheapest cost of the grid, it stops
    /// there, or gives up after `most` cells. Returns whether it got there.
    pub fn run(
        &mut self,
        grid: &Grid,
        (low, high): (IVec2, IVec2),
        start: IVec2,
        goal: Option<(IVec2, u8)>,
        most: usize,
    ) -> bool {
        self.run = self.run.wrapping_add(1);
        if self.run <= 1 {
            self.visits.clear();
            self.visits.resize((SIDE * SIDE) as usize, Visit::default());
            self.run = 1;
        }
        self.low = low;
        self.open.clear();
        let first = self.place(start);
        self.visits[first] = Visit { cost: 0, run: self.run, step: 0, closed: false };
        self.open.push(Reverse(first as u64));
        let mut expanded = 0;
        while let Some(Reverse(key)) = self.open.pop() {
            let place = key as u16 as usize;
            if std::mem::replace(&mut self.visits[place].closed, true) {
                continue;
            }
            let cell = low + IVec2::new(place as i32 % SIDE, place as i32 / SIDE);
            if goal.is_some_and(|goal| goal.0 == cell) || expanded == most {
                return expanded < most;
            }
            (expanded, self.work) = (expanded + 1, self.work + 1);
            let (so_far, own) = (self.visits[place].cost, u32::from(grid.cost(cell)));
            let mut costs = [0; STEPS.len()];
            for (cost, step) in costs.iter_mut().zip(STEPS) {
                *cost = grid.cost(cell + IVec2::from(step));
            }
            for (step, &cost) in costs.iter().enumerate() {
                let next = cell + IVec2::from(STEPS[step]);
                let squeezed = step >= 4 && costs[step - 4].max(costs[(step - 3) % 4]) > COSTLIEST;
                if cost > COSTLIEST || squeezed || next.cmplt(low).any() || next.cmpgt(high).any() {
                    continue;
                }
                let cost = so_far + (own + u32::from(cost)) * if step < 4 { STRAIGHT } else { DIAGONAL };
                let place = self.place(next);
                if self.visits[place].run != self.run || cost < self.visits[place].cost {
                    self.visits[place] = Visit { cost, run: self.run, step: step as u8, closed: false };
                    // Of equal totals, the cell nearer the goal goes first, so open ground is crossed in a line.
                    let left = goal.map_or(0, |(goal, cheapest)| octile(next, goal, cheapest));
                    self.open.push(Reverse(
                        u64::from(cost + left) << 32 | u64::from((left >> 6).min(0xffff)) << 16 | place as u64,
                    ));
                }
            }
        }
        false
    }

    /// The cost of getting to a cell of the last run's window.
    pub fn cost(&self, cell: IVec2) -> u32 {
        Some(self.visits[self.place(cell)]).filter(|visit| visit.run == self.run).map_or(UNREACHED, |visit| visit.cost)
    }

    /// The cells from the last run's start to `goal`, which it reached.
    pub fn path(&self, goal: IVec2, out: &mut Vec<IVec2>) {
        let before = |&cell: &IVec2| {
            Some(self.visits[self.place(cell)])
                .filter(|visit| visit.cost > 0)
                .map(|visit| cell - IVec2::from(STEPS[usize::from(visit.step)]))
        };
        out.clear();
        out.extend(std::iter::successors(Some(goal), before));
        out.reverse();
    }
}
