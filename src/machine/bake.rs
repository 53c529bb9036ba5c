//! Bakes a machine's clips into a texture of skinning matrices, which a vertex shader blends.

use super::graph::Machine;
use super::stack::{DEPTH, Entry};
use crate::anim::{Matrices, MatrixLayout, Pose, PoseFormat, PosePlan};
use crate::error::ensure;
use crate::{Result, VectorWidth, float_env, math};
use std::sync::Arc;

/// The side of the largest texture that all desktop graphics cards take.
const LARGEST_SIDE: usize = 16_384;
/// The most rows that are used before frames are put side by side.
const ROWS: usize = 4096;
const MOST_BYTES: usize = 1 << 30;

/// The clips of a machine's base layer, as an RGBA32F texture.
///
/// A frame is three texels for each of the skeleton's bindings: the upper rows of its skinning matrix. Frame `f` starts
/// at x = `(f % frames_per_row) * 3 * bindings`, y = `f / frames_per_row`.
#[derive(Debug)]
pub struct BakedClips {
    pub(crate) machine: Arc<Machine>,
    /// Each motion's first frame, and the number of intervals that follow it.
    spans: Vec<(f32, f32)>,
    frames: usize,
    frames_per_row: usize,

    texels: Vec<f32>,
}

impl BakedClips {
    /// Samples each clip at least `frames_per_second` times a second, from its first key to its last.
    pub fn new(machine: &Arc<Machine>, frames_per_second: f32) -> Result<Self> {
        math::check_range("frames a second", frames_per_second, 1.0, 1000.0)?;
        let plan = PosePlan::new(&machine.skeleton, PoseFormat::Skinning(MatrixLayout::Rows3x4));
        let (mut spans, mut frames) = (vec![(0.0, 0.0); machine.motions.len()], 0);
        for motion in machine.layers[0].states.iter().flat_map(|state| state.blend.motions()) {
            if spans[motion].1 == 0.0 {
                let intervals = math::max((machine.motions[motion].duration * frames_per_second - 1e-3).ceil(), 1.0);
                spans[motion] = (frames as f32, intervals);
                frames += intervals as usize + 1;
            }
        }
        // The shader also reads the frame after the last, with weight 0.
        let frames_per_row = (frames + 1).div_ceil(ROWS);
        let floats = (frames + 1).next_multiple_of(frames_per_row).saturating_mul(plan.floats());
        ensure!(
            frames_per_row * plan.floats() / 4 <= LARGEST_SIDE && floats <= MOST_BYTES / 4,
            Limit,
            "{frames} frames of {} bindings are too large for one texture; bake fewer frames a second",
            plan.floats() / 12
        );
        let mut texels = vec![0.0; floats];
        let (mut pose, mut matrices) = (Pose::default(), Matrices::default());
        let level = VectorWidth::Widest.level();
        float_env::standard(|| {
            for (motion, &(first, intervals)) in machine.motions.iter().zip(&spans).filter(|(_, span)| span.1 > 0.0) {
                let outs = texels.chunks_exact_mut(plan.floats()).skip(first as usize).take(intervals as usize + 1);
                for (frame, out) in outs.enumerate() {
                    motion.clip.sample(motion.clip.time_at(frame as f32 / intervals), &mut pose);
                    fearless_simd::dispatch!(level, simd => plan.write(simd, &pose, &glam::Mat4::IDENTITY, &mut matrices, out));
                }
            }
        });
        Ok(Self { machine: machine.clone(), spans, frames, frames_per_row, texels })
    }

    /// Four floats a texel, row after row.
    pub fn texels(&self) -> &[f32] {
        &self.texels
    }

    /// Texels in a row.
    pub fn width(&self) -> usize {
        self.frames_per_row * 3 * self.bindings()
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.texels.len() / 4 / self.width()
    }

    /// Matrices in a frame.
    pub fn bindings(&self) -> usize {
        self.machine.skeleton.bindings().len()
    }

    /// Frames in all.
    pub fn frame_count(&self) -> usize {
        self.frames
    }

    /// Frames side by side in a row.
    pub fn frames_per_row(&self) -> usize {
        self.frames_per_row
    }

    /// Where in the texture some weighted entries of the base layer are: frames, and their weights. Of more than four
    /// motions, the lightest are left out.
    #[inline(always)]
    pub(crate) fn frames<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a Entry, f32)>,
    ) -> ([f32; DEPTH], [f32; DEPTH]) {
        let (mut frames, mut weights, mut count) = ([0.0; DEPTH], [0.0; DEPTH], 0);
        for (entry, weight) in entries {
            self.machine.layers[0].states[usize::from(entry.state)].blend.shares(
                entry.data(),
                #[inline(always)]
                |motion, share| {
                    let lighter = |best: usize, place: usize| if weights[place] < weights[best] { place } else { best };
                    let place = if count < DEPTH { count } else { (1..DEPTH).fold(0, lighter) };
                    count += 1;
                    if weight * share >= weights[place] {
                        (frames[place], weights[place]) =
                            (self.spans[motion].0 + entry.time * self.spans[motion].1, weight * share);
                    }
                },
            );
        }
        if count > DEPTH {
            let total: f32 = weights.iter().sum();
            weights = weights.map(|weight| weight / total);
        }
        (frames, weights)
    }
}
