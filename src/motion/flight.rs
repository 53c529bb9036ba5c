//! Keeps flyers at their altitude over whatever lies under them, and lets the dying fall.

use crate::agents::{Context, Crowd, System, Unit, VitalFlags};
use crate::column::{CHUNK, Wait};
use crate::ground::Terrain;
use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};
use itertools::izip;

/// Seconds for which a flyer looks ahead, so that it has climbed when it gets to a wall.
const FORESIGHT: f32 = 0.75;
/// Metres a second at which even a slow one climbs and sinks, and at which a dead one falls.
const LEAST_CLIMB: f32 = 2.0;
const FALL: f32 = 9.0;

pub(crate) fn run(cx: &Context, crowd: &mut Crowd) {
    let System { agents, .. } = crowd.for_system();
    let chunks = izip!(
        agents.vitals.chunks(CHUNK),
        agents.courses.chunks(CHUNK),
        agents.bodies.chunks_mut(CHUNK),
        agents.walk_waits.chunks_mut(CHUNK)
    );
    cx.workers.for_each(chunks, |(vitals, courses, bodies, walk_waits)| {
        for (own, course, body, walk_wait) in izip!(vitals, courses, bodies, walk_waits) {
            let is_left_alone = own.has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE | VitalFlags::ABOARD);
            if !own.has(VitalFlags::PRESENT) || is_left_alone || !cx.unit(own).flies() {
                continue;
            }
            let (unit, before) = (cx.unit(own), body.height);
            if own.has(VitalFlags::DYING) {
                let floor = cx.floor_under(body.feet()).unwrap_or(math::min(body.height, 0.0));
                body.height = math::max(body.height - FALL * cx.seconds, floor);
            } else if let Some(terrain) = cx.terrain {
                // One whom a wall has stopped still means to pass over that.
                let velocity = if course.walks() { course.velocity() } else { body.velocity };
                let reach = velocity.normalize_or_zero() * unit.radius;
                let [back, ahead] =
                    [-reach, velocity * FORESIGHT + 2.0 * reach].map(|offset| terrain.confine(body.position + offset));
                let under = terrain.skyline(body.position);
                let wanted = math::max(terrain.skyline_along(back, ahead), under) + unit.altitude;
                let most = math::max(unit.gait.speed, LEAST_CLIMB) * cx.seconds;
                body.height = wanted.clamp(body.height - most, body.height + most);
            }
            if body.height != before && *walk_wait == Wait::NEVER {
                *walk_wait = Wait::NOW;
            }
        }
    });
}

/// Where a flyer ends up that tries to move by `step`. Before something that it has yet to climb over, it stays.
#[inline(never)]
pub(crate) fn fly(terrain: &Terrain, unit: &Unit, from: Vec3, step: Vec2) -> Vec2 {
    let end = terrain.confine(from.xz() + step);
    let front = terrain.confine(end + step.normalize_or_zero() * unit.radius);
    // One on whom something has been put may fly on out of that.
    let is_clear = terrain.is_all_under(from.xz(), front, from.y)
        || terrain.skyline_along(from.xz(), front) <= math::max(from.y, terrain.skyline(from.xz()));
    if is_clear { end } else { from.xz() }
}
