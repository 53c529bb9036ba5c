//! The fuzz target for lockstep: a leader and a guest who have begun a game, and then hear only the fuzzer.
//!
//! The input is a list of packets, each after its sender and its length in two bytes. A packet lacks its version, its
//! connection and its checksum, which are put in.

use super::new_world;
use std::sync::{Arc, LazyLock};
use throng::lockstep::{Session, SessionOptions};
use throng::{Command, Content, World};

struct Match {
    peers: [(Session, World); 2],
    frame: u32,
    /// The bytes that each packet starts with: the version, and the connection, which is random.
    prefix: Vec<u8>,
}

impl Match {
    fn begin() -> Self {
        static CONTENT: LazyLock<Arc<Content>> =
            LazyLock::new(|| Content::from_text("a.toml", "units.u = {}").unwrap());
        let peers = [0, 1].map(|player| {
            let mut world = new_world(&CONTENT);
            let mut options = SessionOptions::new(player, 2);
            options.checksum_interval = 2;
            (Session::new(&mut world, options).unwrap(), world)
        });
        let mut begun = Self { peers, frame: 0, prefix: Vec::new() };
        for _ in 0..4 {
            begun.carry_frame();
        }
        begun
    }

    /// Runs a frame of one peer, and returns what it sends.
    fn run_frame(&mut self, player: usize) -> Vec<Vec<u8>> {
        self.frame += 1;
        let (session, world) = &mut self.peers[player];
        session.update(world, f64::from(self.frame) * 0.02).unwrap();
        session.step(world).unwrap();
        while session.next_event().is_some() {}
        std::iter::from_fn(|| session.next_packet()).map(|(_, packet)| packet).collect()
    }

    /// Runs a frame of both, who hear each other. Returns their packets as the fuzzer's input.
    fn carry_frame(&mut self) -> Vec<u8> {
        let mut input = Vec::new();
        for from in [1, 0] {
            for packet in self.run_frame(from) {
                let connection_bytes = 1 + packet[1..].iter().take_while(|&&byte| byte >= 0x80).count();
                let (prefix, body) = packet[..packet.len() - 4].split_at(1 + connection_bytes);
                self.prefix = prefix.into();
                input.push(from as u8);
                input.extend((body.len() as u16).to_le_bytes());
                input.extend(body);
                self.peers[1 - from].0.receive(from as u32, &packet).unwrap();
            }
        }
        input
    }
}

pub fn packets(mut bytes: &[u8]) -> bool {
    let (mut game, mut accepted) = (Match::begin(), false);
    for _ in 0..24 {
        let Some((&[sender, low, high], rest)) = bytes.split_first_chunk() else { break };
        let (body, rest) = rest.split_at(usize::from(u16::from_le_bytes([low, high])).min(rest.len()));
        bytes = rest;
        // Any other sender is a new guest, whose packet has a prefix of its own.
        let (to, prefix) = match sender {
            0 | 1 => (usize::from(1 - sender), &game.prefix[..]),
            _ => (0, &[][..]),
        };
        let mut packet = [prefix, body].concat();
        packet.extend((twox_hash::XxHash3_64::oneshot(&packet) as u32).to_le_bytes());
        accepted |= game.peers[to].0.receive(sender.into(), &packet).is_ok();
        game.run_frame(to);
    }
    accepted
}

/// Orders from both, a resync, and a goodbye.
pub fn seeds() -> Vec<Vec<u8>> {
    let deeds: [fn(&mut Session); 3] = [
        |session| session.submit(vec![Command::CreateTicket { prefab: "u".into() }]).unwrap(),
        |session| _ = session.resync(),
        |session| session.leave(),
    ];
    let story = |deed: fn(&mut Session)| {
        let mut game = Match::begin();
        for (session, _) in &mut game.peers {
            deed(session);
        }
        (0..6).flat_map(|_| game.carry_frame()).collect()
    };
    deeds.map(story).into()
}
