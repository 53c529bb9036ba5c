//! The classes that the add-on's scripts are built on. Each owns handles of the C API, and only converts.
#![allow(unsafe_op_in_unsafe_fn, reason = "each call passes pointers to locals, with their counts")]
#![allow(clippy::too_many_arguments, reason = "an order takes what its C function does")]

#[macro_use]
mod bridge;
mod character;
mod document;
mod draw_list;
mod first_import;
mod floor;
mod latent;
mod machine;
mod mask;
mod objects;
mod scope;
mod simplify;
mod simulation;
#[allow(warnings, clippy::all)]
#[rustfmt::skip]
mod sys;
mod ticket;

// It adds to classes that are declared above.
mod generated;

use godot::prelude::*;

struct Throng;

#[gdextension(entry_symbol = throng_godot_init)]
unsafe impl ExtensionLibrary for Throng {}
