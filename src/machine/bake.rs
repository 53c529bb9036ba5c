//! Bakes a machine's clips into a texture of skinning matrices, which a vertex shader blends.

use super::bake_layer::{BakedLayer, make_relative, mask_bindings, write_mask};
use super::blend::between;
use super::def::Mode;
use super::graph::{Machine, State};
use super::stack::{self, DEPTH, Entry, Stack};
use super::trace::{Trace, Traces, UpperTrace};
use crate::anim::{Matrices, MatrixLayout, Pose, PoseFormat, PosePlan};
use crate::error::ensure;
use crate::lanes::{self, GROUP, min};
use crate::{Result, float_env, math};
use fearless_simd::{Simd, f32x8, prelude::*};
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
    /// By state.
    lines: Vec<Option<Line>>,
    layer: Option<BakedLayer>,
    frames: usize,
    frames_per_row: usize,
    texels: Vec<f32>,
}

/// A state whose blend has at most one coordinate.
#[derive(Debug)]
struct Line {
    /// Each motion's place, and its span.
    points: Vec<(f32, [f32; 2])>,
    /// From this time on it needs a closer look. Before that, passing the end takes `wrap` off the time.
    until: f32,
    wrap: f32,
}

/// Gives each motion of a layer its span, from `frames` on.
fn lay_out(machine: &Machine, layer: usize, frames_per_second: f32, frames: &mut usize) -> Vec<(f32, f32)> {
    let mut spans = vec![(0.0, 0.0); machine.motions.len()];
    for motion in machine.layers[layer].states.iter().flat_map(|state| state.blend.motions()) {
        if spans[motion].1 == 0.0 {
            let intervals = math::max((machine.motions[motion].duration * frames_per_second - 1e-3).ceil(), 1.0);
            spans[motion] = (*frames as f32, intervals);
            *frames += intervals as usize + 1;
        }
    }
    spans
}

/// Writes the frames of the motions that have spans, and passes each to `finish`.
fn sample(machine: &Machine, plan: &PosePlan, spans: &[(f32, f32)], texels: &mut [f32], finish: impl Fn(&mut [f32])) {
    let (mut pose, mut matrices) = (Pose::default(), Matrices::default());
    for (motion, &(first, intervals)) in machine.motions.iter().zip(spans).filter(|(_, span)| span.1 > 0.0) {
        let outs = texels.chunks_exact_mut(plan.floats()).skip(first as usize).take(intervals as usize + 1);
        for (frame, out) in outs.enumerate() {
            let time = motion.clip.time_at(frame as f32 / intervals);
            plan.write_clip(&motion.clip, time, (&mut pose, &mut matrices), out);
            finish(out);
        }
    }
}

impl BakedClips {
    /// Samples each clip at least `frames_per_second` times a second, from its first key to its last.
    pub fn new(machine: &Arc<Machine>, frames_per_second: f32) -> Result<Self> {
        Self::with_layer(machine, frames_per_second, None)
    }

    /// Also bakes the first layer over the base that is not additive, if there is one. Draw lists give its frames.
    pub fn layered(machine: &Arc<Machine>, frames_per_second: f32) -> Result<Self> {
        let layer = (1..machine.layers.len()).find(|&layer| !machine.layers[layer].additive);
        Self::with_layer(machine, frames_per_second, layer)
    }

