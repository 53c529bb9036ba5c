//! Sessions among strangers: slow lines, guests who misbehave, leaders who go, and prediction.

use crate::network::{Conditions, Line};
use crate::support::*;
use std::collections::BTreeMap;
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::{Command, EntityId, EventKind, Placement, ReplayStep, Selection, World};

/// Frames a second. A tick is due in every other.
const FRAMES: u32 = 60;
const TICKS: u64 = 30;

struct Peer {
    session: Session,
    world: World,
    events: Vec<SessionEvent>,
    /// Whether it runs frames, and whether it runs ticks in them.
    is_running: bool,
    steps: bool,
    /// Whether it gives a numbered order in each tick, and how many it has given.
    is_busy: bool,
    given: u32,
    /// The player and the tag of each custom command that it has read after a step.
    heard: Vec<(u32, u32)>,
}

struct Game {
    peers: Vec<Peer>,
    /// By sender and receiver.
    lines: BTreeMap<(usize, usize), Line>,
    frame: u32,
}

/// The rules keep the tag of each custom command, in a list for each player.
fn rules(world: &mut World) {
    let customs = world.events().filter(|event| event.kind == EventKind::Custom);
    for (player, tag) in Vec::from_iter(customs.map(|event| (event.request.to_string(), event.id))) {
        world.set_game_state(&player, &[world.game_state(&player), &tag.to_le_bytes()].concat()).unwrap();
    }
}

