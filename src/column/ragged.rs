//! A column in which each agent's row is as long as its own type needs.
//!
//! Each chunk of slots packs its rows in slot order, so neighbours of one type are one slice. A row that is released
//! keeps its room, which makes dying and respawning as the same type free. That room is a cache: neither checksums nor
//! saves see it.

use super::{AnyColumn, CHUNK, Field, Record, fields_of};
use crate::storage::{self, Digest, reusing_clone};
use bytemuck::Pod;
use std::ops::Range;

/// A chunk that is filling up keeps no more room than this, so that long rows cannot take a world past its memory limit.
const MOST_SPARE_BYTES: usize = 16 << 10;

/// The rows of one chunk of slots. `at` counts from the start of the chunk.
pub(crate) struct Rows<T> {
    values: Vec<T>,
    /// How many rows, from the first, have room.
    count: usize,
    /// The length of every row, while `starts` is empty.
    width: usize,
    /// Once rows differ in length: where each starts, and where the last ends.
    starts: Vec<u32>,
    /// A bit for each row that is claimed, and the values in all those.
    claimed: [u64; CHUNK / 64],
    claimed_values: usize,
}

reusing_clone!(Rows<T> { values, count, width, starts, claimed, claimed_values });

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { values: Vec::new(), count: 0, width: 0, starts: Vec::new(), claimed: [0; _], claimed_values: 0 }
    }
}

impl<T: Pod> Rows<T> {
    /// Where a claimed row lies among [`Rows::values`].
    #[inline(always)]
    pub fn range(&self, at: usize) -> Range<usize> {
        match self.starts.get(at..at + 2) {
            Some(bounds) => bounds[0] as usize..bounds[1] as usize,
            None => at * self.width..(at + 1) * self.width,
        }
    }

    #[inline(always)]
    pub fn row(&self, at: usize) -> &[T] {
        &self.values[self.range(at)]
    }

    /// Asks for a row ahead of time.
    #[inline(always)]
    pub fn fetch(&self, at: usize) {
        let start = self.start(at);
        super::fetch!(start; self.values);
        // Its first value may reach into the next cache line.
        crate::simd::prefetch(self.values.as_ptr().wrapping_add(start + 1).cast::<u8>().wrapping_sub(1));
    }

    /// Where a row starts, or for the one after the last where that ends.
    #[inline(always)]
    fn start(&self, at: usize) -> usize {
        self.starts.get(at).map_or(at * self.width, |&start| start as usize)
    }

