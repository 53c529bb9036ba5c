//! What a session is given, and what it reports.

use super::message::Settings;
use crate::Result;
use crate::error::ensure;
use crate::limits::{COMMAND_BYTES, PLAYERS};

/// The most ticks that a guest may predict.
pub(super) const MOST_PREDICTED: u32 = 32;

/// How a session runs. Guests take the input delay, the checksum interval, `order_bytes` and `takeover_seconds` from
/// the leader.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SessionOptions {
    /// This peer's number. The host gives each peer another, and says whose each packet is.
    pub player: u32,
    /// The leader holds the first tick until this many are in, itself included. More can join later.
    pub players_to_start: u32,
    /// Ticks from giving a command to running it. A guest whose round trip is longer waits for that instead.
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
    /// How long the leader may be silent before a guest takes over. With 0, the session ends with its leader.
    pub takeover_seconds: f64,
    /// The most bytes of a guest's orders that may be on their way. It may give a quarter of that each second.
    pub order_bytes: usize,
    /// The most ticks that this peer runs ahead of the leader's turns, and then runs again if others gave orders in them.
    /// Its own orders then run at once. With 0, it never rolls back.
    pub prediction_ticks: u32,
    /// The player who leads as this peer enters: 0, unless another has taken over.
    pub leader: u32,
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
            takeover_seconds: 1.0,
            order_bytes: 1 << 20,
            prediction_ticks: 0,
            leader: 0,
        }
    }

    pub(super) fn settings(&self) -> Settings {
        let Self { input_delay, checksum_interval, order_bytes, takeover_seconds, .. } = *self;
        Settings { input_delay, checksum_interval, order_bytes, takeover_seconds }
    }

    pub(super) fn with(self, settings: Settings) -> Result<Self> {
        let Settings { input_delay, checksum_interval, order_bytes, takeover_seconds } = settings;
        let options = Self { input_delay, checksum_interval, order_bytes, takeover_seconds, ..self };
        options.check().map(|()| options)
    }

    /// The longest that a link says nothing. Several packets in a row must be lost before anyone takes over.
    pub(super) fn heartbeat_seconds(&self) -> f64 {
        if self.takeover_seconds > 0.0 {
            self.resend_seconds.min(self.takeover_seconds / 6.0)
        } else {
            self.resend_seconds
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        super::check_player(self.player)?;
        super::check_player(self.leader)?;
        for (what, value, low, high) in [
            ("the players to start with", self.players_to_start.into(), 1.0, PLAYERS as f64),
            ("the input delay", self.input_delay.into(), 1.0, 1000.0),
            ("the checksum interval", self.checksum_interval.into(), 1.0, 1e6),
            ("the packet size", self.packet_bytes as f64, 256.0, crate::link::LARGEST_PACKET as f64),
            ("the resend time", self.resend_seconds, 0.001, 60.0),
            ("the timeout", self.timeout_seconds, 0.1, 1e9),
            ("the time until a takeover", self.takeover_seconds, 0.0, 1e9),
            ("the bytes of orders", self.order_bytes as f64, 4096.0, COMMAND_BYTES as f64),
            ("the ticks of prediction", self.prediction_ticks.into(), 0.0, MOST_PREDICTED.into()),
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
    /// Another player leads now, who may be this one.
    NewLeader { player: u32 },
}
