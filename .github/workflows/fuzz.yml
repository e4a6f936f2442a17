name: fuzz

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install nightly Rust and cargo-fuzz
        run: |
          rustup toolchain install nightly --profile minimal
          cargo install cargo-fuzz --locked
      # A cache cannot be overwritten, so each run saves its own and restores the newest.
      - name: Restore the corpus
        uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-corpus-
      - name: Fuzz each target for 10 minutes
        run: fuzz/run 600 all
        env:
          # Some targets sync files, which is far quicker in memory.
          TMPDIR: /dev/shm
      - name: Save the corpus
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Upload failures
        if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-failures
          path: fuzz/artifacts

  simulation:
    runs-on: ubuntu-latest
    timeout-minutes: 100
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Simulate for an hour, from seeds that no earlier run had
        run: |
          export SIMULATION_SEED=$((GITHUB_RUN_NUMBER * 10000000)) SIMULATION_SECONDS=3600
          cargo test --release --locked -p hledit-engine --no-default-features --lib working_days -- --nocapture
        env:
          CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS: "true"
          CARGO_PROFILE_RELEASE_LTO: "off"
