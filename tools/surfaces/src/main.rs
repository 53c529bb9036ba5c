//! Writes every surface from the declarations in `src/api`, and from the enums `Command` and `EventKind`.
//!
//! A method or a struct that a surface has by hand is left alone. What a surface lacks is named, and fails the tests.

mod api;
mod c;
mod c_header;
mod classes;
mod cpp;
mod csharp;
mod cxx;
mod godot;
mod header;
mod names;
mod owners;
mod page;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod unreal;

use sources::Sources;
use std::process::ExitCode;

/// Regenerates `sources`, and returns a line for each declaration that is wrong or that a surface lacks.
fn generate(sources: &mut Sources) -> Vec<String> {
    let mut problems = Vec::new();
    c::write_declarations(sources, &mut problems);
    let api = api::Api::read(sources, &mut problems);
    problems.extend(names::stale_rows(&api));
    c::write_exports(sources, &api);
    cxx::write(sources, &api, &mut problems);
    godot::write(sources, &api, &mut problems);
    unreal::write(sources, &api, &mut problems);

    c_header::write_header(sources);

    // These follow the header.
    let functions = header::declarations(sources, &api);
    cpp::write(sources, &api, &functions, &mut problems);
    csharp::write(sources, &functions, &mut problems);
    page::write(sources, &api, &functions);
    problems
}

fn main() -> ExitCode {
    let mut sources = Sources::read();
    let problems = generate(&mut sources);
    sources.save();
    for line in &problems {
        eprintln!("error: {line}");
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
