//! Names the shared library for the dynamic loader, and tells the tests whether they have their assets.

use std::env::{var, var_os};

fn main() {
    println!("cargo::rerun-if-env-changed=THRONG_TEST_ASSETS");
    println!("cargo::rerun-if-env-changed=THRONG_SONAME");
    println!("cargo::rustc-check-cfg=cfg(test_assets)");
    if var_os("THRONG_TEST_ASSETS").is_some_and(|path| !path.is_empty()) {
        println!("cargo::rustc-cfg=test_assets");
    }
    // A package has a file of this name. Cargo's own output does not, so a plain build keeps the plain name.
    match (var("CARGO_CFG_TARGET_OS").as_deref(), var("THRONG_SONAME")) {
        (Ok("linux"), Ok(name)) => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{name}"),
        (Ok("macos"), _) => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libthrong.dylib"),
        _ => {}
    }
}
