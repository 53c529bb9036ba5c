//! Records and points, a vector at a time. Each lane gives the bits that `Vec2` and `math` give.

mod wide;

pub(crate) use wide::{MOST_LANES, Records, Wide, WidePoints};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x4, f32x8, prelude::*};
use std::ops::{Add, Mul, Sub};

/// Agents that a kernel works on at once, unless it is [`Wide`].
pub(crate) const GROUP: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Pairs<V> {
    pub x: V,
    pub y: V,
}

pub(crate) type Points<S> = Pairs<f32x8<S>>;

/// Whether the processor's own minimum and maximum give their second operand for equals, and if either is not a number.
#[inline(always)]
fn prefers_second<S: Simd>(simd: S) -> bool {
    cfg!(target_arch = "x86_64") && !simd.level().is_fallback()
}

#[inline(always)]
pub(crate) fn min<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if prefers_second(a.token()) { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

#[inline(always)]
pub(crate) fn max<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if prefers_second(a.token()) { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// The lanes whose bits are set.
#[inline(always)]
pub(crate) fn each(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then_some(lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Those of the lanes for which `test` holds.
#[inline(always)]
pub(crate) fn select(lanes: u64, mut test: impl FnMut(usize) -> bool) -> u64 {
    each(lanes).fold(0, |selected, lane| selected | u64::from(test(lane)) << lane)
}

/// Turns four floats of each of eight records, from float number `first`, into four vectors.
#[inline(always)]
pub(crate) fn gather<S: Simd, T: Pod>(simd: S, rows: [&T; GROUP], first: usize) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for row in 0..4 {
        pairs[row] = load(simd, rows[row], first).combine(load(simd, rows[row + 4], first));
    }
    transpose(simd, pairs)
}

/// Four floats for each of eight records.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
pub(crate) struct Quads([[[f32; 4]; 2]; 4]);

impl Quads {
    /// The reverse of [`gather`].
    #[inline(always)]
    pub fn new<S: Simd>(vectors: [f32x8<S>; 4]) -> Self {
        let [a, b, c, d] = transpose(vectors[0].simd, vectors);
        Self(bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> &[f32; 4] {
        &self.0[lane % 4][lane / 4 % 2]
    }

    /// Writes one lane's into a record, from float number `first`.
    #[inline(always)]
    pub fn store<T: Pod>(&self, lane: usize, row: &mut T, first: usize) {
        bytemuck::bytes_of_mut(row)[4 * first..][..16].copy_from_slice(bytemuck::bytes_of(self.lane(lane)));
    }
}

#[inline(always)]
fn load<S: Simd, T: Pod>(simd: S, row: &T, first: usize) -> f32x4<S> {
    f32x4::load_array(simd, bytemuck::pod_read_unaligned(&bytemuck::bytes_of(row)[4 * first..][..16]))
}

/// Transposes the low halves and the high halves as two matrices.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_avx2(avx2, [a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let ((ac, ca), (bd, db)) = (interleave(simd, a, c), interleave(simd, b, d));
    let ((first, second), (third, fourth)) = (interleave(simd, ac, bd), interleave(simd, ca, db));
    [first, second, third, fourth]
}

#[inline(always)]
fn interleave<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (a, b) = (simd.split_f32x8(a), simd.split_f32x8(b));
    (a.0.zip_low(b.0).combine(a.1.zip_low(b.1)), a.0.zip_high(b.0).combine(a.1.zip_high(b.1)))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// AVX2 does both halves in one instruction, which the portable shuffles cannot say.
    #[inline(always)]
    fn transpose_avx2(_avx2: Avx2, rows: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps as high, _mm256_unpacklo_ps as low};
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(rows);
        let (ac, ca, bd, db) = (low(a, c), high(a, c), low(b, d), high(b, d));
        bytemuck::cast([low(ac, bd), high(ac, bd), low(ca, db), high(ca, db)])
    }
);

impl<S: Simd, V: SimdFloat<S, Element = f32> + ExtractToken<S = S>> Pairs<V> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: V::splat(simd, 0.0), y: V::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn select(mask: V::Mask, a: Self, b: Self) -> Self {
        Self { x: mask.select(a.x, b.x), y: mask.select(a.y, b.y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> V {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn length(self) -> V {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (V::splat(self.x.token(), 1.0) / self.length())
    }

    /// Shortens each to at most `length`.
    #[inline(always)]
    pub fn limit(self, length: V) -> Self {
        self * min(length / self.length(), 1.0)
    }

    #[inline(always)]
    pub fn is_zero(self) -> V::Mask {
        self.x.simd_eq(0.0) & self.y.simd_eq(0.0)
    }

    /// Calls `change` with the point of each lane whose bit is set.
    #[inline(always)]
    pub fn change(self, lanes: u64, mut change: impl FnMut(usize, glam::Vec2) -> glam::Vec2) -> Self {
        // The points stay in registers. A vector that is loaded from single stores waits until those have all landed.
        let (simd, mut points) = (self.x.token(), self);
        for lane in each(lanes) {
            let new = change(lane % V::LEN, self.lane(lane % V::LEN));
            let new = Self { x: V::splat(simd, new.x), y: V::splat(simd, new.y) };
            points = Self::select(V::Mask::from_bitmask(simd, 1 << lane), new, points);
        }
        points
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> glam::Vec2 {
        glam::Vec2::new(self.x[lane], self.y[lane])
    }
}

impl<V: Add<Output = V>> Add for Pairs<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<V: Sub<Output = V>> Sub for Pairs<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<V: Mul<F, Output = V>, F: Copy> Mul<F> for Pairs<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::test_crowd::WIDTHS;
    use crate::math;
    use crate::simd::dispatch;

    #[test]
    fn every_width_has_the_plain_minimum_and_maximum_of_zeros_and_of_what_is_no_number() {
        let values = [0.0, -0.0, 1.0, -1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MIN_POSITIVE];
        for (width, other) in itertools::iproduct!(WIDTHS, values) {
            let found = dispatch!(width.level(), simd => {
                let values = f32x8::load_array(simd, std::hint::black_box(values));
                [min(values, other).to_array(), max(values, other).to_array()]
            });
            let plain = [math::min, math::max].map(|pick| values.map(|value| pick(value, other).to_bits()));
            assert_eq!(found.map(|lanes| lanes.map(f32::to_bits)), plain, "{width:?} and {other}");
        }
    }
}
