//! What avoidance has settled on for an agent, which it keeps to until its next turn.

use crate::column::record;
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Plan {
    /// What its legs speed up or slow down to.
    pub velocity: Vec2,
    /// Metres a second at which others push it.
    pub push: Vec2,
    /// The way that it turns to, or zero.
    pub facing: Vec2,
    pub flags: PlanFlags,
    /// Steps between its turns. With 0, it waits until it is disturbed.
    pub period: u32,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct PlanFlags: u32 {
        /// It works its way round others on the side of `perp`, and not on the other.
        const PERP_SIDE = 1;
        /// It has come or changed since its last turn, which its neighbours have yet to notice.
        const NEW = 2;
        /// Steering has given it something to face.
        const WATCHES = 4;
        /// It has run into something solid, so its legs have the planned velocity at once.
        const COLLIDED = 8;
        /// Just ahead of it, someone is coming toward it.
        const MEETS_ONCOMING = 16;
        /// Just ahead of it is someone whom it cannot push.
        const MEETS_SOLID = 32;
        /// Steering has found it held up on its way somewhere, so it presses on those ahead.
        const PRESSES = 64;
        /// Its last push has overshot, and it has not been pushed since.
        const ROCKED = 128;
        /// Its goal lets it stop to fight, as those ahead of it may have.
        const WARY = 256;
        /// It has a turning circle, and goes backward.
        const REVERSES = 512;
    }
}

impl PlanFlags {
    /// Those that steering sets, and avoidance leaves alone.
    pub const STEERED: Self = Self::WATCHES.union(Self::PRESSES).union(Self::WARY).union(Self::REVERSES);
}

record!(Plan { velocity, push, facing, flags, period });
record!(PlanFlags as u32);
