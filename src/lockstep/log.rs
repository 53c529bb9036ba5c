//! The sealed turns that a peer has: those that it has yet to run, and the last that it has run.
//!
//! Every peer keeps enough to lead, and to bring the others up to date if it has to.

use super::message::{BatchId, Ledger, Position, Turn};
use std::collections::VecDeque;

/// The most turns that are kept once they have run, and the most bytes of their commands.
const PAST_TURNS: usize = 512;
const PAST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Log {
    pub waiting: VecDeque<Turn>,
    past: VecDeque<Turn>,
    past_bytes: usize,
    /// These three are as of the last turn that has run.
    pub position: Position,
    pub ledger: Ledger,
    pub players: u64,
}

impl Log {
    /// Goes on from a snapshot.
    pub fn restart(&mut self, position: Position, ledger: Ledger) {
        *self = Self { position, ledger, players: self.players, ..Self::default() };
    }

    /// The first tick that has no turn.
    pub fn end(&self) -> u64 {
        self.position.tick + self.waiting.len() as u64
    }

    /// A bit for each player of the newest turn.
    pub fn latest_players(&self) -> u64 {
        self.waiting.back().map_or(self.players, |turn| turn.players)
    }

    /// A bit for each of those whom its leader did not hear.
    pub fn latest_missed(&self) -> u64 {
        self.waiting.back().or(self.past.back()).map_or(0, |turn| turn.missed)
    }

    pub fn last_sealed(&self, player: u32) -> Option<BatchId> {
        let mut newest_first = self.waiting.iter().flat_map(|turn| &turn.batches).rev();
        let waiting = newest_first.find(|(sender, _)| *sender == player).map(|(_, batch)| batch.id);
        waiting.or(self.ledger.get(&player).copied())
    }

    /// Counts the first waiting turn as run.
    pub fn advance(&mut self) {
        let Some(turn) = self.waiting.pop_front() else { return };
        self.position = Position { tick: turn.tick + 1, term: turn.term };
        self.players = turn.players;
        self.ledger.extend(turn.batches.iter().map(|(player, batch)| (*player, batch.id)));
        self.past_bytes += bytes_of(&turn);
        self.past.push_back(turn);
        while self.past.len() > PAST_TURNS || self.past_bytes > PAST_BYTES {
            self.past_bytes -= self.past.pop_front().as_ref().map_or(0, bytes_of);
        }
    }

    /// The turns that follow a position, unless that is too old or lies in another game's course.
    pub fn after(&self, position: Position) -> Option<impl Iterator<Item = &Turn>> {
        let all = self.past.iter().chain(&self.waiting);
        let leads_there = |turn: &Turn| Position { tick: turn.tick + 1, term: turn.term } == position;
        let is_known = position == self.position || all.clone().any(leads_there);
        is_known.then(|| all.filter(move |turn| turn.tick >= position.tick))
    }
}

fn bytes_of(turn: &Turn) -> usize {
    turn.batches.iter().map(|(_, batch)| batch.bytes()).sum()
}
