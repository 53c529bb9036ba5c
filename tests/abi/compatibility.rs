//! Today's header may only add to a release's: functions, constants, and fields as `src/api/sizes.rs` declares them.

use crate::header::{Header, field_name};
use crate::{read, releases, struct_programs};
use std::collections::BTreeMap;

/// For each struct that may grow, the first field that each later ABI version appended.
type Growth = BTreeMap<String, BTreeMap<u32, String>>;

/// What has been taken out on purpose. The changelog must say what to use instead.
const REMOVED: [&str; 2] = ["throng_ground_from_triangles", "throng_mesh_options"];

fn parse_growth(source: &str) -> Growth {
    let list = source.split_once("growable! {\n").unwrap().1;
    let mut growth = Growth::new();
    for line in list.lines().take_while(|&line| line != "}") {
        let mut words = line.split([' ', ',', ':', '{', '}']).filter(|word| !word.is_empty());
        let first_fields = growth.entry(words.next().unwrap().into()).or_default();
        while let Some(version) = words.next() {
            first_fields.insert(version.parse().unwrap(), words.next().unwrap().into());
        }
    }
    growth
}

fn declared_growth() -> Growth {
    parse_growth(&read("src/api/sizes.rs"))
}

/// What is wrong with how a released struct has changed, if anything is.
fn struct_problem(name: &str, released: &Header, today: &Header, growth: &Growth) -> Option<String> {
    let Some(fields) = today.structs.get(name) else { return Some("is gone".into()) };
    let Some(appended) = fields.strip_prefix(released.structs[name].as_slice()) else {
        return Some("has changed among its released fields".into());
    };
    let version = released.constant("THRONG_ABI_VERSION").unwrap() as u32;
    let declared = growth.get(name).and_then(|first_fields| first_fields.range(version + 1..).next());
    let Some(field) = appended.first().map(|field| field_name(field)) else {
        return declared.map(|(_, field)| format!("has not grown, but sizes.rs says that it did at `{field}`"));
    };
    if !growth.contains_key(name) {
        return Some("is passed without its size, so it cannot grow".into());
    }
    let end = released.size_of(name);
    let start = today.offset_of(name, field);
    if start != end {
        return Some(format!(
            "had {end} bytes with its padding, but `{field}` starts at byte {start}; fill the gap with a reserved field"
        ));
    }
    if declared.is_none_or(|(_, declared)| declared != field) {
        return Some(format!("has grown; write `{name} {{ {}: {field} }}` in src/api/sizes.rs", version + 1));
    }
    None
}

fn breaks(released: &Header, today: &Header, growth: &Growth) -> Vec<String> {
    let mut problems = Vec::new();
    for declaration in &released.declarations {
        if !today.declarations.contains(declaration) {
            problems.push(format!("this is gone or has changed: {declaration}"));
        }
    }
    for name in &released.constants {
        if name != "THRONG_ABI_VERSION" && today.constant(name) != released.constant(name) {
            problems.push(format!("{name} is gone or has another value"));
        }
    }
    for name in released.structs.keys() {
        if let Some(problem) = struct_problem(name, released, today, growth) {
            problems.push(format!("{name} {problem}"));
        }
    }
    problems
}

/// Whether a size or a stride comes before the next pointer.
fn starts_with_size(members: &[&str]) -> bool {
    let mut about_it = members.iter().take_while(|member| !member.contains('*'));
    about_it.any(|&member| member == "size_t size" || (member.starts_with("size_t ") && member.ends_with("stride")))
}

/// The places where a struct that may grow crosses without its size, which would stop it from growing.
fn unsized_uses(header: &Header, growth: &Growth) -> Vec<String> {
    let mut lists: Vec<(&str, Vec<&str>)> = Vec::new();
    for (name, fields) in &header.structs {
        lists.push((name, fields.iter().map(String::as_str).collect()));
    }
    for declaration in &header.declarations {
        if let Some((head, parameters)) = declaration.rsplit_once('(') {
            lists.push((head, parameters.trim_end_matches(");").split(", ").collect()));
        }
    }

    let mut problems = Vec::new();
    for (owner, members) in lists {
        for (at, member) in members.iter().enumerate() {
            let name = member.trim_start_matches("const ").split(' ').next().unwrap();
            if !growth.contains_key(name) {
                continue;
            }
            let holds_its_size = header.structs[name][0] == "size_t size";
            if !(member.contains('*') && (holds_its_size || starts_with_size(&members[at + 1..]))) {
                problems.push(format!("{owner} has `{member}` without its size, but that struct may grow"));
            }
        }
    }
    problems
}

