//! Multiplayer. Give orders to an outbox in place of the world, then hand it to a session or to your own netcode.
//! What an order makes has no id until it has run, so those outputs are 0, and THRONG_EVENT_CREATED reports it.

use super::library::throng_bytes;
use super::prelude::*;
use super::world::{Recipient, throng_world};
use crate::lockstep::{Session, SessionEvent, SessionOptions};
use crate::{Command, TickEnd};

/// One peer's part in a lockstep game. It opens no socket: the host carries its packets, reliably or not.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session {
    id: u64,
}

handles!(throng_session => Peer);

pub(super) struct Peer {
    session: Session,
    world: throng_world,
    packet: Vec<u8>,
    reason: Name,
}

/// How a session runs. Guests take the input delay and the checksum interval from the leader.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session_options {
    pub size: usize,
    /// This peer's number, under 64. 0 is the leader, to whom alone the guests talk.
    pub player: u32,
    /// The leader holds the first tick until this many are in, itself included. More can join later.
    pub players_to_start: u32,
    /// Ticks from giving an order to running it. It should cover a round trip to the leader.
    pub input_delay: u32,
    /// Ticks between comparisons of checksums.
    pub checksum_interval: u32,
    /// Whether a guest that diverges asks for a snapshot by itself. On by default.
    pub resync: bool,
    /// The largest packet.
    pub packet_bytes: usize,
    /// How long to wait for a confirmation before sending again.
    pub resend_seconds: f64,
    /// How long a peer may be silent before it counts as gone.
    pub timeout_seconds: f64,
}

/// A session as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_session_info {
    /// The ticks that could run now. With more than the input delay, this peer is behind and should run extra ones.
    pub ready_ticks: usize,
    /// A bit for each player in the last tick, and for each whom the next is waiting for.
    pub players: u64,
    pub late_players: u64,
    pub ended: bool,
    /// Whether the others have confirmed all that this peer has said, or have timed out.
    pub flushed: bool,
}

/// What happened in a session.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_session_event_kind {
    /// There are no more events.
    THRONG_SESSION_NONE,
    /// `player` takes part from `tick` on, or no longer does. Every peer reports the same tick.
    THRONG_SESSION_JOINED,
    THRONG_SESSION_LEFT,
    /// The leader closed or refused `player`'s connection, for `reason`.
    THRONG_SESSION_DISCONNECTED,
    /// `player`'s state differed from the leader's after `tick` ticks. `parts` has a bit for each of throng_checksums that did.
    THRONG_SESSION_DIVERGED,
    /// `player` goes on from the leader's snapshot of `tick`.
    THRONG_SESSION_RESYNCED,
    /// The session is over for this peer, for `reason`.
    THRONG_SESSION_ENDED,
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
        let SessionOptions {
            player,
            players_to_start,
            input_delay,
            checksum_interval,
            resync,
            packet_bytes,
            resend_seconds,
            timeout_seconds,
        } = SessionOptions::default();
        Self {
            size: 0,
            player,
            players_to_start,
            input_delay,
            checksum_interval,
            resync,
            packet_bytes,
            resend_seconds,
            timeout_seconds,
        }
    }
}

/// Empties an outbox, if `work` takes its orders.
fn empty(outbox: throng_world, work: impl FnOnce(&[Command]) -> Result<()>) -> Result<()> {
    let Recipient::Outbox(commands) = &mut *outbox.write()? else {
        bail!(Handle, "this throng_world is not an outbox")
    };
    work(commands).map(|()| commands.clear())
}

/// Creates an outbox. Every function that gives an order takes it as its world. Values are checked when the order runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_outbox_create(outbox: *mut throng_world) -> throng_status {
    call(|| out!(outbox).create(Recipient::Outbox(Vec::new())))
}

/// Empties an outbox into new bytes, for throng_world_submit() on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_outbox_take(outbox: throng_world, orders: *mut throng_bytes) -> throng_status {
    call(|| empty(outbox, |commands| out!(orders).create(Command::encode(commands)?)))
}

/// Queues a player's orders to run at the start of `tick`, by player and then by sequence number, whatever order they
/// arrived in. One that fails is skipped on every peer, with THRONG_EVENT_REFUSED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_submit(
    world: throng_world,
    tick: u64,
    player: u32,
    sequence: u32,
    orders: *const c_void,
    size: usize,
) -> throng_status {
    call(|| world.world_mut()?.submit(tick, player, sequence, Command::decode(bytes!(orders, size))?))
}

/// Enters or leaves lockstep, in which a world refuses direct changes. A session enters it itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_set_lockstep(world: throng_world, lockstep: bool) -> throng_status {
    call(|| {
        world.world_mut()?.set_lockstep(lockstep);
        Ok(())
    })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_options_defaults(
    options: *mut throng_session_options,
    size: usize,
) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Creates a session, and puts the world in lockstep. A guest's world takes the leader's state as it joins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_create(
    world: throng_world,
    options: *const throng_session_options,
    session: *mut throng_session,
) -> throng_status {
    call(|| {
        let throng_session_options {
            player,
            players_to_start,
            input_delay,
            checksum_interval,
            resync,
            packet_bytes,
            resend_seconds,
            timeout_seconds,
            ..
        } = Options::from_c(options)?;
        let options = SessionOptions {
            player,
            players_to_start,
            input_delay,
            checksum_interval,
            resync,
            packet_bytes,
            resend_seconds,
            timeout_seconds,
        };
        out!(session).create(Peer {
            session: Session::new(&mut *world.world_mut()?, options)?,
            world,
            packet: Vec::new(),
            reason: Name::new(""),
        })
    })
}

