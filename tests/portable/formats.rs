//! What users stored with a release must open in every later one. The fixtures were written once, on x86-64 Linux, and
//! are never written again: a new version of a format gets a new folder.
//!
//! Beside a stored world lies what that release said of it, as text. So these tests hold under any rules.

use crate::crowd::world;
use crate::describe::describe;
use crate::support::*;
use serde_json::Value as Json;
use std::sync::Arc;
use throng::files::{Disk, Files, MemoryFiles};
use throng::machine::Instance;
use throng::{Command, Content, EventKind, Replay, ReplayStep, World};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures");

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/{name}")).unwrap()
}

pub fn text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

fn content() -> Arc<Content> {
    Content::load(&format!("{FOLDER}/v1/content.toml")).unwrap()
}

/// The game of the fixtures, with a change to it, and one to the built-in file that it includes.
fn game(own: [&str; 2], builtin: [&str; 2]) -> World {
    let soldiers = Disk.read(&format!("{FOLDER}/../../content/soldiers.toml"), usize::MAX).unwrap();
    let mut files = MemoryFiles::default();
    for (path, text, [from, to]) in [
        ("game.toml", text("v1/game.toml"), own),
        ("builtin:soldiers.toml", String::from_utf8(soldiers).unwrap(), builtin),
    ] {
        assert!(text.contains(from));
        files.insert(path, text.replacen(from, to, 1));
    }
    world(&Content::load_from(&files, "game.toml", &Default::default()).unwrap())
}

const SAME: [&str; 2] = ["", ""];

#[track_caller]
fn assert_described(world: &World, name: &str) {
    assert_recorded(&describe(world), name);
}

#[track_caller]
pub fn assert_recorded(now: &str, name: &str) {
    let recorded = text(name);
    for (line, (now, recorded)) in now.lines().zip(recorded.lines()).enumerate() {
        assert_eq!(now, recorded, "{name}:{}", line + 1);
    }
    assert_eq!(now.lines().count(), recorded.lines().count());
}

#[test]
fn a_version_1_replay_opens_with_its_own_content_and_plays_all_its_commands() {
    let (mut replay, mut world) = Replay::open(fixture("v1/replay.throng"), None, &Default::default()).unwrap();
    assert_eq!(replay.rules_revision(), 1);
    assert_described(&world, "v1/replay.txt");
    while replay.step(&mut world).unwrap() != ReplayStep::Ended {
        assert!(world.tick() <= 140);
    }
    assert_eq!((world.tick(), world.task_counter()), (140, 40));
}

#[test]
fn a_version_1_snapshot_opens_whole_and_takes_version_1_task_records() {
    let (mut world, bytes) = (world(&content()), fixture("v1/snapshot.bin"));
    world.load(&bytes).unwrap();
    assert_described(&world, "v1/snapshot.txt");
    assert_eq!(throng::diff(&bytes, &world.save().unwrap()), Ok(None));

    let task = world.tasks().next().unwrap();
    order(&mut world, Command::TerminateTask { task, report_end: false });
    assert_eq!(order(&mut world, Command::RebuildTask(fixture("v1/task.bin"))), task.0);
    order(&mut world, Command::ActivateTask(task));
    assert_described(&world, "v1/snapshot.txt");
}

#[test]
fn a_version_1_save_of_a_whole_game_opens_whole_and_goes_on() {
    let mut loaded = game(SAME, SAME);
    loaded.load(&fixture("v1/game.bin")).unwrap();
    let (_, opened) = Replay::open(fixture("v1/game.throng"), None, &Default::default()).unwrap();
    for mut world in [loaded, opened] {
        assert_described(&world, "v1/game.txt");
        // It was saved with a spawn in a queue, and with the event of a wound still to be reported.
        world.step();
        assert_eq!(world.ticket_agents(throng::ticket::TicketId(4)).unwrap().count(), 3);
        assert!(world.events().any(|event| event.kind == EventKind::Damage && event.values == [10.0]));
    }
}

#[test]
fn a_version_1_save_loads_after_we_have_changed_a_builtin_file_but_not_after_the_user_has_changed_the_game() {
    let saved = fixture("v1/game.bin");
    let new_unit = ["[units.archer]", "[units.zealot]\n[units.archer]"];
    for change in [["damage = 34", "damage = 35"], ["color = [214", "color = [200"], new_unit] {
        let mut world = game(SAME, change);
        world.load(&saved).unwrap();
        assert_described(&world, "v1/game.txt");
        fails(game(["health = 50", "health = 51"], change).load(&saved), "unit \"clerk\" differs");
    }

    // The soldiers' tree starts again, and their variable is found behind a new one.
    let mut world = game(SAME, ["variables = { captain", "variables = { anger = 0.5, captain"]);
    world.load(&saved).unwrap();
    let agents = Vec::from_iter(world.agents());
    assert_eq!(world.variable(agents[1], "captain"), Ok(throng::Value::Entity(agents[0])));
}

