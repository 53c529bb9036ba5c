//! Decodes `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! `optimesh` takes sizes and strides on trust, so they are checked here.

mod filter;

use super::schema::Meshopt;
use crate::error::{bail, ensure, error};
use crate::{Result, limits};
use optimesh::indexcodec::{IndexWrite, decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;

/// The most bytes that a byte of a stream can stand for: 256 elements of four bytes that never change.
const BEST_RATIO: usize = 1024;
const WIDEST_ELEMENT: usize = 256;

pub(super) fn decode(stream: &[u8], info: &Meshopt) -> Result<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *info;
    let size = count.saturating_mul(stride);
    ensure!(
        size / BEST_RATIO <= stream.len() && size <= limits::ASSET_BYTES,
        Format,
        "{count} elements cannot fit in a meshopt stream of {} bytes",
        stream.len()
    );
    match (info.mode.as_str(), stride) {
        ("ATTRIBUTES", _) => attributes(stream, info),
        ("TRIANGLES" | "INDICES", 2) => indices::<u16>(stream, info),
        ("TRIANGLES" | "INDICES", 4) => indices::<u32>(stream, info),
        ("TRIANGLES" | "INDICES", _) => bail!(Format, "meshopt indices cannot have {stride} bytes each"),
        (other, _) => bail!(Format, "{other:?} is not a mode of meshopt compression"),
    }
}

fn damaged<E>(_: E) -> crate::Error {
    error!(Format, "the meshopt stream is truncated or damaged")
}

fn attributes(stream: &[u8], info: &Meshopt) -> Result<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *info;
    let is_allowed = (1..=WIDEST_ELEMENT).contains(&stride) && stride.is_multiple_of(4);
    ensure!(is_allowed, Format, "a meshopt stride of {stride} is not allowed");
    let mut bytes = vec![0; count * stride];
    decode_vertex_buffer(&mut bytes, count, stride, stream).map_err(damaged)?;
    filter::apply(info.filter.as_deref().unwrap_or("NONE"), stride, &mut bytes)?;
    Ok(bytes)
}

fn indices<T: IndexWrite + bytemuck::Pod>(stream: &[u8], info: &Meshopt) -> Result<Vec<u8>> {
    let mut indices = vec![T::zeroed(); info.count];
    if info.mode == "TRIANGLES" {
        ensure!(info.count.is_multiple_of(3), Format, "{} indices are no whole number of triangles", info.count);
        decode_index_buffer(&mut indices, stream).map_err(damaged)?;
    } else {
        decode_index_sequence(&mut indices, stream).map_err(damaged)?;
    }
    Ok(bytemuck::cast_slice(&indices).to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::Engine;

    /// Streams made by meshoptimizer 1.3's encoder, with what its decoder makes of each.
    const SAMPLES: &str = include_str!("../../../../tests/fixtures/meshopt.json");

    #[derive(serde::Deserialize)]
    struct Sample {
        name: String,
        view: Meshopt,
        stream: String,
        decoded: String,
    }

    fn samples() -> Vec<Sample> {
        serde_json::from_str(SAMPLES).unwrap()
    }

    fn bytes(text: &str) -> Vec<u8> {
        base64::prelude::BASE64_STANDARD.decode(text).unwrap()
    }

    /// Signed numbers of one or two bytes.
    fn numbers(bytes: &[u8], size: usize) -> Vec<i16> {
        let number =
            |part: &[u8]| if size == 1 { (part[0] as i8).into() } else { i16::from_le_bytes([part[0], part[1]]) };
        bytes.chunks(size).map(number).collect()
    }

    #[test]
    fn every_mode_and_filter_gives_what_the_reference_decoder_does() {
        for Sample { name, view, stream, decoded } in samples() {
            let (found, wanted) = (decode(&bytes(&stream), &view).unwrap(), bytes(&decoded));
            if matches!(view.filter.as_deref(), None | Some("EXPONENTIAL")) {
                assert_eq!(found, wanted, "{name}");
                continue;
            }
            // The specification allows these filters one unit in the last place.
            let [found, wanted] = [found, wanted].map(|bytes| numbers(&bytes, view.byte_stride / 4));
            assert_eq!(found.len(), wanted.len());
            assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{name}");
        }
    }

    #[test]
    fn a_cut_stream_is_refused_and_a_damaged_one_keeps_to_its_size() {
        for Sample { name, view, stream, .. } in samples() {
            let stream = bytes(&stream);
            assert!(decode(&stream[..stream.len() / 2], &view).is_err(), "{name}");
            for at in 0..stream.len() {
                let mut damaged = stream.clone();
                damaged[at] ^= 0xff >> (at % 8);
                if let Ok(bytes) = decode(&damaged, &view) {
                    assert_eq!(bytes.len(), view.count * view.byte_stride);
                }
            }
        }
    }
}
