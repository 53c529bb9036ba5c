//! Where agents of one width and class can be, as rectangles that are joined by portals.
//!
//! An agent that needs `n` cells of width has room at a cell if an `n` by `n` block of joined cells starts there. So the
//! mesh has its own coordinates: cells, shifted by half of what the block adds. Rectangles stay within a tile, so a change
//! rebuilds only the tiles that it touches.
//!
//! The numbers of rectangles and of islands depend on the order of those changes. Nothing may be decided by their order.

mod build;
mod cells;
mod islands;
mod plan;
mod ray;
mod window;

pub(crate) use cells::MeshCell;
pub(super) use ray::Allowed;
pub(crate) use window::is_plain;

use super::corners::CornerGraph;
use crate::ground::MeshKey;
use crate::ground::grid::{Grid, Site, TILE, cells_in};
use crate::ground::link::Passage;
use crate::{math, storage};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use islands::Islands;
use smallvec::SmallVec;
use std::sync::Arc;

/// A point that has no room moves to one that has, at most this many cells and its width away.
const SNAP_CELLS: i32 = 4;
/// A point this many metres above or below a floor may be meant for another one nearby.
const OFF_FLOOR: f32 = 1.0;
/// When a point picks a floor, a metre sideways counts as this many up or down.
const SIDEWAYS: f32 = 4.0;
pub(super) const NO_BUILDING: u32 = u32::MAX;

/// A stretch of a rectangle's side that leads into another.
#[derive(Clone, Copy)]
pub(crate) struct Portal {
    pub to: u32,
    /// An index into [`SIDES`](crate::ground::grid::SIDES).
    pub side: u8,
    /// Cells along that side, from the rectangle's low corner.
    start: u8,
    end: u8,
}

#[derive(Clone, Default)]
pub(crate) struct Rect {
    low: [u16; 2],
    size: [u8; 2],
    pub floor: u8,
    /// The byte of its cells.
    pub kind: u8,
    /// The slot of the building that is in the way here.
    pub building: u32,
    island: u32,
    pub portals: SmallVec<[Portal; 4]>,
}

/// A stretch of a line along an axis.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// The axis that it is crossed along, and where it lies on that.
    pub axis: usize,
    pub line: f32,
    /// Its ends on the other axis.
    pub start: f32,
    pub end: f32,
}

impl Edge {
    #[inline(always)]
    pub fn point(&self, along: f32) -> Vec2 {
        if self.axis == 0 { Vec2::new(self.line, along) } else { Vec2::new(along, self.line) }
    }

    /// A point's coordinates across it and along it.
    #[inline(always)]
    pub fn split(&self, point: Vec2) -> (f32, f32) {
        if self.axis == 0 { (point.x, point.y) } else { (point.y, point.x) }
    }
}

impl Rect {
    #[inline(always)]
    pub fn low(&self) -> IVec2 {
        IVec2::new(self.low[0].into(), self.low[1].into())
    }

    /// The corner after its last cell.
    #[inline(always)]
    pub fn end(&self) -> IVec2 {
        self.low() + IVec2::new(self.size[0].into(), self.size[1].into())
    }

    pub fn area(&self) -> usize {
        usize::from(self.size[0]) * usize::from(self.size[1])
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.building == NO_BUILDING
    }

    #[inline(always)]
    fn holds(&self, cell: IVec2) -> bool {
        let offset = cell - self.low();
        (offset.x as u32) < self.size[0].into() && (offset.y as u32) < self.size[1].into()
    }

    /// Its point that is nearest to another, and at least `inset` from its sides.
    #[inline(always)]
    pub fn nearest(&self, point: Vec2, inset: f32) -> Vec2 {
        let (low, high) = (self.low().as_vec2() + inset, self.end().as_vec2() - inset);
        Vec2::new(math::min(math::max(point.x, low.x), high.x), math::min(math::max(point.y, low.y), high.y))
    }

    #[inline(always)]
    pub fn edge(&self, portal: Portal) -> Edge {
        let axis = usize::from(portal.side & 1);
        let line = self.low[axis] + if portal.side < 2 { self.size[axis].into() } else { 0 };
        let first = f32::from(self.low[1 - axis]);
        Edge { axis, line: line.into(), start: first + f32::from(portal.start), end: first + f32::from(portal.end) }
    }
}

