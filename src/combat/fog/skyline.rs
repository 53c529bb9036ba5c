//! What is solid in each cell of the fog. It is a cache of the terrain's spans, filled where agents look.

use super::{FogGrid, LAYERS};
use crate::ground::grid::{ENDLESS, cells_in};
use crate::ground::{Media, Span, Substance, Terrain};
use crate::math;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

/// A block is 2 to this power cells wide.
const SHIFT: i32 = 3;
const SIDE: i32 = 1 << SHIFT;
const CELLS: usize = (SIDE * SIDE) as usize;
/// So many of the ground's columns along one side of a cell are looked at, at most.
const MOST_COLUMNS: i32 = 16;
/// A wall that has no height of its own is this many metres high.
const WALL: f32 = 1e4;
/// Two solids with less than so many metres between them are one.
const SLIT: f32 = 0.5;

/// From one height up to another.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub low: f32,
    pub high: f32,
}

impl Band {
    fn with(self, other: Self) -> Self {
        Self { low: math::min(self.low, other.low), high: math::max(self.high, other.high) }
    }
}

/// What a cell has beside all that stands on the terrain.
#[derive(Clone, Default)]
pub(super) struct Storeys {
    /// The heights of its surfaces, by layer. It is empty if there is only one layer.
    pub floors: SmallVec<[Band; 2]>,
    /// The solids that have room under them.
    pub decks: SmallVec<[Band; 2]>,
}

struct Block {
    /// How high all that stands on the terrain rises: for walkers, and for flyers, who look over walls without a height.
    tops: [[f32; CELLS]; 2],
    /// Empty if no cell has any.
    storeys: Vec<Storeys>,
    range: Band,
}

/// Adds one column to what is known of its cell. Returns the tops of what stands on the terrain there.
fn sound_column(terrain: &Terrain, column: IVec2, storeys: &mut Storeys) -> [f32; 2] {
    let mut spans = SmallVec::<[Span; 8]>::new();
    terrain.spans_with_fences(column, Media::SIGHT, |span| spans.push(span));
    spans.sort_by(|a, b| a.bottom.total_cmp(&b.bottom));
    let (mut top, mut is_walled) = (-ENDLESS, false);
    for span in &spans {
        if span.bottom > top + SLIT {
            let band = Band { low: span.bottom, high: math::min(span.top, span.bottom + WALL) };
            match storeys.decks.iter_mut().find(|deck| deck.low - SLIT < band.high && band.low < deck.high + SLIT) {
                Some(deck) => *deck = deck.with(band),
                None => storeys.decks.push(band),
            }
        } else if span.has_height() {
            top = math::max(top, span.top);
        } else {
            is_walled = true;
        }
    }
    let surfaces = spans.iter().rev().filter(|span| matches!(span.of, Substance::Terrain | Substance::Slab));
    for (layer, surface) in surfaces.enumerate() {
        let band = Band { low: surface.top, high: surface.top };
        match storeys.floors.get_mut(layer.min(LAYERS - 1)) {
            Some(floor) => *floor = floor.with(band),
            None => storeys.floors.push(band),
        }
    }
    [if is_walled { top + WALL } else { top }, top]
}

impl Block {
    fn sound(terrain: &Terrain, fog: &FogGrid, block: IVec2) -> Self {
        let range = Band { low: f32::MAX, high: f32::MIN };
        let (grid, mut own) = (terrain.grid(), Self { tops: [[f32::MIN; CELLS]; 2], storeys: Vec::new(), range });
        // The columns whose centres lie in a cell, or else the one under its middle.
        let inset = 0.5 * math::min(grid.cell, fog.cell_size);
        for (at, cell) in cells_in(block << SHIFT, (block << SHIFT) + SIDE - 1).enumerate() {
            let corner = Vec2::from(fog.origin) + cell.min(fog.last()).as_vec2() * fog.cell_size;
            let (first, last) = (grid.cell_at(corner + inset), grid.cell_at(corner + (fog.cell_size - inset)));
            let stride = (last - first) / MOST_COLUMNS + 1;
            let mut storeys = Storeys::default();
            for step in cells_in(IVec2::ZERO, (last - first) / stride) {
                let tops = sound_column(terrain, first + step * stride, &mut storeys);
                (0..2).for_each(|side| own.tops[side][at] = math::max(own.tops[side][at], tops[side]));
            }
            own.range = own.range.with(Band { low: own.tops[1][at], high: own.tops[0][at] });
            if storeys.floors.len() > 1 || !storeys.decks.is_empty() {
                own.storeys.resize(CELLS, Storeys::default());
                own.storeys[at] = storeys;
            }
        }
        own
    }
}

/// What lies in some cells.
pub(super) struct Relief {
    /// The metres between the lowest and the highest.
    pub metres: f32,
    pub has_storeys: bool,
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

    pub fn forget_within(&mut self, low: IVec2, high: IVec2) {
        for block in cells_in(low >> SHIFT, high >> SHIFT) {
            self.blocks.get_mut(block.y as usize * self.across + block.x as usize).map(Option::take);
        }
    }

    /// Makes the cells from one to another ready to be read.
    pub fn relief(&mut self, terrain: &Terrain, grid: &FogGrid, low: IVec2, high: IVec2) -> Relief {
        self.across = grid.size[0].div_ceil(SIDE as usize);
        self.blocks.resize_with(self.across * grid.size[1].div_ceil(SIDE as usize), || None);
        let (mut range, mut has_storeys) = (Band { low: f32::MAX, high: f32::MIN }, false);
        for at in cells_in(low >> SHIFT, high >> SHIFT) {
            let place = &mut self.blocks[at.y as usize * self.across + at.x as usize];
            let block = place.get_or_insert_with(|| Box::new(Block::sound(terrain, grid, at)));
            range = range.with(block.range);
            has_storeys |= !block.storeys.is_empty();
        }
        Relief { metres: range.high - range.low, has_storeys }
    }

    /// How high all that stands on the terrain rises in a cell, and what else it has.
    #[inline(always)]
    pub fn at(&self, cell: IVec2, is_aloft: bool) -> (f32, Option<&Storeys>) {
        let block = &self.blocks[(cell.y >> SHIFT) as usize * self.across + (cell.x >> SHIFT) as usize];
        let at = ((cell.y & (SIDE - 1)) * SIDE + (cell.x & (SIDE - 1))) as usize;
        let Some(block) = block else { return (WALL, None) };
        (block.tops[usize::from(is_aloft)][at], block.storeys.get(at).filter(|own| !own.floors.is_empty()))
    }

    pub fn bytes(&self) -> usize {
        let block = |block: &Block| size_of::<Block>() + crate::storage::bytes(&block.storeys);
        crate::storage::bytes(&self.blocks) + self.blocks.iter().flatten().map(|own| block(own)).sum::<usize>()
    }
}
