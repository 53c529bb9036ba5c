//! A reliable, ordered stream of messages over packets that may be lost, late, reordered or repeated.
//!
//! A packet is a version byte, postcard for its [`Header`], a piece of the stream, and the low four bytes of the XXH3 of
//! all that. While all that is unconfirmed fits in one packet, every packet repeats it, so a loss costs no round trip.

use crate::error::{ensure, error};
use crate::{Result, math};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

const VERSION: u8 = 1;
/// The most bytes of a packet that are not stream.
const OVERHEAD: usize = 40;
/// The most bytes that are on their way, unconfirmed. It stays under a socket's usual buffer.
const WINDOW: u64 = 96 << 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Header {
    /// Tells a player's connection from that player's earlier ones.
    pub connection: u32,
    /// The bytes of the other side's stream that have arrived with no gap.
    pub confirmed: u64,
    pub offset: u64,
}

pub(super) fn parse(packet: &[u8]) -> Result<(Header, &[u8])> {
    let corrupt = || error!(Format, "the packet is truncated or corrupt");
    let whole = packet.split_last_chunk().filter(|(body, sum)| (math::hash(0, body) as u32).to_le_bytes() == **sum);
    let (&version, body) = whole.and_then(|(body, _)| body.split_first()).ok_or_else(corrupt)?;
    ensure!(version == VERSION, Format, "the packet has version {version}, and this release speaks version {VERSION}");
    postcard::take_from_bytes(body).map_err(|_| corrupt())
}

#[derive(Default)]
pub(super) struct Link {
    pub connection: u32,
    /// The stream from `confirmed` on.
    outgoing: VecDeque<u8>,
    pub confirmed: u64,
    sent: u64,
    incoming: VecDeque<u8>,
    received: u64,
    early: BTreeMap<u64, Vec<u8>>,
    owes_answer: bool,
    /// Seconds since the other side was heard, since it confirmed something, and since a packet left.
    pub silence: f64,
    stalled: f64,
    quiet: f64,
}

impl Link {
    pub fn new(connection: u32) -> Self {
        Self { connection, ..Self::default() }
    }

    /// The length of the stream so far.
    pub fn written(&self) -> u64 {
        self.confirmed + self.outgoing.len() as u64
    }

    pub fn write(&mut self, message: &[u8]) {
        self.outgoing.extend((message.len() as u32).to_le_bytes());
        self.outgoing.extend(message);
    }

    /// The next whole message.
    pub fn read(&mut self, limit: usize) -> Result<Option<Vec<u8>>> {
        if self.incoming.len() < 4 {
            return Ok(None);
        }
        let length = u32::from_le_bytes(std::array::from_fn(|at| self.incoming[at])) as usize;
        ensure!(length <= limit, Limit, "a message has {length} bytes; the limit is {limit}");
        Ok((self.incoming.len() >= 4 + length).then(|| self.incoming.drain(..4 + length).skip(4).collect()))
    }

    pub fn discard_incoming(&mut self) {
        self.incoming.clear();
    }

    pub fn receive(&mut self, header: Header, piece: &[u8]) -> Result<()> {
        let fits = header.confirmed <= self.written()
            && header.offset.saturating_add(piece.len() as u64) <= self.received + WINDOW;
        ensure!(fits, Format, "the packet does not fit its connection's stream");
        if header.confirmed > self.confirmed {
            self.outgoing.drain(..(header.confirmed - self.confirmed) as usize);
            (self.confirmed, self.sent, self.stalled) = (header.confirmed, self.sent.max(header.confirmed), 0.0);
        }
        self.silence = 0.0;
        self.owes_answer |= !piece.is_empty();
        if !piece.is_empty() && (header.offset <= self.received || self.early.len() < 1024) {
            self.early.insert(header.offset, piece.into());
        }
        while let Some(entry) = self.early.first_entry().filter(|entry| *entry.key() <= self.received) {
            let (offset, piece) = entry.remove_entry();
            let fresh = piece.get((self.received - offset) as usize..).unwrap_or_default();
            self.incoming.extend(fresh);
            self.received += fresh.len() as u64;
        }
        Ok(())
    }

    /// Lets time pass. What has gone unconfirmed for `resend` seconds is sent again.
    pub fn wait(&mut self, seconds: f64, resend: f64) {
        (self.silence, self.quiet) = (self.silence + seconds, self.quiet + seconds);
        self.stalled = if self.sent > self.confirmed { self.stalled + seconds } else { 0.0 };
        if self.stalled >= resend {
            (self.sent, self.stalled) = (self.confirmed, 0.0);
        }
        self.owes_answer |= self.quiet >= resend;
    }

    /// The next packet that is due, of at most `size` bytes.
    pub fn packet(&mut self, size: usize) -> Option<Vec<u8>> {
        let (room, end) = ((size - OVERHEAD) as u64, self.written().min(self.confirmed + WINDOW));
        if !std::mem::take(&mut self.owes_answer) && self.sent >= end {
            return None;
        }
        let offset = if end - self.confirmed <= room { self.confirmed } else { self.sent };
        (self.sent, self.quiet) = (end.min(offset + room), 0.0);
        let header = Header { connection: self.connection, confirmed: self.received, offset };
        let mut packet = postcard::to_extend(&header, vec![VERSION]).ok()?;
        packet.extend(self.outgoing.range((offset - self.confirmed) as usize..(self.sent - self.confirmed) as usize));
        packet.extend((math::hash(0, &packet) as u32).to_le_bytes());
        Some(packet)
    }
}
