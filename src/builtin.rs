//! The files that are compiled into the library. Their paths start with `builtin:`.

use crate::Result;
use crate::files::Files;

macro_rules! embed {
    ($($path:literal),+ $(,)?) => { &[$(($path, include_bytes!(concat!("../content/", $path)))),+] };
}

const FILES: &[(&str, &[u8])] = embed![
    "figure.glb",
    "figure.toml",
    "soldiers.toml",
    "battle.toml",
    "clash.toml",
    "melee.toml",
    "horde.toml",
    "town.toml",
    "siege-units.toml",
    "siege.toml",
    "outbreak.toml",
    "village.toml",
    "swarm.toml",
    "crowds/walker.toml",
    "crowds/head-on.toml",
    "crowds/circle.toml",
    "crowds/gather.toml",
    "crowds/door.toml",
    "crowds/corner.toml",
    "crowds/corridor.toml",
    "crowds/crush.toml",
    "crowds/stack.toml",
    "crowds/make-way.toml",
    "crowds/heavy.toml",
    "crowds/surround.toml",
    "crowds/bridge.toml",
];

/// The paths of the built-in scenarios.
pub fn builtin_scenarios() -> impl Iterator<Item = String> {
    let plays = |file: &&(&str, &[u8])| str::from_utf8(file.1).is_ok_and(|text| text.contains("[scenario]"));
    FILES.iter().filter(plays).map(|file| format!("builtin:{}", file.0))
}

pub(crate) fn is_builtin(path: &str) -> bool {
    path.starts_with("builtin:")
}

/// The file in `files`, or else the built-in one that `path` names. A recording brings its own copies of these.
pub(crate) fn read(files: &dyn Files, path: &str, limit: usize) -> Result<Vec<u8>> {
    files.read(path, limit).or_else(|error| {
        let name = path.strip_prefix("builtin:").ok_or(error)?;
        Ok(FILES[crate::error::find("built-in file", name, FILES.iter().map(|file| file.0))?].1.into())
    })
}
