//! Measures how fast the ground moves under a clip that walks on the spot, so that playback can match an agent's speed.

use super::{Clip, Skeleton};
use glam::{DVec2, DVec3, Vec3Swizzles};

const SAMPLES: usize = 48;

impl Clip {
    /// The distance that one pass covers: the usual speed of the lowest swinging joint while it is down, times the
    /// duration. 0 if nothing swings.
    pub(crate) fn stride(&self, skeleton: &Skeleton) -> f32 {
        let model = |sample: usize| {
            let locals = self.locals(skeleton.joint_count(), self.time_at(sample as f32 / SAMPLES as f32));
            skeleton.exact_model(&locals).iter().map(|matrix| matrix.translation).collect::<Vec<_>>()
        };
        let frames: Vec<Vec<DVec3>> = (0..=SAMPLES).map(model).collect();
        let bounds = |joint: usize| {
            frames
                .iter()
                .fold((DVec3::MAX, DVec3::MIN), |(low, high), frame| (low.min(frame[joint]), high.max(frame[joint])))
        };
        let bounds: Vec<_> = (0..skeleton.joint_count()).map(bounds).collect();
        let swing = |joint: usize| (bounds[joint].1 - bounds[joint].0).xz().length();
        let widest = (0..bounds.len()).map(swing).fold(0.0, f64::max);
        let swinging: Vec<usize> = (0..bounds.len()).filter(|&joint| swing(joint) > 0.3 * widest).collect();
        let floor = swinging.iter().map(|&joint| bounds[joint].0.y).fold(f64::MAX, f64::min);
        let planted = frames.windows(2).filter_map(|pair| {
            let height = |joint: usize| pair[0][joint].y.max(pair[1][joint].y);
            let foot = *swinging.iter().min_by(|&&a, &&b| height(a).total_cmp(&height(b)))?;
            (height(foot) - floor <= 0.05 * swing(foot)).then(|| (pair[1][foot] - pair[0][foot]).xz())
        });
        let steps: Vec<DVec2> = planted.collect();
        let backward = steps.iter().sum::<DVec2>().normalize_or_zero();
        let mut lengths: Vec<f64> =
            steps.iter().map(|step| step.dot(backward)).filter(|&length| length > 0.0).collect();
        lengths.sort_by(f64::total_cmp);
        lengths.get(lengths.len() / 2).map_or(0.0, |median| (median * SAMPLES as f64).min(1e9) as f32)
    }
}
