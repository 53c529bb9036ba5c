//! A packet's bytes: a version, postcard for its [`Header`], a piece of the stream, and the low four bytes of the XXH3
//! of all that.

use crate::error::{ensure, error};
use crate::{Result, math};
use serde::{Deserialize, Serialize};

const VERSION: u8 = 3;
/// The connection of a packet that belongs to none, and only claims that its sender leads.
const CLAIM: u32 = 0;
/// The most bytes of a packet that are neither stream nor [`Receipt::arrived`]: the version, a 32-bit and four 64-bit
/// numbers at their longest, a length and the checksum.
const OVERHEAD_BYTES: usize = 1 + 5 + 4 * 10 + 1 + 4;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// Tells a player's connection from that player's earlier ones.
    pub connection: u32,
    /// Counts the packets that carry a piece. A piece that is sent again gets a new number.
    pub(super) number: u64,
    /// Where the piece lies in the stream.
    pub(super) offset: u64,
    pub(super) receipt: Receipt,
}

impl Header {
    /// Whether it could be a connection's first packet.
    pub fn is_opening(&self) -> bool {
        self.offset == 0 && self.receipt.confirmed == 0
    }

    /// The supporters that it claims, if it is a claim.
    pub fn claim(&self) -> Option<u32> {
        (self.connection == CLAIM).then_some(self.number as u32)
    }
}

/// What a packet's sender has received.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The bytes of the stream that have arrived with no gap.
    pub confirmed: u64,
    /// One more than the highest number of a packet that has arrived, or 0.
    pub next_number: u64,
    /// A bit for each packet that has arrived, from the highest number down. It is empty while the stream has no gap.
    pub arrived: Vec<u8>,
}

impl Receipt {
    /// Whether `arrived` has this packet's bit.
    pub fn lists(&self, number: u64) -> bool {
        let Some(bit) = self.next_number.checked_sub(number + 1) else { return false };
        let byte = usize::try_from(bit / 8).ok().and_then(|index| self.arrived.get(index));
        byte.is_some_and(|byte| byte >> (bit % 8) & 1 != 0)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (math::hash(0, bytes) as u32).to_le_bytes()
}

fn seal(mut packet: Vec<u8>) -> Vec<u8> {
    packet.extend(checksum(&packet));
    packet
}

/// The bytes of stream that fit beside `receipt` in a packet of `size` bytes.
pub(super) fn room(size: usize, receipt: &Receipt) -> u64 {
    (size - OVERHEAD_BYTES - receipt.arrived.len()) as u64
}

pub(super) fn build(header: &Header, piece: &[u8]) -> Vec<u8> {
    let mut packet = Vec::with_capacity(OVERHEAD_BYTES + header.receipt.arrived.len() + piece.len());
    packet.push(VERSION);
    // A header has a known length, which is all that the encoding needs.
    let mut packet = postcard::to_extend(header, packet).unwrap_or_default();
    packet.extend_from_slice(piece);
    seal(packet)
}

/// A packet which says that its sender leads so many players, itself included.
pub(crate) fn claim(supporters: u32) -> Vec<u8> {
    let receipt = Receipt { confirmed: 0, next_number: 0, arrived: Vec::new() };
    build(&Header { connection: CLAIM, number: supporters.into(), offset: 0, receipt }, &[])
}

/// Its header, and its piece of the stream.
pub(crate) fn parse(packet: &[u8], most_bytes: usize) -> Result<(Header, &[u8])> {
    ensure!(packet.len() <= most_bytes, Limit, "the packet has {} bytes; the limit is {most_bytes}", packet.len());
    let corrupt = || error!(Format, "the packet is truncated or corrupt");
    let Some((sealed, sum)) = packet.split_last_chunk() else { return Err(corrupt()) };
    if checksum(sealed) != *sum {
        return Err(corrupt());
    }
    let (&version, body) = sealed.split_first().ok_or_else(corrupt)?;
    ensure!(version == VERSION, Format, "the packet has version {version}, and this release speaks version {VERSION}");
    postcard::take_from_bytes(body).map_err(|_| corrupt())
}
