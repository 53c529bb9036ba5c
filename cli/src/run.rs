//! `throng run`: plays a scenario, standing in for the host, and reports on it.

use crate::destination::{Destination, Destinations};
use crate::referee::Findings;
use crate::report::{Measures, Report, head_count};
use crate::source::{self, Changes, Inputs};
use crate::{movie, output, picture};
use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write as _;
use std::process::ExitCode;
use throng::{Change, Command, EntityId, ErrorKind, EventKind, Replay, World, WorldOptions};

const MIGRATE_HINT: &str = "; to load it all the same, add --migrate";

#[derive(clap::Args, Default)]
pub struct Options {
    /// A content file, or a built-in scenario: battle, siege, outbreak, village, swarm, horde, town and more [default: battle]
    #[arg(value_name = "FILE")]
    scenario: Option<String>,
    #[command(flatten)]
    changes: Changes,
    /// Run exactly this many ticks [default: until the scenario is over]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// The seed of all random numbers [default: the scenario's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    processor: crate::Processor,
    /// Write a PNG of the scenario as it unfolded
    #[arg(long, value_name = "FILE")]
    picture: Option<String>,
    /// Write an animated GIF of it
    #[arg(long, value_name = "FILE")]
    movie: Option<String>,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<String>,
    /// Write a save after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<String>,
    /// Go on from a save. It brings its own content, unless a scenario is given
    #[arg(long, value_name = "FILE")]
    load: Option<String>,
    /// Load the save into a scenario that has changed since, and report what was restarted, dropped or moved
    #[arg(long, requires_all = ["load", "scenario"])]
    migrate: bool,
    /// Roll back each tick and run it again, and stop at the first that comes out differently
    #[arg(long)]
    sync_test: bool,
    /// Watch the game as a player would, report whatever looks wrong, and fail if anything does
    #[arg(long)]
    referee: bool,
    #[command(flatten)]
    memory: crate::Memory,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    /// What the program does when it is given nothing.
    pub fn first_run() -> Self {
        Self { picture: Some("battle.png".into()), ..Self::default() }
    }

    fn world_options(&self) -> WorldOptions {
        let mut options = self.processor.world_options();
        options.seed = self.seed;
        options.memory_limit = self.memory.limit();
        options.sync_test = self.sync_test;
        options.referee = self.referee;
        options
    }

    fn start(&self, inputs: &Inputs) -> Result<Start> {
        let mut options = self.world_options();
        let content = || self.changes.load_from(inputs, self.scenario.as_deref().unwrap_or("battle"));
        let Some(path) = &self.load else {
            return Ok(Start { world: World::new(&content()?, &options)?, migration: None });
        };
        let start = if self.migrate {
            // The save brings the agents.
            options.scenario = false;
            let mut world = World::new(&content()?, &options)?;
            let changes = world.load_migrating(&source::read_stored(path)?).with_context(|| path.clone())?;
            Start { world, migration: Some(changes) }
        } else {
            let given = (self.scenario.is_some() || self.changes.any()).then(content).transpose()?;
            let (_, world) = Replay::open(source::read_stored(path)?, given.as_ref(), &options).map_err(|error| {
                let hint = if error.kind() == ErrorKind::Mismatch && given.is_some() { MIGRATE_HINT } else { "" };
                anyhow!("{path}: {error}{hint}")
            })?;
            Start { world, migration: None }
        };
        let seed = start.world.seed();
        ensure!(self.seed.is_none_or(|given| given == seed), "{path} was played with seed {seed}; leave out --seed");
        Ok(start)
    }

    fn outputs(&self, inputs: &Inputs) -> Result<Outputs> {
        let mut destinations = Destinations::sparing(inputs.paths());
        let save = destinations.add_optional("--save", &self.save)?;
        // A save may take the place of the one that it goes on from, but nothing else may.
        if let Some(loaded) = &self.load {
            destinations.spare(loaded);
        }
        let record = destinations.add_optional("--record", &self.record)?;
        let picture = destinations.add_optional("--picture", &self.picture)?;
        self.movie.as_deref().map(movie::check_name).transpose()?;
        let movie = destinations.add_optional("--movie", &self.movie)?;
        Ok(Outputs { picture, movie, record, save })
    }
}

struct Start {
    world: World,
    /// What `--migrate` changed.
    migration: Option<Vec<Change>>,
}

struct Outputs {
    picture: Option<Destination>,
    movie: Option<Destination>,
    record: Option<Destination>,
    save: Option<Destination>,
}

