//! Inputs that once made a fuzz target panic, and seeds. Each file's name starts with its target's.

#[path = "../common/fuzz.rs"]
mod fuzz;

#[test]
fn no_kept_input_panics() {
    let files = Vec::from_iter(
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fuzz")).unwrap().map(Result::unwrap),
    );
    assert!(files.len() >= 3);
    for file in files {
        let name = file.file_name().into_string().unwrap();
        let (_, target) = fuzz::TARGETS.iter().find(|target| name.starts_with(target.0)).unwrap();
        assert!(std::panic::catch_unwind(|| target(&std::fs::read(file.path()).unwrap())).is_ok(), "{name}");
    }
}
