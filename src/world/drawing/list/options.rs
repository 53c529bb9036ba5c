//! How a draw list chooses levels of detail.

use crate::error::ensure;
use crate::{Result, lanes, math};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

const MOST_LEVELS: usize = 16;
const MOST_SKELETONS: usize = 1 << 16;
const MOST_CORPSES: usize = 1 << 20;

/// An agent's *size* is the share of the view's height that its unit type's height takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawListOptions {
    /// The least size for each level, from the finest. An agent that is smaller than the last is not drawn.
    pub level_sizes: Vec<f32>,
    /// The share by which an agent's size must pass a limit for its level to change, so that none flickers.
    pub hysteresis: f32,
    /// Metres from the camera within which agents cast shadows. With 0, there are no batches for shadows.
    pub shadow_distance: f32,
    /// The longest shadow, in metres. An agent that is so near to the view casts one into it.
    pub shadow_length: f32,
    /// The finest level that shadows are drawn with.
    pub shadow_level: usize,
    /// How many of the largest agents of level 0 are left to the host's own skeletons.
    pub skeletons: usize,
    /// How many of the dead are still drawn after the world has removed them. The oldest go first.
    pub corpses: usize,
    /// Whether it writes a [`DrawLook`](crate::DrawLook) beside each record.
    pub looks: bool,
    /// Whether it keeps each agent's record of the last frame.
    pub previous_records: bool,
    /// Takes only the agents that this team sees through the fog of war.
    pub seen_by: Option<usize>,
}

impl Default for DrawListOptions {
    fn default() -> Self {
        Self {
            level_sizes: Self::LEVEL_SIZES.into(),
            hysteresis: 0.1,
            shadow_distance: 0.0,
            shadow_length: 5.0,
            shadow_level: 1,
            skeletons: 0,
            corpses: 0,
            looks: false,
            previous_records: false,
            seen_by: None,
        }
    }
}

impl DrawListOptions {
    /// In a view that is 1,080 pixels high, these are 108, 43 and 16 pixels.
    pub(crate) const LEVEL_SIZES: &[f32] = &[0.1, 0.04, 0.015, 0.0];

    pub(super) fn check(&self) -> Result<()> {
        let levels = self.level_sizes.len();
        ensure!(
            (1..=MOST_LEVELS).contains(&levels),
            Argument,
            "there must be from 1 to {MOST_LEVELS} levels, not {levels}"
        );
        for &size in &self.level_sizes {
            math::check_range("a level's size", size, 0.0, 1e9)?;
        }
        ensure!(
            self.level_sizes.is_sorted_by(|a, b| a > b),
            Argument,
            "each level's size must be less than the one before"
        );
        math::check_range("the hysteresis", self.hysteresis, 0.0, 0.5)?;
        math::check_range("the shadow distance", self.shadow_distance, 0.0, 1e9)?;
        math::check_range("the shadow length", self.shadow_length, 0.0, 1e9)?;
        ensure!(self.skeletons <= MOST_SKELETONS, Limit, "there may be at most {MOST_SKELETONS} skeletons");
        ensure!(self.corpses <= MOST_CORPSES, Limit, "there may be at most {MOST_CORPSES} corpses");
        Ok(())
    }

    /// The level for an agent of this size, given its level in the last frame. One past the last is not drawn.
    pub(super) fn level(&self, size: f32, before: Option<usize>) -> usize {
        let plain = |size: f32| self.level_sizes.iter().filter(|&&least| size < least).count();
        match before {
            Some(before) => {
                before.max(plain(size * (1.0 + self.hysteresis))).min(plain(size * (1.0 - self.hysteresis)))
            }
            None => plain(size),
        }
    }

    /// [`DrawListOptions::level`], for eight agents. `before` counts for those that are `known`.
    #[inline(always)]
    pub(super) fn levels<S: Simd>(&self, sizes: f32x8<S>, before: f32x8<S>, known: mask32x8<S>) -> f32x8<S> {
        let zero = f32x8::splat(sizes.simd, 0.0);
        let margin = known.select(zero + self.hysteresis, zero);
        let (larger, smaller) = (sizes * (zero + 1.0 + margin), sizes * (zero + 1.0 - margin));
        let (mut finest, mut coarsest) = (zero, zero);
        for &least in &self.level_sizes {
            finest = larger.simd_lt(least).select(finest + 1.0, finest);
            coarsest = smaller.simd_lt(least).select(coarsest + 1.0, coarsest);
        }
        lanes::min(lanes::max(before, finest), coarsest)
    }
}
