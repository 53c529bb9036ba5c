//! A countdown to an agent's next turn in one of the stages.
//!
//! A stage finds whose turn it is among 64 agents with a few word operations, so those who wait cost next to nothing.

use super::record;
use bytemuck::{Pod, Zeroable};

/// Slots that are looked at together: one for each bit of a word.
pub(crate) const BLOCK: usize = 64;

/// How many more times a stage runs until it is an agent's turn, counting that one. 0 is never.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Wait(u8);

record!(Wait as u8);

impl Wait {
    pub const NEVER: Self = Self(0);
    pub const NOW: Self = Self(1);

    pub const LONGEST: u32 = u8::MAX as u32;

    /// One of more than the longest ends early.
    #[inline(always)]
    pub fn of(turns: u32) -> Self {
        Self(turns.clamp(1, Self::LONGEST) as u8)
    }

    /// Until `now`, counted on, is a multiple of `period`, which is a power of two. Agents who are woken together thus
    /// spread out again, if each adds an offset of its own to `now`.
    #[inline(always)]
    pub fn until_multiple(now: u32, period: u32) -> Self {
        Self::of(period - (now & (period - 1)))
    }

    /// Makes it end no later than another.
    #[inline(always)]
    pub fn shorten(&mut self, other: Self) {
        self.0 = self.0.wrapping_sub(1).min(other.0.wrapping_sub(1)).wrapping_add(1);
    }
}

const LOW_BITS: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = LOW_BITS << 7;

/// The high bit of each byte that is not zero.
#[inline(always)]
fn set_bytes(word: u64) -> u64 {
    (((word & !HIGH_BITS) + !HIGH_BITS) | word) & HIGH_BITS
}

#[inline(always)]
fn is_zero(words: &[u64; BLOCK / 8]) -> bool {
    words.iter().fold(0, |all, word| all | word) == 0
}

/// A bit for each of up to [`BLOCK`] waits for which `test` sets the high bit of its byte.
#[inline(always)]
fn select(waits: &[Wait], test: impl Fn(u64) -> u64) -> u64 {
    /// Multiplying by this moves the high bit of each byte into the top byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let words: [u64; BLOCK / 8] = match waits.first_chunk::<BLOCK>() {
        Some(block) => bytemuck::cast(*block),
        None => {
            let mut block = [Wait::NEVER; BLOCK];
            block[..waits.len()].copy_from_slice(waits);
            bytemuck::cast(block)
        }
    };
    if is_zero(&words) {
        return 0;
    }
    words.iter().rev().fold(0, |bits, &word| bits << 8 | test(word).wrapping_mul(GATHER) >> 56)
}

/// A bit for each of up to [`BLOCK`] agents who is waiting, or whose turn it is.
#[inline(always)]
pub(crate) fn running(waits: &[Wait]) -> u64 {
    select(waits, set_bytes)
}

/// A bit for each of up to [`BLOCK`] agents whose turn it is.
#[inline(always)]
pub(crate) fn due(waits: &[Wait]) -> u64 {
    select(waits, |word| set_bytes(word ^ LOW_BITS) ^ HIGH_BITS)
}

/// Lets a turn pass for up to [`BLOCK`] agents. Returns a bit for each whose turn it is, who then waits for ever unless
/// it is given a new wait.
#[inline(always)]
pub(crate) fn count_down(waits: &mut [Wait]) -> u64 {
    let is_idle = |block: &[Wait; BLOCK]| is_zero(&bytemuck::cast(*block));
    if waits.first_chunk().is_some_and(is_idle) {
        return 0;
    }
    let due = due(waits);
    for wait in waits {
        wait.0 = wait.0.saturating_sub(1);
    }
    due
}

/// Changes those of up to [`BLOCK`] waits whose bits are set. It has no branch, and so is done a vector at a time.
#[inline(always)]
fn change(waits: &mut [Wait], lanes: u64, new: impl Fn(Wait) -> Wait) {
    /// The byte of each bit of a byte.
    const SPREAD: u64 = 0x8040_2010_0804_0201;
    if lanes == 0 {
        return;
    }
    let chosen: [u8; BLOCK] = bytemuck::cast(lanes.to_le_bytes().map(|bits| (u64::from(bits) * LOW_BITS) & SPREAD));
    for (wait, chosen) in waits.iter_mut().zip(chosen) {
        *wait = if chosen != 0 { new(*wait) } else { *wait };
    }
}

/// Gives a new wait to each of up to [`BLOCK`] agents whose bit is set.
#[inline(always)]
pub(crate) fn restart(waits: &mut [Wait], lanes: u64, new: Wait) {
    change(waits, lanes, |_| new);
}

/// The same for those of them who would else wait for ever.
#[inline(always)]
pub(crate) fn start(waits: &mut [Wait], lanes: u64, new: Wait) {
    change(waits, lanes, |wait| if wait == Wait::NEVER { new } else { wait });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agents_turn_comes_once_and_when_it_was_promised() {
        for count in [1, 9, BLOCK] {
            let turns = Vec::from_iter((0..count as u32).map(|at| at * 37 % 256));
            let mut waits = Vec::from_iter(turns.iter().map(|&turn| Wait(turn as u8)));
            let bits =
                |test: &dyn Fn(u32) -> bool| turns.iter().rev().fold(0, |bits, &own| bits << 1 | u64::from(test(own)));
            for turn in 1..300 {
                assert_eq!(running(&waits), bits(&|own| own >= turn));
                assert_eq!(count_down(&mut waits), bits(&|own| own == turn));
            }
        }
    }
}
