//! Importing glTF files.

use crate::allocation::largest_allocation;
use crate::glb::Glb;
use crate::support::*;
use glam::{Mat4, Vec3};
use serde_json::{Value as Json, json};
use throng::anim::{Character, GltfOptions, MatrixLayout, PoseFormat, PosePlan};
use throng::files::MemoryFiles;

pub fn pose(character: &Character, clip: usize, time: f32) -> Vec<Mat4> {
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Model(MatrixLayout::Columns4x4));
    let mut floats = vec![0.0; plan.floats()];
    character.sample(clip, time, &plan, &mut floats).unwrap();
    floats.chunks(16).map(Mat4::from_cols_slice).collect()
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn every_reference_pose_is_matched() {
    let mut compared = 0;
    for entry in std::fs::read_dir(asset("poses")).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, reference) = (
            entry.file_stem().unwrap().to_str().unwrap(),
            serde_json::from_slice::<Json>(&std::fs::read(&entry).unwrap()).unwrap(),
        );
        let file = ["glb", "gltf"]
            .map(|end| asset(&format!("characters/{name}.{end}")))
            .into_iter()
            .find(|file| std::fs::exists(file).unwrap());
        let (character, size) = (Character::load(&file.unwrap()).unwrap(), reference["size"].as_f64().unwrap() as f32);
        for sample in reference["samples"].as_array().unwrap() {
            let found = pose(
                &character,
                sample["clip_index"].as_u64().unwrap() as usize,
                sample["time"].as_f64().unwrap() as f32,
            );
            let wanted: Vec<[f32; 16]> = serde_json::from_value(sample["matrices"].clone()).unwrap();
            assert_eq!(found.len(), wanted.len());
            for (node, (found, wanted)) in found.iter().zip(wanted.iter().map(Mat4::from_cols_array)).enumerate() {
                let allowed =
                    |axis: usize| if axis == 3 { 0.001 * size } else { 0.005 * wanted.col(axis).length() + 1e-6 };
                assert!(
                    (0..4).all(|axis| found.col(axis).distance(wanted.col(axis)) <= allowed(axis)),
                    "{name}, {} at {}, node {node}",
                    sample["clip"],
                    sample["time"]
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 1000);
}

/// A hand under a scaled hip that comes after it. From 1 s to 3 s it slides along x from 0 to 4, in interleaved keys.
fn hand() -> (Json, Vec<f32>) {
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "hand" }, { "children": [0], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 1, 0, 1] }],
        "buffers": [{ "uri": "cl%C3%A9s%20a.bin", "byteLength": 48 }],
        "bufferViews": [
            { "buffer": 0, "byteLength": 32, "byteStride": 16 },
            { "buffer": 0, "byteOffset": 32, "byteLength": 16 },
        ],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" },
            { "bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "animations": [{
            "name": "slide",
            "samplers": [{ "input": 0, "output": 1 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "images": [{ "uri": "missing.png" }],
        "extensionsRequired": ["KHR_draco_mesh_compression", "KHR_texture_basisu"],
    });
    (document, vec![1.0, 0.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0, f32::from_bits(1), 8.0, 0.0, 0.0])
}

fn files(document: &Json, floats: &[f32]) -> MemoryFiles {
    let mut files = MemoryFiles::default();
    files.insert("art/a.gltf", format!("\u{feff}{document}"));
    ["art/clés a.bin", "secret.bin"].into_iter().for_each(|path| files.insert(path, bytemuck::cast_slice(floats)));
    files
}

fn load(change: impl FnOnce(&mut Json, &mut [f32])) -> throng::Result<Character> {
    let (mut document, mut floats) = hand();
    change(&mut document, &mut floats);
    Character::load_from(&files(&document, &floats), "art/a.gltf", GltfOptions::default())
}

fn hand_at(character: &Character, clip: usize, time: f32) -> Vec3 {
    pose(character, clip, time)[0].w_axis.truncate()
}

#[test]
fn files_load_as_tools_export_them() {
    let plain = load(|_, _| {}).unwrap();
    assert_eq!([0.0, 2.0, 9.0].map(|time| hand_at(&plain, 0, time)), [0.0, 4.0, 8.0].map(|x| Vec3::new(x, 1.0, 0.0)));
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5125 }, "values": { "bufferView": 1, "byteOffset": 4 } });
    assert_eq!(hand_at(&load(|gltf, _| gltf["accessors"][1]["sparse"] = sparse).unwrap(), 0, 2.0).x, 8.0);
    let embedded = load(|gltf, floats| {
        let text = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytemuck::cast_slice::<_, u8>(floats));
        gltf["buffers"][0]["uri"] = json!(format!("data:application/octet-stream;base64,{text}"));
        gltf["skins"] = json!([{ "joints": [1, 0] }, { "joints": [0] }]);
    })
    .unwrap();
    assert_eq!(
        (
            hand_at(&embedded, 0, 2.0).x,
            Vec::from_iter(embedded.skeleton().bindings().iter().map(|binding| binding.joint))
        ),
        (4.0, vec![1, 0, 0])
    );
}

