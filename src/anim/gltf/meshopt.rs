//! Decodes `EXT_meshopt_compression` attribute streams. The reference decoder is C++, which building Throng must not need.
//!
//! Elements come in blocks. Within one, each byte of the element is stored apart, as differences from the element
//! before, in groups of 16 at 0, 2, 4 or 8 bits each.

use super::schema::Meshopt;
use crate::Result;
use crate::error::{bail, ensure, error};

const GROUP: usize = 16;

pub(super) fn decode(stream: &[u8], info: &Meshopt) -> Result<Vec<u8>> {
    let stride = info.byte_stride;
    ensure!(info.mode == "ATTRIBUTES", Format, "meshopt mode {:?} cannot hold animation data", info.mode);
    ensure!(
        (4..=256).contains(&stride) && stride.is_multiple_of(4),
        Format,
        "a meshopt stride of {stride} is not allowed"
    );
    ensure!(stream.len() > stride.max(32), Format, "the meshopt stream is truncated");
    ensure!(
        stream[0] == 0xa0,
        Format,
        "the meshopt stream starts with {:#x}; only version 0 (0xa0) is supported",
        stream[0]
    );
    // A group of 16 bytes takes at least two bits.
    let size = info.count.saturating_mul(stride);
    ensure!(
        size / 64 <= stream.len() && size <= crate::limits::ASSET_BYTES,
        Format,
        "{} elements cannot fit in a meshopt stream of {} bytes",
        info.count,
        stream.len()
    );
    let mut last = stream[stream.len() - stride..].to_vec();
    let mut rest = &stream[1..stream.len() - stride.max(32)];
    let mut out = vec![0; size];
    for block in out.chunks_mut(((8192 / stride) & !(GROUP - 1)).min(256) * stride) {
        let groups = (block.len() / stride).div_ceil(GROUP);
        for (byte, last) in last.iter_mut().enumerate() {
            let header = take(&mut rest, groups.div_ceil(4))?;
            for (index, elements) in block.chunks_mut(GROUP * stride).enumerate() {
                let deltas = group(&mut rest, [0, 2, 4, 8][usize::from(header[index / 4] >> (index % 4 * 2) & 3)])?;
                for (element, zigzag) in elements.chunks_mut(stride).zip(deltas) {
                    *last = last.wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg());
                    element[byte] = *last;
                }
            }
        }
    }
    match info.filter.as_deref().unwrap_or("NONE") {
        "NONE" => {}
        "QUATERNION" if stride == 8 => out.as_chunks_mut().0.iter_mut().for_each(quaternion),
        "EXPONENTIAL" => out.as_chunks_mut().0.iter_mut().for_each(exponential),
        other => bail!(Format, "meshopt filter {other:?} with stride {stride} cannot hold animation data"),
    }
    Ok(out)
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    rest.split_off(..count).ok_or_else(|| error!(Format, "the meshopt stream is truncated"))
}

fn group(rest: &mut &[u8], bits: usize) -> Result<[u8; GROUP]> {
    let packed = take(rest, 2 * bits)?;
    let escape = ((1u16 << bits) - 1) as u8;
    let mut deltas = [0; GROUP];
    for (index, delta) in deltas.iter_mut().enumerate().filter(|_| bits > 0) {
        *delta = packed[index * bits / 8] >> (8 - bits - index * bits % 8) & escape;
        if bits < 8 && *delta == escape {
            *delta = take(rest, 1)?[0];
        }
    }
    Ok(deltas)
}

/// Three components are stored. The fourth word gives their scale, and which component was left out.
fn quaternion(bytes: &mut [u8; 8]) {
    let words: [i16; 4] = bytemuck::cast(*bytes);
    let scale = std::f32::consts::FRAC_1_SQRT_2 / f32::from(words[3] | 3);
    let [x, y, z] = [0, 1, 2].map(|at| f32::from(words[at]) * scale);
    let largest = crate::math::max(1.0 - x * x - y * y - z * z, 0.0).sqrt();
    let mut out = [largest, x, y, z].map(|value| libm::roundf(value * 32767.0) as i16);
    out.rotate_right((words[3] & 3) as usize);
    *bytes = bytemuck::cast(out);
}

/// A signed 8-bit exponent above a signed 24-bit mantissa.
fn exponential(bytes: &mut [u8; 4]) {
    let word = i32::from_le_bytes(*bytes);
    *bytes = libm::ldexpf((word << 8 >> 8) as f32, word >> 24).to_le_bytes();
}
