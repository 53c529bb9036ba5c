//! Brings what commands have done to the ground over to other content.
//!
//! A patch holds whole columns, so it stays only where the ground under it is as it was.

use super::{ChangeKind, Migration, State};
use crate::content::GroundOutline;
use crate::ground::{Cell, Edits, Ground, PatchKey};
use crate::storage::Digest;
use crate::world::columns;
use crate::world::simulation::state::Globals;
use crate::{Content, limits};
use std::collections::BTreeMap;

/// `None` if the ground does not reach there.
fn mark_under(ground: &Ground, key: PatchKey) -> Option<u64> {
    let (grid, mut digest) = (&ground.grid, Digest::default());
    digest.value(&(ground.origin(), ground.cell_size()));
    grid.contains(key.bounds().1).then(|| columns::marks_of(ground, key).fold(&mut digest, Digest::number).0)
}

/// `None` if no command has changed the ground.
pub(super) fn outline_of(content: &Content, globals: &Globals) -> Option<GroundOutline> {
    let is_changed = globals.edits.changes_ground() || !globals.switched_links.is_empty();
    let ground = content.ground().filter(|_| is_changed)?;
    Some(GroundOutline {
        patches: globals.edits.patches.keys().filter_map(|&key| Some((key, mark_under(ground, key)?))).collect(),
        links: ground.links().iter().map(|link| (link.name.clone(), link.open)).collect(),
    })
}

impl Migration<'_> {
    /// Returns whether the routes that agents have can stay.
    pub(super) fn carry_edits(&mut self, state: &mut State) -> bool {
        let globals = &mut state.globals;
        let is_same = self.fingerprint.get("the ground") == self.new.fingerprint.get("the ground");
        let other_ground = self.old.ground.as_ref().zip(self.new.ground()).filter(|_| !is_same);
        if let Some((old, new)) = other_ground {
            self.carry_patches(&mut globals.edits, old, new);
            carry_links(globals, old, new);
            globals.edits.meshes.clear();
        }
        let is_carried = is_same || other_ground.is_some();
        let Some(terrain) = self.new.terrain.as_ref().filter(|own| is_carried && globals.edits.suits(&own.ground))
        else {
            if globals.edits.changes_ground() {
                self.note(ChangeKind::Dropped, "the changes to the ground".into(), 0);
            }
            globals.edits = Edits::default();
            globals.switched_links.clear();
            return is_same && self.new.terrain.is_none();
        };
        let edits = &mut globals.edits;
        let keeps_kinds = self.carry_kinds(edits);
        for (&index, link) in &edits.links {
            if self.new.rights_to(std::slice::from_ref(link)).is_err() && edits.gone_links.insert(index) {
                self.note(ChangeKind::Dropped, format!("link {:?}", link.name), 0);
            }
        }
        if !terrain.has_room_for_meshes(&edits.meshes) {
            edits.meshes.clear();
        }
        is_same && keeps_kinds && state.navigation.suits(Some(terrain), edits.meshes.len())
    }

    fn carry_patches(&mut self, edits: &mut Edits, old: &GroundOutline, new: &Ground) {
        let before = edits.patches.len();
        edits.patches.retain(|key, _| mark_under(new, *key).is_some_and(|mark| old.patches.get(key) == Some(&mark)));
        if edits.patches.len() < before {
            self.note(ChangeKind::Dropped, "the changes to the ground where the new one differs".into(), 0);
        }
    }

    /// Painted ground keeps its kind by name, and is open if that is gone. Returns whether no cell has changed.
    fn carry_kinds(&mut self, edits: &mut Edits) -> bool {
        let mut successors = BTreeMap::new();
        for (name, &byte) in &edits.kinds {
            let cell = self.new.ground_kind(name).unwrap_or_else(|_| {
                self.note(ChangeKind::Dropped, format!("painted ground of kind {name:?}"), 0);
                Cell::OPEN
            });
            successors.extend((cell.to_byte() != byte).then_some((byte, cell.to_byte())));
        }
        if !successors.is_empty() {
            edits.renumber_kinds(|byte| successors.get(&byte).copied().unwrap_or(byte));
            edits.kinds.retain(|name, _| self.new.ground_kind(name).is_ok());
        }
        successors.is_empty()
    }
}

/// The content's links are matched by name, as commands name them. Those that commands have added follow the new ones.
fn carry_links(globals: &mut Globals, old: &GroundOutline, new: &Ground) {
    let edits = &mut globals.edits;
    let added = std::mem::take(&mut edits.links);
    let gone = std::mem::take(&mut edits.gone_links);
    let switched = std::mem::take(&mut globals.switched_links);
    let namesakes = BTreeMap::from_iter(old.links.iter().zip(0..).map(|((name, open), index)| (name, (index, *open))));
    for (link, index) in new.links().iter().zip(0..) {
        let Some(&(before, was_open)) = namesakes.get(&link.name) else { continue };
        // An added link takes only the index of one that has gone.
        if gone.contains(&before) || added.contains_key(&before) {
            edits.gone_links.insert(index);
        } else if switched.contains(&before) && link.open == was_open {
            globals.switched_links.insert(index);
        }
    }
    let present = added.into_iter().filter(|(before, _)| !gone.contains(before));
    for ((before, link), index) in present.zip(new.links().len() as u32..limits::LINKS as u32) {
        edits.links.insert(index, link);
        globals.switched_links.extend(switched.contains(&before).then_some(index));
    }
}
