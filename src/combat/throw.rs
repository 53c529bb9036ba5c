//! Agents that have been thrown into the air. They keep their speed and can do nothing until they land.

use super::Resolver;
use super::damage::FASTEST;
use crate::agents::VitalFlags;
use crate::column::record;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Twice the earth's, as games have it: a true fall looks slow.
const GRAVITY: f32 = 20.0;
/// Under this many metres a second, an agent would not visibly leave the ground.
const LEAST_LIFT: f32 = 1.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Thrown {
    pub agent: EntityId,
    pub velocity: [f32; 3],
}

record!(Thrown { agent, velocity });

impl Resolver<'_> {
    /// Sends an agent upward at `speed`, with the velocity that it has over the ground.
    pub fn throw(&mut self, slot: usize, speed: f32) {
        let own = self.crowd.agents.vitals[slot];
        let unit = &self.cx.units[usize::from(own.unit)];
        let fixed = own.has(VitalFlags::HOST_MOVED | VitalFlags::THROWN | VitalFlags::ABOARD) || unit.gait.speed == 0.0;
        if speed < LEAST_LIFT || fixed || self.cx.flies(unit) {
            return;
        }
        let level = self.crowd.agents.bodies[slot].velocity;
        self.state.thrown.push(Thrown { agent: own.id(slot), velocity: [level.x, math::min(speed, FASTEST), level.y] });
        self.crowd.edit(slot).vitals().flags.insert(VitalFlags::THROWN);
        self.casualties.outdated.push(slot);
    }

    /// For one whose floor has sunk by so many metres. One that cannot be thrown is there at once.
    pub fn drop_from(&mut self, slot: usize, metres: f32) {
        self.throw(slot, LEAST_LIFT);
        if self.crowd.agents.vitals[slot].has(VitalFlags::THROWN) {
            self.crowd.edit(slot).body().lift += metres;
        }
    }

    pub fn fall(&mut self) {
        let seconds = self.cx.seconds;
        self.state.thrown.retain_mut(|thrown| {
            let Some(slot) = self.crowd.agents.slot(thrown.agent) else { return false };
            let velocity = Vec3::from(thrown.velocity);
            thrown.velocity = (velocity - Vec3::Y * (GRAVITY * seconds)).into();
            let mut agent = self.crowd.edit(slot);
            let body = agent.body();
            body.lift = math::max(body.lift + (velocity.y - 0.5 * GRAVITY * seconds) * seconds, 0.0);
            let airborne = body.lift > 0.0;
            body.velocity = if airborne { velocity.xz() } else { Vec2::ZERO };
            if !airborne {
                agent.vitals().flags.remove(VitalFlags::THROWN);
                self.casualties.outdated.push(slot);
            }
            airborne
        });
    }
}
