//! The ground as it is built: a grid of cells with heights, floors above them, and links.

use super::grid::{BUILT, COSTLIEST, ENDLESS, FENCES, FLOORS, Grid, LOW, WALL, cells_in};
use super::stacks::{Layer, Relief};
use super::{Link, Shape};
use crate::error::ensure;
use crate::storage::Digest;
use crate::{Result, float_env, limits, math, memory};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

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

/// One of the surfaces that lie above each other at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// For a wall, that of its top, or infinity.
    pub height: f32,
    /// What it is.
    pub cell: Cell,
}

/// Walkable ground. Outside it, all is wall.
#[derive(Clone, Debug)]
pub struct Ground {
    pub(crate) grid: Grid,
    pub(crate) inner: IVec2,
    /// Metres by which its edges already keep off the level's walls.
    pub(crate) margin: f32,
    pub(crate) is_from_mesh: bool,
    pub(crate) links: Vec<Link>,
    origin: [f32; 2],
    /// What the cells that only a seam has blocked were before. Saves know a ground by its cells without those.
    under_seams: BTreeMap<usize, u8>,
}

/// All of a ground that is stored beside its cells and their heights.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GroundExtras {
    uppers: Vec<(u32, f32, u8)>,
    /// The columns whose walls have a top.
    tops: Vec<(u32, f32)>,
    step: Option<f32>,
    margin: f32,
    links: Vec<Link>,
    /// Those of the columns, and then those of `uppers`. If ground with floors has none, all of it is built.
    #[serde(with = "serde_bytes")]
    marks: Vec<u8>,
}

/// Bounds the time that a file's shapes can take to paint. Its unit is that of setting one cell.
pub(crate) struct PaintBudget(u64);

impl Default for PaintBudget {
    fn default() -> Self {
        Self(7 << 30)
    }
}

impl PaintBudget {
    pub const CELL: u64 = 1;
    pub const WALL_WITH_HEIGHT: u64 = 32;
    pub const SOLID_FLOOR: u64 = 256;
    pub const UPPER_FLOOR: u64 = 1536;
    const ROW: u64 = 896;
    const SEAM: u64 = 3072;

