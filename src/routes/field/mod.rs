//! Flow fields: a direction for each cell of the pages that a crowd is in or beside.
//!
//! A large field takes a few ticks to solve. It then never changes. Its followers ask for a new one every so often.

mod domain;
mod problem;
mod solver;
mod wave;

pub(super) use domain::{Domain, Task};
pub(crate) use domain::{Obstructor, Obstructors};

pub(super) use solver::Solver;

use super::navigation::Waypoint;
use crate::column::record;
use crate::ground::grid::Site;
use crate::parallel::Workers;
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use problem::Problem;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::LazyLock;

/// The side of a page, in cells.
const PAGE: i32 = 16;
const CELLS: usize = (PAGE * PAGE) as usize;

/// A smaller field is not worth waking other threads for.
const LEAST_SHARED_PAGES: usize = 32;

/// What a cell's byte can be. The rest are directions.
const UNREACHED: u8 = 0;
const EXIT: u8 = 1;
const FIRST_DIRECTION: u8 = 4;
/// Directions in a quarter turn.
const QUARTER: u8 = 63;

/// What a field says at a cell.
pub(super) enum Pointer {
    Along(Vec2),
    /// The field ends nearby: at the goal, at a link or at a building.
    Exit,
}

/// The most that solving a field takes on ground of so many cells.
pub(crate) fn working_bytes(cells: usize) -> usize {
    36 * cells.min(problem::MOST_PAGES * CELLS)
}

/// Those who share the work on so many pages.
fn sharers(workers: &Workers, pages: usize) -> &Workers {
    if pages >= LEAST_SHARED_PAGES { workers } else { &Workers::Serial }
}

/// Where pages were last found, by a hash of their keys. It only saves a search.
pub(super) struct PageHints([u32; 256]);

impl Default for PageHints {
    fn default() -> Self {
        Self([0; _])
    }
}

/// Directions are spaced evenly along the sides of a diamond, which takes no trigonometry.
#[inline(always)]
fn encode(direction: Vec2) -> u8 {
    let rise = direction.y / direction.abs().element_sum();
    let quarters = if direction.x < 0.0 { 6.0 - rise } else { 4.0 + rise };
    FIRST_DIRECTION + ((quarters * f32::from(QUARTER) + 0.5) as u32 % (4 * u32::from(QUARTER))) as u8
}

/// By byte. Those that are no direction have zero.
static DIRECTIONS: LazyLock<[Vec2; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let Some(step) = (byte as u8).checked_sub(FIRST_DIRECTION) else { return Vec2::ZERO };
        let (quarters, along) = (step / QUARTER, step % QUARTER);
        let direction = Vec2::new((QUARTER - along).into(), along.into()).normalize();
        let direction = if quarters & 1 == 0 { direction } else { direction.perp() };
        if quarters & 2 == 0 { direction } else { -direction }
    })
});

#[inline(always)]
fn decode(byte: u8) -> Vec2 {
    DIRECTIONS[usize::from(byte)]
}

/// Pages are ordered by row, then by column, then by floor.
#[inline(always)]
fn page_key(cell: IVec2, floor: u8) -> u32 {
    (cell.y as u32 / PAGE as u32) << 20 | (cell.x as u32 / PAGE as u32) << 8 | u32::from(floor)
}

fn page_corner(key: u32) -> IVec2 {
    IVec2::new((key >> 8 & 0xfff) as i32, (key >> 20) as i32) * PAGE
}

#[inline(always)]
fn within_page(cell: IVec2) -> usize {
    ((cell.y & (PAGE - 1)) * PAGE + (cell.x & (PAGE - 1))) as usize
}

/// Where a field's pages and exits end. They start where those of the one before it end.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Ends {
    pages: u32,
    exits: u32,
}

record!(Ends { pages, exits });

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fields {
    #[serde(with = "table")]
    ends: Vec<Ends>,
    /// By page. Those of one field are in order.
    #[serde(with = "table")]
    keys: Vec<u32>,
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
    #[serde(with = "table")]
    exits: Vec<Waypoint>,
    /// That of the last field, which has no pages until it is solved.
    pub(super) problem: Problem,
}

reusing_clone!(Fields { ends, keys, cells, exits, problem });

impl Fields {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds a field without pages, for the problem. Returns its number.
    pub(super) fn add(&mut self) -> u32 {
        storage::push(&mut self.ends, Ends { pages: self.keys.len() as u32, exits: self.exits.len() as u32 });
        self.ends.len() as u32 - 1
    }

    /// Whether a field is still being solved.
    #[inline(always)]
    pub(super) fn is_pending(&self, field: u32) -> bool {
        self.problem.is_posed() && field as usize + 1 == self.ends.len()
    }

