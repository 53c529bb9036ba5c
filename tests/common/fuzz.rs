//! What the fuzzers run. None of it may panic, whatever the bytes. Input that is accepted is also put to work.

use std::sync::{Arc, LazyLock};
use throng::anim::{Character, GltfOptions, PoseFormat, PosePlan};
use throng::files::MemoryFiles;
use throng::{Command, Content, Replay, ReplayStep, Value, ValueType, World, WorldOptions};

pub type Target = (&'static str, fn(&[u8]));

pub const TARGETS: &[Target] = &[
    ("content", content),
    ("expression", expression),
    ("map", map),
    ("gltf", gltf),
    ("commands", commands),
    ("snapshot", snapshot),
    ("replay", replay),
    ("packets", packets),
];

fn files(list: &[(&str, &[u8])]) -> MemoryFiles {
    let mut files = MemoryFiles::default();
    list.iter().for_each(|(path, bytes)| files.insert(path, *bytes));
    files
}

fn options() -> WorldOptions {
    let mut options = WorldOptions::default();
    (options.threads, options.spawn_budget) = (1, 200);
    options
}

/// A world of the version 1 fixtures.
fn world() -> World {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| {
        let list: [(&str, &[u8]); 4] = [
            ("content.toml", include_bytes!("../fixtures/v1/content.toml")),
            ("soldiers.toml", include_bytes!("../fixtures/v1/soldiers.toml")),
            ("figure.toml", include_bytes!("../fixtures/v1/figure.toml")),
            ("figure.glb", include_bytes!("../fixtures/v1/figure.glb")),
        ];
        Content::load_from(&files(&list), "content.toml", &Default::default()).unwrap()
    });
    World::new(&CONTENT, &options()).unwrap()
}

/// Whatever state a world comes to, it can be drawn, and another peer accepts it.
fn play(world: &mut World) {
    (0..4).for_each(|_| world.step());
    for agent in world.agents().take(30) {
        let Ok(machine) = world.content().unit_machine(world.agent(agent).unwrap().unit) else { continue };
        let plan = PosePlan::new(machine.skeleton(), PoseFormat::Local);
        world.poses(&[agent], 0.5, &plan, throng::Space::World, &[], &mut vec![0.0; plan.floats()]).unwrap();
        world.tree_status(agent).unwrap();
    }
    if let Ok(Ok(baked)) = world.content().unit_machine(0).map(|machine| throng::machine::BakedClips::new(machine, 1.0))
    {
        let agents = Vec::from_iter(world.agents().filter(|&agent| world.agent(agent).unwrap().unit == 0));
        for alpha in [0.5, 1.0] {
            world.draw_records(&baked, &agents, alpha, &mut vec![Default::default(); agents.len()]).unwrap();
        }
    }
    let saved = world.save().unwrap();
    world.load(&saved).unwrap();
}

fn content(bytes: &[u8]) {
    let name = if bytes.starts_with(b"{") { "a.json" } else { "a.toml" };
    if let Ok(content) = Content::load_from(&files(&[(name, bytes)]), name, &Default::default()) {
        play(&mut World::new(&content, &options()).unwrap());
    }
}

fn expression(bytes: &[u8]) {
    let inputs = [("f", ValueType::Float), ("i", ValueType::Int), ("v", ValueType::Vector), ("b", ValueType::Bool)];
    if let Ok(compiled) = throng::expr::Expressions::new(&inputs, &[&String::from_utf8_lossy(bytes)]) {
        compiled
            .evaluate(0, &[Value::Float(3e38), Value::Int(i32::MIN), Value::Vector([0.0; 3]), Value::Bool(true)])
            .unwrap();
    }
}

fn map(bytes: &[u8]) {
    let game = b"ground.map = 'm'\nunits.u = {}\nscenario = { armies = [{ name = 'a', prefab = 'u', count = 9 }], orders = [{ army = 'a', move_to = [30, 30] }] }";
    if let Ok(content) = Content::load_from(&files(&[("a.toml", game), ("m", bytes)]), "a.toml", &Default::default()) {
        play(&mut World::new(&content, &options()).unwrap());
    }
}

fn gltf(bytes: &[u8]) {
    let Ok(character) = Character::load_from(&files(&[("a", bytes)]), "a", GltfOptions::default()) else { return };
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Skinning(throng::anim::MatrixLayout::Rows3x4));
    (0..character.clips().len())
        .for_each(|clip| character.sample(clip, 0.3, &plan, &mut vec![0.0; plan.floats()]).unwrap());
    let _ = throng::machine::Machine::new(&character, "m.toml", b"states = [{ name = 'a', clip = '#0', pace = 1 }]");
}

fn commands(bytes: &[u8]) {
    let Ok(commands) = Command::decode(bytes) else { return };
    let mut world = world();
    world.submit(1, 0, 0, commands).unwrap();
    play(&mut world);
}

/// The checksum is put right, so that the fuzzer gets past it.
fn snapshot(bytes: &[u8]) {
    let body = &bytes[..bytes.len().saturating_sub(8)];
    let (mut world, sealed) = (world(), [body, &twox_hash::XxHash3_64::oneshot(body).to_le_bytes()].concat());
    if world.load(&sealed).is_ok() {
        play(&mut world);
    }
}

fn replay(bytes: &[u8]) {
    let (mut sealed, mut at) = (bytes.to_vec(), 5);
    while let Some(end) = bytes
        .get(at..)
        .and_then(|rest| Some(at + 4 + u32::from_le_bytes(*rest.first_chunk()?) as usize))
        .filter(|end| end + 4 <= bytes.len())
    {
        sealed[end..end + 4]
            .copy_from_slice(&(twox_hash::XxHash3_64::oneshot(&bytes[at + 4..end]) as u32).to_le_bytes());
        at = end + 4;
    }
    let Ok((mut replay, mut world)) = Replay::open(sealed, None, &options()) else { return };
    (0..8).take_while(|_| matches!(replay.step(&mut world), Ok(ReplayStep::Verified | ReplayStep::Diverged))).count();
}

/// Packets are parted by 0xfe bytes, and go to a leader.
fn packets(bytes: &[u8]) {
    let mut world = world();
    let mut session = throng::lockstep::Session::new(&mut world, Default::default()).unwrap();
    for (body, frame) in bytes.split(|&byte| byte == 0xfe).zip(0..12) {
        let _ = session.receive(1, &[body, &(twox_hash::XxHash3_64::oneshot(body) as u32).to_le_bytes()].concat());
        session.update(&mut world, f64::from(frame) * 0.1).unwrap();
        session.step(&mut world).unwrap();
        while session.next_packet().is_some() {}
    }
}
