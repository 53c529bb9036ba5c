//! The ground as it is built: a grid of costs and heights, with one walkable level at each point.

use super::grid::{COSTLIEST, Grid, LOW, WALL, cells_in};
use crate::error::ensure;
use crate::storage::Digest;
use crate::{Result, float_env, limits, math, memory};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a cell of the ground is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Cell(u8);

impl Cell {
    /// Walkable, at cost 1.
    pub const OPEN: Self = Self(1);
    /// Blocks walking but not sight.
    pub const WATER: Self = Self(LOW);
    /// Blocks walking and sight.
    pub const WALL: Self = Self(WALL);

    /// A cell from its byte: 1 to 253 is the cost of crossing it, 254 is water, and 255 or 0 is a wall.
    pub fn from_byte(byte: u8) -> Self {
        Self(if byte == 0 { WALL } else { byte })
    }

    /// Its byte.
    pub fn to_byte(self) -> u8 {
        self.0
    }

    /// Whether agents can walk on it.
    pub fn is_walkable(self) -> bool {
        self.0 <= COSTLIEST
    }
}

/// An area of the ground plane, in (x, z). It covers the cells whose centres it holds, and always its own centre's.
///
/// A box that blocks the way is never covered with gaps, however thin it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Shape {
    Box { centre: [f32; 2], size: [f32; 2], yaw: f32 },
    Circle { centre: [f32; 2], radius: f32 },
}

impl Shape {
    pub(crate) fn check(&self) -> Result<()> {
        let (centre, size, yaw) = match *self {
            Self::Box { centre, size, yaw } => (centre, size, yaw),
            Self::Circle { centre, radius } => (centre, [radius; 2], 0.0),
        };
        math::check_point("a shape's centre", &centre)?;
        size.into_iter()
            .try_for_each(|side| math::check_range("a shape's size", side, 0.0, 2.0 * limits::COORDINATE))?;
        math::check_finite("a shape's yaw", &[yaw])
    }

    /// The first and last cell that it can cover.
    pub(super) fn bounds(&self, grid: &Grid) -> (IVec2, IVec2) {
        let (centre, reach) = match *self {
            Self::Box { centre, size, .. } => (Vec2::from(centre), Vec2::from(size).length() / 2.0),
            Self::Circle { centre, radius } => (centre.into(), radius),
        };
        (grid.cell_at(centre - reach), grid.cell_at(centre + reach))
    }

    /// The indices of the cells that it covers between `low` and `high`.
    pub(super) fn cells<'a>(&self, grid: &'a Grid, low: IVec2, high: IVec2) -> impl Iterator<Item = usize> + use<'a> {
        let (shape, bounds) = (*self, self.bounds(grid));
        let heading = if let Self::Box { yaw, .. } = shape { math::heading(-yaw) } else { Vec2::Y };
        let covers = move |&cell: &IVec2| match shape {
            Self::Box { centre, .. } | Self::Circle { centre, .. } if cell == grid.cell_at(centre.into()) => true,
            Self::Box { centre, size, .. } => {
                let (offset, half) =
                    (math::turn(grid.centre(cell) - Vec2::from(centre), heading), Vec2::from(size) / 2.0);
                offset.cmpge(-half).all() && offset.cmplt(half).all()
            }
            Self::Circle { centre, radius } => grid.centre(cell).distance(centre.into()) <= radius,
        };
        cells_in(low.max(bounds.0), high.min(bounds.1)).filter(covers).map(|cell| grid.index(cell))
    }

    /// The cells between `low` and `high` along the middle of a box that is too thin to be sure of holding their centres.
    /// Each touches the next, at least at a corner, and nothing passes between two such.
    pub(super) fn seam(&self, grid: &Grid, low: IVec2, high: IVec2) -> Vec<usize> {
        let Self::Box { centre, size: [width, depth], yaw } = *self else { return Vec::new() };
        let along = math::turn(if width > depth { Vec2::X } else { Vec2::Y }, math::heading(yaw));
        if math::min(width, depth) >= grid.cell * along.abs().max_element() {
            return Vec::new();
        }
        // A wall that ends on the edge of a cell does not take the cell beyond.
        let reach = along * math::max(0.5 * math::max(width, depth) - 0.01 * grid.cell, 0.0);
        let ends = [-reach, reach].map(|offset| grid.local(Vec2::from(centre) + offset));
        let major = usize::from(along.y.abs() > along.x.abs());
        let [first, last] = if ends[0][major] < ends[1][major] { ends } else { [ends[1], ends[0]] };
        let slope = along[1 - major] / along[major];
        let mut cells = vec![IVec2::new(math::floor(first.x), math::floor(first.y))];
        cells.push(IVec2::new(math::floor(last.x), math::floor(last.y)));
        for step in cells[0][major].max(low[major])..=cells[1][major].min(high[major]) {
            let at = math::min(math::max(step as f32 + 0.5, first[major]), last[major]);
            let mut cell = IVec2::splat(step);
            cell[1 - major] = math::floor(first[1 - major] + slope * (at - first[major]));
            cells.push(cell);
        }
        let inside = |cell: &IVec2| cell.cmpge(low).all() && cell.cmple(high).all();
        cells.into_iter().filter(inside).map(|cell| grid.index(cell)).collect()
    }
}

