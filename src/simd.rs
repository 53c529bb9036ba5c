//! Chooses the vector instructions at run time.

use fearless_simd::Level;

/// The widest vectors that Throng may use. Simulation results are the same for all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// The widest that the processor has.
    #[default]
    Widest,
    /// Portable code without vector intrinsics.
    Portable,
    /// At most SSE or NEON.
    Bits128,
    /// At most AVX2.
    Bits256,
}

impl VectorWidth {
    pub(crate) fn level(self) -> Level {
        let best = Level::new();
        match self {
            Self::Portable => Level::fallback(),
            #[cfg(target_arch = "x86_64")]
            Self::Bits128 => best.as_sse4_2().map_or(Level::baseline(), Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Self::Bits256 => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    }

    /// The instruction set that this choice gives on this processor, such as "avx2".
    pub fn instruction_set(self) -> &'static str {
        match self.level() {
            Level::Fallback(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "sse",
        }
    }
}

/// Hints that memory will be needed soon. Any address will do.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
}
