//! The spatial index as queries use it between ticks.
//!
//! A query checks each candidate as it is now, so the index need only not miss anyone. Damage, death and removal cannot
//! make it miss. An agent that has moved or appeared is *displaced*: it is a candidate of every query, until there are so
//! many of those that building the index again is cheaper.

use super::{Agents, Index, Unit};
use crate::parallel::Workers;
use crate::storage;
use glam::Vec2;

/// Metres by which a search is widened, so that no rounding lets the index decide about an agent on a query's very edge.
const MARGIN: f32 = 0.1;

#[derive(Default)]
pub(super) struct Lookup {
    pub index: Index,
    /// Whether the index has all standing agents but the displaced.
    current: bool,
    /// Slots, in order.
    displaced: Vec<usize>,
    most_displaced: usize,
}

impl Lookup {
    pub fn is_current(&self) -> bool {
        self.current
    }

    pub fn outdate(&mut self) {
        self.current = false;
    }

    pub fn refresh(&mut self, agents: &Agents, units: &[Unit]) {
        if self.current {
            return;
        }
        // A host's job system might run another query on this thread while it waits.
        self.index.rebuild(agents, units, &Workers::Serial);
        self.current = true;
        self.displaced.clear();
        // With a query after each move, this many balances looking at them against building again.
        self.most_displaced = 16 + 2 * agents.slots().isqrt();
    }

    #[inline]
    pub fn displace(&mut self, slot: usize) {
        if self.current
            && let Err(place) = self.displaced.binary_search(&slot)
        {
            self.displaced.insert(place, slot);
            self.current = self.displaced.len() <= self.most_displaced;
        }
    }

    pub fn displaced(&self) -> impl Iterator<Item = usize> {
        self.displaced.iter().copied()
    }

    /// Visits each slot that is not displaced, and whose standing agent may reach into a rectangle.
    pub fn visit_indexed(&self, low: Vec2, high: Vec2, mut found: impl FnMut(usize)) {
        self.index.visit_touching(crate::math::confine(low) - MARGIN, crate::math::confine(high) + MARGIN, |slot| {
            if self.displaced.binary_search(&slot).is_err() {
                found(slot);
            }
        });
    }

    pub fn bytes(&self) -> usize {
        self.index.bytes() + storage::bytes(&self.displaced)
    }
}
