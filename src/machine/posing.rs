//! Turns stacks into a pose: each entry's blend, then the entries of a layer, then the layers, then constraints.

use super::graph::Machine;
use super::instance::Tag;
use super::stack::{Entry, Stack};
use crate::anim::{Constraint, Matrices, Pose, PosePlan, prefetch_next};
use crate::error::{ensure, item};
use crate::simd::dispatch;
use crate::{Result, math};
use fearless_simd::{Level, Simd};
use glam::Mat4;

/// Working memory for posing, reused from one character to the next.
#[derive(Default)]
pub(crate) struct Poser {
    result: Pose,
    layer: Pose,
    entry: Pose,
    motion: Pose,
    matrices: Matrices,
}

/// Checks a sorted list of constraints for a batch of `count` poses.
pub(crate) fn check_constraints<'a>(
    constraints: &[Constraint],
    count: usize,
    machine: impl Fn(usize) -> Result<&'a Machine>,
) -> Result<()> {
    ensure!(constraints.is_sorted_by_key(|constraint| constraint.pose), Argument, "constraints must be sorted by pose");
    constraints.iter().enumerate().try_for_each(|(index, constraint)| {
        ensure!(
            constraint.pose < count,
            Argument,
            "constraint {index} is for pose {}, but there are {count}",
            constraint.pose
        );
        let machine = machine(constraint.pose)?;
        let tag = constraint.tag.map(|tag| item("tag", &machine.labels, tag)).transpose();
        tag.and(constraint.check(&machine.skeleton)).map_err(|error| error.at(format_args!("constraint {index}")))
    })
}

impl Machine {
    /// Reports each active constraint tag, once for each motion that has it.
    pub(super) fn tags(&self, stacks: &[Stack], mut report: impl FnMut(Tag)) {
        for (index, (layer, stack)) in self.layers.iter().zip(stacks).enumerate() {
            for ((entry, _), weight) in stack.entries().zip(stack.weights()) {
                layer.states[usize::from(entry.state)].blend.shares(entry.data(), |motion, share| {
                    for span in &self.motions[motion].tags {
                        let weight = stack.base.weight * weight * share * span.weight(entry.time);
                        if weight > 0.0 {
                            report(Tag { label: span.label, layer: index, weight });
                        }
                    }
                });
            }
        }
    }

    #[inline(always)]
    fn pose_entry<S: Simd>(&self, simd: S, layer: usize, entry: &Entry, out: &mut Pose, spare: &mut Pose) {
        let mut so_far = 0.0;
        self.layers[layer].states[usize::from(entry.state)].blend.shares(
            entry.data(),
            #[inline(always)]
            |motion, weight| {
                let clip = &self.motions[motion].clip;
                clip.sample(simd, clip.time_at(entry.time), if so_far == 0.0 { &mut *out } else { &mut *spare });
                if so_far > 0.0 {
                    out.blend(simd, spare, weight / (so_far + weight), None);
                }
                so_far += weight;
            },
        );
    }
}

impl Poser {
    /// Writes the pose of one character. `constraints` is its number in the batch, and the constraints not yet applied.
    #[expect(clippy::too_many_arguments)]
    pub fn pose(
        &mut self,
        level: Level,
        machine: &Machine,
        stacks: &[Stack],
        root: &Mat4,
        constraints: (usize, &mut &[Constraint]),
        plan: &PosePlan,
        out: &mut [f32],
    ) {
        prefetch_next(out, 0);
        dispatch!(widest level, simd => self.blend(simd, machine, stacks));
        self.constrain(machine, stacks, root, constraints.0, constraints.1);
        dispatch!(widest level, simd => plan.write(simd, &self.result, root, &mut self.matrices, out));
    }

    #[inline(always)]
    fn blend<S: Simd>(&mut self, simd: S, machine: &Machine, stacks: &[Stack]) {
        if stacks[0].base.weight < 1.0 {
            self.result.copy_from(&machine.skeleton.rest_pose);
        }
        for (index, (layer, stack)) in machine.layers.iter().zip(stacks).enumerate() {
            if stack.base.weight == 0.0 {
                continue;
            }
            // Nothing shows through an entry that has faded in fully.
            let lowest = stack.entries().rposition(|(_, fade)| fade == 1.0).unwrap_or(0);
            for (at, (entry, fade)) in stack.entries().enumerate().skip(lowest) {
                if at == lowest || fade > 0.0 {
                    machine.pose_entry(
                        simd,
                        index,
                        entry,
                        if at == lowest { &mut self.layer } else { &mut self.entry },
                        &mut self.motion,
                    );
                    if at > lowest {
                        self.layer.blend(simd, &self.entry, fade, None);
                    }
                }
            }
            if layer.additive {
                self.result.add(simd, &self.layer, stack.base.weight, layer.mask.as_ref());
            } else if stack.base.weight == 1.0 && layer.mask.is_none() {
                std::mem::swap(&mut self.result, &mut self.layer);
            } else {
                self.result.blend(simd, &self.layer, stack.base.weight, layer.mask.as_ref());
            }
        }
    }

    /// Applies the constraints at the front of `constraints` that are for pose number `pose`, and takes them off.
    #[inline]
    fn constrain(
        &mut self,
        machine: &Machine,
        stacks: &[Stack],
        root: &Mat4,
        pose: usize,
        constraints: &mut &[Constraint],
    ) {
        while let Some((constraint, rest)) = constraints.split_first().filter(|(first, _)| first.pose == pose) {
            let mut tagged = f32::from(constraint.tag.is_none());
            machine.tags(stacks, |tag| {
                if Some(tag.label) == constraint.tag {
                    tagged += tag.weight
                }
            });
            let weight = constraint.weight * math::min(tagged, 1.0);
            if weight > 0.0 {
                constraint.ik.apply(&machine.skeleton, &mut self.result, root, weight);
            }
            *constraints = rest;
        }
    }
}
