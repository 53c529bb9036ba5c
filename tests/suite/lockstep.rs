//! Sessions, over a network that loses, delays, reorders and repeats packets.

use crate::crowd::{builtin, world};
use crate::support::*;
use std::net::UdpSocket;
use std::process::Stdio;
use std::time::{Duration, Instant};
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::{Command, World};

const LAST_TICK: u64 = 240;

struct Peer {
    session: Session,
    world: World,
    last_tick: u64,
    dice: Dice,
    events: Vec<SessionEvent>,
    /// When each is due, whom it is for, and its bytes.
    on_the_way: Vec<(f64, u32, Vec<u8>)>,
}

impl Peer {
    fn new(player: u32, agents: usize) -> Self {
        let (mut world, mut options) = (world(&builtin("battle", Some(agents))), SessionOptions::new(player, 2));
        options.timeout_seconds = 10.0;
        // Guests reach the leader alone.
        options.takeover_seconds = 0.0;
        Self {
            session: Session::new(&mut world, options).unwrap(),
            world,
            last_tick: LAST_TICK,
            dice: Dice(player.into()),
            events: vec![],
            on_the_way: vec![],
        }
    }

    /// Plays a frame, and returns the packets that have got through by now.
    fn frame(&mut self, now: f64) -> Vec<(f64, u32, Vec<u8>)> {
        self.session.update(&mut self.world, now).unwrap();
        for _ in 0..1 + self.session.ready_ticks() / 6 {
            if self.world.tick() < self.last_tick
                && self.session.step(&mut self.world).unwrap()
                && !self.session.has_ended()
            {
                self.session.submit(vec![self.dice.command(&self.world)]).unwrap();
            }
        }
        self.events.extend(std::iter::from_fn(|| self.session.next_event()));
        while let Some((to, packet)) = self.session.next_packet() {
            for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 1, 1, 1, 2, 2]) {
                self.on_the_way.push((now + self.dice.below(30) as f64 / 1e3, to, packet.clone()));
            }
        }
        self.on_the_way.extract_if(.., |packet| packet.0 <= now).collect()
    }

    fn corrupt(&mut self) {
        self.world.set_lockstep(false);
        let agents = self.world.agents().collect();
        order(&mut self.world, Command::Damage { agents, amounts: vec![1.0], source: Default::default() });
        self.world.set_lockstep(true);
    }
}

/// Runs a sixtieth of a second for the first `awake` peers.
fn frames(peers: &mut [Peer], awake: usize, frames: std::ops::Range<u32>) {
    for (frame, from) in frames.flat_map(|frame| (0..awake).map(move |from| (frame, from))) {
        for (_, to, packet) in peers[from].frame(f64::from(frame) / 60.0) {
            peers[to as usize].session.receive(from as u32, &packet).unwrap();
        }
    }
}

#[test]
fn a_silent_player_holds_nobody_up_and_leaves_at_one_tick_for_all() {
    let mut peers = [0, 1, 2].map(|player| Peer::new(player, 60));
    frames(&mut peers, 3, 0..150);
    fails(peers[1].world.execute(Command::SetTaskCounter(9)), "lockstep");
    let before = peers[0].world.tick();
    frames(&mut peers, 2, 150..200);
    assert_eq!((peers[0].world.tick() - before, peers[0].session.late_players()), (50, 0));
    // The clocks run on past the timeout, while the game stands.
    peers.iter_mut().for_each(|peer| peer.last_tick = before + 50);
    frames(&mut peers, 2, 200..1000);
    peers.iter_mut().for_each(|peer| peer.last_tick = LAST_TICK);
    frames(&mut peers, 2, 1000..1500);
    let left = |peer: &Peer| {
        peer.events.iter().find(|event| matches!(event, SessionEvent::Left { player: 2, .. })).cloned().unwrap()
    };
    assert_eq!(
        (left(&peers[0]), peers[0].world.checksum(), LAST_TICK),
        (left(&peers[1]), peers[1].world.checksum(), peers[1].world.tick())
    );

    peers[0].session.leave();
    frames(&mut peers, 2, 1500..1600);
    assert!(
        peers[0].session.is_flushed()
            && peers[1].events.contains(&SessionEvent::Ended { reason: "the leader left".into() })
    );
}

