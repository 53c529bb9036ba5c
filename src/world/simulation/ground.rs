//! Keeps a world's terrain in step with its state: with obstacles, buildings and the switches of links.

use super::Simulation;
use super::state::Globals;
use crate::ground::{Blocker, BlockerId, Building, Terrain};
use crate::motion::links::Links;
use std::sync::Arc;

/// Every change to a terrain goes through here. Returns whether that can change what is seen.
fn reshape(terrain: &mut Option<Arc<Terrain>>, changes: &[(BlockerId, Option<Blocker>)], globals: &Globals) -> bool {
    let is_changed =
        |terrain: &&mut Arc<Terrain>| !changes.is_empty() || *terrain.switched_links() != globals.switched_links;
    let Some(terrain) = terrain.as_mut().filter(is_changed) else { return false };
    Arc::make_mut(terrain).change(changes, &globals.switched_links);
    changes.iter().any(|change| matches!(change.0, BlockerId::Obstacle(_)))
}

/// Brings a terrain up to date with any other state of its content. Returns whether that can change what is seen.
pub(super) fn align(terrain: &mut Option<Arc<Terrain>>, globals: &Globals) -> bool {
    let obstacles = globals.obstacles.iter().map(|(&id, &own)| (BlockerId::Obstacle(id), Blocker::Obstacle(own)));
    let buildings = globals.buildings.iter().map(|(&slot, &own)| (BlockerId::Building(slot), Blocker::Building(own)));
    let changes = terrain.as_ref().map_or(Vec::new(), |terrain| terrain.differences(obstacles.chain(buildings)));
    reshape(terrain, &changes, globals)
}

impl Simulation {
    /// Takes in changes that the state already has. With `opens`, there may be better routes now.
    pub(super) fn change_ground(&mut self, changes: &[(BlockerId, Option<Blocker>)], opens: bool) {
        if reshape(&mut self.setting.terrain, changes, &self.state.globals) {
            self.scratch.fog.forget_ground();
        }
        self.scratch.routes.forget();
        self.state.crowd.wake_all();
        if let Some(terrain) = &self.setting.terrain {
            for blocker in changes.iter().filter_map(|change| change.1) {
                let (grid, shape) = (terrain.grid(), blocker.shape(terrain.ground.margin));
                let (low, high) = shape.bounds(grid);
                let [low, high] = [grid.centre(low) - grid.cell, grid.centre(high) + grid.cell];
                self.state.crowd.disturb_within(&self.setting.units.units, low, high);
            }
        }
        if opens {
            self.state.navigation.note_opening();
        }
    }

    /// Blocks the ground under the agents with footprints who stand, and frees it under all others.
    pub(super) fn update_buildings(&mut self) {
        if !self.setting.content.has_buildings && self.state.globals.buildings.is_empty() {
            return;
        }
        let (units, known) = (&self.setting.units.units, &self.state.globals.buildings);
        let mut changes: Vec<(u32, Option<Building>)> = Vec::new();
        self.state.crowd.take_unmapped(|agents, slot| {
            let (vitals, body, old) = (&agents.vitals[slot], &agents.bodies[slot], known.get(&(slot as u32)));
            let footprint = units[vitals.unit_index()].footprint.filter(|_| vitals.is_standing());
            let is_as_it_was = match (footprint, old) {
                (Some(_), Some(old)) => old.agent == vitals.id(slot) && old.stands_at(body.feet(), body.facing),
                (None, None) => true,
                (Some(_), None) | (None, Some(_)) => false,
            };
            if !is_as_it_was {
                changes
                    .push((slot as u32, footprint.map(|own| own.building(vitals.id(slot), body.feet(), body.facing))));
            }
        });
        changes.extend(known.range(self.state.crowd.agents.slots() as u32..).map(|(&slot, _)| (slot, None)));
        if changes.is_empty() {
            return;
        }
        let (buildings, mut opens) = (&mut self.state.globals.buildings, false);
        for &(slot, building) in &changes {
            opens |= buildings.remove(&slot).is_some();
            buildings.extend(building.map(|building| (slot, building)));
        }
        let change =
            |(slot, building): (u32, Option<Building>)| (BlockerId::Building(slot), building.map(Blocker::Building));
        self.change_ground(&changes.into_iter().map(change).collect::<Vec<_>>(), opens);
    }

    /// Does nothing if the ground has no links.
    pub(super) fn with_links(&mut self, work: impl FnOnce(&mut Links, &mut crate::routes::Demand)) {
        let Self { setting, state, scratch, .. } = self;
        let cx = &setting.context(state);
        if let Some(terrain) = cx.terrain.filter(|terrain| !terrain.ground.links().is_empty()) {
            let mut links = Links {
                cx,
                terrain,
                animators: &setting.content.animators,
                crowd: &mut state.crowd,
                navigation: &mut state.navigation,
                events: &mut state.pending,
                scratch: &mut scratch.links,
            };
            work(&mut links, &mut scratch.routes.demand);
        }
    }
}
