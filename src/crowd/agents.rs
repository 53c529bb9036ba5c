//! The columns that every agent has. A slot without an agent is all zeros.

use super::Unit;
use crate::column::columns;
use crate::error::ensure;
use crate::nav::{Route, Terrain};
use crate::task::Lock;
use crate::{EntityId, Result, limits, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// What others need to know of an agent.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Vitals {
    pub generation: u32,
    pub health: f32,
    pub unit: u16,
    pub team: u8,
    pub flags: u8,
}

impl Vitals {
    pub const PRESENT: u8 = 1;
    pub const DYING: u8 = 2;
    pub const INACTIVE: u8 = 4;
    pub const HOST_MOVED: u8 = 8;
    pub const NO_TARGETING: u8 = 16;

    #[inline(always)]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Present, active and not dying: it thinks, moves, and can be a target.
    #[inline(always)]
    pub fn is_standing(&self) -> bool {
        self.flags & (Self::PRESENT | Self::DYING | Self::INACTIVE) == Self::PRESENT
    }

    #[inline(always)]
    pub fn id(&self, slot: usize) -> EntityId {
        EntityId::new(slot, self.generation)
    }

    #[inline(always)]
    pub fn team_bit(&self) -> u32 {
        1 << (self.team % limits::TEAMS as u8)
    }

    /// The agent with this id, dying or not.
    #[inline(always)]
    pub fn present(all: &[Self], id: EntityId) -> Option<&Self> {
        all.get(id.slot()).filter(|vitals| vitals.generation == id.generation() && vitals.has(Self::PRESENT))
    }

    #[inline(always)]
    pub fn standing(all: &[Self], id: EntityId) -> Option<&Self> {
        all.get(id.slot()).filter(|vitals| vitals.generation == id.generation() && vitals.is_standing())
    }
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Body {
    /// On the ground plane: (x, z).
    pub position: Vec2,
    /// What its legs are doing, without the pushes of others. For an agent that the host moves, what they should do.
    pub velocity: Vec2,
    pub facing: Vec2,
    /// How fast it has really been moving, smoothed.
    pub speed: f32,
    /// Its height, where the ground does not give one: on a plain, or when the host moves it.
    pub height: f32,
    /// Metres that the host has moved it since the last tick.
    pub travelled: f32,
}

impl Body {
    #[inline]
    pub fn point(&self, vitals: &Vitals, terrain: Option<&Terrain>) -> Vec3 {
        let ground = terrain.filter(|_| !vitals.has(Vitals::HOST_MOVED));
        Vec3::new(
            self.position.x,
            ground.map_or(self.height, |terrain| terrain.ground.height_at(self.position.into())),
            self.position.y,
        )
    }
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Fight {
    pub target: EntityId,
    pub last_known: Vec2,
    /// Ticks until its blow lands. 0 if it is not winding up.
    pub windup: u16,
    /// Ticks until it may attack again or, if it is dying, until it is removed.
    pub cooldown: u16,
    pub flags: u32,
}

impl Fight {
    /// It searches at the next tick, without waiting for its turn.
    pub const SEARCH: u32 = 1;
    pub const IN_RANGE: u32 = 2;
    /// It began an attack, and its machine has not seen that yet.
    pub const STARTED: u32 = 4;
    /// It was hurt, and its machine has not seen that yet.
    pub const HIT: u32 = 8;

    /// It has no target, no timer and nothing to tell.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        !self.target.is_some() && (self.windup, self.cooldown, self.flags) == (0, 0, 0)
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// What an agent's tree wants of it. An order overrides this.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Intent {
    pub point: Vec2,
    /// The agent that the point moves with, if any.
    pub follows: EntityId,
    /// How far from the point to stop.
    pub stop: f32,
    /// The share of its full speed, in 4096ths.
    pub pace: u16,
    pub goal: u8,
    pub flags: u8,
}

impl Intent {
    pub const STAND: u8 = 0;
    pub const GO_TO_POINT: u8 = 1;
    pub const GO_TO_TARGET: u8 = 2;
    pub const GO_FROM_POINT: u8 = 3;

    /// It attacks its target when that is in range.
    pub const ENGAGE: u8 = 1;
    pub const ASLEEP: u8 = 2;
    /// It was hurt, and its tree has not seen that yet.
    pub const HIT: u8 = 4;
    /// It took an order, and its tree has not seen that yet.
    pub const ROUSED: u8 = 8;

    pub const FULL_PACE: f32 = 4096.0;

    #[inline(always)]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether an agent with this intent and this lock attacks the target that it has.
    #[inline(always)]
    pub fn fights(&self, lock: &Lock) -> bool {
        if lock.is_moving() { lock.interruptible != 0 } else { lock.is_chasing() || self.has(Self::ENGAGE) }
    }
}

columns!(Agents {
    vitals: Vitals,
    bodies: Body,
    /// Where each was spawned.
    homes: Vec2,
    fights: Fight,
    locks: Lock,
    intents: Intent,
    /// Empty on an open plain.
    routes: Route,
    /// Its tree's variables, packed.
    variables: u8,
});

impl Agents {
    pub fn slots(&self) -> usize {
        self.vitals.len()
    }

    pub fn id(&self, slot: usize) -> EntityId {
        self.vitals[slot].id(slot)
    }

    /// The slot of an agent that exists, dying or not.
    #[inline]
    pub fn slot(&self, id: EntityId) -> Option<usize> {
        Vitals::present(&self.vitals, id).map(|_| id.slot())
    }

    /// The position of a valid target.
    #[inline]
    pub fn locate(&self, id: EntityId) -> Option<Vec2> {
        Vitals::standing(&self.vitals, id).map(|_| self.bodies[id.slot()].position)
    }

    pub fn present(&self) -> impl Iterator<Item = (usize, &Vitals)> {
        self.vitals.iter().enumerate().filter(|(_, vitals)| vitals.has(Vitals::PRESENT))
    }

    /// Checks a slot that came from outside.
    pub fn validate(&self, slot: usize, units: &[Unit], teams: usize) -> Result<()> {
        let (vitals, body, intent) = (&self.vitals[slot], &self.bodies[slot], &self.intents[slot]);
        ensure!(
            usize::from(vitals.unit) < units.len() && usize::from(vitals.team) < teams,
            Format,
            "its unit type or team does not exist"
        );
        let points =
            [body.position, self.homes[slot], self.fights[slot].last_known, self.locks[slot].destination, intent.point];
        math::check_point("a position", bytemuck::cast_slice(&points))?;
        math::check_point("a speed", &[body.velocity.x, body.velocity.y, body.speed, body.height, body.travelled])?;
        math::check_range("health", vitals.health, 0.0, 1e9)?;
        math::check_range("the length of its facing", body.facing.length(), 0.5, 2.0)?;
        ensure!(
            intent.stop.is_finite() && self.routes.row(slot).iter().all(Route::is_sound),
            Format,
            "its route is corrupt"
        );
        Ok(())
    }
}
