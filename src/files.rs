//! Where content, maps and characters are read from: the disk, or memory that an engine filled from its own archives.

use crate::Result;
use crate::error::{bail, ensure, error};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::Read;

/// A source of files.
pub trait Files {
    /// The whole of a file. One of more than `limit` bytes is an error.
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>>;

    /// Whether links lead `path` out of `folder`.
    fn escapes(&self, _path: &str, _folder: &str) -> bool {
        false
    }

    /// One path for all the ways in which links to folders lead to a file. `None` if there is no such file, or if this
    /// source has no links.
    fn real_path(&self, _path: &str) -> Option<String> {
        None
    }
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let failed = |cause: std::io::Error| error!(Io, "cannot read {path}: {cause}");
        let metadata = std::fs::metadata(path).map_err(failed)?;
        ensure!(!metadata.is_dir(), Io, "cannot read {path}: it is a folder");
        ensure!(metadata.is_file(), Io, "cannot read {path}: it is not a regular file");
        check_size(path, metadata.len().try_into().unwrap_or(usize::MAX), limit)?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes)).map_err(failed)?;
        Ok(bytes)
    }

    fn escapes(&self, path: &str, folder: &str) -> bool {
        let real = |path: &str| std::fs::canonicalize(if path.is_empty() { "." } else { path });
        matches!((real(path), real(folder)), (Ok(path), Ok(folder)) if !path.starts_with(&folder))
    }

    fn real_path(&self, path: &str) -> Option<String> {
        let (folder, name) = path.split_at(folder(path).len());
        let real = std::fs::canonicalize(if folder.is_empty() { "." } else { folder }).ok()?.join(name);
        if !real.exists() {
            return None;
        }
        real.into_os_string().into_string().ok()
    }
}

/// Files held in memory, by path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemoryFiles(BTreeMap<String, Vec<u8>>);

/// Starts the key of a link. The link's path follows as it was spelled, and its bytes are the path that it leads to.
const LINK: &str = "link:";

impl MemoryFiles {
    /// Adds a file, or replaces it.
    pub fn insert(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.insert(normalize(path), bytes.into());
    }

    /// Makes one spelling of a path lead to another file.
    pub(crate) fn link(&mut self, path: &str, target: &str) {
        self.0.insert(format!("{LINK}{path}"), target.into());
    }

    fn follow(&self, path: &str) -> String {
        match self.0.get(&format!("{LINK}{path}")) {
            Some(target) => normalize(&String::from_utf8_lossy(target)),
            None => normalize(path),
        }
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let Some(bytes) = self.0.get(&self.follow(path)) else {
            bail!(
                Io,
                "cannot read {path}: it is not among the files given{}",
                crate::error::suggestion(path, self.0.keys())
            );
        };
        check_size(path, bytes.len(), limit)?;
        Ok(bytes.clone())
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Some(self.follow(path)).filter(|real| self.0.contains_key(real))
    }
}

pub(crate) fn check_size(path: &str, size: usize, limit: usize) -> Result<()> {
    ensure!(size <= limit, Limit, "{path} has {size} bytes; the limit for such a file is {limit}");
    Ok(())
}

/// Where the part of `path` that `..` cannot remove ends: after a scheme, a drive or leading slashes.
fn root_length(path: &str) -> usize {
    let scheme = path.find([':', '/', '\\']).filter(|&at| path[at..].starts_with(':')).map_or(0, |at| at + 1);
    path.len() - path[scheme..].trim_start_matches(['/', '\\']).len()
}

pub(crate) fn is_absolute(path: &str) -> bool {
    root_length(path) > 0
}

/// One spelling for each path: forward slashes, and no `.` or needless `..`.
pub(crate) fn normalize(path: &str) -> String {
    let (root, rest) = path.split_at(root_length(path));
    let mut parts = Vec::new();
    for part in rest.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    root.replace('\\', "/") + &parts.join("/")
}

/// The folder of `file`, with its closing separator.
pub(crate) fn folder(file: &str) -> &str {
    &file[..file.rfind(['/', '\\']).map_or(root_length(file), |at| at + 1)]
}

/// The file that `path` means when it is written in `file`.
///
/// After a link to a folder, `..` leads up from where the link points, as it does for the operating system. If there is
/// no such file, it leads up from the link itself.
pub(crate) fn beside(files: &dyn Files, file: &str, path: &str) -> String {
    let joined = if is_absolute(path) { path.into() } else { format!("{}{path}", folder(file)) };
    let plain = normalize(&joined);
    match files.real_path(&joined.replace('\\', "/")) {
        Some(real) if files.real_path(&plain).as_ref() != Some(&real) => real,
        _ => plain,
    }
}

/// The text of a file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, and any line ending.
pub fn text(path: &str, bytes: &[u8]) -> Result<String> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16(&units).map_err(|_| error!(Format, "{path}: the file is not valid UTF-16; save it as UTF-8"))
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => wide(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => wide(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.into()).map_err(|cause| {
            let line = 1 + bytes[..cause.utf8_error().valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            error!(Format, "{path}:{line}: this is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    // Old Windows tools close a text file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}
