//! Makes an agent another unit type.

use super::{Simulation, spawn};
use crate::agents::{Fight, FightFlags, Intent, Report, VitalFlags};
use crate::event::Item;
use crate::math;
use bytemuck::Zeroable;
use smallvec::SmallVec;

impl Simulation {
    /// `label` is the type's name among the content's names.
    pub(super) fn transform(&mut self, slot: usize, unit: usize, label: u16) {
        let (cx, content) = (&self.setting.context(&self.state), &*self.setting.content);
        let own = self.state.crowd.agents.vitals[slot];
        let (item, old_unit) = (Item { agent: own.id(slot), ..Item::default() }, usize::from(own.unit));
        let growth = content.widths[unit].bytes().saturating_sub(content.widths[old_unit].bytes());
        let casualties = &mut self.scratch.casualties;
        if growth > 0 && self.state.check_room(content, "a change of type", growth).is_err() {
            return casualties.reports.add(Report::Limit, content.rulebook.limit_labels.spawns, item);
        }
        let crowd = &mut self.state.crowd;
        spawn::stop_tree(content, crowd, slot, &mut casualties.reports);
        let (before, now) = (cx.unit(&own), &cx.units[unit]);
        let gains = SmallVec::<[f32; 8]>::from_slice(crowd.agents.stats.row(slot));
        let variables = SmallVec::<[u8; 64]>::from_slice(crowd.agents.variables.row(slot));
        let seats = SmallVec::<[_; 8]>::from_slice(crowd.agents.seats.row(slot));
        let is_aboard = own.has(VitalFlags::ABOARD) && now.footprint.is_none();
        if own.has(VitalFlags::ABOARD) && !is_aboard {
            crowd.unseat(slot);
        }

        let mut agent = crowd.edit(slot);
        agent.claim_rows(&content.widths[unit]);
        let vitals = agent.vitals();
        vitals.unit = unit as u16;
        vitals.variant = 0;
        vitals.health = math::max(own.health / before.max_health * now.max_health, f32::MIN_POSITIVE);
        vitals.flags.set(VitalFlags::HOST_MOVED, content.species[unit].host_moved);
        if !(is_aboard || own.has(VitalFlags::ON_LINK) || content.species[unit].host_moved) {
            let feet = agent.body().feet();
            agent.body().put(cx.settle(now, feet));
        }
        *agent.fight() = Fight { flags: FightFlags::SEARCH, ..Fight::zeroed() };
        *agent.intent() = Intent::initial();
        agent.forget_route();
        agent.halt();

        for (gain, &(stat, first)) in agent.stats().iter_mut().zip(now.combatant.own_stats.iter()) {
            if let Some((at, old_first)) = before.combatant.own_stat(stat) {
                *gain = old_first - first + gains[at];
            }
        }
        agent.variables().copy_from_slice(&content.species[unit].variables);
        if let (Some(old), Some(new)) = (&content.trees[old_unit], &content.trees[unit]) {
            new.tree.variables.take_over(&old.tree.variables, &variables, agent.variables());
        }
        if let Some(animator) = &content.animators[unit] {
            animator.start(cx, &mut agent, &self.state.globals.variables);
        }
        crowd.carry_seats_over(slot, &seats, before, now);

        // The effects that came with its old type go with that.
        let lost = before.combatant.first_effects.iter().filter(|effect| !now.combatant.first_effects.contains(effect));
        let lost = SmallVec::<[u16; 4]>::from_iter(lost.copied());
        casualties.newcomers.push(item.agent);
        casualties.reports.add(Report::Became, label, item);
        self.resolve_now(|resolver| lost.into_iter().for_each(|effect| resolver.take_away(slot, effect)));
    }
}
