//! Makes the far meshes of a character: few triangles, one surface and no textures.
//!
//! Welding a mesh lets the simplifier go far below what its seams allow. What that loses is put back: each piece is
//! swollen to its old girth, and each triangle is painted with what lies under it.

mod hulls;
mod paint;
mod shape;

use crate::bridge::*;
use crate::scope::Fields;
use godot::prelude::*;
use paint::{Paint, Texture};
use shape::Shape;

/// One surface of a character. All its arrays have an item for each vertex, and its indices are in range.
struct Surface {
    /// Surfaces of one part are welded together.
    part: i32,
    /// From its own space to the character's, at rest.
    rest: Transform3D,
    /// In the character's space.
    points: Vec<Vector3>,
    normals: Vec<Vector3>,
    uvs: Vec<Vector2>,
    colors: Vec<Color>,
    bindings: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
    triangles: Vec<[usize; 3]>,
    albedo: Color,
    texture: Option<Texture>,
    is_team: bool,
}

fn padded<T: Clone>(items: &[T], count: usize, filler: T) -> Vec<T> {
    let mut items = items.to_vec();
    items.resize(count, filler);
    items
}

impl Surface {
    /// `None` if it is scaled to nothing.
    fn read(fields: &mut Fields) -> Outcome<Option<Self>> {
        let rest = fields.or("rest", Transform3D::IDENTITY)?;
        let vertices = fields.or("vertices", PackedVector3Array::new())?;
        let points = Vec::from_iter(vertices.as_slice().iter().map(|&point| rest * point));
        let has_size = rest.basis.determinant().is_normal() && points.iter().all(|point| point.is_finite());
        let count = points.len();
        let fours = |floats: PackedFloat32Array| padded(floats.as_slice().as_chunks().0, count, [0.0; 4]);
        let normals = padded(fields.or("normals", PackedVector3Array::new())?.as_slice(), count, Vector3::UP);
        let indices = fields.or("indices", PackedInt32Array::new())?;
        let triangles = indices.as_slice().as_chunks().0.iter().map(|corners| corners.map(|corner| corner as usize));
        let surface = Self {
            part: fields.or("part", 0)?,
            normals: normals.iter().map(|&normal| (rest.basis * normal).normalized_or_zero()).collect(),
            uvs: padded(fields.or("uvs", PackedVector2Array::new())?.as_slice(), count, Vector2::ZERO),
            colors: padded(fields.or("colors", PackedColorArray::new())?.as_slice(), count, Color::WHITE),
            bindings: fours(fields.or("bindings", PackedFloat32Array::new())?),
            weights: fours(fields.or("weights", PackedFloat32Array::new())?),
            triangles: triangles.filter(|corners| corners.iter().all(|&corner| corner < count)).collect(),
            albedo: fields.or("albedo", Color::WHITE)?,
            texture: Texture::new(fields.or("texels", PackedByteArray::new())?),
            is_team: fields.or("team", false)?,
            rest,
            points,
        };
        Ok(has_size.then_some(surface))
    }

    /// A vertex's bindings and weights, the heaviest first.
    fn influences(&self, vertex: usize) -> [(f32, f32); 4] {
        let mut pairs = std::array::from_fn(|at| (self.bindings[vertex][at], self.weights[vertex][at]));
        pairs.sort_by(|a: &(f32, f32), b| b.1.total_cmp(&a.1));
        pairs
    }

    /// From the character's space to its own. Godot's inverse refuses the small determinant of a rig in centimetres.
    fn to_own(&self, direction: Vector3) -> Vector3 {
        let [x, y, z] = self.rest.basis.to_cols();
        Vector3::new(y.cross(z).dot(direction), z.cross(x).dot(direction), x.cross(y).dot(direction))
            / self.rest.basis.determinant()
    }
}

/// Makes meshes of a few dozen triangles for distant agents. `ThrongCrowd` uses it.
#[derive(GodotClass)]
#[class(no_init, tool)]
struct ThrongSimplifier {}

#[godot_api]
impl ThrongSimplifier {
    /// Simplifies a character to about `options.triangles`, with `options.weights` for each vertex. If it has too many pieces
    /// for that, each limb is wrapped in a hull. `options.joints` has the joint of each binding, and
    /// `options.parents` the parent of each joint.
    ///
    /// Each surface has its `part`, its `rest` transform, `vertices`, `normals`, `uvs`, `colors`, `indices`, four `bindings`
    /// and `weights` for each vertex, an `albedo`, the `texels` of a square RGBA8 image, and whether it is for the `team`.
    /// The result has `vertices`, `normals`, `colors`, `bindings`, `weights` and `parts`, with three vertices for each
    /// triangle. A colour's alpha is the share that takes the team's colour.
    #[func]
    fn simplify(surfaces: Array<VarDictionary>, options: VarDictionary) -> VarDictionary {
        let read = |fields: &mut Fields| {
            let [joints, parents] = ["joints", "parents"].map(|key| fields.or(key, PackedInt32Array::new()));
            Ok((fields.or("triangles", 100u32)? as usize, fields.or("weights", 4u32)?, joints?, parents?))
        };
        let given = Fields::read(&options, read).and_then(|own| Ok((own, Fields::read_all(&surfaces, Surface::read)?)));
        let Some(((triangles, weights, joints, parents), surfaces)) = report(&"ThrongSimplifier", given) else {
            return VarDictionary::new();
        };
        let surfaces = Vec::from_iter(surfaces.into_iter().flatten());
        let mut shape = Shape::weld(&surfaces);
        // A piece needs some eight triangles to keep its bulk.
        let is_in_pieces = shape.triangles.len() > triangles && 8 * shape.pieces().len() > triangles;
        if !is_in_pieces {
            shape = shape.simplified(triangles);
        }
        if is_in_pieces || shape.triangles.len() > 2 * triangles {
            shape = hulls::wrap(&surfaces, joints.as_slice(), parents.as_slice(), triangles);
        }
        let (mut vertices, mut normals, mut colors) = (Vec::new(), Vec::new(), Vec::new());
        let (mut bindings, mut shares, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for corners in &shape.triangles {
            let part = surfaces[shape.sources[corners[0]].surface].part;
            let paint = Paint::under(corners.map(|corner| shape.points[corner]), part, &surfaces);
            for &corner in corners {
                let source = shape.sources[corner];
                let surface = &surfaces[source.surface];
                vertices.push(surface.to_own(shape.points[corner] - surface.rest.origin));
                normals.push(surface.to_own(paint.normal).try_normalized().unwrap_or(Vector3::UP));
                colors.push(paint.color);
                parts.push(part as f32);
                for (at, (binding, weight)) in (0..).zip(surface.influences(source.vertex)) {
                    bindings.push(binding);
                    shares.push(if at < weights.max(1) { weight } else { 0.0 });
                }
            }
        }
        fields! {
            vertices: PackedVector3Array::from(vertices), normals: PackedVector3Array::from(normals),
            colors: PackedColorArray::from(colors), bindings: PackedFloat32Array::from(bindings),
            weights: PackedFloat32Array::from(shares), parts: PackedFloat32Array::from(parts),
        }
    }
}
