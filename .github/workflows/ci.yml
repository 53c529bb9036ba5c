name: CI

on: [push, pull_request]

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - if: runner.os != 'Windows'
        run: cargo test
      # The C harnesses take GCC's or Clang's flags, so Windows runs the Rust tests alone.
      - if: runner.os == 'Windows'
        run: cargo test --lib --test suite --test header --test program --test portable
      - run: tools/package
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: dist/
