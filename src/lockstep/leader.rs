//! The leader's side: it admits guests, seals a turn for each tick, and has the state that counts.
//!
//! Once the game has begun it waits for nobody. A guest's commands go into the turn that they are meant for, or into the
//! next if they come late. So a slow line or a guest who stops delays only that guest.

use super::allowance::Allowance;
use super::message::{Batch, Ledger, Position, ToGuest, ToLeader, Turn};
use super::{Common, SessionEvent, members_of};
use crate::error::ensure;
use crate::link::{self, Closed, Header, Link};
use crate::world::{PendingSave, SaveRoom};
use crate::{Command, RULES_REVISION, Result, World, limits};
use std::collections::{BTreeMap, VecDeque};

/// The most bytes, apart from its snapshot, that are kept for a guest who does not confirm them: two of the largest
/// batches.
const BACKLOG_BYTES: u64 = 2 * limits::COMMAND_BYTES as u64;
/// The characters of a guest's own reason for leaving that are reported.
const REASON_CHARACTERS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It has not said hello yet.
    Stranger,
    /// It has no state that this leader's turns would fit.
    Admitted,
    /// It gets the snapshot that is being made, and then all that has been said since.
    Saving,
    Playing,
    /// Its link stays until it falls silent, so that the goodbye is confirmed.
    Gone,
}

struct Member {
    link: Link,
    standing: Standing,
    wants_snapshot: bool,
    /// Its allowance has paid for the next one.
    is_owed_snapshot: bool,
    /// It may report that once for each snapshot.
    has_diverged: bool,
    snapshot_end: u64,
    /// Its batches that are in no turn yet, each with the tick that it is meant for.
    inputs: VecDeque<(u64, Batch)>,
    input_bytes: usize,
}

/// A snapshot that is being made while the game goes on.
struct Saving {
    save: PendingSave,
    position: Position,
    ledger: Ledger,
    messages_since: Vec<Vec<u8>>,
}

pub(super) struct Leader {
    term: u32,
    members: BTreeMap<u32, Member>,
    allowances: Vec<Allowance>,
    closed: Closed,
    room: Option<SaveRoom>,
    saving: Option<Saving>,
    /// A bit for each who played under the last leader, and has not come over yet.
    expected: u64,
    seconds_in_office: f64,
    /// A bit for each to whom a claim is due, and the seconds since the last ones were.
    claims_due: u64,
    since_claims: f64,
}

impl Leader {
    pub fn new(expected: u64) -> Self {
        Self {
            term: link::random_number(),
            members: BTreeMap::new(),
            allowances: vec![Allowance::default(); limits::PLAYERS],
            closed: Closed::default(),
            room: None,
            saving: None,
            expected,
            seconds_in_office: 0.0,
            claims_due: 0,
            since_claims: 0.0,
        }
    }

    pub fn next_packet(&mut self, common: &Common) -> Option<(u32, Vec<u8>)> {
        if let Some(player) = members_of(self.claims_due).next() {
            self.claims_due &= !(1 << player);
            return Some((player, link::claim(self.supporters(common))));
        }
        self.members.iter_mut().find_map(|(&player, member)| Some((player, member.link.packet()?)))
    }

    pub fn is_flushed(&self) -> bool {
        self.members.values().all(|member| member.link.is_flushed())
    }

    /// A bit for each guest who is in the game and passes a test.
    fn guests(&self, test: impl Fn(&Member) -> bool) -> u64 {
        let passing = self.members.iter().filter(|(_, member)| member.is_present() && test(member));
        passing.fold(0, |bits, (player, _)| bits | 1 << player)
    }

    fn players(&self, common: &Common) -> u64 {
        self.guests(|_| true) | self.expected | 1 << common.options.player
    }

    /// A bit for each guest who does not have the state yet.
    pub fn loading(&self) -> u64 {
        self.guests(|member| member.standing != Standing::Playing || !member.has_snapshot())
    }

