//! Writes a recording as a simulation runs.

use super::{Batch, Frame, relative, seal_content};
use crate::persistence::{self, RECORDING};
use crate::world::simulation::{Simulation, saved};
use crate::{Command, Error, RULES_REVISION, Result};
use std::sync::Arc;

/// A restore over at most so many ticks is a rollback, and a replay leaves out the ticks that it undid. A longer one is part
/// of the game, as a checkpoint is.
const LONGEST_ROLLBACK: u64 = 64;

/// Commands that have been carried out, with their players. The game's own state in them is `relative`.
type Journal = Vec<(u32, Command)>;

/// Where a recording was when a snapshot was taken.
#[derive(Clone)]
pub(crate) struct Mark {
    recording: Arc<()>,
    frames: u64,
    journal: Journal,
}

pub(crate) struct Recorder {
    /// Its address tells this recording from any other.
    identity: Arc<()>,
    frames: u64,
    bytes: Vec<u8>,
    /// Since the last frame, or in the rules window since that was opened.
    journal: Journal,
    /// While the rules window is open: what came before the tick.
    before_tick: Option<Journal>,
    /// The first frame that could not be written.
    failure: Option<Error>,
}

impl Recorder {
    pub fn start(simulation: &Simulation) -> Self {
        let mut recorder = Self {
            identity: Arc::default(),
            frames: 0,
            bytes: RECORDING.header(),
            journal: Vec::new(),
            before_tick: None,
            failure: None,
        };
        recorder.jump(simulation, true);
        recorder
    }

    pub fn note(&mut self, player: u32, command: Command) {
        self.journal.push((player, command));
    }

    pub fn open_window(&mut self) {
        self.before_tick = Some(std::mem::take(&mut self.journal));
    }

    /// The rules are about to be run again.
    pub fn forget_rules(&mut self) {
        self.journal.clear();
    }

    pub fn end_tick(&mut self, simulation: &Simulation) {
        let Some(before) = self.before_tick.take() else {
            // The recording began in this window, so it does not have the tick.
            return self.jump(simulation, false);
        };
        let rules = std::mem::take(&mut self.journal);
        let checksum = simulation.state.checksums(&simulation.setting.workers).total();
        self.write(|| Ok(Frame::Tick { commands: batches(&before)?, rules: batches(&rules)?, checksum }));
    }

    /// It has no place within a tick, so this must not be called in the rules window.
    pub fn mark(&self) -> Mark {
        Mark { recording: self.identity.clone(), frames: self.frames, journal: self.journal.clone() }
    }

    /// Records that the state of a snapshot has been restored, `ticks` away from the one before.
    pub fn restore(&mut self, simulation: &Simulation, mark: Option<&Mark>, ticks: u64) {
        let is_rollback = |mark: &&Mark| Arc::ptr_eq(&mark.recording, &self.identity) && ticks <= LONGEST_ROLLBACK;
        let Some(mark) = mark.filter(is_rollback) else { return self.jump(simulation, false) };
        self.journal.clone_from(&mark.journal);
        let undone = self.frames - mark.frames;
        if undone > 0 {
            self.write(|| Ok(Frame::Rewind(undone)));
        }
    }

    /// Records a state that the commands so far do not lead to.
    pub fn jump(&mut self, simulation: &Simulation, with_content: bool) {
        self.journal.clear();
        let content = &simulation.setting.content;
        self.write(|| {
            Ok(Frame::State {
                rules: RULES_REVISION,
                content: content.bundle.as_ref().filter(|_| with_content).map(seal_content).transpose()?,
                snapshot: saved::write(&simulation.state, content)?.into(),
            })
        });
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        match &self.failure {
            Some(error) => Err(error.clone()),
            None => Ok(&self.bytes),
        }
    }

    pub fn take(&mut self) -> Result<Vec<u8>> {
        self.bytes()?;
        Ok(std::mem::take(&mut self.bytes))
    }

    pub fn finish(mut self, simulation: &Simulation) -> Result<Vec<u8>> {
        if self.before_tick.is_some() {
            self.end_tick(simulation);
        }
        let journal = std::mem::take(&mut self.journal);
        self.write(|| Ok(Frame::End { commands: batches(&journal)? }));
        self.take()
    }

    fn write(&mut self, make: impl FnOnce() -> Result<Frame>) {
        self.frames += 1;
        if let Err(error) = make().and_then(|frame| frame.write(&mut self.bytes)) {
            self.failure.get_or_insert(error);
        }
    }
}

fn batches(journal: &Journal) -> Result<Vec<Batch>> {
    let mut batches = Vec::new();
    for run in journal.chunk_by(|a, b| a.0 == b.0) {
        let commands: Vec<&Command> = run.iter().map(|(_, command)| command).collect();
        let relative = commands.iter().any(|command| relative::applies_to(command));
        batches.push(Batch { player: run[0].0, commands: persistence::encode_compact(&commands)?.into(), relative });
    }
    Ok(batches)
}
