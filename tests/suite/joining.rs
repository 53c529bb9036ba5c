//! How fast and how frugally a session moves a snapshot or a large order, over simulated lines.

use crate::crowd::{builtin, world};
use crate::network::{Conditions, Line};
use crate::support::*;
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::{Command, EntityId, World, limits};
use twox_hash::XxHash3_64;

/// The simulated clock's rate. Each peer has 60 frames a second.
const STEPS_A_SECOND: u32 = 240;
const STEPS_A_FRAME: u32 = 4;
/// An uncompressed snapshot of 50,000 agents.
const SNAPSHOT_BYTES: usize = 12_000_000;
const PACKET_BYTES: f64 = 1200.0;

struct Peer {
    session: Session,
    world: World,
    /// What it sends.
    line: Line,
    is_paused: bool,
}

struct Game {
    leader: Peer,
    guest: Peer,
    steps: u32,
}

/// What moving some bytes took.
#[derive(Debug)]
struct Transfer {
    seconds: f64,
    /// The bytes sent for each byte moved, headers included.
    cost: f64,
    /// The mean wait of a packet in the slowest hop's queue.
    queued_seconds: f64,
}

impl Game {
    fn new(conditions: Conditions, seed: u64, worlds: [World; 2]) -> Self {
        let mut player = 0;
        let [leader, guest] = worlds.map(|mut world| {
            let mut options = SessionOptions::new(player, 2);
            // It is the line that is tested, so the guest bears with a silent leader.
            options.takeover_seconds = 0.0;
            let session = Session::new(&mut world, options).unwrap();
            player += 1;
            Peer { session, world, is_paused: false, line: Line::new(conditions, 2 * seed + u64::from(player)) }
        });
        Self { leader, guest, steps: 0 }
    }

    /// A game with no agents, in which both have played for a while.
    fn under_way(conditions: Conditions, seed: u64) -> Self {
        let mut game = Self::new(conditions, seed, [world_of("[units.pawn]"), world_of("[units.pawn]")]);
        game.play_until(|game| game.guest.world.tick() > 20);
        game
    }

    fn now(&self) -> f64 {
        f64::from(self.steps) / f64::from(STEPS_A_SECOND)
    }

    fn step(&mut self) {
        self.steps += 1;
        let now = self.now();
        if self.steps.is_multiple_of(STEPS_A_FRAME) {
            self.leader.frame(now, 1, &mut self.guest.line);
        }
        // The two clocks are not in phase.
        if (self.steps + 1).is_multiple_of(STEPS_A_FRAME) {
            self.guest.frame(now, 0, &mut self.leader.line);
        }
    }

    /// Returns the seconds that it took.
    fn play_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> f64 {
        let start = self.now();
        while !done(self) {
            assert!(self.now() < start + 120.0 && !self.guest.session.has_ended(), "the game is stuck");
            self.step();
        }
        self.now() - start
    }

    /// The leader stands, until the guest has run all its ticks.
    fn assert_in_step(&mut self) {
        self.leader.is_paused = true;
        self.play_until(|game| game.guest.world.tick() == game.leader.world.tick());
        assert_eq!(self.guest.world.checksum(), self.leader.world.checksum());
    }

    /// The leader gives an order of this size. Returns the tick at which it runs.
    fn order(&mut self, bytes: usize) -> u64 {
        self.leader.session.submit(vec![ballast(bytes)]).unwrap();
        self.leader.world.tick() + u64::from(SessionOptions::default().input_delay)
    }

    /// Measures from when an order of this size is sealed until the guest has run it.
    fn transfer(&mut self, bytes: usize) -> Transfer {
        let due = self.order(bytes);
        let mut before = self.leader.line.traffic;
        self.play_until(|game| {
            let sealed = game.leader.world.tick() > due;
            if !sealed {
                before = game.leader.line.traffic;
            }
            sealed
        });
        let seconds = self.play_until(|game| game.guest.world.tick() > due);
        let after = self.leader.line.traffic;
        Transfer {
            seconds,
            cost: (after.bytes - before.bytes) as f64 / bytes as f64,
            queued_seconds: (after.queued_seconds - before.queued_seconds) / (after.packets - before.packets) as f64,
        }
    }
}

