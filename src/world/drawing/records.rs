//! A small record for each agent, from which a vertex shader poses it out of baked clips.

use super::{TRANSFORMS, View};
use crate::agents::Agents;
use crate::column::CHUNK;
use crate::error::ensure;
use crate::lanes::{self, GROUP, Points, Quads, gather};
use crate::machine::{BakedClips, Trace};
use crate::simd::{dispatch, prefetch};
use crate::{EntityId, Result};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, prelude::*};
use std::sync::Arc;

/// How many groups ahead memory is asked for. One group is too much work for the processor to look past by itself.
const AHEAD: usize = 6;

/// Sixteen floats, or four RGBA32F texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawRecord {
    /// In world space.
    pub position: [f32; 3],
    /// Metres for each unit of the character.
    pub scale: f32,
    /// The (x, z) direction that it faces. Normalise it in the shader.
    pub facing: [f32; 2],
    /// Its team's index.
    pub team: f32,
    /// Its share of its unit's full health.
    pub health: f32,
    /// Frames of the baked texture. The fraction blends toward the next frame.
    pub frames: [f32; 4],
    /// Each frame's weight. They sum to 1, and unused ones are 0.
    pub weights: [f32; 4],
}

impl View<'_> {
    /// Writes the records of up to eight agents.
    #[inline(always)]
    fn record<S: Simd>(&self, simd: S, baked: &BakedClips, agents: &[EntityId], alpha: f32, out: &mut [DrawRecord]) {
        let (Agents { vitals, bodies, .. }, units) = (&self.crowd.agents, self.units);
        let (mut slots, mut rows) = ([0; GROUP], [&bodies[agents[0].slot()]; GROUP]);
        let [mut scale, mut team, mut health, mut full] = [[1.0; GROUP]; 4];
        for lane in 0..GROUP {
            slots[lane] = agents[lane.min(agents.len() - 1)].slot();
            let own = &vitals[slots[lane]];
            let unit = &units[own.unit_index()];
            rows[lane] = &bodies[slots[lane]];
            (scale[lane], team[lane], health[lane], full[lane]) =
                (unit.scale, own.team.into(), own.health, unit.max_health);
        }
        let ([x, y, _, _], [facing_x, facing_y, _, mut height]) = (gather(simd, rows, 0), gather(simd, rows, 4));
        height += f32x8::from_fn(simd, |lane| rows[lane].lift);
        let (mut position, mut facing) = (Points { x, y }, Points { x: facing_x, y: facing_y });
        let (frames, weights, done) = if let Some(before) = self.before(slots[0], alpha) {
            let (mut befores, mut traces) = ([before; GROUP], [self.bottom_trace(slots[0]); GROUP]);
            for lane in 1..GROUP {
                (befores[lane], traces[lane]) = (&self.drawing.before[slots[lane]], self.bottom_trace(slots[lane]));
            }
            let [x, y, facing_x, facing_y] = gather(simd, befores, 0);
            height = f32x8::from_fn(simd, |lane| befores[lane].height) * (1.0 - alpha) + height * alpha;
            position = Points { x, y } * (1.0 - alpha) + position * alpha;
            let between = Points { x: facing_x, y: facing_y } * (1.0 - alpha) + facing * alpha;
            facing = Points::select(between.dot(between).simd_gt(1e-12), between.normalized(), facing);
            let uppers = |lane: usize| self.traces(slots[lane], 0, alpha).map_or(&[][..], |traces| traces.1);
            baked.group_frames(simd, traces, uppers, self.content.tick_seconds(), alpha)
        } else {
            let traces = slots.map(|slot| baked.machine.still_trace(0, &self.crowd.playback.stacks.row(slot)[0].base));
            baked.group_frames(simd, traces.each_ref(), |_| &[], 0.0, alpha)
        };
        let health = f32x8::load_array(simd, health) / f32x8::load_array(simd, full);
        let texels = [
            Quads::new([position.x, height, position.y, f32x8::load_array(simd, scale)]),
            Quads::new([facing.x, facing.y, f32x8::load_array(simd, team), health]),
            Quads::new(frames),
            Quads::new(weights),
        ];
        for (lane, out) in (0..GROUP).zip(&mut *out) {
            for (texel, quads) in texels.iter().enumerate() {
                quads.store(lane, out, 4 * texel);
            }
        }
        for lane in lanes::each(!done & ((1 << out.len()) - 1)) {
            (out[lane].frames, out[lane].weights) = self.frames_in_flux(baked, slots[lane], alpha);
        }
    }

    /// Agents are mostly listed in slot order, and then these addresses cover the whole group.
    #[inline(always)]
    fn prefetch(&self, agents: &[EntityId; GROUP], alpha: f32) {
        let slot = agents[0].slot();
        (0..5).for_each(|line| {
            prefetch(self.crowd.agents.bodies.as_ptr().wrapping_add(slot).wrapping_byte_add(64 * line))
        });
        if let Some(before) = self.before(slot, alpha) {
            (0..3).for_each(|line| prefetch(std::ptr::from_ref(before).wrapping_byte_add(64 * line)));
            let trace = std::ptr::from_ref(self.bottom_trace(slot));
            (0..4).for_each(|line| prefetch(trace.wrapping_byte_add(64 * line)));
        }
    }

    #[inline(always)]
    pub(super) fn bottom_trace(&self, slot: usize) -> &Trace {
        &self.drawing.trails[slot / CHUNK].layers.first(slot % CHUNK).bottom
    }

    #[inline(never)]
    fn frames_in_flux(&self, baked: &BakedClips, slot: usize, alpha: f32) -> ([f32; 4], [f32; 4]) {
        if let Some((bottom, uppers)) = self.traces(slot, 0, alpha) {
            return baked.traced_frames(bottom, uppers, self.content.tick_seconds(), alpha);
        }
        let stack = self.crowd.playback.stack(slot, 0);
        baked.frames(stack.entries().map(|entry| *entry.0).zip(stack.weights()))
    }

    pub fn draw_records(
        &self,
        baked: &BakedClips,
        agents: &[EntityId],
        alpha: f32,
        out: &mut [DrawRecord],
    ) -> Result<()> {
        ensure!(
            out.len() >= agents.len(),
            Buffer,
            "{} agents need as many records, but the buffer has {}",
            agents.len(),
            out.len()
        );
        self.check_machines(agents, alpha, |machine| {
            ensure!(Arc::ptr_eq(machine, &baked.machine), Argument, "it is not animated by the machine that was baked");
            Ok(())
        })?;
        self.workers.for_each(agents.chunks(TRANSFORMS).zip(out.chunks_mut(TRANSFORMS)), |(agents, out)| {
            self.write_records(baked, agents, alpha, out);
        });
        Ok(())
    }

    /// The agents exist, and are animated by the machine that was baked.
    pub(super) fn write_records(&self, baked: &BakedClips, agents: &[EntityId], alpha: f32, out: &mut [DrawRecord]) {
        let ((groups, rest), (outs, out)) = (agents.as_chunks::<GROUP>(), out[..agents.len()].as_chunks_mut::<GROUP>());
        dispatch!(self.level, simd => {
            for (at, (agents, out)) in groups.iter().zip(outs).enumerate() {
                if let Some(later) = groups.get(at + AHEAD) {
                    self.prefetch(later, alpha);
                }
                (0..GROUP).for_each(|lane| prefetch(out.as_ptr().wrapping_add(AHEAD * GROUP + lane)));
                self.record(simd, baked, agents, alpha, out);
            }
            if !rest.is_empty() {
                self.record(simd, baked, rest, alpha, out);
            }
        });
    }
}
