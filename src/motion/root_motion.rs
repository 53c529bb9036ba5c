//! Lets an agent's animation move it.

use crate::agents::{Context, Crowd, Outbox};
use crate::anim::Rigid;
use crate::animation::playback::Stored;
use crate::behaviour::scope::Surroundings;
use crate::machine::{Machine, Upper};
use crate::math;
use glam::{DVec3, Vec2, Vec3Swizzles};

/// One tick's root motion.
pub(crate) struct Drive {
    slot: usize,
    /// In world space.
    step: Vec2,
    /// The heading that its turn gives +Z.
    turn: Vec2,
}

/// The root motion of the step that an agent's machine is about to make. `uppers` is its chunk's list.
#[inline(never)]
pub(crate) fn measure(
    around: &Surroundings,
    slot: usize,
    machine: &Machine,
    stacks: &[Stored],
    uppers: &[Upper],
    parameters: &[u32],
) -> Drive {
    let cx = around.cx;
    let mut moved = Rigid::default();
    for (layer, stored) in stacks.iter().enumerate() {
        moved = machine.root_motion(layer, stored.stack(uppers), parameters, cx.seconds, moved);
    }
    let step = (moved.translation.xz() * f64::from(cx.unit(&around.vitals[slot]).scale)).as_vec2();
    let step = math::turn(step, around.bodies[slot].facing);
    let turn = (moved.rotation * DVec3::Z).xz().as_vec2().normalize_or(Vec2::Y);
    Drive { slot, step: if step.is_finite() { step } else { Vec2::ZERO }, turn }
}

/// Moves and turns the agents, never into a wall.
pub(crate) fn apply(cx: &Context, crowd: &mut Crowd, outboxes: &mut [Outbox]) {
    for Drive { slot, step, turn } in outboxes.iter_mut().flat_map(|outbox| outbox.drives.drain(..)) {
        let vitals = crowd.agents.vitals[slot];
        let step = math::confine(step);
        let mut agent = crowd.edit(slot);
        let body = agent.body();
        body.put(cx.walk(&vitals, body.feet(), step));
        body.facing = math::turn(turn, body.facing).normalize_or(body.facing);
    }
}
