//! Brings what commands have done to the ground over to other content.

use super::{ChangeKind, Migration, State};
use crate::ground::{Cell, Edits};
use std::collections::BTreeMap;

impl Migration<'_> {
    /// Returns whether the routes that agents have can stay.
    pub(super) fn carry_edits(&mut self, state: &mut State) -> bool {
        let globals = &mut state.globals;
        let is_same = self.fingerprint.get("the ground") == self.new.fingerprint.get("the ground");
        let Some(terrain) = self.new.terrain.as_ref().filter(|own| is_same && globals.edits.suits(&own.ground)) else {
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
        keeps_kinds && state.navigation.suits(Some(terrain), edits.meshes.len())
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
