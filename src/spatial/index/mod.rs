//! The spatial index: standing agents, sorted by size class, then by cell, then by slot. An agent's position in that
//! order is its *place*. Those who are not solid are a class of their own, whatever their size, which avoidance never looks at.
//!
//! Each size class has a grid of its own, so no agent's size changes what a search costs among others. Searches go row by
//! row and test real distances, so what they find, and in which order, does not depend on agents that are far away.

mod kinds;
mod loose;
mod pieces;
mod refresh;
mod sort;
mod splice;
mod table;

pub(crate) use kinds::{Kinds, Sought, Vicinity};
pub(crate) use refresh::{Moves, News, Source, drop_anchors};

use crate::lanes::{self, Wide};
use crate::simd::dispatch;
use crate::storage;
use fearless_simd::Level;
use glam::{IVec2, Vec2};
use kinds::KindMap;
use loose::Loose;
pub(super) use pieces::{PIECE, Pieces};
use smallvec::SmallVec;
use std::ops::Range;
pub(super) use table::{Cells, Table};

/// The slot and the x of a place whose agent has fallen since the last sort.
const NOBODY: u32 = u32::MAX;
const NOWHERE: f32 = 1e9;
/// The most metres, along either axis, that an agent may be from the point that it is sorted by.
const DRIFT: f32 = 0.6;
/// A cell with more agents than this is a heap, of which one who looks about sees only the first so many. That keeps the
/// work linear when a whole army stands on one spot.
const HEAP: usize = 64;

/// Each size class takes radii up to this many metres, and its cells are this many metres wide.
const CLASS_RADII: [f32; CLASSES] = [0.15, 0.6, 2.4, 9.6, f32::MAX];
const CLASS_CELLS: [f32; CLASSES] = [0.5, 1.6, 6.4, 25.6, 102.4];
const CLASSES: usize = 5;

/// Whether a search finds all of a heap.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heaps {
    Whole,
    Capped,
}

/// The agents of one size class.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub table: Table,
    /// None of them is larger.
    pub radius: f32,
}

#[derive(Default)]
pub(crate) struct Index {
    /// Of the classes that have agents. That of those who are not solid comes last.
    pub(super) grids: SmallVec<[Grid; CLASSES + 1]>,
    /// The place at which each key's agents start, and one more for the end.
    pub(super) starts: Vec<u32>,
    /// Among the solid.
    pub(super) has_heaps: bool,
    /// Nobody is further than this from the point that it is sorted by.
    pub(super) drift: f32,
    /// By place.
    pub(super) slots: Vec<u32>,
    x: Vec<f32>,
    z: Vec<f32>,
    pub(super) radii: Vec<f32>,
    pub(super) kinds: Vec<Kinds>,
    /// They are there only for tables that wrap.
    cells: Vec<IVec2>,
    kind_map: KindMap,
    loose: Loose,
    /// No agent's head is higher.
    pub ceiling: f32,
    tallest: f32,
    upkeep: refresh::Upkeep,
    scratch: sort::Scratch,
}

