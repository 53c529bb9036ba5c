//! Culls a crowd, gives each agent a level of detail, and sorts the records into batches that take one draw call each.

mod camera;
mod corpses;
mod group;
mod look;
mod options;
mod props;
mod skeletons;
mod sort;
mod sprites;
mod write;

pub use camera::Camera;
pub use look::{DrawLook, StyleField};
pub use options::DrawListOptions;
pub use sprites::Sprite;

use super::{DrawRecord, View};
use crate::agents::Vitals;
use crate::error::{ensure, item};
use crate::machine::BakedClips;
use crate::{EntityId, Result, World, math};
use corpses::{Corpse, Corpses};
use group::Group;
use look::{FLOAT_BITS, Styles};
use skeletons::{Candidate, Holding};
use sort::{Memory, Outline};
use sprites::Sprites;

/// What a renderer draws of a crowd. Keep one for each camera, because it remembers the last frame.
#[derive(Debug)]
pub struct DrawList {
    options: DrawListOptions,
    /// By group of slots.
    memory: Vec<Memory>,
    /// By slot, if it has skeletons.
    holdings: Vec<Holding>,
    styles: Styles,
    /// By unit type, up to the last that was set: the parts that it hides, if it is drawn at all.
    unit_parts: Vec<Option<u32>>,
    corpses: Corpses<Corpse>,
    sprites: Sprites,
    /// By unit type, for those whose machines have bakes.
    figures: Vec<Option<Figure>>,
    outlines: Vec<Outline>,
    /// A group for each bake and level in the view, and then as many for shadows.
    groups: Vec<Group>,
    candidates: Vec<Candidate>,
    skeletons: Vec<EntityId>,
    record_count: usize,
    /// These two are empty if the host took them.
    records: Vec<DrawRecord>,
    looks: Vec<DrawLook>,
    previous: Vec<DrawRecord>,
    /// By slot, if the options ask for previous records.
    history: Vec<write::History>,
    /// How many times it has been updated.
    frame: u64,
}

/// Agents that are drawn with one mesh and one texture of clips.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawBatch<'a> {
    /// The index of their bake, among those that the list was updated with.
    pub bake: usize,
    /// 0 is the finest.
    pub level: usize,
    /// Whether it is drawn into shadow maps and not into the view.
    pub shadow: bool,
    /// At least one. Corpses come last, and the world no longer knows their ids.
    pub agents: &'a [EntityId],
    /// One for each agent, or none if they went into the host's arrays.
    pub records: &'a [DrawRecord],
    /// Where those start among the whole list's records, looks and previous records.
    pub first: usize,
    /// The low and the high corner of a box around them.
    pub bounds: [[f32; 3]; 2],
}

/// How a unit type is drawn.
#[derive(Clone, Copy, Debug)]
struct Figure {
    bake: usize,
    /// The unit type's, or that of its character's meshes if they are taller.
    height: f32,
    hidden_parts: f32,
}

impl DrawList {
    /// An empty list. [`World::update_draw_list`] fills it.
    pub fn new(options: DrawListOptions) -> Result<Self> {
        options.check()?;
        Ok(Self {
            skeletons: vec![EntityId::NONE; options.skeletons],
            options,
            memory: Vec::new(),
            styles: Styles::default(),
            unit_parts: Vec::new(),
            corpses: Corpses::default(),
            sprites: Sprites::default(),
            holdings: Vec::new(),
            outlines: Vec::new(),
            record_count: 0,
            figures: Vec::new(),
            groups: Vec::new(),
            candidates: Vec::new(),
            records: Vec::new(),
            looks: Vec::new(),
            previous: Vec::new(),
            history: Vec::new(),
            frame: 0,
        })
    }

    /// Takes other options from the next update on, and keeps its styles and its corpses.
    pub fn set_options(&mut self, options: DrawListOptions) -> Result<()> {
        options.check()?;
        self.skeletons.resize(options.skeletons, EntityId::NONE);
        self.corpses.limit(options.corpses);
        self.sprites.corpses.limit(options.corpses);
        self.groups.clear();
        self.options = options;
        Ok(())
    }

