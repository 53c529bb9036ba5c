//! What must be the same on every platform. CI also runs it under qemu and Wine.

#[path = "../common/arena.rs"]
mod arena;
#[path = "../common/commands.rs"]
mod commands;
#[path = "../common/crowd.rs"]
#[allow(dead_code)]
mod crowd;
#[path = "../suite/support.rs"]
#[allow(dead_code)]
mod support;

mod describe;
mod determinism;
mod formats;
mod second_release;
