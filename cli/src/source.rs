//! Finds the content and the files that the command line names.

use anyhow::{Result, bail};
use clap::Args;
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use throng::files::{Disk, Files};
use throng::{Checked, Content, LoadOptions, limits};

/// The disk, with a list of the files that were read from it.
#[derive(Default)]
pub struct Inputs(RefCell<Vec<String>>);

impl Inputs {
    pub fn paths(&self) -> Vec<String> {
        self.0.borrow().clone()
    }
}

impl Files for Inputs {
    fn read(&self, path: &str, limit: usize) -> throng::Result<Vec<u8>> {
        let bytes = Disk.read(path, limit)?;
        self.0.borrow_mut().push(path.into());
        Ok(bytes)
    }

    fn escapes(&self, path: &str, folder: &str) -> bool {
        Disk.escapes(path, folder)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Disk.real_path(path)
    }
}

/// What can be changed about content as it is loaded.
#[derive(Args, Default)]
pub struct Changes {
    /// Scale the armies to this total
    #[arg(long, value_name = "N")]
    pub agents: Option<usize>,
    /// Replace the ground with a Moving AI map
    #[arg(long, value_name = "FILE")]
    pub map: Option<String>,
    /// Replace the characters with a glTF file
    #[arg(long, value_name = "FILE")]
    pub character: Option<String>,
}

impl Changes {
    pub fn any(&self) -> bool {
        self.agents.is_some() || self.map.is_some() || self.character.is_some()
    }

    /// Loads a file, or the built-in scenario of that name.
    pub fn load_from(&self, files: &dyn Files, name: &str) -> Result<Arc<Content>> {
        let content = Content::load_from(files, &resolve(name)?, &self.options())?;
        warn(content.warnings());
        Ok(content)
    }

    pub fn check(&self, name: &str) -> Result<Checked> {
        let checked = Content::check(&Disk, &resolve(name)?, &self.options())?;
        warn(checked.warnings.iter().cloned());
        Ok(checked)
    }

    fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.agents = self.agents;
        options.map = self.map.clone();
        options.character_file = self.character.clone();
        options
    }
}

fn warn(warnings: impl Iterator<Item = String>) {
    for warning in warnings {
        eprintln!("warning: {}", crate::output::plain(&warning));
    }
}

fn resolve(name: &str) -> Result<String> {
    let short = |path: &str| path.rsplit([':', '/']).next().unwrap_or(path).trim_end_matches(".toml").to_owned();
    match throng::builtin_scenarios().find(|path| short(path) == name) {
        Some(path) => Ok(path),
        None if name.contains(['.', '/', '\\']) || Path::new(name).exists() => Ok(name.into()),
        None => {
            let known: Vec<String> = throng::builtin_scenarios().map(|path| short(&path)).collect();
            bail!("{name:?} is neither a file nor a built-in scenario; those are {}", known.join(", "))
        }
    }
}

/// A save, a snapshot or a replay.
pub fn read_stored(path: &str) -> Result<Vec<u8>> {
    Ok(Disk.read(path, limits::SNAPSHOT_BYTES.saturating_mul(4))?)
}
