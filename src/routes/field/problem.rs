//! All that a field is made from, besides the ground. It is state while a large field takes several ticks to solve.

use super::solver::BAND;
use super::{CELLS, PAGE, page_corner, page_key, within_page};
use crate::column::record;
use crate::ground::grid::{SIDES, TILE};
use crate::persistence::table;
use crate::routes::mesh::{Mesh, Rect};
use crate::routes::navigation::Waypoint;
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use serde::{Deserialize, Serialize};

/// Those of all floors count.
pub(super) const MOST_PAGES: usize = 4096;
/// Solving so many takes about a quarter as long as a tick of 10,000 agents.
const PAGES_IN_TICK: usize = 64;
/// Cells.
pub(super) const MOST_BLUR: u8 = 4;
/// Crossing ground that is wholly covered by agents who cannot move counts as this many times more. Tuned on a horde that
/// rounds the end of a wall.
pub(super) const JAM_COST: f32 = 8.0;

/// A number for one cell.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    pub cell: u32,
    pub value: f32,
}

/// A cell in which walking may end, the cost from there, and what is done there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outlet {
    pub cell: u32,
    pub cost: f32,
    pub waypoint: Waypoint,
}

record!(Sample { cell, value });
record!(Outlet { cell, cost, waypoint });

/// Its cells are numbered page by page, and those of the first page start at `CELLS`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::routes) struct Problem {
    /// Until its field is there. With 0, there is no problem.
    pub ticks_left: u32,
    /// The field that its crowd follows until then.
    pub stand_in: Option<u32>,
    pub(super) mesh: u8,
    /// Those that it is solved over, and the pages of floor 0 over which the field is kept. Both are in order.
    #[serde(with = "table")]
    pub(super) pages: Vec<u32>,
    #[serde(with = "table")]
    pub(super) kept: Vec<u32>,
    /// The costs from the cells at its rim.
    #[serde(with = "table")]
    pub(super) seeds: Vec<Sample>,
    #[serde(with = "table")]
    pub(super) outlets: Vec<Outlet>,
    /// What those who stand in a cell cover of each cell within `blur` of it.
    #[serde(with = "table")]
    pub(super) cover: Vec<Sample>,
    pub(super) blur: u8,
}

reusing_clone!(Problem { ticks_left, stand_in, mesh, pages, kept, seeds, outlets, cover, blur });

/// The part of an open rectangle that lies in a page.
#[derive(Clone, Copy)]
pub(super) struct Patch<'a> {
    number: u32,
    pub rect: &'a Rect,
    pub low: IVec2,
    pub end: IVec2,
}

/// A line of cells along one side of a patch.
#[derive(Clone, Copy)]
pub(super) struct Border {
    pub first: IVec2,
    pub last: IVec2,
    /// An index into [`SIDES`].
    pub side: usize,
}

impl Problem {
    pub fn is_posed(&self) -> bool {
        self.ticks_left > 0
    }

    pub(super) fn cells(&self) -> usize {
        (self.pages.len() + 1) * CELLS
    }

    /// The number of a cell, if it has the page.
    #[inline]
    pub(super) fn number(&self, cell: IVec2, floor: u8) -> Option<u32> {
        let page = self.pages.binary_search(&page_key(cell, floor)).ok()?;
        Some(((page + 1) * CELLS + within_page(cell)) as u32)
    }

    /// Whether its field will have the pages of all floors at a cell.
    pub fn keeps(&self, cell: IVec2) -> bool {
        self.kept.binary_search(&page_key(cell, 0)).is_ok()
    }

    /// About what the wave's work will come to. A cell stays on its front for longer the dearer it is.
    pub fn expected_work(&self) -> usize {
        let blurred = f32::from(2 * self.blur + 1);
        let covered = self.cover.iter().map(|sample| sample.value).sum::<f32>() * blurred * blurred;
        ((self.cells() as f32 + JAM_COST * covered) / (4.0 * BAND)) as usize
    }

    /// The ticks that it should take, with so many at most. With 0, it is solved at once.
    pub fn ticks_needed(&self, most: u32) -> u32 {
        if self.pages.len() < 2 * PAGES_IN_TICK { 0 } else { most.min((self.pages.len() / PAGES_IN_TICK) as u32) }
    }

