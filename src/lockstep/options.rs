//! What a session is given, and what it reports.

use crate::Result;
use crate::error::ensure;
use crate::limits::PLAYERS;

/// How a session runs. Guests take the input delay and the checksum interval from the leader.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SessionOptions {
    /// This peer's number. 0 is the leader. The host gives each guest another, and says whose each packet is.
    pub player: u32,
    /// The leader holds the first tick until this many are in, itself included. More can join later.
    pub players_to_start: u32,
    /// Ticks from giving a command to running it. It should cover a round trip to the leader.
    pub input_delay: u32,
    /// Ticks between comparisons of checksums.
    pub checksum_interval: u32,
    /// Whether a guest that diverges asks for a snapshot by itself.
    pub resync: bool,
    /// The largest packet.
    pub packet_bytes: usize,
    /// How long to wait for a confirmation before sending again.
    pub resend_seconds: f64,
    /// How long a peer may be silent before it counts as gone.
    pub timeout_seconds: f64,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self::new(0, 1)
    }
}

impl SessionOptions {
    /// The defaults, for one player of a game that starts with `players_to_start`.
    pub fn new(player: u32, players_to_start: u32) -> Self {
        Self {
            player,
            players_to_start,
            input_delay: 4,
            checksum_interval: 10,
            resync: true,
            packet_bytes: 1200,
            resend_seconds: 0.15,
            timeout_seconds: 15.0,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        super::check_player(self.player)?;
        for (what, value, low, high) in [
            ("the players to start with", self.players_to_start.into(), 1.0, PLAYERS as f64),
            ("the input delay", self.input_delay.into(), 1.0, 1000.0),
            ("the checksum interval", self.checksum_interval.into(), 1.0, 1e6),
            ("the packet size", self.packet_bytes as f64, 256.0, 65_000.0),
            ("the resend time", self.resend_seconds, 0.001, 60.0),
            ("the timeout", self.timeout_seconds, 0.1, 1e9),
        ] {
            ensure!((low..=high).contains(&value), Argument, "{what} must be from {low} to {high}, not {value}");
        }
        Ok(())
    }
}

/// Something that happened in a session.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SessionEvent {
    /// A player takes part from this tick on. A peer's own first tick reports all who are there.
    Joined { player: u32, tick: u64 },
    /// A player takes no part from this tick on. Every peer reports it at the same tick.
    Left { player: u32, tick: u64 },
    /// The leader has closed a guest's connection, or refused it.
    Disconnected { player: u32, reason: String },
    /// A guest's state differed from the leader's after `tick` ticks. `parts` has a bit for each of
    /// [`Checksums::parts`](crate::Checksums::parts) that did. That guest and the leader report it.
    Diverged { player: u32, tick: u64, parts: u32 },
    /// A guest goes on from the leader's snapshot of this tick.
    Resynced { player: u32, tick: u64 },
    /// The session is over for this peer.
    Ended { reason: String },
}
