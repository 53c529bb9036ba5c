//! Chooses the vector instructions at run time.

use fearless_simd::Level;

/// The widest vectors that Throng may use. Simulation results are the same for all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// The widest that both the processor and Throng have.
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
        #[cfg(target_arch = "x86_64")]
        let best = (best.as_avx512().filter(|_| self == Self::Widest).map(Level::Avx512))
            .or(best.as_avx2().filter(|_| self != Self::Bits128).map(Level::Avx2))
            .or(best.as_sse4_2().map(Level::Sse4_2))
            .unwrap_or(Level::fallback());
        if self == Self::Portable { Level::fallback() } else { best }
    }

    /// The instruction set that this choice gives on this processor, such as "avx2".
    pub fn instruction_set(self) -> &'static str {
        match self.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Sse4_2(_) => "sse",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "portable",
        }
    }
}

/// Runs a kernel at a level that `VectorWidth::level` gave. A copy for AVX-512 of one with eight lanes would only
/// lengthen the build, so one that is [`Wide`](crate::lanes::Wide) or short of registers asks for that with `widest`.
macro_rules! dispatch {
    (@ $simd:ident, $kernel:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel)
    };
    (widest $level:expr, $simd:ident => $kernel:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => $crate::simd::dispatch!(@ $simd, $kernel),
            level => $crate::simd::dispatch!(level, $simd => $kernel),
        }
    };
    ($level:expr, $simd:ident => $kernel:expr) => {
        match $crate::simd::at_most_256_bits($level) {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => $crate::simd::dispatch!(@ $simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse4_2($simd) => $crate::simd::dispatch!(@ $simd, $kernel),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => $crate::simd::dispatch!(@ $simd, $kernel),
            _ => {
                let $simd = fearless_simd::Fallback::new();
                $crate::simd::dispatch!(@ $simd, $kernel)
            }
        }
    };
}

#[inline(always)]
pub(crate) fn at_most_256_bits(level: Level) -> Level {
    #[cfg(target_arch = "x86_64")]
    let level = level.as_avx2().map_or(level, Level::Avx2);
    level
}

pub(crate) use dispatch;

/// Hints that a value will be needed soon. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    /// No value of so many bytes lies across two cache lines, as allocations are aligned to this.
    const ALIGNED: usize = 16;
    prefetch_line(address.cast());
    if !ALIGNED.is_multiple_of(size_of::<T>()) {
        prefetch_line(address.cast::<u8>().wrapping_add(size_of::<T>() - 1));
    }
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
}
