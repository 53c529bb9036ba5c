//! Names the shared library for the dynamic loader, and tells the tests whether they have their assets.

use std::env::{var, var_os};

fn main() {
    println!("cargo::rerun-if-env-changed=THRONG_TEST_ASSETS");
    println!("cargo::rerun-if-env-changed=THRONG_SONAME");
    println!("cargo::rustc-check-cfg=cfg(test_assets)");
    if var_os("THRONG_TEST_ASSETS").is_some_and(|path| !path.is_empty()) {
        println!("cargo::rustc-cfg=test_assets");
    }
    // Only when asked: Cargo's own output has no file of this name, and it passes these arguments on to any shared
    // library that depends on this crate.
    match (var("CARGO_CFG_TARGET_OS").as_deref(), var("THRONG_SONAME")) {
        (Ok("linux"), Ok(name)) => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{name}"),
        (Ok("macos"), Ok(name)) => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/{name}"),
        _ => {}
    }
}
