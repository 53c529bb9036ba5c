//! Loading a save that was made with other content, as after a patch.

use super::prelude::*;
use super::world::throng_world;
use crate::ChangeKind;

/// The report of a migrating load.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_migration {
    id: u64,
}

handles!(throng_migration => Vec<Line>);

pub(super) struct Line {
    kind: throng_change_kind,
    what: Name,
    agents: usize,
    text: Name,
}

/// What became of something that the new content has no place for as it was. Later releases may add kinds.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_change_kind {
    /// It is gone.
    THRONG_CHANGE_DROPPED,
    /// It starts again, as on a new agent or in a new world.
    THRONG_CHANGE_RESTARTED,
    /// Agents stood where the ground is now blocked, and took the nearest open place.
    THRONG_CHANGE_MOVED,
}

/// One line of that report. Its text lasts as long as the report.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_change {
    pub kind: throng_change_kind,
    /// Such as `tree "knight"`.
    pub what: *const c_char,
    /// How many agents it happened to. 0 for something of the world's.
    pub agents: usize,
    /// All of that as a line for a log.
    pub text: *const c_char,
}

impl From<crate::Change> for Line {
    fn from(change: crate::Change) -> Self {
        let kind = match change.kind {
            ChangeKind::Dropped => throng_change_kind::THRONG_CHANGE_DROPPED,
            ChangeKind::Restarted => throng_change_kind::THRONG_CHANGE_RESTARTED,
            ChangeKind::Moved => throng_change_kind::THRONG_CHANGE_MOVED,
        };
        Self { kind, what: Name::new(&change.what), agents: change.agents, text: Name::new(&change.to_string()) }
    }
}

/// Takes on a state that may have been saved with other content, and creates a report of all that it restarted, dropped
/// or moved. Things are matched by name, as in throng_world_reload(), but agents whose unit type or team is gone are
/// dropped. `state` may also be a save with its content, or a replay, of which it takes the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_load_migrating(
    world: throng_world,
    state: *const c_void,
    size: usize,
    migration: *mut throng_migration,
) -> throng_status {
    call(|| {
        let migration = out!(migration);
        let changes = world.world_mut()?.load_migrating(bytes!(state, size))?;
        migration.create(changes.into_iter().map(Line::from).collect())
    })
}

/// Lists the report's lines. There are none if everything goes on as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_migration_changes(
    migration: throng_migration,
    changes: *mut throng_change,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let change = |line: &Line| throng_change {
            kind: line.kind,
            what: line.what.as_ptr(),
            agents: line.agents,
            text: line.text.as_ptr(),
        };
        items!(changes, capacity, stride).put(out!(count), migration.read()?.iter().map(change))
    })
}

/// Destroys the report.
#[unsafe(no_mangle)]
pub extern "C" fn throng_migration_destroy(migration: throng_migration) -> throng_status {
    call(|| migration.destroy())
}
