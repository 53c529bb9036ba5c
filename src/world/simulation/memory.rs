//! Keeps a world within its memory limit.
//!
//! What counts toward the limit follows from the state alone, never from what vectors happen to hold, so every peer
//! refuses the same spawn. It is meant to be no less than what the world really holds.

use super::State;
use crate::content::Prefab;
use crate::memory::{self, check_limit};
use crate::task::Task;
use crate::{Content, Result};
use std::fmt::Display;

/// What a slot costs whatever its unit type: its columns, its place in a ticket, the index and the tick's working memory,
/// and its share of the events of a tick in which everyone fights.
pub(super) const SLOT_BYTES: usize = 688;

/// What one agent costs in a slot that exists.
pub(super) fn row_bytes(content: &Content, prefab: &Prefab, prototype: usize) -> usize {
    content.widths[prefab.members[prefab.prototypes[prototype].0].unit].bytes()
}

/// What `count` agents cost in new slots, if they go through a prefab's prototypes again and again.
pub(super) fn spawn_bytes(content: &Content, prefab: &Prefab, count: usize) -> usize {
    let size = prefab.prototypes.len().max(1);
    let rows = |count: usize| (0..count).map(|prototype| row_bytes(content, prefab, prototype)).sum::<usize>();
    let rounds = if count >= size { count / size * rows(prefab.prototypes.len()) } else { 0 };
    count * SLOT_BYTES + rounds + rows(count % size)
}

/// The prefab and the size of each army that a world spawns for its scenario.
pub(super) fn armies<'a>(content: &'a Content, state: &State) -> impl Iterator<Item = (&'a Prefab, usize)> + use<'a> {
    let scenario = content.scenario.as_ref().filter(|_| state.globals.scenario.is_some());
    let armies = scenario.into_iter().flat_map(|scenario| &scenario.armies);
    armies.map(|army| (&content.prefabs[&army.prefab], army.positions.len()))
}

/// Refuses a world whose ground or scenario cannot fit.
pub(super) fn check_start(content: &Content, state: &State) -> Result<()> {
    state.check_room(content, "the ground", 0)?;
    let bytes = armies(content, state).map(|(prefab, count)| spawn_bytes(content, prefab, count)).sum();
    state.check_room(content, "the scenario's armies", bytes)
}

impl State {
    /// What counts toward the limit.
    pub fn counted_bytes(&self, content: &Content) -> usize {
        let slots = self.tickets.slots();
        let (game_bytes, game_columns) = self.crowd.game.claimed();
        slots * (SLOT_BYTES + game_columns * size_of::<u32>())
            + self.crowd.total_widths().bytes()
            + game_bytes
            + self.game.bytes()
            + self.combat.counted_bytes()
            + self.crowd.agents.effects.counted_bytes()
            + self.crowd.agents.modifiers.counted_bytes()
            + self.crowd.agents.queues.counted_bytes()
            + self.crowd.agents.claims.counted_bytes()
            + content.fog().map_or(0, |grid| self.crowd.fog.counted_bytes(&grid, content.teams.len()))
            + self.navigation.counted_bytes()
            + self.tasks.iter().map(|task| task.size() * Task::BYTES_PER_AGENT).sum::<usize>()
            + content.terrain.as_ref().map_or(0, |own| own.counted_bytes() + self.globals.edits.counted_bytes(own))
    }

    /// Refuses `more` bytes if they would pass the limit, or if the allocator does not have them.
    pub fn check_room(&self, content: &Content, what: impl Display + Copy, more: usize) -> Result<()> {
        check_limit(what, self.counted_bytes(content) + more, self.memory_limit)?;
        memory::check_allocator(what, more)
    }
}

/// The memory that is left for the spawns of one tick.
pub(super) struct Allowance {
    /// Under the limit.
    left: usize,
    /// What the allocator was last found to have, less what has been spawned since.
    confirmed: usize,
    spent: usize,
}

impl Allowance {
    pub fn new(state: &State, content: &Content) -> Self {
        Self { left: state.memory_limit.saturating_sub(state.counted_bytes(content)), confirmed: 0, spent: 0 }
    }

    pub fn spend(&mut self, bytes: usize) -> bool {
        /// The allocator is asked about this many bytes at a time.
        const STRIDE: usize = 2 << 20;
        if bytes > self.left {
            return false;
        }
        if bytes > self.confirmed {
            // Half of what has been spawned is still to be taken: by caches, by events, and by vectors as they grow.
            if !memory::allocator_has(STRIDE + bytes + self.spent / 2) {
                return false;
            }
            self.confirmed = STRIDE + bytes;
        }
        self.left -= bytes;
        self.confirmed -= bytes;
        self.spent += bytes;
        true
    }

    /// The most new slots that it could pay for.
    pub fn most_slots(&self) -> usize {
        self.left / SLOT_BYTES
    }
}
