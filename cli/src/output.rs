//! Writing to the terminal and to files.

use anyhow::{Context, Result, ensure};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;
use tempfile::NamedTempFile;

/// Prints a report. A reader that has gone away, as `head` does, is no error.
pub fn print(report: impl std::fmt::Display) -> Result<ExitCode> {
    match writeln!(std::io::stdout().lock(), "{report}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print the report"),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// A user's text, with nothing in it that a terminal would act on.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn checksum(sum: u64) -> String {
    format!("{sum:016x}")
}

/// A file that appears whole or not at all. Making it early shows a bad path before the work is done.
pub struct Pending {
    path: String,
    file: NamedTempFile,
}

impl Pending {
    pub fn new(path: &str) -> Result<Self> {
        let target = Path::new(path);
        ensure!(!target.exists() || target.is_file(), "cannot write {path}: it is not a regular file");
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "cannot write {path}: the folder {} does not exist", folder.display());
        // Opened like any other new file, so that it gets the user's usual permissions.
        let open = |path: &Path| std::fs::File::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new()
            .prefix(".throng")
            .make_in(folder, open)
            .with_context(|| format!("cannot write {path}"))?;
        Ok(Self { path: path.into(), file })
    }

    /// Puts the file in place, and leaves it open for more.
    pub fn finish(mut self, bytes: &[u8]) -> Result<std::fs::File> {
        let written = self.file.write_all(bytes).and_then(|()| self.file.as_file().sync_all());
        written
            .and_then(|()| self.file.persist(&self.path).map_err(|failed| failed.error))
            .with_context(|| format!("cannot write {}", self.path))
    }
}
