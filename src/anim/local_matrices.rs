//! Turns a pose into a matrix for each joint, in its parent's space, laid out so that one row is one load.

use super::pose::{LANES, Pose, ROWS};
use crate::lanes::{GROUP, Quads};
use bytemuck::{Pod, Zeroable};
#[cfg(target_arch = "x86_64")]
use fearless_simd::f32x16;
use fearless_simd::{Simd, f32x8, prelude::*};

/// The upper three rows of a joint's matrix are this many apart among [`LocalMatrices::rows`].
pub(super) const ROW_STRIDE: usize = LANES;

/// One row for each joint of a block. Joint `4 * a + b` is at `[b][a]`, where a transposition in vectors leaves it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Rows([[[f32; 4]; 4]; 4]);

#[derive(Default)]
pub(super) struct LocalMatrices(Vec<[Rows; 3]>);

impl LocalMatrices {
    /// Where a joint's first row is among [`LocalMatrices::rows`].
    pub fn place(joint: usize) -> usize {
        joint / LANES * 3 * ROW_STRIDE + joint % 4 * 4 + joint % LANES / 4
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[f32; 4]] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, pose: &Pose) {
        let blocks = pose.floats().as_chunks::<LANES>().0.as_chunks::<ROWS>().0;
        self.0.resize(blocks.len(), Zeroable::zeroed());
        for (block, out) in blocks.iter().zip(&mut self.0) {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx512) = simd.level().as_avx512() {
                let [first, second, third] = upper_rows::<S, f32x16<S>>(simd, block, 0);
                for (out, [x, y, z, w]) in out.iter_mut().zip([first, second, third]) {
                    out.0 = transpose_avx512(avx512, [x.to_array(), y.to_array(), z.to_array(), w.to_array()]);
                }
                continue;
            }
            for first in [0, GROUP] {
                for (out, row) in out.iter_mut().zip(upper_rows::<S, f32x8<S>>(simd, block, first)) {
                    let quads = Quads::new(row);
                    for lane in 0..GROUP {
                        out.0[lane % 4][(first + lane) / 4] = *quads.lane(lane);
                    }
                }
            }
        }
    }
}

/// The matrices of as many joints as a vector holds, from number `first` of a block.
#[inline(always)]
fn upper_rows<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    block: &[[f32; LANES]; ROWS],
    first: usize,
) -> [[V; 4]; 3] {
    let mut floats = [V::splat(simd, 0.0); ROWS];
    for (vector, row) in floats.iter_mut().zip(block) {
        *vector = V::from_slice(simd, &row[first..][..V::LEN]);
    }
    let [tx, ty, tz, x, y, z, w, sx, sy, sz] = floats;
    // Dividing by the squared length is what lets sampling skip normalising. It is slow, so little waits for it.
    let (xx, yy, zz) = (x * x, y * y, z * z);
    let two = V::splat(simd, 2.0) / ((xx + yy) + w.mul_add(w, zz));
    let (wx, wy, wz) = (w * x, w * y, w * z);
    let (two_x, two_y, two_z) = (two * sx, two * sy, two * sz);
    [
        [(-yy - zz).mul_add(two_x, sx), x.mul_sub(y, wz) * two_y, x.mul_add(z, wy) * two_z, tx],
        [x.mul_add(y, wz) * two_x, (-xx - zz).mul_add(two_y, sy), y.mul_sub(z, wx) * two_z, ty],
        [x.mul_sub(z, wy) * two_x, y.mul_add(z, wx) * two_y, (-xx - yy).mul_add(two_z, sz), tz],
    ]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Transposes each quarter of four vectors as a matrix of its own, which the portable shuffles cannot say.
    #[inline(always)]
    fn transpose_avx512(avx512: Avx512, vectors: [[f32; LANES]; 4]) -> [[[f32; 4]; 4]; 4] {
        use std::arch::x86_64::{__m512, _mm512_unpackhi_ps as high, _mm512_unpacklo_ps as low};
        let [a, b, c, d] = vectors.map(|floats| __m512::from(f32x16::load_array(avx512, floats)));
        let (ac, ca, bd, db) = (low(a, c), high(a, c), low(b, d), high(b, d));
        let columns = [low(ac, bd), high(ac, bd), low(ca, db), high(ca, db)];
        bytemuck::cast(columns.map(|column| f32x16::simd_from(avx512, column).to_array()))
    }
);