/// Destroys a session. Its world stays in lockstep.
#[unsafe(no_mangle)]
pub extern "C" fn throng_session_destroy(session: throng_session) -> throng_status {
    call(|| session.destroy())
}

/// Empties an outbox into the session. Its orders run on every peer once the input delay has passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_submit(session: throng_session, outbox: throng_world) -> throng_status {
    call(|| empty(outbox, |commands| session.write()?.session.submit(commands.into())))
}

/// Takes a packet that a player sent. A corrupt one is an error, and can be ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_receive(
    session: throng_session,
    from: u32,
    data: *const c_void,
    size: usize,
) -> throng_status {
    call(|| session.write()?.session.receive(from, bytes!(data, size)))
}

/// Acts on what has arrived, which may change its world. Call it each frame, with the host's clock in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_update(session: throng_session, now: f64) -> throng_status {
    call(|| {
        let peer = &mut *session.write()?;
        peer.session.update(&mut *peer.world.world_mut()?, now)
    })
}

/// Runs its world's next tick if all the orders for it are here, and says whether it did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_step(session: throng_session, stepped: *mut bool) -> throng_status {
    call(|| {
        let peer = &mut *session.write()?;
        out!(stepped).put(peer.session.step(&mut *peer.world.world_mut()?)?)
    })
}

/// Like throng_session_step(), but if it ran a tick, the rules window is open until throng_session_end_step().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_begin_step(session: throng_session, stepped: *mut bool) -> throng_status {
    call(|| {
        let peer = &mut *session.write()?;
        out!(stepped).put(peer.session.begin_step(&mut *peer.world.world_mut()?)?)
    })
}

/// Closes the rules window, as throng_world_end_tick() does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_end_step(session: throng_session, again: *mut bool) -> throng_status {
    call(|| {
        let peer = &mut *session.write()?;
        out!(again).put(peer.session.end_step(&mut *peer.world.world_mut()?)? == TickEnd::Again)
    })
}

/// Takes the next packet to send. Take them all at the end of each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_next_packet(
    session: throng_session,
    packet: *mut throng_packet,
    size: usize,
) -> throng_status {
    call(|| {
        let (peer, packet) = (&mut *session.write()?, out!(packet, size));
        let to;
        (to, peer.packet) = peer.session.next_packet().unwrap_or_default();
        packet.put(throng_packet { to, data: peer.packet.as_ptr(), size: peer.packet.len() })
    })
}

/// Takes the oldest event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_next_event(
    session: throng_session,
    event: *mut throng_session_event,
    size: usize,
) -> throng_status {
    call(|| {
        use throng_session_event_kind::*;
        let (peer, event, none) = (&mut *session.write()?, out!(event, size), String::new());
        let (kind, player, tick, parts, reason) = match peer.session.next_event() {
            None => (THRONG_SESSION_NONE, 0, 0, 0, none),
            Some(SessionEvent::Joined { player, tick }) => (THRONG_SESSION_JOINED, player, tick, 0, none),
            Some(SessionEvent::Left { player, tick }) => (THRONG_SESSION_LEFT, player, tick, 0, none),
            Some(SessionEvent::Disconnected { player, reason }) => (THRONG_SESSION_DISCONNECTED, player, 0, 0, reason),
            Some(SessionEvent::Diverged { player, tick, parts }) => {
                (THRONG_SESSION_DIVERGED, player, tick, parts, none)
            }
            Some(SessionEvent::Resynced { player, tick }) => (THRONG_SESSION_RESYNCED, player, tick, 0, none),
            Some(SessionEvent::Ended { reason }) => (THRONG_SESSION_ENDED, 0, 0, 0, reason),
        };
        peer.reason = Name::new(&reason);
        event.put(throng_session_event { kind, player, tick, parts, reason: peer.reason.as_ptr() })
    })
}

/// A session as it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_get_info(
    session: throng_session,
    info: *mut throng_session_info,
    size: usize,
) -> throng_status {
    call(|| {
        let session = &session.read()?.session;
        out!(info, size).put(throng_session_info {
            ready_ticks: session.ready_ticks(),
            players: session.players(),
            late_players: session.late_players(),
            ended: session.has_ended(),
            flushed: session.is_flushed(),
        })
    })
}

/// Has a guest ask the leader for a snapshot to go on from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_resync(session: throng_session) -> throng_status {
    call(|| session.write()?.session.resync())
}

/// Has the leader put a guest out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_dismiss(session: throng_session, player: u32) -> throng_status {
    call(|| session.write()?.session.dismiss(player))
}

/// Leaves. If this is the leader, the session ends for all. Carry packets on until it is flushed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_session_leave(session: throng_session) -> throng_status {
    call(|| {
        session.write()?.session.leave();
        Ok(())
    })
}
