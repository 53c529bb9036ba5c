//! The one way by which damage, healing and changes of stats reach an agent.

use super::{Attack, Cause, Impact, Resolver, Side, Source, Stat, Wave, stat_value};
use crate::agents::{Context, Crowd, Fight, FightFlags, Intent, Report, VitalFlags, Vitals};
use crate::column::record;
use crate::event::Item;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// The most that knock-back can give, in metres a second.
pub(super) const FASTEST: f32 = 100.0;
/// Seconds between two calls for help by one agent.
const CALL_SECONDS: f32 = 1.0;

/// Who last hurt an agent, or a friend who called it for help.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Wound {
    pub attacker: EntityId,
    /// The ticks at which it was last hurt, and last given cause to turn on the attacker, plus one. 0 for never.
    pub hurt: u32,
    pub provoked: u32,
}

record!(Wound { attacker, hurt, provoked });

/// Who does something to an agent, and with what.
#[derive(Clone, Copy)]
pub(crate) struct Culprit {
    pub agent: EntityId,
    /// An [`attack_detail`], or 0.
    pub attack: u32,
}

impl From<EntityId> for Culprit {
    fn from(agent: EntityId) -> Self {
        Self { agent, attack: 0 }
    }
}

/// How events name one of a unit type's attacks.
#[inline(always)]
pub(crate) fn attack_detail(unit: u16, attack: usize) -> u32 {
    u32::from(unit) << 16 | (attack as u32 + 1)
}

impl Wound {
    #[inline(always)]
    pub fn was_hurt_within(&self, cx: &Context, seconds: f32) -> bool {
        is_within(cx, self.hurt, seconds)
    }

    #[inline(always)]
    pub fn was_provoked_within(&self, cx: &Context, seconds: f32) -> bool {
        is_within(cx, self.provoked, seconds)
    }
}

/// For one of the ticks of a wound.
#[inline(always)]
fn is_within(cx: &Context, tick: u32, seconds: f32) -> bool {
    tick != 0 && cx.tick.wrapping_add(1).wrapping_sub(tick) as f32 * cx.seconds < seconds
}

pub(crate) fn shove(crowd: &mut Crowd, slot: usize, velocity: Vec2) {
    if velocity != Vec2::ZERO {
        crowd.edit(slot).reversals().excuse_step();
        jostle(crowd, slot, velocity);
    }
}

/// A shove that an agent may stand its ground against, if it has been pushed to and fro.
pub(crate) fn jostle(crowd: &mut Crowd, slot: usize, velocity: Vec2) {
    if !crowd.agents.vitals[slot].has(VitalFlags::ABOARD) {
        let mut agent = crowd.edit(slot);
        agent.forget_maneuver();
        *agent.velocity() = math::limit(*agent.velocity() + math::limit(velocity, FASTEST), FASTEST);
    }
}

/// Gives an agent cause to turn on someone who has attacked another.
pub(crate) fn provoke(cx: &Context, crowd: &mut Crowd, slot: usize, attacker: EntityId) {
    let mut agent = crowd.edit(slot);
    agent.wound().attacker = attacker;
    agent.wound().provoked = cx.tick.wrapping_add(1);
    agent.fight().flags |= FightFlags::SEARCH;
}

/// Bonuses by tag, then resistance, then armour. `gains` gives the victim's row of stats.
#[inline]
fn damage_taken<'a>(
    cx: &Context,
    victim: &Vitals,
    gains: impl FnOnce() -> &'a [f32],
    impact: &Impact,
    mut damage: f32,
) -> f32 {
    let (unit, kind) = (cx.unit(victim), &impact.damage_type);
    for &(tag, bonus) in &impact.bonuses {
        if unit.combatant.tags.meets(tag) {
            damage = math::min(damage * bonus, 1e18);
        }
    }
    if let Some(stat) = kind.resistance {
        damage *= 1.0 - stat_value(cx.rulebook, unit, gains(), stat);
    }
    math::max(math::max(damage - unit.combatant.armour * kind.armour, damage * kind.least), 0.0)
}

/// The share of its damage that an agent's best attack would do to another. It is 0 if none is meant for that.
pub(crate) fn best_effect(cx: &Context, own: &Vitals, victim: &Vitals, gains: &[f32]) -> f32 {
    let (combatant, tags) = (&cx.unit(own).combatant, cx.unit(victim).combatant.tags);
    let suits = |attack: &&Attack| {
        attack.whom.takes_tags(tags)
            && attack.whom.side.teams(cx, own.team) & victim.team_bit() != 0
            && !attack.only_heals()
    };
    let share = |attack: &Attack| match combatant.damage.bounded(attack.impact.damage.unwrap_or(0.0)) {
        // What an expression or an effect would do is not known beforehand.
        _ if attack.damage_expr.is_some() || attack.impact.damage.is_none() => 1.0,
        damage @ 0.001.. => damage_taken(cx, victim, || gains, &attack.impact, damage) / damage,
        _ => f32::from(!attack.effects.is_empty()),
    };
    combatant.attacks.iter().filter(suits).map(share).fold(0.0, math::max)
}

