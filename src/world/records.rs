//! A small record for each agent, from which a vertex shader poses it out of baked clips.

use super::World;
use super::draw::TRANSFORMS;
use crate::error::ensure;
use crate::machine::BakedClips;
use crate::{EntityId, Result};
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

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

impl World {
    #[inline(always)]
    fn record(&self, baked: &BakedClips, slot: usize, alpha: f32) -> DrawRecord {
        let (stance, vitals) = (self.stance(slot, alpha), &self.state.agents.vitals[slot]);
        let now = &self.state.playback.stacks.row(slot)[0];
        let steady = self.trail(slot, 0, alpha).and_then(|trail| trail.steady(now, alpha));
        let (frames, weights) = match steady {
            Some(entry) => baked.frames([(&entry, 1.0)]),
            None => self.frames_in_flux(baked, slot, alpha),
        };
        DrawRecord {
            position: stance.position.into(),
            scale: stance.scale,
            facing: stance.facing.into(),
            team: vitals.team.into(),
            health: vitals.health / self.content.units[usize::from(vitals.unit)].max_health,
            frames,
            weights,
        }
    }

    #[inline(never)]
    fn frames_in_flux(&self, baked: &BakedClips, slot: usize, alpha: f32) -> ([f32; 4], [f32; 4]) {
        let stack = self.stack(&baked.machine, slot, 0, alpha);
        baked.frames(stack.entries().iter().zip(stack.weights()))
    }

    /// Writes a record for each agent. All must be animated by the machine that `baked` was made from.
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
            agents.iter().zip(out).for_each(|(agent, out)| *out = self.record(baked, agent.slot(), alpha));
        });
        Ok(())
    }
}
