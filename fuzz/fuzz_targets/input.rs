//! Fuzzes the kind of input that `THRONG_FUZZ` names. `fuzz/run` builds and runs it.
//!
//! A panic does not end the run. The first input for each place that panics is kept in the folder `artifacts`.
#![no_main]
#![allow(dead_code)]

#[path = "../../tests/common/arena.rs"]
mod arena;
#[path = "../../tests/common/commands.rs"]
mod commands;
#[path = "../../tests/common/crowd.rs"]
mod crowd;
#[path = "../../tests/common/fuzz/mod.rs"]
mod fuzz;
#[path = "../../tests/common/reading.rs"]
mod reading;
#[path = "../../tests/suite/support.rs"]
mod support;

use std::path::Path;
use std::sync::{LazyLock, Mutex};

static TARGET: LazyLock<&fuzz::Target> = LazyLock::new(|| {
    let wanted = std::env::var("THRONG_FUZZ").unwrap_or_default();
    let names = Vec::from_iter(fuzz::TARGETS.iter().map(|target| target.name));
    let found = fuzz::TARGETS.iter().find(|target| target.name == wanted);
    found.unwrap_or_else(|| panic!("set THRONG_FUZZ to one of {names:?}"))
});

/// A name for the place of the last panic, and its message.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn start() {
    let corpus = Path::new("corpus").join(TARGET.name);
    std::fs::create_dir_all(&corpus).unwrap();
    std::fs::create_dir_all("artifacts").unwrap();
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().unwrap();
        let file = Path::new(place.file()).file_stem().unwrap().display();
        // One assertion can fail for many causes, so the words of its message count too.
        let words = String::from_iter(panic.to_string().chars().filter(|letter| letter.is_alphabetic()).take(200));
        let cause = twox_hash::XxHash3_64::oneshot(words.as_bytes()) as u8;
        *LAST_PANIC.lock().unwrap() = (format!("{file}-{}-{cause:02x}", place.line()), panic.to_string());
    }));
}

fn run(bytes: &[u8]) {
    if std::panic::catch_unwind(|| (TARGET.run)(bytes)).is_ok() {
        return;
    }
    let (place, message) = &*LAST_PANIC.lock().unwrap();
    let path = Path::new("artifacts").join(format!("{}-{place}", TARGET.name));
    if !path.exists() {
        eprintln!("FOUND {}: {message}", path.display());
        std::fs::write(path, bytes).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| run(bytes));