#[derive(Clone, Default)]
struct Tile {
    /// In an order that follows from the ground alone.
    rects: SmallVec<[u32; 4]>,
    /// By floor and cell: a place in `rects`. Empty if there are so few that they are searched.
    places: Box<[u16]>,
}

/// A point of a mesh, in its coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub rect: u32,
    pub at: Vec2,
}

/// Which rectangles a point may move to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    Open,
    /// Those under buildings too.
    All,
}

#[derive(Clone)]
pub(crate) struct Mesh {
    pub key: MeshKey,
    pub width: i32,
    /// The least cost of any of its ground.
    pub cheapest: f32,
    /// Where its coordinates start in the world, and their unit.
    origin: Vec2,
    pub cell: f32,
    per_metre: f32,
    /// Tiles along x and z.
    across: IVec2,
    tiles: Vec<Tile>,
    pub rects: Vec<Rect>,
    /// The places in `rects` that are not in use.
    free: Vec<u32>,
    islands: Islands,
    /// By link: its two ends, if an agent has room at both.
    pub link_ends: Vec<Option<[Spot; 2]>>,
    /// The least that an open link costs for what it spans, as a share of the cheapest walk. At most 1.
    pub shortcut: f32,
    /// The ways over open links, by the rectangle that each leads to, and by the island that each leads from.
    arrivals: Vec<(u32, Passage)>,
    departures: Vec<(u32, Passage)>,
    /// Of the bare ground, if that suits one. All worlds of a content share it.
    pub corners: Option<Arc<CornerGraph>>,
}

impl Mesh {
    #[inline(always)]
    pub fn rect(&self, number: u32) -> &Rect {
        &self.rects[number as usize]
    }

    #[inline(always)]
    pub fn local(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.per_metre
    }

    #[inline(always)]
    pub fn world(&self, local: Vec2) -> Vec2 {
        self.origin + local * self.cell
    }

    #[inline(always)]
    fn tile(&self, tile: IVec2) -> &Tile {
        &self.tiles[(tile.y * self.across.x + tile.x) as usize]
    }

    pub fn rects_of_tile(&self, tile: IVec2) -> &[u32] {
        &self.tile(tile).rects
    }

    /// The first and last tile that a box around a point touches.
    pub fn tiles_around(&self, local: Vec2, reach: f32) -> (IVec2, IVec2) {
        let tile = |point: Vec2| (point / TILE as f32).as_ivec2().clamp(IVec2::ZERO, self.across - 1);
        (tile(local - reach), tile(local + reach))
    }

    pub fn tile_count(&self) -> IVec2 {
        self.across
    }

    /// The rectangles of the tiles that a box around a point touches.
    pub fn rects_around(&self, local: Vec2, reach: f32) -> impl Iterator<Item = u32> {
        let (low, high) = self.tiles_around(local, reach);
        cells_in(low, high).flat_map(|tile| self.rects_of_tile(tile).iter().copied())
    }

    /// The rectangle that has a cell of the grid.
    #[inline]
    pub fn find(&self, cell: IVec2, floor: u8) -> Option<u32> {
        let tile = self.tile(cell >> TILE.ilog2());
        if !tile.places.is_empty() {
            let within = cell & (TILE - 1);
            let place = tile.places.get((i32::from(floor) * TILE * TILE + within.y * TILE + within.x) as usize)?;
            return tile.rects.get(usize::from(*place)).copied();
        }
        for &number in &tile.rects {
            let rect = self.rect(number);
            if rect.holds(cell) && rect.floor == floor {
                return Some(number);
            }
        }
        None
    }

    /// The surface under the low corner of the block at a spot.
    #[inline]
    pub fn site(&self, grid: &Grid, spot: Spot) -> Site {
        let rect = self.rect(spot.rect);
        let cell = rect.nearest(spot.at, 0.5).as_ivec2();
        grid.site(cell, rect.floor).unwrap_or(grid.lowest(cell))
    }

    /// A spot's point in the world.
    #[inline]
    pub fn point(&self, grid: &Grid, spot: Spot) -> Vec3 {
        let place = self.world(spot.at);
        if grid.is_flat() {
            return Vec3::new(place.x, 0.0, place.y);
        }
        let height = self.height_within(grid, spot).unwrap_or_else(|| self.height_at(grid, spot));
        Vec3::new(place.x, height, place.y)
    }

