//! Entity ids: a slot and a generation, so that a stale id never names someone else.

use crate::error::ensure;
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use crate::{Result, lanes, limits};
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

/// A slot of a later generation is never dropped, or all new ones would soon be used up.
const LAST_DROPPED: u32 = u32::MAX / 2;

/// Hands out ids, in the lowest slot that is free. So a crowd stays dense, and the order in which agents died is no part
/// of a save. A slot whose generations are used up is retired, so no id is ever given twice.
#[derive(Default, Serialize, Deserialize)]
#[serde(from = "StoredIds")]
pub(crate) struct Ids {
    /// Each slot's present generation, or for a free slot its next. 0 marks a retired slot.
    #[serde(with = "table")]
    generations: Vec<u32>,
    /// A bit for each slot.
    #[serde(with = "table")]
    free: Vec<u64>,
    /// No id that a slot had before it was dropped is of a later generation.
    dropped_generation: u32,
    #[serde(skip)]
    free_count: usize,
    /// No word of `free` before this one has a bit set.
    #[serde(skip)]
    first_word: usize,
}

reusing_clone!(Ids { generations, free, dropped_generation, free_count, first_word });

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredIds {
    #[serde(with = "table")]
    generations: Vec<u32>,
    #[serde(with = "table")]
    free: Vec<u64>,
    #[serde(default)]
    dropped_generation: u32,
}

impl From<StoredIds> for Ids {
    fn from(StoredIds { generations, free, dropped_generation }: StoredIds) -> Self {
        let free_count = free.iter().map(|word| word.count_ones() as usize).sum();
        Self { generations, free, dropped_generation, free_count, first_word: 0 }
    }
}

impl Ids {
    pub fn slots(&self) -> usize {
        self.generations.len()
    }

    pub fn free_slots(&self) -> usize {
        self.free_count
    }

    /// How many more ids can be out at once.
    pub fn room(&self) -> usize {
        limits::ENTITIES - self.generations.len() + self.free_count
    }

    /// The caller has checked `room`.
    pub fn take(&mut self) -> EntityId {
        if self.free_count == 0 {
            let generation = self.dropped_generation + 1;
            storage::push(&mut self.generations, generation);
            storage::resize(&mut self.free, self.generations.len().div_ceil(64), 0);
            return EntityId::new(self.generations.len() - 1, generation);
        }
        while self.free[self.first_word] == 0 {
            self.first_word += 1;
        }
        let word = &mut self.free[self.first_word];
        let slot = 64 * self.first_word + word.trailing_zeros() as usize;
        *word &= *word - 1;
        self.free_count -= 1;
        EntityId::new(slot, self.generations[slot])
    }

    /// Hands out an id that another has chosen, in place of any that its slot has.
    pub fn adopt(&mut self, id: EntityId) {
        let (word, bit) = (id.slot() / 64, 1 << (id.slot() % 64));
        for slot in self.slots()..=id.slot() {
            storage::push(&mut self.generations, self.dropped_generation + 1);
            storage::resize(&mut self.free, slot / 64 + 1, 0);
            self.free[slot / 64] |= 1 << (slot % 64);
            self.free_count += 1;
        }
        self.free_count -= usize::from(self.free[word] & bit != 0);
        self.free[word] &= !bit;
        self.generations[id.slot()] = id.generation();
        self.first_word = 0;
    }

    pub fn give_back(&mut self, id: EntityId) {
        let generation = id.generation().wrapping_add(1);
        self.generations[id.slot()] = generation;
        if generation != 0 {
            self.free[id.slot() / 64] |= 1 << (id.slot() % 64);
            self.free_count += 1;
            self.first_word = self.first_word.min(id.slot() / 64);
        }
    }

    /// Drops the free slots at the end, if they are three quarters of all and at least `least`. Returns whether it has.
    pub fn drop_free_end(&mut self, least: usize) -> bool {
        let least = least.max(self.slots() / 4 * 3);
        let is_free = |slot: usize| self.free[slot / 64] >> (slot % 64) & 1 != 0;
        if self.free_count < least {
            return false;
        }
        let are_all_free = |words: &[u64]| words.iter().all(|&word| word == u64::MAX);
        let whole_words = (self.slots() - least).div_ceil(64)..self.slots() / 64;
        if !self.free.get(whole_words).is_none_or(are_all_free) {
            return false;
        }
        let is_spare = |slot: &usize| is_free(*slot) && self.generations[*slot] <= LAST_DROPPED;
        let spare = (0..self.slots()).rev().take_while(is_spare).count();
        if spare < least {
            return false;
        }
        let kept = self.slots() - spare;
        self.dropped_generation =
            self.generations.drain(kept..).fold(self.dropped_generation, |last, next| last.max(next - 1));
        self.free.truncate(kept.div_ceil(64));
        if let Some(last) = self.free.get_mut(kept / 64) {
            *last &= (1 << (kept % 64)) - 1;
        }
        self.free_count -= spare;
        self.first_word = 0;
        true
    }

    /// The slots that either has in use, if both have the same slots and use no more than `most` between them.
    pub fn few_in_use_with<'a>(&'a self, other: &'a Self, most: usize) -> Option<impl Iterator<Item = usize> + 'a> {
        let slots = self.slots();
        let are_few = slots == other.slots() && 2 * slots - self.free_count - other.free_count <= most;
        let words = (0..).step_by(64).zip(self.free.iter().zip(&other.free));
        let in_use =
            words.flat_map(|(first, (own, theirs))| lanes::each(!(own & theirs)).map(move |lane| first + lane));
        are_few.then(|| in_use.filter(move |&slot| slot < slots))
    }

    pub fn is_current(&self, id: EntityId) -> bool {
        id.generation() != 0 && self.generations.get(id.slot()) == Some(&id.generation())
    }

    /// Checks that the ids in `out` are current and distinct, and that none of them is also free.
    pub fn validate(&self, out: impl Iterator<Item = EntityId>) -> Result<()> {
        ensure!(self.slots() <= limits::ENTITIES, Format, "there are too many entity slots");
        ensure!(self.dropped_generation < LAST_DROPPED, Format, "the generation of new entity slots is out of range");
        let mut seen = vec![false; self.slots()];
        ensure!(self.free.len() == self.slots().div_ceil(64), Format, "the free slots are not those that exist");
        let free = (0..64 * self.free.len())
            .filter(|slot| self.free[slot / 64] >> (slot % 64) & 1 != 0)
            .map(|slot| EntityId::new(slot, self.generations.get(slot).copied().unwrap_or(0)));
        for id in out.chain(free) {
            let fresh = self.is_current(id) && !std::mem::replace(&mut seen[id.slot()], true);
            ensure!(fresh, Format, "entity id {id} is stale or used twice");
        }
        Ok(())
    }

    pub fn digest(&self, digest: &mut Digest) {
        digest.slice(&self.generations).slice(&self.free).number(self.dropped_generation);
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
        let mut ids = Ids::from(StoredIds { generations: vec![u32::MAX], free: vec![1], dropped_generation: 0 });
        let last = ids.take();
        ids.give_back(last);
        assert!(!ids.is_current(last));
        assert_eq!(ids.take().slot(), 1);
    }
}
