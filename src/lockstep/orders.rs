//! This player's own commands. They are kept for a while after they have run, in case another leader never got them.

use super::message::{Batch, BatchId};
use crate::error::ensure;
use crate::{Command, Result, limits};
use std::collections::VecDeque;

pub(super) struct Given {
    /// The tick that it is meant for.
    pub tick: u64,
    pub batch: Batch,
    /// Seconds since it ran.
    age: f64,
}

pub(super) struct Orders {
    /// Submitted since the last step.
    pending: Vec<Command>,
    pending_bytes: usize,
    given: VecDeque<Given>,
    next: BatchId,
}

impl Orders {
    pub fn new() -> Self {
        let next = BatchId { session: crate::link::random_number(), number: 0 };
        Self { pending: Vec::new(), pending_bytes: 0, given: VecDeque::new(), next }
    }

    /// What it would come to with more commands: all that follow `last_run`, in bytes.
    pub fn bytes_with(&self, more: usize, last_run: Option<BatchId>) -> usize {
        let given: usize = self.after(last_run).map(|given| given.batch.bytes()).sum();
        given + self.pending_bytes + more + Batch::OVERHEAD_BYTES
    }

    /// `bytes` is their size when encoded.
    pub fn add(&mut self, commands: Vec<Command>, bytes: usize) -> Result<()> {
        let bytes = self.pending_bytes + bytes;
        let fits = bytes < limits::COMMAND_BYTES - 8 && self.pending.len() + commands.len() <= limits::COMMANDS;
        ensure!(fits, Limit, "one tick takes at most {} commands or {} bytes", limits::COMMANDS, limits::COMMAND_BYTES);
        self.pending.extend(commands);
        self.pending_bytes = bytes;
        Ok(())
    }

    /// Makes a batch for `tick` of the commands that were submitted, if there are any.
    pub fn give(&mut self, tick: u64) -> Result<Option<&Given>> {
        if self.pending.is_empty() {
            return Ok(None);
        }
        let batch = Batch { id: self.next, commands: Command::encode(&self.pending)?.into() };
        self.pending = Vec::new();
        self.pending_bytes = 0;
        self.next.number = self.next.number.wrapping_add(1);
        self.given.push_back(Given { tick, batch, age: 0.0 });
        Ok(self.given.back())
    }

    /// The batches that follow one, in order.
    pub fn after(&self, last: Option<BatchId>) -> impl Iterator<Item = &Given> {
        self.given.iter().filter(move |given| given.batch.id.follows(last))
    }

    /// The same, as far as they are due by a tick.
    pub fn due(&self, last: Option<BatchId>, tick: u64) -> impl Iterator<Item = &Batch> {
        self.after(last).take_while(move |given| given.tick <= tick).map(|given| &given.batch)
    }

    /// Lets time pass, and forgets the batches that ran more than `kept_seconds` ago.
    pub fn wait(&mut self, seconds: f64, last_run: Option<BatchId>, kept_seconds: f64) {
        self.given.retain_mut(|given| {
            let has_run = !given.batch.id.follows(last_run);
            given.age = if has_run { given.age + seconds } else { 0.0 };
            !has_run || given.age < kept_seconds
        });
    }
}
