//! The `throng` program: its arguments, and which module answers each.

mod canvas;
mod character;
mod check;
mod destination;
mod interrupt;
mod mesh;
mod movie;
mod output;
mod path;
mod picture;
mod referee;
mod replay;
mod report;
mod run;
mod scene;
mod source;
mod starter;
mod story;

use clap::{Args, Parser, Subcommand, ValueEnum};
use std::process::ExitCode;
use throng::{VectorWidth, WorldOptions};

/// Plays, checks, measures and replays Throng content. With no command, it plays the built-in battle.
#[derive(Parser)]
#[command(name = "throng", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scenario, and report the result, the time per tick and a checksum
    Run(run::Options),
    /// Report every problem in a content file
    Check(check::Options),
    /// Print the JSON Schema of content files
    Schema,
    /// Print the model-space matrix of each node of a character
    Pose(character::PoseOptions),
    /// List a character's joints and clips, or print a definition to start from
    Inspect(character::InspectOptions),
    /// Write a character as one static mesh with its skinning in texture coordinates, for Unreal's instances
    CrowdMesh(mesh::Options),
    /// Measure one part of Throng
    #[command(subcommand)]
    Bench(Bench),
    /// Print the lengths of the routes that agents would follow on a Moving AI map
    Path(path::Options),
    /// Play a recording and verify it
    Replay(replay::Options),
    /// Name the first thing that differs between two saves or snapshots, the game's own state included
    Diff(replay::DiffOptions),
}

#[derive(Subcommand)]
enum Bench {
    /// Time advancing, sampling, blending and writing model-space matrices, on one thread
    Pose(character::BenchOptions),
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Simd {
    #[default]
    Widest,
    #[value(name = "256")]
    Bits256,
    #[value(name = "128")]
    Bits128,
    Portable,
}

impl From<Simd> for VectorWidth {
    fn from(simd: Simd) -> Self {
        match simd {
            Simd::Widest => Self::Widest,
            Simd::Bits256 => Self::Bits256,
            Simd::Bits128 => Self::Bits128,
            Simd::Portable => Self::Portable,
        }
    }
}

/// How the processor is used. Results do not depend on it.
#[derive(Args, Default)]
struct Processor {
    /// Threads that work on a tick [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The widest vectors to use
    #[arg(long, value_enum, default_value_t)]
    simd: Simd,
}

impl Processor {
    fn world_options(&self) -> WorldOptions {
        let mut options = WorldOptions::default();
        (options.threads, options.vector_width) = (self.threads.unwrap_or(0), self.simd.into());
        // This program draws nothing between ticks.
        options.interpolate = false;
        options
    }
}

/// How much memory a world may take.
#[derive(Args, Default)]
struct Memory {
    /// Refuse a spawn, a load or a map that would take the world past this, such as 500MB or 2GiB [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory_limit: Option<u64>,
}

impl Memory {
    fn limit(&self) -> usize {
        self.memory_limit.map_or(throng::limits::WORLD_BYTES, |bytes| bytes.try_into().unwrap_or(usize::MAX))
    }
}

fn main() -> ExitCode {
    let result = match Cli::parse().command.unwrap_or_else(|| Command::Run(run::Options::first_run())) {
        Command::Run(options) => run::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Schema => output::print(throng::Content::schema().trim_end()),
        Command::Pose(options) => character::pose(&options),
        Command::Inspect(options) => character::inspect(&options),
        Command::CrowdMesh(options) => mesh::run(&options),
        Command::Bench(Bench::Pose(options)) => character::bench(&options),
        Command::Path(options) => path::run(&options),
        Command::Replay(options) => replay::run(&options),
        Command::Diff(options) => replay::diff(&options),
    };
    result.unwrap_or_else(|error| {
        format!("{error:#}").lines().for_each(|line| eprintln!("error: {}", output::plain(line)));
        ExitCode::FAILURE
    })
}
