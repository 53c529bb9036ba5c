//! How high a file's meshes reach, from the bounds that glTF requires of positions. No vertex is read.

use super::File;
use super::data::normalize;
use crate::anim::{Extent, Skeleton};
use glam::{DAffine3, DVec3, Mat4};

impl File<'_> {
    /// In the rest pose. `None` if no mesh has bounds.
    pub fn extent(&self, skeleton: &Skeleton) -> Option<Extent> {
        let meshes = self.document.meshes.as_ref()?;
        let corners: Vec<Option<[DVec3; 2]>> = meshes.iter().map(|mesh| self.corners(mesh)).collect();
        let rest = skeleton.exact_model(skeleton.rest());
        let skins = self.skin_matrices(skeleton, &rest);
        let mut heights = Vec::new();
        for (index, node) in self.document.nodes.iter().enumerate() {
            let Some(&Some([low, high])) = node.mesh.and_then(|mesh| corners.get(mesh)) else { continue };
            let matrix = node.skin.and_then(|skin| *skins.get(skin)?).unwrap_or(rest[index]);
            let centre = matrix.transform_point3((low + high) / 2.0).y;
            let reach = matrix.matrix3.row(1).abs().dot((high - low) / 2.0);
            heights.extend([centre - reach, centre + reach]);
        }
        Extent::of(heights)
    }

    /// For each skin, the skinning matrix of its uppermost joint. A rest pose is usually the one that the mesh was
    /// bound in, and then all joints have that same matrix.
    fn skin_matrices(&self, skeleton: &Skeleton, rest: &[DAffine3]) -> Vec<Option<DAffine3>> {
        let mut bindings = skeleton.bindings();
        let mut matrices = Vec::new();
        for skin in &self.document.skins {
            let own = bindings.split_off(..skin.joints.len()).unwrap_or_default();
            let uppermost = own.iter().min_by_key(|binding| skeleton.lineage(binding.joint).count());
            matrices.push(uppermost.map(|binding| {
                rest[binding.joint] * DAffine3::from_mat4(Mat4::from_cols_array(&binding.inverse_bind).as_dmat4())
            }));
        }
        matrices
    }

    /// The low and the high corner of a box around a mesh.
    fn corners(&self, mesh: &super::schema::Mesh) -> Option<[DVec3; 2]> {
        let of_primitive = |primitive: &super::schema::Primitive| {
            let accessor = self.document.accessors.get(primitive.attributes.position?)?;
            let corner = |numbers: [f64; 3]| DVec3::from(numbers.map(|number| normalize(accessor, number)));
            Some([corner(accessor.min?), corner(accessor.max?)])
        };
        mesh.primitives.iter().filter_map(of_primitive).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}
