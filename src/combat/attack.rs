//! How a unit type fights: its attacks, how it picks targets, and the stats that only combat reads.

use super::{Impact, Modifier, Mount, Side, Spread, Stat, Tags, Trigger, Whom};
use crate::EntityId;
use crate::agents::{Context, Vitals};
use crate::expr::Expr;
use crate::name::Name;
use crate::spatial::Sought;
use crate::task::Lock;
use glam::Vec2;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Flight {
    /// It follows its target through anything. With `area`, it lands where the target was.
    #[default]
    Homing,
    /// It hits what is in its way, and all that is solid stops it.
    Straight,
    /// The same, in an arc.
    Ballistic,
}

#[derive(Debug)]
pub(crate) struct Attack {
    pub name: Name,
    pub label: u16,
    /// Metres between the two agents' edges.
    pub range: f32,
    pub min_range: f32,
    /// The cosine of half the angle about the attacker's facing within which it strikes.
    pub arc_cosine: Option<f32>,
    pub whom: Whom,
    pub when: Option<Expr>,
    pub costs: Vec<(Stat, f32)>,
    pub windup_ticks: u16,
    /// From its start to its next start, and to that of any other attack.
    pub cooldown_ticks: u32,
    pub recovery_ticks: u16,
    /// The layer and the state of the unit's machine that it plays.
    pub plays: Option<(usize, usize)>,
    pub turret: Option<Mount>,

    /// 0 for a blow that lands at once.
    pub projectile_speed: f32,
    pub flight: Flight,
    pub gravity: f32,
    /// The share of its target's movement that a missile is aimed ahead by.
    pub lead: f32,
    /// How far a missile may be aimed off, as a share of the distance.
    pub scatter: f32,
    pub pierce: u16,
    pub missile_radius: f32,

    pub impact: Impact,
    /// In place of the impact's damage, which is then 0.
    pub damage_expr: Option<Expr>,
    /// The share by which damage varies either way.
    pub spread: f32,
    pub area: f32,
    pub victims: Spread,
    /// The share of its damage that each victim in turn is spared.
    pub fade: f32,
    /// Metres a second given to a victim of the attacker's own mass: away, and upward.
    pub knockback: f32,
    pub lift: f32,
    pub friendly_fire: bool,
    pub effects: Vec<u16>,
    pub zone: Option<u16>,
}

impl Attack {
    /// Whether all that it does is to heal.
    #[inline]
    pub fn only_heals(&self) -> bool {
        self.impact.heal > 0.0 && self.impact.damage.is_none() && self.effects.is_empty()
    }

    /// Whether it is meant for the side of a target. One that its attacker was ordered to attack may be on any.
    #[inline(always)]
    pub fn is_for_side_of(&self, cx: &Context, own: &Vitals, lock: &Lock, target: EntityId, theirs: &Vitals) -> bool {
        let is_ordered = || lock.is_chasing() && target == { lock.target } && (lock.attack != 0 || !self.only_heals());
        self.whom.side.teams(cx, own.team) & theirs.team_bit() != 0 || is_ordered()
    }

    /// Whether it is a missile that hits what is in its way.
    #[inline(always)]
    pub fn flies_freely(&self) -> bool {
        self.projectile_speed > 0.0 && self.flight != Flight::Homing
    }

    #[inline]
    pub fn is_in_arc(&self, facing: Vec2, offset: Vec2) -> bool {
        self.arc_cosine.is_none_or(|cosine| facing.dot(offset) >= cosine * offset.length())
    }

    /// A bit for each team whose agents an area or a missile of `team` catches.
    #[inline(always)]
    pub fn teams_caught(&self, cx: &Context, team: u8) -> u32 {
        if self.friendly_fire { u32::MAX } else { self.whom.side.teams(cx, team) }
    }
}

#[derive(Debug)]
pub(crate) enum Preference {
    Nearest,
    Weakest,
    /// The highest wins.
    Score(Expr),
}

