//! Turns a local pose into what a renderer wants. A plan decides once which joints that needs, and in what order.

use super::pose::{MatrixGroup, Pose};
use super::skeleton::{inverse, matrix};
use super::{Clip, Skeleton};
use crate::Result;
use crate::error::{ensure, item};
use crate::lanes::GROUP;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x4, f32x8, prelude::*, u8x32};
use glam::Mat4;
use std::sync::Arc;

/// What a pose is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoseFormat {
    /// A [`Transform`](super::Transform) for each joint: ten floats.
    Local,
    /// A model-space matrix for each joint.
    Model(MatrixLayout),
    /// A matrix for each of the skeleton's bindings.
    Skinning(MatrixLayout),
}

/// How a matrix is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixLayout {
    /// Sixteen floats, column by column.
    Columns4x4,
    /// Twelve floats: the upper three rows, row by row.
    Rows3x4,
}

impl MatrixLayout {
    pub(crate) fn floats(self) -> usize {
        if self == Self::Columns4x4 { 16 } else { 12 }
    }

    #[inline(always)]
    pub(crate) fn write(self, columns: &[[f32; 4]; 4], out: &mut [f32]) {
        match self {
            Self::Columns4x4 => out[..16].copy_from_slice(columns.as_flattened()),
            Self::Rows3x4 => {
                out[..12].copy_from_slice(&Mat4::from_cols_array_2d(columns).transpose().to_cols_array()[..12])
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Columns([[f32; 4]; 4]);

impl From<Mat4> for Columns {
    fn from(matrix: Mat4) -> Self {
        Self(matrix.to_cols_array_2d())
    }
}

/// Working memory for [`PosePlan::write`].
#[derive(Default)]
pub(crate) struct Matrices {
    local: Vec<MatrixGroup>,
    model: Vec<Columns>,
}

/// A format and a choice of joints, for one skeleton.
#[derive(Debug)]
pub struct PosePlan {
    skeleton: Arc<Skeleton>,
    format: PoseFormat,
    /// The joints to compute with their parents, parents first. A root's parent is one past the last joint.
    steps: Vec<(u16, u16)>,
    /// The joint behind each item of the output.
    outputs: Vec<u16>,
    /// For skinning, the rows of what each output's joint is multiplied by.
    offsets: Vec<[[f32; 4]; 4]>,
    /// It lists every joint in order, as a 4x4 model-space matrix, so each can be written as soon as it is known.
    direct: bool,
}

impl PosePlan {
    /// A plan for every joint.
    pub fn new(skeleton: &Arc<Skeleton>, format: PoseFormat) -> Self {
        Self::build(skeleton, format, &Vec::from_iter(0..skeleton.joint_count()))
    }

    /// A plan for some joints: attachments, or a character far away.
    ///
    /// Local and model poses list just these joints, in this order. A skinning pose still has every binding: one whose
    /// joint is left out follows its nearest computed ancestor, as in the rest pose.
    pub fn subset(skeleton: &Arc<Skeleton>, format: PoseFormat, joints: &[usize]) -> Result<Self> {
        ensure!(!joints.is_empty(), Argument, "a joint subset needs at least one joint");
        joints.iter().try_for_each(|&joint| item("joint", skeleton.rest(), joint).map(drop))?;
        Ok(Self::build(skeleton, format, joints))
    }

    fn build(skeleton: &Arc<Skeleton>, format: PoseFormat, joints: &[usize]) -> Self {
        let count = skeleton.joint_count();
        let with_ancestors = |joints: &mut dyn Iterator<Item = usize>| {
            let mut marked = vec![false; count];
            for joint in joints {
                skeleton.lineage(joint).take_while(|&at| !std::mem::replace(&mut marked[at], true)).count();
            }
            marked
        };
        let (mut outputs, mut offsets) = (joints.to_vec(), Vec::new());
        if let PoseFormat::Skinning(_) = format {
            let kept = with_ancestors(&mut joints.iter().copied());
            let rest = skeleton.exact_model(skeleton.rest());
            let follow = |binding: &super::Binding| {
                let own = Mat4::from_cols_array(&binding.inverse_bind);
                match skeleton.lineage(binding.joint).find(|&at| kept[at]) {
                    Some(joint) if joint == binding.joint => (joint, own),
                    Some(joint) => (joint, matrix(&(inverse(&rest[joint]) * rest[binding.joint])) * own),
                    None => (count, matrix(&rest[binding.joint]) * own),
                }
            };
            (outputs, offsets) = skeleton
                .bindings()
                .iter()
                .map(follow)
                .map(|(joint, offset)| (joint, offset.transpose().to_cols_array_2d()))
                .unzip();
        }
        let needed = with_ancestors(&mut outputs.iter().copied().filter(|&joint| joint < count));
        let step = |&joint: &usize| (joint as u16, skeleton.parents()[joint].unwrap_or(count) as u16);
        Self {
            skeleton: skeleton.clone(),
            direct: format == PoseFormat::Model(MatrixLayout::Columns4x4) && joints.iter().copied().eq(0..count),
            format,
            steps: skeleton.order.iter().filter(|&&joint| needed[joint]).map(step).collect(),
            outputs: outputs.into_iter().map(|joint| joint as u16).collect(),
            offsets,
        }
    }

    /// The floats in one pose.
    pub fn floats(&self) -> usize {
        self.outputs.len()
            * match self.format {
                PoseFormat::Local => 10,
                PoseFormat::Model(layout) | PoseFormat::Skinning(layout) => layout.floats(),
            }
    }

    /// Checks that the plan suits `skeleton`.
    pub(crate) fn check_skeleton(&self, skeleton: &Arc<Skeleton>) -> Result<()> {
        let same = Arc::ptr_eq(skeleton, &self.skeleton) || skeleton.parents() == self.skeleton.parents();
        ensure!(same, Argument, "the pose plan was made for another skeleton");
        Ok(())
    }

    /// Checks that `floats` floats hold `count` poses.
    pub(crate) fn check_room(&self, count: usize, floats: usize) -> Result<()> {
        let wanted = count.saturating_mul(self.floats());
        ensure!(floats >= wanted, Buffer, "{count} poses need {wanted} floats, but the buffer has {floats}");
        Ok(())
    }

    /// Writes `pose`, with `root` applied to its matrices. `out` is only written, so it may be mapped GPU memory.
    #[inline(always)]
    pub(crate) fn write<S: Simd>(&self, simd: S, pose: &Pose, root: &Mat4, scratch: &mut Matrices, out: &mut [f32]) {
        let (PoseFormat::Model(layout) | PoseFormat::Skinning(layout)) = self.format else {
            for (&joint, out) in self.outputs.iter().zip(out.chunks_exact_mut(10)) {
                out.copy_from_slice(pose.get(joint.into()).floats());
            }
            return;
        };
        pose.matrices(simd, &mut scratch.local);
        // If the compiler sees through these, it turns each shuffle into two slower ones.
        let picks = std::hint::black_box(&PICKS);
        let picks = [
            u8x32::load_array_ref(simd, bytemuck::cast_ref(&picks[0])),
            u8x32::load_array_ref(simd, bytemuck::cast_ref(&picks[1])),
        ];
        let count = self.skeleton.joint_count();
        scratch.model.resize(count + 1, Columns::zeroed());
        let (model, local) = (&mut scratch.model[..], &scratch.local[..]);
        model[count] = (*root).into();
        // Poses mostly follow each other in a buffer far larger than the cache, so the next one's place is asked for now.
        let (mut ahead, step) = (out.as_ptr_range().end, out.len().div_ceil(self.steps.len().max(1)));
        let direct = if self.direct { out.as_chunks_mut::<16>().0 } else { &mut [] };
        for &(joint, parent) in &self.steps {
            crate::simd::prefetch(ahead);
            ahead = ahead.wrapping_add(step);
            let ([x, y, z], lane) = (&local[usize::from(joint) / GROUP], usize::from(joint));
            let matrix = compose(simd, picks, &model[usize::from(parent)], [x.lane(lane), y.lane(lane), z.lane(lane)]);
            model[usize::from(joint)] = matrix;
            if let Some(out) = direct.get_mut(usize::from(joint)) {
                *out = bytemuck::cast(matrix);
            }
        }
        if self.direct {
            return;
        }
        let items = self.outputs.iter().zip(out.chunks_exact_mut(layout.floats()));
        if self.offsets.is_empty() {
            for (&joint, out) in items {
                layout.write(&model[usize::from(joint)].0, out);
            }
        } else {
            for ((&joint, out), [x, y, z, _]) in items.zip(&self.offsets) {
                layout.write(&compose(simd, picks, &model[usize::from(joint)], [x, y, z]).0, out);
            }
        }
    }

    /// Writes the pose of one clip at `time`.
    pub(crate) fn write_clip(
        &self,
        clip: &Clip,
        time: f32,
        (pose, scratch): (&mut Pose, &mut Matrices),
        out: &mut [f32],
    ) {
        crate::simd::dispatch!(crate::VectorWidth::Widest.level(), simd => {
            clip.sample(simd, time, pose);
            self.write(simd, pose, &Mat4::IDENTITY, scratch, out);
        });
    }
}

/// Byte shuffles that fill a vector's halves with the first and second float of a row, and with the third and fourth.
static PICKS: [[[u32; 4]; 2]; 2] = [[[0x0302_0100; 4], [0x0706_0504; 4]], [[0x0b0a_0908; 4], [0x0f0e_0d0c; 4]]];

/// `parent` times the affine matrix with these upper rows. Two columns are worked out at a time.
#[inline(always)]
fn compose<S: Simd>(simd: S, picks: [u8x32<S>; 2], parent: &Columns, rows: [&[f32; 4]; 3]) -> Columns {
    let origin = f32x4::splat(simd, 0.0).combine(f32x4::load_array_ref(simd, &parent.0[3]));
    let mut halves = [f32x8::splat(simd, -0.0), origin];
    for (axis, row) in parent.0.iter().zip(rows) {
        let axis = f32x8::block_splat(f32x4::load_array_ref(simd, axis));
        let row = f32x8::block_splat(f32x4::load_array_ref(simd, row));
        for half in 0..2 {
            halves[half] = axis.mul_add(row.swizzle_dyn_within_blocks(picks[half]), halves[half]);
        }
    }
    bytemuck::cast([halves[0].to_array(), halves[1].to_array()])
}
