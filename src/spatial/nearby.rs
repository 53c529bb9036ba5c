//! Searches of the index that work outward from a point, and stop as soon as they can.

use super::index::{Cells, Grid, Index, Pieces, Sought, Table, Vicinity};
use crate::lanes::{self, Wide};
use crate::math;
use crate::simd::dispatch;
use fearless_simd::{Level, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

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

/// A row of a table's cells.
#[derive(Clone, Copy)]
struct Row<'a> {
    table: &'a Table,
    y: i32,
}

/// Takes the agents that a scan comes to.
trait Finder<S: Wide> {
    /// Takes those of `lanes` of the places from `first`, which are in `row` unless its table wraps.
    fn meet(&mut self, row: Row, first: usize, lanes: S::Mask, slots: S::Words, squared: S::Floats);

    /// The squared distance beyond which it wants no more.
    fn limit(&self) -> f32;
}

/// Keeps the nearest that each lane has met. It takes no branch, and meeting an agent twice does no harm.
struct Closest<S: Wide> {
    squared: S::Floats,
    slots: S::Words,
}

impl<S: Wide> Finder<S> for Closest<S> {
    #[inline(always)]
    fn meet(&mut self, _: Row, _: usize, lanes: S::Mask, slots: S::Words, squared: S::Floats) {
        let wins_tie = squared.simd_eq(self.squared) & slots.simd_lt(self.slots);
        let is_nearer = lanes & (squared.simd_lt(self.squared) | wins_tie);
        self.squared = is_nearer.select(squared, self.squared);
        self.slots = is_nearer.select(slots, self.slots);
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.squared.reduce_min()
    }
}

/// Offers each agent's slot and squared distance to a function, which may answer with a new limit.
struct Each<'a> {
    index: &'a Index,
    limit: f32,
    offer: &'a mut dyn FnMut(usize, f32) -> Option<f32>,
}

impl<S: Wide> Finder<S> for Each<'_> {
    #[inline(always)]
    fn meet(&mut self, row: Row, first: usize, lanes: S::Mask, slots: S::Words, squared: S::Floats) {
        for lane in lanes::each((lanes & squared.simd_le(self.limit)).to_bitmask()) {
            if squared[lane] <= self.limit && self.index.is_in_row(row.table, first + lane, row.y) {
                self.limit = (self.offer)(slots[lane] as usize, squared[lane]).unwrap_or(self.limit);
            }
        }
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.limit
    }
}

impl Search {
    /// The greatest squared distance that is within its radius.
    #[inline(always)]
    fn limit(&self) -> f32 {
        (self.radius * self.radius).next_down()
    }
}

#[inline(always)]
fn scan_run<S: Wide>(
    simd: S,
    pieces: Pieces,
    search: &Search,
    row: Row,
    run: Range<usize>,
    finder: &mut impl Finder<S>,
) {
    let mut first = run.start;
    // An empty run is read too, as a branch for it would often be mispredicted.
    loop {
        let piece = pieces.starting_at(first);
        let x = simd.floats(piece.x) - search.from.x;
        let z = simd.floats(piece.z) - search.from.y;
        let slots = simd.words(piece.slots);
        let is_in_run = S::Ints::from_fn(simd, |lane| lane as i32).simd_lt((run.end - first) as i32);
        let lanes = is_in_run & slots.simd_ne(search.seeker as u32) & search.sought.takes(simd, piece.kinds);
        finder.meet(row, first, lanes, slots, x * x + z * z);
        first += S::LANES;
        if first >= run.end {
            return;
        }
    }
}