impl Index {
    /// The slots of all agents, by place. Where one has fallen, there is a number past the last slot.
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.slots.len().saturating_sub(PIECE)]
    }

    /// How many of the first places are of agents that are not solid.
    pub fn loose_count(&self) -> usize {
        self.loose.count
    }

    /// A bit for each of the 64 slots from `first` that is one of those.
    #[inline(always)]
    pub fn loose_among(&self, first: usize) -> u64 {
        !self.loose.others.whole_word(first)
    }

    /// How many of those neither look about nor attack.
    pub fn inert_count(&self) -> usize {
        self.loose.inert_count
    }

    #[inline(always)]
    fn may_have_heaps(&self, table: &Table) -> bool {
        self.has_heaps || table.first_key < self.loose.table.keys
    }

    #[inline(always)]
    pub(super) fn position(&self, place: usize) -> Vec2 {
        Vec2::new(self.x[place], self.z[place])
    }

    /// The cells of a table in which there may be agents whose centres are in a rectangle.
    #[inline(always)]
    pub(super) fn cells_over(&self, table: &Table, low: Vec2, high: Vec2) -> Cells {
        table.cells_over(low - self.margin(), high + self.margin())
    }

    /// The drift, and a little for rounding far from the origin.
    #[inline(always)]
    pub(super) fn margin(&self) -> f32 {
        self.drift + 0.04
    }

    /// False if a place is among the keys of a row only because its table wraps.
    #[inline(always)]
    pub(super) fn is_in_row(&self, table: &Table, place: usize, y: i32) -> bool {
        !table.wraps() || self.cells[place].y == y
    }

    /// The places of a cell's key, as far as one who looks about sees those of the cell itself.
    #[inline(never)]
    fn places_seen(&self, table: &Table, cell: IVec2) -> Range<usize> {
        let key = table.key(cell) as usize;
        let places = self.places(key..key + 1);
        let unseen = places.clone().filter(|&place| !table.wraps() || self.cells[place] == cell).nth(HEAP);
        places.start..unseen.unwrap_or(places.end)
    }

    #[inline(always)]
    pub(super) fn places(&self, keys: Range<usize>) -> Range<usize> {
        self.starts[keys.start] as usize..self.starts[keys.end] as usize
    }

    /// Calls `found` with the runs of places that one who looks about sees in some cells of a row. Where the table wraps,
    /// agents of far cells are among them.
    #[inline(always)]
    pub(super) fn for_runs(&self, table: &Table, y: i32, low: i32, high: i32, mut found: impl FnMut(Range<usize>)) {
        let runs = table.row(y, low, high).map(|keys| self.places(keys));
        let is_capped = self.may_have_heaps(table) && runs[0].len() + runs[1].len() > HEAP;
        let count = if is_capped { (high - low + 1) as usize } else { 1 + usize::from(!runs[1].is_empty()) };
        #[expect(clippy::needless_range_loop, reason = "`found` is large, and is inlined at each call")]
        for at in 0..count {
            found(if is_capped { self.places_seen(table, IVec2::new(low + at as i32, y)) } else { runs[at].clone() });
        }
    }

    /// Calls `found` once with each place in some cells, row by row, and perhaps with others.
    #[inline(always)]
    pub(super) fn visit_cells(&self, table: &Table, cells: Cells, heaps: Heaps, mut found: impl FnMut(usize)) {
        if cells.is_empty() {
            return;
        }
        if table.wraps() && cells.size().as_u64vec2().element_product() >= table.keys.into() {
            return self.visit_sorted(table, cells, heaps, &mut found);
        }
        for y in cells.low.y..cells.high.y + 1 {
            let mut visit =
                |run: Range<usize>| run.filter(|&place| self.is_in_row(table, place, y)).for_each(&mut found);
            if heaps == Heaps::Capped && self.may_have_heaps(table) {
                self.for_runs(table, y, cells.low.x, cells.high.x, &mut visit as &mut dyn FnMut(Range<usize>));
            } else {
                table.row(y, cells.low.x, cells.high.x).into_iter().for_each(|keys| visit(self.places(keys)));
            }
        }
    }

    /// For an area with more cells than a wrapped table has keys.
    #[inline(never)]
    fn visit_sorted(&self, table: &Table, cells: Cells, heaps: Heaps, found: &mut dyn FnMut(usize)) {
        let all = self.places(table.all_keys());
        let mut inside: SmallVec<[usize; 256]> = all.filter(|&place| cells.contains(self.cells[place])).collect();
        inside.sort_unstable_by_key(|&place| (self.cells[place].y, self.cells[place].x, place));
        for cell in inside.chunk_by(|&a, &b| self.cells[a] == self.cells[b]) {
            cell.iter().take(if heaps == Heaps::Capped { HEAP } else { usize::MAX }).for_each(|&place| found(place));
        }
    }

    /// Calls `found` once with the slot of each agent whose centre was in a rectangle.
    #[inline]
    pub fn visit(&self, low: Vec2, high: Vec2, found: impl FnMut(usize)) {
        self.visit_centres(&self.grids, low, high, found);
    }

    /// The same for the solid.
    #[inline]
    pub fn visit_solid(&self, low: Vec2, high: Vec2, found: impl FnMut(usize)) {
        self.visit_centres(self.solid_grids(), low, high, found);
    }

    #[inline(always)]
    fn visit_centres(&self, grids: &[Grid], low: Vec2, high: Vec2, mut found: impl FnMut(usize)) {
        for Grid { table, .. } in grids {
            self.visit_cells(table, self.cells_over(table, low, high), Heaps::Whole, |place| {
                if self.position(place).cmpge(low).all() && self.position(place).cmple(high).all() {
                    found(self.slots[place] as usize);
                }
            });
        }
    }

    /// Calls `found` once with the slot of each agent of which any part may have been in a rectangle.
    #[inline]
    pub fn visit_touching(&self, low: Vec2, high: Vec2, found: impl FnMut(usize)) {
        self.visit_some_touching(&self.grids, low, high, Heaps::Whole, found);
    }

    /// The same for one who looks about for bodies, and so only for the solid. Of a heap it finds only some.
    #[inline]
    pub fn visit_neighbours_in(&self, low: Vec2, high: Vec2, found: impl FnMut(usize)) {
        self.visit_some_touching(self.solid_grids(), low, high, Heaps::Capped, found);
    }

    /// The same around a point.
    #[inline]
    pub fn visit_neighbours(&self, point: Vec2, reach: f32, found: impl FnMut(usize)) {
        self.visit_neighbours_in(point - reach, point + reach, found);
    }

    #[inline(always)]
    fn visit_some_touching(&self, grids: &[Grid], low: Vec2, high: Vec2, heaps: Heaps, mut found: impl FnMut(usize)) {
        for Grid { table, radius } in grids {
            self.visit_cells(table, self.cells_over(table, low - radius, high + radius), heaps, |place| {
                let (position, radius) = (self.position(place), self.radii[place]);
                if (position + radius).cmpge(low).all() && (position - radius).cmple(high).all() {
                    found(self.slots[place] as usize);
                }
            });
        }
    }

    /// Calls `found` with the slot, the position and the radius of each who is sought in a rectangle, and of some beside
    /// it. Of a heap it finds only some.
    #[inline]
    pub fn visit_sought(&self, low: Vec2, high: Vec2, sought: Sought, mut found: impl FnMut(usize, Vec2, f32)) {
        for Grid { table, .. } in &self.grids {
            self.visit_cells(table, self.cells_over(table, low, high), Heaps::Capped, |place| {
                if sought.takes_one(self.kinds[place]) && self.slots[place] != NOBODY {
                    found(self.slots[place] as usize, self.position(place), self.radii[place]);
                }
            });
        }
    }

    /// Whether `test` holds for anyone solid who touches a circle. Of a heap it tries only some.
    pub fn any_touching(&self, level: Level, centre: Vec2, reach: f32, test: &dyn Fn(usize) -> bool) -> bool {
        dispatch!(level, simd => self.any_touching_with(simd, centre, reach, test))
    }

    #[inline(always)]
    fn any_touching_with<S: Wide>(&self, simd: S, centre: Vec2, reach: f32, test: &dyn Fn(usize) -> bool) -> bool {
        let (pieces, mut found) = (self.pieces(), false);
        for Grid { table, radius } in self.solid_grids() {
            let cells = self.cells_over(table, centre - (reach + radius), centre + (reach + radius));
            for y in cells.low.y..cells.high.y + 1 {
                self.for_runs(
                    table,
                    y,
                    cells.low.x,
                    cells.high.x,
                    #[inline(always)]
                    |mut run| {
                        while !found && run.start < run.end {
                            let touching = pieces.touching(simd, run.clone(), centre, reach);
                            found = lanes::each(touching.into()).any(|at| test(self.slots[run.start + at] as usize));
                            run.start += PIECE;
                        }
                    },
                );
                if found {
                    return true;
                }
            }
        }
        false
    }

    pub fn largest_radius(&self) -> f32 {
        self.grids.iter().fold(0.0, |largest, grid| crate::math::max(largest, grid.radius))
    }

    #[inline(always)]
    pub(super) fn solid_grids(&self) -> &[Grid] {
        &self.grids[..self.grids.len() - usize::from(self.loose.count > 0)]
    }

    /// False if no agent of `teams` reaches into a rectangle.
    #[inline]
    pub fn may_have(&self, level: Level, low: Vec2, high: Vec2, teams: u32) -> bool {
        let radius = self.largest_radius();
        self.may_find(level, Vicinity { low: low - radius, high: high + radius, reach: 0.0 }, Sought::teams(teams))
    }

    /// False if nobody who is sought has its centre in a vicinity.
    pub fn may_find(&self, level: Level, vicinity: Vicinity, sought: Sought) -> bool {
        dispatch!(widest level, simd => {
            self.narrow(simd, &self.kind_map, vicinity, sought).is_some()
                || (self.loose.count > 0 && self.narrow(simd, &self.loose.kind_map, vicinity, sought).is_some())
        })
    }

    /// For the solid and for the rest: a rectangle outside which nobody who is sought has its centre in a vicinity. `None` if
    /// there is nobody.
    #[inline(always)]
    pub(super) fn narrow_each<S: Wide>(&self, simd: S, vicinity: Vicinity, sought: Sought) -> [Option<[Vec2; 2]>; 2] {
        let loose = if self.loose.count > 0 { self.narrow(simd, &self.loose.kind_map, vicinity, sought) } else { None };
        [self.narrow(simd, &self.kind_map, vicinity, sought), loose]
    }

    #[inline(always)]
    fn narrow<S: Wide>(&self, simd: S, map: &KindMap, vicinity: Vicinity, sought: Sought) -> Option<[Vec2; 2]> {
        let Vicinity { low, high, reach } = vicinity;
        let margin = self.margin();
        let [first, last] = map.narrow(simd, Vicinity { low: low - margin, high: high + margin, reach }, sought)?;
        Some([(low - reach).max(first - margin), (high + reach).min(last + margin)])
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.starts)
            + 5 * storage::bytes(&self.slots)
            + storage::bytes(&self.cells)
            + self.kind_map.bytes()
            + self.loose.bytes()
            + self.upkeep.bytes()
            + self.scratch.bytes()
    }
}
