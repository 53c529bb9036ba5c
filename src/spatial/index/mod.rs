//! The spatial index: standing agents sorted by grid cell, rebuilt each tick with one counting sort.
//!
//! A cell's key is `row * stride + column`, so a run of cells along x is one run of the arrays. When the crowd is spread
//! too thinly for a table of all its cells, keys wrap around a smaller one, and far cells share a key. Readers always
//! test real distances, so that costs only time.
//!
//! Cells fit the usual agents. The few that are far larger are in it by their centres like the rest, and in a list of
//! their own besides.
//!
//! Only the first few agents of a cell are *listed*, and seen by their neighbours. The rest follow at the end of the
//! arrays, which keeps the work linear when a whole army stands on one spot.

mod build;

use crate::{math, storage};
use glam::{IVec2, Vec2};
use itertools::Itertools;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Marks padding, of which each part of the arrays has enough to end on a whole group.
pub(crate) const NOBODY: u32 = u32::MAX;
/// More agents than the first of these, and the second for each square metre, are a heap.
const HEAP: (usize, f32) = (256, 8.0);
/// Adding this rounds a float to a whole number, which is then in its low bits.
const WHOLE: f32 = (3 << 22) as f32;
/// Far enough for any query, and near enough for that rounding.
const FARTHEST: f32 = 4.0 * crate::limits::COORDINATE;
/// A block of the team map is 2 to this power cells wide.
const BLOCK_SHIFT: i32 = 2;

/// Metres beyond touching at which agents begin to react to each other.
pub(crate) const LOOK_AHEAD: f32 = 0.75;

/// Metres beyond touching, at most, at which one who keeps a time gap minds who is ahead.
const FARTHEST_GAP: f32 = 3.0;
/// Only so many of the large are looked at one by one in a search of an area. For the rest, the area is widened.
const GIANTS: usize = 16;
/// Two agents whose feet are this many metres apart in height pass over and under each other.
pub(crate) const STOREY: f32 = 1.6;
/// Flyers have levels above this, and those whom nobody avoids have the second.
const SKY: f32 = 1e6;
const APART: f32 = 2e6;

/// An agent whose radius is over the usual.
#[derive(Clone, Copy)]
pub(crate) struct Large {
    pub slot: usize,
    pub position: Vec2,
    pub radius: f32,
}

#[derive(Default)]
pub(crate) struct Index {
    /// The distance within which agents react to each other. A cell is slightly wider.
    pub(crate) range: f32,
    /// That within which they swerve. It is less than `range` if some keep a time gap.
    pub(crate) swerving_range: f32,
    /// The largest radius that `range` allows for, and the largest of all.
    pub(crate) usual_radius: f32,
    pub(crate) largest_radius: f32,
    /// No agent's head is higher.
    pub(crate) ceiling: f32,
    /// In slot order.
    pub(crate) large: Vec<Large>,
    /// The largest of those, and the largest radius of all others.
    giants: Vec<Large>,
    common_radius: f32,
    per_metre: f32,
    /// The first and last occupied cell.
    low: IVec2,
    high: IVec2,
    stride: u32,
    mask: u32,
    /// Where each key's listed agents start, and one more for the end.
    starts: Vec<u32>,
    /// For each block of cells, a bit for each team that may be in it.
    teams_by_block: Vec<AtomicU32>,
    block_stride: u32,
    pub(crate) slots: Vec<u32>,
    pub(crate) x: Vec<f32>,
    pub(crate) z: Vec<f32>,
    /// The level at which each meets others, by place and by slot. Both are empty if all are on one.
    pub(crate) y: Vec<f32>,
    levels: Vec<f32>,
    pub(super) team_bits: Vec<u32>,
    /// Where the unlisted agents start.
    pub(crate) unlisted: usize,
    /// By slot: its key, or `NOBODY`.
    keys: Vec<u32>,
    /// The keys and slots of the unlisted agents, in order.
    overflow: Vec<(u32, u32)>,
    extents: Vec<build::Extent>,
    bands: Vec<build::Band>,
    /// Each unit type's radius, and how many of it stand.
    sizes: Vec<(f32, usize)>,
}

