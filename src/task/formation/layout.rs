//! Where the slots of a formation are. It faces +z, and its front is at 0, or for a ring its middle.

use crate::math;
use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// A line is this many times as wide as deep, and a column as deep as wide.
const ASPECT: usize = 8;
/// A ring has a rank for each this many agents, up to the most.
const RING_RANKS: [usize; 2] = [32, 4];

/// The shape in which a group stands and marches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FormationShape")]
#[non_exhaustive]
pub enum Formation {
    /// Eight times as wide as deep, unless it is given a width.
    Line,
    /// Eight times as deep as wide, unless it is given a width.
    Column,
    /// Each rank has one more than the one before, up to the width.
    Wedge,
    /// As wide as deep, unless it is given a width.
    Square,
    /// They face outward. Its width is its outer diameter.
    Ring,
    /// The host's own.
    Slots,
}

impl Formation {
    pub(crate) const ALL: &[Self] = &[Self::Line, Self::Column, Self::Wedge, Self::Square, Self::Ring, Self::Slots];

    /// The width that so many take when they are given none.
    pub(super) fn usual_width(self, count: usize, spacing: f32) -> f32 {
        let root = |square: usize| square.saturating_sub(1).isqrt() + 1;
        let files = match self {
            Self::Line => root(count * ASPECT).min(count),
            Self::Column => root(count.div_ceil(ASPECT)).max(2),
            Self::Square => root(count),
            Self::Wedge | Self::Slots => count,
            Self::Ring => {
                let ranks = count.div_ceil(RING_RANKS[0]).clamp(1, RING_RANKS[1]);
                let inner = count.div_ceil(ranks) as f32 / TAU - 0.5 * (ranks - 1) as f32;
                return 2.0 * spacing * (math::max(inner, 1.0) + (ranks - 1) as f32 + 0.2);
            }
        };
        files.saturating_sub(1) as f32 * spacing
    }

    /// The slots for some groups, one group after another. Each starts a new rank.
    pub(super) fn slots(self, groups: &[Group], width: f32) -> Vec<Vec2> {
        if self == Self::Ring {
            return ring(groups, width);
        }
        let (mut slots, mut rank) = (Vec::new(), 0);
        let mut depth = groups.first().map_or(0.0, |first| -0.5 * first.spacing);
        for &Group { size, spacing } in groups {
            let (files, end) = ((width / spacing + 0.01) as usize + 1, slots.len() + size);
            while slots.len() < end {
                let count = (end - slots.len()).min(if self == Self::Wedge { files.min(rank + 1) } else { files });
                let slot = |file: usize| {
                    Vec2::new((file as f32 - 0.5 * (count - 1) as f32) * spacing, -(depth + 0.5 * spacing))
                };
                slots.extend((0..count).map(slot));
                depth += spacing;
                rank += 1;
            }
        }
        slots
    }
}

/// Those of one unit type.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub size: usize,
    pub spacing: f32,
}

/// The first group is outermost. A ring that cannot hold them all grows.
fn ring(groups: &[Group], width: f32) -> Vec<Vec2> {
    let Some(first) = groups.first().map(|first| first.spacing) else { return Vec::new() };
    // The radius of each rank and how many stand in it, if the outermost has `outer` and all fit.
    let ranks_within = |outer: f32| {
        let (mut ranks, mut rim) = (Vec::new(), outer + 0.5 * first);
        for &Group { size, spacing } in groups {
            let mut left = size;
            while left > 0 {
                let radius = rim - 0.5 * spacing;
                // One who is alone of its kind may stand in the very middle.
                if radius < if size == 1 { 0.0 } else { 0.499 * spacing } {
                    return None;
                }
                let count = left.min(((TAU * radius / spacing) as usize).max(1));
                ranks.push((radius, count));
                left -= count;
                rim -= spacing;
            }
        }
        Some(ranks)
    };
    let area: f32 = groups.iter().map(|group| group.size as f32 * group.spacing * group.spacing).sum();
    let least = math::max(0.5 * width, (area / (0.5 * TAU)).sqrt() - first);
    let step = groups.iter().map(|group| 0.1 * group.spacing).fold(0.5 * first, math::max);
    let ranks = (0..).find_map(|more: u32| ranks_within(least + step * more as f32)).unwrap_or_default();
    let mut slots = Vec::new();
    for (radius, count) in ranks {
        slots.extend((0..count).map(|at| math::heading(TAU * at as f32 / count as f32) * radius));
    }
    slots
}