    /// The view's and then the shadows', each in order of bake and then of level.
    pub fn batches(&self) -> impl Iterator<Item = DrawBatch<'_>> {
        let (levels, half) = (self.levels(), self.groups.len() / 2);
        let groups = self.groups.iter().enumerate().filter(|(_, group)| !group.agents.is_empty());
        groups.map(move |(index, group)| DrawBatch {
            bake: index % half / levels,
            level: index % levels,
            shadow: index >= half,
            agents: &group.agents,
            records: self.records.get(group.records.clone()).unwrap_or_default(),
            first: group.records.start,
            bounds: group.bounds(),
        })
    }

    /// How many records the last update wrote, here or into the host's arrays.
    pub fn record_count(&self) -> usize {
        self.record_count
    }

    /// All its records, for a single upload: one for each skeleton, and then one batch after another.
    /// That of a free skeleton is all zeros.
    pub fn records(&self) -> &[DrawRecord] {
        &self.records
    }

    /// One for each record, or none if the options do not ask for them.
    pub fn looks(&self) -> &[DrawLook] {
        &self.looks
    }

    /// For each record, that of the same agent in the last frame, for motion vectors. One that was not drawn then has its
    /// present record. There are none if the options do not ask for them.
    pub fn previous_records(&self) -> &[DrawRecord] {
        &self.previous
    }

    /// The agent that each of the host's skeletons shows, or [`EntityId::NONE`]. Those agents are in no batch, and each
    /// keeps its skeleton for as long as it has one.
    pub fn skeletons(&self) -> &[EntityId] {
        &self.skeletons
    }

    /// Sets one field of some agents' styles, to one value for all or one for each. Agents that are gone are left out.
    pub fn set_style(&mut self, world: &World, agents: &[EntityId], field: StyleField, values: &[f32]) -> Result<()> {
        field.check(agents.len(), values)?;
        for (&agent, value) in agents.iter().zip(values.chunks_exact(field.floats()).cycle()) {
            if world.contains(agent) {
                self.styles.set(agent, field, value);
            }
        }
        Ok(())
    }

    /// Sets whether a unit type is drawn, and the parts that its agents hide unless their own styles say otherwise.
    /// There is a bit for each of 24.
    pub fn set_unit(&mut self, unit: usize, is_drawn: bool, hidden_parts: u32) -> Result<()> {
        ensure!(unit <= u16::MAX.into(), Argument, "there is no unit type {unit}");
        ensure!(hidden_parts <= FLOAT_BITS, Argument, "only 24 parts can be hidden");
        self.unit_parts.resize(self.unit_parts.len().max(unit + 1), Some(0));
        self.unit_parts[unit] = is_drawn.then_some(hidden_parts);
        Ok(())
    }

    /// Forgets its styles, its corpses and the last frame. Call it after loading a save, in which an id may be another
    /// agent's.
    pub fn forget(&mut self) {
        self.styles = Styles::default();
        self.forget_frames();
    }

    /// Forgets its corpses and the last frame, and keeps its styles. Call it after reloading content.
    pub fn forget_frames(&mut self) {
        self.corpses = Corpses::default();
        self.sprites.corpses = Corpses::default();
        self.memory.clear();
        self.holdings.clear();
        self.history.clear();
    }

    fn levels(&self) -> usize {
        self.options.level_sizes.len()
    }
}

impl View<'_> {
    /// How many times its unit type's size an agent has been made.
    #[inline(always)]
    fn growth(&self, vitals: &Vitals) -> f32 {
        if vitals.variant == 0 {
            return 1.0;
        }
        self.units[vitals.unit_index()].scale / self.units[usize::from(vitals.unit)].scale
    }

    pub fn update_draw_list(
        &self,
        list: &mut DrawList,
        camera: &Camera,
        bakes: &[&BakedClips],
        alpha: f32,
        records: &mut [DrawRecord],
        looks: &mut [DrawLook],
    ) -> Result<()> {
        math::check_range("alpha", alpha, 0.0, 1.0)?;
        if let Some(team) = list.options.seen_by {
            item("team", &self.content.teams, team)?;
        }
        let vitals = &self.crowd.agents.vitals[..];
        list.corpses.lay_out(list.options.corpses, |corpse| Vitals::present(vitals, corpse.agent).is_none());
        list.start_frame(self, bakes);
        list.sort_agents(self, camera, alpha);
        list.hand_out_skeletons();
        list.sort_corpses(camera);
        list.write(self, bakes, alpha, records, looks);
        Ok(())
    }
}
