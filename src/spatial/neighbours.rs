//! Lists the neighbours of a vector of agents at a time, for avoidance.

use super::Index;
use super::index::{Cells, Grid, Heaps, Table};
use crate::lanes::{MOST_LANES, Wide, WidePoints};
use crate::storage;
use fearless_simd::{f32x16, prelude::*, u32x16};
use std::ops::Range;

/// In a wrapped table, the rows of a rectangle that is at most so many cells wide share no keys.
const DISTINCT_ROWS: i32 = 16;

/// A size class is rare if fewer than one agent in so many has it.
const RARE: usize = 4;

/// Places that are looked at together.
const PIECE: usize = 16;
/// The places that each list has room for at first.
const FIRST_ROOM: usize = 8 * PIECE;

/// For each lane, the places of those who touch a circle.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The lanes' lists, one after another and all with the same room.
    places: Vec<u32>,
    counts: [usize; MOST_LANES],
    /// Working memory: lanes, and places to look at for them.
    runs: Vec<(usize, Range<usize>)>,
}

impl Neighbours {
    #[inline(always)]
    fn room(&self) -> usize {
        self.places.len() / MOST_LANES
    }

    /// Whether each list has room for a piece after it. If not, it makes that room, and the lists must be found again.
    #[inline(always)]
    fn has_room(&mut self) -> bool {
        let wanted = self.counts.into_iter().fold(0, usize::max) + PIECE;
        let has_room = wanted <= self.room();
        if !has_room {
            storage::resize(&mut self.places, 2 * MOST_LANES * wanted, 0);
        }
        has_room
    }

    /// The lists, each with its agent's own place after it as often as makes it as long as the longest.
    #[inline(always)]
    pub fn padded<S: Wide>(&mut self, own_places: &[u32; MOST_LANES]) -> [&[u32]; MOST_LANES] {
        let length = self.counts.into_iter().fold(0, usize::max);
        let room = self.room();
        for (lane, &own) in own_places[..S::LANES].iter().enumerate() {
            let (list, count) = (&mut self.places[lane * room..], self.counts[lane]);
            list[count..][..PIECE].fill(own);
            if length > count + PIECE {
                list[count..length].fill(own);
            }
        }
        let mut lists = [&self.places[..0]; MOST_LANES];
        for (lane, list) in lists[..S::LANES].iter_mut().enumerate() {
            *list = &self.places[lane * room..][..length];
        }
        lists
    }

    #[inline(always)]
    pub fn counts(&self) -> [usize; MOST_LANES] {
        self.counts
    }

    pub fn truncate(&mut self, lane: usize, count: usize) {
        self.counts[lane] = self.counts[lane].min(count);
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.places) + storage::bytes(&self.runs)
    }
}

/// Picks those who touch the circles of a group of agents out of runs of places.
struct Sieve<'a, S: Wide> {
    simd: S,
    /// The index's columns, which are equally long.
    x: &'a [f32],
    z: &'a [f32],
    radii: &'a [f32],
    /// By lane.
    centres: WidePoints<S>,
    reaches: S::Floats,
    own_places: [u32; MOST_LANES],
    /// What does not fit in a list is counted all the same.
    counts: [usize; MOST_LANES],
    lists: &'a mut [u32],
}

impl<S: Wide> Sieve<'_, S> {
    /// A short run takes no branch.
    #[inline(always)]
    fn sift(&mut self, lane: usize, run: Range<usize>) {
        let (simd, room, mut first) = (self.simd, self.lists.len() / MOST_LANES, run.start);
        loop {
            let piece = first..first + PIECE;
            let x = f32x16::from_slice(simd, &self.x[piece.clone()]) - self.centres.x[lane];
            let z = f32x16::from_slice(simd, &self.z[piece.clone()]) - self.centres.y[lane];
            let reach = f32x16::from_slice(simd, &self.radii[piece]) + self.reaches[lane];
            let places = u32x16::from_fn(simd, |at| at as u32) + first as u32;
            let counts = places.simd_lt(run.end as u32) & places.simd_ne(self.own_places[lane]);
            let near = ((x * x + z * z).simd_lt(reach * reach) & counts).to_bitmask() as u16;

            let list = &mut self.lists[lane * room + self.counts[lane].min(room - PIECE)..][..PIECE];
            simd.list_bits(near, first as u32, &mut list.as_chunks_mut().0[0]);
            self.counts[lane] += near.count_ones() as usize;
            first += PIECE;
            if first >= run.end {
                return;
            }
        }
    }
}

