//! A guest's side: it takes one leader's snapshot and turns, and compares its checksums with that leader's.

use super::message::{Check, Position, ToGuest, ToLeader, Turn};
use super::orders::Given;
use super::{Common, SessionEvent, check_player};
use crate::error::ensure;
use crate::link::{Header, Link};
use crate::{Command, RULES_REVISION, Result, World, limits};
use std::collections::VecDeque;

/// A leader of an earlier release refuses our packets, and cannot tell us so.
const NEVER_ANSWERED: &str =
    "the leader timed out with no answer: it is out of reach, or runs an earlier release of Throng";
/// Seconds between the messages by which one who predicts measures its round trip.
const PING_SECONDS: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It has said hello.
    Waiting,
    /// It has no state that this leader's turns would fit.
    Welcomed,
    Playing,
}

pub(super) struct Guest {
    pub leader: u32,
    pub link: Link,
    standing: Standing,
    /// Whether it came because this leader called it.
    pub was_called: bool,
    pub has_leader_resigned: bool,
    /// Seconds since a turn came.
    pub since_turn: f64,
    since_ping: f64,
    own_checks: VecDeque<Check>,
    leader_checks: VecDeque<Check>,
    /// It has said so, and compares no more until a snapshot comes.
    diverged: bool,
    awaits_snapshot: bool,
}

impl Guest {
    pub fn new(common: &mut Common, leader: u32) -> Self {
        // Turns that it has not run may be none of this leader's.
        common.log.waiting.clear();
        let mut link = Link::new(crate::link::random_number(), common.options.packet_bytes);
        let position = common.started.then_some(common.log.position);
        link.send(&ToLeader::Hello { rules: RULES_REVISION, position });
        Self {
            leader,
            link,
            standing: Standing::Waiting,
            was_called: false,
            has_leader_resigned: false,
            since_turn: 0.0,
            since_ping: 0.0,
            own_checks: VecDeque::new(),
            leader_checks: VecDeque::new(),
            diverged: false,
            awaits_snapshot: true,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.standing == Standing::Playing
    }

    /// A packet of an earlier connection is dropped.
    pub fn receive(&mut self, header: &Header, piece: &[u8]) -> Result<()> {
        if header.connection == self.link.connection { self.link.receive(header, piece) } else { Ok(()) }
    }

    pub fn update(&mut self, common: &mut Common, world: &mut World, seconds: f64) {
        self.link.wait(seconds, common.options.heartbeat_seconds());
        self.since_turn += seconds;
        if let Err(error) = self.listen(common, world) {
            self.leave(common, &error.to_string());
        }
        if self.link.silence > common.options.timeout_seconds {
            common.end(if self.link.answered { "the leader timed out" } else { NEVER_ANSWERED });
        }
        self.since_ping += seconds;
        if common.options.prediction_ticks > 0 && self.since_ping >= PING_SECONDS && self.is_playing() && !common.ended
        {
            self.since_ping = 0.0;
            self.link.send(&ToLeader::Ping);
        }
    }

    pub fn leave(&mut self, common: &mut Common, reason: &str) {
        if !common.ended {
            self.link.send(&ToLeader::Goodbye { reason: reason.into() });
            common.end(reason);
        }
    }

    /// Before the welcome it sends nothing, as that says which batches this leader lacks.
    pub fn send_input(&mut self, given: &Given) {
        if self.standing != Standing::Waiting {
            self.link.send(&ToLeader::Input { tick: given.tick, batch: given.batch.clone() });
        }
    }

    fn listen(&mut self, common: &mut Common, world: &mut World) -> Result<()> {
        while !common.ended
            && let Some(message) = self.link.next(limits::SNAPSHOT_BYTES + 4096)?
        {
            match message {
                ToGuest::Welcome { settings, last_sealed, resumes } => {
                    ensure!(self.standing == Standing::Waiting, Format, "the leader spoke out of turn");
                    ensure!(common.started || !resumes, Format, "the leader sent no snapshot");
                    common.options = common.options.with(settings)?;
                    self.standing = if resumes { Standing::Playing } else { Standing::Welcomed };
                    self.awaits_snapshot = !resumes;
                    common.orders.after(last_sealed).for_each(|given| self.send_input(given));
                    common.note_leader(self.leader);
                }
                ToGuest::Snapshot { bytes, term, ledger } => {
                    ensure!(self.standing != Standing::Waiting, Format, "the leader spoke out of turn");
                    self.take_snapshot(common, world, &bytes)?;
                    common.log.restart(Position { tick: world.tick(), term }, ledger);
                }
                ToGuest::Turn(turn) => self.take_turn(common, turn)?,
                ToGuest::Check(check) => {
                    self.leader_checks.push_back(check);
                    self.compare(common);
                }
                ToGuest::Goodbye { reason } => common.end(&reason),
                ToGuest::Resignation => self.has_leader_resigned = true,
            }
        }
        if common.ended {
            self.link.discard_incoming();
        }
        Ok(())
    }

    fn take_snapshot(&mut self, common: &mut Common, world: &mut World, bytes: &[u8]) -> Result<()> {
        if common.started {
            world.resync(bytes)?;
            common.events.push_back(SessionEvent::Resynced { player: common.options.player, tick: world.tick() });
        } else {
            world.join(bytes)?;
        }
        common.started = true;
        common.prediction.forget();
        self.standing = Standing::Playing;
        self.own_checks.clear();
        self.leader_checks.clear();
        self.diverged = false;
        self.awaits_snapshot = false;
        Ok(())
    }

    fn take_turn(&mut self, common: &mut Common, turn: Turn) -> Result<()> {
        let due = common.log.end();
        ensure!(self.is_playing() && turn.tick == due, Format, "turn {} came in place of {due}", turn.tick);
        check_player(turn.leader)?;
        for (player, batch) in &turn.batches {
            check_player(*player)?;
            Command::decode(&batch.commands)?;
        }
        common.log.waiting.push_back(turn);
        self.since_turn = 0.0;
        Ok(())
    }

    pub fn checked(&mut self, common: &mut Common, check: Check) {
        self.own_checks.push_back(check);
        self.compare(common);
    }

    fn compare(&mut self, common: &mut Common) {
        while let Some((&own, &theirs)) = self.own_checks.front().zip(self.leader_checks.front()) {
            // A new leader has not told this guest of every tick.
            if own.tick <= theirs.tick {
                self.own_checks.pop_front();
            }
            if theirs.tick <= own.tick {
                self.leader_checks.pop_front();
            }
            let differs = |part: usize| own.tick == theirs.tick && own.parts[part] != theirs.parts[part];
            let parts = (0..own.parts.len()).fold(0, |bits, part| bits | u32::from(differs(part)) << part);
            if parts != 0 && !std::mem::replace(&mut self.diverged, true) {
                let tick = own.tick;
                common.events.push_back(SessionEvent::Diverged { player: common.options.player, tick, parts });
                self.link.send(&ToLeader::Diverged { tick, parts });
                if common.options.resync {
                    self.want_snapshot();
                }
            }
        }
    }

    pub fn want_snapshot(&mut self) {
        if !std::mem::replace(&mut self.awaits_snapshot, true) {
            self.link.send(&ToLeader::WantSnapshot);
        }
    }
}
