//! The combat stage, and what must follow whatever has hurt, changed or spawned agents.

use super::{Placement, Scratch, Simulation, State, spawn};
use crate::agents::{Report, VitalFlags};
use crate::combat::{Moment, PendingSpawn, Resolver, Variant, timing};
use crate::event::Item;
use crate::math;
use glam::Vec3;

impl Simulation {
    pub(super) fn fight(&mut self) {
        let cx = &self.setting.context(&self.state);
        let State { crowd, globals, blows, combat, .. } = &mut self.state;
        let Scratch { outboxes, casualties, incoming, strikes, actions, .. } = &mut self.scratch;
        timing::run(cx, crowd, &globals.variables, outboxes);
        let mut resolver = Resolver::new(cx, crowd, combat, casualties, Moment::AfterMovement);
        for outbox in outboxes {
            for slot in outbox.attackers.drain(..) {
                resolver.begin_attack(slot, incoming, &self.setting.content.animators);
            }
            for missile in outbox.missiles.drain(..) {
                resolver.launch(missile);
            }
            blows.append(&mut outbox.blows);
        }
        resolver.land(blows);
        resolver.land_strikes(strikes);
        resolver.grant(actions.grants.drain(..));
        resolver.run_zones();
        resolver.run_effects();
        resolver.fall();
        resolver.finish();
        self.settle();
    }

    /// Does something to agents between two ticks. [`Simulation::settle`] must follow.
    pub(super) fn resolve_now<R>(&mut self, work: impl FnOnce(&mut Resolver) -> R) -> R {
        let cx = &self.setting.context(&self.state);
        let State { crowd, combat, .. } = &mut self.state;
        let mut resolver = Resolver::new(cx, crowd, combat, &mut self.scratch.casualties, Moment::BetweenTicks);
        let result = work(&mut resolver);
        resolver.finish();
        result
    }

    /// Gives newcomers their effects, takes the killed out of their trees, and works out stats that have changed.
    pub(super) fn settle(&mut self) {
        if !self.scratch.casualties.newcomers.is_empty() {
            self.resolve_now(|resolver| resolver.welcome());
        }
        let casualties = &mut self.scratch.casualties;
        while let Some(slot) = casualties.killed.pop() {
            spawn::stop_tree(&self.setting.content, &mut self.state.crowd, slot, &mut casualties.reports);
        }
        if !casualties.outdated.is_empty() {
            self.refresh_stats();
        }
    }

    fn refresh_stats(&mut self) {
        let (table, content) = (&mut self.setting.units, &*self.setting.content);
        let State { crowd, combat, .. } = &mut self.state;
        let casualties = &mut self.scratch.casualties;
        casualties.outdated.sort_unstable();
        casualties.outdated.dedup();
        casualties.outdated.retain(|&slot| {
            let own = crowd.agents.vitals[slot];
            if !own.has(VitalFlags::PRESENT) || own.has(VitalFlags::DYING) {
                return false;
            }
            let variant = table.offset_of(Variant::of(&content.rulebook, combat, &crowd.agents, slot), combat);
            if variant == own.variant {
                return false;
            }
            let (before, now) =
                (&table.units[own.unit_index()], &table.units[usize::from(own.unit) + variant as usize]);
            let mut agent = crowd.edit(slot);
            agent.set_variant(variant, now.radius != before.radius);
            if now.radius != before.radius {
                agent.forget_route();
            }
            if now.max_health != before.max_health {
                let share = own.health / before.max_health;
                let health = math::min(math::max(share * now.max_health, f32::MIN_POSITIVE), now.max_health);
                agent.set_health(health, now.max_health);
            }
            if let Some(stat) = now.combatant.out_of_bounds.filter(|_| before.combatant.out_of_bounds.is_none()) {
                let item = Item { agent: own.id(slot), ..Item::default() };
                casualties.reports.add(Report::Limit, content.rulebook.stat(stat).limit_label, item);
            }
            true
        });
        table.sweep(crowd, combat);
        self.fit_units();

        let cx = &self.setting.context(&self.state);
        for slot in self.scratch.casualties.outdated.drain(..) {
            if let Some(animator) =
                &self.setting.content.animators[usize::from(self.state.crowd.agents.vitals[slot].unit)]
            {
                animator.rebind(cx, &mut self.state.crowd.edit(slot), &self.state.globals.variables);
            }
        }
    }

    /// Spawns those whom deaths and effects have asked for, with one ticket for each prefab and team.
    pub(super) fn run_pending_spawns(&mut self) {
        let tick = self.state.tick as u32;
        if self.state.combat.spawns.iter().all(|spawn| spawn.due > tick) {
            return;
        }
        let mut due: Vec<PendingSpawn> = self.state.combat.spawns.extract_if(.., |spawn| spawn.due <= tick).collect();
        due.sort_by(|a, b| (&a.prefab, a.team).cmp(&(&b.prefab, b.team)));
        let mut held_back = false;
        for alike in due.chunk_by(|a, b| (&a.prefab, a.team) == (&b.prefab, b.team)) {
            let living = self.state.tickets.slots() - self.state.tickets.free_slots();
            let room = self.setting.content.rulebook.spawn_limit.saturating_sub(living);
            let positions: Vec<[f32; 3]> = alike.iter().flat_map(places).take(room).collect();
            let (count, wanted) = (positions.len(), alike.iter().map(|spawn| spawn.count as usize).sum::<usize>());
            let placement = Placement::each(positions, alike[0].team.into());
            held_back |= count < wanted;
            held_back |= count > 0 && self.spawn_now(alike[0].prefab.clone(), count, placement).is_err();
        }
        if held_back {
            let label = self.setting.content.rulebook.limit_labels.spawns;
            self.scratch.casualties.reports.add(Report::Limit, label, Item::default());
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
