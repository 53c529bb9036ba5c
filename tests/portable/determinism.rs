//! Golden checksums. CI runs these on every platform, so each must give the very numbers in the fixture.
//!
//! When the rules change on purpose, raise `RULES_REVISION` and run with `THRONG_REGENERATE=1`.
#![allow(unsafe_code)]

use crate::arena;
use crate::commands::any_command;
use crate::crowd::world_with;
use crate::support::*;
use throng::{Content, VectorWidth};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/golden-checksums.txt");

/// Each scenario's checksum. Most large ones are cut to three chunks of agents, so threads still share them. Those that
/// take long to come to blows are cut further, and run until they have.
fn checksums(threads: usize, width: VectorWidth) -> String {
    let line = |path: String| {
        let mut options = throng::LoadOptions::default();
        let (agents, ticks) = match path.as_str() {
            "builtin:battle.toml" => (Some(2500), 300),
            "builtin:siege.toml" | "builtin:outbreak.toml" => (Some(500), 1400),
            "builtin:village.toml" | "builtin:swarm.toml" => (Some(700), 700),
            _ => ((!path.contains("crowds/")).then_some(2500), 90),
        };
        options.agents = agents;
        let content = Content::load_from(&throng::files::Disk, &path, &options).unwrap();
        let mut world = world_with(&content, |options| (options.threads, options.vector_width) = (threads, width));
        run(&mut world, ticks);
        format!("{path} {:016x}\n", world.checksum())
    };
    let scenarios = String::from_iter(throng::builtin_scenarios().map(line));
    let arenas = String::from_iter((0..4).map(|seed| random_commands(seed, threads, width)));
    format!("rules {}\n{scenarios}{arenas}", throng::RULES_REVISION)
}

/// The arena under commands of every kind, with a save that is carried over to a patch half way.
fn random_commands(seed: u64, threads: usize, width: VectorWidth) -> String {
    let mut dice = Dice(seed);
    let mut saved = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/v2/arena.bin")).unwrap();
    let mut line = format!("arena {seed}");
    for content in [arena::content(), arena::patched()] {
        let mut world = world_with(content, |options| (options.threads, options.vector_width) = (threads, width));
        world.load_migrating(&saved).unwrap();
        for _ in 0..200 {
            // The dice's own arithmetic must not depend on the modes.
            let were_odd = set_odd_modes(false) != 0;
            let command = any_command(&mut dice, &world);
            set_odd_modes(were_odd);
            _ = world.execute(command);
            world.step();
        }
        saved = world.save().unwrap();
        line += &format!(" {:016x}", world.checksum());
    }
    line + "\n"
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
