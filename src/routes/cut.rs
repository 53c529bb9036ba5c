//! Whom a building would cut off from a goal. It floods the mesh from the goal: a rectangle at a time, but cell by cell
//! through those that the building would touch.

use super::mesh::{Among, Mesh, MeshCell, Spot};
use crate::ground::grid::{SIDES, cells_in};
use crate::ground::{Building, Terrain, Traveller};
use glam::{IVec2, Vec3};
use std::collections::BTreeSet;

struct Flood<'a> {
    terrain: &'a Terrain,
    mesh: &'a Mesh,
    traveller: Traveller,
    /// The cells that would have no room left, and their rectangles.
    blocked: BTreeSet<MeshCell>,
    split: BTreeSet<u32>,
    /// The building that the goal lies under, if any.
    target: u32,
    /// What has been reached: by rectangle, and the cells of those that are split.
    rects: Vec<bool>,
    cells: BTreeSet<MeshCell>,
    open: Vec<MeshCell>,
}

fn cell_of(mesh: &Mesh, spot: Spot) -> MeshCell {
    MeshCell { rect: spot.rect, at: mesh.rect(spot.rect).nearest(spot.at, 0.5).as_ivec2().into() }
}

impl<'a> Flood<'a> {
    fn run(terrain: &'a Terrain, traveller: Traveller, building: &Building, goal: Spot) -> Self {
        let (mesh, grid) = (terrain.mesh(traveller.mobility), terrain.grid());
        let covered = building.shape.grown(terrain.ground.margin).blocked_cells(grid, IVec2::ZERO, grid.size - 1);
        let mut blocked = BTreeSet::new();
        for site in covered.filter_map(|cell| building.site(grid, cell)) {
            for cell in cells_in((site.cell - mesh.width + 1).max(IVec2::ZERO), site.cell) {
                let rect = mesh.find(cell, grid.nearest_site(cell, grid.height(site)).floor);
                blocked.extend(rect.map(|rect| MeshCell { rect, at: cell.into() }));
            }
        }
        let mut flood = Self {
            terrain,
            mesh,
            traveller,
            split: blocked.iter().map(|cell| cell.rect).collect(),
            blocked,
            target: mesh.rect(goal.rect).building,
            rects: vec![false; mesh.rects.len()],
            cells: BTreeSet::new(),
            open: Vec::new(),
        };
        flood.reach(cell_of(mesh, goal));
        while let Some(cell) = flood.open.pop() {
            flood.spread(cell);
        }
        flood
    }

    fn reach(&mut self, cell: MeshCell) {
        let rect = self.mesh.rect(cell.rect);
        let is_new = match self.split.contains(&cell.rect) {
            _ if !rect.is_open() && rect.building != self.target => false,
            true => !self.blocked.contains(&cell) && self.cells.insert(cell),
            false => !std::mem::replace(&mut self.rects[cell.rect as usize], true),
        };
        self.open.extend(is_new.then_some(cell));
    }

    fn spread(&mut self, cell: MeshCell) {
        let (mesh, is_split) = (self.mesh, self.split.contains(&cell.rect));
        if is_split {
            SIDES.into_iter().filter_map(|side| mesh.step(cell, side)).for_each(|next| self.reach(next));
        }
        for &portal in mesh.rect(cell.rect).portals.iter().filter(|_| !is_split) {
            let edge = mesh.rect(cell.rect).edge(portal);
            let end = if self.split.contains(&portal.to) { edge.end } else { edge.start + 1.0 };
            for along in edge.start as i32..end as i32 {
                self.reach(cell_of(mesh, Spot { rect: portal.to, at: edge.point(along as f32 + 0.5) }));
            }
        }
        for passage in mesh.arrivals(cell.rect) {
            let ends = mesh.link_ends[passage.link()].filter(|_| self.terrain.may_use(self.traveller, passage.link()));
            if let Some(ends) = ends.filter(|ends| !is_split || cell_of(mesh, ends[passage.finish()]) == cell) {
                self.reach(cell_of(mesh, ends[passage.start()]));
            }
        }
    }

    /// One who stands under the building would be put out on its nearest side.
    fn has_reached(&self, spot: Spot) -> bool {
        let mut front = [Some(cell_of(self.mesh, spot)); 4];
        while front.iter().any(Option::is_some) {
            if let Some(cell) = front.iter().flatten().find(|cell| !self.blocked.contains(cell)) {
                return self.rects[cell.rect as usize] || self.cells.contains(cell);
            }
            for (cell, side) in front.iter_mut().zip(SIDES) {
                *cell =
                    cell.and_then(|cell| self.mesh.step(cell, side)).filter(|next| self.mesh.rect(next.rect).is_open());
            }
        }
        false
    }
}

impl Terrain {
    /// Those of some walkers who have a path to a goal, and would have none if a building stood.
    pub(crate) fn cut_off<T>(
        &self,
        building: &Building,
        walkers: impl Iterator<Item = (T, Traveller, Vec3)>,
        goal: Vec3,
    ) -> Vec<T> {
        let (mut floods, mut found) = (Vec::<Flood>::new(), Vec::new());
        for (walker, traveller, feet) in walkers {
            let mesh = self.mesh(traveller.mobility);
            let ends = mesh.snap(self.grid(), feet, Among::Open).zip(mesh.snap(self.grid(), goal, Among::All));
            let Some((start, goal)) = ends.filter(|&(start, goal)| self.connects(traveller, start, goal)) else {
                continue;
            };
            let known =
                floods.iter().position(|flood| flood.traveller.kind() == traveller.kind()).unwrap_or_else(|| {
                    floods.push(Flood::run(self, traveller, building, goal));
                    floods.len() - 1
                });
            found.extend((!floods[known].has_reached(start)).then_some(walker));
        }
        found
    }
}
