#!/usr/bin/env bash
# Sourced by the packaging scripts, with an optional Rust target as $1. It builds the library as it is shipped, and sets:
#
#   platform   such as linux-x86_64
#   builds     Cargo's target folder
#   built      the folder of the library's files
#   shared     the shared library's name as it is loaded
#   ship DIR   a function that copies the shared library there, under that name
#   cargo_for  a function that builds for the target
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

target=${1:-}
triple=${target:-$(rustc -vV | sed -n 's/^host: //p')}
case $triple in
    *linux*) system=linux made=libthrong.so shared=libthrong.so.1 ;;
    *windows*) system=windows made=throng.dll shared=throng.dll ;;
    *darwin*) system=macos made=libthrong.dylib shared=libthrong.dylib ;;
    *) echo "error: $triple is not Linux, Windows or macOS" >&2 && exit 1 ;;
esac
export platform=$system-${triple%%-*}
# A folder for each target, as RUSTC_BOOTSTRAP below would make one target rebuild what it shares with another.
builds=target/package${target:+-$target}
export built=$PWD/$builds/${target:+$target/}release

# A target whose standard library is not installed gets one built from source. With `test`, the tests can share that build.
cargo_for() {
    if [ -d "$(rustc --print target-libdir --target "$triple")" ]; then
        cargo build --release --locked ${target:+--target "$target"} "$@"
    else
        RUSTC_BOOTSTRAP=1 cargo build --release --locked -Zbuild-std=std,panic_unwind,test --target "$target" "$@"
    fi
}

ship() {
    mkdir -p "$1"
    rm -f "$1/$shared"
    cp "$built/$made" "$1/$shared"
}

THRONG_TEST_ASSETS='' THRONG_SONAME=$shared cargo_for -p throng --lib --target-dir "$builds"
