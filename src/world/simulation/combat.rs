//! The combat stage, and what must follow whatever has hurt, changed or spawned agents.

use super::{Scratch, Simulation, State, spawn};
use crate::agents::{Report, VitalFlags};
use crate::combat::{Moment, Resolver, Variant, timing};
use crate::event::Item;
use crate::math;

impl Simulation {
    pub(super) fn fight(&mut self) {
        let cx = &self.setting.context(&self.state);
        let State { crowd, globals, blows, combat, .. } = &mut self.state;
        let Scratch { outboxes, casualties, incoming, strikes, actions, .. } = &mut self.scratch;
        timing::run(cx, crowd, &globals.variables, outboxes);
        let mut resolver = Resolver::new(cx, crowd, combat, casualties, &mut globals.variables, Moment::AfterMovement);
        for outbox in outboxes {
            for start in outbox.attackers.drain(..) {
                resolver.begin_attack(start, incoming, &self.setting.content.animators);
            }
            for missile in outbox.missiles.drain(..) {
                resolver.launch(missile);
            }
            blows.append(&mut outbox.blows);
        }
        resolver.run_backlog();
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
        let State { crowd, combat, globals, .. } = &mut self.state;
        let casualties = &mut self.scratch.casualties;
        let mut resolver = Resolver::new(cx, crowd, combat, casualties, &mut globals.variables, Moment::BetweenTicks);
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
            let shape = |unit: &crate::agents::Unit| (unit.radius, unit.is_solid, unit.can_be_found());
            agent.set_variant(variant, shape(now) != shape(before));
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
}
