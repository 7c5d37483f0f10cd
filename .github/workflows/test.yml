name: test
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
permissions: {}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v7
      with:
        fetch-depth: 0 # cargo cannot install from a shallow clone.
        persist-credentials: false
    - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
    - name: Install micromamba, with the runner's own conda
      run: |
        "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TEMP/mamba" --override-channels --channel conda-forge micromamba
        sudo ln -s "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/
    - run: .ci/run lint test integration fuzz install
