//! A column of short lists that grow and shrink in play. An agent whose list is empty takes next to no room in it.
//!
//! A chunk's lists lie in one buffer, each with room for a power of two of values. One that outgrows its room moves to the
//! end, so no change moves the others. Where they lie is a cache: neither checksums nor saves see it.

use super::{AnyColumn, CHUNK, Field, Record, fields_of};
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::Pod;
use std::ops::Range;

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

impl Span {
    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

fn room_for(length: usize) -> usize {
    if length == 0 { 0 } else { length.next_power_of_two() }
}

/// The lists of one chunk of slots. `at` counts from the start of the chunk.
struct Shelf<T> {
    /// Those that are in no list are zeros.
    values: Vec<T>,
    /// Up to the last list that has held something.
    spans: Vec<Span>,
    /// A bit for each list that holds something, and the values in all those.
    filled: [u64; CHUNK / 64],
    count: usize,
}

reusing_clone!(Shelf<T> { values, spans, filled, count });

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { values: Vec::new(), spans: Vec::new(), filled: [0; _], count: 0 }
    }
}

impl<T: Pod> Shelf<T> {
    #[inline(always)]
    fn span(&self, at: usize) -> Span {
        self.spans.get(at).copied().unwrap_or_default()
    }

    fn filled(&self) -> impl Iterator<Item = usize> {
        let of_word = |(word, &bits): (usize, &u64)| crate::lanes::each(bits).map(move |bit| 64 * word + bit);
        self.filled.iter().enumerate().flat_map(of_word)
    }

    /// A list keeps the values that fit, and gains zeros.
    fn resize(&mut self, at: usize, length: usize) -> &mut [T] {
        let before = self.span(at).length as usize;
        if length == 0 && before == 0 {
            return &mut [];
        }
        if length > room_for(before) {
            self.move_to_end(at, room_for(length));
        }
        let span = &mut self.spans[at];
        self.values[span.range()][length.min(before)..].fill(T::zeroed());
        *span = Span { start: if length == 0 { 0 } else { span.start }, length: length as u32 };
        self.filled[at / 64] = self.filled[at / 64] & !(1 << (at % 64)) | u64::from(length > 0) << (at % 64);
        self.count = self.count + length - before;
        if self.count == 0 {
            self.values.clear();
            self.spans.clear();
        }
        let span = self.span(at);
        &mut self.values[span.range()]
    }

    fn move_to_end(&mut self, at: usize, room: usize) {
        if self.values.len() >= 2 * self.count + self.count / 2 + 16 {
            self.close_gaps();
        }
        let (spans, start) = (self.spans.len().max(at + 1), self.values.len());
        storage::resize(&mut self.spans, spans, Span::default());
        storage::resize(&mut self.values, start + room, T::zeroed());
        let span = &mut self.spans[at];
        self.values.copy_within(span.range(), start);
        self.values[span.range()].fill(T::zeroed());
        span.start = start as u32;
    }

    fn close_gaps(&mut self) {
        let mut ats = [0u16; CHUNK];
        let count = self.filled().zip(&mut ats).map(|(at, place)| *place = at as u16).count();
        ats[..count].sort_unstable_by_key(|&at| self.spans[usize::from(at)].start);
        let mut end = 0;
        for &at in &ats[..count] {
            let span = &mut self.spans[usize::from(at)];
            let room = room_for(span.length as usize);
            self.values.copy_within(span.start as usize..span.start as usize + room, end);
            span.start = end as u32;
            end += room;
        }
        self.values.truncate(end);
    }
}

pub(crate) struct Lists<T> {
    chunks: Vec<Shelf<T>>,
}

