//! Writes a recording as a simulation runs.

use super::{Batch, Frame, seal_content};
use crate::persistence::{self, RECORDING};
use crate::world::simulation::{Simulation, saved};
use crate::{Command, Error, RULES_REVISION, Result};

/// Commands that have been carried out, with their players.
type Journal = Vec<(u32, Command)>;

pub(crate) struct Recorder {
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
        let mut recorder = Self { bytes: RECORDING.header(), journal: Vec::new(), before_tick: None, failure: None };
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
        if let Err(error) = make().and_then(|frame| frame.write(&mut self.bytes)) {
            self.failure.get_or_insert(error);
        }
    }
}

fn batches(journal: &Journal) -> Result<Vec<Batch>> {
    let mut batches = Vec::new();
    for run in journal.chunk_by(|a, b| a.0 == b.0) {
        let commands: Vec<&Command> = run.iter().map(|(_, command)| command).collect();
        batches.push(Batch { player: run[0].0, commands: persistence::encode_compact(&commands)?.into() });
    }
    Ok(batches)
}
