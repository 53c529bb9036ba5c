//! Brings projectiles, effects, stats, zones and fog over to other content.

use super::{ChangeKind, Migration, State};
use crate::combat::{Cause, Modifier, UnitTable, Variant};
use crate::error::ensure;
use crate::{Result, limits, math};

impl Migration<'_> {
    fn unit(&self, old: u16) -> Option<u16> {
        Some(self.units.get(usize::from(old))?.as_ref().ok()?.unit as u16)
    }

    /// Attacks without names are matched in their order. The first release had only the basic one.
    fn attack(&self, old_unit: u16, old: usize) -> Option<usize> {
        let attacks = &self.new.units[usize::from(self.unit(old_unit)?)].combatant.attacks;
        let names = &self.old.units[usize::from(old_unit)].attacks;
        let Some(name) = names.get(old) else { return attacks.len().checked_sub(1) };
        let later_namesakes = names[old + 1..].iter().filter(|other| *other == name).count();
        let namesakes = attacks.iter().enumerate().filter(|(_, attack)| attack.name.as_str() == name);
        namesakes.rev().nth(later_namesakes).map(|(at, _)| at)
    }

    fn modifier(&self, old: &Modifier) -> Option<Modifier> {
        let stat = self.new.rulebook.find_stat(self.old.stats.get(old.stat.0 as usize)?).ok()?;
        Some(Modifier { stat, ..*old })
    }

    /// All but what lies in rows as long as a unit type needs.
    pub(super) fn carry_combat(&mut self, state: &mut State) -> Result<()> {
        self.carry_projectiles(state);
        self.carry_effects(state)?;
        self.carry_backlog(state);
        self.carry_ground_rules(state);
        self.carry_team_rules(state);
        Ok(())
    }

    fn carry_projectiles(&mut self, state: &mut State) {
        let before = state.blows.len() + state.combat.missiles.len();
        let successor = |unit: u16, attack: usize, team: usize| {
            Some((self.unit(unit)?, self.attack(unit, attack)?, self.team(team)?))
        };
        state.blows.retain_mut(|blow| {
            let Some((unit, attack, team)) = successor(blow.unit, blow.attack as usize, blow.team.into()) else {
                return false;
            };
            blow.unit = unit;
            blow.attack = attack as u32;
            blow.team = team as u16;
            true
        });
        state.combat.missiles.retain_mut(|missile| {
            let Some((unit, attack, team)) = successor(missile.unit, missile.attack.into(), missile.team.into()) else {
                return false;
            };
            missile.unit = unit;
            missile.attack = attack as u8;
            missile.team = team as u8;
            true
        });
        if state.blows.len() + state.combat.missiles.len() < before {
            self.note(ChangeKind::Dropped, "projectiles of a unit type, attack or team that is gone".into(), 0);
        }
    }

    fn carry_effects(&mut self, state: &mut State) -> Result<()> {
        let (rulebook, tick) = (&self.new.rulebook, state.tick as u32);
        let successors: Vec<Option<u16>> =
            self.old.effects.iter().map(|name| rulebook.find_effect(name).ok()).collect();
        let agents = &mut state.crowd.edit_all().agents;
        for slot in 0..agents.slots() {
            let mut effects = Vec::new();
            for mut held in agents.effects.row(slot).iter().copied() {
                let old = usize::from(held.effect);
                ensure!(old < successors.len(), Format, "slot {slot} has an effect that does not exist");
                let Some((effect, team)) = successors[old].zip(self.team(held.team.into())) else {
                    self.note(ChangeKind::Dropped, format!("effect {:?}", self.old.effects[old]), 1);
                    continue;
                };
                held.effect = effect;
                held.team = team as u8;
                held.follow_rule(rulebook.effect(effect), tick);
                effects.push(held);
            }
            agents.effects.set(slot, &effects);

            let modifiers: Vec<Modifier> =
                agents.modifiers.row(slot).iter().filter_map(|old| self.modifier(old)).collect();
            if modifiers.len() < agents.modifiers.row(slot).len() {
                self.note(ChangeKind::Dropped, "modifiers of a stat that is gone".into(), 1);
            }
            agents.modifiers.set(slot, &modifiers);
        }
        Ok(())
    }

    fn cause(&self, old: Cause) -> Option<Cause> {
        let rulebook = &self.new.rulebook;
        let effect = |old: u16| rulebook.find_effect(self.old.effects.get(usize::from(old))?).ok();
        match old {
            Cause::Pulse(old) => effect(old).map(Cause::Pulse),
            Cause::End(old) => effect(old).map(Cause::End),
            Cause::DeathWithEffect(old) => effect(old).map(Cause::DeathWithEffect),
            Cause::DeathOfUnit(old) => self.unit(old).map(Cause::DeathOfUnit),
            Cause::CallForHelp(old) => self.unit(old).map(Cause::CallForHelp),
            Cause::Zone(old) => rulebook.find_zone(self.old.zones.get(usize::from(old))?).ok().map(Cause::Zone),
        }
    }

    fn carry_backlog(&mut self, state: &mut State) {
        let backlog = &mut state.combat.backlog;
        let before = backlog.len();
        backlog.retain_mut(|wave| {
            let Some((cause, team)) = self.cause(wave.cause).zip(self.team(wave.team.into())) else { return false };
            wave.cause = cause;
            wave.team = team as u8;
            true
        });
        if backlog.len() < before {
            self.note(ChangeKind::Dropped, "waiting triggers of a rule or team that is gone".into(), 0);
        }
    }

    fn carry_ground_rules(&mut self, state: &mut State) {
        let combat = &mut state.combat;
        let before = [combat.zones.len(), combat.spawns.len()];
        combat.zones.retain_mut(|zone| {
            let rule = self.old.zones.get(zone.rule as usize).and_then(|name| self.new.rulebook.find_zone(name).ok());
            let Some((rule, team)) = rule.zip(self.team(zone.team as usize)) else { return false };
            zone.rule = rule.into();
            zone.team = team as u32;
            true
        });
        combat.spawns.retain_mut(|spawn| {
            let Some(team) = self.team(spawn.team.into()) else { return false };
            spawn.team = team as u8;
            self.new.prefab(&spawn.prefab).is_ok()
        });
        if combat.zones.len() < before[0] {
            self.note(ChangeKind::Dropped, "zones of a kind or team that is gone".into(), 0);
        }
        if combat.spawns.len() < before[1] {
            self.note(ChangeKind::Dropped, "coming spawns of a prefab or team that is gone".into(), 0);
        }

        let (fog, grid) = (&mut state.crowd.edit_all().fog, self.new.fog());
        fog.renumber(|team| self.team(team));
        let same_place = self.old.fog == grid.map(|grid| [grid.origin[0], grid.origin[1], grid.cell_size]);
        if !fog.is_empty() && (!same_place || fog.validate(grid.as_ref(), self.new.teams.len()).is_err()) {
            *fog = Default::default();
            self.note(if grid.is_some() { ChangeKind::Restarted } else { ChangeKind::Dropped }, "the fog".into(), 0);
        }
    }

    fn carry_team_rules(&mut self, state: &mut State) {
        let combat = &mut state.combat;
        let before = combat.team_modifiers.len();
        combat.team_modifiers.retain_mut(|given| {
            let unit = given.unit.map_or(Some(None), |unit| self.unit(unit).map(Some));
            let (Some(team), Some(unit), Some(modifier)) =
                (self.team(given.team.into()), unit, self.modifier(&given.modifier))
            else {
                return false;
            };
            given.team = team as u8;
            given.unit = unit;
            given.modifier = modifier;
            true
        });
        if combat.team_modifiers.len() < before {
            self.note(ChangeKind::Dropped, "modifiers of a team, unit type or stat that is gone".into(), 0);
        }

        // What commands have changed is kept, and the rest is as the new content says.
        let changed = std::mem::replace(&mut combat.alliances_changed, [0; limits::TEAMS]);
        let kept: Vec<(usize, usize)> = (0..self.teams.len()).filter_map(|old| Some((old, self.team(old)?))).collect();
        for &(old, new) in &kept {
            for &(old_other, new_other) in kept.iter().filter(|other| changed[old] >> other.0 & 1 != 0) {
                let written = (self.old.allied[old] >> old_other & 1, self.new.rulebook.allied[new] >> new_other & 1);
                combat.alliances_changed[new] |= u32::from(written.0 == written.1) << new_other;
            }
        }
    }

    /// For an agent that has its new rows. `gains` and `ready_ticks` are its old ones.
    pub(super) fn carry_fight(
        &self,
        state: &mut State,
        slot: usize,
        old_unit: usize,
        gains: &[f32],
        ready_ticks: &[u32],
    ) {
        let (rulebook, old_stats) = (&self.new.rulebook, &self.old.units[old_unit].stats);
        let combatant = &self.new.units[usize::from(state.crowd.agents.vitals[slot].unit)].combatant;
        let (fight, lock) = (state.crowd.agents.fights[slot], state.crowd.agents.locks[slot]);
        let mut agent = state.crowd.edit(slot);
        for (gain, &(stat, first)) in agent.stats().iter_mut().zip(combatant.own_stats.iter()) {
            let rule = rulebook.stat(stat);
            let old = old_stats.iter().zip(gains).find(|(old, _)| old.0 == rule.name.as_str());
            *gain = old.map_or(0.0, |((_, old_first), gain)| rule.bound(old_first + gain) - first);
        }
        agent.ready_ticks().fill(0);
        for (old, &tick) in ready_ticks.iter().enumerate() {
            if let Some(ready) = self.attack(old_unit as u16, old).and_then(|at| agent.ready_ticks().get_mut(at)) {
                *ready = tick;
            }
        }
        // One whose attacks keep their numbers is left alone, and so does not think anew.
        let is_fighting = fight.target.is_some() || fight.windup > 0;
        let attack = self.attack(old_unit as u16, fight.attack()).filter(|_| is_fighting);
        if attack.unwrap_or(0) != fight.attack() {
            agent.fight().choose_attack(attack.unwrap_or(0));
        }
        if attack.is_none() && fight.windup > 0 {
            agent.fight().windup = 0;
        }
        let ordered = lock.attack.checked_sub(1).and_then(|old| self.attack(old_unit as u16, old.into()));
        let ordered = ordered.map_or(0, |at| at as u8 + 1);
        if ordered != lock.attack {
            agent.into_lock().attack = ordered;
        }
    }

    /// Works out every agent's stats afresh, and returns the units that they come to.
    pub(super) fn remake_variants(&self, state: &mut State) -> UnitTable {
        let mut table = UnitTable::new(&self.new.units);
        state.combat.variants.clear();
        state.combat.variants_kept = 0;
        let agents = &mut state.crowd.edit_all().agents;
        for slot in (0..agents.slots()).filter(|&slot| agents.vitals[slot].generation != 0).collect::<Vec<_>>() {
            let variant = Variant::of(&self.new.rulebook, &state.combat, agents, slot);
            let own = &mut agents.vitals[slot];
            own.variant = table.offset_of(variant, &mut state.combat);
            own.health = math::min(own.health, table.units[own.unit_index()].max_health);
        }
        table
    }
}
