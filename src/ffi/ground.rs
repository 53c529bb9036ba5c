//! Ground: a grid of costs and heights, to load content with.
//! A cell's byte is the cost of crossing it from 1 to 253, THRONG_CELL_WATER or THRONG_CELL_WALL.

use super::content::{throng_files, with_files};
use super::prelude::*;
use crate::ground::{Cell, Ground, MeshOptions, Shape};

/// Walkable ground. Outside it, all is wall.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_ground {
    id: u64,
}

handles!(throng_ground => Arc<Ground>);

/// A cell that blocks walking but not sight.
#[allow(dead_code)]
pub const THRONG_CELL_WATER: u8 = 254;
/// A cell that blocks walking and sight. So does 0.
#[allow(dead_code)]
pub const THRONG_CELL_WALL: u8 = 255;

/// An area of the ground plane: a circle if it has a radius, and otherwise a box turned by `yaw`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_shape {
    pub x: f32,
    pub z: f32,
    pub radius: f32,
    pub size_x: f32,
    pub size_z: f32,
    pub yaw: f32,
}

/// A grid: its low corner, the side of a cell, and its cells along x and z.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_grid {
    pub x: f32,
    pub z: f32,
    pub cell_size: f32,
    pub columns: u32,
    pub rows: u32,
}

/// How triangles become cells.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_mesh_options {
    pub size: usize,
    pub cell_size: f32,
    /// Metres by which to grow the mesh: the agent radius that the engine baked it with.
    pub grow: f32,
    /// Neighbouring cells that differ in height by more than this are a cliff.
    pub max_step: f32,
    /// Where surfaces lie above each other, keeps the lowest and not the highest.
    pub keep_lowest: bool,
}

impl Options for throng_mesh_options {
    fn defaults() -> Self {
        let MeshOptions { cell_size, grow, max_step, keep_lowest } = MeshOptions::default();
        Self { size: 0, cell_size, grow, max_step, keep_lowest }
    }
}

impl From<throng_shape> for Shape {
    fn from(throng_shape { x, z, radius, size_x, size_z, yaw }: throng_shape) -> Self {
        if radius == 0.0 {
            Self::Box { centre: [x, z], size: [size_x, size_z], yaw }
        } else {
            Self::Circle { centre: [x, z], radius }
        }
    }
}

/// Creates ground from a byte and a height for each cell, row by row with x running fastest. With no cells it is
/// all open, and with no heights flat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_create(
    grid: throng_grid,
    cells: *const u8,
    cell_count: usize,
    heights: *const f32,
    height_count: usize,
    ground: *mut throng_ground,
) -> throng_status {
    call(|| {
        let mut made =
            Ground::new([grid.x, grid.z], grid.cell_size, [grid.columns as usize, grid.rows as usize], Cell::OPEN)?;
        if cell_count > 0 {
            made.set_cells(slice!(cells, cell_count))?;
        }
        if height_count > 0 {
            made.set_heights(slice!(heights, height_count))?;
        }
        out!(ground).create(Arc::new(made))
    })
}

/// Loads a Moving AI map, with its low corner at (x, z). Null `files` is the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_load_map(
    files: throng_files,
    path: *const c_char,
    x: f32,
    z: f32,
    cell_size: f32,
    ground: *mut throng_ground,
) -> throng_status {
    call(|| {
        out!(ground)
            .create(Arc::new(with_files(files, |files| Ground::load_map(files, text!(path), [x, z], cell_size))?))
    })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_options_defaults(options: *mut throng_mesh_options, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Creates ground with one level from triangles, each of three indices. throng_ground_from_navmesh keeps every floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_from_triangles(
    vertices: *const throng_vec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    options: *const throng_mesh_options,
    ground: *mut throng_ground,
) -> throng_status {
    call(|| {
        let throng_mesh_options { cell_size, grow, max_step, keep_lowest, .. } = Options::from_c(options)?;
        let (triangles, rest) = slice!(indices, index_count).as_chunks();
        ensure!(rest.is_empty(), Argument, "triangles need three indices each, but there are {index_count}");
        out!(ground).create(Arc::new(Ground::from_triangles(
            cast!(vertices, vertex_count => [f32; 3]),
            triangles,
            MeshOptions { cell_size, grow, max_step, keep_lowest },
        )?))
    })
}

/// Destroys a handle to ground.
#[unsafe(no_mangle)]
pub extern "C" fn throng_ground_destroy(ground: throng_ground) -> throng_status {
    call(|| ground.destroy())
}

/// Sets the cells that a shape covers. Content that was loaded with this ground keeps it as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_paint(ground: throng_ground, shape: throng_shape, cell: u8) -> throng_status {
    call(|| Arc::make_mut(&mut *ground.write()?).paint(shape.into(), Cell::from_byte(cell)))
}

/// Its grid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_grid(ground: throng_ground, grid: *mut throng_grid) -> throng_status {
    call(|| {
        let ground = ground.read()?;
        let ([x, z], [columns, rows]) = (ground.origin(), ground.size().map(|side| side as u32));
        out!(grid).put(throng_grid { x, z, cell_size: ground.cell_size(), columns, rows })
    })
}

/// Lists the bytes of its lowest cells, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_cells(
    ground: throng_ground,
    cells: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(cells, capacity).put(out!(count), ground.read()?.contents().0.into_iter()))
}

/// The height of the lowest floor at a point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_height(
    ground: throng_ground,
    x: f32,
    z: f32,
    height: *mut f32,
) -> throng_status {
    call(|| {
        crate::math::check_finite("the point", &[x, z])?;
        out!(height).put(ground.read()?.height_at([x, z]))
    })
}
