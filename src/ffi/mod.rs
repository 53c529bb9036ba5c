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
mod sizes;

mod library;
mod value;

mod character;
mod evaluator;
mod latent;
mod machine;
mod mask;
mod task;
mod ticket;

mod agent;
mod content;
mod draw;
mod event;
mod ground;
mod order;
mod query;
mod session;
mod snapshot;
mod world;

/// What nearly every file here needs.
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
