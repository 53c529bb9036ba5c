//! Poses the [`Problem`] of a field for a crowd, over the ground around it alone.
//!
//! Where that ground ends, the wave starts with what the search over the mesh says is left. That knows nothing of the crowd,
//! so it counts only where its way does not lead back through the crowd.

use super::problem::{Border, MOST_BLUR, MOST_PAGES, Outlet, Patch, Problem, Sample};
use super::{CELLS, PAGE, page_corner, page_key, sharers, within_page};
use crate::ground::grid::{Grid, SIDES, TILE, cells_in};
use crate::parallel::Workers;
use crate::routes::mesh::{Mesh, Spot};
use crate::routes::navigation::Waypoint;
use crate::routes::path::Turn;
use crate::routes::search::{Exit, Rules, Search};
use crate::{math, storage};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// A page with fewer of the crowd than this is left to waypoints.
const LEAST_IN_PAGE: usize = 3;
/// What a field is solved over has at most this many cells for each of its followers.
const CELLS_PER_FOLLOWER: usize = 512;
/// An agent is spread over the cells within about this many metres.
const BLUR: f32 = 1.0;
/// Square metres that each metre of a row of solid agents counts as covering. Crossing one then costs about 200 m.
const SOLID_AREA: f32 = 24.0;
/// Pages each way that a field for trapped agents reaches.
const TRAP_PAGES: i32 = 3;
/// A way that has not come back through the crowd within so many rectangles is taken not to.
const MOST_FOLLOWED: usize = 256;

/// Someone who is in the way of a crowd.
pub(crate) struct Obstructor {
    pub feet: Vec3,
    /// Square metres that count as covered.
    pub area: f32,
    /// What its mass counts for while it stands still, and otherwise 0.
    pub standing_mass: f32,
    pub radius: f32,
}

/// Calls back with everyone who is in the way within a box.
pub(crate) type Obstructors<'a> = dyn Fn(Vec2, Vec2, &mut dyn FnMut(Obstructor)) + Sync + 'a;

/// A field that is to be made.
pub(crate) struct Task<'a> {
    pub grid: &'a Grid,
    pub mesh: &'a Mesh,
    /// Its number among the terrain's.
    pub mesh_number: u8,
    pub rules: &'a Rules<'a>,
    /// It has reached the whole crowd.
    pub search: &'a Search,
    pub obstructors: &'a Obstructors<'a>,
    /// Those who stand with this much mass are to be gone round, even if that is far.
    pub solid_mass: f32,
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
    /// Those of all floors over the area.
    pages: Vec<u32>,
    /// By cell: the share of it that is covered.
    cover: Vec<f32>,
    /// By label: whether its way leads through the crowd, if that is known yet.
    returns: Vec<Option<bool>>,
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

