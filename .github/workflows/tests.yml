# The README's test command. It has never been run on macOS or Windows, so expect faults there.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, bin: bin }
          - { os: macos-latest, bin: bin }
          - { os: windows-latest, bin: Scripts }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # With CI set, a test whose program is missing fails. Only .ci/run installs them all.
      - run: |
          unset CI
          python -m venv .venv
          .venv/${{ matrix.bin }}/pip install -e '.[dev]'
          .venv/${{ matrix.bin }}/pytest -n auto
