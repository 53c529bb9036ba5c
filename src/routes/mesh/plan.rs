//! Cuts one floor of a tile into few and large rectangles.

use crate::ground::grid::TILE;

pub(super) const SIDE: usize = TILE as usize;
/// Rectangles that hold squares of these sides are cut in turn, so that open ground is crossed in few.
const SQUARES: [usize; 3] = [12, 4, 1];

/// One floor of a tile, with a bit for each cell of each row.
#[derive(Debug, PartialEq)]
pub(super) struct Plan {
    /// An agent has room here, and no rectangle has it yet.
    pub free: [u32; SIDE],
    /// The next cell along x, or along z, may be in the same rectangle.
    pub east: [u32; SIDE],
    pub south: [u32; SIDE],
}

/// Cells of a tile, from `low` up to `end`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub low: [usize; 2],
    pub end: [usize; 2],
}

fn bits(from: usize, to: usize) -> u32 {
    (((1u64 << (to - from)) - 1) << from) as u32
}

impl Plan {
    #[inline]
    fn fits(&self, Block { low, end }: Block) -> bool {
        let (all, inner) = (bits(low[0], end[0]), bits(low[0], end[0] - 1));
        (low[1]..end[1]).all(|y| {
            self.free[y] & all == all
                && self.east[y] & inner == inner
                && (y + 1 == end[1] || self.south[y] & all == all)
        })
    }

    /// Moves each side out in turn, for as long as any can go.
    fn grow(&self, mut block: Block) -> Block {
        let mut stuck = [false; 4];
        while stuck != [true; 4] {
            for (side, stuck) in stuck.iter_mut().enumerate().filter(|(_, stuck)| !**stuck) {
                let (axis, mut grown) = (side & 1, block);
                // The strip that is added, with the row or column that it must be joined to.
                let mut strip = block;
                if side < 2 && block.end[axis] < SIDE {
                    grown.end[axis] += 1;
                    (strip.low[axis], strip.end[axis]) = (block.end[axis] - 1, block.end[axis] + 1);
                } else if side >= 2 && block.low[axis] > 0 {
                    grown.low[axis] -= 1;
                    (strip.low[axis], strip.end[axis]) = (block.low[axis] - 1, block.low[axis] + 1);
                } else {
                    *stuck = true;
                    continue;
                }
                *stuck = !self.fits(strip);
                if !*stuck {
                    block = grown;
                }
            }
        }
        block
    }

    pub fn cut(mut self, mut found: impl FnMut(Block)) {
        for square in SQUARES {
            for y in 0..=SIDE - square {
                let mut starts = (1..square).fold(self.free[y], |starts, at| starts & self.east[y] >> (at - 1));
                while starts != 0 {
                    let x = starts.trailing_zeros() as usize;
                    let block = Block { low: [x, y], end: [x + square, y + square] };
                    if block.end[0] <= SIDE && self.fits(block) {
                        let block = self.grow(block);
                        for row in &mut self.free[block.low[1]..block.end[1]] {
                            *row &= !bits(block.low[0], block.end[0]);
                        }
                        found(block);
                    }
                    starts &= (starts - 1) & self.free[y];
                }
            }
        }
    }
}
