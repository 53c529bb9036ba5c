//! The ground as a world uses it: with obstacles, and with a layer for each size of agent.
//!
//! An agent that needs `n` cells of width routes on a layer whose cell is open where an `n` by `n` block of the ground
//! is. All of this follows from the ground and the obstacles, so no snapshot holds it.

use super::grid::{COSTLIEST, Grid, LOW, WALL, cells_in};
use super::search::Search;
use super::sectors::Sectors;
use super::{Ground, Shape};
use crate::{math, memory, storage};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Names an obstacle within its world. It is never 0 and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObstacleId(pub u32);

/// Something that blocks the ground for a while: a gate, a building, a wreck.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    /// The area that it covers.
    pub shape: Shape,
    /// Whether it blocks sight too.
    pub blocks_sight: bool,
}

/// A goal in a blocked cell moves to an open one at most this many cells away.
const SNAP_CELLS: i32 = 4;

/// A cost, a region, and a share of the gates and of the search over them.
const LAYER_BYTES_PER_CELL: usize = 6;

/// How an agent of some radius finds routes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub layer: u8,
    /// Half the side, in cells, of a square that fits inside what the layer leaves of the agent's disc.
    pub half: f32,
}

#[derive(Clone)]
pub(crate) struct Layer {
    width: i32,
    pub(super) grid: Grid,
    pub(super) sectors: Sectors,
}

#[derive(Clone)]
pub(crate) struct Terrain {
    pub ground: Arc<Ground>,
    pub grid: Grid,
    pub(super) layers: Vec<Layer>,
    pub(super) cheapest: u8,
}

impl Layer {
    /// The open cell at or near a point.
    #[inline]
    pub(super) fn snap(&self, point: Vec2) -> Option<IVec2> {
        self.grid.nearest(point, SNAP_CELLS + self.width, |cell| self.grid.is_open(cell))
    }

    /// The point itself if its cell is open, or else the centre of an open cell near it.
    #[inline]
    pub(super) fn snap_point(&self, point: Vec2) -> Option<Vec2> {
        self.snap(point).map(|cell| if cell == self.grid.cell_at(point) { point } else { self.grid.centre(cell) })
    }

    /// The cells at which a route between two points starts and ends, if there is one.
    #[inline]
    pub(super) fn ends(&self, from: Vec2, to: Vec2) -> Option<(IVec2, IVec2)> {
        let (start, goal) = (self.snap(from)?, self.snap(to)?);
        (self.sectors.island(&self.grid, start) == self.sectors.island(&self.grid, goal)).then_some((start, goal))
    }
}

impl Terrain {
    /// The widest agent, in cells.
    pub const WIDEST: f32 = 32.0;

    pub fn new(ground: Arc<Ground>) -> Self {
        let cheapest = ground.grid.cells.iter().copied().min().unwrap_or(1).min(COSTLIEST);
        Self { grid: ground.grid.clone(), ground, layers: Vec::new(), cheapest }
    }

    /// The footprint of an agent, for which a layer is built if none fits. Call this before adding obstacles.
    pub fn footprint(&mut self, radius: f32) -> crate::Result<Footprint> {
        let cells = 2.0 * radius / self.grid.cell;
        let width = libm::ceilf(cells - 0.01).clamp(1.0, Self::WIDEST) as i32;
        let known = self.layers.iter().position(|layer| layer.width == width);
        if known.is_none() {
            memory::check_allocator("routing on this ground", self.grid.cells.len() * LAYER_BYTES_PER_CELL)?;
        }
        let layer = known.unwrap_or_else(|| {
            let mut layer = Layer { width, grid: self.grid.clone(), sectors: Sectors::default() };
            layer.grid.origin += 0.5 * (width - 1) as f32 * self.grid.cell;
            layer.refresh(&self.grid, IVec2::ZERO, self.grid.size - 1, &mut Search::default());
            self.layers.push(layer);
            self.layers.len() - 1
        });
        Ok(Footprint { layer: layer as u8, half: 0.35 * math::min(cells - (width - 1) as f32, 1.0) })
    }

