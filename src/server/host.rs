//! The server's side: it admits clients, runs their orders, and sends each its frames as fast as its line takes them.

use super::message::{ToClient, ToServer, mark_of};
use super::{RESEND_SECONDS, ServerOptions, Viewpoint};
use crate::error::{bail, ensure};
use crate::link::{self, Clock, Closed, Link};
use crate::lockstep::{Allowance, Endpoint, SessionEvent, Status};
use crate::world::check_player;
use crate::world::replica::Feeds;
use crate::{Command, Filter, RULES_REVISION, RayHit, Result, TickEnd, World, limits, math};
use std::collections::{BTreeMap, VecDeque};

/// A client gets no new frame while one has gone unconfirmed for so many seconds.
const PATIENCE_SECONDS: f64 = 1.0;
/// The most bytes that wait for a client's next frame.
const BACKLOG_BYTES: usize = 2 * limits::GAME_BYTES;
/// What a batch of orders counts for beside its bytes.
pub(super) const BATCH_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It has not said hello yet.
    Stranger,
    Playing,
    /// Its link stays until it falls silent, so that the goodbye is confirmed.
    Gone,
}

struct Member {
    link: Link,
    standing: Standing,
    /// Batches that have not run, each with the bytes that it counts for.
    orders: VecDeque<(usize, Vec<Command>)>,
    order_bytes: usize,
    /// For each frame that is not confirmed, where it ends in the stream and when it was written.
    frames: VecDeque<(u64, f64)>,
}

/// What a player has used. It goes with the number, so connecting again gains nothing.
#[derive(Clone, Copy, Default)]
struct Account {
    orders: Allowance,
    /// Bytes of frames that it has yet to earn.
    debt: f64,
}

/// Runs a world, and tells each client what it may know of that. Give every call the world that it was made with.
///
/// A client sees through the eyes of the teams that it is [tied](Command::TiePlayer) to, and has the rights of a tied
/// player. The game's own orders go straight to the world.
pub struct Server {
    options: ServerOptions,
    members: BTreeMap<u32, Member>,
    accounts: Vec<Account>,
    closed: Closed,
    feeds: Feeds,
    events: VecDeque<SessionEvent>,
    clock: Clock,
    /// As the clock counts them.
    seconds: f64,
    /// That of its world, when it last saw that.
    tick: u64,
    /// The members before this one have no packet to send.
    next_sender: u32,
    is_in_step: bool,
    ended: bool,
}

impl Server {
    /// Serves a world from now on.
    pub fn new(world: &mut World, options: ServerOptions) -> Result<Self> {
        options.check()?;
        ensure!(!world.is_lockstep(), Refused, "the world is in lockstep, or is a client's");
        world.check_between_ticks("start a server")?;
        Ok(Self {
            options,
            members: BTreeMap::new(),
            accounts: vec![Account::default(); limits::PLAYERS],
            closed: Closed::default(),
            feeds: Feeds::new(world),
            events: VecDeque::new(),
            clock: Clock::default(),
            seconds: 0.0,
            tick: world.tick(),
            next_sender: 0,
            is_in_step: false,
            ended: false,
        })
    }

    /// What a player is shown.
    pub fn viewpoint(&self, player: u32) -> Result<Viewpoint> {
        check_player(player)?;
        Ok(self.feeds.viewpoints[player as usize])
    }

    /// Changes that, whether or not the player is here yet. It stays with the player's number.
    pub fn set_viewpoint(&mut self, player: u32, viewpoint: Viewpoint) -> Result<()> {
        check_player(player)?;
        viewpoint.check()?;
        self.feeds.viewpoints[player as usize] = viewpoint;
        Ok(())
    }

    /// Tells all clients of the world's variable, the game's own state and agents' own state that have this name.
    pub fn share(&mut self, name: &str) -> Result<()> {
        self.feeds.share(name)
    }

    /// Like [`World::raycast`], among the agents as a client showed them when its world was at `tick` and drew at `alpha`.
    ///
    /// It goes back by a second at most. Walls are as they are now, and so is all that the filter asks.
    #[allow(clippy::too_many_arguments, reason = "those of a raycast, and the moment")]
    pub fn raycast(
        &self,
        world: &World,
        player: u32,
        tick: u64,
        alpha: f32,
        from: [f32; 3],
        to: [f32; 3],
        filter: Filter,
        walls: bool,
    ) -> Result<Option<RayHit>> {
        check_player(player)?;
        ensure!(tick > 0, Argument, "no client shows tick 0");
        math::check_range("alpha", alpha, 0.0, 1.0)?;
        self.feeds.raycast(world, player, tick as f64 - 1.0 + f64::from(alpha), [from, to], filter, walls)
    }

