//! What the peers of a session say to each other. Variants are sent by position, so new ones go at the end.

use super::link::Link;
use crate::Result;
use crate::error::{ensure, error};
use serde::{Deserialize, Serialize};

/// All that happens at one tick. Once the leader has sealed it, it never changes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Turn {
    pub tick: u64,
    /// A bit for each player in the session.
    pub players: u64,
    /// Players and their encoded commands.
    pub batches: Vec<(u32, Vec<u8>)>,
}

/// A checksum of each part of a world after `.0` ticks.
pub(super) type Check = (u64, [u64; 8]);

#[derive(Serialize, Deserialize)]
pub(super) enum ToLeader {
    Hello {
        rules: u32,
    },
    /// The sender will give no more commands for ticks up to this one.
    Input {
        tick: u64,
        commands: Vec<u8>,
    },
    Diverged {
        tick: u64,
        parts: u32,
    },
    WantSnapshot,
    Goodbye {
        reason: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToGuest {
    /// The turns from the snapshot's tick on follow it.
    Snapshot {
        bytes: Vec<u8>,
        input_delay: u32,
        checksum_interval: u32,
    },
    Turn(Turn),
    Check(Check),
    Late(u64),
    Goodbye {
        reason: String,
    },
}

pub(super) fn send(link: &mut Link, message: &impl Serialize) {
    // Every message has a known length, which is all that the encoding needs.
    link.write(&postcard::to_stdvec(message).unwrap_or_default());
}

pub(super) fn next<T: serde::de::DeserializeOwned>(link: &mut Link, limit: usize) -> Result<Option<T>> {
    let Some(bytes) = link.read(limit)? else { return Ok(None) };
    let (message, rest) = postcard::take_from_bytes(&bytes).map_err(|_| error!(Format, "the message is malformed"))?;
    ensure!(rest.is_empty(), Format, "{} stray bytes follow the message", rest.len());
    Ok(Some(message))
}
