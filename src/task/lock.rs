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
    /// In 32,767ths: the way to face in its slot, or the way that a move goes on by the next order. Zero for none.
    facing: [u16; 2],
    /// What `move_to` has it do.
    pub duty: Duty,
    /// The one of its unit type's attacks that it must use, plus one. 0 for any.
    pub attack: u8,
    /// Whether it attacks only once.
    pub once: u8,
    /// Whether its tree has given its orders up, which their tasks are yet to see.
    pub quits: u8,
}

/// It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Duty(u8);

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
    /// The destination is a place that it has claimed.
    pub const CLAIM: Self = Self(5);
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
    once,
    quits
});
record!(Duty as u8);
record!(TaskId as u32);

impl Lock {
    /// A hash that is never 0.
    #[inline]
    pub fn mark(&self) -> u64 {
        crate::math::hash(0, bytemuck::bytes_of(self)) | 1
    }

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

    #[inline]
    pub fn facing(&self) -> Vec2 {
        Vec2::from(self.facing.map(|part| f32::from(part as i16))) / f32::from(i16::MAX)
    }

    /// Metres from its point at which an agent with some full speed has passed that, if it goes on from there.
    #[inline]
    pub fn passing(&self, speed: f32) -> f32 {
        let goes_on = self.duty == Duty::MOVE && { self.facing } != [0; 2];
        if goes_on { crate::math::min(PASSING_SECONDS * speed, FARTHEST_PASSING) } else { 0.0 }
    }

    pub(super) fn set_facing(&mut self, facing: Vec2) {
        self.facing = (facing * f32::from(i16::MAX)).to_array().map(|part| part as i16 as u16);
    }

    pub(super) fn set_pace(&mut self, pace: f32) {
        self.pace = (pace * FULL_PACE).ceil() as u16;
    }

    /// For an order whose destination is not where it must end up.
    pub(super) fn tolerate_no_path(&mut self) {
        if self.unreachable() == Unreachable::Fail {
            self.unreachable = Unreachable::Nearest as u16;
        }
    }

    pub(crate) fn set_destination(&mut self, point: Vec3) {
        self.destination = crate::math::confine(Vec2::new(point.x, point.z));
        self.height = point.y;
    }

    #[inline]
    pub(crate) fn point(&self) -> Vec3 {
        Vec3::new(self.destination.x, self.height, self.destination.y)
    }

    /// Takes over what any kind of task says of how its agents go, and forgets what another kind has said.
    pub(super) fn set_manner(&mut self, settings: &TaskSettings) {
        self.set_pace(settings.pace);
        self.unreachable = settings.unreachable as u16;
        self.stop = 0.0;
        self.facing = [0; 2];
        self.duty = Duty::MOVE;
        self.attack = 0;
        self.once = 0;
    }

    pub(super) fn release_chase(&mut self) {
        self.chase = TaskId::NONE;
        if self.duty != Duty::GUARD {
            self.target = EntityId::NONE;
        }
        self.hard = 0;
        if !self.is_held() {
            *self = Self::zeroed();
        }
    }

    pub(super) fn release_move(&mut self) {
        let target = if self.duty == Duty::GUARD { EntityId::NONE } else { self.target };
        *self = Self { chase: self.chase, target, hard: self.hard, ..Self::zeroed() };
    }
}

/// One who goes on by another move has passed its point so many seconds before it, and at most so many metres.
const PASSING_SECONDS: f32 = 0.08;
pub(crate) const FARTHEST_PASSING: f32 = 2.0;

/// An order that waits for an agent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Queued {
    pub task: TaskId,
    /// The agent's place among those of the task.
    pub row: u32,
}

record!(Queued { task, row });

/// What a task reads of a living agent.
pub(crate) struct Subject {
    pub lock: Lock,
    pub position: Vec2,
    pub height: f32,
    pub facing: Vec2,
    pub radius: f32,
    /// Its full speed.
    pub speed: f32,
    pub turn_radius: f32,
    /// It has left its place to go after an attacker.
    pub is_answering: bool,
    /// Its unit type never moves.
    pub is_rooted: bool,
    pub flies: bool,
    /// Its legs are going, whether or not that gets it anywhere.
    pub is_striding: bool,
    /// In a formation, the lower stands in front. It differs for each unit type.
    pub rank: (i32, u16),
    /// It has made the one attack that it was ordered to.
    pub is_spent: bool,
    /// Its current target, and where that was last seen.
    pub target: EntityId,
    pub last_known: Vec2,
    pub can_target: bool,
    pub can_attack: bool,
    /// It is attacking, or close enough to.
    pub in_range: bool,
    /// What it is to attack is within its least range.
    pub is_too_close: bool,
    /// 0 turns either off.
    pub max_chase_distance: f32,
    pub acceptance_radius: f32,
}

impl Subject {
    #[inline(always)]
    pub fn feet(&self) -> Vec3 {
        Vec3::new(self.position.x, self.height, self.position.y)
    }
}

/// What keeps an agent where it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Delay {
    /// Others are on its link, fight where it wants to be, or get through at the head of its queue.
    Turn,
    /// It is in a large crowd or a bog, or has no need to move. None is cause to walk on the spot.
    Standstill,
    Unexplained,
}

