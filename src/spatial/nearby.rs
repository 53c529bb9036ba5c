//! Searches of the index that work outward from a point, and stop as soon as they can.

use super::index::{Grid, Index, Sought};
use crate::lanes::{self, GROUP};
use crate::math;
use crate::simd::dispatch;
use fearless_simd::{Level, Simd, f32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;

/// Squared distances and slots, the nearest first.
pub(crate) type Nearest = SmallVec<[(f32, usize); 32]>;

/// What one agent looks for.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub level: Level,
    /// It does not find itself.
    pub seeker: usize,
    pub from: Vec2,
    pub radius: f32,
    pub sought: Sought,
}

impl Index {
    /// Offers `meet` the slot and the squared distance of those who are sought. It may answer with a squared distance,
    /// beyond which it wants no more.
    ///
    /// Rows are scanned outward. Of a heap, only some are offered.
    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, search: Search, mut meet: impl FnMut(usize, f32) -> Option<f32>) {
        let Search { seeker, from, radius, sought, .. } = search;
        let Some([low, high]) = self.narrow(from - radius, from + radius, sought).filter(|_| radius > 0.0) else {
            return;
        };
        let mut limit = (radius * radius).next_down();
        for Grid { table, .. } in &self.grids {
            let cells = self.cells_over(table, low, high);
            if cells.is_empty() {
                continue;
            }
            let middle = table.cell(from).y.clamp(cells.low.y, cells.high.y);
            for (mut y, step) in [(middle, 1), (middle - 1, -1)] {
                while (cells.low.y..=cells.high.y).contains(&y) {
                    let apart = math::max(
                        (from.y - y as f32 * table.cell_size).abs() - 0.5 * table.cell_size - self.margin(),
                        0.0,
                    );
                    if apart * apart > limit {
                        break;
                    }
                    let reach = Vec2::new((limit - apart * apart).sqrt() + self.margin(), 0.0);
                    let first_column = cells.low.x.max(table.cell(from - reach).x);
                    let last_column = cells.high.x.min(table.cell(from + reach).x);
                    self.for_runs(
                        table,
                        y,
                        first_column,
                        last_column,
                        #[inline(always)]
                        |run| {
                            for first in run.clone().step_by(GROUP) {
                                let places = first..first + GROUP;
                                let x = f32x8::from_slice(simd, &self.x[places.clone()]) - from.x;
                                let z = f32x8::from_slice(simd, &self.z[places.clone()]) - from.y;
                                let hits = (x * x + z * z).simd_le(limit) & sought.takes(simd, &self.kinds[places]);
                                for lane in lanes::each(hits.to_bitmask() & ((1 << (run.end - first).min(GROUP)) - 1)) {
                                    let (position, slot) =
                                        (self.position(first + lane), self.slots[first + lane] as usize);
                                    let squared = position.distance_squared(from);

                                    if squared <= limit && slot != seeker && self.is_in_row(table, first + lane, y) {
                                        limit = meet(slot, squared).unwrap_or(limit);
                                    }
                                }
                            }
                        },
                    );
                    y += step;
                }
            }
        }
    }

    #[inline(never)]
    fn scan_with(&self, search: Search, meet: &mut dyn FnMut(usize, f32) -> Option<f32>) {
        dispatch!(search.level, simd => self.scan(simd, search, &mut *meet));
    }

    /// Of two who are equally near, it is the one in the lower slot.
    pub fn nearest(&self, search: Search) -> Option<usize> {
        let mut nearest = (f32::MAX, usize::MAX);
        dispatch!(search.level, simd => self.scan(simd, search, #[inline(always)] |slot, squared| {
            if (squared, slot) < nearest {
                nearest = (squared, slot);
            }
            Some(squared)
        }));
        Some(nearest.1).filter(|&slot| slot != usize::MAX)
    }

    /// Like `nearest`, for up to `most` agents that `accept` takes.
    pub fn several_nearest(&self, search: Search, most: usize, mut accept: impl FnMut(usize) -> bool) -> Nearest {
        let mut found = Nearest::new();
        self.scan_with(search, &mut |slot, squared| {
            let rank = found.partition_point(|&other| other < (squared, slot));
            if rank < most && accept(slot) {
                found.truncate(most - 1);
                found.insert(rank, (squared, slot));
            }
            found.get(most - 1).map(|furthest| furthest.0)
        });
        found
    }

    /// How many `accept` takes, up to `most`.
    pub fn count_near(&self, search: Search, most: usize, mut accept: impl FnMut(usize) -> bool) -> usize {
        let mut count = 0;
        self.scan_with(search, &mut |slot, _| {
            count += usize::from(accept(slot));
            (count == most).then_some(-1.0)
        });
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::test_crowd::{WIDTHS, scattered};

    #[test]
    fn the_vector_search_finds_what_a_plain_scan_finds() {
        for spread in [30.0, 5000.0] {
            let (agents, _, index) = scattered(1500, spread);
            for (seeker, body) in agents.bodies.iter().enumerate().step_by(7) {
                let distance = |other: &usize| agents.bodies[*other].position.distance_squared(body.position);
                let accept = |other: usize| !other.is_multiple_of(3);
                let radius = spread / 5.0;
                let enemies = (0..agents.slots()).filter(|other| {
                    agents.vitals[*other].team == 1 && *other != seeker && distance(other) < radius * radius
                });
                let plain =
                    enemies.clone().filter(|&other| accept(other)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
                for level in WIDTHS.map(|width| width.level()) {
                    let search = Search { level, seeker, from: body.position, radius, sought: Sought::teams(2) };
                    assert_eq!(index.several_nearest(search, 1, accept).first().map(|found| found.1), plain);
                    assert_eq!(
                        index.nearest(search),
                        enemies.clone().min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    );
                }
            }
        }
    }
}
