//! Commands that change the ground: its obstacles, its cells and floors, and its links.

use super::Simulation;
use crate::content::check_new_link;
use crate::error::{bail, ensure, error};
use crate::ground::{
    Barrier, Blocker, BlockerId, Cell, Edit, Edits, Floor, Link, Media, ObstacleId, Patch, Shape, Terrain,
};
use crate::world::simulation::ground::{Upheaval, align_links};
use crate::{Result, Selection, limits, memory};
use std::sync::Arc;

impl Simulation {
    /// The terrain, if the world has one and can have its own copy of it.
    fn terrain_to_change(&self) -> Result<&Terrain> {
        let Some(terrain) = &self.setting.terrain else {
            bail!(Refused, "this needs ground to stand on, and this world is an open plain")
        };
        if Arc::strong_count(terrain) > 1 {
            memory::check_allocator("the world's own copy of the ground", terrain.counted_bytes())?;
        }
        Ok(terrain)
    }

    /// Refuses an edit for which there is no memory.
    fn check_room_for_edit(&self, terrain: &Terrain, bytes: usize) -> Result<()> {
        let copy = if self.state.globals.edits.changes_ground() { 0 } else { Edits::copy_bytes(terrain) };
        self.state.check_room(&self.setting.content, "changing the ground", copy + bytes)
    }

    pub(super) fn add_obstacle(&mut self, obstacle: Barrier) -> Result<ObstacleId> {
        obstacle.check()?;
        self.terrain_to_change()?;
        let globals = &mut self.state.globals;
        let Some(id) = globals.last_obstacle.checked_add(1) else { bail!(Limit, "all obstacle ids have been used") };
        globals.last_obstacle = id;
        globals.obstacles.insert(ObstacleId(id), obstacle);
        let added = (BlockerId::Obstacle(ObstacleId(id)), Some(Blocker::Obstacle(obstacle)));
        self.change_blockers(&[added], Upheaval::Blocks);
        Ok(ObstacleId(id))
    }

    pub(super) fn place_obstacle(&mut self, shape: Shape, heights: [f32; 2], lets_through: u32) -> Result<ObstacleId> {
        let known = Media::from_bits(lets_through).filter(|media| !media.contains(Media::PICKING));
        let lets_through = known.ok_or_else(|| error!(Argument, "`lets_through` {lets_through} has an unknown bit"))?;
        self.add_obstacle(Barrier { shape, blocks_sight: true, heights: Some(heights), lets_through })
    }

    pub(super) fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        self.state.globals.obstacles.remove(&id).ok_or_else(|| error!(NotFound, "obstacle {} does not exist", id.0))?;
        self.change_blockers(&[(BlockerId::Obstacle(id), None)], Upheaval::Opens);
        Ok(())
    }

    /// `edit` takes the cell of the kind of ground.
    pub(super) fn edit_with_kind(&mut self, kind: &str, edit: impl FnOnce(Cell) -> Edit) -> Result<()> {
        self.terrain_to_change()?;
        let cell = self.setting.content.ground_kind(kind)?;
        self.edit_ground(edit(cell), Some((kind, cell)))
    }

    pub(super) fn add_floor(&mut self, shape: Shape, heights: [f32; 2], solid: bool, kind: &str) -> Result<()> {
        let kind = if kind.is_empty() { "open" } else { kind };
        self.edit_with_kind(kind, |cell| Edit::AddFloor(Floor { shape, heights, solid, cell }))
    }

    pub(super) fn edit_ground(&mut self, edit: Edit, kind: Option<(&str, Cell)>) -> Result<()> {
        edit.check()?;
        let terrain = self.terrain_to_change()?;
        let cells = edit.cells(&terrain.ground);
        let new = cells.keys().filter(|key| !self.state.globals.edits.patches.contains_key(key)).count();
        self.check_room_for_edit(
            terrain,
            2 * Patch::LEAST_BYTES * if matches!(edit, Edit::AddFloor(_)) { new + cells.len() } else { new },
        )?;
        let mut patches = Vec::new();
        for (&key, rows) in &cells {
            patches.extend(edit.apply(terrain.grid(), key, rows)?.map(|patch| (key, Arc::new(patch))));
        }
        let (Some(terrain), Some(first), false) =
            (&mut self.setting.terrain, self.setting.content.ground(), patches.is_empty())
        else {
            return Ok(());
        };
        let (edits, keys) = (&mut self.state.globals.edits, Vec::from_iter(patches.iter().map(|patch| patch.0)));
        edits.patches.extend(patches);
        edits.relief = edits.relief.max(edit.relief());
        edits.kinds.extend(kind.map(|(name, cell)| (name.into(), cell.to_byte())));
        let changed = Arc::make_mut(terrain).change_patches(&keys, edits, first);
        self.follow_ground(
            &changed,
            if matches!(edit, Edit::Paint { .. }) { Upheaval::Opens } else { Upheaval::Reshapes },
        );
        self.update_buildings();
        Ok(())
    }

    pub(super) fn add_link(&mut self, link: Link) -> Result<()> {
        let terrain = self.terrain_to_change()?;
        self.check_room_for_edit(terrain, 2 * size_of::<Link>())?;
        let (crossings, gone) = (&self.state.navigation.crossings, &self.state.globals.edits.gone_links);
        let is_unused = |&index: &usize| crossings.iter().all(|crossing| { crossing.passage }.link() != index);
        let mut links = terrain.ground.links().to_vec();
        let index = gone
            .iter()
            .map(|&index| index as usize)
            .find(is_unused)
            .map_or(links.len(), |index| index.min(links.len()));
        ensure!(index < limits::LINKS, Limit, "a ground may have at most {} links", limits::LINKS);
        check_new_link(terrain, index, &link)?;
        links.splice(index..links.len().min(index + 1), [link.clone()]);
        self.setting.content.rights_to(&links)?;

        let globals = &mut self.state.globals;
        globals.edits.links.insert(index as u32, link);
        globals.edits.gone_links.remove(&(index as u32));
        globals.switched_links.remove(&(index as u32));
        self.follow_links();
        Ok(())
    }

    pub(super) fn remove_links(&mut self, name: &str) -> Result<()> {
        let named = self.setting.links_named(name)?;
        self.check_room_for_edit(self.terrain_to_change()?, 0)?;
        self.state.globals.edits.gone_links.extend(named.iter().map(|&index| index as u32));
        self.follow_links();
        Ok(())
    }

    pub(super) fn set_links(&mut self, name: &str, open: bool) -> Result<()> {
        let named = self.setting.links_named(name)?;
        let links = self.setting.terrain.as_ref().map_or(&[][..], |terrain| terrain.ground.links());
        let switched = &mut self.state.globals.switched_links;
        for index in named {
            if links[index].open == open {
                switched.remove(&(index as u32))
            } else {
                switched.insert(index as u32)
            };
        }
        self.follow_links();
        Ok(())
    }

    fn follow_links(&mut self) {
        let Some(terrain) = &mut self.setting.terrain else { return };
        if align_links(terrain, &self.setting.content, &self.state.globals) {
            self.setting.units.forget_fit();
            self.fit_units();
            self.follow_ground(&[], Upheaval::Opens);
        }
    }

    pub(super) fn finish_links(&mut self, agents: &Selection) -> Result<()> {
        let mut slots = self.slots(agents)?;
        slots.sort_unstable();
        self.with_links(|links, _| links.finish(&slots));
        Ok(())
    }
}
