name: conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  reference-server:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          arguments: --strict
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reports
          path: bythebook-reports
