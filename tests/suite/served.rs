//! A server and its clients over simulated lines, and how well the clients show what the server had.

use crate::crowd::world;
use crate::network::{Conditions, Line};
use glam::Vec3;
use std::collections::HashMap;
use throng::lockstep::{Endpoint, SessionEvent};
use throng::server::{Client, Server, Viewpoint};
use throng::{Area, EntityId, Filter, World};

/// Frames a second. A tick is due in every other.
pub const FRAMES: u32 = 60;

pub struct Seat {
    pub client: Client,
    pub world: World,
    pub up: Line,
    pub down: Line,
    pub events: Vec<SessionEvent>,
    pub steps: bool,
    /// The ticks that were due and did not run.
    pub stalls: usize,
}

/// Seats are by player.
pub struct Game {
    pub server: Server,
    pub world: World,
    pub seats: Vec<Seat>,
    pub frame: u32,
    /// In seconds. It stands still, unless a benchmark gives another.
    pub clock: fn() -> f64,
    /// For each tick, what it took, and what all the server's other calls did.
    pub tick_seconds: Vec<f64>,
    pub writing_seconds: Vec<f64>,
}

/// Means, over agents and ticks.
#[derive(Debug)]
pub struct Figures {
    pub agents: f64,
    pub bytes_per_second: f64,
    pub metres_off: f64,
    pub right_animation: f64,
    pub stalled: f64,
}

impl Game {
    pub fn new(mut world: World) -> Self {
        let server = Server::new(&mut world, Default::default()).unwrap();
        Self {
            server,
            world,
            seats: Vec::new(),
            frame: 0,
            clock: || 0.0,
            tick_seconds: Vec::new(),
            writing_seconds: Vec::new(),
        }
    }

    pub fn join(&mut self, conditions: Conditions) {
        let (mut world, seed) = (world(self.world.content()), 2 * self.seats.len() as u64);
        let client = Client::new(&mut world, Default::default()).unwrap();
        let (up, down) = (Line::new(conditions, seed), Line::new(conditions, seed + 1));
        self.seats.push(Seat { client, world, up, down, events: Vec::new(), steps: true, stalls: 0 });
    }

    pub fn show(&mut self, player: u32, change: impl FnOnce(&mut Viewpoint)) {
        let mut viewpoint = self.server.viewpoint(player).unwrap();
        change(&mut viewpoint);
        self.server.set_viewpoint(player, viewpoint).unwrap();
    }

    /// Each client looks at another who is fighting, and sees the 300 who are nearest to that one as it joins.
    pub fn watching_fights(world: World, clients: usize, conditions: Conditions) -> Self {
        let mut game = Self::new(world);
        let agents = game.world.agents().map(|agent| game.world.agent(agent).unwrap());
        let fighters = Vec::from_iter(agents.filter(|agent| agent.in_range).map(|agent| agent.position));
        for player in 0..clients {
            let (centre, mut near) = (fighters[player * fighters.len() / clients], Vec::new());
            game.world.select_nearest(centre, 1000.0, 300, Filter::visible(), &mut near).unwrap();
            let radius = Vec3::from(game.world.agent(near[299]).unwrap().position).distance(centre.into());
            game.show(player as u32, |viewpoint| (viewpoint.centre, viewpoint.radius) = (centre, radius));
            game.join(conditions);
        }
        game.play(2.0);
        game
    }

    pub fn now(&self) -> f64 {
        f64::from(self.frame) / f64::from(FRAMES)
    }

    /// `look` is called after each tick: with no player for the server's.
    pub fn run_frame(&mut self, look: &mut impl FnMut(Option<usize>, &World)) {
        self.frame += 1;
        let (now, is_due) = (self.now(), self.frame.is_multiple_of(2));
        self.run_server(now, is_due);
        if is_due {
            look(None, &self.world);
        }
        for (player, seat) in self.seats.iter_mut().enumerate() {
            seat.down.receive(now).iter().for_each(|packet| seat.client.receive(0, packet).unwrap());
            seat.client.update(&mut seat.world, now).unwrap();
            let mut is_due = is_due;
            while seat.steps && (std::mem::take(&mut is_due) || seat.client.status().behind) {
                if !seat.client.step(&mut seat.world).unwrap() {
                    seat.stalls += 1;
                    break;
                }
                look(Some(player), &seat.world);
            }
            while let Some((_, packet)) = seat.client.next_packet() {
                seat.up.send(now, packet);
            }
            seat.events.extend(std::iter::from_fn(|| seat.client.next_event()));
        }
    }

