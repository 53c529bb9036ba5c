//! Lockstep multiplayer: only commands cross the network, and every peer runs each tick with the same ones.
//!
//! A [`Session`] does the bookkeeping and opens no socket. The host carries its packets over any transport, which may
//! lose, delay, reorder and repeat them. One player is the *leader*, at first player 0: the guests talk to it
//! alone, start from its snapshot whenever they join, and take another if they diverge. If it goes, one of them takes over.
//!
//! ```
//! use throng::lockstep::{Session, SessionOptions};
//! use throng::{Command, Content, World};
//!
//! let content = Content::from_text("game.toml", "[units.villager]")?;
//! let mut peers = Vec::new();
//! for player in 0..2 {
//!     let mut world = World::new(&content, &Default::default())?;
//!     peers.push((Session::new(&mut world, SessionOptions::new(player, 2))?, world));
//! }
//! peers[1].0.submit(vec![Command::CreateTicket { prefab: "villager".into() }])?;
//! for frame in 0..30 {
//!     for player in 0..2 {
//!         let (session, world) = &mut peers[player];
//!         session.update(world, f64::from(frame) / 30.0)?;
//!         session.step(world)?;
//!         while let Some((to, packet)) = peers[player].0.next_packet() {
//!             peers[to as usize].0.receive(player as u32, &packet)?;
//!         }
//!     }
//! }
//! assert!(peers.iter().all(|(_, world)| world.ticket_status(throng::ticket::TicketId(1)).is_ok()));
//! # Ok::<(), throng::Error>(())
//! ```

mod allowance;
mod endpoint;
mod guest;
mod leader;
mod log;
mod message;
mod options;
mod orders;
mod prediction;
mod recap;
mod step;
mod succession;

pub use endpoint::{Endpoint, Status};
pub use options::{SessionEvent, SessionOptions};

pub(crate) use allowance::Allowance;

use crate::error::{bail, ensure};
use crate::link::{self, Clock};
use crate::world::check_player;
use crate::{Command, Result, World, limits};
use guest::Guest;
use leader::Leader;
use log::Log;
use orders::Orders;
use prediction::Prediction;
use std::collections::VecDeque;

/// Seconds without a turn after which a guest counts the leader as late.
const LATE_SECONDS: f64 = 0.25;

/// What both roles keep.
struct Common {
    options: SessionOptions,
    log: Log,
    orders: Orders,
    prediction: Prediction,
    events: VecDeque<SessionEvent>,
    /// The last leader that has answered.
    leader: u32,
    /// Whether a guest has had a snapshot, or a leader enough players.
    started: bool,
    ended: bool,
}

impl Common {
    fn end(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.ended, true) {
            self.events.push_back(SessionEvent::Ended { reason: reason.into() });
        }
    }

    fn note_leader(&mut self, player: u32) {
        if std::mem::replace(&mut self.leader, player) != player {
            self.events.push_back(SessionEvent::NewLeader { player });
        }
    }

    /// This player's last batch that has run.
    fn last_run(&self) -> Option<message::BatchId> {
        self.log.ledger.get(&self.options.player).copied()
    }
}

enum Role {
    Leader(Leader),
    Guest(Guest),
}

/// One peer's part in a lockstep game. Give every call the world that it was made with.
pub struct Session {
    common: Common,
    role: Role,
    tick_seconds: f64,
    clock: Clock,
    /// While it is in a step: the tick at which that ends.
    goal: Option<u64>,
    /// A bit for each player who has failed to lead since this peer last had a leader, and for each who has resigned.
    given_up: u64,
    resigned: u64,
    /// The leader whom it joins at the next update.
    called_by: Option<u32>,
    /// A last packet for a leader that it has moved on from.
    last_word: Option<(u32, Vec<u8>)>,
}

impl Session {
    /// Puts `world` in lockstep. A guest's world is replaced by the leader's as it joins.
    pub fn new(world: &mut World, options: SessionOptions) -> Result<Self> {
        options.check()?;
        ensure!(!world.is_lockstep(), Refused, "the world is already in lockstep");
        world.check_between_ticks("start a session")?;
        world.set_lockstep(true);
        let mut common = Common {
            options,
            log: Log::default(),
            orders: Orders::new(),
            prediction: Prediction::default(),
            events: VecDeque::new(),
            leader: options.leader,
            started: false,
            ended: false,
        };
        common.log.position.tick = world.tick();
        let role = if options.player == options.leader {
            common.started = options.players_to_start == 1;
            Role::Leader(Leader::new(0))
        } else {
            Role::Guest(Guest::new(&mut common, options.leader))
        };
        Ok(Self {
            common,
            role,
            tick_seconds: world.content().tick_seconds().into(),
            clock: Clock::default(),
            goal: None,
            given_up: 0,
            resigned: 0,
            called_by: None,
            last_word: None,
        })
    }