/// How far an agent has got with the place that a task has it claim.
#[derive(Clone, Copy)]
pub(crate) enum Seating {
    /// It has yet to ask, or has lost the place that it had.
    Unasked,
    /// For an answer, or in a queue.
    Waiting,
    Coming,
    Refused,
    Seated,
}

pub(crate) trait Crowd: Sync {
    /// The agent, or why it cannot go on.
    fn subject(&self, agent: EntityId) -> Result<Subject, FailReason>;
    /// False if nothing that a task reads of an agent has changed since the last tick but its position, and it was settled
    /// then. One that is settled has no limit to its chase, is not opposed, and has a route that leads to its point.
    fn news(&self) -> impl Fn(EntityId) -> bool;
    /// Has a task look at an agent in the next tick too, unless it is settled.
    fn watch_unless_settled(&self, agent: EntityId);
    /// Of agents that have no news.
    fn positions(&self) -> impl Fn(EntityId) -> Vec2;
    /// Metres beyond its radius of arrival from which a settled agent has not arrived.
    fn arrival_slack(&self) -> f32;
    /// The same for one agent and its point, with the radius added that a group of some spread has.
    fn arrival_reach(&self, agent: EntityId, point: Vec2, spread: f32) -> f32;
    /// Asks ahead of time for what [`Crowd::subject`] reads.
    fn fetch(&self, agent: EntityId);
    /// The position of a valid target.
    fn locate(&self, target: EntityId) -> Option<Vec2>;
    /// The height of its feet.
    fn height_of(&self, target: EntityId) -> f32;
    /// The number of an agent's attack of this name, plus one.
    fn find_attack(&self, agent: EntityId, name: &str) -> Option<u8>;
    /// False if an agent has attacks, but none that its lock allows is meant for such a target.
    fn can_strike(&self, agent: EntityId, target: EntityId) -> bool;
    /// Where an agent would end, if it could walk straight from a point to a place.
    fn straight_walk(&self, agent: EntityId, from: Vec3, to: Vec2) -> Option<Vec3>;
    /// The corners of the way that an agent would take to a point, from where it is.
    fn route(&self, agent: EntityId, to: Vec3) -> Option<Vec<Vec3>>;
    /// The orders that wait for an agent, the next first. One that is gone has none.
    fn queue(&self, agent: EntityId) -> &[Queued];
    fn set_queue(&mut self, agent: EntityId, queue: &[Queued]);
    fn enqueue(&mut self, agent: EntityId, order: Queued);
    /// Whether no way leads to where its lock sends it.
    fn has_no_path(&self, agent: EntityId) -> bool;
    /// Whether it is held up by others who come the other way.
    fn is_opposed(&self, agent: EntityId) -> bool;
    /// Why an agent has long got nowhere.
    fn delay(&self, agent: EntityId) -> Delay;
    /// Whether the agent is within `radius` of `point`, with no wall between.
    fn has_arrived(&self, agent: EntityId, point: Vec3, radius: f32) -> bool;
    /// Whether it has come up to someone who stands on a point, and will not make way.
    fn is_beside_occupant(&self, agent: EntityId, point: Vec3) -> bool;
    /// Whether it is a few steps from a point, with only others in between.
    fn is_crowded_out(&self, agent: EntityId, point: Vec3) -> bool;
    /// Whether an agent's team attacks another's.
    fn is_hostile(&self, agent: EntityId, other: EntityId) -> bool;
    /// A bit for each team that attacks an agent's.
    fn foes_of(&self, agent: EntityId) -> u32;
    /// The enemy that has just hurt an agent.
    fn assailant(&self, agent: EntityId) -> Option<EntityId>;
    /// Has an agent turn on someone, unless it has just been told to.
    fn provoke(&mut self, agent: EntityId, attacker: EntityId);
    /// Whether a path leads an agent to a point, or to the edge of what stands there.
    fn has_path(&self, agent: EntityId, point: Vec3) -> bool;
    /// The point on the floor that is nearest to it in height.
    fn on_floor(&self, point: Vec3) -> Vec3;
    /// The nearest to a point that an agent can get.
    fn nearest_place(&self, agent: EntityId, point: Vec3) -> Vec3;
    /// The point at a place on the floor of `anchor`, if an agent could stand there, and get there.
    fn place_beside(&self, agent: EntityId, anchor: Vec3, place: Vec2) -> Option<Vec3>;
    /// The lock of an agent that exists, dying or not.
    fn lock_mut(&mut self, agent: EntityId) -> Option<&mut Lock>;
    /// The lock of one who stands in a formation, for a change to where it goes and how, which only its legs mind.
    fn place_mut(&mut self, agent: EntityId) -> &mut Lock;
    /// Sets an agent's current target and that target's last known position.
    fn aim(&mut self, agent: EntityId, target: EntityId, position: Vec2);
    /// Has an agent claim a place for a task, unless it has. Returns where that is, once it is known.
    fn ask_for_place(&mut self, agent: EntityId, name: &str, owner: EntityId, task: TaskId) -> Option<Vec3>;
    fn seating(&self, agent: EntityId, task: TaskId) -> Seating;
    /// Stops an agent sleeping or patrolling, and re-arms its search.
    fn begin_order(&mut self, agent: EntityId);
    /// Tells an agent that a task has let go of it.
    fn end_order(&mut self, agent: EntityId);
}
