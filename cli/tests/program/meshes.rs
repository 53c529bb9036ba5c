//! `throng crowd-mesh`, with its results read back by another glTF library.

use crate::{refusal, throng};
use gltf::Gltf;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

const FIGURE: &[u8] = include_bytes!("../../../content/figure.glb");

#[track_caller]
fn convert(folder: &TempDir, file: &str) -> Gltf {
    let output = throng(folder, &format!("crowd-mesh {file} out.glb"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Gltf::open(folder.path().join("out.glb")).unwrap()
}

fn primitives(file: &Gltf) -> impl Iterator<Item = gltf::Primitive<'_>> {
    file.meshes().flat_map(|mesh| mesh.primitives())
}

/// A folder with the figure as `in.gltf` and `in.bin`.
fn unpacked(change: impl FnOnce(&mut Json)) -> TempDir {
    let (folder, glb) = (TempDir::new().unwrap(), gltf::Glb::from_slice(FIGURE).unwrap());
    let mut document: Json = serde_json::from_slice(&glb.json).unwrap();
    document["buffers"][0]["uri"] = json!("in.bin");
    change(&mut document);
    std::fs::write(folder.path().join("in.gltf"), document.to_string()).unwrap();
    std::fs::write(folder.path().join("in.bin"), glb.bin.unwrap()).unwrap();
    folder
}

#[test]
fn a_crowd_mesh_carries_each_vertexs_bindings_and_weights() {
    let (before, after) = (Gltf::from_slice(FIGURE).unwrap(), convert(&TempDir::new().unwrap(), "builtin:figure.glb"));
    assert!(after.skins().len() == 0 && primitives(&after).count() == 4);
    for (old, new) in primitives(&before).zip(primitives(&after)) {
        assert_eq!(old.material().name(), new.material().name());
        let (old, new) = (old.reader(|_| before.blob.as_deref()), new.reader(|_| after.blob.as_deref()));
        let set = |set: u32| new.read_tex_coords(set).unwrap().into_f32();
        assert!(old.read_joints(0).unwrap().into_u16().map(|own| [own[0], own[1]].map(f32::from)).eq(set(1)));
        assert!(old.read_weights(0).unwrap().into_f32().map(|own| [own[0], own[1]]).eq(set(3)));
        assert!(old.read_positions().unwrap().eq(new.read_positions().unwrap()));
        assert!(old.read_indices().unwrap().into_u32().eq(new.read_indices().unwrap().into_u32()));
    }
}

#[test]
fn a_gltf_file_keeps_its_material_extensions_and_brings_its_images() {
    let image = b"\x89PNG and the rest";
    let folder = unpacked(|document| {
        document["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
        document["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        document["extensionsRequired"] = json!(["KHR_materials_unlit"]);
        document["images"] = json!([{ "uri": "skin%20tone.png" }]);
        document["textures"] = json!([{ "source": 0.0 }]);
    });
    std::fs::write(folder.path().join("skin tone.png"), image).unwrap();
    assert!(throng(&folder, "crowd-mesh in.gltf out.glb").status.success());
    let bytes = std::fs::read(folder.path().join("out.glb")).unwrap();
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    let document: Json = serde_json::from_slice(&glb.json).unwrap();
    assert!(document["materials"][0]["extensions"]["KHR_materials_unlit"].is_object());
    assert_eq!(document["extensionsRequired"], json!(["KHR_materials_unlit"]));
    assert!(document["textures"][0]["source"].is_u64());
    let view = &document["bufferViews"][document["images"][0]["bufferView"].as_u64().unwrap() as usize];
    assert!(glb.bin.unwrap()[view["byteOffset"].as_u64().unwrap() as usize..].starts_with(image));
    assert!(refusal(&folder, "crowd-mesh in.gltf in.bin").contains("is read"));
}

/// The area of a crowd mesh's triangles, and the middle of that area, after skinning with the start of the first clip.
fn skinned_surface(file: &str) -> [f32; 4] {
    use throng::anim::{Character, MatrixLayout, PoseFormat, PosePlan};
    let character = Character::load(file).unwrap();
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Skinning(MatrixLayout::Columns4x4));
    let mut matrices = vec![0.0; plan.floats()];
    character.sample(0, 0.0, &plan, &mut matrices).unwrap();
    let mesh = convert(&TempDir::new().unwrap(), file);
    let (mut area, mut middle) = (0.0, glam::Vec3::ZERO);
    for primitive in primitives(&mesh) {
        let reader = primitive.reader(|_| mesh.blob.as_deref());
        let sets = [1, 2, 3, 4].map(|set| Vec::from_iter(reader.read_tex_coords(set).unwrap().into_f32()));
        let skin = |(vertex, position): (usize, [f32; 3])| {
            let share = |at: usize| {
                let matrix = glam::Mat4::from_cols_slice(&matrices[16 * sets[at / 2][vertex][at % 2] as usize..]);
                matrix.transform_point3(position.into()) * sets[2 + at / 2][vertex][at % 2]
            };
            (0..4).map(share).sum::<glam::Vec3>()
        };
        let points = Vec::from_iter(reader.read_positions().unwrap().enumerate().map(skin));
        let corners = match reader.read_indices() {
            Some(indices) => indices.into_u32().map(|index| points[index as usize]).collect(),
            None => points,
        };
        for &[a, b, c] in corners.as_chunks().0 {
            let own = (b - a).cross(c - a).length() / 2.0;
            area += own;
            middle += (a + b + c) / 3.0 * own;
        }
    }
    (middle / area).extend(area.sqrt()).into()
}

#[track_caller]
fn assert_same_surface(packed: &str, original: &str) {
    let (found, wanted) = (skinned_surface(packed), skinned_surface(original));
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.001 * wanted[3]), "{found:?} for {wanted:?}");
}

