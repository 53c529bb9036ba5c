//! Makes agents' sprites, with no style: eight at a time, and by the plain rules for the few that those get wrong.

use super::Sprite;
use crate::agents::{VitalFlags, Vitals};
use crate::column::CHUNK;
use crate::lanes::{self, GROUP, Quads, gather};
use crate::machine::{ClipTime, Cut, Trace, clip_times};
use crate::simd::prefetch;
use crate::world::drawing::View;
use crate::world::drawing::list::sort::{eight, prefetch_group};
use crate::{Content, math};
use bytemuck::Zeroable;
use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use glam::Vec2;

/// The cuts of every state of every unit type.
#[derive(Debug, Default)]
pub(super) struct Cuts {
    all: Vec<Cut>,
    /// By unit type, where its own start. One that has no machine has a single cut.
    firsts: Vec<usize>,
}

impl Cuts {
    pub fn fill(&mut self, content: &Content) {
        self.all.clear();
        self.firsts.clear();
        for animator in &content.animators {
            self.firsts.push(self.all.len());
            match animator {
                Some(animator) => self.all.extend(animator.machine.cuts()),
                None => self.all.push(Cut::zeroed()),
            }
        }
    }
}

/// What eight slots take from their unit types.
pub(super) struct Kinds<S: Simd> {
    scale: f32x8<S>,
    full_health: f32x8<S>,
    first_cut: u32x8<S>,
    /// These two have a bit for each lane.
    pub drawn: u64,
    animated: u64,
}

/// The sprites of eight slots.
pub(super) struct EightSprites {
    places: Quads,
    words: Quads,
    /// A bit for each lane that is right.
    pub simple: u64,
}

impl EightSprites {
    /// Writes the sprite of a lane that is `simple`. A copy of the whole would have to wait for its two halves.
    #[inline(always)]
    pub fn write(&self, lane: usize, sprite: &mut Sprite) {
        self.places.store(lane, sprite, 0);
        self.words.store(lane, sprite, 4);
    }
}

/// The traces of neighbouring slots mostly lie side by side.
const TRACES_AHEAD: usize = 8 * GROUP;
/// A parabola through the arc tangent has this bulge, in 256ths of a turn.
const BULGE: f32 = 11.12;

/// A yaw in 256ths of a turn, to within one. `facing` may have any length.
fn direction(facing: Vec2) -> u8 {
    let (across, along) = (facing.x.abs(), facing.y.abs());
    let slope = math::min(across, along) / math::max(math::max(across, along), 1e-20);
    let eighth = slope * (32.0 + (1.0 - slope) * BULGE);
    let quarter = 32.0 + (32.0 - eighth).copysign(across - along);
    let half = 64.0 - (64.0 - quarter).copysign(facing.y);
    (half.copysign(facing.x) + 256.5) as u32 as u8
}

/// [`direction`], for eight.
#[inline(always)]
fn directions<S: Simd>(x: f32x8<S>, z: f32x8<S>) -> u32x8<S> {
    let all = |number: f32| f32x8::splat(x.simd, number);
    let (across, along) = (x.abs(), z.abs());
    let slope = lanes::min(across, along) / lanes::max(lanes::max(across, along), 1e-20);
    let eighth = slope * (all(32.0) + (all(1.0) - slope) * BULGE);
    let quarter = all(32.0) + (all(32.0) - eighth).copysign(across - along);
    let half = all(64.0) - (all(64.0) - quarter).copysign(z);
    whole(half.copysign(x) + 256.5, 511.0) & 0xff
}

/// Rounds down, into a range from 0 to `most`.
#[inline(always)]
pub(super) fn whole<S: Simd>(numbers: f32x8<S>, most: f32) -> u32x8<S> {
    lanes::min(lanes::max(numbers, 0.0), most).to_int::<i32x8<S>>().bitcast()
}

