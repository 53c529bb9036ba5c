//! Our figure's file, taken apart so that a test can make other characters of it.

use glam::Mat4;
use serde_json::{Value as Json, json};
use throng::anim::{Character, GltfOptions};
use throng::files::MemoryFiles;

pub struct Glb {
    pub document: Json,
    binary: Vec<u8>,
}

fn number(value: &Json) -> usize {
    value.as_u64().unwrap() as usize
}

fn items(list: &mut Json) -> &mut Vec<Json> {
    list.as_array_mut().unwrap()
}

impl Glb {
    pub fn figure() -> Self {
        let bytes = include_bytes!("../../content/figure.glb");
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self { document: serde_json::from_slice(&bytes[20..20 + length]).unwrap(), binary: bytes[28 + length..].into() }
    }

    /// The figure as a Mixamo rig comes out of Blender: its joints are in centimetres under an armature that is scaled by
    /// 0.01, and it faces -Z.
    pub fn mixamo() -> Self {
        let mut glb = Self::figure();
        for node in items(&mut glb.document["nodes"]).iter_mut().filter(|node| node["mesh"].is_null()) {
            node["name"] = json!(format!("mixamorig:{}", node["name"].as_str().unwrap()));
            node["translation"] = items(&mut node["translation"]).iter().map(|x| 100.0 * x.as_f64().unwrap()).collect();
        }
        for clip in 0..items(&mut glb.document["animations"]).len() {
            glb.change_hips(clip, |_, hips| hips.iter_mut().for_each(|x| *x *= 100.0));
            let name = &mut glb.document["animations"][clip]["name"];
            *name = json!(format!("Armature|{}|Layer0", name.as_str().unwrap()));
        }
        let binds = number(&glb.document["skins"][0]["inverseBindMatrices"]);
        glb.change(binds, 16, |_, bind| {
            (Mat4::from_scale([100.0; 3].into()) * Mat4::from_cols_slice(bind)).write_cols_to_slice(bind);
        });
        glb.put_under(json!({ "name": "Armature", "scale": [0.01, 0.01, 0.01], "rotation": [0, 1, 0, 0] }));
        glb
    }

    /// Makes `parent` the only root.
    pub fn put_under(&mut self, mut parent: Json) {
        let index = items(&mut self.document["nodes"]).len();
        parent["children"] = std::mem::replace(&mut self.document["scenes"][0]["nodes"], json!([index]));
        items(&mut self.document["nodes"]).push(parent);
    }

    /// Keeps only these clips, by index, under new names.
    pub fn keep_clips(&mut self, kept: &[(usize, &str)]) {
        let renamed = |&(clip, name): &(usize, &str)| {
            let mut clip = self.document["animations"][clip].clone();
            clip["name"] = json!(name);
            clip
        };
        self.document["animations"] = kept.iter().map(renamed).collect();
    }

    /// Rewrites each key of the hips' translation, given how far through the keys it is.
    pub fn change_hips(&mut self, clip: usize, change: impl Fn(f32, &mut [f32])) {
        self.change(number(&self.document["animations"][clip]["samplers"][0]["output"]), 3, change);
    }

    /// Rewrites the time of each key of a clip, given how far through the keys it is.
    pub fn change_times(&mut self, clip: usize, time: impl Fn(f32) -> f32) {
        let input = number(&self.document["animations"][clip]["samplers"][0]["input"]);
        self.change(input, 1, |share, key| key[0] = time(share));
    }

    /// Makes a looping clip start this many keys later.
    pub fn shift_keys(&mut self, clip: usize, keys: usize) {
        for sampler in self.document["animations"][clip]["samplers"].as_array().unwrap().clone() {
            let count = number(&self.document["accessors"][number(&sampler["output"])]["count"]);
            let bytes = self.bytes(number(&sampler["output"]));
            let (size, last) = (bytes.len() / count, bytes.len() / count * (count - 1));
            bytes[..last].rotate_left(keys * size);
            bytes.copy_within(..size, last);
        }
    }

    fn bytes(&mut self, accessor: usize) -> &mut [u8] {
        let view = &self.document["bufferViews"][number(&self.document["accessors"][accessor]["bufferView"])];
        &mut self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    fn change(&mut self, accessor: usize, width: usize, change: impl Fn(f32, &mut [f32])) {
        let bytes = self.bytes(accessor);
        let mut floats: Vec<f32> = bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
        let last = (floats.len() / width - 1) as f32;
        for (index, element) in floats.chunks_mut(width).enumerate() {
            change(index as f32 / last, element);
        }
        bytes.copy_from_slice(bytemuck::cast_slice(&floats));
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut text = self.document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn character(&self) -> Character {
        let mut files = MemoryFiles::default();
        files.insert("a.glb", self.to_vec());
        Character::load_from(&files, "a.glb", GltfOptions::default()).unwrap()
    }
}
