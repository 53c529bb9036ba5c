//! A unit type's numbers, in the form that the systems use.

use super::{Fight, FightFlags};
use crate::combat::{Attack, Combatant};
use crate::ground::{Build, Footprint, Media, Mobility};
use crate::math;
use crate::places::PlaceRule;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use std::sync::Arc;

/// The numbers that movement loads into its lanes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gait {
    pub speed: f32,
    /// The most by which its velocity changes in one of a tick's [steps](crate::motion::steps_in).
    pub speed_step: f32,
    /// The heading that is one step's turn to the left of +Z.
    pub turn_step: Vec2,
}

#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub radius: f32,
    /// Its radius to other agents while it moves.
    pub squeezed_radius: f32,
    pub height: f32,
    pub mass: f32,
    /// Whether movement needs nothing but its gait: see [`Unit::is_plain_walker`].
    pub walks_plainly: bool,
    pub gait: Gait,
    /// In metres and in seconds. 0 turns either off.
    pub turn_radius: f32,
    pub time_gap: f32,
    pub max_health: f32,
    pub sight: f32,
    pub line_of_sight: bool,
    pub max_chase_distance: f32,
    pub acceptance_radius: f32,
    pub dying_ticks: u16,
    pub combatant: Combatant,
    /// In a formation, lower ranks stand in front.
    pub rank: i32,
    pub mobility: Mobility,
    /// The ground that it blocks, if it is a building. Its radius is then that of a circle around this.
    pub footprint: Option<Footprint>,
    /// What passes through that.
    pub lets_through: Media,
    /// Metres that it flies above the ground, or 0.
    pub altitude: f32,
    /// Its machine's root motion moves it, and steering only turns it.
    pub root_motion: bool,
    /// Metres for each unit of its character. One that is hidden has none.
    pub scale: f32,
    /// Whether it is in anyone's way, and anyone in its.
    pub is_solid: bool,
    /// For one who is aboard: nobody sees it, and nothing that others do reaches it.
    pub is_hidden: bool,
    pub is_sheltered: bool,
    /// Those that it offers, and whether any of them carries its holder.
    pub places: Arc<[PlaceRule]>,
    pub carries: bool,
}

impl Unit {
    /// What is this many times as heavy as an agent is as solid to it as a wall.
    pub const SOLID_RATIO: f32 = 25.0;

    /// The attack that an agent of this type has chosen.
    #[inline(always)]
    pub fn attack(&self, fight: &Fight) -> Option<&Attack> {
        self.combatant.attacks.get(fight.attack())
    }

    #[inline(always)]
    pub fn attack_range(&self, fight: &Fight) -> Option<f32> {
        self.attack(fight).map(|attack| self.combatant.range_of(attack))
    }

    /// Whether it has a target in range to turn its body to. A turret that goes all round turns alone.
    #[inline(always)]
    pub fn faces_target(&self, fight: &Fight) -> bool {
        let turns_alone = |attack: &Attack| attack.turret.is_some_and(|turret| turret.goes_all_round());
        fight.has(FightFlags::IN_RANGE) && !(self.combatant.turrets > 0 && self.attack(fight).is_some_and(turns_alone))
    }

    #[inline(always)]
    pub fn can_be_target(&self) -> bool {
        !(self.is_hidden | self.is_sheltered)
    }

    /// Whether the index has it, while it stands.
    #[inline(always)]
    pub fn can_be_found(&self) -> bool {
        !(self.is_hidden & self.is_sheltered)
    }

    #[inline]
    pub fn place(&self, kind: u16) -> Option<&PlaceRule> {
        self.places.iter().find(|rule| rule.kind == kind)
    }

    /// Whether it neither looks about nor attacks.
    #[inline]
    pub fn is_oblivious(&self) -> bool {
        self.search_radius() <= 0.0 && !self.combatant.is_armed()
    }

    /// How far it looks for targets. One that goes by what its team sees looks as far as it shoots, too.
    #[inline(always)]
    pub fn search_radius(&self) -> f32 {
        if !self.combatant.targeting.uses_fog {
            return self.sight;
        }
        let ranges = self.combatant.attacks.iter().map(|attack| self.combatant.range_of(attack) + self.radius);
        ranges.fold(self.sight, math::max)
    }

    /// Of a sphere around its middle that is taken to hold it in any pose.
    #[inline]
    pub fn culling_radius(&self) -> f32 {
        math::max(self.height, 2.0 * self.radius)
    }

    #[inline(always)]
    pub fn flies(&self) -> bool {
        self.altitude > 0.0
    }

    /// Whether it is neither a flyer nor a building.
    #[inline(always)]
    pub fn walks(&self) -> bool {
        !self.flies() && self.footprint.is_none()
    }

    pub fn build(&self) -> Build {
        Build { class: self.mobility.class, radius: self.radius, height: self.height }
    }

    pub fn is_plain_walker(&self) -> bool {
        self.walks() && self.turn_radius == 0.0 && !self.root_motion
    }

    /// The metres of empty height between it and another, when their feet are at these heights.
    #[inline]
    pub fn height_gap(&self, foot: f32, other: &Self, other_foot: f32) -> f32 {
        math::max(math::max(other_foot - (foot + self.height), foot - (other_foot + other.height)), 0.0)
    }

    /// How far apart their centres may be on the ground plane, for something of this range to reach over a gap in height.
    #[inline]
    pub fn reach(&self, other: &Self, range: f32, height_gap: f32) -> Option<f32> {
        let level = if height_gap == 0.0 { range } else { (range * range - height_gap * height_gap).sqrt() };
        (height_gap <= range).then_some(self.radius + other.radius + level)
    }
}
