//! Makes a field for a crowd, over the ground around it alone.
//!
//! Where that ground ends, the wave starts with what the search over the mesh says is left. That knows nothing of the crowd,
//! so it counts only where its way does not lead back through the crowd.

use super::wave::{NOWHERE, Wave};
use super::{CELLS, EXIT, Ends, Fields, PAGE, UNREACHED, encode, page_corner, page_key, within_page};
use crate::ground::grid::{Grid, SIDES, TILE, cells_in};
use crate::parallel::Workers;
use crate::routes::mesh::{Mesh, Spot};
use crate::routes::navigation::Waypoint;
use crate::routes::path::Turn;
use crate::routes::search::{Exit, Label, Rules, Search};
use crate::{math, storage};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// A page with fewer of the crowd than this is left to waypoints.
const LEAST_IN_PAGE: usize = 3;
/// What a field is solved over has at most this many cells for each of its followers, and this many pages in all.
const CELLS_PER_FOLLOWER: usize = 512;
pub(super) const MOST_PAGES: usize = 4096;
/// Crossing ground that is wholly covered by agents who cannot move counts as this many times more. Tuned on a horde that
/// rounds the end of a wall.
const JAM_COST: f32 = 8.0;
/// An agent is spread over the cells within about this many metres.
const BLUR: f32 = 1.0;
/// A smaller field is not worth waking other threads for.
const LEAST_SHARED_PAGES: usize = 32;

/// Someone who is in the way of a crowd.
pub(crate) struct Obstructor {
    pub feet: Vec3,
    /// Square metres that count as covered.
    pub area: f32,
}

/// Calls back with everyone who is in the way within a box.
pub(crate) type Obstructors<'a> = dyn Fn(Vec2, Vec2, &mut dyn FnMut(Obstructor)) + Sync + 'a;

/// A field that is to be made.
pub(crate) struct Task<'a> {
    pub grid: &'a Grid,
    pub mesh: &'a Mesh,
    pub rules: &'a Rules<'a>,
    /// It has reached the whole crowd.
    pub search: &'a Search,
    pub obstructors: &'a Obstructors<'a>,
    pub workers: &'a Workers,
}

#[derive(Default)]
pub(crate) struct Domain {
    /// These three have pages of floor 0 that stand for all floors, in order: the crowd's, those to keep, and all.
    crowded: Vec<u32>,
    kept: Vec<u32>,
    area: Vec<u32>,
    /// The pages of the crowd, each with a number of its agents.
    census: Vec<(u32, usize)>,
    /// The pages of the wave. The cells of the first start at `CELLS`.
    pages: Vec<u32>,
    wave: Wave,
    /// By cell: the share of it that is covered.
    cover: Vec<f32>,
    /// By label: whether its way leads through the crowd.
    returns: Vec<bool>,
    /// Where walking may end: the cell, the cost from there, and what is done there.
    exits: Vec<(u32, f32, Waypoint)>,
    /// The cells that say to go to one of those.
    marked: Vec<u32>,
}

fn widen(pages: &[u32], reach: i32, last: IVec2, out: &mut Vec<u32>) {
    out.clear();
    for corner in pages.iter().map(|&key| page_corner(key) / PAGE) {
        let around = cells_in((corner - reach).max(IVec2::ZERO), (corner + reach).min(last));
        around.for_each(|page| storage::push(out, page_key(page * PAGE, 0)));
    }
    out.sort_unstable();
    out.dedup();
}

/// Those who share the work on so many pages.
fn sharers(workers: &Workers, pages: usize) -> &Workers {
    if pages >= LEAST_SHARED_PAGES { workers } else { &Workers::Serial }
}

