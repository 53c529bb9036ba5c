//! How a draw list chooses levels of detail.

use crate::error::ensure;
use crate::{Result, math};
use std::ops::Range;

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

    /// Whether something that is so far outside the view, and so far from the camera, is seen and casts a shadow.
    #[inline(always)]
    pub(super) fn shows(&self, outside: f32, squared_distance: f32) -> (bool, bool) {
        (
            outside <= 0.0,
            squared_distance < self.shadow_distance * self.shadow_distance && outside <= self.shadow_length,
        )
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

    /// The squares of the sizes at which an agent keeps a level.
    pub(super) fn band(&self, level: usize) -> Range<f32> {
        let least = self.level_sizes.get(level).copied().unwrap_or(0.0);
        let finer = level.checked_sub(1).map_or(f32::INFINITY, |finer| self.level_sizes[finer]);
        let (low, high) = (least / (1.0 + self.hysteresis), finer / (1.0 - self.hysteresis));
        low * low..high * high
    }
}