impl Index {
    /// The cell whose centre is nearest.
    #[inline(always)]
    pub(crate) fn cell(&self, point: Vec2) -> IVec2 {
        self.agent_cell(Vec2::from(point.to_array().map(|x| math::min(math::max(x, -FARTHEST), FARTHEST))))
    }

    /// `cell`, for a point within the coordinate limit.
    #[inline(always)]
    fn agent_cell(&self, point: Vec2) -> IVec2 {
        let round = |x: f32| (x * self.per_metre + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()) as i32;
        IVec2::new(round(point.x), round(point.y))
    }

    #[inline(always)]
    pub(crate) fn cell_size(&self) -> f32 {
        1.0 / self.per_metre
    }

    /// Avoidance takes the neighbours whose squared distance is under this from the cells.
    #[inline(always)]
    pub(crate) fn sifted_squared(&self) -> f32 {
        1.001 * self.range * self.range
    }

    /// Whether two standing agents are near enough in height to touch.
    #[inline]
    pub(crate) fn can_meet(&self, one: usize, other: usize) -> bool {
        self.levels.is_empty() || ((self.levels[one] - self.levels[other]).abs() < STOREY && self.is_in_the_way(one))
    }

    /// Whether anyone avoids a standing agent. Nobody avoids a building, which blocks the ground, or one who is on a link.
    #[inline]
    pub(crate) fn is_in_the_way(&self, slot: usize) -> bool {
        self.levels.get(slot) != Some(&APART)
    }

    /// Whether avoidance must take two who are so far apart, squared, from elsewhere than the cells.
    #[inline]
    pub(crate) fn is_far_pair(&self, one: usize, other: usize, apart: f32) -> bool {
        // On a slope, two large agents touch while their feet are further apart in height.
        let meet = || (self.levels[one] - self.levels[other]).abs() < STOREY + 0.5 * (apart.sqrt() - self.range);
        apart >= self.sifted_squared() && (self.levels.is_empty() || meet())
    }

    /// The key of an occupied cell, or of one beside it.
    #[inline(always)]
    fn key(&self, cell: IVec2) -> u32 {
        let offset = (cell - self.low + 1).as_uvec2();
        offset.y.wrapping_mul(self.stride).wrapping_add(offset.x) & self.mask
    }

