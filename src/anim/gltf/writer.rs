//! Builds a `.glb` file.

use crate::error::ensure;
use crate::{Result, limits, math};
use serde_json::{Map, Value as Json, json};

/// The bytes of the file's header, and of each chunk's.
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The binary chunk, with a view for each array in it.
#[derive(Default)]
pub(super) struct Writer {
    binary: Vec<u8>,
    views: Vec<Json>,
    accessors: Vec<Json>,
}

impl Writer {
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// `numbers` are the components of `count` elements.
    pub fn accessor<T: bytemuck::Pod>(&mut self, numbers: &[T], component: usize, shape: &str, count: usize) -> usize {
        let view = self.view(bytemuck::cast_slice(numbers));
        self.accessors.push(json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }));
        self.accessors.len() - 1
    }

    /// Gives an accessor the bounds of its floats, of which an element has `width`.
    pub fn bound(&mut self, accessor: usize, floats: &[f32], width: usize) {
        for (key, pick) in [("min", math::min as fn(f32, f32) -> f32), ("max", math::max)] {
            let bound = |axis| floats.iter().copied().skip(axis).step_by(width).reduce(pick).unwrap_or(0.0);
            self.accessors[accessor][key] = (0..width).map(bound).collect();
        }
    }

    pub fn finish(self, mut document: Map<String, Json>) -> Result<Vec<u8>> {
        document.insert("buffers".into(), json!([{ "byteLength": self.binary.len() }]));
        document.insert("bufferViews".into(), self.views.into());
        document.insert("accessors".into(), self.accessors.into());
        let mut text = Json::from(document).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let total = HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text.len() + self.binary.len();
        ensure!(
            total <= limits::ASSET_BYTES,
            Limit,
            "it would have {total} bytes; the limit is {}",
            limits::ASSET_BYTES
        );
        let word = |number: usize| (number as u32).to_le_bytes();
        let mut file = [*b"glTF", word(2), word(total)].concat();
        for (kind, chunk) in [(b"JSON", &text), (b"BIN\0", &self.binary)] {
            file.extend(word(chunk.len()));
            file.extend(kind);
            file.extend(chunk);
        }
        Ok(file)
    }
}
