//! Turns an engine's navigation mesh into ground with floors.
//!
//! A triangle takes every cell that it touches, so cracks, slivers and T-junctions leave no holes, and nothing needs to
//! know which triangles share an edge. The mesh is not grown: it already keeps off the walls, so agents are that much thinner.

use super::floor::{MOST_UPPERS, USUAL_STEP};
use super::grid::{ENDLESS, FLOORS, Grid, WALL};
use super::{Cell, Ground, obj};
use crate::anim::gltf::{self, GltfOptions};
use crate::error::{ensure, item};
use crate::files::Files;
use crate::{Result, float_env, limits, math, memory};
use glam::{IVec2, Vec2};

/// Cells that all triangles together may touch.
const MOST_SAMPLES: usize = 24 << 20;
const USUAL_CELL: f32 = 0.25;
/// Cells of a ground whose cell size is chosen for it.
const USUAL_MOST_CELLS: f32 = (4 << 20) as f32;
/// A triangle takes a cell that it reaches this far into, in cells. One that ends on a cell's edge does not take the next.
const GRAZE: f32 = 0.02;
/// Surfaces that are this many metres apart, on two sides of a gap in the mesh, make it a ledge and not a wall.
const LEDGE: f32 = 1.5;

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
        let corners = || triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]));
        float_env::standard(|| {
            let mut ground = fit(corners().flatten(), options)?;
            let mut samples = Vec::new();
            for triangle in corners() {
                sample(&ground, triangle, &mut samples)?;
            }
            stack(&mut ground.grid, samples, options.offset)?;
            mark_ledges(&mut ground);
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
    ground.grid.step = math::max(options.max_step, cell);
    Ok(ground)
}

/// The distance from `point` to a triangle on the ground plane, and the height of the nearest point.
fn nearest(corners: [[f32; 3]; 3], point: Vec2) -> (f32, f32) {
    let flat = corners.map(math::flat);
    let area = (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]);
    let shares = [0, 1, 2].map(|at| (flat[(at + 1) % 3] - point).perp_dot(flat[(at + 2) % 3] - point) / area);
    if area.abs() > 1e-9 && shares.iter().all(|&share| share >= 0.0) {
        return (0.0, shares.iter().zip(corners).map(|(share, corner)| share * corner[1]).sum());
    }
    let edge = |from: usize| {
        let (to, along) = ((from + 1) % 3, flat[(from + 1) % 3] - flat[from]);
        let t = math::min(math::max((point - flat[from]).dot(along) / along.length_squared(), 0.0), 1.0);
        (point.distance(flat[from] + along * t), corners[from][1] + (corners[to][1] - corners[from][1]) * t)
    };
    [edge(1), edge(2)].into_iter().fold(edge(0), |best, next| if next.0 < best.0 { next } else { best })
}

fn sample(ground: &Ground, corners: [[f32; 3]; 3], samples: &mut Vec<Sample>) -> Result<()> {
    let grid = &ground.grid;
    let local = corners.map(|corner| grid.local(math::flat(corner)));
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
            let (distance, height) = nearest(corners, grid.centre(cell));
            samples.push(Sample { column: grid.column(cell) as u32, height, distance });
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

/// Makes one surface of the samples of a column that lie within a step of each other: that nearest to its centre.
fn stack(grid: &mut Grid, mut samples: Vec<Sample>, offset: f32) -> Result<()> {
    samples.sort_by(|a, b| a.column.cmp(&b.column).then(a.height.total_cmp(&b.height)));
    grid.heights = vec![0.0; grid.columns()];
    let (mut uppers, step) = (Vec::new(), grid.step);
    for column in samples.chunk_by(|a, b| a.column == b.column) {
        for (floor, surface) in column.chunk_by(|a, b| b.height - a.height <= step).enumerate() {
            ensure!(floor < FLOORS, Limit, "at most {FLOORS} floors may lie above each other");
            let best =
                surface.iter().fold(surface[0], |best, &next| if next.distance <= best.distance { next } else { best });
            if floor == 0 {
                grid.cells[best.column as usize] = Cell::OPEN.to_byte();
                grid.heights[best.column as usize] = best.height - offset;
            } else {
                uppers.push((best.column, best.height - offset, Cell::OPEN.to_byte()));
            }
        }
    }
    ensure!(uppers.len() <= MOST_UPPERS, Limit, "upper floors may have at most {MOST_UPPERS} cells");
    grid.set_uppers(&uppers);
    Ok(())
}

/// A mesh does not say what fills its gaps, so they count as walls. But one between a high surface and a low one is the
/// edge of a roof, which ends at the height of that.
fn mark_ledges(ground: &mut Ground) {
    let reach = ((2.0 * ground.margin / ground.grid.cell) as i32 + 1).min(16);
    let grid = &ground.grid;
    let own = |column: usize| match grid.cells[column] {
        WALL => (f32::MAX, f32::MIN),
        _ => (grid.heights[column], grid.heights[column]),
    };
    let merge = |a: (f32, f32), b: (f32, f32)| (math::min(a.0, b.0), math::max(a.1, b.1));
    let mut tops = Vec::new();
    for cell in ground.inner_cells().filter(|&cell| grid.cells[grid.column(cell)] == WALL) {
        // The first surface in each direction.
        let mut range = (f32::MAX, f32::MIN);
        for side in super::grid::SIDES {
            let along = (1..=reach).map(|count| cell + side * count).take_while(|&at| grid.contains(at));
            if let Some(found) = along.map(|at| own(grid.column(at))).find(|found| found.0 <= found.1) {
                range = merge(range, found);
            }
        }
        if range.1 > range.0 + LEDGE {
            tops.push((grid.column(cell), range.1));
        }
    }
    let grid = &mut ground.grid;
    for (column, top) in tops {
        grid.tops.resize(grid.columns(), ENDLESS);
        grid.tops[column] = top;
    }
}
