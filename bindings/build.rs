//! Generates the C++ half of each bridge. Cargo links its headers under `target/cxxbridge`.

fn main() {
    let bridges =
        ["common", "mask", "latent", "ticket", "content", "machine", "ground", "world", "session", "draw", "inspect"]
            .map(|name| format!("src/{name}.rs"));
    cxx_build::bridges(&bridges).std("c++17").compile("throng-cxx-bridges");
    bridges.iter().for_each(|bridge| println!("cargo::rerun-if-changed={bridge}"));
}
