//! Cuts tiles into rectangles, and finds the portals between those. Rebuilding a part gives what building the whole would.

use super::plan::{Block, Plan, SIDE};
use super::window::{Window, is_plain, plan_sheet};
use super::{Mesh, NO_BUILDING, Portal, Rect, Tile};
use crate::ground::MeshKey;
use crate::ground::footing::Footing;
use crate::ground::grid::{SIDES, Site, TILE, cells_in};
use glam::IVec2;
use smallvec::SmallVec;

/// A tile with more rectangles than this keeps a table of them.
const SEARCHED: usize = 10;

impl Mesh {
    /// Its links are yet to be attached, and its cheapest cost to be set.
    pub fn new(footing: Footing, key: MeshKey) -> Self {
        let (grid, width) = (footing.grid, i32::from(key.width));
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
        mesh.rebuild(footing, &[(IVec2::ZERO, grid.size - 1)]);
        mesh.rects.shrink_to_fit();
        mesh
    }

    /// Takes in changes to the cells within some bounds. The links must then be attached again.
    pub fn rebuild(&mut self, footing: Footing, changed: &[(IVec2, IVec2)]) {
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
            self.cut_tile(footing, tile);
        }
        let rects: Vec<u32> = joined.iter().flat_map(|&tile| self.rects_of_tile(tile)).copied().collect();
        for &rect in &rects {
            self.rects[rect as usize].portals = self.find_portals(footing, self.rect(rect));
        }
        self.relabel(&rects, &before);
    }

    fn cut_tile(&mut self, footing: Footing, tile: IVec2) {
        let corner = tile * TILE;
        let index = (tile.y * self.across.x + tile.x) as usize;
        self.free.extend(std::mem::take(&mut self.tiles[index]).rects);
        if is_plain(footing, tile, self.width) {
            let site = footing.grid.lowest(corner);
            if footing.admits(site) {
                let rect = self.add(footing, site, Block { low: [0; 2], end: [SIDE; 2] }, NO_BUILDING);
                self.tiles[index].rects.push(rect);
            }
            return;
        }
        let mut rects = SmallVec::<[u32; 4]>::new();
        let width = self.width;
        let mut cut = |plan: Plan, floor: u8, building: &dyn Fn(Site) -> u32| {
            plan.cut(|block| {
                let cell = corner + IVec2::new(block.low[0] as i32, block.low[1] as i32);
                // A table of places has 16 bits, which only dozens of floors of checkers could use up.
                if let Some(site) = footing.grid.site(cell, floor).filter(|_| rects.len() < u16::MAX.into()) {
                    rects.push(self.add(footing, site, block, building(site)));
                }
            });
        };
        let mut floors = 1;
        if let Some(plan) = plan_sheet(footing, tile, width) {
            cut(plan, 0, &|_| NO_BUILDING);
        } else {
            let window = Window::new(footing, tile, width);
            floors = window.floors;
            for floor in (0..floors).map(|floor| floor as u8) {
                cut(window.plan(footing, floor, width as u8), floor, &|site| window.building(site));
            }
        }
        let places = if rects.len() > SEARCHED { self.tabulate(&rects, floors) } else { Box::default() };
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
