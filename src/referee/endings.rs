//! Finds orders that end with a result that is untrue.

use super::headway::{Orders, task_of};
use super::{Fault, Game, Judge, Watch};
use crate::event::EventKind;
use crate::task::{Duty, FailReason, Lock, TaskId, Unreachable};
use crate::{EntityId, math};
use glam::{Vec3, Vec3Swizzles};

/// A group may reach from its point by so many times the root of the sum of its squared radii. That is twice what it
/// needs at half the ground's area, so it may lie all to one side.
const SPREAD: f32 = 2.83;
/// Metres by which anyone may miss its point, besides its own width.
const SLACK: f32 = 2.5;
/// A member of a formation may be so many of its radii from its slot.
const ASTRAY: f32 = 17.0;
/// One is on another floor if it is so many metres higher or lower, and so many more for each that it is away.
const OTHER_FLOOR: [f32; 2] = [1.5, 0.5];
/// Its way to its point may be so many times as long as it may be far from that.
const DETOUR: f32 = 2.0;
/// So many who fail as stuck are judged in a tick, as each takes a search.
const MOST_SEARCHES: usize = 4;

pub(super) fn judge(judge: &mut Judge, watches: &[Watch], orders: &mut Orders) {
    let (game, mut searches) = (judge.game, 0);
    let is_ending = |kind: EventKind| matches!(kind, EventKind::TaskSuccess | EventKind::TaskFail);
    for event in game.events.iter(false).filter(|event| is_ending(event.kind)) {
        if event.kind == EventKind::TaskSuccess {
            orders.note_activity(TaskId(event.id), game.cx.tick);
        }
        for (&agent, &reason) in event.agents.iter().zip(event.details) {
            let Some(slot) = game.standing(agent) else { continue };
            let (lock, watch) = (&judge.before[slot].lock, &watches[slot].order);
            if task_of(lock) != TaskId(event.id) || !judge.would_report(Fault::UntrueEnd, slot) {
                continue;
            }
            let untruth = match reason {
                _ if event.kind == EventKind::TaskSuccess => untrue_success(game, slot, lock, orders.area_sent(lock)),
                _ if reason == FailReason::Dead as u32 => Some("has failed as dead, but lives".into()),
                _ if reason == FailReason::NoPath as u32 => untrue_lack_of_path(game, slot, lock, watch.rally_point),
                _ if reason == FailReason::Stuck as u32 && !watch.has_fail_conditions && searches < MOST_SEARCHES => {
                    searches += 1;
                    untrue_sticking(game, slot, lock, watch.rally_point)
                }
                _ => None,
            };
            if let Some(untruth) = untruth {
                judge.find(Fault::UntrueEnd, slot, EntityId::NONE, format_args!("{untruth}"));
            }
        }
    }
}

/// `area` is that of all who were sent to its point.
fn untrue_success(game: &Game, slot: usize, lock: &Lock, area: f32) -> Option<String> {
    let (unit, feet) = (game.unit(slot), game.figure(slot).body.feet());
    if lock.is_chasing() {
        let target = game.standing(lock.target).filter(|_| lock.once == 0)?;
        let is_accepted = game.figure(target).body.position.distance(feet.xz()) < unit.acceptance_radius + SLACK;
        let is_untrue = unit.acceptance_radius == 0.0 || !is_accepted;
        return is_untrue.then(|| format!("has succeeded in its chase, but {} stands", game.name(lock.target)));
    }
    let spread = match lock.duty {
        Duty::MOVE => SPREAD * math::max(area, unit.radius * unit.radius).sqrt(),
        Duty::MARCH => ASTRAY * unit.radius,
        Duty::CLAIM => {
            let is_there = game.crowd.agents.claim(slot).is_some_and(|claim| claim.is_held());
            return (!is_there).then(|| "has succeeded in its claim, but has no place".into());
        }
        _ => return None,
    };
    let Some(route) = game.route_metres(slot, lock.point()) else {
        let had_to_get_there = lock.unreachable() == Unreachable::Fail;
        return had_to_get_there.then(|| format!("has arrived at {:.1}, to which it has no path", lock.point()));
    };
    // A point in a wall or under someone is as good as the nearest place beside that.
    let mut goal = game.cx.settle(unit, lock.point());
    let mut allowed = spread + 2.0 * unit.radius + SLACK;
    game.any_near(slot, lock.point(), 0.0, |other| {
        allowed += 2.0 * game.unit(other).radius;
        goal = lock.point().with_y(goal.y);
        false
    });
    let away = feet.xz().distance(goal.xz());
    let has_floors = game.cx.terrain_under(unit).is_some_and(|terrain| terrain.grid().has_floors());
    if has_floors && (feet.y - goal.y).abs() > OTHER_FLOOR[0] + OTHER_FLOOR[1] * away {
        return Some(format!("has arrived at {goal:.1}, which is on another floor"));
    }
    if away > allowed && !is_filled(game, slot, goal) {
        return Some(format!("has arrived at {goal:.1}, which is {away:.1} m away"));
    }
    let is_round_a_wall = unit.walks() && route > DETOUR * math::max(allowed, away) + lock.point().distance(goal);
    is_round_a_wall.then(|| format!("has arrived at {goal:.1}, to which its way is {route:.0} m long"))
}

