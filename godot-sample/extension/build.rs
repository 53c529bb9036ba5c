//! Links Throng's shared library from `THRONG_LIBRARY_DIR`, and has the loader look for it beside the extension.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=THRONG_LIBRARY_DIR");
    if let Ok(folder) = var("THRONG_LIBRARY_DIR") {
        println!("cargo::rustc-link-search={folder}");
    }
    let system = var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    println!("cargo::rustc-link-lib=dylib={}", if system == "windows" { "throng.dll" } else { "throng" });
    match system.as_str() {
        "linux" => println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN"),
        "macos" => println!("cargo::rustc-link-arg=-Wl,-rpath,@loader_path"),
        _ => {}
    }
}