    /// Says whether there was such a client.
    fn send_away(&mut self, player: u32, reason: &str) -> bool {
        let Some(member) = self.members.get_mut(&player).filter(|own| own.standing != Standing::Gone) else {
            return false;
        };
        member.link.send(&ToClient::Goodbye { reason: reason.into() });
        member.orders.clear();
        self.next_sender = 0;
        self.events.push_back(SessionEvent::Disconnected { player, reason: reason.into() });
        if std::mem::replace(&mut member.standing, Standing::Gone) == Standing::Playing {
            self.feeds.close(player);
            self.events.push_back(SessionEvent::Left { player, tick: self.tick });
        }
        true
    }

    fn forget(&mut self, player: u32, reason: &str) {
        self.send_away(player, reason);
        if let Some(member) = self.members.remove(&player) {
            self.closed.add(&member.link);
        }
    }

    fn end(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.ended, true) {
            (0..limits::PLAYERS as u32).for_each(|player| _ = self.send_away(player, reason));
            self.events.push_back(SessionEvent::Ended { reason: reason.into() });
        }
    }

    fn listen(&mut self, world: &World, player: u32, seconds: f64) -> Result<()> {
        let Some(member) = self.members.get_mut(&player) else { return Ok(()) };
        let ServerOptions { frame_ticks, order_bytes, .. } = self.options;
        member.link.wait(seconds, RESEND_SECONDS);
        if member.standing == Standing::Gone {
            member.link.discard_incoming();
        }
        while let Some(message) = member.link.next(order_bytes)? {
            let is_hello = matches!(message, ToServer::Hello { .. });
            ensure!(is_hello == (member.standing == Standing::Stranger), Format, "it spoke out of turn");
            match message {
                ToServer::Hello { rules, content } => {
                    ensure!(rules == RULES_REVISION, Mismatch, "its rules are revision {rules}, not {RULES_REVISION}");
                    ensure!(content == mark_of(world.content()), Mismatch, "its content is not the server's");
                    member.link.send(&ToClient::Welcome { player, frame_ticks, order_bytes });
                    member.standing = Standing::Playing;
                    self.feeds.open(player);
                    self.events.push_back(SessionEvent::Joined { player, tick: world.tick() });
                }
                ToServer::Orders(bytes) => {
                    let size = bytes.len() + BATCH_BYTES;
                    member.order_bytes += size;
                    ensure!(
                        member.order_bytes <= order_bytes,
                        Limit,
                        "it gave more than {order_bytes} bytes of orders at once"
                    );
                    member.orders.push_back((size, Command::decode(&bytes)?));
                }
                ToServer::LookAt(centre) => {
                    math::check_point("its viewpoint", &centre)?;
                    let viewpoint = &mut self.feeds.viewpoints[player as usize];
                    if !viewpoint.fixed && !viewpoint.follows.is_some() {
                        viewpoint.centre = centre;
                    }
                }
                ToServer::Goodbye => bail!(Refused, "it left"),
            }
        }
        Ok(())
    }

    fn submit_orders(&mut self, world: &mut World) -> Result<()> {
        for (&player, member) in &mut self.members {
            let allowance = &mut self.accounts[player as usize].orders;
            let mut commands = Vec::new();
            while let Some((size, batch)) =
                member.orders.pop_front_if(|(size, _)| allowance.take_orders(*size, self.options.order_bytes))
            {
                member.order_bytes -= size;
                commands.extend(batch);
            }
            if !commands.is_empty() {
                Feeds::submit(world, player, commands)?;
            }
        }
        Ok(())
    }

    /// Clients take turns, so that every tick writes about as much.
    fn write_frames(&mut self, world: &World) {
        let tick_seconds = f64::from(world.content().tick_seconds());
        let earned = self.options.bytes_per_second as f64 * tick_seconds;
        for account in &mut self.accounts {
            account.orders.tick(tick_seconds);
            account.debt = (account.debt - earned).max(0.0);
        }
        let mut due = 0;
        for (&player, member) in self.members.iter_mut().filter(|(_, own)| own.standing == Standing::Playing) {
            while member.frames.pop_front_if(|(end, _)| *end <= member.link.confirmed()).is_some() {}
            let has_its_turn = (self.tick + u64::from(player)).is_multiple_of(self.options.frame_ticks.into());
            let keeps_up = member.frames.front().is_none_or(|(_, written)| self.seconds - written < PATIENCE_SECONDS);
            let can_pay = self.accounts[player as usize].debt < self.options.bytes_per_second as f64;
            due |= u64::from(has_its_turn && keeps_up && can_pay) << player;
        }
        self.feeds.write(world, due, |player, bytes| {
            if let Some(member) = self.members.get_mut(&player) {
                member.link.send(&ToClient::Frame(serde_bytes::Bytes::new(bytes)));
                member.frames.push_back((member.link.written(), self.seconds));
                self.accounts[player as usize].debt += bytes.len() as f64;
            }
        });
        self.next_sender = 0;
    }
}

