//! Generates `include/throng.h`, the content schema and its reference page, and fails if the committed ones are stale.
//! `THRONG_REGENERATE=1 cargo test --test header` rewrites them.

#[path = "common/reference.rs"]
mod reference;

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn keep_current(path: &str, generated: &str) {
    let file = Path::new(ROOT).join(path);
    if std::env::var_os("THRONG_REGENERATE").is_some() {
        std::fs::write(&file, generated).unwrap();
    }
    let committed = std::fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
    assert!(committed == generated, "{path} is stale; run `THRONG_REGENERATE=1 cargo test --test header`");
}

/// The handles that a function's body borrows for writing.
fn exclusive(body: &str) -> Vec<&str> {
    let mut names = Vec::from_iter(body.contains("order(").then_some("world"));
    names.extend(body.contains("empty(outbox").then_some("outbox"));
    for marker in [".write()", ".world_mut()"] {
        for (at, _) in body.match_indices(marker) {
            let receiver = body[..at].trim_end().rsplit(|c: char| !c.is_alphanumeric()).next().unwrap();
            names.push(if receiver == "instance" && body.contains("instances:") { "instances" } else { receiver });
        }
    }
    names.extend(body.contains("|bench, ").then_some("instances"));
    names.sort_unstable();
    names.dedup();
    names
}

/// Adds what cbindgen cannot know: a heading for each file's functions, and which of them are exclusive.
fn annotate(mut header: String, source: &str) -> String {
    for (index, function) in source.split("extern \"C\" fn throng_").skip(1).enumerate() {
        let (name, body) = (function.split('(').next().unwrap(), function.split("\n}\n").next().unwrap());
        let declared = |line: &&str| !line.trim_start().starts_with("//") && line.contains(&format!("throng_{name}("));
        let at = header.find(header.lines().find(declared).unwrap()).unwrap();
        if !exclusive(body).is_empty() {
            header.insert_str(at, &format!("// Exclusive: {}.\n", exclusive(body).join(", ")));
        }
        if index == 0 {
            let title = source.lines().map_while(|line| line.strip_prefix("//!")).map(|line| format!("//{line}\n"));
            let rule = format!("// {}\n", "-".repeat(117));
            header.insert_str(
                header[..at].rfind("\n\n").unwrap() + 2,
                &format!("{rule}{}{rule}\n", String::from_iter(title)),
            );
        }
    }
    header
}

/// Makes each enum a `uint32_t` and its constants, in every language, and wraps long declarations.
fn tidy(header: &str) -> String {
    let (mut out, mut lines) = (String::new(), header.lines());
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("enum ") {
            let constants = lines.by_ref().skip(4).take_while(|&line| line != "};").flat_map(|line| [line, "\n"]);
            out += &format!("typedef uint32_t {name};\nenum {{\n{}}};\n\n", String::from_iter(constants));
            lines.find(|line| line.is_empty());
            continue;
        }
        let mut rest =
            if line.starts_with("typedef struct") { line.into() } else { line.replace("struct throng_", "throng_") };
        while let Some(at) =
            rest.get(..120).filter(|_| rest.len() > 120 && rest.ends_with(';')).and_then(|head| head.rfind(','))
        {
            out += &format!("{}\n", &rest[..=at]);
            rest = format!("   {}", &rest[at + 1..]);
        }
        out += &(rest + "\n");
    }
    out
}

#[test]
fn the_header_matches_the_source() {
    let folder = Path::new(ROOT).join("src/ffi");
    let config = cbindgen::Config::from_file(Path::new(ROOT).join("cbindgen.toml")).unwrap();
    let mut bytes = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(folder.join("mod.rs")).generate().unwrap().write(&mut bytes);
    let sources = std::fs::read_dir(folder).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let header = sources.fold(String::from_utf8(bytes).unwrap(), |header, source| annotate(header, &source));
    keep_current("include/throng.h", &tidy(&header));
}

#[test]
fn the_schema_matches_the_source() {
    keep_current("content/throng.schema.json", &throng::Content::schema());
}

#[test]
fn the_reference_page_matches_the_schema_and_says_what_every_key_is() {
    let page = reference::Page::new(&throng::Content::schema());
    assert_eq!(page.undescribed, [""; 0]);
    keep_current("docs/reference.md", &page.text);
}
