//! What the peers of a session say to each other. Variants are sent by position, so new ones go at the end.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// Names one batch of a player's commands, so that no leader runs it a second time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct BatchId {
    /// Tells a player's session from that player's earlier ones.
    pub session: u32,
    pub number: u32,
}

impl BatchId {
    /// Whether it has yet to be sealed, if `last` is its player's last that has been.
    pub fn follows(self, last: Option<Self>) -> bool {
        last.is_none_or(|last| last.session != self.session || last.number < self.number)
    }
}

/// Some commands of one player, encoded.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Batch {
    pub id: BatchId,
    pub commands: ByteBuf,
}

impl Batch {
    /// What a batch counts for beside its commands.
    pub const OVERHEAD_BYTES: usize = 32;

    pub fn bytes(&self) -> usize {
        self.commands.len() + Self::OVERHEAD_BYTES
    }
}

/// All that happens at one tick. Once a leader has sealed it, it never changes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Turn {
    pub tick: u64,
    pub leader: u32,
    /// Tells one leader's time in office from any other.
    pub term: u32,
    /// A bit for each player in the session.
    pub players: u64,
    /// A bit for each of those whom the leader does not hear.
    pub missed: u64,
    /// Each with its player.
    pub batches: Vec<(u32, Batch)>,
}

/// A point of a game. Peers at the same one have run the same turns.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    /// The next to run.
    pub tick: u64,
    /// That of the turn before it.
    pub term: u32,
}

/// Each player's last batch that has run.
pub(super) type Ledger = BTreeMap<u32, BatchId>;

/// A checksum of each part of a world, after some ticks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Check {
    pub tick: u64,
    pub parts: [u64; 8],
}

/// The options that guests take from the leader.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Settings {
    pub input_delay: u32,
    pub checksum_interval: u32,
    pub order_bytes: usize,
    pub takeover_seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToLeader {
    /// One who comes from another leader says where it would go on from.
    Hello {
        rules: u32,
        position: Option<Position>,
    },
    /// Commands for this tick, or for the first that is still open.
    Input {
        tick: u64,
        batch: Batch,
    },
    Diverged {
        tick: u64,
        parts: u32,
    },
    WantSnapshot,
    Goodbye {
        reason: String,
    },
    /// Its receipt measures the round trip.
    Ping,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToGuest {
    /// If the guest `resumes`, the turns from its position on follow. Otherwise a snapshot does.
    Welcome {
        settings: Settings,
        last_sealed: Option<BatchId>,
        resumes: bool,
    },
    /// The turns from the snapshot's tick on follow it.
    Snapshot {
        bytes: ByteBuf,
        term: u32,
        ledger: Ledger,
    },
    Turn(Turn),
    Check(Check),
    Goodbye {
        reason: String,
    },
    /// The leader leaves, and the game goes on under another.
    Resignation,
}