impl Index {
    /// Scans rows outward, for as far as the finder wants. Of a heap, it meets only some.
    #[inline(always)]
    fn scan<S: Wide>(&self, simd: S, search: Search, finder: &mut impl Finder<S>) {
        let Search { from, radius, sought, .. } = search;
        if radius <= 0.0 {
            return;
        }
        let rectangles = self.narrow_each(simd, Vicinity { low: from, high: from, reach: radius }, sought);
        let pieces = self.pieces();
        for (number, Grid { table, .. }) in self.grids.iter().enumerate() {
            let Some([low, high]) = rectangles[usize::from(number >= self.solid_grids().len())] else { continue };
            let mut cells = self.cells_over(table, low, high);
            if cells.is_empty() {
                continue;
            }
            let (middle, mut limit) = (table.cell(from).y.clamp(cells.low.y, cells.high.y), search.limit());
            for (mut y, step) in [(middle, 1), (middle - 1, -1)] {
                while (cells.low.y..=cells.high.y).contains(&y) {
                    self.for_runs(
                        table,
                        y,
                        cells.low.x,
                        cells.high.x,
                        #[inline(always)]
                        |run| scan_run(simd, pieces, &search, Row { table, y }, run, finder),
                    );
                    if finder.limit() < limit {
                        limit = finder.limit();
                        let reach = math::max(limit, 0.0).sqrt();
                        let nearer = self.cells_over(table, from - reach, from + reach);
                        cells = Cells { low: cells.low.max(nearer.low), high: cells.high.min(nearer.high) };
                    }
                    y += step;
                }
            }
        }
    }

    #[inline(never)]
    fn scan_with(&self, search: Search, offer: &mut dyn FnMut(usize, f32) -> Option<f32>) {
        let mut each = Each { index: self, limit: search.limit(), offer };
        dispatch!(search.level, simd => self.scan(simd, search, &mut each));
    }

    /// Of two who are equally near, it is the one in the lower slot.
    pub fn nearest(&self, search: Search) -> Option<usize> {
        dispatch!(widest search.level, simd => self.nearest_with(simd, search))
    }

    #[inline(always)]
    fn nearest_with<S: Wide>(&self, simd: S, search: Search) -> Option<usize> {
        let nobody = S::Words::splat(simd, u32::MAX);
        let mut closest = Closest::<S> { squared: S::Floats::splat(simd, search.limit()), slots: nobody };
        self.scan(simd, search, &mut closest);
        let slot = closest.squared.simd_eq(closest.limit()).select(closest.slots, nobody).reduce_min();
        (slot != u32::MAX).then_some(slot as usize)
    }

    /// Like `nearest`, for up to `most` agents that `accept` takes.
    pub fn several_nearest(&self, search: Search, most: usize, mut accept: impl FnMut(usize) -> bool) -> Nearest {
        /// Rows are scanned at their whole length, so in a crowd a look within so many metres saves most of the work.
        const CLOSE: f32 = 8.0;
        if most > 1 && search.radius > 2.0 * CLOSE {
            let found = self.several_within(Search { radius: CLOSE, ..search }, most, &mut accept);
            if found.len() == most {
                return found;
            }
        }
        self.several_within(search, most, &mut accept)
    }

    fn several_within(&self, search: Search, most: usize, accept: &mut dyn FnMut(usize) -> bool) -> Nearest {
        // The bits of a number that is not negative rise with it.
        let squared_of = |key: u64| f32::from_bits((key >> 32) as u32);
        let (mut keys, mut furthest) = (SmallVec::<[u64; 64]>::new(), u64::MAX);
        self.scan_with(search, &mut |slot, squared| {
            let key = u64::from(squared.to_bits()) << 32 | slot as u64;
            if key >= furthest || !accept(slot) {
                return None;
            }
            keys.push(key);
            (keys.len() + 1 >= 2 * most).then(|| {
                furthest = *keys.select_nth_unstable(most - 1).1;
                keys.truncate(most);
                squared_of(furthest)
            })
        });
        keys.sort_unstable();
        keys.iter().take(most).map(|&key| (squared_of(key), key as u32 as usize)).collect()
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
                    let mut several = Vec::from_iter(enemies.clone().filter(|&other| accept(other)));
                    several.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                    let wide = Search { radius: math::max(radius, 20.0), ..search };
                    let found = index.several_nearest(wide, 5, accept);
                    assert!(found.iter().zip(&several).all(|(found, &plain)| found.1 == plain));
                    assert!(found.len() >= several.len().min(5));
                    assert_eq!(
                        index.nearest(search),
                        enemies.clone().min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    );
                }
            }
        }
    }
}
