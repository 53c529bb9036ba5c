//! Writing to the terminal.

use anyhow::{Context, Result};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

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
