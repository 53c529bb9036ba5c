//! Entity ids: a slot and a generation, so that a stale id never names someone else.

use crate::error::ensure;
use crate::storage::{self, Digest, reusing_clone};
use crate::{Result, limits};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Names an agent of a world, or an entity of a spawner. It is the same on every peer and survives a restore.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct EntityId(u64);

impl EntityId {
    /// Names nobody.
    pub const NONE: Self = Self(0);

    #[inline]
    pub(crate) fn new(slot: usize, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | slot as u64)
    }

    /// The id with these bits, as C sees it.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The id as C sees it.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// A small number that no other living entity has, for indexing a host's own arrays.
    #[inline]
    pub fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub(crate) fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether this is anything but [`EntityId::NONE`].
    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

impl std::fmt::Display for EntityId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}v{}", self.slot(), self.generation())
    }
}

impl std::fmt::Debug for EntityId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Hands out ids. A slot whose generations are used up is retired, so no id is ever given twice.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ids {
    /// Each slot's present generation, or for a free slot its next. 0 marks a retired slot.
    generations: Vec<u32>,
    free: Vec<u32>,
}

reusing_clone!(Ids { generations, free });

impl Ids {
    pub fn slots(&self) -> usize {
        self.generations.len()
    }

    /// How many more ids can be out at once.
    pub fn room(&self) -> usize {
        limits::ENTITIES - self.generations.len() + self.free.len()
    }

    /// The caller has checked `room`.
    pub fn take(&mut self) -> EntityId {
        let slot = self.free.pop().map_or(self.generations.len(), |slot| slot as usize);
        if slot == self.generations.len() {
            storage::push(&mut self.generations, 1);
            // Giving ids back happens inside a tick, which must not allocate.
            storage::make_room(&mut self.free, self.generations.len());
        }
        EntityId::new(slot, self.generations[slot])
    }

    pub fn give_back(&mut self, id: EntityId) {
        let generation = id.generation().wrapping_add(1);
        self.generations[id.slot()] = generation;
        if generation != 0 {
            self.free.push(id.slot() as u32);
        }
    }

    pub fn is_current(&self, id: EntityId) -> bool {
        id.generation() != 0 && self.generations.get(id.slot()) == Some(&id.generation())
    }

    /// Checks that the ids in `out` are current and distinct, and that none of them is also free.
    pub fn validate(&self, out: impl Iterator<Item = EntityId>) -> Result<()> {
        ensure!(self.slots() <= limits::ENTITIES, Format, "there are too many entity slots");
        let mut seen = vec![false; self.slots()];
        let free = self
            .free
            .iter()
            .map(|&slot| EntityId::new(slot as usize, self.generations.get(slot as usize).copied().unwrap_or(0)));
        for id in out.chain(free) {
            let fresh = self.is_current(id) && !std::mem::replace(&mut seen[id.slot()], true);
            ensure!(fresh, Format, "entity id {id} is stale or used twice");
        }
        Ok(())
    }

    pub fn digest(&self, digest: &mut Digest) {
        digest.slice(&self.generations).slice(&self.free);
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.generations) + storage::bytes(&self.free)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_runs_out_of_generations_is_never_used_again() {
        let mut ids = Ids { generations: vec![u32::MAX], free: vec![0] };
        let last = ids.take();
        ids.give_back(last);
        assert!(!ids.is_current(last));
        assert_eq!(ids.take().slot(), 1);
    }
}
