//! Ends the order of an agent that has no fail conditions and gets nowhere.
//!
//! Such an agent may wait its turn for ever. But it does not walk on the spot for ever, nor wait where there is no queue.

use super::FailReason;
use super::classify::Clock;
use super::lock::{Crowd, Delay, Subject};
use super::record::Row;
use crate::math;
use glam::Vec2;

/// One who has tried for so long without getting so far from one place is stuck.
const FUTILE_SECONDS: f32 = 20.0;
const FUTILE_METRES: f32 = 2.0;
/// Of one who is too slow to go so far in that time, less is asked in proportion.
const EXPECTED_METRES: f32 = 10.0;
/// One who is within so many times what is asked of its goal gets nowhere by going round it.
const MILLING: f32 = 1.5;

/// Seconds between two looks at an agent, at most.
const LOOK_SECONDS: f32 = 1.1;
/// So many neighbouring rows are looked at in the same tick.
const COMPANY: usize = 32;

/// Whose turn it is to be looked at.
#[derive(Clone, Copy)]
pub(super) struct Looks {
    clock: Clock,
    /// The ticks between two looks, which are a power of two.
    period: u32,
}

/// One row's tick.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub tick_seconds: f32,
    /// The ticks since its last turn, or 0 if this is not its turn.
    ticks: u16,
}

impl Looks {
    pub fn new(clock: Clock) -> Self {
        Self { clock, period: 1 << ((LOOK_SECONDS / clock.seconds) as u32).max(1).ilog2() }
    }

    /// A bit for each of the 64 rows from `first` whose turn it is.
    #[inline(always)]
    pub fn due_among(self, first: usize) -> u64 {
        let companies = (0..64).step_by(COMPANY).filter(|start| self.at(first + start).ticks != 0);
        companies.fold(0, |due, start| due | ((1 << COMPANY) - 1) << start)
    }

    #[inline(always)]
    pub fn at(self, row: usize) -> Look {
        let is_its_turn = self.clock.tick.wrapping_add((row / COMPANY) as u32) & (self.period - 1) == 0;
        Look { tick_seconds: self.clock.seconds, ticks: if is_its_turn { self.period as u16 } else { 0 } }
    }
}

impl Look {
    #[inline(always)]
    pub fn is_due(self) -> bool {
        self.ticks != 0
    }
}

/// What a row's `window` holds when its task has no fail conditions. Twenty seconds at the highest tick rate fit in each.
#[derive(Clone, Copy)]
struct Ticks {
    /// Those in which its legs were going, less those in which they were not.
    striding: u16,
    /// All since it was last found to be waiting its turn.
    stalled: u16,
}

impl Ticks {
    #[inline(always)]
    fn of(window: u32) -> Self {
        Self { striding: window as u16, stalled: (window >> 16) as u16 }
    }

    #[inline(always)]
    fn window(self) -> u32 {
        u32::from(self.stalled) << 16 | u32::from(self.striding)
    }
}

impl Row {
    /// One that has not is looked at in the next tick, whoever's turn that is.
    #[inline(always)]
    pub(super) fn has_been_looked_at(&self) -> bool {
        self.window != 0
    }

    #[inline(always)]
    pub(super) fn check_futility(
        &mut self,
        agent: &Subject,
        excused: bool,
        goal: Vec2,
        crowd: &impl Crowd,
        look: Look,
    ) -> Result<(), FailReason> {
        if look.ticks == 0 && self.has_been_looked_at() {
            return Ok(());
        }
        let mut passed = if self.window == 0 { 1 } else { look.ticks };
        let expected = agent.speed * agent.lock.pace() * FUTILE_SECONDS;
        let enough = math::min(FUTILE_METRES, expected * (FUTILE_METRES / EXPECTED_METRES));
        // One who has begun to mill must go twice as far to be done with it, or going in and out would count as progress.
        let was_milling = self.anchor.distance_squared(goal) <= enough * enough;
        let around = MILLING * enough * if was_milling { 2.0 } else { 1.0 };
        let is_milling = agent.position.distance_squared(goal) < around * around;
        let place = if is_milling { goal } else { agent.position };
        if excused || place.distance_squared(self.anchor) > enough * enough {
            self.anchor = place;
            self.window = 0;
            passed = 1;
        }
        let is_long = |ticks: u16| f32::from(ticks) * look.tick_seconds > FUTILE_SECONDS;
        let mut ticks = Ticks::of(self.window);
        // One who has turned aside to fight may press on toward its enemy for as long as it likes.
        let has_turned_aside = agent.target.is_some() && agent.lock.is_moving() && agent.lock.interruptible != 0;
        let strides = agent.is_striding && !has_turned_aside;
        ticks.striding =
            if strides { ticks.striding.saturating_add(passed) } else { ticks.striding.saturating_sub(passed) };
        ticks.stalled = ticks.stalled.saturating_add(passed);
        if is_long(ticks.striding) {
            if crowd.delay(self.agent) != Delay::Turn {
                return Err(FailReason::Stuck);
            }
            ticks.striding = 0;
        }
        if is_long(ticks.stalled) {
            if expected > 0.0 && crowd.delay(self.agent) == Delay::Unexplained {
                return Err(FailReason::Stuck);
            }
            ticks.stalled = 1;
        }
        self.window = ticks.window();
        Ok(())
    }
}
