//! Imports skeletons and clips from `.glb` and `.gltf` files.

mod crowd_mesh;
mod data;
mod extent;
mod meshopt;
mod schema;
mod tolerant;
mod triangles;
mod writer;

pub use crowd_mesh::crowd_mesh;
pub(crate) use triangles::{Triangles, triangles};

use super::{Binding, Channel, Clip, Interpolation, Joint, Skeleton, Track, Transform};
use crate::error::{bail, ensure, error, item};
use crate::files::{self, Files};
use crate::{Result, builtin, float_env, limits, math};
use glam::{DMat3, DMat4, DQuat, DVec3, DVec4, Mat4};
use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

/// The largest cosine between two axes of a node's matrix that is put down to rounding. It is a seventh of a degree.
const MOST_SHEAR: f64 = 0.0025;

/// How a glTF file is read.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GltfOptions {
    /// Lets the file name buffers outside its own folder. Leave it off for files that players can supply.
    pub allow_outside_folder: bool,
}

pub(super) struct File<'a> {
    path: &'a str,
    files: &'a dyn Files,
    options: GltfOptions,
    /// The JSON that `document` was read from.
    text: &'a str,
    document: schema::Document,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    /// Decompressed views.
    views: Vec<OnceCell<Vec<u8>>>,
    /// Floats that may still be read.
    allowance: Cell<usize>,
}

/// Opens a file for `import`, and names it in any error.
pub(super) fn read<T>(
    files: &dyn Files,
    path: &str,
    options: GltfOptions,
    import: impl FnOnce(&File) -> Result<T>,
) -> Result<T> {
    let bytes = builtin::read(files, path, limits::ASSET_BYTES)?;
    let open = || {
        let (json, binary) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (&bytes[..], None) };
        let text = files::text("", json).ok().filter(|text| text.trim_start().starts_with('{'));
        let Some(text) = text else { bail!(Format, "this is neither a .glb nor a .gltf file") };
        let mut json = serde_json::Deserializer::from_str(&text);
        let document: schema::Document =
            serde_path_to_error::deserialize(&mut json).map_err(|cause| error!(Format, "{cause}"))?;
        ensure!(
            document.asset.version.starts_with("2."),
            Format,
            "this is glTF {}; export it as glTF 2.0",
            document.asset.version
        );
        let (buffers, views) =
            (vec![OnceCell::new(); document.buffers.len()], vec![OnceCell::new(); document.buffer_views.len()]);
        // With external buffers the document says nothing of the data's size.
        let external =
            document.buffers.iter().any(|buffer| buffer.uri.as_ref().is_some_and(|uri| !uri.starts_with("data:")));
        let allowance = if external { usize::MAX } else { bytes.len().saturating_mul(256).max(1 << 20) };
        let allowance = Cell::new(allowance.min(4 * limits::CLIP_KEYS));
        import(&File { path, files, options, text: &text, document, binary, buffers, views, allowance })
    };
    float_env::standard(open).map_err(|error| error.at(path))
}

/// The JSON chunk of a `.glb`, and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated =
        |part: &str| error!(Format, "the file is truncated: its {part} runs past its {} bytes", bytes.len());
    let word = |at: usize, part| {
        bytes
            .get(at..at + 4)
            .map(|word| bytemuck::pod_read_unaligned::<u32>(word) as usize)
            .ok_or_else(|| truncated(part))
    };
    ensure!(
        word(4, "header")? == 2,
        Format,
        "this is version {} of the .glb container; export it as glTF 2.0",
        word(4, "header")?
    );
    let chunk = |at: usize, part| {
        bytes.get(at + 8..).and_then(|rest| rest.get(..word(at, part).ok()?)).ok_or_else(|| truncated(part))
    };
    let json = chunk(12, "JSON chunk")?;
    let next = 20 + json.len().next_multiple_of(4);
    let binary = (next < word(8, "header")?).then(|| chunk(next, "binary chunk")).transpose()?;
    Ok((json, binary.filter(|_| &bytes[next + 4..next + 8] == b"BIN\0")))
}