#[test]
fn a_guest_with_other_content_is_told_what_differs_and_a_corrupt_packet_is_refused() {
    let mut peers = [Peer::new(0, 60), Peer::new(1, 80)];
    frames(&mut peers, 2, 0..200);
    assert!(
        matches!(&peers[1].events[..], [SessionEvent::Ended { reason }] if reason.contains("differs")),
        "{:?}",
        peers[1].events
    );
    assert!(peers[0].events.iter().any(|event| matches!(event, SessionEvent::Disconnected { player: 1, .. })));
    fails(peers[0].session.receive(1, b"not a packet"), "corrupt");
}

/// Plays one peer over UDP. Each datagram starts with its sender's number. Player 1 is corrupted at tick 60.
fn play_over(socket: &UdpSocket, player: u32, leader: &str, mut at_each_frame: impl FnMut(u64)) -> Peer {
    let (mut peer, start, mut corrupted) = (Peer::new(player, 200), Instant::now(), player != 1);
    let mut addresses = [Some(leader.parse().unwrap()), None, None];
    socket.set_nonblocking(true).unwrap();
    while !(peer.session.has_ended() && peer.world.tick() == LAST_TICK && (player != 0 || peer.session.is_flushed())) {
        assert!(
            start.elapsed().as_secs() < 120,
            "player {player} is stuck at tick {}: {:?}",
            peer.world.tick(),
            peer.events
        );
        let mut buffer = [0; 1500];
        while let Ok((size, from)) = socket.recv_from(&mut buffer) {
            addresses[usize::from(buffer[0])] = Some(from);
            peer.session.receive(buffer[0].into(), &buffer[1..size]).unwrap();
        }
        if peer.world.tick() >= 60 && !std::mem::replace(&mut corrupted, true) {
            peer.corrupt();
        }
        let resynced = peer.events.iter().any(|event| matches!(event, SessionEvent::Resynced { .. }));
        if player == 0 && peer.world.tick() == LAST_TICK && resynced && peer.session.is_flushed() {
            peer.session.leave();
        }
        for (_, to, packet) in peer.frame(start.elapsed().as_secs_f64()) {
            // A guest that has finished may be gone already.
            let _ = socket.send_to(&[&[player as u8], &packet[..]].concat(), addresses[to as usize].unwrap());
        }
        at_each_frame(peer.world.tick());
        std::thread::sleep(Duration::from_millis(15));
    }
    peer
}

#[test]
fn three_processes_finish_in_step_though_one_joins_late_and_one_is_corrupted() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    if let Ok(role) = std::env::var("THRONG_TEST_PEER") {
        let (player, leader) = role.split_once(' ').unwrap();
        let peer = play_over(&socket, player.parse().unwrap(), leader, |_| {});
        return println!("checksum {:x} {:?}", peer.world.checksum(), peer.events);
    }
    let (address, mut guests) = (socket.local_addr().unwrap().to_string(), Vec::new());
    let leader = play_over(&socket, 0, &address, |tick| {
        if guests.len() < 1 + usize::from(tick >= 30) {
            let mut guest = std::process::Command::new(std::env::current_exe().unwrap());
            guest
                .args(["three_processes", "--nocapture"])
                .env("THRONG_TEST_PEER", format!("{} {address}", guests.len() + 1));
            guests.push(guest.stdout(Stdio::piped()).spawn().unwrap());
        }
    });
    let printed = Vec::from_iter(
        guests.into_iter().map(|guest| String::from_utf8(guest.wait_with_output().unwrap().stdout).unwrap()),
    );
    assert!(
        printed.iter().all(|text| text.contains(&format!("checksum {:x} ", leader.world.checksum()))),
        "{printed:?}"
    );
    assert!(
        printed[0].contains("Diverged { player: 1")
            && printed[0].contains("Resynced")
            && !printed[1].contains("Diverged")
    );
    assert!(leader.events.iter().any(|event| matches!(event, SessionEvent::Joined { player: 2, tick } if *tick > 30)));
}
