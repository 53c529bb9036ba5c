//! Where a client takes an agent to be. Both sides move it on in whole numbers, and the server corrects it once it is off.

use crate::{limits, math};
use glam::{IVec3, Vec2, Vec3};

/// A track's units in a metre.
const FINE: f32 = 256.0;
/// The units in which a place is corrected, and a velocity.
const PLACE_STEP: i32 = 16;
const VELOCITY_STEP: i32 = 2;
const FARTHEST: i32 = (limits::COORDINATE * FINE) as i32;
/// Metres by which a track may be off.
const TOLERANCE: f32 = 0.125;
/// Metres a second under which an agent counts as standing, and over which it has been put somewhere else.
const SLOWEST: f32 = 0.3;
const FASTEST: f32 = 60.0;
/// The bits of a heading.
pub(super) const HEADING_BITS: u32 = 6;
const HEADING_STEP: f32 = std::f32::consts::TAU / (1 << HEADING_BITS) as f32;
/// The cosine of the angle by which a heading may be off: 10 degrees.
pub(super) const HEADING_TOLERANCE: f32 = 0.985;
/// The same for a carrier, whose error swings its load: 3 degrees, which is just over half a step.
pub(super) const CARRIER_HEADING_TOLERANCE: f32 = 0.9986;

#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    place: IVec3,
    /// In a tick.
    velocity: IVec3,
}

/// What is added to a track, in steps.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    pub place: IVec3,
    /// `None` if it stands.
    pub velocity: Option<IVec3>,
}

fn confine(units: IVec3) -> IVec3 {
    units.clamp(IVec3::splat(-FARTHEST), IVec3::splat(FARTHEST))
}

fn steps(units: Vec3, step: i32) -> IVec3 {
    IVec3::from(units.to_array().map(|units| math::floor(units / step as f32 + 0.5)))
}

impl Track {
    #[inline]
    pub fn point(&self) -> Vec3 {
        self.place.as_vec3() / FINE
    }

    #[inline]
    pub fn advance(&mut self, ticks: u32) {
        if self.velocity != IVec3::ZERO {
            self.place = confine(self.place.saturating_add(self.velocity.saturating_mul(IVec3::splat(ticks as i32))));
        }
    }

    #[inline]
    pub fn is_near(&self, point: Vec3) -> bool {
        self.point().distance_squared(point) <= TOLERANCE * TOLERANCE
    }

    /// For an agent who is at `point`, and makes `step` in each tick of so many seconds.
    pub fn correction(&self, point: Vec3, step: Vec3, tick_seconds: f32) -> Correction {
        let moves = (SLOWEST * tick_seconds..FASTEST * tick_seconds).contains(&step.length());
        Correction {
            place: steps(point * FINE - self.place.as_vec3(), PLACE_STEP),
            velocity: moves.then(|| steps(step * FINE - self.velocity.as_vec3(), VELOCITY_STEP)),
        }
    }

    pub fn correct(&mut self, correction: Correction) {
        let add = |to: IVec3, steps: IVec3, step| confine(to.saturating_add(steps.saturating_mul(IVec3::splat(step))));
        self.place = add(self.place, correction.place, PLACE_STEP);
        self.velocity = correction.velocity.map_or(IVec3::ZERO, |change| add(self.velocity, change, VELOCITY_STEP));
    }
}

/// Whether an agent who gets from one point to another in so many seconds was put there.
pub(super) fn is_leap(from: Vec3, to: Vec3, seconds: f32) -> bool {
    from.distance(to) > FASTEST * seconds
}

pub(super) fn heading_of(facing: Vec2) -> u8 {
    (math::floor(math::yaw(facing) / HEADING_STEP + 0.5) & ((1 << HEADING_BITS) - 1)) as u8
}

pub(super) fn facing_of(heading: u8) -> Vec2 {
    math::heading(f32::from(heading) * HEADING_STEP)
}