impl Peer {
    fn frame(&mut self, now: f64, other: u32, incoming: &mut Line) {
        for packet in incoming.receive(now) {
            self.session.receive(other, &packet).unwrap();
        }
        self.session.update(&mut self.world, now).unwrap();
        if !self.is_paused {
            self.session.step(&mut self.world).unwrap();
        }
        while let Some((_, packet)) = self.session.next_packet() {
            assert!(packet.len() as f64 <= PACKET_BYTES);
            self.line.send(now, packet);
        }
    }
}

/// An order that takes this many bytes to send, and changes nothing.
fn ballast(bytes: usize) -> Command {
    let agents = std::iter::empty::<EntityId>().collect();
    Command::SetParameter { agents, name: "x".repeat(bytes), value: throng::Value::Bool(true) }
}

/// The least that can be sent for each byte moved, with headers and receipts taken as 3% and 5% to spare.
fn frugal_cost(loss: f64) -> f64 {
    1.08 / (1.0 - loss)
}

#[test]
fn fifty_thousand_agents_join_in_five_seconds_at_two_percent_loss_and_100_ms() {
    let content = builtin("battle", Some(50_000));
    let mut running = world(&content);
    until(&mut running, 30, |world| world.agents().count() == 50_000);
    let mut game = Game::new(Conditions::new(0.1, 0.02), 1, [running, world(&content)]);
    let seconds = game.play_until(|game| matches!(game.guest.session.next_event(), Some(SessionEvent::Joined { .. })));
    assert!(seconds <= 5.0, "{seconds} s");
    assert_eq!(game.guest.world.agents().count(), 50_000);
    game.assert_in_step();
}

#[test]
fn a_guest_joins_the_village_and_the_swarm_late_and_stays_in_step() {
    for name in ["village", "swarm"] {
        let content = builtin(name, Some(1000));
        let mut running = world(&content);
        run(&mut running, 600);
        let mut game = Game::new(Conditions::new(0.1, 0.02), 1, [running, world(&content)]);
        game.play_until(|game| game.guest.world.tick() > 900);
        game.assert_in_step();
    }
}

#[test]
fn twelve_megabytes_take_five_seconds_at_most_and_little_but_what_was_lost_is_sent_again() {
    for seed in 0..5 {
        let mut game = Game::under_way(Conditions::new(0.1, 0.02), seed);
        let transfer = game.transfer(SNAPSHOT_BYTES);
        assert!(transfer.seconds <= 5.0 && transfer.cost <= frugal_cost(0.02), "seed {seed}: {transfer:?}");
        assert_eq!(game.leader.line.traffic.overflowed, 0);
    }
}

#[test]
fn a_slow_line_is_kept_at_least_half_busy_and_is_not_flooded() {
    const BYTES: usize = 3_000_000;
    for conditions in [
        Conditions::new(0.1, 0.02).through(10.0, 100),
        Conditions::new(0.1, 0.02).through(2.0, 20),
        // A queue that could hold the whole transfer.
        Conditions::new(0.1, 0.0).through(5.0, 5000),
    ] {
        let transfer = Game::under_way(conditions, 0).transfer(BYTES);
        let at_full_speed = BYTES as f64 / conditions.bytes_per_second;
        assert!(transfer.seconds <= 2.0 * at_full_speed, "{conditions:?}: {transfer:?}");
        // A sender that took no notice would lose most of its packets, or have them wait for half of the transfer.
        assert!(
            transfer.cost <= 1.5 && transfer.queued_seconds <= at_full_speed / 10.0,
            "{conditions:?}: {transfer:?}"
        );
    }
}

#[test]
fn a_transfer_arrives_whole_over_a_line_that_reorders_packets_and_loses_a_fifth() {
    let mut game = Game::under_way(Conditions { jitter: 0.05, ..Conditions::new(0.1, 0.2) }, 0);
    game.transfer(1_000_000);
    game.assert_in_step();
}

