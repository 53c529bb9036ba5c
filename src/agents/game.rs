//! The game's own state for each agent: named columns of bytes, which the simulation carries and never reads.

use crate::column::{AnyColumn, Ragged};
use crate::error::ensure;
use crate::storage::{self, Digest, reusing_clone};
use crate::{Result, limits};
use std::collections::BTreeMap;

/// An agent has `size` bytes in it, or none.
#[derive(Default)]
pub(crate) struct GameColumn {
    pub size: usize,
    pub rows: Ragged<u8>,
}

reusing_clone!(GameColumn { size, rows });

/// A column exists for as long as any agent has bytes in it.
#[derive(Default)]
pub(crate) struct GameColumns {
    columns: BTreeMap<String, GameColumn>,
    slots: usize,
}

impl Clone for GameColumns {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), slots: self.slots }
    }

    fn clone_from(&mut self, source: &Self) {
        storage::clone_map(&mut self.columns, &source.columns);
        self.slots = source.slots;
    }
}

impl GameColumns {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &GameColumn)> {
        self.columns.iter().map(|(name, column)| (name.as_str(), column))
    }

    pub fn get(&self, name: &str) -> Option<&GameColumn> {
        self.columns.get(name)
    }

    pub(super) fn set_slots(&mut self, slots: usize) {
        self.slots = slots;
        for column in self.columns.values_mut() {
            column.rows.set_slots(slots);
        }
    }

    /// Gives each slot its `size` bytes. With a size of 0, it takes theirs away.
    pub fn write<'a>(&mut self, name: &str, size: usize, rows: impl Iterator<Item = (usize, &'a [u8])>) -> Result<()> {
        limits::check_game_name(name)?;
        ensure!(
            size <= limits::AGENT_STATE_BYTES,
            Limit,
            "{name:?} has {size} bytes for each agent; the limit is {}",
            limits::AGENT_STATE_BYTES
        );
        if let Some(column) = self.columns.get(name) {
            ensure!(
                size == 0 || size == column.size,
                Argument,
                "{name:?} has {} bytes for each agent, not {size}; to change that, first take it from all agents",
                column.size
            );
        } else {
            ensure!(
                size == 0 || self.columns.len() < limits::GAME_NAMES,
                Limit,
                "agents may have at most {} kinds of the game's own state",
                limits::GAME_NAMES
            );
        }
        let column = self.columns.entry(name.into()).or_insert_with(|| GameColumn { size, rows: Ragged::default() });
        column.rows.set_slots(self.slots);
        for (slot, bytes) in rows {
            if size == 0 {
                column.rows.clear_row(slot);
            } else {
                column.rows.set_row_bytes(slot, bytes);
            }
        }
        if column.rows.claimed_values() == 0 {
            self.columns.remove(name);
        }
        Ok(())
    }

    pub fn clear_slot(&mut self, slot: usize) {
        self.columns.retain(|_, column| {
            column.rows.clear_row(slot);
            column.rows.claimed_values() > 0
        });
    }

    /// The bytes that agents have, and the columns that those are in.
    pub fn claimed(&self) -> (usize, usize) {
        (self.columns.values().map(|column| column.rows.claimed_values()).sum(), self.columns.len())
    }

    pub fn digest(&self, digest: &mut Digest) {
        for (name, column) in &self.columns {
            column.rows.digest(digest.slice(name.as_bytes()));
        }
    }

    pub fn bytes(&self) -> usize {
        self.columns.values().map(|column| column.rows.bytes()).sum()
    }
}
