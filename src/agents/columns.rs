//! The columns that every agent has. A slot without an agent is all zeros.

use super::Figure;
use crate::animation::playback::{Stored, Traced};
use crate::column::{Column, Lists, Ragged, Wait, columns, record};
use crate::combat::{Applied, Modifier, Turret, Wound};
use crate::error::ensure;
use crate::machine::{Upper, UpperTrace};
use crate::motion::{Course, Maneuver, Plan, Reversals};
use crate::places::Claim;
use crate::routes::Route;
use crate::task::{Lock, Queued, Unreachable};
use crate::{EntityId, Result, limits, math};
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// What others need to know of an agent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vitals {
    pub generation: u32,
    pub health: f32,
    pub unit: u16,
    pub team: u8,
    pub flags: VitalFlags,
    /// How far after its unit type its modified one lies, in the table of units. 0 if nothing modifies it.
    pub variant: u32,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct VitalFlags: u8 {
        const PRESENT = 1;
        const DYING = 2;
        const INACTIVE = 4;
        const HOST_MOVED = 8;
        const NO_TARGETING = 16;
        /// Another carries it.
        const ABOARD = 32;
        /// It has been knocked into the air.
        const THROWN = 64;
        const ON_LINK = 128;
        /// With either, its legs do not move it.
        const CARRIED = Self::ABOARD.bits() | Self::ON_LINK.bits();
    }
}

record!(Vitals { generation, health, unit, team, flags, variant });
record!(VitalFlags as u8);