    /// [`Mesh::height_at`] for a spot among four cells of its own rectangle, whose floors need not be looked for.
    #[inline(always)]
    fn height_within(&self, grid: &Grid, spot: Spot) -> Option<f32> {
        let (rect, local) = (self.rect(spot.rect), spot.at - 0.5);
        let low = local.as_ivec2();
        if self.width > 1 || !grid.has_floors() || !rect.holds(low) || !rect.holds(low + 1) {
            return None;
        }
        let height = |offset: IVec2| Some(grid.height(grid.site(low + offset, rect.floor)?));
        let between = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let share = local - low.as_vec2();
        let near = between(height(IVec2::ZERO)?, height(IVec2::X)?, share.x);
        let far = between(height(IVec2::Y)?, height(IVec2::ONE)?, share.x);
        Some(between(near, far, share.y))
    }

    #[inline(never)]
    fn height_at(&self, grid: &Grid, spot: Spot) -> f32 {
        let place = self.world(spot.at);
        // The middle of the block is found by walking there, as a slope may have taken it nearer to another floor.
        let mut site = self.site(grid, spot);
        if site.cell != grid.cell_at(place) {
            for (side, _) in grid.trace(grid.centre(site.cell), place) {
                site = grid.nearest_site(site.cell + side, grid.height(site));
            }
        }
        grid.height_on(site, place)
    }

    /// The spot of a point that has room, on the floor that is nearest to its height.
    #[inline]
    pub fn locate(&self, grid: &Grid, point: Vec3) -> Option<Spot> {
        self.locate_site(grid, point).map(|(spot, _)| spot)
    }

    #[inline(always)]
    fn locate_site(&self, grid: &Grid, point: Vec3) -> Option<(Spot, Site)> {
        let at = self.local(point.xz());
        let site = grid.nearest_site(grid.clamped(at), point.y);
        self.find(site.cell, site.floor).map(|rect| (Spot { rect, at }, site))
    }

    /// The spot at a point, if that is on its floor.
    #[inline(always)]
    pub fn spot_under(&self, grid: &Grid, point: Vec3) -> Option<Spot> {
        let (spot, site) = self.locate_site(grid, point)?;
        (!grid.has_floors() || (grid.height(site) - point.y).abs() <= OFF_FLOOR).then_some(spot)
    }

    /// The spot at or near a point.
    #[inline]
    pub fn snap(&self, grid: &Grid, point: Vec3, among: Among) -> Option<Spot> {
        self.snap_within(grid, point, among, (SNAP_CELLS + self.width) as f32)
    }

    /// How many metres [`Mesh::snap`] can move a point.
    pub fn snap_distance(&self) -> f32 {
        (SNAP_CELLS + self.width + 1) as f32 * self.cell * std::f32::consts::SQRT_2
    }

    /// `reach` is in cells.
    #[inline]
    pub fn snap_within(&self, grid: &Grid, point: Vec3, among: Among, reach: f32) -> Option<Spot> {
        let own = self.locate_site(grid, point).filter(|own| among == Among::All || self.rect(own.0.rect).is_open());
        match own {
            Some((spot, site)) if !grid.has_floors() || (grid.height(site) - point.y).abs() <= OFF_FLOOR => Some(spot),
            _ => self.search_around(grid, point, among, reach, own.map(|(spot, _)| spot)),
        }
    }

    #[inline]
    fn off_floor(&self, grid: &Grid, spot: Spot, height: f32) -> f32 {
        (grid.height(self.site(grid, spot)) - height).abs()
    }

    #[inline(never)]
    fn search_around(&self, grid: &Grid, point: Vec3, among: Among, reach: f32, own: Option<Spot>) -> Option<Spot> {
        let at = self.local(point.xz());
        let height = |spot: Spot| if grid.has_floors() { self.off_floor(grid, spot, point.y) } else { 0.0 };
        let mut best = own.map(|own| (height(own), own));
        for number in self.rects_around(at, reach) {
            let rect = self.rect(number);
            let spot = Spot { rect: number, at: rect.nearest(at, 0.5) };
            if (spot.at - at).abs().max_element() > reach + 0.5 || (among == Among::Open && !rect.is_open()) {
                continue;
            }
            let distance = SIDEWAYS * self.cell * rect.nearest(at, 0.0).distance(at) + height(spot);
            if best.is_none_or(|best| distance < best.0) {
                best = Some((distance, spot));
            }
        }
        best.map(|best| best.1)
    }