    /// The pages and the exits of a field.
    #[inline(always)]
    fn parts(&self, field: u32) -> Option<(Range<usize>, Range<usize>)> {
        let end = self.ends.get(field as usize)?;
        let start = self.ends.get((field as usize).wrapping_sub(1)).copied().unwrap_or_default();
        Some((start.pages as usize..end.pages as usize, start.exits as usize..end.exits as usize))
    }

    /// `None` where the field does not reach.
    #[inline(always)]
    pub(super) fn pointer(&self, field: u32, site: Site, hints: &mut PageHints) -> Option<Pointer> {
        let (pages, key) = (self.parts(field)?.0, page_key(site.cell, site.floor));
        let page = &mut hints.0[((key ^ field << 4).wrapping_mul(0x9e37_79b9) >> 24) as usize];
        if !(pages.contains(&(*page as usize)) && self.keys[*page as usize] == key) {
            *page = (pages.start + self.keys[pages].binary_search(&key).ok()?) as u32;
        }
        match self.cells[*page as usize * CELLS + within_page(site.cell)] {
            EXIT => Some(Pointer::Exit),
            byte @ FIRST_DIRECTION.. => Some(Pointer::Along(decode(byte))),
            _ => None,
        }
    }

    pub(super) fn nearest_exit(&self, field: u32, site: Site) -> Option<&Waypoint> {
        let exits = &self.exits[self.parts(field)?.1];
        exits.iter().min_by_key(|exit| {
            (exit.cell() - site.cell).abs().as_uvec2().min(glam::UVec2::splat(1 << 14)).length_squared()
        })
    }

    /// Keeps the fields whose numbers are not 0, and gives each its new number there.
    pub(crate) fn retain(&mut self, numbers: &mut [u32]) {
        let awaited = self.len().checked_sub(1).filter(|_| self.problem.is_posed());
        for field in awaited.into_iter().chain(self.problem.stand_in.map(|field| field as usize)) {
            numbers[field] = 1;
        }
        let (mut kept, mut from, mut to) = (0, Ends::default(), Ends::default());
        for (field, number) in numbers.iter_mut().enumerate() {
            let end = self.ends[field];
            if *number != 0 {
                let (pages, exits) = (from.pages as usize..end.pages as usize, from.exits as usize..end.exits as usize);
                self.cells.copy_within(pages.start * CELLS..pages.end * CELLS, to.pages as usize * CELLS);
                self.keys.copy_within(pages, to.pages as usize);
                self.exits.copy_within(exits, to.exits as usize);
                to = Ends { pages: to.pages + end.pages - from.pages, exits: to.exits + end.exits - from.exits };
                self.ends[kept] = to;
                *number = kept as u32;
                kept += 1;
            }
            from = end;
        }
        self.problem.stand_in = self.problem.stand_in.map(|field| numbers[field as usize]);
        self.ends.truncate(kept);
        self.keys.truncate(to.pages as usize);
        self.cells.truncate(to.pages as usize * CELLS);
        self.exits.truncate(to.exits as usize);
    }

    pub(super) fn is_sound(&self) -> bool {
        let last = self.ends.last().copied().unwrap_or_default();
        self.ends.is_sorted_by(|a, b| a.pages <= b.pages && a.exits <= b.exits)
            && (last.pages as usize, last.exits as usize) == (self.keys.len(), self.exits.len())
            && self.problem.is_sound()
            && self.problem.stand_in.is_none_or(|field| (field as usize) < self.len())
            && (self.problem.is_posed() || self.problem.used_bytes() == 0)
            && (!self.problem.is_posed()
                || self.parts(self.len().wrapping_sub(1) as u32).is_some_and(|parts| parts.0.is_empty()))
            && self.cells.len() == self.keys.len() * CELLS
            && (0..self.len() as u32)
                .filter_map(|field| self.parts(field))
                .all(|parts| self.keys[parts.0].is_sorted_by(|a, b| a < b))
    }

    pub(crate) fn digest(&self, digest: &mut Digest) {
        let Self { ends, keys, cells, exits, problem } = self;
        problem.digest(digest.slice(ends).slice(keys).slice(cells).slice(exits));
    }

    pub(super) fn used_bytes(&self) -> usize {
        self.cells.len() + size_of_val(&*self.keys) + size_of_val(&*self.exits) + self.problem.used_bytes()
    }

    pub(crate) fn bytes(&self) -> usize {
        storage::bytes(&self.ends)
            + storage::bytes(&self.keys)
            + storage::bytes(&self.cells)
            + storage::bytes(&self.exits)
            + self.problem.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_keeps_a_direction_to_within_a_degree() {
        for degrees in 0..360 {
            let direction = crate::math::heading((degrees as f32).to_radians());
            assert!(decode(encode(direction * 7.0)).distance(direction) < 1f32.to_radians(), "{degrees}");
        }
    }
}
