//! Player 0's side: it admits guests, seals each turn once all input for it is in, and has the state that counts.

use super::link::{Header, Link};
use super::message::{self, ToGuest, ToLeader, Turn};
use super::{Common, SessionEvent};
use crate::error::ensure;
use crate::{Command, RULES_REVISION, Result, World, limits};
use std::collections::{BTreeMap, VecDeque};

/// The others play on while a guest takes its snapshot, and for this many ticks more while it catches up.
const CATCH_UP_TICKS: u64 = 300;
/// Closed connections whose stray packets are still told apart from a new player's.
const REMEMBERED: usize = 1024;
/// The most bytes, apart from its snapshot, that are kept for a guest who does not confirm them: two of the largest
/// batches.
const BACKLOG_BYTES: u64 = 2 * limits::COMMAND_BYTES as u64;

struct Member {
    link: Link,
    admitted: bool,
    /// Its link stays until it falls silent, so that the goodbye is confirmed.
    gone: bool,
    /// The first tick for which it has given no input.
    promised: u64,
    /// The first turn that waits for it.
    awaited_from: Option<u64>,
    snapshot_end: u64,
}

#[derive(Default)]
pub(super) struct Leader {
    members: BTreeMap<u32, Member>,
    closed: VecDeque<u32>,
    /// Ticks, players and commands that are in no turn yet.
    inputs: Vec<(u64, u32, Vec<u8>)>,
    sealed: u64,
}

impl Leader {
    pub fn new(tick: u64) -> Self {
        Self { sealed: tick, ..Self::default() }
    }

    pub fn links(&mut self) -> impl Iterator<Item = (u32, &mut Link)> {
        self.members.iter_mut().map(|(&player, member)| (player, &mut member.link))
    }

