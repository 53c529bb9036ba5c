//! Keeps flyers at their altitude over whatever lies under them, and lets the dying fall.

use crate::agents::{Context, Crowd, System, VitalFlags};
use crate::column::{CHUNK, Wait};
use crate::math;

/// Seconds for which a flyer looks ahead, so that it has climbed when it gets to a wall.
const FORESIGHT: f32 = 0.75;
/// Metres a second at which even a slow one climbs and sinks, and at which a dead one falls.
const LEAST_CLIMB: f32 = 2.0;
const FALL: f32 = 9.0;

pub(crate) fn run(cx: &Context, crowd: &mut Crowd) {
    let System { agents, .. } = crowd.for_system();
    let chunks =
        agents.vitals.chunks(CHUNK).zip(agents.bodies.chunks_mut(CHUNK)).zip(agents.walk_waits.chunks_mut(CHUNK));
    cx.workers.for_each(chunks, |((vitals, bodies), walk_waits)| {
        for (own, body, walk_wait) in itertools::izip!(vitals, bodies, walk_waits) {
            let is_left_alone = own.has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE);
            if !own.has(VitalFlags::PRESENT) || is_left_alone || !cx.unit(own).flies() {
                continue;
            }
            let (unit, before) = (cx.unit(own), body.height);
            if own.has(VitalFlags::DYING) {
                let floor = cx.floor_under(body.feet()).unwrap_or(math::min(body.height, 0.0));
                body.height = math::max(body.height - FALL * cx.seconds, floor);
            } else if let Some(terrain) = cx.terrain {
                let [under, near, far] =
                    [0.0, 0.5, 1.0].map(|share| terrain.skyline(body.position + body.velocity * (share * FORESIGHT)).0);
                let wanted = math::max(under, math::max(near, far)) + unit.altitude;
                let most = math::max(unit.gait.speed, LEAST_CLIMB) * cx.seconds;
                body.height = math::max(wanted.clamp(body.height - most, body.height + most), under);
            }
            if body.height != before && *walk_wait == Wait::NEVER {
                *walk_wait = Wait::NOW;
            }
        }
    });
}
