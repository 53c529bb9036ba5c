//! Turrets: attacks that have their own target, aim and timer, and so fire whatever their agent does.

use crate::agents::Fight;
use crate::column::record;
use crate::{Result, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use std::f32::consts::{PI, TAU};

/// How an attack's turret is mounted. Angles are radians from its agent's facing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    /// Where it points when it is idle, and how far it turns to either side of that.
    pub rest: f32,
    pub half_arc: f32,
    /// The most that it turns in a tick.
    pub turn_step: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Turret {
    /// It is `IN_RANGE` when it is on its target and ready. Its cooldown is among the agent's ready ticks.
    pub fight: Fight,
    /// Radians from its rest.
    pub turn: f32,
    /// The same a tick ago, for drawing.
    pub last_turn: f32,
}

record!(Turret { fight, turn, last_turn });

impl Turret {
    pub fn validate(&self) -> Result<()> {
        math::check_point(
            "a turret's aim",
            &[self.turn, self.last_turn, self.fight.last_known.x, self.fight.last_known.y],
        )
    }
}

/// The same angle, within half a turn of 0.
#[inline]
pub(crate) fn wrap(angle: f32) -> f32 {
    angle - TAU * libm::roundf(angle / TAU)
}

impl Mount {
    #[inline(always)]
    pub fn goes_all_round(self) -> bool {
        self.half_arc >= PI
    }

    /// The turn from its rest that points it along an offset, on an agent that faces some way.
    #[inline]
    pub fn turn_to(self, facing: Vec2, offset: Vec2) -> f32 {
        wrap(libm::atan2f(offset.perp_dot(facing), offset.dot(facing)) - self.rest)
    }

    #[inline]
    pub fn covers(self, facing: Vec2, offset: Vec2) -> bool {
        self.goes_all_round() || self.turn_to(facing, offset).abs() <= self.half_arc
    }

    /// Where a tick's turning takes it. With an arc, it never turns through the back.
    #[inline]
    pub fn step(self, turn: f32, wanted: f32) -> f32 {
        let left = if self.goes_all_round() { wrap(wanted - turn) } else { wanted - turn };
        if left.abs() <= self.turn_step { wanted } else { wrap(turn + self.turn_step.copysign(left)) }
    }
}
