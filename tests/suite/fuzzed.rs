//! The fuzz targets, on their seeds and on the inputs that once made one panic.

#[path = "../common/fuzz/mod.rs"]
mod fuzz;

#[test]
fn every_seed_is_accepted_so_that_a_fuzzer_starts_past_the_parser() {
    let mut refused = Vec::new();
    for target in fuzz::TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{}", target.name);
        for (index, seed) in seeds.iter().enumerate() {
            if !(target.run)(seed) {
                refused.push((target.name, index));
            }
        }
    }
    assert_eq!(refused, []);
}

#[test]
fn each_number_of_the_arena_at_an_extreme_is_refused_or_plays() {
    let target = fuzz::TARGETS.iter().find(|target| target.name == "content").unwrap();
    let text = String::from_utf8((target.seeds)().remove(0)).unwrap();
    let is_digit = |letter: char| letter.is_ascii_digit() || letter == '.' || letter == '-';
    let (mut played, mut panicked) = (0, Vec::new());
    for (at, _) in text.match_indices([' ', '[']) {
        let (before, rest) = text.split_at(at + 1);
        let after = rest.trim_start_matches(is_digit);
        for number in ["0", "1e-30", "1000", "-199999", "1e9"].iter().filter(|_| after.len() < rest.len()) {
            let changed = [before, number, after].concat();
            match std::panic::catch_unwind(|| (target.run)(changed.as_bytes())) {
                Ok(accepted) => played += usize::from(accepted),
                Err(_) => panicked.push(format!("{}{number}", before.lines().last().unwrap())),
            }
        }
    }
    assert!(played > 0 && panicked.is_empty(), "{panicked:#?}");
}

/// Each file's name starts with its target's.
#[test]
fn no_kept_input_panics() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fuzz");
    let files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(Result::unwrap));
    assert!(!files.is_empty());
    let mut panicked = Vec::new();
    for file in files {
        let name = file.file_name().into_string().unwrap();
        let target = fuzz::TARGETS.iter().find(|target| name.starts_with(target.name)).unwrap();
        if std::panic::catch_unwind(|| (target.run)(&std::fs::read(file.path()).unwrap())).is_err() {
            panicked.push(name);
        }
    }
    assert!(panicked.is_empty(), "{panicked:?}");
}

/// Checksums keep a line's faults from getting this far, so these are the frames of a faulty or hostile server.
#[test]
fn a_frame_with_any_byte_changed_is_refused_or_leaves_a_sound_world() {
    change_each_byte("frames");
    change_each_byte("loads");
}

fn change_each_byte(name: &str) {
    let target = fuzz::TARGETS.iter().find(|target| target.name == name).unwrap();
    let seed = (target.seeds)().remove(0);
    let (mut refused, mut panicked) = (0, Vec::new());
    for at in 0..seed.len() {
        let mut changed = seed.clone();
        changed[at] ^= 1 << (at % 8);
        match std::panic::catch_unwind(|| (target.run)(&changed)) {
            Ok(accepted) => refused += usize::from(!accepted),
            Err(_) => panicked.push(at),
        }
    }
    assert!(refused > 0 && panicked.is_empty(), "{panicked:?}");
}
