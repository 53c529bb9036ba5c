//! The root motion of a step, blended as the pose is.

use super::advance::walk;
use super::graph::{Machine, Parameters};
use super::stack::{Entry, Stack};
use crate::anim::Rigid;

/// While weights change, a step is taken in parts no longer than this, so that its size does not show in the sum.
const PART_SECONDS: f32 = 1.0 / 240.0;
const MOST_PARTS: f32 = 512.0;

impl Machine {
    /// Folds into `below` the motion that advancing a stack by `seconds` is about to make.
    pub(crate) fn root_motion(
        &self,
        index: usize,
        mut stack: Stack,
        parameters: &[u32],
        seconds: f32,
        below: Rigid,
    ) -> Rigid {
        let layer = &self.layers[index];
        let (top, scope) = (stack.uppers().len(), &Parameters { words: parameters, layer: index });
        let (base, uppers) = stack.parts();
        let entries = [&mut base.bottom].into_iter().chain(uppers.iter_mut().map(|upper| &mut upper.entry));
        entries.enumerate().for_each(|(at, entry)| _ = self.prepare(entry, at != top, scope, seconds));
        let parts = if top == 0 { 1.0 } else { libm::ceilf(seconds / PART_SECONDS - 1e-3).clamp(1.0, MOST_PARTS) };
        let (part, mut total) = (seconds / parts, Rigid::default());
        for _ in 0..parts as usize {
            stack.advance_fades(part / 2.0);
            let (base, uppers) = stack.parts();
            let mut blended = Rigid::default().lerp(self.entry_motion(index, &mut base.bottom, part), 1.0);
            for upper in uppers {
                blended = blended.lerp(self.entry_motion(index, &mut upper.entry, part), upper.fade.amount);
            }
            stack.advance_fades(part / 2.0);
            total = total.then(blended);
        }
        let weight = stack.base.weight * layer.root_weight;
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
