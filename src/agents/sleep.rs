//! Puts chunks of slots to sleep in which nothing can happen, such as those of a field of pickups.
//!
//! Every stage passes over a sleeping chunk. Whatever changes one of its agents wakes all of it.

use super::{Agents, Context, Crowd, VitalFlags, Vitals};
use crate::column::{BLOCK, CHUNK, Wait, wait};

/// A chunk is tried once in so many ticks.
const TICKS: usize = 16;

/// Whether nobody can bump into an agent, and it minds nobody.
fn is_inert(cx: &Context, own: &Vitals) -> bool {
    let unit = cx.unit(own);
    own.is_standing() && !unit.is_solid && unit.is_oblivious()
}

impl Crowd {
    /// Comes at the end of a tick. `has_own_work` says whether a stage has more to do in a chunk than the crowd knows of.
    pub fn put_chunks_to_sleep(&mut self, cx: &Context, has_own_work: impl Fn(usize) -> bool) {
        for chunk in (cx.tick as usize % TICKS..self.agents.slots() / CHUNK).step_by(TICKS) {
            let slots = chunk * CHUNK..(chunk + 1) * CHUNK;
            let Agents { vitals, aim_waits, steer_waits, avoid_waits, walk_waits, .. } = &self.agents;
            let is_over = |waits: &[Wait]| waits[slots.clone()].chunks(BLOCK).all(|block| wait::running(block) == 0);
            if self.activity().is_awake(slots.start)
                && vitals[slots.clone()].iter().all(|own| !own.has(VitalFlags::PRESENT) || is_inert(cx, own))
                && [aim_waits, steer_waits, avoid_waits, walk_waits].into_iter().all(|waits| is_over(waits))
                && !has_own_work(chunk)
            {
                self.activity().let_sleep_unless_stirred(chunk);
            }
        }
    }
}
