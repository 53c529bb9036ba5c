//! Swaps new content into a running world. Things are matched by name, and what has not changed keeps running.

use super::{State, World, spawn};
use crate::crowd::Intent;
use crate::error::error;
use crate::{Content, Result, float_env, math};
use bytemuck::Zeroable;
use std::sync::Arc;

impl World {
    /// Runs `content` from now on. If that fails, nothing changes.
    ///
    /// Agents keep their place, their share of health, and the variables that still exist. A tree or a machine that has
    /// changed starts again. It fails if a unit type, team or prefab that is in use is gone.
    pub fn reload(&mut self, content: &Arc<Content>) -> Result<()> {
        self.check_direct()?;
        self.collect_requests();
        self.swap_content(content)?;
        self.record_jump(true);
        Ok(())
    }

    pub(super) fn swap_content(&mut self, new: &Arc<Content>) -> Result<()> {
        let old = self.content.clone();
        let units: Vec<Result<usize>> = old.units().map(|name| new.find_unit(name)).collect();
        let teams: Vec<Result<usize>> = old.teams().map(|(name, _)| new.find_team(name)).collect();
        let in_use = |cause: crate::Error| {
            error!(Mismatch, "the new content lacks something that the world still uses: {cause}")
        };
        for (_, vitals) in self.state.agents.present() {
            units[usize::from(vitals.unit)].clone().and(teams[usize::from(vitals.team)].clone()).map_err(in_use)?;
        }
        let mut tickets = self.state.tickets.clone();
        tickets
            .change_placements(|placement| placement.team = teams[placement.team as usize].clone().unwrap_or(0) as u32);
        tickets.check_requests(|request| spawn::check_request(new, request)).map_err(in_use)?;

        let same = |key: &Option<String>, other: &Option<String>| {
            key == other && key.as_ref().is_none_or(|key| old.fingerprint.get(key) == new.fingerprint.get(key))
        };
        let keeps_tree = |unit: usize| {
            units[unit].as_ref().is_ok_and(|&now| same(&old.species[unit].tree_key, &new.species[now].tree_key))
        };
        let unit_of = |world: &Self, slot: usize| usize::from(world.state.agents.vitals[slot].unit);
        let slots: Vec<usize> = self.state.agents.present().map(|(slot, _)| slot).collect();
        for &slot in &slots {
            if !keeps_tree(unit_of(self, slot)) {
                self.stop_tree(slot);
                self.state.agents.intents[slot] = Intent { flags: Intent::ENGAGE, ..Intent::zeroed() };
            }
        }
        self.scratch.reports.flush(&old.names, &mut self.state.pending);

        let before = self.state.clone();
        self.state.tickets = tickets;
        self.state.lay_out(new);
        self.state.columns_mut().for_each(|column| column.resize(before.agents.slots()));
        (self.content, self.terrain) = (new.clone(), new.terrain.clone());
        float_env::standard(|| {
            self.carry_globals(&old, &before, (&units, &teams));
            for slot in slots {
                let (from, vitals) = (unit_of(self, slot), &mut self.state.agents.vitals[slot]);
                let to = units[from].clone().unwrap_or(0);
                (vitals.unit, vitals.team) = (to as u16, teams[usize::from(vitals.team)].clone().unwrap_or(0) as u8);
                vitals.health = math::min(
                    vitals.health * (new.units[to].max_health / old.units[from].max_health),
                    new.units[to].max_health,
                );
                self.carry_agent(
                    slot,
                    &old,
                    &before,
                    same(&old.species[from].machine_key, &new.species[to].machine_key),
                );
            }
        });
        self.drawing.reset();
        self.activity.stir_all();
        self.watch_requests();
        self.touch();
        Ok(())
    }

    fn carry_globals(&mut self, old: &Content, before: &State, (units, teams): (&[Result<usize>], &[Result<usize>])) {
        let (new, state) = (self.content.clone(), &mut self.state);
        state.globals.variables = new.variables.initial.clone();
        new.variables.carry_over(&old.variables, &before.globals.variables, &mut state.globals.variables);
        let scenarios = old.scenario.as_ref().zip(new.scenario.as_ref());
        state.globals.scenario = before
            .globals
            .scenario
            .as_ref()
            .zip(scenarios)
            .map(|(progress, (old, new))| progress.carried_over(old, new, state.tick));
        let moved = |bits: u32| {
            teams
                .iter()
                .enumerate()
                .filter(|(team, _)| bits >> team & 1 != 0)
                .flat_map(|(_, now)| now.clone())
                .fold(0, |bits, team| bits | 1 << team)
        };
        state.globals.players.values_mut().for_each(|bits| *bits = moved(*bits));
        if old.hostile != new.hostile || !old.teams().map(|team| team.0).eq(new.teams().map(|team| team.0)) {
            state.hostile = new.hostile;
        }
        state.blows.retain_mut(|blow| {
            let found = units[usize::from(blow.unit)]
                .clone()
                .ok()
                .zip(teams.get(usize::from(blow.team)).cloned().and_then(Result::ok));
            found.inspect(|&(unit, team)| (blow.unit, blow.team) = (unit as u16, team as u16)).is_some()
        });
        let layers = |content: &Content| content.units.iter().map(|unit| unit.radius.to_bits()).collect::<Vec<_>>();
        if old.fingerprint.get("the ground") != new.fingerprint.get("the ground") || layers(old) != layers(&new) {
            state.fields = Default::default();
        } else {
            state.agents.routes.clone_from(&before.agents.routes);
        }
        before.globals.obstacles.values().for_each(|obstacle| self.reshape(&obstacle.shape));
    }

    fn carry_agent(&mut self, slot: usize, old: &Content, before: &State, keeps_machine: bool) {
        fn copy<T: Copy>(from: &[T], to: &mut [T]) {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        }
        let (state, from) = (&mut self.state, usize::from(before.agents.vitals[slot].unit));
        let to = usize::from(state.agents.vitals[slot].unit);
        copy(before.minds.masks.row(slot), state.minds.masks.row_mut(slot));
        copy(before.minds.memory.row(slot), state.minds.memory.row_mut(slot));
        copy(&self.content.species[to].variables, state.agents.variables.row_mut(slot));
        if let Some((old, new)) = old.brains[from].as_ref().zip(self.content.brains[to].as_ref()) {
            new.tree.variables.carry_over(
                &old.tree.variables,
                before.agents.variables.row(slot),
                state.agents.variables.row_mut(slot),
            );
        }
        if keeps_machine {
            for layer in 0..self.content.animators[to].as_ref().map_or(0, |animator| animator.machine.layers.len()) {
                state.playback.set_stack(slot, layer, &before.playback.stack(slot, layer));
            }
            copy(before.playback.parameters.row(slot), state.playback.parameters.row_mut(slot));
        }
        self.bind_machine(slot, !keeps_machine);
    }
}
