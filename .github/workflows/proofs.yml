name: proofs

on:
  schedule:
    - cron: "41 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  proofs:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --no-self-update
      - run: rustup default 1.95.0
      - name: Check the proofs, and a million cases from a new seed
        run: .ci/proofs 1000000 ${{ github.run_id }}
