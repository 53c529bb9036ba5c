//! `throng crowd-mesh`: rewrites a character as a static mesh that carries its skinning in texture coordinates, for an
//! engine whose instanced meshes have no bones. Materials and images stay as they are.

use crate::destination::Destinations;
use crate::{output, source};
use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// A .glb file
    file: String,
    /// The .glb file to write
    out: String,
    /// A mesh node to leave out, such as a spare weapon
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,
}

/// Appends two floats of each vertex's four to the binary chunk, and returns their accessor.
fn append(document: &mut Json, binary: &mut Vec<u8>, values: &[[f32; 4]], first: usize) -> Option<usize> {
    let mut push = |list: &str, item: Json| {
        document[list].as_array_mut().map(|items| {
            items.push(item);
            items.len() - 1
        })
    };
    binary.resize(binary.len().next_multiple_of(4), 0);
    let view = push("bufferViews", json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": 8 * values.len() }))?;
    binary.extend(values.iter().flat_map(|own| &own[first..first + 2]).flat_map(|float| float.to_le_bytes()));
    push("accessors", json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": "VEC2" }))
}

fn convert(bytes: &[u8], hidden: &[String]) -> Result<Vec<u8>> {
    let mut glb = gltf::Glb::from_slice(bytes)?;
    let (file, mut document) = (gltf::Gltf::from_slice(bytes)?, serde_json::from_slice::<Json>(&glb.json)?);
    let (mut binary, mut primitives) = (file.blob.clone().context("it has no binary chunk")?, Vec::new());
    // Bindings are the joints of each skin in turn, and then one for each rigid mesh.
    let before = |skin: usize| file.skins().take(skin).map(|own| own.joints().count()).sum::<usize>();
    let mut rigid = before(usize::MAX)..;
    for (node, mesh) in file.nodes().filter_map(|node| node.mesh().map(|mesh| (node, mesh))) {
        let first = node.skin().map(|skin| before(skin.index())).or_else(|| rigid.next()).unwrap_or(0) as f32;
        for primitive in mesh.primitives().filter(|_| !hidden.iter().any(|name| Some(name.as_str()) == node.name())) {
            let reader = primitive.reader(|buffer| file.blob.as_deref().filter(|_| buffer.index() == 0));
            let count = primitive.get(&gltf::Semantic::Positions).context("a primitive has no positions")?.count();
            ensure!(count <= bytes.len(), "a primitive claims {count} vertices");
            let (bindings, weights): (Vec<_>, Vec<_>) =
                match reader.read_joints(0).zip(reader.read_weights(0)).filter(|_| node.skin().is_some()) {
                    Some((joints, weights)) => (
                        joints.into_u16().map(|own| own.map(|joint| first + f32::from(joint))).collect(),
                        weights.into_f32().collect(),
                    ),
                    None => (vec![[first; 4]; count], vec![[1.0, 0.0, 0.0, 0.0]; count]),
                };
            let mut own = document["meshes"][mesh.index()]["primitives"][primitive.index()].clone();
            own.as_object_mut().into_iter().for_each(|own| drop(own.remove("targets")));
            let attributes = own["attributes"].as_object_mut().context("a primitive has no attributes")?;
            attributes.retain(|name, _| !name.starts_with("JOINTS") && !name.starts_with("WEIGHTS"));
            for (set, values, first) in [(1, &bindings, 0), (2, &bindings, 2), (3, &weights, 0), (4, &weights, 2)] {
                attributes.insert(
                    format!("TEXCOORD_{set}"),
                    json!(append(&mut document, &mut binary, values, first).context("it has no accessors")?),
                );
            }
            // The sets must be numbered from 0.
            let unused = attributes["TEXCOORD_4"].clone();
            attributes.entry("TEXCOORD_0").or_insert(unused);
            primitives.push(own);
        }
    }
    ensure!(!primitives.is_empty(), "it has no meshes");
    document["buffers"][0]["byteLength"] = json!(binary.len());
    let parts = document.as_object_mut().context("it is not a glTF document")?;
    parts.retain(|part, _| !["skins", "animations"].contains(&part.as_str()));
    parts.extend(
        [
            ("meshes", json!([{ "name": "crowd", "primitives": primitives }])),
            ("nodes", json!([{ "name": "crowd", "mesh": 0 }])),
            ("scenes", json!([{ "nodes": [0] }])),
            ("scene", json!(0)),
        ]
        .map(|(part, value)| (part.to_string(), value)),
    );
    (glb.json, glb.bin) = (document.to_string().into_bytes().into(), Some(binary.into()));
    Ok(glb.to_vec()?)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let character = throng::anim::Character::load(&options.file)?;
    options.hide.iter().try_for_each(|name| character.skeleton().find(name).map(drop))?;
    let converted = convert(&source::read_stored(&options.file)?, &options.hide)
        .with_context(|| format!("cannot convert {}", options.file))?;
    Destinations::sparing(vec![options.file.clone()]).add("the mesh", &options.out)?.write(&converted)?;
    output::print(format!("wrote {}, for {} bindings", options.out, character.skeleton().bindings().len()))
}
