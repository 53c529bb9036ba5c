//! Those with a turning circle: they go only along the way that they face, and turn only as they go.

use crate::math;
use glam::Vec2;

/// The cosine and the sine of the most by which one steers away from where it faces. Avoidance looks that way.
const LOCK: Vec2 = Vec2::new(0.6, 0.8);
/// The share of its wanted speed that it keeps while it turns.
const TURNING_PACE: f32 = 0.6;
/// It turns toward a point behind it only once that is this many times its circle's radius from the circle's centre.
const CLEAR_OF_CIRCLE: f32 = 1.05;
/// One who is blocked backs up if its way is further from where it faces than this cosine, and until it is within the second.
const ASKEW: f32 = 0.9;
const LINED_UP: f32 = 0.98;
/// It has missed a point that is further from where it faces than this cosine.
const ABEAM: f32 = 0.5;
/// A corner whose cosine is more than this is too gentle to swing out for.
const GENTLE: f32 = 0.8;

/// Whether one who wants to go some way backs up, to make a turn that walls leave no room for.
pub(super) fn reverses(facing: Vec2, direction: Vec2, was_reversing: bool, is_clear: impl Fn(Vec2) -> bool) -> bool {
    let alignment = facing.dot(direction);
    let has_cause = if was_reversing { alignment < LINED_UP } else { alignment < ASKEW && !is_clear(facing) };
    has_cause && is_clear(-facing)
}

/// The direction to back up in, for one who could get to a point nearby and beside or behind it only by a whole loop.
/// `slack` is the metres by which it may miss that.
pub(super) fn park(facing: Vec2, offset: Vec2, radius: f32, slack: f32, was_reversing: bool) -> Option<Vec2> {
    let (direction, distance) = offset.normalize_and_length();
    let alignment = facing.dot(direction);
    let centre = facing.perp() * radius.copysign(facing.perp_dot(offset) + 0.0);
    let depth = radius - offset.distance(centre);
    if distance > 2.0 * radius || alignment > if was_reversing { LINED_UP } else { ABEAM } {
        None
    } else if depth > if was_reversing && alignment > 0.0 { 0.0 } else { 0.5 * slack } {
        Some(steer(-facing, -direction, 4.0 * radius, radius))
    } else {
        (alignment < 0.0).then(|| steer(-facing, direction, 4.0 * radius, radius))
    }
}

/// The direction in which to swing out before a corner, so as to pass that already heading for the point after it. `None`
/// if there is room to turn beyond the corner, or none to swing out in.
pub(super) fn swing_out(
    from: Vec2,
    [corner, after]: [Vec2; 2],
    radius: f32,
    is_clear: impl Fn(Vec2, Vec2) -> bool,
) -> Option<Vec2> {
    let arriving = (corner - from).try_normalize()?;
    let leaving = (after - corner).try_normalize()?;
    let inward = radius.copysign(arriving.perp_dot(leaving) + 0.0);
    let late_turn = |heading: Vec2| corner + (arriving - heading).perp() * inward;
    let (middle, end) = (late_turn((arriving + leaving).normalize_or(arriving)), late_turn(leaving));
    if arriving.dot(leaving) > GENTLE || (is_clear(corner, middle) && is_clear(middle, end)) {
        return None;
    }
    let to_centre = corner + leaving.perp() * inward - from;
    let tangent_squared = to_centre.length_squared() - radius * radius;
    let tangent = (tangent_squared > 0.0).then(|| tangent_squared.sqrt())?;
    let direction = (to_centre * tangent - to_centre.perp() * inward).try_normalize()?;
    let start_of_turn = from + direction * tangent;
    (is_clear(from, start_of_turn) && is_clear(start_of_turn, corner)).then_some(direction)
}

/// The direction to steer in, for one who wants to go some way to a point at a distance.
pub(super) fn steer(facing: Vec2, direction: Vec2, distance: f32, radius: f32) -> Vec2 {
    let side = 1f32.copysign(facing.perp_dot(direction) + 0.0);
    // It could only circle round a point inside its turn, so it goes on until that is outside.
    let is_inside = (direction * distance).distance(facing.perp() * (side * radius)) < CLEAR_OF_CIRCLE * radius;
    if is_inside && facing.dot(direction) <= 0.0 {
        return facing;
    }
    if facing.dot(direction) >= LOCK.x { direction } else { facing * LOCK.x + facing.perp() * (side * LOCK.y) }
}

/// One agent's motion.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub facing: Vec2,
    pub velocity: Vec2,
    /// The velocity that it would like to have.
    pub planned: Vec2,
}

impl Motion {
    /// Turns toward what is planned, by no more than its speed and `most` allow, and plans to go straight on from there.
    /// `most` is the heading that is one tick's turn to the left of +Z.
    pub fn turned(self, radius: f32, seconds: f32, most: Vec2) -> Self {
        let (wanted, speed) = self.planned.normalize_and_length();
        if speed == 0.0 {
            return self;
        }
        // The tangent of half the angle, which gives a turn with no trigonometry.
        let half = 0.5 * math::max(self.velocity.dot(self.facing), 0.0) * seconds / radius;
        let arc = Vec2::new(1.0 - half * half, 2.0 * half) / (1.0 + half * half);
        let limit = if arc.x > most.y { arc } else { Vec2::new(most.y, most.x) };
        let needed = Vec2::new(self.facing.dot(wanted), self.facing.perp_dot(wanted));
        let turn = if needed.x >= limit.x { needed } else { limit.with_y(limit.y.copysign(needed.y + 0.0)) };
        let facing = turn.rotate(self.facing).normalize_or(self.facing);
        let planned = facing * (speed * math::max(facing.dot(wanted), TURNING_PACE));
        Self { facing, velocity: turn.rotate(self.velocity), planned }
    }
}
