//! Every other player's side: it takes the leader's snapshot and turns, and compares its checksums with the leader's.

use super::link::{Header, Link};
use super::message::{self, Check, ToGuest, ToLeader};
use super::{Common, SessionEvent};
use crate::error::ensure;
use crate::{Command, RULES_REVISION, Result, World, limits};
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

/// A leader of an earlier release refuses our packets, and cannot tell us so.
const NEVER_ANSWERED: &str =
    "the leader timed out with no answer: it is out of reach, or runs an earlier release of Throng";

pub(super) struct Guest {
    pub link: Link,
    own_checks: VecDeque<Check>,
    leader_checks: VecDeque<Check>,
    /// It has said so, and compares no more until a snapshot comes.
    diverged: bool,
    awaits_snapshot: bool,
}

impl Guest {
    pub fn new(packet_bytes: usize) -> Self {
        let mut link = Link::new(RandomState::new().hash_one(0) as u32, packet_bytes);
        message::send(&mut link, &ToLeader::Hello { rules: RULES_REVISION });
        Self { link, own_checks: [].into(), leader_checks: [].into(), diverged: false, awaits_snapshot: true }
    }

    /// A packet of an earlier connection is dropped.
    pub fn receive(&mut self, header: &Header, piece: &[u8]) -> Result<()> {
        if header.connection == self.link.connection { self.link.receive(header, piece) } else { Ok(()) }
    }

    pub fn update(&mut self, common: &mut Common, world: &mut World) {
        if let Err(error) = self.listen(common, world) {
            self.leave(common, &error.to_string());
        }
        if self.link.silence > common.options.timeout_seconds {
            common.end(if self.link.answered { "the leader timed out" } else { NEVER_ANSWERED });
        }
    }

    pub fn leave(&mut self, common: &mut Common, reason: &str) {
        if !common.ended {
            message::send(&mut self.link, &ToLeader::Goodbye { reason: reason.into() });
            common.end(reason);
        }
    }

    fn listen(&mut self, common: &mut Common, world: &mut World) -> Result<()> {
        while !common.ended
            && let Some(message) = message::next(&mut self.link, limits::SNAPSHOT_BYTES + 32)?
        {
            match message {
                ToGuest::Snapshot { bytes, input_delay, checksum_interval } => {
                    let options = super::SessionOptions { input_delay, checksum_interval, ..common.options };
                    options.check()?;
                    if common.started { world.resync(&bytes) } else { world.join(&bytes) }?;
                    let (player, tick) = (options.player, world.tick());
                    let again = std::mem::replace(&mut common.started, true);
                    common.events.extend(again.then_some(SessionEvent::Resynced { player, tick }));
                    common.options = options;
                    common.turns.clear();
                    self.own_checks.clear();
                    self.leader_checks.clear();
                    (self.diverged, self.awaits_snapshot) = (false, false);
                }
                ToGuest::Turn(turn) => {
                    let due = common.turns.back().map_or(world.tick(), |last| last.tick + 1);
                    ensure!(common.started && turn.tick == due, Format, "turn {} came in place of {due}", turn.tick);
                    for (player, commands) in &turn.batches {
                        super::check_player(*player).and(Command::decode(commands))?;
                    }
                    common.turns.push_back(turn);
                }
                ToGuest::Check(check) => {
                    self.leader_checks.push_back(check);
                    self.compare(common);
                }
                ToGuest::Late(players) => common.late = players,
                ToGuest::Goodbye { reason } => common.end(&reason),
            }
        }
        if common.ended {
            self.link.discard_incoming();
        }
        Ok(())
    }

    pub fn checked(&mut self, common: &mut Common, check: Check) {
        self.own_checks.push_back(check);
        self.compare(common);
    }

    fn compare(&mut self, common: &mut Common) {
        while let Some((&(tick, own), &(_, theirs))) = self.own_checks.front().zip(self.leader_checks.front()) {
            self.own_checks.pop_front();
            self.leader_checks.pop_front();
            let parts = (0..own.len()).fold(0, |bits, part| bits | u32::from(own[part] != theirs[part]) << part);
            if parts != 0 && !std::mem::replace(&mut self.diverged, true) {
                common.events.push_back(SessionEvent::Diverged { player: common.options.player, tick, parts });
                message::send(&mut self.link, &ToLeader::Diverged { tick, parts });
                if common.options.resync {
                    self.want_snapshot();
                }
            }
        }
    }

    pub fn want_snapshot(&mut self) {
        if !std::mem::replace(&mut self.awaits_snapshot, true) {
            message::send(&mut self.link, &ToLeader::WantSnapshot);
        }
    }
}
