//! Turns each agent's order, or else its tree's intent, into the velocity that it would have if it were alone.

use super::avoid::Mover;
use super::{Agents, Body, Context, Crowd, Fight, FightFlags, Intent, Outbox, System, Unit, VitalFlags, Vitals, Walk};
use crate::column::CHUNK;
use crate::nav::{Demand, Fields, Goal, Route, Terrain};
use crate::task::Lock;
use crate::{EntityId, math, storage};
use glam::Vec2;
use itertools::izip;

/// An agent slows down so as to cover what is left in this many seconds.
const ARRIVE_SECONDS: f32 = 0.15;
/// What a standing agent's mass counts for against a friend, for whom it makes way.
const YIELDING: f32 = 0.2;
/// What an agent's mass counts for while it fights.
const BRACED: f32 = 4.0;

/// The tangent of the angle by which an agent that is fully held up heads for the outside of a corner.
const WIDE: f32 = 1.09;

enum Want {
    Stand,
    Fight,
    /// A goal, how far from it to stop, and the share of full speed.
    Go(Goal, f32, f32),
    Leave(Vec2, f32),
}

#[inline(always)]
fn want(cx: &Context, vitals: &[Vitals], unit: &Unit, fight: &Fight, lock: &Lock, intent: &Intent) -> Want {
    let pace = if lock.is_held() { 1.0 } else { f32::from(intent.pace) / Intent::FULL_PACE };
    if fight.target.is_some() && intent.fights(lock) && (unit.attack.is_some() || !lock.is_moving()) {
        if fight.has(FightFlags::IN_RANGE) || fight.windup > 0 {
            return Want::Fight;
        }
        if let Some(target) =
            Vitals::present(vitals, fight.target).filter(|_| lock.is_held() || intent.goal == Walk::TO_TARGET)
        {
            // An armed agent is stopped by coming in range.
            let stop = if unit.attack.is_some() { 0.0 } else { unit.radius + cx.unit(target).radius };
            return Want::Go(Goal { point: fight.last_known, follows: fight.target }, stop, pace);
        }
    }
    match intent.goal {
        _ if lock.is_moving() => Want::Go(Goal { point: lock.destination, follows: EntityId::NONE }, 0.0, pace),
        _ if lock.is_held() => Want::Stand,
        Walk::TO_POINT => Want::Go(Goal { point: intent.point, follows: intent.follows }, intent.stop, pace),
        Walk::FROM_POINT => Want::Leave(intent.point, pace),
        _ => Want::Stand,
    }
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, fields: &Fields, movers: &mut Vec<Mover>, outboxes: &mut [Outbox]) {
    let System { agents, activity, .. } = crowd.for_system();
    storage::resize(movers, agents.slots() + 1, Mover::FAR_AWAY);
    movers[agents.slots()] = Mover::FAR_AWAY;
    let Agents { vitals, bodies, fights, locks, intents, routes, .. } = agents;
    let chunks = izip!(movers[..vitals.len()].chunks_mut(CHUNK), outboxes, routes.chunks_mut()).enumerate();
    cx.workers.for_each(chunks, |(chunk, (movers, outbox, routes))| {
        for run in activity.awake_runs(chunk, movers.len()) {
            let first = chunk * CHUNK + run.start;
            let wills = izip!(&fights[first..], &locks[first..], &intents[first..]);
            for (mover, own, body, will, slot) in
                izip!(&mut movers[run], &vitals[first..], &bodies[first..], wills, first..)
            {
                if own.is_standing() {
                    let route =
                        cx.terrain.and_then(|terrain| Some((terrain, routes.row_mut(slot % CHUNK).first_mut()?)));
                    *mover = steer(cx, vitals, (slot, own, body), will, (route, fields, &mut outbox.demand));
                }
            }
        }
    });
}

#[inline(always)]
fn steer(
    cx: &Context,
    vitals: &[Vitals],
    (slot, own, body): (usize, &Vitals, &Body),
    (fight, lock, intent): (&Fight, &Lock, &Intent),
    (route, fields, demand): (Option<(&Terrain, &mut Route)>, &Fields, &mut Demand),
) -> Mover {
    let (unit, Body { position, velocity, facing, .. }) = (cx.unit(own), *body);
    let (mut direction, mut speed, mut mass) = (Vec2::ZERO, 0.0, unit.mass);
    match want(cx, vitals, unit, fight, lock, intent) {
        Want::Go(goal, stop, pace) if position.distance_squared(goal.point) > stop * stop + 1e-6 => {
            let distance = position.distance(goal.point);
            speed = math::min(unit.gait.speed * pace, (distance - stop) * (1.0 / ARRIVE_SECONDS));
            direction = (goal.point - position) / distance;
            if let Some((terrain, route)) = route {
                let beat = (slot as u32, cx.tick.wrapping_add(slot as u32 / 16));
                let way = route.follow((terrain, fields), unit.footprint, beat, (position, direction), goal, demand);
                (direction, speed) = (way.direction, speed * way.pace);
                let held_up = math::min(1.0 - velocity.dot(direction) / speed, 1.0);
                if way.wide != 0.0 && held_up > 0.1 {
                    direction = (direction + direction.perp() * (way.wide * WIDE * held_up)).normalize_or(direction);
                }
            }
        }
        other => {
            if let Some((_, route)) = route {
                route.clear();
            }
            match other {
                Want::Fight => mass *= BRACED,
                Want::Leave(point, pace) => {
                    (direction, speed) = ((position - point).normalize_or(facing), unit.gait.speed * pace)
                }
                _ => {}
            }
        }
    }
    // Others take one that only steps aside for standing still, or stepping aside would ripple through a crowd.
    let idle = speed <= 0.0 && !own.has(VitalFlags::HOST_MOVED);
    let watches = speed <= 0.0 && fight.has(FightFlags::IN_RANGE);
    Mover {
        position,
        velocity: if idle { Vec2::ZERO } else { velocity },
        direction: if watches { fight.last_known } else { direction },
        speed: if watches { Mover::WATCHING } else { math::max(speed, 0.0) },
        radius: if speed > 0.0 { unit.squeezed_radius } else { unit.radius },
        mass,
        friendly_mass: if idle && mass == unit.mass { YIELDING * mass } else { mass },
        team_bit: own.team_bit(),
    }
}
