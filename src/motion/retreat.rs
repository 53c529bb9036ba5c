//! The way that an agent takes to get away from a point: straight away where there is room, and else to where it can get.

use crate::agents::{Context, Figure};
use crate::math;
use glam::Vec2;
use std::f32::consts::TAU;

/// It looks so many seconds ahead, but between these many metres.
const LOOK_SECONDS: f32 = 2.0;
const LOOK_METRES: [f32; 2] = [8.0, 16.0];
/// The cosine beyond which a way does not lead straight away.
const ASIDE: f32 = 0.95;
const DIRECTIONS: u32 = 16;
/// The shares of its look that are tried in each.
const SHARES: [f32; 3] = [1.0, 0.5, 0.25];
/// What each metre counts for by which a way comes nearer to the threat, and what keeping on counts for, in looks.
const DANGER: f32 = 1.5;
const STEADINESS: f32 = 0.15;

/// `last` is the direction that it was taking, or zero. Unless it `thinks_again`, it keeps to a way round a wall while that serves.
#[inline(never)]
pub(super) fn direction(cx: &Context, agent: Figure, threat: Vec2, last: Vec2, thinks_again: bool) -> Vec2 {
    let (unit, here) = (cx.unit(agent.vitals), agent.body.position);
    let away = (here - threat).normalize_or(agent.body.facing);
    let look = (LOOK_SECONDS * unit.gait.speed).clamp(LOOK_METRES[0], LOOK_METRES[1]);
    let has_room = |direction: Vec2, metres: f32| {
        let end = here + direction * (metres + unit.radius);
        let is_over_ground = cx.terrain.is_none_or(|terrain| terrain.confine(end) == end);
        is_over_ground && cx.straight_walk(unit, agent.body.feet(), end).is_some()
    };
    let goes_aside = (0.0..ASIDE).contains(&last.dot(away)) && last != Vec2::ZERO;
    if !thinks_again && goes_aside && has_room(last, SHARES[2] * look) {
        return last;
    }
    if has_room(away, look) {
        return away;
    }
    let worth = |direction: Vec2| {
        let metres = SHARES.into_iter().map(|share| share * look).find(|&metres| has_room(direction, metres))?;
        let nearest = here + direction * (threat - here).dot(direction).clamp(0.0, metres);
        let danger = here.distance(threat) - nearest.distance(threat);
        let steadiness = STEADINESS * look * direction.dot(last);
        Some((threat.distance(here + direction * metres) - DANGER * danger + steadiness, direction))
    };
    let directions = (0..DIRECTIONS).map(|at| math::heading(TAU * at as f32 / DIRECTIONS as f32));
    directions.filter_map(worth).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(away, |best| best.1)
}