/// Adds the checksum to a packet's other bytes.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &(XxHash3_64::oneshot(bytes) as u32).to_le_bytes()].concat()
}

#[test]
fn a_large_order_leaves_in_the_frame_in_which_it_is_sealed() {
    // Ten thousand agents' ids. The order may take a frame to be read on top of the line's 50 ms.
    let transfer = Game::under_way(Conditions::new(0.1, 0.0), 0).transfer(80_000);
    assert!(transfer.seconds <= 0.05 + 2.0 / 60.0, "{transfer:?}");
}

#[test]
fn a_transfer_goes_on_after_the_line_was_dead_for_two_seconds() {
    let mut game = Game::under_way(Conditions::new(0.1, 0.02), 0);
    let due = game.order(SNAPSHOT_BYTES);
    for (seconds, loss) in [(1.0, 0.02), (2.0, 1.0)] {
        game.leader.line.conditions.loss = loss;
        let end = game.now() + seconds;
        game.play_until(|game| game.now() >= end);
    }
    assert!(game.guest.world.tick() <= due);
    game.leader.line.conditions.loss = 0.02;
    let seconds = game.play_until(|game| game.guest.world.tick() > due);
    assert!(seconds <= 5.0, "{seconds} s");
}

#[test]
fn a_guest_joins_though_the_hosts_clock_stands_still() {
    let content = builtin("battle", Some(2000));
    let mut running = world(&content);
    run(&mut running, 2);
    let mut game = Game::new(Conditions::new(0.0, 0.0), 0, [running, world(&content)]);
    for _ in 0..20 {
        game.leader.frame(0.0, 1, &mut game.guest.line);
        game.guest.frame(0.0, 0, &mut game.leader.line);
    }
    assert_eq!(game.guest.world.agents().count(), 2000);
}

#[test]
fn a_guest_that_keeps_talking_and_confirms_nothing_is_dropped_before_its_backlog_grows_without_end() {
    let mut worlds = [world_of("[units.pawn]"), world_of("[units.pawn]")];
    let mut leader = Session::new(&mut worlds[0], SessionOptions::new(0, 1)).unwrap();
    let (_, hello) = Session::new(&mut worlds[1], SessionOptions::new(1, 1)).unwrap().next_packet().unwrap();
    leader.update(&mut worlds[0], 0.0).unwrap();
    let mut reasons = Vec::new();
    for frame in 0..12 {
        leader.receive(1, &hello).unwrap();
        leader.update(&mut worlds[0], f64::from(frame) / 30.0).unwrap();
        if (1..=3).contains(&frame) {
            leader.submit(vec![ballast(limits::COMMAND_BYTES * 3 / 4)]).unwrap();
        }
        leader.step(&mut worlds[0]).unwrap();
        while let Some(event) = leader.next_event() {
            if let SessionEvent::Disconnected { player: 1, reason } = event {
                reasons.push(reason);
            }
        }
    }
    assert_eq!(reasons, ["it fell too far behind"]);
    assert!(leader.is_flushed(), "nothing is kept for it");
}

#[test]
fn a_receipt_for_packets_that_were_never_sent_is_refused() {
    let mut world = world_of("[units.pawn]");
    let mut leader = Session::new(&mut world, SessionOptions::default()).unwrap();
    // The version, connection, number, offset, bytes confirmed, packets received and an empty list of them.
    fails(leader.receive(1, &sealed(&[3, 7, 0, 0, 0, 99, 0])), "does not fit");
    fails(leader.receive(1, &sealed(&[9, 7, 0, 0, 0, 0, 0])), "version 9");
}

#[test]
fn a_guest_that_is_never_answered_names_an_earlier_release_as_a_likely_cause() {
    let mut world = world_of("[units.pawn]");
    let mut guest = Session::new(&mut world, SessionOptions::new(1, 2)).unwrap();
    for half_second in 0..40 {
        guest.update(&mut world, f64::from(half_second) / 2.0).unwrap();
    }
    assert!(matches!(guest.next_event(), Some(SessionEvent::Ended { reason }) if reason.contains("earlier release")));
}
