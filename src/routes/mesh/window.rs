//! Finds the cells of a tile at which an agent of some width has room.

use super::NO_BUILDING;
use super::plan::{Plan, SIDE};
use crate::ground::blockers::{BlockerId, OBSTACLE};
use crate::ground::footing::Footing;
use crate::ground::grid::{Site, TILE, cells_in};
use glam::IVec2;

/// The cells that decide about a tile: its own, and those that a block which starts in it takes.
pub(super) struct Window {
    low: IVec2,
    high: IVec2,
    side: usize,
    pub floors: usize,
    /// By floor and cell: the side of the largest block that starts there, up to the mesh's width.
    room: Vec<u8>,
    /// Likewise: a building that the mesh's block would overlap. Empty if there is none.
    buildings: Vec<u32>,
}

fn window_bounds(footing: Footing, tile: IVec2, width: i32) -> (IVec2, IVec2) {
    (tile * TILE, (tile * TILE + TILE + width - 2).min(footing.grid.size - 1))
}

/// Whether all the cells that decide about a tile are alike, so that it is one rectangle or none.
pub(crate) fn is_plain(footing: Footing, tile: IVec2, width: i32) -> bool {
    let Footing { grid, cover, .. } = footing;
    let (low, high) = window_bounds(footing, tile, width);
    let first = grid.column(low);
    let (kinds, bare) = ([grid.cells[first]; 2 * SIDE], [0; 2 * SIDE]);
    (low.y..=high.y).all(|y| {
        let row = grid.column(low.with_y(y))..grid.column(high.with_y(y)) + 1;
        grid.cells[row.clone()] == kinds[..row.len()]
            && cover.get(row.clone()).is_none_or(|cover| *cover == bare[..row.len()])
            && grid.is_one_sheet(row.clone())
            && (footing.has_no_cliffs() || grid.heights[row].iter().all(|&height| height == grid.heights[first]))
    })
}

impl Window {
    pub fn new(footing: Footing, tile: IVec2, width: i32) -> Self {
        let grid = footing.grid;
        let (low, high) = window_bounds(footing, tile, width);
        let mut floors = 1;
        if grid.has_floors() {
            floors = cells_in(low, high).map(|cell| grid.sites(cell).count()).max().unwrap_or(1);
        }
        let side = SIDE + width as usize - 1;
        let mut window = Self { low, high, side, floors, room: vec![0; floors * side * side], buildings: Vec::new() };
        window.measure_room(footing, width as u8);
        window.mark_buildings(footing, width);
        window
    }

    #[inline(always)]
    fn place(&self, site: Site) -> usize {
        let offset = site.cell - self.low;
        (usize::from(site.floor) * self.side + offset.y as usize) * self.side + offset.x as usize
    }

