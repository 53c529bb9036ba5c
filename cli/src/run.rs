//! `throng run`: plays a scenario, standing in for the host, and reports on it.

use crate::destination::{Destination, Destinations};
use crate::output;
use crate::picture::Story;
use crate::source::{self, Changes, Inputs};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::ExitCode;
use std::time::Duration;
use throng::{Command, EntityId, EventKind, Replay, Stage, VectorWidth, World};

#[derive(clap::Args, Default)]
pub struct Options {
    /// A content file, or a built-in scenario: battle, clash, horde, town, circle, door and more [default: battle]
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
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<String>,
    /// Write a save after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<String>,
    /// Go on from a save. It brings its own content, unless a scenario is given
    #[arg(long, value_name = "FILE")]
    load: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    /// What the program does when it is given nothing.
    pub fn first_run() -> Self {
        Self { picture: Some("battle.png".into()), ..Self::default() }
    }

    fn world(&self, inputs: &Inputs) -> Result<World> {
        let mut options = self.processor.world_options();
        options.seed = self.seed;
        let content = || self.changes.load_from(inputs, self.scenario.as_deref().unwrap_or("battle"));
        let Some(path) = &self.load else { return Ok(World::new(&content()?, &options)?) };
        let given = (self.scenario.is_some() || self.changes.any()).then(content).transpose()?;
        let (_, world) =
            Replay::open(source::read_stored(path)?, given.as_ref(), &options).with_context(|| path.clone())?;
        ensure!(
            self.seed.is_none_or(|seed| seed == world.seed()),
            "{path} was played with seed {}; leave out --seed",
            world.seed()
        );
        Ok(world)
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
        Ok(Outputs { picture, record, save })
    }
}

struct Outputs {
    picture: Option<Destination>,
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

#[derive(Default)]
struct Measures {
    ticks: Vec<Duration>,
    stages: [Duration; Stage::ALL.len()],
}

impl Measures {
    fn note(&mut self, world: &World) {
        self.ticks.push(Stage::ALL.iter().map(|&stage| world.stage_time(stage)).sum());
        self.stages.iter_mut().zip(Stage::ALL).for_each(|(total, &stage)| *total += world.stage_time(stage));
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let inputs = Inputs::default();
    let mut world = options.world(&inputs)?;
    let name = options.scenario.as_ref().or(options.load.as_ref()).map_or("battle", String::as_str);
    let (agents, last_tick) =
        world.content().scenario_size().with_context(|| format!("{name} has no [scenario] to play"))?;
    let Outputs { picture, record, save } = options.outputs(&inputs)?;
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
    let (mut measures, mut story, mut host) = (Measures::default(), Story::default(), StandIn(Vec::new()));
    host.adopt(&world, world.agents());
    while options.ticks.map_or_else(
        || !world.scenario_status().is_ok_and(|status| status.over),
        |ticks| (measures.ticks.len() as u64) < ticks,
    ) {
        host.step(&mut world)?;
        measures.note(&world);
        if options.record.is_some() {
            append(world.take_recording()?)?;
        }
        if picture.is_some() {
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
    if let Some(file) = picture {
        file.write(&story.png(&world)?)?;
    }
    let report = report(&world, agents, measures, options)?;
    output::print(if options.json { report.to_string() } else { describe(&report, &world, options)? })
}

fn head_count(world: &World) -> String {
    let teams = world.content().teams().zip(world.living());
    teams.map(|((name, _), count)| format!("{} {count}", output::plain(name))).collect::<Vec<_>>().join(", ")
}

fn report(world: &World, agents: usize, mut measures: Measures, options: &Options) -> Result<Value> {
    measures.ticks.sort_unstable();
    let count = measures.ticks.len();
    let quantile = |share: usize| {
        measures.ticks.get((count * share).div_ceil(100).saturating_sub(1)).map_or(0.0, |time| time.as_secs_f64() * 1e3)
    };
    let stages = Stage::ALL
        .iter()
        .zip(measures.stages)
        .map(|(stage, total)| (stage.name(), total.as_secs_f64() * 1e3 / count.max(1) as f64));
    let teams = || world.content().teams().map(|team| team.0);
    Ok(json!({
        "agents": agents,
        "alive": world.living().iter().sum::<usize>(),
        "teams": Value::from_iter(teams().zip(world.living())),
        "winner": world.scenario_status()?.winner.and_then(|team| teams().nth(team)),
        "ticks": count,
        "world_tick": world.tick(),
        "warnings": Value::from_iter(world.content().warnings()),
        "seed": world.seed(),
        "threads": world.threads(),
        "simd": VectorWidth::from(options.processor.simd).instruction_set(),
        "tick_ms": { "median": quantile(50), "p99": quantile(99), "max": quantile(100) },
        "stage_ms": Value::from_iter(stages),
        "memory_bytes": world.memory(),
        "checksum": output::checksum(world.checksum()),
        "checksums": Value::from_iter(world.checksums().parts().map(|(name, sum)| (name, output::checksum(sum)))),
    }))
}

fn describe(report: &Value, world: &World, options: &Options) -> Result<String> {
    let (number, word) =
        (|value: &Value| value.as_f64().unwrap_or(0.0), |value: &Value| output::plain(value.as_str().unwrap_or("")));
    let seconds = world.tick() as f64 / f64::from(world.content().tick_rate());
    let result =
        if report["winner"].is_null() { "no winner".into() } else { format!("{} won", word(&report["winner"])) };
    let mut text = format!("result    {result} after {seconds:.1} s ({} ticks)\n", world.tick());
    writeln!(text, "alive     {} of {}: {}", report["alive"], report["agents"], head_count(world))?;
    let [median, p99, max] = ["median", "p99", "max"].map(|key| number(&report["tick_ms"][key]));
    writeln!(
        text,
        "tick      median {median:.3} ms, p99 {p99:.3} ms, max {max:.3} ms (threads: {}, {})",
        report["threads"],
        word(&report["simd"])
    )?;
    for stage in Stage::ALL {
        writeln!(text, "            {:<10} {:.3} ms", stage.name(), number(&report["stage_ms"][stage.name()]))?;
    }
    let (bytes, agents) = (number(&report["memory_bytes"]), number(&report["agents"]).max(1.0));
    writeln!(text, "memory    {:.1} MB, {:.0} bytes an agent", bytes / 1e6, bytes / agents)?;
    for (what, path) in [("picture", &options.picture), ("replay", &options.record), ("save", &options.save)] {
        path.as_ref().map(|path| writeln!(text, "{what:<9} {}", output::plain(path))).transpose()?;
    }
    Ok(text + "checksum  " + &word(&report["checksum"]))
}
