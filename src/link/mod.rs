//! A reliable, ordered stream of messages over packets that may be lost, late, reordered or repeated.
//!
//! Each message is its length, in four bytes, and then its bytes. The `sender` decides what leaves and when, within what
//! `congestion` allows, and the `receiver` puts the other side's stream back in order.

mod clock;
mod congestion;
mod packet;
mod receiver;
mod round_trip;
mod sender;

pub(crate) use clock::Clock;
pub(crate) use packet::{Header, claim, parse};

use crate::Result;
use crate::error::{ensure, error};
use receiver::Receiver;
use sender::Sender;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

/// The largest packet that any options allow.
pub(crate) const LARGEST_PACKET: usize = 65_000;
/// Closed connections whose stray packets are still told apart from a new player's.
const REMEMBERED: usize = 1024;
/// How far a sender may run ahead of the first byte that is missing, which bounds what a receiver holds out of order.
/// It is over a second of the fastest transfer, so that a piece can be lost several times without stopping the rest.
const STREAM_WINDOW_BYTES: u64 = 8 << 20;

pub(crate) struct Link {
    pub connection: u32,
    /// Seconds since the other side was heard.
    pub silence: f64,
    /// Whether the other side has ever been heard.
    pub answered: bool,
    sender: Box<Sender>,
    receiver: Receiver,
    packet_bytes: usize,
    owes_answer: bool,
    /// Seconds since a packet left.
    quiet: f64,
}

impl Link {
    pub fn new(connection: u32, packet_bytes: usize) -> Self {
        Self {
            connection,
            silence: 0.0,
            answered: false,
            sender: Box::new(Sender::new(packet_bytes)),
            receiver: Receiver::default(),
            packet_bytes,
            owes_answer: false,
            quiet: 0.0,
        }
    }

    /// For a steady stream of large messages: a packet repeats the last one's piece, and not all that is unconfirmed.
    pub fn repeating_once(mut self) -> Self {
        self.sender.repeat_once();
        self
    }

    /// The length of the stream so far.
    pub fn written(&self) -> u64 {
        self.sender.written()
    }

    /// How much of the stream is known to have arrived with no gap.
    pub fn confirmed(&self) -> u64 {
        self.sender.confirmed()
    }

    /// Its mean, in seconds.
    pub fn round_trip(&self) -> f64 {
        self.sender.round_trip()
    }

    pub fn is_flushed(&self) -> bool {
        self.confirmed() == self.written()
    }

    pub fn write(&mut self, message: &[u8]) {
        self.sender.write(&(message.len() as u32).to_le_bytes());
        self.sender.write(message);
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.write(&encode(message));
    }

    /// The next whole message, decoded.
    pub fn next<T: serde::de::DeserializeOwned>(&mut self, limit: usize) -> Result<Option<T>> {
        self.read(limit)?.map(|bytes| decode(&bytes)).transpose()
    }

    /// The next whole message.
    pub fn read(&mut self, limit: usize) -> Result<Option<Vec<u8>>> {
        let Some((length, rest)) = self.receiver.unread().split_first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        ensure!(length <= limit, Limit, "a message has {length} bytes; the limit is {limit}");
        let Some(message) = rest.get(..length) else { return Ok(None) };
        let message = message.to_vec();
        self.receiver.consume(size_of::<u32>() + length);
        Ok(Some(message))
    }

    pub fn discard_incoming(&mut self) {
        self.receiver.consume(self.receiver.unread().len());
    }

    pub fn receive(&mut self, header: &Header, piece: &[u8]) -> Result<()> {
        let fits = self.sender.is_possible(&header.receipt) && self.receiver.fits(header.offset, piece);
        ensure!(fits, Format, "the packet does not fit its connection's stream");
        self.silence = 0.0;
        self.answered = true;
        self.sender.confirm(&header.receipt);
        if !piece.is_empty() {
            self.receiver.take(header.number, header.offset, piece);
            self.owes_answer = true;
        }
        Ok(())
    }

    /// Lets a frame pass. A link that has nothing to say sends a packet every `resend` seconds, to show that it lives.
    pub fn wait(&mut self, seconds: f64, resend: f64) {
        self.silence += seconds;
        self.quiet += seconds;
        self.owes_answer |= self.quiet >= resend;
        self.sender.wait(seconds, resend);
    }

    /// The next packet that is due.
    pub fn packet(&mut self) -> Option<Vec<u8>> {
        if !self.owes_answer && !self.sender.is_ready() {
            return None;
        }
        let receipt = self.receiver.receipt();
        let number = self.sender.next_number();
        let piece = self.sender.next_piece(packet::room(self.packet_bytes, &receipt));
        if piece.is_none() && !self.owes_answer {
            return None;
        }
        self.owes_answer = false;
        self.quiet = 0.0;
        let piece = piece.unwrap_or(self.confirmed()..self.confirmed());
        let header = Header { connection: self.connection, number, offset: piece.start, receipt };
        Some(packet::build(&header, self.sender.bytes(piece)))
    }
}

/// The connections that have been closed lately.
#[derive(Default)]
pub(crate) struct Closed(VecDeque<u32>);

impl Closed {
    pub fn add(&mut self, link: &Link) {
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(link.connection);
    }

    /// Whether a packet opens a new connection.
    pub fn admits(&self, header: &Header) -> bool {
        header.is_opening() && header.claim().is_none() && !self.0.contains(&header.connection)
    }
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    // Every message has a known length, which is all that the encoding needs.
    postcard::to_stdvec(message).unwrap_or_default()
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let (message, rest) = postcard::take_from_bytes(bytes).map_err(|_| error!(Format, "the message is malformed"))?;
    ensure!(rest.is_empty(), Format, "{} stray bytes follow the message", rest.len());
    Ok(message)
}

/// A name for a connection, a session or a term. It is never 0, and no result depends on it.
pub(crate) fn random_number() -> u32 {
    RandomState::new().hash_one(0) as u32 | 1
}