    /// A bit for each player who may have gone over to another leader.
    fn missed(&self, common: &Common) -> u64 {
        self.expected | self.guests(|member| member.link.silence > common.options.takeover_seconds)
    }

    /// The players who are sure to be with this leader, itself included.
    fn supporters(&self, common: &Common) -> u32 {
        (self.players(common) & !self.missed(common)).count_ones()
    }

    /// Whether it should follow another who claims to lead. It believes no more than it can see for itself: one who
    /// hears most of the players never yields.
    pub fn yields_to(&self, common: &Common, rival: u32, claimed_supporters: u32) -> bool {
        let missed = self.missed(common);
        let theirs = claimed_supporters.min(missed.count_ones());
        let own = self.supporters(common);
        missed >> rival & 1 != 0 && (theirs > own || (theirs == own && rival < common.options.player))
    }

    pub fn broadcast(&mut self, message: &ToGuest) {
        let bytes = link::encode(message);
        for member in self.members.values_mut().filter(|member| member.standing == Standing::Playing) {
            member.link.write(&bytes);
        }
        if let Some(saving) = &mut self.saving {
            saving.messages_since.push(bytes);
        }
    }

    pub fn receive(&mut self, common: &mut Common, player: u32, header: &Header, piece: &[u8]) -> Result<()> {
        if let Some(member) = self.members.get_mut(&player).filter(|own| own.link.connection == header.connection) {
            return member.link.receive(header, piece);
        }
        if !common.ended && self.closed.admits(header) {
            let mut link = Link::new(header.connection, common.options.packet_bytes);
            link.receive(header, piece)?;
            self.forget(common, player, "it connected again");
            self.members.insert(player, Member::new(link));
        }
        Ok(())
    }

    pub fn dismiss(&mut self, common: &mut Common, player: u32, reason: &str) -> bool {
        let Some(member) = self.members.get_mut(&player).filter(|own| own.standing != Standing::Gone) else {
            return false;
        };
        member.standing = Standing::Gone;
        member.link.send(&ToGuest::Goodbye { reason: reason.into() });
        common.events.push_back(SessionEvent::Disconnected { player, reason: reason.into() });
        true
    }

    /// Hands the game over to the guests who have its state.
    pub fn leave(&mut self, common: &mut Common) {
        const REASON: &str = "the leader left";
        let goes_on = common.options.takeover_seconds > 0.0 && common.started;
        self.saving = None;
        for member in self.members.values_mut().filter(|member| member.standing != Standing::Gone) {
            let stays = goes_on && member.standing == Standing::Playing;
            let farewell = if stays { ToGuest::Resignation } else { ToGuest::Goodbye { reason: REASON.into() } };
            member.link.send(&farewell);
            member.standing = Standing::Gone;
        }
        self.expected = 0;
        common.end(REASON);
    }

    fn forget(&mut self, common: &mut Common, player: u32, reason: &str) {
        self.dismiss(common, player, reason);
        if let Some(member) = self.members.remove(&player) {
            self.closed.add(&member.link);
        }
    }

    pub fn update(&mut self, common: &mut Common, world: &mut World, seconds: f64) {
        self.allowances.iter_mut().for_each(|allowance| allowance.wait(seconds));
        for player in Vec::from_iter(self.members.keys().copied()) {
            if let Err(error) = self.listen(common, player, seconds) {
                self.dismiss(common, player, &error.to_string());
            }
            let member = &self.members[&player];
            if member.link.silence > common.options.timeout_seconds {
                self.forget(common, player, "it timed out");
            } else if member.backlog() > BACKLOG_BYTES {
                self.forget(common, player, "it fell too far behind");
            }
        }
        if self.saving.is_none() {
            self.begin_saving(common, world);
        }
        self.finish_saving(common, seconds);
        self.call_the_missed(common, seconds);
        let ready = self.players(common) & !self.loading();
        common.started |= ready.count_ones() >= common.options.players_to_start;
    }

