//! The container of version 2: named sections, each with a version of its own.
//!
//! After the magic bytes and the version come a byte that is 1 if the payload is deflated, the payload's plain size in
//! four bytes, the payload, and the XXH3 of all that. The payload is MessagePack. All is little-endian.

use super::Format;
use crate::error::{bail, ensure};
use crate::{Result, limits, math, memory};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

const PLAIN: u8 = 0;
const DEFLATED: u8 = 1;
/// The fastest. A leader saves within a frame when a guest joins, and tables are laid out so that it does well.
const DEFLATE_LEVEL: u8 = 1;
/// A payload of fewer bytes is not worth setting a compressor up for.
const LEAST_DEFLATED: usize = 2048;

/// A section's name, and the version that this release writes. Raise that only when a field changes its meaning.
#[derive(Clone, Copy)]
pub(crate) struct Section {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    body: ByteBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sections(BTreeMap<String, Entry>);

impl Sections {
    pub fn put(&mut self, section: Section, value: &impl Serialize) -> Result<()> {
        let body = super::encode(value)?.into();
        self.0.insert(section.name.into(), Entry { version: section.version, body });
        Ok(())
    }

    /// `None` if there is no such section.
    pub fn take<T: DeserializeOwned>(&mut self, section: Section) -> Result<Option<T>> {
        let Section { name, version } = section;
        let Some(entry) = self.0.remove(name) else { return Ok(None) };
        ensure!(
            entry.version <= version,
            Format,
            "section {name:?} has version {}, and this release reads up to version {version}",
            entry.version
        );
        super::decode(&format!("section {name:?}"), &entry.body).map(Some)
    }

    /// Drops a section that has an earlier version, and returns whether there is one of this version or a later one.
    pub fn keep_if_current(&mut self, section: Section) -> bool {
        self.0.retain(|name, entry| name != section.name || entry.version >= section.version);
        self.0.contains_key(section.name)
    }

    /// Refuses a section that was not taken, as all that it holds would be lost.
    pub fn finish(self) -> Result<()> {
        match self.0.keys().next() {
            Some(name) => bail!(Format, "section {name:?} is unknown to this release; a later one may have written it"),
            None => Ok(()),
        }
    }

    pub fn seal(&self, format: Format) -> Result<Vec<u8>> {
        let payload = super::encode(self)?;
        check_size(format, payload.len(), limits::SNAPSHOT_BYTES)?;
        let mut bytes = format.header();
        let deflate = payload.len() >= LEAST_DEFLATED;
        bytes.push(if deflate { DEFLATED } else { PLAIN });
        bytes.extend((payload.len() as u32).to_le_bytes());
        if deflate {
            bytes.extend(miniz_oxide::deflate::compress_to_vec(&payload, DEFLATE_LEVEL));
        } else {
            bytes.extend(payload);
        }
        bytes.extend(math::hash(0, &bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads what [`Format::unseal`] gave. A payload of more than `limit` bytes is refused before it is inflated.
    pub fn read(format: Format, body: &[u8], limit: usize) -> Result<Self> {
        let what = format.what;
        let Some((&[packing, a, b, c, d], packed)) = body.split_first_chunk() else {
            bail!(Format, "the {what} is truncated")
        };
        let size = u32::from_le_bytes([a, b, c, d]) as usize;
        check_size(format, size, limit.min(limits::SNAPSHOT_BYTES))?;
        match packing {
            PLAIN => super::decode(what, packed),
            DEFLATED => {
                // The payload, its sections, and what one of those is decoded to are held at once.
                memory::check_allocator(format_args!("the {what}"), 3 * size)?;
                match miniz_oxide::inflate::decompress_to_vec_with_limit(packed, size) {
                    Ok(payload) => super::decode(what, &payload),
                    Err(cause) => bail!(Format, "the {what} cannot be inflated: {cause}"),
                }
            }
            _ => bail!(Format, "the {what} is packed in a way that this release does not know"),
        }
    }
}

fn check_size(format: Format, size: usize, limit: usize) -> Result<()> {
    ensure!(size <= limit, Limit, "the {} has {size} bytes before compression; the limit is {limit}", format.what);
    Ok(())
}
