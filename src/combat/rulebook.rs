//! The content's stats, tags, damage types, effects and zones, in the form that the systems use.

use super::{Modifier, Stat, StatRule, TeamModifier, Zone};
use crate::agents::{Context, Vitals};
use crate::behaviour::scope::Variable;
use crate::limits;
use crate::name::Name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A bit for each of the content's tags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tags(pub u64);

impl Tags {
    /// Every unit type has one of these two.
    pub const BUILT_IN: [&str; 2] = ["ground", "air"];
    pub const GROUND: Self = Self(1);
    pub const AIR: Self = Self(2);
    pub const ANY: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    /// The teams that it is hostile to.
    Enemies,
    /// Its own team, and that team's allies.
    Friends,
    /// Every team.
    All,
}

impl Side {
    /// A bit for each team that is on this side, as `team` sees it.
    #[inline(always)]
    pub fn teams(self, cx: &Context, team: u8) -> u32 {
        let team = usize::from(team) % limits::TEAMS;
        match self {
            Self::Enemies => cx.hostile[team],
            Self::Friends => (cx.allied[team] & !cx.hostile[team]) | 1 << team,
            Self::All => u32::MAX,
        }
    }
}

/// Whom something acts on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whom {
    pub side: Side,
    /// They have one of these, and none of those.
    pub only: Tags,
    pub never: Tags,
}

impl Whom {
    #[inline(always)]
    pub fn minds_tags(&self) -> bool {
        self.only.0 != Tags::ANY.0 || self.never.0 != 0
    }

    #[inline(always)]
    pub fn takes_tags(&self, tags: Tags) -> bool {
        tags.meets(self.only) && !tags.meets(self.never)
    }

