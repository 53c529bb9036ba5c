//! Runs code under the default floating-point environment, whatever rounding and flush-to-zero modes the host has set.
#![allow(unsafe_code)]

#[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
mod register {
    /// Round to nearest, keep subnormals, mask every exception.
    pub const DEFAULT: u32 = 0x1f80;
    /// The rest of MXCSR is sticky exception flags.
    pub const CONTROL: u32 = !0x3f;
    pub type Word = u32;

    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: stores four bytes into a local.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &mut word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is the default or one that `read` gave, so no reserved bit is set.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    pub const DEFAULT: u64 = 0;
    pub const CONTROL: u64 = !0;
    pub type Word = u64;

    pub fn read() -> Word {
        let word;
        // SAFETY: FPCR is readable at every privilege level.
        unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is the default or one that `read` gave, so no reserved bit is set.
        unsafe { std::arch::asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}

/// Other targets, such as WebAssembly, have no modes that we can set.
#[cfg(not(any(target_arch = "x86_64", target_arch = "x86", target_arch = "aarch64")))]
mod register {
    pub const DEFAULT: u32 = 0;
    pub const CONTROL: u32 = !0;
    pub type Word = u32;

    pub fn read() -> Word {
        DEFAULT
    }

    pub fn write(_: Word) {}
}

struct Restore(register::Word);

impl Drop for Restore {
    fn drop(&mut self) {
        register::write(self.0);
    }
}

/// Calls `work` with the default modes, and puts the host's back afterwards.
pub(crate) fn standard<R>(work: impl FnOnce() -> R) -> R {
    let host = register::read();
    let _restore = (host & register::CONTROL != register::DEFAULT).then(|| {
        register::write(register::DEFAULT);
        Restore(host)
    });
    fenced(work)
}

/// A real call, so that the compiler moves no arithmetic across the change of mode.
#[inline(never)]
fn fenced<R>(work: impl FnOnce() -> R) -> R {
    work()
}