    /// Gives this player's commands. They run on every peer once the input delay has passed, or a guest's round trip if
    /// that is longer. With prediction they run here in the next step.
    pub fn submit(&mut self, commands: Vec<Command>) -> Result<()> {
        let common = &mut self.common;
        ensure!(!common.ended, Refused, "the session has ended");
        let bytes = Command::encode(&commands)?.len();
        if matches!(self.role, Role::Guest(_)) && bytes > 0 {
            let (total, most) = (common.orders.bytes_with(bytes, common.last_run()), common.options.order_bytes);
            ensure!(
                total <= most,
                Limit,
                "a guest's orders that have not run yet would have {total} bytes; the leader's `order_bytes` is {most}"
            );
        }
        common.orders.add(commands, bytes)
    }

    /// Takes a packet that a player sent. A corrupt one is an error and changes nothing.
    pub fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()> {
        check_player(from)?;
        let (header, piece) = link::parse(packet, link::LARGEST_PACKET)?;
        ensure!(from != self.common.options.player, Argument, "player {from} takes no packets from player {from}");
        if let Some(supporters) = header.claim() {
            self.hear_claim(from, supporters);
            return Ok(());
        }
        match &mut self.role {
            Role::Leader(leader) => leader.receive(&mut self.common, from, &header, piece),
            Role::Guest(guest) if from == guest.leader => guest.receive(&header, piece),
            // It has led before, or thinks that this peer should now. It will find out.
            Role::Guest(_) => Ok(()),
        }
    }

    /// Acts on what has arrived. Call it each frame. `now` is the host's clock in seconds, from any start.
    pub fn update(&mut self, world: &mut World, now: f64) -> Result<()> {
        world.check_between_ticks("update a session")?;
        let seconds = self.clock.advance(now)?;
        self.follow_claim();
        let common = &mut self.common;
        // Two leaders find each other again within the timeout, or never.
        let kept_seconds = if common.options.takeover_seconds > 0.0 { common.options.timeout_seconds } else { 0.0 };
        common.orders.wait(seconds, common.last_run(), kept_seconds + 2.0 * common.options.takeover_seconds);
        match &mut self.role {
            Role::Leader(leader) => leader.update(common, world, seconds),
            Role::Guest(guest) => guest.update(common, world, seconds),
        }
        self.confirm_guesses();
        if self.common.ended {
            // No turn will come for what is left of them.
            self.common.prediction.roll_back(world)?;
        }
        self.find_leader(world)
    }

    /// The next packet to send, and the player that it is for. Take them all at the end of each frame.
    pub fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        self.last_word.take().or_else(|| match &mut self.role {
            Role::Leader(leader) => leader.next_packet(&self.common),
            Role::Guest(guest) if guest.link.silence > self.common.options.timeout_seconds => None,
            Role::Guest(guest) => Some((guest.leader, guest.link.packet()?)),
        })
    }

    /// The oldest event that has not been taken yet.
    pub fn next_event(&mut self) -> Option<SessionEvent> {
        self.common.events.pop_front()
    }

    /// The player who leads.
    pub fn leader(&self) -> u32 {
        self.common.leader
    }

    /// A bit for each player who took part in the last tick.
    pub fn players(&self) -> u64 {
        self.common.log.players
    }

    /// A bit for each player whom the next tick is waiting for. Once the game has begun, that can only be the leader.
    pub fn late_players(&self) -> u64 {
        match &self.role {
            _ if self.ready_ticks() > 0 || self.common.ended => 0,
            Role::Leader(leader) => leader.loading(),
            Role::Guest(guest) if guest.is_playing() && guest.since_turn < LATE_SECONDS => 0,
            Role::Guest(guest) => 1 << guest.leader,
        }
    }

    /// Whether the session is over. The ticks that are ready can still be run.
    pub fn has_ended(&self) -> bool {
        self.common.ended
    }

    /// Whether the others have confirmed all that this peer has said, or have timed out.
    pub fn is_flushed(&self) -> bool {
        match &self.role {
            Role::Leader(leader) => leader.is_flushed(),
            Role::Guest(Guest { link, .. }) => link.is_flushed() || link.silence > self.common.options.timeout_seconds,
        }
    }

    /// Asks the leader for a snapshot to go on from. After three in a row, a guest gets one every 30 seconds.
    pub fn resync(&mut self) -> Result<()> {
        let Role::Guest(guest) = &mut self.role else { bail!(Refused, "the leader's state is the one that counts") };
        guest.want_snapshot();
        Ok(())
    }

    /// Puts a guest out. Only the leader can.
    pub fn dismiss(&mut self, player: u32) -> Result<()> {
        let Role::Leader(leader) = &mut self.role else { bail!(Refused, "only the leader can dismiss a player") };
        ensure!(leader.dismiss(&mut self.common, player, "it was dismissed"), NotFound, "player {player} is no guest");
        Ok(())
    }

    /// Leaves. If this is the leader, a guest takes over. Carry packets on until [`Session::is_flushed`].
    ///
    /// The world stays in lockstep. To play on alone, call [`World::set_lockstep`].
    pub fn leave(&mut self) {
        match &mut self.role {
            Role::Leader(leader) => leader.leave(&mut self.common),
            Role::Guest(guest) => guest.leave(&mut self.common, "it left"),
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Session of player {}", self.common.options.player)
    }
}

/// The players whose bits are set, from the lowest.
fn members_of(players: u64) -> impl Iterator<Item = u32> {
    (0..limits::PLAYERS as u32).filter(move |player| players >> player & 1 != 0)
}
