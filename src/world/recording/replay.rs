//! Plays a recording on a world, and checks each tick.

use super::{Batch, Frame, Start, WHAT, load_content};
use crate::error::error;
use crate::{Command, Content, Result, World, WorldOptions, float_env, persistence};
use std::sync::Arc;

/// What playing one more tick of a replay came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayStep {
    /// The tick gave the checksum that was recorded.
    Verified,
    /// It gave another. The replay can still be played on.
    Diverged,
    /// There are no more ticks.
    Ended,
    /// There are no more ticks, and the recording was cut off before it was finished.
    CutOff,
}

/// A save or a replay that is being played.
#[derive(Debug)]
pub struct Replay {
    bytes: Vec<u8>,
    version: u8,
    next: usize,
    rules: u32,
    ended: bool,
}

impl Replay {
    /// Opens a save or a replay, and gives a world at its start. It runs `content`, or else the content that is stored.
    pub fn open(bytes: Vec<u8>, content: Option<&Arc<Content>>, options: &WorldOptions) -> Result<(Self, World)> {
        let start = Start::read(&bytes)?;
        let content = match content {
            Some(content) => content.clone(),
            None => start.load_content()?.ok_or_else(|| {
                error!(
                    NotFound,
                    "the {WHAT} holds no content, because its host built the characters; pass the content in"
                )
            })?,
        };
        // The snapshot says how far the scenario has got, and may hold far fewer agents than that began with.
        let mut world = World::new(&content, &WorldOptions { scenario: false, ..options.clone() })?;
        world.follow_recording(&start.snapshot, None)?;
        Ok((Self { bytes, version: start.version, next: start.next, rules: start.rules, ended: false }, world))
    }

    /// The revision of the rules that it was recorded under. If that is not [`RULES_REVISION`](crate::RULES_REVISION),
    /// results may differ.
    pub fn rules_revision(&self) -> u32 {
        self.rules
    }

    /// Plays the next tick on the world that [`Replay::open`] gave. That includes what the game's own rules did in it.
    pub fn step(&mut self, world: &mut World) -> Result<ReplayStep> {
        world.check_between_ticks("play a replay")?;
        let tick = world.tick();
        self.play(world).map_err(|error| error.at(format_args!("after tick {tick}")))
    }

    fn play(&mut self, world: &mut World) -> Result<ReplayStep> {
        while !self.ended {
            let mut rest = &self.bytes[self.next..];
            let Some(frame) = Frame::read(self.version, &mut rest)? else { return Ok(ReplayStep::CutOff) };
            self.next = self.bytes.len() - rest.len();
            match frame {
                Frame::State { content, snapshot, .. } => {
                    world.follow_recording(&snapshot, content.map(|sealed| load_content(&sealed)).transpose()?)?;
                }
                Frame::Tick { commands, rules, checksum } => {
                    let (commands, rules) = (decode(&commands)?, decode(&rules)?);
                    run(world, commands);
                    world.step_with(|world| run(world, rules.clone()))?;
                    return Ok(if world.checksum() == checksum { ReplayStep::Verified } else { ReplayStep::Diverged });
                }
                Frame::End { commands } => {
                    run(world, decode(&commands)?);
                    self.ended = true;
                }
            }
        }
        Ok(ReplayStep::Ended)
    }
}

fn decode(batches: &[Batch]) -> Result<Vec<(u32, Command)>> {
    let mut all = Vec::new();
    for batch in batches {
        let commands: Vec<Command> = persistence::decode("batch of commands", &batch.commands)?;
        all.extend(commands.into_iter().map(|command| (batch.player, command)));
    }
    Ok(all)
}

fn run(world: &mut World, commands: Vec<(u32, Command)>) {
    float_env::standard(|| {
        for (player, command) in commands {
            // Under other rules a command may fail that once worked. The checksum then tells.
            let _ = world.apply(player, command);
        }
    });
}
