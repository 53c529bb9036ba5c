//! Effects on agents: how they start, stack, pulse and end.

use super::{Cause, EffectRule, Resolver, Stacking};
use crate::agents::{Report, VitalFlags};
use crate::column::{CHUNK, record};
use crate::event::Item;
use crate::{EntityId, limits, math};
use bytemuck::{Pod, Zeroable};

/// A tick that never comes.
const NEVER: u32 = u32::MAX;
/// In a busy tick, an aura waits. It pulses so many ticks late at most.
const LATEST_PULSE: u32 = 4;

/// Who is behind something, and for which team. The agent may be nobody, or gone.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub agent: EntityId,
    pub team: u8,
}

/// An effect that an agent has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Applied {
    pub source: EntityId,
    /// The ticks of its end and of its next pulse.
    pub ends: u32,
    pub pulses: u32,
    pub effect: u16,
    pub stacks: u8,
    pub team: u8,
    /// What the stats of its source added to its damage, when that gave it.
    pub extra_damage: f32,
}

record!(Applied { source, ends, pulses, effect, stacks, team, extra_damage });

impl Applied {
    /// `None` if it lasts.
    pub fn ticks_left(&self, tick: u32) -> Option<u32> {
        (self.ends != NEVER).then(|| self.ends.saturating_sub(tick))
    }

    /// Fits its pulses to a rule that may have changed.
    pub fn follow_rule(&mut self, rule: &EffectRule, tick: u32) {
        self.pulses = rule.period_ticks.map_or(NEVER, |period| self.pulses.min(tick.saturating_add(period)));
        self.stacks = self.stacks.min(rule.max_stacks);
    }
}

/// A tree's wish to give an effect, or to take it away.
pub(crate) struct Grant {
    pub from: usize,
    pub to: EntityId,
    pub effect: u16,
    pub removes: bool,
}