impl Domain {
    /// Chooses the ground for those who start at some spots. Returns false if fewer than `least` of them are close together,
    /// or if on average each has under `density` of them to a square metre around it.
    pub fn choose(&mut self, mesh: &Mesh, starts: impl Iterator<Item = Spot>, least: usize, density: f32) -> bool {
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
        let (mut followers, mut company) = (0, 0);
        for page in self.census.chunk_by(|a, b| a.0 == b.0) {
            let count: usize = page.iter().map(|entry| entry.1).sum();
            if count >= LEAST_IN_PAGE {
                storage::push(&mut self.crowded, page[0].0);
                followers += count;
                company += count * count;
            }
        }
        let page_area = CELLS as f32 * mesh.cell * mesh.cell;
        if followers < least || (company as f32) < followers as f32 * density * page_area {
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
            self.area.len() <= most && self.list_pages(mesh) <= MOST_PAGES
        })
    }

    /// The same for those who are trapped, however few they are.
    pub fn choose_round_traps(&mut self, mesh: &Mesh, starts: impl Iterator<Item = Spot>) -> bool {
        self.crowded.clear();
        self.crowded.extend(starts.map(|start| page_key(mesh.rect(start.rect).nearest(start.at, 0.5).as_ivec2(), 0)));
        self.crowded.sort_unstable();
        self.crowded.dedup();
        let last = mesh.tile_count() * (TILE / PAGE) - 1;
        widen(&self.crowded, 1, last, &mut self.kept);
        widen(&self.crowded, TRAP_PAGES, last, &mut self.area);
        (1..=MOST_PAGES).contains(&self.list_pages(mesh))
    }

    /// Fills in an empty problem for the ground that has been chosen. Returns the work done.
    pub(in crate::routes) fn pose(&mut self, task: &Task, problem: &mut Problem) -> usize {
        problem.mesh = task.mesh_number;
        problem.pages.clone_from(&self.pages);
        problem.kept.clone_from(&self.kept);
        self.returns.clear();
        storage::resize(&mut self.returns, task.search.labels.len(), None);
        self.seed_rim(task, problem);
        add_outlets(task, &self.area, problem);
        self.sample_cover(task, problem);
        self.pages.len() * CELLS / 4 + task.search.labels.len().min(self.pages.len() * CELLS) / 2
    }

    /// Returns how many they are.
    fn list_pages(&mut self, mesh: &Mesh) -> usize {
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
        self.pages.len()
    }

    fn crosses_crowd(&self, from: Vec2, to: Vec2) -> bool {
        let looks = (from.distance(to) / (0.5 * PAGE as f32)) as usize + 1;
        (1..=looks).any(|look| {
            let cell = from.lerp(to, look as f32 / looks as f32).as_ivec2();
            self.crowded.binary_search(&page_key(cell, 0)).is_ok()
        })
    }

    /// Whether the way from a label leads through the crowd.
    fn returns(&mut self, search: &Search, number: u32) -> bool {
        let parent =
            |&number: &usize| Some(search.labels[number].parent as usize).filter(|&own| own < search.labels.len());
        let way = std::iter::successors(Some(number as usize), parent).take(MOST_FOLLOWED);
        let crosses = |own: usize| {
            parent(&own).is_some_and(|parent| self.crosses_crowd(search.labels[own].point, search.labels[parent].point))
        };
        let verdict = |(steps, own): (usize, usize)| Some((steps, self.returns[own].or(crosses(own).then_some(true))?));
        let (steps, returns) = way.clone().enumerate().find_map(verdict).unwrap_or((MOST_FOLLOWED, false));
        way.take(steps + 1).for_each(|own| self.returns[own] = Some(returns));
        returns
    }

    fn seed_rim(&mut self, task: &Task, problem: &mut Problem) {
        for at in 0..self.pages.len() {
            let page = self.pages[at];
            for patch in Patch::all(task.mesh, page) {
                let rate = task.rules.costs[usize::from(patch.rect.kind)];
                let leaves_page = |border: &Border| page_key(border.first + SIDES[border.side], page as u8) != page;
                for border in patch.borders().filter(leaves_page) {
                    patch.crossings(task.mesh, border, |stretch, beyond| {
                        if problem.number(stretch.first + SIDES[border.side], task.mesh.rect(beyond).floor).is_none() {
                            self.seed_stretch(task, stretch, page as u8, beyond, rate, problem);
                        }
                    });
                }
            }
        }
    }

    /// For cells of the rim that cost `rate`, and lead out into the rectangle `beyond`.
    fn seed_stretch(&mut self, task: &Task, stretch: Border, floor: u8, beyond: u32, rate: f32, problem: &mut Problem) {
        let spot = |cell: IVec2| Spot { rect: beyond, at: (cell + SIDES[stretch.side]).as_vec2() + 0.5 };
        let best = |cell: IVec2| task.search.best(task.mesh, task.rules.costs, spot(cell));
        let middle = (stretch.first + stretch.last) / 2;
        let mut leads_away = |(number, _): (u32, f32)| {
            let label = &task.search.labels[number as usize];
            !self.crosses_crowd(spot(middle).at, label.point) && !self.returns(task.search, number)
        };
        if best(middle).is_some_and(&mut leads_away) {
            for cell in cells_in(stretch.first, stretch.last) {
                if let Some((cell, (_, cost))) = problem.number(cell, floor).zip(best(cell)) {
                    storage::push(&mut problem.seeds, Sample { cell, value: cost + rate });
                }
            }
        }
    }

    fn sample_cover(&mut self, task: &Task, problem: &mut Problem) {
        problem.blur = ((BLUR / task.mesh.cell + 0.5) as u8).min(MOST_BLUR);
        let side = f32::from(2 * problem.blur + 1) * task.mesh.cell;
        self.gather_cover(task, 1.0 / (side * side));
        for (cell, &value) in (0..).zip(&self.cover).filter(|(_, value)| **value != 0.0) {
            storage::push(&mut problem.cover, Sample { cell, value });
        }
    }

    /// Adds up in each cell the area of those who stand there, times `scale`. A worker takes a row of pages at a time.
    fn gather_cover(&mut self, task: &Task, scale: f32) {
        let Task { grid, mesh, obstructors, solid_mass, .. } = *task;
        self.cover.clear();
        storage::resize(&mut self.cover, (self.pages.len() + 1) * CELLS, 0.0);
        let mut rest = &mut self.cover[CELLS..];
        let rows = self.pages.chunk_by(|a, b| (b >> 8) - (a >> 8) <= 1);
        let rows = rows.map(|row| (row, rest.split_off_mut(..row.len() * CELLS).unwrap_or_default()));
        sharers(task.workers, self.pages.len()).for_each(rows, |(row, cover)| {
            let (low, end) = (page_corner(row[0]), page_corner(row[row.len() - 1]) + PAGE);
            let mut page = 0;
            let mut add = |feet: Vec3, area: f32| {
                let site = grid.nearest_site(grid.clamped(mesh.local(feet.xz())), feet.y);
                let key = page_key(site.cell, site.floor);
                if row[page] != key {
                    let Ok(found) = row.binary_search(&key) else { return };
                    page = found;
                }
                cover[page * CELLS + within_page(site.cell)] += area * scale;
            };
            obstructors(mesh.world(low.as_vec2()), mesh.world(end.as_vec2()), &mut |own| {
                if own.standing_mass < solid_mass {
                    return if own.area > 0.0 {
                        add(own.feet, own.area)
                    };
                }
                // A large one counts all round its edge.
                let (ring, count) = (math::max(own.radius - 0.5 * BLUR, 0.0), (TAU * own.radius / BLUR) as u32 + 1);
                for offset in (0..count).map(|at| math::heading(TAU * at as f32 / count as f32) * ring) {
                    add(own.feet + Vec3::new(offset.x, 0.0, offset.y), SOLID_AREA * 2.0 * own.radius / count as f32);
                }
            });
        });
    }

    pub fn bytes(&self) -> usize {
        let Self { crowded, kept, area, census, pages, cover, returns } = self;
        let lists = [crowded, kept, area, pages].map(storage::bytes);
        lists.iter().sum::<usize>() + storage::bytes(census) + storage::bytes(cover) + storage::bytes(returns)
    }
}

