//! Lockstep sessions, snapshots and replays: what works on a world from outside.

use crate::guard::{Guarded, guard};
use crate::world::World;
use ffi::{Packet, ReplayStep, SessionEvent, SessionEventKind, SessionInfo, SessionOptions};
use std::pin::Pin;
use throng::lockstep;
use throng::{Result, TickEnd};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// As `throng_session_options` in throng.h. Start from `Session::defaults`.
    struct SessionOptions {
        player: u32,
        players_to_start: u32,
        input_delay: u32,
        checksum_interval: u32,
        resync: bool,
        packet_bytes: usize,
        resend_seconds: f64,
        timeout_seconds: f64,
    }

    /// As `throng_session_info` in throng.h.
    struct SessionInfo {
        ready_ticks: usize,
        players: u64,
        late_players: u64,
        ended: bool,
        flushed: bool,
    }

    /// As `throng_session_event_kind` in throng.h.
    enum SessionEventKind {
        /// A kind that this bridge does not know.
        Other,
        Joined,
        Left,
        Disconnected,
        Diverged,
        Resynced,
        Ended,
    }

    struct SessionEvent {
        kind: SessionEventKind,
        player: u32,
        tick: u64,
        parts: u32,
        reason: String,
    }

    struct Packet {
        to: u32,
        data: Vec<u8>,
    }

    /// As `throng_replay_result` in throng.h.
    enum ReplayStep {
        Verified,
        Diverged,
        Ended,
        CutOff,
    }

    extern "C++" {
        include!("throng-cxx/src/world.rs.h");
        type World = crate::world::World;
    }

    extern "Rust" {
        type Session;
        #[Self = "Session"]
        fn defaults() -> Result<SessionOptions>;
        /// Puts the world in lockstep. Its orders then wait for `submit`, but in the rules window.
        #[Self = "Session"]
        fn create(world: Pin<&mut World>, options: &SessionOptions) -> Result<Box<Session>>;
        /// Takes the orders that the world has kept. They run on every peer once the input delay has passed.
        fn submit(&mut self, world: Pin<&mut World>) -> Result<()>;
        fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()>;
        /// Acts on what has arrived. Call it each frame, with the host's clock in seconds.
        fn update(&mut self, world: Pin<&mut World>, now: f64) -> Result<()>;
        /// Runs the next tick if all the orders for it are here, and says whether it did.
        fn step(&mut self, world: Pin<&mut World>) -> Result<bool>;
        /// The same, but the rules window is then open until `end_step`.
        fn begin_step(&mut self, world: Pin<&mut World>) -> Result<bool>;
        /// As `World::end_tick`.
        fn end_step(&mut self, world: Pin<&mut World>) -> Result<bool>;
        fn take_packets(&mut self) -> Result<Vec<Packet>>;
        fn take_events(&mut self) -> Result<Vec<SessionEvent>>;
        fn info(&self) -> Result<SessionInfo>;
        /// Has a guest ask the leader for a snapshot to go on from.
        fn resync(&mut self) -> Result<()>;
        /// Has the leader put a guest out.
        fn dismiss(&mut self, player: u32) -> Result<()>;
        fn leave(&mut self) -> Result<()>;
    }

    extern "Rust" {
        type Snapshot;
        #[Self = "Snapshot"]
        fn create() -> Result<Box<Snapshot>>;
        /// Copies a world's state, and reuses its own memory.
        fn take(&mut self, world: Pin<&mut World>) -> Result<()>;
        /// Rolls a world with the same content back or forward to it.
        fn restore(&self, world: Pin<&mut World>) -> Result<()>;
    }

    extern "Rust" {
        type Replay;
        /// Opens a replay or a save with its content. `world` is replaced by one at its start.
        #[Self = "Replay"]
        fn open(bytes: &[u8], world: Pin<&mut World>) -> Result<Box<Replay>>;
        fn step(&mut self, world: Pin<&mut World>) -> Result<ReplayStep>;
    }
}

pub struct Session(Guarded<lockstep::Session>);
pub struct Snapshot(Guarded<throng::Snapshot>);
pub struct Replay(Guarded<throng::Replay>);

/// Lends a world to another object's call.
fn with<R>(world: Pin<&mut World>, work: impl FnOnce(&mut throng::World) -> Result<R>) -> Result<R> {
    world.get_mut().inner.write(work)
}

impl From<lockstep::SessionEvent> for SessionEvent {
    fn from(event: lockstep::SessionEvent) -> Self {
        use lockstep::SessionEvent::*;
        let of = |kind| Self { kind, player: 0, tick: 0, parts: 0, reason: String::new() };
        match event {
            Joined { player, tick } => Self { player, tick, ..of(SessionEventKind::Joined) },
            Left { player, tick } => Self { player, tick, ..of(SessionEventKind::Left) },
            Disconnected { player, reason } => Self { player, reason, ..of(SessionEventKind::Disconnected) },
            Diverged { player, tick, parts } => Self { player, tick, parts, ..of(SessionEventKind::Diverged) },
            Resynced { player, tick } => Self { player, tick, ..of(SessionEventKind::Resynced) },
            Ended { reason } => Self { reason, ..of(SessionEventKind::Ended) },
            _ => of(SessionEventKind::Other),
        }
    }
}