/// The agents that a game would move itself. Here each goes where it wants to.
struct StandIn(Vec<EntityId>);

impl StandIn {
    fn adopt(&mut self, world: &World, agents: impl Iterator<Item = EntityId>) {
        self.0.extend(agents.filter(|&agent| world.agent(agent).is_ok_and(|agent| agent.host_moved)));
        self.0.sort_unstable();
        self.0.dedup();
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        self.0.retain(|&agent| world.contains(agent));
        if !self.0.is_empty() {
            let rate = world.content().tick_rate() as f32;
            let moved = self.0.iter().flat_map(|&agent| world.agent(agent));
            let positions = moved
                .map(|agent| std::array::from_fn(|axis| agent.position[axis] + agent.velocity[axis] / rate))
                .collect();
            world.execute(Command::SetPositions { agents: (&self.0).into(), positions, yaws: Vec::new() })?;
        }
        world.step();
        for event in world.events().filter(|event| matches!(event.kind, EventKind::Ticket { .. })) {
            self.adopt(world, event.agents.iter().copied());
        }
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let inputs = Inputs::default();
    let Start { mut world, migration } = options.start(&inputs)?;
    let name = options.scenario.as_ref().or(options.load.as_ref()).map_or("battle", String::as_str);
    let (agents, last_tick) =
        world.content().scenario_size().with_context(|| format!("{name} has no [scenario] to play"))?;
    let Outputs { picture, movie, record, save } = options.outputs(&inputs)?;
    let mut picture = picture.map(|file| (file, picture::story()));
    let mut movie = movie.map(|file| (file, movie::story(&world)));
    let mut recording = None;
    if let Some(file) = record {
        world.start_recording();
        recording = Some(file.write(&world.take_recording()?)?);
    }
    let mut append = |bytes: Vec<u8>| {
        recording.as_mut().map_or(Ok(()), |file| file.write_all(&bytes)).context("cannot write the replay")
    };

    let bar = if options.json {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(options.ticks.unwrap_or(last_tick.saturating_sub(world.tick())))
    };
    bar.set_style(ProgressStyle::with_template("{bar:30} tick {pos}  {msg}")?);
    let (mut measures, mut host) = (Measures::default(), StandIn(Vec::new()));
    host.adopt(&world, world.agents());
    let mut findings = options.referee.then(Findings::default);
    while options.ticks.map_or_else(
        || !world.scenario_status().is_ok_and(|status| status.over),
        |ticks| (measures.ticks() as u64) < ticks,
    ) {
        host.step(&mut world)?;
        measures.note(&world);
        if let Some(findings) = &mut findings {
            findings.note(&world);
        }
        if options.record.is_some() {
            append(world.take_recording()?)?;
        }
        if let Some(desync) = world.events().find(|event| event.kind == EventKind::Desync) {
            bar.finish_and_clear();
            bail!("the sync test failed: tick {} was run twice, and {}", world.tick() - 1, desync.name);
        }
        for (_, story) in picture.iter_mut().chain(&mut movie) {
            story.watch(&world);
        }
        bar.inc(1);
        if !options.json && world.tick() % 15 == 1 {
            bar.set_message(head_count(&world));
            // Without a terminal there is no bar, so a log gets a line now and then.
            if bar.is_hidden() && world.tick() % 300 == 1 {
                eprintln!("tick {:>5}  {}", world.tick(), head_count(&world));
            }
        }
    }
    bar.finish_and_clear();

    if options.record.is_some() {
        append(world.finish_recording()?)?;
    }
    if let Some(file) = save {
        file.write(&world.save_with_content()?)?;
    }
    if let Some((file, story)) = picture {
        file.write(&picture::png(story, &world)?)?;
    }
    if let Some((file, story)) = movie {
        file.write(&movie::gif(story, &world)?)?;
    }
    let written = [
        ("picture", &options.picture),
        ("movie", &options.movie),
        ("replay", &options.record),
        ("save", &options.save),
    ];
    let report = Report {
        world: &world,
        agents,
        measures,
        vector_width: options.processor.simd.into(),
        migration,
        sync_tested: options.sync_test,
        findings: findings.as_ref(),
        written: written.into_iter().filter_map(|(what, path)| Some((what, path.as_deref()?))).collect(),
    };
    let status = output::print(if options.json { report.json()?.to_string() } else { report.text()? })?;
    Ok(if findings.is_some_and(|findings| findings.count() > 0) { ExitCode::FAILURE } else { status })
}