#[derive(Debug)]
pub(crate) struct Targeting {
    pub preference: Preference,
    /// Anyone with the first is taken before anyone with the second, and so on.
    pub tags: Vec<Tags>,
    /// Whether it turns on an attacker that is beyond its sight.
    pub answers: bool,
    /// Metres within which its friends do.
    pub help: f32,
    pub spreads: bool,
    /// Metres from its home at which it gives up. 0 turns that off.
    pub leash: f32,
    /// Whether it takes what its team sees, and only that.
    pub uses_fog: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Combatant {
    /// In the order in which they are tried. The last is its basic one.
    pub attacks: Arc<[Attack]>,
    pub targeting: Arc<Targeting>,
    /// It takes the nearest enemy, and has at most one attack, which nothing but range and cooldown holds back.
    pub is_plain: bool,
    /// The side that it looks for targets on.
    pub side: Side,
    /// Whether each attack has a cooldown in the agent's row, and not just the one in its fight.
    pub times_each_attack: bool,
    /// How many of its attacks have turrets.
    pub turrets: usize,
    pub tags: Tags,
    pub stunned: bool,
    pub armour: f32,
    pub rate: f32,
    pub size: f32,
    pub damage: Modifier,
    pub range: Modifier,
    /// The content's own stats that it has, with their first values, and the modifiers of any of those stats.
    pub own_stats: Arc<[(Stat, f32)]>,
    pub own_modifiers: Vec<Modifier>,
    /// A stat that its modifiers have driven past a bound.
    pub out_of_bounds: Option<Stat>,
    /// The effects that it is spawned with.
    pub first_effects: Arc<[u16]>,
    pub on_death: Option<Arc<Trigger>>,
}

impl Combatant {
    #[inline(always)]
    pub fn is_armed(&self) -> bool {
        !self.attacks.is_empty()
    }

    /// Its attacks that have turrets, with their numbers.
    #[inline]
    pub fn mounts(&self) -> impl Iterator<Item = (usize, &Attack, Mount)> {
        self.attacks.iter().enumerate().filter_map(|(number, attack)| Some((number, attack, attack.turret?)))
    }

    #[inline(always)]
    pub fn range_of(&self, attack: &Attack) -> f32 {
        if self.range.is_neutral() { attack.range } else { self.range.bounded(attack.range) }
    }

    /// A time of an attack, at its rate.
    #[inline(always)]
    pub fn hasten(&self, ticks: u32) -> u32 {
        if self.rate == 1.0 { ticks } else { ((ticks as f32 / self.rate + 0.5) as u32).max(1) }
    }

    #[inline(always)]
    pub fn windup_ticks(&self, attack: &Attack) -> u16 {
        self.hasten(attack.windup_ticks.into()).min(u16::MAX.into()) as u16
    }

    /// A bit for each team among which it looks for targets.
    #[inline(always)]
    pub fn teams_sought(&self, cx: &Context, own: &Vitals) -> u32 {
        self.side.teams(cx, own.team)
    }

    /// All whom any of its attacks is meant for, and perhaps others.
    #[inline(always)]
    pub fn sought(&self, cx: &Context, own: &Vitals) -> Sought {
        let all = Sought::teams(self.teams_sought(cx, own));
        if self.is_plain || !self.is_armed() {
            return all;
        }
        let by_attack =
            self.attacks.iter().map(|own| if own.only_heals() { all.hurt() } else { all.tagged(own.whom.only) });
        by_attack.fold(Sought::NOBODY, Sought::with)
    }

    /// A stat's place in an agent's row, and its first value.
    #[inline]
    pub fn own_stat(&self, stat: Stat) -> Option<(usize, f32)> {
        self.own_stats.iter().position(|own| own.0 == stat).map(|at| (at, self.own_stats[at].1))
    }

    pub fn find_attack(&self, name: &str) -> crate::Result<usize> {
        crate::error::find("attack", name, self.attacks.iter().map(|attack| &attack.name))
    }
}
