//! Lets an agent that only walks or waits be passed over, for as long as its tree is sure to do nothing new.
//!
//! A forecast is a cache. It holds only until the agent is woken.

use super::tasks::Following;
use crate::agents::Intent;
use crate::behaviour::scope::Surroundings;
use crate::routes::Route;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Forecast {
    /// Ticks for which none of its timers runs out.
    ticks: u32,
    watch: Watch,
}

/// What is still looked at in each tick.
#[derive(Clone, Copy, PartialEq)]
enum Watch {
    Nothing,
    /// It has not arrived while its squared distance from its intent's point is at least this.
    Arrival(f32),
    /// Its intent's point moves with a leader.
    Leader(Following),
}

impl Forecast {
    /// The next tick may go another way than this one.
    pub const NONE: Self = Self { ticks: 0, watch: Watch::Nothing };
    /// Nothing will happen until it is woken.
    pub const FOR_GOOD: Self = Self { ticks: u32::MAX, watch: Watch::Nothing };

    /// For a timer that has run for `elapsed` ticks of so many.
    #[inline]
    pub fn mind_timer(&mut self, elapsed: u32, ticks: f32) {
        // It ends early, by more than any rounding.
        self.ticks = self.ticks.min(((0.999 * ticks) as u32).saturating_sub(elapsed).saturating_sub(2));
    }

    /// For a task that fails if its route does. Every forecast that can run out minds that.
    #[inline]
    pub fn mind_route(&mut self) {
        self.ticks = self.ticks.min(u32::MAX - 1);
    }

    /// For a task that cannot arrive from further than so many metres.
    #[inline]
    pub fn mind_arrival(&mut self, reach: f32) {
        let reach = 1.001 * reach + 0.1;
        self.mind(Watch::Arrival(reach * reach));
    }

    /// For a task that follows the agent that its intent names.
    #[inline]
    pub fn mind_leader(&mut self, following: Following) {
        self.mind(Watch::Leader(following));
    }

    /// An intent has the point of only one task.
    #[inline]
    fn mind(&mut self, watch: Watch) {
        self.mind_route();
        if std::mem::replace(&mut self.watch, watch) != Watch::Nothing {
            self.ticks = 0;
        }
    }

    /// Uses up a tick of it, if it still holds for the agent in a slot.
    #[inline(always)]
    pub fn pass_tick<'a>(
        &mut self,
        around: &Surroundings,
        slot: usize,
        intent: &mut Intent,
        route: impl FnOnce() -> &'a [Route],
    ) -> bool {
        let holds = self.ticks > 0
            && route().first().is_none_or(Route::is_promising)
            && match self.watch {
                Watch::Nothing => true,
                Watch::Arrival(beyond) => around.bodies[slot].position.distance_squared(intent.point) >= beyond,
                Watch::Leader(following) => following.aim(around, slot, intent.follows, intent),
            };
        self.ticks -= u32::from(holds);
        holds
    }
}
