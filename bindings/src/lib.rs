//! Throng for C++, through `cxx`: a bridge for each block and one for the world, all in `throng::api`.
//!
//! Objects are `rust::Box`es, arrays are slices, and a failed call throws `rust::Error`. So does a call that a
//! bug in Throng stops, and its object then refuses all further calls.

mod common;
mod draw;
mod guard;
mod latent;
mod machine;
mod mask;
mod order;
mod query;
mod rules;
mod session;
mod store;
mod ticket;
mod world;
