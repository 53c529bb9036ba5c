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
pub struct Destination {
    given: String,
    /// Where that leads. The file there is replaced, and any link to it stays.
    real: PathBuf,
}

impl Destination {
    fn new(path: &str) -> Result<Self> {
        let real = follow_links(path);
        ensure!(!real.is_symlink(), "cannot write {path}: its links go round in a circle");
        ensure!(!real.exists() || real.is_file(), "cannot write {path}: it is not a regular file");
        let folder = folder_of(&real);
        ensure!(folder.is_dir(), "cannot write {path}: the folder {} does not exist", folder.display());
        let tried = interrupt::deferred(|| stand_in_for(&real)?.close());
        tried.with_context(|| format!("cannot write {path}"))?;
        Ok(Self { given: path.into(), real })
    }

    /// Puts the file in place, and leaves it open for more.
    pub fn write(self, bytes: &[u8]) -> Result<File> {
        let written = interrupt::deferred(|| {
            let mut file = stand_in_for(&self.real)?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&self.real).map_err(|failed| failed.error)
        });
        written.with_context(|| format!("cannot write {}", self.given))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// An empty file beside a path, which nobody can read who cannot read the file that is there.
fn stand_in_for(path: &Path) -> std::io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".throng");
    #[cfg(unix)]
    if let Ok(old) = path.metadata() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        const GROUP_BITS: u32 = 0o070;
        let file = builder.tempfile_in(folder_of(path))?;
        // Only root can give a file away, and others can give it only to their own groups.
        let has_group =
            fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
        let mode = old.mode() & if has_group.is_ok() { 0o777 } else { 0o777 & !GROUP_BITS };
        // A file system without modes refuses this, and has no private files either.
        let _ = file.as_file().set_permissions(std::fs::Permissions::from_mode(mode));
        return Ok(file);
    }
    // Opened like any other new file, so that it gets the user's usual permissions.
    builder.make_in(folder_of(path), |path| File::options().write(true).create_new(true).open(path))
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
    let path = follow_links(path);
    Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
}

/// The end of a chain of links, at which there need not be a file yet.
fn follow_links(path: &str) -> PathBuf {
    let mut path = PathBuf::from(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    path
}
