//! What an agent wants of its legs: its leash decides, or else its order and its target, or else its tree's intent.

use crate::agents::{Body, Context, Fight, FightFlags, Figure, Intent, Post, Unit, Vitals, Walk};
use crate::task::{Duty, Lock, Unreachable};
use crate::{EntityId, math};
use glam::Vec2;

/// Metres ahead of it that an agent looks when it is to face some way.
const LOOKED_AT: f32 = 100.0;
/// Metres that a member of a formation leaves its slot by, to fight.
const RANK_BREAKING: f32 = 6.0;
/// A follower within so many metres of its place need not look whether it can get there.
const IN_PLACE: f32 = 1.0;

#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Stand,
    /// It stands and strikes.
    Fight,
    /// It stands, and nobody pushes it away.
    Hold,
    /// It stands, and turns to a point.
    Face(Vec2),
    Go(Trip),
    /// A point to get away from, and the share of full speed.
    Leave(Vec2, f32),
}

#[derive(Clone, Copy)]
pub(crate) struct Trip {
    pub point: Vec2,
    /// The agent that the point moves with, if any.
    pub follows: EntityId,
    /// Picks the goal's floor, unless the goal follows an agent.
    pub height: f32,
    pub unreachable: Unreachable,
    /// How far from the goal to stop.
    pub stop: f32,
    /// The share of full speed.
    pub pace: f32,
    /// The way that it goes on from there, or zero if it stops.
    pub onward: Vec2,
}

impl Trip {
    /// Whether a place is near enough to its goal, on the ground plane.
    #[inline(always)]
    pub fn is_done_at(&self, place: Vec2) -> bool {
        place.distance_squared(self.point) <= self.stop * self.stop + 1e-6
    }

    /// At full speed, right up to a place on the agent's own floor.
    pub fn to_place(cx: &Context, agent: Figure, point: Vec2) -> Self {
        Self {
            point,
            follows: EntityId::NONE,
            height: cx.feet(agent).y,
            unreachable: Unreachable::Fail,
            stop: 0.0,
            pace: 1.0,
            onward: Vec2::ZERO,
        }
    }
}

/// All that decides what one agent wants.
pub(crate) struct Aims<'a> {
    pub slot: usize,
    pub own: &'a Vitals,
    pub body: &'a Body,
    pub fight: &'a Fight,
    pub lock: &'a Lock,
    pub intent: &'a Intent,
    pub post: &'a Post,
}

