//! All that an agent's neighbours mind of it, in one record. It is a cache of its other columns.

use super::{Course, Stance};
use crate::agents::{Body, Figure, Unit, VitalFlags, Vitals};
use crate::lanes::{MOST_LANES, Pairs, Wide, WidePoints};
use crate::math;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec2;

/// Two agents whose feet are this many metres apart in height pass over and under each other.
pub(super) const STOREY: f32 = 1.6;
/// Flyers meet at levels above this.
const SKY: f32 = 1e6;
/// The level of those whom nobody avoids: buildings, which block the ground, those on links, and those who are not solid.
const NOWHERE: f32 = 2e6;

/// What an agent's mass counts for against a friend for whom it makes way, while it fights, and while it cannot be moved.
const YIELDING: f32 = 0.056;
const BRACED: f32 = 4.0;
const PLANTED: f32 = 1e6;
/// The share of its radius that one who walks gives up to others.
const WALKING_SOFT: f32 = 0.028;
/// The share of its radius that is left of one who sidles.
const SIDLING: f32 = 0.25;
/// The share of its radius that one who stands gives up to others, and the most metres that anyone does by itself.
const STANDING_SOFT: f32 = 0.03;
const MOST_SOFT: [f32; 2] = [0.012, 0.06];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Presence {
    pub position: Vec2,
    /// That with which it really moves.
    pub velocity: Vec2,
    /// Of its course.
    pub direction: Vec2,
    pub speed: f32,
    /// The height at which it meets others.
    pub level: f32,
    /// Within this, it is solid.
    pub radius: f32,
    /// Against enemies, and against friends.
    pub mass: f32,
    pub friendly_mass: f32,
    pub team_bit: u32,
}

impl Presence {
    #[inline(always)]
    pub fn of(own: &Vitals, unit: &Unit, body: &Body, course: &Course) -> Self {
        let is_host_moved = own.has(VitalFlags::HOST_MOVED);
        let (firmness, friendly_firmness) = match course.stance {
            _ if is_host_moved => (PLANTED, PLANTED),
            Stance::PLANTED => (PLANTED, PLANTED),
            Stance::BRACED | Stance::SIDLING => (BRACED, BRACED),
            Stance::UPRIGHT => (1.0, 1.0),
            _ => (1.0, YIELDING),
        };
        let radius = match course.stance {
            _ if !course.walks() => unit.radius - math::min(STANDING_SOFT * unit.radius, MOST_SOFT[0]),
            Stance::SIDLING => math::min(unit.squeezed_radius, SIDLING * unit.radius),
            _ => math::min(unit.squeezed_radius, unit.radius - math::min(WALKING_SOFT * unit.radius, MOST_SOFT[1])),
        };
        let level = match () {
            () if own.has(VitalFlags::ON_LINK) || unit.footprint.is_some() || !unit.is_solid => NOWHERE,
            () if unit.flies() => SKY + unit.altitude,
            () => body.height,
        };
        Self {
            position: body.position,
            velocity: Figure { vitals: own, body }.velocity(),
            direction: course.direction,
            speed: course.speed,
            level,
            radius,
            mass: firmness * unit.mass,
            friendly_mass: friendly_firmness * unit.mass,
            team_bit: own.team_bit(),
        }
    }

    /// Whether anyone avoids it.
    #[inline(always)]
    pub fn is_in_the_way(&self) -> bool {
        self.level != NOWHERE
    }

    #[inline(always)]
    pub fn makes_way(&self) -> bool {
        self.friendly_mass < self.mass
    }

    /// Whether two are near enough in height to touch.
    #[inline]
    pub fn can_meet(&self, other: &Self) -> bool {
        self.is_in_the_way() && (self.level - other.level).abs() < math::max(STOREY, self.radius + other.radius)
    }
}

/// A vector of [`Presence`].
#[derive(Clone, Copy)]
pub(super) struct Presences<S: Wide> {
    pub position: WidePoints<S>,
    pub velocity: WidePoints<S>,
    pub direction: WidePoints<S>,
    pub speed: S::Floats,
    pub level: S::Floats,
    pub radius: S::Floats,
    pub mass: S::Floats,
    pub friendly_mass: S::Floats,
    pub team_bit: S::Words,
}

impl<S: Wide> Presences<S> {
    #[inline(always)]
    pub fn gather(simd: S, all: &[Presence], slots: &[u32; MOST_LANES]) -> Self {
        let row = |lane: usize| &all[slots[lane] as usize];
        let [x, y, velocity_x, velocity_y] = simd.gather_rows(row, 0);
        let [direction_x, direction_y, speed, level] = simd.gather_rows(row, 4);
        let [radius, mass, friendly_mass, team_bit] = simd.gather_rows(row, 8);
        Self {
            position: Pairs { x, y },
            velocity: Pairs { x: velocity_x, y: velocity_y },
            direction: Pairs { x: direction_x, y: direction_y },
            speed,
            level,
            radius,
            mass,
            friendly_mass,
            team_bit: team_bit.to_bits(),
        }
    }
}
