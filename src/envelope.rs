//! The wrapping of everything that is stored or sent whole: four magic bytes, a version byte, a postcard body, and an
//! XXH3 checksum of all that, little-endian.

use crate::error::{ensure, error};
use crate::{Result, math};
use serde::{Deserialize, Serialize};

pub(crate) fn encode(prefix: Vec<u8>, body: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(body, prefix).map_err(|cause| error!(Internal, "cannot encode: {cause}"))
}

/// Decodes all of `bytes`. `what` names them in an error.
pub(crate) fn decode<'a, T: Deserialize<'a>>(what: &str, bytes: &'a [u8]) -> Result<T> {
    let (body, rest) = postcard::take_from_bytes(bytes).map_err(|cause| match cause {
        postcard::Error::DeserializeUnexpectedEnd => error!(Format, "the {what} is truncated"),
        _ => error!(Format, "the {what} is malformed"),
    })?;
    ensure!(rest.is_empty(), Format, "{} stray bytes follow the {what}", rest.len());
    Ok(body)
}

pub(crate) fn seal(magic: &[u8; 4], version: u8, body: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = encode([&magic[..], &[version]].concat(), body)?;
    bytes.extend(math::hash(0, &bytes).to_le_bytes());
    Ok(bytes)
}

/// Checks the magic bytes and the version, and returns what follows them.
pub(crate) fn body<'a>(what: &str, magic: &[u8; 4], version: u8, bytes: &'a [u8]) -> Result<&'a [u8]> {
    ensure!(bytes.starts_with(magic) && bytes.len() > 4, Format, "this is not a Throng {what}");
    ensure!(
        bytes[4] == version,
        Format,
        "the {what} has format version {}, and this release reads version {version}",
        bytes[4]
    );
    Ok(&bytes[5..])
}

pub(crate) fn open<'a, T: Deserialize<'a>>(what: &str, magic: &[u8; 4], version: u8, bytes: &'a [u8]) -> Result<T> {
    let parts = body(what, magic, version, bytes)?.split_last_chunk();
    let sound = parts.filter(|(body, sum)| math::hash(0, &bytes[..5 + body.len()]).to_le_bytes() == **sum);
    decode(what, sound.ok_or_else(|| error!(Format, "the {what} is truncated or corrupt: its checksum is wrong"))?.0)
}
