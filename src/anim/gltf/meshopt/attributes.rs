//! Attribute streams, of versions 0 and 1.
//!
//! Elements come in blocks. Within one, each byte of the element is stored apart, as differences from the element
//! before, in groups of 16 that take from 0 to 8 bits each.

use super::{Stream, unzigzag};
use crate::Result;
use crate::error::{bail, ensure};

const GROUP: usize = 16;
/// The bytes of an element that share a way of taking differences.
const CHANNEL: usize = 4;
const BLOCK_BYTES: usize = 8192;
const BLOCK_ELEMENTS: usize = 256;

/// How one byte of each element of a block is stored.
#[derive(Clone, Copy)]
enum Packing {
    /// Each group chooses among these numbers of bits.
    Groups([usize; 4]),
    Zeros,
    Literal,
}

const FIRST_VERSION_PACKING: Packing = Packing::Groups([0, 2, 4, 8]);
const PACKINGS: [Packing; 4] =
    [Packing::Groups([0, 1, 2, 4]), Packing::Groups([1, 2, 4, 8]), Packing::Zeros, Packing::Literal];

/// What a channel's differences are taken between.
#[derive(Clone, Copy)]
enum Difference {
    Bytes,
    Shorts,
    /// Exclusive or, rotated left by this many bits.
    Bits(u32),
}

impl Difference {
    fn parse(mode: u8) -> Result<Self> {
        match mode {
            0 => Ok(Self::Bytes),
            1 => Ok(Self::Shorts),
            _ if mode & 15 == 2 => Ok(Self::Bits((mode >> 4).into())),
            _ => bail!(Format, "the meshopt stream has the unknown channel mode {mode}"),
        }
    }

    fn add(self, before: [u8; CHANNEL], code: [u8; CHANNEL]) -> [u8; CHANNEL] {
        match self {
            Self::Bytes => std::array::from_fn(|at| before[at].wrapping_add(unzigzag(code[at].into()) as u8)),
            Self::Shorts => {
                let [before, code] = [before, code].map(bytemuck::cast::<_, [u16; 2]>);
                bytemuck::cast([0, 1].map(|at| before[at].wrapping_add(unzigzag(code[at].into()) as u16)))
            }
            Self::Bits(rotation) => {
                (u32::from_le_bytes(before) ^ u32::from_le_bytes(code).rotate_right(rotation)).to_le_bytes()
            }
        }
    }
}

pub(super) fn decode(mut stream: Stream, count: usize, stride: usize) -> Result<Vec<u8>> {
    let allowed = (CHANNEL..=256).contains(&stride) && stride.is_multiple_of(CHANNEL);
    ensure!(allowed, Format, "a meshopt stride of {stride} is not allowed");
    let channels = stride / CHANNEL;
    let (has_modes, shortest_tail) = match stream.byte()? {
        0xa0 => (false, 32usize),
        0xa1 => (true, 24),
        other => bail!(Format, "the meshopt stream starts with {other:#x}; versions 0 and 1 start with 0xa0 and 0xa1"),
    };
    let modes = stream.take_last(if has_modes { channels } else { 0 })?;
    let mut differences = vec![Difference::Bytes; channels];
    for (difference, &mode) in differences.iter_mut().zip(modes) {
        *difference = Difference::parse(mode)?;
    }
    let mut last: Vec<[u8; CHANNEL]> = stream.take_last(stride)?.as_chunks().0.to_vec();
    stream.take_last(shortest_tail.saturating_sub(stride + modes.len()))?;

    let mut out = vec![0; count * stride];
    let block_elements = (BLOCK_BYTES / stride / GROUP * GROUP).min(BLOCK_ELEMENTS);
    for block in out.chunks_mut(block_elements * stride) {
        let controls = stream.take(modes.len())?;
        for byte in 0..stride {
            let packing = if has_modes { PACKINGS[two_bits(controls, byte)] } else { FIRST_VERSION_PACKING };
            let codes = unpack(&mut stream, packing, block.len() / stride)?;
            for (element, code) in block.chunks_mut(stride).zip(codes) {
                element[byte] = code;
            }
        }
        for (at, word) in block.as_chunks_mut::<CHANNEL>().0.iter_mut().enumerate() {
            let channel = at % channels;
            *word = differences[channel].add(last[channel], *word);
            last[channel] = *word;
        }
    }
    Ok(out)
}

/// One of a list of two-bit numbers, which start at the low end of each byte.
fn two_bits(bytes: &[u8], index: usize) -> usize {
    usize::from(bytes[index / 4] >> (index % 4 * 2) & 3)
}

/// One byte's codes, for a block of `count` elements.
fn unpack(stream: &mut Stream, packing: Packing, count: usize) -> Result<[u8; BLOCK_ELEMENTS]> {
    let mut codes = [0; BLOCK_ELEMENTS];
    match packing {
        Packing::Zeros => {}
        Packing::Literal => codes[..count].copy_from_slice(stream.take(count)?),
        Packing::Groups(choices) => {
            let groups = count.div_ceil(GROUP);
            let header = stream.take(groups.div_ceil(4))?;
            for (index, group) in codes.chunks_mut(GROUP).take(groups).enumerate() {
                unpack_group(stream, choices[two_bits(header, index)], group)?;
            }
        }
    }
    Ok(codes)
}

fn unpack_group(stream: &mut Stream, bits: usize, codes: &mut [u8]) -> Result<()> {
    if bits == 0 {
        return Ok(());
    }
    let packed = stream.take(GROUP * bits / 8)?;
    // A code that is all ones says that the real one follows as a whole byte.
    let escape = u8::MAX >> (8 - bits);
    for (index, code) in codes.iter_mut().enumerate() {
        let bit = index * bits % 8;
        let shift = if bits == 1 { bit } else { 8 - bits - bit };
        *code = packed[index * bits / 8] >> shift & escape;
        if bits < 8 && *code == escape {
            *code = stream.byte()?;
        }
    }
    Ok(())
}