impl Endpoint for Server {
    fn submit(&mut self, _commands: Vec<Command>) -> Result<()> {
        bail!(Refused, "a server's own orders go straight to its world")
    }

    fn receive(&mut self, from: u32, packet: &[u8]) -> Result<()> {
        check_player(from)?;
        let (header, piece) = link::parse(packet, self.options.packet_bytes)?;
        self.next_sender = 0;
        if let Some(member) = self.members.get_mut(&from).filter(|own| own.link.connection == header.connection) {
            return member.link.receive(&header, piece);
        }
        if !self.ended && self.closed.admits(&header) {
            let mut link = Link::new(header.connection, self.options.packet_bytes).repeating_once();
            link.receive(&header, piece)?;
            self.forget(from, "it connected again");
            let (orders, frames) = (VecDeque::new(), VecDeque::new());
            self.members.insert(from, Member { link, standing: Standing::Stranger, orders, order_bytes: 0, frames });
        }
        Ok(())
    }

    fn update(&mut self, world: &mut World, now: f64) -> Result<()> {
        world.check_between_ticks("update a server")?;
        let seconds = self.clock.advance(now)?;
        (self.seconds, self.tick, self.next_sender) = (self.seconds + seconds, world.tick(), 0);
        for player in Vec::from_iter(self.members.keys().copied()) {
            if let Err(error) = self.listen(world, player, seconds) {
                self.send_away(player, &error.to_string());
            }
            if self.members[&player].link.silence > self.options.timeout_seconds {
                self.forget(player, "it timed out");
            } else if self.feeds.backlog(player) > BACKLOG_BYTES {
                self.forget(player, "it fell too far behind");
            }
        }
        Ok(())
    }

    fn begin_step(&mut self, world: &mut World) -> Result<bool> {
        world.check_between_ticks("begin another tick")?;
        self.submit_orders(world)?;
        world.begin_served_tick()?;
        self.is_in_step = true;
        Ok(true)
    }

    fn end_step(&mut self, world: &mut World) -> Result<TickEnd> {
        ensure!(self.is_in_step, Refused, "the server has begun no tick, so there is none to end");
        // If the host has closed the window through the world, the server's own part is still to be done.
        if world.is_in_rules() && world.end_tick()? == TickEnd::Again {
            return Ok(TickEnd::Again);
        }
        self.is_in_step = false;
        self.tick = world.tick();
        if !self.feeds.fits(world) {
            self.end("the server has other content now");
        }
        if !self.ended {
            self.write_frames(world);
        }
        Ok(TickEnd::Done)
    }

    fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        let mut members = self.members.range_mut(self.next_sender..);
        let (player, packet) = members.find_map(|(&player, member)| Some((player, member.link.packet()?)))?;
        self.next_sender = player;
        Some((player, packet))
    }

    fn next_event(&mut self) -> Option<SessionEvent> {
        self.events.pop_front()
    }

    fn status(&self) -> Status {
        let playing = self.members.iter().filter(|(_, member)| member.standing == Standing::Playing);
        Status {
            ready_ticks: usize::from(!self.ended),
            players: playing.fold(0, |bits, (player, _)| bits | 1 << player),
            ended: self.ended,
            flushed: self.members.values().all(|member| member.link.is_flushed()),
            ..Status::default()
        }
    }

    fn dismiss(&mut self, player: u32) -> Result<()> {
        ensure!(self.send_away(player, "it was dismissed"), NotFound, "player {player} is no client");
        Ok(())
    }

    fn leave(&mut self) {
        self.end("the server left");
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Server of {} clients", self.status().players.count_ones())
    }
}
