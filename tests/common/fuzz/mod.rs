//! What the fuzzers run. None of it may panic, whatever the bytes. Input that is accepted is also put to work.

mod definitions;
mod frames;
mod packets;
mod stored;

use std::sync::Arc;
use throng::files::MemoryFiles;
use throng::{Content, ErrorKind, World, WorldOptions};

pub struct Target {
    pub name: &'static str,
    /// Says whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that are accepted, for a fuzzer to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "content", run: definitions::content, seeds: definitions::content_seeds },
    Target { name: "expression", run: definitions::expression, seeds: definitions::expression_seeds },
    Target { name: "machine", run: definitions::machine, seeds: definitions::machine_seeds },
    Target { name: "map", run: definitions::map, seeds: definitions::map_seeds },
    Target { name: "navmesh", run: definitions::navmesh, seeds: definitions::navmesh_seeds },
    Target { name: "gltf", run: definitions::gltf, seeds: definitions::gltf_seeds },
    Target { name: "commands", run: stored::commands, seeds: stored::command_seeds },
    Target { name: "task", run: stored::task, seeds: stored::task_seeds },
    Target { name: "capture", run: stored::capture, seeds: stored::capture_seeds },
    Target { name: "save", run: stored::save, seeds: stored::save_seeds },
    Target { name: "migration", run: stored::migration, seeds: stored::migration_seeds },
    Target { name: "replay", run: stored::replay, seeds: stored::replay_seeds },
    Target { name: "version1", run: stored::version_1, seeds: stored::version_1_seeds },
    Target { name: "packets", run: packets::packets, seeds: packets::seeds },
    Target { name: "frames", run: frames::frames, seeds: frames::frame_seeds },
    Target { name: "loads", run: frames::loads, seeds: frames::load_seeds },
    Target { name: "clients", run: frames::clients, seeds: frames::client_seeds },
];

fn files(list: &[(&str, &[u8])]) -> MemoryFiles {
    let mut files = MemoryFiles::default();
    for (path, bytes) in list {
        files.insert(path, *bytes);
    }
    files
}

/// They keep each run short.
fn options() -> WorldOptions {
    let mut options = WorldOptions::default();
    options.threads = 1;
    options.spawn_budget = 200;
    options.memory_limit = 16 << 20;
    options
}

fn new_world(content: &Arc<Content>) -> World {
    World::new(content, &options()).unwrap()
}

/// Whatever state a world comes to, it can be read and drawn, and another peer accepts it.
fn play(world: &mut World) {
    crate::support::run(world, 4);
    crate::reading::read_all(world);
    let saved = world.save().unwrap();
    if let Err(error) = world.load(&saved) {
        assert_eq!(error.kind(), ErrorKind::Limit, "a world refuses its own save: {error}");
    }
}
