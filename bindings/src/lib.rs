//! Throng for C++, through `cxx`: a bridge for each block and one for the world, all in `throng::api`.
//!
//! Objects are `rust::Box`es, arrays are slices, and a failed call throws `rust::Error`. So does a call that a
//! bug in Throng stops, and its object then refuses all further calls.
//!
//! `tools/generate` writes most methods, and declares every public one in the bridge of its class.

#![allow(clippy::too_many_arguments, reason = "an order takes each field of its command")]

mod character;
mod common;
mod content;
mod draw;
mod generated;
mod ground;
mod guard;
mod identities;
mod inspect;
mod latent;
mod machine;
mod mask;
mod order;
mod session;
mod ticket;
mod world;
