//! Lets an agent that only walks or waits be passed over, for as long as its tree is sure to do nothing new.
//!
//! A forecast is a cache. It holds only until the agent is woken.

use crate::nav::Route;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Forecast {
    /// Ticks for which none of its timers runs out.
    ticks: u32,
    /// It has not arrived while its squared distance from its intent's point is at least this.
    beyond: f32,
}

impl Forecast {
    /// The next tick may go another way than this one.
    pub const NONE: Self = Self { ticks: 0, beyond: 0.0 };
    /// Nothing will happen until it is woken.
    pub const FOR_GOOD: Self = Self { ticks: u32::MAX, beyond: 0.0 };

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

    /// For a task that cannot arrive from further than so many metres. An intent has the point of only one such task.
    #[inline]
    pub fn mind_arrival(&mut self, reach: f32) {
        let reach = 1.001 * reach + 0.1;
        self.mind_route();
        if std::mem::replace(&mut self.beyond, reach * reach) > 0.0 {
            self.ticks = 0;
        }
    }

    /// Uses up a tick of it, if it still holds. `apart` is the agent's squared distance from its intent's point.
    #[inline(always)]
    pub fn pass_tick<'a>(&mut self, apart: impl FnOnce() -> f32, route: impl FnOnce() -> &'a [Route]) -> bool {
        let holds = self.ticks > 0 && apart() >= self.beyond && route().first().is_none_or(Route::is_promising);
        self.ticks -= u32::from(holds);
        holds
    }
}
