//! `throng pose`, `throng inspect` and `throng bench pose`.

use crate::output::{self, plain};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fmt::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use throng::anim::{Character, ClipRole, Facing, GltfOptions, MatrixLayout, PoseFormat, PosePlan};
use throng::files::Disk;
use throng::machine::{Evaluator, Instance, Machine, Step};

#[derive(clap::Args)]
pub struct Source {
    /// A .glb or .gltf file, or builtin:figure.glb
    file: String,
    /// Another glTF file, whose clips are matched to the joints by name
    #[arg(long, value_name = "FILE")]
    clips: Vec<String>,
    /// Let the files name buffers outside their own folders
    #[arg(long)]
    allow_outside_folder: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct InspectOptions {
    #[command(flatten)]
    source: Source,
    /// Print a content file to start from: the character, a machine that plays its clips, and a unit
    #[arg(long, conflicts_with = "json")]
    toml: bool,
}

#[derive(clap::Args)]
pub struct PoseOptions {
    #[command(flatten)]
    source: Source,
    /// The clip to sample
    #[arg(long, value_name = "NAME_OR_INDEX")]
    clip: String,
    /// It is clamped to the clip
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true)]
    time: f32,
}

#[derive(clap::Args)]
pub struct BenchOptions {
    #[command(flatten)]
    source: Source,
    /// A clip to play. Give a second to blend the two
    #[arg(long, value_name = "NAME_OR_INDEX", required = true)]
    clip: Vec<String>,
    /// How many characters to pose, each at its own time
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    characters: u32,
    /// The widest vectors to use
    #[arg(long, value_enum, default_value_t)]
    simd: crate::Simd,
}

const MATRICES: PoseFormat = PoseFormat::Model(MatrixLayout::Columns4x4);

impl Source {
    fn load(&self) -> Result<Character> {
        let mut options = GltfOptions::default();
        options.allow_outside_folder = self.allow_outside_folder;
        let mut character = Character::load_from(&Disk, &self.file, options)?;
        self.clips.iter().try_for_each(|path| character.load_clips(&Disk, path, options))?;
        Ok(character)
    }

    /// A name wins over an index.
    fn clip(&self, character: &Character, name: &str) -> Result<usize> {
        let count = character.clips().len();
        match (character.find_clip(name), name.parse::<usize>()) {
            (Err(_), Ok(index)) => Some(index)
                .filter(|&index| index < count)
                .with_context(|| format!("{}: clip {index} is out of range: there are {count}", self.file)),
            (found, _) => found.with_context(|| self.file.clone()),
        }
    }
}

pub fn pose(options: &PoseOptions) -> Result<ExitCode> {
    let character = options.source.load()?;
    let (clip, plan) = (options.source.clip(&character, &options.clip)?, PosePlan::new(character.skeleton(), MATRICES));
    let mut matrices = vec![0.0; plan.floats()];
    character.sample(clip, options.time, &plan, &mut matrices)?;
    let nodes = character.skeleton().names().zip(matrices.chunks(16)).enumerate();
    if options.source.json {
        let nodes = nodes.map(|(index, (name, matrix))| json!({ "index": index, "name": name, "matrix": matrix }));
        return output::print(
            json!({ "clip": character.clips()[clip].name(), "clip_index": clip, "nodes": Value::from_iter(nodes) }),
        );
    }
    let lines =
        nodes.map(|(index, (name, matrix))| format!("{index:>4}  {:<32} at {:.4?}", plain(name), &matrix[12..15]));
    output::print(lines.collect::<Vec<_>>().join("\n"))
}

