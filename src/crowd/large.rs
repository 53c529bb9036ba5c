//! The neighbours that the index's cells are too small to bring together: those of whom at least one is large.

use super::avoid::Mover;
use super::index::{LOOK_AHEAD, Large};
use super::{Index, Vitals};
use crate::storage;

#[derive(Default)]
pub(super) struct FarPairs {
    /// A slot and its neighbour, in order. Each pair is here both ways round.
    pairs: Vec<(u32, u32)>,
    /// A bit for each slot that has any.
    paired: Vec<u64>,
    /// The large, by their low edges along x.
    sweep: Vec<Large>,
}

impl FarPairs {
    pub fn find(&mut self, index: &Index, movers: &[Mover], vitals: &[Vitals]) {
        self.pairs.clear();
        self.paired.clear();
        if index.large.is_empty() {
            return;
        }
        let mut consider = |one: usize, other: usize| {
            let apart = movers[one].position.distance_squared(movers[other].position);
            let reach = movers[one].radius + movers[other].radius + LOOK_AHEAD;
            if apart < reach * reach && index.is_far_pair(one, other, apart) {
                self.pairs.extend([(one as u32, other as u32), (other as u32, one as u32)]);
            }
        };
        for large in index.large.iter().filter(|large| index.is_in_the_way(large.slot)) {
            let reach = large.radius + index.usual_radius + LOOK_AHEAD;
            index.visit(large.position - reach, large.position + reach, |slot| {
                if index.large.binary_search_by_key(&slot, |large| large.slot).is_err() {
                    consider(large.slot, slot);
                }
            });
        }
        let low_edge = |large: &Large| large.position.x - large.radius;
        self.sweep.clear();
        self.sweep.extend(index.large.iter().filter(|large| index.is_in_the_way(large.slot)));
        self.sweep.sort_unstable_by(|a, b| low_edge(a).total_cmp(&low_edge(b)));
        for (at, one) in self.sweep.iter().enumerate() {
            let end = one.position.x + one.radius + 2.0 * LOOK_AHEAD;
            for other in self.sweep[at + 1..].iter().take_while(|other| low_edge(other) < end) {
                consider(one.slot, other.slot);
            }
        }
        self.pairs.sort_unstable();
        self.paired.resize(vitals.len().div_ceil(64), 0);
        for &(slot, _) in &self.pairs {
            self.paired[slot as usize / 64] |= 1 << (slot % 64);
        }
    }

    pub fn all(&self) -> &[(u32, u32)] {
        &self.pairs
    }

    #[inline(always)]
    pub fn of(&self, slot: u32) -> &[(u32, u32)] {
        if self.paired.get(slot as usize / 64).is_none_or(|word| word >> (slot % 64) & 1 == 0) {
            return &[];
        }
        let rest = &self.pairs[self.pairs.partition_point(|pair| pair.0 < slot)..];
        &rest[..rest.partition_point(|pair| pair.0 == slot)]
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.pairs) + storage::bytes(&self.paired) + storage::bytes(&self.sweep)
    }
}
