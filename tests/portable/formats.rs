//! What users stored with a release must open in every later one. The fixtures were written once, on x86-64 Linux, and
//! are never written again: a new version of a format gets a new folder.

use crate::crowd::world;
use crate::support::*;
use throng::machine::Instance;
use throng::{Command, Content, ReplayStep};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/v1");

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/{name}")).unwrap()
}

fn content() -> std::sync::Arc<Content> {
    Content::load(&format!("{FOLDER}/content.toml")).unwrap()
}

#[test]
fn a_version_1_replay_opens_with_its_own_content_and_plays() {
    let bytes = fixture("replay.throng");
    let revision = throng::Replay::open(bytes.clone(), None, &Default::default()).unwrap().0.rules_revision();
    let (ticks, end, world) = replay(&bytes);
    assert!(world.agents().count() > 20 && revision == 1);
    assert!(revision != throng::RULES_REVISION || (ticks, end) == (100, ReplayStep::Ended));
}

#[test]
fn a_version_1_snapshot_opens_whole_and_takes_version_1_commands_and_task_records() {
    let (mut world, bytes) = (world(&content()), fixture("snapshot.bin"));
    world.load(&bytes).unwrap();
    assert!(world.tick() == 40 && world.tasks().len() > 0 && throng::diff(&bytes, &world.save().unwrap()) == Ok(None));
    let task = world.tasks().next().unwrap();
    order(&mut world, Command::TerminateTask { task, report_end: false });
    assert_eq!(order(&mut world, Command::RebuildTask(fixture("task.bin"))), task.0);
    let commands = Command::decode(&fixture("commands.bin")).unwrap();
    assert!(commands.len() == 60 && Command::encode(&commands).unwrap() == fixture("commands.bin"));
}

#[test]
fn a_version_1_capture_applies_in_mid_fade() {
    let mut instance = Instance::new(content().machine("figure").unwrap());
    instance.apply(&fixture("capture.bin")).unwrap();
    let status = instance.status(0).unwrap();
    assert_eq!((status.name, status.progress, status.entries), ("wave", 0.25, 2));
}
