//! Golden checksums. CI runs these on every platform, so each must give the very numbers in the fixture.
//!
//! When the rules change on purpose, raise `RULES_REVISION` and run with `THRONG_REGENERATE=1`.
#![allow(unsafe_code)]

use crate::crowd::world_with;
use crate::support::*;
use throng::{Content, VectorWidth};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/golden-checksums.txt");

/// Each scenario's checksum after 90 ticks. The large ones are cut to three chunks of agents, so threads still share them.
fn checksums(threads: usize, width: VectorWidth) -> String {
    let line = |path: String| {
        let mut options = throng::LoadOptions::default();
        options.agents = (!path.contains("crowds/")).then_some(2500);
        let content = Content::load_from(&throng::files::Disk, &path, &options).unwrap();
        let mut world = world_with(&content, |options| (options.threads, options.vector_width) = (threads, width));
        run(&mut world, if path.contains("battle") { 300 } else { 90 });
        format!("{path} {:016x}\n", world.checksum())
    };
    format!("rules {}\n{}", throng::RULES_REVISION, String::from_iter(throng::builtin_scenarios().map(line)))
}

fn golden() -> String {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        if std::env::var_os("THRONG_REGENERATE").is_some() {
            std::fs::write(GOLDEN, checksums(1, VectorWidth::Portable)).unwrap()
        }
    });
    std::fs::read_to_string(GOLDEN).unwrap()
}

#[test]
fn golden_checksums_hold_on_1_2_and_7_threads_and_every_vector_width() {
    use VectorWidth::*;
    for (threads, width) in [(1, Widest), (2, Portable), (7, Bits128), (2, Bits256)] {
        assert_eq!(checksums(threads, width), golden(), "{threads} threads, {width:?}");
    }
}

/// Rounds toward zero and flushes subnormals, or goes back to the defaults. Returns the modes as they were.
fn set_odd_modes(on: bool) -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: both words are valid for MXCSR.
    unsafe {
        let (mut before, word) = (0u32, if on { 0xffc0u32 } else { 0x1f80 });
        std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut before, in(reg) &word);
        u64::from(before & 0xe040)
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: both words are valid for FPCR.
    unsafe {
        let before;
        std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) before, in(reg) u64::from(on) * 0x1c0_0000);
        before
    }
}

#[test]
fn golden_checksums_hold_whatever_modes_the_host_has_set_and_those_are_put_back() {
    let wanted = golden();
    set_odd_modes(true);
    let found = checksums(2, VectorWidth::Widest);
    assert_ne!(set_odd_modes(false), 0);
    assert_eq!(found, wanted);
}
