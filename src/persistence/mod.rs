//! How things are stored. Everything is written as version 2, whose readers give a missing field its default, so adding
//! state takes `#[serde(default)]` and no new reader. [`v1`] turns the files of the first release into version 2.
//!
//! The names of stored structs' fields and of enums' variants are part of the formats.

pub(crate) mod differences;
mod reader;
mod sections;
pub(crate) mod table;
pub(crate) mod v1;

pub(crate) use sections::{Section, Sections};

use crate::error::{bail, ensure, error};
use crate::{Result, math};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The version that every format is written in.
pub(crate) const VERSION: u8 = 2;

/// What a stored thing is called in messages, and the four bytes that it starts with.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub what: &'static str,
    pub magic: &'static [u8; 4],
}

pub(crate) const SNAPSHOT: Format = Format { what: "snapshot", magic: b"THRS" };
pub(crate) const RECORDING: Format = Format { what: "save or replay", magic: b"THRR" };
pub(crate) const TASK_RECORD: Format = Format { what: "task record", magic: b"THRT" };
/// It lies within a recording.
pub(crate) const CONTENT: Format = Format { what: "stored content", magic: b"THRC" };

pub(crate) fn check_version(what: &str, version: u8) -> Result<()> {
    ensure!(
        (1..=VERSION).contains(&version),
        Format,
        "the {what} has format version {version}, and this release reads versions 1 to {VERSION}"
    );
    Ok(())
}

impl Format {
    pub fn header(self) -> Vec<u8> {
        [&self.magic[..], &[VERSION]].concat()
    }

    /// Checks the magic bytes, and returns the version and all that follows it.
    pub fn split(self, bytes: &[u8]) -> Result<(u8, &[u8])> {
        let Some((&version, body)) = bytes.strip_prefix(self.magic).and_then(<[u8]>::split_first) else {
            bail!(Format, "this is not a Throng {}", self.what)
        };
        check_version(self.what, version)?;
        Ok((version, body))
    }

    /// Like [`Format::split`], for what ends in the XXH3 of all before it. That is checked and left out.
    pub fn unseal(self, bytes: &[u8]) -> Result<(u8, &[u8])> {
        let (version, rest) = self.split(bytes)?;
        match rest.split_last_chunk() {
            Some((body, sum)) if math::hash(0, &bytes[..bytes.len() - 8]) == u64::from_le_bytes(*sum) => {
                Ok((version, body))
            }
            _ => bail!(Format, "the {} is truncated or corrupt: its checksum is wrong", self.what),
        }
    }
}

/// MessagePack, with the names of fields.
pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|cause| error!(Internal, "cannot encode: {cause}"))
}

/// MessagePack, with fields by their position. A field that is added must go at the end.
pub(crate) fn encode_compact(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec(value).map_err(|cause| error!(Internal, "cannot encode: {cause}"))
}

/// Decodes all of `bytes`, in either form. `what` names them in an error.
pub(crate) fn decode<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Result<T> {
    let (value, rest) = reader::read(bytes).map_err(|fault| error!(Format, "the {what} {fault}"))?;
    ensure!(rest.is_empty(), Format, "{} stray bytes follow the {what}", rest.len());
    Ok(value)
}
