# Both hooks audit the whole project on every commit: an edit to the settings, or a deleted hook script, can take the
# gate from a skill that the commit does not touch, and pre-commit passes no deleted files.

# `python` rather than `rust`, which would build without the lock file.
- id: skill-audit
  name: skill-audit
  description: Refuse a commit that leaves a destructive step in a Claude Code skill without a gate.
  entry: skill-audit scan
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skill-audit-system
  name: skill-audit
  description: The same, with the skill-audit on PATH, so that there is nothing to build.
  entry: skill-audit scan
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
