//! Decides who is drawn, at which level, and who has a skeleton.

use super::{Camera, DrawList, Figure, Group, View};
use crate::crowd::VitalFlags;
use crate::machine::BakedClips;
use crate::{EntityId, math, storage};
use glam::Vec3A;
use std::ops::Range;
use std::sync::Arc;

/// What the last frame knew of an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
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

/// An agent that is to be drawn, or to cast a shadow.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    agent: EntityId,
    bake: usize,
    level: usize,
    /// A sphere that holds it in any pose.
    centre: Vec3A,
    radius: f32,
    in_view: bool,
    casts_shadow: bool,
    /// Its place among the corpses, if it is one.
    corpse: Option<usize>,
}

/// An agent that could have a skeleton.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    sighting: Sighting,
    /// The highest win.
    claim: f32,
}

impl Group {
    #[inline(always)]
    fn add(&mut self, sighting: &Sighting) {
        storage::push(&mut self.agents, sighting.agent);
        if let Some(corpse) = sighting.corpse {
            self.corpses.push(corpse);
        }
        self.low = self.low.min(sighting.centre - sighting.radius);
        self.high = self.high.max(sighting.centre + sighting.radius);
    }
}

impl DrawList {
    pub(super) fn start_frame(&mut self, view: &View, bakes: &[&BakedClips]) {
        self.frame += 1;
        self.bands.clear();
        self.bands.extend((0..=self.options.level_sizes.len()).map(|level| self.options.band(level)));
        self.figures.clear();
        for (index, (unit, animator)) in view.content.units.iter().zip(&view.content.animators).enumerate() {
            let machine = animator.as_ref().map(|animator| &animator.machine);
            let bake = machine.and_then(|own| bakes.iter().position(|bake| Arc::ptr_eq(&bake.machine, own)));
            let hidden_parts = self.unit_parts.get(index).copied().unwrap_or(Some(0));
            self.figures.push(bake.zip(hidden_parts).map(|(bake, hidden_parts)| {
                let height = math::max(unit.height, unit.scale * view.content.unit_mesh_height(index));
                Figure {
                    bake,
                    height,
                    radius: math::max(height, unit.culling_radius()),
                    hidden_parts: hidden_parts as f32,
                }
            }));
        }
        self.groups.resize_with(bakes.len() * 2 * self.levels(), Group::default);
        for group in &mut self.groups {
            group.agents.clear();
            group.corpses.clear();
            group.low = Vec3A::MAX;
            group.high = Vec3A::MIN;
        }
        storage::resize(&mut self.memory, view.crowd.agents.slots(), Memory::default());
        self.candidates.clear();
    }

    pub(super) fn sort_agents(&mut self, view: &View, camera: &Camera, alpha: f32) {
        let (agents, cx) = (&view.crowd.agents, view.simulation.context());
        let seen_by = self.options.seen_by.map(|team| team as u8);
        for (slot, vitals) in agents.present().filter(|(_, vitals)| !vitals.has(VitalFlags::INACTIVE)) {
            let Some(figure) = self.figures[usize::from(vitals.unit)] else { continue };
            let agent = vitals.id(slot);
            let scale = self.styles.of(agent).scale * view.growth(vitals);
            if scale == 0.0 || seen_by.is_some_and(|team| !view.crowd.fog.shows(&cx, team, agents.figure(slot))) {
                continue;
            }
            let (height, radius) = (figure.height * scale, figure.radius * scale);
            let centre = Vec3A::from(view.stance(slot, alpha).position) + Vec3A::Y * (0.5 * height);
            let squared_distance = camera.squared_distance(centre);
            let (over, under) = camera.squared_size(height, squared_distance);
            let is_in = |band: &Range<f32>| band.start * under <= over && over < band.end * under;

            let before = self.memory[slot];
            let mut level = usize::from(before.level);
            if before.agent != agent || !self.bands.get(level).is_some_and(is_in) {
                let size = camera.size(height, squared_distance);
                level = self.options.level(size, (before.agent == agent).then_some(level));
            }
            self.memory[slot] = Memory { agent, level: level as u8, skeleton: Skeleton::None };

            if vitals.has(VitalFlags::DYING) && self.options.corpses > 0 {
                self.corpses.note_dying(agent, vitals.unit.into(), view.tick, radius);
            }
            if level == self.levels() {
                continue;
            }
            let (in_view, casts_shadow) = self.options.shows(camera.outside_by(centre) - radius, squared_distance);
            let sighting =
                Sighting { agent, bake: figure.bake, level, centre, radius, in_view, casts_shadow, corpse: None };
            if level == 0 && in_view && !self.skeletons.is_empty() {
                let holds_one = before.agent == agent && before.skeleton == Skeleton::Held;
                let advantage = if holds_one { 1.0 + self.options.hysteresis } else { 1.0 };
                let claim = camera.size(height, squared_distance) * advantage;
                self.candidates.push(Candidate { sighting, claim });
            } else {
                self.add(&sighting);
            }
        }
    }

    pub(super) fn sort_corpses(&mut self, camera: &Camera) {
        for index in 0..self.corpses.lying.len() {
            let corpse = &mut self.corpses.lying[index];
            let Some(&Some(Figure { bake, .. })) = self.figures.get(corpse.unit) else { continue };
            let (agent, centre, radius) = (corpse.agent, corpse.centre(), corpse.radius);
            let squared_distance = camera.squared_distance(centre);
            let level = self.options.level(camera.size(corpse.look.height, squared_distance), corpse.level);
            corpse.level = Some(level);
            if level < self.levels() {
                let (in_view, _) = self.options.shows(camera.outside_by(centre) - radius, squared_distance);
                let corpse = Some(index);
                self.add(&Sighting { agent, bake, level, centre, radius, in_view, casts_shadow: false, corpse });
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, sighting: &Sighting) {
        let levels = self.levels();
        let first = sighting.bake * levels;
        if sighting.in_view {
            self.groups[first + sighting.level].add(sighting);
        }
        if sighting.casts_shadow {
            let level = sighting.level.max(self.options.shadow_level).min(levels - 1);
            let shadows = self.groups.len() / 2;
            self.groups[shadows + first + level].add(sighting);
        }
    }

    pub(super) fn hand_out_skeletons(&mut self) {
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
