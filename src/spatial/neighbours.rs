//! Lists the neighbours of eight agents at a time, for avoidance.

use super::Index;
use super::index::{Cells, Grid, Heaps, Table};
use crate::lanes::{GROUP, Points};
use crate::storage;
use fearless_simd::{Simd, f32x8, f32x16, prelude::*, u32x8, u32x16};
use std::ops::Range;

/// For each set of eight bits, the numbers of those that are set.
static SET_BITS: [[u32; GROUP]; 256] = {
    let mut table = [[0; GROUP]; 256];
    let mut bits = 0;
    while bits < table.len() {
        let (mut left, mut count) = (bits, 0);
        while left != 0 {
            table[bits][count] = left.trailing_zeros();
            left &= left - 1;
            count += 1;
        }
        bits += 1;
    }
    table
};

/// In a wrapped table, the rows of a rectangle that is at most so many cells wide share no keys.
const DISTINCT_ROWS: i32 = 16;

/// Places that are looked at together.
const PIECE: usize = 2 * GROUP;
/// The places that each list has room for at first.
const FIRST_ROOM: usize = 8 * PIECE;

/// For each lane, the places of those who touch a circle.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The lanes' lists, one after another and all with the same room.
    places: Vec<u32>,
    counts: [usize; GROUP],
    /// Working memory: lanes, and places to look at for them.
    runs: Vec<(usize, Range<usize>)>,
}

impl Neighbours {
    #[inline(always)]
    fn room(&self) -> usize {
        self.places.len() / GROUP
    }

    /// Whether each list has room for a piece after it. If not, it makes that room, and the lists must be found again.
    #[inline(always)]
    fn has_room(&mut self) -> bool {
        let wanted = self.counts.into_iter().fold(0, usize::max) + PIECE;
        let has_room = wanted <= self.room();
        if !has_room {
            storage::resize(&mut self.places, 2 * GROUP * wanted, 0);
        }
        has_room
    }

    /// The lists, each with its agent's own place after it as often as makes it as long as the longest.
    #[inline(always)]
    pub fn padded(&mut self, own_places: &[u32; GROUP]) -> [&[u32]; GROUP] {
        let length = self.counts.into_iter().fold(0, usize::max);
        let room = self.room();
        for (lane, &own) in own_places.iter().enumerate() {
            let (list, count) = (&mut self.places[lane * room..], self.counts[lane]);
            list[count..][..PIECE].fill(own);
            if length > count + PIECE {
                list[count..length].fill(own);
            }
        }
        let mut lists = [&self.places[..0]; GROUP];
        for (lane, list) in lists.iter_mut().enumerate() {
            *list = &self.places[lane * room..][..length];
        }
        lists
    }

    #[inline(always)]
    pub fn counts(&self) -> [usize; GROUP] {
        self.counts
    }

    pub fn truncate(&mut self, lane: usize, count: usize) {
        self.counts[lane] = self.counts[lane].min(count);
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.places) + storage::bytes(&self.runs)
    }
}

/// Picks those who touch the circles of eight agents out of runs of places.
struct Sieve<'a, S: Simd> {
    simd: S,
    /// The index's columns, which are equally long.
    x: &'a [f32],
    z: &'a [f32],
    radii: &'a [f32],
    /// By lane.
    centres: [[f32; GROUP]; 2],
    reaches: [f32; GROUP],
    own_places: [u32; GROUP],
    /// What does not fit in a list is counted all the same.
    counts: [usize; GROUP],
    lists: &'a mut [u32],
}

