//! What must be the same on every platform. CI also runs it under qemu and Wine.

#[path = "../common/crowd.rs"]
#[allow(dead_code)]
mod crowd;
#[path = "../suite/support.rs"]
#[allow(dead_code)]
mod support;

mod describe;
mod determinism;
mod formats;
