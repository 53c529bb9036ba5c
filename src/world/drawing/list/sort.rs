//! Decides who is drawn, and at which level. Agents go eight slots at a time, and corpses by the plain rules one by one.

use super::group::{Group, Spheres};
use super::skeletons::Holding;
use super::{Camera, DrawList, Figure, View};
use crate::agents::{VitalFlags, Vitals};
use crate::lanes::{self, GROUP, gather};
use crate::machine::BakedClips;
use crate::simd::{dispatch, prefetch};
use crate::{EntityId, math, storage};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3A;
use std::sync::Arc;

/// How many groups ahead memory is asked for.
const AHEAD: usize = 12;

/// What the last frame knew of eight slots.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
    generations: [u32; GROUP],
    levels: [f32; GROUP],
}

/// What sorting needs of a unit type, as one load.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outline {
    height: f32,
    radius: f32,
    /// The group of its finest level in the view.
    first_group: f32,
    /// 1, or 0 if it is not drawn.
    scale: f32,
}

impl Outline {
    const NOTHING: Self = Self { height: 0.0, radius: 0.0, first_group: 0.0, scale: 0.0 };
}

/// An agent that is in view.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub agent: EntityId,
    first_group: usize,
    level: usize,
    /// A sphere that holds it in any pose.
    centre: Vec3A,
    radius: f32,
    casts_shadow: bool,
}

/// The items of eight slots. Past the last slot they are zeros, which `spare` holds.
#[inline(always)]
pub(super) fn eight<'a, T: Pod>(items: &'a [T], first: usize, spare: &'a mut Option<[T; GROUP]>) -> &'a [T; GROUP] {
    let items = &items[first..];
    match items.first_chunk() {
        Some(all) => all,
        None => spare.insert(std::array::from_fn(|lane| items.get(lane).copied().unwrap_or(T::zeroed()))),
    }
}

/// Asks for the items of the eight slots from one that is some way after `first`.
#[inline(always)]
pub(super) fn prefetch_group<T>(items: &[T], first: usize) {
    for byte in (0..size_of::<[T; GROUP]>()).step_by(64) {
        prefetch(items.as_ptr().wrapping_add(first + AHEAD * GROUP).wrapping_byte_add(byte));
    }
}

impl View<'_> {
    /// The points of [`View::stance`] for eight slots, by axis.
    #[inline(always)]
    pub(super) fn points<S: Simd>(&self, simd: S, first: usize, alpha: f32) -> [f32x8<S>; 3] {
        let (mut spare_bodies, mut spare_befores) = (None, None);
        prefetch_group(&self.crowd.agents.bodies, first);
        let bodies = eight(&self.crowd.agents.bodies, first, &mut spare_bodies).each_ref();
        let ([x, z, _, _], [_, height, _, lift]) = (gather(simd, bodies, 0), gather(simd, bodies, 6));
        if self.before(first, alpha).is_none() {
            return [x, height + lift, z];
        }
        prefetch_group(&self.drawing.before, first);
        let befores = eight(&self.drawing.before, first, &mut spare_befores).each_ref();
        let ([from_x, from_z, _, _], [_, _, _, from_y]) = (gather(simd, befores, 0), gather(simd, befores, 1));
        let rest = 1.0 - alpha;
        [from_x * rest + x * alpha, from_y * rest + (height + lift) * alpha, from_z * rest + z * alpha]
    }
}