pub fn inspect(options: &InspectOptions) -> Result<ExitCode> {
    let InspectOptions { source, toml } = options;
    let character = source.load()?;
    if *toml {
        return output::print(crate::starter::definition(&character, &source.file, &source.clips)?);
    }
    let roles = ClipRole::ALL.iter().filter_map(|&role| Some((role, character.find_role(role).ok()?)));
    let (height, facing) = (character.height(), character.facing().map(Facing::name));
    let (skeleton, clips) = (character.skeleton(), character.clips());
    let (joints, bytes) =
        (skeleton.names().zip(skeleton.parents()).enumerate(), clips.iter().map(|clip| clip.bytes()).sum::<usize>());
    if source.json {
        let roles = roles
            .map(|(role, found)| (role.name(), json!({ "clip": found.clip, "stands_in": found.made_for != role })));
        let joints = joints.map(|(index, (name, parent))| json!({ "index": index, "name": name, "parent": parent }));
        let clips = clips.iter().enumerate().map(|(index, clip)| {
            json!({ "index": index, "name": clip.name(), "start": clip.start(), "duration": clip.duration(), "frames": clip.frame_count(), "bytes": clip.bytes() })
        });
        return output::print(json!({
            "joints": Value::from_iter(joints),
            "bindings": skeleton.bindings().len(),
            "clips": Value::from_iter(clips),
            "clip_bytes": bytes,
            "roles": Value::from_iter(roles),
            "height": height,
            "facing": facing,
        }));
    }
    let mut text = format!("{} joints, {} skinning matrices\n", skeleton.joint_count(), skeleton.bindings().len());
    for (index, (name, parent)) in joints {
        writeln!(
            text,
            "{index:>4}  {:<40} {}",
            plain(name),
            parent.map_or("root".into(), |parent| format!("under {parent}"))
        )?;
    }
    write!(text, "\n{} clips, {:.1} KB", clips.len(), bytes as f64 / 1e3)?;
    for (index, clip) in clips.iter().enumerate() {
        write!(
            text,
            "\n{index:>4}  {:<40} {:>7.3} s {:>5} frames {:>7.1} KB",
            plain(clip.name()),
            clip.duration(),
            clip.frame_count(),
            clip.bytes() as f64 / 1e3
        )?;
    }
    write!(text, "\n\nheight  {}", height.map_or("none".into(), |height| format!("{height:.3} units")))?;
    write!(text, "\nfacing  {}", facing.unwrap_or("unknown"))?;
    for (role, found) in roles {
        let remark = if found.made_for == role { "" } else { " (stands in)" };
        write!(text, "\n{:<7} {}{remark}", role.name(), plain(&character.clip_name(found.clip)))?;
    }
    output::print(text)
}

pub fn bench(options: &BenchOptions) -> Result<ExitCode> {
    ensure!(options.clip.len() <= 2, "give one clip, or two to blend");
    let character = options.source.load()?;
    let state = |(index, name): (usize, &String)| {
        let clip = options.source.clip(&character, name)?;
        Ok(json!({ "name": index.to_string(), "clip": character.clip_name(clip) }))
    };
    let states: Vec<Value> = options.clip.iter().enumerate().map(state).collect::<Result<_>>()?;
    let machine = Machine::new(&character, "bench", json!({ "states": states }).to_string().as_bytes())?;
    let (count, plan) = (options.characters as usize, PosePlan::new(character.skeleton(), MATRICES));
    let mut instances = vec![Instance::new(&machine); count];
    for (index, instance) in instances.iter_mut().enumerate() {
        let phase = |step: f64| (index as f64 * step).fract() as f32;
        instance.play(0, 0, 0.0, phase(0.754_877))?;
        if states.len() == 2 {
            // The fade outlasts the measurement, so both clips are sampled throughout.
            instance.play(0, 1, 1e5, phase(0.569_840))?;
        }
    }
    let (mut evaluator, mut matrices) = (Evaluator::new(options.simd.into()), Vec::new());
    matrices
        .try_reserve_exact(count * plan.floats())
        .context("the poses do not fit in memory; use fewer characters")?;
    matrices.resize(count * plan.floats(), 0.0);
    let (mut times, begun) = (Vec::new(), Instant::now());
    while times.len() < 5 || (times.len() < 2000 && begun.elapsed() < Duration::from_millis(700)) {
        let start = Instant::now();
        evaluator.evaluate(&mut instances, Step::new(1.0 / 60.0), &plan, &[], std::hint::black_box(&mut matrices))?;
        times.push(start.elapsed());
    }
    times.sort_unstable();
    let (each, nodes) = (times[times.len() / 2].as_secs_f64() * 1e6 / count as f64, character.skeleton().joint_count());
    let report = json!({ "us_per_character": each, "characters": count, "nodes": nodes, "clips": states.len(), "frames": times.len() });
    output::print(if options.source.json {
        report.to_string()
    } else {
        format!("{each:.3} microseconds a character ({nodes} nodes, median of {} frames)", times.len())
    })
}
