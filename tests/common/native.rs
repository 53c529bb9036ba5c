//! Builds C and C++ programs against the shared library that Cargo has just built, and runs them.
//!
//! `CC` and `CXX` choose the compilers, and `THRONG_C_FLAGS` adds flags, such as a sanitizer's.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    assert!(done.status.success(), "{command:?}: {}\n{}{}", done.status, text(&done.stdout), text(&done.stderr));
    text(&done.stdout)
}

/// `source` is relative to the repository.
pub fn run(source: impl AsRef<Path>, arguments: &[&str]) -> String {
    let source = source.as_ref();
    let (variable, compiler, language) = match source.extension().is_some_and(|extension| extension == "c") {
        true => ("CC", "cc", "-std=c99"),
        false => ("CXX", "c++", "-std=c++17 -fno-exceptions -fno-rtti"),
    };
    let name = source.to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "_");
    let (program, folder) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), library_folder());
    let flags = format!(
        "{language} -g -Wall -Wextra -Wpedantic -Werror {}",
        std::env::var("THRONG_C_FLAGS").unwrap_or_default()
    );
    let mut build = Command::new(std::env::var(variable).unwrap_or(compiler.into()));
    build
        .current_dir(ROOT)
        .args(flags.split_whitespace())
        .args(["-Iinclude", "-Itests/c"])
        .arg(source)
        .arg("-o")
        .arg(&program);
    output(build.arg("-L").arg(&folder).args(["-lthrong", "-lm"]).arg(format!("-Wl,-rpath,{}", folder.display())));
    // Cargo puts the folder of an earlier `cargo build` on the search path too.
    output(Command::new(program).env("LD_LIBRARY_PATH", folder).args(arguments))
}
