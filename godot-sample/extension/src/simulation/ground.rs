//! The ground, for drawing it and for pointing at it.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

impl ThrongSimulation {
    /// `None` on an open plain.
    fn ground(&self) -> Option<Owned<throng_ground>> {
        let mut found = Default::default();
        let has_one = unsafe { throng_content_ground(self.content.0, &mut found) } == THRONG_OK;
        has_one.then(|| Owned(found, throng_ground_destroy))
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// The ground's `area` in (x, z), its `columns` and `rows`, and a byte for each of its `cells`. Empty on an open plain.
    #[func]
    fn get_ground(&self) -> VarDictionary {
        let Some(ground) = self.ground() else { return VarDictionary::new() };
        let throng_grid { x, z, cell_size, columns, rows } =
            get!(self.who, throng_ground_grid(ground.0)).unwrap_or_default();
        let area = Rect2::from_components(x, z, columns as f32 * cell_size, rows as f32 * cell_size);
        let cells = PackedByteArray::from(list!(self.who, throng_ground_cells(ground.0)));
        fields! { area: area, columns: columns, rows: rows, cells: cells }
    }

    /// The edges of what can be walked on, as pairs of points.
    #[func]
    fn get_ground_edges(&self) -> PackedVector3Array {
        let mut edges = PackedVector3Array::new();
        let Some(ground) = self.ground() else { return edges };
        let grid: throng_grid = get!(self.who, throng_ground_grid(ground.0)).unwrap_or_default();
        let cells = list!(self.who, throng_ground_cells(ground.0));
        let (columns, rows) = (grid.columns as i32, grid.rows as i32);
        let is_open = |column: i32, row: i32| {
            let is_inside = (0..columns).contains(&column) && (0..rows).contains(&row);
            is_inside && u32::from(cells[(row * columns + column) as usize]) < THRONG_CELL_WATER
        };
        let corner = |column: i32, row: i32| {
            let (x, z) = (grid.x + column as f32 * grid.cell_size, grid.z + row as f32 * grid.cell_size);
            Vector3::new(x, get!(self.who, throng_ground_height(ground.0, x, z)).unwrap_or(0.0), z)
        };
        for row in 0..=rows {
            for column in 0..=columns {
                if is_open(column, row) != is_open(column - 1, row) {
                    edges.extend([corner(column, row), corner(column, row + 1)]);
                }
                if is_open(column, row) != is_open(column, row - 1) {
                    edges.extend([corner(column, row), corner(column + 1, row)]);
                }
            }
        }
        edges
    }
}
