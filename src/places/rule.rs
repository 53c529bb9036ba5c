//! The places that a unit type offers, and where each lies.

use super::Carriage;
use crate::agents::{Context, Figure, Vitals};
use crate::combat::{Side, Whom};
use crate::expr::Expr;
use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;
use std::ops::Range;

/// Metres between an owner's edge and one who stands beside it.
const CLEARANCE: f32 = 0.1;
/// Neighbours in a ring or a queue are so many of their radii apart.
const SPACING: f32 = 2.5;
/// Metres from its owner's edge at which a queue begins.
const QUEUE_GAP: f32 = 1.5;
/// A place that is blocked moves to open ground, if there is any within so many metres.
const MOST_SHIFT: f32 = 2.0;

/// All of a unit type's places of one name.
#[derive(Debug)]
pub(crate) struct PlaceRule {
    /// Among the rulebook's names of places.
    pub kind: u16,
    /// Their part of the owner's row of seats, and that of their queue, which follows it.
    pub seats: Range<usize>,
    pub queue: Range<usize>,
    /// One for each seat, in the owner's own space. With none, they lie in a ring.
    pub offsets: Vec<Vec3>,
    pub ring_radius: Option<f32>,
    pub queue_at: Option<Vec2>,
    pub queue_toward: Option<Vec2>,
    pub when: Option<Expr>,
    /// With `None`, they are for all who are at peace with the owner.
    pub side: Option<Side>,
    pub whom: Whom,
    /// Empty for places on the ground.
    pub carriage: Carriage,
    pub door: Option<Vec2>,
    /// Radians a second at which the seats go round.
    pub spin: f32,
    /// The unit type that fills them when their owner is spawned.
    pub crew: Option<String>,
}

impl PlaceRule {
    pub fn has_seat(&self, seat: usize) -> bool {
        (self.seats.start..self.queue.end).contains(&seat)
    }

    pub fn carries(&self) -> bool {
        !self.carriage.is_empty()
    }

    #[inline]
    pub fn is_for(&self, cx: &Context, owner: &Vitals, other: &Vitals) -> bool {
        let is_on_its_side = match self.side {
            Some(side) => side.teams(cx, owner.team) & other.team_bit() != 0,
            None => cx.enemies(owner) & other.team_bit() == 0 && cx.enemies(other) & owner.team_bit() == 0,
        };
        is_on_its_side && self.whom.takes_tags(cx.unit(other).combatant.tags)
    }

    /// The direction of a seat in a ring, in the owner's own space.
    fn ring_direction(&self, seat: usize) -> Vec2 {
        math::heading(TAU * (seat - self.seats.start) as f32 / self.seats.len() as f32)
    }

    /// Where the feet are of one who is carried in a seat.
    pub fn riding_point(&self, cx: &Context, owner: Figure, seat: usize) -> Vec3 {
        let unit = cx.unit(owner.vitals);
        let is_inside = self.carriage.contains(Carriage::HIDDEN);
        let offset = match (self.offsets.get(seat - self.seats.start), self.ring_radius) {
            (Some(&offset), _) => offset * unit.combatant.size,
            (None, Some(radius)) => raise(self.ring_direction(seat) * radius, 0.0),
            (None, None) if is_inside => Vec3::ZERO,
            (None, None) if self.seats.len() == 1 => Vec3::Y * unit.height,
            (None, None) => raise(self.ring_direction(seat) * (0.5 * unit.radius), unit.height),
        };
        let heading = if self.spin == 0.0 {
            owner.body.facing
        } else {
            let angle = f64::from(cx.tick) * f64::from(cx.seconds) * f64::from(self.spin);
            math::heading((angle % std::f64::consts::TAU) as f32)
        };
        let feet = owner.body.point();
        raise(math::confine(feet.xz() + math::turn(offset.xz(), heading)), feet.y + offset.y)
    }

    /// Where an agent would stand for a seat, or get on, if nothing were in the way.
    pub fn wanted_point(&self, cx: &Context, owner: Figure, agent: Figure, seat: usize) -> Vec3 {
        let (unit, radius) = (cx.unit(owner.vitals), cx.unit(agent.vitals).radius);
        let (feet, facing) = (owner.body.feet(), owner.body.facing);
        let at = |offset: Vec2| raise(feet.xz() + math::turn(offset, facing), feet.y);
        if self.queue.contains(&seat) {
            let head = self.queue_at.unwrap_or(Vec2::Y * (unit.radius + radius + QUEUE_GAP));
            let toward = self.queue_toward.unwrap_or(head).normalize_or(Vec2::Y);
            return at(head + toward * (SPACING * radius * (seat - self.queue.start) as f32));
        }
        let toward_agent = (agent.body.position - feet.xz()).normalize_or(facing);
        if self.carries() {
            return self.door.map_or_else(|| beside(cx, owner, toward_agent, radius), at);
        }
        let least_ring = SPACING * radius * self.seats.len() as f32 / TAU;
        match (self.offsets.get(seat - self.seats.start), self.ring_radius) {
            (Some(offset), _) => at(offset.xz()) + Vec3::Y * offset.y,
            (None, Some(ring)) => at(self.ring_direction(seat) * ring),
            (None, None) if self.seats.len() == 1 && !unit.is_solid => feet,
            (None, None) if self.seats.len() == 1 => beside(cx, owner, toward_agent, radius),
            (None, None) if least_ring > unit.radius + radius => at(self.ring_direction(seat) * least_ring),
            (None, None) => beside(cx, owner, math::turn(self.ring_direction(seat), facing), radius),
        }
    }

    /// Whether one who comes for a seat may stand on any side of its owner.
    pub fn takes_any_side(&self, seat: usize) -> bool {
        let is_alone = self.seats.len() == 1 && self.offsets.is_empty() && self.ring_radius.is_none();
        self.seats.contains(&seat) && if self.carries() { self.door.is_none() } else { is_alone }
    }

    /// The same on open ground that the agent can get to, and that `is_clear`. One that may take any side tries all four.
    pub fn standing_point(
        &self,
        cx: &Context,
        owner: Figure,
        agent: Figure,
        seat: usize,
        is_clear: impl Fn(Vec3) -> bool,
    ) -> Option<Vec3> {
        let (unit, wanted) = (cx.unit(agent.vitals), self.wanted_point(cx, owner, agent, seat));
        let reach = |wanted: Vec3| {
            let point = cx.settle(unit, raise(math::confine(wanted.xz()), wanted.y));
            let is_near = point.xz().distance(wanted.xz()) <= MOST_SHIFT;
            (is_near && is_clear(point) && cx.can_go_to(agent, point)).then_some(point)
        };
        let first = (wanted.xz() - owner.body.position).normalize_or(owner.body.facing);
        let other_sides = [first.perp(), -first.perp(), -first].into_iter().filter(|_| self.takes_any_side(seat));
        reach(wanted).or_else(|| other_sides.into_iter().find_map(|side| reach(beside(cx, owner, side, unit.radius))))
    }
}

pub(super) fn raise(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// The point at some metres from an agent's edge, in a direction from its middle.
pub(super) fn beside(cx: &Context, owner: Figure, direction: Vec2, metres: f32) -> Vec3 {
    let feet = owner.body.feet();
    let outside = feet + raise(direction, 0.0) * (cx.unit(owner.vitals).radius + CLEARANCE);
    let edge = cx.nearest_point(owner, outside).xz();
    raise(edge + (outside.xz() - edge).normalize_or(direction) * (metres + CLEARANCE), feet.y)
}
