//! Loading a save that was made with other content, as after a patch.

use super::*;
use crate::ChangeKind;

pub struct Migration(Vec<Line>);

struct Line {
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
pub fn world_load_migrating(world: &mut World, state: &[Data]) -> Result<Migration> {
    Ok(Migration(world.load_migrating(state)?.into_iter().map(Line::from).collect()))
}

/// Lists the report's lines. There are none if everything goes on as it was.
pub fn migration_changes(migration: &Migration) -> Result<impl List<throng_change>> {
    let change = |line: &Line| throng_change {
        kind: line.kind,
        what: line.what.as_ptr(),
        agents: line.agents,
        text: line.text.as_ptr(),
    };
    Ok(migration.0.iter().map(change))
}
