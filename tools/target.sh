#!/usr/bin/env bash
# Says how the libraries are built for shipping. Source it with a Rust target as $1, or with "" for this machine. It sets:
#
#   system      linux, windows or macos
#   platform    such as linux-x86_64
#   triples     the Rust targets to build: two for universal-apple-darwin, and otherwise one
#   built       the folder of the libraries' files
#   made        the shared library's name as Cargo makes it
#   shared      its name as it is loaded
#
# and defines the functions cargo_for, build and ship.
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
triples=("$triple")
if [ "$triple" = universal-apple-darwin ]; then triples=(aarch64-apple-darwin x86_64-apple-darwin); fi
# A folder for each target, as RUSTC_BOOTSTRAP below would make one target rebuild what it shares with another.
builds=target/package${target:+-$target}
export built=$PWD/$builds/${target:+$target/}release

flags=
sysroot=${XDG_CACHE_HOME:-$HOME/.cache}/throng-sysroot/${triple%%-*}-conda-linux-gnu/sysroot
if [[ $triple == *-linux-gnu && -d $sysroot ]]; then
    # The glibc of tools/get-glibc. The compiler's own libgcc_s names a later one, but only a test is linked with that.
    for flag in "--sysroot=$sysroot" "-B$sysroot/usr/lib64" "-L$sysroot/usr/lib64" -Wl,--allow-shlib-undefined; do
        flags+=" -Clink-arg=$flag"
    done
elif [[ $triple == *-msvc ]]; then
    # Players may lack VCRUNTIME140.dll.
    flags=-Ctarget-feature=+crt-static
fi

# Usage: cargo_for TRIPLE COMMAND ARGUMENT... A target whose standard library is not installed gets one built from source.
cargo_for() (
    local own=$1
    shift
    export THRONG_TEST_ASSETS='' THRONG_SONAME=$shared RUSTFLAGS=${RUSTFLAGS:-}${flags:+ $flags}
    export THRONG_LIBRARY_DIR=$PWD/$builds/${target:+$own/}release
    if [ ! -d "$(rustc --print target-libdir --target "$own")" ]; then
        export RUSTC_BOOTSTRAP=1
        set -- "$@" -Zbuild-std=std,panic_unwind,test
    fi
    cargo "$@" --locked --target-dir "$builds" ${target:+--target "$own"}
)

# Usage: build PACKAGE FILE... Builds its library into $built. For a universal one, it joins those files.
build() {
    local package=$1 own file
    shift
    for own in "${triples[@]}"; do cargo_for "$own" build --release -p "$package" --lib; done
    if [ "$triple" = universal-apple-darwin ]; then
        mkdir -p "$built"
        for file; do
            "${LIPO:-lipo}" -create "$builds"/{aarch64,x86_64}-apple-darwin/release/"$file" -output "$built/$file"
        done
    fi
}

# Usage: ship FOLDER. Copies the shared library there, under the name that it is loaded by.
ship() {
    mkdir -p "$1"
    rm -f "$1/$shared"
    cp "$built/$made" "$1/$shared"
}
