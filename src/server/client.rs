//! A client's side: it sends its player's orders, and shows the server's frames a little after they were written.

use super::host::BATCH_BYTES;
use super::message::{ToClient, ToServer, mark_of};
use super::{ClientOptions, RESEND_SECONDS};
use crate::error::{bail, ensure};
use crate::link::{self, Clock, Link};
use crate::lockstep::{Allowance, Endpoint, SessionEvent, Status};
use crate::world::replica::Mirror;
use crate::{Command, RULES_REVISION, Result, TickEnd, World, limits, math};
use std::collections::VecDeque;

/// Metres by which a viewpoint must move for the server to be told.
const LEAST_LOOK: f32 = 0.5;
/// Ticks that may wait to be shown. A client whose host does not step it shows the older ones as it is updated.
const MOST_READY: usize = 1000;
/// A client keeps within half of what the server allows, as its orders may bunch up on their way.
const ORDER_SHARE: usize = 2;

/// What the server has said.
#[derive(Clone, Copy)]
struct Terms {
    player: u32,
    frame_ticks: u32,
    order_bytes: usize,
}

/// Makes a world show what a [`Server`](super::Server) tells it. Give every call the world that it was made with.
///
/// That world simulates nothing and refuses orders. It is drawn and queried as any other, and its agents have the
/// server's ids.
pub struct Client {
    options: ClientOptions,
    link: Link,
    terms: Option<Terms>,
    mirror: Mirror,
    allowance: Allowance,
    /// Where it looks, and where the server thinks that it does.
    look: Option<[f32; 3]>,
    told_look: Option<[f32; 3]>,
    events: VecDeque<SessionEvent>,
    clock: Clock,
    has_begun: bool,
    /// It has run out of ticks, and waits until it has its spare frames again.
    is_filling: bool,
    ended: bool,
}

impl Client {
    /// The world must have the server's content. All that is in it goes, once the server has answered.
    pub fn new(world: &mut World, options: ClientOptions) -> Result<Self> {
        options.check()?;
        ensure!(!world.is_lockstep(), Refused, "the world is in lockstep, or is a client's");
        world.check_between_ticks("start a client")?;
        world.set_lockstep(true);
        let mut link = Link::new(link::random_number(), options.packet_bytes);
        link.send(&ToServer::Hello { rules: RULES_REVISION, content: mark_of(world.content()) });
        Ok(Self {
            options,
            link,
            terms: None,
            mirror: Mirror::new(world),
            allowance: Allowance::default(),
            look: None,
            told_look: None,
            events: VecDeque::new(),
            clock: Clock::default(),
            has_begun: false,
            is_filling: true,
            ended: false,
        })
    }

    /// Asks to be shown what is around a point. The server heeds that unless its viewpoint is fixed or follows an agent.
    pub fn look_at(&mut self, centre: [f32; 3]) -> Result<()> {
        math::check_point("the viewpoint", &centre)?;
        self.look = Some(centre);
        Ok(())
    }

    fn end(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.ended, true) {
            self.events.push_back(SessionEvent::Ended { reason: reason.into() });
        }
    }

    fn give_up(&mut self, reason: &str) {
        if !self.ended {
            self.link.send(&ToServer::Goodbye);
        }
        self.mirror.drop_frames();
        self.end(reason);
    }

    fn listen(&mut self) -> Result<()> {
        while !self.ended
            && let Some(bytes) = self.link.read(limits::SNAPSHOT_BYTES)?
        {
            match (link::decode(&bytes)?, self.terms) {
                (ToClient::Welcome { player, frame_ticks, order_bytes }, None) => {
                    crate::world::check_player(player)?;
                    self.terms = Some(Terms { player, frame_ticks, order_bytes });
                }
                (ToClient::Frame(frame), Some(_)) => self.mirror.receive(frame).map_err(|error| error.at(CORRUPT))?,
                (ToClient::Goodbye { reason }, _) => self.end(&reason),
                (ToClient::Welcome { .. } | ToClient::Frame(_), _) => bail!(Format, "the server spoke out of turn"),
            }
        }
        if self.ended {
            self.link.discard_incoming();
        }
        Ok(())
    }

    fn tell_look(&mut self) {
        let has_moved = |look: &[f32; 3]| {
            self.told_look.is_none_or(|told| math::flat(told).distance(math::flat(*look)) >= LEAST_LOOK)
        };
        if let Some(look) = self.look.filter(has_moved).filter(|_| !self.ended) {
            self.link.send(&ToServer::LookAt(look));
            self.told_look = Some(look);
        }
    }

    /// The ticks of so many frames more than the spare ones.
    fn ticks_of(&self, more_frames: u32) -> usize {
        self.terms.map_or(0, |terms| terms.frame_ticks as usize) * (self.options.spare_frames + more_frames) as usize
    }

    fn show_tick(&mut self, world: &mut World) -> bool {
        let skips = self.mirror.is_about_to_skip();
        if let Err(error) = self.mirror.step(world) {
            self.give_up(&error.at(CORRUPT).to_string());
            return false;
        }
        let (player, tick) = (self.status().player, world.tick());
        if !std::mem::replace(&mut self.has_begun, true) {
            self.events.push_back(SessionEvent::Joined { player, tick });
        } else if skips {
            self.events.push_back(SessionEvent::Resynced { player, tick });
        }
        true
    }
}

