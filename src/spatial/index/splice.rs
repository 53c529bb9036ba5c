//! Takes a few agents out of the index, or puts a few in, by moving the places after them. That is far quicker than a sort.

use super::{Index, Kinds, NOBODY, PIECE, Source, Table};
use crate::agents::Unit;
use crate::storage;
use glam::IVec2;
use std::ops::Range;

/// An agent that is to be put in. A list of those is in the index's own order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Newcomer {
    pub key: u32,
    pub slot: u32,
    /// The place that it is put in before.
    pub place: u32,
}

/// Makes room for so many places, and for the padding after them.
fn pad<T: Copy>(column: &mut Vec<T>, places: usize, padding: T) {
    storage::resize(column, places + PIECE, padding);
    column[places..].fill(padding);
}

impl Index {
    pub(super) fn set_places(&mut self, count: usize) {
        pad(&mut self.slots, count, NOBODY);
        pad(&mut self.kinds, count, Kinds::default());
        for column in [&mut self.x, &mut self.z, &mut self.radii] {
            pad(column, count, 0.0);
        }
    }

    fn place_count(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    /// Moves a run of places in every column.
    fn shift(&mut self, places: Range<usize>, to: usize) {
        self.slots.copy_within(places.clone(), to);
        self.x.copy_within(places.clone(), to);
        self.z.copy_within(places.clone(), to);
        self.radii.copy_within(places.clone(), to);
        self.kinds.copy_within(places.clone(), to);
        self.cells.copy_within(places, to);
    }

    /// `places` are in order.
    pub(super) fn take_out(&mut self, places: &[u32]) {
        let Some(first) = places.first() else { return };
        let (count, mut key) = (self.place_count(), self.starts.partition_point(|start| start <= first));
        storage::resize(&mut self.cells, count, IVec2::ZERO);
        for (gone, &place) in (1..).zip(places) {
            let next = places.get(gone).map_or(count, |&next| next as usize);
            self.shift(place as usize + 1..next, place as usize + 1 - gone);
            let keys = self.starts[key..].partition_point(|&start| start as usize <= next);
            self.starts[key..key + keys].iter_mut().for_each(|start| *start -= gone as u32);
            key += keys;
        }
        self.set_places(count - places.len());
    }

    /// Gives each a place with its slot in it. [`Index::fill`] writes the rest.
    pub(super) fn put_in(&mut self, newcomers: &[Newcomer]) {
        if newcomers.is_empty() {
            return;
        }
        let (mut end, mut end_key) = (self.place_count(), self.starts.len());
        self.set_places(end + newcomers.len());
        storage::resize(&mut self.cells, end + newcomers.len(), IVec2::ZERO);
        // From the back, so that nothing is written over before it has been moved.
        for (before, &Newcomer { key, slot, place }) in newcomers.iter().enumerate().rev() {
            self.shift(place as usize..end, place as usize + before + 1);
            self.slots[place as usize + before] = slot;
            self.starts[key as usize + 1..end_key].iter_mut().for_each(|start| *start += before as u32 + 1);
            end = place as usize;
            end_key = key as usize + 1;
        }
    }

    /// Writes all that the index has of the agent at a place, which is among a table's.
    pub(super) fn fill(&mut self, place: usize, source: &Source, unit: &Unit, table: &Table) {
        let slot = self.slots[place] as usize;
        [self.x[place], self.z[place]] = source.bodies[slot].position.to_array();
        self.radii[place] = unit.radius;
        self.kinds[place] = Kinds::of(&source.vitals[slot], unit);
        if table.wraps() {
            self.cells[place] = table.agent_cell(source.sorted_by(slot));
        }
    }
}
