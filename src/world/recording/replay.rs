//! Plays a recording on a world, and checks each tick.

use super::{Batch, Frame, Start, WHAT, load_content, relative};
use crate::error::{bail, error};
use crate::{Command, Content, Result, World, WorldOptions, float_env, persistence};
use std::collections::BTreeMap;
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
    /// Where each run of frames that a rollback has undone starts, and where it ends.
    undone: BTreeMap<usize, usize>,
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
        let undone = find_undone(&bytes, &start);
        Ok((Self { bytes, version: start.version, next: start.next, undone, rules: start.rules, ended: false }, world))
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
            while let Some(&end) = self.undone.get(&self.next) {
                self.next = end;
            }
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
                Frame::Rewind(frames) => bail!(Format, "the {WHAT} is corrupt: it cannot go back by {frames} frames"),
                Frame::Packed(..) => bail!(Format, "the {WHAT} is corrupt: a frame is packed twice"),
            }
        }
        Ok(ReplayStep::Ended)
    }
}

/// Follows the game's final course back from the last frame. A frame that is corrupt is left for playing to report.
fn find_undone(bytes: &[u8], start: &Start) -> BTreeMap<usize, usize> {
    // Where each frame starts, and how many frames it undoes.
    let mut places = vec![start.next];
    let mut rewinds = Vec::new();
    let mut rest = &bytes[start.next..];
    while let Some((body, _, after)) = Frame::split(rest).filter(|(body, ..)| !body.is_empty()) {
        let frame = body.starts_with(Frame::REWIND).then(|| Frame::read(start.version, &mut rest));
        rewinds.push(if let Some(Ok(Some(Frame::Rewind(frames)))) = frame { frames } else { 0 });
        rest = after;
        places.push(bytes.len() - rest.len());
    }
    let mut undone = BTreeMap::new();
    let mut end = rewinds.len();
    while let Some(last) = end.checked_sub(1) {
        end = last;
        if (1..=last as u64).contains(&rewinds[last]) {
            end -= rewinds[last] as usize;
            undone.insert(places[end], places[last + 1]);
        }
    }
    undone
}

#[derive(Clone)]
struct Recorded {
    player: u32,
    command: Command,
    is_relative: bool,
}

fn decode(batches: &[Batch]) -> Result<Vec<Recorded>> {
    let mut all = Vec::new();
    for batch in batches {
        let commands: Vec<Command> = persistence::decode("batch of commands", &batch.commands)?;
        let recorded = |command| Recorded { player: batch.player, command, is_relative: batch.relative };
        all.extend(commands.into_iter().map(recorded));
    }
    Ok(all)
}

fn run(world: &mut World, commands: Vec<Recorded>) {
    float_env::standard(|| {
        for Recorded { player, mut command, is_relative } in commands {
            if is_relative {
                relative::toggle(&world.simulation.state, &mut command);
            }
            // Under other rules a command may fail that once worked. The checksum then tells.
            let _ = world.apply(player, command);
        }
    });
}
