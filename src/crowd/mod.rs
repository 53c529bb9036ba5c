//! The systems that act on agents: neighbours, targeting, steering, movement, combat and animation state.
//!
//! Each is a plain function over columns. In a parallel pass an agent writes only its own row; what it would do to
//! others goes into its chunk's [`Outbox`], and the outboxes are applied in slot order.

mod activity;
mod agents;
pub(crate) mod animate;
mod animator;
mod avoid;
pub(crate) mod combat;
mod errand;
pub(crate) mod flight;
pub(crate) mod fog;
mod game;
mod index;
mod large;
pub(crate) mod links;
mod lookup;
pub(crate) mod maneuver;
pub(crate) mod movement;
mod nearby;
mod orders;
mod outbox;
mod playback;
mod query;
mod root_motion;
pub(crate) mod routing;
pub(crate) mod scope;
mod solid;
mod steered;
pub(crate) mod steering;
mod store;
mod surroundings;
pub(crate) mod targeting;
#[cfg(test)]
mod test_crowd;
mod turning;
mod unit;
mod volume;
mod waiting;
mod walking;

pub(crate) use activity::Activity;
pub(crate) use agents::{
    Agents, Body, Fight, FightFlags, Intent, IntentFlags, RowWidths, TreeState, VitalFlags, Vitals, Walk,
};
pub(crate) use animator::Animator;
pub(crate) use index::Index;
pub(crate) use maneuver::{Maneuver, ManeuverFlags};
pub(crate) use orders::Ordered;
pub(crate) use outbox::{Action, Outbox, Report, Reports, Update};
pub(crate) use playback::{Playback, Traced, Trail};
pub use query::{Area, Filter, RayHit};
pub(crate) use store::{AgentMut, Crowd, CrowdState, TreeRows, TreeSystem};
pub(crate) use surroundings::{Destination, Figure};
pub(crate) use unit::{Gait, Unit};
pub(crate) use walking::steps_in;

use crate::limits;
use crate::nav::Terrain;
use crate::parallel::Workers;
use store::System;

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
