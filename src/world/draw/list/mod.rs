//! Culls a crowd, gives each agent a level of detail, and sorts the records into batches that take one draw call each.

mod camera;
mod options;

pub use camera::Camera;
pub use options::DrawListOptions;

use super::{DrawRecord, View};
use crate::crowd::Filter;
use crate::machine::BakedClips;
use crate::{EntityId, Result, math, storage};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

/// What a renderer draws of a crowd. Keep one for each camera, because it remembers the last frame.
#[derive(Debug)]
pub struct DrawList {
    options: DrawListOptions,
    /// By slot.
    memory: Vec<Memory>,
    /// For each unit type, the bake of its machine.
    bakes: Vec<Option<usize>>,
    /// For each bake, a group for each level in the view, and then one for each level of shadows.
    groups: Vec<Group>,
    candidates: Vec<Candidate>,
    skeletons: Vec<EntityId>,
    records: Vec<DrawRecord>,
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
    /// At least one.
    pub agents: &'a [EntityId],
    /// One for each agent.
    pub records: &'a [DrawRecord],
    /// The low and the high corner of a box around them.
    pub bounds: [[f32; 3]; 2],
}

/// What the last frame decided about an agent.
#[derive(Clone, Copy, Debug, Default)]
struct Memory {
    agent: EntityId,
    level: u8,
    skeleton: Skeleton,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Skeleton {
    #[default]
    None,
    /// It has won one in this frame, and is yet to be given it.
    Due,
    Held,
}

#[derive(Debug, Default)]
struct Group {
    agents: Vec<EntityId>,
    records: Range<usize>,
    low: Vec3,
    high: Vec3,
}

/// An agent that is to be drawn, or to cast a shadow.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    agent: EntityId,
    bake: usize,
    level: usize,
    /// A sphere that holds it in any pose.
    centre: Vec3,
    radius: f32,
    in_view: bool,
    casts_shadow: bool,
}

/// An agent that could have a skeleton.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    sighting: Sighting,
    /// The highest win.
    claim: f32,
}

impl Group {
    #[inline]
    fn add(&mut self, sighting: &Sighting) {
        storage::push(&mut self.agents, sighting.agent);
        self.low = self.low.min(sighting.centre - sighting.radius);
        self.high = self.high.max(sighting.centre + sighting.radius);
    }
}

impl DrawList {
    /// An empty list. [`World::update_draw_list`](crate::World::update_draw_list) fills it.
    pub fn new(options: DrawListOptions) -> Result<Self> {
        options.check()?;
        Ok(Self {
            skeletons: vec![EntityId::NONE; options.skeletons],
            options,
            memory: Vec::new(),
            bakes: Vec::new(),
            groups: Vec::new(),
            candidates: Vec::new(),
            records: Vec::new(),
        })
    }