impl Resolver<'_> {
    /// `damage` stands for the impact's own. All else is multiplied by `times`.
    pub(super) fn impact(&mut self, slot: usize, impact: &Impact, damage: Option<f32>, times: f32, by: Culprit) {
        if self.crowd.agents.vitals[slot].has(VitalFlags::DYING) {
            return;
        }
        for &(stat, change) in &impact.changes {
            self.change_stat(slot, stat, |value| value + change * times);
        }
        if impact.heal > 0.0 {
            self.heal(slot, impact.heal * times, by);
        }
        if let Some(damage) = damage {
            let agents = &self.crowd.agents;
            let taken = damage_taken(self.cx, &agents.vitals[slot], || agents.stats.row(slot), impact, damage);
            self.hurt(slot, taken, by, impact.damage_type.label);
        }
    }

    /// Changes the base of one of the content's own stats, for an agent whose unit type has it.
    pub fn change_stat(&mut self, slot: usize, stat: Stat, change: impl Fn(f32) -> f32) {
        let Some((at, first)) = self.cx.unit(&self.crowd.agents.vitals[slot]).combatant.own_stat(stat) else { return };
        let before = self.crowd.agents.stats.row(slot)[at];
        let gain = self.cx.rulebook.stat(stat).bound(change(first + before)) - first;
        if gain != before {
            self.crowd.edit(slot).stats()[at] = gain;
        }
    }

    /// Takes health from an agent that is not dying. `label` names the damage type.
    pub fn hurt(&mut self, slot: usize, amount: f32, culprit: Culprit, label: u16) {
        let Culprit { agent: by, attack: detail } = culprit;
        let (cx, before) = (self.cx, self.crowd.agents.vitals[slot]);
        let unit = cx.unit(&before);
        let item = Item { agent: before.id(slot), other: by, detail, value: math::min(amount, before.health) };
        self.casualties.reports.add_summed(Report::Damage, label, item, self.crowd.agents.slots());
        let mut agent = self.crowd.edit(slot);
        let health = before.health - item.value;
        agent.set_health(health, unit.max_health);
        agent.note_hit();
        let (wound, now) = (agent.wound(), cx.tick.wrapping_add(1));
        let last_hurt = std::mem::replace(&mut wound.hurt, now);
        if by.is_some() && by != item.agent {
            wound.attacker = by;
            let answers = unit.combatant.targeting.answers || unit.combatant.targeting.leash > 0.0;
            wound.provoked = if answers { now } else { 0 };
        }
        if health <= 0.0 {
            agent.begin_dying();
            *agent.fight() = Fight { cooldown: unit.dying_ticks, ..Fight::zeroed() };
            *agent.intent() = Intent::zeroed();
            self.casualties.reports.add(Report::Death, 0, Item { value: 0.0, ..item });
            self.casualties.killed.push(slot);
            if unit.combatant.on_death.is_some() || !self.crowd.agents.effects.row(slot).is_empty() {
                self.casualties.deaths.push_back(slot);
            }
        }
        if unit.combatant.targeting.help > 0.0 && by.is_some() {
            let period = (CALL_SECONDS / cx.seconds) as u32;
            if last_hurt == 0 || last_hurt / period.max(1) != now / period.max(1) {
                self.call_for_help(slot, by);
            }
        }
    }

    pub fn kill(&mut self, slot: usize) {
        let own = self.crowd.agents.vitals[slot];
        if !own.has(VitalFlags::DYING) {
            self.hurt(slot, own.health, EntityId::NONE.into(), 0);
        }
    }

    fn call_for_help(&mut self, caller: usize, attacker: EntityId) {
        let figure = self.crowd.agents.figure(caller);
        let (own, source) = (figure.vitals, Source { agent: attacker, team: figure.vitals.team });
        self.send(Wave::new(Cause::CallForHelp(own.unit), own.id(caller), self.cx.feet(figure), source), 0);
    }

    /// For a call for help by an agent of this unit type.
    pub(super) fn rouse_friends(&mut self, call: &Wave, unit: u16) {
        let (cx, caller) = (self.cx, self.crowd.agents.slot(call.agent));
        let friends = Side::Friends.teams(cx, call.team);
        self.for_each_within(call.centre.into(), cx.units[usize::from(unit)].combatant.targeting.help, |this, slot| {
            let agents = &this.crowd.agents;
            let is_idle_friend = agents.vitals[slot].team_bit() & friends != 0 && !agents.fights[slot].target.is_some();
            if Some(slot) != caller && is_idle_friend {
                provoke(cx, this.crowd, slot, call.source);
            }
        });
    }

    /// Gives health to an agent that is not dying, up to its maximum.
    pub fn heal(&mut self, slot: usize, amount: f32, by: Culprit) {
        let before = self.crowd.agents.vitals[slot];
        let full = self.cx.unit(&before).max_health;
        let health = math::min(before.health + amount, full);
        if health > before.health {
            let item =
                Item { agent: before.id(slot), other: by.agent, detail: by.attack, value: health - before.health };
            self.casualties.reports.add_summed(Report::Heal, 0, item, self.crowd.agents.slots());
            self.crowd.edit(slot).set_health(health, full);
        }
    }
}
