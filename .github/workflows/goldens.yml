# The same pictures must come out on every system.
name: goldens

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  goldens:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked --no-default-features --features window --test golden
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: differences-${{ matrix.os }}
          path: golden/*.failed.png