    /// In order of bake, then the view's before the shadows', and then by level.
    pub fn batches(&self) -> impl Iterator<Item = DrawBatch<'_>> {
        let levels = self.levels();
        let groups = self.groups.iter().enumerate().filter(|(_, group)| !group.agents.is_empty());
        groups.map(move |(index, group)| DrawBatch {
            bake: index / (2 * levels),
            level: index % levels,
            shadow: index / levels % 2 == 1,
            agents: &group.agents,
            records: &self.records[group.records.clone()],
            bounds: [group.low.into(), group.high.into()],
        })
    }

    /// The records of all batches, one batch after another, for a single upload.
    pub fn records(&self) -> &[DrawRecord] {
        &self.records
    }

    /// The agent that each of the host's skeletons shows, or [`EntityId::NONE`]. Those agents are in no batch, and each
    /// keeps its skeleton for as long as it has one.
    pub fn skeletons(&self) -> &[EntityId] {
        &self.skeletons
    }

    fn levels(&self) -> usize {
        self.options.level_sizes.len()
    }

    fn start_frame(&mut self, view: &View, bakes: &[&BakedClips]) {
        self.bakes.clear();
        for animator in &view.content.animators {
            let machine = animator.as_ref().map(|animator| &animator.machine);
            self.bakes.push(machine.and_then(|own| bakes.iter().position(|bake| Arc::ptr_eq(&bake.machine, own))));
        }
        self.groups.resize_with(bakes.len() * 2 * self.levels(), Group::default);
        for group in &mut self.groups {
            group.agents.clear();
            group.low = Vec3::MAX;
            group.high = Vec3::MIN;
        }
        storage::resize(&mut self.memory, view.crowd.agents.slots(), Memory::default());
        self.candidates.clear();
    }

    fn sort_agents(&mut self, view: &View, camera: &Camera, alpha: f32) {
        let visible = Filter::visible();
        for (slot, vitals) in view.crowd.agents.present().filter(|(_, vitals)| visible.takes(vitals)) {
            let Some(bake) = self.bakes[usize::from(vitals.unit)] else { continue };
            let unit = &view.content.units[usize::from(vitals.unit)];
            let centre = view.stance(slot, alpha).position + Vec3::Y * (0.5 * unit.height);
            let radius = unit.culling_radius();
            let distance = camera.distance(centre);
            let size = camera.size(unit.height, distance);

            let (agent, before) = (vitals.id(slot), self.memory[slot]);
            let is_known = before.agent == agent;
            let level = self.options.level(size, is_known.then_some(before.level.into()));
            self.memory[slot] = Memory { agent, level: level as u8, skeleton: Skeleton::None };
            if level == self.levels() {
                continue;
            }

            let outside = camera.outside_by(centre) - radius;
            let casts_shadow = distance < self.options.shadow_distance && outside <= self.options.shadow_length;
            let sighting = Sighting { agent, bake, level, centre, radius, in_view: outside <= 0.0, casts_shadow };
            if level == 0 && sighting.in_view && !self.skeletons.is_empty() {
                let holds_one = is_known && before.skeleton == Skeleton::Held;
                let advantage = if holds_one { 1.0 + self.options.hysteresis } else { 1.0 };
                self.candidates.push(Candidate { sighting, claim: size * advantage });
            } else {
                self.add(&sighting);
            }
        }
    }

    #[inline]
    fn add(&mut self, sighting: &Sighting) {
        let levels = self.levels();
        let groups = &mut self.groups[sighting.bake * 2 * levels..];
        if sighting.in_view {
            groups[sighting.level].add(sighting);
        }
        if sighting.casts_shadow {
            groups[levels + sighting.level.max(self.options.shadow_level).min(levels - 1)].add(sighting);
        }
    }

    fn hand_out_skeletons(&mut self) {
        let mut candidates = std::mem::take(&mut self.candidates);
        let slot = |candidate: &Candidate| candidate.sighting.agent.slot();
        candidates.sort_unstable_by(|a, b| b.claim.total_cmp(&a.claim).then(slot(a).cmp(&slot(b))));
        let (winners, others) = candidates.split_at(self.skeletons.len().min(candidates.len()));
        for other in others {
            self.add(&other.sighting);
        }
        for winner in winners {
            self.memory[slot(winner)].skeleton = Skeleton::Due;
        }
        for holder in &mut self.skeletons {
            match self.memory.get_mut(holder.slot()) {
                Some(own) if own.agent == *holder && own.skeleton == Skeleton::Due => own.skeleton = Skeleton::Held,
                _ => *holder = EntityId::NONE,
            }
        }
        let mut free = self.skeletons.iter_mut().filter(|holder| **holder == EntityId::NONE);
        for winner in winners {
            let own = &mut self.memory[slot(winner)];
            if own.skeleton == Skeleton::Due
                && let Some(holder) = free.next()
            {
                *holder = own.agent;
                own.skeleton = Skeleton::Held;
            }
        }
        self.candidates = candidates;
    }
}

impl View<'_> {
    pub fn update_draw_list(
        &self,
        list: &mut DrawList,
        camera: &Camera,
        bakes: &[&BakedClips],
        alpha: f32,
    ) -> Result<()> {
        math::check_range("alpha", alpha, 0.0, 1.0)?;
        list.start_frame(self, bakes);
        list.sort_agents(self, camera, alpha);
        list.hand_out_skeletons();
        let mut count = 0;
        for group in &mut list.groups {
            group.records = count..count + group.agents.len();
            count = group.records.end;
        }
        storage::resize(&mut list.records, count, DrawRecord::default());
        let groups_of_a_bake = 2 * list.levels();
        for (groups, bake) in list.groups.chunks(groups_of_a_bake).zip(bakes) {
            for group in groups.iter().filter(|group| !group.agents.is_empty()) {
                self.draw_records(bake, &group.agents, alpha, &mut list.records[group.records.clone()])?;
            }
        }
        Ok(())
    }
}
