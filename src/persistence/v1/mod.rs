//! Reads what the first release stored. **These files are frozen.**
//!
//! Version 1 is postcard, which has no names: it is the fields of that release's structs, in their order. Those structs
//! are repeated here, and share no type with the library. Each reader gives version 2, as the second release wrote it,
//! and the present readers take it from there. So the library's own types can change freely.

mod agents;
pub(crate) mod capture;
mod commands;
mod recording;
mod state;

pub(crate) use commands::commands;
pub(crate) use recording::frame;
pub(crate) use state::{snapshot, task_record};

use crate::Result;
use crate::error::{ensure, error};
use serde::de::DeserializeOwned;

/// An outline of each built-in scenario as that release had it, in JSON. A version 1 snapshot has only hashes of its
/// content, and these say what the hashes of built-in definitions stand for.
pub(crate) const BUILTIN_OUTLINES: &str = include_str!("builtin.json");

type Entity = u64;
type Vec2 = [f32; 2];

fn decode<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Result<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|cause| match cause {
        postcard::Error::DeserializeUnexpectedEnd => error!(Format, "the {what} is truncated"),
        _ => error!(Format, "the {what} is malformed"),
    })?;
    ensure!(rest.is_empty(), Format, "{} stray bytes follow the {what}", rest.len());
    Ok(value)
}
