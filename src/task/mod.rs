//! Batch tasks: one order given to many agents, which reports back on each of them.
//!
//! A task takes a lock on its agents and classifies them each tick. It moves nobody: targeting, steering and combat do
//! that, reading the lock. Tasks are created through [`World`](crate::World), whose agents the host may move itself.

mod assign;
mod board;
mod classify;
mod duty;
mod formation;
mod futility;
mod gathering;
mod lock;
mod order;
mod patrol;
mod places;
mod record;
mod room;
mod settings;

pub use formation::Formation;
pub use settings::{
    DebugLine, FailConditions, FailReason, LockKind, TaskId, TaskKind, TaskSettings, TaskStatus, Unreachable,
};

pub(crate) use board::Board;
pub(crate) use classify::Clock;
pub(crate) use formation::{Drill, Regiment};
pub(crate) use lock::{Crowd, Delay, Duty, FARTHEST_PASSING, Lock, Queued, Seating, Subject};
pub(crate) use order::{Aim, Weapon};
pub(crate) use patrol::Patrol;
pub(crate) use record::{Goal, Task};
