//! Turns a character to face +Z and stands it on the ground, once, so that nothing later need know how it was exported.

use super::{Character, ClipRole, Extent, Footwork, Joint, Rigid, Skeleton, Transform};
use crate::error::ensure;
use crate::{Result, float_env};
use glam::{DQuat, DVec3, Vec3};
use std::f64::consts::FRAC_1_SQRT_2;

/// The way that a character looks in its file. Agents look along +Z, as glTF asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Facing {
    #[default]
    PlusZ,
    MinusZ,
    PlusX,
    MinusX,
}

impl Facing {
    /// As a definition writes it: `+z`, `-z`, `+x` or `-x`.
    pub fn name(self) -> &'static str {
        match self {
            Self::PlusZ => "+z",
            Self::MinusZ => "-z",
            Self::PlusX => "+x",
            Self::MinusX => "-x",
        }
    }

    fn nearest(direction: DVec3) -> Self {
        match (direction.x.abs() > direction.z.abs(), direction.x > 0.0, direction.z >= 0.0) {
            (true, true, _) => Self::PlusX,
            (true, false, _) => Self::MinusX,
            (false, _, true) => Self::PlusZ,
            (false, _, false) => Self::MinusZ,
        }
    }

    fn turn_to_front(self) -> DQuat {
        match self {
            Self::PlusZ => DQuat::IDENTITY,
            Self::MinusZ => DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            Self::PlusX => DQuat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
            Self::MinusX => DQuat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
        }
    }
}

impl Skeleton {
    /// Applies `motion` to the whole of a pose.
    pub(super) fn move_roots(&self, motion: Rigid, locals: &mut [Transform]) {
        for root in self.roots() {
            let local = &mut locals[root];
            let moved = motion.then(Rigid {
                translation: Vec3::from(local.translation).as_dvec3(),
                rotation: local.exact_rotation(),
            });
            local.translation = moved.translation.as_vec3().into();
            local.rotation = moved.rotation.to_array().map(|x| x as f32);
        }
    }

    pub(super) fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.joint_count()).filter(|&joint| self.parents()[joint].is_none())
    }
}

impl Character {
    /// The way that it goes in its walk, or else in its run. `None` if its feet do not tell.
    pub fn facing(&self) -> Option<Facing> {
        let forward = |role| Footwork::measure(&self.clips()[self.made_for(role)?], self.skeleton())?.forward;
        float_env::standard(|| forward(ClipRole::Walk).or_else(|| forward(ClipRole::Run)).map(Facing::nearest))
    }

    /// How tall it is at rest, in its own units. Its meshes are measured if it came from a file, and else its joints.
    /// `None` if it is flat.
    pub fn height(&self) -> Option<f32> {
        float_env::standard(|| self.extent().map(|extent| extent.height() as f32))
    }

    /// Says how far the meshes of a character that the host built reach at rest, in its own units.
    pub fn set_extent(&mut self, bottom: f32, top: f32) -> Result<()> {
        let extent = Extent::of([bottom.into(), top.into()]).filter(|_| bottom < top);
        ensure!(extent.is_some(), Argument, "a character's top must be above its bottom, not {top} and {bottom}");
        self.mesh_extent = extent;
        Ok(())
    }

    pub(crate) fn mesh_height(&self) -> f32 {
        self.mesh_extent.map_or(0.0, |extent| extent.height() as f32)
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        let of_joints = || {
            let rest = self.skeleton().exact_model(self.skeleton().rest());
            Extent::of(rest.iter().map(|matrix| matrix.translation.y))
        };
        self.mesh_extent.or_else(of_joints)
    }

    /// A copy that is turned from `facing` to +Z, and raised by `lift` of its own units.
    pub(crate) fn placed(&self, facing: Facing, lift: f64) -> Result<Self> {
        let motion = Rigid { translation: DVec3::Y * lift, rotation: facing.turn_to_front() };
        let skeleton = self.skeleton();
        let mut rest = skeleton.rest().to_vec();
        skeleton.move_roots(motion, &mut rest);
        let joint = |((name, &parent), rest): ((&str, _), _)| Joint { name: name.into(), parent, rest };
        let joints: Vec<Joint> = skeleton.names().zip(skeleton.parents()).zip(rest).map(joint).collect();
        let mut placed = Self::new(Skeleton::new(&joints, skeleton.bindings())?);
        placed.mesh_extent = self.mesh_extent.map(|own| Extent { bottom: own.bottom + lift, top: own.top + lift });
        let mut clips = Vec::new();
        for clip in self.clips() {
            let mut moved = clip.rewritten(joints.len(), None, |_, locals| skeleton.move_roots(motion, locals));
            moved.fingerprint = crate::math::mix(clip.fingerprint, (facing as u64) ^ lift.to_bits());
            moved.file_stem.clone_from(&clip.file_stem);
            clips.push(moved);
        }
        placed.extend(clips)?;
        Ok(placed)
    }
}