fn tags_of(world: &World, player: usize) -> Vec<u32> {
    world.game_state(&player.to_string()).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

fn custom(tag: u32, bytes: Vec<u8>) -> Vec<Command> {
    vec![Command::Custom { tag, agents: Selection::none(), bytes }]
}

fn pawns() -> World {
    let mut world = world_of("[units.pawn]");
    world.spawn("pawn", 20, Placement::default()).unwrap();
    world
}

impl Peer {
    fn new(options: SessionOptions) -> Self {
        let mut world = pawns();
        let session = Session::new(&mut world, options).unwrap();
        Self {
            session,
            world,
            events: Vec::new(),
            is_running: true,
            steps: true,
            is_busy: false,
            given: 0,
            heard: Vec::new(),
        }
    }

    /// The loop of the manual.
    fn frame(&mut self, now: f64, is_tick_due: bool) {
        self.session.update(&mut self.world, now).unwrap();
        if self.is_busy && is_tick_due && !self.session.has_ended() {
            self.session.submit(custom(self.given, vec![])).unwrap();
            self.given += 1;
        }
        if self.steps && is_tick_due {
            self.step();
        }
        while self.steps && self.session.ready_ticks() > SessionOptions::default().input_delay as usize {
            assert!(self.step());
        }
        self.events.extend(std::iter::from_fn(|| self.session.next_event()));
    }

    fn step(&mut self) -> bool {
        let has_stepped = self.session.step_with(&mut self.world, rules).unwrap();
        let customs = self.world.events().filter(|event| has_stepped && event.kind == EventKind::Custom);
        self.heard.extend(customs.filter(|event| !event.repeated).map(|event| (event.request, event.id)));
        has_stepped
    }

    fn has_diverged(&self) -> bool {
        self.events.iter().any(|event| matches!(event, SessionEvent::Diverged { .. }))
    }
}

impl Game {
    /// Each has a line of its own, and between two the slower counts. They have played for two seconds.
    fn new(lines: &[Conditions], seed: u64, change: impl Fn(&mut SessionOptions)) -> Self {
        let count = lines.len();
        let peer = |player| {
            let mut options = SessionOptions::new(player as u32, count as u32);
            change(&mut options);
            Peer::new(options)
        };
        let line = |(from, to): (usize, usize)| {
            let slower = if lines[from].round_trip > lines[to].round_trip { lines[from] } else { lines[to] };
            ((from, to), Line::new(slower, seed << 16 | (from * count + to) as u64))
        };
        let pairs = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
        let mut game = Self { peers: (0..count).map(peer).collect(), lines: pairs.map(line).collect(), frame: 0 };
        game.play(2.0);
        game
    }

    fn run_frame(&mut self) {
        self.frame += 1;
        let now = f64::from(self.frame) / f64::from(FRAMES);
        for (own, peer) in self.peers.iter_mut().enumerate().filter(|(_, peer)| peer.is_running) {
            for (&(from, _), line) in self.lines.iter_mut().filter(|((_, to), _)| *to == own) {
                line.receive(now).iter().for_each(|packet| peer.session.receive(from as u32, packet).unwrap());
            }
            peer.frame(now, self.frame.is_multiple_of(2));
            while let Some((to, packet)) = peer.session.next_packet() {
                self.lines.get_mut(&(own, to as usize)).unwrap().send(now, packet);
            }
        }
    }

    fn play(&mut self, seconds: f64) {
        (0..(seconds * f64::from(FRAMES)) as u32).for_each(|_| self.run_frame());
    }

    /// Returns the seconds that it took.
    #[track_caller]
    fn play_until(&mut self, done: impl Fn(&Self) -> bool) -> f64 {
        let start = self.frame;
        while !done(self) {
            assert!(self.frame < start + 60 * FRAMES, "it did not happen");
            self.run_frame();
        }
        f64::from(self.frame - start) / f64::from(FRAMES)
    }

    /// The ticks that pass for a player until its order has run there.
    fn delay_of(&mut self, player: usize) -> u64 {
        let (start, before) = (self.peers[player].world.tick(), tags_of(&self.peers[player].world, player).len());
        self.peers[player].session.submit(custom(0, vec![])).unwrap();
        self.play_until(|game| tags_of(&game.peers[player].world, player).len() > before);
        self.peers[player].world.tick() - 1 - start
    }

    fn set_busy(&mut self, is_busy: bool) {
        self.peers.iter_mut().for_each(|peer| peer.is_busy = is_busy);
    }

    fn set_loss_of(&mut self, player: usize, loss: f64) {
        for (_, line) in self.lines.iter_mut().filter(|((from, to), _)| *from == player || *to == player) {
            line.conditions.loss = loss;
        }
    }

    /// All these players follow one leader, and every order of theirs has run once and in its turn.
    #[track_caller]
    fn assert_whole(&mut self, players: &[usize], leader: u32) {
        self.set_busy(false);
        self.play(2.0);
        for peer in players.iter().map(|&player| &self.peers[player]) {
            assert!(peer.session.leader() == leader && !peer.has_diverged(), "{:?}", peer.events);
            for &player in players {
                assert_eq!(tags_of(&peer.world, player), Vec::from_iter(0..self.peers[player].given));
                assert!(self.peers[player].given > 0 && peer.session.players() >> player & 1 != 0);
            }
        }
    }
}

fn usual() -> Conditions {
    Conditions::new(0.1, 0.05)
}

#[test]
fn a_guest_at_333_ms_delays_only_its_own_orders() {
    let near = Conditions::new(0.02, 0.0);
    let mut game = Game::new(&[near, near, Conditions::new(0.333, 0.0)], 0, |_| {});
    let before = Vec::from_iter(game.peers.iter().map(|peer| peer.world.tick()));
    game.play(5.0);
    for (peer, before) in game.peers.iter().zip(before) {
        assert_eq!(peer.world.tick() - before, 5 * TICKS);
    }
    let delays = [0, 1, 2].map(|player| game.delay_of(player));
    // The line takes ten ticks, and up to the input delay of turns may wait at its end.
    assert!(delays[..2] == [4, 4] && (10..=10 + 4).contains(&delays[2]), "{delays:?}");
}

#[test]
fn a_guest_who_answers_and_never_steps_holds_nobody_up_and_can_catch_up() {
    let mut game = Game::new(&[usual(); 3], 0, |_| {});
    game.set_busy(true);
    game.peers[1].steps = false;
    let before = game.peers[0].world.tick();
    game.play(20.0);
    assert_eq!(game.peers[0].world.tick() - before, 20 * TICKS);
    game.peers[1].steps = true;
    game.assert_whole(&[0, 1, 2], 0);
}

#[test]
fn a_guest_who_asks_for_a_snapshot_in_each_frame_or_keeps_coming_back_gets_few() {
    for comes_back in [false, true] {
        let mut game = Game::new(&[Conditions::new(0.02, 0.0); 2], 0, |_| {});
        let mut snapshots = 0;
        for _ in 0..40 * 5 {
            if comes_back {
                game.peers[1] = Peer::new(SessionOptions::new(1, 2));
            } else {
                game.peers[1].session.resync().unwrap();
            }
            game.play(0.2);
            let is_resync = |event: &SessionEvent| matches!(event, SessionEvent::Resynced { .. });
            let has_state = comes_back && game.peers[1].world.tick() > 0;
            snapshots += game.peers[1].events.drain(..).filter(is_resync).count() + usize::from(has_state);
        }
        // Three in a row, of which joining took one, and one more after 30 seconds.
        assert_eq!(snapshots, 2 + 1);
    }
}

#[test]
fn a_guests_flood_of_orders_is_passed_on_at_a_quarter_of_its_limit_a_second_and_none_is_lost() {
    const LIMIT: usize = 100_000;
    let mut game = Game::new(&[Conditions::new(0.02, 0.0); 3], 0, |options| options.order_bytes = LIMIT);
    fails(game.peers[1].session.submit(custom(0, vec![0; LIMIT])), "order_bytes");
    let mut given = 0;
    for _ in 0..8 * FRAMES {
        given += u32::from(game.peers[1].session.submit(custom(given, vec![0; LIMIT / 10])).is_ok());
        game.run_frame();
    }
    let passed_on = tags_of(&game.peers[0].world, 1).len() * (LIMIT / 10);
    assert!((2 * LIMIT..=LIMIT + 8 * LIMIT / 4).contains(&passed_on), "{passed_on}");
    game.play(5.0);
    assert_eq!(tags_of(&game.peers[2].world, 1), Vec::from_iter(0..given));
}

#[test]
fn the_game_goes_on_within_two_seconds_when_the_leader_crashes_or_leaves() {
    for seed in 0..12 {
        let (crashes, prediction_ticks) = (seed % 3 != 0, 8 * (seed as u32 % 2));
        let line = Conditions { jitter: 0.03, ..usual() };
        let mut game = Game::new(&[line; 4], seed, |options| options.prediction_ticks = prediction_ticks);
        game.set_busy(true);
        for leader in 0..2 {
            game.play(1.0 + seed as f64 / 60.0);
            let last = game.peers[leader].world.tick() + u64::from(prediction_ticks);
            if crashes {
                game.peers[leader].is_running = false;
            } else {
                game.peers[leader].session.leave();
            }
            let seconds = game.play_until(|game| game.peers[leader + 1..].iter().all(|peer| peer.world.tick() > last));
            assert!(seconds <= 2.0, "seed {seed}: {seconds} s");
        }
        game.assert_whole(&[2, 3], 2);
        assert!(game.peers[3].events.contains(&SessionEvent::NewLeader { player: 2 }));
        game.play(if crashes { 15.0 } else { 0.0 });
        let left = |peer: &Peer| {
            Vec::from_iter(peer.events.iter().filter(|event| matches!(event, SessionEvent::Left { .. })).cloned())
        };
        assert!(left(&game.peers[2]).len() == 2 && left(&game.peers[2]) == left(&game.peers[3]), "seed {seed}");
    }
}

#[test]
fn a_single_guest_plays_on_within_two_seconds_when_the_leader_leaves_and_can_be_joined() {
    let mut game = Game::new(&[usual(); 2], 0, |_| {});
    game.peers[1].is_busy = true;
    game.play(1.0);
    let last = game.peers[0].world.tick();
    game.peers[0].session.leave();
    let seconds = game.play_until(|game| game.peers[1].world.tick() > last && game.peers[0].session.is_flushed());
    assert!(seconds <= 2.0 && !game.peers[1].session.has_ended(), "{seconds} s");
    let mut options = SessionOptions::new(0, 1);
    options.leader = 1;
    game.peers[0] = Peer::new(options);
    game.set_busy(true);
    game.play(1.0);
    game.assert_whole(&[0, 1], 1);
}

#[test]
fn the_old_leader_can_join_the_new_one_who_now_sets_the_rights() {
    let mut game = Game::new(&[usual(); 3], 0, |_| {});
    game.peers[0].is_running = false;
    game.play(2.0);
    let mut options = SessionOptions::new(0, 1);
    options.leader = 1;
    game.peers[0] = Peer::new(options);
    game.set_busy(true);
    game.play(1.0);
    game.assert_whole(&[0, 1, 2], 1);
    game.peers[0].session.submit(vec![Command::TiePlayer { player: 0, teams: Some(1) }]).unwrap();
    game.peers[1].session.submit(vec![Command::TiePlayer { player: 2, teams: Some(1) }]).unwrap();
    game.play(1.0);
    game.set_busy(true);
    game.play(1.0);
    // Player 0 has become a spectator, and so its orders stop.
    let run = [0, 2].map(|player| tags_of(&game.peers[1].world, player).len());
    assert!(run[1] > run[0] + 15, "{run:?}");
}

#[test]
fn players_who_were_cut_off_for_seconds_come_together_again_under_the_larger_part() {
    for (players, cut_off, leader) in [(2, 1, 0), (3, 1, 0), (3, 2, 0), (3, 0, 1), (4, 0, 1)] {
        let mut game = Game::new(&vec![usual(); players], 1, |_| {});
        game.set_busy(true);
        game.play(1.0);
        game.set_loss_of(cut_off, 1.0);
        game.play(4.0);
        game.set_loss_of(cut_off, 0.05);
        game.play(3.0);
        game.assert_whole(&Vec::from_iter(0..players), leader);
    }
}

#[test]
fn with_prediction_a_players_own_order_runs_at_once_and_all_still_agree() {
    let mut game = Game::new(&[usual(); 3], 0, |options| options.prediction_ticks = 8);
    game.peers[1].world.start_recording();
    for player in 0..3 {
        game.peers[player].session.submit(custom(0, vec![])).unwrap();
        let seconds = game.play_until(|game| !tags_of(&game.peers[player].world, player).is_empty());
        assert!(seconds <= 1.0 / TICKS as f64, "player {player} waited for {seconds} s");
    }
    game.peers.iter_mut().for_each(|peer| peer.given = 1);
    game.set_busy(true);
    let all: Vec<EntityId> = game.peers[0].world.agents().collect();
    let mut dice = Dice(0);
    for round in 0..30 {
        let points = vec![[dice.within(20.0), 0.0, dice.within(20.0)]];
        let walk = Command::MoveTo { agents: (&all[round % 10..]).into(), points, options: Default::default() };
        game.peers[round % 3].session.submit(vec![walk]).unwrap();
        game.play(0.1);
        assert!(game.peers.iter().all(|peer| peer.session.predicted_ticks() <= 8));
    }
    assert!(game.peers[1].session.predicted_ticks() > 0);
    game.assert_whole(&[0, 1, 2], 0);

    // Checksums are still compared, and one who differs is mended.
    let bytes = game.peers[1].world.finish_recording().unwrap();
    let (_, end, played) = replay(&bytes);
    assert_eq!((end, played.checksum()), (ReplayStep::Ended, game.peers[1].world.checksum()));
    let world = &mut game.peers[2].world;
    world.set_lockstep(false);
    world.set_game_state("stray", &[1]).unwrap();
    world.set_lockstep(true);
    game.play(2.0);
    assert!(game.peers[2].has_diverged() && game.peers[2].world.game_state("stray").is_empty());
}

#[test]
fn a_step_that_rolls_back_reports_each_event_of_its_ticks_that_the_guess_had_not() {
    let mut game = Game::new(&[usual(); 3], 0, |options| options.prediction_ticks = 8);
    game.set_busy(true);
    game.play(3.0);
    assert!(game.peers[1].session.predicted_ticks() > 0);
    game.assert_whole(&[0, 1, 2], 0);
    for (own, peer) in game.peers.iter().enumerate() {
        for (player, sender) in game.peers.iter().enumerate() {
            let heard = peer.heard.iter().filter(|heard| heard.0 == player as u32).map(|heard| heard.1);
            assert_eq!(Vec::from_iter(heard), Vec::from_iter(0..sender.given), "player {own} of player {player}");
        }
    }
}
