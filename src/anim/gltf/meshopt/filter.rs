//! Filters, which turn a form that compresses well back into what an accessor expects.
//!
//! Those of `optimesh` round differently in the last place, as the specification allows. A save knows its characters by
//! their decoded keys, so with those a save of the compressed fox no longer opens.

use crate::error::bail;
use crate::{Result, math};

pub(super) fn apply(filter: &str, stride: usize, bytes: &mut [u8]) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => each_element(bytes, stride, octahedral),
        ("QUATERNION", 8) => each_element(bytes, stride, quaternion),
        ("COLOR", 4 | 8) => each_element(bytes, stride, color),
        ("EXPONENTIAL", _) => bytes.as_chunks_mut().0.iter_mut().for_each(exponential),
        _ => bail!(Format, "there is no meshopt filter {filter:?} for a stride of {stride}"),
    }
    Ok(())
}

/// Rewrites elements of four signed numbers. `filter` is also given the largest number that fits in one.
fn each_element(bytes: &mut [u8], stride: usize, filter: fn([i32; 4], i32) -> [i32; 4]) {
    if stride == 4 {
        for element in bytes.as_chunks_mut::<4>().0 {
            *element = filter(element.map(|byte| (byte as i8).into()), i8::MAX.into()).map(|number| number as u8);
        }
    } else {
        for element in bytes.as_chunks_mut::<8>().0 {
            let numbers: [i16; 4] = bytemuck::cast(*element);
            *element = bytemuck::cast(filter(numbers.map(i32::from), i16::MAX.into()).map(|number| number as i16));
        }
    }
}

fn round(value: f32) -> i32 {
    libm::roundf(value) as i32
}

/// A direction, as a point on an octahedron that is folded flat. The third number is the scale of the first two.
fn octahedral([x, y, one, kept]: [i32; 4], largest: i32) -> [i32; 4] {
    let [x, y] = [x, y].map(|number| number as f32 / one as f32);
    let z = 1.0 - x.abs() - y.abs();
    let fold = math::min(z, 0.0);
    let [x, y] = [x, y].map(|value| value - fold.copysign(value));
    let scale = largest as f32 / (x * x + y * y + z * z).sqrt();
    [round(x * scale), round(y * scale), round(z * scale), kept]
}

/// Three components are stored. The fourth number gives their scale, and which component was left out.
fn quaternion(numbers: [i32; 4], largest: i32) -> [i32; 4] {
    let scale = std::f32::consts::FRAC_1_SQRT_2 / (numbers[3] | 3) as f32;
    let [x, y, z] = [0, 1, 2].map(|at| numbers[at] as f32 * scale);
    let left_out = math::max(1.0 - x * x - y * y - z * z, 0.0).sqrt();
    let mut out = [left_out, x, y, z].map(|value| round(value * largest as f32).clamp(-largest - 1, largest));
    out.rotate_right((numbers[3] & 3) as usize);
    out
}

/// YCoCg and alpha. The highest set bit of alpha gives the scale.
fn color([luma, orange, green, alpha]: [i32; 4], largest: i32) -> [i32; 4] {
    let unsigned = 2 * largest + 1;
    let (luma, alpha) = (luma & unsigned, alpha & unsigned);
    let full = (2 << alpha.max(1).ilog2()) - 1;
    let alpha = (alpha & (full >> 1)) << 1 | alpha & 1;
    let scale = unsigned as f32 / full as f32;
    [luma + orange - green, luma + green, luma - orange - green, alpha].map(|number| round(number as f32 * scale))
}

/// A signed 8-bit exponent above a signed 24-bit mantissa.
fn exponential(bytes: &mut [u8; 4]) {
    let word = i32::from_le_bytes(*bytes);
    *bytes = libm::ldexpf((word << 8 >> 8) as f32, word >> 24).to_le_bytes();
}
