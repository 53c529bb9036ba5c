//! How the ground lies around each surface, for the usual class. It spares most steps on hills and floors a look at the
//! cells around them.
//!
//! It is a cache. Each surface is worked out when someone first steps on it.

use super::footing::Footing;
use super::grid::{Grid, Site, cells_in};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lie {
    /// Some cell around it cannot be stepped to.
    Hemmed = 1,
    Uneven,
    Level,
}

const UNKNOWN: u8 = 0;

/// By surface. It is empty for flat ground, whose cells are as quick to read.
pub(super) struct Lies(Vec<AtomicU8>);

impl Clone for Lies {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|lie| lie.load(Relaxed).into()).collect())
    }
}

impl Lies {
    pub fn new(grid: &Grid) -> Self {
        Self(grid.heights.iter().map(|_| UNKNOWN.into()).collect())
    }

    /// For a change to the cells from one to another.
    pub fn forget(&mut self, grid: &Grid, low: IVec2, high: IVec2) {
        let around = cells_in((low - 1).max(IVec2::ZERO), (high + 1).min(grid.size - 1));
        for site in around.filter(|_| !grid.is_flat()).flat_map(|cell| grid.sites(cell)) {
            self.0[site.index] = UNKNOWN.into();
        }
    }

    /// Where [`Footing::walk`] would end, if the disc keeps to open cells around its own.
    #[inline(always)]
    pub fn walk(&self, footing: Footing, from: Vec3, step: Vec2, radius: f32) -> Option<Vec3> {
        if self.0.is_empty() {
            return None;
        }
        let (grid, site) = (footing.grid, footing.site_at(from));
        let (middle, reach) = (from.xz() + step * 0.5, step.abs() * 0.5 + radius);
        let beyond = (site.cell - grid.cell_at(middle - reach)).max(grid.cell_at(middle + reach) - site.cell);
        let lie = self.at(footing, site);
        (beyond.max_element() <= 1 && lie != Lie::Hemmed).then(|| footing.walk_around(site, lie, from.xz() + step))
    }

    #[inline(always)]
    fn at(&self, footing: Footing, site: Site) -> Lie {
        let known = &self.0[site.index];
        if known.load(Relaxed) == UNKNOWN {
            known.store(footing.lie_around(site) as u8, Relaxed);
        }
        [Lie::Level, Lie::Uneven].into_iter().find(|&lie| lie as u8 == known.load(Relaxed)).unwrap_or(Lie::Hemmed)
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}