impl DrawList {
    pub(super) fn start_frame(&mut self, view: &View, bakes: &[&BakedClips]) {
        self.frame += 1;
        self.figures.clear();
        self.outlines.clear();
        for (index, (unit, animator)) in view.content.units.iter().zip(&view.content.animators).enumerate() {
            let machine = animator.as_ref().map(|animator| &animator.machine);
            let bake = machine.and_then(|own| bakes.iter().position(|bake| Arc::ptr_eq(&bake.machine, own)));
            let hidden_parts = self.unit_parts.get(index).copied().unwrap_or(Some(0));
            let Some((bake, hidden_parts)) = bake.zip(hidden_parts) else {
                self.figures.push(None);
                self.outlines.push(Outline::NOTHING);
                continue;
            };
            let height = math::max(unit.height, unit.scale * view.content.unit_mesh_height(index));
            let radius = math::max(height, unit.culling_radius());
            self.figures.push(Some(Figure { bake, height, hidden_parts: hidden_parts as f32 }));
            self.outlines.push(Outline { height, radius, first_group: (bake * self.levels()) as f32, scale: 1.0 });
        }
        self.groups.resize_with(bakes.len() * 2 * self.levels(), Group::default);
        self.groups.iter_mut().for_each(Group::clear);
        let slots = view.crowd.agents.slots();
        storage::resize(&mut self.memory, slots.div_ceil(GROUP), Memory::default());
        storage::resize(&mut self.holdings, if self.skeletons.is_empty() { 0 } else { slots }, Holding::None);
        self.candidates.clear();
    }

    pub(super) fn sort_agents(&mut self, view: &View, camera: &Camera, alpha: f32) {
        dispatch!(view.level, simd => {
            for first in (0..view.crowd.agents.slots()).step_by(GROUP) {
                self.sort_eight(simd, view, camera, alpha, first);
            }
        });
    }

    #[inline(always)]
    fn sort_eight<S: Simd>(&mut self, simd: S, view: &View, camera: &Camera, alpha: f32, first: usize) {
        let mut spare = None;
        prefetch_group(&view.crowd.agents.vitals, first);
        let vitals = eight(&view.crowd.agents.vitals, first, &mut spare);
        let [generations, _, words, variants] = gather(simd, vitals.each_ref(), 0);
        let (generations, flags): (u32x8<S>, u32x8<S>) = (generations.bitcast(), words.bitcast::<u32x8<S>>() >> 24);
        let activity = flags & u32::from((VitalFlags::PRESENT | VitalFlags::INACTIVE).bits());
        let active = activity.simd_eq(u32::from(VitalFlags::PRESENT.bits()));
        if !active.any_true() {
            return;
        }
        let (mut outlines, mut agents) = ([&Outline::NOTHING; GROUP], [EntityId::NONE; GROUP]);
        for lane in 0..GROUP {
            outlines[lane] = self.outlines.get(usize::from(vitals[lane].unit)).unwrap_or(&Outline::NOTHING);
            agents[lane] = vitals[lane].id(first + lane);
        }
        let [height, radius, first_group, mut scale] = gather(simd, outlines, 0);
        let has_variants = variants.bitcast::<u32x8<S>>().simd_ne(0).any_true();
        if has_variants || !self.styles.is_empty() || self.options.seen_by.is_some() {
            let drawn = (active & scale.simd_gt(0.0)).to_bitmask();
            scale = f32x8::load_array(simd, self.scales(view, first, vitals, drawn));
        }
        let shown = active & scale.simd_gt(0.0);
        let (height, [x, y, z]) = (height * scale, view.points(simd, first, alpha));
        let spheres = Spheres { centre: [x, y + height * 0.5, z], radius: radius * scale };
        let squared_distance = camera.squared_distances(spheres.centre);
        let size = camera.sizes(height, squared_distance);

        let memory = &mut self.memory[first / GROUP];
        let (known, before) = (u32x8::load_array(simd, memory.generations), f32x8::load_array(simd, memory.levels));
        let level = self.options.levels(size, before, known.simd_eq(generations));
        shown.select(generations, known).store_array(&mut memory.generations);
        shown.select(level, before).store_array(&mut memory.levels);

        if self.options.corpses > 0 {
            let dying = shown & (flags & u32::from(VitalFlags::DYING.bits())).simd_ne(0);
            for lane in lanes::each(dying.to_bitmask()) {
                self.corpses.note_dying(agents[lane], vitals[lane].unit.into(), view.tick, spheres.radius[lane]);
            }
        }
        let shown = shown & level.simd_lt(self.levels() as f32);
        let outside = camera.outside_by_each(spheres.centre) - spheres.radius;
        let is_near = squared_distance.simd_lt(self.options.shadow_distance * self.options.shadow_distance);
        let mut in_view = shown & outside.simd_le(0.0);
        let mut casts_shadow = shown & is_near & outside.simd_le(self.options.shadow_length);
        if !self.skeletons.is_empty() {
            let candidates = in_view & level.simd_eq(0.0);
            for lane in lanes::each(candidates.to_bitmask()) {
                let sighting = Sighting {
                    agent: agents[lane],
                    first_group: first_group[lane] as usize,
                    level: 0,
                    centre: Vec3A::from(spheres.centre.map(|axis| axis[lane])),
                    radius: spheres.radius[lane],
                    casts_shadow: casts_shadow.to_bitmask() >> lane & 1 != 0,
                };
                self.add_candidate(sighting, size[lane]);
            }
            in_view &= !candidates;
            casts_shadow &= !candidates;
        }
        self.add_each(in_view, first_group + level, &agents, &spheres);
        if casts_shadow.any_true() {
            let level = lanes::max(level, self.shadow_level(0) as f32);
            self.add_each(casts_shadow, first_group + level + (self.groups.len() / 2) as f32, &agents, &spheres);
        }
    }

