//! Turns triangles into ground with one level.

use super::grid::cells_in;
use super::{Cell, Ground};
use crate::error::{ensure, item};
use crate::{Result, float_env, math};
use glam::{IVec2, Vec2};

/// How triangles become cells.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshOptions {
    /// The side of a cell, in metres.
    pub cell_size: f32,
    /// Metres by which to grow the mesh. An engine shrinks its mesh by an agent's radius, and Throng keeps agents their
    /// own radius from walls, so pass the radius that the mesh was baked with.
    pub grow: f32,
    /// Neighbouring cells that differ in height by more than this are a cliff, which cannot be crossed.
    pub max_step: f32,
    /// Where surfaces lie above each other, keep the lowest and not the highest.
    pub keep_lowest: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { cell_size: 0.5, grow: 0.0, max_step: 0.75, keep_lowest: false }
    }
}

/// Cells that all triangles together may visit.
const MOST_WORK: u64 = 1 << 26;

/// The distance from `point` to a triangle on the ground plane, and the height of the nearest point.
pub(crate) fn nearest(corners: [[f32; 3]; 3], point: Vec2) -> (f32, f32) {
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

impl Ground {
    /// Ground with one level, which is walkable where the triangles are. Each triangle is three indices into `vertices`.
    /// [`Ground::from_navmesh`] keeps every floor.
    pub fn from_triangles(vertices: &[[f32; 3]], triangles: &[[u32; 3]], options: MeshOptions) -> Result<Self> {
        ensure!(!triangles.is_empty(), Argument, "the navigation mesh has no triangles");
        math::check_point("a vertex", vertices.as_flattened())?;
        math::check_range("the cell size", options.cell_size, 0.05, 100.0)?;
        math::check_range("the growth", options.grow, 0.0, 100.0)?;
        math::check_range("the largest step", options.max_step, 0.0, 1e6)?;
        triangles.as_flattened().iter().try_for_each(|&index| item("vertex", vertices, index as usize).map(drop))?;
        float_env::standard(|| {
            rasterize(triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])), options)
        })
    }
}

fn rasterize(triangles: impl Iterator<Item = [[f32; 3]; 3]> + Clone, options: MeshOptions) -> Result<Ground> {
    let bounds = |points: &mut dyn Iterator<Item = [f32; 3]>| {
        let widen = |(low, high): (Vec2, Vec2), point: Vec2| {
            (Vec2::select(point.cmplt(low), point, low), Vec2::select(point.cmpgt(high), point, high))
        };
        let (low, high) = points.map(math::flat).fold((Vec2::MAX, Vec2::MIN), widen);
        (low - options.grow, high + options.grow)
    };
    let (low, high) = bounds(&mut triangles.clone().flatten());
    let size = ((high - low) / options.cell_size).to_array().map(|side| (libm::ceilf(side) as usize).max(1));
    let mut ground = Ground::new(low.into(), options.cell_size, size, Cell::WALL)?;
    let (grid, inner) = (&mut ground.grid, ground.inner);
    // Each cell's distance from the mesh, and its height.
    let mut found = vec![(f32::MAX, 0.0); grid.cells.len()];
    let mut work = 0;
    for corners in triangles {
        let (low, high) = bounds(&mut corners.into_iter());
        let (low, high) = (grid.cell_at(low).max(IVec2::ONE), grid.cell_at(high).min(inner));
        work += (high - low + 1).max(IVec2::ZERO).element_product() as u64;
        ensure!(work <= MOST_WORK, Limit, "the triangles overlap too much to rasterize; use a larger cell size");
        for cell in cells_in(low, high) {
            let (distance, height) = nearest(corners, grid.centre(cell));
            // Rounding must not open a crack along an edge that two triangles share.
            let distance = if distance < 0.01 * options.cell_size { 0.0 } else { distance };
            let best = &mut found[grid.column(cell)];
            if distance <= options.grow
                && (distance < best.0 || (distance == best.0 && (height > best.1) != options.keep_lowest))
            {
                *best = (distance, height);
            }
        }
    }
    for cell in cells_in(IVec2::ONE, inner) {
        let (index, own) = (grid.column(cell), found[grid.column(cell)]);
        let above = |step: &IVec2| matches!(found[grid.column(cell + *step)], (distance, height) if distance < f32::MAX && own.1 - height > options.max_step);
        if own.0 < f32::MAX {
            grid.cells[index] =
                if [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].iter().any(above) { Cell::WATER } else { Cell::OPEN }
                    .to_byte();
        }
    }
    ground.grid.heights = found.into_iter().map(|cell| cell.1).collect();
    Ok(ground)
}
