//! What every system may read, besides the columns that it names.

use super::{Unit, Vitals};
use crate::ground::Terrain;
use crate::parallel::Workers;
use crate::{combat, limits};

/// What every system may read.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// The unit types, and after them their modified variants.
    pub units: &'a [Unit],
    pub rulebook: &'a combat::Rulebook,
    pub terrain: Option<&'a Terrain>,
    /// For each team, a bit for each team that it attacks.
    pub hostile: [u32; limits::TEAMS],
    /// And for each of its allies.
    pub allied: [u32; limits::TEAMS],
    pub tick: u32,
    /// The length of a tick.
    pub seconds: f32,
    pub seed: u64,
    pub level: fearless_simd::Level,
    /// See [`WorldOptions::quick_paths`](crate::WorldOptions::quick_paths).
    pub quick_paths: bool,
    pub workers: &'a Workers,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn unit(&self, vitals: &Vitals) -> &'a Unit {
        &self.units[vitals.unit_index()]
    }

    #[inline(always)]
    pub fn enemies(&self, vitals: &Vitals) -> u32 {
        self.hostile[usize::from(vitals.team) % limits::TEAMS]
    }

    /// In a formation, the lower stands in front. It differs for each unit type.
    #[inline]
    pub fn rank(&self, vitals: &Vitals) -> (i32, u16) {
        (self.unit(vitals).rank, vitals.unit)
    }

    /// The ticks in so many seconds. There is at least one.
    #[inline]
    pub fn ticks(&self, seconds: f32) -> u32 {
        ((seconds / self.seconds + 0.5) as u32).max(1)
    }

    /// Random bits for one agent at one tick. `site` tells its draws apart.
    #[inline]
    pub fn random(&self, agent: crate::EntityId, tick: u32, site: u32) -> u64 {
        crate::math::mix(crate::math::mix(self.seed, agent.to_bits()), u64::from(tick) << 32 | u64::from(site))
    }
}
