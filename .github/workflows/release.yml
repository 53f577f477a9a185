name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-22.04
            build: packaging/linux/build
          - os: macos-latest
            build: packaging/macos/build
          - os: windows-latest
            build: |
              RUSTFLAGS='-C target-feature=+crt-static' cargo build --release --locked
              version=$(target/release/crowdlens-cli --version | cut -d' ' -f2)
              packaging/notices >target/licences.txt
              MSYS_NO_PATHCONV=1 iscc "/DVersion=$version" 'packaging\windows\crowdlens.iss'
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: ${{ matrix.build }}
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/packages/*

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" packages/*
        env:
          GH_TOKEN: ${{ github.token }}
