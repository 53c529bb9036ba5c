//! Rewrites a character as one static mesh that carries its skinning in texture coordinates.
//!
//! The result is a `.glb` that any importer reads: it holds its images, and its vertices are plain floats.

use super::data::FLOAT;
use super::writer::Writer;
use super::{File, GltfOptions};
use crate::Result;
use crate::error::{bail, ensure, error, item};
use crate::files::Files;
use serde_json::{Map, Value as Json, json};

const DRACO: &str = "KHR_draco_mesh_compression";
/// Extensions that speak only of what the result does not have.
const SPENT_EXTENSIONS: [&str; 6] = [
    DRACO,
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_animation_pointer",
    "EXT_mesh_gpu_instancing",
];
/// The parts of a document that are copied.
const KEPT_PARTS: [&str; 8] =
    ["asset", "materials", "textures", "samplers", "images", "extensions", "extensionsUsed", "extensionsRequired"];
const UNSIGNED_INT: usize = 5125;
/// Indices are read as floats, which are exact up to here.
const MOST_VERTICES: usize = 1 << 24;

/// Converts a `.glb` or `.gltf` character for an engine whose instanced meshes have no bones, and returns a `.glb`.
///
/// Each vertex has its four heaviest bindings in `TEXCOORD_1` and `TEXCOORD_2`, and their weights in `TEXCOORD_3` and
/// `TEXCOORD_4`. Round the fourth binding: its fraction lets a shader do without `TEXCOORD_4`.
/// Mesh nodes whose names are in `hidden` are left out. Materials stay as they are.
pub fn crowd_mesh(files: &dyn Files, path: &str, options: GltfOptions, hidden: &[String]) -> Result<Vec<u8>> {
    super::read(files, path, options, |file| {
        let skeleton = file.skeleton()?;
        for name in hidden {
            skeleton.find(name)?;
        }
        let mut source: Json = serde_json::from_str(file.text).map_err(|cause| error!(Format, "{cause}"))?;
        make_whole(&mut source);
        let mut converter = Converter { file, source: &source, writer: Writer::default() };
        let primitives = converter.primitives(hidden)?;
        let mut document = converter.kept_parts()?;
        document.insert("meshes".into(), json!([{ "name": "crowd", "primitives": primitives }]));
        document.insert("nodes".into(), json!([{ "name": "crowd", "mesh": 0 }]));
        document.insert("scenes".into(), json!([{ "nodes": [0] }]));
        document.insert("scene".into(), json!(0));
        converter.writer.finish(document)
    })
}

/// Rewrites `16.0` as `16`.
fn make_whole(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(make_whole),
        Json::Object(table) => table.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| number == f64::from(number as u32)) {
                *value = json!(number as u32);
            }
        }
    }
}

fn index(value: &Json) -> Result<usize> {
    let index = value.as_u64().and_then(|index| usize::try_from(index).ok());
    index.ok_or_else(|| error!(Format, "expected an index, not {value}"))
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Lets a shader do without UV set 4, which an importer may drop. The weights are made to sum to 1, so the last two share
/// what the first two leave, and a quarter of the fourth's share is added to its binding, where rounding ignores it.
fn fit_in_four_sets(bindings: &mut [f32; 4], weights: &mut [f32; 4]) {
    let total: f32 = weights.iter().sum();
    if total > 0.0 {
        *weights = weights.map(|weight| weight / total);
    }
    let rest = weights[2] + weights[3];
    if rest > 0.0 {
        bindings[3] += weights[3] / rest / 4.0;
    }
}

/// Gives each vertex the four heaviest of the bindings that it has kept so far and four more.
fn keep_heaviest([kept_bindings, kept_weights]: &mut [Vec<f32>; 2], bindings: &[f32], weights: &[f32]) {
    for (at, (&binding, &weight)) in bindings.iter().zip(weights).enumerate() {
        let own = at / 4 * 4..at / 4 * 4 + 4;
        let lightest = own.min_by(|&a, &b| kept_weights[a].total_cmp(&kept_weights[b])).unwrap_or(at);
        if weight > kept_weights[lightest] {
            kept_bindings[lightest] = binding;
            kept_weights[lightest] = weight;
        }
    }
}

/// The bindings that a mesh follows.
#[derive(Clone, Copy)]
enum Bindings {
    Skin { first: usize, count: usize },
    Rigid(usize),
}

struct Converter<'a> {
    file: &'a File<'a>,
    source: &'a Json,
    writer: Writer,
}

