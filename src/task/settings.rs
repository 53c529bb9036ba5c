//! What a task is given, and what can be read back from it.

use crate::{EntityId, Result, math};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names a task within its world. It is never 0.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct TaskId(pub u32);

impl TaskId {
    pub(crate) const NONE: Self = Self(0);
}

/// How firmly a chase holds its agents to their target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LockKind {
    /// Targeting is pinned to the target.
    #[default]
    Hard,
    /// Targeting runs as usual and may pick someone else. The task's target is the fallback.
    Soft,
}

/// What an agent does when no path leads to its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unreachable {
    /// It fails.
    #[default]
    Fail,
    /// It goes as near as it can, and succeeds there.
    Nearest,
    /// It attacks the hostile buildings on the cheapest way in.
    BreakThrough,
}

impl Unreachable {
    #[inline]
    pub(crate) fn from_bits(bits: u16) -> Self {
        match bits {
            1 => Self::Nearest,
            2 => Self::BreakThrough,
            _ => Self::Fail,
        }
    }
}

/// When an agent counts as stuck.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailConditions {
    /// Metres a second that its average speed must stay under.
    pub stuck_speed: f32,
    /// For how long. 0 turns the check off.
    pub stuck_seconds: f32,
    /// It fails only within this many metres of its goal.
    pub fail_radius: f32,
}

impl Default for FailConditions {
    fn default() -> Self {
        Self { stuck_speed: 0.1, stuck_seconds: 0.0, fail_radius: 1e6 }
    }
}

/// All of a task but its agents and its goal. A template is a named set of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskSettings {
    /// For a chase.
    pub lock: LockKind,
    /// For a move: whether its agents fight what they meet, and then go on.
    pub interruptible: bool,
    /// When an agent counts as stuck.
    pub fail: FailConditions,
    /// Wall-clock seconds for which it draws debug lines. 0 turns them off.
    pub draw_seconds: f32,
    /// What an agent does when no path leads to its goal.
    #[serde(default)]
    pub unreachable: Unreachable,
    /// The share of their full speed at which its agents go, up to 1. 0 also means all of it.
    #[serde(default)]
    pub pace: f32,
}

impl TaskSettings {
    pub(crate) fn check(&self) -> Result<()> {
        math::check_range("the stuck speed", self.fail.stuck_speed, 0.0, 1e9)?;
        math::check_range("the stuck time limit", self.fail.stuck_seconds, 0.0, 1e9)?;
        math::check_range("the fail radius", self.fail.fail_radius, 0.0, 1e9)?;
        math::check_range("the pace", self.pace, 0.0, 1.0)?;
        math::check_range("the drawing duration", self.draw_seconds, 0.0, 1e9)
    }
}

/// Why an agent failed its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailReason {
    /// The target was not valid when the task was activated, or the agent that it guarded has died.
    InvalidTarget = 1,
    /// The agent is dead or gone.
    Dead = 2,
    /// The agent is inactive, its targeting was turned off, or it has no attack for the order.
    CannotTarget = 3,
    /// The target of a hard lock got beyond the agent's maximum chase distance.
    TooFar = 4,
    /// The agent met the task's fail conditions.
    Stuck = 5,
    /// No path leads to the goal.
    NoPath = 6,
    /// The agent's tree gave the order up.
    GaveUp = 7,
    /// No place that it could reach was free.
    NoPlace = 8,
}

/// What a task has its agents do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TaskKind {
    Chase,
    MoveTo,
    Hold,
    Halt,
    Patrol,
    Guard,
    Bombard,
    FormUp,
    Claim,
}

/// A task as it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct TaskStatus<'a> {
    pub id: TaskId,
    pub kind: TaskKind,
    /// The key of its template, or "".
    pub template: &'a str,
    /// The number that its maker gave it.
    pub tag: u32,
    /// The target of a chase, or the agent that is guarded.
    pub target: EntityId,
    pub settings: TaskSettings,
    pub active: bool,
    /// The agents that it still tracks.
    pub tracked: usize,
    /// The agents that have failed so far.
    pub failed: usize,
}

/// A line from an agent to its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct DebugLine {
    pub from: [f32; 3],
    pub to: [f32; 3],
    /// Red, green, blue and alpha: magenta for a hard lock, orange for a soft one, and green for a move.
    pub color: [u8; 4],
    pub task: TaskId,
}
