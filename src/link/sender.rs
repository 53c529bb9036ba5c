//! Keeps the stream until it is confirmed, follows each packet, and sends again only what was lost.
//!
//! While all that is unconfirmed fits in one packet, as it does in play, every packet repeats it. A loss then costs no
//! round trip.

use super::STREAM_WINDOW_BYTES;
use super::congestion::{Congestion, LARGEST_WINDOW};
use super::packet::Receipt;
use super::round_trip::RoundTrip;
use std::collections::VecDeque;
use std::ops::Range;

/// Seconds that a frame counts for at least, so that a link works for a host whose clock stands still.
const SHORTEST_FRAME: f64 = 1e-4;
/// The other side's heartbeats that are missed in an outage. A receipt that was held up by one measures no round trip.
const OUTAGE_HEARTBEATS: f64 = 4.0;

/// A packet on its way.
struct Flight {
    number: u64,
    piece: Range<u64>,
    sent_at: f64,
    arrived: bool,
}

pub(super) struct Sender {
    /// The stream from `start` on, which is at or before `confirmed`.
    stream: Vec<u8>,
    start: u64,
    confirmed: u64,
    /// The first byte that has never been sent.
    sent: u64,
    next_number: u64,
    /// Oldest first.
    flights: VecDeque<Flight>,
    /// Pieces to send again.
    lost: VecDeque<Range<u64>>,
    /// One more than the highest number that has arrived.
    overtaken_below: u64,
    /// Seconds since the link was made, and since a packet was last known to arrive.
    now: f64,
    stalled: f64,
    /// When the last receipt came, and the last moment at which none had for a long time.
    heard_at: f64,
    outage_at: f64,
    /// Whether to send the first unconfirmed piece again, whatever the window.
    probe_due: bool,
    round_trip: RoundTrip,
    congestion: Congestion,
    /// The most unconfirmed bytes that every packet repeats.
    repeated_bytes: u64,
    /// If bytes are repeated only once: the first that has not been.
    repeats_from: Option<u64>,
}

impl Sender {
    pub fn new(packet_bytes: usize) -> Self {
        Self {
            stream: Vec::new(),
            start: 0,
            confirmed: 0,
            sent: 0,
            next_number: 0,
            flights: VecDeque::new(),
            lost: VecDeque::new(),
            overtaken_below: 0,
            now: 0.0,
            stalled: 0.0,
            heard_at: f64::INFINITY,
            outage_at: f64::NEG_INFINITY,
            probe_due: false,
            round_trip: RoundTrip::default(),
            congestion: Congestion::new(packet_bytes),
            repeated_bytes: packet_bytes as u64,
            repeats_from: None,
        }
    }

    pub fn repeat_once(&mut self) {
        self.repeats_from = Some(0);
    }

    pub fn written(&self) -> u64 {
        self.start + self.stream.len() as u64
    }

    pub fn confirmed(&self) -> u64 {
        self.confirmed
    }

    pub fn round_trip(&self) -> f64 {
        self.round_trip.mean()
    }

    pub fn next_number(&self) -> u64 {
        self.next_number
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.stream.extend_from_slice(bytes);
    }

    /// A part of the stream that is not confirmed.
    pub fn bytes(&self, piece: Range<u64>) -> &[u8] {
        &self.stream[(piece.start - self.start) as usize..(piece.end - self.start) as usize]
    }

    /// Whether a receipt speaks only of what was sent.
    pub fn is_possible(&self, receipt: &Receipt) -> bool {
        receipt.confirmed <= self.sent && receipt.next_number <= self.next_number
    }

    /// Takes a receipt that is possible. Its packets are accounted for by the next `wait`, which knows the time.
    pub fn confirm(&mut self, receipt: &Receipt) {
        self.heard_at = self.now;
        self.confirmed = self.confirmed.max(receipt.confirmed);
        self.overtaken_below = self.overtaken_below.max(receipt.next_number);
        for flight in &mut self.flights {
            let covered = flight.piece.end <= receipt.confirmed && flight.number < receipt.next_number;
            flight.arrived |= covered || receipt.lists(flight.number);
        }
        if self.confirmed - self.start > self.written() - self.confirmed {
            // A new allocation, so that the room that a snapshot took is given back.
            self.stream = self.bytes(self.confirmed..self.written()).to_vec();
            self.start = self.confirmed;
        }
    }

