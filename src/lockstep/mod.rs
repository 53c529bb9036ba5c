//! Lockstep multiplayer: only commands cross the network, and every peer runs each tick with the same ones.
//!
//! A [`Session`] does the bookkeeping and opens no socket. The host carries its packets over any transport, which may
//! lose, delay, reorder and repeat them. Player 0 is the *leader*: the guests talk to it alone, start from its
//! snapshot whenever they join, and take another if they diverge.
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

mod guest;
mod leader;
mod link;
mod message;
mod options;

pub use options::{SessionEvent, SessionOptions};

use crate::error::{bail, ensure};
use crate::world::check_player;
use crate::{Command, Result, TickEnd, World, limits};
use guest::Guest;
use leader::Leader;
use message::{ToGuest, ToLeader, Turn};
use std::collections::VecDeque;

/// A pause of the host's own, such as a level load, counts for at most this many seconds toward a timeout.
const LONGEST_FRAME: f64 = 0.5;

/// What both roles keep.
#[derive(Default)]
struct Common {
    options: SessionOptions,
    /// Sealed, and not yet run.
    turns: VecDeque<Turn>,
    events: VecDeque<SessionEvent>,
    /// The first tick for which this peer has given no input.
    promised: u64,
    late: u64,
    started: bool,
    ended: bool,
}

impl Common {
    fn end(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.ended, true) {
            self.events.push_back(SessionEvent::Ended { reason: reason.into() });
        }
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
    pending: Vec<Command>,
    pending_bytes: usize,
    players: u64,
    clock: Option<f64>,
    /// Whether it has begun a tick, and not yet ended it.
    stepping: bool,
}

impl Session {
    /// Puts `world` in lockstep. A guest's world is replaced by the leader's as it joins.
    pub fn new(world: &mut World, options: SessionOptions) -> Result<Self> {
        options.check()?;
        ensure!(!world.is_lockstep(), Refused, "the world is already in lockstep");
        world.check_between_ticks("start a session")?;
        world.set_lockstep(true);
        let (role, promised) = match options.player {
            0 => (Role::Leader(Leader::new(world.tick())), world.tick() + u64::from(options.input_delay)),
            _ => (Role::Guest(Guest::new(options.packet_bytes)), 0),
        };
        let common = Common { options, promised, ..Common::default() };
        Ok(Self { common, role, pending: Vec::new(), pending_bytes: 0, players: 0, clock: None, stepping: false })
    }

    /// Gives this player's commands. They run on every peer once the input delay has passed.
    pub fn submit(&mut self, commands: Vec<Command>) -> Result<()> {
        ensure!(!self.common.ended, Refused, "the session has ended");
        let bytes = self.pending_bytes + Command::encode(&commands)?.len();
        let fits = bytes < limits::COMMAND_BYTES - 8 && self.pending.len() + commands.len() <= limits::COMMANDS;
        ensure!(fits, Limit, "one tick takes at most {} commands or {} bytes", limits::COMMANDS, limits::COMMAND_BYTES);
        self.pending.extend(commands);
        self.pending_bytes = bytes;
        Ok(())
    }

    /// Takes a packet that a player sent. A corrupt one is an error and changes nothing.
    pub fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()> {
        check_player(from)?;
        let (header, piece) = link::parse(packet)?;
        match &mut self.role {
            Role::Leader(leader) if from != 0 => leader.receive(&mut self.common, from, &header, piece),
            Role::Guest(guest) if from == 0 => guest.receive(&header, piece),
            _ => bail!(Argument, "player {} takes no packets from player {from}", self.common.options.player),
        }
    }

    /// Acts on what has arrived. Call it each frame. `now` is the host's clock in seconds, from any start.
    pub fn update(&mut self, world: &mut World, now: f64) -> Result<()> {
        ensure!(now.is_finite(), Argument, "the time must be finite, not {now}");
        world.check_between_ticks("update a session")?;
        let seconds = (now - self.clock.replace(now).unwrap_or(now)).clamp(0.0, LONGEST_FRAME);
        let resend = self.common.options.resend_seconds;
        match &mut self.role {
            Role::Leader(leader) => {
                leader.links().for_each(|(_, link)| link.wait(seconds, resend));
                leader.update(&mut self.common, world);
            }
            Role::Guest(guest) => {
                guest.link.wait(seconds, resend);
                guest.update(&mut self.common, world);
            }
        }
        Ok(())
    }

    /// Runs the next tick if all its commands are here, and says whether it did. It is for a game with no rules of its own.
    pub fn step(&mut self, world: &mut World) -> Result<bool> {
        self.step_with(world, |_| {})
    }

    /// Like [`Session::step`], and runs the game's own rules in the tick's window: see [`World::step_with`].
    pub fn step_with(&mut self, world: &mut World, mut rules: impl FnMut(&mut World)) -> Result<bool> {
        if !self.begin_step(world)? {
            return Ok(false);
        }
        rules(world);
        while self.end_step(world)? == TickEnd::Again {
            rules(world);
        }
        Ok(true)
    }

