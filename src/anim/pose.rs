//! A pose as the vector unit wants it: blocks of 16 joints, with a row for each of a transform's ten floats.

use super::Transform;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x16, prelude::*};

pub(super) const LANES: usize = 16;
pub(super) const ROWS: usize = 10;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([[f32; LANES]; ROWS]);

/// One float of each joint of a block.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row([f32; LANES]);

/// The local transforms of a skeleton's joints.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pose {
    blocks: Vec<Block>,
    /// The [`Still`](super::still::Still) that it has, if nothing but that clip's keys has changed it since.
    pub(super) still: Option<u64>,
}

/// A weight for each joint.
#[derive(Debug)]
pub(crate) struct JointWeights(Vec<[f32; LANES]>);

impl JointWeights {
    pub fn new(weights: &[f32]) -> Self {
        Self(
            weights
                .chunks(LANES)
                .map(|block| std::array::from_fn(|lane| block.get(lane).copied().unwrap_or(0.0)))
                .collect(),
        )
    }

    pub fn get(&self, joint: usize) -> f32 {
        self.0[joint / LANES][joint % LANES]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block, row: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &block.0[row])
}

#[inline(always)]
fn rotation<S: Simd>(simd: S, block: &Block) -> [f32x16<S>; 4] {
    [load(simd, block, 3), load(simd, block, 4), load(simd, block, 5), load(simd, block, 6)]
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x16<S>; 4], b: [f32x16<S>; 4]) -> f32x16<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

#[inline(always)]
fn store_rotation<S: Simd>(simd: S, q: [f32x16<S>; 4], block: &mut Block) {
    let scale = f32x16::splat(simd, 1.0) / dot(q, q).sqrt();
    for (row, component) in block.0[3..7].iter_mut().zip(q) {
        (component * scale).store_array(row);
    }
}

#[inline(always)]
fn lane_weights<S: Simd>(simd: S, weight: f32, mask: Option<&JointWeights>, block: usize) -> f32x16<S> {
    match mask {
        Some(mask) => f32x16::load_array_ref(simd, &mask.0[block]) * weight,
        None => f32x16::splat(simd, weight),
    }
}

impl Pose {
    pub fn from_transforms(transforms: &[Transform]) -> Self {
        let mut pose = Self { blocks: vec![Block::zeroed(); transforms.len().div_ceil(LANES)], still: None };
        for joint in 0..pose.blocks.len() * LANES {
            pose.set(joint, &transforms.get(joint).copied().unwrap_or_default());
        }
        pose
    }

    /// Where in [`Pose::floats`] one float of a joint's transform lies.
    pub fn position(joint: usize, float: usize) -> usize {
        (joint / LANES * ROWS + float) * LANES + joint % LANES
    }

    pub fn joint_at(position: usize) -> usize {
        position / (ROWS * LANES) * LANES + position % LANES
    }

    #[inline(always)]
    fn blocks_mut(&mut self) -> &mut Vec<Block> {
        self.still = None;
        &mut self.blocks
    }

    #[inline(always)]
    pub fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.blocks)
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(self.blocks_mut())
    }

    #[inline(always)]
    pub(super) fn rows(&self) -> &[Row] {
        bytemuck::cast_slice(&self.blocks)
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self) -> &mut [Row] {
        bytemuck::cast_slice_mut(self.blocks_mut())
    }

    /// Gives it room for as many joints as another has.
    #[inline(always)]
    pub(super) fn fit(&mut self, other: &Self) {
        if self.blocks.len() != other.blocks.len() {
            self.blocks_mut().clone_from(&other.blocks);
        }
    }

    /// A joint's transform, with its rotation at unit length.
    #[inline]
    pub fn get(&self, joint: usize) -> Transform {
        let mut transform: Transform =
            bytemuck::cast(self.blocks[joint / LANES].0.each_ref().map(|row| row[joint % LANES]));
        let length = transform.rotation.iter().map(|x| x * x).sum::<f32>().sqrt();
        transform.rotation = transform.rotation.map(|x| x / length);
        transform
    }

    pub fn set(&mut self, joint: usize, transform: &Transform) {
        for (row, &float) in self.blocks_mut()[joint / LANES].0.iter_mut().zip(transform.floats()) {
            row[joint % LANES] = float;
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, source: &Self) {
        self.blocks_mut().clone_from(&source.blocks);
    }

    /// Moves each joint toward `other` by `weight` times its weight in `mask`.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, other: &Self, weight: f32, mask: Option<&JointWeights>) {
        for (index, (block, other)) in self.blocks_mut().iter_mut().zip(&other.blocks).enumerate() {
            let take = lane_weights(simd, weight, mask, index);
            for row in [0, 1, 2, 7, 8, 9] {
                let own = load(simd, block, row);
                (load(simd, other, row) - own).mul_add(take, own).store_array(&mut block.0[row]);
            }
            let (mut own, theirs) = (rotation(simd, block), rotation(simd, other));
            let (keep, take) = (f32x16::splat(simd, 1.0) - take, take.copysign(dot(own, theirs)));
            for axis in 0..4 {
                own[axis] = theirs[axis].mul_add(take, own[axis] * keep);
            }
            store_rotation(simd, own, block);
        }
    }

    /// Adds the differences in `delta`, scaled by `weight` times each joint's weight in `mask`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, delta: &Self, weight: f32, mask: Option<&JointWeights>) {
        for (index, (block, delta)) in self.blocks_mut().iter_mut().zip(&delta.blocks).enumerate() {
            let take = lane_weights(simd, weight, mask, index);
            let keep = f32x16::splat(simd, 1.0) - take;
            for row in 0..3 {
                load(simd, delta, row).mul_add(take, load(simd, block, row)).store_array(&mut block.0[row]);
                let scale = load(simd, delta, row + 7).mul_add(take, keep);
                (load(simd, block, row + 7) * scale).store_array(&mut block.0[row + 7]);
            }
            let ([x, y, z, w], turn) = (rotation(simd, block), rotation(simd, delta));
            let take = take.copysign(turn[3]);
            let (i, j, k, r) = (turn[0] * take, turn[1] * take, turn[2] * take, turn[3].mul_add(take, keep));
            let product = [
                w * i + x * r + y * k - z * j,
                w * j - x * k + y * r + z * i,
                w * k + x * j - y * i + z * r,
                w * r - x * i - y * j - z * k,
            ];
            store_rotation(simd, product, block);
        }
    }
}
