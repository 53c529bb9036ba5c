//! Checksums, snapshots for rollback, saves and replays.

use super::content::throng_content;
use super::library::throng_bytes;
use super::prelude::*;
use super::world::{Recipient, throng_world, throng_world_options, world_options};
use crate::{Replay, ReplayStep, Snapshot};

/// A copy of a world's state in memory, for rollback. Taking another into it reuses its memory.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_snapshot {
    id: u64,
}

handles!(throng_snapshot => Snapshot);

/// A save or a replay that is being played.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_replay {
    id: u64,
}

handles!(throng_replay => Replay);

/// A checksum of each part of a world. The first to differ between two peers points at the cause.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_checksums {
    pub world: u64,
    pub movement: u64,
    pub combat: u64,
    pub trees: u64,
    pub animation: u64,
    pub tickets: u64,
    pub tasks: u64,
    pub navigation: u64,
}

/// What playing one more tick of a replay came to.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_replay_result {
    /// The tick gave the checksum that was recorded.
    Verified,
    /// It gave another. The replay can still be played on.
    Diverged,
    /// There are no more ticks.
    Ended,
    /// There are no more ticks, and the recording was cut off before it was finished.
    CutOff,
}

/// A checksum of all that affects the future. It is the same on every machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_checksum(world: throng_world, checksum: *mut u64) -> throng_status {
    call(|| out!(checksum).put(world.world()?.checksum()))
}

/// A checksum of each part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_checksums(
    world: throng_world,
    checksums: *mut throng_checksums,
    size: usize,
) -> throng_status {
    call(|| {
        let crate::Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation } =
            world.world()?.checksums();
        out!(checksums, size).put(throng_checksums {
            world,
            movement,
            combat,
            trees,
            animation,
            tickets,
            tasks,
            navigation,
        })
    })
}

/// Creates an empty snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_create(snapshot: *mut throng_snapshot) -> throng_status {
    call(|| out!(snapshot).create(Snapshot::default()))
}

/// Destroys a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_destroy(snapshot: throng_snapshot) -> throng_status {
    call(|| snapshot.destroy())
}

/// Copies a world's state into a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_snapshot(world: throng_world, snapshot: throng_snapshot) -> throng_status {
    call(|| {
        world.world_mut()?.snapshot(&mut *snapshot.write()?);
        Ok(())
    })
}

/// Rolls back or forward to a snapshot of any world with the same content. Submitted orders are dropped, and the events
/// of ticks that are run again are marked as repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_restore(world: throng_world, snapshot: throng_snapshot) -> throng_status {
    call(|| world.world_mut()?.restore(&*snapshot.read()?))
}

/// Creates the state as portable, versioned and checksummed bytes, for throng_world_load().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_save(world: throng_world, state: *mut throng_bytes) -> throng_status {
    call(|| out!(state).create(world.world_mut()?.save()?))
}

/// Takes on a saved state, which may come from anywhere. State of other content is refused, with what differs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_load(world: throng_world, state: *const c_void, size: usize) -> throng_status {
    call(|| world.world_mut()?.load(bytes!(state, size)))
}

/// Like throng_world_load(), but the events of ticks that this world has run before are marked as repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_resync(world: throng_world, state: *const c_void, size: usize) -> throng_status {
    call(|| world.world_mut()?.resync(bytes!(state, size)))
}

/// Creates the state together with the content, which throng_replay_open() turns into a world with no other file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_save_with_content(world: throng_world, save: *mut throng_bytes) -> throng_status {
    call(|| out!(save).create(world.world_mut()?.save_with_content()?))
}

/// Creates a line of text, with a closing NUL, that names the first agent and field that differ between two saves.
/// It is "" if none does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_save_diff(
    first: *const c_void,
    first_size: usize,
    second: *const c_void,
    second_size: usize,
    text: *mut throng_bytes,
) -> throng_status {
    call(|| {
        let found = crate::diff(bytes!(first, first_size), bytes!(second, second_size))?;
        out!(text).create((found.map_or(String::new(), |difference| difference.to_string()) + "\0").into())
    })
}

/// Starts recording from the present state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_start_recording(world: throng_world) -> throng_status {
    call(|| {
        world.world_mut()?.start_recording();
        Ok(())
    })
}

/// Creates what has been recorded since the last call, and with `finish` stops. Append each to one file: that is a
/// replay, which plays up to the cut if the game crashes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_take_recording(
    world: throng_world,
    finish: bool,
    recorded: *mut throng_bytes,
) -> throng_status {
    call(|| {
        let mut world = world.world_mut()?;
        out!(recorded).create(if finish { world.finish_recording() } else { world.take_recording() }?)
    })
}

/// Opens a replay or a save with content, and creates a world at its start. With null `content`, it runs what is stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_replay_open(
    data: *const c_void,
    size: usize,
    content: throng_content,
    options: *const throng_world_options,
    replay: *mut throng_replay,
    world: *mut throng_world,
) -> throng_status {
    call(|| {
        let (replay, world) = (out!(replay), out!(world));
        let opened =
            Replay::open(bytes!(data, size).into(), content.read_if_set()?.as_deref(), &world_options(options)?)?;
        replay.create(opened.0)?;
        world.create(Recipient::World(opened.1.into()))
    })
}

/// Destroys a replay. Its world goes on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_destroy(replay: throng_replay) -> throng_status {
    call(|| replay.destroy())
}

/// The revision of the rules that it was recorded under. If that is not throng_rules_revision(), results may differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_replay_rules_revision(replay: throng_replay, revision: *mut u32) -> throng_status {
    call(|| out!(revision).put(replay.read()?.rules_revision()))
}

/// Plays the next tick on the replay's world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_replay_step(
    replay: throng_replay,
    world: throng_world,
    result: *mut throng_replay_result,
) -> throng_status {
    call(|| {
        out!(result).put(match replay.write()?.step(&mut *world.world_mut()?)? {
            ReplayStep::Verified => throng_replay_result::Verified,
            ReplayStep::Diverged => throng_replay_result::Diverged,
            ReplayStep::Ended => throng_replay_result::Ended,
            ReplayStep::CutOff => throng_replay_result::CutOff,
        })
    })
}
