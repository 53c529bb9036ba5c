//! Steps from cell to cell of a mesh, for work that needs the very shape of its walls.

use super::{Mesh, Portal};
use glam::IVec2;

/// A cell that has room, and its rectangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshCell {
    pub rect: u32,
    pub at: [i32; 2],
}

impl Mesh {
    /// The cell that is one step along an axis from another, if they are joined.
    pub fn step(&self, cell: MeshCell, step: IVec2) -> Option<MeshCell> {
        let (rect, at) = (self.rect(cell.rect), IVec2::from(cell.at) + step);
        if rect.holds(at) {
            return Some(MeshCell { at: at.into(), ..cell });
        }
        let axis = usize::from(step.x == 0);
        let side = axis as u8 + if step[axis] > 0 { 0 } else { 2 };
        let along = (at - rect.low())[1 - axis] as u8;
        let leads_there = |portal: &&Portal| portal.side == side && (portal.start..portal.end).contains(&along);
        Some(MeshCell { rect: rect.portals.iter().find(leads_there)?.to, at: at.into() })
    }

    /// Whether the four cells around a corner of one are all joined. `diagonal` points to that corner.
    pub fn is_open_around(&self, cell: MeshCell, diagonal: IVec2) -> bool {
        let (across, down) = (diagonal.with_y(0), diagonal.with_x(0));
        let beyond = |first: IVec2, second: IVec2| self.step(self.step(cell, first)?, second);
        beyond(across, down).is_some_and(|far| beyond(down, across) == Some(far))
    }
}