    fn call_the_missed(&mut self, common: &mut Common, seconds: f64) {
        self.seconds_in_office += seconds;
        if self.seconds_in_office > common.options.timeout_seconds {
            let timed_out = |player| SessionEvent::Disconnected { player, reason: "it timed out".into() };
            common.events.extend(members_of(std::mem::take(&mut self.expected)).map(timed_out));
        }
        self.since_claims += seconds;
        if common.options.takeover_seconds > 0.0 && self.since_claims >= common.options.heartbeat_seconds() {
            self.since_claims = 0.0;
            self.claims_due = self.missed(common);
        }
    }

    fn listen(&mut self, common: &mut Common, player: u32, seconds: f64) -> Result<()> {
        let Some(member) = self.members.get_mut(&player) else { return Ok(()) };
        member.link.wait(seconds, common.options.heartbeat_seconds());
        if member.standing == Standing::Gone {
            member.link.discard_incoming();
        }
        while let Some(message) = member.link.next(common.options.order_bytes)? {
            let is_hello = matches!(message, ToLeader::Hello { .. });
            ensure!(is_hello == (member.standing == Standing::Stranger), Format, "it spoke out of turn");
            match message {
                ToLeader::Hello { rules, position } => {
                    ensure!(rules == RULES_REVISION, Mismatch, "its rules are revision {rules}, not {RULES_REVISION}");
                    self.expected &= !(1 << player);
                    member.welcome(common, player, position, &mut self.allowances[player as usize]);
                }
                ToLeader::Input { tick, batch } => member.take_input(common, tick, batch)?,
                ToLeader::Diverged { tick, parts } => {
                    if !std::mem::replace(&mut member.has_diverged, true) {
                        common.events.push_back(SessionEvent::Diverged { player, tick, parts });
                    }
                }
                ToLeader::WantSnapshot => member.wants_snapshot = true,
                ToLeader::Goodbye { reason } => {
                    self.dismiss(common, player, &String::from_iter(reason.chars().take(REASON_CHARACTERS)));
                    break;
                }
                ToLeader::Ping => {}
            }
        }
        Ok(())
    }

    /// One snapshot serves all who may have one now. The frames before it make room for it.
    fn begin_saving(&mut self, common: &mut Common, world: &mut World) {
        for (&player, member) in &mut self.members {
            let waits = member.is_present() && member.wants_snapshot && member.has_snapshot();
            if waits && !member.is_owed_snapshot {
                member.is_owed_snapshot = self.allowances[player as usize].take_snapshot();
            }
        }
        let owed = self.guests(|member| member.is_owed_snapshot);
        let room = self.room.take();
        if owed == 0 {
            return;
        }
        let mut room = room.unwrap_or_default();
        if common.started && !room.prepare(world) {
            self.room = Some(room);
            return;
        }
        for (&player, member) in self.members.iter_mut().filter(|(player, _)| owed >> **player & 1 != 0) {
            if member.standing == Standing::Playing {
                common.events.push_back(SessionEvent::Resynced { player, tick: world.tick() });
            }
            member.standing = Standing::Saving;
            member.wants_snapshot = false;
            member.is_owed_snapshot = false;
        }
        let waiting = common.log.waiting.iter().map(|turn| link::encode(&ToGuest::Turn(turn.clone())));
        self.saving = Some(Saving {
            save: world.save_later(room),
            position: common.log.position,
            ledger: common.log.ledger.clone(),
            messages_since: waiting.collect(),
        });
    }

    fn finish_saving(&mut self, common: &mut Common, seconds: f64) {
        // Before the game has begun, there are no frames to spare.
        let Some(saving) = self.saving.take_if(|saving| saving.save.is_due(seconds) || !common.started) else { return };
        let Saving { save, position, ledger, messages_since } = saving;
        let snapshot = |bytes: Vec<u8>| ToGuest::Snapshot { bytes: bytes.into(), term: position.term, ledger };
        let snapshot = save.finish().map(|bytes| link::encode(&snapshot(bytes)));
        for player in members_of(self.guests(|member| member.standing == Standing::Saving)) {
            match (&snapshot, self.members.get_mut(&player)) {
                (Ok(snapshot), Some(member)) => member.send_snapshot(snapshot, &messages_since),
                (Err(error), _) => _ = self.dismiss(common, player, &error.to_string()),
                (Ok(_), None) => {}
            }
        }
    }

