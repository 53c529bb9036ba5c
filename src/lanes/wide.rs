//! The vectors of the kernels that move agents: sixteen lanes with AVX-512, and eight with anything else.
//!
//! No lane's result depends on another's, so the number of lanes changes no bit.

use super::{Pairs, load};
use bytemuck::Pod;
use fearless_simd::{Simd, f32x4, f32x8, i32x8, mask32x8, prelude::*, u32x8};

/// The length of arrays that have a value for each lane.
pub(crate) const MOST_LANES: usize = 16;

/// For each set of eight bits, the numbers of those that are set.
static SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut bits = 0;
    while bits < table.len() {
        let (mut left, mut count) = (bits, 0);
        while left != 0 {
            table[bits][count] = left.trailing_zeros();
            left &= left - 1;
            count += 1;
        }
        bits += 1;
    }
    table
};

pub(crate) type WidePoints<S> = Pairs<<S as Wide>::Floats>;

pub(crate) trait Wide: Simd {
    const LANES: usize;
    /// A bit for each lane.
    const ALL: u64 = (1 << Self::LANES) - 1;

    type Floats: SimdFloat<Self, Element = f32, Mask = Self::Mask, Bits = Self::Words>;
    type Words: SimdInt<Self, Element = u32, Mask = Self::Mask, Unsigned = Self::Words, Signed = Self::Ints>;
    type Ints: SimdInt<Self, Element = i32, Mask = Self::Mask, Unsigned = Self::Words, Signed = Self::Ints>
        + SimdCvtTruncate<Self::Floats>;
    type Mask: SimdMask<Self, Element = i32> + Select<Self::Floats> + Select<Self::Words> + Select<Self::Ints>;

    /// Lays a block of four floats after another.
    fn join_blocks(self, block: impl Fn(usize) -> f32x4<Self>) -> Self::Floats;

    /// Transposes each block of four lanes as a matrix.
    fn transpose_blocks(self, rows: [Self::Floats; 4]) -> [Self::Floats; 4];

    /// Writes `first` plus the number of each set bit to the start of `list`. What follows those is undefined.
    #[inline(always)]
    fn list_bits(self, bits: u16, first: u32, list: &mut [u32; 16]) {
        let [low, high] = bits.to_le_bytes();
        (u32x8::load_array(self, SET_BITS[usize::from(low)]) + first).store_slice(&mut list[..8]);
        let rest = &mut list[low.count_ones() as usize..][..8];
        (u32x8::load_array(self, SET_BITS[usize::from(high)]) + (first + 8)).store_slice(rest);
    }

    /// Turns four floats of each lane's record, from float number `first`, into four vectors.
    #[inline(always)]
    fn gather_rows<'a, T: Pod>(self, row: impl Fn(usize) -> &'a T, first: usize) -> [Self::Floats; 4] {
        let mut rows = [Self::Floats::splat(self, 0.0); 4];
        for (at, joined) in rows.iter_mut().enumerate() {
            *joined = self.join_blocks(
                #[inline(always)]
                |block| load(self, row(4 * block + at), first),
            );
        }
        self.transpose_blocks(rows)
    }

    #[inline(always)]
    fn floats(self, values: &[f32]) -> Self::Floats {
        Self::Floats::from_slice(self, &values[..Self::LANES])
    }

    #[inline(always)]
    fn words(self, values: &[u32]) -> Self::Words {
        Self::Words::from_slice(self, &values[..Self::LANES])
    }

    #[inline(always)]
    fn mask(self, lanes: u64) -> Self::Mask {
        Self::Mask::from_bitmask(self, lanes)
    }
}

/// Four floats for each lane's record: the reverse of [`Wide::gather_rows`].
pub(crate) struct Records<S: Wide>([S::Floats; 4]);

impl<S: Wide> Records<S> {
    #[inline(always)]
    pub fn new(vectors: [S::Floats; 4]) -> Self {
        Self(vectors[0].token().transpose_blocks(vectors))
    }

    /// Writes one lane's into a record, from float number `first`.
    #[inline(always)]
    pub fn store<T: Pod>(&self, lane: usize, row: &mut T, first: usize) {
        let floats = &self.0[lane % 4].as_slice()[lane / 4 * 4..][..4];
        bytemuck::bytes_of_mut(row)[4 * first..][..16].copy_from_slice(bytemuck::cast_slice(floats));
    }
}

macro_rules! eight_lanes {
    ($level:ty) => {
        impl Wide for $level {
            const LANES: usize = 8;
            type Floats = f32x8<Self>;
            type Words = u32x8<Self>;
            type Ints = i32x8<Self>;
            type Mask = mask32x8<Self>;

            #[inline(always)]
            fn join_blocks(self, block: impl Fn(usize) -> f32x4<Self>) -> f32x8<Self> {
                block(0).combine(block(1))
            }

            #[inline(always)]
            fn transpose_blocks(self, rows: [f32x8<Self>; 4]) -> [f32x8<Self>; 4] {
                super::transpose(self, rows)
            }
        }
    };
}

eight_lanes!(fearless_simd::Fallback);
#[cfg(target_arch = "x86_64")]
eight_lanes!(fearless_simd::Sse4_2);
#[cfg(target_arch = "x86_64")]
eight_lanes!(fearless_simd::Avx2);
#[cfg(target_arch = "aarch64")]
eight_lanes!(fearless_simd::Neon);

#[cfg(target_arch = "x86_64")]
mod sixteen_lanes {
    use super::Wide;
    use fearless_simd::{Avx512, f32x4, f32x16, i32x16, mask32x16, prelude::*, u32x16};
    use std::arch::x86_64::{_mm512_maskz_compress_epi32, _mm512_unpackhi_ps as high, _mm512_unpacklo_ps as low};

    impl Wide for Avx512 {
        const LANES: usize = 16;
        type Floats = f32x16<Self>;
        type Words = u32x16<Self>;
        type Ints = i32x16<Self>;
        type Mask = mask32x16<Self>;

        #[inline(always)]
        fn join_blocks(self, block: impl Fn(usize) -> f32x4<Self>) -> f32x16<Self> {
            block(0).combine(block(1)).combine(block(2).combine(block(3)))
        }

        #[inline(always)]
        fn transpose_blocks(self, rows: [f32x16<Self>; 4]) -> [f32x16<Self>; 4] {
            transpose(self, rows)
        }

        #[inline(always)]
        fn list_bits(self, bits: u16, first: u32, list: &mut [u32; 16]) {
            *list = compress(self, u32x16::from_fn(self, |lane| lane as u32) + first, bits).to_array();
        }
    }

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose(simd: Avx512, rows: [f32x16<Avx512>; 4]) -> [f32x16<Avx512>; 4] {
            let [a, b, c, d] = [rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into()];
            let (ac, ca, bd, db) = (low(a, c), high(a, c), low(b, d), high(b, d));
            let [a, b, c, d] = [low(ac, bd), high(ac, bd), low(ca, db), high(ca, db)];
            [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn compress(simd: Avx512, values: u32x16<Avx512>, bits: u16) -> u32x16<Avx512> {
            _mm512_maskz_compress_epi32(bits, values.into()).simd_into(simd)
        }
    );
}
