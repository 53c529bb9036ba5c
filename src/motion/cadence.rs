//! How often agents think again. It is the same in seconds at any tick rate.

use crate::column::Wait;
use crate::math;

/// So many neighbouring slots take their turns together, which keeps their rows in the cache.
pub(crate) const SQUAD: usize = 16;

/// The steps in which a tick of some length moves agents. In longer ones a crowd would be softer, and slower through gaps.
pub(crate) fn steps_in(seconds: f32) -> u32 {
    ((30.0 * seconds + 0.5) as u32).clamp(1, 3)
}

/// The clock of a stage that runs once in each tick, or in each step. Its periods are in such turns, and are powers of two.
#[derive(Clone, Copy)]
pub(crate) struct Cadence {
    pub now: u32,
    /// The length of a turn.
    pub seconds: f32,
    /// About a fifteenth of a second. Each of the others is twice the one before.
    pub short: u32,
    pub usual: u32,
    pub long: u32,
    pub resting: u32,
}

impl Cadence {
    pub fn new(now: u32, seconds: f32) -> Self {
        let period = |wanted: f32| ((0.7 * wanted / seconds).ceil() as u32).next_power_of_two();
        let [short, usual, long, resting] = [2.0, 4.0, 8.0, 16.0].map(|thirtieths| period(thirtieths / 30.0));
        Self { now, seconds, short, usual, long, resting }
    }

    /// That of one of the steps of a tick.
    pub fn of_step(tick: u32, tick_seconds: f32, step: u32) -> Self {
        let steps = steps_in(tick_seconds);
        Self::new(tick.wrapping_mul(steps).wrapping_add(step), tick_seconds / steps as f32)
    }

    /// A slot's own count of some turn. It differs between squads, so that they do not all think at once.
    #[inline(always)]
    pub fn count(slot: usize, turn: u32) -> u32 {
        turn.wrapping_add((slot / SQUAD) as u32)
    }

    /// Whether a slot has its turn now, if it has one in each period.
    #[inline(always)]
    pub fn is_turn(&self, slot: usize, period: u32) -> bool {
        Self::count(slot, self.now) & (period - 1) == 0
    }

    /// The wait that gives a slot a turn once in each period.
    #[inline(always)]
    pub fn wait(&self, slot: usize, period: u32) -> Wait {
        Wait::until_multiple(Self::count(slot, self.now), period)
    }

    /// Whether one of a slot's periods has ended since some turn.
    #[inline(always)]
    pub fn has_passed(&self, slot: usize, since: u32, period: u32) -> bool {
        Self::count(slot, since) ^ Self::count(slot, self.now) >= period
    }

    /// The longest period in which something at some speed goes no further than some metres.
    #[inline(always)]
    pub fn period_for(&self, metres: f32, speed: f32) -> u32 {
        let turns = math::min(math::max(metres / (speed * self.seconds), 1.0), Wait::LONGEST as f32 + 1.0);
        // Its exponent takes less time to read than a cast and a logarithm.
        1 << ((turns.to_bits() - 1f32.to_bits()) >> (f32::MANTISSA_DIGITS - 1))
    }
}