    #[inline(always)]
    fn block(&self, block: IVec2) -> usize {
        (block.y as u32).wrapping_mul(self.block_stride).wrapping_add(block.x as u32) as usize
            & (self.teams_by_block.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn position(&self, place: usize) -> Vec2 {
        Vec2::new(self.x[place], self.z[place])
    }

    /// The keys of `count` cells from the one with key `first`: one run, or two where the table wraps.
    #[inline(always)]
    fn key_runs(&self, first: u32, count: u32) -> [Range<usize>; 2] {
        let table = self.starts.len() - 1;
        let first = (first & self.mask) as usize;
        let end = first + (count as usize).min(table);
        [first..end.min(table), 0..end.saturating_sub(table)]
    }

    /// The listed agents of `count` cells from the one with key `first`.
    #[inline(always)]
    fn runs(&self, first: u32, count: u32) -> [Range<usize>; 2] {
        self.key_runs(first, count).map(|keys| self.starts[keys.start] as usize..self.starts[keys.end] as usize)
    }

    /// Calls `found` with runs of the listed agents in and around the cells of some standing agents.
    #[inline]
    pub(crate) fn visit_around(&self, slots: impl Iterator<Item = usize>, mut found: impl FnMut(Range<usize>)) {
        // Neighbouring slots often stand in a row, whose cells are taken together.
        let keys = slots.map(|slot| (self.keys[slot], self.keys[slot]));
        let rows = keys.coalesce(|row, (key, _)| {
            let joins = key + 1 >= row.0 && key <= row.1 + 1;
            if joins { Ok((row.0.min(key), row.1.max(key))) } else { Err((row, (key, key))) }
        });
        for (first, last) in rows {
            self.around_keys(first, last).into_iter().filter(|run| !run.is_empty()).for_each(&mut found);
        }
    }

    /// The listed agents in and around the cells from that of one place in the arrays to that of a later one.
    #[inline(always)]
    pub(crate) fn around_places(&self, [first, last]: [usize; 2]) -> [Range<usize>; 6] {
        let key = |place: usize| self.key(self.agent_cell(self.position(place)));
        self.around_keys(key(first), key(last))
    }

    /// The runs are in rising order and do not overlap.
    #[inline(always)]
    fn around_keys(&self, from: u32, to: u32) -> [Range<usize>; 6] {
        let (first, count) = (from.wrapping_sub(1), to - from + 3);
        let (above, below) = (first.wrapping_sub(self.stride), first.wrapping_add(self.stride));
        if self.mask == u32::MAX && count <= self.stride {
            let run = |first: u32| self.starts[first as usize] as usize..self.starts[(first + count) as usize] as usize;
            return [run(above), run(first), run(below), 0..0, 0..0, 0..0];
        }
        self.merged_runs([above, first, below], count)
    }

    #[inline(never)]
    fn merged_runs(&self, firsts: [u32; 3], count: u32) -> [Range<usize>; 6] {
        let [[a, b], [c, d], [e, f]] = firsts.map(|first| self.runs(first, count));
        let mut runs = [b, d, f, a, c, e];
        runs.sort_unstable_by_key(|run| run.start);
        let mut covered = 0;
        for run in &mut runs {
            *run = run.start.max(covered)..run.end.max(covered);
            covered = run.end;
        }
        runs
    }

    /// The first and last occupied cell that a rectangle touches.
    #[inline]
    pub(crate) fn cells_over(&self, low: Vec2, high: Vec2) -> (IVec2, IVec2) {
        (self.cell(low).max(self.low), self.cell(high).min(self.high))
    }

    /// The listed agents in one row of occupied cells, and perhaps others.
    #[inline(always)]
    pub(crate) fn row(&self, y: i32, low: i32, high: i32) -> [Range<usize>; 2] {
        if low > high { [0..0, 0..0] } else { self.runs(self.key(IVec2::new(low, y)), (high - low + 1) as u32) }
    }

    /// Narrows a rectangle of cells to the blocks that may hold any of `teams`.
    #[inline]
    pub(crate) fn narrow(&self, (low, high): (IVec2, IVec2), teams: u32) -> (IVec2, IVec2) {
        let (first, last) = (low >> BLOCK_SHIFT, high >> BLOCK_SHIFT);
        if (last - first).max_element() > 32 {
            return (low, high);
        }
        let mut found = (last + 1, first - 1);
        for y in first.y..last.y + 1 {
            for x in (first.x..last.x + 1)
                .filter(|&x| self.teams_by_block[self.block(IVec2::new(x, y))].load(Relaxed) & teams != 0)
            {
                found = (found.0.min(IVec2::new(x, y)), found.1.max(IVec2::new(x, y)));
            }
        }
        (low.max(found.0 << BLOCK_SHIFT), high.min(((found.1 + 1) << BLOCK_SHIFT) - 1))
    }

    /// Calls `found` once with the slot of each agent that was in a rectangle, listed or not.
    pub(crate) fn visit(&self, low: Vec2, high: Vec2, mut found: impl FnMut(usize)) {
        self.visit_places(low, high, usize::MAX, |place| found(self.slots[place] as usize));
    }

    /// It gives up when it has looked at `most` places.
    fn visit_places(&self, low: Vec2, high: Vec2, mut most: usize, mut found: impl FnMut(usize)) {
        let inside = |place: &usize| self.position(*place).cmpge(low).all() && self.position(*place).cmple(high).all();
        let (first, last) = self.cells_over(low, high);
        if first.cmpgt(last).any() {
            return;
        }
        if (last - first + 1).as_u64vec2().element_product() >= self.starts.len() as u64 {
            return (0..self.slots.len().min(most))
                .filter(|&place| self.slots[place] != NOBODY)
                .filter(inside)
                .for_each(&mut found);
        }
        let unlisted = |key: usize| self.unlisted + self.overflow.partition_point(|entry| (entry.0 as usize) < key);
        for y in first.y..=last.y {
            for keys in self.key_runs(self.key(first.with_y(y)), (last.x - first.x + 1) as u32) {
                let listed = self.starts[keys.start] as usize..self.starts[keys.end] as usize;
                let others = unlisted(keys.start)..unlisted(keys.end);
                let count = most.min(listed.len() + others.len());
                most -= count;
                let places = listed.chain(others).take(count);
                places.filter(inside).filter(|&place| self.cell(self.position(place)).y == y).for_each(&mut found);
            }
        }
    }

    /// Calls `found` with the slot and the squared distance of each agent that was in a circle.
    #[inline]
    pub(crate) fn visit_circle(&self, centre: Vec2, radius: f32, mut found: impl FnMut(usize, f32)) {
        let (first, last) = self.cells_over(centre - radius, centre + radius);
        if self.mask != u32::MAX || !self.overflow.is_empty() {
            return self.visit_places(centre - radius, centre + radius, usize::MAX, |place| {
                let apart = self.position(place).distance_squared(centre);
                if apart < radius * radius {
                    found(self.slots[place] as usize, apart);
                }
            });
        }
        for y in first.y..=last.y {
            let [run, _] = self.row(y, first.x, last.x);
            for (&slot, &x, &z) in itertools::izip!(&self.slots[run.clone()], &self.x[run.clone()], &self.z[run]) {
                let apart = Vec2::new(x, z).distance_squared(centre);
                if apart < radius * radius {
                    found(slot as usize, apart);
                }
            }
        }
    }

    /// Calls `found` once with the slot of each agent of which any part may have been in a rectangle.
    pub(crate) fn visit_touching(&self, low: Vec2, high: Vec2, found: impl FnMut(usize)) {
        self.visit_some_touching(low, high, usize::MAX, found);
    }

    /// The same around a point, for one who looks about. In a heap that is denser than any crowd, it finds only some.
    pub(crate) fn visit_neighbours(&self, point: Vec2, reach: f32, found: impl FnMut(usize)) {
        let side = 2.0 * (reach + self.common_radius);
        let most = HEAP.0.saturating_add((HEAP.1 * side * side) as usize);
        self.visit_some_touching(point - reach, point + reach, most, found);
    }

    fn visit_some_touching(&self, low: Vec2, high: Vec2, most: usize, mut found: impl FnMut(usize)) {
        let within = |point: Vec2, reach: f32| point.cmpge(low - reach).all() && point.cmple(high + reach).all();
        let margin = self.common_radius;
        self.visit_places(low - margin, high + margin, most, |place| found(self.slots[place] as usize));
        for large in &self.giants {
            if within(large.position, large.radius) && !within(large.position, self.common_radius) {
                found(large.slot);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let words = [&self.starts, &self.keys, &self.slots, &self.team_bits];
        words.into_iter().map(storage::bytes).sum::<usize>()
            + storage::bytes(&self.large)
            + storage::bytes(&self.giants)
            + 2 * storage::bytes(&self.x)
            + storage::bytes(&self.y)
            + storage::bytes(&self.levels)
            + storage::bytes(&self.teams_by_block)
            + 2 * storage::bytes(&self.overflow)
    }
}
