//! Fuzz targets for what Throng itself wrote. Checksums are put right and seeds are not deflated, so that a changed byte
//! reaches the reader.

use super::definitions::{LAYERED_MACHINE, animate, figure};
use super::{files, new_world, options, play};
use crate::reading::Viewer;
use crate::support::{Dice, run};
use crate::{arena, commands};
use std::sync::{Arc, LazyLock};
use throng::machine::{Evaluator, Instance, Machine, Step};
use throng::task::TaskId;
use throng::{Command, Content, LoadOptions, Replay, ReplayStep, Snapshot, World};
use twox_hash::XxHash3_64;

/// The magic bytes and the version.
const HEADER_BYTES: usize = 5;

fn seal(bytes: &mut [u8]) {
    if let Some((body, sum)) = bytes.split_last_chunk_mut() {
        *sum = XxHash3_64::oneshot(body).to_le_bytes();
    }
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    seal(&mut bytes);
    bytes
}

/// The same sections of version 2, not deflated.
fn inflated(saved: &[u8]) -> Vec<u8> {
    if saved[HEADER_BYTES] == 0 {
        return saved.into();
    }
    let payload = miniz_oxide::inflate::decompress_to_vec(&saved[10..saved.len() - 8]).unwrap();
    sealed(&[&saved[..HEADER_BYTES], &[0], &saved[6..10], &payload, &[0; 8]].concat())
}

fn busy_arena() -> World {
    static BUSY: LazyLock<Snapshot> = LazyLock::new(|| {
        let mut snapshot = Snapshot::default();
        arena::busy().snapshot(&mut snapshot);
        snapshot
    });
    let mut world = new_world(arena::content());
    world.restore(&BUSY).unwrap();
    world
}

fn play_arena(world: &mut World) {
    play(world);
    Viewer::new().draw(world);
}

pub fn commands(bytes: &[u8]) -> bool {
    let Ok(commands) = Command::decode(bytes) else { return false };
    let mut world = busy_arena();
    world.submit(world.tick(), 0, 0, commands).unwrap();
    play_arena(&mut world);
    true
}

/// Two commands of each kind.
pub fn command_seeds() -> Vec<Vec<u8>> {
    let (world, mut dice) = (busy_arena(), Dice(1));
    let mut by_kind = std::collections::BTreeMap::<String, Vec<Command>>::new();
    for _ in 0..1500 {
        let command = commands::any_command(&mut dice, &world);
        by_kind.entry(commands::kind_of(&command)).or_default().push(command);
    }
    by_kind.values().map(|list| Command::encode(&list[..list.len().min(2)]).unwrap()).collect()
}

fn rebuild(world: &mut World, record: &[u8]) -> bool {
    for task in Vec::from_iter(world.tasks()) {
        world.execute(Command::TerminateTask { task, report_end: false }).unwrap();
    }
    let Ok(reply) = world.execute(Command::RebuildTask(sealed(record))) else { return false };
    _ = world.execute(Command::ActivateTask(TaskId(reply.id())));
    play(world);
    true
}

pub fn task(bytes: &[u8]) -> bool {
    rebuild(&mut busy_arena(), bytes)
}

pub fn task_seeds() -> Vec<Vec<u8>> {
    let world = busy_arena();
    world.tasks().map(|task| inflated(&world.capture_task(task).unwrap())).collect()
}

fn layered_instance() -> Instance {
    static MACHINE: LazyLock<Arc<Machine>> =
        LazyLock::new(|| Machine::new(figure(), "m.toml", LAYERED_MACHINE.as_bytes()).unwrap());
    Instance::new(&MACHINE)
}

pub fn capture(bytes: &[u8]) -> bool {
    let mut instance = layered_instance();
    if instance.apply(bytes).is_err() {
        return false;
    }
    animate(instance);
    true
}

pub fn capture_seeds() -> Vec<Vec<u8>> {
    let mut instances = [layered_instance()];
    let fade_to = |state| {
        instances[0].play_named(0, state, 2.0, 0.1).unwrap();
        Evaluator::default().advance(&mut instances, Step::new(0.1)).unwrap();
        instances[0].capture()
    };
    ["move", "dodge", "attack"].map(fade_to).into()
}

pub fn save(bytes: &[u8]) -> bool {
    let mut world = new_world(arena::content());
    if world.load(&sealed(bytes)).is_err() {
        return false;
    }
    play_arena(&mut world);
    true
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    let (mut world, mut dice) = (busy_arena(), Dice(2));
    let mut seeds = vec![inflated(&world.save().unwrap())];
    for _ in 0..3 {
        for _ in 0..40 {
            _ = world.execute(commands::any_command(&mut dice, &world));
            world.step();
        }
        seeds.push(inflated(&world.save().unwrap()));
    }
    seeds
}

pub fn migration(bytes: &[u8]) -> bool {
    let mut world = new_world(arena::patched());
    if world.load_migrating(&sealed(bytes)).is_err() {
        return false;
    }
    play(&mut world);
    true
}

