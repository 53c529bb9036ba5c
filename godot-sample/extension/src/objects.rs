//! The objects that only hold a handle. Their methods are generated.

use crate::bridge::*;
use crate::scope::Scope;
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
impl ThrongGround {
    pub fn run<T>(work: impl FnOnce(&mut Scope) -> Outcome<T>) -> Option<T> {
        report(&"ThrongGround", work(&mut Scope::default()))
    }
}

/// A copy of a simulation's state in memory, for rollback. Taking another into it reuses its memory.
#[derive(GodotClass)]
pub struct ThrongSnapshot {
    pub handle: Owned<throng_snapshot>,
}

#[godot_api]
impl IRefCounted for ThrongSnapshot {
    fn init(_: Base<RefCounted>) -> Self {
        Self {
            handle: Owned(
                get!("ThrongSnapshot", throng_snapshot_create()).unwrap_or_default(),
                throng_snapshot_destroy,
            ),
        }
    }
}
