//! How the ground lies around each surface, for the usual class. It spares steps on hills and floors a look at the cells
//! around them.
//!
//! It is a cache. Each surface is worked out when someone first steps on it.

use super::footing::Footing;
use super::grid::{Grid, Site, cells_in};
use glam::IVec2;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

/// A bit for each of the nine cells at and around a surface that can be stepped to from it, and two more.
#[derive(Clone, Copy)]
pub(super) struct Lie(u16);

const NINE_CELLS: u16 = 0x1ff;
const LEVEL: u16 = 1 << 9;
const KNOWN: u16 = 1 << 10;

impl Lie {
    #[inline(never)]
    fn of(footing: Footing, site: Site) -> Self {
        if !footing.is_open(site) {
            return Self(KNOWN);
        }
        let around = cells_in(site.cell - 1, site.cell + 1).enumerate();
        let open = around.fold(0, |open, (at, cell)| open | u16::from(footing.reach(site, cell).is_some()) << at);
        Self(KNOWN | open | if footing.grid.is_level_at(site) { LEVEL } else { 0 })
    }

    /// For a cell that is at most one away along each axis.
    #[inline(always)]
    pub fn leads_to(self, offset: IVec2) -> bool {
        self.0 >> (3 * offset.y + offset.x + 4) & 1 != 0
    }

    #[inline(always)]
    pub fn is_open_all_round(self) -> bool {
        self.0 & NINE_CELLS == NINE_CELLS
    }

    /// See [`Grid::is_level_at`].
    #[inline(always)]
    pub fn is_level(self) -> bool {
        self.0 & LEVEL != 0
    }
}

/// By surface. It is empty for flat ground, whose cells are as quick to read.
pub(super) struct Lies(Vec<AtomicU16>);

impl Clone for Lies {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|lie| lie.load(Relaxed).into()).collect())
    }
}

impl Lies {
    pub fn new(grid: &Grid) -> Self {
        Self(grid.heights.iter().map(|_| 0.into()).collect())
    }

    /// For a change to the cells from one to another.
    pub fn forget(&mut self, grid: &Grid, low: IVec2, high: IVec2) {
        self.0.resize_with(grid.heights.len(), AtomicU16::default);
        let around = cells_in((low - 1).max(IVec2::ZERO), (high + 1).min(grid.size - 1));
        for site in around.filter(|_| !grid.is_flat()).flat_map(|cell| grid.sites(cell)) {
            self.0[site.index] = 0.into();
        }
    }

    #[inline(always)]
    pub fn at(&self, footing: Footing, site: Site) -> Option<Lie> {
        let known = self.0.get(site.index)?;
        if known.load(Relaxed) & KNOWN == 0 {
            known.store(Lie::of(footing, site).0, Relaxed);
        }
        Some(Lie(known.load(Relaxed)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
