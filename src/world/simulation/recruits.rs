//! Spawns those whom deaths, effects, trees and carriers have asked for.

use super::{Placement, Simulation};
use crate::agents::Report;
use crate::combat::{Bond, PendingSpawn};
use crate::event::Item;
use crate::places::{Claim, ClaimStage};
use crate::{Command, EntityId, TaskOptions, ValueType, math};
use bytemuck::Zeroable;
use glam::Vec3;

impl Simulation {
    /// There is one ticket for each prefab and team.
    pub(super) fn run_pending_spawns(&mut self) {
        let tick = self.state.tick as u32;
        if self.state.combat.spawns.iter().all(|spawn| spawn.due > tick) {
            return;
        }
        let mut due: Vec<PendingSpawn> = self.state.combat.spawns.extract_if(.., |spawn| spawn.due <= tick).collect();
        let agents = &self.state.crowd.agents;
        due.retain(|spawn| !matches!(spawn.bond, Some(Bond::Seats(carrier, _)) if agents.slot(carrier).is_none()));
        due.sort_by(|a, b| (&a.prefab, a.team).cmp(&(&b.prefab, b.team)));
        let mut held_back = false;
        for alike in due.chunk_by(|a, b| (&a.prefab, a.team) == (&b.prefab, b.team)) {
            let living = self.state.tickets.slots() - self.state.tickets.free_slots();
            let room = self.setting.content.rulebook.spawn_limit.saturating_sub(living);
            let positions: Vec<[f32; 3]> = alike.iter().flat_map(places).take(room).collect();
            let (count, wanted) = (positions.len(), alike.iter().map(|spawn| spawn.count as usize).sum::<usize>());
            let placement = Placement::each(positions, alike[0].team.into());
            let spawned = (count > 0).then(|| self.spawn_now(alike[0].prefab.clone(), count, placement).ok()).flatten();
            let mut rest = spawned.as_deref().unwrap_or_default();
            held_back |= rest.len() < wanted;
            for spawn in alike {
                let own = rest.split_off(..rest.len().min(spawn.count as usize)).unwrap_or_default();
                self.tie(own, spawn);
            }
        }
        if held_back {
            let label = self.setting.content.rulebook.limit_labels.spawns;
            self.scratch.casualties.reports.add(Report::Limit, label, Item::default());
        }
    }

    fn tie(&mut self, agents: &[EntityId], spawn: &PendingSpawn) {
        match &spawn.bond {
            Some(Bond::Variable(leader, name)) => {
                agents.iter().for_each(|agent| self.refer(agent.slot(), name, *leader))
            }
            Some(Bond::Seats(carrier, name)) => self.take_crew_aboard(agents, *carrier, name),
            None => {}
        }
        if let Some(rally) = spawn.rally.filter(|_| !agents.is_empty()) {
            let mut options = TaskOptions::default();
            options.settings.interruptible = true;
            options.settings.unreachable = crate::task::Unreachable::Nearest;
            // Only the memory limit can refuse it, and they then stay where they are.
            let _ = self.carry_out(0, Command::MoveTo { agents: agents.into(), points: vec![rally], options });
        }
    }

    /// Sets an entity variable of an agent that has it.
    fn refer(&mut self, slot: usize, name: &str, other: EntityId) {
        if let Some(variable) = self.entity_variable(self.state.crowd.agents.vitals[slot].unit.into(), name) {
            variable.set(self.state.crowd.edit(slot).variables(), other.into());
        }
    }

    pub(super) fn entity_variable(&self, unit: usize, name: &str) -> Option<crate::behaviour::scope::Variable> {
        let variable = self.setting.content.trees[unit].as_ref()?.tree.variables.get(name)?;
        (variable.value_type == ValueType::Entity).then_some(variable)
    }

    fn take_crew_aboard(&mut self, crew: &[EntityId], owner: EntityId, name: &str) {
        let (cx, crowd) = (&self.setting.context(&self.state), &mut self.state.crowd);
        let kind = cx.rulebook.find_place(name).ok();
        let rule = kind.and_then(|kind| cx.unit(&crowd.agents.vitals[owner.slot()]).place(kind));
        let Some(rule) = rule.filter(|rule| rule.carries()) else { return };
        let free =
            Vec::from_iter(rule.seats.clone().filter(|&seat| !crowd.agents.seats.row(owner.slot())[seat].is_some()));
        for (agent, seat) in crew.iter().zip(free) {
            let claim =
                Claim { owner, kind: rule.kind, seat: seat as u16, stage: ClaimStage::COMING, ..Claim::zeroed() };
            crowd.board(cx, agent.slot(), claim, rule);
            self.scratch.casualties.outdated.push(agent.slot());
        }
    }
}

/// A sunflower's spiral about its point, so that they do not all stand on one spot.
fn places(spawn: &PendingSpawn) -> impl Iterator<Item = [f32; 3]> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    /// Metres from the first to the second.
    const SPACING: f32 = 0.5;
    (0..spawn.count).map(|ordinal| {
        let offset = math::heading(GOLDEN_ANGLE * ordinal as f32) * (SPACING * (ordinal as f32).sqrt());
        let place = math::confine(math::flat(spawn.position) + offset);
        Vec3::new(place.x, spawn.position[1], place.y).into()
    })
}