pub fn migration_seeds() -> Vec<Vec<u8>> {
    [save_seeds(), vec![include_bytes!("../../fixtures/v1/snapshot.bin").into()]].concat()
}

/// Seals the snapshot and the content that a frame of version 2 holds, each as MessagePack's `bin 16`.
fn seal_within(frame: &mut [u8]) {
    for at in 0..frame.len() {
        if let [0xc5, high, low, b'T', b'H', b'R', ..] = frame[at..]
            && let Some(inner) = frame[at + 3..].get_mut(..usize::from(u16::from_be_bytes([high, low])))
        {
            seal(inner);
        }
    }
}

fn sealed_frames(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let mut rest = bytes.get_mut(HEADER_BYTES..).unwrap_or_default();
    while let Some((length, after)) = rest.split_first_chunk_mut()
        && let Some((frame, after)) = after.split_at_mut_checked(u32::from_le_bytes(*length) as usize)
        && let Some((sum, after)) = after.split_first_chunk_mut()
    {
        seal_within(frame);
        *sum = (XxHash3_64::oneshot(frame) as u32).to_le_bytes();
        rest = after;
    }
    bytes
}

fn play_back(bytes: &[u8], content: Option<&Arc<Content>>) -> bool {
    let Ok((mut replay, mut world)) = Replay::open(sealed_frames(bytes), content, &options()) else { return false };
    for _ in 0..8 {
        if !matches!(replay.step(&mut world), Ok(ReplayStep::Verified | ReplayStep::Diverged)) {
            break;
        }
    }
    true
}

pub fn replay(bytes: &[u8]) -> bool {
    play_back(bytes, None)
}

/// Their content is tiny and has no character, as every run loads it. One has ground that its host built, and a reload.
pub fn replay_seeds() -> Vec<Vec<u8>> {
    const GAME: &str = "teams = { a = {}, b = {} }\nunits.u.attack.damage = 60\neffects.e.damage = 1\n";
    const LEVEL: &str = "ground.size = [8, 8]
        ground.floors = [{ at = [6, 6], size = [3, 3], height = 3 }]
        ground.links = [{ from = [3, 0, 6], to = [5, 3, 6] }]";
    let mut on_ground = LoadOptions::default();
    on_ground.ground = Content::from_text("level.toml", LEVEL).unwrap().ground().cloned();

    let record = |load_options: LoadOptions| {
        let content = Content::load_from(&files(&[("a.toml", GAME.as_bytes())]), "a.toml", &load_options).unwrap();
        let mut world = new_world(&content);
        world.start_recording();
        let agents = world.spawn("u", 2, throng::Placement::at([2.0, 0.0, 2.0], 0)).unwrap();
        world.step_with(|world| world.set_game_state("gold", &[1]).unwrap()).unwrap();
        world.move_to(&agents, &[[6.0, 3.0, 6.0]], Default::default()).unwrap();
        crate::support::apply(&mut world, agents[0], "e");
        run(&mut world, 2);
        if load_options.ground.is_some() {
            world.reload(&content).unwrap();
            world.step();
        }
        world.finish_recording().unwrap()
    };
    [LoadOptions::default(), on_ground].map(record).into()
}

fn version_1_content() -> &'static Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| {
        let list: [(&str, &[u8]); 4] = [
            ("content.toml", include_bytes!("../../fixtures/v1/content.toml")),
            ("soldiers.toml", include_bytes!("../../fixtures/v1/soldiers.toml")),
            ("figure.toml", include_bytes!("../../fixtures/v1/figure.toml")),
            ("figure.glb", include_bytes!("../../fixtures/v1/figure.glb")),
        ];
        Content::load_from(&files(&list), "content.toml", &Default::default()).unwrap()
    });
    &CONTENT
}

/// A snapshot, a recording, a task record or a batch of commands, of the first release.
pub fn version_1(bytes: &[u8]) -> bool {
    const SNAPSHOT: &[u8] = include_bytes!("../../fixtures/v1/snapshot.bin");
    if bytes.starts_with(b"THRR") {
        return play_back(bytes, Some(version_1_content()));
    }
    let mut world = new_world(version_1_content());
    if bytes.starts_with(b"THRS") {
        if world.load(&sealed(bytes)).is_err() {
            return false;
        }
    } else if bytes.starts_with(b"THRT") {
        world.load(SNAPSHOT).unwrap();
        return rebuild(&mut world, bytes);
    } else {
        let Ok(commands) = Command::decode(bytes) else { return false };
        world.submit(1, 0, 0, commands).unwrap();
    }
    play(&mut world);
    true
}

pub fn version_1_seeds() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../fixtures/v1/snapshot.bin").into(),
        include_bytes!("../../fixtures/v1/task.bin").into(),
        include_bytes!("../../fixtures/v1/commands.bin").into(),
        include_bytes!("../../fixtures/v1/every-command.bin").into(),
        include_bytes!("../../fixtures/fuzz/version1-short-replay").into(),
    ]
}