    pub fn spend(&mut self, ground: &Ground, shape: &Shape, per_cell: u64) -> Result<()> {
        shape.check()?;
        let grid = &ground.grid;
        let per_cell = if grid.has_floors() || !grid.tops.is_empty() { per_cell.max(16) } else { per_cell };
        let runs = shape.runs(grid, IVec2::ONE, ground.inner);
        let (low, high) = shape.bounds(grid);
        let work = (high.y - low.y) as u64 * Self::ROW
            + runs.iter().map(|run| run.xs.len() as u64 * per_cell).sum::<u64>()
            + shape.seam(grid, IVec2::ONE, ground.inner).len() as u64 * Self::SEAM;
        self.0 = self.0.saturating_sub(work);
        ensure!(!self.is_spent(), Limit, "the shapes up to here cover too many cells; use fewer, or larger cells");
        Ok(())
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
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
        // The cells, and what painting and fingerprinting them takes.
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
                margin: 0.0,
                is_from_mesh: false,
                links: Vec::new(),
                origin,
                under_seams: BTreeMap::new(),
            };
            for row in ground.rows() {
                ground.grid.cells[row].fill(fill.0);
            }
            Ok(ground)
        })
    }

    /// The columns of each row, without the wall around.
    fn rows(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (stride, width) = (self.grid.size.x as usize, self.inner.x as usize);
        (1..=self.inner.y as usize).map(move |y| y * stride + 1..y * stride + 1 + width)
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

    /// Sets every cell of the lowest floor, row by row with x running fastest, from its [byte](Cell::from_byte).
    pub fn set_cells(&mut self, bytes: &[u8]) -> Result<()> {
        self.check_count("bytes", bytes.len())?;
        for (row, bytes) in self.rows().zip(bytes.chunks(self.inner.x as usize)) {
            for (cell, &byte) in self.grid.cells[row].iter_mut().zip(bytes) {
                *cell = Cell::from_byte(byte).0;
            }
        }
        self.under_seams.clear();
        self.grid.tops = Vec::new();
        Ok(())
    }

    /// Sets the height of every cell's centre, in the same order. Do it before adding floors.
    pub fn set_heights(&mut self, heights: &[f32]) -> Result<()> {
        self.check_count("heights", heights.len())?;
        math::check_point("a height", heights)?;
        ensure!(!self.grid.has_floors(), Refused, "this ground has floors, which give its heights");
        self.grid.raise_relief(Relief::Hills);
        for (row, heights) in self.rows().zip(heights.chunks(self.inner.x as usize)) {
            self.grid.heights[row].copy_from_slice(heights);
        }
        Ok(())
    }

    /// Gives the highest surface of each column the height that there is for its place. Those above that go.
    pub(crate) fn drape(&mut self, height_at: impl Fn([f32; 2]) -> f32) {
        for cell in self.inner_cells() {
            let (column, height) = (self.grid.column(cell), height_at(self.grid.centre(cell).into()));
            let mut stack = self.grid.stack(column);
            let highest = stack.pop().map(|layer| Layer { height, ..layer });
            stack.retain(|layer| layer.height < height);
            stack.extend(highest);
            self.grid.set_stack(column, &stack);
        }
    }

    /// Sets the cells that a shape covers, on every floor.
    pub fn paint(&mut self, shape: Shape, cell: Cell) -> Result<()> {
        shape.check()?;
        float_env::standard(|| self.fill(shape, cell, ENDLESS));
        Ok(())
    }

    /// Paints a wall that rises `height` above the ground. Sight, missiles and flyers pass over it.
    pub fn paint_wall(&mut self, shape: Shape, height: f32) -> Result<()> {
        shape.check()?;
        math::check_range("a wall's height", height, 0.0, limits::COORDINATE)?;
        self.grid.tops.resize(self.grid.cells.len(), ENDLESS);
        float_env::standard(|| self.fill(shape, Cell::WALL, height));
        Ok(())
    }

    fn fill(&mut self, shape: Shape, cell: Cell, height: f32) {
        let shape = if cell.is_walkable() { shape } else { shape.grown(self.margin) };
        let seam = if cell.is_walkable() { Vec::new() } else { shape.seam(&self.grid, IVec2::ONE, self.inner) };
        for at in seam {
            let column = self.grid.column(at);
            let before = self.grid.cells[column];
            self.under_seams.entry(column).or_insert(before);
            if before < cell.0 {
                self.set_columns(column..column + 1, cell, height);
            }
        }
        for run in shape.runs(&self.grid, IVec2::ONE, self.inner) {
            let columns = run.columns(&self.grid);
            while let Some((&column, _)) = self.under_seams.range(columns.clone()).next() {
                self.under_seams.remove(&column);
            }
            self.set_columns(columns, cell, height);
        }
    }

    fn set_columns(&mut self, columns: Range<usize>, cell: Cell, height: f32) {
        let grid = &mut self.grid;
        grid.cells[columns.clone()].fill(cell.0);
        if height == ENDLESS {
            for column in if grid.stacks.are_empty(columns.clone()) { 0..0 } else { columns.clone() } {
                let uppers = grid.uppers(column);
                grid.cells[uppers].fill(cell.0);
            }
            if let Some(tops) = grid.tops.get_mut(columns) {
                tops.fill(ENDLESS);
            }
            return;
        }
        for column in columns {
            let top = grid.heights.get(column).copied().unwrap_or(0.0) + height;
            grid.tops[column] = top;
            for upper in grid.uppers(column).filter(|&upper| grid.heights[upper] < top) {
                grid.cells[upper] = cell.0;
            }
        }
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

    /// The cell of the lowest floor at a point in (x, z).
    pub fn cell_at(&self, point: [f32; 2]) -> Cell {
        Cell(self.grid.cells[self.grid.column(self.grid.cell_at(point.into()))])
    }

    /// The height of the lowest floor at a point in (x, z), interpolated between the centres of the cells around it.
    #[inline]
    pub fn height_at(&self, point: [f32; 2]) -> f32 {
        self.grid.height_on(self.grid.lowest(self.grid.cell_at(point.into())), point.into())
    }

    /// The surfaces at a point in (x, z), from the lowest up. There is at least one.
    pub fn surfaces_at(&self, point: [f32; 2]) -> impl Iterator<Item = Surface> {
        let grid = &self.grid;
        grid.sites(grid.cell_at(point.into())).map(move |site| {
            let cell = Cell(grid.cells[site.index]);
            let height = match grid.solid_top(grid.column(site.cell)) {
                _ if cell != Cell::WALL || site.floor > 0 => grid.height_on(site, point.into()),
                ENDLESS => f32::INFINITY,
                top => top,
            };
            Surface { height, cell }
        })
    }

    /// Its cells' bytes and its heights, as `set_cells` and `set_heights` take them.
    pub(crate) fn contents(&self) -> (Vec<u8>, Vec<f32>) {
        let (mut cells, mut heights) = (Vec::new(), Vec::new());
        for row in self.rows() {
            cells.extend_from_slice(&self.grid.cells[row.clone()]);
            heights.extend_from_slice(self.grid.heights.get(row).unwrap_or_default());
        }
        (cells, heights)
    }

    /// What [`Ground::contents`] leaves out of a ground that is stored.
    pub(crate) fn under_seams(&self) -> &BTreeMap<usize, u8> {
        &self.under_seams
    }

    pub(crate) fn set_under_seams(&mut self, cells: &BTreeMap<usize, u8>) {
        self.under_seams.clone_from(cells);
    }

    pub(crate) fn extras(&self) -> GroundExtras {
        let grid = &self.grid;
        let stacked = 0..if grid.stacks.total > 0 { grid.columns() } else { 0 };
        let uppers = stacked.flat_map(|column| grid.uppers(column).map(move |index| (column, index)));
        let is_topped = |&(column, top): &(u32, f32)| (column as usize) < grid.columns() && top != ENDLESS;
        let lowest_marks = grid.marks.iter().take(grid.columns()).copied();
        GroundExtras {
            marks: lowest_marks.chain(uppers.clone().map(|(_, index)| grid.marks[index])).collect(),
            uppers: uppers.map(|(column, index)| (column as u32, grid.heights[index], grid.cells[index])).collect(),
            tops: (0..).zip(grid.tops.iter().copied()).filter(is_topped).collect(),
            step: grid.has_floors().then_some(grid.step),
            margin: self.margin,
            links: self.links.clone(),
        }
    }

    /// Puts back extras that were stored, and so may be anything.
    pub(crate) fn set_extras(&mut self, extras: &GroundExtras) -> Result<()> {
        let GroundExtras { uppers, tops, step, margin, links, marks } = extras;
        let columns = self.grid.columns();
        let fits = |column: u32, height: f32| {
            let cell = self.grid.cell_of(column as usize);
            cell.cmpge(IVec2::ONE).all() && cell.cmple(self.inner).all() && height.abs() <= 2.0 * limits::COORDINATE
        };
        let sound = uppers.iter().all(|upper| fits(upper.0, upper.1))
            && uppers.is_sorted_by(|a, b| (a.0, a.1) < (b.0, b.1))
            && uppers.chunk_by(|a, b| a.0 == b.0).all(|column| column.len() < FLOORS)
            && (step.is_some() || uppers.is_empty())
            && (marks.is_empty() || marks.len() == columns + uppers.len())
            && tops.iter().all(|top| fits(top.0, top.1));
        ensure!(sound, Format, "the ground's floors are corrupt");
        math::check_range("the ground's margin", *margin, 0.0, 100.0)?;
        self.margin = *margin;
        if let Some(step) = *step {
            math::check_range("the largest step", step, 0.0, 1e6)?;
            self.grid.raise_relief(Relief::Floors);
            self.grid.step = step;
            let mut marks = marks.iter().copied().chain(std::iter::repeat(BUILT));
            self.grid.marks.iter_mut().zip(&mut marks).for_each(|(own, stored)| *own = stored);
            for uppers in uppers.chunk_by(|a, b| a.0 == b.0) {
                let mut stack = self.grid.stack(uppers[0].0 as usize);
                let layer = |(&(_, height, cell), marks)| Layer { marks, ..Layer::built(height, cell) };
                stack.extend(uppers.iter().zip(&mut marks).map(layer));
                self.grid.set_stack(uppers[0].0 as usize, &stack);
            }
        }
        for &(column, top) in tops {
            self.grid.tops.resize(self.grid.cells.len(), ENDLESS);
            self.grid.tops[column as usize] = top;
        }
        links.iter().try_for_each(|link| self.add_link(link.clone()).map(drop))
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let (mut cells, heights) = self.contents();
        for (&column, &before) in &self.under_seams {
            let at = self.grid.cell_of(column) - 1;
            if let Some(cell) =
                cells.get_mut((at.y as usize).wrapping_mul(self.inner.x as usize).wrapping_add(at.x as usize))
            {
                *cell = before;
            }
        }
        let mut digest = Digest::default();
        digest.value(&(self.origin, self.grid.cell, self.inner.x, self.inner.y)).slice(&cells).slice(&heights);
        // Saves of the first release know a ground with one level by the above alone.
        let extras = self.extras();
        if extras != GroundExtras::default() {
            digest.value(&(&extras.uppers, &extras.tops, extras.step, extras.margin, &extras.links));
        }
        if extras.marks.iter().any(|marks| marks & FENCES != 0) {
            digest.slice(&extras.marks);
        }
        digest.0
    }

    /// The columns without the wall around.
    pub(super) fn inner_cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        cells_in(IVec2::ONE, self.inner)
    }
}
