//! What one ticket owns: its entities in spawn order, and its map from prototypes to instances.

use super::TicketId;
use crate::EntityId;
use crate::column::record;
use crate::entity::Ids;
use crate::persistence::table;
use crate::storage::{self, reusing_clone};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Where an entity stands in its ticket's lists, so that removing it needs no search.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Owner {
    /// 0 if the entity has no ticket.
    pub ticket: u32,
    /// Without a ticket: 1 if the entity was claimed, and 0 if it is not alive.
    pub position: u32,
}

record!(Owner { ticket, position });

impl Owner {
    pub const CLAIMED: Self = Self { ticket: 0, position: 1 };
}

/// A removed entity leaves a hole, and holes are closed up once they are half of the list.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Members {
    #[serde(with = "table")]
    pub entities: Vec<EntityId>,
    #[serde(with = "table")]
    pub prototypes: Vec<u32>,
    pub count: usize,
    /// All before this position are holes.
    pub first: usize,
}

reusing_clone!(Members { entities, prototypes, count, first });

impl Members {
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, u32)> {
        self.entities.iter().copied().zip(self.prototypes.iter().copied()).filter(|member| member.0.is_some())
    }

    pub fn oldest(&mut self) -> Option<EntityId> {
        self.first += self.entities[self.first..].iter().position(|entity| entity.is_some())?;
        Some(self.entities[self.first])
    }

    pub fn add(&mut self, ticket: TicketId, entity: EntityId, prototype: u32, owners: &mut [Owner]) {
        owners[entity.slot()] = Owner { ticket: ticket.0, position: self.entities.len() as u32 };
        storage::push(&mut self.entities, entity);
        storage::push(&mut self.prototypes, prototype);
        self.count += 1;
    }

    /// Returns the entity's prototype.
    pub fn remove(&mut self, entity: EntityId, owners: &mut [Owner]) -> u32 {
        let position = std::mem::take(&mut owners[entity.slot()]).position as usize;
        let prototype = self.prototypes[position];
        self.entities[position] = EntityId::NONE;
        self.count -= 1;
        if self.count * 2 <= self.entities.len() {
            let mut kept = 0;
            for from in self.first..self.entities.len() {
                if self.entities[from].is_some() {
                    (self.entities[kept], self.prototypes[kept]) = (self.entities[from], self.prototypes[from]);
                    owners[self.entities[kept].slot()].position = kept as u32;
                    kept += 1;
                }
            }
            self.entities.truncate(kept);
            self.prototypes.truncate(kept);
            self.first = 0;
        }
        prototype
    }
}

/// Each prototype's latest instance, or the id that is reserved for its first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ReferenceMap {
    /// By prototype, with whether it has been spawned.
    instances: Vec<(EntityId, bool)>,
}

reusing_clone!(ReferenceMap { instances });

impl ReferenceMap {
    fn entry(&mut self, prototype: u32) -> &mut (EntityId, bool) {
        if self.instances.len() <= prototype as usize {
            self.instances.resize(prototype as usize + 1, (EntityId::NONE, false));
        }
        &mut self.instances[prototype as usize]
    }

    /// The id for a new instance: the reserved one the first time, and a new one after that.
    pub fn spawn(&mut self, prototype: u32, ids: &mut Ids) -> EntityId {
        let entry = self.entry(prototype);
        *entry = (if entry.0.is_some() && !entry.1 { entry.0 } else { ids.take() }, true);
        entry.0
    }

    pub fn refer(&mut self, prototype: u32, ids: &mut Ids) -> EntityId {
        let entry = self.entry(prototype);
        if !entry.0.is_some() {
            entry.0 = ids.take();
        }
        entry.0
    }

    pub fn reserved(&self) -> impl Iterator<Item = EntityId> {
        self.instances.iter().filter(|(id, spawned)| id.is_some() && !spawned).map(|entry| entry.0)
    }

    /// Forgets everything, and gives back the ids that were reserved and never used.
    pub fn refresh(&mut self, ids: &mut Ids) {
        self.reserved().for_each(|id| ids.give_back(id));
        self.instances.clear();
    }
}
