//! Checks content without the host, which may be the one to supply its characters.

use super::{Content, LoadOptions, load};
use crate::Result;
use crate::files::Files;

/// What is known of content that has no problems.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How many unit types it has.
    pub units: usize,
    /// How many agents its scenario spawns, if it has one.
    pub scenario_agents: Option<usize>,
    /// Those of [`Content::warnings`], and one for each character that is left to the host.
    pub warnings: Vec<String>,
}

impl Content {
    /// Finds the problems that [`Content::load_from`] would, but takes a character with no `file` to be the host's.
    pub fn check(files: &dyn Files, path: &str, options: &LoadOptions) -> Result<Checked> {
        let absent = std::sync::Arc::default();
        let options = LoadOptions { absent_characters: Some(std::sync::Arc::clone(&absent)), ..options.clone() };
        let content = Self::load_from(files, path, &options)?;
        let mut warnings = Vec::from_iter(content.warnings());
        for name in absent.lock().iter() {
            let character = load::key("character", name);
            warnings
                .push(format!("{character} has no `file`, so the host must supply it; its machines are not checked"));
        }
        let scenario_agents = content.scenario_size().map(|(agents, _)| agents);
        Ok(Checked { units: content.units().len(), scenario_agents, warnings })
    }
}
