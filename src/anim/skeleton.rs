//! A hierarchy of joints. They keep the numbers that their source gave them, whatever order that is.

use super::Pose;
use crate::error::{bail, ensure, unknown};
use crate::name::Name;
use crate::{Result, limits, math};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use std::sync::Arc;

/// A joint's place in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// Metres.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Along the joint's own axes.
    pub scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

impl Transform {
    pub(crate) fn floats(&self) -> &[f32; 10] {
        bytemuck::cast_ref(self)
    }

    pub(crate) fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(
            self.scale.into(),
            Quat::from_array(self.rotation),
            self.translation.into(),
        )
    }

    pub(crate) fn exact_rotation(&self) -> DQuat {
        DQuat::from_array(self.rotation.map(f64::from)).normalize()
    }

    /// The matrix in arithmetic that is the same everywhere.
    pub(crate) fn exact(&self) -> DAffine3 {
        let wide = |v: [f32; 3]| Vec3::from(v).as_dvec3();
        DAffine3::from_scale_rotation_translation(wide(self.scale), self.exact_rotation(), wide(self.translation))
    }
}

/// Scales a quaternion to unit length.
pub(super) fn unit_rotation(rotation: [f32; 4]) -> Result<[f32; 4]> {
    let length = rotation.iter().map(|&x| f64::from(x) * f64::from(x)).sum::<f64>().sqrt();
    ensure!(length > 1e-6, Format, "a rotation has length 0");
    Ok(rotation.map(|x| (f64::from(x) / length) as f32))
}

/// One joint of a skeleton that is being built.
#[derive(Clone, Debug, Default)]
pub struct Joint {
    /// May be empty or repeated. A look-up finds the first joint of a name.
    pub name: String,
    /// Any other joint, earlier or later.
    pub parent: Option<usize>,
    /// The joint's transform where no clip animates it.
    pub rest: Transform,
}

/// One skinning matrix: a joint's model-space matrix times an inverse bind matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    /// The joint that the vertices follow.
    pub joint: usize,
    /// Column-major.
    pub inverse_bind: [f32; 16],
}

/// The joints of a character, and the bindings that its meshes are skinned with.
#[derive(Debug)]
pub struct Skeleton {
    pub(crate) names: Vec<Name>,
    parents: Vec<Option<usize>>,
    rest: Vec<Transform>,
    /// Every joint, shallowest first.
    pub(crate) order: Vec<usize>,
    pub(crate) rest_pose: Arc<Pose>,
    bindings: Vec<Binding>,
}

impl Skeleton {
    /// Without `bindings`, each joint gets one that binds it in its rest pose.
    pub fn new(joints: &[Joint], bindings: &[Binding]) -> Result<Self> {
        let count = joints.len();
        ensure!(count > 0, Format, "a skeleton needs at least one joint");
        ensure!(count <= limits::JOINTS, Limit, "there are {count} joints; the limit is {}", limits::JOINTS);
        ensure!(
            bindings.len() <= 4 * limits::JOINTS,
            Limit,
            "there are {} skin joints; the limit is {}",
            bindings.len(),
            4 * limits::JOINTS
        );
        let mut rest = Vec::with_capacity(count);
        for (index, joint) in joints.iter().enumerate() {
            let place = |error: crate::Error| error.at(format_args!("joint {index} ({:?})", joint.name));
            math::check_finite("the rest transform", joint.rest.floats()).map_err(place)?;
            rest.push(Transform { rotation: unit_rotation(joint.rest.rotation).map_err(place)?, ..joint.rest });
            joint.parent.map(|parent| crate::error::item("parent", joints, parent)).transpose().map_err(place)?;
        }
        let depth = |index| std::iter::successors(Some(index), |&at: &usize| joints[at].parent).take(count + 1).count();
        let depths: Vec<usize> = (0..count).map(depth).collect();
        if let Some(index) = depths.iter().position(|&depth| depth > count) {
            bail!(Format, "the parents of joint {index} ({:?}) form a cycle", joints[index].name);
        }
        for (index, binding) in bindings.iter().enumerate() {
            let checked = crate::error::item("joint", joints, binding.joint)
                .and(math::check_finite("its matrix", &binding.inverse_bind));
            checked.map_err(|error| error.at(format_args!("binding {index}")))?;
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&index| depths[index]);
        let mut skeleton = Self {
            names: joints.iter().map(|joint| Name::new(&joint.name)).collect(),
            parents: joints.iter().map(|joint| joint.parent).collect(),
            rest_pose: Arc::new(Pose::from_transforms(&rest)),
            rest,
            order,
            bindings: bindings.into(),
        };
        if bindings.is_empty() {
            let bind = |(joint, model): (usize, &DAffine3)| Binding {
                joint,
                inverse_bind: matrix(&inverse(model)).to_cols_array(),
            };
            skeleton.bindings = skeleton.exact_model(&skeleton.rest).iter().enumerate().map(bind).collect();
        }
        Ok(skeleton)
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.rest.len()
    }

    /// The joints' names, by index.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(Name::as_str)
    }

    /// The joints' parents, by index.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    /// The joints' rest transforms, by index.
    pub fn rest(&self) -> &[Transform] {
        &self.rest
    }

    /// The skinning matrices, in the order in which poses list them.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The first joint with this name, or else with it in another case, which some engines do not keep.
    pub fn find(&self, name: &str) -> Result<usize> {
        let exact = self.names.iter().position(|own| own.as_str() == name);
        let in_any_case = || self.names.iter().position(|own| own.as_str().eq_ignore_ascii_case(name));
        exact.or_else(in_any_case).ok_or_else(|| unknown("joint", name, &self.names))
    }

    /// `joint`, then its parent, and so on to the root.
    pub(crate) fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&at| self.parents[at])
    }

    /// The plain version of the local-to-model kernel.
    pub(crate) fn exact_model(&self, locals: &[Transform]) -> Vec<DAffine3> {
        let mut model = vec![DAffine3::IDENTITY; locals.len()];
        for &joint in &self.order {
            model[joint] =
                self.parents[joint].map_or(DAffine3::IDENTITY, |parent| model[parent]) * locals[joint].exact();
        }
        model
    }
}

/// The inverse, or the identity for a matrix that has none.
pub(super) fn inverse(affine: &DAffine3) -> DAffine3 {
    if affine.matrix3.determinant().abs() > 1e-30 { affine.inverse() } else { DAffine3::IDENTITY }
}

pub(super) fn matrix(affine: &DAffine3) -> Mat4 {
    glam::DMat4::from(*affine).as_mat4()
}
