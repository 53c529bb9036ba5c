//! Writes the records and the looks of those who are drawn.

use super::look::Styles;
use super::{DrawList, DrawLook, DrawRecord, Figure, View};
use crate::machine::BakedClips;
use crate::simd::prefetch;
use crate::world::drawing::TRANSFORMS;
use crate::{EntityId, storage};

/// How many agents ahead memory is asked for.
const AHEAD: usize = 32;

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
    /// Whether the content has any.
    has_effects: bool,
}

impl Writer<'_> {
    /// `looks` may be empty.
    fn write(&self, bake: &BakedClips, agents: &[EntityId], records: &mut [DrawRecord], looks: &mut [DrawLook]) {
        let looks = looks.chunks_mut(TRANSFORMS).chain(std::iter::repeat_with(Default::default));
        let parts = agents.chunks(TRANSFORMS).zip(records.chunks_mut(TRANSFORMS)).zip(looks);
        self.view.workers.for_each(parts, |((agents, records), looks)| {
            self.view.write_records(bake, agents, self.alpha, records);
            self.write_looks(agents, looks);
            if !self.styles.is_empty() {
                self.view.apply_styles(self.styles, agents, records, looks);
            }
            if self.has_effects {
                self.view.add_effects(agents, looks);
            }
            if let Some(layer) = bake.layer() {
                self.add_layer(bake, layer, agents, looks);
            }
        });
    }

    /// Writes looks with no style, effect or upper layer.
    fn write_looks(&self, agents: &[EntityId], looks: &mut [DrawLook]) {
        let view = self.view;
        let (vitals, wounds, figures) = (&view.crowd.agents.vitals[..], &view.crowd.agents.wounds[..], self.figures);
        for (&agent, look) in agents.iter().zip(looks) {
            let slot = agent.slot();
            prefetch(std::ptr::from_ref(look).wrapping_add(AHEAD));
            prefetch(wounds.as_ptr().wrapping_add(slot + 2 * AHEAD));
            let vitals = &vitals[slot];
            let Some(figure) = &figures[usize::from(vitals.unit)] else { continue };
            *look = DrawLook {
                hidden_parts: figure.hidden_parts,
                height: figure.height * view.growth(vitals),
                ..view.look(agent, self.alpha)
            };
        }
    }

    fn add_layer(&self, bake: &BakedClips, layer: usize, agents: &[EntityId], looks: &mut [DrawLook]) {
        for (&agent, look) in agents.iter().zip(looks) {
            if self.view.crowd.playback.stacks.row(agent.slot())[layer].base.weight > 0.0 {
                let stack = self.view.stack(&bake.machine, agent.slot(), layer, self.alpha);
                (look.layer_frames, look.layer_weights) = bake.layer_frames(&stack);
            }
        }
    }
}

impl DrawList {
    /// Writes into the host's arrays if they have room, and otherwise into its own.
    pub(super) fn write(
        &mut self,
        view: &View,
        bakes: &[&BakedClips],
        alpha: f32,
        records: &mut [DrawRecord],
        looks: &mut [DrawLook],
    ) {
        let mut count = self.skeletons.len();
        for group in &mut self.groups {
            group.records = count..count + group.agents.len();
            count = group.records.end;
        }
        self.record_count = count;
        let look_count = if self.options.looks { count } else { 0 };
        let (mut own_records, mut own_looks) = (std::mem::take(&mut self.records), std::mem::take(&mut self.looks));
        let (records, looks) = if count <= records.len() && look_count <= looks.len() {
            own_records.clear();
            own_looks.clear();
            (&mut records[..count], &mut looks[..look_count])
        } else {
            storage::resize(&mut own_records, count, DrawRecord::default());
            storage::resize(&mut own_looks, look_count, DrawLook::default());
            (&mut own_records[..], &mut own_looks[..])
        };
        self.write_present(view, bakes, alpha, records, looks);
        self.previous.clear();
        if self.options.previous_records {
            self.write_previous(view, records);
        }
        self.records = own_records;
        self.looks = own_looks;
    }

    /// `looks` may be empty.
    fn write_present(
        &mut self,
        view: &View,
        bakes: &[&BakedClips],
        alpha: f32,
        records: &mut [DrawRecord],
        looks: &mut [DrawLook],
    ) {
        let tick_seconds = view.content.tick_seconds();
        let Self { styles, figures, .. } = self;
        let has_effects = view.content.effects().len() > 0;
        let writer = Writer { view, styles, figures, alpha, has_effects };
        let bake_of = |unit: usize| figures[unit].map(|figure| bakes[figure.bake]);
        for (index, &agent) in self.skeletons.iter().enumerate() {
            let records = &mut records[index..=index];
            let looks = looks.get_mut(index..=index).unwrap_or_default();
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
            let records = &mut records[group.records.clone()];
            let looks = looks.get_mut(group.records.clone()).unwrap_or_default();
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
    }

    fn write_previous(&mut self, view: &View, records: &[DrawRecord]) {
        storage::resize(&mut self.history, view.crowd.agents.slots(), History::default());
        self.previous.extend_from_slice(records);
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
