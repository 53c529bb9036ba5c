//! How high the ground and its walls are in each cell of the fog. It is a cache, filled where agents look.

use super::FogGrid;
use crate::agents::Context;
use crate::math;
use glam::{IVec2, Vec2};

/// A block is 2 to this power cells wide.
const SHIFT: i32 = 3;
const SIDE: i32 = 1 << SHIFT;
/// Metres between the points at which a cell is sounded, and the most of them along one side.
const SOUNDINGS: (f32, i32) = (0.5, 8);
/// A wall that has no height of its own is this many metres high.
const WALL: f32 = 1e4;

struct Block {
    tops: [f32; (SIDE * SIDE) as usize],
    lowest: f32,
    highest: f32,
}

impl Block {
    fn sound(cx: &Context, grid: &FogGrid, block: IVec2) -> Self {
        let steps = ((grid.cell_size / SOUNDINGS.0) as i32).clamp(1, SOUNDINGS.1);
        let tops = std::array::from_fn(|at| {
            let cell = ((block << SHIFT) + IVec2::new(at as i32 % SIDE, at as i32 / SIDE)).min(grid.last());
            let mut top = f32::MIN;
            for step in 0..steps * steps {
                let within = (IVec2::new(step % steps, step / steps).as_vec2() + 0.5) / steps as f32;
                let (height, opaque) = cx.skyline(Vec2::from(grid.origin) + (cell.as_vec2() + within) * grid.cell_size);
                top = math::max(top, if opaque { height + WALL } else { height });
            }
            top
        });
        Self {
            tops,
            lowest: tops.into_iter().fold(f32::MAX, math::min),
            highest: tops.into_iter().fold(f32::MIN, math::max),
        }
    }
}

#[derive(Default)]
pub(super) struct Skyline {
    blocks: Vec<Option<Box<Block>>>,
    across: usize,
}

impl Skyline {
    pub fn forget(&mut self) {
        self.blocks.clear();
    }

    /// Makes the cells from one to another ready to be read, and returns the difference between their lowest and highest.
    pub fn relief(&mut self, cx: &Context, grid: &FogGrid, low: IVec2, high: IVec2) -> f32 {
        self.across = grid.size[0].div_ceil(SIDE as usize);
        self.blocks.resize_with(self.across * grid.size[1].div_ceil(SIDE as usize), || None);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for z in low.y >> SHIFT..=high.y >> SHIFT {
            for x in low.x >> SHIFT..=high.x >> SHIFT {
                let place = &mut self.blocks[z as usize * self.across + x as usize];
                let block = place.get_or_insert_with(|| Box::new(Block::sound(cx, grid, IVec2::new(x, z))));
                lowest = math::min(lowest, block.lowest);
                highest = math::max(highest, block.highest);
            }
        }
        highest - lowest
    }

    #[inline(always)]
    pub fn top(&self, cell: IVec2) -> f32 {
        let block = &self.blocks[(cell.y >> SHIFT) as usize * self.across + (cell.x >> SHIFT) as usize];
        block.as_ref().map_or(WALL, |block| block.tops[((cell.y & (SIDE - 1)) * SIDE + (cell.x & (SIDE - 1))) as usize])
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.blocks) + self.blocks.iter().flatten().count() * size_of::<Block>()
    }
}