#[test]
fn a_quantised_and_compressed_mesh_is_skinned_to_the_same_surface() {
    let packed = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/figure-meshopt.glb");
    assert_same_surface(packed, "builtin:figure.glb");
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn the_packed_foxes_are_skinned_to_the_same_surface() {
    let file = |name| format!("{}/characters/{name}.glb", std::env::var("THRONG_TEST_ASSETS").unwrap());
    assert_same_surface(&file("Fox-quantized"), &file("Fox"));
    assert_same_surface(&file("Fox-meshopt"), &file("Fox"));
}

#[test]
fn joints_count_whichever_set_they_are_in() {
    let folder = unpacked(|document| {
        for mesh in 0..document["meshes"].as_array().unwrap().len() {
            for primitive in 0..document["meshes"][mesh]["primitives"].as_array().unwrap().len() {
                let path = format!("/meshes/{mesh}/primitives/{primitive}/attributes");
                let own = document.pointer(&path).unwrap().clone();
                let count = document["accessors"][own["WEIGHTS_0"].as_u64().unwrap() as usize]["count"].clone();
                // An accessor without a view is all zeros.
                let accessors = document["accessors"].as_array_mut().unwrap();
                accessors.push(json!({ "componentType": 5126, "type": "VEC4", "count": count }));
                let zeros = accessors.len() - 1;
                let attributes = document.pointer_mut(&path).unwrap();
                attributes["JOINTS_1"] = own["JOINTS_0"].clone();
                attributes["WEIGHTS_1"] = own["WEIGHTS_0"].clone();
                attributes["WEIGHTS_0"] = json!(zeros);
            }
        }
    });
    assert_same_surface(folder.path().join("in.gltf").to_str().unwrap(), "builtin:figure.glb");
}

#[test]
fn draco_gets_a_reason_of_one_line() {
    let folder = unpacked(|document| {
        document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        document["meshes"][0]["primitives"][0]["extensions"] =
            json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } });
        let positions = document["meshes"][0]["primitives"][0]["attributes"]["POSITION"].as_u64().unwrap() as usize;
        document["accessors"][positions].as_object_mut().unwrap().remove("bufferView");
    });
    let message = refusal(&folder, "crowd-mesh in.gltf out.glb");
    assert!(
        message.contains("in.gltf") && message.contains("without Draco") && message.lines().count() == 1,
        "{message}"
    );
}