    pub fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        self.links().find_map(|(player, link)| Some((player, link.packet()?)))
    }

    pub fn is_flushed(&self) -> bool {
        self.members.values().all(|member| member.link.is_flushed())
    }

    fn present(&self) -> impl Iterator<Item = (u32, &Member)> {
        self.members.iter().filter(|(_, member)| member.admitted && !member.gone).map(|(&player, own)| (player, own))
    }

    pub fn players(&self) -> u64 {
        self.present().fold(1, |bits, (player, _)| bits | 1 << player)
    }

    pub fn broadcast(&mut self, message: &ToGuest) {
        for member in self.members.values_mut().filter(|member| member.admitted && !member.gone) {
            message::send(&mut member.link, message);
        }
    }

    pub fn receive(&mut self, common: &mut Common, player: u32, header: &Header, piece: &[u8]) -> Result<()> {
        if let Some(member) = self.members.get_mut(&player).filter(|own| own.link.connection == header.connection) {
            return member.link.receive(header, piece);
        }
        if header.is_opening() && !common.ended && !self.closed.contains(&header.connection) {
            let mut link = Link::new(header.connection, common.options.packet_bytes);
            link.receive(header, piece)?;
            self.forget(common, player, "it connected again");
            self.members.insert(player, Member::new(link));
        }
        Ok(())
    }

    pub fn dismiss(&mut self, common: &mut Common, player: u32, reason: &str) -> bool {
        let Some(member) = self.members.get_mut(&player).filter(|member| !member.gone) else { return false };
        member.gone = true;
        message::send(&mut member.link, &ToGuest::Goodbye { reason: reason.into() });
        common.events.push_back(SessionEvent::Disconnected { player, reason: reason.into() });
        true
    }

    fn forget(&mut self, common: &mut Common, player: u32, reason: &str) {
        self.dismiss(common, player, reason);
        if let Some(member) = self.members.remove(&player) {
            self.remember_closed(member.link.connection);
        }
    }

    fn remember_closed(&mut self, connection: u32) {
        if self.closed.len() == REMEMBERED {
            self.closed.pop_front();
        }
        self.closed.push_back(connection);
    }

    pub fn update(&mut self, common: &mut Common, world: &mut World) {
        for player in Vec::from_iter(self.members.keys().copied()) {
            if let Err(error) = self.listen(common, world, player) {
                self.dismiss(common, player, &error.to_string());
            }
            let member = &self.members[&player];
            if member.link.silence > common.options.timeout_seconds {
                self.forget(common, player, "it timed out");
            } else if member.backlog() > BACKLOG_BYTES {
                self.forget(common, player, "it fell too far behind");
            }
        }
        self.seal(common);
        let late = if common.turns.is_empty() { self.missing() } else { 0 };
        if std::mem::replace(&mut common.late, late) != late {
            self.broadcast(&ToGuest::Late(late));
        }
    }

    fn listen(&mut self, common: &mut Common, world: &mut World, player: u32) -> Result<()> {
        while let Some(member) = self.members.get_mut(&player) {
            if member.gone {
                member.link.discard_incoming();
            }
            let Some(message) = message::next(&mut member.link, limits::COMMAND_BYTES + 32)? else { break };
            ensure!(member.admitted != matches!(message, ToLeader::Hello { .. }), Format, "it spoke out of turn");
            match message {
                ToLeader::Hello { rules } => {
                    ensure!(rules == RULES_REVISION, Mismatch, "its rules are revision {rules}, not {RULES_REVISION}");
                    member.admitted = true;
                    member.send_snapshot(common, world)?;
                }
                ToLeader::Input { tick, commands } => {
                    let possible = member.promised..self.sealed + u64::from(common.options.input_delay);
                    ensure!(possible.contains(&tick), Format, "it gave input for tick {tick}, which it cannot be at");
                    Command::decode(&commands)?;
                    member.promised = tick + 1;
                    let grace = if tick >= self.sealed { 0 } else { CATCH_UP_TICKS };
                    if member.has_snapshot() {
                        member.awaited_from = Some(member.awaited_from.unwrap_or(u64::MAX).min(self.sealed + grace));
                    }
                    self.input(tick, player, commands);
                }
                ToLeader::Diverged { tick, parts } => {
                    common.events.push_back(SessionEvent::Diverged { player, tick, parts });
                }
                ToLeader::WantSnapshot => {
                    ensure!(member.has_snapshot(), Format, "it asked for two snapshots at once");
                    member.send_snapshot(common, world)?;
                    common.events.push_back(SessionEvent::Resynced { player, tick: world.tick() });
                }
                ToLeader::Goodbye { reason } => _ = self.dismiss(common, player, &reason),
            }
        }
        Ok(())
    }

    pub fn input(&mut self, tick: u64, player: u32, commands: Vec<u8>) {
        if !commands.is_empty() {
            self.inputs.push((tick, player, commands));
        }
    }

    /// The guests that the next turn waits for.
    fn missing(&self) -> u64 {
        let owes =
            |own: &Member| own.promised <= self.sealed && own.awaited_from.is_some_and(|from| from <= self.sealed);
        self.present().filter(|(_, member)| owes(member)).fold(0, |bits, (player, _)| bits | 1 << player)
    }

    /// Input that comes after its turn was sealed, as a guest's does while it catches up, goes in the next.
    pub fn seal(&mut self, common: &mut Common) {
        let short = self.players().count_ones() < common.options.players_to_start && !common.started;
        while !short && !common.ended && self.sealed < common.promised && self.missing() == 0 {
            let (tick, players) = (self.sealed, self.players());
            let due = self.inputs.extract_if(.., |input| input.0 <= tick);
            let turn = Turn { tick, players, batches: due.map(|(_, player, commands)| (player, commands)).collect() };
            self.broadcast(&ToGuest::Turn(turn.clone()));
            common.turns.push_back(turn);
            (self.sealed, common.started) = (tick + 1, true);
        }
    }
}

impl Member {
    fn new(link: Link) -> Self {
        Self { link, admitted: false, gone: false, promised: 0, awaited_from: None, snapshot_end: 0 }
    }

    fn has_snapshot(&self) -> bool {
        self.link.confirmed() >= self.snapshot_end
    }

    /// The bytes after its snapshot that it has not confirmed.
    fn backlog(&self) -> u64 {
        self.link.written() - self.link.confirmed().max(self.snapshot_end)
    }

    fn send_snapshot(&mut self, common: &Common, world: &mut World) -> Result<()> {
        let (input_delay, checksum_interval) = (common.options.input_delay, common.options.checksum_interval);
        message::send(&mut self.link, &ToGuest::Snapshot { bytes: world.save()?, input_delay, checksum_interval });
        self.snapshot_end = self.link.written();
        // Before the first turn there is nothing to catch up on.
        self.awaited_from = (!common.started).then_some(common.promised);
        common.turns.iter().for_each(|turn| message::send(&mut self.link, &ToGuest::Turn(turn.clone())));
        Ok(())
    }
}
