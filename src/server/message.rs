//! What a server and its clients say to each other. Variants are sent by position, so new ones go at the end.

use crate::Content;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

#[derive(Serialize, Deserialize)]
pub(super) enum ToServer {
    Hello { rules: u32, content: u64 },
    Orders(ByteBuf),
    LookAt([f32; 3]),
    Goodbye,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToClient<'a> {
    Welcome {
        player: u32,
        frame_ticks: u32,
        order_bytes: usize,
    },
    #[serde(borrow)]
    Frame(&'a Bytes),
    Goodbye {
        reason: String,
    },
}

/// A number that two contents have in common only if they are the same.
pub(super) fn mark_of(content: &Content) -> u64 {
    content.fingerprint.iter().fold(0, |mark, (key, &hash)| crate::math::hash(mark ^ hash, key.as_bytes()))
}
