# Builds the wheels and the npm packages, and keeps them as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        # npm gets the static Linux programs, which run with any C library.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, linux: manylinux_2_28 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, linux: manylinux_2_28 }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, linux: musllinux_1_2, npm: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, linux: musllinux_1_2, npm: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, npm: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, npm: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, npm: win32-x64, exe: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      # Otherwise the program needs the Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.10" }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      # The Linux builds run as root in a container, and a later step must write in this folder.
      - run: mkdir dist
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: packages/python
          rust-toolchain: 1.95.0
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.linux || 'auto' }}
          args: --release --out ../../dist
      - name: Pack the wheel's program for npm, once it has run
        if: matrix.npm
        run: |
          python -m zipfile --extract dist/*.whl wheel
          program=$(echo wheel/*.data/scripts/hledit${{ matrix.exe }})
          chmod +x "$program"
          "$program" version
          node packages/npm/pack.mjs dist ${{ matrix.npm }} "$program"
      # These runners' pip takes no musl wheel.
      - name: Test both packages
        if: runner.os != 'Windows' && matrix.linux != 'musllinux_1_2'
        run: .ci/packages dist/*.whl
      - name: Test the wheel
        if: runner.os == 'Windows'
        run: |
          pip install dist/*.whl --requirement packages/python/requirements-dev.txt
          pytest packages/python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  npm:
    needs: platform
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/download-artifact@v5
        with: { path: dist, merge-multiple: true }
      - working-directory: packages/npm
        run: |
          npm install --no-package-lock
          npm run build
          node pack.mjs ../../dist
      - uses: actions/upload-artifact@v4
        with:
          name: all-packages
          path: dist
          if-no-files-found: error
