//! Throng for C++, through `cxx`: a bridge for each block and one for the world, all in `throng::api`.
//!
//! Objects are `rust::Box`es, arrays are slices, and a failed call throws `rust::Error`.

mod common;
mod latent;
mod machine;
mod mask;
mod ticket;
mod world;
