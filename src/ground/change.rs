//! The ways in which a terrain follows its world's state: blockers come, move or go, patches are laid, and links change.

use super::blockers::{Blocker, BlockerId};
use super::edits::{Edits, Patch, PatchKey};
use super::lies::Lies;
use super::terrain::Terrain;
use super::{Bounds, Ground, Link, LinkRights};
use crate::{math, storage};
use glam::IVec2;
use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::merge_join_by;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Terrain {
    /// What must change for it to have just these blockers, which come in the order of their ids.
    pub fn other_blockers(
        &self,
        wanted: impl Iterator<Item = (BlockerId, Blocker)>,
    ) -> Vec<(BlockerId, Option<Blocker>)> {
        let pairs = merge_join_by(&self.blockers.all, wanted, |own, wanted| own.0.cmp(&wanted.0));
        let changes = pairs.filter_map(|pair| match pair {
            Both((_, own), (id, wanted)) => (*own != wanted).then_some((id, Some(wanted))),
            Left((&id, _)) => Some((id, None)),
            Right((id, wanted)) => Some((id, Some(wanted))),
        });
        changes.collect()
    }

    /// Puts each blocker in place of the one that had its id. Returns the cells that have changed.
    pub fn change_blockers(&mut self, blockers: &[(BlockerId, Option<Blocker>)]) -> Vec<Bounds> {
        let (grid, margin) = (&self.ground.grid, self.ground.margin);
        if self.cover.is_empty() {
            self.cover = vec![0; grid.cells.len()];
        }
        let mut changed = Vec::from_iter(blockers.iter().filter_map(|&(id, _)| self.blockers.remove(grid, margin, id)));
        for &bounds in &changed {
            self.blockers.mark_again(grid, bounds, &mut self.cover);
            self.peaks.refresh(grid, &self.blockers, bounds);
        }
        for (id, blocker) in blockers.iter().filter_map(|&(id, blocker)| Some((id, blocker?))) {
            let (low, high) = self.blockers.add(grid, margin, id, blocker, &mut self.cover);
            self.peaks.add(&self.blockers, id, (low, high));
            if matches!(blocker, Blocker::Building(_)) {
                self.widest_building = math::max(self.widest_building, (high - low + 1).as_vec2().length() * grid.cell);
            }
            changed.push((low, high));
        }
        self.refresh_caches(&changed);
        changed
    }

    fn refresh_caches(&mut self, changed: &[Bounds]) {
        for &(low, high) in changed {
            self.plains.refresh(&self.ground.grid, &self.cover, &self.classes[0].costs, low, high);
            self.lies.forget(&self.ground.grid, low, high);
        }
        self.meshes.outdate(changed);
    }

    /// Where its patches differ from those of some edits.
    pub fn other_patches(&self, edits: &Edits) -> Vec<PatchKey> {
        let pairs = merge_join_by(&self.patches, &edits.patches, |own, wanted| own.0.cmp(wanted.0));
        let keys = pairs.filter_map(|pair| match pair {
            Both((&key, own), (_, wanted)) => (!Arc::ptr_eq(own, wanted) && own != wanted).then_some(key),
            Left((&key, _)) | Right((&key, _)) => Some(key),
        });
        keys.collect()
    }

    /// Whether it has the relief and the kinds of ground of some edits. `first` is the content's ground.
    pub fn has_traits_of(&self, edits: &Edits, first: &Ground) -> bool {
        self.grid().relief() == edits.relief.max(first.grid.relief()) && self.painted == painted(edits)
    }

    /// Takes some patches from the edits, or from the content's ground where those have none. Its relief must be no more
    /// than theirs. Returns the cells that have changed.
    pub fn change_patches(&mut self, keys: &[PatchKey], edits: &Edits, first: &Ground) -> Vec<Bounds> {
        let ground = Arc::make_mut(&mut self.ground);
        if ground.grid.relief() < edits.relief {
            ground.grid.raise_relief(edits.relief);
            self.lies = Lies::new(&ground.grid);
        }
        self.painted = painted(edits);
        for &key in keys {
            match edits.patches.get(&key) {
                Some(patch) => {
                    patch.write(ground, key);
                    self.patches.insert(key, patch.clone());
                }
                None => {
                    Patch::read(&first.grid, key).write(ground, key);
                    self.patches.remove(&key);
                }
            }
        }
        let grid = &ground.grid;
        // A surface's slope and its joins depend on its neighbours.
        let with_neighbours = |(low, high): Bounds| ((low - 1).max(IVec2::ZERO), (high + 1).min(grid.size - 1));
        let changed = Vec::from_iter(keys.iter().map(|key| with_neighbours(key.bounds())));
        if !self.cover.is_empty() {
            storage::resize(&mut self.cover, grid.cells.len(), 0);
            changed.iter().for_each(|&bounds| self.blockers.mark_again(grid, bounds, &mut self.cover));
        }
        changed.iter().for_each(|&bounds| self.peaks.refresh(grid, &self.blockers, bounds));
        self.refresh_caches(&changed);
        changed
    }

    pub fn set_links(&mut self, links: Vec<Link>, rights: LinkRights, first: &Ground) {
        self.has_first_links = links == first.links();
        Arc::make_mut(&mut self.ground).links = links;
        self.rights = rights.into();
        self.meshes.outdate(&[]);
    }

    pub fn switched_links(&self) -> &BTreeSet<u32> {
        &self.switched
    }

    pub fn switch_links(&mut self, switched: &BTreeSet<u32>) {
        self.switched.clone_from(switched);
        self.meshes.outdate(&[]);
    }
}

fn painted(edits: &Edits) -> [bool; 256] {
    let mut painted = [false; 256];
    edits.kinds.values().for_each(|&kind| painted[usize::from(kind)] = true);
    painted
}