impl Aims<'_> {
    /// Whether its order lets it go as far as its target is. A guard keeps near its ward, and a soldier near its slot.
    #[inline(always)]
    fn may_stray(&self, unit: &Unit) -> bool {
        let beyond = match self.lock.duty {
            Duty::GUARD => unit.sight,
            Duty::MARCH => unit.attack_range(self.fight).unwrap_or(0.0) + RANK_BREAKING,
            _ => return true,
        };
        self.fight.has(FightFlags::ANSWERING)
            || self.fight.last_known.distance(self.lock.destination) <= self.lock.stop + beyond
    }

    /// Whether it has a way to go that comes before a target in range: its ward has gone on, or its tree walks it.
    #[inline(always)]
    fn walks_on(&self, unit: &Unit) -> bool {
        match self.lock.duty {
            Duty::GUARD => !self.may_stray(unit),
            _ => !self.lock.is_held() && !matches!(self.intent.goal, Walk::STAND | Walk::FACE_POINT | Walk::TO_TARGET),
        }
    }

    #[inline(always)]
    pub fn goal(&self, cx: &Context, vitals: &[Vitals], bodies: &[Body], homes: &[Vec2]) -> Goal {
        let Self { own, fight, lock, intent, .. } = *self;
        let unit = cx.unit(own);
        let (pace, unreachable) =
            if lock.is_held() { (lock.pace(), lock.unreachable()) } else { (intent.pace(), intent.unreachable()) };
        let go = |point: Vec2, height: f32, follows: EntityId, stop: f32| {
            Goal::Go(Trip { point, follows, height, unreachable, stop, pace, onward: Vec2::ZERO })
        };
        let armed = unit.combatant.is_armed();
        if fight.has(FightFlags::RETURNING) {
            return Goal::Go(Trip {
                point: self.post.place,
                follows: EntityId::NONE,
                height: self.post.height,
                unreachable: Unreachable::Nearest,
                stop: 0.0,
                pace: 1.0,
                onward: Vec2::ZERO,
            });
        }
        match lock.duty {
            Duty::HOLD => return Goal::Hold,
            Duty::BOMBARD if fight.has(FightFlags::IN_RANGE) || fight.windup > 0 => return Goal::Fight,
            Duty::BOMBARD if fight.has(FightFlags::TOO_CLOSE) => return Goal::Leave(lock.destination, pace),
            _ => {}
        }
        if fight.target.is_some() && intent.fights(lock, fight) && (armed || !lock.is_moving()) {
            let strikes = fight.has(FightFlags::IN_RANGE) || fight.windup > 0;
            let stays = fight.has(FightFlags::BREAKING) || !self.walks_on(unit);
            if strikes && stays && !fight.has(FightFlags::PURSUING) {
                return Goal::Fight;
            }
            if let Some(target) = Vitals::present(vitals, fight.target)
                && (lock.is_held() || intent.goal == Walk::TO_TARGET)
                && self.may_stray(unit)
            {
                if fight.has(FightFlags::TOO_CLOSE) {
                    return Goal::Leave(fight.last_known, pace);
                }
                if fight.has(FightFlags::UNSEEN) {
                    return go(fight.last_known, bodies[fight.target.slot()].height, EntityId::NONE, 2.0 * unit.radius);
                }
                // An armed agent is stopped by coming in range.
                let stop = if armed && !strikes { 0.0 } else { unit.radius + cx.unit(target).radius };
                return go(bodies[fight.target.slot()].position, self.body.height, fight.target, stop);
            }
        }
        match intent.goal {
            _ if lock.duty == Duty::MARCH && self.body.position.distance(lock.destination) <= lock.stop => {
                Goal::Face(self.body.position + lock.facing() * LOOKED_AT)
            }
            _ if lock.duty == Duty::MARCH => go(lock.destination, lock.height, EntityId::NONE, 0.0),
            _ if lock.duty == Duty::GUARD => {
                let ward = Vitals::standing(vitals, lock.target).map(|_| bodies[lock.target.slot()].position);
                go(ward.unwrap_or(lock.destination), lock.height, lock.target, lock.stop)
            }
            _ if lock.is_moving() => Goal::Go(Trip {
                point: lock.destination,
                follows: EntityId::NONE,
                height: lock.height,
                unreachable,
                stop: lock.stop,
                pace,
                onward: lock.facing(),
            }),
            _ if lock.is_held() => Goal::Stand,
            Walk::TO_POINT => go(intent.point, intent.height, intent.follows, intent.stop),
            Walk::AFTER_LEADER | Walk::IN_FORMATION if Vitals::standing(vitals, intent.follows).is_some() => {
                let (leader, at) = (intent.follows, intent.follows.slot());
                let place = math::confine(bodies[at].position + homes[self.slot] - homes[at]);
                // Where a wall stands in the formation, it closes up on the leader.
                let is_open = || {
                    place.distance_squared(self.body.position) < IN_PLACE * IN_PLACE
                        || cx.straight_walk(unit, bodies[at].feet(), place).is_some()
                };
                if intent.goal == Walk::IN_FORMATION && is_open() {
                    go(place, bodies[at].height, leader, 0.5 * unit.radius)
                } else {
                    go(bodies[at].position, bodies[at].height, leader, intent.stop)
                }
            }
            Walk::FACE_POINT => Goal::Face(intent.point),
            Walk::FROM_POINT => Goal::Leave(intent.point, pace),
            _ => Goal::Stand,
        }
    }
}
