//! The boundary with C. `call` stops panics and records errors, `handle` owns the objects, `args` checks every pointer,
//! and `growth` serves callers whose structs are an earlier release's.
//!
//! An enum that comes from C is a `MaybeUninit`, because it may hold any number.
#![allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "the names are C's")]
#![allow(
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every function has one contract: a pointer is null, or good for the count that comes with it"
)]

#[macro_use]
pub mod args;
#[macro_use]
pub mod growth;
#[macro_use]
pub mod handle;
pub mod call;
#[cfg(not(test))]
mod library;
