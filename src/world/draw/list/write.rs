//! Writes the records and the looks of those who are drawn.

use super::super::TRANSFORMS;
use super::look::{FLOAT_BITS, Styles};
use super::{DrawList, DrawLook, DrawRecord, Figure, View};
use crate::crowd::VitalFlags;
use crate::crowd::combat::Applied;
use crate::machine::BakedClips;
use crate::{EntityId, math, storage};

/// An agent's records in the last two frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    agent: EntityId,
    frame: u64,
    latest: DrawRecord,
    previous: DrawRecord,
}

/// All that a record and a look are made from.
struct Writer<'a> {
    view: &'a View<'a>,
    styles: &'a Styles,
    figures: &'a [Option<Figure>],
    alpha: f32,
    tick_seconds: f32,
    /// Whether the content has any.
    has_effects: bool,
}

impl Writer<'_> {
    /// `looks` may be empty.
    fn write(&self, bake: &BakedClips, agents: &[EntityId], records: &mut [DrawRecord], looks: &mut [DrawLook]) {
        self.view.write_records(bake, agents, self.alpha, records);
        if !self.styles.is_empty() {
            for (&agent, record) in agents.iter().zip(records) {
                record.scale *= self.styles.of(agent).scale;
            }
        }
        self.view.workers.for_each(agents.chunks(TRANSFORMS).zip(looks.chunks_mut(TRANSFORMS)), |(agents, looks)| {
            for (&agent, look) in agents.iter().zip(looks) {
                *look = self.look(agent);
            }
        });
        if let Some(layer) = bake.layer() {
            for (&agent, look) in agents.iter().zip(looks) {
                if self.view.crowd.playback.stacks.row(agent.slot())[layer].base.weight > 0.0 {
                    let stack = self.view.stack(&bake.machine, agent.slot(), layer, self.alpha);
                    (look.layer_frames, look.layer_weights) = bake.layer_frames(&stack);
                }
            }
        }
    }

    /// From the start of the tick that was `ticks` before the last, to the moment that is drawn.
    #[inline(always)]
    fn seconds(&self, ticks: u32) -> f32 {
        (ticks as f32 + self.alpha) * self.tick_seconds
    }

    #[inline(always)]
    fn look(&self, agent: EntityId) -> DrawLook {
        let (view, slot) = (self.view, agent.slot());
        let (vitals, style) = (&view.crowd.agents.vitals[slot], self.styles.of(agent));
        let unit = &view.units[vitals.unit_index()];
        let Some(figure) = &self.figures[usize::from(vitals.unit)] else { return DrawLook::default() };
        let mut look = DrawLook {
            variety: math::fraction(math::mix(view.seed, agent.to_bits())),
            since_hit: DrawLook::NEVER,
            since_died: -1.0,
            selection: if style.selected { unit.radius * style.scale } else { 0.0 },
            tint: style.tint,
            effects: 0.0,
            hidden_parts: style.hidden_parts.unwrap_or(figure.hidden_parts),
            height: figure.height * style.scale * view.growth(vitals),
            layer_frames: [0.0; 2],
            layer_weights: [0.0; 2],
            custom: style.custom,
        };
        let hurt = view.crowd.agents.wounds[slot].hurt;
        if hurt != 0 {
            look.since_hit = self.seconds((view.tick as u32).wrapping_sub(hurt));
        }
        if self.has_effects {
            let bit = |held: &Applied| 1u32.checked_shl(held.effect.into()).unwrap_or(0);
            let bits = view.crowd.agents.effects.row(slot).iter().fold(0, |bits, held| bits | bit(held));
            look.effects = (bits & FLOAT_BITS) as f32;
        }
        if vitals.has(VitalFlags::DYING) {
            let ticks = unit.dying_ticks.saturating_sub(view.crowd.agents.fights[slot].cooldown);
            look.since_died = self.seconds(ticks.into());
        }
        look
    }
}

impl DrawList {
    pub(super) fn write(&mut self, view: &View, bakes: &[&BakedClips], alpha: f32) {
        let mut count = self.skeletons.len();
        for group in &mut self.groups {
            group.records = count..count + group.agents.len();
            count = group.records.end;
        }
        storage::resize(&mut self.records, count, DrawRecord::default());
        storage::resize(&mut self.looks, if self.options.looks { count } else { 0 }, DrawLook::default());

        let tick_seconds = view.content.tick_seconds();
        let Self { styles, figures, .. } = self;
        let has_effects = view.content.effects().len() > 0;
        let writer = Writer { view, styles, figures, alpha, tick_seconds, has_effects };
        let bake_of = |unit: usize| figures[unit].map(|figure| bakes[figure.bake]);
        for (index, &agent) in self.skeletons.iter().enumerate() {
            let records = &mut self.records[index..=index];
            let looks = self.looks.get_mut(index..=index).unwrap_or_default();
            records.fill(DrawRecord::default());
            looks.fill(DrawLook::default());
            if agent.is_some()
                && let Some(bake) = bake_of(view.crowd.agents.vitals[agent.slot()].unit.into())
            {
                writer.write(bake, &[agent], records, looks);
            }
        }
        let levels = self.options.level_sizes.len();
        for (index, group) in self.groups.iter().enumerate().filter(|(_, group)| !group.agents.is_empty()) {
            let present = group.agents.len() - group.corpses.len();
            let records = &mut self.records[group.records.clone()];
            let looks = self.looks.get_mut(group.records.clone()).unwrap_or_default();
            writer.write(bakes[index / levels % bakes.len()], &group.agents[..present], records, looks);
            for (at, &corpse) in (present..).zip(&group.corpses) {
                let corpse = &self.corpses.lying[corpse];
                records[at] = corpse.record;
                if let Some(look) = looks.get_mut(at) {
                    *look = corpse.look_after(view.tick.saturating_sub(corpse.tick) as f32 * tick_seconds);
                }
            }
        }
        for corpse in &mut self.corpses.dying {
            if let Some(bake) = bake_of(corpse.unit) {
                let (record, look) = (std::slice::from_mut(&mut corpse.record), std::slice::from_mut(&mut corpse.look));
                writer.write(bake, &[corpse.agent], record, look);
            }
        }
        self.previous.clear();
        if self.options.previous_records {
            self.write_previous(view);
        }
    }

    fn write_previous(&mut self, view: &View) {
        storage::resize(&mut self.history, view.crowd.agents.slots(), History::default());
        self.previous.extend_from_slice(&self.records);
        let mut recall = |agents: &[EntityId], first: usize| {
            for (&agent, record) in agents.iter().zip(&mut self.previous[first..]).filter(|(agent, _)| agent.is_some())
            {
                let own = &mut self.history[agent.slot()];
                // An agent that casts a shadow comes twice in a frame.
                if own.agent != agent || own.frame != self.frame {
                    let was_drawn = own.agent == agent && own.frame + 1 == self.frame;
                    let previous = if was_drawn { own.latest } else { *record };
                    *own = History { agent, frame: self.frame, latest: *record, previous };
                }
                *record = own.previous;
            }
        };
        recall(&self.skeletons, 0);
        for group in &self.groups {
            recall(&group.agents[..group.agents.len() - group.corpses.len()], group.records.start);
        }
    }
}