    /// Seals the turn of the next tick.
    pub fn seal(&mut self, common: &mut Common, tick_seconds: f64) {
        let (tick, leader) = (common.log.end(), common.options.player);
        let own = common.orders.due(common.log.last_sealed(leader), tick);
        let mut batches = Vec::from_iter(own.map(|batch| (leader, batch.clone())));
        self.allowances.iter_mut().for_each(|allowance| allowance.tick(tick_seconds));
        for (&player, member) in self.members.iter_mut().filter(|(_, member)| member.is_present()) {
            let allowance = &mut self.allowances[player as usize];
            let mut is_due = |(meant_for, batch): &mut (u64, Batch)| {
                *meant_for <= tick && allowance.take_orders(batch.bytes(), common.options.order_bytes)
            };
            while let Some((_, batch)) = member.inputs.pop_front_if(&mut is_due) {
                member.input_bytes -= batch.bytes();
                batches.push((player, batch));
            }
        }
        let (players, missed) = (self.players(common), self.missed(common));
        let turn = Turn { tick, leader, term: self.term, players, missed, batches };
        self.broadcast(&ToGuest::Turn(turn.clone()));
        common.log.waiting.push_back(turn);
    }
}

impl Member {
    fn new(link: Link) -> Self {
        Self {
            link,
            standing: Standing::Stranger,
            wants_snapshot: false,
            is_owed_snapshot: false,
            has_diverged: false,
            snapshot_end: 0,
            inputs: VecDeque::new(),
            input_bytes: 0,
        }
    }

    fn is_present(&self) -> bool {
        match self.standing {
            Standing::Admitted | Standing::Saving | Standing::Playing => true,
            Standing::Stranger | Standing::Gone => false,
        }
    }

    /// Whether it has confirmed the last that it was sent.
    fn has_snapshot(&self) -> bool {
        self.link.confirmed() >= self.snapshot_end
    }

    /// The bytes after its snapshot that it has not confirmed.
    fn backlog(&self) -> u64 {
        self.link.written() - self.link.confirmed().max(self.snapshot_end)
    }

    /// Past turns can be as large as a snapshot, so they count as one.
    fn welcome(&mut self, common: &Common, player: u32, position: Option<Position>, allowance: &mut Allowance) {
        let turns = position.and_then(|position| common.log.after(position)).filter(|_| allowance.take_snapshot());
        let resumes = turns.is_some();
        let last_sealed = common.log.last_sealed(player);
        self.link.send(&ToGuest::Welcome { settings: common.options.settings(), last_sealed, resumes });
        for turn in turns.into_iter().flatten() {
            self.link.send(&ToGuest::Turn(turn.clone()));
        }
        self.standing = if resumes { Standing::Playing } else { Standing::Admitted };
        self.wants_snapshot = !resumes;
    }

    fn take_input(&mut self, common: &Common, tick: u64, batch: Batch) -> Result<()> {
        let most = common.options.order_bytes;
        ensure!(self.input_bytes + batch.bytes() <= most, Limit, "it gave more than {most} bytes of orders at once");
        Command::decode(&batch.commands)?;
        // It may have played on under another leader, far beyond this one's tick.
        let latest = common.log.end() + u64::from(common.options.input_delay + super::options::MOST_PREDICTED);
        self.input_bytes += batch.bytes();
        self.inputs.push_back((tick.min(latest), batch));
        Ok(())
    }

    fn send_snapshot(&mut self, snapshot: &[u8], messages_since: &[Vec<u8>]) {
        self.link.write(snapshot);
        self.snapshot_end = self.link.written();
        messages_since.iter().for_each(|message| self.link.write(message));
        self.standing = Standing::Playing;
        self.has_diverged = false;
    }
}