    fn with_layer(machine: &Arc<Machine>, frames_per_second: f32, layer: Option<usize>) -> Result<Self> {
        math::check_range("frames a second", frames_per_second, 1.0, 1000.0)?;
        let plan = PosePlan::new(&machine.skeleton, PoseFormat::Skinning(MatrixLayout::Rows3x4));
        let mut frames = 0;
        let spans = lay_out(machine, 0, frames_per_second, &mut frames);
        let layer = layer.map(|index| {
            let spans = lay_out(machine, index, frames_per_second, &mut frames);
            frames += 1;
            BakedLayer { index, spans, mask_frame: frames - 1 }
        });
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
        float_env::standard(|| {
            sample(machine, &plan, &spans, &mut texels, |_| {});
            if let Some(layer) = &layer {
                let bindings = mask_bindings(machine, layer.index);
                sample(machine, &plan, &layer.spans, &mut texels, |frame| make_relative(&bindings, frame));
                write_mask(&bindings, &mut texels[layer.mask_frame * plan.floats()..]);
            }
        });
        let line = |state: &State| {
            let points: Vec<_> = state.blend.line()?.into_iter().map(|(x, motion)| (x, spans[motion].into())).collect();
            if points.len() > 1 && state.blend.offsets()[0].is_none() {
                return None;
            }
            let until = if state.mode == Mode::PingPong { 1.0 } else { 2.0 };
            Some(Line { points, until, wrap: f32::from(state.mode == Mode::Loop) })
        };
        let lines = machine.layers[0].states.iter().map(line).collect();
        Ok(Self { machine: machine.clone(), lines, layer, spans, frames, frames_per_row, texels })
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

    /// If it has a layer, the frame whose first texel for each binding holds that binding's weight in the layer, and
    /// then its anchor: the binding that its matrices in the layer's frames are relative to, or -1.
    pub fn mask_frame(&self) -> Option<usize> {
        self.layer.as_ref().map(|layer| layer.mask_frame)
    }

    /// Which of the machine's upper layers it has.
    pub(crate) fn layer(&self) -> Option<usize> {
        self.layer.as_ref().map(|layer| layer.index)
    }

    /// The two heaviest motions of that layer's stack: their frames, and weights that sum to the layer's.
    pub(crate) fn layer_frames(&self, stack: &Stack) -> ([f32; 2], [f32; 2]) {
        let Some(layer) = &self.layer else { return Default::default() };
        let entries = stack.entries().map(|entry| *entry.0).zip(stack.weights());
        let (frames, weights) = self.heaviest::<2>(layer.index, &layer.spans, entries);
        (frames, weights.map(|weight| weight * stack.base.weight))
    }

    /// `traced_frames`, for eight stacks: their frames, their weights, and a bit for each that is simple enough to be right.
    #[inline(always)]
    pub(crate) fn group_frames<'a, S: Simd>(
        &self,
        simd: S,
        bottoms: [&'a Trace; GROUP],
        uppers: impl Fn(usize) -> &'a [UpperTrace],
        seconds: f32,
        alpha: f32,
    ) -> ([f32x8<S>; 4], [f32x8<S>; 4], u64) {
        let (([a, b, a_share, b_share], done), zero) =
            (self.plain_frames(simd, bottoms, alpha), f32x8::splat(simd, 0.0));
        let fading = (Traces::gather(simd, bottoms).words >> 24).simd_ne(0);
        if !fading.any_true() {
            return ([a, b, zero, zero], [a_share, b_share, zero, zero], done);
        }
        let (mut tops, mut fades, mut deep) = (bottoms, [0.0; GROUP], 0);
        for lane in lanes::each(fading.to_bitmask()) {
            match uppers(lane) {
                [top] => (tops[lane], fades[lane]) = (&top.trace, top.fade.after(seconds * alpha)),
                _ => deep |= 1 << lane,
            }
        }
        let ([c, d, c_share, d_share], also) = self.plain_frames(simd, tops, alpha);
        let (fade, rest) = (f32x8::load_array(simd, fades), zero + 1.0 - f32x8::load_array(simd, fades));
        let frames = [a, b, fading.select(c, zero), fading.select(d, zero)];
        (frames, [a_share * rest, b_share * rest, c_share * fade, d_share * fade], done & also & !deep)
    }

    /// `frames`, for eight entries, a share `alpha` of the way through their steps. It returns two frames
    /// and their weights, and a bit for each lane for which that is the whole answer.
    #[inline(always)]
    fn plain_frames<S: Simd>(&self, simd: S, rows: [&Trace; GROUP], alpha: f32) -> ([f32x8<S>; 4], u64) {
        let (traces, one) = (Traces::gather(simd, rows), f32x8::splat(simd, 1.0));
        let (time, x) = (traces.time + traces.distance * alpha, traces.from * (1.0 - alpha) + traces.to * alpha);
        let forward = (traces.words & 0xff_0000).simd_eq(0) & traces.distance.simd_ge(0.0) & time.simd_lt(2.0);
        let (mut found, mut done, mut left) = ([one; 4], 0, forward.to_bitmask());
        while left != 0 {
            let state = rows[left.trailing_zeros() as usize % GROUP].state;
            let chosen = forward & (traces.words & 0xffff).simd_eq(u32::from(state));
            left &= !chosen.to_bitmask();
            let Some(Line { points, until, wrap }) = &self.lines[usize::from(state)] else { continue };
            let (chosen, ([low, high], t)) = (chosen & time.simd_lt(*until), between(points, x));
            let time = time.simd_gt(1.0).select(min(time - *wrap, 1.0), time);
            for (found, own) in found.iter_mut().zip([low[0] + time * low[1], high[0] + time * high[1], one - t, t]) {
                *found = chosen.select(own, *found);
            }
            done |= chosen.to_bitmask();
        }
        (found, done)
    }

    /// `frames`, a share `alpha` of the way through a step of `seconds`.
    pub(crate) fn traced_frames(
        &self,
        bottom: &Trace,
        uppers: &[UpperTrace],
        seconds: f32,
        alpha: f32,
    ) -> ([f32; DEPTH], [f32; DEPTH]) {
        let weights = stack::weights(uppers.iter().map(|upper| upper.fade.after(seconds * alpha)));
        let traces = [bottom].into_iter().chain(uppers.iter().map(|upper| &upper.trace));
        self.frames(traces.map(|trace| self.machine.replay_entry(0, trace, alpha)).zip(weights))
    }

    /// Where in the texture some weighted entries of the base layer are: frames, and their weights. Of more than four
    /// motions, the lightest are left out.
    #[inline(always)]
    pub(crate) fn frames(&self, entries: impl IntoIterator<Item = (Entry, f32)>) -> ([f32; DEPTH], [f32; DEPTH]) {
        self.heaviest(0, &self.spans, entries)
    }

    #[inline(always)]
    fn heaviest<const N: usize>(
        &self,
        layer: usize,
        spans: &[(f32, f32)],
        entries: impl IntoIterator<Item = (Entry, f32)>,
    ) -> ([f32; N], [f32; N]) {
        let (mut frames, mut weights, mut count) = ([0.0; N], [0.0; N], 0);
        for (entry, weight) in entries {
            self.machine.layers[layer].states[usize::from(entry.state)].blend.shares(
                entry.data(),
                #[inline(always)]
                |motion, share| {
                    let lighter = |best: usize, place: usize| if weights[place] < weights[best] { place } else { best };
                    let place = if count < N { count } else { (1..N).fold(0, lighter) };
                    count += 1;
                    if weight * share >= weights[place] {
                        (frames[place], weights[place]) =
                            (spans[motion].0 + entry.time * spans[motion].1, weight * share);
                    }
                },
            );
        }
        if count > N {
            let total: f32 = weights.iter().sum();
            weights = weights.map(|weight| weight / total);
        }
        (frames, weights)
    }
}
