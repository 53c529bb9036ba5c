//! The benchmarks: `cargo bench`, or `cargo bench -- NAME` for some. Each runs beside its peer, and prints the ratio.

mod alike;
mod blocks;
mod bursts;
mod colonies;
mod combat;
#[path = "../../tests/common/crowd.rs"]
#[allow(dead_code)]
mod crowd;
mod crowds;
mod drawing;
mod ground;
mod marches;
mod multiplayer;
#[path = "../../tests/suite/network.rs"]
#[allow(dead_code)]
mod network;
mod peers;
mod plot;
mod routes;
mod scale;
mod scenes;
#[path = "../../tests/suite/served.rs"]
#[allow(dead_code)]
mod served;
mod state;
#[path = "../../tests/suite/support.rs"]
#[allow(dead_code)]
mod support;

use std::time::Instant;

const BENCHMARKS: &[(&str, fn())] = &[
    ("scenes", scenes::scenes),
    ("threads", scenes::threads),
    ("colonies", colonies::games),
    ("claims", colonies::claims),
    ("litter", colonies::litter),
    ("marches", marches::marches),
    ("combat", combat::mechanisms),
    ("cliffs", combat::cliffs),
    ("bursts", bursts::bursts),
    ("alike", alike::variants),
    ("quality", crowds::quality),
    ("sizes", crowds::sizes),
    ("routes", routes::routes),
    ("scattered", routes::scattered),
    ("maps", ground::maps),
    ("loads", ground::loads),
    ("scaling", scale::scaling),
    ("worst", scale::worst_cases),
    ("tickets", blocks::tickets),
    ("tasks", blocks::tasks),
    ("snapshots", state::snapshots),
    ("saves", state::saves),
    ("sessions", multiplayer::sessions),
    ("server", multiplayer::server),
    ("queries", state::queries),
    ("poses", drawing::poses),
    ("records", drawing::records),
    ("draw-list", drawing::draw_list),
];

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

/// The median milliseconds of `count` runs.
fn typical<R>(count: usize, mut work: impl FnMut() -> R) -> f64 {
    median((0..count).map(|_| time(&mut work)).collect())
}

/// The milliseconds that it takes to copy so many bytes.
fn memcpy(bytes: usize) -> f64 {
    let (from, mut to) = (vec![1u8; bytes], vec![2u8; bytes]);
    typical(31, || std::hint::black_box(&mut to).copy_from_slice(std::hint::black_box(&from)))
}

/// The path of a file under `THRONG_TEST_ASSETS`.
fn asset(path: &str) -> Option<String> {
    let found = std::env::var("THRONG_TEST_ASSETS").ok().map(|folder| format!("{folder}/{path}"));
    found.or_else(|| {
        println!("skipped: needs THRONG_TEST_ASSETS");
        None
    })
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