impl View<'_> {
    fn clip_time(&self, slot: usize, unit: usize, alpha: f32) -> ClipTime {
        let Some(animator) = &self.content.animators[unit] else { return ClipTime::default() };
        match self.traces(slot, 0, alpha) {
            Some((bottom, uppers)) => animator.machine.traced_clip_time(bottom, uppers, alpha),
            None => animator.machine.clip_time(self.crowd.playback.stack(slot, 0).top()),
        }
    }

    #[inline(never)]
    pub(super) fn plain_sprite(&self, slot: usize, alpha: f32) -> Sprite {
        let vitals = &self.crowd.agents.vitals[slot];
        let unit = &self.units[vitals.unit_index()];
        let ClipTime { clip, time } = self.clip_time(slot, vitals.unit.into(), alpha);
        Sprite {
            position: self.stance(slot, alpha).position.into(),
            scale: unit.scale,
            unit: vitals.unit,
            clip: clip as u16,
            time: (time * 65_536.0) as u16,
            direction: direction(self.crowd.agents.bodies[slot].facing),
            team: vitals.team,
            tint: [u8::MAX; 3],
            health: (vitals.health / unit.max_health * 255.0) as u8,
            since_hit: (self.since_hit(slot, alpha) * 100.0) as u8,
            since_died: self.since_died(slot, alpha).map_or(0, |seconds| (1.0 + seconds * 10.0) as u8),
            selected: 0,
            variety: (self.variety(vitals.id(slot)) * 256.0) as u8,
        }
    }

    /// Those of the `wanted` lanes. Neighbours are mostly alike, so it looks each unit type up once.
    #[inline(always)]
    pub(super) fn kinds<S: Simd>(
        &self,
        simd: S,
        vitals: &[Vitals; GROUP],
        mut wanted: u64,
        cuts: &Cuts,
        is_drawn: impl Fn(usize) -> bool,
    ) -> Kinds<S> {
        let [_, _, words, variants] = gather(simd, vitals.each_ref(), 0);
        let unit_indices = (words.bitcast::<u32x8<S>>() & 0xffff) + variants.bitcast::<u32x8<S>>();
        let ones = f32x8::splat(simd, 1.0);
        let mut kinds =
            Kinds { scale: ones, full_health: ones, first_cut: u32x8::splat(simd, 0), drawn: 0, animated: 0 };
        while let Some(lane) = lanes::each(wanted).next() {
            let (unit, stats) = (usize::from(vitals[lane].unit), &self.units[vitals[lane].unit_index()]);
            let is_alike = unit_indices.simd_eq(vitals[lane].unit_index() as u32);
            let alike = is_alike.to_bitmask() & wanted;
            wanted &= !alike;
            kinds.scale = is_alike.select(f32x8::splat(simd, stats.scale), kinds.scale);
            kinds.full_health = is_alike.select(f32x8::splat(simd, stats.max_health), kinds.full_health);
            kinds.first_cut = is_alike.select(u32x8::splat(simd, cuts.firsts[unit] as u32), kinds.first_cut);
            kinds.drawn |= if is_drawn(unit) { alike } else { 0 };
            kinds.animated |= if self.content.animators[unit].is_some() { alike } else { 0 };
        }
        kinds
    }

    /// For some lanes of the eight slots from `first` on, a step of no length that ends where they are now.
    #[inline(never)]
    fn still_traces(&self, first: usize, wanted: u64) -> [Trace; GROUP] {
        let mut traces = [Trace::zeroed(); GROUP];
        for lane in lanes::each(wanted) {
            let slot = first + lane;
            if let Some(animator) = &self.content.animators[usize::from(self.crowd.agents.vitals[slot].unit)] {
                traces[lane] = animator.machine.still_trace(0, &self.crowd.playback.stacks.row(slot)[0].base);
            }
        }
        traces
    }

    /// The sprites of the eight slots from `first` on, which stand at `points`.
    #[inline(always)]
    pub(super) fn eight_sprites<S: Simd>(
        &self,
        first: usize,
        vitals: &[Vitals; GROUP],
        [x, y, z]: [f32x8<S>; 3],
        kinds: &Kinds<S>,
        cuts: &Cuts,
        alpha: f32,
    ) -> EightSprites {
        let (simd, agents) = (x.simd, &self.crowd.agents);
        let known = if alpha < 1.0 { self.drawing.before.len().saturating_sub(first).min(GROUP) } else { 0 };
        let traced = kinds.animated & ((1 << known) - 1);
        let no_trace = Trace::zeroed();
        let stills;
        let mut traces = [&no_trace; GROUP];
        if traced != kinds.animated {
            stills = self.still_traces(first, kinds.animated & !traced);
            traces = stills.each_ref();
        }
        if traced != 0 {
            let layers = &self.drawing.trails[first / CHUNK].layers;
            for (lane, trace) in traces.iter_mut().enumerate() {
                if traced >> lane & 1 != 0 {
                    *trace = &layers.first(first % CHUNK + lane).bottom;
                    prefetch(std::ptr::from_ref(*trace).wrapping_add(TRACES_AHEAD));
                }
            }
        }
        let first_cuts = kinds.first_cut.to_array();
        let mut own_cuts = [&cuts.all[0]; GROUP];
        let mut varieties = [0; GROUP];
        for lane in 0..GROUP {
            own_cuts[lane] = &cuts.all[first_cuts[lane] as usize + traces[lane].state()];
            varieties[lane] = (self.variety_bits(vitals[lane].id(first + lane)) >> 32) as u32;
        }
        let (clip, time, simple) = clip_times(simd, traces, own_cuts, alpha);

        let (mut spare_bodies, mut spare_wounds) = (None, None);
        prefetch_group(&agents.wounds, first);
        let [facing_x, facing_z, _, _] = gather(simd, eight(&agents.bodies, first, &mut spare_bodies).each_ref(), 4);
        let [_, _, hurt, _] = gather(simd, eight(&agents.wounds, first, &mut spare_wounds).each_ref(), 0);
        let [_, health, words, _] = gather(simd, vitals.each_ref(), 0);
        let (hurt, words): (u32x8<S>, u32x8<S>) = (hurt.bitcast(), words.bitcast());
        let ticks: f32x8<S> = (u32x8::splat(simd, self.tick as u32) - hurt).to_float();
        let since_hit = whole((ticks + alpha) * self.tick_seconds * 100.0, 255.0);
        let words_out = [
            (words & 0xffff) | whole(clip, 65_535.0) << 16,
            whole(time * 65_536.0, 65_535.0) | directions(facing_x, facing_z) << 16 | (words >> 16) << 24,
            whole(health / kinds.full_health * 255.0, 255.0) << 24 | 0xff_ffff,
            hurt.simd_eq(0).select(u32x8::splat(simd, 255), since_hit)
                | (u32x8::load_array(simd, varieties) & 0xff00_0000),
        ];
        let lives = (words >> 24 & u32::from(VitalFlags::DYING.bits())).simd_eq(0);
        EightSprites {
            places: Quads::new([x, y, z, kinds.scale]),
            words: Quads::new(words_out.map(|word| word.bitcast::<f32x8<S>>())),
            simple: (simple & lives).to_bitmask(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DrawList, LoadOptions, VectorWidth, World, WorldOptions};

    #[test]
    fn a_direction_is_the_yaw_to_within_a_256th_of_a_turn() {
        for step in 0..1024 {
            let (x, z) = libm::sincosf(step as f32 / 1024.0 * std::f32::consts::TAU);
            let error = (f32::from(direction(Vec2::new(x, z))) - step as f32 / 4.0).rem_euclid(256.0);
            assert!(!(1.0..=255.0).contains(&error), "{step} 1,024ths are out by {error}");
        }
    }

    #[test]
    fn eight_sprites_at_a_time_are_the_plain_ones_all_through_a_battle() {
        let options = LoadOptions { agents: Some(101), ..LoadOptions::default() };
        let content = Content::load_from(&crate::files::Disk, "builtin:battle.toml", &options).unwrap();
        for vector_width in [VectorWidth::Portable, VectorWidth::Widest] {
            let mut world = World::new(&content, &WorldOptions { vector_width, ..WorldOptions::default() }).unwrap();
            let mut list = DrawList::new(Default::default()).unwrap();
            let mut has_seen_death = false;
            for tick in 0..900 {
                world.step();
                let alpha = [0.0, 0.4, 1.0][tick % 3];
                list.update_sprites(&world, [-1e4; 2], [1e4; 2], alpha).unwrap();
                let view = world.drawing.view(&world.simulation);
                assert_eq!(list.sprites.unsorted.len(), world.agents().count());
                for (found, agent) in list.sprites.unsorted.iter().zip(world.agents()) {
                    let wanted = view.plain_sprite(agent.slot(), alpha);
                    let apart = glam::Vec3::from(found.position).distance(wanted.position.into());
                    assert!(apart < 1e-4 && found.time.abs_diff(wanted.time) <= 1, "{found:?} and {wanted:?}");
                    assert_eq!(Sprite { position: wanted.position, time: wanted.time, ..*found }, wanted);
                    has_seen_death |= wanted.since_died > 0;
                }
            }
            assert!(has_seen_death);
        }
    }
}
