//! The files that a command writes. Each is checked before the work starts, and appears whole or not at all.

use crate::interrupt;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The longest chain of links that is followed, as on Linux.
const MOST_LINKS: usize = 40;

/// Hands out destinations that are neither an input nor each other.
pub struct Destinations {
    inputs: Vec<String>,
    /// What goes to each path.
    taken: Vec<(&'static str, String)>,
}

impl Destinations {
    pub fn sparing(inputs: Vec<String>) -> Self {
        Self { inputs, taken: Vec::new() }
    }

    /// Adds an input that later destinations must not be.
    pub fn spare(&mut self, input: &str) {
        self.inputs.push(input.into());
    }

    /// `what` names the output in messages.
    pub fn add(&mut self, what: &'static str, path: &str) -> Result<Destination> {
        if let Some(input) = self.inputs.iter().find(|input| is_same_file(input, path)) {
            bail!("cannot write {what} to {path}: that would replace {input}, which is read; choose another file");
        }
        if let Some((other, other_path)) = self.taken.iter().find(|taken| is_same_file(&taken.1, path)) {
            bail!("{other} {other_path} and {what} {path} are the same file; give each its own");
        }
        self.taken.push((what, path.into()));
        Destination::new(path)
    }

    pub fn add_optional(&mut self, what: &'static str, path: &Option<String>) -> Result<Option<Destination>> {
        path.as_deref().map(|path| self.add(what, path)).transpose()
    }
}

/// A path that could be written to when the command started.
pub struct Destination(String);

impl Destination {
    fn new(path: &str) -> Result<Self> {
        let target = Path::new(path);
        ensure!(!target.exists() || target.is_file(), "cannot write {path}: it is not a regular file");
        let folder = folder_of(target);
        ensure!(folder.is_dir(), "cannot write {path}: the folder {} does not exist", folder.display());
        let tried = interrupt::deferred(|| temporary_file(folder)?.close());
        tried.with_context(|| format!("cannot write {path}"))?;
        Ok(Self(path.into()))
    }

    /// Puts the file in place, and leaves it open for more.
    pub fn write(self, bytes: &[u8]) -> Result<File> {
        let written = interrupt::deferred(|| {
            let mut file = temporary_file(folder_of(Path::new(&self.0)))?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&self.0).map_err(|failed| failed.error)
        });
        written.with_context(|| format!("cannot write {}", self.0))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_file(folder: &Path) -> std::io::Result<NamedTempFile> {
    // Opened like any other new file, so that it gets the user's usual permissions.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    tempfile::Builder::new().prefix(".throng").make_in(folder, open)
}

/// Whether two paths lead to one file, which need not exist yet.
fn is_same_file(a: &str, b: &str) -> bool {
    // Comparing opens the files, which would block on a pipe.
    if Path::new(a).is_file() && Path::new(b).is_file() {
        return same_file::is_same_file(a, b).unwrap_or(false);
    }
    let (Some(a), Some(b)) = (place_of(a), place_of(b)) else { return false };
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    a == b || (ignores_case && a.as_os_str().eq_ignore_ascii_case(&b))
}

/// Where a path leads, with all links followed.
fn place_of(path: &str) -> Option<PathBuf> {
    let mut path = PathBuf::from(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
}