    fn run_server(&mut self, now: f64, is_due: bool) {
        let arrived = Vec::from_iter(self.seats.iter_mut().map(|seat| seat.up.receive(now)));
        let (start, mut tick) = ((self.clock)(), 0.0);
        for (packets, player) in arrived.iter().zip(0..) {
            packets.iter().for_each(|packet| self.server.receive(player, packet).unwrap());
        }
        self.server.update(&mut self.world, now).unwrap();
        if is_due {
            let start = (self.clock)();
            self.server.begin_step(&mut self.world).unwrap();
            tick = (self.clock)() - start;
            let _ = self.server.end_step(&mut self.world).unwrap();
            self.tick_seconds.push(tick);
            self.writing_seconds.push(0.0);
        }
        let packets = Vec::from_iter(std::iter::from_fn(|| self.server.next_packet()));
        if let Some(writing) = self.writing_seconds.last_mut() {
            *writing += (self.clock)() - start - tick;
        }
        packets.into_iter().for_each(|(to, packet)| self.seats[to as usize].down.send(now, packet));
    }

    pub fn watch(&mut self, seconds: f64, mut look: impl FnMut(Option<usize>, &World)) {
        (0..(seconds * f64::from(FRAMES)) as u32).for_each(|_| self.run_frame(&mut look));
    }

    pub fn play(&mut self, seconds: f64) {
        self.watch(seconds, |_, _| {});
    }

    /// Compares each tick of the clients that step with the server's tick of that number. Bytes are those of all clients.
    pub fn measure(&mut self, seconds: f64) -> Figures {
        let stepping = Vec::from_iter((0..self.seats.len()).filter(|&player| self.seats[player].steps));
        let views = Vec::from_iter(stepping.iter().map(|&player| self.server.viewpoint(player as u32).unwrap()));
        let sent = |game: &Self| game.seats.iter().map(|seat| seat.down.traffic.bytes).sum::<usize>();
        let sent_before = sent(self);
        self.seats.iter_mut().for_each(|seat| seat.stalls = 0);
        self.tick_seconds.clear();
        self.writing_seconds.clear();
        let read = |world: &World, agent: EntityId| {
            (Vec3::from(world.agent(agent).unwrap().position), world.layer_status(agent, 0).unwrap().state)
        };
        let mut truth = HashMap::<u64, HashMap<EntityId, _>>::new();
        let (mut ticks, mut compared, mut metres, mut right, mut near) = (0.0, 0.0, 0.0, 0.0, Vec::new());
        self.watch(seconds, |player, world| {
            if player.is_none() {
                truth.remove(&world.tick().wrapping_sub(60));
                for view in &views {
                    let around = Area::Circle { centre: view.centre, radius: view.radius + 5.0 };
                    world.select(around, Filter::visible(), &mut near).unwrap();
                    truth.entry(world.tick()).or_default().extend(near.iter().map(|&own| (own, read(world, own))));
                }
            } else if let Some(truth) = truth.get(&world.tick()) {
                ticks += 1.0;
                for agent in world.agents() {
                    let (shown, real) = (read(world, agent), truth[&agent]);
                    compared += 1.0;
                    metres += f64::from(shown.0.distance(real.0));
                    right += f64::from(shown.1 == real.1);
                }
            }
        });
        let stalls: usize = self.seats.iter().map(|seat| seat.stalls).sum();
        Figures {
            agents: compared / ticks,
            bytes_per_second: (sent(self) - sent_before) as f64 / seconds / self.seats.len() as f64,
            metres_off: metres / compared,
            right_animation: right / compared,
            stalled: stalls as f64 / ticks,
        }
    }
}
