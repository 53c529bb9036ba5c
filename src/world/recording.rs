//! Recordings: the content, a snapshot, and then each tick's commands and checksum. A save is one with no ticks.
//!
//! After `THRR` and a version byte come frames. Each is its length as four bytes, a postcard body, and the low four bytes
//! of the body's XXH3, so a file that was cut off is good up to its last whole frame.

use super::{Command, RULES_REVISION, World, WorldOptions};
use crate::content::Bundle;
use crate::error::{bail, ensure, error};
use crate::{Content, Result, envelope, float_env, math};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

const MAGIC: &[u8; 4] = b"THRR";
const VERSION: u8 = 1;
const WHAT: &str = "save or replay";

#[derive(Serialize, Deserialize)]
enum Frame<'a> {
    /// The start, and each later restore or reload.
    State {
        rules: u32,
        content: Option<Cow<'a, Bundle>>,
        snapshot: Vec<u8>,
    },
    Tick {
        commands: Vec<Command>,
        checksum: u64,
    },
    /// The recording was stopped, and not cut off. It has the commands that were given after the last tick.
    End {
        commands: Vec<Command>,
    },
}

#[derive(Default)]
pub(super) struct Recorder {
    bytes: Vec<u8>,
    commands: Vec<Command>,
    /// The first frame that could not be written.
    failure: Option<crate::Error>,
}

impl Recorder {
    fn write(&mut self, frame: Result<Frame>) {
        match frame.and_then(|frame| envelope::encode(Vec::new(), &frame)) {
            Ok(body) => self.bytes.extend(
                [&(body.len() as u32).to_le_bytes()[..], &body, &(math::hash(0, &body) as u32).to_le_bytes()].concat(),
            ),
            Err(error) => _ = self.failure.get_or_insert(error),
        }
    }
}

/// The next frame, or `None` if the bytes end before it does.
fn read_frame(bytes: &mut &[u8]) -> Result<Option<Frame<'static>>> {
    let Some((length, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let Some((body, rest)) = rest.split_at_checked(u32::from_le_bytes(*length) as usize) else { return Ok(None) };
    let Some((sum, rest)) = rest.split_first_chunk() else { return Ok(None) };
    // A crash can also leave the end of a file filled with zeros.
    if u32::from_le_bytes(*sum) != math::hash(0, body) as u32 {
        ensure!(rest.iter().all(|&byte| byte == 0), Format, "the {WHAT} is corrupt: a frame's checksum is wrong");
        return Ok(None);
    }
    *bytes = rest;
    envelope::decode("frame", body).map(Some)
}

/// The first frame's revision, content and snapshot, and the bytes that follow it.
type Start<'a> = (u32, Option<Cow<'static, Bundle>>, Vec<u8>, &'a [u8]);

fn start(bytes: &[u8]) -> Result<Start<'_>> {
    let mut rest = envelope::body(WHAT, MAGIC, VERSION, bytes)?;
    match read_frame(&mut rest)? {
        Some(Frame::State { rules, content, snapshot }) => Ok((rules, content, snapshot, rest)),
        _ => bail!(Format, "the {WHAT} is truncated or corrupt before the end of its first snapshot"),
    }
}

/// The snapshot at the start of a recording, or `None` if these bytes are something else.
pub(super) fn first_snapshot(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    bytes.starts_with(MAGIC).then(|| start(bytes).map(|start| start.2)).transpose()
}

impl World {
    /// Starts recording from the present state, in place of any recording under way.
    pub fn start_recording(&mut self) {
        self.collect_requests();
        self.recorder = Some(Recorder { bytes: [&MAGIC[..], &[VERSION]].concat(), ..Recorder::default() });
        self.record_jump(true);
    }

    /// What has been recorded and not yet taken.
    pub fn recorded(&self) -> Result<&[u8]> {
        let recorder = self.recorder.as_ref().ok_or_else(|| error!(Refused, "the world is not recording"))?;
        recorder.failure.clone().map_or(Ok(&recorder.bytes), Err)
    }

