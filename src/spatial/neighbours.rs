//! Lists the neighbours of a vector of agents at a time, for avoidance.
//!
//! It takes three passes: one lists the pieces of the index to look at, one tests them, and one writes the lists. In each, the
//! processor can work on several pieces at a time, and has no branch to mispredict.

use super::Index;
use super::index::{Cells, Grid, Heaps, PIECE, Table};
use crate::lanes::{MOST_LANES, Wide, WidePoints};
use crate::storage;
use fearless_simd::prelude::*;
use std::ops::Range;

/// In a wrapped table, the rows of a rectangle that is at most so many cells wide share no keys.
const DISTINCT_ROWS: i32 = 16;

/// The places that each list has room for at first.
const FIRST_ROOM: usize = 8 * PIECE;

/// For each lane, the places of those who touch a circle.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The lanes' lists, one after another and all with the same room.
    places: Vec<u32>,
    counts: [usize; MOST_LANES],
    /// Working memory.
    looks: Vec<Look>,
}

/// A piece of the index that is looked at for one lane.
#[derive(Clone, Copy, Default)]
struct Look {
    lane: u32,
    /// The first place, and the end of the run that it is in.
    first: u32,
    end: u32,
    /// A bit for each neighbour that is found there.
    found: u32,
}

/// A list of those that is being written. Only its first `count` mean anything.
struct Looks<'a> {
    room: &'a mut Vec<Look>,
    count: usize,
}

impl Looks<'_> {
    /// A run of up to two pieces takes no branch.
    #[inline(always)]
    fn add(&mut self, lane: usize, run: Range<usize>) {
        let mut first = run.start;
        loop {
            let Some([one, other]) = self.room.get_mut(self.count..self.count + 2) else {
                grow(self.room);
                continue;
            };
            *one = Look { lane: lane as u32, first: first as u32, end: run.end as u32, found: 0 };
            *other = Look { first: (first + PIECE) as u32, ..*one };
            self.count += usize::from(first < run.end) + usize::from(first + PIECE < run.end);
            first += 2 * PIECE;
            if first >= run.end {
                return;
            }
        }
    }
}

#[cold]
fn grow(looks: &mut Vec<Look>) {
    looks.resize(2 * looks.len() + FIRST_ROOM, Look::default());
}

impl Neighbours {
    #[inline(always)]
    fn room(&self) -> usize {
        self.places.len() / MOST_LANES
    }

    /// Makes the lists from the first so many looks. What does not fit is counted all the same.
    #[inline(always)]
    fn write<S: Wide>(&mut self, simd: S, looks: usize) {
        let (room, lists, mut counts) = (self.room(), &mut self.places[..], [0; MOST_LANES]);
        for look in &self.looks[..looks] {
            let lane = look.lane as usize % S::LANES;
            let end = lane * room + counts[lane].min(room - PIECE);
            simd.list_bits(look.found as u16, look.first, &mut lists[end..end + PIECE].as_chunks_mut().0[0]);
            counts[lane] += look.found.count_ones() as usize;
        }
        self.counts = counts;
    }

    /// Whether each list has room for a piece after it. If not, it makes that room, and the lists must be written again.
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
        storage::bytes(&self.places) + storage::bytes(&self.looks)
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
        }
        let count = self.list_looks::<S>(centres, radii, lanes, &mut found.looks);
        let (simd, pieces) = (radii.token(), self.pieces());
        for look in &mut found.looks[..count] {
            let (lane, run) = (look.lane as usize % S::LANES, look.first as usize..look.end as usize);
            let own = own_places[lane].wrapping_sub(look.first).min(PIECE as u32);
            look.found = pieces.touching(simd, run, centres.lane(lane), radii[lane]) & !(1 << own);
        }
        loop {
            found.write(simd, count);
            if found.has_room() {
                return;
            }
        }
    }

    /// Returns how many they are.
    #[inline(always)]
    fn list_looks<S: Wide>(&self, centres: WidePoints<S>, radii: S::Floats, lanes: u64, room: &mut Vec<Look>) -> usize {
        let (mut looks, starts) = (Looks { room, count: 0 }, &self.starts[..]);
        for Grid { table, radius } in self.solid_grids() {
            let squares = table.cells_over_each::<S>(centres, radii + (radius + self.margin()), lanes);
            if self.has_heaps || table.has_seam_in(&squares, DISTINCT_ROWS) {
                let each: [Cells; MOST_LANES] = std::array::from_fn(|lane| squares.lane(lane % S::LANES));
                looks = self.list_looks_with_care(table, &each[..S::LANES], looks);
                continue;
            }
            // All lanes take their rows in step, so there is only one loop whose end could be mispredicted.
            for row in 0..squares.most_rows() {
                let [first_keys, end_keys] = table.row_each(&squares, row);
                for lane in 0..S::LANES {
                    looks.add(
                        lane,
                        starts[first_keys[lane] as usize] as usize..starts[end_keys[lane] as usize] as usize,
                    );
                }
            }
        }
        looks.count
    }

    /// For where there are heaps, or a row runs over the end of a wrapped table.
    #[inline(never)]
    fn list_looks_with_care<'a>(&self, table: &Table, squares: &[Cells], mut looks: Looks<'a>) -> Looks<'a> {
        for (lane, cells) in squares.iter().copied().enumerate().filter(|(_, cells)| !cells.is_empty()) {
            if table.wraps() && cells.size().max_element() > DISTINCT_ROWS {
                self.visit_cells(table, cells, Heaps::Capped, |place| looks.add(lane, place..place + 1));
                continue;
            }
            for y in cells.low.y..cells.high.y + 1 {
                self.for_runs(table, y, cells.low.x, cells.high.x, |run| looks.add(lane, run));
            }
        }
        looks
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
                        let touch = reach + index.radii[other];
                        other != own && index.position(other).distance_squared(index.position(own)) < touch * touch
                    };
                    let listed = std::collections::BTreeSet::from_iter(list.iter().map(|&place| place as usize));
                    assert_eq!(listed.len(), list.len());
                    assert_eq!(Vec::from_iter(listed), Vec::from_iter((0..1500).filter(is_near)));
                }
            }
        }
    }
}
