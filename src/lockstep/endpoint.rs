//! What a host's loop calls in a game over a network, whichever part it has in that.

use super::{Session, SessionEvent};
use crate::error::error;
use crate::{Command, Result, TickEnd, World};
use std::any::Any;

/// An endpoint as it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// The ticks that could run now.
    pub ready_ticks: usize,
    /// Whether it should run a tick at once, though none is due.
    pub behind: bool,
    /// The ticks that it has run ahead of the leader's turns, and may have to run again.
    pub predicted_ticks: usize,
    /// Its own number. A client has one once the server has answered.
    pub player: u32,
    /// The player who leads a lockstep session.
    pub leader: u32,
    /// A bit for each player who takes part. A client knows only of itself.
    pub players: u64,
    /// A bit for each player whom the next tick of a lockstep session is waiting for.
    pub late_players: u64,
    /// Whether the game is over for it. The ticks that are ready can still be run.
    pub ended: bool,
    /// Whether the others have confirmed all that it has said, or have timed out.
    pub flushed: bool,
}

/// A lockstep [`Session`], a [`Server`](crate::server::Server) or a [`Client`](crate::server::Client).
pub trait Endpoint: Any + Send + Sync {
    /// Gives this player's commands.
    fn submit(&mut self, commands: Vec<Command>) -> Result<()>;

    /// Takes a packet that a player sent. A corrupt or oversized one is an error and changes nothing.
    fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()>;

    /// Acts on what has arrived. Call it each frame. `now` is the host's clock in seconds, from any start.
    fn update(&mut self, world: &mut World, now: f64) -> Result<()>;

    /// Runs the next tick if it can, and says whether it did. The rules window is then open, but not on a client.
    fn begin_step(&mut self, world: &mut World) -> Result<bool>;

    /// Closes the rules window, as [`World::end_tick`] does.
    fn end_step(&mut self, world: &mut World) -> Result<TickEnd>;

    /// Both, for a game with no rules of its own.
    fn step(&mut self, world: &mut World) -> Result<bool> {
        let has_stepped = self.begin_step(world)?;
        while has_stepped && self.end_step(world)? == TickEnd::Again {}
        Ok(has_stepped)
    }

    /// The next packet to send, and the player that it is for. Take them all at the end of each frame. A client's are all
    /// for its server, and say 0.
    fn next_packet(&mut self) -> Option<(u32, Vec<u8>)>;

    /// The oldest event that has not been taken yet.
    fn next_event(&mut self) -> Option<SessionEvent>;

    /// How it stands.
    fn status(&self) -> Status;

    /// Has a leader or a server put a player out.
    fn dismiss(&mut self, player: u32) -> Result<()>;

    /// Tells the others that it leaves. Carry packets on until it is flushed.
    fn leave(&mut self);
}

impl dyn Endpoint {
    /// For what only a lockstep session can do.
    pub fn as_session(&mut self) -> Result<&mut Session> {
        (self as &mut dyn Any).downcast_mut().ok_or_else(|| error!(Refused, "this is no lockstep session"))
    }
}

impl Endpoint for Session {
    fn submit(&mut self, commands: Vec<Command>) -> Result<()> {
        self.submit(commands)
    }

    fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()> {
        self.receive(from, packet)
    }

    fn update(&mut self, world: &mut World, now: f64) -> Result<()> {
        self.update(world, now)
    }

    fn begin_step(&mut self, world: &mut World) -> Result<bool> {
        self.begin_step(world)
    }

    fn end_step(&mut self, world: &mut World) -> Result<TickEnd> {
        self.end_step(world)
    }

    fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        self.next_packet()
    }

    fn next_event(&mut self) -> Option<SessionEvent> {
        self.next_event()
    }

    fn status(&self) -> Status {
        Status {
            ready_ticks: self.ready_ticks(),
            behind: self.ready_ticks() > self.common.options.input_delay as usize,
            predicted_ticks: self.predicted_ticks(),
            player: self.common.options.player,
            leader: self.leader(),
            players: self.players(),
            late_players: self.late_players(),
            ended: self.has_ended(),
            flushed: self.is_flushed(),
        }
    }

    fn dismiss(&mut self, player: u32) -> Result<()> {
        self.dismiss(player)
    }

    fn leave(&mut self) {
        self.leave();
    }
}
