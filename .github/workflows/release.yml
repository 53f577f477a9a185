name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  # In a container, so that the Debian package asks for no newer C library than Debian 12's.
  on-linux:
    strategy:
      fail-fast: false
      matrix:
        system: [linux, windows]
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v6
      - run: packaging/${{ matrix.system }}/build
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          path: target/packages/*

  on-macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      - run: packaging/macos/build
      - uses: actions/upload-artifact@v6
        with:
          name: macos
          path: target/packages/*

  draft:
    if: github.ref_type == 'tag'
    needs: [on-linux, on-macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" packages/*
        env:
          GH_TOKEN: ${{ github.token }}
