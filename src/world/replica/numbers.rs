//! Finds an agent's number in a client's cast, which each of its events and cues needs.

use super::frame::order_of;
use crate::EntityId;

/// The table has so many entries for each agent, or up to twice that.
const ROOM: usize = 4;

#[derive(Default)]
pub(super) struct Numbers {
    /// The cast, as [`order_of`] has it.
    orders: Vec<u64>,
    /// By the low bits of a slot, the low bits of a number that is worth trying before a search.
    guesses: Vec<u16>,
}

impl Numbers {
    /// `cast` is in order.
    pub fn set(&mut self, cast: impl ExactSizeIterator<Item = EntityId>) {
        self.orders.clear();
        self.guesses.resize((ROOM * cast.len()).next_power_of_two(), 0);
        let low_bits = self.guesses.len() - 1;
        for (number, agent) in cast.enumerate() {
            self.orders.push(order_of(agent));
            self.guesses[agent.slot() & low_bits] = number as u16;
        }
    }

    pub fn orders(&self) -> &[u64] {
        &self.orders
    }

    #[inline]
    pub fn find(&self, agent: EntityId) -> Option<u32> {
        let guess = usize::from(*self.guesses.get(agent.slot() & self.guesses.len().wrapping_sub(1))?);
        if self.orders.get(guess) == Some(&order_of(agent)) {
            return Some(guess as u32);
        }
        self.orders.binary_search(&order_of(agent)).ok().map(|number| number as u32)
    }
}
