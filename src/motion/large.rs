//! The neighbours that the index's cells are too small to bring together: those of whom at least one is large.

use super::avoid::Mover;
use crate::agents::Vitals;
use crate::spatial::Index;
use crate::spatial::index::{LOOK_AHEAD, Large, NOBODY};
use crate::storage;

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub slot: u32,
    pub neighbour: u32,
    /// The place of the slot's next pair, or `NOBODY`.
    pub next: u32,
}

#[derive(Default)]
pub(super) struct FarPairs {
    /// Each pair is here both ways round.
    pub pairs: Vec<Pair>,
    /// By slot: the place of its first pair, or `NOBODY`.
    firsts: Vec<u32>,
    /// A bit for each slot that is large.
    large: Vec<u64>,
    /// The large, by their low edges along x.
    sweep: Vec<Large>,
}

impl FarPairs {
    pub fn find(&mut self, index: &Index, movers: &[Mover], vitals: &[Vitals]) {
        let Self { pairs, firsts, large, sweep } = self;
        for pair in pairs.drain(..) {
            firsts[pair.slot as usize] = NOBODY;
        }
        sweep.clear();
        sweep.extend(index.large.iter().filter(|large| index.is_in_the_way(large.slot)));
        if sweep.is_empty() {
            return;
        }
        storage::resize(firsts, vitals.len(), NOBODY);
        large.clear();
        large.resize(vitals.len().div_ceil(64), 0);
        for own in sweep.iter() {
            large[own.slot / 64] |= 1 << (own.slot % 64);
        }
        let mut consider = |one: usize, other: usize, apart: f32| {
            let reach = movers[one].radius + movers[other].radius + LOOK_AHEAD;
            if apart < reach * reach && index.is_far_pair(one, other, apart) {
                for (slot, neighbour) in [(one, other), (other, one)] {
                    let next = std::mem::replace(&mut firsts[slot], pairs.len() as u32);
                    storage::push(pairs, Pair { slot: slot as u32, neighbour: neighbour as u32, next });
                }
            }
        };
        for own in sweep.iter() {
            index.visit_circle(own.position, own.radius + index.usual_radius + LOOK_AHEAD, |slot, apart| {
                if large[slot / 64] >> (slot % 64) & 1 == 0 {
                    consider(own.slot, slot, apart);
                }
            });
        }
        let low_edge = |large: &Large| large.position.x - large.radius;
        sweep.sort_unstable_by(|a, b| low_edge(a).total_cmp(&low_edge(b)).then(a.slot.cmp(&b.slot)));
        for (at, one) in sweep.iter().enumerate() {
            let end = one.position.x + one.radius + LOOK_AHEAD;
            for other in sweep[at + 1..].iter().take_while(|other| low_edge(other) < end) {
                if (one.position.y - other.position.y).abs() < one.radius + other.radius + LOOK_AHEAD {
                    consider(one.slot, other.slot, one.position.distance_squared(other.position));
                }
            }
        }
    }

    /// The place of a slot's first pair, or `NOBODY`.
    #[inline(always)]
    pub fn first(&self, slot: u32) -> u32 {
        self.firsts.get(slot as usize).copied().unwrap_or(NOBODY)
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.pairs)
            + storage::bytes(&self.firsts)
            + storage::bytes(&self.large)
            + storage::bytes(&self.sweep)
    }
}
