//! Keeps a world's terrain in step with its state: with obstacles, buildings, edits and links.

use super::Simulation;
use super::state::Globals;
use crate::Content;
use crate::agents::{Body, Unit, Vitals};
use crate::ground::{Blocker, BlockerId, Bounds, Building, Mobility, Terrain};
use crate::motion::links::Links;
use std::sync::Arc;

/// Brings a terrain up to date with any other state of its content. Returns whether it has changed.
pub(super) fn align(terrain: &mut Option<Arc<Terrain>>, content: &Content, globals: &Globals) -> bool {
    let (Some(terrain), Some(first)) = (terrain, &content.terrain) else { return false };
    let (edits, mut changed) = (&globals.edits, false);
    if terrain.grid().relief() > edits.relief.max(first.grid().relief()) {
        *terrain = first.clone();
        changed = true;
    }
    let patches = terrain.other_patches(edits);
    if !patches.is_empty() || !terrain.has_traits_of(edits, &first.ground) {
        Arc::make_mut(terrain).change_patches(&patches, edits, &first.ground);
        changed = true;
    }
    let obstacles = globals.obstacles.iter().map(|(&id, &own)| (BlockerId::Obstacle(id), Blocker::Obstacle(own)));
    let buildings = globals.buildings.iter().map(|(&slot, &own)| (BlockerId::Building(slot), Blocker::Building(own)));
    let blockers = terrain.other_blockers(obstacles.chain(buildings));
    if !blockers.is_empty() {
        Arc::make_mut(terrain).change_blockers(&blockers);
        changed = true;
    }
    changed |= align_links(terrain, content, globals);
    if !terrain.has_extra_meshes(&edits.meshes) {
        Arc::make_mut(terrain).set_extra_meshes(&edits.meshes);
        changed = true;
    }
    changed
}

/// The same for its links alone.
pub(super) fn align_links(terrain: &mut Arc<Terrain>, content: &Content, globals: &Globals) -> bool {
    let (edits, mut changed) = (&globals.edits, false);
    let Some(first) = content.ground() else { return false };
    let has_first_links = edits.links.is_empty() && edits.gone_links.is_empty();
    if !(has_first_links && terrain.ground.links() == first.links()) {
        let links = edits.links_of(first);
        // State with links that do not suit the content is refused before it gets here.
        if let Some(rights) = content.rights_to(&links).ok().filter(|_| links != terrain.ground.links()) {
            Arc::make_mut(terrain).set_links(links, rights, first);
            changed = true;
        }
    }
    if *terrain.switched_links() != globals.switched_links {
        Arc::make_mut(terrain).switch_links(&globals.switched_links);
        changed = true;
    }
    changed
}

/// What a change to the ground may have done.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Upheaval {
    Blocks,
    /// There may be better routes now.
    Opens,
    /// That too, and surfaces may have moved.
    Reshapes,
}

fn building_of(terrain: &Terrain, unit: &Unit, vitals: &Vitals, body: &Body, slot: usize) -> Option<Building> {
    let footprint = unit.footprint.filter(|_| vitals.is_standing())?;
    let building = footprint.building(terrain.grid(), vitals.id(slot), body.feet(), body.facing);
    Some(building.solid_to(unit.height, unit.lets_through))
}

impl Simulation {
    /// Takes in blockers that the state already has.
    pub(super) fn change_blockers(&mut self, changes: &[(BlockerId, Option<Blocker>)], upheaval: Upheaval) {
        let Some(terrain) = &mut self.setting.terrain else { return };
        let changed = Arc::make_mut(terrain).change_blockers(changes);
        self.follow_ground(&changed, upheaval);
    }

    /// Follows every change that the game makes to the terrain.
    pub(super) fn follow_ground(&mut self, changed: &[Bounds], upheaval: Upheaval) {
        self.scratch.routes.forget_ground();
        self.state.navigation.note_change();
        if upheaval != Upheaval::Blocks {
            self.state.navigation.note_opening();
        }
        self.state.crowd.wake_all();
        let Some(terrain) = &self.setting.terrain else { return };
        let (grid, mut touched) = (terrain.grid(), Vec::new());
        for &(low, high) in changed {
            let [low, high] = [grid.centre(low) - grid.cell, grid.centre(high) + grid.cell];
            self.scratch.fog.forget_ground_within(self.setting.content.rulebook.fog.as_ref(), low, high);
            self.state.crowd.disturb_within(&self.setting.units.units, low, high, &mut touched);
        }
        touched.sort_unstable();
        touched.dedup();
        if upheaval == Upheaval::Reshapes {
            self.reseat(&touched);
        }
        self.evict(&touched);
    }

    /// Gives the units that have none the mobility of their present size, for which it may have to build a mesh.
    pub(super) fn fit_units(&mut self) {
        let Some(terrain) = &mut self.setting.terrain else { return };
        let meshes = &mut self.state.globals.edits.meshes;
        for (kind, unit) in self.setting.units.take_unfitted(&self.state.combat.variants).filter(|own| own.1.walks()) {
            if terrain.mobility(kind, unit.build()).is_none() {
                meshes.push(terrain.mesh_key(unit.build()));
                if terrain.has_room_for_meshes(meshes) {
                    Arc::make_mut(terrain).set_extra_meshes(meshes);
                } else {
                    meshes.pop();
                }
            }
            let of_its_type = Mobility { permit: terrain.permit(kind), ..self.setting.content.units[kind].mobility };
            unit.mobility = terrain.mobility(kind, unit.build()).unwrap_or(of_its_type);
        }
    }

    /// Blocks the ground under the agents with footprints who stand, and frees it under all others.
    pub(super) fn update_buildings(&mut self) {
        let (units, known) = (&self.setting.units.units, &self.state.globals.buildings);
        if !self.setting.content.has_buildings && known.is_empty() {
            return;
        }
        let terrain = self.setting.terrain.as_deref();
        let mut changes: Vec<(u32, Option<Building>)> = Vec::new();
        self.state.crowd.take_unmapped(|agents, slot| {
            let (vitals, body) = (&agents.vitals[slot], &agents.bodies[slot]);
            let building = terrain.and_then(|own| building_of(own, &units[vitals.unit_index()], vitals, body, slot));
            if building.as_ref() != known.get(&(slot as u32)) {
                changes.push((slot as u32, building));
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
        let upheaval = if opens { Upheaval::Opens } else { Upheaval::Blocks };
        self.change_blockers(&Vec::from_iter(changes.into_iter().map(change)), upheaval);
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
