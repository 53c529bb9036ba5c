//! Turns a local pose into what a renderer wants. A plan decides once which joints that needs, and in what order.

use super::local_matrices::{LocalMatrices, ROW_STRIDE};
use super::pose::Pose;
use super::schedule::schedule;
use super::skeleton::{inverse, matrix};
use super::{Clip, Skeleton};
use crate::Result;
use crate::error::{ensure, item};
use crate::simd::prefetch;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x4, f32x16, prelude::*, u8x64};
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
    local: LocalMatrices,
    model: Vec<Columns>,
}

/// The work for one joint's model-space matrix.
#[derive(Clone, Copy, Debug)]
struct Step {
    joint: u16,
    /// A root's is one past the last joint.
    parent: u16,
    /// The place of its local matrix.
    local: u16,
}

/// A format and a choice of joints, for one skeleton.
#[derive(Debug)]
pub struct PosePlan {
    skeleton: Arc<Skeleton>,
    format: PoseFormat,
    /// Parents come first.
    steps: Vec<Step>,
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
        let step = |joint: usize| Step {
            joint: joint as u16,
            parent: skeleton.parents()[joint].unwrap_or(count) as u16,
            local: LocalMatrices::place(joint) as u16,
        };
        Self {
            skeleton: skeleton.clone(),
            direct: format == PoseFormat::Model(MatrixLayout::Columns4x4) && joints.iter().copied().eq(0..count),
            format,
            steps: schedule(skeleton, &needed).into_iter().map(step).collect(),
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
        prefetch_next(out, 1);
        scratch.local.fill(simd, pose);
        prefetch_next(out, 2);
        // If the compiler sees through these, it turns each shuffle into two slower ones.
        let picks = u8x64::load_array_ref(simd, bytemuck::cast_ref(std::hint::black_box(&PICKS)));
        let count = self.skeleton.joint_count();
        scratch.model.resize(count + 1, Columns::zeroed());
        let (model, local) = (&mut scratch.model[..=count], scratch.local.rows());
        model[count] = (*root).into();
        if self.direct {
            let out = &mut out.as_chunks_mut::<16>().0[..count];
            for step in &self.steps {
                let out = &mut out[usize::from(step.joint)];
                *out = bytemuck::cast(step.run(simd, picks, local, model));
            }
            return;
        }
        for step in &self.steps {
            step.run(simd, picks, local, model);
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

impl Step {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, picks: u8x64<S>, local: &[[f32; 4]], model: &mut [Columns]) -> Columns {
        let first = usize::from(self.local);
        let rows = &local[first..first + 2 * ROW_STRIDE + 1];
        let rows = [&rows[0], &rows[ROW_STRIDE], &rows[2 * ROW_STRIDE]];
        let matrix = compose(simd, picks, &model[usize::from(self.parent)], rows);
        model[usize::from(self.joint)] = matrix;
        matrix
    }
}

/// Asks for one of three parts of the memory after a pose's. Poses mostly follow each other in a buffer far larger than
/// the cache, and asking for all of the next at once would stall.
#[inline(always)]
pub(crate) fn prefetch_next(pose: &[f32], part: usize) {
    const LINE: usize = 16;
    let fours = pose.len().div_ceil(3 * 4 * LINE);
    for four in part * fours..(part + 1) * fours {
        for line in 0..4 {
            prefetch(pose.as_ptr_range().end.wrapping_add((4 * four + line) * LINE));
        }
    }
}

/// A byte shuffle that fills each quarter of a vector with one float of a row.
static PICKS: [[u32; 4]; 4] = [[0x0302_0100; 4], [0x0706_0504; 4], [0x0b0a_0908; 4], [0x0f0e_0d0c; 4]];

/// `parent` times the affine matrix with these upper rows.
#[inline(always)]
fn compose<S: Simd>(simd: S, picks: u8x64<S>, parent: &Columns, rows: [&[f32; 4]; 3]) -> Columns {
    let zero = f32x4::splat(simd, 0.0);
    let mut sum = zero.combine(zero).combine(zero.combine(f32x4::load_array_ref(simd, &parent.0[3])));
    for (axis, row) in parent.0.iter().zip(rows) {
        sum = repeated(simd, axis).mul_add(repeated(simd, row).swizzle_dyn_within_blocks(picks), sum);
    }
    bytemuck::cast(sum.to_array())
}

#[inline(always)]
fn repeated<S: Simd>(simd: S, floats: &[f32; 4]) -> f32x16<S> {
    f32x16::block_splat(f32x4::load_array_ref(simd, floats))
}