impl Domain {
    /// Chooses the ground for those who start at some spots. Returns false if fewer than `least` of them are close together.
    pub fn choose(&mut self, mesh: &Mesh, starts: impl Iterator<Item = Spot>, least: usize) -> bool {
        self.census.clear();
        for start in starts {
            let key = page_key(mesh.rect(start.rect).nearest(start.at, 0.5).as_ivec2(), 0);
            match self.census.last_mut() {
                Some((last, count)) if *last == key => *count += 1,
                _ => storage::push(&mut self.census, (key, 1)),
            }
        }
        self.census.sort_unstable_by_key(|entry| entry.0);
        self.crowded.clear();
        let mut followers = 0;
        for page in self.census.chunk_by(|a, b| a.0 == b.0) {
            let count: usize = page.iter().map(|entry| entry.1).sum();
            if count >= LEAST_IN_PAGE {
                storage::push(&mut self.crowded, page[0].0);
                followers += count;
            }
        }
        if followers < least {
            return false;
        }
        let last = mesh.tile_count() * (TILE / PAGE) - 1;
        widen(&self.crowded, 1, last, &mut self.kept);
        // A larger crowd makes a longer way round worth while.
        let widest = if followers < 150 {
            1
        } else if followers < 1500 {
            2
        } else {
            3
        };
        let most = MOST_PAGES.min(followers * CELLS_PER_FOLLOWER / CELLS);
        (1..=widest).rev().any(|reach| {
            widen(&self.crowded, reach, last, &mut self.area);
            self.area.len() <= most
        })
    }

    /// Adds the field for the ground that has been chosen, and returns the work done.
    pub fn solve(&mut self, task: &Task, fields: &mut Fields) -> usize {
        self.list_pages(task.mesh);
        self.wave.reset((self.pages.len() + 1) * CELLS);
        self.exits.clear();
        self.find_returns(task.search);
        for page in 0..self.pages.len() {
            self.join_page(task, page);
        }
        self.seed_exits(task);
        self.add_congestion(task);
        let work = self.wave.spread(0.6 * task.mesh.cheapest);
        self.store(fields, task.workers);
        work + self.pages.len() * CELLS / 4 + task.search.labels.len() / 2
    }

    fn list_pages(&mut self, mesh: &Mesh) {
        self.pages.clear();
        for &key in &self.area {
            let corner = page_corner(key);
            for rect in mesh.rects_of_tile(corner / TILE).iter().map(|&rect| mesh.rect(rect)) {
                let overlaps = rect.low().cmplt(corner + PAGE).all() && rect.end().cmpgt(corner).all();
                if overlaps && self.pages.last() != Some(&(key | u32::from(rect.floor))) {
                    storage::push(&mut self.pages, key | u32::from(rect.floor));
                }
            }
        }
    }

    /// The wave's number for a cell, if it has the page.
    #[inline]
    fn number(&self, cell: IVec2, floor: u8) -> Option<u32> {
        let page = self.pages.binary_search(&page_key(cell, floor)).ok()?;
        Some(((page + 1) * CELLS + within_page(cell)) as u32)
    }

    fn crosses_crowd(&self, from: Vec2, to: Vec2) -> bool {
        let looks = (from.distance(to) / (0.5 * PAGE as f32)) as usize + 1;
        (1..=looks).any(|look| {
            let cell = from.lerp(to, look as f32 / looks as f32).as_ivec2();
            self.crowded.binary_search(&page_key(cell, 0)).is_ok()
        })
    }

    fn find_returns(&mut self, search: &Search) {
        self.returns.clear();
        storage::make_room(&mut self.returns, search.labels.len());
        for label in &search.labels {
            let through =
                |parent: &Label| self.returns[label.parent as usize] || self.crosses_crowd(label.point, parent.point);
            let returns = search.labels.get(label.parent as usize).is_some_and(through);
            self.returns.push(returns);
        }
    }

    /// Gives a page's cells their neighbours and their rates.
    fn join_page(&mut self, task: &Task, page: usize) {
        let (mesh, key, first) = (task.mesh, self.pages[page], (page + 1) * CELLS);
        let (corner, floor) = (page_corner(key), key as u8);
        for &number in mesh.rects_of_tile(corner / TILE) {
            let rect = mesh.rect(number);
            let (low, end) = (rect.low().max(corner), rect.end().min(corner + PAGE));
            if rect.floor != floor || !rect.is_open() || low.cmpge(end).any() {
                continue;
            }
            let rate = task.rules.costs[usize::from(rect.kind)];
            for y in low.y..end.y {
                let row = first + within_page(low.with_y(y));
                let row = row..row + (end.x - low.x) as usize;
                self.wave.rates[row.clone()].fill(rate);
                for (cell, neighbours) in (row.start as u32..).zip(&mut self.wave.neighbours[row]) {
                    *neighbours = [cell + 1, cell + PAGE as u32, cell - 1, cell - PAGE as u32];
                }
            }
            for (side, step) in SIDES.into_iter().enumerate() {
                let (near, far) =
                    (low + step.max(IVec2::ZERO) * (end - low - 1), end - 1 + step.min(IVec2::ZERO) * (end - low - 1));
                let goes_on = (near + step).cmpge(rect.low()).all() && (near + step).cmplt(rect.end()).all();
                if goes_on {
                    self.join_cells(task, first, (near, far), side, number);
                    continue;
                }
                for cell in cells_in(near, far) {
                    self.wave.neighbours[first + within_page(cell)][side] = NOWHERE;
                }
                for &portal in rect.portals.iter().filter(|portal| usize::from(portal.side) == side) {
                    let (edge, along) = (rect.edge(portal), 1 - side % 2);
                    let (mut near, mut far) = (near, far);
                    near[along] = near[along].max(edge.start as i32);
                    far[along] = far[along].min(edge.end as i32 - 1);
                    if near[along] <= far[along] && mesh.rect(portal.to).is_open() {
                        self.join_cells(task, first, (near, far), side, portal.to);
                    }
                }
            }
        }
    }

