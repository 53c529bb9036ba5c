//! Tells the tests whether they have their assets.

fn main() {
    println!("cargo::rerun-if-env-changed=THRONG_TEST_ASSETS");
    println!("cargo::rustc-check-cfg=cfg(test_assets)");
    if std::env::var_os("THRONG_TEST_ASSETS").is_some_and(|path| !path.is_empty()) {
        println!("cargo::rustc-cfg=test_assets");
    }
}
