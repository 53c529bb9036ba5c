//! Spreads over a few ticks the setting off of a great many who each need a look at other ground.
//!
//! An army that stands together and goes one way shares all that it looks at, and sets off at once.

use crate::column::{CHUNK, Wait};
use glam::Vec2;

/// One whose place or goal is more than so many metres from that of the one before it counts as apart.
const APART: f32 = 8.0;
/// So many of those set off in a tick, or so many of each chunk if that is more.
const IN_TICK: usize = 768;
const IN_CHUNK: usize = CHUNK / 16;

/// Those of one chunk, in one tick.
pub(super) struct Departures {
    most: usize,
    count: usize,
    last: [Vec2; 2],
}

impl Departures {
    pub fn new(chunks: usize) -> Self {
        Self { most: IN_CHUNK.max(IN_TICK / chunks), count: 0, last: [Vec2::MAX; 2] }
    }

    /// How long one must wait who is about to set off from a place to a goal. `None` if it may go now.
    #[inline(always)]
    pub fn delay(&mut self, place: Vec2, goal: Vec2) -> Option<Wait> {
        let [last_place, last_goal] = std::mem::replace(&mut self.last, [place, goal]);
        if (place - last_place).abs().max((goal - last_goal).abs()).max_element() < APART {
            return None;
        }
        self.count += 1;
        (self.count > self.most).then(|| Wait::of(((self.count - 1) / self.most) as u32))
    }
}
