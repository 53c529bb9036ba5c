//! Bounds how often an agent goes back on its last step or its last turn.
//!
//! Contacts, walls and routes each settle by themselves, but together they can hand an agent to and fro for ever. One who
//! has gone back several times in quick succession stands its ground for a moment, which takes the energy out of that loop.

use super::Cadence;
use crate::column::record;
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// In the long run, so many seconds pass between two reversals.
const SECONDS_APART: f32 = 0.36;
/// One who has been calm may make so many at once. With five, a crowd gets through a door 1% more slowly.
const AT_ONCE: u32 = 8;
/// A turn of fewer radians in a step is none.
pub(super) const LEAST_TURN: f32 = 0.05;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Reversals {
    /// Its velocity before it last stopped or went back.
    pub velocity: Vec2,
    /// The step from which its reversals so far no longer count.
    calm_from: u32,
    flags: Flags,
}

bitflags! {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(transparent)]
    struct Flags: u32 {
        /// The side of its last turn.
        const TURNED_TO_PERP = 1;
        const TURNED_FROM_PERP = 2;
        /// Its next reversal of this kind has a cause, and does not count.
        const MAY_STEP_BACK = 4;
        const MAY_TURN_BACK = 8;
    }
}

record!(Reversals { velocity, calm_from, flags });
record!(Flags as u32);

/// What an agent has done in the last step, and is about to do in this one.
pub(super) struct Step {
    pub last_velocity: Vec2,
    pub velocity: Vec2,
    /// The sine of its turn, which is positive toward `perp`.
    pub turn: f32,
}

/// The parts of a step that an agent does not make.
#[derive(Clone, Copy)]
pub(super) struct Refused {
    pub step: bool,
    pub turn: bool,
}

impl Reversals {
    /// One who is shoved is thrown back at once, whatever it has done before.
    pub fn excuse_step(&mut self) {
        self.flags.insert(Flags::MAY_STEP_BACK);
    }

    /// And one who is told something new obeys at once.
    pub fn excuse(&mut self) {
        self.flags.insert(Flags::MAY_STEP_BACK | Flags::MAY_TURN_BACK);
    }

    /// It need not be told of a step that goes on the way of the last, without a turn.
    #[inline]
    pub(super) fn check(&mut self, step: Step, cadence: &Cadence) -> Refused {
        if step.last_velocity != Vec2::ZERO {
            self.velocity = step.last_velocity;
        }
        let steps_back = step.velocity.dot(self.velocity) < 0.0 && !self.take(Flags::MAY_STEP_BACK);

        let turns = step.turn.abs() >= LEAST_TURN;
        let side = if step.turn > 0.0 { Flags::TURNED_TO_PERP } else { Flags::TURNED_FROM_PERP };
        let other_side = (Flags::TURNED_TO_PERP | Flags::TURNED_FROM_PERP) - side;
        let turns_back = turns && self.flags.contains(other_side) && !self.take(Flags::MAY_TURN_BACK);

        let is_too_soon = (steps_back || turns_back) && !self.count_one(cadence);
        let refused = Refused { step: steps_back && is_too_soon, turn: turns_back && is_too_soon };
        if turns && !refused.turn {
            self.flags = (self.flags - other_side) | side;
        }
        refused
    }

    /// Clears a flag, and returns whether it was set.
    fn take(&mut self, flag: Flags) -> bool {
        let was_set = self.flags.contains(flag);
        self.flags.remove(flag);
        was_set
    }

    /// Returns false if it is too soon for another.
    fn count_one(&mut self, cadence: &Cadence) -> bool {
        let apart = (SECONDS_APART / cadence.seconds).ceil() as u32;
        let most = AT_ONCE * apart;
        // A step that has passed wraps round to one that is far ahead.
        let until_calm = Some(self.calm_from.wrapping_sub(cadence.now)).filter(|&steps| steps <= most).unwrap_or(0);
        let is_allowed = until_calm + apart <= most;
        if is_allowed {
            self.calm_from = cadence.now.wrapping_add(until_calm + apart);
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries to go back in each of 300 steps from `first`, and returns how often it has.
    fn reversals_made(first: u32, before_each: fn(&mut Reversals)) -> usize {
        let (mut own, mut last_velocity, mut way) = (Reversals::zeroed(), Vec2::X, Vec2::NEG_X);
        let goes_back = |&number: &u32| {
            before_each(&mut own);
            let cadence = Cadence::new(first.wrapping_add(number), 1.0 / 30.0);
            let is_refused = own.check(Step { last_velocity, velocity: way, turn: 0.0 }, &cadence).step;
            last_velocity = if is_refused { Vec2::ZERO } else { way };
            way = if is_refused { way } else { -way };
            !is_refused
        };
        (0..300).filter(goes_back).count()
    }

    #[test]
    fn at_any_time_one_goes_back_a_few_times_at_once_and_then_seldom_unless_it_has_cause() {
        for first in [0, 1 << 31, u32::MAX - 100] {
            let made = reversals_made(first, |_| {}) as f32;
            assert!((made - 10.0 / SECONDS_APART).abs() <= AT_ONCE as f32, "{made} in 10 s, from step {first}");
            assert_eq!(reversals_made(first, Reversals::excuse_step), 300);
        }
    }
}
