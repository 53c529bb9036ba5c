//! A pose as the vector unit wants it: blocks of 16 joints, with a row for each of a transform's ten floats.

use super::Transform;
use crate::lanes::{GROUP, Quads};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, f32x16, prelude::*};

pub(super) const LANES: usize = 16;
const ROWS: usize = 10;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([[f32; LANES]; ROWS]);

/// The upper three rows of the local matrices of eight joints.
pub(super) type MatrixGroup = [Quads; 3];

/// The local transforms of a skeleton's joints.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pose(Vec<Block>);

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
fn twice_inverse<S: Simd>(simd: S, block: &Block) -> [f32; LANES] {
    let q = rotation(simd, block);
    (f32x16::splat(simd, 2.0) / dot(q, q)).to_array()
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
        let mut pose = Self(vec![Block::zeroed(); transforms.len().div_ceil(LANES)]);
        for joint in 0..pose.0.len() * LANES {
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

    pub fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    /// A joint's transform, with its rotation at unit length.
    #[inline]
    pub fn get(&self, joint: usize) -> Transform {
        let mut transform: Transform = bytemuck::cast(self.0[joint / LANES].0.each_ref().map(|row| row[joint % LANES]));
        let length = transform.rotation.iter().map(|x| x * x).sum::<f32>().sqrt();
        transform.rotation = transform.rotation.map(|x| x / length);
        transform
    }

    pub fn set(&mut self, joint: usize, transform: &Transform) {
        for (row, &float) in self.0[joint / LANES].0.iter_mut().zip(transform.floats()) {
            row[joint % LANES] = float;
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    /// Moves each joint toward `other` by `weight` times its weight in `mask`.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, other: &Self, weight: f32, mask: Option<&JointWeights>) {
        for (index, (block, other)) in self.0.iter_mut().zip(&other.0).enumerate() {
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
        for (index, (block, delta)) in self.0.iter_mut().zip(&delta.0).enumerate() {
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

    #[inline(always)]
    pub(super) fn matrices<S: Simd>(&self, simd: S, out: &mut Vec<MatrixGroup>) {
        out.resize(self.0.len() * LANES / GROUP, Zeroable::zeroed());
        // Dividing by the squared length here is what lets sampling skip normalising. Each block's division is begun a block
        // early, as it is slow.
        let mut next = self.0.first().map_or(
            [0.0; LANES],
            #[inline(always)]
            |block| twice_inverse(simd, block),
        );
        for (at, (block, out)) in self.0.iter().zip(out.chunks_exact_mut(LANES / GROUP)).enumerate() {
            let twos = std::mem::replace(&mut next, twice_inverse(simd, self.0.get(at + 1).unwrap_or(block)));
            for (half, out) in out.iter_mut().enumerate() {
                let mut rows = [f32x8::splat(simd, 0.0); ROWS];
                for (row, floats) in rows.iter_mut().zip(&block.0) {
                    *row = f32x8::from_slice(simd, &floats[half % 2 * GROUP..][..GROUP]);
                }
                let [tx, ty, tz, x, y, z, w, sx, sy, sz] = rows;
                let two = f32x8::from_slice(simd, &twos[half % 2 * GROUP..][..GROUP]);
                let (x2, y2, z2) = (x * two, y * two, z * two);
                let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
                let one = f32x8::splat(simd, 1.0);
                *out = [
                    Quads::new([(one - yy - zz) * sx, x.mul_sub(y2, wz) * sy, x.mul_add(z2, wy) * sz, tx]),
                    Quads::new([x.mul_add(y2, wz) * sx, (one - xx - zz) * sy, y.mul_sub(z2, wx) * sz, ty]),
                    Quads::new([x.mul_sub(z2, wy) * sx, y.mul_add(z2, wx) * sy, (one - xx - yy) * sz, tz]),
                ];
            }
        }
    }
}