#[test]
fn a_version_1_save_survives_a_patch_of_the_game() {
    for name in ["v1/game.bin", "v1/game.throng"] {
        let mut world = game(["units.post = { speed = 0,", "units.post = { mass = 9, speed = 0,"], SAME);
        assert_eq!(world.load_migrating(&fixture(name)).unwrap(), []);
        assert_described(&world, "v1/game.txt");
    }

    // A bare snapshot of version 1 does not say which variables a tree had. A save with its content does.
    let patched = || game(["radius = 3 }] },\n]", "radius = 4 }] },\n]"], SAME);
    let report =
        |name: &str| Vec::from_iter(patched().load_migrating(&fixture(name)).unwrap().iter().map(ToString::to_string));
    assert_eq!(report("v1/game.throng"), ["restarted tree \"clerk\" (6 agents)"]);
    assert_eq!(
        report("v1/game.bin"),
        ["restarted the variables of tree \"clerk\" (6 agents)", "restarted tree \"clerk\" (6 agents)"]
    );
}

/// Whether `now` has all of `recorded`. A command may have gained fields since.
fn includes(now: &Json, recorded: &Json) -> bool {
    match (now, recorded) {
        (Json::Object(now), Json::Object(recorded)) => {
            recorded.iter().all(|(key, value)| now.get(key).is_some_and(|own| includes(own, value)))
        }
        _ => now == recorded,
    }
}

#[test]
fn every_stored_command_keeps_its_meaning() {
    assert_commands("v1/every-command");
    assert_commands("v2/every-command");
    assert_eq!(Command::decode(&fixture("v1/commands.bin")).unwrap().len(), 60);
}

pub fn assert_commands(name: &str) {
    let commands = Command::decode(&fixture(&format!("{name}.bin"))).unwrap();
    let recorded = text(&format!("{name}.txt"));
    assert_eq!(commands.len(), recorded.lines().count());
    for (command, line) in commands.iter().zip(recorded.lines()) {
        let now = serde_json::to_string(command).unwrap();
        assert!(
            includes(&serde_json::from_str(&now).unwrap(), &serde_json::from_str(line).unwrap()),
            "{now} was {line}"
        );
    }
    assert_eq!(Command::decode(&Command::encode(&commands).unwrap()).unwrap(), commands);
}

#[test]
fn a_version_1_capture_applies_in_mid_fade() {
    let mut instance = Instance::new(content().machine("figure").unwrap());
    instance.apply(&fixture("v1/capture.bin")).unwrap();
    let status = instance.status(0).unwrap();
    assert_eq!((status.name, status.progress, status.entries), ("wave", 0.25, 2));
}

/// It is the game of version 1, saved again with some state of the game's own.
#[test]
fn a_version_2_save_replay_and_task_record_open_whole() {
    let mut loaded = game(SAME, SAME);
    loaded.load(&fixture("v2/game.bin")).unwrap();
    let task = throng::task::TaskId(2);
    order(&mut loaded, Command::TerminateTask { task, report_end: false });
    order(&mut loaded, Command::RebuildTask(fixture("v2/task.bin")));
    order(&mut loaded, Command::ActivateTask(task));
    let (mut replay, mut played) = Replay::open(fixture("v2/replay.throng"), None, &Default::default()).unwrap();
    for world in [&loaded, &played] {
        assert_described(world, "v1/game.txt");
        let rank = world.agent_state(world.agents().next().unwrap(), "rank").unwrap();
        assert_eq!((world.game_state("research"), rank), (&b"masonry"[..], &[3, 4][..]));
    }
    replay.step(&mut played).unwrap();
    let custom = played.events().find(|event| event.kind == EventKind::Custom).unwrap();
    assert_eq!((custom.request, custom.id, custom.data), (3, 7, &[42][..]));
    assert_eq!(played.game_state("research"), b"arches");
}

/// That release made ground with one level of a mesh, and its cells were others than today's.
#[test]
fn a_version_2_save_on_a_mesh_opens_whole_and_one_of_today_needs_its_own_mesh() {
    let (_, mut world) = Replay::open(fixture("v2/mesh.throng"), None, &Default::default()).unwrap();
    assert_eq!((world.tick(), world.agents().count()), (60, 4));
    for agent in world.agents() {
        let [x, y, z] = world.agent(agent).unwrap().position;
        assert!((x - 3.0).abs() < 2.0 && (z - 3.0).abs() < 2.0 && (y - x / 4.0).abs() < 0.15, "{x} {y} {z}");
    }

    let other = String::from_utf8(fixture("v2/mesh.toml")).unwrap().replace("[20, 5, 6]", "[20, 5, 9]");
    let content = Content::from_text("mesh.toml", &other).unwrap();
    let mut on_other = World::new(&content, &Default::default()).unwrap();
    fails(on_other.load(&world.save().unwrap()), "the ground differs");
}