impl Index {
    /// Lists those who touch each circle of `lanes`, in the order of their classes and rows. The other lanes get none. An
    /// agent is not its own neighbour, and sees only some of a heap.
    #[inline(always)]
    pub fn find_neighbours<S: Wide>(
        &self,
        own_places: &[u32; MOST_LANES],
        centres: WidePoints<S>,
        radii: S::Floats,
        lanes: u64,
        found: &mut Neighbours,
    ) {
        if found.places.is_empty() {
            found.places.resize(MOST_LANES * FIRST_ROOM, 0);
            found.runs.reserve(FIRST_ROOM);
        }
        loop {
            let mut sieve = Sieve {
                simd: radii.token(),
                x: &self.x,
                z: &self.z[..self.x.len()],
                radii: &self.radii[..self.x.len()],
                centres,
                reaches: radii,
                own_places: *own_places,
                counts: [0; MOST_LANES],
                lists: &mut found.places,
            };
            for Grid { table, radius } in self.solid_grids() {
                // Few agents are near any of a rare size, and a branch that passes over the rest is well predicted.
                let is_rare = RARE * self.places(table.all_keys()).len() < self.slots().len() - self.loose_count();
                let squares = table.cells_over_each::<S>(centres, radii + (radius + self.margin()), lanes);
                if self.has_heaps || table.has_seam_in(&squares, DISTINCT_ROWS) {
                    let each: [Cells; MOST_LANES] = std::array::from_fn(|lane| squares.lane(lane % S::LANES));
                    self.list_runs(table, &each[..S::LANES], &mut found.runs);
                    for (lane, run) in &found.runs {
                        sieve.sift(lane % S::LANES, run.clone());
                    }
                    continue;
                }
                // All lanes take their rows in step, so there is only one loop whose end could be mispredicted.
                for row in 0..squares.most_rows() {
                    let [first_keys, end_keys] = table.row_each(&squares, row);
                    for lane in 0..S::LANES {
                        let run = self.places(first_keys[lane] as usize..end_keys[lane] as usize);
                        if !(is_rare && run.is_empty()) {
                            sieve.sift(lane, run);
                        }
                    }
                }
            }
            found.counts = sieve.counts;
            if found.has_room() {
                return;
            }
        }
    }

    /// Each lane's runs of places, for where there are heaps or a row runs over the end of a wrapped table.
    #[inline(never)]
    fn list_runs(&self, table: &Table, squares: &[Cells], runs: &mut Vec<(usize, Range<usize>)>) {
        runs.clear();
        for (lane, cells) in squares.iter().copied().enumerate().filter(|(_, cells)| !cells.is_empty()) {
            if table.wraps() && cells.size().max_element() > DISTINCT_ROWS {
                self.visit_cells(table, cells, Heaps::Capped, |place| runs.push((lane, place..place + 1)));
                continue;
            }
            for y in cells.low.y..cells.high.y + 1 {
                self.for_runs(table, y, cells.low.x, cells.high.x, |run| runs.push((lane, run)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::test_crowd::{WIDTHS, scattered};
    use crate::simd::dispatch;

    #[inline(always)]
    fn list<S: Wide>(simd: S, index: &Index, first: usize, reach: f32, found: &mut Neighbours) -> Vec<Vec<u32>> {
        let places = std::array::from_fn(|lane| (first + lane) as u32);
        let centres = WidePoints::<S>::zero(simd).change(S::ALL, |lane, _| index.position(first + lane));
        index.find_neighbours::<S>(&places, centres, S::Floats::splat(simd, reach), S::ALL, found);
        let counts = found.counts();
        let lists = found.padded::<S>(&places);
        (0..S::LANES).map(|lane| lists[lane][..counts[lane]].to_vec()).collect()
    }

    #[test]
    fn every_vector_width_lists_those_whom_a_plain_scan_finds() {
        for (spread, reach) in [(25.0, 1.3), (25.0, 40.0), (5000.0, 2.0), (300.0, 90.0)] {
            let (.., index) = scattered(1500, spread);
            let mut found = Neighbours::default();
            for (first, width) in (0..1480).step_by(53).zip(WIDTHS.into_iter().cycle()) {
                let lists = dispatch!(widest width.level(), simd => list(simd, &index, first, reach, &mut found));
                for (own, list) in (first..).zip(lists) {
                    let is_near = |&other: &usize| {
                        other != own && index.position(other).distance(index.position(own)) < reach + index.radii[other]
                    };
                    let listed = std::collections::BTreeSet::from_iter(list.iter().map(|&place| place as usize));
                    assert_eq!(listed.len(), list.len());
                    assert_eq!(Vec::from_iter(listed), Vec::from_iter((0..1500).filter(is_near)));
                }
            }
        }
    }
}