    /// Lets a frame pass. If nothing arrives for `resend` seconds, or for longer on a slow line, a probe is sent.
    pub fn wait(&mut self, seconds: f64, resend: f64) {
        let seconds = seconds.max(SHORTEST_FRAME);
        self.now += seconds;
        self.stalled = if self.sent > self.confirmed { self.stalled + seconds } else { 0.0 };
        if self.now - self.heard_at > OUTAGE_HEARTBEATS * resend + seconds {
            self.outage_at = self.now;
        }
        let held_back = self.has_unsent();
        self.settle_arrivals();
        self.settle_losses();
        if self.stalled >= resend.max(self.round_trip.timeout()) {
            self.stalled = 0.0;
            self.probe_due = true;
        }
        self.congestion.start_frame(self.now, seconds, self.round_trip.mean(), held_back);
    }

    fn settle_arrivals(&mut self) {
        for flight in self.flights.iter().filter(|flight| flight.arrived) {
            self.stalled = 0.0;
            self.congestion.note_arrival(flight.sent_at);
            // Only the newest is sure to have been answered at once.
            if flight.number + 1 == self.overtaken_below && flight.sent_at >= self.outage_at {
                self.round_trip.measure(self.now - flight.sent_at);
                self.congestion.note_round_trip(flight.sent_at, self.now);
            }
        }
        self.flights.retain(|flight| !flight.arrived);
    }

    fn settle_losses(&mut self) {
        let timeout = self.round_trip.overtaken_timeout();
        while let Some(oldest) = self.flights.front() {
            let overdue = oldest.number < self.overtaken_below && self.now - oldest.sent_at >= timeout;
            // Probes to a peer that never answers must not pile up.
            let surplus = self.flights.len() as f64 > 2.0 * LARGEST_WINDOW;
            if !overdue && !surplus {
                break;
            }
            self.congestion.note_loss(oldest.sent_at);
            if !self.lost.contains(&oldest.piece) {
                self.lost.push_back(oldest.piece.clone());
            }
            self.flights.pop_front();
        }
        self.lost.retain(|piece| piece.end > self.confirmed);
    }

    /// Where the part of the stream that the receiver has room for ends.
    fn end(&self) -> u64 {
        self.written().min(self.confirmed + STREAM_WINDOW_BYTES)
    }

    fn has_unsent(&self) -> bool {
        self.sent < self.end() || !self.lost.is_empty()
    }

    /// Whether `next_piece` may have something.
    pub fn is_ready(&self) -> bool {
        let is_little = self.written() - self.repetition_start(self.probe_due) <= self.repeated_bytes;
        self.probe_due || (self.has_unsent() && (is_little || self.congestion.allows(self.flights.len())))
    }

    /// Chooses at most `room` bytes for packet `next_number`, and counts them as sent.
    pub fn next_piece(&mut self, room: u64) -> Option<Range<u64>> {
        let probe_due = std::mem::take(&mut self.probe_due);
        let piece = if self.written() - self.repetition_start(probe_due) <= room {
            self.next_repetition(probe_due)?
        } else if probe_due && self.sent > self.confirmed {
            self.confirmed..self.sent.min(self.confirmed + room)
        } else if self.congestion.allows(self.flights.len()) {
            let piece = self.next_lost(room).or_else(|| self.next_fresh(room))?;
            self.congestion.note_sent();
            piece
        } else {
            return None;
        };
        if piece.end > self.sent {
            self.repeats_from = self.repeats_from.and(Some(self.sent));
            self.sent = piece.end;
        }
        let flight = Flight { number: self.next_number, piece: piece.clone(), sent_at: self.now, arrived: false };
        self.flights.push_back(flight);
        self.next_number += 1;
        Some(piece)
    }

    fn repetition_start(&self, probe_due: bool) -> u64 {
        self.repeats_from.filter(|_| !probe_due && self.lost.is_empty()).unwrap_or(0).max(self.confirmed)
    }

    /// What is new and what is to be repeated, if there is a reason to send it.
    fn next_repetition(&mut self, probe_due: bool) -> Option<Range<u64>> {
        let (due, start) = (probe_due || self.has_unsent(), self.repetition_start(probe_due));
        self.lost.clear();
        (due && start < self.written()).then(|| start..self.written())
    }

    fn next_lost(&mut self, room: u64) -> Option<Range<u64>> {
        while let Some(piece) = self.lost.pop_front() {
            let start = piece.start.max(self.confirmed);
            let end = piece.end.min(start + room);
            if end < piece.end {
                self.lost.push_front(end..piece.end);
            }
            if start < end {
                return Some(start..end);
            }
        }
        None
    }

    fn next_fresh(&self, room: u64) -> Option<Range<u64>> {
        (self.sent < self.end()).then(|| self.sent..self.end().min(self.sent + room))
    }
}
