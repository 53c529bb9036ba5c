//! Runs the programs that were written for each release, unchanged. None depends on a checksum or on stored bytes.

use crate::{native, read, releases, struct_programs};

#[path = "2/program.rs"]
#[allow(clippy::all, deprecated, reason = "it is never changed")]
mod second_release;

#[test]
fn each_releases_structs_are_read_and_written_at_their_old_sizes() {
    for (_, folder) in releases() {
        for program in struct_programs(&folder) {
            assert_eq!(native::run(program, &[]), "passed\n");
        }
    }
}

#[test]
fn each_releases_c_program_also_builds_against_todays_header() {
    for (version, folder) in releases() {
        for (index, program) in struct_programs(&folder).into_iter().enumerate() {
            // Away from its own folder, it finds the header under `include`.
            let copy = format!("{}/structs-{version}-{index}.c", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&copy, read(program)).unwrap();
            assert_eq!(native::run(&copy, &[]), "passed\n");
        }
    }
}

#[test]
fn each_releases_cpp_program_builds_against_todays_headers_and_runs() {
    for (_, folder) in releases() {
        assert_eq!(native::run(folder.join("program.cpp"), &[]), "passed\n");
    }
}

#[test]
fn each_releases_rust_program_builds_and_runs() {
    second_release::main().unwrap();
}