    #[inline(always)]
    pub fn takes(&self, cx: &Context, team: u8, other: &Vitals) -> bool {
        self.side.teams(cx, team) & other.team_bit() != 0 && self.takes_tags(cx.unit(other).combatant.tags)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DamageType {
    pub label: u16,
    /// The share of armour that counts, and the share of the damage that armour lets through at least.
    pub armour: f32,
    pub least: f32,
    /// The stat that gives the share which a victim is spared.
    pub resistance: Option<Stat>,
}

/// What a blow, or a pulse of an effect, does to one agent's health and stats.
#[derive(Clone, Debug)]
pub(crate) struct Impact {
    /// `None` if the agent is not even hit.
    pub damage: Option<f32>,
    pub damage_type: DamageType,
    /// What the damage is multiplied by, for each of these tags that the victim has.
    pub bonuses: Vec<(Tags, f32)>,
    pub heal: f32,
    pub changes: Vec<(Stat, f32)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stacking {
    /// Its time starts again, and it gains a stack up to `max_stacks`.
    #[default]
    Refresh,
    /// The new time is added to what is left.
    Extend,
    /// Nothing happens.
    Keep,
    /// Each source's runs by itself, as with `refresh`.
    EachSource,
}

#[derive(Debug)]
pub(crate) struct SpawnRule {
    pub prefab: String,
    pub count: u32,
    /// That of the source, if `None`.
    pub team: Option<u8>,
    pub delay_ticks: u32,
}

/// What is set off at an agent's place.
#[derive(Debug)]
pub(crate) struct Trigger {
    /// With 0, only the agent itself gets the effects.
    pub radius: f32,
    pub whom: Whom,
    pub effects: Vec<u16>,
    pub zone: Option<u16>,
    pub spawn: Option<SpawnRule>,
    pub victims: super::Spread,
    /// The stats of which all that the agent has goes to the team of the source.
    pub hands_over: Vec<Stat>,
}

#[derive(Debug)]
pub(crate) struct EffectRule {
    pub name: Name,
    pub label: u16,
    /// `None` if it lasts, and 0 if it pulses once and is over.
    pub ticks: Option<u32>,
    /// Between pulses. `None` if a pulse would do nothing.
    pub period_ticks: Option<u32>,
    pub impact: Impact,
    pub modifiers: Vec<Modifier>,
    pub tags: Tags,
    pub stuns: bool,
    pub stacking: Stacking,
    pub max_stacks: u8,
    /// Who can have it, whatever their side.
    pub whom: Whom,
    pub removes: Vec<u16>,
    pub on_pulse: Option<Trigger>,
    pub on_end: Option<Trigger>,
    pub on_death: Option<Trigger>,
}

impl EffectRule {
    pub fn changes_stats(&self) -> bool {
        !self.modifiers.is_empty() || self.tags != Tags::default() || self.stuns
    }
}

#[derive(Debug)]
pub(crate) struct ZoneRule {
    pub name: Name,
    pub radius: f32,
    /// `None` if it lasts.
    pub ticks: Option<u32>,
    pub period_ticks: u32,
    pub whom: Whom,
    pub effects: Vec<u16>,
}

/// The names of the events that say that a limit has held something back.
#[derive(Debug, Default)]
pub(crate) struct LimitLabels {
    pub chain: u16,
    pub work: u16,
    pub effects: u16,
    pub spawns: u16,
    pub zones: u16,
    pub missiles: u16,
}

#[derive(Debug, Default)]
pub(crate) struct Rulebook {
    /// The built-in ones come first.
    pub stats: Vec<StatRule>,
    pub tags: Vec<Name>,
    pub effects: Vec<EffectRule>,
    pub zones: Vec<ZoneRule>,
    /// Those that lie on the ground from the start, for ever.
    pub fixed_zones: Vec<Zone>,
    pub team_modifiers: Vec<TeamModifier>,
    /// For each team, a bit for each of its allies.
    pub allied: [u32; limits::TEAMS],
    /// Triggers spawn nobody while the world has this many agents.
    pub spawn_limit: usize,
    /// Whether any unit type spreads its fire.
    pub spreads_fire: bool,
    /// For each variable that agents read of each other, where each unit type keeps it. Others' lists are empty.
    pub shared_variables: Vec<Vec<Option<Variable>>>,
    pub has_turrets: bool,
    /// Whether any tree makes its agent another unit type.
    pub has_changes_of_type: bool,
    /// The names of the places that unit types offer, and whether any carries its holder.
    pub places: Vec<Name>,
    pub has_carriers: bool,
    pub stocks: Vec<super::Stock>,
    pub limit_labels: LimitLabels,
    pub fog: Option<crate::combat::fog::FogGrid>,
}

impl Rulebook {
    pub fn find_stat(&self, name: &str) -> crate::Result<Stat> {
        crate::error::find("stat", name, self.stats.iter().map(|stat| &stat.name)).map(|index| Stat(index as u32))
    }

    pub fn find_effect(&self, name: &str) -> crate::Result<u16> {
        crate::error::find("effect", name, self.effects.iter().map(|effect| &effect.name)).map(|index| index as u16)
    }

    pub fn find_zone(&self, name: &str) -> crate::Result<u16> {
        crate::error::find("zone", name, self.zones.iter().map(|zone| &zone.name)).map(|index| index as u16)
    }

    pub fn find_place(&self, name: &str) -> crate::Result<u16> {
        crate::error::find("place", name, &self.places).map(|index| index as u16)
    }

    /// One of the content's own stats.
    pub fn find_own_stat(&self, name: &str) -> crate::Result<Stat> {
        let stat = self.find_stat(name)?;
        crate::error::ensure!(!stat.is_built_in(), Format, "{name:?} is a built-in stat, which only modifiers change");
        Ok(stat)
    }

    /// Where a team keeps a stat, if it does.
    #[inline]
    pub fn stock(&self, team: u8, stat: Stat) -> Option<Variable> {
        self.stocks.iter().find(|stock| stock.team == team && stock.stat == stat).map(|stock| stock.variable)
    }

    pub fn find_tag(&self, name: &str) -> crate::Result<Tags> {
        crate::error::find("tag", name, &self.tags).map(|bit| Tags(1 << bit))
    }

    pub fn stat(&self, stat: Stat) -> &StatRule {
        &self.stats[stat.0 as usize]
    }

    pub fn effect(&self, effect: u16) -> &EffectRule {
        &self.effects[usize::from(effect)]
    }

    pub fn shares_variables(&self) -> bool {
        !self.shared_variables.is_empty()
    }
}