const CORRUPT: &str = "the server's frame";

impl Endpoint for Client {
    fn submit(&mut self, commands: Vec<Command>) -> Result<()> {
        ensure!(!self.ended, Refused, "the session has ended");
        if commands.is_empty() {
            return Ok(());
        }
        let Some(terms) = self.terms else { bail!(Refused, "the server has not answered yet") };
        let bytes = Command::encode(&commands)?;
        let (size, most) = (bytes.len() + BATCH_BYTES, terms.order_bytes / ORDER_SHARE);
        let is_backed_up = (self.link.written() - self.link.confirmed()) as usize > most;
        ensure!(
            !is_backed_up && self.allowance.take_orders(size, most),
            Limit,
            "{size} bytes of orders are too many just now; the server's `order_bytes` is {}",
            terms.order_bytes
        );
        self.link.send(&ToServer::Orders(bytes.into()));
        Ok(())
    }

    fn receive(&mut self, _from: u32, packet: &[u8]) -> Result<()> {
        let (header, piece) = link::parse(packet, self.options.packet_bytes)?;
        // A packet of an earlier connection is dropped.
        if header.connection == self.link.connection { self.link.receive(&header, piece) } else { Ok(()) }
    }

    fn update(&mut self, world: &mut World, now: f64) -> Result<()> {
        self.mirror.check_world(world)?;
        let seconds = self.clock.advance(now)?;
        self.link.wait(seconds, RESEND_SECONDS);
        self.allowance.tick(seconds * ORDER_SHARE as f64);
        if let Err(error) = self.listen() {
            self.give_up(&error.to_string());
        }
        if self.link.silence > self.options.timeout_seconds {
            self.end(if self.link.answered { "the server timed out" } else { "the server timed out with no answer" });
        }
        self.tell_look();
        while self.mirror.ready_ticks() > MOST_READY {
            self.show_tick(world);
        }
        self.is_filling &= self.mirror.ready_ticks() <= self.ticks_of(0) && !self.ended;
        Ok(())
    }

    fn begin_step(&mut self, world: &mut World) -> Result<bool> {
        self.mirror.check_world(world)?;
        self.is_filling |= self.mirror.ready_ticks() == 0;
        Ok(!self.is_filling && self.show_tick(world))
    }

    fn end_step(&mut self, _world: &mut World) -> Result<TickEnd> {
        Ok(TickEnd::Done)
    }

    fn next_packet(&mut self) -> Option<(u32, Vec<u8>)> {
        let is_heard = self.link.silence <= self.options.timeout_seconds;
        Some((0, is_heard.then(|| self.link.packet())??))
    }

    fn next_event(&mut self) -> Option<SessionEvent> {
        self.events.pop_front()
    }

    fn status(&self) -> Status {
        let player = self.terms.map(|terms| terms.player);
        Status {
            ready_ticks: if self.is_filling { 0 } else { self.mirror.ready_ticks() },
            behind: self.mirror.ready_ticks() > self.ticks_of(2),
            player: player.unwrap_or(0),
            players: player.map_or(0, |player| 1 << player),
            ended: self.ended,
            flushed: self.link.is_flushed() || self.link.silence > self.options.timeout_seconds,
            ..Status::default()
        }
    }

    fn dismiss(&mut self, _player: u32) -> Result<()> {
        bail!(Refused, "only the server can dismiss a player")
    }

    fn leave(&mut self) {
        self.give_up("it left");
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Client of player {}", self.status().player)
    }
}
