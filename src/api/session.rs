//! Multiplayer. Give orders to an outbox in place of the world, then hand it to a session or to your own netcode.
//! What an order makes has no id until it has run, so those outputs are 0, and THRONG_EVENT_CREATED reports it.

use super::*;
use crate::lockstep::{Endpoint, Session, SessionEvent, SessionOptions, Status};
use crate::{Command, TickEnd};

/// The bits of what throng_world_allow_player() may allow a tied player.
pub const THRONG_RIGHT_SPAWN: u32 = 1;
pub const THRONG_RIGHT_PLACE: u32 = 2;
pub const THRONG_RIGHT_TREES: u32 = 4;
pub const THRONG_RIGHT_ANIMATE: u32 = 8;
pub const THRONG_RIGHT_STATS: u32 = 16;
pub const THRONG_RIGHT_WEAPONS: u32 = 32;
pub const THRONG_RIGHT_GROUND: u32 = 64;
pub const THRONG_RIGHT_DIPLOMACY: u32 = 128;
pub const THRONG_RIGHT_VARIABLES: u32 = 256;

pub struct Peer {
    session: Box<dyn Endpoint>,
    pub(super) world: throng_world,
    packet: Vec<u8>,
    reason: Name,
}

impl Peer {
    pub(super) fn new(session: impl Endpoint, world: throng_world) -> Self {
        Self { session: Box::new(session), world, packet: Vec::new(), reason: Name::new("") }
    }

    /// For a caller that holds the world itself. It makes the calls that need that on the endpoint.
    pub fn without_world(session: impl Endpoint) -> Self {
        Self::new(session, throng_world { id: 0 })
    }

    pub fn endpoint(&self) -> &dyn Endpoint {
        &*self.session
    }

    pub fn endpoint_mut(&mut self) -> &mut dyn Endpoint {
        &mut *self.session
    }
}

/// How a session runs. Guests take the input delay, the checksum interval, `order_bytes` and `takeover_seconds` from
/// the leader.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session_options {
    pub size: usize,
    /// This peer's number, under 64. Guests talk to the leader alone.
    pub player: u32,
    /// The leader holds the first tick until this many are in, itself included. More can join later.
    pub players_to_start: u32,
    /// Ticks from giving an order to running it. A guest whose round trip is longer waits for that instead.
    pub input_delay: u32,
    /// Ticks between comparisons of checksums.
    pub checksum_interval: u32,
    /// Whether a guest that diverges asks for a snapshot by itself. On by default.
    pub resync: bool,
    /// The largest packet.
    pub packet_bytes: usize,
    /// How long to wait for a confirmation before sending again.
    pub resend_seconds: Clock,
    /// How long a peer may be silent before it counts as gone.
    pub timeout_seconds: Clock,
    /// How long the leader may be silent before a guest takes over. With 0, the session ends with its leader.
    pub takeover_seconds: Clock,
    /// The most bytes of a guest's orders that may be on their way. It may give a quarter of that each second.
    pub order_bytes: usize,
    /// The most ticks that this peer runs ahead of the leader's turns, and then runs again if others gave orders in them.
    /// Its own orders then run at once. With 0, it never rolls back.
    pub prediction_ticks: u32,
    /// The player who leads as this peer enters: 0, unless another has taken over.
    pub leader: u32,
}

/// A session as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session_info {
    /// The ticks that could run now.
    pub ready_ticks: usize,
    /// A bit for each player in the last tick, and for each whom the next is waiting for.
    pub players: u64,
    pub late_players: u64,
    pub ended: bool,
    /// Whether the others have confirmed all that this peer has said, or have timed out.
    pub flushed: bool,
    /// The ticks that this peer has run ahead of the leader's turns, and may have to run again.
    pub predicted_ticks: usize,
    /// The player who leads.
    pub leader: u32,
    /// This peer's own number. A client has one once the server has answered.
    pub player: u32,
    /// Whether it should run a tick at once, though none is due.
    pub behind: bool,
}

