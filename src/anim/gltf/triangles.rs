//! Reads the triangles of a glTF file's scene, where its nodes put them.

use super::schema::Attributes;
use super::tolerant::{optional_whole, wholes};
use super::{File, GltfOptions};
use crate::Result;
use crate::error::{bail, ensure, error, item};
use crate::files::Files;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use itertools::izip;
use serde::Deserialize;

/// Vertices, and three indices into them for each triangle.
pub(crate) type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Geometry {
    #[serde(default)]
    meshes: Vec<Mesh>,
    #[serde(default, deserialize_with = "optional_whole")]
    scene: Option<usize>,
    #[serde(default)]
    scenes: Vec<Scene>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default, deserialize_with = "wholes")]
    nodes: Vec<usize>,
}

#[derive(Deserialize)]
struct Mesh {
    primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
struct Primitive {
    attributes: Attributes,
    #[serde(default, deserialize_with = "optional_whole")]
    indices: Option<usize>,
    #[serde(default, deserialize_with = "optional_whole")]
    mode: Option<usize>,
}

const LIST: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// How the names of the extensions start that are read, or that have no bearing on shapes.
const HARMLESS_EXTENSIONS: [&str; 12] = [
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "MSFT_packing_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "GODOT_single_root",
];

pub(crate) fn triangles(files: &dyn Files, path: &str, options: GltfOptions) -> Result<Triangles> {
    super::read(files, path, options, |file| {
        let mut json = serde_json::Deserializer::from_str(file.text);
        let geometry: Geometry =
            serde_path_to_error::deserialize(&mut json).map_err(|cause| error!(Format, "{cause}"))?;
        for name in &geometry.extensions_required {
            let is_harmless = HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
            let what = if name == "KHR_draco_mesh_compression" { "Draco" } else { name };
            ensure!(
                is_harmless,
                Format,
                "it needs the extension {name}, which Throng does not read; export it without {what}"
            );
        }
        let (transforms, mut found) = (file.world_transforms()?, Triangles::default());
        for (node, transform, is_shown) in izip!(&file.document.nodes, transforms, file.shown_nodes(&geometry)?) {
            let Some(mesh) = node.mesh.filter(|_| is_shown) else { continue };
            for primitive in &item("mesh", &geometry.meshes, mesh)?.primitives {
                file.add_triangles(primitive, transform, &mut found)
                    .map_err(|error| error.at(format_args!("mesh {mesh}")))?;
            }
        }
        ensure!(!found.1.is_empty(), Format, "no node of its scene has a mesh with triangles");
        Ok(found)
    })
}

impl File<'_> {
    /// By node: whether it is in the file's scene, or else its first. Without any scenes, all are. The nodes must be trees.
    fn shown_nodes(&self, geometry: &Geometry) -> Result<Vec<bool>> {
        let nodes = &self.document.nodes;
        if geometry.scenes.is_empty() {
            return Ok(vec![true; nodes.len()]);
        }
        let mut open = item("scene", &geometry.scenes, geometry.scene.unwrap_or(0))?.nodes.clone();
        let mut shown = vec![false; nodes.len()];
        while let Some(index) = open.pop() {
            let node = item("the scene's node", nodes, index)?;
            if !std::mem::replace(&mut shown[index], true) {
                open.extend(&node.children);
            }
        }
        Ok(shown)
    }

    /// By node. glam's `f64` types give the same bits everywhere.
    fn world_transforms(&self) -> Result<Vec<DAffine3>> {
        let nodes = &self.document.nodes;
        let mut is_child = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            item("child", nodes, child)?;
            ensure!(!std::mem::replace(&mut is_child[child], true), Format, "node {child} has two parents");
        }
        let mut transforms = vec![DAffine3::IDENTITY; nodes.len()];
        let mut open: Vec<usize> = (0..nodes.len()).filter(|&node| !is_child[node]).collect();
        let mut visited = 0;
        while let Some(index) = open.pop() {
            let node = &nodes[index];
            let column = |matrix: &[f64; 16], at: usize| DVec3::from_slice(&matrix[4 * at..]);
            let own = match &node.matrix {
                Some(matrix) => DAffine3::from_mat3_translation(
                    DMat3::from_cols(column(matrix, 0), column(matrix, 1), column(matrix, 2)),
                    column(matrix, 3),
                ),
                None => DAffine3::from_scale_rotation_translation(
                    node.scale.unwrap_or([1.0; 3]).map(f64::from).into(),
                    DQuat::from_array(node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]).map(f64::from)),
                    node.translation.unwrap_or_default().map(f64::from).into(),
                ),
            };
            transforms[index] *= own;
            for &child in &node.children {
                transforms[child] = transforms[index];
                open.push(child);
            }
            visited += 1;
        }
        ensure!(visited == nodes.len(), Format, "its nodes make a cycle");
        Ok(transforms)
    }

    fn add_triangles(
        &self,
        primitive: &Primitive,
        transform: DAffine3,
        (vertices, triangles): &mut Triangles,
    ) -> Result<()> {
        let mode = primitive.mode.unwrap_or(LIST);
        // Points and lines are what editors draw a mesh's outline with.
        if mode < LIST {
            return Ok(());
        }
        let Some(accessor) = primitive.attributes.position else { bail!(Format, "a primitive has no positions") };
        let source = item("accessor", &self.document.accessors, accessor)?;
        let has_data = source.buffer_view.is_some() || source.sparse.is_some();
        ensure!(has_data, Format, "its positions hold no data; if it is compressed with Draco, export it without");
        let (positions, first) = (self.floats(accessor, "VEC3", 3)?, vertices.len() as u32);
        let place = |point: &[f32; 3]| transform.transform_point3(point.map(f64::from).into()).as_vec3().to_array();
        vertices.extend(positions.as_chunks().0.iter().map(place));
        let count = (positions.len() / 3) as u32;
        let mut indices: Vec<u32> = match primitive.indices {
            Some(accessor) => self.floats(accessor, "SCALAR", 1)?.into_iter().map(|index| index as u32).collect(),
            None => (0..count).collect(),
        };
        for index in &mut indices {
            ensure!(*index < count, Format, "it names vertex {index}, but there are {count}");
            *index += first;
        }
        match mode {
            LIST => triangles.extend_from_slice(indices.as_chunks().0),
            STRIP => triangles.extend(indices.windows(3).map(|three| [three[0], three[1], three[2]])),
            FAN => triangles.extend(indices.windows(2).skip(1).map(|pair| [indices[0], pair[0], pair[1]])),
            _ => bail!(Format, "a primitive has the unknown mode {mode}"),
        }
        Ok(())
    }
}
