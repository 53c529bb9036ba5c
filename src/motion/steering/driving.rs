//! Steers those with a turning circle, and picks their gear.

use super::{ARRIVE_SECONDS, Stage, Steered};
use crate::behaviour::goal::Trip;
use crate::column::Wait;
use crate::math;
use crate::motion::{ManeuverFlags, turning};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// One with a turning circle backs up at this share of its speed, when walls leave no room for the next so many metres.
const REVERSING_PACE: f32 = 0.55;
const WHEELS_LOOK: f32 = 0.5;
/// It does not mind a wall that turns it aside by fewer metres than this.
const GRAZE: f32 = 0.2;

impl Stage<'_> {
    /// The direction and the share of its speed that take one with a turning circle to a point so far along its way.
    #[inline(never)]
    pub(super) fn drive(
        &self,
        agent: &mut Steered,
        trip: &Trip,
        mut direction: Vec2,
        distance: f32,
        parks: bool,
    ) -> (Vec2, f32) {
        let Steered { own, unit, body, was_reversing, .. } = *agent;
        let (radius, look) = (unit.turn_radius, WHEELS_LOOK + body.speed * ARRIVE_SECONDS);
        let can_drive = |from: Vec2, to: Vec2| {
            let end = self.cx.walk(own, Vec3::new(from.x, body.height, from.y), to - from);
            end.xz().distance(to) < GRAZE
        };
        let is_clear = |toward: Vec2| can_drive(body.position, body.position + toward * look);
        let back_up_for = |offset: Vec2, slack: f32| {
            turning::park(body.facing, offset, radius, slack, was_reversing).filter(|_| is_clear(-body.facing))
        };
        let slack = math::max(self.locks[agent.slot].stop, 0.5 * unit.radius);
        let mut backward = parks.then(|| back_up_for(direction * distance, slack)).flatten();
        if let Some((terrain, route)) = self.cx.terrain.zip(agent.route.as_deref()).filter(|_| backward.is_none()) {
            let corner = route.next_corner(terrain.mesh(unit.mobility), self.navigation, trip.point);
            let swing = corner.and_then(|corner| turning::swing_out(body.position, corner, radius, can_drive));
            direction = swing.unwrap_or(direction);
            // Rather than loop round a corner that it has missed, it backs up for that.
            let missed = corner
                .map(|[corner, _]| corner - body.position)
                .filter(|offset| swing.is_none() && (was_reversing || offset.dot(body.facing) < 0.0));
            backward = missed.and_then(|offset| back_up_for(offset, 2.0 * unit.radius)).or_else(|| {
                turning::reverses(body.facing, direction, was_reversing, is_clear)
                    .then(|| turning::steer(-body.facing, -direction, 4.0 * radius, radius))
            });
        }
        agent.maneuver.flags.set(ManeuverFlags::REVERSING, backward.is_some());
        if backward.is_some() != was_reversing {
            // It keeps a new gear until that has had an effect.
            agent.wait = Wait::of(self.cadence.long);
        }
        match backward {
            Some(backward) => (backward, REVERSING_PACE),
            None => (turning::steer(body.facing, direction, distance, radius), 1.0),
        }
    }
}