    /// Takes in that an obstacle with this shape has come or gone. `obstacles` are those that there are now.
    pub fn refresh<'a>(&mut self, changed: &Shape, obstacles: impl Iterator<Item = &'a Obstacle>) {
        let (base, (low, high)) = (&self.ground.grid, changed.bounds(&self.grid));
        cells_in(low, high).for_each(|cell| self.grid.cells[base.index(cell)] = base.cost(cell));
        for obstacle in obstacles {
            let cost = if obstacle.blocks_sight { WALL } else { LOW };
            for index in obstacle.shape.cells(base, low, high).chain(obstacle.shape.seam(base, low, high)) {
                self.grid.cells[index] = self.grid.cells[index].max(cost);
            }
        }
        let mut search = Search::default();
        self.layers.iter_mut().for_each(|layer| layer.refresh(&self.grid, low, high, &mut search));
    }

    #[inline]
    pub(super) fn layer(&self, footprint: Footprint) -> &Layer {
        &self.layers[usize::from(footprint.layer)]
    }

    #[inline]
    pub fn can_see(&self, from: Vec2, to: Vec2) -> bool {
        self.grid.is_clear(from, to, 0.0, LOW)
    }

    /// Whether the straight line is all walkable.
    #[inline]
    pub fn can_walk(&self, from: Vec2, to: Vec2) -> bool {
        self.grid.is_clear(from, to, 0.0, COSTLIEST)
    }

    pub fn has_path(&self, footprint: Footprint, from: Vec2, to: Vec2) -> bool {
        self.layer(footprint).ends(from, to).is_some()
    }

    /// Where an agent that is sent to `point` is as near to it as it can get.
    pub fn resting_place(&self, footprint: Footprint, point: Vec2, radius: f32) -> Option<Vec2> {
        self.layer(footprint).snap_point(point).map(|point| self.grid.walk(point, Vec2::ZERO, radius))
    }

    /// How far a resting place can be from its point.
    pub fn snap_distance(&self, radius: f32) -> f32 {
        1.5 * (SNAP_CELLS + 2) as f32 * self.grid.cell + 4.0 * radius
    }

    /// The nearest place where an agent fits, within 64 cells.
    pub fn spawn_place(&self, footprint: Footprint, point: Vec2, radius: f32) -> Vec2 {
        let grid = &self.layer(footprint).grid;
        match grid.nearest(point, 64, |cell| grid.is_open(cell)) {
            Some(cell) if cell != grid.cell_at(point) => grid.centre(cell),
            Some(_) => self.grid.walk(point, Vec2::ZERO, radius),
            None => point,
        }
    }

    /// The connected part of the ground that a point lies in, if an agent has room there.
    #[inline]
    pub fn island_at(&self, footprint: Footprint, point: Vec2) -> Option<u32> {
        let Layer { grid, sectors, .. } = self.layer(footprint);
        let cell = grid.cell_at(point);
        grid.is_open(cell).then(|| sectors.island(grid, cell))
    }

    /// The square metres of each of those.
    pub fn island_areas(&self, footprint: Footprint) -> BTreeMap<u32, f32> {
        let sizes = self.layer(footprint).sectors.island_sizes().into_iter();
        sizes.map(|(island, cells)| (island, cells as f32 * self.grid.cell * self.grid.cell)).collect()
    }

    /// The corners of a rectangle that holds an island.
    pub fn island_bounds(&self, footprint: Footprint, island: u32) -> Option<(Vec2, Vec2)> {
        let Layer { grid, sectors, .. } = self.layer(footprint);
        let (low, high) = sectors.island_bounds(island, IVec2::ZERO, grid.size - 1)?;
        Some((grid.centre(low) - 0.5 * grid.cell, grid.centre(high) + 0.5 * grid.cell))
    }

    /// The place nearest to `to` that can be walked to from `from`, is within `reach` of `to` and, if asked, sees it.
    pub fn firing_place(&self, footprint: Footprint, from: Vec2, to: Vec2, reach: f32, sight: bool) -> Option<Vec2> {
        /// No more cells than this each way are searched, however far a weapon carries.
        const FARTHEST_CELLS: f32 = 96.0;
        let layer = self.layer(footprint);
        let Layer { grid, sectors, .. } = layer;
        let island = sectors.island(grid, layer.snap(from)?);
        if layer.snap(to).is_some_and(|cell| sectors.island(grid, cell) == island) {
            return Some(to);
        }
        let side = math::min(reach + grid.cell, FARTHEST_CELLS * grid.cell);
        sectors.island_bounds(island, grid.cell_at(to - side), grid.cell_at(to + side))?;
        let place = |cell: IVec2| {
            // An agent can stand nearer to a bank than the middle of the last cell.
            let spare = math::max(0.5 - footprint.half / 0.7, 0.0) * grid.cell;
            grid.centre(cell) + (to - grid.centre(cell)).clamp(Vec2::splat(-spare), Vec2::splat(spare))
        };
        let serves = |cell: IVec2| {
            grid.is_open(cell)
                && sectors.island(grid, cell) == island
                && place(cell).distance(to) <= reach
                && (!sight || self.can_see(place(cell), to))
        };
        grid.nearest(to, (side / grid.cell) as i32, serves).map(place)
    }

    /// About what a copy of it holds. Unlike [`Terrain::bytes`], that follows from its size alone.
    pub fn counted_bytes(&self) -> usize {
        self.grid.cells.len() * (1 + self.layers.len() * LAYER_BYTES_PER_CELL)
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.grid.cells)
            + self.layers.iter().map(|layer| storage::bytes(&layer.grid.cells) + layer.sectors.bytes()).sum::<usize>()
    }
}

impl Layer {
    fn refresh(&mut self, ground: &Grid, low: IVec2, high: IVec2, search: &mut Search) {
        let low = (low - (self.width - 1)).max(IVec2::ZERO);
        for cell in cells_in(low, high) {
            let last = (cell + self.width - 1).min(ground.size - 1);
            let row =
                |y| ground.cells[ground.index(cell.with_y(y))..=ground.index(last.with_y(y))].iter().copied().max();
            self.grid.cells[ground.index(cell)] = (cell.y..=last.y).filter_map(row).max().unwrap_or(WALL);
        }
        self.sectors.rebuild(&self.grid, low, high, search);
    }
}
