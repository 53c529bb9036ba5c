//! Writes each order and event kind into every surface, from the enums `Command` and `EventKind`, and the rest of
//! throng.h into throng.hpp and C#.
//!
//! An order that a surface has by hand is left alone. Any other is generated, if each of its types has a row in that
//! surface's table. What is left over is named, and fails the tests.

mod c;
mod cpp;
mod cpp_methods;
mod csharp;
mod cxx;
mod declarations;
mod events;
mod godot;
mod header;
mod owners;
mod signature;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod unreal;

use sources::Sources;
use std::process::ExitCode;

/// Regenerates `sources`, and returns a line for each order that a surface still lacks.
fn generate(sources: &mut Sources) -> Vec<String> {
    let orders = declarations::orders(sources);
    let mut lacking = Vec::new();
    c::write_orders(sources, &orders, &mut lacking);
    cxx::write_orders(sources, &orders, &mut lacking);

    // These call the C API, so they follow its functions.
    let functions = signature::order_functions(sources, &orders);
    cpp::write_orders(sources, &functions, &mut lacking);
    cpp_methods::write_methods(sources, &mut lacking);
    csharp::write(sources, &mut lacking);
    godot::write_orders(sources, &functions, &mut lacking);
    unreal::write_orders(sources, &functions, &mut lacking);

    events::write_kinds(sources);
    lacking
}

fn main() -> ExitCode {
    let mut sources = Sources::read();
    let lacking = generate(&mut sources);
    sources.save();
    for line in &lacking {
        eprintln!("error: {line}");
    }
    if lacking.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
