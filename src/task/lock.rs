//! The lock that a task holds on an agent, and all else that tasks need from the crowd.

use super::{FailReason, TaskId, TaskSettings, Unreachable};
use crate::EntityId;
use crate::column::record;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

const FULL_PACE: f32 = 4096.0;

/// An agent's orders. For the tick in which a move takes over from a chase it has both, and the move counts.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Lock {
    pub chase: TaskId,
    pub move_to: TaskId,
    pub target: EntityId,
    pub destination: Vec2,
    pub hard: u16,
    pub interruptible: u16,
    /// Picks the destination's floor.
    pub height: f32,
    /// The share of its full speed, in 4096ths. 0 is all of it.
    pace: u16,
    /// An [`Unreachable`].
    unreachable: u16,
    /// How far from the destination to stop.
    pub stop: f32,
    /// The way to face when it has got there, in 32,767ths. Zero for any.
    facing: [u16; 2],
    /// What `move_to` has it do.
    pub duty: Duty,
    /// The one of its unit type's attacks that it must use, plus one. 0 for any.
    pub attack: u8,
    /// Whether it attacks only once.
    pub once: u8,
}

/// It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Duty(u16);

#[allow(dead_code)]
impl Duty {
    pub const MOVE: Self = Self(0);
    /// It stays where it is, and nobody pushes it away.
    pub const HOLD: Self = Self(1);
    /// It keeps near `target`, which is at the destination.
    pub const GUARD: Self = Self(2);
    /// It attacks the destination.
    pub const BOMBARD: Self = Self(3);
    /// The destination is its place in a formation.
    pub const MARCH: Self = Self(4);
}

record!(Lock {
    chase,
    move_to,
    target,
    destination,
    hard,
    interruptible,
    height,
    pace,
    unreachable,
    stop,
    facing,
    duty,
    attack,
    once
});
record!(Duty as u16);
record!(TaskId as u32);

impl Lock {
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.move_to.0 != 0
    }

    #[inline]
    pub fn is_chasing(&self) -> bool {
        self.chase.0 != 0 && !self.is_moving()
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.chase.0 | self.move_to.0 != 0
    }

    /// Whether it has no say in what it attacks.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        (self.is_chasing() && self.hard != 0) || self.duty == Duty::BOMBARD
    }

    #[inline]
    pub fn pace(&self) -> f32 {
        if self.pace == 0 { 1.0 } else { f32::from(self.pace) / FULL_PACE }
    }

    #[inline]
    pub fn unreachable(&self) -> Unreachable {
        Unreachable::from_bits(self.unreachable)
    }

    /// Takes over what any kind of task says of how its agents go.
    pub(super) fn set_manner(&mut self, settings: &TaskSettings) {
        self.pace = (settings.pace * FULL_PACE).ceil() as u16;
        self.unreachable = settings.unreachable as u16;
    }

    pub(super) fn release_chase(&mut self) {
        self.chase = TaskId::NONE;
        self.target = EntityId::NONE;
        self.hard = 0;
        if !self.is_held() {
            *self = Self::zeroed();
        }
    }

    pub(super) fn release_move(&mut self) {
        *self = Self { chase: self.chase, target: self.target, hard: self.hard, ..Self::zeroed() };
    }
}

/// What a task reads of a living agent.
pub(crate) struct Subject {
    pub lock: Lock,
    pub position: Vec2,
    pub radius: f32,
    /// Its current target, and where that was last seen.
    pub target: EntityId,
    pub last_known: Vec2,
    pub can_target: bool,
    pub can_attack: bool,
    /// It is attacking, or close enough to.
    pub in_range: bool,
    /// 0 turns either off.
    pub max_chase_distance: f32,
    pub acceptance_radius: f32,
}

pub(crate) trait Crowd: Sync {
    /// The agent, or why it cannot go on.
    fn subject(&self, agent: EntityId) -> Result<Subject, FailReason>;
    /// The position of a valid target.
    fn locate(&self, target: EntityId) -> Option<Vec2>;
    /// Whether no way leads to where its lock sends it.
    fn has_no_path(&self, agent: EntityId) -> bool;
    /// Whether it is held up by others who come the other way.
    fn is_opposed(&self, agent: EntityId) -> bool;
    /// Whether the agent is within `radius` of `point`, with no wall between.
    fn has_arrived(&self, agent: EntityId, point: Vec3, radius: f32) -> bool;
    /// The lock of an agent that exists, dying or not.
    fn lock_mut(&mut self, agent: EntityId) -> Option<&mut Lock>;
    /// Sets an agent's current target and that target's last known position.
    fn aim(&mut self, agent: EntityId, target: EntityId, position: Vec2);
    /// Stops an agent sleeping or patrolling, and re-arms its search.
    fn begin_order(&mut self, agent: EntityId);
}
