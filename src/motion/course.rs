//! What steering has settled on for an agent: how it would walk if it were alone, and how firmly it stands.

use crate::column::record;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Course {
    /// Both are zero while it stands.
    pub direction: Vec2,
    pub speed: f32,
    pub stance: Stance,
    /// The tick in which it was last steered.
    pub tick: u32,
    /// How far along its direction its goal would lie from the origin, if its route were laid out straight.
    pub end: f32,
}

record!(Course { direction, speed, stance, tick, end });

/// It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Stance(u32);

record!(Stance as u32);

impl Stance {
    /// It makes way for friends.
    pub const YIELDING: Self = Self(0);
    pub const UPRIGHT: Self = Self(1);
    /// It fights, or goes against a stream.
    pub const BRACED: Self = Self(2);
    /// It holds its ground, and nobody pushes it away.
    pub const PLANTED: Self = Self(3);
    /// It turns sideways, and slips between the files of its formation.
    pub const SIDLING: Self = Self(4);
}

impl Course {
    #[inline(always)]
    pub fn walks(&self) -> bool {
        self.speed > 0.0
    }

    /// The metres that are left of its route, for an agent that is now at a place.
    #[inline(always)]
    pub fn left(&self, place: Vec2) -> f32 {
        crate::math::max(self.end - place.dot(self.direction), 0.0)
    }

    /// Gives it a direction, for an agent at a place that has so many metres left.
    #[inline(always)]
    pub fn head(&mut self, direction: Vec2, place: Vec2, left: f32) {
        self.direction = direction;
        self.end = left + place.dot(direction);
    }

    /// The share of its speed that a planned velocity lacks.
    #[inline(always)]
    pub fn lag(&self, planned: Vec2) -> f32 {
        if self.walks() { crate::math::min(1.0 - planned.dot(self.direction) / self.speed, 1.0) } else { 0.0 }
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vec2 {
        self.direction * self.speed
    }
}
