name: release
on:
  push:
    tags: ["v*"]
permissions: {}
defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml
    permissions:
      contents: read

  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v7
      with:
        persist-credentials: false
    - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
    - run: .ci/dist dist
    - name: Run the main job from the archive, whose version must be the tag's
      run: |
        mkdir unpacked
        tar -xzf dist/kops-priority-"${GITHUB_REF_NAME#v}"-*.tar.gz -C unpacked --strip-components 1
        unpacked/kops-priority render testdata/example -o rendered.yaml
        unpacked/kops-priority diff testdata/example --live rendered.yaml
    - name: Make the container image
      if: runner.os == 'Linux'
      run: |
        version=${GITHUB_REF_NAME#v}
        docker build --file .github/Dockerfile --tag "kops-priority:$version" unpacked
        docker run --rm --interactive "kops-priority:$version" check - <rendered.yaml
        docker save "kops-priority:$version" | gzip >"dist/kops-priority-$version-$(uname -m)-image.tgz"
    - uses: actions/upload-artifact@v7
      with:
        name: ${{ matrix.os }}
        if-no-files-found: error
        path: |
          dist/*
          !dist/SHA256SUMS

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v8
      with:
        merge-multiple: true
    - env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}
      run: |
        sha256sum kops* >SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes kops* SHA256SUMS

  install:
    needs: publish
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v7
      with:
        persist-credentials: false
    - uses: ./.github/actions/setup
      with:
        version: ${{ github.ref_name }}
        repository: ${{ github.repository }}
    - run: kops-priority check testdata/example