#[test]
fn the_header_only_adds_to_each_releases() {
    let today = Header::parse(&read("include/throng.h"));
    let growth = declared_growth();
    for (version, folder) in releases() {
        let released = Header::parse(&read(folder.join("throng.h")));
        let mut problems = breaks(&released, &today, &growth);
        problems.retain(|problem| !REMOVED.iter().any(|name| problem.contains(name)));
        assert!(problems.is_empty(), "release {version} is broken:\n{}", problems.join("\n"));

        let has_added = today.declarations != released.declarations
            || today.structs != released.structs
            || today.constants != released.constants;
        let is_later = today.constant("THRONG_ABI_VERSION").unwrap() > version.into();
        assert!(is_later || !has_added, "the header adds to release {version}, so raise THRONG_ABI_VERSION");
    }
}

#[test]
fn the_changelog_names_all_that_was_removed() {
    for name in REMOVED {
        assert!(read("CHANGELOG.md").contains(name) && !read("include/throng.h").contains(name), "{name}");
    }
}

#[test]
fn a_struct_that_may_grow_always_crosses_with_its_size() {
    let today = Header::parse(&read("include/throng.h"));
    let problems = unsized_uses(&today, &declared_growth());
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_struct_that_may_grow_is_passed_at_each_size_that_a_release_gave_it() {
    let growth = declared_growth();
    let mut earlier_header = String::new();
    for (version, folder) in releases() {
        let header = read(folder.join("throng.h"));
        let program = String::from_iter(struct_programs(&folder).into_iter().map(read));
        for (name, first_fields) in &growth {
            let declaration = format!("}} {name};");
            let is_new = header.contains(&declaration) && !earlier_header.contains(&declaration);
            if is_new || first_fields.contains_key(&version) {
                assert!(program.contains(&format!("FENCED({name},")), "no program of release {version} passes {name}");
            }
        }
        earlier_header = header;
    }
}

/// What is found after one edit to release 2's header, with `sizes` as the list of the structs that may grow.
fn problems_after(from: &str, to: &str, sizes: &str) -> String {
    let text = read("tests/abi/2/throng.h");
    assert!(text.contains(from));
    let edited = Header::parse(&text.replacen(from, to, 1));
    let growth = parse_growth(&format!("growable! {{\n{sizes}\n}}"));
    [breaks(&Header::parse(&text), &edited, &growth), unsized_uses(&edited, &growth)].concat().join("\n")
}

#[test]
fn a_field_that_is_appended_and_declared_passes() {
    assert_eq!(
        problems_after("} throng_filter;", "uint64_t tags;\n} throng_filter;", "throng_filter { 3: tags },"),
        ""
    );
}

#[test]
fn each_way_of_breaking_a_release_is_named() {
    let filter = "} throng_filter;";
    let breakages = [
        (filter, "uint64_t tags;\n} throng_filter;", "throng_filter,", "write `throng_filter { 3: tags }`"),
        ("} throng_link;", "bool hidden;\n} throng_link;", "throng_link { 3: hidden },", "`hidden` starts at byte 98"),
        (filter, filter, "throng_filter { 3: dying },", "has not grown"),
        ("uint32_t teams;\n    // Only", "int32_t teams;\n    // Only", "throng_filter,", "among its released fields"),
        ("} throng_vec3;", "float w;\n} throng_vec3;", "throng_filter,", "throng_vec3 is passed without its size"),
        ("} throng_plane;", "float w;\n} throng_plane;", "throng_plane { 3: w },", "*planes` without its size"),
        ("} throng_shape;", "float w;\n} throng_shape;", "throng_shape { 3: w },", "shape` without its size"),
        (
            "uint32_t team, uint32_t other",
            "uint32_t other, uint32_t team",
            "throng_filter,",
            "throng_world_set_hostile",
        ),
        ("throng_status throng_world_step(throng_world world);", "", "throng_filter,", "throng_world_step"),
        ("    THRONG_EVENT_DEATH,", "THRONG_EVENT_HURT,\nTHRONG_EVENT_DEATH,", "throng_filter,", "THRONG_EVENT_DEATH"),
        ("THRONG_CELL_WATER 254", "THRONG_CELL_WATER 253", "throng_filter,", "THRONG_CELL_WATER"),
    ];
    for (from, to, sizes, words) in breakages {
        let problems = problems_after(from, to, sizes);
        assert!(problems.contains(words), "after `{to}`, expected \"{words}\", but got \"{problems}\"");
    }
}
