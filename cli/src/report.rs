//! What `throng run` says when it is done, as text or as JSON.

use crate::output::{self, plain};
use crate::referee::Findings;
use anyhow::Result;
use serde_json::{Value, json};
use std::fmt::Write;
use std::time::Duration;
use throng::{Change, Stage, VectorWidth, World};

/// How long the ticks took.
#[derive(Default)]
pub struct Measures {
    ticks: Vec<Duration>,
    stages: [Duration; Stage::ALL.len()],
}

impl Measures {
    /// Takes down the tick that has just run.
    pub fn note(&mut self, world: &World) {
        self.ticks.push(Stage::ALL.iter().map(|&stage| world.stage_time(stage)).sum());
        for (total, &stage) in self.stages.iter_mut().zip(Stage::ALL) {
            *total += world.stage_time(stage);
        }
    }

    pub fn ticks(&self) -> usize {
        self.ticks.len()
    }

    /// The median tick, the 99th percentile and the longest, in milliseconds.
    fn quantiles(&self) -> [f64; 3] {
        let mut sorted = self.ticks.clone();
        sorted.sort_unstable();
        [50, 99, 100].map(|percent| {
            let place = (sorted.len() * percent).div_ceil(100).saturating_sub(1);
            sorted.get(place).map_or(0.0, |time| time.as_secs_f64() * 1e3)
        })
    }

    /// Each stage's name, and its mean time in milliseconds.
    fn stages(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let ticks = self.ticks().max(1) as f64;
        Stage::ALL.iter().zip(self.stages).map(move |(stage, total)| (stage.name(), total.as_secs_f64() * 1e3 / ticks))
    }
}

pub struct Report<'a> {
    pub world: &'a World,
    /// How many the scenario spawns.
    pub agents: usize,
    pub measures: Measures,
    pub vector_width: VectorWidth,
    /// What loading changed, if it migrated.
    pub migration: Option<Vec<Change>>,
    pub sync_tested: bool,
    /// If it had a referee.
    pub findings: Option<&'a Findings>,
    /// What was written, and to which file.
    pub written: Vec<(&'a str, &'a str)>,
}

/// The living of each team.
pub fn head_count(world: &World) -> String {
    let teams = world.content().teams().zip(world.living());
    teams.map(|((name, _), count)| format!("{} {count}", plain(name))).collect::<Vec<_>>().join(", ")
}

impl Report<'_> {
    fn teams(&self) -> impl Iterator<Item = &str> {
        self.world.content().teams().map(|(name, _)| name)
    }

    fn winner(&self) -> Result<Option<&str>> {
        Ok(self.world.scenario_status()?.winner.and_then(|team| self.teams().nth(team)))
    }

    fn alive(&self) -> usize {
        self.world.living().iter().sum()
    }

    pub fn json(&self) -> Result<Value> {
        let world = self.world;
        let [median, p99, max] = self.measures.quantiles();
        let change = |own: &Change| json!({ "kind": own.kind.name(), "what": own.what, "agents": own.agents });
        Ok(json!({
            "agents": self.agents,
            "alive": self.alive(),
            "teams": Value::from_iter(self.teams().zip(world.living())),
            "winner": self.winner()?,
            "ticks": self.measures.ticks(),
            "world_tick": world.tick(),
            "warnings": Value::from_iter(world.content().warnings()),
            "migration": self.migration.as_ref().map(|changes| Value::from_iter(changes.iter().map(change))),
            "sync_tested": self.sync_tested,
            "findings": self.findings.map(Findings::json),
            "seed": world.seed(),
            "threads": world.threads(),
            "simd": self.vector_width.instruction_set(),
            "tick_ms": { "median": median, "p99": p99, "max": max },
            "stage_ms": Value::from_iter(self.measures.stages()),
            "memory_bytes": world.memory(),
            "checksum": output::checksum(world.checksum()),
            "checksums": Value::from_iter(world.checksums().parts().map(|(name, sum)| (name, output::checksum(sum)))),
        }))
    }

    pub fn text(&self) -> Result<String> {
        let world = self.world;
        let mut text = String::new();
        if let Some(changes) = &self.migration {
            if changes.is_empty() {
                writeln!(text, "migrated  nothing was restarted, dropped or moved")?;
            }
            for change in changes {
                writeln!(text, "migrated  {}", plain(&change.to_string()))?;
            }
        }
        let seconds = world.tick() as f64 / f64::from(world.content().tick_rate());
        let result = self.winner()?.map_or("no winner".into(), |team| format!("{} won", plain(team)));
        writeln!(text, "result    {result} after {seconds:.1} s ({} ticks)", world.tick())?;
        writeln!(text, "alive     {} of {}: {}", self.alive(), self.agents, head_count(world))?;
        let [median, p99, max] = self.measures.quantiles();
        let processor = format!("threads: {}, {}", world.threads(), self.vector_width.instruction_set());
        writeln!(text, "tick      median {median:.3} ms, p99 {p99:.3} ms, max {max:.3} ms ({processor})")?;
        for (stage, mean) in self.measures.stages() {
            writeln!(text, "            {stage:<10} {mean:.3} ms")?;
        }
        let bytes = world.memory() as f64;
        writeln!(text, "memory    {:.1} MB, {:.0} bytes an agent", bytes / 1e6, bytes / self.agents.max(1) as f64)?;
        if self.sync_tested {
            writeln!(text, "sync test each of {} ticks came out the same twice", self.measures.ticks())?;
        }
        if let Some(findings) = self.findings {
            text += &findings.text()?;
        }
        for (what, path) in &self.written {
            writeln!(text, "{what:<9} {}", plain(path))?;
        }
        write!(text, "checksum  {}", output::checksum(world.checksum()))?;
        Ok(text)
    }
}
