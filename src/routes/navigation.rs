//! What routes refer to: chains of waypoints, flow fields, and who is on which link.
//!
//! Waypoints and fields are only ever added. Now and then those that no route leads to are dropped, so all of this grows
//! with the agents and not with the map.

use super::field::Fields;
use super::long::LongSearches;
use super::mesh::{Mesh, Spot};
use super::path::Turn;
use super::route::{Mode, Route};
use crate::Result;
use crate::column::record;
use crate::error::ensure;
use crate::ground::Terrain;
use crate::ground::link::{Crossing, Passage};
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// A point of a chain. Chains that lead to one goal share their ends.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Waypoint {
    /// In the mesh of those who follow it.
    cell: [u16; 2],
    floor: u16,
    turn: u16,
    /// The passage or the slot of its turn.
    subject: u32,
    /// The number of the one after it, which is lower, or 0. Numbers count from 1.
    pub next: u32,
    /// The metres from here to the goal.
    pub left: f32,
}

record!(Waypoint { cell, floor, turn, subject, next, left });

impl Waypoint {
    pub fn new(mesh: &Mesh, spot: Spot, turn: Turn, next: u32) -> Self {
        let rect = mesh.rect(spot.rect);
        let (turn, subject) = match turn {
            Turn::Corner => (0, 0),
            Turn::Link(passage) => (1, passage.0),
            Turn::Breach(slot) => (2, slot),
            Turn::End => (3, 0),
        };
        Self {
            cell: rect.nearest(spot.at, 0.5).to_array().map(|at| at as u16),
            floor: rect.floor.into(),
            turn,
            subject,
            next,
            left: 0.0,
        }
    }

    #[inline]
    pub fn turn(&self) -> Turn {
        match self.turn {
            0 => Turn::Corner,
            1 => Turn::Link(Passage(self.subject)),
            2 => Turn::Breach(self.subject),
            _ => Turn::End,
        }
    }

    #[inline]
    pub fn cell(&self) -> IVec2 {
        IVec2::new(self.cell[0].into(), self.cell[1].into())
    }

    #[inline]
    pub fn at(&self) -> Vec2 {
        self.cell().as_vec2() + 0.5
    }

    /// `None` if it has been built over.
    #[inline]
    pub fn spot(&self, mesh: &Mesh) -> Option<Spot> {
        self.any_spot(mesh).filter(|spot| mesh.rect(spot.rect).is_open())
    }

    /// The same, even under a building.
    #[inline]
    pub fn any_spot(&self, mesh: &Mesh) -> Option<Spot> {
        let inside = self.cell().cmplt(mesh.tile_count() * crate::ground::grid::TILE).all();
        let rect = inside.then(|| mesh.find(self.cell(), self.floor as u8))??;
        Some(Spot { rect, at: self.at() })
    }

