//! Checksums, snapshots for rollback, saves and replays.

use super::*;
use crate::{Replay, ReplayStep, Snapshot, WorldOptions};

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
pub fn world_checksum(world: &World) -> Result<u64> {
    Ok(world.checksum())
}

/// A checksum of each part.
pub fn world_checksums(world: &World) -> Result<throng_checksums> {
    let crate::Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation } = world.checksums();
    Ok(throng_checksums { world, movement, combat, trees, animation, tickets, tasks, navigation })
}

/// Creates an empty snapshot.
pub fn snapshot_create() -> Result<Snapshot> {
    Ok(Snapshot::default())
}

/// Copies a world's state into a snapshot.
pub fn world_snapshot(world: &mut World, snapshot: &mut Snapshot) -> Result<()> {
    world.snapshot(snapshot);
    Ok(())
}

/// Rolls back or forward to a snapshot of any world with the same content. Submitted orders are dropped, and the events
/// of ticks that are run again are marked as repeated.
pub fn world_restore(world: &mut World, snapshot: &Snapshot) -> Result<()> {
    world.restore(snapshot)
}

/// Creates the state as portable, versioned and checksummed bytes, for throng_world_load().
/// Output: state.
pub fn world_save(world: &mut World) -> Result<Bytes> {
    world.save().map(Bytes)
}

/// Takes on a saved state, which may come from anywhere. State of other content is refused, with what differs.
pub fn world_load(world: &mut World, state: &[Data]) -> Result<()> {
    world.load(state)
}

/// Like throng_world_load(), but the events of ticks that this world has run before are marked as repeated.
pub fn world_resync(world: &mut World, state: &[Data]) -> Result<()> {
    world.resync(state)
}

/// Creates the state together with the content, which throng_replay_open() turns into a world with no other file.
/// Output: save.
pub fn world_save_with_content(world: &mut World) -> Result<Bytes> {
    world.save_with_content().map(Bytes)
}

/// Creates a line of text, with a closing NUL, that names the first agent and field that differ between two saves.
/// It is "" if none does.
pub fn save_diff(first: &[Data], second: &[Data]) -> Result<String> {
    let found = crate::diff(first, second)?;
    Ok(found.map_or(String::new(), |difference| difference.to_string()) + "\0")
}

/// Starts recording from the present state.
pub fn world_start_recording(world: &mut World) -> Result<()> {
    world.start_recording();
    Ok(())
}

/// Creates what has been recorded since the last call, and with `finish` stops. Append each to one file: that is a
/// replay, which plays up to the cut if the game crashes.
/// Output: recorded.
pub fn world_take_recording(world: &mut World, finish: bool) -> Result<Bytes> {
    let recorded = if finish { world.finish_recording() } else { world.take_recording() };
    recorded.map(Bytes)
}

/// Opens a replay or a save with content, and creates a world at its start. With null `content`, it runs what is stored.
pub unsafe fn replay_open(
    data: &[Data],
    content: Option<&Arc<Content>>,
    options: WorldOptions,
    replay: *mut throng_replay,
    world: *mut throng_world,
) -> Result<()> {
    let replay = out!(replay);
    let world = out!(world);
    let (opened, start) = Replay::open(data.into(), content, &options)?;
    replay.create(opened)?;
    world.create(Recipient::World(start.into()))
}

/// The revision of the rules that it was recorded under. If that is not throng_rules_revision(), results may differ.
pub fn replay_rules_revision(replay: &Replay) -> Result<u32> {
    Ok(replay.rules_revision())
}

/// Plays the next tick on the replay's world.
pub fn replay_step(replay: &mut Replay, world: &mut World) -> Result<throng_replay_result> {
    Ok(match replay.step(world)? {
        ReplayStep::Verified => throng_replay_result::Verified,
        ReplayStep::Diverged => throng_replay_result::Diverged,
        ReplayStep::Ended => throng_replay_result::Ended,
        ReplayStep::CutOff => throng_replay_result::CutOff,
    })
}
