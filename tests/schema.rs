//! Generates the content schema and its reference page, and fails if the committed ones are stale.
//! `THRONG_REGENERATE=1 cargo test --test schema` rewrites them.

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
    assert!(committed == generated, "{path} is stale; run `THRONG_REGENERATE=1 cargo test --test schema`");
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