/// Whether others stand all the way from an agent to a point, as they do in a corridor.
fn is_filled(game: &Game, slot: usize, point: Vec3) -> bool {
    let (feet, gap) = (game.figure(slot).body.feet(), 4.0 * game.unit(slot).radius);
    let steps = (feet.distance(point) / gap) as usize;
    (0..steps).all(|step| game.any_near(slot, point.lerp(feet, step as f32 / steps as f32), gap, |_| true))
}

/// For a member of a formation that has failed to get to its slot.
fn untrue_slot(game: &Game, slot: usize, rally_point: Option<Vec3>) -> Option<String> {
    let point = rally_point.filter(|&point| game.route_metres(slot, point).is_some())?;
    Some(format!("was given a place that it cannot get to, in a formation at {point:.1} that it can"))
}

fn untrue_lack_of_path(game: &Game, slot: usize, lock: &Lock, rally_point: Option<Vec3>) -> Option<String> {
    let unit = game.unit(slot);
    let point = match lock.duty {
        Duty::BOMBARD => return None,
        // One who shoots may have a path to its target, and yet no place from which to hit that.
        _ if lock.is_chasing() && (unit.flies() || unit.combatant.attacks.iter().any(|own| own.min_range > 0.0)) => {
            return None;
        }
        _ if lock.is_chasing() => {
            game.figure(game.standing(lock.target).filter(|&target| !game.unit(target).flies())?).body.feet()
        }
        _ => lock.point(),
    };
    match game.route_metres(slot, point) {
        Some(metres) => Some(format!("has failed for want of a path to {point:.1}, but has one of {metres:.0} m")),
        None => untrue_slot(game, slot, rally_point),
    }
}

fn untrue_sticking(game: &Game, slot: usize, lock: &Lock, rally_point: Option<Vec3>) -> Option<String> {
    let unit = Some(game.unit(slot)).filter(|unit| unit.gait.speed > 0.0 && unit.footprint.is_none())?;
    let (point, near) = match lock.is_chasing().then(|| game.standing(lock.target)) {
        Some(target) => (game.figure(target?).body.feet(), game.unit(target?).radius + 2.0 * unit.radius + 1.0),
        None => (game.cx.settle(unit, lock.point()), unit.radius + 0.5),
    };
    if game.route_metres(slot, point).is_none() {
        return untrue_slot(game, slot, rally_point);
    }
    let is_there = |place: Vec3| {
        place.xz().distance(point.xz()) < near && (unit.flies() || (place.y - point.y).abs() < OTHER_FLOOR[0])
    };
    let is_untrue = !game.figure(slot).vitals.has(crate::agents::VitalFlags::HOST_MOVED)
        && game.has_free_way(slot, point.xz(), is_there);
    is_untrue.then(|| format!("has failed as stuck, though there is a free way to {point:.1}"))
}
