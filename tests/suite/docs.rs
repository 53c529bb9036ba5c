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
        let mut world = crate::crowd::world(&Content::from_text("docs.toml", example).unwrap());
        if example.contains("[scenario]") {
            let is_news = |kind: EventKind| matches!(kind, EventKind::Death | EventKind::Became);
            crate::support::until(&mut world, 1800, |world| world.events().any(|event| is_news(event.kind)));
        }
    }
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
