//! Where a crowd's animation stacks are kept, and the traces that drawing replays.
//!
//! Only a bottom entry has a place in a column. The entries that fade in over it lie in a list for each chunk of slots,
//! which every tick writes anew.

use crate::Result;
use crate::column::{AnyColumn, CHUNK, Column};
use crate::error::ensure;
use crate::machine::{Base, Stack, Trace, Upper, UpperTrace};
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Stored {
    pub base: Base,
    /// Where its uppers start in its chunk's list, or 0 if it has none.
    pub first: u32,
}

impl Stored {
    /// Empty if they are not in the list, which only unchecked state can have.
    #[inline(always)]
    pub fn uppers<'a>(&self, list: &'a [Upper]) -> &'a [Upper] {
        list.get(self.first as usize..).and_then(|rest| rest.get(..self.base.uppers.into())).unwrap_or_default()
    }

    pub fn stack(&self, list: &[Upper]) -> Stack {
        Stack::new(self.base, self.uppers(list))
    }

    pub fn append(stack: &Stack, list: &mut Vec<Upper>) -> Self {
        let first = if stack.uppers().is_empty() { 0 } else { list.len() as u32 };
        storage::make_room(list, list.len() + stack.uppers().len());
        list.extend_from_slice(stack.uppers());
        Self { base: stack.base, first }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Playback {
    /// One for each layer.
    pub stacks: Column<Stored>,
    pub parameters: Column<u32>,
    pub uppers: Vec<Vec<Upper>>,
}

reusing_clone!(Playback { stacks, parameters, uppers });

impl Playback {
    pub fn new(layers: usize, parameters: usize) -> Self {
        Self { stacks: Column::new(layers), parameters: Column::new(parameters), uppers: Vec::new() }
    }

    pub fn columns(&self) -> impl Iterator<Item = (&'static str, &dyn AnyColumn)> {
        [("stacks", &self.stacks as &dyn AnyColumn), ("parameters", &self.parameters)].into_iter()
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut dyn AnyColumn> {
        [&mut self.stacks as &mut dyn AnyColumn, &mut self.parameters].into_iter()
    }

    fn list(&self, slot: usize) -> &[Upper] {
        self.uppers.get(slot / CHUNK).map_or(&[], Vec::as_slice)
    }

    /// The entries over the bottom one, for each layer.
    pub fn uppers_of(&self, slot: usize) -> impl Iterator<Item = &[Upper]> {
        self.stacks.row(slot).iter().map(move |stored| stored.uppers(self.list(slot)))
    }

    pub fn stack(&self, slot: usize, layer: usize) -> Stack {
        self.stacks.row(slot)[layer].stack(self.list(slot))
    }

    pub fn set_stack(&mut self, slot: usize, layer: usize, stack: &Stack) {
        self.uppers.resize(self.uppers.len().max(slot / CHUNK + 1), Vec::new());
        self.stacks.row_mut(slot)[layer] = Stored::append(stack, &mut self.uppers[slot / CHUNK]);
    }

    pub fn change(&mut self, slot: usize, layer: usize, change: impl FnOnce(&mut Stack, &[u32])) {
        let mut stack = self.stack(slot, layer);
        change(&mut stack, self.parameters.row(slot));
        self.set_stack(slot, layer, &stack);
    }

    /// Checks that a slot from outside has all its entries, and none in a layer past its machine's `layers`.
    pub fn validate(&self, slot: usize, layers: usize) -> Result<()> {
        let whole = |(layer, stored): (usize, &Stored)| {
            stored.base.uppers == 0 || (layer < layers && !stored.uppers(self.list(slot)).is_empty())
        };
        ensure!(
            self.stacks.row(slot).iter().enumerate().all(whole),
            Format,
            "an animation stack lacks some of its entries"
        );
        Ok(())
    }

    pub fn digest_uppers(&self, digest: &mut Digest) {
        self.uppers.iter().filter(|list| !list.is_empty()).for_each(|list| _ = digest.slice(list));
    }

    pub fn upper_bytes(&self) -> usize {
        self.uppers.iter().map(storage::bytes).sum()
    }
}

/// The last tick's traces of one chunk of slots.
#[derive(Default)]
pub(crate) struct Trail {
    /// For each layer of each slot: its bottom entry, and where its uppers start.
    pub bottoms: Vec<(Trace, u32)>,
    pub uppers: Vec<UpperTrace>,
}

impl Trail {
    #[inline(always)]
    pub fn traces(&self, at: usize) -> (&Trace, &[UpperTrace]) {
        let (bottom, first) = &self.bottoms[at];
        (bottom, if bottom.uppers == 0 { &[] } else { &self.uppers[*first as usize..][..bottom.uppers.into()] })
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.bottoms) + storage::bytes(&self.uppers)
    }
}