    /// Runs the next tick if all its commands are here, and says whether it did. The rules window is then open until
    /// [`Session::end_step`]: see [`World::begin_tick`].
    pub fn begin_step(&mut self, world: &mut World) -> Result<bool> {
        world.check_between_ticks("begin another tick")?;
        ensure!(!self.stepping, Refused, "the session's last tick was ended without it; use its own call to end one");
        let (common, tick) = (&mut self.common, world.tick());
        let Some(due) = common.turns.front().map(|turn| turn.tick) else { return Ok(false) };
        ensure!(
            due == tick,
            Refused,
            "the session is at tick {due}, but the world was taken to tick {tick} without it"
        );
        let Some(turn) = common.turns.pop_front() else { return Ok(false) };
        for ((player, commands), sequence) in turn.batches.iter().zip(0..) {
            world.submit(tick, *player, sequence, Command::decode(commands)?)?;
        }
        world.begin_tick()?;
        self.stepping = true;

        let changed = std::mem::replace(&mut self.players, turn.players) ^ turn.players;
        common.events.extend((0..limits::PLAYERS as u32).filter(|player| changed >> player & 1 != 0).map(|player| {
            match turn.players >> player & 1 {
                0 => SessionEvent::Left { player, tick },
                _ => SessionEvent::Joined { player, tick },
            }
        }));
        Ok(true)
    }

    /// Closes the rules window, as [`World::end_tick`] does.
    pub fn end_step(&mut self, world: &mut World) -> Result<TickEnd> {
        ensure!(self.stepping, Refused, "the session has begun no tick, so there is none to end");
        // If the host has closed the window through the world, the session's own part is still to be done.
        if world.is_in_rules() && world.end_tick()? == TickEnd::Again {
            return Ok(TickEnd::Again);
        }
        self.stepping = false;
        self.give_input(world.tick() - 1 + u64::from(self.common.options.input_delay))?;
        if !self.common.ended && world.tick().is_multiple_of(self.common.options.checksum_interval.into()) {
            let check = (world.tick(), world.checksums().parts().map(|part| part.1));
            match &mut self.role {
                Role::Leader(leader) => leader.broadcast(&ToGuest::Check(check)),
                Role::Guest(guest) => guest.checked(&mut self.common, check),
            }
        }
        Ok(TickEnd::Done)
    }

    fn give_input(&mut self, tick: u64) -> Result<()> {
        // After a resync, a guest may run ticks for which it has already given input.
        if tick < self.common.promised || self.common.ended {
            return Ok(());
        }
        let commands = Command::encode(&std::mem::take(&mut self.pending))?;
        (self.common.promised, self.pending_bytes) = (tick + 1, 0);
        match &mut self.role {
            Role::Leader(leader) => {
                leader.input(tick, 0, commands);
                leader.seal(&mut self.common);
            }
            Role::Guest(guest) => message::send(&mut guest.link, &ToLeader::Input { tick, commands }),
        }
        Ok(())
    }

    /// The next packet to send, and the player that it is for. Take them all at the end of each frame.
    pub fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        match &mut self.role {
            Role::Leader(leader) => leader.next_packet(),
            Role::Guest(guest) if guest.link.silence > self.common.options.timeout_seconds => None,
            Role::Guest(guest) => Some((0, guest.link.packet()?)),
        }
    }

    /// The oldest event that has not been taken yet.
    pub fn next_event(&mut self) -> Option<SessionEvent> {
        self.common.events.pop_front()
    }

    /// The ticks that could run now. With more than the input delay, this peer is behind and should run extra ones.
    pub fn ready_ticks(&self) -> usize {
        self.common.turns.len()
    }

    /// A bit for each player who took part in the last tick.
    pub fn players(&self) -> u64 {
        self.players
    }

    /// A bit for each player whom the next tick is waiting for.
    pub fn late_players(&self) -> u64 {
        match (&self.role, self.common.late) {
            _ if !self.common.turns.is_empty() || self.common.ended => 0,
            (Role::Guest(_), 0) => 1,
            (_, late) => late,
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

    /// Asks the leader for a snapshot to go on from.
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

    /// Leaves. If this is the leader, the session ends for all. Carry packets on until [`Session::is_flushed`].
    ///
    /// The world stays in lockstep. To play on alone, call [`World::set_lockstep`].
    pub fn leave(&mut self) {
        match &mut self.role {
            Role::Leader(_) if self.common.ended => {}
            Role::Leader(leader) => {
                leader.broadcast(&ToGuest::Goodbye { reason: "the leader left".into() });
                self.common.end("the leader left");
            }
            Role::Guest(guest) => guest.leave(&mut self.common, "it left"),
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Session of player {}", self.common.options.player)
    }
}