impl Converter<'_> {
    fn primitives(&mut self, hidden: &[String]) -> Result<Vec<Json>> {
        // Bindings are the joints of each skin in turn, and then one for each rigid mesh.
        let mut next_binding = 0;
        let mut skins = Vec::new();
        for skin in &self.file.document.skins {
            skins.push(Bindings::Skin { first: next_binding, count: skin.joints.len() });
            next_binding += skin.joints.len();
        }
        let mut primitives = Vec::new();
        for node in &self.file.document.nodes {
            let Some(mesh) = node.mesh else { continue };
            let bindings = match node.skin {
                Some(skin) => *item("skin", &skins, skin)?,
                None => {
                    next_binding += 1;
                    Bindings::Rigid(next_binding - 1)
                }
            };
            if node.name.as_ref().is_some_and(|name| hidden.contains(name)) {
                continue;
            }
            for primitive in list(&item("mesh", list(&self.source["meshes"]), mesh)?["primitives"]) {
                let converted = self.primitive(primitive, bindings);
                primitives.push(converted.map_err(|error| error.at(format_args!("mesh {mesh}")))?);
            }
        }
        ensure!(!primitives.is_empty(), Format, "it has no meshes");
        Ok(primitives)
    }

    fn primitive(&mut self, source: &Json, bindings: Bindings) -> Result<Json> {
        let given = source["attributes"].as_object().filter(|given| given.contains_key("POSITION"));
        let Some(given) = given else { bail!(Format, "a primitive has no positions") };
        let positions = item("accessor", &self.file.document.accessors, index(&given["POSITION"])?)?;
        ensure!(
            source["extensions"][DRACO].is_null() || positions.buffer_view.is_some(),
            Format,
            "it is compressed with Draco, which Throng cannot unpack; export it without Draco"
        );
        let mut attributes = Map::new();
        for (name, accessor) in given {
            if !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_") {
                let copied = self.attribute(name, index(accessor)?, positions.count);
                attributes.insert(name.clone(), json!(copied.map_err(|error| error.at(name))?));
            }
        }
        let [mut followed, mut weights] = self.skinning(given, bindings, positions.count)?;
        for (followed, weights) in followed.as_chunks_mut().0.iter_mut().zip(weights.as_chunks_mut().0) {
            fit_in_four_sets(followed, weights);
        }
        for (set, (floats, first)) in [(&followed, 0), (&followed, 2), (&weights, 0), (&weights, 2)].iter().enumerate()
        {
            let pairs: Vec<f32> = floats.chunks(4).flat_map(|own| [own[*first], own[first + 1]]).collect();
            let accessor = self.writer.accessor(&pairs, FLOAT, "VEC2", positions.count);
            attributes.insert(format!("TEXCOORD_{}", set + 1), json!(accessor));
        }
        // The sets must be numbered from 0.
        let unused = attributes["TEXCOORD_4"].clone();
        attributes.entry("TEXCOORD_0").or_insert(unused);

        let mut primitive = source.as_object().cloned().unwrap_or_default();
        primitive.remove("targets");
        if let Some(Json::Object(extensions)) = primitive.get_mut("extensions") {
            extensions.remove(DRACO);
        }
        primitive.insert("attributes".into(), attributes.into());
        if let Some(indices) = primitive.get_mut("indices") {
            *indices = json!(self.indices(index(indices)?, positions.count)?);
        }
        Ok(primitive.into())
    }

    /// The floats of an accessor that has an element for each vertex.
    fn per_vertex(&self, accessor: usize, shape: &str, width: usize, vertices: usize) -> Result<Vec<f32>> {
        let floats = self.file.floats(accessor, shape, width)?;
        let count = floats.len() / width;
        ensure!(count == vertices, Format, "accessor {accessor} has {count} elements for {vertices} vertices");
        Ok(floats)
    }

    fn attribute(&mut self, name: &str, accessor: usize, vertices: usize) -> Result<usize> {
        let shape = item("accessor", &self.file.document.accessors, accessor)?.shape.as_str();
        let Some(width) = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&own| own == shape).map(|at| at + 1)
        else {
            bail!(Format, "its type is {shape}, but a scalar or a vector is needed");
        };
        let mut floats = self.per_vertex(accessor, shape, width, vertices)?;
        if matches!(name, "NORMAL" | "TANGENT") && width >= 3 {
            // Quantised directions are further from unit length than floats may be.
            for element in floats.chunks_mut(width) {
                let direction = glam::Vec3::from_slice(element);
                if !direction.is_normalized() {
                    direction.normalize_or(glam::Vec3::Y).write_to_slice(element);
                }
            }
        }
        let copy = self.writer.accessor(&floats, FLOAT, shape, vertices);
        if name == "POSITION" {
            self.writer.bound(copy, &floats, width);
        }
        Ok(copy)
    }

    /// Four bindings for each vertex, and their weights.
    fn skinning(&self, attributes: &Map<String, Json>, bindings: Bindings, vertices: usize) -> Result<[Vec<f32>; 2]> {
        let set = |set: usize| attributes.get(&format!("JOINTS_{set}")).zip(attributes.get(&format!("WEIGHTS_{set}")));
        let (first, count) = match bindings {
            Bindings::Skin { first, count } if set(0).is_some() => (first, count),
            Bindings::Skin { first, .. } | Bindings::Rigid(first) => {
                return Ok([vec![first as f32; 4 * vertices], [1.0, 0.0, 0.0, 0.0].repeat(vertices)]);
            }
        };
        let mut kept = None;
        for (joints, weights) in (0..).map_while(set) {
            let mut followed = self.per_vertex(index(joints)?, "VEC4", 4, vertices)?;
            let weights = self.per_vertex(index(weights)?, "VEC4", 4, vertices)?;
            for (joint, &weight) in followed.iter_mut().zip(&weights) {
                let exists = (0.0..count as f32).contains(joint);
                ensure!(exists || weight == 0.0, Format, "a vertex follows joint {joint}, but its skin has {count}");
                *joint += first as f32;
            }
            match &mut kept {
                Some(kept) => keep_heaviest(kept, &followed, &weights),
                None => kept = Some([followed, weights]),
            }
        }
        Ok(kept.unwrap_or_default())
    }

    fn indices(&mut self, accessor: usize, vertices: usize) -> Result<usize> {
        ensure!(vertices <= MOST_VERTICES, Limit, "a primitive has {vertices} vertices; the limit is {MOST_VERTICES}");
        let indices: Vec<u32> =
            self.file.floats(accessor, "SCALAR", 1)?.into_iter().map(|index| index as u32).collect();
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            bail!(Format, "accessor {accessor} names vertex {index}, but there are {vertices}");
        }
        Ok(self.writer.accessor(&indices, UNSIGNED_INT, "SCALAR", indices.len()))
    }

    fn kept_parts(&mut self) -> Result<Map<String, Json>> {
        let mut document = Map::new();
        for part in KEPT_PARTS {
            let Some(mut value) = self.source.get(part).cloned() else { continue };
            if let Json::Array(items) = &mut value {
                items.retain(|item| !SPENT_EXTENSIONS.iter().any(|spent| item == spent));
                if items.is_empty() {
                    continue;
                }
            }
            document.insert(part.into(), value);
        }
        if let Some(Json::Array(images)) = document.get_mut("images") {
            for (number, image) in images.iter_mut().filter_map(Json::as_object_mut).enumerate() {
                self.embed(image).map_err(|error| error.at(format_args!("image {number}")))?;
            }
        }
        Ok(document)
    }

    /// An image whose file cannot be read, or is of no known type, keeps its URI.
    fn embed(&mut self, image: &mut Map<String, Json>) -> Result<()> {
        if let Some(view) = image.get_mut("bufferView") {
            let (bytes, _) = self.file.view(index(view)?)?;
            self.file.spend(bytes.len() / 4)?;
            *view = json!(self.writer.view(bytes));
        } else if let Some(Json::String(uri)) = image.get("uri")
            && let Ok(bytes) = self.file.fetch(uri)
            && let Some(media_type) = media_type(&bytes)
        {
            self.file.spend(bytes.len() / 4)?;
            image.remove("uri");
            image.insert("mimeType".into(), json!(media_type));
            image.insert("bufferView".into(), json!(self.writer.view(&bytes)));
        }
        Ok(())
    }
}

fn media_type(image: &[u8]) -> Option<&'static str> {
    match image {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', ..] => Some("image/ktx2"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_two_weights_follow_from_the_first_four_sets() {
        let mut bindings = [3.0, 5.0, 7.0, 9.0];
        let mut weights = [1.0, 0.5, 0.375, 0.125];
        super::fit_in_four_sets(&mut bindings, &mut weights);
        assert_eq!(weights, [0.5, 0.25, 0.1875, 0.0625]);
        // The fourth has a quarter of what the first two leave.
        assert_eq!(bindings, [3.0, 5.0, 7.0, 9.0 + 0.25 / 4.0]);
    }
}