/// What happened in a session.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_session_event_kind {
    /// There are no more events.
    THRONG_SESSION_NONE,
    /// `player` takes part from `tick` on, or no longer does. Every peer reports the same tick.
    THRONG_SESSION_JOINED,
    THRONG_SESSION_LEFT,
    /// The leader or the server closed or refused `player`'s connection, for `reason`.
    THRONG_SESSION_DISCONNECTED,
    /// `player`'s state differed from the leader's after `tick` ticks. `parts` has a bit for each of throng_checksums that did.
    THRONG_SESSION_DIVERGED,
    /// `player` goes on from the leader's snapshot of `tick`. A client reports it when it has skipped ahead.
    THRONG_SESSION_RESYNCED,
    /// The session is over for this peer, for `reason`.
    THRONG_SESSION_ENDED,
    /// `player` leads now, who may be this peer.
    THRONG_SESSION_NEW_LEADER,
}

/// An event of a session. The reason lasts until the next is taken.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session_event {
    pub kind: throng_session_event_kind,
    pub player: u32,
    pub tick: u64,
    pub parts: u32,
    pub reason: *const c_char,
}

/// A packet for player `to`. Its data lasts until the next is taken. A size of 0 means that there are no more.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_packet {
    pub to: u32,
    pub data: *const u8,
    pub size: usize,
}

impl Options for throng_session_options {
    fn defaults() -> Self {
        let usual = SessionOptions::default();
        Self {
            size: 0,
            player: usual.player,
            players_to_start: usual.players_to_start,
            input_delay: usual.input_delay,
            checksum_interval: usual.checksum_interval,
            resync: usual.resync,
            packet_bytes: usual.packet_bytes,
            resend_seconds: usual.resend_seconds,
            timeout_seconds: usual.timeout_seconds,
            takeover_seconds: usual.takeover_seconds,
            order_bytes: usual.order_bytes,
            prediction_ticks: usual.prediction_ticks,
            leader: usual.leader,
        }
    }
}

impl FromC<throng_session_options> for SessionOptions {
    unsafe fn from_c(given: throng_session_options) -> Result<Self> {
        Ok(Self {
            player: given.player,
            players_to_start: given.players_to_start,
            input_delay: given.input_delay,
            checksum_interval: given.checksum_interval,
            resync: given.resync,
            packet_bytes: given.packet_bytes,
            resend_seconds: given.resend_seconds,
            timeout_seconds: given.timeout_seconds,
            takeover_seconds: given.takeover_seconds,
            order_bytes: given.order_bytes,
            prediction_ticks: given.prediction_ticks,
            leader: given.leader,
        })
    }
}

impl From<Status> for throng_session_info {
    fn from(status: Status) -> Self {
        let Status { ready_ticks, behind, predicted_ticks, player, leader, players, late_players, ended, flushed } =
            status;
        Self { ready_ticks, players, late_players, ended, flushed, predicted_ticks, leader, player, behind }
    }
}

/// Empties an outbox, if `work` takes its orders.
fn empty<R>(outbox: &mut Recipient, work: impl FnOnce(&[Command]) -> Result<R>) -> Result<R> {
    let Recipient::Outbox(commands) = outbox else { bail!(Handle, "this throng_world is not an outbox") };
    work(commands).inspect(|_| commands.clear())
}

/// Creates an outbox. Every function that gives an order takes it as its world. Values are checked when the order runs.
/// Output: outbox.
pub fn outbox_create() -> Result<Recipient> {
    Ok(Recipient::Outbox(Vec::new()))
}

/// Empties an outbox into new bytes, for throng_world_submit() on every peer.
/// Output: orders.
pub fn outbox_take(outbox: &mut Recipient) -> Result<Bytes> {
    empty(outbox, Command::encode).map(Bytes)
}

/// Queues a player's orders to run at the start of `tick`, by player and then by sequence number, whatever order they
/// arrived in. One that fails is skipped on every peer, with THRONG_EVENT_REFUSED.
pub fn world_submit(world: &mut World, tick: u64, player: u32, sequence: u32, orders: &[Data]) -> Result<()> {
    world.submit(tick, player, sequence, Command::decode(orders)?)
}

/// Enters or leaves lockstep, in which a world refuses direct changes. A session enters it itself.
pub fn world_set_lockstep(world: &mut World, lockstep: bool) -> Result<()> {
    world.set_lockstep(lockstep);
    Ok(())
}