/// Walkable ground. Outside it, all is wall.
#[derive(Clone, Debug)]
pub struct Ground {
    pub(super) grid: Grid,
    pub(super) inner: IVec2,
    /// By the grid's index. Empty if the ground is flat at 0.
    pub(super) heights: Vec<f32>,
    origin: [f32; 2],
    /// What the cells that only a seam has blocked were before. Saves know a ground by its cells without those.
    under_seams: BTreeMap<usize, u8>,
}

impl Ground {
    /// Flat ground of `size` cells along x and z, all `fill`. `origin` is its low corner in (x, z).
    pub fn new(origin: [f32; 2], cell_size: f32, size: [usize; 2], fill: Cell) -> Result<Self> {
        math::check_range("the cell size", cell_size, 0.05, 100.0)?;
        ensure!(
            size.iter().all(|side| (1..=limits::GROUND_SIDE).contains(side)),
            Limit,
            "the ground is {} by {} cells; each side must be from 1 to {}",
            size[0],
            size[1],
            limits::GROUND_SIDE
        );
        // The cells, a world's copy of them, and what painting and fingerprinting them takes.
        memory::check_allocator("the ground", 12 * size[0] * size[1])?;
        float_env::standard(|| {
            let inner = IVec2::new(size[0] as i32, size[1] as i32);
            math::check_point(
                "a corner of the ground",
                [origin, (Vec2::from(origin) + inner.as_vec2() * cell_size).into()].as_flattened(),
            )?;
            let mut ground = Self {
                grid: Grid::walled(origin.into(), cell_size, inner),
                inner,
                heights: Vec::new(),
                origin,
                under_seams: BTreeMap::new(),
            };
            ground.set_each(|_| fill);
            Ok(ground)
        })
    }

    /// Visits the cells row by row, with their numbers in that order.
    pub(super) fn set_each(&mut self, mut cell: impl FnMut(usize) -> Cell) {
        for (number, at) in cells_in(IVec2::ONE, self.inner).enumerate() {
            let index = self.grid.index(at);
            self.grid.cells[index] = cell(number).0;
        }
    }

    fn check_count(&self, what: &str, count: usize) -> Result<()> {
        let wanted = self.inner.element_product() as usize;
        ensure!(
            count == wanted,
            Argument,
            "{} by {} cells need {wanted} {what}, not {count}",
            self.inner.x,
            self.inner.y
        );
        Ok(())
    }

    /// Sets every cell, row by row with x running fastest, from its [byte](Cell::from_byte).
    pub fn set_cells(&mut self, bytes: &[u8]) -> Result<()> {
        self.check_count("bytes", bytes.len())?;
        self.set_each(|number| Cell::from_byte(bytes[number]));
        self.under_seams.clear();
        Ok(())
    }

