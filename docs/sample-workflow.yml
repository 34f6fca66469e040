# Copy to .github/workflows/skill-audit.yml, and fill in OWNER and COMMIT.
name: skill-audit

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  audit:
    name: skill-audit
    runs-on: ubuntu-latest
    permissions:
      contents: read # to check out
      actions: read # to upload SARIF from a private repository
      security-events: write # to upload SARIF
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/skill-audit@COMMIT
