//! The Unreal plugin, without Unreal: its engine-free half is run, and the rest is compiled against `unreal/engine.h`.

#[path = "common/native.rs"]
mod native;

use std::path::{Path, PathBuf};
use std::process::Command;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(native::ROOT).join(path)).unwrap()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|end| end == "h" || end == "cpp") {
            found.push(path);
        }
    }
    found
}

#[test]
fn the_engine_free_half_runs_against_the_library() {
    let name = format!("{}throng{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    native::run("tests/unreal/core.cpp", &[native::library_folder().join(name).to_str().unwrap()]);
}

#[test]
fn two_drivers_stay_in_step_and_their_tasks_find_their_handlers() {
    native::run("tests/unreal/lockstep.cpp", &[]);
}

/// Stands in for Unreal's header tool, which gives each class its `Super` and each remote call its implementation.
fn with_generated_code(source: &str) -> String {
    let mut text = String::new();
    let mut base = None;
    let mut previous = "";
    for line in source.lines() {
        if line.starts_with("class ") || line.starts_with("struct ") {
            base = line.split_once(": public ").map(|(_, rest)| rest.trim_end_matches([' ', '{']));
        }
        assert!(!(previous.contains(".generated.h") && line.starts_with("#include")), "{previous} must be the last");
        match base {
            Some(base) => text += &line.replace("GENERATED_BODY()", &format!("using Super = {base};")),
            None => text += line,
        }
        if previous.contains("UFUNCTION(Client") || previous.contains("UFUNCTION(Server") {
            text += &line.replacen('(', "_Implementation(", 1);
        }
        text += "\n";
        previous = line;
    }
    text
}

/// Copies the plugin and the sample into one folder, where each of the engine's headers stands for `engine.h`.
fn stage() -> PathBuf {
    let staged = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unreal");
    let _ = std::fs::remove_dir_all(&staged);
    let put = |name: &str, text: &str| {
        std::fs::create_dir_all(staged.join(name).parent().unwrap()).unwrap();
        std::fs::write(staged.join(name), text).unwrap();
    };
    let project = Path::new(native::ROOT).join("unreal-sample");
    let mut units = Vec::new();
    for path in [sources(&project.join("Plugins/Throng/Source/Throng")), sources(&project.join("Source"))].concat() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let folder = if path.parent().unwrap().ends_with("Core") { "Core/" } else { "" };
        let text = read(&path);
        put(&format!("{folder}{name}"), &with_generated_code(&text));
        if name.ends_with(".cpp") {
            units.push(format!("#include \"{name}\"\n"));
        }
        for header in text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"')) {
            if !header.contains("Throng") || header.contains(".generated.") {
                put(header, "#include <engine.h>\n");
            }
        }
    }
    // Unreal joins a module's files into one, so they must not clash.
    assert!(units.len() > 10);
    put("all.cpp", &units.concat());
    staged
}

#[test]
fn the_engine_facing_half_compiles_for_a_game_and_for_an_older_and_a_newer_editor() {
    let staged = stage();
    for (version, editor) in [(7, 0), (5, 1), (7, 1)] {
        let mut compiler = Command::new(std::env::var("CXX").unwrap_or("c++".into()));
        compiler
            .current_dir(native::ROOT)
            .args([format!("-DENGINE_MINOR_VERSION={version}"), format!("-DWITH_EDITOR={editor}")]);
        compiler.args("-std=c++20 -fsyntax-only -fno-exceptions -fno-rtti -Wall -Wextra -Wshadow -Werror".split(' '));
        native::output(compiler.args(["-Iinclude", "-Itests/unreal", "-I"]).arg(&staged).arg(staged.join("all.cpp")));
    }
}

#[test]
fn each_declaration_has_its_source_or_is_marked_and_the_docs_count_them() {
    let mut confirmed = 0;
    let mut unconfirmed = 0;
    for file in ["engine.h", "editor.h", "detour.h", "build_tool.cs"] {
        let mut is_confirmed = None;
        let mut in_macro = false;
        for line in read(format!("tests/unreal/{file}")).lines().map(str::trim) {
            let is_statement = line.ends_with(';') && line != "};" && !line.starts_with("using System");
            if line.is_empty() {
                is_confirmed = None;
            } else if line.starts_with("// https://") || line == "// Unconfirmed." {
                is_confirmed = Some(line != "// Unconfirmed.");
            } else if !in_macro && (is_statement || line.starts_with("#define")) {
                match is_confirmed {
                    Some(true) => confirmed += 1,
                    Some(false) => unconfirmed += 1,
                    None => panic!("{file}: the paragraph of `{line}` has no address, and is not marked unconfirmed"),
                }
            }
            in_macro = line.ends_with('\\');
        }
    }
    let count = format!("{confirmed} are confirmed and {unconfirmed} are not");
    assert!(read("docs/unreal.md").replace('\n', " ").contains(&count), "docs/unreal.md should say: {count}");
}
