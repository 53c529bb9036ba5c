//! Cuts tiles into rectangles, and finds the portals between those. Rebuilding a part gives what building the whole would.

use super::{Mesh, NO_BUILDING, Portal, Rect, Tile};
use crate::ground::MeshKey;
use crate::ground::blockers::{BlockerId, OBSTACLE};
use crate::ground::footing::Footing;
use crate::ground::grid::{SIDES, Site, TILE, cells_in};
use glam::IVec2;
use smallvec::SmallVec;

const SIDE: usize = TILE as usize;
/// A tile with more rectangles than this keeps a table of them.
const SEARCHED: usize = 10;
/// Rectangles that hold squares of these sides are cut in turn, so that open ground is crossed in few.
const SQUARES: [usize; 3] = [12, 4, 1];

/// What a mesh is built from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub footing: Footing<'a>,
}

/// One floor of a tile, with a bit for each cell of each row.
struct Plan {
    /// An agent has room here, and no rectangle has it yet.
    free: [u32; SIDE],
    /// The next cell along x, or along z, may be in the same rectangle.
    east: [u32; SIDE],
    south: [u32; SIDE],
}

/// Cells of a tile, from `low` up to `end`.
#[derive(Clone, Copy)]
struct Block {
    low: [usize; 2],
    end: [usize; 2],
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

