//! Fuzzes one kind of input: `THRONG_FUZZ=snapshot cargo fuzz run -a input FOLDER`. `tests/fixtures` has seeds.
#![no_main]

#[path = "../../tests/common/fuzz.rs"]
mod fuzz;

static TARGET: std::sync::LazyLock<fn(&[u8])> = std::sync::LazyLock::new(|| {
    let (wanted, names) =
        (std::env::var("THRONG_FUZZ").unwrap_or_default(), Vec::from_iter(fuzz::TARGETS.iter().map(|target| target.0)));
    fuzz::TARGETS
        .iter()
        .find(|target| target.0 == wanted)
        .unwrap_or_else(|| panic!("set THRONG_FUZZ to one of {names:?}"))
        .1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
