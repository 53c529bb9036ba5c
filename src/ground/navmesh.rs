//! Turns an engine's navigation mesh into ground with floors.
//!
//! A triangle takes every cell that it touches, so cracks, slivers and T-junctions leave no holes. Where the triangles of
//! two neighbouring cells do not meet, a wall stands between those cells, however thin it is. The mesh is not grown: it
//! already keeps off the walls, so agents are that much thinner.

use super::floor::MOST_UPPERS;
use super::grid::{BUILT, ENDLESS, FLOORS, Grid, Site, fence_on};
use super::stacks::{Layer, Relief, Stack, USUAL_STEP};
use super::triangle::{self, Triangle};
use super::{Cell, Ground, gaps, obj};
use crate::anim::gltf::{self, GltfOptions};
use crate::error::{ensure, item};
use crate::files::Files;
use crate::{Result, float_env, limits, math, memory};
use glam::{IVec2, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

/// Cells that all triangles together may touch.
const MOST_SAMPLES: usize = 24 << 20;
const USUAL_CELL: f32 = 0.25;
/// Cells of a ground whose cell size is chosen for it.
const USUAL_MOST_CELLS: f32 = (4 << 20) as f32;
/// A triangle takes a cell that it reaches this far into, in cells. One that ends on a cell's edge does not take the next.
const GRAZE: f32 = 0.02;

/// How a navigation mesh becomes ground.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NavmeshOptions {
    /// The radius of the agent that the mesh was baked for. Agents up to that size go right to its edges.
    pub baked_radius: f32,
    /// Metres by which the mesh floats above the level, as engines bake it. Feet are that far below it.
    pub offset: f32,
    /// The side of a cell, in metres. With 0 it is 0.25, or more for a level over 500 m across.
    pub cell_size: f32,
    /// Neighbouring cells that differ in height by more than this are not joined.
    pub max_step: f32,
}

impl Default for NavmeshOptions {
    fn default() -> Self {
        Self { baked_radius: 0.0, offset: 0.0, cell_size: 0.0, max_step: USUAL_STEP }
    }
}

/// One triangle's surface in one column.
#[derive(Clone, Copy)]
struct Sample {
    column: u32,
    height: f32,
    /// From the column's centre to the triangle.
    distance: f32,
    triangle: u32,
}

impl Ground {
    /// Ground that is walkable where the triangles are, on every floor. Each triangle is three indices into `vertices`.
    pub fn from_navmesh(vertices: &[[f32; 3]], triangles: &[[u32; 3]], options: NavmeshOptions) -> Result<Self> {
        ensure!(!triangles.is_empty(), Argument, "the navigation mesh has no triangles");
        math::check_point("a vertex", vertices.as_flattened())?;
        math::check_range("the baked radius", options.baked_radius, 0.0, 100.0)?;
        math::check_range("the offset", options.offset, -100.0, 100.0)?;
        math::check_range("the largest step", options.max_step, 0.0, 100.0)?;
        if options.cell_size != 0.0 {
            math::check_range("the cell size", options.cell_size, 0.05, 100.0)?;
        }
        for &index in triangles.as_flattened() {
            item("vertex", vertices, index as usize)?;
        }
        let triangle = |number: u32| Triangle(triangles[number as usize].map(|index| vertices[index as usize]));
        let numbers = 0..triangles.len() as u32;
        float_env::standard(|| {
            let mut ground = fit(numbers.clone().flat_map(|number| triangle(number).0), options)?;
            let mut samples = Vec::new();
            for number in numbers {
                sample(&ground, number, triangle(number), &mut samples)?;
            }
            samples.sort_by(|a, b| a.column.cmp(&b.column).then(a.height.total_cmp(&b.height)));
            let owners = stack(&mut ground.grid, &samples, options.offset)?;
            add_fences(&mut ground, &samples, &owners, triangle);
            gaps::fill(&mut ground);
            Ok(ground)
        })
    }

    /// Loads a navigation mesh from an OBJ or a glTF file, in metres with Y up.
    pub fn load_navmesh(files: &dyn Files, path: &str, options: NavmeshOptions) -> Result<Self> {
        let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        let (vertices, triangles) = match extension.as_str() {
            "glb" | "gltf" => gltf::triangles(files, path, GltfOptions::default())?,
            _ => obj::read(files, path)?,
        };
        Self::from_navmesh(&vertices, &triangles, options).map_err(|error| error.at(path))
    }
}

/// Ground that is all wall, and holds the points.
fn fit(points: impl Iterator<Item = [f32; 3]>, options: NavmeshOptions) -> Result<Ground> {
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for point in points.map(math::flat) {
        low = Vec2::new(math::min(low.x, point.x), math::min(low.y, point.y));
        high = Vec2::new(math::max(high.x, point.x), math::max(high.y, point.y));
    }
    let extent = high - low;
    let mut cell = options.cell_size;
    if cell == 0.0 {
        let by_side = extent.max_element() / (limits::GROUND_SIDE - 1) as f32;
        cell = math::max(USUAL_CELL, math::max(by_side, (extent.element_product() / USUAL_MOST_CELLS).sqrt()));
    }
    let size = (extent / cell).to_array().map(|side| (libm::ceilf(side) as usize).max(1));
    let mut ground = Ground::new(low.into(), cell, size, Cell::WALL)?;
    ground.margin = options.baked_radius;
    ground.is_from_mesh = true;
    ground.grid.raise_relief(Relief::Floors);
    ground.grid.marks.fill(BUILT);
    ground.grid.step = math::max(options.max_step, cell);
    Ok(ground)
}

