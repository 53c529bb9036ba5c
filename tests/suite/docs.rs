//! The manual's examples and links.

use std::path::{Path, PathBuf};
use throng::machine::Machine;
use throng::{Content, EventKind};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn every_definition_in_the_docs_loads_and_in_every_scenario_someone_dies_or_something_is_built() {
    let figure = throng::anim::Character::load("builtin:figure.glb").unwrap();
    let text = String::from_iter(pages().into_iter().map(|page| page.1));
    let examples =
        Vec::from_iter(text.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()?.split_once('\n')));
    assert!(examples.len() >= 2);
    for (kind, example) in examples {
        if kind == " machine" {
            Machine::new(&figure, "docs.toml", example.as_bytes()).unwrap();
            continue;
        }
        if kind == " sheepdog" {
            continue;
        }
        let mut world = crate::crowd::world(&Content::from_text("docs.toml", example).unwrap());
        if example.contains("[scenario]") {
            let is_news = |kind: EventKind| matches!(kind, EventKind::Death | EventKind::Became);
            crate::support::until(&mut world, 1800, |world| world.events().any(|event| is_news(event.kind)));
        }
    }
}

/// `tests/c_api.rs` builds the example and plays it.
#[test]
fn the_tutorials_pieces_make_up_its_example_and_the_content_loads_after_each() {
    let pieces = |fence: &'static str| {
        include_str!("../../docs/tutorial.md").split(fence).skip(1).filter_map(|rest| rest.split("```").next())
    };
    let without_title = |file: &'static str| file.split_once('\n').unwrap().1;
    let mut content = String::new();
    for piece in pieces("```toml sheepdog\n") {
        content += piece;
        Content::from_text("sheepdog.toml", &content).unwrap();
    }
    assert_eq!(content, without_title(include_str!("../../examples/sheepdog.toml")));
    assert_eq!(
        Vec::from_iter(pieces("```c sheepdog\n")).join("\n"),
        without_title(include_str!("../../examples/sheepdog.c"))
    );
}

#[test]
fn every_link_and_every_c_name_in_the_docs_exists() {
    let header = include_str!("../../include/throng.h");
    for (path, text) in pages() {
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()).filter(|link| !link.contains(':'))
        {
            assert!(path.with_file_name(link).exists(), "{}: {link}", path.display());
        }
        let names = text
            .split('`')
            .filter(|word| word.to_lowercase().starts_with("throng_") && !word.contains([' ', '=', '.']));
        for name in names.filter(|&name| name != "THRONG_TEST_ASSETS") {
            assert!(header.contains(name), "{}: {name}", path.display());
        }
    }
}
