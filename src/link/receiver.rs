//! Puts the other side's stream back in order, and remembers which packets have arrived.

use super::STREAM_WINDOW_BYTES;
use super::packet::Receipt;
use std::collections::{BTreeMap, VecDeque};

/// The packets that a receipt lists. They are six frames of the fastest transfer, so that lost receipts cost nothing.
const LISTED_PACKETS: usize = 512;
/// What holding a piece costs beside its bytes: about an entry of the map and an allocation.
const HOLDING_BYTES: usize = 64;
/// The most memory for pieces that came early. Honest pieces overlap little, so only a hostile sender reaches it.
const MOST_EARLY_BYTES: usize = 2 * STREAM_WINDOW_BYTES as usize;

#[derive(Default)]
pub(super) struct Receiver {
    /// The stream up to `received`. The first `consumed` bytes here have been read.
    ordered: Vec<u8>,
    consumed: usize,
    received: u64,
    /// Pieces beyond a gap, by offset.
    early: BTreeMap<u64, Vec<u8>>,
    early_bytes: usize,
    next_number: u64,
    /// Whether each packet has arrived, from `next_number - 1` down.
    arrived: VecDeque<bool>,
}

impl Receiver {
    pub fn unread(&self) -> &[u8] {
        &self.ordered[self.consumed..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
        if self.consumed > self.unread().len() {
            // A new allocation, so that the room that a snapshot took is given back.
            self.ordered = self.unread().to_vec();
            self.consumed = 0;
        }
    }

    pub fn fits(&self, offset: u64, piece: &[u8]) -> bool {
        offset.saturating_add(piece.len() as u64) <= self.received + STREAM_WINDOW_BYTES
    }

    /// Takes a piece that fits.
    pub fn take(&mut self, number: u64, offset: u64, piece: &[u8]) {
        if offset <= self.received {
            self.append(offset, piece);
            self.close_gaps();
        } else if !self.hold(offset, piece) {
            return;
        }
        self.note_arrival(number);
    }

    fn append(&mut self, offset: u64, piece: &[u8]) {
        let known = usize::try_from(self.received - offset).unwrap_or(usize::MAX);
        let fresh = piece.get(known..).unwrap_or_default();
        self.ordered.extend_from_slice(fresh);
        self.received += fresh.len() as u64;
    }

    fn close_gaps(&mut self) {
        while let Some(entry) = self.early.first_entry()
            && *entry.key() <= self.received
        {
            let (offset, piece) = entry.remove_entry();
            self.early_bytes -= piece.len() + HOLDING_BYTES;
            self.append(offset, &piece);
        }
    }

    /// Keeps a piece that came early, and says whether there was room.
    fn hold(&mut self, offset: u64, piece: &[u8]) -> bool {
        if self.early.get(&offset).is_some_and(|held| held.len() >= piece.len()) {
            return true;
        }
        if self.early_bytes + piece.len() + HOLDING_BYTES > MOST_EARLY_BYTES {
            return false;
        }
        self.early_bytes += piece.len() + HOLDING_BYTES;
        if let Some(shorter) = self.early.insert(offset, piece.into()) {
            self.early_bytes -= shorter.len() + HOLDING_BYTES;
        }
        true
    }

    fn note_arrival(&mut self, number: u64) {
        let next_number = self.next_number.max(number.saturating_add(1));
        let newer = (next_number - self.next_number).min(LISTED_PACKETS as u64);
        for _ in 0..newer {
            self.arrived.push_front(false);
        }
        self.arrived.truncate(LISTED_PACKETS);
        self.next_number = next_number;
        let age = usize::try_from(next_number - 1 - number.min(next_number - 1)).unwrap_or(usize::MAX);
        if let Some(arrived) = self.arrived.get_mut(age) {
            *arrived = true;
        }
    }

    pub fn receipt(&self) -> Receipt {
        let mut arrived = Vec::new();
        if !self.early.is_empty() {
            arrived.resize(self.arrived.len().div_ceil(8), 0);
            for (bit, &has_arrived) in self.arrived.iter().enumerate() {
                arrived[bit / 8] |= u8::from(has_arrived) << (bit % 8);
            }
        }
        Receipt { confirmed: self.received, next_number: self.next_number, arrived }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_pieces_beyond_a_gap_take_bounded_memory_and_the_stream_still_goes_on() {
        let mut receiver = Receiver::default();
        let piece = vec![7; 60_000];
        for number in 0..1000 {
            receiver.take(number, 1 + number, &piece);
        }
        assert!(receiver.early.values().map(Vec::len).sum::<usize>() <= MOST_EARLY_BYTES);
        let receipt = receiver.receipt();
        assert!(receipt.lists(0) && !receipt.lists(999), "only what is held may be confirmed");

        receiver.take(u64::MAX, 0, &[7]);
        assert!(receiver.unread().len() > piece.len());
        assert_eq!(receiver.early_bytes, 0);
    }
}
