//! The fuzz targets for a server and its client, each of which hears only the fuzzer.
//!
//! The input is the stream of the other side's messages. It is cut into packets here, so that it gets past their checksums.

use super::{new_world, play};
use crate::arena;
use std::sync::{Arc, LazyLock};
use throng::lockstep::{Endpoint, SessionEvent};
use throng::server::{Client, Server};
use throng::{Command, Content, World};

const VERSION: u8 = 3;
const PIECE_BYTES: usize = 1000;

/// Carriers within carriers, seats that spin, a queue, turrets, a stock, and a unit that becomes another.
const LOADS: &str = r#"
stats.wood = {}
teams = { a.stats.wood = 3, b = {} }
units.ship = { radius = 2, places.deck = { count = 2, queue.length = 1, carry = { crew = "mill", spin = 1 } } }
units.mill = { places.in.carry = { crew = "gun", hidden = true, attacks = true } }
units.gun = { sight = 30, attack = { range = 28, turret.turn_speed = 1 } }
units.egg = { tree = "egg" }
trees.egg.states = [
  { name = "wait", tasks = [{ task = "claim", place = "deck" }, { task = "wait", seconds = 0.3 }], transitions = [{ on = "done", to = "hatch" }] },
  { name = "hatch", tasks = [{ task = "become", unit = "gun" }] },
]
scenario.armies = [
  { name = "ship", prefab = "ship", team = "a" },
  { name = "eggs", prefab = "egg", team = "a", count = 2, at = [-12, 0] },
  { name = "foe", prefab = "gun", team = "b", at = [12, 0] },
]
"#;

fn content_of_loads() -> &'static Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Content::from_text("loads.toml", LOADS).unwrap());
    &CONTENT
}

fn put_number(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn take_number(bytes: &mut &[u8]) -> usize {
    let (number, rest) = bytes.split_at(1 + bytes.iter().take_while(|&&byte| byte >= 0x80).count());
    *bytes = rest;
    number.iter().rev().fold(0, |all, byte| all << 7 | usize::from(byte & 0x7f))
}

/// A packet's connection, where its piece lies in the stream, and that piece.
fn open(packet: &[u8]) -> (usize, usize, &[u8]) {
    let mut rest = &packet[1..packet.len() - 4];
    let [connection, _, offset, _, _, listed] = [(); 6].map(|()| take_number(&mut rest));
    (connection, offset, &rest[listed..])
}

/// Gives an endpoint a stream, and lets it run. Says whether it bore with that.
fn hear(endpoint: &mut dyn Endpoint, world: &mut World, connection: usize, stream: &[u8], ticks: u32) -> bool {
    for (number, piece) in stream.chunks(PIECE_BYTES).enumerate() {
        let mut packet = vec![VERSION];
        [connection, number, number * PIECE_BYTES, 0, 0, 0].into_iter().for_each(|own| put_number(own, &mut packet));
        packet.extend(piece);
        packet.extend((twox_hash::XxHash3_64::oneshot(&packet) as u32).to_le_bytes());
        let _ = endpoint.receive(0, &packet);
    }
    for tick in 0..ticks {
        endpoint.update(world, f64::from(tick) / 30.0).unwrap();
        endpoint.step(world).unwrap();
        crate::reading::read_all(world);
        while endpoint.next_packet().is_some() {}
    }
    let events = Vec::from_iter(std::iter::from_fn(|| endpoint.next_event()));
    matches!(events[..], [SessionEvent::Joined { .. }])
}

pub fn frames(stream: &[u8]) -> bool {
    show(arena::content(), stream)
}

pub fn loads(stream: &[u8]) -> bool {
    show(content_of_loads(), stream)
}

fn show(content: &Arc<Content>, stream: &[u8]) -> bool {
    let mut world = new_world(content);
    let mut client = Client::new(&mut world, Default::default()).unwrap();
    let connection = open(&client.next_packet().unwrap().1).0;
    let accepted = hear(&mut client, &mut world, connection, stream, 16);
    world.set_lockstep(false);
    play(&mut world);
    accepted
}

fn serve() -> (Server, World) {
    static SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| arena::busy().save().unwrap());
    let mut world = new_world(arena::content());
    world.load(&SAVE).unwrap();
    world.execute(Command::TiePlayer { player: 0, teams: Some(0b101) }).unwrap();
    let mut server = Server::new(&mut world, Default::default()).unwrap();
    ["gold", "rank"].into_iter().for_each(|name| server.share(name).unwrap());
    (server, world)
}

pub fn clients(stream: &[u8]) -> bool {
    let (mut server, mut world) = serve();
    hear(&mut server, &mut world, 7, stream, 4)
}

/// What a server and a client say, in that order.
fn conversation((mut server, mut world): (Server, World)) -> [Vec<u8>; 2] {
    let mut shown = new_world(world.content());
    let mut client = Client::new(&mut shown, Default::default()).unwrap();
    let mut streams = [Vec::new(), Vec::new()];
    let mut carry = |from: &mut dyn Endpoint, to: &mut dyn Endpoint, side: usize| {
        while let Some((_, packet)) = from.next_packet() {
            let (_, offset, piece) = open(&packet);
            let stream: &mut Vec<u8> = &mut streams[side];
            stream.extend(piece.iter().skip(stream.len() - offset));
            to.receive(0, &packet).unwrap();
        }
    };
    for tick in 0..16 {
        client.update(&mut shown, f64::from(tick) / 30.0).unwrap();
        if tick == 3 {
            let agents = world.agents().take(3).collect();
            client
                .submit(vec![Command::MoveTo { agents, points: vec![[0.0; 3]], options: Default::default() }])
                .unwrap();
            client.look_at([1.0, 0.0, 2.0]).unwrap();
        }
        carry(&mut client, &mut server, 1);
        server.update(&mut world, f64::from(tick) / 30.0).unwrap();
        server.step(&mut world).unwrap();
        carry(&mut server, &mut client, 0);
    }
    streams
}

pub fn frame_seeds() -> Vec<Vec<u8>> {
    conversation(serve())[..1].into()
}

pub fn load_seeds() -> Vec<Vec<u8>> {
    let mut world = new_world(content_of_loads());
    conversation((Server::new(&mut world, Default::default()).unwrap(), world))[..1].into()
}

pub fn client_seeds() -> Vec<Vec<u8>> {
    conversation(serve())[1..].into()
}
