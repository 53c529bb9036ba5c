//! Lists the neighbours of eight agents at a time, for avoidance.

use super::Index;
use super::index::{Cells, Grid, Heaps, Table};
use crate::lanes::{self, GROUP, Points};
use crate::storage;
use fearless_simd::{Simd, f32x8, f32x16, prelude::*, u32x8};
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

/// For each lane, the places of those who touch a circle.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The lanes' lists, one after another and all with the same room.
    places: Vec<u32>,
    counts: [usize; GROUP],
}

impl Neighbours {
    #[inline(always)]
    fn room(&self) -> usize {
        self.places.len() / GROUP
    }

    /// Makes each list at least so long.
    #[inline(always)]
    fn make_room(&mut self, length: usize) {
        if length > self.room() {
            self.grow(2 * length);
        }
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        let (room, length) = (self.room(), length.max(8 * PIECE));
        storage::resize(&mut self.places, GROUP * length, 0);
        for lane in (0..GROUP).rev() {
            self.places.copy_within(lane * room..(lane + 1) * room, lane * length);
        }
    }

    /// The lists, each with its agent's own place after it as often as makes it as long as the longest.
    #[inline(always)]
    pub fn padded(&mut self, own_places: &[u32; GROUP]) -> [&[u32]; GROUP] {
        let length = self.counts.into_iter().fold(0, usize::max);
        self.make_room(length + PIECE);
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
        storage::bytes(&self.places)
    }
}

/// The circles of eight agents, and their own places.
struct Circles<S: Simd> {
    simd: S,
    x: [f32; GROUP],
    z: [f32; GROUP],
    radii: [f32; GROUP],
    places: [u32; GROUP],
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
        let (simd, x, z) = (radii.simd, centres.x.to_array(), centres.y.to_array());
        let circles = &Circles { simd, x, z, radii: radii.to_array(), places: *own_places };
        found.counts = [0; GROUP];
        for Grid { table, radius } in &self.grids {
            let squares = table.cells_over_each(centres, radii + (radius + self.margin()), lanes);
            if self.has_heaps || table.has_seam_in(&squares, DISTINCT_ROWS) {
                for lane in lanes::each(lanes) {
                    self.sift_with_care(table, squares.lane(lane), circles, lane, found);
                }
                continue;
            }
            // All lanes take their rows in step, so there is only one loop whose end could be mispredicted.
            for row in 0..squares.most_rows() {
                let [first_keys, end_keys] = table.row_each(&squares, row);
                for lane in 0..GROUP {
                    let run = self.places(first_keys[lane] as usize..end_keys[lane] as usize);
                    self.sift(run, circles, lane, found);
                }
            }
        }
    }

    /// Adds those of a run of places who touch a lane's circle to its list. A short run takes no branch.
    #[inline(always)]
    fn sift<S: Simd>(&self, run: Range<usize>, circles: &Circles<S>, lane: usize, found: &mut Neighbours) {
        let (simd, mut first) = (circles.simd, run.start);
        let length = self.x.len();
        let (all_x, all_z, all_radii) = (&self.x[..length], &self.z[..length], &self.radii[..length]);
        loop {
            let piece = first..first + PIECE;
            let x = f32x16::from_slice(simd, &all_x[piece.clone()]) - circles.x[lane];
            let z = f32x16::from_slice(simd, &all_z[piece.clone()]) - circles.z[lane];
            let reach = f32x16::from_slice(simd, &all_radii[piece]) + circles.radii[lane];
            let in_run = !(u64::MAX << (run.end - first).min(PIECE));
            let own = 1 << (circles.places[lane] as usize).wrapping_sub(first).min(PIECE);
            let near = (x * x + z * z).simd_lt(reach * reach).to_bitmask() & in_run & !own;

            let count = found.counts[lane];
            found.make_room(count + PIECE);
            let start = lane * found.room() + count;
            let list = &mut found.places[start..start + PIECE];
            let [low, high] = (near as u16).to_le_bytes();
            let places_of =
                |bits: u8, first: usize| u32x8::load_array(simd, SET_BITS[usize::from(bits)]) + first as u32;
            list[..GROUP].copy_from_slice(&places_of(low, first).to_array());
            list[low.count_ones() as usize..][..GROUP].copy_from_slice(&places_of(high, first + GROUP).to_array());
            found.counts[lane] = count + near.count_ones() as usize;
            first += PIECE;
            if first >= run.end {
                return;
            }
        }
    }

    /// For where there are heaps, or a row runs over the end of a wrapped table.
    #[inline(never)]
    fn sift_with_care<S: Simd>(
        &self,
        table: &Table,
        cells: Cells,
        circles: &Circles<S>,
        lane: usize,
        found: &mut Neighbours,
    ) {
        let mut sift = |run: Range<usize>| {
            circles.simd.vectorize(
                #[inline(always)]
                || self.sift(run, circles, lane, found),
            )
        };
        if table.wraps() && cells.size().max_element() > DISTINCT_ROWS {
            return self.visit_cells(table, cells, Heaps::Capped, |place| sift(place..place + 1));
        }
        for y in (cells.low.y..cells.high.y + 1).filter(|_| !cells.is_empty()) {
            self.for_runs(table, y, cells.low.x, cells.high.x, &mut sift);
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
