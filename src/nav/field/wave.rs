//! Solves the eikonal equation over a graph of cells, so that slopes point in any direction and not just eight. A crowd
//! makes the cells under it dear, as in Treuille, Cooper and Popović's "Continuum Crowds".

use crate::{math, storage};
use glam::Vec2;

const UNREACHED: f32 = f32::MAX;
/// A cell that stands for all that cannot be walked to. It is its own neighbour, and is never reached.
pub(super) const NOWHERE: u32 = 0;

#[derive(Default)]
pub(super) struct Wave {
    /// By cell: its neighbour on each side.
    pub neighbours: Vec<[u32; 4]>,
    /// By cell: the cost of crossing it.
    pub rates: Vec<f32>,
    /// By cell: the cost from there. A cell on the front holds its tentative cost, negated.
    costs: Vec<f32>,
    front: Vec<u32>,
    /// Cells that start the wave once it has spread to their cost.
    seeds: Vec<(f32, u32)>,
    /// What is taken off every seed's cost, as that of a long way would leave too few bits for a slope.
    base: f32,
}

#[inline(always)]
fn settled(cost: f32) -> f32 {
    if cost < 0.0 { UNREACHED } else { cost }
}

/// The cost at a cell, from the lower settled neighbour along each axis.
#[inline(always)]
fn arrival(across: f32, along: f32, rate: f32) -> f32 {
    let apart = across - along;
    if apart.abs() >= rate {
        math::min(across, along) + rate
    } else {
        0.5 * (across + along + (2.0 * rate * rate - apart * apart).sqrt())
    }
}

impl Wave {
    pub fn reset(&mut self, cells: usize) {
        self.neighbours.clear();
        self.rates.clear();
        self.costs.clear();
        self.seeds.clear();
        storage::resize(&mut self.neighbours, cells, [NOWHERE; 4]);
        storage::resize(&mut self.rates, cells, 0.0);
        storage::resize(&mut self.costs, cells, UNREACHED);
    }

    pub fn seed(&mut self, cell: u32, cost: f32) {
        storage::push(&mut self.seeds, (cost, cell));
    }

    /// Settles the front in bands narrow enough that the order within one hardly matters. Returns the work done.
    pub fn spread(&mut self, band: f32) -> usize {
        let Self { neighbours, rates, costs, front, seeds, base } = self;
        seeds.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        *base = seeds.last().map_or(0.0, |seed| seed.0);
        let base = *base;
        let (mut lowest, mut work) = (UNREACHED, 0);
        front.clear();
        while !(front.is_empty() && seeds.is_empty()) {
            let level = math::min(lowest, seeds.last().map_or(UNREACHED, |seed| seed.0 - base + 1.0)) + band;
            while let Some((cost, cell)) = seeds.pop_if(|seed| seed.0 - base + 1.0 <= level) {
                let known = &mut costs[cell as usize];
                if *known == UNREACHED {
                    front.push(cell);
                }
                if settled(*known) == UNREACHED {
                    *known = -math::min(cost - base + 1.0, known.abs());
                }
            }
            let (mut kept, count) = (0, front.len());
            lowest = UNREACHED;
            for at in 0..count {
                let cell = front[at] as usize;
                let cost = costs[cell].abs();
                if cost > level {
                    front[kept] = cell as u32;
                    kept += 1;
                    lowest = math::min(lowest, cost);
                    continue;
                }
                costs[cell] = cost;
                for next in neighbours[cell] {
                    let known = costs[next as usize];
                    if settled(known) == UNREACHED && next != NOWHERE {
                        let [east, south, west, north] =
                            neighbours[next as usize].map(|cell| settled(costs[cell as usize]));
                        let cost = arrival(math::min(east, west), math::min(south, north), rates[next as usize]);
                        let cost = math::min(cost, known.abs());
                        costs[next as usize] = -cost;
                        lowest = math::min(lowest, cost);
                        if known == UNREACHED {
                            front.push(next);
                        }
                    }
                }
            }
            front.drain(kept..count);
            work += 1 + count / 4;
        }
        work
    }

    /// Whether a cell has kept the cost that it was seeded with.
    pub fn has_cost(&self, cell: u32, cost: f32) -> bool {
        self.costs[cell as usize] == cost - self.base + 1.0
    }

    /// The way downhill from a cell that has been reached. Where the wave started it may be zero.
    #[inline]
    pub fn slope(&self, cell: usize) -> Option<Vec2> {
        let own = Some(self.costs[cell]).filter(|&cost| cost != UNREACHED)?;
        let sides = self.neighbours[cell];
        let along = |axis: usize| {
            let (ahead, back) = (self.costs[sides[axis] as usize], self.costs[sides[axis + 2] as usize]);
            // One side alone would gather a crowd into stripes, but beside a wall or on a ridge it is all there is.
            if (own..UNREACHED).contains(&math::max(back, ahead)) {
                0.5 * (back - ahead)
            } else if back < ahead {
                -math::max(own - back, 0.0)
            } else {
                math::max(own - ahead, 0.0)
            }
        };
        let slope = Vec2::new(along(0), along(1));
        let beside = sides[if slope.x < 0.0 { 2 } else { 0 }];
        let corner = self.neighbours[beside as usize][if slope.y < 0.0 { 3 } else { 1 }];
        // Where the ways round both sides of a corner are equally good, the slope points straight at it.
        if slope.x != 0.0 && slope.y != 0.0 && corner == NOWHERE {
            return Some(slope * if slope.x.abs() > slope.y.abs() { Vec2::X } else { Vec2::Y });
        }
        Some(slope)
    }

    pub fn bytes(&self) -> usize {
        let Self { neighbours, rates, costs, front, seeds, base: _ } = self;
        storage::bytes(neighbours)
            + storage::bytes(rates)
            + storage::bytes(costs)
            + storage::bytes(front)
            + storage::bytes(seeds)
    }
}
