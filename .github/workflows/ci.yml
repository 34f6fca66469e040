name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Lints and tests
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: .ci/run

  action:
    name: The action on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: demo
        uses: ./ # zizmor: ignore[self-repository] actionlint does not know `$/`
        with:
          paths: fixtures/demo/skills
          fail-on: never
          upload-sarif: "false"
      - shell: bash
        env:
          SARIF: ${{ steps.demo.outputs.sarif-file }}
        run: grep -q '"ruleId":"prose-only-checkpoint"' "$SARIF"