    /// Sets the height of every cell's centre, in the same order.
    pub fn set_heights(&mut self, heights: &[f32]) -> Result<()> {
        self.check_count("heights", heights.len())?;
        math::check_point("a height", heights)?;
        self.heights = vec![0.0; self.grid.cells.len()];
        cells_in(IVec2::ONE, self.inner)
            .zip(heights)
            .for_each(|(cell, &height)| self.heights[self.grid.index(cell)] = height);
        Ok(())
    }

    /// Sets the cells that a shape covers.
    pub fn paint(&mut self, shape: Shape, cell: Cell) -> Result<()> {
        shape.check()?;
        float_env::standard(|| {
            let seam = if cell.is_walkable() { Vec::new() } else { shape.seam(&self.grid, IVec2::ONE, self.inner) };
            for index in seam {
                self.under_seams.entry(index).or_insert(self.grid.cells[index]);
                self.grid.cells[index] = self.grid.cells[index].max(cell.0);
            }
            let covered: Vec<usize> = shape.cells(&self.grid, IVec2::ONE, self.inner).collect();
            for index in covered {
                self.grid.cells[index] = cell.0;
                self.under_seams.remove(&index);
            }
        });
        Ok(())
    }

    /// Its low corner, in (x, z).
    pub fn origin(&self) -> [f32; 2] {
        self.origin
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.grid.cell
    }

    /// Its cells along x and z.
    pub fn size(&self) -> [usize; 2] {
        [self.inner.x as usize, self.inner.y as usize]
    }

    /// The cell at a point in (x, z).
    pub fn cell_at(&self, point: [f32; 2]) -> Cell {
        Cell(self.grid.cost(self.grid.cell_at(point.into())))
    }

    /// The height at a point in (x, z), interpolated between the centres of the walkable cells around it.
    #[inline]
    pub fn height_at(&self, point: [f32; 2]) -> f32 {
        if self.heights.is_empty() { 0.0 } else { self.interpolate(point.into()) }
    }

    fn interpolate(&self, point: Vec2) -> f32 {
        let local = self.grid.local(point) - 0.5;
        let low = self.grid.clamped(local).min(self.grid.size - 2);
        let (mut sum, mut total) = (0.0, 0.0);
        for cell in cells_in(low, low + 1).filter(|&cell| self.grid.is_open(cell)) {
            let nearness = Vec2::ONE - (local - cell.as_vec2()).abs();
            let weight = math::max(nearness.x, 0.0) * math::max(nearness.y, 0.0);
            (sum, total) = (sum + weight * self.heights[self.grid.index(cell)], total + weight);
        }
        if total > 1e-6 { sum / total } else { self.heights[self.grid.index(self.grid.cell_at(point))] }
    }

    /// Its cells' bytes and its heights, as `set_cells` and `set_heights` take them.
    pub(crate) fn contents(&self) -> (Vec<u8>, Vec<f32>) {
        let indices = || cells_in(IVec2::ONE, self.inner).map(|cell| self.grid.index(cell));
        (
            indices().map(|index| self.grid.cells[index]).collect(),
            indices().filter_map(|index| self.heights.get(index).copied()).collect(),
        )
    }

    /// What [`Ground::contents`] leaves out of a ground that is stored.
    pub(crate) fn under_seams(&self) -> &BTreeMap<usize, u8> {
        &self.under_seams
    }

    pub(crate) fn set_under_seams(&mut self, cells: &BTreeMap<usize, u8>) {
        self.under_seams.clone_from(cells);
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let (mut cells, heights) = self.contents();
        for (&index, &before) in &self.under_seams {
            let at = self.grid.cell_of(index as u32) - 1;
            if let Some(cell) =
                cells.get_mut((at.y as usize).wrapping_mul(self.inner.x as usize).wrapping_add(at.x as usize))
            {
                *cell = before;
            }
        }
        Digest::default()
            .value(&(self.origin, self.grid.cell, self.inner.x, self.inner.y))
            .slice(&cells)
            .slice(&heights)
            .0
    }
}
