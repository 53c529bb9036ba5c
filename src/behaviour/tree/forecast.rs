//! Lets an agent that only walks or waits be passed over, for as long as its tree is sure to do nothing new.
//!
//! A forecast is a cache. It holds only until the agent is woken, which it is if its route fails or if it is flung.

use crate::agents::{Activity, Intent, Vitals};
use crate::behaviour::scope::Surroundings;
use crate::column::Wait;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Forecast {
    /// Ticks for which none of its timers runs out.
    ticks: u32,
    watch: Watch,
}

/// What is still looked at now and then.
#[derive(Clone, Copy, PartialEq)]
enum Watch {
    Nothing,
    /// It has not arrived while it is at least so many metres from its intent's point.
    Arrival(f32),
    /// The agent that its intent follows still stands.
    Leader,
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

    /// For a task that cannot arrive from further than so many metres.
    #[inline]
    pub fn mind_arrival(&mut self, reach: f32) {
        self.mind(Watch::Arrival(1.001 * reach + 0.1));
    }

    /// For a task that follows the agent that its intent names.
    #[inline]
    pub fn mind_leader(&mut self) {
        self.mind(Watch::Leader);
    }

    /// An intent has the point of only one task.
    #[inline]
    fn mind(&mut self, watch: Watch) {
        if std::mem::replace(&mut self.watch, watch) != Watch::Nothing {
            self.ticks = 0;
        }
    }

    /// Uses up this tick, if it still holds for the agent in a slot.
    #[inline(always)]
    pub fn pass_tick(&mut self, around: &Surroundings, slot: usize, intent: &Intent) -> bool {
        let holds = self.ticks > 0
            && match self.watch {
                Watch::Nothing => true,
                Watch::Arrival(reach) => around.bodies[slot].position.distance_squared(intent.point) >= reach * reach,
                Watch::Leader => Vitals::standing(around.vitals, intent.follows).is_some(),
            };
        self.ticks -= u32::from(holds);
        holds
    }

    /// Uses up the coming ticks for which it is sure to hold. Returns the wait until the first for which it is not.
    #[inline(always)]
    pub fn skip(&mut self, around: &Surroundings, slot: usize, intent: &Intent) -> Wait {
        if *self == Self::FOR_GOOD {
            return Wait::NEVER;
        }
        let sure = match self.watch {
            Watch::Nothing => u32::MAX,
            Watch::Arrival(reach) => {
                let (cx, left) = (around.cx, around.bodies[slot].position.distance(intent.point) - reach);
                (left / (1.01 * Activity::FLUNG * cx.unit(&around.vitals[slot]).gait.speed * cx.seconds)) as u32
            }
            Watch::Leader => 0,
        };
        let skipped = sure.min(self.ticks).min(Wait::LONGEST - 1);
        self.ticks -= skipped;
        Wait::of(skipped + 1)
    }
}
