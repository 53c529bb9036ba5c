//! A small record for each agent, from which a vertex shader poses it out of baked clips.
//!
//! Frames outnumber ticks. So each agent's records for the two ends of a tick are worked out once, and a frame only
//! interpolates. The few agents whose clip loops or whose stack changes within the tick are worked out exactly.

use super::World;
use crate::error::ensure;
use crate::machine::{BakedClips, Frames};
use crate::{EntityId, Result, storage};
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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Key {
    start: [f32; 16],
    change: [f32; 16],
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    /// Of the world's state and the bake, or 0. The top bit says that the key must not be interpolated.
    version: u32,
    generation: u32,
}

const EXACT: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct RecordCache {
    keys: Vec<Key>,
    stamps: Vec<Stamp>,
    /// The machine and frame rate of each bake that has been used since the last change, with its version.
    bakes: Vec<((usize, u32), u32)>,
    last_version: u32,
}

impl RecordCache {
    pub fn outdate(&mut self) {
        self.bakes.clear();
    }

    fn version(&mut self, baked: &BakedClips) -> u32 {
        let bake = (Arc::as_ptr(&baked.machine).addr(), baked.frames_per_second.to_bits());
        if let Some(known) = self.bakes.iter().find(|known| known.0 == bake) {
            return known.1;
        }
        if self.last_version == EXACT - 1 {
            *self = Self { keys: std::mem::take(&mut self.keys), ..Self::default() };
        }
        self.last_version += 1;
        self.bakes.push((bake, self.last_version));
        self.last_version
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.keys) + storage::bytes(&self.stamps)
    }
}

impl World {
    fn record(&self, baked: &BakedClips, slot: usize, alpha: f32) -> (DrawRecord, Frames) {
        let (stance, vitals) = (self.stance(slot, alpha), &self.state.agents.vitals[slot]);
        let found = baked.frames(&self.stack(&baked.machine, slot, 0, alpha));
        let record = DrawRecord {
            position: stance.position.into(),
            scale: stance.scale,
            facing: stance.facing.into(),
            team: vitals.team.into(),
            health: vitals.health / self.content.units[usize::from(vitals.unit)].max_health,
            frames: found.frames,
            weights: found.weights,
        };
        (record, found)
    }

    /// Returns whether interpolating the key is good enough.
    fn make_key(&self, baked: &BakedClips, slot: usize, key: &mut Key) -> bool {
        let [(start, from), (end, to)] = [0.0, 1.0].map(|alpha| self.record(baked, slot, alpha));
        let (start, end): ([f32; 16], [f32; 16]) = (bytemuck::cast(start), bytemuck::cast(end));
        *key = Key { start, change: std::array::from_fn(|at| end[at] - start[at]) };
        from.sources == to.sources && from.times.iter().zip(to.times).all(|(from, to)| (to - from).abs() < 0.25)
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
        self.check_agents(&[], alpha)?;
        let mut cache = self.drawing.records.lock();
        let version = cache.version(baked);
        let RecordCache { keys, stamps, .. } = &mut *cache;
        keys.resize(self.state.agents.slots(), Key::zeroed());
        stamps.resize(self.state.agents.slots(), Stamp::default());
        for &agent in agents {
            if !stamps
                .get(agent.slot())
                .is_some_and(|stamp| (stamp.version & !EXACT, stamp.generation) == (version, agent.generation()))
            {
                let slot = self.slot(agent)?;
                let machine = self.content.unit_machine(self.state.agents.vitals[slot].unit.into())?;
                ensure!(
                    Arc::ptr_eq(machine, &baked.machine),
                    Argument,
                    "agent {agent} is not animated by the machine that was baked"
                );
                let smooth = self.make_key(baked, slot, &mut keys[slot]);
                stamps[slot] =
                    Stamp { version: version | if smooth { 0 } else { EXACT }, generation: agent.generation() };
            }
        }
        let (keys, stamps) = (&keys[..], &stamps[..]);
        self.workers.for_each(
            agents.chunks(super::draw::TRANSFORMS).zip(out.chunks_mut(super::draw::TRANSFORMS)),
            |(agents, out)| {
                for (agent, out) in agents.iter().zip(out) {
                    let key = &keys[agent.slot()];
                    *out = match stamps[agent.slot()].version & EXACT {
                        0 => bytemuck::cast::<[f32; 16], _>(std::array::from_fn(|at| {
                            key.start[at] + key.change[at] * alpha
                        })),
                        _ => self.record(baked, agent.slot(), alpha).0,
                    };
                }
            },
        );
        Ok(())
    }
}