impl<S: Simd> Sieve<'_, S> {
    /// A short run takes no branch.
    #[inline(always)]
    fn sift(&mut self, lane: usize, run: Range<usize>) {
        let (simd, room, mut first) = (self.simd, self.lists.len() / GROUP, run.start);
        loop {
            let piece = first..first + PIECE;
            let x = f32x16::from_slice(simd, &self.x[piece.clone()]) - self.centres[0][lane];
            let z = f32x16::from_slice(simd, &self.z[piece.clone()]) - self.centres[1][lane];
            let reach = f32x16::from_slice(simd, &self.radii[piece]) + self.reaches[lane];
            let places = u32x16::from_fn(simd, |at| at as u32) + first as u32;
            let counts = places.simd_lt(run.end as u32) & places.simd_ne(self.own_places[lane]);
            let near = ((x * x + z * z).simd_lt(reach * reach) & counts).to_bitmask() as u16;

            let list = &mut self.lists[lane * room + self.counts[lane].min(room - PIECE)..][..PIECE];
            let [low, high] = near.to_le_bytes();
            let places_of =
                |bits: u8, first: usize| u32x8::load_array(simd, SET_BITS[usize::from(bits)]) + first as u32;
            list[..GROUP].copy_from_slice(&places_of(low, first).to_array());
            list[low.count_ones() as usize..][..GROUP].copy_from_slice(&places_of(high, first + GROUP).to_array());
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
    pub fn find_neighbours<S: Simd>(
        &self,
        own_places: &[u32; GROUP],
        centres: Points<S>,
        radii: f32x8<S>,
        lanes: u64,
        found: &mut Neighbours,
    ) {
        if found.places.is_empty() {
            found.places.resize(GROUP * FIRST_ROOM, 0);
            found.runs.reserve(FIRST_ROOM);
        }
        loop {
            let mut sieve = Sieve {
                simd: radii.simd,
                x: &self.x,
                z: &self.z[..self.x.len()],
                radii: &self.radii[..self.x.len()],
                centres: [centres.x.to_array(), centres.y.to_array()],
                reaches: radii.to_array(),
                own_places: *own_places,
                counts: [0; GROUP],
                lists: &mut found.places,
            };
            for Grid { table, radius } in &self.grids {
                let squares = table.cells_over_each(centres, radii + (radius + self.margin()), lanes);
                if self.has_heaps || table.has_seam_in(&squares, DISTINCT_ROWS) {
                    self.list_runs(table, std::array::from_fn(|lane| squares.lane(lane)), &mut found.runs);
                    for (lane, run) in &found.runs {
                        sieve.sift(lane % GROUP, run.clone());
                    }
                    continue;
                }
                // All lanes take their rows in step, so there is only one loop whose end could be mispredicted.
                for row in 0..squares.most_rows() {
                    let [first_keys, end_keys] = table.row_each(&squares, row);
                    for lane in 0..GROUP {
                        sieve.sift(lane, self.places(first_keys[lane] as usize..end_keys[lane] as usize));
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
    fn list_runs(&self, table: &Table, squares: [Cells; GROUP], runs: &mut Vec<(usize, Range<usize>)>) {
        runs.clear();
        for (lane, cells) in squares.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty()) {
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

    #[test]
    fn every_vector_width_lists_those_whom_a_plain_scan_finds() {
        for (spread, reach) in [(25.0, 1.3), (25.0, 40.0), (5000.0, 2.0), (300.0, 90.0)] {
            let (.., index) = scattered(1500, spread);
            let mut found = Neighbours::default();
            for (first, width) in (0..1490).step_by(53).zip(WIDTHS.into_iter().cycle()) {
                let places = std::array::from_fn(|lane| (first + lane) as u32);
                dispatch!(width.level(), simd => {
                    let centres = Points::zero(simd).change(0xff, |lane, _| index.position(first + lane));
                    index.find_neighbours(&places, centres, f32x8::splat(simd, reach), 0xff, &mut found);
                });
                for (lane, own) in (first..first + GROUP).enumerate() {
                    let is_near = |&other: &usize| {
                        other != own && index.position(other).distance(index.position(own)) < reach + index.radii[other]
                    };
                    let count = found.counts()[lane];
                    let listed = std::collections::BTreeSet::from_iter(
                        found.padded(&places)[lane][..count].iter().map(|&place| place as usize),
                    );
                    assert_eq!(listed.len(), count);
                    assert_eq!(Vec::from_iter(listed), Vec::from_iter((0..1500).filter(is_near)));
                }
            }
        }
    }
}
