//! The C API: a file for each family, from which `include/throng.h` is generated. Doc comments here are the header's.
//!
//! `call` stops panics and records errors, `handle` owns the objects, and `args` checks every pointer, so an exported
//! function only converts. `growth` serves callers whose structs are an earlier release's.
//! An enum that comes from C is a `MaybeUninit`, because it may hold any number.
#![allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "the names are C's")]
#![allow(
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every function has one contract: a pointer is null, or good for the count that comes with it"
)]

#[macro_use]
mod args;
#[macro_use]
mod growth;
#[macro_use]
mod handle;
mod call;

// Exported functions are always compiled, with all that they call. The unit tests need none, and build twice as fast.
#[cfg(not(test))]
mod sizes;
#[cfg(not(test))]
mod sizes_drawing;

#[cfg(not(test))]
mod library;
#[cfg(not(test))]
mod value;

#[cfg(not(test))]
mod character;
#[cfg(not(test))]
mod evaluator;
#[cfg(not(test))]
mod latent;
#[cfg(not(test))]
mod machine;
#[cfg(not(test))]
mod mask;
#[cfg(not(test))]
mod task;
#[cfg(not(test))]
mod ticket;

#[cfg(not(test))]
mod agent;
#[cfg(not(test))]
mod combat;
#[cfg(not(test))]
mod content;
#[cfg(not(test))]
mod draw;
#[cfg(not(test))]
mod draw_list;
#[cfg(not(test))]
mod event;
#[cfg(not(test))]
mod floors;
#[cfg(not(test))]
mod ground;
#[cfg(not(test))]
mod migration;
#[cfg(not(test))]
mod order;
#[cfg(not(test))]
mod query;
#[cfg(not(test))]
mod rules;
#[cfg(not(test))]
mod session;
#[cfg(not(test))]
mod snapshot;
#[cfg(not(test))]
mod spawn;
#[cfg(not(test))]
mod world;

/// What nearly every file here needs.
#[cfg(not(test))]
mod prelude {
    pub(super) use super::args::{Items, Options, Out, number, pick};
    pub(super) use super::call::{call, throng_status};
    pub(super) use super::handle::Handle;
    pub(super) use super::value::{throng_entity, throng_value, throng_vec3};
    pub(super) use crate::error::{bail, ensure, error, item};
    pub(super) use crate::name::Name;
    pub(super) use crate::{EntityId, Result};
    pub(super) use libc::{c_char, c_void};
    pub(super) use std::mem::MaybeUninit;
    pub(super) use std::ptr::null;
    pub(super) use std::sync::Arc;
}
