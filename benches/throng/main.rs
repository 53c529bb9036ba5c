//! The benchmarks: `cargo bench`, or `cargo bench -- NAME` for some. Each runs beside its peer, and prints the ratio.

#[path = "../../tests/common/crowd.rs"]
mod crowd;
mod crowds;
mod detour;

use std::time::Instant;

const BENCHMARKS: &[(&str, fn())] = &[("clash", crowds::clash), ("quality", crowds::quality)];

/// Milliseconds.
fn time<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = BENCHMARKS.iter().map(|benchmark| benchmark.0).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the benchmarks are {}", names.join(", "));
    println!("vectors: {}", throng::VectorWidth::Widest.instruction_set());
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n== {name}");
        run();
    }
}
