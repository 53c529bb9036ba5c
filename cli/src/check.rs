//! `throng check`.

use crate::output;
use crate::source::Changes;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// A content file, or a built-in scenario
    file: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let checked = options.changes.check(&options.file)?;
    let scenario =
        checked.scenario_agents.map_or("no scenario".into(), |agents| format!("a scenario of {agents} agents"));
    output::print(format_args!(
        "{}: no problems ({} unit types, {scenario})",
        output::plain(&options.file),
        checked.units
    ))
}
