//! Marks that tell whether the columns of two grounds are the same, without keeping either ground.

use crate::ground::grid::cells_in;
use crate::ground::{Cell, Ground, PatchKey};
use crate::storage::Digest;
use glam::IVec2;

/// The cells of a patch, in the order of its marks.
pub(super) fn cells_of(key: PatchKey) -> impl Iterator<Item = IVec2> {
    let (low, high) = key.bounds();
    cells_in(low, high)
}

/// One for each column of a patch, which must lie within the ground.
pub(super) fn marks_of(ground: &Ground, key: PatchKey) -> impl Iterator<Item = u64> {
    let grid = &ground.grid;
    cells_of(key).map(move |cell| {
        let (column, mut mark) = (grid.column(cell), Digest::default());
        mark.number(grid.is_one_sheet(column..column + 1));
        for (site, surface) in grid.sites(cell).zip(ground.surfaces_at(grid.centre(cell).into())) {
            let top = if surface.cell == Cell::WALL { surface.height } else { 0.0 };
            mark.number(surface.cell.to_byte()).number(grid.is_built(site));
            mark.number(grid.height(site).to_bits()).number(top.to_bits());
        }
        mark.0
    })
}
