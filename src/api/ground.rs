//! Ground: a grid of costs and heights, to load content with.
//! A cell's byte is the cost of crossing it from 1 to 253, THRONG_CELL_WATER or THRONG_CELL_WALL.

use super::*;
use crate::files::MemoryFiles;
use crate::ground::{Cell, Ground, Shape};

/// A cell that blocks walking but not sight.
pub const THRONG_CELL_WATER: u8 = 254;
/// A cell that blocks walking and sight. So does 0.
pub const THRONG_CELL_WALL: u8 = 255;

/// An area of the ground plane: a circle if it has a radius, and otherwise a box turned by `yaw`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_shape {
    pub x: Metres,
    pub z: Metres,
    pub radius: Metres,
    pub size_x: Metres,
    pub size_z: Metres,
    pub yaw: Yaw,
}

/// A grid: its low corner, the side of a cell, and its cells along x and z.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_grid {
    pub x: Metres,
    pub z: Metres,
    pub cell_size: Metres,
    pub columns: u32,
    pub rows: u32,
}

impl FromC<throng_shape> for Shape {
    unsafe fn from_c(throng_shape { x, z, radius, size_x, size_z, yaw }: throng_shape) -> Result<Self> {
        let centre = [x, z];
        Ok(if radius == 0.0 {
            Self::Box { centre, size: [size_x, size_z], yaw }
        } else {
            Self::Circle { centre, radius }
        })
    }
}

/// Creates ground from a byte and a height for each cell, row by row with x running fastest. With no cells it is
/// all open, and with no heights flat.
pub fn ground_create(grid: throng_grid, cells: &[u8], heights: &[Metres]) -> Result<Arc<Ground>> {
    let mut made =
        Ground::new([grid.x, grid.z], grid.cell_size, [grid.columns as usize, grid.rows as usize], Cell::OPEN)?;
    if !cells.is_empty() {
        made.set_cells(cells)?;
    }
    if !heights.is_empty() {
        made.set_heights(heights)?;
    }
    Ok(Arc::new(made))
}

/// Loads a Moving AI map, with its low corner at a point. Null `files` is the disk.
pub fn ground_load_map(files: Option<&MemoryFiles>, path: &str, point: Spot, cell_size: Metres) -> Result<Arc<Ground>> {
    Ok(Arc::new(Ground::load_map(source(files), path, point, cell_size)?))
}

/// Sets the cells that a shape covers. Content that was loaded with this ground keeps it as it was.
pub fn ground_paint(ground: &mut Arc<Ground>, shape: Shape, cell: u8) -> Result<()> {
    Arc::make_mut(ground).paint(shape, Cell::from_byte(cell))
}

/// Its grid.
pub fn ground_grid(ground: &Ground) -> Result<throng_grid> {
    let ([x, z], [columns, rows]) = (ground.origin(), ground.size().map(|side| side as u32));
    Ok(throng_grid { x, z, cell_size: ground.cell_size(), columns, rows })
}

/// Lists the bytes of its lowest cells, row by row.
pub fn ground_cells(ground: &Ground) -> Result<impl List<u8>> {
    Ok(ground.contents().0)
}

/// The height of the lowest floor at a point.
pub fn ground_height(ground: &Ground, point: Spot) -> Result<Metres> {
    crate::math::check_finite("the point", &point)?;
    Ok(ground.height_at(point))
}