fn rest_transform(node: &schema::Node) -> Result<Transform> {
    let Some(matrix) = node.matrix.as_ref().map(DMat4::from_cols_array).filter(|matrix| *matrix != DMat4::IDENTITY)
    else {
        let unit = Transform::default();
        return Ok(Transform {
            translation: node.translation.unwrap_or(unit.translation),
            rotation: node.rotation.unwrap_or(unit.rotation),
            scale: node.scale.unwrap_or(unit.scale),
        });
    };
    let basis = DMat3::from_mat4(matrix);
    let mirror = if basis.determinant() < 0.0 { -1.0 } else { 1.0 };
    let scale = DVec3::new(mirror * basis.x_axis.length(), basis.y_axis.length(), basis.z_axis.length());
    // An axis that is scaled to nothing takes any direction that completes the basis.
    let given = [0, 1, 2].map(|axis| (basis.col(axis) / scale[axis]).try_normalize());
    for (one, other) in [(0, 1), (1, 2), (2, 0)] {
        let cosine = given[one].zip(given[other]).map_or(0.0, |(one, other)| one.dot(other));
        ensure!(
            cosine.abs() <= MOST_SHEAR,
            Format,
            "its matrix has shear, which glTF does not allow; apply the node's transform before exporting"
        );
    }
    ensure!(
        matrix.row(3).abs_diff_eq(DVec4::W, MOST_SHEAR),
        Format,
        "the last row of its matrix is not 0, 0, 0, 1; glTF lists a matrix column by column"
    );
    let first = given.iter().position(Option::is_some).unwrap_or(0);
    let mut axes = [given[first].unwrap_or(DVec3::X); 3];
    let crossed = given[(first + 2) % 3].and_then(|third| third.cross(axes[first]).try_normalize());
    axes[(first + 1) % 3] = given[(first + 1) % 3].or(crossed).unwrap_or_else(|| axes[first].any_orthonormal_vector());
    axes[(first + 2) % 3] = axes[first].cross(axes[(first + 1) % 3]);
    Ok(Transform {
        translation: matrix.w_axis.truncate().as_vec3().into(),
        rotation: DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])).to_array().map(|x| x as f32),
        scale: scale.as_vec3().into(),
    })
}

