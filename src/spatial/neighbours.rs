//! Lists the neighbours of eight agents at a time, for avoidance.

use super::Index;
use super::index::{Cells, Grid, Heaps, Table};
use crate::lanes::{self, GROUP, Points};
use crate::storage;
use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use glam::IVec2;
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

/// Rows that are listed without a branch. Most circles have no more.
const USUAL_ROWS: i32 = 3;
const PIECE: usize = 2 * GROUP;

/// For each lane, the places of those who touch a circle.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The lanes' lists, one after another with gaps between.
    places: Vec<u32>,
    starts: [usize; GROUP],
    ends: [usize; GROUP],
    pieces: Pieces,
}

impl Neighbours {
    /// A lane's list, with the agent's own place after it as often as makes it `length` long.
    #[inline(always)]
    pub fn padded(&mut self, lane: usize, own_place: u32, length: usize) -> &[u32] {
        let list = &mut self.places[self.starts[lane]..];
        let count = self.ends[lane] - self.starts[lane];
        list[count..][..2 * GROUP].fill(own_place);
        if length > count + 2 * GROUP {
            list[count..length].fill(own_place);
        }
        &list[..length]
    }

    #[inline(always)]
    pub fn counts(&self) -> [usize; GROUP] {
        std::array::from_fn(|lane| self.ends[lane] - self.starts[lane])
    }

    pub fn truncate(&mut self, lane: usize, count: usize) {
        self.ends[lane] = self.ends[lane].min(self.starts[lane] + count);
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.places) + storage::bytes(&self.pieces.room)
    }
}

/// Places that one lane is to look at, of which it takes the first two vectors' worth.
#[derive(Clone, Copy, Default)]
struct Piece {
    first: u32,
    end: u32,
    lane: u32,
}

/// All pieces are listed before any is looked at. Their loop is then long, and has no branch that could be mispredicted.
#[derive(Default)]
struct Pieces {
    room: Vec<Piece>,
    count: usize,
}

impl Pieces {
    #[inline(always)]
    fn add(&mut self, lane: usize, run: Range<usize>) {
        let mut first = run.start;
        loop {
            if self.count >= self.room.len() {
                self.grow();
            }
            self.room[self.count] = Piece { first: first as u32, end: run.end as u32, lane: lane as u32 };
            self.count += usize::from(first < run.end);
            first += PIECE;
            if first >= run.end {
                return;
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        storage::resize(&mut self.room, 2 * self.count + 64, Piece::default());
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
        let simd = radii.simd;
        let Neighbours { places, starts, ends, pieces } = found;
        let mut room = [0; GROUP];
        pieces.count = 0;
        for Grid { table, radius } in &self.grids {
            let [low_x, low_y, high_x, high_y] =
                table.cells_over_each(centres.x, centres.y, radii + (radius + self.margin()));
            for lane in lanes::each(lanes).map(|lane| lane % GROUP) {
                let cells =
                    Cells { low: IVec2::new(low_x[lane], low_y[lane]), high: IVec2::new(high_x[lane], high_y[lane]) };
                let before = pieces.count;
                self.list_pieces(table, cells, lane, pieces);
                room[lane] += pieces.count - before;
            }
        }
        let stride = PIECE * (room.into_iter().fold(0, usize::max) + 2);
        *starts = std::array::from_fn(|lane| lane * stride);
        if places.len() < GROUP * stride {
            storage::resize(places, GROUP * stride.max(8 * PIECE), 0);
        }

        let (xs, zs, own_radii) = (centres.x.to_array(), centres.y.to_array(), radii.to_array());
        let length = self.x.len();
        let (all_x, all_z, all_radii) = (&self.x[..length], &self.z[..length], &self.radii[..length]);
        *ends = *starts;
        let steps = i32x8::from_fn(simd, |lane| lane as i32);
        for piece in &pieces.room[..pieces.count] {
            let (lane, run) = (piece.lane as usize % GROUP, piece.first as usize..piece.first as usize + PIECE);
            let (run_x, run_z, run_radii) = (&all_x[run.clone()], &all_z[run.clone()], &all_radii[run]);
            let list = &mut places[ends[lane]..][..PIECE + GROUP];
            let mut count = 0;
            for half in [0, GROUP] {
                let first = piece.first as i32 + half as i32;
                let x = f32x8::from_slice(simd, &run_x[half..][..GROUP]) - xs[lane];
                let z = f32x8::from_slice(simd, &run_z[half..][..GROUP]) - zs[lane];
                let reach = f32x8::from_slice(simd, &run_radii[half..][..GROUP]) + own_radii[lane];
                let counts =
                    (steps + first).simd_lt(piece.end as i32) & (steps + first).simd_ne(own_places[lane] as i32);
                let near = ((x * x + z * z).simd_lt(reach * reach) & counts).to_bitmask() as u8;
                let near_places = u32x8::load_array(simd, SET_BITS[usize::from(near)]) + first as u32;
                list[count..][..GROUP].copy_from_slice(&near_places.to_array());
                count += near.count_ones() as usize;
            }
            ends[lane] += count;
        }
    }

    #[inline(always)]
    fn list_pieces(&self, table: &Table, cells: Cells, lane: usize, pieces: &mut Pieces) {
        if cells.is_empty() {
            return;
        }
        if table.wraps() || self.has_heaps {
            return self.list_pieces_with_care(table, cells, lane, pieces);
        }
        let row = |y: i32| {
            let key = table.key(cells.low.with_y(y.min(cells.high.y))) as usize;
            self.places(key..key + cells.size().x as usize * usize::from(y <= cells.high.y))
        };
        for y in cells.low.y..cells.low.y + USUAL_ROWS {
            pieces.add(lane, row(y));
        }
        for y in cells.low.y + USUAL_ROWS..cells.high.y + 1 {
            pieces.add(lane, row(y));
        }
    }

    #[inline(never)]
    fn list_pieces_with_care(&self, table: &Table, cells: Cells, lane: usize, pieces: &mut Pieces) {
        if table.wraps() && cells.size().max_element() > DISTINCT_ROWS {
            return self.visit_cells(table, cells, Heaps::Capped, |place| pieces.add(lane, place..place + 1));
        }
        for y in cells.low.y..cells.high.y + 1 {
            self.for_runs(table, y, cells.low.x, cells.high.x, |run| pieces.add(lane, run));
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
                        found.padded(lane, 0, count).iter().map(|&place| place as usize),
                    );
                    assert_eq!(listed.len(), count);
                    assert_eq!(Vec::from_iter(listed), Vec::from_iter((0..1500).filter(is_near)));
                }
            }
        }
    }
}
