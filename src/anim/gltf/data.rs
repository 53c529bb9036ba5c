//! Reads accessors. Buffers are fetched only when an accessor needs them, and no count is trusted before it is checked.

use super::schema::{Accessor, SparsePart};
use super::{File, meshopt};
use crate::error::{bail, ensure, error, item};
use crate::{Result, files, limits};
use base64::Engine;
use std::cell::OnceCell;

pub(super) const FLOAT: usize = 5126;

fn cached(cell: &OnceCell<Vec<u8>>, load: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => load().map(|bytes| cell.get_or_init(|| bytes).as_slice()),
    }
}

/// A number format: its size in bytes, how to read it, and the value that stands for 1 when it is normalised.
type Component = (usize, fn(&[u8]) -> f64, f64);

fn component(code: usize) -> Result<Component> {
    use bytemuck::pod_read_unaligned as read;
    Ok(match code {
        5120 => (1, |bytes| read::<i8>(bytes).into(), 127.0),
        5121 => (1, |bytes| read::<u8>(bytes).into(), 255.0),
        5122 => (2, |bytes| read::<i16>(bytes).into(), 32767.0),
        5123 => (2, |bytes| read::<u16>(bytes).into(), 65535.0),
        5125 => (4, |bytes| read::<u32>(bytes).into(), u32::MAX.into()),
        FLOAT => (4, |bytes| read::<f32>(bytes).into(), 1.0),
        _ => bail!(Format, "componentType {code} is not one that glTF defines"),
    })
}

/// What one of an accessor's stored numbers stands for.
pub(super) fn normalize(accessor: &Accessor, number: f64) -> f64 {
    if !accessor.normalized {
        return number;
    }
    match component(accessor.component_type) {
        Ok((_, _, one)) if one > 1.0 => (number / one).max(-1.0),
        _ => number,
    }
}

impl File<'_> {
    pub(super) fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let Some((_, encoded)) = uri.split_once(";base64,") else { bail!(Format, "its data URI is not base64") };
            let digits: Vec<u8> = encoded.bytes().filter(|&byte| byte != b'=' && !byte.is_ascii_whitespace()).collect();
            let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(digits);
            return decoded.map_err(|cause| error!(Format, "its data URI is broken: {cause}"));
        }
        let fetch = |relative: &str| {
            let path = files::beside(self.files, self.path, relative);
            let outside = files::is_absolute(relative)
                || files::normalize(relative).split('/').next() == Some("..")
                || self.files.escapes(&path, files::folder(self.path));
            ensure!(
                !outside || self.options.allow_outside_folder,
                Refused,
                "{relative:?} lies outside the file's folder; move it there, or allow this in the load options"
            );
            self.files.read(&path, limits::ASSET_BYTES)
        };
        // Some exporters leave a literal % unescaped.
        fetch(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
            .or_else(|first| fetch(uri).map_err(|_| first))
    }

    fn buffer_part(&self, index: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = match (&item("buffer", &self.document.buffers, index)?.uri, self.binary) {
            (Some(uri), _) => cached(&self.buffers[index], || self.fetch(uri))
                .map_err(|error| error.at(format_args!("buffer {index}")))?,
            (None, Some(binary)) if index == 0 => binary,
            (None, _) => bail!(Format, "buffer {index} has no data"),
        };
        let part = bytes.get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| {
            error!(Format, "{length} bytes at {offset} run past the {} bytes of buffer {index}", bytes.len())
        })
    }

    /// Its bytes, and its stride if it has one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item("bufferView", &self.document.buffer_views, index)?;
        let bytes = match &view.extensions.meshopt {
            Some(info) => cached(&self.views[index], || {
                self.spend(info.count.saturating_mul(info.byte_stride) / 4)?;
                meshopt::decode(self.buffer_part(info.buffer, info.byte_offset, info.byte_length)?, info)
            }),
            None => self.buffer_part(view.buffer, view.byte_offset, view.byte_length),
        };
        Ok((
            bytes.map_err(|error| error.at(format_args!("bufferView {index}")))?,
            view.byte_stride.filter(|&stride| stride > 0),
        ))
    }

    /// Counts floats against the file's allowance, since many channels may name one large accessor.
    pub fn spend(&self, floats: usize) -> Result<()> {
        let left = self.allowance.get().checked_sub(floats);
        self.allowance.set(
            left.ok_or_else(|| error!(Limit, "the file claims far more data than it holds, or than the limit allows"))?,
        );
        Ok(())
    }

    fn numbers(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        width: usize,
        code: usize,
    ) -> Result<impl Iterator<Item = f64>> {
        let (size, read, _) = component(code)?;
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(size * width);
        ensure!(stride >= size * width, Format, "bufferView {view} has a stride of {stride}, less than one element");
        let end = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset).saturating_add(size * width);
        ensure!(end <= bytes.len(), Format, "{count} elements run past the {} bytes of bufferView {view}", bytes.len());
        Ok((0..count * width).map(move |at| read(&bytes[offset + at / width * stride + at % width * size..][..size])))
    }

    /// The floats of an accessor whose elements have the given type, such as "VEC3", of `width` numbers.
    pub fn floats(&self, index: usize, shape: &str, width: usize) -> Result<Vec<f32>> {
        let accessor = item("accessor", &self.document.accessors, index)?;
        self.read(accessor, shape, width).map_err(|error| error.at(format_args!("accessor {index}")))
    }

    fn read(&self, accessor: &Accessor, shape: &str, width: usize) -> Result<Vec<f32>> {
        let Accessor { count, component_type: code, .. } = *accessor;
        ensure!(accessor.shape == shape, Format, "its type is {}, but {shape} is needed", accessor.shape);
        component(code)?;
        let scaled = |number: f64| normalize(accessor, number) as f32;
        let dense = accessor
            .buffer_view
            .map(|view| self.numbers(view, accessor.byte_offset, count, width, code))
            .transpose()?;
        self.spend(count.saturating_mul(width))?;
        let mut floats = dense.map_or_else(|| vec![0.0; count * width], |numbers| numbers.map(scaled).collect());
        if let Some(sparse) = &accessor.sparse {
            ensure!(sparse.count <= count, Format, "it has {count} elements but {} sparse ones", sparse.count);
            let part = |part: &SparsePart, width, code| {
                self.numbers(part.buffer_view, part.byte_offset, sparse.count, width, code)
            };
            let mut values = part(&sparse.values, width, code)?;
            for element in part(&sparse.indices, 1, sparse.indices.component_type)? {
                ensure!(
                    element >= 0.0 && element < count as f64,
                    Format,
                    "sparse index {element} is out of range: there are {count}"
                );
                floats[element as usize * width..][..width]
                    .iter_mut()
                    .zip(&mut values)
                    .for_each(|(out, x)| *out = scaled(x));
            }
        }
        Ok(floats)
    }
}
