//! Moves and turns each agent, by what steering wants and avoidance allows, and never into a wall.

use super::avoid::{Advice, Avoidance, Mover};
use super::{Agents, Body, Context, Fight, Index, Unit, Vitals};
use crate::column::CHUNK;
use crate::math;
use glam::Vec2;
use itertools::izip;

/// How strongly an agent swerves, as a multiple of what avoidance adds up.
const SWERVE: f32 = 1.39;
/// The most of its full speed that an agent spends on going sideways.
const SIDEWAYS: f32 = 0.7;
/// The share of its speed with which a blocked agent works its way round.
const SIDLE: f32 = 0.46;
/// The share of its speed with which it edges forward even so.
const CREEP: f32 = 0.09;
/// Both stop at a pressure of one over this.
const RELENT: f32 = 1.93;
/// It brakes this many times as hard as it speeds up.
const BRAKING: f32 = 2.0;
/// One who stands keeps this share of the speed that pushes give it. A tight crowd then loosens several times as fast,
/// and six neighbours do not overshoot each other for ever.
const DRIFT: f32 = 0.8;
/// A push shorter than this many metres is ignored, so that a crowd comes to rest.
const SETTLED: f32 = 0.002;

/// Each part is a chain of roots and divisions. Doing one part for this many agents at a time lets the chains overlap.
const BATCH: usize = 64;

#[derive(Clone, Copy, Default)]
struct Move {
    velocity: Vec2,
    push: Vec2,
    drifts: bool,
    swerves: bool,
}

pub(crate) fn run(cx: &Context, agents: &mut Agents, index: &Index, movers: &[Mover], avoidance: &[Avoidance]) {
    let Agents { vitals, bodies, fights, .. } = agents;
    cx.workers.for_each(bodies.chunks_mut(CHUNK).enumerate(), |(chunk, bodies)| {
        for (bodies, first) in bodies.chunks_mut(BATCH).zip((chunk * CHUNK..).step_by(BATCH)) {
            let (vitals, movers) = (&vitals[first..][..bodies.len()], &movers[first..][..bodies.len()]);
            let mut moves = [Move::default(); BATCH];
            for (own, body, mover, planned, slot) in izip!(vitals, &*bodies, movers, &mut moves, first..) {
                if own.is_standing() {
                    let place = index.places[slot] as usize;
                    let mut advice = Advice::at(avoidance, place);
                    if advice.stacked > 1.0 || place >= index.unlisted {
                        // Agents on one spot have no direction to be pushed apart in.
                        advice.push += math::in_disc(cx.random(own.id(slot), cx.tick, 0)) * cx.unit(own).radius;
                    }
                    let pushed = advice.push.length_squared() > SETTLED * SETTLED;
                    let drifts = pushed && mover.speed == 0.0 && !own.has(Vitals::HOST_MOVED);
                    *planned = Move {
                        velocity: preferred_velocity(cx.unit(own), body, mover, &advice)
                            + body.velocity * (DRIFT * f32::from(drifts)),
                        push: advice.push * f32::from(pushed),
                        drifts,
                        swerves: advice.swerve != Vec2::ZERO,
                    };
                }
            }
            for (own, body, planned) in izip!(vitals, &mut *bodies, &moves) {
                if own.is_standing() || (own.has(Vitals::DYING) && body.velocity != Vec2::ZERO) {
                    step(cx, own, body, planned);
                }
            }
            for (own, body, fight, mover, planned) in izip!(vitals, bodies, &fights[first..], movers, &moves) {
                if own.is_standing() && !own.has(Vitals::HOST_MOVED) {
                    face(cx.unit(own), body, fight, mover, planned);
                }
            }
        }
    });
}

#[inline(always)]
fn preferred_velocity(unit: &Unit, body: &Body, mover: &Mover, advice: &Advice) -> Vec2 {
    // The more it is hemmed in, the less it presses, or a crowd would squeeze those in its middle.
    let free = math::min(math::max(1.0 - (advice.pressure - 0.5) * RELENT, 0.0), 1.0);
    let forward = math::max(advice.room, mover.speed * CREEP * free);
    // It keeps to the side that it has started on, and so does not stall between two others.
    let side = SIDLE.copysign(mover.direction.perp_dot(body.velocity + advice.swerve * (0.1 * SWERVE)) + 0.0);
    let over = side * math::max(mover.speed - 2.0 * forward, 0.0);
    let sideways = math::limit(advice.swerve * SWERVE + mover.direction.perp() * over, SIDEWAYS * unit.speed) * free;
    math::limit(mover.direction * forward + sideways, math::max(mover.speed, SIDEWAYS * unit.speed))
}

#[inline(always)]
fn step(cx: &Context, own: &Vitals, body: &mut Body, planned: &Move) {
    let unit = cx.unit(own);
    let change = planned.velocity - body.velocity;
    let velocity = body.velocity
        + math::limit(change, unit.speed_step * if change.dot(body.velocity) < 0.0 { BRAKING } else { 1.0 });
    let push = math::limit(planned.push, unit.radius);
    let wanted = if unit.root_motion && !own.has(Vitals::HOST_MOVED) { push } else { velocity * cx.seconds + push };
    let arrived = match cx.terrain {
        Some(terrain) if wanted != Vec2::ZERO || cx.tick.is_multiple_of(8) => {
            terrain.grid.walk(body.position, wanted, unit.radius)
        }
        _ => math::confine(body.position + wanted),
    };
    let moved = (arrived - body.position) * (1.0 / cx.seconds);
    let smoothed =
        |speed: f32| Some(body.speed + (speed - body.speed) * 0.4).filter(|&speed| speed > 0.01).unwrap_or(0.0);
    if own.has(Vitals::HOST_MOVED) {
        (body.velocity, body.speed, body.travelled) =
            (math::limit(moved, unit.speed), smoothed(math::min(body.travelled / cx.seconds, 100.0)), 0.0);
        return;
    }
    let speed = smoothed(math::min(if unit.root_motion { velocity } else { moved }.length(), 2.0 * unit.speed));
    let velocity = if planned.drifts { math::limit(moved, math::max(velocity.length(), unit.speed)) } else { velocity };
    (body.position, body.velocity, body.speed) = (arrived, velocity, speed);
}

/// It looks where it means to go, so that jostling does not spin it round.
#[inline(always)]
fn face(unit: &Unit, body: &mut Body, fight: &Fight, mover: &Mover, planned: &Move) {
    let look = if mover.speed > 0.0 {
        body.velocity + mover.direction * (0.5 * mover.speed)
    } else if fight.has(Fight::IN_RANGE) {
        fight.last_known - body.position
    } else if planned.swerves && body.speed > 0.2 * unit.speed {
        body.velocity
    } else {
        return;
    };
    if look.length_squared() > 1e-4 {
        body.facing = turn_toward(body.facing, look, unit.turn_step);
    }
}

#[inline(always)]
fn turn_toward(facing: Vec2, look: Vec2, most: Vec2) -> Vec2 {
    let look = look * (1.0 / look.length());
    if look.dot(facing) >= most.y {
        return look;
    }
    math::turn(facing, Vec2::new(if look.perp_dot(facing) < 0.0 { -most.x } else { most.x }, most.y)).normalize_or(look)
}
