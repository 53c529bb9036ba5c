//! Writes throng.h from the exports, with `cbindgen`.

use crate::sources::{C_HEADER, EXPORTS, Sources};

const LIBRARY: &str = "src/ffi/library.rs";

/// Adds what cbindgen cannot know: a heading before the first function of each family.
fn add_heading(mut header: String, family: &str) -> String {
    let first = family.split("extern \"C\" fn ").nth(1).unwrap().split('(').next().unwrap();
    let declared = |line: &&str| !line.trim_start().starts_with("//") && line.contains(&format!("{first}("));
    let at = header.find(header.lines().find(declared).unwrap()).unwrap();
    let title =
        family.lines().filter_map(|line| line.trim_start().strip_prefix("//!")).map(|line| format!("//{line}\n"));
    let rule = format!("// {}\n", "-".repeat(117));
    header.insert_str(header[..at].rfind("\n\n").unwrap() + 2, &format!("{rule}{}{rule}\n", String::from_iter(title)));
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

pub fn write_header(sources: &mut Sources) {
    // cbindgen reads files, and ours are in memory.
    let folder = tempfile::tempdir().unwrap();
    for path in sources.under("src/") {
        let copy = folder.path().join(path);
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::write(copy, &sources.0[path]).unwrap();
    }
    let config = cbindgen::Config::from_file(crate::sources::root().join("cbindgen.toml")).unwrap();
    let roots = ["src/ffi/mod.rs", "src/api/mod.rs", EXPORTS].map(|path| folder.path().join(path));
    let builder = roots.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut bytes = Vec::new();
    builder.generate().unwrap().write(&mut bytes);

    let families = std::iter::once(sources.0[LIBRARY].as_str()).chain(sources.0[EXPORTS].split("\nmod ").skip(1));
    let header = families.fold(String::from_utf8(bytes).unwrap(), add_heading);
    sources.0.insert(C_HEADER.into(), tidy(&header));
}