    /// The size at which the agent of each of some lanes is drawn, against its unit type's. It is 0 for one in the fog.
    #[inline(never)]
    fn scales(&self, view: &View, first: usize, vitals: &[Vitals; GROUP], lanes: u64) -> [f32; GROUP] {
        let mut scales = [0.0; GROUP];
        for lane in lanes::each(lanes) {
            scales[lane] = self.styles.of(vitals[lane].id(first + lane)).scale * view.growth(&vitals[lane]);
        }
        if let Some(team) = self.options.seen_by {
            let cx = view.simulation.context();
            for lane in lanes::each(lanes) {
                if !view.crowd.fog.shows(&cx, team as u8, view.crowd.agents.figure(first + lane)) {
                    scales[lane] = 0.0;
                }
            }
        }
        scales
    }

    /// Adds the chosen of eight agents to their groups. Neighbours are mostly in one.
    #[inline(always)]
    fn add_each<S: Simd>(
        &mut self,
        mut chosen: mask32x8<S>,
        groups: f32x8<S>,
        agents: &[EntityId; GROUP],
        spheres: &Spheres<S>,
    ) {
        while chosen.any_true() {
            let group = groups[chosen.to_bitmask().trailing_zeros() as usize % GROUP];
            let alike = chosen & groups.simd_eq(group);
            self.groups[group as u32 as usize].add_each(alike, agents, spheres);
            chosen &= !alike;
        }
    }

    pub(super) fn add(&mut self, sighting: &Sighting) {
        let &Sighting { agent, first_group, level, centre, radius, casts_shadow } = sighting;
        self.groups[first_group + level].add(agent, centre, radius);
        if casts_shadow {
            let group = self.groups.len() / 2 + first_group + self.shadow_level(level);
            self.groups[group].add(agent, centre, radius);
        }
    }

    fn shadow_level(&self, level: usize) -> usize {
        level.max(self.options.shadow_level).min(self.levels() - 1)
    }

    pub(super) fn sort_corpses(&mut self, camera: &Camera) {
        let levels = self.levels();
        for (index, corpse) in self.corpses.lying.iter_mut().enumerate() {
            let Some(&Some(Figure { bake, .. })) = self.figures.get(corpse.unit) else { continue };
            let centre = corpse.centre();
            let size = camera.size(corpse.look.height, camera.squared_distance(centre));
            let level = self.options.level(size, corpse.level);
            corpse.level = Some(level);
            if level < levels && camera.outside_by(centre) <= corpse.radius {
                let group = &mut self.groups[bake * levels + level];
                group.add(corpse.agent, centre, corpse.radius);
                group.corpses.push(index);
            }
        }
    }
}