impl Resolver<'_> {
    pub fn source_in(&self, slot: usize) -> Source {
        Source { agent: self.crowd.agents.id(slot), team: self.crowd.agents.vitals[slot].team }
    }

    /// What an agent has given itself is on the agent's side, whatever that now is.
    fn source_of(&self, slot: usize, applied: &Applied) -> Source {
        let own = self.source_in(slot);
        if own.agent == { applied.source } { own } else { Source { agent: applied.source, team: applied.team } }
    }

    /// Gives an agent an effect. `depth` counts the effects that led to this one within the tick.
    pub fn give(&mut self, slot: usize, effect: u16, source: Source, depth: usize) {
        let (cx, own) = (self.cx, self.crowd.agents.vitals[slot]);
        let rule = cx.rulebook.effect(effect);
        if own.has(VitalFlags::DYING) || (rule.whom.minds_tags() && !rule.whom.takes_tags(self.present_tags(slot))) {
            return;
        }
        for &removed in &rule.removes {
            self.take_away(slot, removed);
        }
        let fresh = Applied {
            source: source.agent,
            ends: rule.ticks.map_or(NEVER, |ticks| cx.tick.saturating_add(ticks)),
            pulses: rule.period_ticks.map_or(NEVER, |ticks| cx.tick.saturating_add(ticks)),
            effect,
            stacks: 1,
            team: source.team,
            extra_damage: self.extra_damage(slot, rule, source),
        };
        if rule.ticks == Some(0) {
            self.report_effect(Report::EffectStart, slot, &fresh);
            return self.pulse(slot, &fresh, depth);
        }
        let row = self.crowd.agents.effects.row(slot);
        let is_same = |held: &Applied| {
            held.effect == effect && (rule.stacking != Stacking::EachSource || { held.source } == source.agent)
        };
        match row.iter().position(is_same) {
            Some(at) => self.stack(slot, at, fresh),
            None if row.len() >= limits::AGENT_EFFECTS && row.iter().any(|held| held.effect == effect) => {
                self.report_limit(cx.rulebook.limit_labels.effects, own.id(slot))
            }
            None => {
                self.crowd.edit(slot).push_effect(fresh);
                self.note_change(Report::EffectStart, slot, &fresh);
            }
        }
    }

    /// What an agent does to itself is not modified.
    fn extra_damage(&self, slot: usize, rule: &EffectRule, source: Source) -> f32 {
        let agents = &self.crowd.agents;
        let giver = agents.slot(source.agent).filter(|&giver| giver != slot);
        let Some((base, giver)) = rule.impact.damage.zip(giver) else { return 0.0 };
        self.cx.unit(&agents.vitals[giver]).combatant.damage.bounded(base) - base
    }

    /// An agent's tags with those of effects that it got a moment ago, which its variant does not have yet.
    fn present_tags(&self, slot: usize) -> super::Tags {
        let agents = &self.crowd.agents;
        let own = self.cx.units[usize::from(agents.vitals[slot].unit)].combatant.tags;
        agents.effects.row(slot).iter().fold(own, |tags, held| tags.with(self.cx.rulebook.effect(held.effect).tags))
    }

    fn stack(&mut self, slot: usize, at: usize, fresh: Applied) {
        let rule = self.cx.rulebook.effect(fresh.effect);
        let before = self.crowd.agents.effects.row(slot)[at];
        let ends = match rule.stacking {
            Stacking::Keep => return,
            Stacking::Extend => before.ends.saturating_add(rule.ticks.unwrap_or(0)),
            Stacking::Refresh | Stacking::EachSource => fresh.ends,
        };
        let stacks = before.stacks.saturating_add(1).min(rule.max_stacks);
        let now = Applied { ends, pulses: before.pulses, stacks, ..fresh };
        self.crowd.effect_timers(slot)[at] = now;
        if stacks != before.stacks {
            self.crowd.edit(slot);
            self.note_change(Report::EffectStart, slot, &now);
        }
    }

    fn report_effect(&mut self, report: Report, slot: usize, applied: &Applied) {
        let cx = self.cx;
        let left = applied.ticks_left(cx.tick).filter(|_| report == Report::EffectStart).unwrap_or(0);
        let item = Item {
            agent: self.crowd.agents.id(slot),
            other: applied.source,
            detail: applied.stacks.into(),
            value: left as f32 * cx.seconds,
        };
        let label = cx.rulebook.effect(applied.effect).label;
        self.casualties.reports.add_unless_many(report, label, item, self.crowd.agents.slots());
    }

    fn note_change(&mut self, report: Report, slot: usize, applied: &Applied) {
        self.report_effect(report, slot, applied);
        if self.cx.rulebook.effect(applied.effect).changes_stats() {
            self.casualties.outdated.push(slot);
        }
    }

    /// Ends an effect before its time, which sets nothing off.
    pub fn take_away(&mut self, slot: usize, effect: u16) {
        while let Some(at) = self.crowd.agents.effects.row(slot).iter().position(|held| held.effect == effect) {
            let applied = self.crowd.edit(slot).remove_effect(at);
            self.note_change(Report::EffectEnd, slot, &applied);
        }
    }

    fn pulse(&mut self, slot: usize, applied: &Applied, depth: usize) {
        let rule = self.cx.rulebook.effect(applied.effect);
        let times = f32::from(applied.stacks);
        let damage = rule.impact.damage.map(|damage| (damage + applied.extra_damage) * times);
        self.impact(slot, &rule.impact, damage, times, { applied.source }.into());
        self.set_off(Cause::Pulse(applied.effect), slot, self.source_of(slot, applied), depth + 1);
    }

    /// Pulses and ends the effects whose time has come, in slot order.
    pub fn run_effects(&mut self) {
        let tick = self.cx.tick;
        let is_due = |held: &Applied| held.stacks != 0 && held.pulses.min(held.ends) <= tick;
        let rulebook = self.cx.rulebook;
        let can_wait = |held: &Applied| {
            let is_aura = rulebook.effect(held.effect).on_pulse.as_ref().is_some_and(|trigger| trigger.radius > 0.0);
            is_aura && tick < held.ends.min(held.pulses.saturating_add(LATEST_PULSE))
        };
        for chunk in 0..self.crowd.agents.slots().div_ceil(CHUNK) {
            if !self.crowd.agents.effects.values_of_chunk(chunk).iter().any(is_due) {
                continue;
            }
            for slot in chunk * CHUNK..self.crowd.agents.slots().min((chunk + 1) * CHUNK) {
                // A pulse may add and remove effects, but none that it adds is due.
                while let Some(at) = self
                    .crowd
                    .agents
                    .effects
                    .row(slot)
                    .iter()
                    .position(|held| is_due(held) && !(self.is_busy() && can_wait(held)))
                {
                    if self.crowd.agents.vitals[slot].has(VitalFlags::DYING) {
                        break;
                    }
                    self.run_effect(slot, at);
                }
            }
        }
    }

    fn run_effect(&mut self, slot: usize, at: usize) {
        let (cx, applied) = (self.cx, self.crowd.agents.effects.row(slot)[at]);
        let rule = cx.rulebook.effect(applied.effect);
        if applied.pulses <= cx.tick {
            let next = applied.pulses.saturating_add(rule.period_ticks.unwrap_or(NEVER));
            self.crowd.effect_timers(slot)[at].pulses = next.max(cx.tick.saturating_add(1));
            if self.crowd.agents.vitals[slot].is_standing() {
                self.pulse(slot, &applied, 0);
            }
            return;
        }
        self.crowd.edit(slot).remove_effect(at);
        self.note_change(Report::EffectEnd, slot, &applied);
        self.set_off(Cause::End(applied.effect), slot, self.source_of(slot, &applied), 1);
    }

    /// Ends the effects of an agent that has died, and sets off what its death does.
    pub(super) fn mourn(&mut self, slot: usize) {
        while !self.crowd.agents.effects.row(slot).is_empty() {
            let applied = self.crowd.edit(slot).remove_effect(0);
            self.report_effect(Report::EffectEnd, slot, &applied);
            self.set_off(Cause::DeathWithEffect(applied.effect), slot, self.source_of(slot, &applied), 1);
        }
        self.set_off(Cause::DeathOfUnit(self.crowd.agents.vitals[slot].unit), slot, self.source_in(slot), 1);
    }

    pub fn grant(&mut self, grants: impl Iterator<Item = Grant>) {
        for Grant { from, to, effect, removes } in grants {
            match self.crowd.agents.slot(to) {
                Some(slot) if removes => self.take_away(slot, effect),
                Some(slot) => self.give(slot, effect, self.source_in(from), 0),
                None => {}
            }
        }
    }

    /// Gives those who have just been spawned their unit type's effects and crews.
    pub fn welcome(&mut self) {
        let cx = self.cx;
        for agent in std::mem::take(&mut self.casualties.newcomers) {
            let Some(slot) = self.crowd.agents.slot(agent) else { continue };
            self.casualties.outdated.push(slot);
            self.ask_for_crew(slot);
            for &effect in cx.unit(&self.crowd.agents.vitals[slot]).combatant.first_effects.iter() {
                self.give(slot, effect, self.source_in(slot), 0);
            }
            // An army's auras would otherwise all pulse in one tick.
            for held in self.crowd.effect_timers(slot).iter_mut().filter(|held| held.ends == NEVER) {
                if let Some(period) = cx.rulebook.effect(held.effect).period_ticks {
                    held.pulses =
                        held.pulses.saturating_sub((math::mix(0, slot as u64 / 16) % u64::from(period)) as u32);
                }
            }
        }
    }
}
