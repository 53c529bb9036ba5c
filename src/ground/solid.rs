//! What is solid here? Each column has spans, each with a bottom and a top: the terrain, the slabs of upper floors, walls
//! on any floor, obstacles and buildings. Sight, fog, missiles, blasts, flight and picking all read these.
//!
//! A wall without a height is higher than all that walks, and lower than all that flies.

use super::blockers::{BlockerId, Blockers, Bounds, Stamp, by_tile};
use super::grid::{ENDLESS, FENCES, Grid, Site, WALL, cells_in, fence_on};
use super::terrain::Terrain;
use crate::{limits, math};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// Metres from the surface of an upper floor to its underside.
pub(super) const SLAB: f32 = 0.3;
/// A block of [`Peaks`] is 2 to this power cells wide.
const SHIFT: i32 = 3;

/// What a solid may stop, or let through. Nothing lets walkers through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Media(u32);

bitflags::bitflags! {
    impl Media: u32 {
        const SIGHT = 1;
        const MISSILES = 2;
        const BLASTS = 4;
        const FLYERS = 8;
        /// A line that looks for the ground, as a click does. It passes through buildings, which are agents.
        const PICKING = 16;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Substance {
    /// A surface and all under it. Between the centres of cells, it slopes.
    Terrain,
    Slab,
    Wall,
    /// By its agent's slot.
    Building(u32),
}

/// A solid stretch of a column.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// `-ENDLESS` if it stands on the terrain.
    pub bottom: f32,
    /// `ENDLESS` for a wall without a height.
    pub top: f32,
    pub of: Substance,
}

impl Span {
    #[inline(always)]
    pub fn has_height(&self) -> bool {
        self.top != ENDLESS
    }
}

impl Grid {
    /// A wall on a surface that is `top` high. One without a height ends at the floor above, if there is any.
    #[inline]
    fn wall_on(&self, site: Site, top: f32) -> Span {
        let above =
            || self.site(site.cell, site.floor.saturating_add(1)).filter(|above| self.cells[above.index] != WALL);
        Span {
            bottom: if site.floor == 0 { -ENDLESS } else { self.height(site) - SLAB },
            top: if top == ENDLESS { above().map_or(ENDLESS, |above| self.height(above)) } else { top },
            of: Substance::Wall,
        }
    }

    /// Calls back with each span of a column's own.
    #[inline(always)]
    fn spans(&self, cell: IVec2, found: &mut impl FnMut(Span)) {
        let lowest = self.lowest(cell);
        found(Span { bottom: -ENDLESS, top: self.height(lowest), of: Substance::Terrain });
        let lowest_top = self.solid_top(lowest.index);
        if self.cells[lowest.index] == WALL {
            found(self.wall_on(lowest, lowest_top));
        }
        for (index, floor) in self.uppers(lowest.index).zip(1..=u8::MAX) {
            let top = self.heights[index];
            found(Span { bottom: top - SLAB, top, of: Substance::Slab });
            // A wall that rises through a floor is the one that stands under it.
            if self.cells[index] == WALL && top >= lowest_top {
                found(self.wall_on(Site { cell, floor, index }, self.solid_top(index)));
            }
        }
    }

    /// Calls back with each wall that is too thin for a cell, and stands on some sides of one. `sides` are [`FENCES`].
    #[inline]
    pub(super) fn fences(&self, cell: IVec2, sides: u8, found: &mut impl FnMut(Span)) {
        for site in self.sites(cell).filter(|&site| self.marks(site) & sides != 0) {
            found(self.wall_on(site, ENDLESS));
        }
    }

    /// Those between a cell and the one on a side of it.
    #[inline]
    pub(super) fn fences_toward(&self, cell: IVec2, side: IVec2, found: &mut impl FnMut(Span)) {
        self.fences(cell, fence_on(side), found);
        self.fences(cell + side, fence_on(-side), found);
    }
}

/// For each block of cells, the highest that anything in it rises. Most lines pass over that, and need no look at a cell.
#[derive(Clone)]
pub(super) struct Peaks {
    tops: Vec<f32>,
    across: i32,
}

impl Peaks {
    pub fn new(grid: &Grid) -> Self {
        let blocks = grid.size >> SHIFT;
        let mut peaks = Self { tops: vec![0.0; blocks.element_product() as usize], across: blocks.x };
        peaks.refresh(grid, &Blockers::default(), (IVec2::ZERO, grid.size - 1));
        peaks
    }

    #[inline(always)]
    pub fn at(&self, cell: IVec2) -> f32 {
        self.tops[((cell.y >> SHIFT) * self.across + (cell.x >> SHIFT)) as usize]
    }

    /// For a blocker that has been added within some bounds.
    pub fn add(&mut self, blockers: &Blockers, id: BlockerId, bounds: Bounds) {
        for (low, high) in by_tile(bounds) {
            let stamps = blockers.near(low);
            if let Ok(at) = stamps.binary_search_by_key(&id, |stamp| stamp.id) {
                self.raise(&stamps[at], (low, high));
            }
        }
    }

    fn raise(&mut self, stamp: &Stamp, (low, high): Bounds) {
        let Some(span) = stamp.blocker.span(Media::all()) else { return };
        for block in stamp.cells(low, high).map(|cell| cell >> SHIFT) {
            let own = &mut self.tops[(block.y * self.across + block.x) as usize];
            *own = math::max(*own, span.top);
        }
    }

    /// For any other change.
    pub fn refresh(&mut self, grid: &Grid, blockers: &Blockers, (low, high): Bounds) {
        let (first, last) = (low >> SHIFT, high >> SHIFT);
        for block in cells_in(first, last) {
            self.tops[(block.y * self.across + block.x) as usize] = peak_of(grid, block);
        }
        for (low, high) in by_tile((first << SHIFT, ((last + 1) << SHIFT) - 1)) {
            blockers.near(low).iter().for_each(|stamp| self.raise(stamp, (low, high)));
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.tops)
    }
}

fn peak_of(grid: &Grid, block: IVec2) -> f32 {
    const SIDE: usize = 1 << SHIFT;
    let mut peak = -ENDLESS;
    for y in 0..SIDE as i32 {
        let first = (block << SHIFT) + IVec2::Y * y;
        let row = grid.column(first)..grid.column(first) + SIDE;
        if grid.is_one_sheet(row.clone()) && !grid.cells[row.clone()].contains(&WALL) {
            let highest = grid.heights.get(row).map_or(0.0, |row| row.iter().copied().fold(-ENDLESS, math::max));
            peak = math::max(peak, highest);
            continue;
        }
        for cell in cells_in(first, first + IVec2::X * (SIDE as i32 - 1)) {
            let found = &mut |span: Span| peak = math::max(peak, span.top);
            grid.spans(cell, found);
            grid.fences(cell, FENCES, found);
        }
        if peak == ENDLESS {
            break;
        }
    }
    peak
}

impl Terrain {
    /// Calls back with each span of a column that stops any of some media.
    #[inline(always)]
    pub(super) fn spans(&self, cell: IVec2, media: Media, mut found: impl FnMut(Span)) {
        self.grid().spans(cell, &mut found);
        self.blockers.at(cell).filter_map(|stamp| stamp.blocker.span(media)).for_each(found);
    }

    /// The same, with the thin walls on its sides as if they filled it.
    #[inline]
    pub fn spans_with_fences(&self, cell: IVec2, media: Media, mut found: impl FnMut(Span)) {
        self.grid().fences(cell, FENCES, &mut found);
        self.spans(cell, media, found);
    }

    /// Whether it is plain to see that nothing rises over a height, in the rectangle that two places span.
    #[inline]
    pub fn is_all_under(&self, one: Vec2, other: Vec2, height: f32) -> bool {
        self.peak_rows(one, other).is_some_and(|mut rows| rows.all(|row| row.iter().all(|&top| top <= height)))
    }

    /// A height that nothing there rises over.
    pub fn peak(&self, one: Vec2, other: Vec2) -> f32 {
        self.peak_rows(one, other).map_or(f32::MAX, |rows| rows.flatten().copied().fold(f32::MIN, math::max))
    }

    /// `None` if the rectangle is too large to be worth a look.
    #[inline(always)]
    fn peak_rows(&self, one: Vec2, other: Vec2) -> Option<impl Iterator<Item = &[f32]>> {
        const MOST_BLOCKS: i32 = 64;
        let (one, other) = (self.grid().cell_at(one) >> SHIFT, self.grid().cell_at(other) >> SHIFT);
        let (low, high, peaks) = (one.min(other), one.max(other), &self.peaks);
        let row = move |y: i32| &peaks.tops[(y * peaks.across + low.x) as usize..=(y * peaks.across + high.x) as usize];
        ((high - low + 1).element_product() <= MOST_BLOCKS).then(|| (low.y..high.y + 1).map(row))
    }

    /// The highest that a flyer must pass over at a place.
    #[inline]
    pub fn skyline(&self, place: Vec2) -> f32 {
        let (grid, cell) = (self.grid(), self.grid().cell_at(place));
        let surface = grid.height_on(grid.nearest_site(cell, 4.0 * limits::COORDINATE), place);
        self.highest_wall(cell, surface, |of| !matches!(of, Substance::Terrain | Substance::Slab))
    }

    #[inline(always)]
    fn highest_wall(&self, cell: IVec2, mut highest: f32, counts: impl Fn(Substance) -> bool) -> f32 {
        self.spans(cell, Media::FLYERS, |span| {
            if span.has_height() && counts(span.of) {
                highest = math::max(highest, span.top);
            }
        });
        highest
    }

    /// The same all along a line. Of bare terrain, which is smooth, only the ends and the middle count.
    pub fn skyline_along(&self, from: Vec2, to: Vec2) -> f32 {
        let grid = self.grid();
        let mut highest =
            [from, from.midpoint(to), to].map(|place| self.skyline(place)).into_iter().fold(-ENDLESS, math::max);
        if self.is_all_under(from, to, highest) {
            return highest;
        }
        let mut cell = grid.cell_at(from);
        for (side, _) in grid.trace(from, to) {
            cell += side;
            let is_built = grid.is_built(grid.lowest(cell));
            highest = self.highest_wall(cell, highest, |of| is_built || of != Substance::Terrain);
        }
        highest
    }

    /// The height of the surface that something would fall onto. Under the ground, it is that of the ground.
    pub fn floor_under(&self, point: Vec3) -> f32 {
        /// Something that has sunk this many metres into a floor is still on it.
        const SUNK: f32 = 0.5;
        let (grid, cell) = (self.grid(), self.grid().cell_at(point.xz()));
        let under = grid.sites(cell).skip(1).take_while(|&site| grid.height(site) <= point.y + SUNK).last();
        let top = grid.solid_top(grid.column(cell));
        match under {
            None if grid.cells[grid.column(cell)] == WALL && top <= point.y + SUNK => top,
            _ => grid.height_on(under.unwrap_or(grid.lowest(cell)), point.xz()),
        }
    }

    /// How many surfaces lie over the one that is nearest to a point.
    #[inline]
    pub fn floors_over(&self, point: Vec3) -> usize {
        let (grid, cell) = (self.grid(), self.grid().cell_at(point.xz()));
        grid.uppers(grid.column(cell)).len() - usize::from(grid.nearest_site(cell, point.y).floor)
    }

    /// Whether the floor at one point runs on to another, if one looks past its walls and gaps.
    pub fn is_one_floor(&self, from: Vec3, to: Vec3) -> bool {
        /// Metres by which the second point may be off that floor.
        const OFF_FLOOR: f32 = 1.0;
        let grid = self.grid();
        let mut cell = grid.cell_at(from.xz());
        let mut last = grid.nearest_site(cell, from.y);
        for (side, _) in grid.trace(from.xz(), to.xz()) {
            cell += side;
            let next = grid.nearest_site(cell, grid.height(last));
            let has_edges = grid.is_built(last) || grid.is_built(next);
            if grid.cells[next.index] != WALL
                && !(has_edges && (grid.height(next) - grid.height(last)).abs() > grid.step)
            {
                last = next;
            }
        }
        let height = if last.cell == cell { grid.height_on(last, to.xz()) } else { grid.height(last) };
        (height - to.y).abs() <= OFF_FLOOR
    }
}
