//! A column of short lists that grow and shrink in play. An agent whose list is empty takes no room in it.

use super::{AnyColumn, CHUNK, Field, Ragged, Record, Rows};
use crate::storage::{Digest, reusing_clone};
use bytemuck::Pod;
use smallvec::SmallVec;

pub(crate) struct Lists<T> {
    /// Only rows that hold something are claimed.
    rows: Ragged<T>,
}

reusing_clone!(Lists<T> { rows });

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { rows: Ragged::default() }
    }
}

impl<T: Record + Sync> Lists<T> {
    pub fn set(&mut self, slot: usize, values: &[T]) {
        self.set_row_bytes(slot, bytemuck::cast_slice(values));
    }

    pub fn push(&mut self, slot: usize, value: T) {
        let mut values = SmallVec::<[T; 8]>::from_slice(self.row(slot));
        values.push(value);
        self.set(slot, &values);
    }

    pub fn remove(&mut self, slot: usize, at: usize) -> T {
        let mut values = SmallVec::<[T; 8]>::from_slice(self.row(slot));
        let removed = values.remove(at);
        self.set(slot, &values);
        removed
    }
}

impl<T: Pod> Lists<T> {
    #[inline]
    pub fn row(&self, slot: usize) -> &[T] {
        self.rows.row_or_empty(slot)
    }

    #[inline]
    pub fn row_mut(&mut self, slot: usize) -> &mut [T] {
        if self.row(slot).is_empty() { &mut [] } else { self.rows.row_mut(slot) }
    }

    /// The slots whose lists hold something, in order.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.chunks().iter().enumerate().flat_map(|(chunk, rows)| rows.claimed().map(move |at| chunk * CHUNK + at))
    }

    /// The values of a chunk may have zeros among them, where a list has been.
    pub fn chunks(&self) -> &[Rows<T>] {
        self.rows.chunks()
    }

    /// The bytes in all lists. Unlike the memory that it holds, that is the same on every peer.
    pub fn counted_bytes(&self) -> usize {
        self.rows.claimed_values() * size_of::<T>()
    }
}

impl<T: Record + Sync> AnyColumn for Lists<T> {
    fn set_slots(&mut self, slots: usize) {
        self.rows.set_slots(slots);
    }

    fn clear_row(&mut self, slot: usize) {
        self.rows.clear_row(slot);
    }

    fn row_bytes(&self, slot: usize) -> &[u8] {
        self.rows.row_bytes(slot)
    }

    fn set_row_bytes(&mut self, slot: usize, bytes: &[u8]) -> bool {
        self.rows.clear_row(slot);
        bytes.is_empty() || self.rows.set_row_bytes(slot, bytes)
    }

    fn value_size(&self) -> usize {
        size_of::<T>()
    }

    fn fields(&self) -> Vec<Field> {
        self.rows.fields()
    }

    fn digest(&self, digest: &mut Digest) {
        if self.rows.claimed_values() == 0 {
            return;
        }
        self.rows.digest(digest);
        for chunk in 0..self.chunks().len() {
            let lengths: [u8; CHUNK] = std::array::from_fn(|at| self.row(chunk * CHUNK + at).len() as u8);
            digest.slice(&lengths);
        }
    }

    fn bytes(&self) -> usize {
        self.rows.bytes()
    }
}
