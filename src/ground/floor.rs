//! Floors that are laid over a ground by their shapes: ramparts, bridges and ramps.

use super::grid::{ENDLESS, FLOORS, WALL};
use super::{Cell, Ground, Shape};
use crate::error::ensure;
use crate::{Result, float_env, math, memory};
use glam::IVec2;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Metres that must be free above a surface for it to stay.
const HEADROOM: f32 = 2.0;
/// Metres by which joined surfaces may differ, unless a cell is wider than this.
pub(super) const USUAL_STEP: f32 = 0.75;
/// Surfaces that laying floors may have to look past, in all. It keeps a load within about two seconds.
const MOST_STACKING: usize = 1 << 25;
/// Upper surfaces in one ground.
pub(super) const MOST_UPPERS: usize = 1 << 24;

/// A walkable surface at a height of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// The area that it covers.
    pub shape: Shape,
    /// Its height at the -z end and at the +z end of its shape, before that is turned. They differ in a ramp.
    pub heights: [f32; 2],
    /// Whether all below it is filled in. Otherwise what lies 2 m or more below it stays walkable.
    pub solid: bool,
    /// What its surface is.
    pub cell: Cell,
}

impl Floor {
    /// A level deck of open ground.
    pub fn new(shape: Shape, height: f32) -> Self {
        Self { shape, heights: [height; 2], solid: false, cell: Cell::OPEN }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.shape.check()?;
        ensure!(self.cell != Cell::WALL, Argument, "a floor cannot be a wall");
        math::check_point("a floor's height", &self.heights)
    }
}

/// Heights and cells, from the lowest up.
type Stack = SmallVec<[(f32, u8); 2]>;

impl Ground {
    /// Lays floors over it, in order. From then on, a step of more than 0.75 m or a cell's side is a cliff.
    pub fn add_floors(&mut self, floors: &[Floor]) -> Result<()> {
        floors.iter().try_for_each(Floor::check)?;
        if floors.is_empty() {
            return Ok(());
        }
        memory::check_allocator("the floors", 20 * self.grid.cells.len())?;
        let mut changed = self.clone();
        float_env::standard(|| changed.lay_floors(floors))?;
        *self = changed;
        Ok(())
    }

    fn lay_floors(&mut self, floors: &[Floor]) -> Result<()> {
        let grid = &mut self.grid;
        let mut uppers = BTreeMap::<u32, Stack>::new();
        for (column, height, cell) in grid.list_uppers() {
            uppers.entry(column).or_default().push((height, cell));
        }
        grid.set_uppers(&[]);
        if grid.step == ENDLESS {
            grid.step = math::max(USUAL_STEP, grid.cell);
        }
        let mut work = 0;
        for floor in floors {
            let (unturn, [back, front]) = (floor.shape.unturn(), floor.heights);
            let depth = match floor.shape {
                Shape::Box { size, .. } => size[1],
                Shape::Circle { radius, .. } => 2.0 * radius,
            };
            for cell in floor.shape.runs(grid, IVec2::ONE, self.inner).into_iter().flat_map(|run| run.cells()) {
                let along = math::turn(grid.centre(cell) - floor.shape.centre(), unturn).y / math::max(depth, 1e-6);
                let height = back + (front - back) * (along + 0.5).clamp(0.0, 1.0);
                let column = grid.column(cell);
                let mut stack = uppers.remove(&(column as u32)).unwrap_or_default();
                work += stack.len();
                ensure!(work <= MOST_STACKING, Limit, "too many floors lie above too many cells; use larger cells");
                stack.retain(|upper| upper.0 >= height + HEADROOM || (!floor.solid && upper.0 <= height - HEADROOM));
                let is_wall = grid.cells[column] == WALL;
                let under = if is_wall { grid.solid_top(column) } else { grid.heights[column] + HEADROOM };
                if floor.solid || under > height {
                    stack.retain(|upper| upper.0 > height);
                    grid.heights[column] = height;
                    grid.cells[column] = floor.cell.to_byte();
                } else {
                    stack.insert(stack.partition_point(|upper| upper.0 < height), (height, floor.cell.to_byte()));
                }
                ensure!(stack.len() < FLOORS, Limit, "at most {FLOORS} floors may lie above each other");
                if !stack.is_empty() {
                    uppers.insert(column as u32, stack);
                }
            }
        }
        let listed = uppers.iter().flat_map(|(&column, stack)| stack.iter().map(move |own| (column, own.0, own.1)));
        let listed: Vec<_> = listed.take(MOST_UPPERS + 1).collect();
        ensure!(listed.len() <= MOST_UPPERS, Limit, "upper floors may have at most {MOST_UPPERS} cells");
        grid.set_uppers(&listed);
        Ok(())
    }
}
