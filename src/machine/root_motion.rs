//! The root motion of a step, blended as the pose is.

use super::advance::walk;
use super::graph::Machine;
use super::stack::{Entry, Stack};
use crate::anim::Rigid;

/// While weights change, a step is taken in parts no longer than this, so that its size does not show in the sum.
const PART_SECONDS: f32 = 1.0 / 240.0;
const MOST_PARTS: f32 = 512.0;

impl Machine {
    /// Folds into `below` the motion that advancing a refreshed stack by `seconds` is about to make.
    pub(crate) fn root_motion(&self, index: usize, stack: &Stack, seconds: f32, below: Rigid) -> Rigid {
        let layer = &self.layers[index];
        let parts =
            if stack.len == 1 { 1.0 } else { libm::ceilf(seconds / PART_SECONDS - 1e-3).clamp(1.0, MOST_PARTS) };
        let (mut stack, part) = (*stack, seconds / parts);
        let mut total = Rigid::default();
        for _ in 0..parts as usize {
            stack.advance_fades(part / 2.0);
            let mut blended = Rigid::default();
            for (at, entry) in stack.entries_mut().iter_mut().enumerate() {
                blended = blended.lerp(self.entry_motion(index, entry, part), if at == 0 { 1.0 } else { entry.fade });
            }
            stack.advance_fades(part / 2.0);
            total = total.then(blended);
        }
        let weight = stack.weight * layer.root_weight;
        if layer.additive { below.then(Rigid::default().lerp(total, weight)) } else { below.lerp(total, weight) }
    }

    fn entry_motion(&self, layer: usize, entry: &mut Entry, seconds: f32) -> Rigid {
        let state = &self.layers[layer].states[usize::from(entry.state)];
        let (before, distance) = (*entry, self.rate(state, entry) * seconds);
        let mut total = Rigid::default();
        walk(entry, state.mode, distance, |pass| {
            let (mut blended, mut so_far) = (Rigid::default(), 0.0);
            state.blend.shares(before.data(), |motion, weight| {
                so_far += weight;
                let own = self.motions[motion].root.as_ref().map(|track| track.between(pass.from, pass.to));
                blended = blended.lerp(own.unwrap_or_default(), weight / so_far);
            });
            total = total.then(blended);
        });
        total
    }
}