impl File<'_> {
    /// The bindings are each skin's joints in turn, then one for each node that carries a rigid mesh.
    pub fn skeleton(&self) -> Result<Skeleton> {
        let nodes = &self.document.nodes;
        ensure!(!nodes.is_empty(), Format, "the file has no nodes");
        let mut joints = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let name = node.name.clone().unwrap_or_default();
            let rest = rest_transform(node).map_err(|error| error.at(format_args!("node {index} ({name:?})")))?;
            joints.push(Joint { name, parent: None, rest });
        }
        for (index, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item("child", nodes, child).map_err(|error| error.at(format_args!("node {index}")))?;
                if let Some(other) = joints[child].parent.replace(index).filter(|&other| other != index) {
                    bail!(
                        Format,
                        "node {child} is a child of both node {other} and node {index}, which makes a cycle or a shared branch"
                    );
                }
            }
        }
        let identity = Mat4::IDENTITY.to_cols_array();
        let mut bindings = Vec::new();
        for (index, skin) in self.document.skins.iter().enumerate() {
            let place = |error: crate::Error| error.at(format_args!("skin {index}"));
            let given = skin
                .inverse_bind_matrices
                .map(|accessor| self.floats(accessor, "MAT4", 16))
                .transpose()
                .map_err(place)?;
            for (at, &joint) in skin.joints.iter().enumerate() {
                item("joint", nodes, joint).map_err(place)?;
                let matrix = given
                    .as_ref()
                    .map_or(Ok(&identity), |floats| item("inverse bind matrix", floats.as_chunks().0, at));
                bindings.push(Binding { joint, inverse_bind: *matrix.map_err(place)? });
            }
        }
        let rigid = (0..nodes.len()).filter(|&joint| nodes[joint].mesh.is_some() && nodes[joint].skin.is_none());
        bindings.extend(rigid.map(|joint| Binding { joint, inverse_bind: identity }));
        Skeleton::new(&joints, &bindings)
    }

    /// With `by_name`, the nth node of a name animates the nth joint of that name.
    pub fn clips(&self, skeleton: &Skeleton, by_name: bool) -> Result<Vec<Clip>> {
        let animations = &self.document.animations;
        ensure!(
            animations.len() <= limits::CLIPS,
            Limit,
            "there are {} clips; the limit is {}",
            animations.len(),
            limits::CLIPS
        );
        let mut named = BTreeMap::<&str, std::collections::VecDeque<usize>>::new();
        skeleton.names().enumerate().for_each(|(joint, name)| named.entry(name).or_default().push_back(joint));
        let joint_of = |(index, node): (usize, &schema::Node)| match by_name {
            true => named.get_mut(node.name.as_deref().filter(|name| !name.is_empty())?)?.pop_front(),
            false => Some(index),
        };
        let joints: Vec<Option<usize>> = self.document.nodes.iter().enumerate().map(joint_of).collect();
        ensure!(
            joints.iter().any(Option::is_some),
            Mismatch,
            "none of its nodes has the name of a joint of the character"
        );
        let mut budget = limits::CLIP_KEYS;
        let clip = |(index, animation): (usize, &schema::Animation)| {
            let name = animation.name.as_deref().unwrap_or("");
            // Each clip stores a whole still pose.
            let built = self.spend(skeleton.joint_count()).and_then(|()| self.tracks(animation, &joints));
            let built = built.and_then(|(tracks, end)| Clip::within(name, skeleton, &tracks, end, &mut budget));
            let mut clip = built.map_err(|error| error.at(format_args!("animation {index} ({name:?})")))?;
            if animations.len() == 1 || name.contains("mixamo.com") {
                let file = &self.path[files::folder(self.path).len()..];
                clip.file_stem = Some(file.rsplit_once('.').map_or(file, |(stem, _)| stem).into());
            }
            Ok(clip)
        };
        animations.iter().enumerate().map(clip).collect()
    }

    /// The tracks that move joints, and the last time of the other channels.
    fn tracks(&self, animation: &schema::Animation, joints: &[Option<usize>]) -> Result<(Vec<Track>, f32)> {
        let (mut tracks, mut end) = (Vec::new(), 0.0);
        for (index, source) in animation.channels.iter().enumerate() {
            let place = |error: crate::Error| error.at(format_args!("channel {index}"));
            let sampler = item("sampler", &animation.samplers, source.sampler);
            let times = sampler.clone().and_then(|sampler| self.floats(sampler.input, "SCALAR", 1));
            let channel = match source.target.path.as_str() {
                "translation" => Some((Channel::Translation, "VEC3")),
                "rotation" => Some((Channel::Rotation, "VEC4")),
                "scale" => Some((Channel::Scale, "VEC3")),
                _ => None,
            };
            let joint = source.target.node.filter(|_| channel.is_some()).map(|node| item("node", joints, node));
            let (Some((channel, shape)), Some(&Some(joint))) = (channel, joint.transpose().map_err(place)?) else {
                end = times.unwrap_or_default().into_iter().filter(|time| time.abs() <= 1e6).fold(end, math::max);
                continue;
            };
            let sampler = sampler.map_err(place)?;
            let interpolation = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
                "LINEAR" => Interpolation::Linear,
                "STEP" => Interpolation::Step,
                "CUBICSPLINE" => Interpolation::CubicSpline,
                other => {
                    return Err(place(crate::error::unknown(
                        "interpolation",
                        other,
                        ["LINEAR", "STEP", "CUBICSPLINE"],
                    )));
                }
            };
            let values = self.floats(sampler.output, shape, channel.floats().len());
            tracks.push(Track {
                joint,
                channel,
                interpolation,
                times: times.map_err(place)?,
                values: values.map_err(place)?,
            });
        }
        Ok((tracks, end))
    }
}
