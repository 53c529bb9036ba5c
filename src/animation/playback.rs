//! Where a crowd's animation stacks are kept, and the traces that drawing replays.
//!
//! Only a bottom entry has a place in a column. The entries that fade in over it lie in a list for each chunk of slots,
//! which every tick writes anew.

use crate::Result;
use crate::column::{AnyColumn, CHUNK, Named, Part, Ragged, Rows, record};
use crate::error::ensure;
use crate::machine::{Base, Stack, Trace, Upper, UpperTrace};
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stored {
    pub base: Base,
    /// Where its uppers start in its chunk's list, or 0 if it has none.
    pub first: u32,
}

record!(Stored { base, first });

impl Stored {
    /// Empty if they are not in the list, which only unchecked state can have.
    #[inline(always)]
    pub fn uppers<'a>(&self, list: &'a [Upper]) -> &'a [Upper] {
        list.get(self.first as usize..).and_then(|rest| rest.get(..self.base.uppers.into())).unwrap_or_default()
    }

    /// The entry on top, if it has just two.
    #[inline(always)]
    pub fn only_upper(&self, list: &[Upper]) -> Option<Upper> {
        if let [upper] = self.uppers(list) { Some(*upper) } else { None }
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

#[derive(Default)]
pub(crate) struct Playback {
    /// One for each layer.
    pub stacks: Ragged<Stored>,
    pub parameters: Ragged<u32>,
    pub uppers: Vec<Vec<Upper>>,
}

reusing_clone!(Playback { stacks, parameters, uppers });

impl Playback {
    pub fn columns(&self) -> impl Iterator<Item = Named<&dyn AnyColumn>> {
        let Self { stacks, parameters, uppers: _ } = self;
        let columns: [(_, &dyn AnyColumn); 2] = [("stacks", stacks), ("parameters", parameters)];
        columns.into_iter().map(|(name, column)| Named { name, part: Part::Animation, column })
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = Named<&mut dyn AnyColumn>> {
        let Self { stacks, parameters, uppers: _ } = self;
        let columns: [(_, &mut dyn AnyColumn); 2] = [("stacks", stacks), ("parameters", parameters)];
        columns.into_iter().map(|(name, column)| Named { name, part: Part::Animation, column })
    }

    fn list(&self, slot: usize) -> &[Upper] {
        self.uppers.get(slot / CHUNK).map_or(&[], Vec::as_slice)
    }

    /// The entries over the bottom one, for each layer.
    pub fn uppers_of(&self, slot: usize) -> impl Iterator<Item = &[Upper]> {
        self.stacks.row_or_empty(slot).iter().map(move |stored| stored.uppers(self.list(slot)))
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

    /// Checks that a slot from outside has all its entries.
    pub fn validate(&self, slot: usize) -> Result<()> {
        let whole = |stored: &Stored| stored.base.uppers == 0 || !stored.uppers(self.list(slot)).is_empty();
        ensure!(self.stacks.row(slot).iter().all(whole), Format, "an animation stack lacks some of its entries");
        Ok(())
    }

    pub fn digest_uppers(&self, digest: &mut Digest) {
        self.uppers.iter().filter(|list| !list.is_empty()).for_each(|list| _ = digest.slice(list));
    }

    pub fn upper_bytes(&self) -> usize {
        self.uppers.iter().map(storage::bytes).sum()
    }
}

/// What the last tick did to one layer of one agent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Traced {
    pub bottom: Trace,
    /// Where its uppers start in the trail.
    pub first: u32,
}

/// The last tick's traces of one chunk of slots.
///
/// It shares no cache line with that of the next chunk, which another thread writes at the same time.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Trail {
    pub layers: Rows<Traced>,
    pub uppers: Vec<UpperTrace>,
}

impl Trail {
    /// `at` counts from the start of the chunk.
    #[inline(always)]
    pub fn traces(&self, at: usize, layer: usize) -> (&Trace, &[UpperTrace]) {
        let Traced { bottom, first } = &self.layers.row(at)[layer];
        (bottom, if bottom.uppers == 0 { &[] } else { &self.uppers[*first as usize..][..bottom.uppers.into()] })
    }

    pub fn bytes(&self) -> usize {
        self.layers.bytes() + storage::bytes(&self.uppers)
    }
}