fn sample(ground: &Ground, number: u32, triangle: Triangle, samples: &mut Vec<Sample>) -> Result<()> {
    let grid = &ground.grid;
    let local = triangle.flat().map(|corner| grid.local(corner));
    let rows = local.iter().fold((f32::MAX, f32::MIN), |(low, high), at| (math::min(low, at.y), math::max(high, at.y)));
    for y in touched(rows, ground.inner.y) {
        let Some(across) = span(local, y as f32, y as f32 + 1.0) else { continue };
        let columns = touched(across, ground.inner.x);
        let wanted = samples.len() + columns.len();
        ensure!(wanted <= MOST_SAMPLES, Limit, "the triangles cover too many cells; use a larger cell size");
        if wanted > samples.capacity() {
            memory::check_allocator("the navigation mesh", 3 * wanted * size_of::<Sample>())?;
        }
        for cell in columns.map(|x| IVec2::new(x, y)) {
            let nearest = triangle.nearest(grid.centre(cell));
            let distance = nearest.xz().distance(grid.centre(cell));
            samples.push(Sample { column: grid.column(cell) as u32, height: nearest.y, distance, triangle: number });
        }
    }
    Ok(())
}

/// The cells from 1 to `last` that an interval reaches into. There is at least one.
fn touched((low, high): (f32, f32), last: i32) -> std::ops::Range<i32> {
    let first = ((low + GRAZE) as i32).clamp(1, last);
    first..((high - GRAZE) as i32).clamp(first, last) + 1
}

/// The least and the greatest x of the part of a triangle that lies between two values of y.
fn span(corners: [Vec2; 3], low: f32, high: f32) -> Option<(f32, f32)> {
    let (mut left, mut right) = (f32::MAX, f32::MIN);
    for (at, from) in corners.into_iter().enumerate() {
        let to = corners[(at + 1) % 3];
        let mut take = |x: f32| (left, right) = (math::min(left, x), math::max(right, x));
        if (low - GRAZE..=high + GRAZE).contains(&from.y) {
            take(from.x);
        }
        for line in [low, high].into_iter().filter(|&line| (from.y < line) != (to.y < line)) {
            take(from.x + (to.x - from.x) * (line - from.y) / (to.y - from.y));
        }
    }
    (left <= right).then_some((left, right))
}

/// The samples of a column that make each of its surfaces: those that lie within a step of each other.
fn surfaces(column: &[Sample], step: f32) -> impl Iterator<Item = &[Sample]> {
    column.chunk_by(move |a, b| b.height - a.height <= step)
}

/// Gives each surface the height of the sample that is nearest to its centre. Returns that one's triangle, by surface.
fn stack(grid: &mut Grid, samples: &[Sample], offset: f32) -> Result<Vec<u32>> {
    let nearer = |best: Sample, next: &Sample| if next.distance <= best.distance { *next } else { best };
    let mut owners = Vec::new();
    for column in samples.chunk_by(|a, b| a.column == b.column) {
        let best: SmallVec<[Sample; 4]> =
            surfaces(column, grid.step).map(|own| own.iter().fold(own[0], nearer)).collect();
        ensure!(best.len() <= FLOORS, Limit, "at most {FLOORS} floors may lie above each other");
        let stack: Stack = best.iter().map(|best| Layer::built(best.height - offset, Cell::OPEN.to_byte())).collect();
        let column = column[0].column as usize;
        grid.set_stack(column, &stack);
        ensure!(grid.stacks.total <= MOST_UPPERS, Limit, "upper floors may have at most {MOST_UPPERS} cells");
        owners.resize(grid.cells.len(), 0);
        for (site, best) in grid.sites(grid.cell_of(column)).zip(best) {
            owners[site.index] = best.triangle;
        }
    }
    Ok(owners)
}

/// Puts a wall between each two neighbouring surfaces whose triangles do not meet within their cells.
fn add_fences(ground: &mut Ground, samples: &[Sample], owners: &[u32], triangle: impl Fn(u32) -> Triangle) {
    let grid = &mut ground.grid;
    let triangles_of = |grid: &Grid, site: Site| {
        let column = grid.column(site.cell) as u32;
        let column = &samples[samples.partition_point(|own| own.column < column)..];
        let column = column.chunk_by(|a, b| a.column == b.column).next().unwrap_or_default();
        surfaces(column, grid.step).nth(site.floor.into()).unwrap_or_default().iter().map(|own| own.triangle)
    };
    let (mut numbers, mut near) = (Vec::new(), Vec::new());
    for column in samples.chunk_by(|a, b| a.column == b.column) {
        let sites = grid.sites(grid.cell_of(column[0].column as usize));
        for (site, side) in sites.flat_map(|site| [(site, IVec2::X), (site, IVec2::Y)]) {
            let is_open = |next: &Site| grid.cells[next.index] == Cell::OPEN.to_byte();
            let Some(next) = grid.neighbour(site, side, ENDLESS).filter(is_open) else { continue };
            let ends = [owners[site.index], owners[next.index]];
            if ends[0] == ends[1] {
                continue;
            }
            numbers.clear();
            numbers.extend(triangles_of(grid, site).chain(triangles_of(grid, next)).filter(|own| !ends.contains(own)));
            numbers.sort_unstable();
            numbers.dedup();
            near.clear();
            near.extend(ends.iter().chain(&numbers).map(|&number| triangle(number)));
            if !triangle::are_joined(&mut near, [grid.centre(site.cell), grid.centre(next.cell)], grid.cell) {
                grid.marks[site.index] |= fence_on(side);
                grid.marks[next.index] |= fence_on(-side);
            }
        }
    }
}
