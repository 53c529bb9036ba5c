//! Solves a [`Problem`], a share in each of its ticks.
//!
//! The work so far is a cache. A field is what its problem gives on the ground of its last tick, so the work starts again
//! when the ground changes or other state is put in place.

use super::problem::{JAM_COST, Patch, Problem};
use super::wave::{NOWHERE, Wave};
use super::{CELLS, EXIT, Ends, Fields, PAGE, UNREACHED, encode, page_corner, sharers, within_page};
use crate::ground::grid::{SIDES, cells_in};
use crate::ground::terrain::Terrain;
use crate::parallel::Workers;
use crate::routes::mesh::Mesh;
use crate::{math, storage};
use glam::Vec2;

/// The wave settles cells in bands that are this share of the cheapest cell's cost wide.
pub(super) const BAND: f32 = 0.6;

#[derive(Default)]
pub(in crate::routes) struct Solver {
    has_begun: bool,
    wave: Wave,
    /// By cell: the share of it that is covered.
    cover: Vec<f32>,
    /// The cells that say to go to an outlet.
    marked: Vec<u32>,
}

impl Solver {
    pub fn forget(&mut self) {
        self.has_begun = false;
    }

    /// Does one tick's share of all but storing the field.
    pub fn work_ahead(&mut self, terrain: &Terrain, problem: &Problem) {
        // Setting the wave up and storing the field each take about as long as settling a quarter of the cells.
        let (quarter, mesh) = (problem.cells() / 4, &terrain.meshes()[usize::from(problem.mesh)]);
        let setting_up = if self.has_begun { 0 } else { quarter };
        self.begin(terrain, problem);
        let left = setting_up + problem.cells().saturating_sub(self.wave.settled()) + quarter;
        self.wave.spread(BAND * mesh.cheapest, (left / problem.ticks_left as usize).saturating_sub(setting_up));
    }

    /// Gives the last of the fields its pages. Returns the wave's work.
    pub fn finish(&mut self, terrain: &Terrain, fields: &mut Fields, workers: &Workers) -> usize {
        self.begin(terrain, &fields.problem);
        self.wave.spread(BAND * terrain.meshes()[usize::from(fields.problem.mesh)].cheapest, usize::MAX);
        self.store(fields, workers);
        fields.problem.clear();
        self.forget();
        self.wave.work()
    }

    fn begin(&mut self, terrain: &Terrain, problem: &Problem) {
        if std::mem::replace(&mut self.has_begun, true) {
            return;
        }
        let mesh = &terrain.meshes()[usize::from(problem.mesh)];
        self.wave.reset(problem.cells());
        for page in 0..problem.pages.len() {
            self.join_page(problem, mesh, terrain.costs_on(mesh), page);
        }
        self.cover.clear();
        storage::resize(&mut self.cover, problem.cells(), 0.0);
        for sample in &problem.cover {
            self.cover[sample.cell as usize] = sample.value;
        }
        self.wave.blur(&mut self.cover, problem.blur.into());
        for (rate, &cover) in self.wave.rates.iter_mut().zip(&self.cover) {
            *rate *= 1.0 + JAM_COST * math::min(cover, 8.0);
        }
        let rim = problem.seeds.iter().map(|seed| (seed.value, seed.cell));
        self.wave.seed(rim.chain(problem.outlets.iter().map(|outlet| (outlet.cost, outlet.cell))));
    }

    /// Gives a page's cells their neighbours and their rates.
    fn join_page(&mut self, problem: &Problem, mesh: &Mesh, costs: &[f32; 256], page: usize) {
        let (Wave { rates, neighbours, .. }, first) = (&mut self.wave, (page + 1) * CELLS);
        for patch in Patch::all(mesh, problem.pages[page]) {
            for y in patch.low.y..patch.end.y {
                let row = first + within_page(patch.low.with_y(y));
                let row = row..row + (patch.end.x - patch.low.x) as usize;
                rates[row.clone()].fill(costs[usize::from(patch.rect.kind)]);
                for (cell, neighbours) in (row.start as u32..).zip(&mut neighbours[row]) {
                    *neighbours = [cell + 1, cell + PAGE as u32, cell - 1, cell - PAGE as u32];
                }
            }
            for border in patch.borders() {
                let (side, step) = (border.side, SIDES[border.side]);
                cells_in(border.first, border.last)
                    .for_each(|cell| neighbours[first + within_page(cell)][side] = NOWHERE);
                patch.crossings(mesh, border, |stretch, beyond| {
                    let Some(number) = problem.number(stretch.first + step, mesh.rect(beyond).floor) else { return };
                    let their_first = number as usize / CELLS * CELLS;
                    cells_in(stretch.first, stretch.last).for_each(|cell| {
                        neighbours[first + within_page(cell)][side] = (their_first + within_page(cell + step)) as u32;
                    });
                });
            }
        }
    }

    fn store(&mut self, fields: &mut Fields, workers: &Workers) {
        let Fields { ends, keys, cells, exits, problem } = fields;
        // An outlet counts only if it is the best way on from its own cell. It then takes the cells beside it too.
        self.marked.clear();
        for outlet in problem.outlets.iter().filter(|outlet| self.wave.has_cost(outlet.cell, outlet.cost)) {
            storage::push(exits, outlet.waypoint);
            storage::push(&mut self.marked, outlet.cell);
            self.marked.extend(self.wave.neighbours[outlet.cell as usize]);
        }
        self.marked.sort_unstable();
        let kept = problem.pages.iter().enumerate().filter(|&(_, &key)| problem.keeps(page_corner(key)));
        let stored = cells.len();
        kept.clone().for_each(|(_, &key)| storage::push(keys, key));
        storage::resize(cells, keys.len() * CELLS, UNREACHED);
        let pages = kept.zip(cells[stored..].as_chunks_mut::<CELLS>().0);
        sharers(workers, problem.pages.len()).for_each(pages, |((page, _), bytes)| {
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
        if let Some(last) = ends.last_mut() {
            *last = Ends { pages: keys.len() as u32, exits: exits.len() as u32 };
        }
    }

    pub fn bytes(&self) -> usize {
        self.wave.bytes() + storage::bytes(&self.cover) + storage::bytes(&self.marked)
    }
}