    fn cut(mut self, mut found: impl FnMut(Block)) {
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

/// The cells that decide about a tile: its own, and those that a block which starts in it takes.
struct Window {
    low: IVec2,
    high: IVec2,
    side: usize,
    floors: usize,
    /// By floor and cell: the side of the largest block that starts there, up to the mesh's width.
    room: Vec<u8>,
    /// Likewise: a building that the mesh's block would overlap. Empty if there is none.
    buildings: Vec<u32>,
}

fn window_bounds(source: Source, tile: IVec2, width: i32) -> (IVec2, IVec2) {
    (tile * TILE, (tile * TILE + TILE + width - 2).min(source.footing.grid.size - 1))
}

/// Whether all the cells that decide about a tile are alike, so that it is one rectangle or none.
pub(crate) fn is_plain(source: Source, tile: IVec2, width: i32) -> bool {
    let Footing { grid, cover, .. } = source.footing;
    let (low, high) = window_bounds(source, tile, width);
    let first = grid.column(low);
    let (kinds, bare) = ([grid.cells[first]; 2 * SIDE], [0; 2 * SIDE]);
    (low.y..=high.y).all(|y| {
        let row = grid.column(low.with_y(y))..grid.column(high.with_y(y)) + 1;
        grid.cells[row.clone()] == kinds[..row.len()]
            && cover.get(row.clone()).is_none_or(|cover| *cover == bare[..row.len()])
            && grid.is_one_sheet(row.clone())
            && (source.footing.has_no_cliffs() || grid.heights[row].iter().all(|&height| height == grid.heights[first]))
    })
}

impl Window {
    fn new(source: Source, tile: IVec2, width: i32) -> Self {
        let grid = source.footing.grid;
        let (low, high) = window_bounds(source, tile, width);
        let mut floors = 1;
        if grid.has_floors() {
            floors = cells_in(low, high).map(|cell| grid.sites(cell).count()).max().unwrap_or(1);
        }
        let side = SIDE + width as usize - 1;
        let mut window = Self { low, high, side, floors, room: vec![0; floors * side * side], buildings: Vec::new() };
        window.measure_room(source.footing, width as u8);
        window.mark_buildings(source, width);
        window
    }

    #[inline(always)]
    fn place(&self, site: Site) -> usize {
        let offset = site.cell - self.low;
        (usize::from(site.floor) * self.side + offset.y as usize) * self.side + offset.x as usize
    }

    #[inline(always)]
    fn building(&self, site: Site) -> u32 {
        self.buildings.get(self.place(site)).copied().unwrap_or(NO_BUILDING)
    }

    fn measure_room(&mut self, footing: Footing, width: u8) {
        for floor in 0..if width == 1 { self.floors } else { 0 } {
            for cell in cells_in(self.low, self.high) {
                if let Some(site) = footing.grid.site(cell, floor as u8) {
                    let place = self.place(site);
                    self.room[place] = u8::from(footing.admits(site) && footing.cover(site) & OBSTACLE == 0);
                }
            }
        }
        if width == 1 {
            return;
        }
        for y in (self.low.y..=self.high.y).rev() {
            for x in (self.low.x..=self.high.x).rev() {
                for floor in 0..self.floors {
                    let Some(site) = footing.grid.site(IVec2::new(x, y), floor as u8) else { break };
                    if footing.admits(site) && footing.cover(site) & OBSTACLE == 0 {
                        let place = self.place(site);
                        self.room[place] = (1 + self.room_beyond(footing, site).unwrap_or(0)).min(width);
                    }
                }
            }
        }
    }

    /// The least room of the three cells that make a square with one.
    #[inline(always)]
    fn room_beyond(&self, footing: Footing, site: Site) -> Option<u8> {
        if site.cell.cmpge(self.high).any() {
            return None;
        }
        let (east, south) = (footing.neighbour(site, IVec2::X)?, footing.neighbour(site, IVec2::Y)?);
        let across =
            footing.neighbour(east, IVec2::Y).filter(|&far| footing.neighbour(south, IVec2::X) == Some(far))?;
        Some(self.room[self.place(east)].min(self.room[self.place(south)]).min(self.room[self.place(across)]))
    }

    fn mark_buildings(&mut self, source: Source, width: i32) {
        let grid = source.footing.grid;
        for tile in cells_in(self.low / TILE, self.high / TILE) {
            let (low, high) = (tile * TILE, self.high.min(tile * TILE + TILE - 1));
            for stamp in source.footing.blockers.near(low) {
                let BlockerId::Building(slot) = stamp.id else { continue };
                self.buildings.resize(self.room.len(), NO_BUILDING);
                for site in stamp.cells(low, high).flat_map(|cell| stamp.sites(grid, cell)) {
                    let covered = site.cell;
                    for cell in cells_in((covered - width + 1).max(self.low), covered) {
                        let place = self.place(grid.nearest_site(cell, grid.height(site)));
                        // A block that overlaps several belongs to the one under its middle.
                        if self.buildings[place] == NO_BUILDING || covered - cell == IVec2::splat(width / 2) {
                            self.buildings[place] = slot;
                        }
                    }
                }
            }
        }
    }

    fn plan(&self, footing: Footing, floor: u8, width: u8) -> Plan {
        let grid = footing.grid;
        let mut plan = Plan { free: [0; SIDE], east: [0; SIDE], south: [0; SIDE] };
        for y in 0..SIDE {
            for x in 0..SIDE {
                let Some(site) = grid.site(self.low + IVec2::new(x as i32, y as i32), floor) else { continue };
                if self.room[self.place(site)] < width {
                    continue;
                }
                let is_alike = |next: Site| {
                    next.floor == floor
                        && self.room[self.place(next)] == width
                        && grid.cells[next.index] == grid.cells[site.index]
                        && self.building(next) == self.building(site)
                };
                plan.free[y] |= 1 << x;
                plan.east[y] |= u32::from(x + 1 < SIDE && footing.neighbour(site, IVec2::X).is_some_and(is_alike)) << x;
                plan.south[y] |=
                    u32::from(y + 1 < SIDE && footing.neighbour(site, IVec2::Y).is_some_and(is_alike)) << x;
            }
        }
        plan
    }
}

impl Mesh {
    /// Its links are yet to be attached, and its cheapest cost to be set.
    pub fn new(source: Source, key: MeshKey) -> Self {
        let (grid, width) = (source.footing.grid, i32::from(key.width));
        let across = grid.size / TILE;
        let mut mesh = Self {
            key,
            width,
            cheapest: 1.0,
            origin: grid.origin + 0.5 * (width - 1) as f32 * grid.cell,
            cell: grid.cell,
            per_metre: 1.0 / grid.cell,
            across,
            tiles: vec![Tile::default(); across.element_product() as usize],
            rects: Vec::new(),
            free: Vec::new(),
            islands: Default::default(),
            link_ends: Vec::new(),
            shortcut: 1.0,
            arrivals: Vec::new(),
            departures: Vec::new(),
            corners: None,
        };
        mesh.rebuild(source, &[(IVec2::ZERO, grid.size - 1)]);
        mesh.rects.shrink_to_fit();
        mesh
    }

    /// Takes in changes to the cells within some bounds. The links must then be attached again.
    pub fn rebuild(&mut self, source: Source, changed: &[(IVec2, IVec2)]) {
        let in_order = |mut tiles: Vec<IVec2>| {
            tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
            tiles.dedup();
            tiles
        };
        let touched =
            |&(low, high): &(IVec2, IVec2)| cells_in((low - self.width + 1).max(IVec2::ZERO) / TILE, high / TILE);
        let cut = in_order(changed.iter().flat_map(touched).collect());
        let beside = cut.iter().flat_map(|&tile| SIDES.map(|side| (tile + side).clamp(IVec2::ZERO, self.across - 1)));
        let joined = in_order(beside.chain(cut.iter().copied()).collect());

        let before = self.local_parts(&joined, &cut);
        for &tile in &cut {
            self.cut_tile(source, tile);
        }
        let rects: Vec<u32> = joined.iter().flat_map(|&tile| self.rects_of_tile(tile)).copied().collect();
        for &rect in &rects {
            self.rects[rect as usize].portals = self.find_portals(source.footing, self.rect(rect));
        }
        self.relabel(&rects, &before);
    }

    fn cut_tile(&mut self, source: Source, tile: IVec2) {
        let (footing, corner) = (source.footing, tile * TILE);
        let index = (tile.y * self.across.x + tile.x) as usize;
        self.free.extend(std::mem::take(&mut self.tiles[index]).rects);
        if is_plain(source, tile, self.width) {
            let site = footing.grid.lowest(corner);
            if footing.admits(site) {
                let rect = self.add(footing, site, Block { low: [0; 2], end: [SIDE; 2] }, NO_BUILDING);
                self.tiles[index].rects.push(rect);
            }
            return;
        }
        let window = Window::new(source, tile, self.width);
        let mut rects = SmallVec::<[u32; 4]>::new();
        for floor in (0..window.floors).map(|floor| floor as u8) {
            window.plan(footing, floor, self.width as u8).cut(|block| {
                let cell = corner + IVec2::new(block.low[0] as i32, block.low[1] as i32);
                // A table of places has 16 bits, which only dozens of floors of checkers could use up.
                if let Some(site) = footing.grid.site(cell, floor).filter(|_| rects.len() < u16::MAX.into()) {
                    rects.push(self.add(footing, site, block, window.building(site)));
                }
            });
        }
        let places = if rects.len() > SEARCHED { self.tabulate(&rects, window.floors) } else { Box::default() };
        self.tiles[index] = Tile { rects, places };
    }

    /// `site` is the block's first.
    fn add(&mut self, footing: Footing, site: Site, Block { low, end }: Block, building: u32) -> u32 {
        let rect = Rect {
            low: [site.cell.x as u16, site.cell.y as u16],
            size: [(end[0] - low[0]) as u8, (end[1] - low[1]) as u8],
            floor: site.floor,
            kind: footing.grid.cells[site.index],
            building,
            island: super::islands::NONE,
            portals: SmallVec::new(),
        };
        let Some(number) = self.free.pop() else {
            self.rects.push(rect);
            return self.rects.len() as u32 - 1;
        };
        self.rects[number as usize] = rect;
        number
    }

    fn tabulate(&self, rects: &[u32], floors: usize) -> Box<[u16]> {
        let mut places = vec![u16::MAX; floors * SIDE * SIDE];
        for (place, rect) in rects.iter().map(|&number| self.rect(number)).enumerate() {
            let [x, y] = rect.low.map(|at| usize::from(at) % SIDE);
            for row in y..y + usize::from(rect.size[1]) {
                let first = (usize::from(rect.floor) * SIDE + row) * SIDE + x;
                places[first..first + usize::from(rect.size[0])].fill(place as u16);
            }
        }
        places.into()
    }

    fn find_portals(&self, footing: Footing, rect: &Rect) -> SmallVec<[Portal; 4]> {
        let mut portals = SmallVec::<[Portal; 4]>::new();
        for (side, step) in (0..).zip(SIDES) {
            let (axis, along) = (usize::from(side & 1), IVec2::ONE - step.abs());
            let first = rect.low() + step.max(IVec2::ZERO) * (i32::from(rect.size[axis]) - 1);
            let (mut at, length) = (0, rect.size[1 - axis]);
            while at < length {
                let site = footing.grid.site(first + along * i32::from(at), rect.floor);
                let next = site.and_then(|site| footing.neighbour(site, step));
                let Some(to) = next.and_then(|next| self.find(next.cell, next.floor)) else {
                    at += 1;
                    continue;
                };
                // Without cliffs, two rectangles are joined wherever they touch.
                let touching = (self.rect(to).end() - first).dot(along).min(length.into()) as u8;
                let end = if footing.has_no_cliffs() { touching } else { at + 1 };
                match portals.last_mut() {
                    Some(last) if (last.to, last.side, last.end) == (to, side, at) => last.end = end,
                    _ => portals.push(Portal { to, side, start: at, end }),
                }
                at = end;
            }
        }
        portals
    }
}
