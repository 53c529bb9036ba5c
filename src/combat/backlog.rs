//! Triggers, zones and calls for help that wait for a later tick, because theirs has done too much or gone too deep.

use super::{Resolver, Rulebook, Source, Trigger};
use crate::agents::Unit;
use crate::{EntityId, limits};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The rule that has been set off. It holds the number of an effect, a unit type or a kind of zone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Cause {
    Pulse(u16),
    End(u16),
    DeathWithEffect(u16),
    DeathOfUnit(u16),
    CallForHelp(u16),
    Zone(u16),
}

impl Cause {
    pub(super) fn trigger<'a>(self, rulebook: &'a Rulebook, units: &'a [Unit]) -> Option<&'a Trigger> {
        match self {
            Self::Pulse(effect) => rulebook.effect(effect).on_pulse.as_ref(),
            Self::End(effect) => rulebook.effect(effect).on_end.as_ref(),
            Self::DeathWithEffect(effect) => rulebook.effect(effect).on_death.as_ref(),
            Self::DeathOfUnit(unit) => units[usize::from(unit)].combatant.on_death.as_deref(),
            Self::CallForHelp(_) | Self::Zone(_) => None,
        }
    }

    /// Whether content with so many unit types has what it numbers.
    pub(super) fn exists(self, rulebook: &Rulebook, units: usize) -> bool {
        match self {
            Self::Pulse(effect) | Self::End(effect) | Self::DeathWithEffect(effect) => {
                usize::from(effect) < rulebook.effects.len()
            }
            Self::DeathOfUnit(unit) | Self::CallForHelp(unit) => usize::from(unit) < units,
            Self::Zone(zone) => usize::from(zone) < rulebook.zones.len(),
        }
    }
}

/// A rule that has been set off at a place, and has yet to reach the agents there.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wave {
    pub cause: Cause,
    /// At whom it was set off. A zone has nobody.
    pub agent: EntityId,
    pub centre: [f32; 3],
    /// For a call for help, the attacker and the caller's team.
    pub source: EntityId,
    pub team: u8,
}

/// Tells the waves that wait apart: by their cause, and by their agent or else their place and team.
pub(super) type Waiting = BTreeSet<(Cause, u64, [u32; 3], u8)>;

impl Wave {
    pub(super) fn new(cause: Cause, agent: EntityId, centre: Vec3, source: Source) -> Self {
        Self { cause, agent, centre: centre.into(), source: source.agent, team: source.team }
    }

    pub(super) fn source(&self) -> Source {
        Source { agent: self.source, team: self.team }
    }

    fn key(&self) -> (Cause, u64, [u32; 3], u8) {
        let place = if self.agent.is_some() { [0; 3] } else { self.centre.map(f32::to_bits) };
        (self.cause, self.agent.to_bits(), place, self.team)
    }
}

impl Resolver<'_> {
    /// Lets a wave reach its agents now, or else in a later tick. `depth` counts the effects that led to it within this one.
    pub(super) fn send(&mut self, wave: Wave, depth: usize) {
        let labels = &self.cx.rulebook.limit_labels;
        if self.work_left == 0 {
            self.delay(wave, labels.work);
        } else if depth > limits::EFFECT_CHAIN {
            self.delay(wave, labels.chain);
        } else {
            self.carry_out(&wave, depth);
        }
    }

    /// One that is waiting already does not wait twice, so rules that feed themselves cannot pile up.
    fn delay(&mut self, mut wave: Wave, limit: u16) {
        self.report_limit(limit, if wave.agent.is_some() { wave.agent } else { wave.source });
        wave.centre = wave.centre.map(|metres| metres.clamp(-limits::COORDINATE, limits::COORDINATE));
        let backlog = &mut self.state.backlog;
        let waiting = self.waiting.get_or_insert_with(|| backlog.iter().map(Wave::key).collect());
        if backlog.len() < limits::WAITING_TRIGGERS && waiting.insert(wave.key()) {
            backlog.push_back(wave);
        }
    }

    fn carry_out(&mut self, wave: &Wave, depth: usize) {
        match wave.cause {
            Cause::Pulse(_) | Cause::End(_) | Cause::DeathWithEffect(_) | Cause::DeathOfUnit(_) => {
                self.give_around(wave, depth)
            }
            Cause::CallForHelp(unit) => self.rouse_friends(wave, unit),
            Cause::Zone(zone) => self.pulse_zone(wave, zone),
        }
    }

    /// Carries out those that earlier ticks have left, oldest first, for as long as this tick has work to spare.
    pub fn run_backlog(&mut self) {
        for _ in 0..self.state.backlog.len() {
            let Some(mut wave) = self.state.backlog.pop_front_if(|_| self.work_left > 0) else { return };
            if let Some(waiting) = &mut self.waiting {
                waiting.remove(&wave.key());
            }
            if let Some(slot) = self.crowd.agents.slot(wave.agent) {
                wave.centre = self.cx.feet(self.crowd.agents.figure(slot)).into();
            }
            // What it sets off waits in turn, so that an endless chain costs one step in each tick.
            self.carry_out(&wave, limits::EFFECT_CHAIN);
        }
    }
}
