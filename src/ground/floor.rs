//! Floors that are laid over a ground by their shapes: ramparts, bridges and ramps.

use super::grid::FLOORS;
use super::stacks::{Layer, Relief, Stack};
use super::{Cell, Ground, Shape};
use crate::error::ensure;
use crate::{Result, float_env, math, memory};
use glam::{IVec2, Vec2};

/// Metres that must be free above a surface for it to stay.
pub(crate) const HEADROOM: f32 = 2.0;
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

    /// What lays it in the column at a place.
    pub(super) fn layer(&self) -> impl Fn(Vec2, &mut Stack) -> Result<()> + use<> {
        let Self { shape, heights: [back, front], solid, cell } = *self;
        let unturn = shape.unturn();
        let depth = match shape {
            Shape::Box { size, .. } => size[1],
            Shape::Circle { radius, .. } => 2.0 * radius,
        };
        move |place, stack| {
            let along = math::turn(place - shape.centre(), unturn).y / math::max(depth, 1e-6);
            let height = back + (front - back) * (along + 0.5).clamp(0.0, 1.0);
            let lowest = stack.remove(0);
            let clearance = if lowest.is_wall() { lowest.top } else { lowest.height + HEADROOM };
            let is_deck = !solid && clearance <= height;
            stack.retain(|upper| upper.height >= height + HEADROOM || (is_deck && upper.height <= height - HEADROOM));
            stack.insert(stack.partition_point(|upper| upper.height < height), Layer::built(height, cell.to_byte()));
            if is_deck {
                stack.insert(0, lowest);
            }
            ensure!(stack.len() <= FLOORS, Limit, "at most {FLOORS} floors may lie above each other");
            Ok(())
        }
    }
}

impl Ground {
    /// Lays floors over it, in order. A step onto one of more than 0.75 m, or of a cell's side, is a cliff.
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
        grid.raise_relief(Relief::Floors);
        let mut work = 0;
        for floor in floors {
            let lay = floor.layer();
            for cell in floor.shape.runs(grid, IVec2::ONE, self.inner).into_iter().flat_map(|run| run.cells()) {
                let mut stack = grid.stack(grid.column(cell));
                work += stack.len() - 1;
                ensure!(work <= MOST_STACKING, Limit, "too many floors lie above too many cells; use larger cells");
                lay(grid.centre(cell), &mut stack)?;
                grid.set_stack(grid.column(cell), &stack);
            }
            ensure!(grid.stacks.total <= MOST_UPPERS, Limit, "upper floors may have at most {MOST_UPPERS} cells");
        }
        Ok(())
    }
}
