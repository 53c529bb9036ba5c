//! The ticks that a guest has run ahead of its turns, on the guess that only its own commands run in them.

use super::message::{BatchId, Check, Turn};
use super::recap::{self, Recap};
use crate::{Result, Snapshot, World};
use std::collections::VecDeque;

struct Guess {
    before: Snapshot,
    /// This player's own that it ran.
    batches: Vec<BatchId>,
    /// Of the state that it led to, if that is one to compare.
    check: Option<Check>,
    /// Those of its events.
    marks: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Prediction {
    /// Oldest first.
    guesses: VecDeque<Guess>,
    /// Snapshots whose memory can be used again.
    spare: Vec<Snapshot>,
    recap: Recap,
}

impl Prediction {
    pub fn ticks(&self) -> usize {
        self.guesses.len()
    }

    pub fn last_batch(&self) -> Option<BatchId> {
        self.guesses.iter().rev().find_map(|guess| guess.batches.last().copied())
    }

    /// Comes before the world runs a tick with these batches.
    pub fn begin(&mut self, world: &mut World, batches: Vec<BatchId>) {
        let mut before = self.spare.pop().unwrap_or_default();
        world.snapshot(&mut before);
        self.guesses.push_back(Guess { before, batches, check: None, marks: Vec::new() });
    }

    /// Comes after each tick of a step.
    pub fn end_tick(&mut self, world: &mut World, is_last: bool) {
        if let Some(guess) = self.guesses.back_mut() {
            guess.marks = world.events().flat_map(recap::marks_of).collect();
        }
        if is_last { self.recap.deliver(world) } else { self.recap.keep_news(world) }
    }

    /// Keeps the checksums of the newest guess until that is confirmed.
    pub fn hold(&mut self, check: Check) {
        if let Some(guess) = self.guesses.back_mut() {
            guess.check = Some(check);
        }
    }

    /// Whether the oldest guess was this turn. A turn with commands must be led by the one that was assumed.
    pub fn foresaw(&self, turn: &Turn, player: u32, assumed_leader: u32) -> bool {
        let Some(guess) = self.guesses.front() else { return false };
        let sealed = turn.batches.iter().map(|(sender, batch)| (*sender, batch.id));
        let has_same_rights = turn.batches.is_empty() || turn.leader == assumed_leader;
        has_same_rights && sealed.eq(guess.batches.iter().map(|&id| (player, id)))
    }

    /// Takes the oldest guess as right.
    pub fn confirm(&mut self) -> Option<Check> {
        let guess = self.guesses.pop_front()?;
        self.spare.push(guess.before);
        guess.check
    }

    /// Takes the world back to before all guesses.
    pub fn roll_back(&mut self, world: &mut World) -> Result<()> {
        if let Some(oldest) = self.guesses.front() {
            world.restore(&oldest.before)?;
        }
        self.guesses.iter().for_each(|guess| self.recap.undo(&guess.marks));
        self.forget();
        Ok(())
    }

    pub fn forget(&mut self) {
        self.spare.extend(self.guesses.drain(..).map(|guess| guess.before));
    }
}