/// Lists where walking ends: at the goal, at links, and at buildings that are to be attacked.
fn add_outlets(task: &Task, area: &[u32], problem: &mut Problem) {
    let Task { mesh, search, rules, .. } = *task;
    let mut add = |spot: Spot, turn: Turn, cost: f32| {
        let waypoint = Waypoint::new(mesh, spot, turn, 0);
        if let Some(cell) = problem.number(waypoint.cell(), mesh.rect(spot.rect).floor) {
            storage::push(&mut problem.outlets, Outlet { cell, cost, waypoint });
        }
    };
    let target = mesh.rect(search.labels[0].rect).building;
    let mut tiles =
        smallvec::SmallVec::<[[i32; 2]; 128]>::from_iter(area.iter().map(|&key| (page_corner(key) / TILE).into()));
    tiles.sort_unstable();
    tiles.dedup();
    let rects =
        tiles.into_iter().flat_map(|tile| mesh.rects_of_tile(tile.into())).filter(|&&rect| mesh.rect(rect).is_open());
    for (_, label) in rects.flat_map(|&rect| search.ways(rect)) {
        let here = Spot { rect: label.rect, at: label.point };
        match label.exit {
            Exit::Goal => add(here, Turn::End, 0.0),
            Exit::Portal(portal) => {
                let beyond = mesh.rect(search.labels[label.parent as usize].rect);
                if beyond.is_open() {
                    continue;
                }
                let turn = if beyond.building == target { Turn::End } else { Turn::Breach(beyond.building) };
                let edge = beyond.edge(portal);
                for along in edge.start as i32..edge.end as i32 {
                    add(Spot { at: edge.point(along as f32 + 0.5), ..here }, turn, label.cost);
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
            add(start, Turn::Link(passage), cost + toll);
        }
    }
}
