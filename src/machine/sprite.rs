//! What a machine shows as a sprite. Pictures do not blend, so it is the heaviest clip of the newest state.

use super::blend::Blend;
use super::def::Mode;
use super::graph::{Machine, State};
use super::stack::Entry;
use super::trace::{Trace, Traces, UpperTrace};
use crate::lanes::{self, GROUP, gather};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

/// A moment in one of a character's clips.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClipTime {
    pub clip: usize,
    /// From 0 to 1.
    pub time: f32,
}

/// How a state of one or two clips chooses between them, as one load.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cut {
    /// Over this coordinate of its blend, the second clip is the heavier.
    threshold: f32,
    clips: [f32; 2],
    /// What passing the end takes off the time: 1 or 0. It is -1 for a state that is not so simple.
    wrap: f32,
}

impl Cut {
    const NOT_SIMPLE: Self = Self { threshold: 0.0, clips: [0.0; 2], wrap: -1.0 };
}

/// [`Machine::traced_clip_time`], for eight stacks: their clips, their times, and those for which these are right.
#[inline(always)]
pub(crate) fn clip_times<S: Simd>(
    simd: S,
    bottoms: [&Trace; GROUP],
    cuts: [&Cut; GROUP],
    alpha: f32,
) -> (f32x8<S>, f32x8<S>, mask32x8<S>) {
    let traces = Traces::gather(simd, bottoms);
    let [threshold, first, second, wrap] = gather(simd, cuts, 0);
    let time = traces.time + traces.distance * alpha;
    let x = traces.from * (1.0 - alpha) + traces.to * alpha;
    let is_alone_and_forward = (traces.words >> 16).simd_eq(0) & traces.distance.simd_ge(0.0);
    let is_simple = is_alone_and_forward & wrap.simd_ge(0.0) & time.simd_lt(2.0) & time.simd_ne(1.0);
    let time = time.simd_gt(1.0).select(lanes::min(time - wrap, 1.0), time);
    (x.simd_gt(threshold).select(second, first), time, is_simple)
}

impl Machine {
    /// One for each state of the base layer.
    pub(crate) fn cuts(&self) -> impl Iterator<Item = Cut> {
        self.layers[0].states.iter().map(|state| self.cut(state))
    }

    fn cut(&self, state: &State) -> Cut {
        let wrap = match state.mode {
            Mode::Loop => 1.0,
            Mode::Clamp => 0.0,
            Mode::PingPong => return Cut::NOT_SIMPLE,
        };
        let (threshold, motions) = match &state.blend {
            Blend::Single(motion) => (0.0, [*motion; 2]),
            Blend::Line(x, points) => match points[..] {
                [low, high] if x.offset().is_some() && low.0 < high.0 => (0.5 * (low.0 + high.0), [low.1, high.1]),
                _ => return Cut::NOT_SIMPLE,
            },
            Blend::Plane(..) => return Cut::NOT_SIMPLE,
        };
        Cut { threshold, clips: motions.map(|motion| self.motions[motion].clip_index as f32), wrap }
    }

    /// For an entry of the base layer.
    #[inline(always)]
    pub(crate) fn clip_time(&self, entry: &Entry) -> ClipTime {
        let (mut heaviest, mut most) = (0, 0.0);
        self.layers[0].states[usize::from(entry.state)].blend.shares(entry.data(), |motion, weight| {
            if weight > most {
                (heaviest, most) = (motion, weight);
            }
        });
        ClipTime { clip: self.motions[heaviest].clip_index, time: entry.time }
    }

    /// The same for the top of a stack, a share `alpha` of the way through its step.
    #[inline(always)]
    pub(crate) fn traced_clip_time(&self, bottom: &Trace, uppers: &[UpperTrace], alpha: f32) -> ClipTime {
        let trace = uppers.last().map_or(bottom, |top| &top.trace);
        self.clip_time(&self.replay_entry(0, trace, alpha))
    }
}
