//! The agents of one batch, and the box around them.

use crate::lanes::{self, GROUP};
use crate::{EntityId, math, storage};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::Vec3A;
use std::ops::Range;

/// Eight spheres, each of which holds an agent in any pose.
#[derive(Clone, Copy)]
pub(super) struct Spheres<S: Simd> {
    pub centre: [f32x8<S>; 3],
    pub radius: f32x8<S>,
}

#[derive(Debug, Default)]
pub(super) struct Group {
    pub agents: Vec<EntityId>,
    /// For the last of those, their places among the corpses.
    pub corpses: Vec<usize>,
    pub records: Range<usize>,
    boxes: Boxes,
}

/// By axis, the ends of a box for each lane.
#[derive(Debug, Default)]
#[repr(align(32))]
struct Boxes {
    low: [[f32; GROUP]; 3],
    high: [[f32; GROUP]; 3],
}

impl Group {
    pub fn clear(&mut self) {
        self.agents.clear();
        self.corpses.clear();
        self.boxes.low = [[f32::MAX; GROUP]; 3];
        self.boxes.high = [[f32::MIN; GROUP]; 3];
    }

    pub fn add(&mut self, agent: EntityId, centre: Vec3A, radius: f32) {
        storage::push(&mut self.agents, agent);
        for axis in 0..3 {
            self.boxes.low[axis][0] = math::min(self.boxes.low[axis][0], centre[axis] - radius);
            self.boxes.high[axis][0] = math::max(self.boxes.high[axis][0], centre[axis] + radius);
        }
    }

    /// [`Group::add`], for the chosen of eight.
    #[inline(always)]
    pub fn add_each<S: Simd>(&mut self, chosen: mask32x8<S>, agents: &[EntityId; GROUP], spheres: &Spheres<S>) {
        let (simd, count) = (spheres.radius.simd, self.agents.len());
        storage::make_room(&mut self.agents, count + GROUP);
        self.agents.extend_from_slice(agents);
        if !chosen.all_true() {
            let mut kept = count;
            for lane in lanes::each(chosen.to_bitmask()) {
                self.agents[kept] = agents[lane];
                kept += 1;
            }
            self.agents.truncate(kept);
        }
        // A sphere with this radius changes no box.
        let radius = chosen.select(spheres.radius, f32x8::splat(simd, f32::NEG_INFINITY));
        for ((low, high), centre) in self.boxes.low.iter_mut().zip(&mut self.boxes.high).zip(spheres.centre) {
            (centre - radius).min(f32x8::load_array_ref(simd, low)).store_array(low);
            (centre + radius).max(f32x8::load_array_ref(simd, high)).store_array(high);
        }
    }

    /// The low and the high corner of its box.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let low = self.boxes.low.map(|lanes| lanes.into_iter().fold(f32::MAX, math::min));
        [low, self.boxes.high.map(|lanes| lanes.into_iter().fold(f32::MIN, math::max))]
    }
}
