//! Makes `content/figure.glb`, Throng's own character: `cargo run --example make_figure`.

mod body;
mod clips;

use body::{JOINTS, PARTS};
use glam::{EulerRot, Mat4, Quat, Vec3};
use serde_json::{Value, json};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/content/figure.glb");
const FLOAT: u32 = 5126;
const SHORT: u32 = 5123;

/// The binary chunk, with a view and an accessor for each array in it.
#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    fn add<T: bytemuck::Pod>(&mut self, items: &[T], component: u32, shape: &str) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) }));
        self.accessors.push(json!({ "bufferView": self.views.len() - 1, "componentType": component, "type": shape, "count": items.len() }));
        self.bytes.extend(bytemuck::cast_slice(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.accessors.len() - 1
    }

    fn bound(&mut self, accessor: usize, low: &[f32], high: &[f32]) {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) = (json!(low), json!(high));
    }
}

/// Rounds away the last bits, in which platforms' sines differ, so that the file is the same wherever it is made.
fn tidy<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| (value * 65536.0).round() / 65536.0 + 0.0)
}

fn primitive(data: &mut Data, material: usize) -> Value {
    let (mut positions, mut normals, mut joints, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for part in PARTS.iter().filter(|part| part.material == material) {
        let centre = body::rest_position(part.joint) + Vec3::from(part.centre);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [normal, across, up] =
                [Vec3::AXES[axis] * sign, Vec3::AXES[(axis + 1) % 3] * sign, Vec3::AXES[(axis + 2) % 3]];
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| positions.len() as u16 + corner));
            for corner in [-across - up, across - up, across + up, up - across] {
                positions.push(centre + (normal + corner) * Vec3::from(part.size) / 2.0);
                normals.push(normal);
                joints.push([part.joint as u16, 0, 0, 0]);
            }
        }
    }
    let position = data.add(&positions, FLOAT, "VEC3");
    let (low, high) =
        positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    data.bound(position, &low.to_array(), &high.to_array());
    let attributes = json!({
        "POSITION": position,
        "NORMAL": data.add(&normals, FLOAT, "VEC3"),
        "JOINTS_0": data.add(&joints, SHORT, "VEC4"),
        "WEIGHTS_0": data.add(&vec![[1f32, 0.0, 0.0, 0.0]; joints.len()], FLOAT, "VEC4"),
    });
    json!({ "attributes": attributes, "indices": data.add(&indices, SHORT, "SCALAR"), "material": material })
}

fn animation(data: &mut Data, &(name, seconds, pose): &clips::Clip) -> Value {
    let intervals = (seconds * 30.0).round() as usize;
    let phases: Vec<f32> = (0..=intervals).map(|key| key as f32 / intervals as f32).collect();
    let input = data.add(&phases.iter().map(|phase| phase * seconds).collect::<Vec<_>>(), FLOAT, "SCALAR");
    data.bound(input, &[0.0], &[seconds]);
    let poses: Vec<clips::Pose> = phases.into_iter().map(pose).collect();
    let hips: Vec<[f32; 3]> = poses.iter().map(|pose| tidy(pose.hips.into())).collect();
    let mut outputs = vec![(body::HIPS, "translation", data.add(&hips, FLOAT, "VEC3"))];
    for joint in body::HIPS..JOINTS.len() {
        let turn = |[x, y, z]: [f32; 3]| tidy(Quat::from_euler(EulerRot::YXZ, y, x, z).into());
        let keys: Vec<[f32; 4]> = poses.iter().map(|pose| turn(pose.angles[joint])).collect();
        outputs.push((joint, "rotation", data.add(&keys, FLOAT, "VEC4")));
    }
    let samplers = outputs.iter().map(|output| json!({ "input": input, "output": output.2 }));
    let channels = outputs
        .iter()
        .enumerate()
        .map(|(sampler, (node, path, _))| json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    json!({ "name": name, "samplers": Value::from_iter(samplers), "channels": Value::from_iter(channels) })
}

fn figure() -> Vec<u8> {
    let mut data = Data::default();
    let joint = |(index, (name, _, offset)): (usize, &body::Joint)| {
        let mut node = json!({ "name": name, "translation": offset });
        let children: Vec<usize> = (1..JOINTS.len()).filter(|&child| JOINTS[child].1 == index).collect();
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        node
    };
    let nodes = JOINTS.iter().enumerate().map(joint).chain([json!({ "name": "figure", "mesh": 0, "skin": 0 })]);
    let binds: Vec<Mat4> = (0..JOINTS.len()).map(|joint| Mat4::from_translation(-body::rest_position(joint))).collect();
    let material = |(name, color): &(&str, [f32; 4])| json!({ "name": name, "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.8 } });
    let document = json!({
        "asset": { "version": "2.0", "generator": "Throng make_figure" },
        "scene": 0,
        "scenes": [{ "nodes": [0, JOINTS.len()] }],
        "nodes": Value::from_iter(nodes),
        "skins": [{ "joints": Vec::from_iter(0..JOINTS.len()), "inverseBindMatrices": data.add(&binds, FLOAT, "MAT4") }],
        "materials": Value::from_iter(body::MATERIALS.iter().map(material)),
        "meshes": [{ "name": "figure", "primitives": Value::from_iter((0..body::MATERIALS.len()).map(|material| primitive(&mut data, material))) }],
        "animations": Value::from_iter(clips::CLIPS.iter().map(|clip| animation(&mut data, clip))),
        "buffers": [{ "byteLength": data.bytes.len() }],
        "bufferViews": data.views,
        "accessors": data.accessors,
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = 28 + text.len() + data.bytes.len();
    [
        &b"glTF"[..],
        &word(2),
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &word(data.bytes.len()),
        b"BIN\0",
        &data.bytes,
    ]
    .concat()
}

fn main() -> std::io::Result<()> {
    std::fs::write(PATH, figure())
}

#[test]
fn the_committed_figure_is_what_the_generator_makes() {
    assert!(std::fs::read(PATH).unwrap() == figure(), "run `cargo run --example make_figure`");
}
