//! The Unreal plugin, without Unreal: its engine-free half is run, and the rest is compiled against `unreal/engine.h`.

#[path = "common/native.rs"]
mod native;

use std::path::{Path, PathBuf};
use std::process::Command;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|end| end == "h" || end == "cpp"))
        .collect()
}

#[test]
fn the_engine_free_half_runs_against_the_library() {
    let library = native::library_folder().join(format!(
        "{}throng{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    ));
    native::run("tests/unreal/core.cpp", &[library.to_str().unwrap()]);
}

/// Stands in for Unreal's header tool, which gives each class its `Super`.
fn with_super(source: &str) -> String {
    let mut base = None;
    let line = |line: &str| {
        base = if line.starts_with("class ") || line.starts_with("struct ") {
            line.split_once(": public ").map(|rest| rest.1.trim_end_matches([' ', '{']).to_string())
        } else {
            base.take()
        };
        base.as_ref().map_or(line.into(), |base| line.replace("GENERATED_BODY()", &format!("using Super = {base};")))
            + "\n"
    };
    source.lines().map(line).collect()
}

#[test]
fn the_engine_facing_half_compiles_without_exceptions_or_rtti() {
    let (root, staged) = (Path::new(native::ROOT), Path::new(env!("CARGO_TARGET_TMPDIR")).join("unreal"));
    let _ = std::fs::remove_dir_all(&staged);
    let put = |name: &str, text: &str| {
        std::fs::create_dir_all(staged.join(name).parent().unwrap()).unwrap();
        std::fs::write(staged.join(name), text).unwrap();
    };
    let mut units = Vec::new();
    for path in ["Plugins/Throng/Source/Throng", "Source"]
        .iter()
        .flat_map(|folder| sources(&root.join("unreal-sample").join(folder)))
    {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        put(
            &format!("{}{name}", if path.parent().unwrap().ends_with("Core") { "Core/" } else { "" }),
            &with_super(&text),
        );
        units.extend(name.ends_with(".cpp").then(|| format!("#include \"{name}\"\n")));
        let included = text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
        included
            .filter(|header| !header.contains("Throng") || header.contains(".generated."))
            .for_each(|header| put(header, "#include <engine.h>\n"));
    }
    // Unreal joins a module's files into one, so they must not clash.
    assert!(units.len() > 10);
    put("all.cpp", &units.concat());
    let mut compiler = Command::new(std::env::var("CXX").unwrap_or("c++".into()));
    compiler.current_dir(root).args(
        "-std=c++20 -fsyntax-only -fno-exceptions -fno-rtti -Wall -Wextra -Wshadow -Werror -Iinclude -Itests/unreal"
            .split(' '),
    );
    native::output(compiler.arg("-I").arg(&staged).arg(staged.join("all.cpp")));
}