    /// Joins a line of cells of one page to those beside them, which are in the rectangle `beyond`.
    fn join_cells(&mut self, task: &Task, first: usize, (near, far): (IVec2, IVec2), side: usize, beyond: u32) {
        let step = SIDES[side];
        let page = self.number(near + step, task.mesh.rect(beyond).floor).map(|number| number as usize / CELLS * CELLS);
        let spot = |cell: IVec2| Spot { rect: beyond, at: (cell + step).as_vec2() + 0.5 };
        let leads_away = |(number, _): (u32, f32)| {
            let label = &task.search.labels[number as usize];
            !self.returns[number as usize] && !self.crosses_crowd(spot((near + far) / 2).at, label.point)
        };
        let seeds = page.is_none()
            && task.search.best(task.mesh, task.rules.costs, spot((near + far) / 2)).is_some_and(leads_away);
        for cell in cells_in(near, far) {
            let own = first + within_page(cell);
            self.wave.neighbours[own][side] = page.map_or(NOWHERE, |page| (page + within_page(cell + step)) as u32);
            if seeds && let Some((_, cost)) = task.search.best(task.mesh, task.rules.costs, spot(cell)) {
                self.wave.seed(own as u32, cost + self.wave.rates[own]);
            }
        }
    }

    /// Starts the wave where walking ends: at the goal, at links, and at buildings that are to be attacked.
    fn seed_exits(&mut self, task: &Task) {
        let Task { mesh, search, rules, .. } = *task;
        let target = mesh.rect(search.labels[0].rect).building;
        for label in search.labels.iter().filter(|label| mesh.rect(label.rect).is_open()) {
            let here = Spot { rect: label.rect, at: label.point };
            match label.exit {
                Exit::Goal => self.add_exit(mesh, (here, Turn::End), 0.0),
                Exit::Portal(portal) => {
                    let beyond = mesh.rect(search.labels[label.parent as usize].rect);
                    if beyond.is_open() {
                        continue;
                    }
                    let turn = if beyond.building == target { Turn::End } else { Turn::Breach(beyond.building) };
                    let edge = beyond.edge(portal);
                    for along in edge.start as i32..edge.end as i32 {
                        self.add_exit(mesh, (Spot { at: edge.point(along as f32 + 0.5), ..here }, turn), label.cost);
                    }
                }
                Exit::Link(_) => {}
            }
        }
        for passage in mesh.passages() {
            let Some((ends, toll)) = mesh.link_ends[passage.link()].zip((rules.link)(passage.link())) else { continue };
            let start = ends[passage.start()];
            let Some((number, cost)) = search.best(mesh, rules.costs, ends[passage.finish()]) else { continue };
            // A link whose far end is best left by a link back is no way on.
            let comes_back =
                matches!(search.labels[number as usize].exit, Exit::Link(other) if other.link() == passage.link());
            let gains = search.best(mesh, rules.costs, start).is_none_or(|(_, own)| cost < own);
            if gains && !comes_back {
                self.add_exit(mesh, (start, Turn::Link(passage)), cost + toll);
            }
        }
    }