impl Vitals {
    /// Whether it has any of these.
    #[inline(always)]
    pub fn has(&self, flags: VitalFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Present, active and not dying: it thinks, moves, and can be a target.
    #[inline(always)]
    pub fn is_standing(&self) -> bool {
        self.flags & (VitalFlags::PRESENT | VitalFlags::DYING | VitalFlags::INACTIVE) == VitalFlags::PRESENT
    }

    #[inline(always)]
    pub fn id(&self, slot: usize) -> EntityId {
        EntityId::new(slot, self.generation)
    }

    /// Its place in the table of units, which has its stats as they now are.
    #[inline(always)]
    pub fn unit_index(&self) -> usize {
        usize::from(self.unit) + self.variant as usize
    }

    /// Whether two have the same unit type, stats, team and flags.
    #[inline(always)]
    pub fn is_like(&self, other: &Self) -> bool {
        let kind = std::mem::offset_of!(Self, unit)..;
        bytemuck::bytes_of(self)[kind.clone()] == bytemuck::bytes_of(other)[kind]
    }

    #[inline(always)]
    pub fn team_bit(&self) -> u32 {
        1 << (self.team % limits::TEAMS as u8)
    }

    /// The agent with this id, dying or not.
    #[inline(always)]
    pub fn present(all: &[Self], id: EntityId) -> Option<&Self> {
        all.get(id.slot()).filter(|vitals| vitals.generation == id.generation() && vitals.has(VitalFlags::PRESENT))
    }

    #[inline(always)]
    pub fn standing(all: &[Self], id: EntityId) -> Option<&Self> {
        all.get(id.slot()).filter(|vitals| vitals.generation == id.generation() && vitals.is_standing())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Body {
    /// On the ground plane: (x, z).
    pub position: Vec2,
    /// What its legs are doing, without the pushes of others. For an agent that the host moves, what they should do.
    pub velocity: Vec2,
    pub facing: Vec2,
    /// How fast it has really been moving, smoothed.
    pub speed: f32,
    /// That of its feet, unless it has been thrown. It says which floor it is on.
    pub height: f32,
    /// Metres that the host has moved it since the last tick.
    pub travelled: f32,
    /// Metres that it has been thrown into the air.
    pub lift: f32,
    /// The velocity with which it really moved in its last step.
    pub moved: Vec2,
}

record!(Body { position, velocity, facing, speed, height, travelled, lift, moved });

impl Body {
    /// Where it stands.
    #[inline(always)]
    pub fn feet(&self) -> Vec3 {
        Vec3::new(self.position.x, self.height, self.position.y)
    }

    /// Where its feet are, even in the air.
    #[inline(always)]
    pub fn point(&self) -> Vec3 {
        Vec3::new(self.position.x, self.height + self.lift, self.position.y)
    }

    #[inline(always)]
    pub fn put(&mut self, feet: Vec3) {
        self.position = Vec2::new(feet.x, feet.z);
        self.height = feet.y;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Fight {
    pub target: EntityId,
    pub last_known: Vec2,
    /// Ticks until its blow lands. 0 if it is not winding up.
    pub windup: u16,
    /// Ticks until it may attack again or, if it is dying, until it is removed.
    pub cooldown: u16,
    pub flags: FightFlags,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct FightFlags: u32 {
        /// It searches at the next tick, without waiting for its turn.
        const SEARCH = 1;
        const IN_RANGE = 2;
        /// It began an attack, and its machine has not seen that yet.
        const STARTED = 4;
        /// It was hurt, and its machine has not seen that yet.
        const HIT = 8;
        /// Its target is getting away, so it keeps after it while it strikes.
        const PURSUING = 16;
        /// None of its attacks can be made just now.
        const WAITING = 32;
        /// It has let go the one attack that it was ordered to.
        const SPENT = 64;
        /// Its target is within its least range.
        const TOO_CLOSE = 128;
        /// Which of its unit type's attacks it has chosen.
        const ATTACK = 0xff00;
        /// Its fight is over or has taken it past its leash, and it heads for its post.
        const RETURNING = 1 << 16;
        /// Its target is a building that stands between it and its goal.
        const BREAKING = 1 << 17;
        /// Its target is within range, but something solid is in the way.
        const BLOCKED = 1 << 18;
        /// The fog hides its target, which was last seen at `last_known`.
        const UNSEEN = 1 << 19;
        /// It is on a leash, and has left its post for a fight.
        const AWAY = 1 << 20;
        /// It goes after one who has attacked it or those whom it protects, however far that takes it.
        const ANSWERING = 1 << 21;
    }
}

record!(Fight { target, last_known, windup, cooldown, flags });
record!(FightFlags as u32);

impl Fight {
    /// Turns to a target, or to nobody. Any blow that it was winding up is lost.
    #[inline(always)]
    pub fn retarget(&mut self, target: EntityId) {
        self.target = target;
        self.flags &= FightFlags::SEARCH | FightFlags::STARTED | FightFlags::HIT | FightFlags::SPENT | FightFlags::AWAY;
        self.windup = 0;
    }

    #[inline(always)]
    pub fn attack(&self) -> usize {
        (self.flags.bits() >> 8 & 0xff) as usize
    }

    #[inline(always)]
    pub fn choose_attack(&mut self, attack: usize) {
        self.flags = self.flags.difference(FightFlags::ATTACK) | FightFlags::from_bits_retain((attack as u32) << 8);
    }

    #[inline(always)]
    pub fn has(&self, flag: FightFlags) -> bool {
        self.flags.intersects(flag)
    }
}

/// Where an agent on a leash stood when it took up a fight.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Post {
    pub place: Vec2,
    pub height: f32,
}

record!(Post { place, height });

/// What an agent's tree wants of it. An order overrides this.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Intent {
    pub point: Vec2,
    /// Its leader, if it has one.
    pub follows: EntityId,
    /// How far from the point or the leader to stop.
    pub stop: f32,
    /// The share of its full speed, in 4096ths.
    pub pace: u16,
    pub goal: Walk,
    pub flags: IntentFlags,
    /// Picks the point's floor.
    pub height: f32,
}

/// Where an agent's tree wants it to walk. It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Walk(u8);

impl Walk {
    pub const STAND: Self = Self(0);
    pub const TO_POINT: Self = Self(1);
    pub const TO_TARGET: Self = Self(2);
    pub const FROM_POINT: Self = Self(3);
    pub const AFTER_LEADER: Self = Self(4);
    /// To where its home is from its leader's.
    pub const IN_FORMATION: Self = Self(5);
    /// Nowhere: it turns to the point.
    pub const FACE_POINT: Self = Self(6);
}

bitflags! {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct IntentFlags: u8 {
        /// It attacks its target when that is in range.
        const ENGAGE = 1;
        const ASLEEP = 2;
        /// It was hurt, and its tree has not seen that yet.
        const HIT = 4;
        /// It took an order, and its tree has not seen that yet.
        const ORDERED = 8;
        /// What it does if no path leads to its goal. With neither, it fails.
        const NEAREST = 16;
        const BREAK_THROUGH = 32;
    }
}

record!(Intent { point, follows, stop, pace, goal, flags, height });
record!(Walk as u8);
record!(IntentFlags as u8);

impl Intent {
    pub const FULL_PACE: f32 = 4096.0;

    /// That of an agent with no tree, or whose tree has not started: it stands, and fights whoever comes in range.
    pub fn initial() -> Self {
        Self { flags: IntentFlags::ENGAGE, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn has(&self, flag: IntentFlags) -> bool {
        self.flags.intersects(flag)
    }

    #[inline(always)]
    pub fn has_point(&self) -> bool {
        self.goal == Walk::TO_POINT
    }

    #[inline(always)]
    pub fn pace(&self) -> f32 {
        f32::from(self.pace) / Self::FULL_PACE
    }

    #[inline(always)]
    pub fn unreachable(&self) -> Unreachable {
        Unreachable::from_bits((self.flags.bits() >> 4 & 3).into())
    }

    #[inline(always)]
    pub fn set_unreachable(&mut self, unreachable: Unreachable) {
        self.flags.set(IntentFlags::NEAREST, unreachable == Unreachable::Nearest);
        self.flags.set(IntentFlags::BREAK_THROUGH, unreachable == Unreachable::BreakThrough);
    }

    /// Whether it asks for something else than another does. A point that only drifts is left to steering's next turn.
    #[inline(always)]
    pub fn departs_from(&self, last: &Self) -> bool {
        /// Metres.
        const DRIFT: f32 = 1.0;
        let steers = IntentFlags::ENGAGE | IntentFlags::NEAREST | IntentFlags::BREAK_THROUGH;
        let follows = self.follows;
        self.goal != last.goal || follows != { last.follows } || (self.flags ^ last.flags).intersects(steers) || {
            self.point
        }
        .distance_squared(last.point)
            > DRIFT * DRIFT
    }

    /// Whether an agent with this intent and this lock attacks the target that it has.
    #[inline(always)]
    pub fn fights(&self, lock: &Lock, fight: &Fight) -> bool {
        let wants =
            if lock.is_moving() { lock.interruptible != 0 } else { lock.is_chasing() || self.has(IntentFlags::ENGAGE) };
        wants || fight.has(FightFlags::BREAKING)
    }
}

/// Where an agent is in its tree.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TreeState {
    /// The active leaf, plus one. 0 before the tree has started.
    pub leaf: u16,
    /// The leaf that the last transition left, plus one. 0 if there has been none.
    pub left: u16,
    pub transition_tick: u32,
    /// A bit for each of the tree's events that has been sent to it.
    pub inbox: u32,
    /// The token of its last host task.
    pub token: u16,
    pub cause: u8,
    /// Whether it was sent any event, which wakes a sleeper even if no transition wants it.
    pub any_event: u8,
}

record!(TreeState { leaf, left, transition_tick, inbox, token, cause, any_event });

columns!(Agents {
    vitals: Column<Vitals> => Combat,
    bodies: Column<Body> => Movement,
    /// Where each was spawned.
    homes: Column<Vec2> => Movement,
    /// Where each was lately. The index sorts it by that.
    anchors: Column<Vec2> => Movement,
    maneuvers: Column<Maneuver> => Movement,
    courses: Column<Course> => Movement,
    plans: Column<Plan> => Movement,
    reversals: Column<Reversals> => Movement,
    /// Ticks until it minds its target and until it is steered, and steps until it plans.
    aim_waits: Column<Wait> => Movement,
    steer_waits: Column<Wait> => Movement,
    avoid_waits: Column<Wait> => Movement,
    /// Steps for which its body is still moved, although it may have come to rest.
    walk_waits: Column<Wait> => Movement,
    fights: Column<Fight> => Combat,
    wounds: Column<Wound> => Combat,
    posts: Column<Post> => Combat,
    effects: Lists<Applied> => Combat,
    /// What the host has done to its stats: at most one for each.
    modifiers: Lists<Modifier> => Combat,
    /// What it has gained or lost of each of its unit type's own stats.
    stats: Ragged<f32> => Combat,
    /// For each of its attacks, if it has several, the tick from which that is ready.
    ready_ticks: Ragged<u32> => Combat,
    /// One for each of its attacks that has a turret.
    turrets: Ragged<Turret> => Combat,
    /// At most one.
    claims: Lists<Claim> => Tasks,
    /// Who has each of the places that it offers, and each place in their queues.
    seats: Ragged<EntityId> => Tasks,
    locks: Column<Lock> => Tasks,
    /// The mark that its lock had before it was lent out to be changed, until that has been noticed. Otherwise 0.
    lock_marks: Column<u64> => Tasks,
    queues: Lists<Queued> => Tasks,
    intents: Column<Intent> => Trees,
    tree_states: Column<TreeState> => Trees,
    /// One, or none on an open plain.
    routes: Ragged<Route> => Navigation,
    /// Its tree's variables, packed.
    variables: Ragged<u8> => Trees,
    /// Its tree's completion mask.
    masks: Ragged<u32> => Trees,
    /// For each active state: the tick at which it was entered, its latent values, and its tasks' own data.
    memory: Ragged<u8> => Trees,
    /// For each of its tree's events, how many more wait behind the one in the inbox.
    repeats: Ragged<u32> => Trees,
});

/// How many values a unit type has in each ragged column.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowWidths {
    pub routes: usize,
    pub variables: usize,
    pub masks: usize,
    pub memory: usize,
    pub repeats: usize,
    pub stats: usize,
    pub ready_ticks: usize,
    pub turrets: usize,
    pub seats: usize,
    pub stacks: usize,
    pub parameters: usize,
}

impl RowWidths {
    /// The bytes of those values, and of what a tick and drawing keep for each animation layer.
    pub fn bytes(&self) -> usize {
        let Self { routes, variables, masks, memory, repeats, stats, ready_ticks, turrets, seats, stacks, parameters } =
            *self;
        let layer = size_of::<Stored>() + size_of::<Upper>() + size_of::<Traced>() + size_of::<UpperTrace>();
        let words = masks + repeats + stats + ready_ticks + parameters;
        let bytes = routes * Route::COUNTED_BYTES + variables + memory + 4 * words + stacks * layer;
        let bytes = bytes + turrets * size_of::<Turret>() + seats * size_of::<EntityId>();
        // Vectors grow by an eighth at a time.
        bytes + bytes.div_ceil(8)
    }
}

impl Agents {
    pub fn slots(&self) -> usize {
        self.vitals.len()
    }

    pub fn id(&self, slot: usize) -> EntityId {
        self.vitals[slot].id(slot)
    }

    #[inline(always)]
    pub fn figure(&self, slot: usize) -> Figure<'_> {
        Figure { vitals: &self.vitals[slot], body: &self.bodies[slot] }
    }

    /// The slot of an agent that exists, dying or not.
    #[inline]
    pub fn slot(&self, id: EntityId) -> Option<usize> {
        Vitals::present(&self.vitals, id).map(|_| id.slot())
    }

    /// Like [`Agents::slot`], with an error for a host that names an agent that is gone.
    #[inline]
    pub fn find(&self, id: EntityId) -> Result<usize> {
        self.slot(id).ok_or_else(|| crate::error::error!(NotFound, "agent {id} does not exist"))
    }

    /// The position of a valid target.
    #[inline]
    pub fn locate(&self, id: EntityId) -> Option<Vec2> {
        Vitals::standing(&self.vitals, id).map(|_| self.bodies[id.slot()].position)
    }

    pub fn present(&self) -> impl Iterator<Item = (usize, &Vitals)> {
        self.vitals.iter().enumerate().filter(|(_, vitals)| vitals.has(VitalFlags::PRESENT))
    }

    /// Checks the numbers of a slot that came from outside.
    pub fn validate(&self, slot: usize) -> Result<()> {
        let (vitals, body, intent) = (&self.vitals[slot], &self.bodies[slot], &self.intents[slot]);
        let points = [
            body.position,
            self.anchors[slot],
            self.homes[slot],
            self.posts[slot].place,
            self.fights[slot].last_known,
            self.locks[slot].destination,
            intent.point,
        ];
        math::check_point("a position", bytemuck::cast_slice(&points))?;
        math::check_point("a position", &self.maneuvers[slot].place().to_array())?;
        math::check_point("a speed", &[body.velocity.x, body.velocity.y, body.speed, body.height, body.travelled])?;
        math::check_point("a height", &[body.lift, intent.height, self.locks[slot].height, self.locks[slot].stop])?;
        math::check_point("a height", &[self.posts[slot].height])?;
        let (course, plan) = (&self.courses[slot], &self.plans[slot]);
        math::check_point("a speed", bytemuck::cast_slice(&[plan.velocity, plan.push]))?;
        // One who has been put far off the ground is brought back in one step.
        for moved in [body.moved, self.reversals[slot].velocity] {
            math::check_range("the speed at which it has moved", moved.length(), 0.0, 1e9)?;
        }
        math::check_range("the speed of its course", course.speed, 0.0, limits::COORDINATE)?;
        math::check_finite("the end of its course", &[course.end])?;
        math::check_range("the length of its course's direction", course.direction.length(), 0.0, 2.0)?;
        ensure!(
            plan.facing == Vec2::ZERO || plan.facing.is_normalized(),
            Format,
            "the way that it turns to is corrupt"
        );
        ensure!(plan.period.count_ones() <= 1, Format, "the period of its plan is corrupt");
        self.claims.row(slot).iter().try_for_each(Claim::validate)?;
        self.turrets.row_or_empty(slot).iter().try_for_each(Turret::validate)?;
        let is_aboard = self.claim(slot).is_some_and(Claim::is_aboard);
        let agrees = self.claims.row(slot).len() <= 1 && is_aboard == vitals.has(VitalFlags::ABOARD);
        ensure!(agrees, Format, "its claim to a place is corrupt");
        math::check_range("health", vitals.health, 0.0, 1e9)?;
        math::check_range("the length of its facing", body.facing.length(), 0.5, 2.0)?;
        ensure!(
            intent.stop.is_finite() && self.routes.row_or_empty(slot).iter().all(Route::is_sound),
            Format,
            "its route is corrupt"
        );
        Ok(())
    }
}
