//! Inverse kinematics on a local pose: two-bone limbs and look-at.

use super::{Pose, Skeleton, Transform};
use crate::error::{ensure, item};
use crate::{Result, math};
use glam::{Mat4, Quat, Vec3};

/// What a constraint does. Points are in the space of the pose's matrices.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ik {
    /// Turns `upper` and `middle` so that `end` reaches for `target`. Each joint lies somewhere under the one before.
    #[allow(missing_docs)]
    TwoBone {
        upper: usize,
        middle: usize,
        end: usize,
        target: [f32; 3],
        /// A point that the middle joint bends toward. Without one it bends as in the animation.
        pole: Option<[f32; 3]>,
    },
    /// Turns `joint` so that its own axis `forward` points at `target`.
    #[allow(missing_docs)]
    LookAt { joint: usize, forward: [f32; 3], target: [f32; 3] },
}

/// A correction to one pose of a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// The pose's position in the batch. A list of constraints is sorted by this.
    pub pose: usize,
    /// What it does.
    pub ik: Ik,
    /// From 0 to 1.
    pub weight: f32,
    /// A constraint tag, from `Machine::find_label`, whose present weight scales `weight`.
    pub tag: Option<usize>,
}

impl Constraint {
    pub(crate) fn check(&self, skeleton: &Skeleton) -> Result<()> {
        math::check_range("a constraint's weight", self.weight, 0.0, 1.0)?;
        match self.ik {
            Ik::TwoBone { upper, middle, end, target, pole } => {
                item("joint", skeleton.rest(), end)?;
                let under = |joint, above| skeleton.lineage(joint).skip(1).any(|at| at == above);
                ensure!(
                    under(end, middle) && under(middle, upper),
                    Argument,
                    "joints {upper}, {middle} and {end} are no limb: each must lie under the one before"
                );
                math::check_finite("a constraint's point", [target, pole.unwrap_or_default()].as_flattened())
            }
            Ik::LookAt { joint, forward, target } => {
                item("joint", skeleton.rest(), joint)?;
                math::check_finite("a constraint's point", [forward, target].as_flattened())?;
                ensure!(
                    Vec3::from(forward).try_normalize().is_some(),
                    Argument,
                    "a look-at's forward axis has length 0"
                );
                Ok(())
            }
        }
    }
}

struct Rig<'a> {
    skeleton: &'a Skeleton,
    pose: &'a mut Pose,
    root: &'a Mat4,
}

impl Rig<'_> {
    fn model(&self, joint: Option<usize>) -> Mat4 {
        let chain = joint.into_iter().flat_map(|joint| self.skeleton.lineage(joint));
        *self.root * chain.fold(Mat4::IDENTITY, |below, at| self.pose.get(at).matrix() * below)
    }

    fn position(&self, joint: usize) -> Vec3 {
        self.model(Some(joint)).w_axis.truncate()
    }

    fn rotation(&self, joint: usize) -> Quat {
        Quat::from_array(self.pose.get(joint).rotation)
    }

    fn set_rotation(&mut self, joint: usize, rotation: Quat) {
        let turned = Transform { rotation: rotation.to_array(), ..self.pose.get(joint) };
        self.pose.set(joint, &turned);
    }

    /// Turns `joint` by the shortest arc that takes direction `from` to direction `to`.
    fn swing(&mut self, joint: usize, from: Vec3, to: Vec3) {
        let into_parent = self.model(self.skeleton.parents()[joint]).inverse();
        if let [Some(from), Some(to)] = [from, to].map(|v| into_parent.transform_vector3(v).try_normalize()) {
            self.set_rotation(joint, Quat::from_rotation_arc(from, to) * self.rotation(joint));
        }
    }

    fn ease(&mut self, joint: usize, from: Quat, weight: f32) {
        self.set_rotation(joint, from.slerp(self.rotation(joint), weight));
    }

    fn reach(&mut self, [upper, middle, end]: [usize; 3], target: Vec3, pole: Option<Vec3>) {
        let [hip, knee, foot] = [upper, middle, end].map(|joint| self.position(joint));
        let (thigh, shin) = (knee.distance(hip), foot.distance(knee));
        let Some(line) = (target - hip).try_normalize() else { return };
        let span = math::min(math::max(target.distance(hip), (thigh - shin).abs() + 1e-6), thigh + shin);
        let own_bend = || {
            let own_line = (foot - hip).normalize_or(line);
            Quat::from_rotation_arc(own_line, line) * (knee - hip).reject_from_normalized(own_line)
        };
        let bend = pole.map_or_else(own_bend, |pole| (pole - hip).reject_from_normalized(line));
        let bend = bend.try_normalize().unwrap_or_else(|| line.any_orthonormal_vector());
        let along = (thigh * thigh - shin * shin + span * span) / (2.0 * span);
        self.swing(upper, knee - hip, line * along + bend * math::max(thigh * thigh - along * along, 0.0).sqrt());
        let knee = self.position(middle);
        self.swing(middle, self.position(end) - knee, hip + line * span - knee);
    }
}

impl Ik {
    pub(crate) fn apply(&self, skeleton: &Skeleton, pose: &mut Pose, root: &Mat4, weight: f32) {
        let mut rig = Rig { skeleton, pose, root };
        match *self {
            Self::TwoBone { upper, middle, end, target, pole } => {
                let before = [upper, middle].map(|joint| (joint, rig.rotation(joint)));
                rig.reach([upper, middle, end], target.into(), pole.map(Vec3::from));
                before.into_iter().for_each(|(joint, from)| rig.ease(joint, from, weight));
            }
            Self::LookAt { joint, forward, target } => {
                let (model, before) = (rig.model(Some(joint)), rig.rotation(joint));
                rig.swing(joint, model.transform_vector3(forward.into()), Vec3::from(target) - model.w_axis.truncate());
                rig.ease(joint, before, weight);
            }
        }
    }
}