    pub fn key(&self) -> [u32; 4] {
        [bytemuck::cast(self.cell), bytemuck::cast([self.floor, self.turn]), self.subject, self.next]
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Navigation {
    #[serde(with = "table")]
    pub(super) waypoints: Vec<Waypoint>,
    pub(super) flow: Fields,
    pub(super) long_searches: LongSearches,
    /// In the order in which they began.
    #[serde(with = "table")]
    pub crossings: Vec<Crossing>,
    /// Work that has been done beyond the budgets so far.
    pub(super) debt: u32,
    /// Counts the changes that may have opened a better way.
    pub(super) epoch: u8,
}

reusing_clone!(Navigation { waypoints, flow, long_searches, crossings, debt, epoch });

impl Navigation {
    /// The ticks in which the service pays off its debt, with so much work in each and nothing else to do.
    pub fn ticks_in_debt(&self, work: usize) -> u32 {
        (self.debt as usize).div_ceil(work.max(1)) as u32
    }

    /// The ticks until a route's field can be followed, if that is still being solved.
    #[inline(always)]
    pub fn ticks_until_solved(&self, route: &Route) -> Option<u32> {
        (route.mode == Mode::FIELD && self.flow.is_pending(route.next)).then_some(self.flow.problem.ticks_left)
    }

    #[inline]
    pub(super) fn waypoint(&self, number: u32) -> Option<&Waypoint> {
        self.waypoints.get((number as usize).wrapping_sub(1))
    }

    /// Makes everyone who has a route look for a better one, when the budget allows.
    pub fn note_opening(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// For any change to the ground.
    pub fn note_change(&mut self) {
        self.long_searches.restart();
    }

    pub fn has_routes(&self) -> bool {
        !self.waypoints.is_empty() || !self.flow.is_empty()
    }

    /// Drops what no route leads to. `each_route` must go through them all, and `numbers` is working memory.
    pub(crate) fn collect(&mut self, mut each_route: impl FnMut(&mut dyn FnMut(&mut Route)), numbers: &mut Vec<u32>) {
        numbers.clear();
        storage::resize(numbers, 1 + self.waypoints.len() + self.flow.len(), 0);
        let (waypoints, fields) = numbers.split_at_mut(1 + self.waypoints.len());
        each_route(&mut |route| {
            if let Some(number) = number_of(route, waypoints, fields) {
                *number = 1;
            }
        });
        for (at, waypoint) in self.waypoints.iter().enumerate().rev() {
            waypoints[waypoint.next as usize] |= waypoints[at + 1];
        }
        waypoints[0] = 0;
        let mut kept = 0;
        for at in 0..self.waypoints.len() {
            if waypoints[at + 1] != 0 {
                let waypoint = self.waypoints[at];
                self.waypoints[kept] = Waypoint { next: waypoints[waypoint.next as usize], ..waypoint };
                kept += 1;
                waypoints[at + 1] = kept as u32;
            }
        }
        self.waypoints.truncate(kept);
        self.flow.retain(fields);
        each_route(&mut |route| {
            if let Some(&mut number) = number_of(route, waypoints, fields) {
                route.next = number;
            }
        });
    }

    /// What must hold whatever the content.
    pub fn validate(&self) -> Result<()> {
        let chained = self.waypoints.iter().enumerate().all(|(at, waypoint)| waypoint.next as usize <= at);
        let is_near = self.waypoints.iter().all(|waypoint| (0.0..=1e12).contains(&waypoint.left));
        ensure!(
            chained && is_near && self.flow.is_sound() && self.long_searches.are_sound(),
            Format,
            "its routes are corrupt"
        );
        for &Crossing { from, to, .. } in &self.crossings {
            crate::math::check_point("a point of a link", [from, to].as_flattened())?;
        }
        Ok(())
    }

    /// Whether it could be that of a world that has added so many meshes to its content's terrain.
    pub fn suits(&self, terrain: Option<&Terrain>, extra_meshes: usize) -> bool {
        let meshes = terrain.map_or(&[][..], Terrain::meshes);
        let Some(any) = meshes.first() else { return !self.flow.problem.is_posed() && self.long_searches.suit(0) };
        self.flow.problem.suits(any, meshes.len() + extra_meshes)
            && self.long_searches.suit(meshes.len() + extra_meshes)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { waypoints, flow, long_searches, crossings, debt, epoch } = self;
        long_searches.digest(digest);
        flow.digest(digest.slice(waypoints).slice(crossings).number(*debt).number(*epoch));
    }

    /// What counts toward a world's memory limit.
    pub fn counted_bytes(&self) -> usize {
        2 * (size_of_val(&*self.waypoints) + size_of_val(&*self.crossings) + self.flow.used_bytes())
            + self.long_searches.counted_bytes()
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.waypoints) + storage::bytes(&self.crossings) + self.flow.bytes()
    }
}

fn number_of<'a>(route: &Route, waypoints: &'a mut [u32], fields: &'a mut [u32]) -> Option<&'a mut u32> {
    match route.mode {
        Mode::PLANNED => waypoints.get_mut(route.next as usize),
        Mode::FIELD => fields.get_mut(route.next as usize),
        _ => None,
    }
}
