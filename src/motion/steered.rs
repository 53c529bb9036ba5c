//! One agent as steering has it, and the mover that it makes for avoidance.

use super::avoid::Mover;
use super::{Maneuver, ManeuverFlags};
use crate::agents::{Body, Fight, Intent, Unit, VitalFlags, Vitals};
use crate::ground::Terrain;
use crate::math;
use crate::routes::{Route, Way};
use crate::task::Lock;
use glam::Vec2;

/// What a standing agent's mass counts for against a friend, for whom it makes way.
pub(super) const YIELDING: f32 = 0.2;
/// Under this share of the speed that it wants, an agent is held up.
pub(super) const HELD_UP: f32 = 0.5;
/// The tangent of the angle by which an agent that is fully held up heads for the outside of a corner.
pub(super) const WIDE: f32 = 1.09;
/// It does so once it lacks this share of its speed.
pub(super) const LEAST_LAG: f32 = 0.1;

/// One agent that is being steered.
pub(super) struct Steered<'a> {
    pub slot: usize,
    pub own: &'a Vitals,
    pub unit: &'a Unit,
    pub body: &'a Body,
    pub fight: &'a Fight,
    pub lock: &'a Lock,
    pub intent: &'a Intent,
    pub maneuver: &'a mut Maneuver,
    /// None on an open plain.
    pub route: Option<&'a mut Route>,
    pub page: u32,
}

impl Steered<'_> {
    #[inline(always)]
    pub fn goes_round(&self) -> bool {
        self.route.as_ref().is_some_and(|route| route.leads_round())
    }

    /// The direction and the speed with which it takes the way that its route gives.
    #[inline(always)]
    pub fn take(&self, terrain: &Terrain, way: Way, speed: f32) -> (Vec2, f32) {
        let (mut direction, mut speed) = (way.direction, speed * way.pace);
        if terrain.changes_speeds {
            speed *= terrain.footing(self.unit.mobility).speed_at(self.body.feet());
        }
        let lag = math::min(1.0 - self.body.velocity.dot(direction) / speed, 1.0);
        if way.wide != 0.0 && lag > LEAST_LAG && !self.maneuver.has(ManeuverFlags::OPPOSED | ManeuverFlags::BACKING) {
            direction = (direction + direction.perp() * (way.wide * WIDE * lag)).normalize_or(direction);
        }
        (direction, speed)
    }

    /// Counts the ticks for which it has been well under the speed that it wants.
    #[inline(always)]
    pub fn note_progress(&mut self, wanted: f32) {
        let is_held_up = self.body.speed < HELD_UP * wanted;
        self.maneuver.held_ticks = if is_held_up { self.maneuver.held_ticks.saturating_add(1) } else { 0 };
    }

    /// Its mover if it stands with so many times its mass.
    #[inline(always)]
    pub fn standing(&self, firmness: f32) -> Mover {
        // Others take one that only steps aside for standing still, or stepping aside would ripple through a crowd.
        let is_idle = !self.own.has(VitalFlags::HOST_MOVED);
        let mass = firmness * self.unit.mass;
        Mover {
            position: self.body.position,
            velocity: if is_idle { Vec2::ZERO } else { self.body.velocity },
            radius: self.unit.radius,
            mass,
            friendly_mass: if is_idle && firmness == 1.0 { YIELDING * mass } else { mass },
            team_bit: self.own.team_bit(),
            direction: Vec2::ZERO,
            speed: 0.0,
            page: self.page,
        }
    }

    #[inline(always)]
    pub fn moving(&self, direction: Vec2, speed: f32) -> Mover {
        let standing = Mover { direction, ..self.standing(1.0) };
        if speed <= 0.0 {
            return standing;
        }
        let Unit { squeezed_radius: radius, mass, .. } = *self.unit;
        Mover { velocity: self.body.velocity, radius, friendly_mass: mass, speed, ..standing }
    }
}