    /// The first value of a row that has any.
    #[inline(always)]
    pub fn first(&self, at: usize) -> &T {
        &self.values[self.start(at)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, at: usize) -> &mut [T] {
        let range = self.range(at);
        &mut self.values[range]
    }

    #[inline(always)]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// [`Rows::values_mut`], and where each claimed row starts among those.
    #[inline(always)]
    pub fn values_and_places(&mut self) -> (&mut [T], impl Fn(usize) -> usize) {
        let (starts, width) = (&self.starts[..], self.width);
        (&mut self.values, move |at| starts.get(at).map_or(at * width, |&start| start as usize))
    }

    fn is_claimed(&self, at: usize) -> bool {
        self.claimed[at / 64] >> (at % 64) & 1 != 0
    }

    /// Gives a slot a row of `width` zeros, in place of any that it had.
    #[inline]
    pub fn claim(&mut self, at: usize, width: usize) {
        let (end, is_next_of_run) = (self.values.len() + width, at == self.count && width == self.width);
        if is_next_of_run && self.starts.is_empty() && end <= self.values.capacity() && at + 1 < CHUNK {
            self.values.resize(end, T::zeroed());
            self.count += 1;
        } else {
            self.make_row(at, width);
        }
        self.claimed[at / 64] |= 1 << (at % 64);
        self.claimed_values += width;
    }

    #[inline(never)]
    fn make_row(&mut self, at: usize, width: usize) {
        self.release(at);
        if at >= self.count {
            self.append(at, width);
        } else if self.range(at).len() != width {
            self.forget_released_tail();
            if at < self.count {
                self.resize_row(at, width)
            } else {
                self.append(at, width)
            }
            // The room of a large type that has died out is given back.
            self.values.shrink_to(2 * self.values.len() + CHUNK);
        }
    }

    fn release(&mut self, at: usize) {
        if self.is_claimed(at) {
            self.claimed[at / 64] &= !(1 << (at % 64));
            self.claimed_values -= self.range(at).len();
            self.row_mut(at).fill(T::zeroed());
        }
    }

    /// With no rows after it, a row changes its length without moving any.
    fn forget_released_tail(&mut self) {
        while self.count > 0 && !self.is_claimed(self.count - 1) {
            self.count -= 1;
        }
        self.values.truncate(self.start(self.count));
        self.starts.truncate(if self.count == 0 { 0 } else { self.count + 1 });
    }

    fn append(&mut self, at: usize, width: usize) {
        if self.count == 0 {
            self.width = width;
        }
        let stays_even = self.starts.is_empty() && width == self.width && (at == self.count || width == 0);
        let end = self.values.len();
        if !stays_even {
            self.list_starts();
            self.starts.resize(at + 1, end as u32);
            self.starts.push((end + width) as u32);
        }
        self.count = at + 1;
        if end + width > self.values.capacity() {
            // Growing by little would copy a chunk dozens of times as an army spawns.
            self.values.reserve_exact(width + end.min(MOST_SPARE_BYTES / size_of::<T>()));
        }
        self.values.resize(end + width, T::zeroed());
        if self.count == CHUNK {
            self.values.shrink_to_fit();
        }
    }

    fn resize_row(&mut self, at: usize, width: usize) {
        self.list_starts();
        let (old, length) = (self.range(at), self.values.len());
        let new_length = length - old.len() + width;
        storage::resize(&mut self.values, length.max(new_length), T::zeroed());
        self.values.copy_within(old.end..length, old.start + width);
        self.values[old.start..][..width].fill(T::zeroed());
        self.values.truncate(new_length);
        for start in &mut self.starts[at + 1..] {
            *start = *start - old.len() as u32 + width as u32;
        }
    }

    fn list_starts(&mut self) {
        if self.starts.is_empty() {
            self.starts.reserve_exact(CHUNK + 1);
            self.starts.extend((0..=self.count).map(|at| (at * self.width) as u32));
        }
    }

    /// Whether its rows lie where those of another column do, as far as both have any.
    pub fn is_in_line_with<U>(&self, other: &Rows<U>) -> bool {
        self.width == other.width && self.starts == other.starts
    }

    /// Takes on the rows of another column. What they hold is left to the caller to write.
    pub fn copy_shape<U>(&mut self, other: &Rows<U>) {
        storage::resize(&mut self.values, other.values.len(), T::zeroed());
        self.count = other.count;
        self.width = other.width;
        self.starts.clone_from(&other.starts);
        self.claimed = other.claimed;
        self.claimed_values = other.claimed_values;
    }

    /// The first row from `at` on that is claimed, or that is not. `CHUNK` if there is none.
    fn next(&self, mut at: usize, claimed: bool) -> usize {
        while at < CHUNK {
            let word = if claimed { self.claimed[at / 64] } else { !self.claimed[at / 64] };
            if word >> (at % 64) != 0 {
                return at + (word >> (at % 64)).trailing_zeros() as usize;
            }
            at = (at / 64 + 1) * 64;
        }
        CHUNK
    }

    fn digest(&self, digest: &mut Digest) {
        if self.claimed_values == 0 {
            return;
        }
        digest.slice(&self.claimed);
        let mut first = self.next(0, true);
        while first < CHUNK {
            let end = self.next(first, false);
            digest.slice(&self.values[self.range(first).start..self.range(end - 1).end]);
            first = self.next(end, true);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + storage::bytes(&self.values) + storage::bytes(&self.starts)
    }
}

pub(crate) struct Ragged<T> {
    chunks: Vec<Rows<T>>,
}

reusing_clone!(Ragged<T> { chunks });

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: Pod> Ragged<T> {
    /// The row of a slot that has claimed one.
    #[inline(always)]
    pub fn row(&self, slot: usize) -> &[T] {
        self.chunks[slot / CHUNK].row(slot % CHUNK)
    }

    #[inline(always)]
    pub fn row_mut(&mut self, slot: usize) -> &mut [T] {
        self.chunks[slot / CHUNK].row_mut(slot % CHUNK)
    }

    /// Asks for a row ahead of time.
    #[inline(always)]
    pub fn fetch(&self, slot: usize) {
        self.chunks[slot / CHUNK].fetch(slot % CHUNK);
    }

    /// The row of any slot. It is empty if none is claimed.
    #[inline]
    pub fn row_or_empty(&self, slot: usize) -> &[T] {
        match self.chunks.get(slot / CHUNK) {
            Some(rows) if rows.is_claimed(slot % CHUNK) => rows.row(slot % CHUNK),
            _ => &[],
        }
    }

    /// Gives a slot a row of `width` zeros, in place of any that it had.
    #[inline]
    pub fn claim(&mut self, slot: usize, width: usize) {
        self.chunks[slot / CHUNK].claim(slot % CHUNK, width);
    }

    /// Gives each slot the row that `width` says, or none. A row starts with as many of its old values as fit.
    pub fn refit(&mut self, width: impl Fn(usize) -> Option<usize>) {
        for (chunk, rows) in self.chunks.iter_mut().enumerate() {
            let wanted = |at: usize| width(chunk * CHUNK + at);
            if (0..CHUNK).all(|at| wanted(at) == rows.is_claimed(at).then(|| rows.row(at).len())) {
                continue;
            }
            let old = std::mem::take(rows);
            for at in 0..CHUNK {
                let Some(width) = wanted(at) else { continue };
                rows.claim(at, width);
                if old.is_claimed(at) {
                    let kept = width.min(old.row(at).len());
                    rows.row_mut(at)[..kept].copy_from_slice(&old.row(at)[..kept]);
                }
            }
        }
    }

    pub fn chunks(&self) -> &[Rows<T>] {
        &self.chunks
    }

    pub fn chunks_mut(&mut self) -> &mut [Rows<T>] {
        &mut self.chunks
    }

    /// The values in all claimed rows. Unlike the memory that it holds, that is the same on every peer.
    pub fn claimed_values(&self) -> usize {
        self.chunks.iter().map(|rows| rows.claimed_values).sum()
    }
}

impl<T: Record + Sync> AnyColumn for Ragged<T> {
    fn set_slots(&mut self, slots: usize) {
        self.chunks.resize_with(slots.div_ceil(CHUNK), Rows::default);
    }

    fn clear_row(&mut self, slot: usize) {
        self.chunks[slot / CHUNK].release(slot % CHUNK);
    }

    fn row_bytes(&self, slot: usize) -> &[u8] {
        bytemuck::cast_slice(self.row_or_empty(slot))
    }

    fn set_row_bytes(&mut self, slot: usize, bytes: &[u8]) -> bool {
        self.claim(slot, bytes.len() / size_of::<T>());
        bytemuck::cast_slice_mut(self.row_mut(slot)).copy_from_slice(bytes);
        true
    }

    fn value_size(&self) -> usize {
        size_of::<T>()
    }

    fn fields(&self) -> Vec<Field> {
        fields_of::<T>()
    }

    fn digest(&self, digest: &mut Digest) {
        for (chunk, rows) in self.chunks.iter().enumerate() {
            rows.digest(digest.number(chunk as u64));
        }
    }

    fn bytes(&self) -> usize {
        self.chunks.iter().map(Rows::bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math;

    fn digest(column: &Ragged<u32>) -> u64 {
        let mut digest = Digest::default();
        column.digest(&mut digest);
        digest.0
    }

    #[test]
    fn rows_act_like_a_list_for_each_slot_and_their_checksum_has_no_history() {
        for (seed, slots, widths) in [(1, 5, 3), (2, 70, 2), (3, 1100, 4), (4, 130, 1)] {
            let mut column = Ragged::<u32>::default();
            column.set_slots(slots);
            let mut plain = vec![None; slots];
            for step in 0..4000 {
                let dice = |site: u64| math::mix(math::mix(seed, step), site) as usize;
                let slot = dice(0) % slots;
                if dice(1) % 2 == 0 {
                    column.clear_row(slot);
                    plain[slot] = None;
                } else {
                    let row = vec![step as u32 + 1; (dice(2) % widths + 1) % 4];
                    column.claim(slot, row.len());
                    assert!(column.row(slot).iter().all(|&value| value == 0));
                    column.row_mut(slot).copy_from_slice(&row);
                    plain[slot] = Some(row);
                }
            }
            let mut fresh = Ragged::<u32>::default();
            fresh.set_slots(slots);
            for (slot, row) in plain.iter().enumerate() {
                assert_eq!(column.row_or_empty(slot), row.as_deref().unwrap_or_default());
                if let Some(row) = row {
                    fresh.set_row_bytes(slot, bytemuck::cast_slice(row));
                }
            }
            assert_eq!(column.claimed_values(), plain.iter().flatten().map(Vec::len).sum::<usize>());
            assert_eq!(digest(&column), digest(&fresh));
        }
    }
}
