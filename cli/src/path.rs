//! `throng path`.

use crate::output;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::process::ExitCode;
use throng::files::{self, Disk, Files};
use throng::nav::Ground;
use throng::{Content, LoadOptions, World, limits};

#[derive(clap::Args)]
pub struct Options {
    /// A Moving AI .map file
    map: String,
    /// A Moving AI .scen file, with a start and a goal on each line
    #[arg(long, value_name = "FILE")]
    scen: String,
    /// The agent's radius, in cells
    #[arg(long, default_value_t = 0.4)]
    radius: f32,
    /// Print the report as JSON. A goal that cannot be reached has the length null
    #[arg(long)]
    json: bool,
}

/// A start, a goal, and the published length.
fn problem(line: &str, size: [usize; 2]) -> Result<([f32; 3], [f32; 3], f64)> {
    // The map's name may hold spaces, so the fields are counted from the end.
    let fields: Vec<&str> = line.split_whitespace().collect();
    let &[_, _, .., width, height, x, y, goal_x, goal_y, length] = &fields[..] else {
        anyhow::bail!("expected a bucket, a map, its width and height, a start, a goal and a length");
    };
    let whole = |text: &str| text.parse::<usize>().with_context(|| format!("{text:?} is not a whole number"));
    ensure!(
        [whole(width)?, whole(height)?] == size,
        "this is for a map of {width} by {height} cells, but the map has {} by {}",
        size[0],
        size[1]
    );
    let point = |x, y| {
        ensure!(whole(x)? < size[0] && whole(y)? < size[1], "({x}, {y}) is outside the map");
        Ok([whole(x)? as f32 + 0.5, 0.0, whole(y)? as f32 + 0.5])
    };
    Ok((point(x, y)?, point(goal_x, goal_y)?, length.parse().with_context(|| format!("{length:?} is not a length"))?))
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let ground = Ground::load_map(&Disk, &options.map, [0.0; 2], 1.0)?;
    let (size, mut load, mut content) = (ground.size(), LoadOptions::default(), files::MemoryFiles::default());
    load.ground = Some(ground.into());
    content.insert("--radius", json!({ "units": { "walker": { "radius": options.radius } } }).to_string());
    let world = World::new(
        &Content::load_from(&content, "--radius", &load)?,
        &crate::Processor { threads: Some(1), ..Default::default() }.world_options(),
    )?;
    let text = files::text(&options.scen, &Disk.read(&options.scen, limits::ASSET_BYTES)?)?;
    let (mut lengths, mut worst) = (Vec::new(), 0.0f64);
    for (line, number) in
        text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with("version"))
    {
        let (from, to, published) = problem(line, size).with_context(|| format!("{}:{number}", options.scen))?;
        let leg = |ends: &[[f32; 3]]| f64::from(ends[1][0] - ends[0][0]).hypot(f64::from(ends[1][2] - ends[0][2]));
        let length = world.route(0, from, to)?.map(|corners| corners.windows(2).map(leg).sum::<f64>());
        worst = worst.max(length.filter(|_| published > 0.0).map_or(0.0, |length| length / published));
        lengths.push(length);
    }
    ensure!(!lengths.is_empty(), "{}: there is no line with a start and a goal", options.scen);
    let missing = lengths.iter().filter(|length| length.is_none()).count();
    let text = format!(
        "{} routes, {missing} without a path; the worst is {worst:.3} times its published length",
        lengths.len()
    );
    output::print(if options.json { json!({ "lengths": lengths }).to_string() } else { text })
}