/// Creates a session, and puts the world in lockstep. A guest's world takes the leader's state as it joins.
/// Exclusive: world.
pub fn session_create(world: throng_world, options: SessionOptions) -> Result<Peer> {
    let session = Session::new(&mut *world.world_mut()?, options)?;
    Ok(Peer::new(session, world))
}

/// Empties an outbox into the session. Its orders run on every peer once the input delay has passed, or on a client's server.
pub fn session_submit(session: &mut Peer, outbox: &mut Recipient) -> Result<()> {
    empty(outbox, |commands| session.session.submit(commands.into()))
}

/// Takes a packet that a player sent. A corrupt or oversized one is an error, and can be ignored.
pub fn session_receive(session: &mut Peer, from: u32, data: &[Data]) -> Result<()> {
    session.session.receive(from, data)
}

/// Acts on what has arrived, which may change its world. Call it each frame, with the host's clock in seconds.
/// Exclusive: session, world.
pub fn session_update(session: &mut Peer, now: Clock) -> Result<()> {
    session.session.update(&mut *session.world.world_mut()?, now)
}

/// Runs its world's next tick if all the orders for it are here, and says whether it did.
/// Exclusive: session, world.
/// Output: stepped.
pub fn session_step(session: &mut Peer) -> Result<bool> {
    session.session.step(&mut *session.world.world_mut()?)
}

/// Like throng_session_step(), but if it ran a tick, the rules window is open until throng_session_end_step(). A client
/// has no window.
/// Exclusive: session, world.
/// Output: stepped.
pub fn session_begin_step(session: &mut Peer) -> Result<bool> {
    session.session.begin_step(&mut *session.world.world_mut()?)
}

/// Closes the rules window, as throng_world_end_tick() does. After a rollback, it asks again for each tick that is run anew.
/// Exclusive: session, world.
/// Output: again.
pub fn session_end_step(session: &mut Peer) -> Result<bool> {
    Ok(session.session.end_step(&mut *session.world.world_mut()?)? == TickEnd::Again)
}

/// Takes the next packet to send. Take them all at the end of each frame.
pub fn session_next_packet(session: &mut Peer) -> Result<throng_packet> {
    let to;
    (to, session.packet) = session.session.next_packet().unwrap_or_default();
    Ok(throng_packet { to, data: session.packet.as_ptr(), size: session.packet.len() })
}

/// Takes the oldest event.
pub fn session_next_event(session: &mut Peer) -> Result<throng_session_event> {
    use throng_session_event_kind::*;
    let none = String::new();
    let (kind, player, tick, parts, reason) = match session.session.next_event() {
        None => (THRONG_SESSION_NONE, 0, 0, 0, none),
        Some(SessionEvent::Joined { player, tick }) => (THRONG_SESSION_JOINED, player, tick, 0, none),
        Some(SessionEvent::Left { player, tick }) => (THRONG_SESSION_LEFT, player, tick, 0, none),
        Some(SessionEvent::Disconnected { player, reason }) => (THRONG_SESSION_DISCONNECTED, player, 0, 0, reason),
        Some(SessionEvent::Diverged { player, tick, parts }) => (THRONG_SESSION_DIVERGED, player, tick, parts, none),
        Some(SessionEvent::Resynced { player, tick }) => (THRONG_SESSION_RESYNCED, player, tick, 0, none),
        Some(SessionEvent::Ended { reason }) => (THRONG_SESSION_ENDED, 0, 0, 0, reason),
        Some(SessionEvent::NewLeader { player }) => (THRONG_SESSION_NEW_LEADER, player, 0, 0, none),
    };
    session.reason = Name::new(&reason);
    Ok(throng_session_event { kind, player, tick, parts, reason: session.reason.as_ptr() })
}

/// A session as it stands.
pub fn session_get_info(session: &Peer) -> Result<throng_session_info> {
    Ok(session.session.status().into())
}

/// Has a guest ask the leader for a snapshot to go on from.
pub fn session_resync(session: &mut Peer) -> Result<()> {
    session.session.as_session()?.resync()
}

/// Has the leader put a guest out, or a server a client.
pub fn session_dismiss(session: &mut Peer, player: u32) -> Result<()> {
    session.session.dismiss(player)
}

/// Leaves. If this is the leader, a guest takes over. Carry packets on until it is flushed.
pub fn session_leave(session: &mut Peer) -> Result<()> {
    session.session.leave();
    Ok(())
}
