//! Keeps the promises of each release, whose header and programs are frozen in a folder named for its ABI version.
//!
//! The programs for the cxx bridge and for Godot need more than Cargo builds here. `.ci/packages` and `.ci/godot` run them.

#[path = "../common/native.rs"]
mod native;

mod compatibility;
mod header;
mod programs;

use std::path::{Path, PathBuf};

/// Each release's ABI version and folder, the oldest first.
fn releases() -> Vec<(u32, PathBuf)> {
    let mut releases = Vec::new();
    for entry in std::fs::read_dir(Path::new(native::ROOT).join("tests/abi")).unwrap() {
        let entry = entry.unwrap();
        if let Ok(version) = entry.file_name().to_string_lossy().parse() {
            releases.push((version, entry.path()));
        }
    }
    assert!(!releases.is_empty(), "there is no release under tests/abi");
    releases.sort();
    releases
}

/// A release's programs that pass the structs that may grow.
fn struct_programs(folder: &Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.to_string_lossy().ends_with("structs.c")).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(native::ROOT).join(path)).unwrap().replace("\r\n", "\n")
}
