//! Stats, and the modifiers that change them. A stat's value is `(base + all adds) * all scales`, within its bounds.

use super::Rulebook;
use crate::agents::Unit;
use crate::column::record;
use crate::math;
use crate::name::Name;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// No sum or product of modifiers gets larger, so all stay finite.
const LARGEST: f32 = 1e9;

/// An index into the rulebook's stats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub(crate) struct Stat(pub u32);

record!(Stat as u32);

impl Stat {
    pub const SPEED: Self = Self(0);
    pub const DAMAGE: Self = Self(1);
    pub const RANGE: Self = Self(2);
    pub const RATE: Self = Self(3);
    pub const SIGHT: Self = Self(4);
    pub const ARMOUR: Self = Self(5);
    pub const MAX_HEALTH: Self = Self(6);
    pub const SIZE: Self = Self(7);

    /// The name and the bounds of each of those.
    pub const BUILT_IN: [(&str, f32, f32); 8] = [
        ("speed", 0.0, 100.0),
        ("damage", 0.0, LARGEST),
        ("range", 0.05, 1000.0),
        ("rate", 0.01, 100.0),
        ("sight", 0.0, 1000.0),
        ("armour", 0.0, LARGEST),
        ("max_health", 0.001, LARGEST),
        ("size", 0.1, 10.0),
    ];

    pub fn is_built_in(self) -> bool {
        (self.0 as usize) < Self::BUILT_IN.len()
    }
}

#[derive(Debug)]
pub(crate) struct StatRule {
    pub name: Name,
    /// Of the event that says that it has met a bound.
    pub limit_label: u16,
    /// The base for a unit type that does not have it.
    pub usual: f32,
    pub low: f32,
    pub high: f32,
}

impl StatRule {
    #[inline]
    pub fn bound(&self, value: f32) -> f32 {
        math::min(math::max(value, self.low), self.high)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Modifier {
    pub stat: Stat,
    pub add: f32,
    pub scale: f32,
}

record!(Modifier { stat, add, scale });

impl Modifier {
    pub fn neutral(stat: Stat) -> Self {
        Self { stat, add: 0.0, scale: 1.0 }
    }

    pub fn is_neutral(&self) -> bool {
        self.add == 0.0 && self.scale == 1.0
    }

    pub fn check(&self) -> crate::Result<()> {
        math::check_range("what is added to a stat", self.add, -LARGEST, LARGEST)?;
        math::check_range("what a stat is scaled by", self.scale, -LARGEST, LARGEST)
    }

    pub fn join(&mut self, other: &Self) {
        self.add = (self.add + other.add).clamp(-LARGEST, LARGEST);
        self.scale = (self.scale * other.scale).clamp(-LARGEST, LARGEST);
    }

    /// The value before it is bounded.
    #[inline(always)]
    pub fn apply(&self, base: f32) -> f32 {
        (base + self.add) * self.scale
    }

    /// The value, for a built-in stat.
    #[inline(always)]
    pub fn bounded(&self, base: f32) -> f32 {
        let (_, low, high) = Stat::BUILT_IN[self.stat.0 as usize % Stat::BUILT_IN.len()];
        math::min(math::max(self.apply(base), low), high)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TeamModifier {
    pub team: u8,
    /// All the team's unit types, if `None`.
    pub unit: Option<u16>,
    pub modifier: Modifier,
}

/// An agent's stat. `gains` is its row of what it has gained or lost of each of its unit type's own stats.
pub(crate) fn stat_value(rulebook: &Rulebook, unit: &Unit, gains: &[f32], stat: Stat) -> f32 {
    let combatant = &unit.combatant;
    let basic = combatant.attacks.last();
    match stat {
        Stat::SPEED => unit.gait.speed,
        Stat::DAMAGE => {
            basic.and_then(|attack| attack.impact.damage).map_or(0.0, |base| combatant.damage.bounded(base))
        }
        Stat::RANGE => basic.map_or(0.0, |attack| combatant.range_of(attack)),
        Stat::RATE => combatant.rate,
        Stat::SIGHT => unit.sight,
        Stat::ARMOUR => combatant.armour,
        Stat::MAX_HEALTH => unit.max_health,
        Stat::SIZE => combatant.size,
        _ => {
            let rule = rulebook.stat(stat);
            let base = combatant.own_stat(stat).map_or(rule.usual, |(at, first)| first + gains[at]);
            let modifier = combatant.own_modifiers.iter().find(|modifier| modifier.stat == stat);
            rule.bound(modifier.map_or(base, |modifier| modifier.apply(base)))
        }
    }
}