    pub(super) fn clear(&mut self) {
        let Self { ticks_left, stand_in, mesh, pages, kept, seeds, outlets, cover, blur } = self;
        (*ticks_left, *stand_in, *mesh, *blur) = Default::default();
        pages.clear();
        kept.clear();
        seeds.clear();
        outlets.clear();
        cover.clear();
    }

    pub fn is_sound(&self) -> bool {
        /// Far more than any way costs, and far from overflow.
        const DEAREST: f32 = 1e15;
        let fits = |cell: u32, value: f32| {
            (CELLS..self.cells()).contains(&(cell as usize)) && (0.0..=DEAREST).contains(&value)
        };
        self.pages.len() <= MOST_PAGES
            && self.blur <= MOST_BLUR
            && self.pages.is_sorted_by(|a, b| a < b)
            && self.seeds.iter().chain(&self.cover).all(|sample| fits(sample.cell, sample.value))
            && self.outlets.iter().all(|outlet| fits(outlet.cell, outlet.cost))
    }

    /// Whether it could have been posed on one of so many meshes, which all have the size of one.
    pub fn suits(&self, any: &Mesh, meshes: usize) -> bool {
        let has_page = |&key: &u32| (page_corner(key) / TILE).cmplt(any.tile_count()).all();
        !self.is_posed() || (usize::from(self.mesh) < meshes && self.pages.iter().all(has_page))
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { ticks_left, stand_in, mesh, pages, kept, seeds, outlets, cover, blur } = self;
        digest.value(&(ticks_left, stand_in, mesh, blur)).slice(pages).slice(kept);
        digest.slice(seeds).slice(outlets).slice(cover);
    }

    pub fn used_bytes(&self) -> usize {
        let Self { pages, kept, seeds, outlets, cover, .. } = self;
        size_of::<u32>() * (pages.len() + kept.len())
            + size_of::<Sample>() * (seeds.len() + cover.len())
            + size_of_val(&**outlets)
    }

    pub fn bytes(&self) -> usize {
        let Self { pages, kept, seeds, outlets, cover, .. } = self;
        storage::bytes(pages)
            + storage::bytes(kept)
            + storage::bytes(seeds)
            + storage::bytes(outlets)
            + storage::bytes(cover)
    }
}

impl<'a> Patch<'a> {
    pub fn all(mesh: &'a Mesh, page: u32) -> impl Iterator<Item = Self> {
        let (corner, floor) = (page_corner(page), page as u8);
        mesh.rects_of_tile(corner / TILE).iter().filter_map(move |&number| {
            let rect = mesh.rect(number);
            let (low, end) = (rect.low().max(corner), rect.end().min(corner + PAGE));
            (rect.floor == floor && rect.is_open() && low.cmplt(end).all()).then_some(Self { number, rect, low, end })
        })
    }

    pub fn borders(self) -> impl Iterator<Item = Border> {
        let span = self.end - self.low - 1;
        SIDES.into_iter().enumerate().map(move |(side, step)| Border {
            first: self.low + step.max(IVec2::ZERO) * span,
            last: self.end - 1 + step.min(IVec2::ZERO) * span,
            side,
        })
    }

    /// Calls `found` with each stretch of a border that can be crossed, and the rectangle beyond that.
    pub fn crossings(self, mesh: &Mesh, border: Border, mut found: impl FnMut(Border, u32)) {
        let beyond = border.first + SIDES[border.side];
        if beyond.cmpge(self.rect.low()).all() && beyond.cmplt(self.rect.end()).all() {
            return found(border, self.number);
        }
        for &portal in self.rect.portals.iter().filter(|portal| usize::from(portal.side) == border.side) {
            let (edge, along, mut stretch) = (self.rect.edge(portal), 1 - border.side % 2, border);
            stretch.first[along] = border.first[along].max(edge.start as i32);
            stretch.last[along] = border.last[along].min(edge.end as i32 - 1);
            if stretch.first[along] <= stretch.last[along] && mesh.rect(portal.to).is_open() {
                found(stretch, portal.to);
            }
        }
    }
}
