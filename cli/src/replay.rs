//! `throng replay` and `throng diff`.

use crate::destination::Destinations;
use crate::source::{self, Changes, Inputs};
use crate::{movie, output, picture};
use anyhow::{Context, Result};
use serde_json::json;
use std::process::ExitCode;
use throng::{RULES_REVISION, Replay, ReplayStep};

#[derive(clap::Args)]
pub struct Options {
    /// A replay
    file: String,
    /// The content to play it on, if it holds none
    #[arg(long, value_name = "FILE")]
    content: Option<String>,
    /// Write a PNG of the game as it unfolded
    #[arg(long, value_name = "FILE")]
    picture: Option<String>,
    /// Write an animated GIF of it
    #[arg(long, value_name = "FILE")]
    movie: Option<String>,
    #[command(flatten)]
    processor: crate::Processor,
    #[command(flatten)]
    memory: crate::Memory,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct DiffOptions {
    /// A save or a snapshot
    a: String,
    /// Another. The exit status is 1 if they differ
    b: String,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (file, inputs) = (&options.file, Inputs::default());
    let content = options.content.as_ref().map(|path| Changes::default().load_from(&inputs, path)).transpose()?;
    let mut world_options = options.processor.world_options();
    world_options.memory_limit = options.memory.limit();
    let opened = Replay::open(source::read_stored(file)?, content.as_ref(), &world_options);
    let (mut replay, mut world) = opened.with_context(|| file.clone())?;
    let mut destinations = Destinations::sparing(inputs.paths());
    destinations.spare(file);
    options.movie.as_deref().map(movie::check_name).transpose()?;
    let mut picture = destinations.add_optional("--picture", &options.picture)?.map(|file| (file, picture::story()));
    let mut movie = destinations.add_optional("--movie", &options.movie)?.map(|file| (file, movie::story(&world)));
    let same_rules = replay.rules_revision() == RULES_REVISION;
    if !same_rules {
        eprintln!(
            "warning: this was recorded under revision {} of the rules, and this release has {RULES_REVISION}, so results may differ",
            replay.rules_revision()
        );
    }
    let (mut ticks, mut diverged) = (0u64, None);
    let cut_off = loop {
        match replay.step(&mut world).with_context(|| file.clone())? {
            ReplayStep::Verified => {}
            ReplayStep::Diverged => diverged = diverged.or(Some(world.tick())),
            end => break end == ReplayStep::CutOff,
        }
        for (_, story) in picture.iter_mut().chain(&mut movie) {
            story.watch(&world);
        }
        ticks += 1;
    };
    if let Some((file, story)) = picture {
        file.write(&picture::png(story, &world)?)?;
    }
    if let Some((file, story)) = movie {
        file.write(&movie::gif(story, &world)?)?;
    }
    if cut_off {
        eprintln!("warning: the recording was cut off after tick {}", world.tick());
    }
    let checksum = output::checksum(world.checksum());
    let report = json!({ "ticks": ticks, "checksum": checksum, "verified": diverged.is_none(), "diverged_at": diverged, "cut_off": cut_off, "rules_revision": replay.rules_revision() });
    let verdict = match diverged {
        None => "all verified".into(),
        Some(tick) if same_rules => format!("diverged at tick {tick}"),
        Some(tick) => format!("diverged at tick {tick}, as a recording under other rules may"),
    };
    output::print(if options.json {
        report.to_string()
    } else {
        format!("ticks     {ticks}, {verdict}\nchecksum  {checksum}")
    })?;
    Ok(if diverged.is_some() && same_rules { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub fn diff(options: &DiffOptions) -> Result<ExitCode> {
    let found = throng::diff(&source::read_stored(&options.a)?, &source::read_stored(&options.b)?);
    let Some(found) = found.with_context(|| format!("cannot compare {} with {}", options.a, options.b))? else {
        return output::print(if options.json { json!({ "same": true }).to_string() } else { "no difference".into() });
    };
    let agent = found.agent.map(|agent| agent.to_string());
    let report =
        json!({ "same": false, "agent": agent, "field": found.field, "values": found.values, "parts": found.parts });
    output::print(if options.json {
        report.to_string()
    } else {
        format!("{}\nparts that differ: {}", output::plain(&found.to_string()), found.parts.join(", "))
    })?;
    Ok(ExitCode::FAILURE)
}