reusing_clone!(Lists<T> { chunks });

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: Pod> Lists<T> {
    fn resize(&mut self, slot: usize, length: usize) -> &mut [T] {
        self.chunks[slot / CHUNK].resize(slot % CHUNK, length)
    }

    pub fn set(&mut self, slot: usize, values: &[T]) {
        self.resize(slot, values.len()).copy_from_slice(values);
    }

    pub fn push(&mut self, slot: usize, value: T) {
        let length = self.row(slot).len();
        self.resize(slot, length + 1)[length] = value;
    }

    pub fn remove(&mut self, slot: usize, at: usize) -> T {
        let row = self.row_mut(slot);
        let (removed, length) = (row[at], row.len());
        row.copy_within(at + 1.., at);
        self.resize(slot, length - 1);
        removed
    }

    #[inline]
    pub fn row(&self, slot: usize) -> &[T] {
        self.chunks.get(slot / CHUNK).map_or(&[], |shelf| &shelf.values[shelf.span(slot % CHUNK).range()])
    }

    #[inline]
    pub fn row_mut(&mut self, slot: usize) -> &mut [T] {
        let Some(shelf) = self.chunks.get_mut(slot / CHUNK) else { return &mut [] };
        let span = shelf.span(slot % CHUNK);
        &mut shelf.values[span.range()]
    }

    /// The slots whose lists hold something, in order.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.chunks.iter().enumerate().flat_map(|(chunk, shelf)| shelf.filled().map(move |at| chunk * CHUNK + at))
    }

    /// The values of all lists of a chunk of slots, in no order and with zeros among them.
    pub fn values_of_chunk(&self, chunk: usize) -> &[T] {
        &self.chunks[chunk].values
    }

    /// The bytes in all lists. Unlike the memory that it holds, that is the same on every peer.
    pub fn counted_bytes(&self) -> usize {
        self.chunks.iter().map(|shelf| shelf.count * size_of::<T>()).sum()
    }
}

impl<T: Record + Sync> AnyColumn for Lists<T> {
    fn set_slots(&mut self, slots: usize) {
        self.chunks.resize_with(slots.div_ceil(CHUNK), Shelf::default);
    }

    fn clear_row(&mut self, slot: usize) {
        self.resize(slot, 0);
    }

    fn row_bytes(&self, slot: usize) -> &[u8] {
        bytemuck::cast_slice(self.row(slot))
    }

    fn set_row_bytes(&mut self, slot: usize, bytes: &[u8]) -> bool {
        bytemuck::cast_slice_mut(self.resize(slot, bytes.len() / size_of::<T>())).copy_from_slice(bytes);
        true
    }

    fn value_size(&self) -> usize {
        size_of::<T>()
    }

    fn fields(&self) -> Vec<Field> {
        fields_of::<T>()
    }

    fn digest(&self, digest: &mut Digest) {
        for slot in self.slots() {
            digest.number((slot as u64) << 32 | self.row(slot).len() as u64).slice(self.row(slot));
        }
    }

    fn bytes(&self) -> usize {
        let of =
            |shelf: &Shelf<T>| size_of::<Shelf<T>>() + storage::bytes(&shelf.values) + storage::bytes(&shelf.spans);
        self.chunks.iter().map(of).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math;

    #[test]
    fn it_acts_like_a_list_for_each_slot_and_holds_nothing_else() {
        for (seed, slots) in [(1, 3), (2, 70), (3, 1100)] {
            let mut lists = Lists::<u32>::default();
            lists.set_slots(slots);
            let mut plain = vec![Vec::new(); slots];
            for step in 1..20_000 {
                let dice = |site: u64| math::mix(math::mix(seed, step), site) as usize;
                let (slot, value) = (dice(0) % slots, step as u32);
                let row = &mut plain[slot];
                match dice(1) % 8 {
                    0 => {
                        *row = vec![value; dice(2) % 7];
                        lists.set(slot, row);
                    }
                    1..4 if !row.is_empty() => {
                        let at = dice(2) % row.len();
                        assert_eq!(lists.remove(slot, at), row.remove(at));
                    }
                    _ => {
                        row.push(value);
                        lists.push(slot, value);
                    }
                }
            }
            assert!(plain.iter().enumerate().all(|(slot, row)| lists.row(slot) == row));
            assert!(lists.slots().eq((0..slots).filter(|&slot| !plain[slot].is_empty())));
            let held = (0..slots.div_ceil(CHUNK)).flat_map(|chunk| lists.values_of_chunk(chunk));
            assert_eq!(held.filter(|&&value| value != 0).count(), plain.concat().len());
            assert_eq!(lists.counted_bytes(), 4 * plain.concat().len());
        }
    }
}