impl Session {
    fn defaults() -> Result<SessionOptions> {
        guard(|| {
            let own = lockstep::SessionOptions::default();
            Ok(SessionOptions {
                player: own.player,
                players_to_start: own.players_to_start,
                input_delay: own.input_delay,
                checksum_interval: own.checksum_interval,
                resync: own.resync,
                packet_bytes: own.packet_bytes,
                resend_seconds: own.resend_seconds,
                timeout_seconds: own.timeout_seconds,
            })
        })
    }

    fn create(world: Pin<&mut World>, options: &SessionOptions) -> Result<Box<Self>> {
        guard(|| {
            let mut own = lockstep::SessionOptions::new(options.player, options.players_to_start);
            own.input_delay = options.input_delay;
            own.checksum_interval = options.checksum_interval;
            own.resync = options.resync;
            own.packet_bytes = options.packet_bytes;
            own.resend_seconds = options.resend_seconds;
            own.timeout_seconds = options.timeout_seconds;
            let session = with(world, |world| lockstep::Session::new(world, own))?;
            Ok(Box::new(Self(Guarded::new(session))))
        })
    }

    fn submit(&mut self, world: Pin<&mut World>) -> Result<()> {
        self.0.write(|session| {
            let outbox = &mut world.get_mut().outbox;
            session.submit(outbox.clone())?;
            outbox.clear();
            Ok(())
        })
    }

    fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()> {
        self.0.write(|session| session.receive(from, packet))
    }

    fn update(&mut self, world: Pin<&mut World>, now: f64) -> Result<()> {
        self.0.write(|session| with(world, |world| session.update(world, now)))
    }

    fn step(&mut self, world: Pin<&mut World>) -> Result<bool> {
        self.0.write(|session| with(world, |world| session.step(world)))
    }

    fn begin_step(&mut self, world: Pin<&mut World>) -> Result<bool> {
        self.0.write(|session| with(world, |world| session.begin_step(world)))
    }

    fn end_step(&mut self, world: Pin<&mut World>) -> Result<bool> {
        self.0.write(|session| with(world, |world| Ok(session.end_step(world)? == TickEnd::Again)))
    }

    fn take_packets(&mut self) -> Result<Vec<Packet>> {
        self.0.write(|session| {
            let packets = std::iter::from_fn(|| session.next_packet());
            Ok(packets.map(|(to, data)| Packet { to, data }).collect())
        })
    }

    fn take_events(&mut self) -> Result<Vec<SessionEvent>> {
        self.0.write(|session| Ok(std::iter::from_fn(|| session.next_event()).map(SessionEvent::from).collect()))
    }

    fn info(&self) -> Result<SessionInfo> {
        self.0.read(|session| {
            Ok(SessionInfo {
                ready_ticks: session.ready_ticks(),
                players: session.players(),
                late_players: session.late_players(),
                ended: session.has_ended(),
                flushed: session.is_flushed(),
            })
        })
    }

    fn resync(&mut self) -> Result<()> {
        self.0.write(|session| session.resync())
    }

    fn dismiss(&mut self, player: u32) -> Result<()> {
        self.0.write(|session| session.dismiss(player))
    }

    fn leave(&mut self) -> Result<()> {
        self.0.write(|session| {
            session.leave();
            Ok(())
        })
    }
}

impl Snapshot {
    fn create() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(throng::Snapshot::default())))))
    }

    fn take(&mut self, world: Pin<&mut World>) -> Result<()> {
        self.0.write(|snapshot| {
            with(world, |world| {
                world.snapshot(snapshot);
                Ok(())
            })
        })
    }

    fn restore(&self, world: Pin<&mut World>) -> Result<()> {
        self.0.read(|snapshot| with(world, |world| world.restore(snapshot)))
    }
}

impl Replay {
    fn open(bytes: &[u8], mut world: Pin<&mut World>) -> Result<Box<Self>> {
        guard(|| {
            let (replay, start) = throng::Replay::open(bytes.into(), None, &throng::WorldOptions::default())?;
            world.set(World::new(start));
            Ok(Box::new(Self(Guarded::new(replay))))
        })
    }

    fn step(&mut self, world: Pin<&mut World>) -> Result<ReplayStep> {
        self.0.write(|replay| {
            Ok(match with(world, |world| replay.step(world))? {
                throng::ReplayStep::Verified => ReplayStep::Verified,
                throng::ReplayStep::Diverged => ReplayStep::Diverged,
                throng::ReplayStep::CutOff => ReplayStep::CutOff,
                _ => ReplayStep::Ended,
            })
        })
    }
}