    #[inline(always)]
    pub fn building(&self, site: Site) -> u32 {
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

    fn mark_buildings(&mut self, footing: Footing, width: i32) {
        let grid = footing.grid;
        for tile in cells_in(self.low / TILE, self.high / TILE) {
            let (low, high) = (tile * TILE, self.high.min(tile * TILE + TILE - 1));
            for stamp in footing.blockers.near(low) {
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

    pub fn plan(&self, footing: Footing, floor: u8, width: u8) -> Plan {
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

/// A bit for each of some bytes that passes a test.
#[inline(always)]
fn row_of<T>(items: impl DoubleEndedIterator<Item = T>, test: impl Fn(T) -> bool) -> u64 {
    items.rev().fold(0, |bits, item| bits << 1 | u64::from(test(item)))
}

/// A bit for each place at which so many set bits start.
#[inline(always)]
fn runs(mut bits: u64, length: usize) -> u64 {
    let mut covered = 1;
    while covered < length {
        let step = covered.min(length - covered);
        bits &= bits >> step;
        covered += step;
    }
    if length == 0 { u64::MAX } else { bits }
}

/// [`Window::plan`] a row at a time, for ground without floors. `None` if a building is near.
pub(super) fn plan_sheet(footing: Footing, tile: IVec2, width: i32) -> Option<Plan> {
    let Footing { grid, cover, class, .. } = footing;
    if grid.has_floors() {
        return None;
    }
    let (low, high) = window_bounds(footing, tile, width);
    let width = width as usize;
    // By row: the cells that are open, and those that are joined to the next along x and along z.
    let (mut open, mut east, mut south) = ([0; 2 * SIDE], [u64::MAX; 2 * SIDE], [u64::MAX; 2 * SIDE]);
    for (at, y) in (low.y..=high.y).enumerate() {
        let row = grid.column(low.with_y(y))..grid.column(high.with_y(y)) + 1;
        if footing.has_no_cliffs() {
            open[at] = row_of(grid.cells[row.clone()].iter(), |&kind| class.costs[usize::from(kind)] > 0.0);
        } else {
            let sites = (low.x..high.x + 1).map(|x| grid.lowest(IVec2::new(x, y)));
            open[at] = row_of(sites.clone(), |site| footing.admits(site));
            let is_joined = |site: Site, side: IVec2| {
                open[at] >> (site.cell.x - low.x) & 1 != 0 && footing.neighbour(site, side).is_some()
            };
            east[at] = row_of(sites.clone(), |site| is_joined(site, IVec2::X));
            south[at] = row_of(sites, |site| is_joined(site, IVec2::Y));
        }
        if let Some(cover) = cover.get(row) {
            cover.iter().all(|&cover| cover & !OBSTACLE == 0).then_some(())?;
            open[at] &= row_of(cover.iter(), |&cover| cover == 0);
        }
    }
    let across: [u64; 2 * SIDE] = std::array::from_fn(|y| runs(open[y], width) & runs(east[y], width - 1));
    let down = south.map(|south| runs(south, width));
    let all = |rows: &[u64]| rows.iter().fold(u64::MAX, |all, row| all & row);
    let free: [u32; SIDE] = std::array::from_fn(|y| (all(&across[y..y + width]) & all(&down[y..y + width - 1])) as u32);
    let mut plan = Plan { free, east: [0; SIDE], south: [0; SIDE] };
    let kinds = |y: usize| &grid.cells[grid.column(low + IVec2::new(0, y as i32))..][..SIDE];
    let alike = |one: &[u8], other: &[u8]| row_of(one.iter().zip(other), |(one, other)| one == other) as u32;
    for y in 0..SIDE {
        plan.east[y] = free[y] & free[y] >> 1 & east[y] as u32 & alike(kinds(y), &kinds(y)[1..]);
        if y + 1 < SIDE {
            plan.south[y] = free[y] & free[y + 1] & south[y] as u32 & alike(kinds(y), kinds(y + 1));
        }
    }
    Some(plan)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Content, math};

    #[test]
    fn a_plan_that_is_made_a_row_at_a_time_is_the_one_that_is_made_cell_by_cell() {
        let heights =
            Vec::from_iter((0..80 * 80).map(|at| if math::mix(at, 3).is_multiple_of(300) { 2 } else { at / 2000 }));
        let text = format!(
            "movement.wheels = {{ max_slope = 0.5, max_step = 0.6 }}
            units = {{ man = {{}}, cart.movement = 'wheels' }}
            [ground]
            size = [80, 80]
            heights = {heights:?}
            shapes = [{{ at = [20, 30], radius = 5 }}, {{ at = [50, 40], size = [30, 6], yaw = 1, cost = 3 }}]"
        );
        let content = Content::from_text("test.toml", &text).unwrap();
        let terrain = content.terrain.as_ref().unwrap();
        for footing in content.units.iter().map(|unit| terrain.footing(unit.mobility)) {
            for (tile, width) in itertools::iproduct!(cells_in(IVec2::ZERO, IVec2::splat(2)), [1, 2, 3, 7, 32]) {
                let wanted = Window::new(footing, tile, width).plan(footing, 0, width as u8);
                assert_eq!(plan_sheet(footing, tile, width), Some(wanted), "{tile}, {width} wide");
            }
        }
    }
}
