//! The objects that only hold a handle. Their methods are generated.

use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

/// Ground that a game builds itself: from a grid, a map or a navigation mesh, with walls, floors and links. Give it to
/// `ThrongWorld.ground`. A cell's byte is the cost of crossing it from 1 to 253, or `ThrongSimulation.WATER` or `WALL`.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct ThrongGround {
    pub handle: Owned<throng_ground>,
}

#[godot_api]
impl ThrongGround {}

/// A copy of a simulation's state in memory, for rollback. Taking another into it reuses its memory.
#[derive(GodotClass)]
#[class(init)]
pub struct ThrongSnapshot {
    pub handle: Owned<throng_snapshot>,
}
