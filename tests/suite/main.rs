//! The Rust API, as a user sees it. It is one program, so that it links once and also runs under an emulator.

#[path = "../common/crowd.rs"]
mod crowd;
mod support;

mod allocation;
mod characters;
mod combat;
mod content;
mod crowds;
mod determinism;
mod docs;
mod drawing;
mod formats;
mod ground;
mod lockstep;
mod models;
mod motion;
mod snapshots;
mod trees;