    /// Takes what has been recorded since the last call. Append it to a file, and that file is a replay.
    pub fn take_recording(&mut self) -> Result<Vec<u8>> {
        self.recorded()?;
        Ok(self.recorder.as_mut().map(|recorder| std::mem::take(&mut recorder.bytes)).unwrap_or_default())
    }

    /// Stops recording, and takes the rest of the replay.
    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        if let Some(recorder) = &mut self.recorder {
            let commands = std::mem::take(&mut recorder.commands);
            recorder.write(Ok(Frame::End { commands }));
        }
        let rest = self.take_recording();
        self.recorder = None;
        rest
    }

    /// A snapshot together with the content, which [`Replay::open`] turns into a world with no other file.
    pub fn save_with_content(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        let under_way = self.recorder.take();
        self.start_recording();
        let bytes = self.finish_recording();
        self.recorder = under_way;
        bytes
    }

    pub(super) fn journal(&mut self, command: impl FnOnce() -> Command) {
        if let Some(recorder) = &mut self.recorder {
            recorder.commands.push(command());
        }
    }

    pub(super) fn record_tick(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            let commands = std::mem::take(&mut recorder.commands);
            recorder.write(Ok(Frame::Tick { commands, checksum: self.state.checksums(&self.workers).total() }));
        }
    }

    /// Records a state that the commands so far do not lead to.
    pub(super) fn record_jump(&mut self, with_content: bool) {
        let snapshot = self.recorder.is_some().then(|| self.save());
        if let Some((recorder, snapshot)) = self.recorder.as_mut().zip(snapshot) {
            let content = self.content.bundle.as_ref().filter(|_| with_content).map(Cow::Borrowed);
            recorder.commands.clear();
            recorder.write(snapshot.map(|snapshot| Frame::State { rules: RULES_REVISION, content, snapshot }));
        }
    }
}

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
    next: usize,
    rules: u32,
    ended: bool,
}

impl Replay {
    /// Opens a save or a replay, and gives a world at its start. It runs `content`, or else the content that is stored.
    pub fn open(bytes: Vec<u8>, content: Option<&Arc<Content>>, options: &WorldOptions) -> Result<(Self, World)> {
        let (rules, stored, snapshot, rest) = start(&bytes)?;
        let content = match (content, stored) {
            (Some(content), _) => content.clone(),
            (None, Some(stored)) => stored.load().map_err(|error| error.at("its stored content"))?,
            (None, None) => bail!(
                NotFound,
                "the {WHAT} holds no content, because its host built the characters; pass the content in"
            ),
        };
        let mut world = World::new(&content, options)?;
        world.load(&snapshot)?;
        let next = bytes.len() - rest.len();
        Ok((Self { bytes, next, rules, ended: false }, world))
    }

    /// The revision of the rules that it was recorded under. If that is not [`RULES_REVISION`], results may differ.
    pub fn rules_revision(&self) -> u32 {
        self.rules
    }

    /// Plays the next tick on the world that [`Replay::open`] gave.
    pub fn step(&mut self, world: &mut World) -> Result<ReplayStep> {
        while !self.ended {
            let mut rest = &self.bytes[self.next..];
            let Some(frame) =
                read_frame(&mut rest).map_err(|error| error.at(format_args!("after tick {}", world.tick())))?
            else {
                return Ok(ReplayStep::CutOff);
            };
            self.next = self.bytes.len() - rest.len();
            // Under other rules a command may fail that once worked. The checksum then tells.
            let mut run = |commands: Vec<Command>| {
                float_env::standard(|| commands.into_iter().for_each(|command| _ = world.apply(command)))
            };
            match frame {
                Frame::State { content, snapshot, .. } => {
                    if let Some(content) = content {
                        world.swap_content(&content.load()?)?;
                    }
                    world.load(&snapshot)?;
                }
                Frame::Tick { commands, checksum } => {
                    run(commands);
                    world.step();
                    return Ok(if world.checksum() == checksum { ReplayStep::Verified } else { ReplayStep::Diverged });
                }
                Frame::End { commands } => {
                    run(commands);
                    self.ended = true;
                }
            }
        }
        Ok(ReplayStep::Ended)
    }
}