    fn add_exit(&mut self, mesh: &Mesh, (spot, turn): (Spot, Turn), cost: f32) {
        let waypoint = Waypoint::new(mesh, spot, turn, 0);
        if let Some(cell) = self.number(waypoint.cell(), mesh.rect(spot.rect).floor) {
            self.wave.seed(cell, cost);
            storage::push(&mut self.exits, (cell, cost, waypoint));
        }
    }

    fn add_congestion(&mut self, task: &Task) {
        let reach = ((BLUR / task.mesh.cell + 0.5) as usize).min(4);
        let side = (2 * reach + 1) as f32 * task.mesh.cell;
        self.gather_cover(task, 1.0 / (side * side));
        let Self { wave, cover, .. } = self;
        wave.blur(cover, reach);
        for (rate, cover) in wave.rates.iter_mut().zip(cover) {
            *rate *= 1.0 + JAM_COST * math::min(*cover, 8.0);
        }
    }

    /// Adds up in each cell the area of those who stand there, times `scale`. A worker takes a row of pages at a time.
    fn gather_cover(&mut self, task: &Task, scale: f32) {
        let Task { grid, mesh, obstructors, .. } = *task;
        self.cover.clear();
        storage::resize(&mut self.cover, self.wave.rates.len(), 0.0);
        let mut rest = &mut self.cover[CELLS..];
        let rows = self.pages.chunk_by(|a, b| (b >> 8) - (a >> 8) <= 1);
        let rows = rows.map(|row| (row, rest.split_off_mut(..row.len() * CELLS).unwrap_or_default()));
        sharers(task.workers, self.pages.len()).for_each(rows, |(row, cover)| {
            let (low, end) = (page_corner(row[0]), page_corner(row[row.len() - 1]) + PAGE);
            let mut page = 0;
            obstructors(mesh.world(low.as_vec2()), mesh.world(end.as_vec2()), &mut |Obstructor { feet, area }| {
                let site = grid.nearest_site(grid.clamped(mesh.local(feet.xz())), feet.y);
                let key = page_key(site.cell, site.floor);
                if row[page] != key {
                    let Ok(found) = row.binary_search(&key) else { return };
                    page = found;
                }
                cover[page * CELLS + within_page(site.cell)] += area * scale;
            });
        });
    }

    fn store(&mut self, fields: &mut Fields, workers: &Workers) {
        // An exit counts only if it is the best way on from its own cell. It then takes the cells beside it too.
        self.marked.clear();
        for &(cell, _, waypoint) in self.exits.iter().filter(|exit| self.wave.has_cost(exit.0, exit.1)) {
            storage::push(&mut fields.exits, waypoint);
            storage::push(&mut self.marked, cell);
            self.marked.extend(self.wave.neighbours[cell as usize]);
        }
        self.marked.sort_unstable();
        let is_kept = |(_, key): &(usize, &u32)| self.kept.binary_search(&(*key & !0xff)).is_ok();
        let (kept, stored) = (self.pages.iter().enumerate().filter(is_kept), fields.cells.len());
        kept.clone().for_each(|(_, &key)| storage::push(&mut fields.keys, key));
        storage::resize(&mut fields.cells, fields.keys.len() * CELLS, UNREACHED);
        let pages = kept.zip(fields.cells[stored..].as_chunks_mut::<CELLS>().0);
        sharers(workers, self.pages.len()).for_each(pages, |((page, _), bytes)| {
            let first = (page + 1) * CELLS;
            for (cell, byte) in (first..).zip(&mut *bytes) {
                if let Some(slope) = self.wave.slope(cell).filter(|&slope| slope != Vec2::ZERO) {
                    *byte = encode(slope);
                }
            }
            let exits = self.marked[self.marked.partition_point(|&cell| (cell as usize) < first)..].iter();
            for at in exits.map(|&cell| cell as usize - first).take_while(|&at| at < CELLS) {
                bytes[at] = EXIT;
            }
        });
        storage::push(&mut fields.ends, Ends { pages: fields.keys.len() as u32, exits: fields.exits.len() as u32 });
    }

    pub fn bytes(&self) -> usize {
        let Self { crowded, kept, area, census, pages, wave, cover, returns, exits, marked } = self;
        let lists = [crowded, kept, area, pages, marked].map(storage::bytes);
        lists.iter().sum::<usize>()
            + wave.bytes()
            + storage::bytes(census)
            + storage::bytes(cover)
            + storage::bytes(returns)
            + storage::bytes(exits)
    }
}
