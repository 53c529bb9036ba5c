//! Recordings: the content, a snapshot, and then each tick's commands and checksum. A save is one with no ticks.
//!
//! After `THRR` and a version byte come frames. Each is its length as four bytes, a MessagePack body, and the low four
//! bytes of the body's XXH3, so a file that was cut off is good up to its last whole frame.
//!
//! Nothing is ever taken back out of a recording. A rollback adds a frame that says how many before it no longer count.

mod recorder;
pub(super) mod relative;
mod replay;

pub use replay::{Replay, ReplayStep};

pub(super) use recorder::{Mark, Recorder};

use crate::content::Bundle;
use crate::error::{bail, ensure, error};
use crate::persistence::{self, CONTENT, RECORDING, Section, Sections};
use crate::{Content, Result, limits, math, memory};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::sync::Arc;

const WHAT: &str = RECORDING.what;
const BUNDLE: Section = Section { name: "bundle", version: 1 };
/// A tick of fewer bytes is not worth setting a compressor up for.
const LEAST_PACKED: usize = 256;
const DEFLATE_LEVEL: u8 = 3;

/// One player's commands in a row, as a batch has them after its version byte.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    #[serde(default, skip_serializing_if = "is_zero")]
    player: u32,
    commands: ByteBuf,
    /// Whether the game's own state in them is stored as in `relative`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    relative: bool,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
enum Frame {
    /// The start, and each later restore or reload.
    State { rules: u32, content: Option<ByteBuf>, snapshot: ByteBuf },
    Tick {
        /// Those given before the tick, and those given in its rules window.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        commands: Vec<Batch>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        rules: Vec<Batch>,
        checksum: u64,
    },
    /// The recording was stopped, and not cut off. It has the commands that were given after the last tick.
    End { commands: Vec<Batch> },
    /// The game goes on as it was before the last so many frames.
    Rewind(u64),
    /// The size of another frame's body, and that body deflated.
    Packed(u32, ByteBuf),
}

impl Frame {
    /// How the body of a `Rewind` starts: a map of one entry, with a key of six bytes.
    const REWIND: &[u8] = b"\x81\xa6Rewind";

    fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        let mut body = persistence::encode(self)?;
        // A state is compressed already.
        if (LEAST_PACKED..=limits::SNAPSHOT_BYTES).contains(&body.len()) && !matches!(self, Self::State { .. }) {
            let deflated = miniz_oxide::deflate::compress_to_vec(&body, DEFLATE_LEVEL);
            let packed = persistence::encode(&Self::Packed(body.len() as u32, deflated.into()))?;
            body = std::cmp::min_by_key(body, packed, Vec::len);
        }
        let length = u32::try_from(body.len()).map_err(|_| error!(Limit, "a frame of the recording passes 4 GB"))?;
        out.extend(length.to_le_bytes());
        out.extend(&body);
        out.extend((math::hash(0, &body) as u32).to_le_bytes());
        Ok(())
    }

    /// Splits off the next frame's body and checksum, unless the bytes end before they do.
    fn split(bytes: &[u8]) -> Option<(&[u8], &[u8; 4], &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (sum, rest) = rest.split_first_chunk()?;
        Some((body, sum, rest))
    }

    /// The next frame, unpacked, or `None` if the bytes end before it does.
    fn read(version: u8, bytes: &mut &[u8]) -> Result<Option<Self>> {
        let Some((body, sum, rest)) = Self::split(bytes) else { return Ok(None) };
        // A crash can also leave the end of a file filled with zeros.
        if u32::from_le_bytes(*sum) != math::hash(0, body) as u32 {
            ensure!(rest.iter().all(|&byte| byte == 0), Format, "the {WHAT} is corrupt: a frame's checksum is wrong");
            return Ok(None);
        }
        *bytes = rest;
        let frame = match version {
            1 => persistence::decode("frame", &persistence::v1::frame(body)?)?,
            _ => persistence::decode("frame", body)?,
        };
        let Self::Packed(size, deflated) = frame else { return Ok(Some(frame)) };
        let size = size as usize;
        crate::files::check_size("a packed frame", size, limits::SNAPSHOT_BYTES)?;
        memory::check_allocator("a packed frame", 2 * size)?;
        match miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, size) {
            Ok(body) => persistence::decode("frame", &body).map(Some),
            Err(cause) => bail!(Format, "a frame of the {WHAT} cannot be inflated: {cause}"),
        }
    }
}

fn seal_content(bundle: &Bundle) -> Result<ByteBuf> {
    let mut sections = Sections::default();
    sections.put(BUNDLE, bundle)?;
    Ok(sections.seal(CONTENT)?.into())
}

fn load_content(sealed: &[u8]) -> Result<Arc<Content>> {
    let mut sections = Sections::read(CONTENT, CONTENT.unseal(sealed)?.1, limits::SNAPSHOT_BYTES)?;
    let bundle: Bundle = sections.take(BUNDLE)?.ok_or_else(|| error!(Format, "the {WHAT} has lost its content"))?;
    sections.finish()?;
    bundle.load().map_err(|error| error.at("its stored content"))
}

/// A recording's first frame.
pub(super) struct Start {
    pub snapshot: ByteBuf,
    content: Option<ByteBuf>,
    version: u8,
    rules: u32,
    /// Where the next frame is.
    next: usize,
}

impl Start {
    fn read(bytes: &[u8]) -> Result<Self> {
        let (version, mut rest) = RECORDING.split(bytes)?;
        let Some(Frame::State { rules, content, snapshot }) = Frame::read(version, &mut rest)? else {
            bail!(Format, "the {WHAT} is truncated or corrupt before the end of its first snapshot")
        };
        Ok(Self { snapshot, content, version, rules, next: bytes.len() - rest.len() })
    }

    /// `None` if its host built the characters.
    pub fn load_content(&self) -> Result<Option<Arc<Content>>> {
        self.content.as_ref().map(|sealed| load_content(sealed)).transpose()
    }
}

/// The start of a recording, or `None` if these bytes are something else.
pub(super) fn start_of(bytes: &[u8]) -> Result<Option<Start>> {
    bytes.starts_with(RECORDING.magic).then(|| Start::read(bytes)).transpose()
}