#[test]
fn clips_of_a_second_file_are_matched_by_joint_name() {
    let (mut character, (mut other, floats)) = (load(|_, _| {}).unwrap(), hand());
    other["nodes"] = json!([{ "name": "tail" }, { "name": "hand" }]);
    other["animations"][0]["channels"][0]["target"]["node"] = json!(1);
    character.load_clips(&files(&other, &floats), "art/a.gltf", GltfOptions::default()).unwrap();
    assert_eq!(hand_at(&character, 1, 2.0), Vec3::new(4.0, 1.0, 0.0));
}

#[test]
fn a_broken_file_gets_an_error_that_names_the_part_without_a_large_allocation() {
    let largest = largest_allocation(|| {
        fails(load(|gltf, _| gltf["animations"][0]["samplers"][0]["output"] = json!(9)), "accessor 9");
        fails(load(|gltf, _| gltf["nodes"][0]["children"] = json!([1])), "cycle");
        fails(load(|_, floats| floats[0] = 5.0), "order");
        fails(load(|_, floats| floats[5] = f32::NAN), "NaN");
        fails(load(|gltf, _| gltf["accessors"][0]["count"] = json!(4_000_000_000u32)), "accessor 0");
        fails(
            load(|gltf, _| {
                gltf["accessors"][0] = json!({ "componentType": 5126, "count": 4_000_000_000u32, "type": "SCALAR" })
            }),
            "accessor 0",
        );
        let figure = include_bytes!("../../content/figure.glb");
        for length in (0..figure.len()).step_by(997) {
            let mut files = MemoryFiles::default();
            files.insert("cut.glb", &figure[..length]);
            fails(Character::load_from(&files, "cut.glb", GltfOptions::default()), "cut.glb");
        }
    });
    assert!(largest < 1 << 20);
}

#[test]
fn a_file_reads_outside_its_folder_only_if_the_host_allows_it() {
    let (mut document, floats) = hand();
    for uri in ["/secret.bin", "..%2Fsecret.bin", "../secret.bin"] {
        document["buffers"][0]["uri"] = json!(uri);
        fails(Character::load_from(&files(&document, &floats), "art/a.gltf", GltfOptions::default()), "outside");
    }
    let mut options = GltfOptions::default();
    options.allow_outside_folder = true;
    assert!(Character::load_from(&files(&document, &floats), "art/a.gltf", options).is_ok());
}

#[test]
fn whole_numbers_may_be_written_with_a_fraction_of_zero() {
    fn as_floats(value: &mut Json) {
        match value {
            Json::Array(items) => items.iter_mut().for_each(as_floats),
            Json::Object(table) => table.values_mut().for_each(as_floats),
            Json::Number(number) => *value = json!(number.as_f64()),
            _ => {}
        }
    }
    let mut glb = Glb::figure();
    let plain = glb.character();
    as_floats(&mut glb.document);
    assert!(glb.document.to_string().contains("\"componentType\":5126.0"));
    assert_eq!(pose(&glb.character(), 2, 0.3), pose(&plain, 2, 0.3));
    assert_eq!(glb.character().height(), plain.height());
    fails(load(|gltf, _| gltf["bufferViews"][0]["byteStride"] = json!(16.5)), "bufferViews[0].byteStride");
    fails(load(|gltf, _| gltf["accessors"][0]["count"] = json!(-2)), "whole number");
}

#[test]
fn a_matrix_that_is_no_translation_rotation_and_scale_is_refused() {
    fails(load(|gltf, _| gltf["nodes"][1]["matrix"][4] = json!(0.5)), "node 1 (\"\"): its matrix has shear");
    fails(load(|gltf, _| gltf["nodes"][1]["matrix"][3] = json!(5)), "column by column");
    // A turn of 30 degrees and an uneven scale, written with three digits.
    let rounded = json!([0.866, 0.5, 0, 0, -1.5, 2.6, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1]);
    let found = hand_at(&load(|gltf, _| gltf["nodes"][1]["matrix"] = rounded).unwrap(), 0, 3.0);
    assert!(found.distance(Vec3::new(4.0 * 0.866, 2.0, 0.0)) < 1e-3, "{found}");
}

#[test]
fn faults_in_geometry_do_not_stop_a_load() {
    let character = load(|gltf, _| {
        gltf["meshes"] = json!([{ "primitives": "none" }]);
        gltf["accessors"][1]["min"] = json!([null, "low"]);
    });
    assert_eq!(hand_at(&character.unwrap(), 0, 2.0).x, 4.0);
}

#[test]
fn the_figure_is_the_same_after_version_1_of_meshopt_compression() {
    // Made by `gltfpack -i content/figure.glb -cz -kn`, which adds one node in front.
    let packed = Character::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/figure-meshopt.glb")).unwrap();
    let figure = Glb::figure().character();
    for clip in 0..figure.clips().len() {
        for (found, wanted) in pose(&packed, clip, 0.3)[1..].iter().zip(pose(&figure, clip, 0.3)) {
            // gltfpack keeps 12 bits of a rotation.
            assert!(found.abs_diff_eq(wanted, 0.005), "clip {clip}");
        }
    }
    assert!((packed.height().unwrap() - figure.height().unwrap()).abs() < 0.001);
}