    /// The ways over open links that end in a rectangle.
    #[inline]
    pub fn arrivals(&self, rect: u32) -> impl Iterator<Item = Passage> {
        keyed(&self.arrivals, rect)
    }

    /// The ways over open links that start on an island.
    pub fn departures(&self, island: u32) -> impl Iterator<Item = Passage> {
        keyed(&self.departures, island)
    }

    /// Whether nothing can be cheaper than a straight walk from a spot over the cheapest ground.
    #[inline]
    pub fn is_straight_best(&self, costs: &[f32; 256], from: Spot) -> bool {
        // A link that is only a little cheaper is not worth a search.
        self.shortcut > 0.9 && costs[usize::from(self.rect(from.rect).kind)] == self.cheapest
    }

    pub fn has_links(&self) -> bool {
        !self.arrivals.is_empty()
    }

    /// The ways over all open links, in the order of the links.
    pub fn passages(&self) -> impl Iterator<Item = Passage> {
        let both = |link: usize| [0, 1].map(|start| Passage::new(link, start));
        (0..self.link_ends.len()).flat_map(both).filter(|&passage| {
            let ends = self.link_ends[passage.link()];
            ends.is_some_and(|ends| self.arrivals.binary_search(&(ends[passage.finish()].rect, passage)).is_ok())
        })
    }

    /// Finds the ends of the links again.
    pub fn attach_links(&mut self, grid: &Grid, links: &[crate::ground::Link], is_open: impl Fn(usize) -> bool) {
        /// Metres by which an end may miss the ground.
        const MISS: f32 = 1.5;
        let reach = MISS * self.per_metre + 0.5 * self.width as f32;
        let end = |point: [f32; 3]| {
            let spot = self.snap_within(grid, point.into(), Among::Open, reach)?;
            let spot = Spot { at: self.rect(spot.rect).nearest(spot.at, 0.5), ..spot };
            ((self.point(grid, spot).y - point[1]).abs() <= MISS).then_some(spot)
        };
        self.link_ends = links.iter().map(|link| Some([end(link.ends[0])?, end(link.ends[1])?])).collect();
        self.arrivals.clear();
        self.departures.clear();
        self.shortcut = 1.0;
        for (index, link) in links.iter().enumerate().filter(|&(index, _)| is_open(index)) {
            let Some(ends) = self.link_ends[index] else { continue };
            let span = ends[0].at.distance(ends[1].at);
            // What a short link saves is lost among a search's other errors.
            if span > 16.0 {
                self.shortcut = math::min(self.shortcut, link.toll(0) / (span * self.cell * self.cheapest));
            }
            for passage in (0..if link.one_way { 1 } else { 2 }).map(|start| Passage::new(index, start)) {
                self.arrivals.push((ends[passage.finish()].rect, passage));
                self.departures.push((self.island(ends[passage.start()].rect), passage));
            }
        }
        self.arrivals.sort_unstable();
        self.departures.sort_unstable();
    }

    pub fn bytes(&self) -> usize {
        let spilled = |spilled: bool, bytes: usize| if spilled { bytes } else { 0 };
        let rects = self.rects.iter().map(|rect| spilled(rect.portals.spilled(), 8 * rect.portals.capacity()));
        let tiles = self
            .tiles
            .iter()
            .map(|tile| spilled(tile.rects.spilled(), 4 * tile.rects.capacity()) + 2 * tile.places.len());
        storage::bytes(&self.tiles) + storage::bytes(&self.rects) + rects.chain(tiles).sum::<usize>()
    }
}

#[inline]
fn keyed(sorted: &[(u32, Passage)], key: u32) -> impl Iterator<Item = Passage> {
    let first = sorted.partition_point(|entry| entry.0 < key);
    sorted[first..].iter().take_while(move |entry| entry.0 == key).map(|entry| entry.1)
}
