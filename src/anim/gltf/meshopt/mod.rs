//! Decodes `EXT_meshopt_compression` and `KHR_meshopt_compression`, as the latter's specification describes them.
//!
//! The reference decoder is C++, which building Throng must not need.

mod attributes;
mod filter;
mod indices;

use super::schema::Meshopt;
use crate::error::{bail, ensure, error};
use crate::{Result, limits};

/// The most bytes that a byte of a stream can stand for: 256 elements of four bytes that never change.
const BEST_RATIO: usize = 1024;

pub(super) fn decode(stream: &[u8], info: &Meshopt) -> Result<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *info;
    let size = count.saturating_mul(stride);
    ensure!(
        size / BEST_RATIO <= stream.len() && size <= limits::ASSET_BYTES,
        Format,
        "{count} elements cannot fit in a meshopt stream of {} bytes",
        stream.len()
    );
    match info.mode.as_str() {
        "ATTRIBUTES" => {
            let mut bytes = attributes::decode(Stream(stream), count, stride)?;
            filter::apply(info.filter.as_deref().unwrap_or("NONE"), stride, &mut bytes)?;
            Ok(bytes)
        }
        "TRIANGLES" => indices::triangles(Stream(stream), count, stride),
        "INDICES" => indices::sequence(Stream(stream), count, stride),
        other => bail!(Format, "{other:?} is not a mode of meshopt compression"),
    }
}

/// The bytes that have not been read.
struct Stream<'a>(&'a [u8]);

fn truncated() -> crate::Error {
    error!(Format, "the meshopt stream is truncated")
}

impl<'a> Stream<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(truncated)
    }

    fn take_last(&mut self, count: usize) -> Result<&'a [u8]> {
        let start = self.0.len().checked_sub(count).ok_or_else(truncated)?;
        self.0.split_off(start..).ok_or_else(truncated)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Unsigned LEB128, of at most five bytes.
    fn varint(&mut self) -> Result<u32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(value)
    }
}

/// The difference that a zigzag code stands for, in two's complement.
fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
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
